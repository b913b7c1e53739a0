# A sweep over four machines. Copy this to .github/workflows/, and set COMMAND and TARGET.
name: simrun
on:
  push:
  workflow_dispatch:

env:
  COMMAND: ./cmd/simrun
  TARGET: raft
  SEEDS: 1..400000

jobs:
  sweep:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go build -o simrun "$COMMAND"
      - run: ./simrun sweep "$TARGET" --seeds "$SEEDS" --shard "$SHARD" --json >"shard-${{ matrix.shard }}.json"
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: |
            shard-*.json
            simrun-out/

  merge:
    needs: sweep
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          merge-multiple: true
      - run: go build -o simrun "$COMMAND"
      - run: ./simrun merge shard-*.json --junit junit.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: junit
          path: junit.xml
