import pytest

from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.layers import geopackage
from qgis_panicle_plugin.layers.outputs import Drafts


@pytest.fixture
def table(files):
    return files.text("density,variety\n300,Suijin773\n")


def test_an_existing_output_is_replaced_only_on_request(files, table, panicle, refused, read):
    output = files.layer([files.box(0, 0, 1, 1)], "farm.gpkg", layer="roads", name_=["lane"])
    assert "--overwrite" in refused("predict", table, output=output)
    for _ in range(2):
        panicle("predict", table, "--overwrite", output=output)
    assert read(output, "roads")["name_"] == ["lane"]
    assert read(output, "plots")["density"] == [300]


def test_an_input_is_never_an_output(files, table, refused):
    alias = files.folder / "alias.csv"
    alias.hardlink_to(table)
    assert "both an input and an output" in refused("predict", table, "--overwrite", output=alias)


def test_a_failure_leaves_the_earlier_result_and_no_drafts(files):
    target = files.text("earlier")

    def fail_midway():
        with Drafts([], overwrite=True) as draft:
            draft[target].write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail_midway()
    assert list(files.folder.iterdir()) == [target]
    assert target.read_text() == "earlier"


def test_a_new_shapefile_does_not_inherit_the_old_ones_crs(files, panicle):
    output = files.layer([files.box(0, 0, 1, 1)], "out.shp")
    plots = files.layer([files.box(0, 0, 1, 1)], "plots.shp", crs=None, density=[300])
    assert panicle("predict", plots, "--overwrite", output=output).info["crs"] is None


def test_a_layer_saved_to_the_geopackage_during_a_run_survives(files, read):
    target = files.layer([files.box(0, 0, 1, 1)], "farm.gpkg", layer="plots", run=[1])
    with Drafts([], overwrite=True) as draft:
        files.layer([files.box(0, 0, 1, 1)], str(draft[target]), layer="plots", run=[2])
        files.layer([files.box(0, 0, 1, 1)], "farm.gpkg", layer="notes", text=["lodged"])
    assert (read(target, "plots")["run"], read(target, "notes")["text"]) == ([2], ["lodged"])


def test_of_two_runs_to_one_new_file_the_later_does_not_replace_the_earlier(files):
    target = files.folder / "out.csv"

    def overlap():
        with Drafts([], False) as slow, Drafts([], False) as quick:
            slow[target].write_text("slow")
            quick[target].write_text("quick")

    with pytest.raises(PanicleError, match="exists"):
        overlap()
    assert target.read_text() == "quick"


def test_a_save_in_the_midst_of_a_merge_survives(files, read, monkeypatch):
    box, copy_layers, saves = [files.box(0, 0, 1, 1)], geopackage._copy_layers, ["notes"]
    target = files.layer(box, "farm.gpkg", layer="plots", run=[1])

    def interrupted(*paths):
        copy_layers(*paths)
        if saves:
            files.layer(box, "farm.gpkg", layer=saves.pop(), text=["lodged"])

    monkeypatch.setattr(geopackage, "_copy_layers", interrupted)
    geopackage.merge_into(target, files.layer(box, "draft.gpkg", layer="plots", run=[2]))
    assert (read(target, "plots")["run"], read(target, "notes")["text"]) == ([2], ["lodged"])


def test_every_part_of_a_shapefile_is_guarded(files, table, refused):
    shapes = files.layer([files.box(0, 0, 1, 1)], "in.shp", density=[300])
    for source in (shapes.with_suffix(".dbf"), files.folder):
        assert "both an input" in refused("predict", source, "--overwrite", output=shapes)
    plots = files.layer([files.box(0, 0, 1, 1)], density=[300])
    shapes.unlink()
    assert "--overwrite" in refused("predict", plots, output=shapes)


def test_a_layer_named_as_ours_but_for_case_is_kept(files, table, refused):
    output = files.layer([files.box(0, 0, 1, 1)], "farm.gpkg", layer="Plots")
    assert "beside your Plots" in refused("predict", table, "--overwrite", output=output)
