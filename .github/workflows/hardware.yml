name: Hardware

# Never on pull requests: a self-hosted runner would run a stranger's code.
on:
  workflow_dispatch:
    inputs:
      runner:
        description: A label of the self-hosted runner, which has a GPU and its drivers
        default: intel-gpu

permissions:
  contents: read

jobs:
  gpu:
    runs-on: [self-hosted, linux, x64, "${{ inputs.runner }}"]
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: make test-hardware | tee -a "$GITHUB_STEP_SUMMARY"
        shell: bash # with pipefail
