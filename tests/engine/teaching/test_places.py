import numpy as np
import shapely

from qgis_panicle_plugin.imagery.orthomosaic import open_orthomosaic
from qgis_panicle_plugin.imagery.tiles import Tile, Tiling
from qgis_panicle_plugin.options.imagery import ImageryOptions
from qgis_panicle_plugin.teaching import places


def test_tiles_are_spread_over_the_plots_and_reach_the_one_that_is_purple(
    files, canopy, monkeypatch
):
    for name, few in {"SPREAD_M2": 0, "FEWEST_SPREAD": 7, "ODD_TILES": 1}.items():
        monkeypatch.setattr(places, name, few)
    monkeypatch.setattr(places, "POINTS", (1, 100))
    image = np.tile(canopy[:200, :200], (7, 7, 1))
    image[400:600, 1000:1200] = image[:200, :200][..., [1, 2, 1]]
    x, y = np.indices((7, 7)).reshape(2, -1) * 200
    plots = shapely.box(x + 80, y + 80, x + 120, y + 120)
    with open_orthomosaic(files.raster(image), ImageryOptions(), 2, 5) as mosaic:
        uses, again = (places.choose_tiles(mosaic, Tiling(264, 32), plots) for _ in range(2))
    assert uses == again
    assert uses.pop(Tile(2, 5)) is places.Use.LEARNING
    assert sorted(tile.column for tile in uses) == list(range(7))
    assert set(uses.values()) == set(places.Use)
