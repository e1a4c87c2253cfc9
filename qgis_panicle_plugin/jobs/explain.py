"""`panicle explain`: an extent of an orthomosaic in, a Grad-CAM raster out."""

import math

import numpy as np
import rasterio
import shapely
from affine import Affine

from ..commands.explain import Explain
from ..detection.detector import DetectorFile
from ..detection.devices import require_torch
from ..errors import PanicleError
from ..imagery.orthomosaic import Orthomosaic
from ..imagery.tiles import Tiling
from ..layers.outputs import Drafts
from ..workflow.surveying import open_mosaic

LONGEST_PX = 2048


def run(job: Explain, drafts: Drafts) -> None:
    require_torch("Grad-CAM")
    file = DetectorFile(job.detection)
    card, halo = file.card, file.card.halo_px
    with open_mosaic(job.ortho, file, job.imagery) as mosaic:
        left, top, width, height = _window(mosaic, job.extent)
        longest = max(width, height)
        # Attention spans a tile, so a pretrained detector must see the tiles that it counts in.
        tiling = (
            card.tiling if card.pretrained else Tiling((longest + 31) // 32 * 32 + 2 * halo, halo)
        )
        side = math.ceil(longest / tiling.core_px) * tiling.core_px + 2 * halo
        [patch] = mosaic.read(top - halo, [left - halo], side)
    from ..evaluation.grad_cam import grad_cam

    heat = grad_cam(file.network(), patch.image, tiling, card.threshold)
    heat = np.where(patch.valid[halo:-halo, halo:-halo], heat, np.nan)[:height, :width]
    transform = mosaic.grid.transform @ Affine.translation(left, top)
    profile = width, height, 1, mosaic.ground.crs, transform, "float32", np.nan
    with rasterio.open(drafts[job.output], "w", "GTiff", *profile, compress="deflate") as raster:
        raster.write(heat / (np.nanmax(heat, initial=0) or 1), 1)


def _window(mosaic: Orthomosaic, extent: str | None) -> tuple[int, int, int, int]:
    """Left, top, width and height in working pixels."""
    area = mosaic.outline()
    if extent:
        try:
            west, south, east, north = map(float, extent.split(","))
            area &= shapely.box(west, south, east, north)
        except (ValueError, TypeError, shapely.errors.GEOSException) as error:
            raise PanicleError(f"--extent is {extent!r}; give xmin,ymin,xmax,ymax.") from error
    if not area.area:
        raise PanicleError(f"The extent misses {mosaic.name}. Give it in that raster's CRS.")
    left, top, right, bottom = map(round, shapely.bounds(mosaic.to_pixels(area)))
    width, height = max(1, right - left), max(1, bottom - top)
    if max(width, height) > LONGEST_PX:
        metres = LONGEST_PX * min(mosaic.grid.pixel_mm) / 1000
        raise PanicleError(f"Grad-CAM takes up to {metres:.1f} m a side. Give a smaller --extent.")
    return left, top, width, height
