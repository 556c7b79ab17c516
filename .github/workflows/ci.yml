# Every check and every test, on each push.
name: CI

on:
  push:
    branches: ['**']
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    # The labs take Debian 12's packages. They need namespaces, and a /tmp that can hold an overlay.
    container:
      image: node:20-bookworm
      options: --privileged --init --tmpfs /tmp:exec,mode=1777 --shm-size 1g
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory '*'
      - run: bash .ci/run
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: test-results
          path: test-results
