name: Stand-in for actions/upload-artifact
description: Keeps a copy of one file under the artifact's name.
inputs:
  name: {description: The artifact's name}
  path: {description: A file}
  retention-days: {description: Ignored}
  overwrite: {description: Taken to be true}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        FILE: ${{ inputs.path }}
        NAME: ${{ inputs.name }}
      run: cp "$FILE" "$STAND_INS/$NAME"
