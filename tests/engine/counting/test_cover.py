import pytest
import shapely

from qgis_panicle_plugin.counting.cover import Cover
from qgis_panicle_plugin.results.record import SearchedGround


def test_only_edges_between_imagery_and_blank_ground_are_of_holes():
    """Of a plot of 4 m², one sampled cell is half blank, and another is all blank."""
    blank = shapely.box(0.5, 0, 1, 1) | shapely.box(1.2, 1.2, 1.8, 1.8)
    ground = SearchedGround(None, 1, shapely.box(0, 0, 0.5, 1).wkb, blank=blank.wkb)
    assert Cover(ground).edge_of_holes(shapely.box(0, 0, 2, 2)) == pytest.approx(1, abs=0.001)
