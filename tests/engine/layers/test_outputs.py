import pytest

from qgis_panicle_plugin.layers.outputs import drafts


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
        with drafts([target], [], overwrite=True) as draft:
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
