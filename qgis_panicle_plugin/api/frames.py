"""Turns what a Python user has into layers and rasters, and layers back into data frames."""

import os
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import shapely
from affine import Affine
from numpy.typing import NDArray

from ..errors import PanicleError
from ..imagery.array_raster import ArrayRaster, Raster
from ..layers.layer import Layer
from ..layers.reading import read_table
from ..results.metadata import RECORD_KEY

FilePath = str | os.PathLike[str]
# A file, a data frame, shapes, (x, y) rows, or a sequence of densities.
type LayerLike = (
    FilePath | pd.DataFrame | gpd.GeoSeries | NDArray[Any] | list[Any] | shapely.Geometry
)


def as_raster(ortho: FilePath | NDArray[Any], transform: Any, crs: Any) -> Raster:
    if isinstance(ortho, str | os.PathLike):
        if transform is not None:
            raise TypeError("transform is for an array; a file has its own")
        return os.fspath(ortho)
    if not isinstance(transform, Affine | None):
        raise PanicleError("transform must be an Affine. For GDAL's numbers, use Affine.from_gdal.")
    return ArrayRaster(ortho, transform, crs)


def as_layer(given: LayerLike, name: str, *headings: str, encoding: str | None = None) -> Layer:
    """The layer in a file or a frame. `name` is what messages call one that has no path."""
    if isinstance(given, str | os.PathLike):
        return read_table(os.fspath(given), *headings, encoding=encoding)
    frame = _as_frame(given)
    shapes, crs, fields = None, None, frame
    if isinstance(frame, gpd.GeoDataFrame) and frame.active_geometry_name:
        shapes, crs = np.array(frame.geometry.array, object), frame.crs
        fields = frame.drop(columns=frame.active_geometry_name)
    columns = {str(field): _column(values) for field, values in fields.items()}
    table = pa.table(columns or {"fid": np.arange(1, len(frame) + 1)})
    metadata = {key: text for key, text in frame.attrs.items() if key == RECORD_KEY}
    return Layer(name, table, shapes, crs, metadata)


def as_frame(layer: Layer, like: object = None) -> pd.DataFrame:
    """A layer as a frame, with its record in `attrs`, and the index of any frame it came from."""
    frame = layer.table.to_pandas()
    for name, column in zip(layer.table.column_names, layer.table.columns, strict=True):
        if pa.types.is_integer(column.type) and column.null_count:
            frame[name] = pd.array(column.to_pylist(), "Int64")
    if layer.shapes is not None:
        frame = gpd.GeoDataFrame(frame, geometry=layer.shapes, crs=layer.crs)
    if isinstance(like, pd.DataFrame | pd.Series):
        frame.index = like.index
    frame.attrs.update(layer.metadata)
    return frame


def _as_frame(given: Any) -> pd.DataFrame:
    if isinstance(given, pd.DataFrame):
        return given
    if isinstance(given, gpd.GeoSeries):
        return gpd.GeoDataFrame(geometry=given)
    values = np.atleast_1d(given)
    if values.ndim == 2 and values.shape[1] == 2:
        values = shapely.points(values.astype(float))
    if shapely.is_geometry(values).any():
        return gpd.GeoDataFrame(geometry=values)
    return pd.DataFrame({"density": values})


def _column(values: pd.Series) -> pa.Array:
    """A column in Arrow. One that mixes numbers and text, as plot names may, becomes text."""
    try:
        column = pa.array(values, from_pandas=True)
    except pa.ArrowException:
        column = pa.array(values.astype("string"))
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    return column.cast(pa.string()) if pa.types.is_large_string(column.type) else column
