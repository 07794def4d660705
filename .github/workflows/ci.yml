name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # Debian 12 has clang-format 14 and a Chromium that is not a snap, which the runner's Ubuntu
    # lacks. .ci/run installs all that it needs there.
    container:
      image: debian:12
      # The tests look for processes left behind, and MPI and Chromium outgrow Docker's /dev/shm.
      options: --init --shm-size=2g
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: .ci/run
