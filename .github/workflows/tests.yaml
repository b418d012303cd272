# The quick tests where `.ci/run` does not reach: on a Mac, and on the lowest versions declared.
name: tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.13"}
      - run: ./run.sh test
  lowest-versions:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with: {python-version: "3.11", activate-environment: true}
      - run: uv pip install --resolution lowest-direct --torch-backend cpu --editable .
      # The test tools declare no floor. Installing them changes nothing that is there.
      - run: uv pip install --editable '.[dev]'
      - run: pytest --numprocesses auto --dist loadgroup
