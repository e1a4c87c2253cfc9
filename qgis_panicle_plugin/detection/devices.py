"""Chooses the device that a detector runs on."""

import shutil
import sys
from importlib.util import find_spec

from ..errors import PanicleError


def choose_device(wanted: str) -> str:
    """Gives cpu, cuda or mps."""
    if wanted == "cpu":
        return wanted
    # Importing torch takes seconds, so look for signs of a GPU first.
    if wanted == "auto" and not (shutil.which("nvidia-smi") or sys.platform == "darwin"):
        return "cpu"
    gpus = _gpus()
    if wanted == "auto":
        return gpus[0] if gpus else "cpu"
    if wanted not in gpus:
        cause = "torch finds no such GPU" if find_spec("torch") else "torch is not installed"
        raise PanicleError(
            f"--device {wanted} cannot be used: {cause}. Set up the engine for a GPU, or run with "
            "--device cpu."
        )
    return wanted


def require_torch(job: str) -> None:
    if not _has_torch():
        raise PanicleError(
            f"{job} needs torch, which this engine lacks. Run Set up the engine and choose the "
            "install for a GPU or for training, or install the engine with its torch extra."
        )


def _has_torch() -> bool:
    return all(map(find_spec, ("torch", "ultralytics", "onnx")))


def _gpus() -> list[str]:
    if not _has_torch():
        return []
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return [name for name, usable in present.items() if usable]
