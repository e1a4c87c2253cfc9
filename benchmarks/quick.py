"""Times --quick against the default detector, and holds each plot's count to the default's.

The plots are those of the paper's trial, 66.7 m² each. WORK needs 2 GB for 64 of them.
"""

import argparse
import math
from pathlib import Path

import geopandas as gpd
import numpy as np
import shapely
from harness import CRS, EAST, NORTH, PANICLE, measure, write_mosaic

from qgis_panicle_plugin.layers.reading import read_layer
from qgis_panicle_plugin.results.reading import as_result
from qgis_panicle_plugin.results.result import Result

STEP_M, SIDE_M = 67.4 / 8, 66.7**0.5

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("work", type=Path)
parser.add_argument("--device", default="cpu")
parser.add_argument("--plots", type=int, default=64)
given = parser.parse_args()
given.work.mkdir(parents=True, exist_ok=True)

across = math.ceil(given.plots**0.5)
row, column = np.divmod(np.arange(given.plots), across)
# The mosaic of 64 plots is the one that scale.py makes.
ortho = given.work / ("trial.tif" if given.plots == 64 else f"trial-{given.plots}.tif")
write_mosaic(given.data, ortho, across * STEP_M, (row[-1] + 1) * STEP_M)
west, north, plots = EAST + column * STEP_M, NORTH - row * STEP_M, given.work / "quick-plots.gpkg"
shapes = shapely.box(west, north - SIDE_M, west + SIDE_M, north)
gpd.GeoDataFrame(geometry=shapes, crs=CRS).to_file(plots)


def count(name: str, *options: str) -> Result:
    output = given.work / f"{name}.gpkg"
    words = ortho, plots, f"--device={given.device}", *options, "--overwrite", "-o", output
    print(f"| {name} | {measure(*PANICLE, 'estimate', *words)} |", flush=True)
    return as_result(read_layer(f"{output}|layername=plots"))


def tell(name: str, ours: np.ndarray, theirs: np.ndarray) -> None:
    """Over the plots that both runs counted."""
    both = np.isfinite(ours + theirs)
    errors = ours[both] / theirs[both] - 1
    print(
        f"{name}: {ours[both].sum() / theirs[both].sum() - 1:+.1%} in all; "
        f"{(abs(errors) <= 0.05).sum()} of {both.sum()} plots within 5%; "
        f"from {errors.min():+.1%} to {errors.max():+.1%}"
    )


measure(*PANICLE, "doctor")  # Fetches the backbone, and fills the cache of compiled detectors.
quick, default = count("quick", "--quick"), count("default")
print(quick.record.describe_teaching())
tell("Panicles", quick.counts.panicles, default.counts.panicles)
tell("Their size", quick.counts.size_cm, default.counts.size_cm)
tell("Detail", quick.counts.detail_mm, default.counts.detail_mm)
unlike = sum(a != b for a, b in zip(quick.counts.notes, default.counts.notes, strict=True))
print(f"Plots whose status differs: {unlike}")
