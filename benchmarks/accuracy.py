"""Prints the shipped detector's table in docs/detector.md: accuracy.py DATA [DETECTOR]"""

import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from qgis_panicle_plugin.arrays import Image
from qgis_panicle_plugin.detection.boxes import centres
from qgis_panicle_plugin.detection.detector import DetectorFile
from qgis_panicle_plugin.detection.openvino_runner import OpenVinoRunner
from qgis_panicle_plugin.options import DetectionOptions
from qgis_panicle_plugin.training import public_rice, scoring
from qgis_panicle_plugin.training.model_labels import read_views

data = Path(sys.argv[1])
file = DetectorFile(DetectionOptions(*sys.argv[2:3], device="cpu"))
detector = file.load()


def count(image: Image, gsd_mm: float) -> int:
    return len(scoring.detect_image(detector, image, gsd_mm))


def shrunk(image: Image, zoom: float) -> Image:
    return cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)


def show(check: str, *figures: object) -> None:
    print(f"| {check} |", *figures, "|", flush=True)


def against_labels() -> None:
    show("Card", scoring.held_out_scores(detector, data))
    views = read_views("test")
    found = scoring.detect_views(detector, data, views)
    for name, own in {"both": views, **scoring.by_set(views)}.items():
        strict, loose = (scoring.agreement(own, found, iou) for iou in (0.5, 0.3))
        f1 = f"F1 {strict.f1:.2f} at IoU 0.5, {loose.f1:.2f} at 0.3;"
        show(f"{strict.labelled} model-labelled, {name}", f1, f"count {strict.count_error:+.1%}")


def over_the_season() -> None:
    crops = public_rice.season_crops(data, "test")
    leaves = [crop.image for crop in crops if crop.stage == "jointing"]
    filled = [crop for crop in crops if crop.stage in public_rice.FILLING]
    counts = np.array([count(crop.image, 2) for crop in filled])
    at_jointing = np.mean([count(image, 2) for image in leaves])
    show(
        f"Jointing ({len(leaves)} crops) against milk to dough",
        f"{at_jointing / counts.mean():.1%}",
    )
    for plot in sorted({crop.plot for crop in filled}):
        own = counts[[crop.plot == plot for crop in filled]]
        show(f"Variation of {plot} over {len(own)} dates", f"{own.std(ddof=1) / own.mean():.0%}")

    def amid(neighbour: Image) -> int:
        total, side = 0, len(neighbour)
        for crop in filled[::6]:
            field = np.tile(neighbour, (3, 3, 1))
            field[side:-side, side:-side] = crop.image
            # An alley of 13 cm, so that no panicle is shared with a neighbour.
            cv2.rectangle(field, (side - 32,) * 2, (2 * side + 32,) * 2, (60, 52, 40), 64)
            xy = centres(scoring.detect_image(detector, field, 2))
            total += int(((xy >= side) & (xy < 2 * side)).all(1).sum())
        return total

    alone = amid(np.full_like(leaves[0], (60, 52, 40)))
    for name, image in (("headed plots", filled[3].image), ("plots at jointing", leaves[0])):
        show(f"Plots amid {name}, against amid soil", f"{amid(image) / alone - 1:+.1%}")


def one_photo_many_ways() -> None:
    image = public_rice.masked_photos(data, "test")[0].image
    expected = count(image, 1.2)
    changed = {
        "flipped": (image[::-1], 1.2),
        "turned": (np.rot90(image), 1.2),
        # A stop is twice the light, which sRGB stores as 2 to the 1/2.2.
        "one stop darker": (cv2.convertScaleAbs(image, alpha=2 ** (-1 / 2.2)), 1.2),
        "one stop brighter": (cv2.convertScaleAbs(image, alpha=2 ** (1 / 2.2)), 1.2),
    }
    changed |= {f"at {mm} mm": (shrunk(image, 1.2 / mm), mm) for mm in (2, 3)}
    for name, (picture, gsd_mm) in changed.items():
        show(f"One photo {name}", f"{count(picture, gsd_mm) / expected - 1:+.1%}")


def without_rice() -> None:
    """Drone pictures that training never saw, taken to have 2 mm pixels, and in blank borders."""
    for name in ("odm/DJI_0073.JPG", "pynomic/20180815_Lamberton_clipped.tif",
                 "rio-tiler/pix4d_alpha_nodata.tif", "rasterio/cogeo.tif"):  # fmt: skip
        image = public_rice.read_image(data / "geo" / name)
        framed = (np.pad(image, [[200], [200], [0]], constant_values=tone) for tone in (0, 255))
        worst = max(count(each, 2) for each in (image, *framed))
        show(f"No rice in {name}", f"{worst / (image[..., 0].size * 4e-6):.2f} per m²")


def coarser_pixels() -> None:
    """On validation pictures, since this sets the coarsest size that is accepted."""
    photos = [p.image for p in public_rice.masked_photos(data, "train") if p.validation]
    crops = public_rice.season_crops(data, "train")
    filled = [c.image for c in crops if c.validation and c.stage in public_rice.FILLING]
    for name, images, stored_mm, sizes_mm in (
        ("indica", photos, 1.2, (2, 3, 4, 5, 6, 8)),
        ("japonica", filled, 2, (5, 6, 8)),
    ):
        expected = sum(count(image, stored_mm) for image in images)
        for mm in sizes_mm:
            found = sum(count(shrunk(image, stored_mm / mm), mm) for image in images)
            show(f"Validation {name} at {mm} mm", f"{found / expected - 1:+.1%}")


def rounding_and_tiles() -> None:
    """On the test photos and the test plots from milk to dough stage."""
    crops = public_rice.season_crops(data, "test")
    pictures = [(p.image, 1.2) for p in public_rice.masked_photos(data, "test")]
    pictures += [(c.image, 2) for c in crops if c.stage in public_rice.FILLING]
    exact = replace(detector, runner=OpenVinoRunner(file.model, file.card.tile_px, False))
    usual, float32 = (
        np.array([len(scoring.detect_image(each, *picture)) for picture in pictures])
        for each in (detector, exact)
    )
    worst = f"at most {np.abs(usual / float32 - 1).max():.1%} in one of {len(pictures)} pictures"
    show(
        f"{detector.runner.device} against float32",
        f"{usual.sum() / float32.sum() - 1:+.1%};",
        worst,
    )
    filled = np.array([image for image, gsd_mm in pictures if gsd_mm == 2][:25])
    field = np.vstack([np.hstack(row) for row in np.split(filled, 5)])
    counts = []
    for shift in (0, 37, 301, 555, 800):
        moved = np.pad(field, [[shift, 0], [shift, 0], [0, 0]], "reflect")
        xy = centres(scoring.detect_image(detector, moved, 2)) - shift
        counts.append(((xy > 100) & (xy < len(field) - 100)).all(1).sum())
    show("Tile grid moved", f"at most {np.abs(np.divide(counts, counts[0]) - 1).max():.1%}")


against_labels()
over_the_season()
one_photo_many_ways()
without_rice()
coarser_pixels()
rounding_and_tiles()
