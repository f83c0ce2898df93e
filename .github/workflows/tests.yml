# This workflow has not run yet, and the project has been tested on Linux only.
name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  quick:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: runner.os != 'Windows'
        run: ./run test
      - if: runner.os == 'Windows'
        run: .\run.cmd test

  all:
    # Ubuntu 24.04 has Chromium only as a snap, and forbids the sandbox's namespaces.
    runs-on: ubuntu-latest
    container:
      image: python:3.12-bookworm
      options: --privileged
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run
