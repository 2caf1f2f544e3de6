name: Stand-in for actions/cache/restore
description: Copies the folder that was saved under the key, if there is one.
inputs:
  path: {description: A folder}
  key: {description: The key}
outputs:
  cache-hit:
    description: Whether there was one
    value: ${{ steps.restore.outputs.hit }}
runs:
  using: composite
  steps:
    - id: restore
      shell: bash
      env:
        FOLDER: ${{ inputs.path }}
        KEY: ${{ inputs.key }}
      run: |
        if [[ -d $STAND_IN_CACHE/$KEY ]]; then
          cp -aT "$STAND_IN_CACHE/$KEY" "$FOLDER"
          echo hit=true >> "$GITHUB_OUTPUT"
        fi
