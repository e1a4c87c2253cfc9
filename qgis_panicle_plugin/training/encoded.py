"""Crops whose frozen features are worked out once and kept on disk, to be shown many times."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..arrays import Floats
from ..networks.network import Network
from .batches import Examples, Schedule, targets
from .crops import Crop


@dataclass(frozen=True)
class EncodedCrop:
    """`path` holds its levelled pixels and their features."""

    path: Path
    targets: dict[str, Floats]


class Encoder:
    """Files are named by their pixels, so new labels or a resumed run need no new features."""

    def __init__(self, network: Network, folder: Path, device: str) -> None:
        self._network, self._folder, self._device = network.to(device), folder, device

    @torch.inference_mode()
    def __call__(self, crop: Crop) -> EncodedCrop:
        name = hashlib.sha1(crop.image.tobytes(), usedforsecurity=False).hexdigest()
        path = self._folder / f"{name}.npz"
        if not path.exists():
            pixels = torch.from_numpy(crop.image).to(self._device).permute(2, 0, 1)[None] / 255
            with self._network.precision(pixels.device):
                encoded = self._network.pretrained.encode(pixels)
            levelled, features = (x[0].permute(1, 2, 0) for x in encoded)
            self._folder.mkdir(parents=True, exist_ok=True)
            partial = self._folder / f"{os.getpid()}.npz"
            image = (levelled * 255).round().byte()
            np.savez(partial, img=image.cpu().numpy(), features=features.half().cpu().numpy())
            partial.replace(path)
        return EncodedCrop(path, targets(crop))


class EncodedCrops(Examples):
    """Passes over the same crops again and again, in a new order each time."""

    def __init__(self, crops: Sequence[EncodedCrop], schedule: Schedule) -> None:
        super().__init__(schedule)
        self._crops = crops

    def numbered(self, number: int) -> dict[str, Any]:
        passes, place = divmod(number, len(self._crops))
        order = np.random.default_rng([self.schedule.seed, passes]).permutation(len(self._crops))
        crop = self._crops[order[place]]
        with np.load(crop.path) as stored:
            return {**stored, **crop.targets}
