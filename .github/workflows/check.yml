name: Check

on: [push, pull_request]

jobs:
  everything:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: .ci/run

  # The engine, and the plugin in conda-forge's QGIS, on the systems that most users have.
  systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-24.04]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash -el {0}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v6
        id: engine
        with:
          python-version-file: .python-version
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: qgis
          create-args: --channel conda-forge qgis=3.44 pip pytest 7zip
      - run: '"$ENGINE_PYTHON" scripts/check.py --tests-only --qgis-python "$(which python)"'
        env:
          ENGINE_PYTHON: ${{ steps.engine.outputs.python-path }}
