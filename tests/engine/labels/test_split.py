import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.labels.piece import Piece
from qgis_panicle_plugin.labels.split import hold_out, photo_groups
from qgis_panicle_plugin.options import ImageryOptions


def piece(group, labels=40, split=None, seed=0):
    xy = np.random.default_rng(seed).integers(0, 20, (labels, 2)) * 5.0
    area = shapely.box(0, 0, 100, 100)
    return Piece(group, "", ImageryOptions(), area, np.hstack([xy - 2, xy + 2]), group, split=split)


@pytest.mark.parametrize(
    "pattern",
    [
        "DJI_000{photo}_{crop}_0",
        "DJI_20240904101500_000{photo}_D_{crop}",
        "plot{photo}-crop{crop}",
        "2024_field_{photo}_{crop}",
        "{photo}_jpg.rf.{crop}f3a9",
    ],
)
def test_crops_of_one_photo_are_one_group(pattern):
    groups = photo_groups([pattern.format(photo=p, crop=c) for p in range(3) for c in range(4)])
    assert [len(set(groups[start : start + 4])) for start in (0, 4, 8)] == [1, 1, 1]
    assert len(set(groups)) == 3


@given(st.lists(st.tuples(st.sampled_from("abcdefg"), st.integers(1, 60)), min_size=5, max_size=20))
def test_no_group_is_on_both_sides(sizes):
    pieces = [piece(*each) for each in [*sizes, ("z", 5)]]
    taught, held = hold_out(pieces)
    assert taught
    assert held
    assert len(taught) + len(held) == len(pieces)
    assert not {each.group for each in taught} & {each.group for each in held}


@given(st.integers(0, 999))
def test_a_single_area_is_divided_and_each_label_is_in_one_part(seed):
    taught, held = hold_out([piece("area", seed=seed)])
    assert sum(len(each.boxes) for each in taught + held) == 40
    assert not shapely.union_all([p.area for p in taught]).intersection(held[0].area).area


def test_a_datasets_splits_are_kept_but_not_its_leaks():
    splits = [("a", "train"), ("b", "train"), ("b", "val"), ("c", "val"), ("d", "test")]
    taught, held = hold_out([piece(group, split=split) for group, split in splits])
    assert [[each.group for each in side] for side in (taught, held)] == [["a", "b"], ["c"]]


def test_crops_of_a_single_photo_are_refused():
    with pytest.raises(PanicleError, match="crops of one photo"):
        hold_out([piece("DJI_0001")] * 8)
