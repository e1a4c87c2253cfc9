"""Draws the plots as a PNG map of yield, or of density where no plot has a yield."""

from pathlib import Path

import numpy as np
import shapely
from matplotlib import colormaps
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from shapely.plotting import patch_from_polygon

from ..ground import Ground
from ..layers.layer import Layer
from ..options import Unit

MOST_LABELS = 150
_HATCHED = {"facecolor": "white", "edgecolor": "0.4", "hatch": "////", "linewidth": 0.5}


def draw_choropleth(plots: Layer, ground: Ground, unit: Unit, path: Path) -> None:
    field, title = unit.field, f"Yield ({unit.label})"
    if plots.table[field].null_count == plots.table.num_rows:
        field, title = "density", "Panicles per m²"
    shapes = shapely.force_2d(ground.adopt(np.array(plots.shapes), plots.crs))
    drawn = np.isfinite(shapely.area(shapes)) & (shapely.area(shapes) > 0)
    shapes = shapes[drawn]
    values = plots.table[field].to_numpy().astype(float)[drawn]
    origin = shapely.total_bounds(shapes)[:2]
    to_metres = ground.jacobians(origin[None])[0]
    shapes = shapely.transform(shapes, lambda xy: (xy - origin) @ to_metres.T)
    known = ~np.isnan(values)

    figure = Figure((8, 7), dpi=150, layout="compressed")
    axes = figure.subplots(subplot_kw={"aspect": 1, "xlabel": "m east", "ylabel": "m north"})
    filled = PatchCollection(
        [patch_from_polygon(shape) for shape in shapes[known]],
        array=values[known],
        cmap=colormaps["viridis"],
    )
    axes.add_collection(filled)
    figure.colorbar(filled, label=title, shrink=0.8)
    if not known.all():
        empty = [patch_from_polygon(shape) for shape in shapes[~known]]
        axes.add_collection(PatchCollection(empty, **_HATCHED))
        figure.legend(handles=[Patch(label="No data", **_HATCHED)], loc="outside lower right")
    if known.sum() <= MOST_LABELS:
        for point, value in zip(
            shapely.point_on_surface(shapes[known]), values[known], strict=True
        ):
            text = f"{value:.1f}" if field == "yield_t_ha" else f"{value:.0f}"
            colour = "black" if filled.norm(value) > 0.6 else "white"
            axes.text(point.x, point.y, text, ha="center", va="center", size=8, color=colour)
    axes.autoscale_view()
    axes.set_title(title)
    figure.savefig(path, bbox_inches="tight")
