"""Prints how often a photo without angles is left out as oblique: tilt.py DATA train|test

Real nadir photos are warped to the view of a tilted camera with a 24 mm-equivalent lens. Each is
used whole, both ways up, and as six parts of 800 x 600 pixels. Its eight views are judged alone,
and then together, as the photos of one flight.
"""

import math
import sys
from collections.abc import Iterator
from itertools import batched
from pathlib import Path

import numpy as np

from qgis_panicle_plugin.arrays import Image
from qgis_panicle_plugin.photos.apparent_tilt import Tilt, apparent_tilt, doubts
from qgis_panicle_plugin.photos.calibration import FILM_DIAGONAL_MM
from qgis_panicle_plugin.simulation.tilting import tilted_view
from recipes import public_rice

TILTS, PARTS, PART_PX, WIDEST_PX = (0, 10, 15, 20, 30), 6, (800, 600), 1600


def scenes(
    photo: Image, rng: np.random.Generator
) -> Iterator[tuple[Image, tuple[int, int], float]]:
    """Each canopy, with the size and the zoom of its view."""
    rows, columns = photo.shape[:2]
    zoom = max(1.2, columns / WIDEST_PX)
    for turns in (0, 2):
        yield np.rot90(photo, turns).copy(), (int(columns / zoom), int(rows / zoom)), zoom
    for turns in range(PARTS):
        side = min(rows, 1600)
        top, left = rng.integers(0, (rows - side + 1, columns - side + 1))
        yield np.rot90(photo[top : top + side, left : left + side], turns).copy(), PART_PX, 1.2


photos, rng = public_rice.masked_photos(Path(sys.argv[1]), sys.argv[2]), np.random.default_rng(0)
forward, sideways = {tilt: [] for tilt in TILTS}, {tilt: [] for tilt in TILTS}
for photo in photos:
    for canopy, size_px, zoom in scenes(photo.image, rng):
        focal_px = 24 / FILM_DIAGONAL_MM * math.hypot(*size_px)
        for tilt in TILTS:
            view = tilted_view(canopy, tilt, size_px, focal_px, zoom)
            for tilts, picture in ((forward, view), (sideways, np.rot90(view).copy())):
                tilts[tilt].append(
                    apparent_tilt(picture, focal_px, zoom * public_rice.MASKS_GSD_MM)
                )


def left_out(tilts: list[Tilt | None], together: int) -> int:
    return sum(bool(doubt) for flight in batched(tilts, together) for doubt in doubts(flight))


# The rays of a 4:3 photo's rows, as the tangents of their angles from its axis.
rays = np.linspace(-1, 1, 201) * 0.6 * FILM_DIAGONAL_MM / 2 / 24
print(f"Left out, of {len(forward[0])} views of {len(photos)} photos:")
for tilt in TILTS:
    angle = math.radians(tilt)
    excess = np.mean((math.cos(angle) - rays * math.sin(angle)) ** -3) - 1
    counts = (
        f"forward, {left_out(forward[tilt], PARTS + 2)} together and {left_out(forward[tilt], 1)} "
        f"alone; sideways, {left_out(sideways[tilt], 1)}"
    )
    print(f"{tilt}° (area {excess:+.0%}): {counts}")
