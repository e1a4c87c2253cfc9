import pytest

from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.plots.headed_units import require_harvest_unit, require_per_m2


@pytest.mark.parametrize(
    ("heading", "unit"),
    [
        ("Yield (kg/plot)", "kg_plot"),
        ("grain_kg", "kg_plot"),
        ("GY kg ha-1", "kg_ha"),
        ("产量(公斤/亩)", "kg_mu"),
        ("Yield (t/ha) at 14%", "t_ha"),
        ("lbs per acre", "lb_ac"),
    ],
)
def test_a_harvest_is_read_only_in_the_unit_of_its_heading(heading, unit):
    require_harvest_unit(heading, unit)
    with pytest.raises(PanicleError, match=f"Give --harvest-unit {unit}"):
        require_harvest_unit(heading, "kg_ha" if unit == "t_ha" else "t_ha")


@pytest.mark.parametrize(
    "heading", ["Yield (q/ha)", "dt/ha", "kg/rai", "Grain (g)", "g/m2", "亩产斤"]
)
def test_a_unit_that_is_not_taken_is_refused(heading):
    with pytest.raises(PanicleError, match="does not take"):
        require_harvest_unit(heading, "t_ha")


@pytest.mark.parametrize("heading", ["Density (per ft2)", "panicles/hill", "每穴穗数"])
def test_a_density_must_be_per_m2(heading):
    require_per_m2("Panicles/m²")
    with pytest.raises(PanicleError, match="not per m²"):
        require_per_m2(heading)
