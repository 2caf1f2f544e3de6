name: Stand-in for actions/setup-go
description: Notes the call, and leaves the work to the Go on PATH.
inputs:
  go-version: {description: Ignored}
  cache: {description: Ignored}
runs:
  using: composite
  steps:
    - shell: bash
      run: echo setup-go >> "$STAND_INS/calls"
