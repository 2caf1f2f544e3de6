name: Stand-in for actions/checkout
description: Makes the same shallow, partial and sparse checkout, and leaves no credentials in it.
inputs:
  ref: {description: The branch}
  sparse-checkout: {description: The folders}
  persist-credentials: {description: Taken to be false}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        REF: ${{ inputs.ref }}
        FOLDERS: ${{ inputs.sparse-checkout }}
        TOKEN: ${{ github.token }}
      run: |
        if rm "$STAND_INS/fail-once" 2>/dev/null; then exit 1; fi
        echo checkout >> "$STAND_INS/calls"
        export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.extraHeader GIT_CONFIG_VALUE_0="Authorization: Bearer $TOKEN"
        git init -q
        git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
        git fetch -q --no-tags --filter=blob:none --depth=1 origin "+refs/heads/$REF:refs/remotes/origin/$REF"
        git sparse-checkout set $FOLDERS
        git checkout -q --no-progress --force -B "$REF" "refs/remotes/origin/$REF"
