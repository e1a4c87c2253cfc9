import re
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest

import qgis_panicle_plugin as api

PAGE = Path(__file__).resolve().parents[3] / "docs" / "python.md"


def test_the_examples_run_and_give_what_the_commands_do(files, canopy, panicle, monkeypatch):
    boxes = [files.box(x, 0, x + 0.6, 1) for x in (0, 0.6, 5)]
    inputs = files.raster(canopy, "field.tif"), files.layer(boxes, plot=["a", "b", "c"])
    (files.folder / "flights").mkdir()
    for day in (10, 14):
        files.raster(canopy[:300], f"flights/2024-08-{day}.tif")
    monkeypatch.chdir(files.folder)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL):
        exec(code, names)
    expected = panicle("estimate", *inputs, "--buffer-m=0.05", "--grains=110", "--tgw-g=26")
    for plots in (names["result"].plots, names["predicted"]):
        assert isinstance(plots, gpd.GeoDataFrame)
        assert plots["panicles"].tolist() == [*expected["panicles"][:2], pd.NA]
        assert plots["yield_t_ha"][:2].tolist() == expected["yield_t_ha"][:2]
    assert names["edited"].plots["panicles"].sum() == len(names["sure"]) > 0
    assert (
        len(names["placed"]) == len(names["unplaced"]) == len(panicle("detect", inputs[0]).shapes)
    )
    assert names["season"].flights["plot"].tolist() == list("aabbcc")
    assert names["yields"]["yield_t_ha"].is_monotonic_increasing
    assert panicle("recount", "result.gpkg")["yield_t_ha"] == expected["yield_t_ha"]


def test_a_frame_keeps_its_index_and_its_mixed_names():
    plots = pd.DataFrame({"name": [7, "check"], "density": [300, None]}, index=["x", "y"])
    result = api.predict(plots, grains=110, tgw_g=26)
    assert result["name"].to_dict() == {"x": "7", "y": "check"}
    assert result["status"].tolist() == ["ok", "no yield: no density"]


def test_a_wrong_keyword_or_value_is_named():
    with pytest.raises(TypeError, match=r"no option grain\. Did you mean grains"):
        api.predict([300], grain=110)
    with pytest.raises(api.PanicleError, match="give t_ha or"):
        api.predict([300], unit="tonnes")
    with pytest.raises(api.PanicleError, match="grains is a list"):
        api.predict([300], grains=[110, 120])


def test_numpy_numbers_serve_as_options_and_a_joined_frame_can_be_recounted(files, canopy):
    plot = files.box(0, 0, 0.5, 0.5)
    first = api.estimate(files.raster(canopy), plot, grains=np.float32(110), tgw_g=np.int64(26))
    added = gpd.GeoDataFrame(geometry=[plot.centroid], crs=first.panicles.crs)
    again = api.recount(first, pd.concat([first.panicles, added]))
    assert again.plots["panicles"][0] == first.plots["panicles"][0] + 1
    assert again.plots["yield_t_ha"][0] > first.plots["yield_t_ha"][0]
