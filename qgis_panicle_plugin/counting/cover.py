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
        self.outline, self.edge_strip_mm = shapely.from_wkb(ground.imaged), ground.edge_strip_mm
        self._imaged = _indexed(self.outline)
        self._blank = _indexed(shapely.from_wkb(ground.blank)) if ground.blank else None
        self._edges = shapely.STRtree(_segments(shapely.from_wkb(ground.edges)))

    def imaged(self, shapes: Shapes) -> Floats:
        return _shared_areas(self._imaged, shapes)

    def asked(self, shapes: Shapes) -> Floats:
        if self._blank is None:
            return shapely.area(shapes)
        return self.imaged(shapes) + _shared_areas(self._blank, shapes)

    def edge_lengths(self, shapes: Shapes, reach: Floats) -> Floats:
        """The length of the imagery's edge in each shape's imaged part, or within its `reach`."""
        lengths = np.zeros(len(shapes))
        for row in np.unique(self._edges.query(shapes, "dwithin", reach)[0]):
            shape, imaged = shapes[row], self._imaged
            seen = shapely.intersection(imaged.geometries[imaged.query(shape)], shape)
            near = shapely.union_all(shapely.buffer(seen, reach[row], join_style="bevel"))
            edges = self._edges.geometries[self._edges.query(near)]
            lengths[row] = shapely.length(shapely.intersection(edges, near)).sum()
        return lengths


def _segments(lines: shapely.Geometry | None) -> Shapes:
    xy, line = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    return shapely.linestrings(np.stack([xy[:-1], xy[1:]], 1)[line[:-1] == line[1:]])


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
