"""The panicle layer: one point for each box, written as the boxes are found."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import shapely
from pyproj import CRS

from ..arrays import Floats
from ..layers.layer import Layer
from ..layers.writing import write_layer

BATCH = 50_000
# The layer's metadata holds the ground that was searched, as WKT, so that a later count can
# tell a plot without panicles from a plot without imagery.
SEARCHED_KEY = "panicle_searched"
# And, for an image without a CRS, the metres in one unit of its coordinates.
UNIT_KEY = "panicle_unit_m"


class PointWriter:
    def __init__(self, path: Path, crs: CRS | None, plot_type: pa.DataType) -> None:
        self._path, self._crs = path, crs
        self._started = False
        self._rows = 0
        self._xy = [np.empty((0, 2))]
        numbers = [(name, pa.float64()) for name in ("score", "width_cm", "height_cm")]
        self._tables = [pa.schema([*numbers, ("plot", plot_type)]).empty_table()]

    def add(self, xy: Floats, scores: Floats, sizes_cm: Floats, plots: pa.Array) -> None:
        columns = [scores.round(3), *sizes_cm.round(1).T, plots]
        self._tables.append(pa.table(columns, schema=self._tables[0].schema))
        self._xy.append(xy)
        self._rows += len(xy)
        if self._rows >= BATCH:
            self.flush()

    def flush(self, metadata: dict[str, str] | None = None) -> None:
        points = shapely.points(np.concatenate(self._xy))
        layer = Layer("panicles", pa.concat_tables(self._tables), points, self._crs, metadata or {})
        write_layer(layer, self._path, self._started)
        self._started, self._rows = True, 0
        del self._tables[1:], self._xy[1:]
