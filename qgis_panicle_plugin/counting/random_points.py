"""Throws points into shapes, and finds those that land on imagery."""

import numpy as np
import shapely

from ..arrays import Flags, Floats
from ..imagery.orthomosaic import Orthomosaic
from ..progress import track

# The ground around a point that shows whether the point lies in a border of one flat colour.
LOOK_PX = 160


def points_in(shape: shapely.Geometry, number: int, rng: np.random.Generator) -> Floats:
    """Points that are as likely to lie in any one place of a shape as in any other."""
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(shape))
    areas = shapely.area(triangles)
    corners = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3]
    chosen = corners[rng.choice(len(areas), number, p=areas / areas.sum())]
    return np.einsum("nc,ncx->nx", rng.dirichlet(np.ones(3), number), chosen)


def on_imagery(mosaic: Orthomosaic, points: Floats) -> Flags:
    """Whether each point, in working pixels, shows the ground. They are read from the top down."""
    shown, middle = np.zeros(len(points), bool), LOOK_PX // 2
    for index in track(np.argsort(points[:, 1]), len(points), "Finding the imagery", "point"):
        left, top = (int(place) - middle for place in points[index])
        [patch] = mosaic.read(top, [left], LOOK_PX)
        shown[index] = patch.valid[middle, middle]
    return shown
