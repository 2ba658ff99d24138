name: Linux, macOS and Windows

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 40
    env:
      CI: ""  # A test that needs a browser or another extra then skips.
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install ".[test,train]"
      - run: python demo.py -d --render none
      - run: playfield train DiskRaising-v0 --seed 0 1 --jobs 2 --cpu-seconds 5
      - run: playfield eval DiskRaising-v0 --agent runs/DiskRaising-v0 --episodes 5 --replays replays
      - run: python .ci/portable.py tests
      - run: pytest -n auto
