"""Checks counts with people's labels in place of clicks: checking.py DATA WORK SET…

A SET is wheat-val, wheat-test or drpd. Its count by the default detector is kept in WORK.
"""

import logging
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import cv2
import geopandas as gpd
import numpy as np
import shapely

import qgis_panicle_plugin as panicle
from qgis_panicle_plugin.arrays import Floats, Image
from qgis_panicle_plugin.detection.boxes import centres
from qgis_panicle_plugin.labels.folders import read_folder
from qgis_panicle_plugin.options.imagery import ImageryOptions
from recipes.scoring import unseen_sites

DRAWS, ACROSS = 40, 10
# Wheat's pixel size is nominal.
WHEAT_MM, SITES_MM = 1.0, 1.5


@dataclass(frozen=True)
class Field:
    """Pictures side by side. `plots` and `marks` have y upwards, as the API takes an array's."""

    image: Image
    gsd_mm: float
    plots: Floats
    marks: Floats


def side_by_side(pictures: list[tuple[Image, Floats]], gsd_mm: float) -> Field:
    """Each picture, with its labels' centres, is a plot."""
    height, width = np.max([image.shape[:2] for image, _ in pictures], 0)
    rows, across = -(-len(pictures) // ACROSS), min(ACROSS, len(pictures))
    whole = np.ma.masked_all((rows * height, across * width, 3), np.uint8)
    plots, marks = [], []
    for number, (image, points) in enumerate(pictures):
        top, left = number // ACROSS * height, number % ACROSS * width
        whole[top : top + len(image), left : left + image.shape[1]] = image
        plots.append(shapely.box(left, -top - len(image), left + image.shape[1], -top))
        marks.append((points.reshape(-1, 2) + (left, top)) * (1, -1))
    return Field(whole, gsd_mm, np.array(plots), shapely.points(np.vstack(marks)))


def parts(area: shapely.Geometry, across: int) -> Floats:
    left, bottom, right, top = area.bounds
    x, y = np.linspace(left, right, across + 1), np.linspace(bottom, top, across + 1)
    return shapely.box(x[:-1, None], y[:-1], x[1:, None], y[1:]).ravel()


def load(data: Path, name: str) -> tuple[Field, int, int]:
    """The field, the marks to stop at, and the squares across a plot."""
    if name.startswith("wheat"):
        folder = data / "wheat/images" / name.removeprefix("wheat-")
        views = read_folder(folder, None, ImageryOptions(WHEAT_MM), None)
        pictures = [(cv2.imread(v.path, cv2.IMREAD_COLOR_RGB), centres(v.boxes)) for v in views]
        return side_by_side(pictures, WHEAT_MM), 300, 2
    pictures = []
    for each in unseen_sites(data)[name]:
        zoom, image = each.gsd_mm / SITES_MM, cv2.imread(str(each.path), cv2.IMREAD_COLOR_RGB)
        pictures.append(
            (cv2.resize(image, None, None, zoom, zoom, cv2.INTER_CUBIC), each.points * zoom)
        )
    field = side_by_side(pictures, SITES_MM)
    return Field(field.image, SITES_MM, parts(field.plots[0], 4), field.marks), 100, 1


def draw_squares(field: Field, wanted: int, across: int, seed: int) -> tuple[list, list[int]]:
    """Up to two random squares in each of some random plots, until they hold enough marks."""
    rng, squares, visited = np.random.default_rng(seed), [], []
    for plot in rng.permutation(len(field.plots)):
        if shapely.within(field.marks, shapely.union_all(squares)).sum() >= wanted:
            break
        squares += list(rng.permutation(parts(field.plots[plot], across))[:2])
        visited.append(plot)
    return squares, visited


def main(data: Path, work: Path, name: str) -> None:
    field, wanted, across = load(data, name)
    result = work / f"{name}.gpkg"
    if not result.exists():
        first = panicle.estimate(
            field.image, field.plots, gsd_mm=field.gsd_mm, poor_imagery="count"
        )
        for layer, frame in (("plots", first.plots), ("panicles", first.panicles)):
            frame.to_file(result, layer=layer, layer_metadata=frame.attrs)
    truth = np.array([shapely.within(field.marks, plot).sum() for plot in field.plots])
    counted, rows = gpd.read_file(result, layer="plots")["panicles"].to_numpy(float), []
    for seed in range(DRAWS):
        squares, visited = draw_squares(field, wanted, across, seed)
        started = time.process_time()
        checked = panicle.check(result, result, squares, field.marks)
        seconds, rest = time.process_time() - started, np.delete(np.arange(len(truth)), visited)
        plots, true = checked.plots.iloc[rest], truth[rest]
        best, low, high = (
            (plots[field] * plots["area_m2"] * plots["coverage"]).to_numpy()
            for field in ("density", "dens_lo", "dens_hi")
        )
        rows.append(
            {
                "total off, before": abs(counted[rest].sum() / true.sum() - 1),
                "total off, after": abs(best.sum() / true.sum() - 1),
                "plot off, before": np.abs(counted[rest] - true).sum() / true.sum(),
                "plot off, after": np.abs(best - true).sum() / true.sum(),
                "intervals that hold": np.mean((low <= true) & (true <= high)),
                "half-width": (high - low).sum() / 2 / true.sum(),
                "adapted": checked.record.check.adaptation is not None,
                "F1 before": checked.record.check.f1_before,
                "F1 adapted": checked.record.check.f1_adapted,
                "CPU seconds": seconds,
            }
        )
    print(name, *(f"{key} {np.mean([row[key] for row in rows]):.3f}" for key in rows[0]), sep="; ")


if __name__ == "__main__":
    logging.getLogger("panicle").setLevel(logging.ERROR)
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    for each in sys.argv[3:]:
        main(Path(sys.argv[1]), Path(sys.argv[2]), each)
