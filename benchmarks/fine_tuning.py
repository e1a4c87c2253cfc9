"""Adapts the small detector to wheat with about 200 labels: fine_tuning.py DATA WORK"""

import shutil
import subprocess
import sys
from pathlib import Path

from harness import PANICLE, measure

from qgis_panicle_plugin.shipped import SMALL_DETECTOR

LABELS, SCALE = 200, "--gsd-mm=2"

wheat, work = Path(sys.argv[1], "wheat"), Path(sys.argv[2])
(few := work / "few").mkdir(parents=True, exist_ok=True)
total = 0
for labels in sorted((wheat / "labels/train").glob("*.txt")):
    count = len(labels.read_text().splitlines())
    if total + count <= LABELS:
        total += count
        for file in (labels, wheat / "images/train" / f"{labels.stem}.jpg"):
            shutil.copyfile(file, few / file.name)
small = "--detector", SMALL_DETECTOR
detector = work / "wheat.onnx"
outputs = "-o", detector, "--report", work / "wheat.html", "--overwrite"
cost = measure(*PANICLE, "train-detector", few, SCALE, *small, *outputs)
print(f"{total} labels: {cost}", flush=True)
for chosen in (small, ("--detector", detector)):
    test = "evaluate", wheat / "images/test", SCALE, *chosen
    subprocess.run([sys.executable, "-P", *PANICLE, *test], check=True)
