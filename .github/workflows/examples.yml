name: smelt on the example

on:
  pull_request:
    types: [opened, synchronize, reopened, edited]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: examples-${{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
      - id: smelt
        uses: ./
        with:
          project-dir: examples/bookshop
          fail-on: risk
      - run: jq --exit-status --raw-output .headline "$REPORT"
        if: steps.smelt.outputs.report
        env:
          REPORT: ${{ steps.smelt.outputs.report }}
