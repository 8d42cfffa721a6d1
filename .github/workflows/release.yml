name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # The oldest Ubuntu, since a binary needs the glibc that it was built with.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - run: cargo xtask dist
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          package-manager-cache: false
      - name: Try the binary
        run: |
          test "$(target/archive/forge --version)" = "forge ${GITHUB_REF_NAME#v}"
          target/archive/forge demo --recorded
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: target/dist/*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          package-manager-cache: false
      - uses: actions/download-artifact@v8
        with:
          path: target/dist
          merge-multiple: true
      - run: cargo xtask dist --no-archive
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md target/dist/*
        env:
          GH_TOKEN: ${{ github.token }}
