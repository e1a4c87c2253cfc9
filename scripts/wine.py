"""Runs the engine's tests that need no torch on Windows Python, under Wine.

It needs micromamba, and Debian's wine, wine64 and binutils. Its arguments go to pytest, in place
of the whole suite. The Python and Wine's own files are kept in .venv/wine.
"""

import shutil
import sys

from environment import OLDEST_PYTHON, PYTHON, ROOT, VENV, install_uv, run, tool

FOLDER, PREFIX = VENV / "wine" / "python", VENV / "wine" / "prefix"
PACKAGES = FOLDER / "Lib" / "site-packages"
OURS = "qgis-panicle-plugin"
FOR_TESTS = ("hypothesis", "onnx", "pycocotools", "pytest")
NEED_TORCH = (
    "counting/test_inspection.py",
    "detection/test_devices.py",
    "detection/test_gpu_runner.py",
    "detection/test_torch_runner.py",
    "jobs/test_quick.py",
    "networks",
    "teaching/test_lessons.py",
    "training",
)
# Python does without these two where they are missing.
WHAT_WINE_8_LACKS = """\
import _winapi, sys
del _winapi.CopyFile2
sys.modules["_wmi"] = None
"""
# Packages written in Rust get random bytes from a library that Wine 8 lacks. This stands in for
# it, by passing the one call on to an older library.
RANDOM_LIBRARY = "EXPORTS ProcessPrng = advapi32.SystemFunction036\n"
# No Mono or Gecko to download, and Microsoft's C runtime in place of Wine's incomplete one.
LIBRARIES = "mscoree,mshtml=;ucrtbase,vcruntime140,vcruntime140_1,msvcp140=n,b"

if missing := [name for name in ("micromamba", "wine", "ld") if not shutil.which(name)]:
    sys.exit(f"Install {' and '.join(missing)} first.")
if not (FOLDER / "python.exe").exists():
    create = ("create", "--quiet", "--yes", "--platform=win-64", "--channel=conda-forge")
    # conda-forge may not have the engine's own yet.
    run("micromamba", *create, "--prefix", FOLDER, f"python>={OLDEST_PYTHON},<={PYTHON}.99")
version = "3." + next(FOLDER.glob("python3??.dll")).stem[-2:]
install_uv()
run(
    *(tool("uv"), "pip", "install", "--quiet", "--python", tool("python"), "--target", PACKAGES),
    *("--python-platform=x86_64-pc-windows-msvc", f"--python-version={version}"),
    *("--only-binary=:all:", f"--no-binary={OURS}", f"--reinstall-package={OURS}"),
    *(".[cluster]", *FOR_TESTS),
)
(PACKAGES / "sitecustomize.py").write_text(WHAT_WINE_8_LACKS)
# Some tests import `recipes`. The installed engine still comes first on the path.
(PACKAGES / "repository.pth").write_text(f"Z:{ROOT}\n")
definition = FOLDER / "bcryptprimitives.def"
definition.write_text(RANDOM_LIBRARY)
run(
    "ld", "-m", "i386pep", "--shared", "--entry=0", "-o", definition.with_suffix(".dll"), definition
)
run(
    # Under Wine, Python cannot start if its output is a file, so that goes through a pipe.
    *("bash", "-o", "pipefail", "-c", '"$@" 2>&1 </dev/null | cat', "bash"),
    *("wine", FOLDER / "python.exe", "-P", "-m", "pytest"),
    *(f"--ignore=tests/engine/{path}" for path in NEED_TORCH),
    # It needs uv and git for Windows.
    "--deselect=tests/engine/test_cli.py::test_an_installed_copy",
    *(sys.argv[1:] or ["tests/engine"]),
    WINEPREFIX=str(PREFIX),
    WINEPATH=f"Z:{FOLDER};Z:{FOLDER / 'Library' / 'bin'}",
    WINEDLLOVERRIDES=LIBRARIES,
    WINEDEBUG="-all",
)
