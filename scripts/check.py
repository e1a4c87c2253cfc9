"""Installs what is missing, then checks format, lint, types, security, wheels and tests."""

import argparse
import os
import shutil
import subprocess
import sys

from environment import VENV, install, meanwhile, run, tool

DEBIAN_PYTHON = "/usr/bin/python3"
DEBIAN_PACKAGES = ("qgis", "python3-qgis", "python3-pip", "python3-pytest", "git", "zip")
SOURCE = ("__init__.py", "processing", "qgis_panicle_plugin")
ENGINE_TESTS, QGIS_TESTS = "tests/engine", "tests/processing"
# These follow the QGIS tests, so that both cores have work to the end.
LATER_TESTS = [
    f"{ENGINE_TESTS}/{name}"
    for name in ("layers", "networks", "plots", "report", "test_cli.py", "trials", "yields")
]


def install_qgis() -> None:
    if not shutil.which("apt-get"):
        sys.exit("Install QGIS, pytest and zip, and name QGIS's Python with --qgis-python.")
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}\n", *DEBIAN_PACKAGES]
    states = subprocess.run(query, capture_output=True, text=True, check=False).stdout.split()
    if states != ["installed"] * len(DEBIAN_PACKAGES):
        apt = ("apt-get", "-qq") if os.geteuid() == 0 else ("sudo", "apt-get", "-qq")
        run(*apt, "update")
        packages = ("--yes", "--no-install-recommends", *DEBIAN_PACKAGES)
        run(*apt, "install", *packages, DEBIAN_FRONTEND="noninteractive")


def lint(fix: bool) -> None:
    run(tool("ruff"), "check", *(["--fix"] if fix else []))
    run(tool("ruff"), "format", *([] if fix else ["--check"]))


def inspect() -> None:
    # mypy names a package after its folder, and QGIS installs this one as `panicle`.
    link = VENV / "typed" / "panicle"
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(VENV.parent, target_is_directory=True)
    run(tool("mypy"), *(link / part for part in SOURCE))
    run(tool("lint-imports"), "--no-cache")
    run(tool("bandit"), "--quiet", "--recursive", *SOURCE)
    run(tool("python"), "scripts/wheels.py")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--fix", action="store_true", help="Format and mend what ruff can.")
parser.add_argument("--tests-only", action="store_true")
parser.add_argument("--qgis-python", help="The Python of a QGIS other than the system's.")
arguments = parser.parse_args()

if not arguments.qgis_python:
    install_qgis()
install("--editable", ".[torch,cluster]", "--group", "dev")
if not arguments.tests_only:
    lint(arguments.fix)
# Most steps keep only one core busy, so the longest runs beside the rest. Torch's idle threads
# must then sleep; by default they spin.
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
# Without this, each of the tests' processes may compile every library afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
not_later = (f"--ignore={path}" for path in LATER_TESTS)
with meanwhile(tool("pytest"), "--durations=10", *not_later, ENGINE_TESTS):
    if not arguments.tests_only:
        inspect()
    # Through -c, without the working folder on sys.path, where `processing` would hide QGIS's.
    pytest = "import sys; del sys.path[0]; import pytest; sys.exit(pytest.main())"
    run(arguments.qgis_python or DEBIAN_PYTHON, "-c", pytest, "--durations=5", QGIS_TESTS)
    run(tool("pytest"), "--durations=5", *LATER_TESTS)
