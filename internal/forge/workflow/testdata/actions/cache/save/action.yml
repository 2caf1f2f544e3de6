name: Stand-in for actions/cache/save
description: Keeps a copy of a folder under the key.
inputs:
  path: {description: A folder}
  key: {description: The key}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        FOLDER: ${{ inputs.path }}
        KEY: ${{ inputs.key }}
      run: cp -aT "$FOLDER" "$STAND_IN_CACHE/$KEY"
