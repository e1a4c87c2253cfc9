"""A detector file, loaded and ready to box the panicles in tiles."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .. import shipped
from ..arrays import Floats, Image
from ..cards.detector import CARD_KEY, FORMAT_VERSION, DetectorCard
from ..cards.reading import parse_card, read_model_file
from ..errors import PanicleError
from ..options.detection import DetectionOptions
from .backbone import published_weights
from .boxes import suppress_parts
from .devices import choose_device
from .onnx_graph import keep_classes, read_onnx, require_tile_input, supply_weights
from .openvino_runner import OpenVinoRunner
from .rescoring import rescored
from .runner import Runner
from .ultralytics_onnx import foreign_card

if TYPE_CHECKING:
    import openvino as ov

    from ..networks.network import Network


@dataclass(frozen=True)
class Detector:
    card: DetectorCard
    runner: Runner

    def find(self, images: Image) -> list[Floats]:
        """The boxes in each tile, in its own pixels."""
        card = self.card
        lowest = card.rescorings[0].lowest_score if card.rescorings else card.threshold
        found = [
            suppress_parts(each, card.containment)
            for each in self.runner(images, lowest, card.overlap)
        ]
        if card.rescorings:
            found = [reduce(rescored, card.rescorings, boxes) for boxes in found]
            found = [boxes[boxes[:, 4] >= card.threshold] for boxes in found]
        return found

    def try_out(self) -> None:
        """Runs the network on one black tile."""
        self.find(np.zeros((1, self.card.tile_px, self.card.tile_px, 3), np.uint8))

    def down_to(self, threshold: float) -> "Detector":
        """This detector with a lower threshold, which adds boxes and changes no others."""
        return replace(self, card=replace(self.card, threshold=threshold))


class DetectorFile:
    """A detector's file, read and checked. Compiling its network is slow, and waits for `load`."""

    def __init__(self, options: DetectionOptions, content: bytes | None = None) -> None:
        """`content` stands for the file, on a machine that does not have it."""
        self.options, self.path = options, Path(options.detector or shipped.DETECTOR)
        self.content = content or read_model_file(self.path)
        self.model, metadata = read_onnx(self.content, self.path)
        if CARD_KEY in metadata:
            card = parse_card(metadata[CARD_KEY], DetectorCard, FORMAT_VERSION, self.path)
            card = replace(card, gsd_mm=options.detector_gsd_mm or card.gsd_mm)
        else:
            card, classes = foreign_card(metadata, options.detector_gsd_mm, self.path)
            keep_classes(self.model, classes, self.path)
        require_tile_input(self.model, card, self.path)
        self.card = replace(card, threshold=options.confidence or card.threshold)

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the file."""
        return hashlib.sha256(self.content).hexdigest()

    def load(self) -> Detector:
        """Compiles the network for the device that the options ask for."""
        ours, wanted = self.card.architecture is not None, self.options.device
        device = choose_device(wanted) if ours or wanted != "auto" else "cpu"

        # Checked in every run, even one that finds its network compiled already.
        _ = self._backbone

        def on_cpu() -> Runner:
            # Another graph may work out its coordinates where bfloat16 would round them.
            return OpenVinoRunner(self.graph, self.card, reduced_precision=ours, digest=self.digest)

        if device == "cpu":
            return Detector(self.card, on_cpu())
        from .gpu_runner import GpuRunner

        runner = GpuRunner(self.network(), device, on_cpu if wanted == "auto" else None)
        detector = Detector(self.card, runner)
        # A GPU that cannot run the network shows it now, before the job records its device.
        detector.try_out()
        return detector

    def graph(self) -> "ov.Model":
        """The whole network for OpenVINO, backbone included."""
        weights = self._backbone
        return supply_weights(self.model, weights, self.path) if weights else self.model

    @cached_property
    def _backbone(self) -> dict[str, Floats]:
        return published_weights(self.options.backbone) if self.card.pretrained else {}

    def network(self) -> "Network":
        """The network in torch, for a GPU, training or Grad-CAM."""
        from ..networks.onnx_file import load_network

        if self.card.architecture is None:
            raise PanicleError(
                f"{self.path} was not made by Panicle, so it can only count, with --device cpu."
            )
        return load_network(self.content, self.card.architecture, self._backbone)
