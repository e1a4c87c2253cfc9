"""Prints the shipped detector's table in docs/detector.md: accuracy.py DATA [DETECTOR]"""

import sys
from pathlib import Path

import cv2
import numpy as np

from qgis_panicle_plugin.arrays import Image
from qgis_panicle_plugin.detection.boxes import centres
from qgis_panicle_plugin.detection.detector import DetectorFile
from qgis_panicle_plugin.options import DetectionOptions
from qgis_panicle_plugin.training import public_rice, scoring
from qgis_panicle_plugin.training.model_labels import read_views

data = Path(sys.argv[1])
detector = DetectorFile(DetectionOptions(*sys.argv[2:3], device="cpu")).load()


def count(image: Image, gsd_mm: float) -> int:
    return len(scoring.detect_image(detector, image, gsd_mm))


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
    filled = [crop for crop in crops if crop.stage in ("milk", "dough")]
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
    for mm in (2, 3, 4, 5, 6, 8):
        shrunk = cv2.resize(image, None, fx=1.2 / mm, fy=1.2 / mm, interpolation=cv2.INTER_AREA)
        changed[f"at {mm} mm"] = shrunk, mm
    for name, (picture, gsd_mm) in changed.items():
        show(f"One photo {name}", f"{count(picture, gsd_mm) / expected - 1:+.1%}")


against_labels()
over_the_season()
one_photo_many_ways()
