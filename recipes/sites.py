"""Reads the pictures of rice at other sites, and the points that people put on some of them."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from qgis_panicle_plugin.arrays import Floats, Image

from .public_rice import read_image

# For a picture whose pixel size nobody could estimate.
USUAL_GSD_MM = 1.5
# Each of a picture's eight turns and flips lies this far from the corner of the tile grid.
SHIFTS_MM = (0, 70, 150, 0, 220, 300, 0, 110)


@dataclass(frozen=True)
class SitePicture:
    """`panicles` is yes, no or unsure. `points` is empty where nobody marked any.

    `view` is one of the eight ways in which it may lie.
    """

    path: Path
    gsd_mm: float
    panicles: str
    points: Floats
    view: int = 0

    @property
    def site(self) -> str:
        return self.path.parent.name

    def every_way(self) -> list[Self]:
        """A count in so small a picture is partly the luck of how it lies."""
        return [replace(self, view=view) for view in range(len(SHIFTS_MM))]

    def shown(self) -> tuple[Image, Floats]:
        """Its pixels and its points, as they lie in this view."""
        image, points = read_image(self.path), self.points.reshape(-1, 2)
        if self.view & 1:
            image, points = image[:, ::-1], points * (-1, 1) + (image.shape[1], 0)
        if self.view & 2:
            image, points = image[::-1], points * (1, -1) + (0, image.shape[0])
        if self.view & 4:
            image, points = image.transpose(1, 0, 2), points[:, ::-1]
        shift = round(SHIFTS_MM[self.view] / self.gsd_mm)
        return np.pad(image, [[shift, 0], [shift, 0], [0, 0]]), points + shift


def site_pictures(data: Path, split: str) -> list[SitePicture]:
    """`split` is train or unseen."""
    pictures, points = (
        list(csv.DictReader((data / "sites" / name).read_text().splitlines()))
        for name in ("pictures.csv", "points.csv")
    )
    return [
        SitePicture(
            data / "sites" / row["file"],
            float(row["gsd_mm"] or USUAL_GSD_MM),
            row["panicles"],
            np.array([(p["x"], p["y"]) for p in points if p["file"] == row["file"]], float),
        )
        for row in pictures
        if row["file"].startswith(split)
    ]
