import pyarrow as pa
import pytest

from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.layers.layer import Layer
from qgis_panicle_plugin.options.trials import ReportOptions
from qgis_panicle_plugin.trials.fields import Fields, read_plots
from qgis_panicle_plugin.trials.spellings import settled


def test_a_replicate_is_found_under_any_heading():
    table = {"plot": range(12), "variety": list("ABCD") * 3, "score": [1, 2, 3] * 3 + [1, 1, 1]}
    layer = Layer("plots", pa.table({**table, "Bloc": sorted("xyz" * 4)}))
    assert Fields.of(layer, ReportOptions()).names["rep"] == "Bloc"
    assert "rep" not in Fields.of(Layer("plots", pa.table(table)), ReportOptions()).names


def test_each_season_of_each_year_is_a_site():
    times = {"Year": [2023] * 4 + [2024] * 2, "Season": ["wet", "wet", "dry", "dry", "wet", "wet"]}
    layer, options = Layer("plots", pa.table({**times, "variety": list("AB") * 3})), ReportOptions()
    plots = read_plots(layer, Fields.of(layer, options), options, None)
    assert plots["site"].unique().tolist() == ["2023 wet", "2023 dry", "2024 wet"]


def plots_of(**columns):
    layer, options = Layer("plots", pa.table(columns)), ReportOptions()
    return settled(read_plots(layer, Fields.of(layer, options), options, None))


def test_names_that_look_alike_are_one():
    varieties = ["IR-64", "B", "IR\N{EN DASH}64", "B\N{ZERO WIDTH SPACE}", "IR-64", "B"]
    plots = plots_of(variety=varieties, rep=["1", "1.0", "02", "2", "3", "3"])
    assert plots["variety"].tolist() == ["IR-64", "B"] * 3
    assert plots["rep"].nunique() == 3


def test_a_dash_beside_a_plus_is_a_treatment():
    assert plots_of(nitrogen=["-", "+"] * 2)["nitrogen"].tolist() == ["-", "+"] * 2


def test_a_name_that_is_typed_once_for_a_group_is_refused():
    with pytest.raises(PanicleError, match="variety only in the first row of each group"):
        plots_of(variety=["A", None, None, "B", None, None], rep=[1, 2, 3] * 2)
