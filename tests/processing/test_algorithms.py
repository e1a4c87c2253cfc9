"""Each algorithm through processing.run, as a user's script would call it."""

import shutil
from pathlib import Path

import pytest
from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureRequest,
    QgsGeometry,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingModelAlgorithm,
    QgsProcessingOutputLayerDefinition,
    QgsRasterLayer,
    QgsRasterRange,
    QgsRectangle,
    QgsRenderContext,
    QgsVectorLayer,
)

TEMPORARY = "TEMPORARY_OUTPUT"


def memory_plots(plots, *ids):
    """Some of the plots, then one far from the imagery."""
    layer = plots.materialize(QgsFeatureRequest().setFilterFids(list(ids)))
    far = QgsFeature(next(layer.getFeatures()))
    far.setGeometry(QgsGeometry.fromRect(QgsRectangle(500100, 5100100, 500101, 5100101)))
    layer.dataProvider().addFeatures([far])
    return layer


def test_a_selection_gets_the_counts_that_the_whole_trial_did(
    run, trial, plots, project, column, feedback, tmp_path
):
    project.addMapLayer(plots)
    plots.selectByIds([2, 11])
    progress = []
    feedback.progressChanged.connect(progress.append)
    both = tmp_path / "both.gpkg"
    result = run(
        "estimateyield",
        feedback,
        INPUT=trial["ORTHOMOSAIC"],
        PLOTS=QgsProcessingFeatureSourceDefinition(plots.id(), selectedFeaturesOnly=True),
        DEVICE="cpu",
        OUTPUT=both,
        PANICLES=both,
    )
    for field in ("panicles", "yield_t_ha", "variety", "fid"):
        whole = column(trial["PLOTS"], field)
        assert column(result["OUTPUT"], field) == [whole[1], whole[10]]
    assert set(column(result["PANICLES"], "plot")) == {2, 11}
    assert "panicle estimate " in feedback.textLog()
    assert "Device: cpu" in feedback.textLog()
    assert any(0 < done < 100 for done in progress)


def test_results_load_styled(run, trial, plots, project):
    outlines = project.addMapLayer(memory_plots(plots, 1, 2, 3))
    run(
        "estimateyield",
        load=True,
        INPUT=trial["ORTHOMOSAIC"],
        PLOTS=outlines,
        UNIT="kg_mu",
        OUTPUT=TEMPORARY,
        PANICLES=TEMPORARY,
    )
    assert not project.layerTreeRoot().findLayer(outlines).isVisible()
    project.removeMapLayer(outlines)
    points, result = sorted(project.mapLayers().values(), key=lambda layer: layer.geometryType())
    QgsApplication.processEvents()
    assert [node.layer() for node in project.layerTreeRoot().findLayers()] == [points, result]
    assert (points.name(), result.name()) == ("Panicles (trial)", "Plot yields (trial)")
    assert points.isInScaleRange(10)
    assert not points.isInScaleRange(500)
    renderer, context = result.renderer().clone(), QgsRenderContext()
    labels = [each.label() for each in renderer.ranges()]
    assert labels[-1] == "No data"
    assert all(label.endswith(" kg/mu") for label in labels[:-1])
    renderer.startRender(context, result.fields())
    hatched = []
    for feature in result.getFeatures():
        context.expressionContext().setFeature(feature)
        fill = renderer.symbolForFeature(feature, context).symbolLayer(0).properties()
        hatched.append(fill["style"] != "solid")
    renderer.stopRender(context)
    assert hatched == [False, False, False, True]
    # A new prediction keeps the result's unit, and so must its map.
    run("predictyield", load=True, INPUT=result, OUTPUT=TEMPORARY)
    [again] = project.mapLayersByName("Plot yields")
    assert [each.label() for each in again.renderer().ranges()] == labels


def test_a_batch_row_loads_under_its_own_name_and_may_leave_outputs_blank(
    run, trial, project, feedback, tmp_path
):
    from processing.gui.Postprocessing import handleAlgorithmResults

    import processing

    def row(**outputs):
        """As the batch dialog runs one, which asks for even a blank output to be loaded."""
        files = {k: QgsProcessingOutputLayerDefinition(str(v), project) for k, v in outputs.items()}
        job = {"INPUT": trial["PLOTS"], **files}
        processing.run("panicle:recount", job, handleAlgorithmResults, feedback)

    row(OUTPUT=tmp_path / "north.gpkg", PANICLES=tmp_path / "north.gpkg")
    row(OUTPUT=tmp_path / "south.gpkg", PANICLES="")
    names = sorted(layer.name() for layer in project.mapLayers().values())
    assert names == ["north", "north panicles", "south"]
    assert "not correctly generated" not in feedback.textLog()


def test_the_example_model_gives_what_the_main_job_does(run, trial, plots, plugin_folder, column):
    model = QgsProcessingModelAlgorithm()
    assert model.fromFile(str(plugin_folder / "models" / "count-and-predict.model3"))
    faults = [model.validateChildAlgorithm(step)[1] for step in model.childAlgorithms()]
    assert faults == [[], [], []]
    [output] = (each.name() for each in model.destinationParameterDefinitions())
    inputs = {"orthomosaic": trial["ORTHOMOSAIC"], "plots": memory_plots(plots, 5), "edge": 0}
    result = run(model, **inputs, **{output: TEMPORARY})[output]
    expected = column(trial["PLOTS"], "yield_t_ha")[4]
    assert column(result, "yield_t_ha") == [pytest.approx(expected, abs=0.002), None]


def test_filtered_panicles_are_refused(run, trial, plots):
    points = QgsVectorLayer(trial["PANICLES"])
    points.setSubsetString("plot = 2")
    with pytest.raises(QgsProcessingException, match="Only some of the panicles"):
        run("countplots", INPUT=points, PLOTS=plots, OUTPUT="memory:")


def test_unsaved_edits_to_panicles_are_recounted(run, trial, project, column):
    points = project.addMapLayer(QgsVectorLayer(trial["PANICLES"]))
    points.startEditing()
    points.deleteFeatures([each.id() for each in points.getFeatures("plot = 2")][:10])
    result = run("recount", INPUT=trial["PLOTS"], OUTPUT="memory:")["OUTPUT"]
    points.rollBack()
    first, again = column(trial["PLOTS"], "panicles"), column(result, "panicles")
    assert again == [first[0], first[1] - 10, *first[2:]]
    assert column(result, "yield_t_ha")[2:] == column(trial["PLOTS"], "yield_t_ha")[2:]


def test_a_crs_assigned_only_in_the_project_is_used(run, trial, plots, column):
    raster, zone = QgsRasterLayer(trial["ORTHOMOSAIC"]), QgsCoordinateReferenceSystem("EPSG:32651")
    plots.setSubsetString("plot_id = 1")
    raster.setCrs(zone)
    plots.setCrs(zone)
    points = QgsVectorLayer(run("detect", INPUT=raster, PLOTS=plots, OUTPUT=TEMPORARY)["OUTPUT"])
    assert points.crs() == zone
    assert points.featureCount() == column(trial["PLOTS"], "panicles")[0]


def test_nodata_set_only_in_the_project_is_used(run, trial, plots):
    raster = QgsRasterLayer(trial["ORTHOMOSAIC"])
    plots.setSubsetString("plot_id = 1")
    for band in (1, 2, 3):
        raster.dataProvider().setUserNoDataValue(band, [QgsRasterRange(float("nan"), 255)])
    with pytest.raises(QgsProcessingException, match="masked or blank"):
        run("detect", INPUT=raster, PLOTS=plots, OUTPUT=TEMPORARY)


def test_plots_on_another_datum_are_counted_where_qgis_shows_them(
    run, trial, plots, on_another_datum, column
):
    plots.setSubsetString("plot_id = 1")
    moved = on_another_datum(plots)
    result = run("countplots", INPUT=trial["PANICLES"], PLOTS=moved, OUTPUT=TEMPORARY)
    assert column(result["OUTPUT"], "coverage") == [1]
    assert column(result["OUTPUT"], "panicles") == column(trial["PLOTS"], "panicles")[:1]


def test_a_raster_that_only_qgis_can_read_is_copied(
    run, trial, plots, column, feedback, monkeypatch
):
    # No free build of QGIS reads ECW, so GeoTIFF plays its part.
    monkeypatch.setattr("panicle.processing.sources._QGIS_ONLY_RASTERS", {".tif"})
    plots.setSubsetString("plot_id = 3")
    result = run("detect", feedback, INPUT=trial["ORTHOMOSAIC"], PLOTS=plots, OUTPUT=TEMPORARY)
    assert "Copying" in feedback.textLog()
    expected = column(trial["PLOTS"], "panicles")[2]
    assert len(column(result["OUTPUT"], "score")) == pytest.approx(expected, rel=0.03)


def test_unsaved_edits_and_tables_without_geometry_are_read(run, plots, column):
    table = QgsVectorLayer("None?field=ears:double", "table", "memory")
    table.startEditing()
    row = QgsFeature(table.fields())
    row["ears"] = 300
    table.addFeature(row)
    traits = {"GRAINS": 100, "TGW_G": 26, "OUTPUT": TEMPORARY}
    [t_ha] = column(
        run("predictyield", INPUT=table, DENSITY_FIELD="ears", **traits)["OUTPUT"], "yield_t_ha"
    )
    assert 4 < t_ha < 8
    plots.startEditing()
    plots.changeAttributeValue(1, plots.fields().lookupField("true_count"), 300)
    result = run("predictyield", INPUT=plots, DENSITY_FIELD="true_count", **traits)
    plots.rollBack()
    assert column(result["OUTPUT"], "yield_t_ha")[0] == t_ha


def test_a_result_that_is_open_in_qgis_can_be_replaced(run, trial, project, column, tmp_path):
    job = {"INPUT": trial["PLOTS"], "TGW_G": 25, "OUTPUT": tmp_path / "out.gpkg"}
    layer = project.addMapLayer(QgsVectorLayer(run("predictyield", GRAINS=60, **job)["OUTPUT"]))
    light = column(layer, "yield_t_ha")
    # Editing switches the file to write-ahead logging.
    layer.startEditing()
    run("predictyield", GRAINS=180, **job)
    layer.rollBack()
    layer.reload()
    assert sum(column(layer, "yield_t_ha")) > 1.3 * sum(light)


def test_the_engines_refusal_reaches_the_user(run, trial):
    with pytest.raises(QgsProcessingException, match="2 mm pixels by its CRS"):
        run("detect", INPUT=trial["ORTHOMOSAIC"], GSD_MM=1, OUTPUT=TEMPORARY)


def test_a_filtered_input_is_not_overwritten(run, trial, tmp_path):
    path = Path(shutil.copy(f"{trial['OUTPUT']}/trial-plots.gpkg", tmp_path))
    layer = QgsVectorLayer(str(path))
    layer.setSubsetString("rep = 1")
    with pytest.raises(QgsProcessingException, match="both an input and an output"):
        run("countplots", INPUT=trial["PANICLES"], PLOTS=layer, OUTPUT=path)


def test_a_cancel_leaves_the_earlier_result_and_nothing_else(
    run, trial, feedback, tmp_path, monkeypatch
):
    # On a busy machine, the engine would be killed before it had tidied up.
    monkeypatch.setattr("panicle.processing.engine.TIDYING_S", 60)
    output = Path(shutil.copy(f"{trial['OUTPUT']}/trial-plots.gpkg", tmp_path))
    before = output.read_bytes()
    feedback.progressChanged.connect(lambda done: done and feedback.cancel())
    with pytest.raises(QgsProcessingException):
        run("detect", feedback, INPUT=trial["ORTHOMOSAIC"], OUTPUT=output)
    assert feedback.isCanceled()
    assert list(tmp_path.iterdir()) == [output]
    assert output.read_bytes() == before


def test_quick_reaches_the_engine_and_saves_a_detector(run, trial, plots, feedback, tmp_path):
    saved = tmp_path / "taught.onnx"
    given = {"INPUT": trial["ORTHOMOSAIC"], "PLOTS": memory_plots(plots, 1), "OUTPUT": TEMPORARY}
    result = run("detect", feedback, QUICK=True, SAVE_DETECTOR=saved, **given)
    assert " --quick " in feedback.textLog()
    assert "longer than it saved" in feedback.textLog()
    assert Path(result["SAVE_DETECTOR"]).stat().st_size
