"""Trains one network from nothing on wheat, and scores it: wheat.py DATA NETWORK WIDTH STEPS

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
from qgis_panicle_plugin.options import DetectionOptions, ImageryOptions, TrainingOptions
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
    options = TrainingOptions(
        10_000, name, steps=int(steps), detector_gsd_mm=GSD_MM, width=float(width)
    )
    with tempfile.TemporaryDirectory() as folder:
        network, card = adapt(
            DetectorFile(DetectionOptions(str(SMALL_DETECTOR))),
            train,
            options,
            Path(folder, "losses"),
        )
    device = choose_device("auto")
    detector = Detector(
        replace(card, tile_px=768), TorchRunner(network, device, device != "cpu", 1)
    )
    detector = detector.down_to(unbiased_threshold(compare(detector, val)))
    print(f"{name}, {steps} steps: {score(compare(detector, test)).describe()}")
