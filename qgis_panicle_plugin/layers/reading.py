"""Reads vector layers and tables, named as QGIS names them: PATH or PATH|layername=NAME."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from ..errors import PanicleError
from ..ground import Ground, Shapes
from ..options import COPY_FID
from . import spreadsheets
from .encodings import shapefile_encoding
from .layer import Layer

MOST_PLOTS = 1_000_000
LARGEST_UNPACKED_BYTES = 2**30
BATCH = 65_536


@dataclass(frozen=True)
class Source:
    path: Path
    layer: str | None
    tie: tuple[float, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        tied = re.fullmatch(r"(.*)\|tie=((?:-?\d+\.\d+,){3}-?\d+\.\d+)", text)
        path, _, layer = (tied[1] if tied else text).partition("|layername=")
        return cls(Path(path), layer or None, tuple(map(float, tied[2].split(","))) if tied else ())


@dataclass(frozen=True)
class PointLayer:
    """Read in batches, since a trial has over a million panicles."""

    source: Source
    crs: CRS | None
    metadata: dict[str, str]
    batch_count: int

    def batches(self) -> Iterator[Shapes]:
        path, layer = self.source.path, self.source.layer
        with (
            _opening(path),
            pyogrio.open_arrow(
                path, layer, columns=[], batch_size=BATCH, use_pyarrow=True
            ) as opened,
        ):
            for batch in opened[1]:
                shapes = shapely.from_wkb(batch.column(0).to_numpy(zero_copy_only=False))
                yield self._checked(shapes)

    def within(self, area: shapely.Geometry, ground: Ground) -> Layer:
        """The points near an area, with both in the coordinates of `ground`."""
        bounds = (Ground.of(self.crs) or ground).adopt(np.array([area]), ground.crs)[0].bounds
        with _opening(self.source.path):
            info, table = pyogrio.read_arrow(self.source.path, self.source.layer, bbox=bounds)
        points = self._checked(shapely.from_wkb(table[info["geometry_name"] or "wkb_geometry"]))
        return Layer(str(self.source.path), table, ground.adopt(shapely.centroid(points), self.crs))

    def _checked(self, shapes: Shapes) -> Shapes:
        if (shapely.get_dimensions(shapes) > 0).any():
            raise PanicleError(
                f"{self.source.path} holds lines or polygons where panicle points were expected. "
                "Check which layer is which."
            )
        return shapes


def open_points(text: str) -> PointLayer:
    source = Source.parse(text)
    with _opening(source.path):
        layer = _layer_name(source, "Point", "panicles")
        info = pyogrio.read_info(source.path, layer, force_feature_count=True)
    if info["geometry_type"] is None:
        raise PanicleError(f"{text} is a table without points. Give a point layer.")
    metadata, batches = info["layer_metadata"] or {}, info["features"] // BATCH + 1
    return PointLayer(Source(source.path, layer), _crs(info["crs"]), metadata, batches)


def read_table(text: str, *headings: str) -> Layer:
    """A layer or a spreadsheet whose header has one of `headings`."""
    source = Source.parse(text)
    if source.path.suffix.lower() not in spreadsheets.SUFFIXES:
        return read_layer(text)
    with _opening(source.path):
        return spreadsheets.read_spreadsheet(source.path, source.layer, headings)


def read_layer(text: str) -> Layer:
    source = Source.parse(text)
    with _opening(source.path):
        layer = _layer_name(source, "Polygon", "plots")
        encoding = shapefile_encoding(source.path)
        info = pyogrio.read_info(source.path, layer, encoding, force_feature_count=True)
        if info["features"] > MOST_PLOTS:
            raise PanicleError(
                f"{text} has {info['features']:,} features; the limit is {MOST_PLOTS:,} plots. "
                "Check that it is the plot layer, or split it."
            )
        # A GeoPackage's fid is a field to its users, who join on it.
        keep_fid = (info["driver"] == "GPKG" and info["fid_column"] != COPY_FID) or not len(
            info["fields"]
        )
        table = pyogrio.read_arrow(
            source.path, layer, encoding, read_geometry=False, return_fids=keep_fid
        )[1]
        metadata = info["layer_metadata"] or {}
        if info["geometry_type"] is None:
            return Layer(text, table, metadata=metadata)
        # Unlike the Arrow reader, this one straightens curves, which shapely cannot hold.
        geometries = pyogrio.raw.read(source.path, layer, encoding, columns=[])[2]
    shapes = shapely.from_wkb(geometries, on_invalid="fix")
    return Layer(text, table, shapes, _crs(info["crs"]), metadata, source.tie)


def _crs(text: str | None) -> CRS | None:
    return CRS(text) if text else None


def _layer_name(source: Source, geometry: str, usual: str) -> str:
    kinds = dict(pyogrio.list_layers(source.path).tolist())
    kinds.pop("layer_styles", None)
    if source.layer in kinds:
        return str(source.layer)
    fitting = [name for name, kind in kinds.items() if kind == "Unknown" or geometry in str(kind)]
    if source.layer is None:
        for names in (list(kinds), fitting, [name for name in fitting if name == usual]):
            if len(names) == 1:
                return str(names[0])
    raise PanicleError(
        f"{source.path} has the layers {', '.join(kinds) or '(none)'}. Name the one with the "
        f'{usual}, as in "{source.path.name}|layername={next(iter(fitting), usual)}".'
    )


def _stated_bytes(shapefile: Path) -> int:
    with shapefile.open("rb") as content:
        return 2 * int.from_bytes(content.read(28)[24:])


@contextmanager
def _opening(path: Path) -> Iterator[None]:
    if not path.exists():
        raise PanicleError(f"{path} does not exist. Check the path.")
    try:
        # GDAL would give the plots that are cut off an empty shape.
        if path.suffix.lower() == ".shp" and _stated_bytes(path) > path.stat().st_size:
            raise DataSourceError("it is cut short")
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED_BYTES:
                    raise PanicleError(f"{path} unpacks to over 1 GB. Unpack it, and check it.")
        with warnings.catch_warnings():
            warnings.filterwarnings(
                "ignore", "Measured \\(M\\) geometry|Several features with id|Non closed ring"
            )
            yield
    except (DataSourceError, DataLayerError, UnicodeDecodeError, zipfile.BadZipFile) as error:
        cause = str(error).split("; It might help")[0]
        raise PanicleError(
            f"{path} cannot be read as a layer or table ({cause}). Save it again, as a GeoPackage "
            "if you can."
        ) from error
