"""Reads the pictures of rice at other sites, and the points that people put on some of them."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from qgis_panicle_plugin.arrays import Floats

# For a picture whose pixel size nobody could estimate.
USUAL_GSD_MM = 1.5


@dataclass(frozen=True)
class SitePicture:
    """`panicles` is yes, no or unsure. `points` is empty where nobody marked any."""

    path: Path
    gsd_mm: float
    panicles: str
    points: Floats

    @property
    def site(self) -> str:
        return self.path.parent.name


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
