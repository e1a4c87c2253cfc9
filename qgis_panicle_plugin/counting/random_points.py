"""Throws points into shapes, and finds those that land on imagery."""

from collections.abc import Iterator

import numpy as np
import shapely

from ..arrays import Flags, Floats
from ..imagery.orthomosaic import Orthomosaic, Patch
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
    """Whether each point, in working pixels, shows the ground."""
    return np.isin(np.arange(len(points)), [index for index, _ in imagery_around(mosaic, points)])


def imagery_around(mosaic: Orthomosaic, points: Floats) -> Iterator[tuple[int, Patch]]:
    """The index of each point that shows the ground, with its surroundings, from the top down."""
    middle = LOOK_PX // 2
    for index in track(np.argsort(points[:, 1]), len(points), "Finding the imagery", "point"):
        left, top = (int(place) - middle for place in points[index])
        [patch] = mosaic.read(top, [left], LOOK_PX)
        if patch.valid[middle, middle]:
            yield int(index), patch
