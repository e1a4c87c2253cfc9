"""Chooses the device that a detector runs on."""

import shutil
import sys
import warnings
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec

from ..errors import PanicleError
from ..progress import log

# Torch raises the first for any fault of a device; we raise the second when it gives NaN.
DEVICE_FAULTS = RuntimeError, PanicleError


class DeviceLost(Exception):
    """A GPU failed in work that it can go on with. That is no cause to start again on the CPU."""


def choose_device(wanted: str) -> str:
    """Gives cpu, cuda or mps. `auto` passes over a GPU that does not work, and logs why."""
    if wanted == "cpu":
        return wanted
    if wanted == "auto":
        return _best_device()
    if fault := _fault_of(wanted):
        raise PanicleError(
            f"--device {wanted} cannot be used: {fault}. Set up the engine for a GPU, or run with "
            "--device cpu."
        )
    return wanted


def on_a_working_device[Done](wanted: str, job: str, work: Callable[[str], Done]) -> Done:
    """Does `work` on the chosen device. If a GPU that was not named fails, the CPU starts again."""
    device = choose_device(wanted)
    try:
        return work(device)
    except DeviceLost as lost:
        raise PanicleError(str(lost)) from lost
    except DEVICE_FAULTS as error:
        if device == "cpu":
            raise
        fault = first_sentence(error)
        if wanted != "auto":
            raise PanicleError(
                f"--device {device} cannot {job} ({fault}). Run with --device cpu."
            ) from error
        log.warning("The GPU cannot %s (%s), so the CPU does the work.", job, fault)
    return work("cpu")


def require_torch(job: str) -> None:
    if not _has_torch():
        raise PanicleError(
            f"{job} needs torch, which this engine lacks. Run Set up the engine and choose the "
            "install for a GPU or for training, or install the engine with its torch extra."
        )


def first_sentence(error: BaseException) -> str:
    """The cause that an error gives, without the advice that torch adds for programmers."""
    return str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")


@cache
def _best_device() -> str:
    """The GPU that this computer shows signs of, if it works; else cpu. It is tried only once."""
    gpu = "mps" if sys.platform == "darwin" else "cuda" if shutil.which("nvidia-smi") else None
    if not gpu or not _has_torch():
        return "cpu"
    if fault := _fault_of(gpu):
        log.warning("The GPU cannot be used (%s), so the CPU does the work.", fault)
        return "cpu"
    return gpu


def _has_torch() -> bool:
    return all(map(find_spec, ("torch", "ultralytics", "onnx")))


def _fault_of(gpu: str) -> str | None:
    """Why torch cannot work on `gpu`, or None if it can.

    Torch calls a card available even if its build has no code for it, so this runs a convolution.
    """
    if not _has_torch():
        return "torch is not installed"
    try:
        # Torch warns of such a card at length.
        with warnings.catch_warnings(action="ignore"):
            import torch

            if not torch.get_device_module(gpu).is_available():
                return "torch finds no such GPU"
            ones = torch.ones(1, 1, 3, 3, device=gpu)
            torch.nn.functional.conv2d(ones, ones).item()
    # Importing torch raises the last two where one of its libraries is missing.
    except (RuntimeError, ImportError, OSError) as error:
        return first_sentence(error)
    return None
