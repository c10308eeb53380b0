# Runs .ci/run, and each part of .ci/long on a machine of its own.
name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        command:
          - .ci/run
          - .ci/long targets
          - .ci/long browser
          - .ci/long neighbours
          - .ci/long sweeps
          - .ci/long rates
          - .ci/long storms
          - .ci/long installs
          - .ci/long soak
          - .ci/long fuzz
    name: ${{ matrix.command }}
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    timeout-minutes: 180
    steps:
      # `cargo install --git` needs the whole history.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: git config --global --add safe.directory '*'
      - run: ${{ matrix.command }}
