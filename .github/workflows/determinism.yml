# Plays a package's golden corpus on real Linux, macOS and Windows machines. Another repository's
# workflow can call this one: see docs/determinism.md.
name: Determinism

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
    inputs:
      package:
        description: The package whose program calls `ninepin::cli::main`. By default, the folder's own.
        type: string
        default: ""
      folder:
        description: Where Cargo is run.
        type: string
        default: "."
      corpus:
        description: The corpus, from that folder.
        type: string
        default: tests/determinism
      cargo-arguments:
        description: More arguments for `cargo run`, such as `--bin server`.
        type: string
        default: ""

permissions:
  contents: read

jobs:
  golden:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    env:
      PACKAGE: ${{ inputs.package }}
      FOLDER: ${{ inputs.folder || '.' }}
      CORPUS: ${{ inputs.corpus || 'tests/determinism' }}
      CARGO_ARGUMENTS: ${{ inputs.cargo-arguments }}
    steps:
      - uses: actions/checkout@v5
      - name: Play the corpus
        shell: bash
        run: |
          cd "$FOLDER"
          rustup default stable && rustup update stable --no-self-update
          read -ra more <<<"$CARGO_ARGUMENTS"
          cargo run --release ${PACKAGE:+--package "$PACKAGE"} "${more[@]}" -- \
            golden "$CORPUS" --report golden-report.xml --report golden-report.html
      - name: Keep the reports, and the state at each first bad tick
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: determinism-${{ inputs.package }}-${{ matrix.runner }}
          path: |
            **/golden-report.*
            **/*.snapshot
