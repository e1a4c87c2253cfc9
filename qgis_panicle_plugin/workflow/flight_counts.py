"""Counts the plots on one flight of a season, and keeps the counts so as never to do it twice."""

import os
import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.feather
import shapely

from ..commands.estimate import EstimateSettings
from ..counting.survey import Wanted
from ..detection.detector import DetectorFile
from ..imagery.orthomosaic import Orthomosaic
from ..layers.layer import Layer
from ..plots.outlines import Plots
from ..progress import log
from ..results.metadata import RECORD_KEY
from ..results.reading import as_result
from ..results.record import Counting
from ..results.result import Result
from ..unfinished import cache_folder
from .plot_counts import count_plots
from .surveying import Surveyor

# Since their last use. A season may be looked at again when the next one's paper is written.
KEPT_DAYS = 800
# Viewers write these beside a raster. Whatever they change in a count shows in the opened raster.
_SIDE_FILES = (".aux.xml", ".ovr")


def count_flight(surveyor: Surveyor, plots: Plots, settings: EstimateSettings) -> Result:
    """The plots' counts and their record, without the plots' own fields."""
    mosaic = surveyor.mosaic
    path = _kept_path(mosaic, plots, surveyor.file, settings)
    table = _recall(path) if path else None
    if table is None:
        table = _count(surveyor, plots, settings)
        if path:
            _keep(table, path)
    else:
        log.info("%s was counted before.", mosaic.name)
    # Fresh counts go the same way as kept ones, so that both are rounded alike.
    record = table.schema.metadata[RECORD_KEY.encode()].decode()
    return as_result(Layer(mosaic.name, table, metadata={RECORD_KEY: record}))


def _count(surveyor: Surveyor, plots: Plots, settings: EstimateSettings) -> pa.Table:
    rows = pa.array(range(len(plots.shapes)))
    survey = surveyor.survey(Wanted(plots, rows, settings.sampling))
    counted = count_plots(survey, plots, Counting(settings.counting, settings.quality), None)
    layer = replace(counted, plots=Layer(surveyor.mosaic.name, pa.table({"row": rows}))).to_layer()
    return layer.table.replace_schema_metadata(layer.metadata)


def _kept_path(
    mosaic: Orthomosaic, plots: Plots, file: DetectorFile, settings: EstimateSettings
) -> Path | None:
    """A path that changes with all that the counts depend on. None if a change could go unseen."""
    files = [name for name in mosaic.files if not name.lower().endswith(_SIDE_FILES)]
    # A VRT inside a VRT does not list its own files.
    if not files or any(name.lower().endswith(".vrt") for name in files[1:]):
        return None
    raster = mosaic.grid.transform[:6], mosaic.grid.pixel_mm, mosaic.bands
    outlines = shapely.GeometryCollection(list(plots.shapes)).wkb
    detector = file.content, file.card, settings.detection.device, settings.teaching
    options = settings.imagery, settings.counting, settings.quality, settings.sampling
    with suppress(OSError):
        folder = cache_folder("flights", KEPT_DAYS, files, raster, outlines, *detector, *options)
        return folder / "counts.arrow"
    return None


def _recall(path: Path) -> pa.Table | None:
    with suppress(OSError, pa.ArrowException):
        table = pyarrow.feather.read_table(pa.BufferReader(path.read_bytes()))
        os.utime(path.parent)
        return table
    return None


def _keep(table: pa.Table, path: Path) -> None:
    """A full disk costs only the time to count this flight again."""
    draft = path.with_name(secrets.token_hex(6))
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            pyarrow.feather.write_feather(table, file)
        draft.replace(path)
