import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgis_panicle_plugin.layers.layer import Layer, free_name, key


@given(
    st.floats(8, 70), st.integers(0, 5), st.sampled_from(".,"), st.sampled_from(["", " ", "\xa0"])
)
def test_a_typed_number_is_read_with_either_decimal_mark(value, decimals, mark, space):
    text = f"{value:.{decimals}f}"
    layer = Layer("plots", pa.table({"tgw": [space + text.replace(".", mark) + space]}))
    assert layer.numbers("tgw", "tgw_g")[0] == pytest.approx(float(text))


@given(st.text("abAB_", min_size=1, max_size=14), st.integers(1, 30))
def test_free_names_never_collide_and_fit_a_shapefile(stem, count):
    names = []
    for _ in range(count):
        names.append(free_name(stem, names))
    assert len({name.casefold() for name in names}) == count
    assert max(map(len, names)) <= 10


def test_names_match_across_spelling_but_lines_stay_apart():
    assert key("Lian Yu-124") == key("LIANYU124")
    assert key("line 1-23") != key("line 12-3")


def test_treatments_that_look_alike_or_empty_stay_treatments():
    layer = Layer("plots", pa.table({"n": ["+N", "-N", "None", "+n", "NA"]}))
    assert layer.labels("n") == ["+N", "-N", "None", "+N", ""]
