"""A detector file, loaded and ready to box the panicles in tiles."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np

from .. import shipped
from ..arrays import Floats, Image
from ..cards import parse_card, read_model_file
from ..errors import PanicleError
from ..options import DetectionOptions
from .boxes import decode, suppress, suppress_parts
from .card import FORMAT_VERSION, DetectorCard
from .devices import choose_device
from .openvino_runner import OpenVinoRunner, read_onnx


class Runner(Protocol):
    """A network on a device. `workers` threads may each pass it up to `batch` tiles."""

    device: str
    batch: int
    workers: int

    def __call__(self, images: Image) -> Floats:
        """From (tile, row, column, RGB) to (tile, x y w h score, anchor)."""


@dataclass(frozen=True)
class Detector:
    card: DetectorCard
    runner: Runner

    def facts(self) -> dict[str, str]:
        """For the log and the report."""
        card = self.card
        return {
            "Detector": f"{card.name}, at {card.gsd_mm:g} mm and confidence {card.threshold:g}",
            "Device": self.runner.device,
        }

    def find(self, images: Image) -> list[Floats]:
        """The boxes in each tile, in its own pixels."""
        outputs = self.runner(images)
        # A NaN score is below any threshold, and would pass for an empty field.
        if not np.isfinite(outputs).all():
            raise PanicleError(
                f"The detector {self.card.name} gave values that are not numbers on "
                f"{self.runner.device}. Try --device cpu, or get a fresh copy of the detector."
            )
        card = self.card
        distinct = (suppress(decode(each, card.threshold), card.overlap) for each in outputs)
        return [suppress_parts(boxes, card.containment) for boxes in distinct]


class DetectorFile:
    """The card is read at once; the network is compiled only when the inputs have passed."""

    def __init__(self, options: DetectionOptions) -> None:
        path = Path(options.detector or shipped.DETECTOR)
        self._content = read_model_file(path)
        self.model, text = read_onnx(self._content, path)
        card = parse_card(text, DetectorCard, FORMAT_VERSION, path)
        self.card = replace(card, threshold=options.confidence or card.threshold)
        self._device = choose_device(options.device)

    def load(self) -> Detector:
        if self._device == "cpu":
            return Detector(self.card, OpenVinoRunner(self.model, self.card.tile_px))
        from ..networks.onnx_file import load_network
        from .torch_runner import TorchRunner

        network = load_network(self._content, self.card.architecture)
        return Detector(self.card, TorchRunner(network, self._device, half=True))
