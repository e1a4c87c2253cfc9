"""Prints the tables of docs/detector.md: accuracy.py DATA [DETECTOR] [--only WORD]"""

import argparse
from dataclasses import astuple
from functools import cache
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import shapely
from shapely import affinity

from qgis_panicle_plugin.arrays import Floats, Image
from qgis_panicle_plugin.detection.boxes import centres
from qgis_panicle_plugin.detection.detector import DetectorFile
from qgis_panicle_plugin.evaluation.metrics import Agreement
from qgis_panicle_plugin.options.detection import DetectionOptions
from recipes import public_rice, scoring, spoiling
from recipes.model_labels import read_views

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("detector", nargs="?")
parser.add_argument("--only", default="", help="Runs the checks whose names hold this.")
arguments = parser.parse_args()
data = arguments.data
detector = DetectorFile(DetectionOptions(arguments.detector, device="cpu")).load()
PLOT_MM, PHOTO_MM, SOIL = 2 * public_rice.SEASON_GSD_MM, public_rice.MASKS_GSD_MM, (60, 52, 40)


def show(check: str, *figures: object) -> None:
    print(f"| {check} |", *figures, "|", flush=True)


def count(image: Image, gsd_mm: float) -> int:
    return len(scoring.detect_image(detector, image, gsd_mm))


@cache
def test_plots(*stages: str) -> dict[str, Image]:
    paths = sorted((data / "rice-season/test/4m").glob("*.jpg"))
    return {p.stem: public_rice.read_image(p) for p in paths if p.stem.endswith(stages)}


def nine_plots() -> Image:
    plots = np.array(list(test_plots(*public_rice.FILLING).values())[::5])
    return np.vstack([np.hstack(row) for row in np.split(plots, 3)])


def other_sites() -> None:
    for site, pictures in scoring.unseen_sites(data).items():
        ways = list(zip(*(each.every_way() for each in pictures), strict=True))
        if site not in scoring.PAIRED_WITHIN_MM:
            found = [scoring.per_m2(detector, way) for way in ways]
            show(f"{site}, per m²", *(f"{x:.1f}" for x in found), f"; mean {np.mean(found):.1f}")
            continue
        each_way = [scoring.at_points(detector, way) for way in ways]
        pooled = Agreement(*np.sum([astuple(each) for each in each_way], 0))
        figures = (f"F1 {each.f1:.2f}, {each.count_error:+.0%};" for each in (pooled, *each_way))
        show(f"{site}, in all and then each way", *figures)


def test_views() -> None:
    views, photos = read_views("test"), public_rice.masked_photos(data, "test")
    found = scoring.detect_views(detector, data, views)
    for name, own in scoring.by_set(views).items():
        strict, loose = (scoring.agreement(own, found, iou) for iou in (0.5, 0.3))
        f1 = f"F1 {strict.f1:.2f} at IoU 0.5, {loose.f1:.2f} at 0.3;"
        show(f"{strict.labelled} model-labelled, {name}", f1, f"count {strict.count_error:+.1%}")
    boxes = [found[f"rice-masks/test/{photo.name}.jpg"] for photo in photos]
    on_mask, covered = scoring.against_masks([photo.mask for photo in photos], boxes)
    show("Boxes on people's masks; masks in boxes", f"{on_mask:.1%}; {covered:.1%}")


def over_the_season() -> None:
    counts = {name: count(x, PLOT_MM) for name, x in test_plots(*public_rice.FILLING).items()}
    leaves = {name: count(x, PLOT_MM) for name, x in test_plots("jointing").items()}
    for plot in sorted({name.split("_")[0] for name in counts}):
        own = np.array([n for name, n in counts.items() if name.startswith(plot)])
        show(f"Variation of {plot} over {len(own)} dates", f"{own.std(ddof=1) / own.mean():.1%}")
        for name in (name for name in leaves if name.startswith(plot)):
            show(f"{name} against the later count", f"{leaves[name] / own.mean():.1%}")


def light(image: Image) -> Floats:
    """Undoes sRGB's curve."""
    stored = image / np.float32(255)
    return np.where(stored < 0.04045, stored / 12.92, ((stored + 0.055) / 1.055) ** 2.4)


def stored_otherwise() -> None:
    photo = public_rice.masked_photos(data, "test")[0].image[:2000, :2500]
    changes = {
        "JPEG at quality 75": lambda image: spoiling.as_jpeg(image, 75),
        # A stop is twice the light, which sRGB stores as 2 to the 1/2.2.
        "One stop darker": lambda image: cv2.convertScaleAbs(image, alpha=2 ** (-1 / 2.2)),
        "One stop brighter": lambda image: cv2.convertScaleAbs(image, alpha=2 ** (1 / 2.2)),
        "Linear reflectance": lambda image: light(image) / 2,
    }
    pictures = (nine_plots(), PLOT_MM), (photo, PHOTO_MM)
    expected = [count(*picture) for picture in pictures]
    for name, change in changes.items():
        found = [count(change(image), gsd_mm) for image, gsd_mm in pictures]
        show(f"{name}: plots; indica", *(f"{x:+.1%}" for x in np.divide(found, expected) - 1))


def reflectance_by_plot() -> None:
    """Beside the same plots turned over, which shows what chance does to so small a count."""
    plots = list(test_plots(*public_rice.FILLING).values())
    expected = np.array([count(image, PLOT_MM) for image in plots])
    changes = {"As reflectance": lambda image: light(image) / 2, "Flipped": np.fliplr}
    for name, change in changes.items():
        found = np.array([count(change(image), PLOT_MM) for image in plots])
        moved, total = np.abs(found / expected - 1), found.sum() / expected.sum() - 1
        show(
            name, f"{total:+.1%}; {(moved > 0.05).sum()} of {len(moved)} over 5%; {moved.max():.0%}"
        )


def neighbours() -> None:
    plots = list(test_plots(*public_rice.FILLING).values())
    [leaves], side = test_plots("jointing").values(), len(plots[0])

    def amid(neighbour: Image) -> int:
        total = 0
        for plot in plots[::11]:
            field = np.tile(neighbour, (3, 3, 1))
            field[side:-side, side:-side] = plot
            # An alley of 13 cm, so that no panicle is shared with a neighbour.
            cv2.rectangle(field, (side - 16,) * 2, (2 * side + 16,) * 2, SOIL, 32)
            area = shapely.box(side, side, 2 * side, 2 * side)
            total += len(scoring.search_image(detector, field, PLOT_MM, area).boxes)
        return total

    show("Amid unheaded plots, against amid headed", f"{amid(leaves) / amid(plots[3]) - 1:+.1%}")


def grid_moved() -> None:
    field, counts = nine_plots(), []
    for shift in (0, 19, 50, 101):
        moved = np.pad(field, [[shift, 0], [shift, 0], [0, 0]], "reflect")
        xy = centres(scoring.detect_image(detector, moved, PLOT_MM)) - shift
        counts.append(((xy > 40) & (xy < len(field) - 40)).all(1).sum())
    show("Tile grid moved", f"at most {np.abs(np.divide(counts, counts[0]) - 1).max():.1%}")


def edges() -> None:
    """Masks all but a square of 60 cm, upright and slanting. These validation pictures set the
    card's `edge_strip_mm`.
    """
    crops = public_rice.season_crops(data, "train")
    plots = [c.image for c in crops if c.validation and c.stage not in ("jointing", "heading")]
    [photo] = (p.image for p in public_rice.masked_photos(data, "train") if p.validation)
    pieces = [
        photo[y : y + 750, x : x + 750] for y, x in product((0, 750, 1500), range(0, 3500, 750))
    ]
    sets = {"plots": (plots, public_rice.SEASON_GSD_MM), "indica": (pieces, PHOTO_MM)}
    for name, (images, gsd_mm) in sets.items():
        wholes = [scoring.detect_image(detector, image, gsd_mm) for image in images]
        side_px = 600 / gsd_mm
        upright = shapely.Point([len(images[0]) / 2] * 2).buffer(side_px / 2, cap_style="square")
        for degrees in (0, 30):
            square = affinity.rotate(upright, degrees)
            shown = shapely.contains_xy(square, *np.indices(images[0].shape[:2])[::-1] + 0.5)
            alone = sum(count(image * shown[..., None], gsd_mm) for image in images)
            gain = alone / shapely.contains_xy(square, *centres(np.vstack(wholes)).T).sum() - 1
            show(
                f"Clipped at {degrees}°: {name}",
                f"{gain:+.1%}, or a strip of {gain * 600 / 4:.0f} mm",
            )


def without_rice() -> None:
    """Drone pictures that training never saw, taken to have 2 mm pixels."""
    for name in ("odm/DJI_0073.JPG", "pynomic/20180815_Lamberton_clipped.tif"):
        image = public_rice.read_image(data / "geo" / name)[:1200, :1200]
        show(f"No rice in {name}", f"{count(image, 2) / (image[..., 0].size * 4e-6):.1f} per m²")


for check in (
    other_sites,
    test_views,
    over_the_season,
    stored_otherwise,
    reflectance_by_plot,
    neighbours,
    grid_moved,
    edges,
    without_rice,
):
    if arguments.only in check.__name__:
        check()
