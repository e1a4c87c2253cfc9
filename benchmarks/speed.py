"""Times `panicle detect` beside SAHI, with the same weights: speed.py DATA WORK [SIDE_M]

SAHI must be installed. Each side runs as a process of its own, start-up included, on one mosaic
of real pixels at 1.2 mm. SAHI gets the detector's scale, its threshold and no cap on boxes.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pyogrio
import rasterio
from affine import Affine
from rasterio.windows import Window

from qgis_panicle_plugin.training import public_rice

BLOCK_PX = 2560


def write_mosaic(data: Path, path: Path, side_m: float) -> None:
    photos = [p.image for p in public_rice.masked_photos(data, "test") if len(p.image) > BLOCK_PX]
    gsd_m = public_rice.MASKS_GSD_MM / 1000
    side = round(side_m / gsd_m)
    place = {"crs": "EPSG:32652", "transform": Affine(gsd_m, 0, 500_000, 0, -gsd_m, 5_100_000)}
    storage = {"tiled": True, "compress": "jpeg", "photometric": "ycbcr", "jpeg_quality": 90}
    rng = np.random.default_rng(0)
    with rasterio.open(path, "w", "GTiff", side, side, 3, dtype="uint8", **place, **storage) as out:
        for top in range(0, side, BLOCK_PX):
            for left in range(0, side, BLOCK_PX):
                window = Window(left, top, BLOCK_PX, BLOCK_PX).crop(side, side)
                photo = photos[rng.integers(len(photos))][:, rng.integers(1400) :]
                out.write(photo[: window.height, : window.width].transpose(2, 0, 1), window=window)


def measure(name: str, output: Path, *words: object) -> float:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, words)], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{name} failed")
    count = pyogrio.read_info(output)["features"]
    print(f"| {name} | {seconds:.1f} s | {usage.ru_maxrss / 1024:.0f} MB | {count:,} |", flush=True)
    return seconds


data, work = Path(sys.argv[1]), Path(sys.argv[2])
work.mkdir(parents=True, exist_ok=True)
mosaic, ours, theirs = work / "mosaic.tif", work / "panicle.gpkg", work / "sahi.gpkg"
write_mosaic(data, mosaic, float(sys.argv[3]) if sys.argv[3:] else 20)
detect = "-m", "qgis_panicle_plugin", "detect", mosaic, "-o", ours, "--overwrite", "--device", "cpu"
seconds = measure("Panicle", ours, *detect)
peer = measure("SAHI", theirs, Path(__file__).with_name("sahi_peer.py"), mosaic, theirs)
print(f"Panicle is {peer / seconds:.1f} times as fast.")
