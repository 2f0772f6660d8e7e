name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements-dev.lock
      - run: .ci/run
        env:
          MAMBA: conda

  image:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: docker build --tag smelt .
      - name: Review an edit in a checkout that the image's user does not own
        working-directory: examples/bookshop
        run: |
          patch -p1 < ../add-carrier.patch
          docker run --rm --network none --volume "$GITHUB_WORKSPACE:/project:ro" smelt \
            smelt explain --diff HEAD --project-dir examples/bookshop | grep -F '[risk]'
