"""Trains one network on wheat, and scores it: wheat.py DATA NETWORK WIDTH STEPS

NETWORK starts from nothing, unless it is fine_tune, which goes on from the default detector.
It is `panicle train-detector` and `panicle evaluate`, without the detector file between them.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from qgis_panicle_plugin.detection.detector import Detector, DetectorFile
from qgis_panicle_plugin.detection.devices import choose_device
from qgis_panicle_plugin.detection.torch_runner import TorchRunner
from qgis_panicle_plugin.evaluation.metrics import compare, score, unbiased_threshold
from qgis_panicle_plugin.labels.folders import read_folder
from qgis_panicle_plugin.options.detection import DetectionOptions
from qgis_panicle_plugin.options.imagery import ImageryOptions
from qgis_panicle_plugin.options.training import TrainingOptions
from qgis_panicle_plugin.shipped import SMALL_DETECTOR
from qgis_panicle_plugin.training.adaptation import adapt

# Nominal: the pictures are used at their own size.
GSD_MM = 1.0

if __name__ == "__main__":
    data, name, width, steps = sys.argv[1:]
    train, val, test = (
        read_folder(Path(data, "wheat/images", split), None, ImageryOptions(GSD_MM), None)
        for split in ("train", "val", "test")
    )
    pretrained = name == "fine_tune"
    options = TrainingOptions(
        10_000, name, steps=int(steps), detector_gsd_mm=GSD_MM, width=float(width)
    )
    base = DetectorFile(DetectionOptions(None if pretrained else str(SMALL_DETECTOR)))
    with tempfile.TemporaryDirectory() as folder:
        network, card = adapt(base, train, options, Path(folder, "losses"))
    # A picture fills one tile, and ears overlap more than panicles do.
    card = replace(card, tile_px=768, halo_px=64, overlap=0.5, containment=0.9)
    device = choose_device("auto")
    detector = Detector(card, TorchRunner(network, device, device != "cpu", 1))
    detector = detector.down_to(unbiased_threshold(compare(detector, val)))
    print(f"{name}, {steps} steps: {score(compare(detector, test)).describe()}")
