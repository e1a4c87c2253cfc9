"""Runs a detector in torch: in batches, and in half precision on a GPU."""

import threading

import numpy as np
import torch

from ..arrays import Floats, Image
from ..errors import PanicleError


class TorchRunner:
    """One batch is on the device while the last one's boxes are being sorted out."""

    workers = 3

    def __init__(self, network: torch.nn.Module, device: str, half: bool, batch: int = 8) -> None:
        self.batch = self._fits = batch
        self._dtype = torch.float16 if half else torch.float32
        self._target = torch.device(device)
        self._network = network.eval().to(self._target, self._dtype)
        self._lock = threading.Lock()
        name = f"{torch.cuda.get_device_name()}; " if device == "cuda" else ""
        self.device = f"{device} ({name}torch, {'f16' if half else 'f32'})"

    def __call__(self, images: Image) -> Floats:
        with self._lock:
            while True:
                try:
                    starts = range(0, len(images), self._fits)
                    return np.concatenate([self._run(images[i : i + self._fits]) for i in starts])
                except RuntimeError as error:
                    # MPS has no exception class of its own for this.
                    if "out of memory" not in str(error):
                        raise
                    if self._fits == 1:
                        raise PanicleError(
                            f"{self.device} has no memory left for one tile. Close other programs "
                            "that use it, or run with --device cpu."
                        ) from error
                    self._fits //= 2

    @torch.inference_mode()
    def _run(self, images: Image) -> Floats:
        pixels = torch.from_numpy(images).to(self._target).permute(0, 3, 1, 2)
        output: Floats = self._network(pixels.to(self._dtype) / 255).cpu().numpy()
        return output
