name: forge gate
description: Judges a TypeScript repo by its own checks, and by whether the change has weakened them.

inputs:
  arguments:
    description: More arguments for `forge gate`, separated by white space
    default: ""
  working-directory:
    description: The project's folder, with its dependencies installed
    default: .

runs:
  using: composite
  steps:
    - name: Install forge
      shell: bash
      env:
        # In a composite action, these two are only right in `env`.
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: |
        # The project's own tools run on this Node too, so the action does not choose one.
        if [[ ! $(node --version) =~ ^v([0-9]+) ]] || ((BASH_REMATCH[1] < 26)); then
          echo "::error::forge needs Node 26 or later. Add actions/setup-node with node-version: 26 before this step."
          exit 3
        fi
        if [[ $REF =~ ^v[0-9]+\.[0-9]+\.[0-9]+ ]]; then
          "$GITHUB_ACTION_PATH/packaging/install.sh" "$GITHUB_SERVER_URL/$REPOSITORY/releases/download/$REF" "$RUNNER_TEMP/forge/bin/forge"
        else
          rustup toolchain install 1.100 --profile minimal --no-self-update
          cargo +1.100 install --locked --path "$GITHUB_ACTION_PATH/crates/cli" --root "$RUNNER_TEMP/forge"
        fi
    - name: Find the labels
      # The event of a merge queue does not have them.
      if: github.event_name == 'merge_group'
      shell: bash
      # Without the permission to read them, labels allow nothing.
      continue-on-error: true
      run: |
        number=${QUEUE_REF##*/pr-}
        labels=$(gh api "repos/$GITHUB_REPOSITORY/pulls/${number%%-*}" --jq '[.labels[].name] | join(",")')
        echo "FORGE_LABELS=$labels" >>"$GITHUB_ENV"
      env:
        GH_TOKEN: ${{ github.token }}
        QUEUE_REF: ${{ github.event.merge_group.head_ref }}
    - name: forge gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        read -r -d '' -a arguments <<<"$ARGUMENTS" || true
        "$RUNNER_TEMP/forge/bin/forge" gate --format github "${arguments[@]}"
