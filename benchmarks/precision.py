"""Holds each detector's counts to its own in float32 on the CPU: precision.py DATA WORK [DEVICE]

The plots are sixteen squares of 3.2 m², each of one kind of rice.
"""

import sys
from pathlib import Path

import numpy as np
from harness import BLOCK_PX, write_mosaic

from qgis_panicle_plugin.arrays import Floats
from qgis_panicle_plugin.detection.boxes import centres
from qgis_panicle_plugin.detection.detector import Detector, DetectorFile
from qgis_panicle_plugin.detection.openvino_runner import OpenVinoRunner
from qgis_panicle_plugin.options.detection import DetectionOptions
from qgis_panicle_plugin.shipped import DETECTOR, SMALL_DETECTOR
from recipes import scoring

ACROSS = 4
data, work = map(Path, sys.argv[1:3])
work.mkdir(parents=True, exist_ok=True)
ortho, side_px = work / "sixteen.tif", ACROSS * BLOCK_PX
write_mosaic(data, ortho, side_px / 1000, side_px / 1000)


def counts(detector: Detector) -> Floats:
    xy = centres(scoring.detect_file(detector, ortho, 1))
    return np.histogramdd(xy, ACROSS, [(0, side_px)] * 2)[0]


print("| Detector | Device | Panicles | In all | The worst plot |\n|---|---|---|---|---|")
for path in (DETECTOR, SMALL_DETECTOR):
    file = DetectorFile(DetectionOptions(str(path), device="".join(sys.argv[3:]) or "cpu"))
    exact = counts(Detector(file.card, OpenVinoRunner(file.graph, file.card, False)))
    found = counts(detector := file.load())
    total, worst = found.sum() / exact.sum() - 1, np.abs(found / exact - 1).max()
    figures = f"{exact.sum():,.0f} | {total:+.2%} | {worst:.1%}"
    print(f"| {path.name} | {detector.runner.device} | {figures} |")
