"""How much of any shape was imaged, and how much of it a search was asked to look at."""

from collections.abc import Iterator

import numpy as np
import shapely

from ..arrays import Floats
from ..ground import Shapes
from ..results.record import SearchedGround

# Each plot is intersected with every vertex of the pieces that it touches.
MOST_VERTICES = 256


class Cover:
    """Areas are in the units of the map."""

    def __init__(self, ground: SearchedGround) -> None:
        self.outline, self.edge_strip = shapely.from_wkb(ground.imaged), ground.edge_strip
        self._imaged = _indexed(self.outline)
        self._blank = _indexed(shapely.from_wkb(ground.blank)) if ground.blank else None

    def imaged(self, shapes: Shapes) -> Floats:
        return _shared_areas(self._imaged, shapes)

    def asked(self, shapes: Shapes) -> Floats:
        if self._blank is None:
            return shapely.area(shapes)
        return self.imaged(shapes) + _shared_areas(self._blank, shapes)

    def edge_of_holes(self, shape: shapely.Geometry) -> float:
        """The length of the line, inside a shape, along which imagery meets missing ground."""
        # A hair's width closes the cuts between pieces, and keeps off the shape's own edge.
        hair = shape.length * 1e-6

        def near(pieces: shapely.STRtree) -> shapely.Geometry:
            touched = pieces.geometries[pieces.query(shape)]
            return shapely.union_all(shapely.buffer(touched, hair, join_style="bevel"))

        imaged, inside = near(self._imaged), shape.buffer(-3 * hair)
        if self._blank is not None:
            # Ground that was not searched, as between a sample's cells, is no hole.
            inside = inside.intersection(near(self._blank))
        return float(inside.intersection(imaged.boundary).length) if imaged else 0


def _indexed(area: shapely.Geometry) -> shapely.STRtree:
    return shapely.STRtree(list(_simple_pieces(area)))


def _simple_pieces(area: shapely.Geometry) -> Iterator[shapely.Geometry]:
    """The polygons of an area, halved until each has few vertices."""
    parts = shapely.get_parts(area)
    parts = parts[shapely.area(parts) > 0]
    simple = shapely.get_num_coordinates(parts) <= MOST_VERTICES
    yield from parts[simple]
    for part in parts[~simple]:
        left, bottom, right, top = part.bounds
        x, y = (left + right) / 2, (bottom + top) / 2
        if right - left > top - bottom:
            halves = shapely.box([left, x], bottom, [x, right], top)
        else:
            halves = shapely.box(left, [bottom, y], right, [y, top])
        for half in shapely.intersection(part, halves):
            yield from _simple_pieces(half)


def _shared_areas(pieces: shapely.STRtree, shapes: Shapes) -> Floats:
    shape, piece = pieces.query(shapes, "intersects")
    shared = shapely.area(shapely.intersection(shapes[shape], pieces.geometries[piece]))
    return np.bincount(shape, shared, len(shapes)).astype(float)
