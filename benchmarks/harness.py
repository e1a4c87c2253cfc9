"""What the benchmarks share: a mosaic of real pixels, and a timed process."""

import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import rasterio
from affine import Affine
from rasterio.windows import Window

from recipes import public_rice

BLOCK_PX = 1792
CRS, EAST, NORTH = "EPSG:32652", 500_000, 5_100_000
PANICLE = "-m", "qgis_panicle_plugin"


def write_mosaic(
    data: Path, path: Path, width_m: float, height_m: float, **storage: object
) -> None:
    """At 1 mm, in squares of open indica and of dense, enlarged japonica. Kept if it exists."""
    if path.exists():
        return
    rng = np.random.default_rng(0)
    photos = [p.image for p in public_rice.masked_photos(data, "test") if len(p.image) > BLOCK_PX]
    crops = [
        c.image for c in public_rice.season_crops(data, "test") if c.stage in public_rice.FILLING
    ]
    width, height = round(width_m * 1000), round(height_m * 1000)
    place = {"crs": CRS, "transform": Affine(0.001, 0, EAST, 0, -0.001, NORTH), "dtype": "uint8"}
    jpeg = {"tiled": True, "compress": "jpeg", "photometric": "ycbcr", "jpeg_quality": 90}
    profile = place | (storage or jpeg) | {"bigtiff": "if_safer", "num_threads": "all_cpus"}
    with rasterio.open(path, "w", "GTiff", width, height, 3, **profile) as raster:
        for top in range(0, height, BLOCK_PX):
            blocks = []
            for _ in range(0, width, BLOCK_PX):
                if rng.random() < 0.3:
                    photo = photos[rng.integers(len(photos))]
                    y, x = rng.integers(np.subtract(photo.shape[:2], BLOCK_PX))
                    blocks.append(photo[y : y + BLOCK_PX, x : x + BLOCK_PX])
                else:
                    a, b, c, d = (crops[i] for i in rng.integers(len(crops), size=4))
                    four = np.vstack([np.hstack([a, b]), np.hstack([c, d])])
                    blocks.append(cv2.resize(four, (BLOCK_PX, BLOCK_PX)))
            row = np.hstack(blocks)[: height - top, :width]
            raster.write(row.transpose(2, 0, 1), window=Window(0, top, width, len(row)))


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s | {self.megabytes:,.0f} MB"


def measure(*words: object) -> Cost:
    """Runs Python with these arguments, start-up included. The memory is its peak."""
    # Through a small parent, since a child's peak starts from that of the process it forked from.
    peak = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=2); "
    peak += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    command = [sys.executable, "-Sc", peak, sys.executable, "-P", *map(str, words)]
    start = time.perf_counter()
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(result.stderr)
    return Cost(time.perf_counter() - start, float(result.stdout))
