"""Checks that the engine can be installed from wheels alone on each system that it supports.

It resolves the packages as set-up would, and installs nothing.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from environment import OLDEST_PYTHON, PYTHON, ROOT, install_uv, tool


class System(NamedTuple):
    name: str
    platform: str
    python: str = PYTHON
    has_torch: bool = True
    macos: str = "13.0"


SYSTEMS = (
    System("Windows", "x86_64-pc-windows-msvc"),
    System("macOS 14 on Apple silicon", "aarch64-apple-darwin", macos="14.0"),
    System("macOS 13 on Apple silicon", "aarch64-apple-darwin", OLDEST_PYTHON),
    System("macOS 13 on Intel", "x86_64-apple-darwin", OLDEST_PYTHON, has_torch=False),
    System("Linux", "x86_64-manylinux_2_28"),
    System("Linux on ARM", "aarch64-manylinux_2_35"),
)


def resolve(system: System) -> subprocess.CompletedProcess[str]:
    extras = ["--extra=cluster", *(["--extra=torch"] if system.has_torch else [])]
    target = [f"--python-platform={system.platform}", f"--python-version={system.python}"]
    words = [tool("uv"), "pip", "compile", "pyproject.toml", "--only-binary=:all:", "--quiet"]
    return subprocess.run(
        [*words, *extras, *target],
        cwd=ROOT,
        env={**os.environ, "MACOSX_DEPLOYMENT_TARGET": system.macos},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


install_uv()
with ThreadPoolExecutor() as pool:
    results = list(pool.map(resolve, SYSTEMS))
for system, result in zip(SYSTEMS, results, strict=True):
    verdict = f"fails\n{result.stderr}" if result.returncode else "has all its wheels"
    print(f"{system.name}, with Python {system.python}, {verdict}")
sys.exit(any(result.returncode for result in results))
