name: test-real

on:
  workflow_dispatch:
    inputs:
      eula:
        description: I accept the Minecraft EULA (https://aka.ms/MinecraftEULA)
        type: boolean
        default: false

permissions:
  contents: read

jobs:
  test-real:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      # Without the acceptance, make refuses and says why.
      - run: make test-real
        env:
          EULA: ${{ inputs.eula }}
