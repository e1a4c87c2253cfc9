"""Rebuilds the default detector: python -m recipes.detector DATA WORK

DATA holds the public sets of docs/detector.md. WORK needs 9 GB. It gets the features and the
checkpoints, from which an interrupted run goes on, and at last rice-detector.onnx.
"""

import sys
from pathlib import Path

from .release import release
from .rounds import Rounds

data, work = map(Path, sys.argv[1:])
print(release(Rounds(data, work).train(), data, work / "rice-detector.onnx"))
