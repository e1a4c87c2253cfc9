"""`panicle field`: an orthomosaic in; cells, zones, a density raster and the total out."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import rasterio

from ..commands.field import Field
from ..layers.outputs import Drafts
from ..layers.reading import read_layer
from ..layers.writing import write_layer
from ..progress import log
from ..results.result import Result
from ..workflow.mapping import FieldMap, map_field
from .writing import require_writable

MOST_LOGGED = 12


def run(job: Field, drafts: Drafts) -> None:
    outline = read_layer(job.outline, encoding=job.text.encoding) if job.outline else None
    if outline:
        require_writable(outline, job.output)
    raster = drafts[job.raster or job.output.with_name(f"{job.output.stem}-density.tif")]
    saved = job.save_detector and drafts[job.save_detector]
    mapped = map_field(job.ortho, outline, job, saved)
    write_layer(replace(mapped.cells.to_layer(), name="cells"), drafts[job.output])
    write_layer(mapped.zones, drafts[job.zone_layer])
    write_layer(replace(mapped.fields.to_layer(), name="field"), drafts[job.total])
    _write_raster(mapped, raster)
    _log_totals(mapped.fields)


def _write_raster(mapped: FieldMap, path: Path) -> None:
    (rows, columns), crs = mapped.grid.size, mapped.cells.plots.crs
    profile = columns, rows, 1, crs, mapped.grid.transform, "float32", np.nan
    with rasterio.MemoryFile() as memory:
        with memory.open("GTiff", *profile, compress="deflate") as raster:
            raster.write(mapped.density.astype(np.float32), 1)
            raster.descriptions = ["Panicles per m²"]
        # GDAL itself would say nothing of a full disk.
        path.write_bytes(memory.read())


def _log_totals(fields: Result) -> None:
    for number, row in enumerate(fields.to_layer().table[:MOST_LOGGED].to_pylist(), 1):
        said = [f"Field {number}: {row['area_m2']:,.0f} m²"]
        if row["panicles"] is not None:
            said.append("{panicles:,} panicles ({pan_lo:,} to {pan_hi:,})".format_map(row))
        if row["tonnes"] is not None:
            said.append("{tonnes:.4g} t ({tonnes_lo:.4g} to {tonnes_hi:.4g})".format_map(row))
        log.info("%s; %s", ", ".join(said), row["status"])
