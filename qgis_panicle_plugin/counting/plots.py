"""The polygons to count in: cleaned, in the imagery's coordinates, and less their edges."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import shapely

from ..arrays import Floats, Integers
from ..errors import PanicleError
from ..ground import Ground, Shapes
from ..layers.layer import Layer
from ..progress import log

NAME_FIELDS = ("plot", "plot_id", "plot_no", "plot_name", "plot_ids", "id", "name", "fid")


@dataclass(frozen=True)
class Plots:
    """A plot with nothing to count in has an empty shape."""

    layer: Layer
    shapes: Shapes
    ground: Ground

    @classmethod
    def of(cls, layer: Layer, ground: Ground, buffer_m: float = 0) -> Self:
        shapes = ground.adopt(_polygons(layer), layer.crs)
        if ground.crs and not Ground.of(layer.crs):
            log.warning("%s has no CRS; it is taken to be in %s.", layer.name, ground.crs.name)
        # A plot on the far side of the Earth may have no place in the imagery's CRS.
        xy, owner = shapely.get_coordinates(shapes, return_index=True)
        shapes[owner[~np.isfinite(xy).all(1)]] = shapely.Polygon()
        shapes = shapely.make_valid(shapes, method="structure", keep_collapsed=False)
        if buffer_m:
            shapes = ground.shrink(shapes, buffer_m)
            if shapely.is_empty(shapes).all():
                raise PanicleError(
                    f"Leaving out {buffer_m:g} m of edge leaves nothing of any plot in "
                    f"{layer.name}. Give a smaller --buffer-m, in metres."
                )
        shapely.prepare(shapes)
        return cls(layer, shapes, ground)

    @cached_property
    def index(self) -> shapely.STRtree:
        return shapely.STRtree(self.shapes)

    def require_overlap(self, area: shapely.Geometry, name: str) -> None:
        if not len(self.index.query(area, "intersects")):
            raise PanicleError(
                f"No plot in {self.layer.name} touches {name}. Check that both are of the same "
                "field, and that each has the right CRS."
            )

    def locate(self, xy: Floats) -> tuple[Integers, Integers]:
        """Pairs of a point and a plot that holds it; overlapping plots each hold their points."""
        # A nudge of a few units in the last place puts a point on a shared edge on one side.
        x, y = (xy + np.spacing(np.abs(xy).max(1, initial=1))[:, None] * (16, 7)).T
        point, plot = self.index.query(shapely.points(x, y))
        inside = shapely.contains_xy(self.shapes[plot], x[point], y[point])
        return point[inside], plot[inside]

    def names(self, chosen: str | None) -> pa.Array:
        table = self.layer.table
        for usual in NAME_FIELDS:
            column = self.layer.column(chosen, usual)
            if column and (chosen or len(table[column].unique().drop_null()) == table.num_rows):
                log.info("Each panicle's plot is named by the field %s.", column)
                return table[column].combine_chunks()
        log.info("Each panicle's plot is named by its row number.")
        return pa.array(range(1, table.num_rows + 1))


def _polygons(layer: Layer) -> Shapes:
    if layer.shapes is None or not len(layer.shapes):
        raise PanicleError(f"{layer.name} has no polygons. Give the layer of plot outlines.")
    shapes: Shapes = shapely.force_2d(layer.shapes)
    shapes[shapely.is_missing(shapes)] = shapely.Polygon()
    if (shapely.get_dimensions(shapes[~shapely.is_empty(shapes)]) < 2).any():
        raise PanicleError(
            f"{layer.name} holds points or lines. Give the plots as polygons; QGIS's Lines to "
            "Polygons makes them from outlines."
        )
    if layer.crs and layer.crs.is_geographic:
        reach = np.abs(shapely.get_coordinates(shapes)).max(0, initial=0)
        if (reach > (360, 90)).any():
            raise PanicleError(
                f"{layer.name} claims longitude and latitude, but its coordinates reach "
                f"{reach[0]:.0f}, {reach[1]:.0f}. Assign the CRS that it was drawn in."
            )
    return shapes
