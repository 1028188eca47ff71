# Separate from `test`, because it depends on Fabric's Maven repository and Maven Central.
name: test-loader

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-loader-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test-loader:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - run: make test-loader
