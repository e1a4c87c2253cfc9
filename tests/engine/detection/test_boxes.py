import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st

from qgis_panicle_plugin.detection.boxes import overlaps, suppress_parts


def crowd(seed, count):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(0, 60, (count, 2))
    return np.hstack([corners, corners + rng.uniform(3, 40, (count, 2)), rng.random((count, 1))])


def test_a_boxed_tip_is_part_of_its_panicle_but_a_small_neighbour_is_not():
    whole, tip, neighbour = (0, 0, 60, 30, 0.9), (38, 12, 61, 30, 0.5), (2, 20, 10, 28, 0.4)
    kept = suppress_parts(np.array([whole, tip, neighbour]), 0.8)
    assert kept.tolist() == [list(whole), list(neighbour)]


def all_ious(a, b):
    a, b = shapely.box(*a[:, :4].T)[:, None], shapely.box(*b[:, :4].T)
    return shapely.area(shapely.intersection(a, b)) / shapely.area(shapely.union(a, b))


@given(st.integers(0, 999), st.integers(0, 50), st.floats(0.05, 0.9))
def test_the_sparse_search_finds_every_overlapping_pair(seed, count, least):
    a, b = crowd(seed, count), crowd(seed + 1, 30)
    i, j, iou = overlaps(a, b, least)
    expected = all_ious(a, b)
    assert sorted(zip(i, j, strict=True)) == list(map(tuple, np.argwhere(expected > least)))
    assert np.allclose(iou, expected[i, j])
