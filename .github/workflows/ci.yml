name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # make compat builds each release from history
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false # root has caches of its own
      - uses: mamba-org/setup-micromamba@v3 # for the oldest and the newest tmux
        with:
          init-shell: none
      - name: Every check, as root for the mounts and the network namespace
        run: sudo env "PATH=$PATH" .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: What ciurma assumes of a Mac
        run: |
          scripts/need.sh tmux
          make build
          bin/ciurma doctor --live
      - name: The tests
        if: ${{ !cancelled() }}
        run: make --keep-going test test-install compat
