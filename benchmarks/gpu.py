"""Runs every benchmark that is about a CUDA GPU: gpu.py DATA WORK

SAHI must be installed.
"""

import subprocess
import sys
import time
from pathlib import Path

data, work = sys.argv[1:]
for script, *words in (
    ("precision.py", work, "cuda"),
    ("speed.py", work, "--device=cuda", "--side-m=30"),
    ("quick.py", work, "--device=cuda"),
    ("wheat.py", "reu_yolo", "1", "2000"),
):
    start = time.perf_counter()
    status = subprocess.call([sys.executable, Path(__file__).with_name(script), data, *words])
    print(f"{script} ended with {status} after {time.perf_counter() - start:.0f} s.", flush=True)
