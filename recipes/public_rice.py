"""Reads the two public rice sets that the shipped detectors learn from (docs/detector.md)."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from qgis_panicle_plugin.arrays import Image

MASKS_GSD_MM = 1.2
# The crops are about 4 mm a pixel, and are doubled on reading as the product would enlarge them.
SEASON_GSD_MM = 2.0
# The stages in which a plot's number of panicles does not change.
FILLING = ("milk", "dough")
# Kept out of training, to choose the threshold on.
VALIDATION_PHOTO = "FSF1E_DJI_0055"
VALIDATION_DAYS = (4, 14, 24)
# Its mask leaves panicles out, which would be learnt as background.
INCOMPLETE_PHOTO = "FSF2L_DJI_0001"
# Lawn, trees, roads, water, soil and other crops, from drones.
NOT_RICE = ("geo/brighton/DJI_0025.JPG", "geo/pliman/soy_ortho.tif", "geo/pliman/lettuce.tif")


@dataclass(frozen=True)
class Photo:
    """`mask` is 255 on panicles, 0 elsewhere and 128 where the photo has a hole."""

    name: str
    image: Image
    mask: Image
    validation: bool


@dataclass(frozen=True)
class SeasonCrop:
    name: str
    image: Image
    plot: str
    stage: str
    validation: bool


def read_image(path: Path, flags: int = cv2.IMREAD_COLOR_RGB) -> Image:
    return np.asarray(cv2.imdecode(np.fromfile(path, np.uint8), flags))


def read_photo(path: Path) -> Photo:
    mask = read_image(path.with_suffix(".mask.png"), cv2.IMREAD_GRAYSCALE)
    return Photo(path.stem, read_image(path), mask, path.stem == VALIDATION_PHOTO)


def read_crop(path: Path) -> SeasonCrop:
    plot, date, stage = path.stem.split("_")
    image = cv2.resize(read_image(path), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    return SeasonCrop(path.stem, image, plot, stage, int(date[-2:]) in VALIDATION_DAYS)


def masked_photos(data: Path, split: str) -> list[Photo]:
    paths = sorted((data / "rice-masks" / split).glob("*.jpg"))
    return [read_photo(path) for path in paths if path.stem != INCOMPLETE_PHOTO]


def season_crops(data: Path, split: str) -> list[SeasonCrop]:
    return list(map(read_crop, sorted((data / "rice-season" / split / "4m").glob("*.jpg"))))


def stored_gsd_mm(file: str) -> float:
    """For a file named from the data folder."""
    return MASKS_GSD_MM if file.startswith("rice-masks") else 2 * SEASON_GSD_MM
