name: forge

on:
  pull_request:
    # A `forge-allow:KIND` label changes the verdict.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:

permissions:
  contents: read
  pull-requests: read

jobs:
  gate:
    runs-on: ubuntu-latest
    defaults:
      run:
        working-directory: {folder}
    steps:
      - uses: actions/checkout@v7
        with:
          # The gate compares the change with its base.
          fetch-depth: 0
          persist-credentials: false
      - name: Find the labels
        # The event of a merge queue does not have them.
        if: github.event_name == 'merge_group'
        run: |
          number=${QUEUE_REF##*/pr-}
          labels=$(gh api "repos/$GITHUB_REPOSITORY/pulls/${number%%-*}" --jq '[.labels[].name] | join(",")')
          echo "FORGE_LABELS=$labels" >>"$GITHUB_ENV"
        env:
          GH_TOKEN: ${{ github.token }}
          QUEUE_REF: ${{ github.event.merge_group.head_ref }}
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          package-manager-cache: false
      - run: {install}
      - name: Install forge
        # Set the repository variable FORGE_GIT_URL to where you got forge from.
        run: |
          rustup toolchain install 1.100 --profile minimal --no-self-update
          cargo +1.100 install --locked --git "${FORGE_GIT_URL:?set this repository variable}" forge-cli
        env:
          FORGE_GIT_URL: ${{ vars.FORGE_GIT_URL }}
      - run: forge gate --format github
