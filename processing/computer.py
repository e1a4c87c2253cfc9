"""What the engine's set-up must choose for this computer: its Python, and its build of torch.

This module imports nothing of QGIS or Panicle, so that the scripts can read it too.
"""

from __future__ import annotations

import platform
import shutil
import sys
from collections.abc import Sequence

PYTHON = "3.15"
# The newest for which every package has wheels on macOS 13 and on Intel Macs. It also serves
# the cards that need CUDA 12.6, for which torch's builds end before those for 3.15 begin.
OLDEST_PYTHON = "3.12"
DARWIN_OF_MACOS_14 = 23
# The oldest NVIDIA cards, by compute capability, that torch's newest builds and its build for
# CUDA 12.6 have code for. The GTX 9xx are 5.2, the GTX 10xx 6.1, and the GTX 16xx 7.5.
OLDEST_CARD, OLDEST_CARD_OF_CU126 = 7.5, 5.0


def has_gpu() -> bool:
    return bool(shutil.which("nvidia-smi")) or has_apple_silicon()


def has_apple_silicon() -> bool:
    """True under Rosetta too, where an Intel build of QGIS is told that the machine is x86."""
    return sys.platform == "darwin" and "ARM64" in platform.version()


def python_request(offline: bool, torch_build: str | None) -> list[str]:
    """The words that tell uv which Python to give the engine."""
    if offline:
        return ["--python", f">={OLDEST_PYTHON}"]
    version = OLDEST_PYTHON if torch_build == "cu126" or _is_older_mac() else PYTHON
    if sys.platform not in ("win32", "darwin"):
        return ["--python", version]
    system = "windows" if sys.platform == "win32" else "macos"
    # OpenVINO has no wheel for Windows on ARM, which runs the x86 one.
    processor = "aarch64" if has_apple_silicon() else "x86_64"
    # The Python that uv would find here may be QGIS's, which cannot run alone.
    return ["--managed-python", "--python", f"cpython-{version}-{system}-{processor}-none"]


def _is_older_mac() -> bool:
    """Goes by the kernel, since macOS tells programs built for older ones that it is 10.16."""
    return sys.platform == "darwin" and (
        not has_apple_silicon() or int(platform.release().split(".")[0]) < DARWIN_OF_MACOS_14
    )


def torch_backend(capabilities: Sequence[float] | None) -> str:
    """uv's name for the build of torch that runs on NVIDIA cards of these compute capabilities.

    None stands for a computer without NVIDIA's driver. Left to itself, uv goes by the driver
    alone, and fetches builds for AMD and Intel graphics that Panicle never uses.
    """
    if capabilities is None:
        return "cpu"
    # A driver that is too old to tell the capability is too old for the newest builds, too.
    best = max(capabilities, default=OLDEST_CARD)
    if best >= OLDEST_CARD:
        return "auto"
    return "cu126" if best >= OLDEST_CARD_OF_CU126 else "cpu"
