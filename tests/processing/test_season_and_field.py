"""The season and field algorithms, on the demo's small season."""

import os
import subprocess

import pytest


@pytest.fixture(scope="module")
def flown(run, tmp_path_factory):
    """The plots and orthomosaics of a simulated season of five flights."""
    folder = tmp_path_factory.mktemp("season")
    code = (
        "import sys, pathlib; from qgis_panicle_plugin.simulation.season import *;"
        "folder = pathlib.Path(sys.argv[1]);"
        "write_season({d: folder / f'{d}.tif' for d in flight_dates(5)}, folder / 'plots.gpkg', 0)"
    )
    subprocess.run([os.environ["PANICLE_PYTHON"], "-I", "-c", code, folder], check=True)
    return folder / "plots.gpkg", sorted(map(str, folder.glob("*.tif")))


def loaded(project, field):
    layers = project.mapLayers().values()
    return [each for each in layers if hasattr(each, "fields") and field in each.fields().names()]


def test_a_season_is_mapped_by_date_and_its_flights_play(run, flown, project, column):
    from qgis.core import (
        QgsDateTimeRange,
        QgsFeatureRequest,
        QgsRenderContext,
        QgsVectorLayerTemporalContext,
    )
    from qgis.PyQt.QtCore import QDate, QDateTime, QTime

    plots, orthos = flown
    temporary = {"OUTPUT": "TEMPORARY_OUTPUT", "FLIGHTS": "TEMPORARY_OUTPUT"}
    run("season", load=True, PLOTS=plots, INPUT=orthos, **temporary)
    [dated], [flights] = loaded(project, "heading"), loaded(project, "until")
    found, drawn = column(dated, "heading"), column(dated, "true_date")
    assert max(abs(one.daysTo(other)) for one, other in zip(found, drawn)) <= 2
    renderer, context = dated.renderer().clone(), QgsRenderContext()
    renderer.startRender(context, dated.fields())
    colours = set()
    for feature in dated.getFeatures():
        context.expressionContext().setFeature(feature)
        colours.add(renderer.symbolForFeature(feature, context).color().name())
    renderer.stopRender(context)
    assert len(colours) >= 3

    for day, flight in ((6, QDate(2024, 7, 31)), (7, QDate(2024, 8, 7))):
        start = QDateTime(QDate(2024, 8, day), QTime(0, 0))
        frame, within = (
            QgsDateTimeRange(start, start.addDays(1), True, False),
            QgsVectorLayerTemporalContext(),
        )
        within.setLayer(flights)
        shown = flights.temporalProperties().createFilterString(within, frame)
        features = flights.getFeatures(QgsFeatureRequest().setFilterExpression(shown))
        assert [each["date"] for each in features] == [flight] * 4


def test_a_field_s_layers_share_its_geopackage(run, flown, column, tmp_path):
    outputs = {"OUTPUT": tmp_path / "field.gpkg", "RASTER": tmp_path / "density.tif"}
    result = run("mapfield", INPUT=flown[1][-1], CELL_M=0.9, **outputs)
    assert result["TOTAL"] == f"{outputs['OUTPUT']}|layername=field"
    # By density, which is without the panicles that this narrow mosaic's edges add.
    cells = zip(*(column(result["OUTPUT"], name) for name in ("density", "area_m2", "coverage")))
    total = sum(density * area_m2 * coverage for density, area_m2, coverage in cells)
    assert column(result["TOTAL"], "panicles") == [pytest.approx(total, abs=1)]
    assert set(column(result["ZONE_LAYER"], "zone")) == set(column(result["OUTPUT"], "zone"))
    assert outputs["RASTER"].is_file()
