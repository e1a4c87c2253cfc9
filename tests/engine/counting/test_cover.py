import numpy as np
import pytest
import shapely

from qgis_panicle_plugin.counting.cover import Cover
from qgis_panicle_plugin.results.record import SearchedGround


def test_a_shape_has_the_edges_in_it_and_just_beyond_it():
    imaged = shapely.box(0, 0, 10, 10) - shapely.box(4, 4, 5, 5)
    cover = Cover(SearchedGround(None, 1, imaged.wkb, edges=imaged.boundary.wkb))
    west = np.array([3, 1, 0.005, -1])
    shapes = shapely.box(west, 3, west + (3, 1, 1, 2), 6)
    assert cover.edge_lengths(shapes, np.full(4, 0.01)) == pytest.approx([4, 0, 3, 3], abs=0.03)
