"""Makes training scenes of a user's labelled pictures and areas."""

from collections.abc import Sequence

import numpy as np
from affine import Affine
from rasterio.features import geometry_mask
from scipy.spatial import KDTree

from ..arrays import Floats
from ..detection.boxes import centres, sizes
from ..errors import PanicleError
from ..evaluation.metrics import Comparison
from ..labels.view import LabelledView
from ..progress import track
from .scenes import Scene, upright_scene

CONTEXT_PX = 48
MOST_PIXELS = 10**9
# Of a bare point that no detector has boxed.
USUAL_SIZE_MM = 70


def with_sizes(comparison: Comparison) -> Floats:
    """Gives each bare point the box that the detector had there, however faint, or a usual one."""
    view, found = comparison.view, comparison.boxes
    bare = sizes(view.boxes).min(1) == 0
    if not bare.any():
        return view.boxes
    xy, size = centres(view.boxes), sizes(view.boxes)
    matches = comparison.matches()
    box = np.flatnonzero(matches >= 0)
    # A box that is far off centre is of a neighbour.
    box = box[(np.abs(centres(found[box]) - xy[matches[box]]) < 0.3 * sizes(found[box])).all(1)]
    box = box[bare[matches[box]]]
    xy[matches[box]], size[matches[box]] = centres(found[box]), sizes(found[box])
    known = size.all(1)
    if known.any():
        near = KDTree(xy[known]).query(xy[~known], [*range(1, min(9, int(known.sum())) + 1)])[1]
        size[~known] = np.median(size[known][near], 1)
    else:
        with view.open() as mosaic:
            size[:] = np.divide(USUAL_SIZE_MM, mosaic.pixel_mm)
    return np.hstack([xy - size / 2, xy + size / 2])


def working_scale(
    views: Sequence[LabelledView], usual_mm: float, lengths_px: tuple[int, int, int]
) -> tuple[float, float]:
    """The pixel size to train at, and that of the coarsest picture.

    `lengths_px` are the shortest, best and longest typical label that the network does well on.
    """
    shortest, best, longest = lengths_px
    lengths: list[float] = []
    pixels_mm = []
    for view in views:
        with view.open() as mosaic:
            lengths.extend((sizes(view.boxes) * mosaic.pixel_mm).max(1))
            pixels_mm.append(max(mosaic.pixel_mm))
    typical_mm = float(np.median(lengths))
    suits = shortest <= typical_mm / usual_mm <= longest
    return usual_mm if suits else max(0.1, round(typical_mm / best, 2)), max(pixels_mm)


def scenes_of(views: Sequence[LabelledView], gsd_mm: float) -> list[Scene]:
    scenes, pixels = [], 0
    for view in track(views, len(views), "Reading", "picture"):
        with view.open(gsd_mm) as mosaic:
            zoom = np.tile(mosaic.grid.zoom, 2)
            bounds = view.area.bounds / zoom + np.array([-1, -1, 1, 1]) * CONTEXT_PX
            left, top, right, bottom = (
                bounds.clip(0, np.tile(mosaic.grid.size_px, 2)).astype(int).tolist()
            )
            pixels += (right - left) * (bottom - top)
            if pixels > MOST_PIXELS:
                raise PanicleError(
                    f"The labelled pictures hold over a gigapixel at {gsd_mm:g} mm. Train on fewer."
                )
            [patch] = mosaic.read(top, [left], max(right - left, bottom - top))
        image = patch.image[: bottom - top, : right - left].copy()
        place = Affine.scale(*mosaic.grid.zoom) @ Affine.translation(left, top)
        checked = geometry_mask([view.area], image.shape[:2], place, invert=True)
        scenes.append(
            upright_scene(image, view.boxes / zoom - (left, top, left, top), gsd_mm, checked)
        )
    return scenes
