"""Opens an orthomosaic, checks that it can show panicles, and reads it on the working grid."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import rasterio
import shapely
from rasterio.errors import RasterioIOError
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..arrays import Flags, Floats, Image
from ..errors import PanicleError
from ..ground import Shapes, mapped
from ..options.imagery import ImageryOptions
from .array_raster import ArrayHandles, ArrayRaster, Raster
from .bands import Bands
from .damage import read_past_odd_headers
from .handles import Handles
from .missing_ground import CanopyCutOutError, clear_missing_ground, keep_fill_flat
from .placement import mapped_ground, pixels_to_map, stated_ground
from .scale import CELL_PX, WorkingGrid, pixel_size_mm
from .tile_folder import virtual_raster
from .tone import MARGIN_CELLS, LocalTone

FINEST_MM = 0.1
LARGEST_HA = 1000
# A flight planned for the limit lands a little either side of it.
SCALE_TOLERANCE = 1.05
STRIP_ROWS = 512
CACHE_BYTES = 96 * 2**20
LARGEST_CACHE_BYTES = 4 * 2**30


@dataclass(frozen=True)
class Patch:
    """A square of the working grid; `valid` are the pixels that show the ground."""

    image: Image
    valid: Flags


class Orthomosaic:
    """An open raster, read as 8-bit RGB on the working grid by any number of threads.

    `files` are those that it is stored in, and `tags` are its GDAL metadata.
    """

    def __init__(
        self,
        name: str,
        handles: Handles | ArrayHandles,
        raster: DatasetReader,
        options: ImageryOptions,
        gsd_mm: float | None,
        coarsest_mm: float,
    ) -> None:
        self.name, self._handles, self._shape = name, handles, raster.shape
        self.files: list[str] = [] if raster.driver == "MEM" else raster.files
        self.tags = read_past_odd_headers(raster)
        if raster.count < 3:
            raise PanicleError(
                f"{name} has {raster.count} band(s), as an elevation model, an index or a "
                "picture with a palette has. Give the orthomosaic in red, green and blue."
            )
        transform, ground = pixels_to_map(raster), mapped_ground(raster, options)
        self.ground = ground or stated_ground(name, transform, options.gsd_mm)
        self.pixel_mm = pixel_size_mm(self.ground, transform, raster.width, raster.height)
        self._check_scale(options.gsd_mm if ground else None, coarsest_mm)
        self.bands = Bands.of(name, raster, options)
        self.grid = WorkingGrid.over(
            self.pixel_mm, (raster.width, raster.height), transform, gsd_mm or max(self.pixel_mm)
        )
        # A VRT does not tell how its files are stored, so it is read in the way that suits any.
        self._block = (1, raster.width) if raster.driver == "VRT" else raster.block_shapes[0]
        self.striped = self._block[1] >= raster.width
        self._tone = (
            LocalTone(self._stored, raster.shape, max(self.pixel_mm)) if self.bands.deep else None
        )
        self.cache_bytes = self._cache_bytes(raster)

    def _check_scale(self, stated_mm: float | None, coarsest_mm: float) -> None:
        size_mm = max(self.pixel_mm)
        if not min(self.pixel_mm) >= FINEST_MM:
            raise PanicleError(
                f"The coordinates of {self.name} do not fit its CRS: they give pixels of "
                f"{min(self.pixel_mm):.2g} mm. Assign the right CRS."
            )
        if stated_mm and abs(math.log(stated_mm / size_mm)) > math.log(SCALE_TOLERANCE):
            raise PanicleError(
                f"{self.name} has {size_mm:.3g} mm pixels by its CRS, not {stated_mm:g} mm. "
                "Leave out --gsd-mm, which is for images without a scale."
            )
        if size_mm > coarsest_mm * SCALE_TOLERANCE:
            raise PanicleError(
                f"{self.name} has {round(size_mm, 1):g} mm pixels; this detector needs "
                f"{coarsest_mm:g} mm or finer. Export the mosaic at full resolution, or fly at no "
                f"more than {math.floor(100 * coarsest_mm / size_mm)}% of this flight's height "
                "above the canopy; `panicle flight` gives the height for your camera."
            )
        hectares = math.prod((*self.pixel_mm, *self._shape)) / 1e10
        if hectares > LARGEST_HA:
            raise PanicleError(
                f"{self.name} spans {hectares:,.0f} ha; the limit is {LARGEST_HA:,} ha. Clip it to "
                "the trial."
            )

    def _cache_bytes(self, raster: DatasetReader) -> int:
        """Enough for GDAL to decode each strip of a striped file once for a row of tiles."""
        rows, columns = self._block
        depth = (raster.count + 1) * np.dtype(raster.dtypes[0]).itemsize
        tone_rows = 2 * (MARGIN_CELLS + 1) * self._tone.cell_px if self._tone else 0
        needed = (2 * STRIP_ROWS * self.striped + rows) * columns * depth
        if needed > LARGEST_CACHE_BYTES:
            raise PanicleError(
                f"{self.name} is stored in pieces that need over 4 GB to read. Save it as a tiled "
                "GeoTIFF: gdal_translate -co TILED=YES."
            )
        wanted = needed + tone_rows * self.striped * columns * depth
        return CACHE_BYTES + int(min(wanted, LARGEST_CACHE_BYTES))

    def outline(self) -> shapely.Geometry:
        return self.to_map(shapely.box(0, 0, *self.grid.size))

    def to_pixels(self, shapes: Shapes) -> Shapes:
        return mapped(shapes, ~self.grid.transform)

    def to_map(self, shapes: Shapes) -> Shapes:
        return mapped(shapes, self.grid.transform)

    def read(self, top: int, lefts: Sequence[int], side: int) -> list[Patch]:
        """Squares from one row of the working grid, in strips that bound the memory used."""
        images = [np.zeros((side, side, 3), np.uint8) for _ in lefts]
        masks = [np.zeros((side, side), bool) for _ in lefts]
        # Enlarging looks at neighbouring rows, so a coarse raster is read without a break.
        enlarged = min(self.grid.cell) < CELL_PX
        step = 2 * side if enlarged else max(1, STRIP_ROWS // self.grid.cell[1]) * CELL_PX
        width, height = self.grid.size_px
        bottom = min(top + side, height)
        for y in range(max(0, top) // CELL_PX * CELL_PX, bottom, step):
            for left, image, mask in zip(lefts, images, masks, strict=True):
                x = max(0, left) // CELL_PX * CELL_PX
                x0, x1 = max(x, left), min(left + side, width)
                y0, y1 = max(y, top), min(y + step, bottom)
                strip = self._resampled(x, y, x1, y1, enlarged)
                source = np.s_[y0 - y : y1 - y, x0 - x : x1 - x]
                target = np.s_[y0 - top : y1 - top, x0 - left : x1 - left]
                image[target], mask[target] = strip.image[source], strip.valid[source]
        rows = slice(max(0, -top), max(0, height - top))
        return [
            self._patch(image, mask, (rows, slice(max(0, -left), max(0, width - left))))
            for left, image, mask in zip(lefts, images, masks, strict=True)
        ]

    def _patch(self, image: Image, declared: Flags, on_raster: tuple[slice, slice]) -> Patch:
        """Works out which pixels show the ground, and blackens the others."""
        valid = np.zeros_like(declared)
        try:
            valid[on_raster] = clear_missing_ground(
                image[on_raster], declared[on_raster], max(self.grid.pixel_mm)
            )
        except CanopyCutOutError:
            raise PanicleError(
                f"The mask or nodata of {self.name} cuts many small holes in the canopy, as a soil "
                "mask does. Give the orthomosaic as it was before it was masked."
            ) from None
        return Patch(image, valid)

    def _stored(self, window: Window) -> tuple[Floats, Flags]:
        with self._handles.borrow() as raster:
            return self.bands.read(raster, window)

    def _rgb(self, window: Window) -> tuple[Image, Flags]:
        """A window of the file's own pixels in 8 bits, and those that it declares to hold data."""
        values, valid = self._stored(window)
        if self._tone is None:
            return values, valid
        toned = self._tone.apply(values, window)
        keep_fill_flat(toned, values, valid, max(self.pixel_mm))
        return toned, valid

    def _resampled(self, x0: int, y0: int, x1: int, y1: int, enlarged: bool) -> Patch:
        """The working pixels from (x0, y0), which is a cell's corner, to (x1, y1) or beyond."""
        across, down = self.grid.cell
        columns, rows = math.ceil((x1 - x0) / CELL_PX), math.ceil((y1 - y0) / CELL_PX)
        wanted = Window(x0 // CELL_PX * across, y0 // CELL_PX * down, columns * across, rows * down)
        window = wanted.crop(*self._shape)
        image, valid = self._rgb(window)
        overhang = (0, wanted.height - window.height, 0, wanted.width - window.width)
        size = (columns * CELL_PX, rows * CELL_PX)

        def fitted(array: Image, method: int) -> Image:
            if any(overhang):
                array = cv2.copyMakeBorder(array, *overhang, cv2.BORDER_REPLICATE)
            return cv2.resize(array, size, interpolation=method)

        image = fitted(image, cv2.INTER_CUBIC if enlarged else cv2.INTER_AREA)
        if valid.all():
            return Patch(image, np.ones(size[::-1], bool))
        return Patch(image, fitted(valid.view(np.uint8), cv2.INTER_NEAREST_EXACT) > 0)


@contextmanager
def open_orthomosaic(
    raster: Raster,
    options: ImageryOptions,
    gsd_mm: float | None,
    coarsest_mm: float,
    *,
    allow_grey: bool = False,
) -> Iterator[Orthomosaic]:
    """Opens a file, a folder of tiles or an array, to be read at `gsd_mm` or else its own scale.

    Any failure to read it becomes a `PanicleError`.
    """
    try:
        with closing(_handles(raster)) as handles:
            with handles.borrow() as dataset:
                mosaic = Orthomosaic(str(raster), handles, dataset, options, gsd_mm, coarsest_mm)
                if not allow_grey:
                    mosaic.bands.require_colour(mosaic.name, dataset)
            with rasterio.Env(GDAL_CACHEMAX=mosaic.cache_bytes):
                yield mosaic
    except RasterioIOError as error:
        raise PanicleError(
            f"{raster} cannot be read as a raster ({error.__cause__ or error}). Check the path; if "
            "the file is damaged or cut short, copy or export it again."
        ) from error


def _handles(raster: Raster) -> Handles | ArrayHandles:
    if isinstance(raster, ArrayRaster):
        return ArrayHandles(raster)
    path = Path(raster)
    if path.is_dir():
        return Handles(virtual_raster(path))
    # rasterio would take a relative path such as zip:1.tif for a URI.
    return Handles(str(path.absolute()) if path.is_file() else raster)
