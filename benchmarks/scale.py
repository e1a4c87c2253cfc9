"""Times each command on small and large inputs: scale.py DATA WORK [WORD…]

With WORDs, only the rows that hold one. quick.py times the whole trial.
WORK needs 3 GB, and in_qgis.py takes its inputs from there.
"""

import sys
from pathlib import Path

import numpy as np
import pyogrio.raw
import shapely
from harness import CRS, EAST, NORTH, PANICLE, measure, write_mosaic

from recipes import public_rice

# 8 x 8 plots of 66.7 m², with alleys.
TRIAL_M, PLOT_SHARE = 67.4, 0.9694
TENTH_M = TRIAL_M / 10**0.5
VARIETIES = np.array(["Longgeng3010", "Longgeng31", "Lianyu124", "Suijin773"], object)

data, work = map(Path, sys.argv[1:3])
work.mkdir(parents=True, exist_ok=True)
rng = np.random.default_rng(0)


def write_layer(name: str, shapes: np.ndarray, **fields: np.ndarray) -> Path:
    path = work / f"{name}.gpkg"
    if not path.exists():
        columns, kind = list(fields.values()), shapes[0].geom_type
        # QGIS 3.22 warns of later versions.
        settings = {"geometry_type": kind, "crs": CRS, "dataset_options": {"VERSION": "1.2"}}
        pyogrio.raw.write(path, shapely.to_wkb(shapes), columns, list(fields), **settings)
    return path


def plots(across: int, side_m: float) -> Path:
    """With made-up treatments and densities."""
    step, number = side_m / across, np.arange(across**2)
    x, y = np.indices((across, across)).reshape(2, -1) * step
    west, north, side = EAST + x, NORTH - y, step * PLOT_SHARE
    return write_layer(
        f"plots-{across**2}-{side_m:.0f}",
        shapely.box(west, north - side, west + side, north),
        variety=VARIETIES[number % 4],
        n_kg_ha=number // 4 % 4 * 60,
        rep=number // 16 % 4,
        density=rng.normal(350, 40, len(number)),
    )


def mosaic(name: str, side_m: float, **storage: object) -> Path:
    write_mosaic(data, work / f"{name}.tif", side_m, side_m, **storage)
    return work / f"{name}.tif"


def photos(count: int) -> Path:
    folder = work / f"photos-{count}"
    (folder / "1").mkdir(parents=True, exist_ok=True)
    for number in range(count):
        photo = data / "rice-masks/train" / f"{public_rice.VALIDATION_PHOTO}.jpg"
        # Exact copies would count once.
        (folder / "1" / f"{number}.jpg").write_bytes(photo.read_bytes() + bytes(number))
    return folder


def made_up_check(result: Path, count: int = 40, side_m: float = 0.3) -> tuple[str, str]:
    """Squares in the middle of some plots, with nine in ten of the detector's points as marks."""
    middles = shapely.centroid(shapely.from_wkb(pyogrio.raw.read(result, layer="plots")[2]))
    squares = shapely.buffer(middles[:count], side_m / 2, cap_style="square")
    points = shapely.from_wkb(pyogrio.raw.read(result, layer="panicles")[2])
    inside = points[shapely.STRtree(points).query(squares, predicate="contains")[1]]
    marks = write_layer("marks", inside[rng.random(len(inside)) < 0.9])
    return f"--squares={write_layer('squares', squares)}", f"--marks={marks}"


def row(name: str, *words: object, suffix: str = ".gpkg") -> Path:
    """Times one command."""
    output = work / ("".join(filter(str.isalnum, name)) + suffix)
    if any(word in name for word in sys.argv[3:] or [""]):
        output.unlink(missing_ok=True)
        print(f"| {name} | {measure(*PANICLE, *words, '-o', output)} |", flush=True)
    return output


measure(*PANICLE, "doctor")  # Fetches the backbone, and fills the cache of compiled detectors.
for area_m2 in (10, 100):
    side_m = area_m2**0.5 / PLOT_SHARE
    inputs = mosaic(f"square-{area_m2}", side_m), plots(1, side_m)
    row(f"estimate, one plot of {area_m2} m²", "estimate", *inputs)

trial, tenth = mosaic("trial", TRIAL_M), mosaic("tenth", TENTH_M)
striped = mosaic("striped", TENTH_M, compress="lzw")
xy = rng.uniform(0, TRIAL_M, (10**6, 2)) * (1, -1) + (EAST, NORTH)
million = write_layer("million", shapely.points(xy))

print(f"| --help | {measure(*PANICLE, '--help')} |")
row("estimate, the trial with a sample of 0.1", "estimate", trial, plots(8, TRIAL_M), "--sample=.1")
counted = row("estimate, a tenth in 64 plots", "estimate", tenth, plots(8, TENTH_M))
if counted.exists():
    row("check, those 64 plots", "check", counted, *made_up_check(counted))
row("estimate, a tenth in 99,856 plots", "estimate", tenth, plots(316, TENTH_M))
row("estimate, a tenth in LZW stripes", "estimate", striped, plots(8, TENTH_M))
row("count, a million points in 10,000 plots", "count", million, plots(100, TRIAL_M))
corners = " ".join(f"{EAST + x},{NORTH + y}" for x, y in ((0, 0), (99, 0), (99, 99), (0, 99)))
for across in (8, 316):
    many = f"{across**2:,} plots"
    yields = row(f"predict, {many}", "predict", plots(across, TRIAL_M))
    row(f"report, {many}", "report", yields, suffix=".html")
    shape = f"--rows={across}", f"--columns={across}"
    row(f"grid, {many}", "grid", f"--corners={corners}", f"--crs={CRS}", *shape)
row("train-yield, 223 plots", "train-yield", data / "yield/rice-trials.csv", suffix=".json")
for count in (1, 10):
    row(f"photos, {count}", "photos", photos(count), "--footprint-m2=8")
row("evaluate, 50 pictures", "evaluate", data / "wheat/images/val", "--gsd-mm=2", suffix=".json")
row(
    "explain, 2 m square",
    "explain",
    tenth,
    f"--extent={EAST},{NORTH - 2},{EAST + 2},{NORTH}",
    suffix=".tif",
)
