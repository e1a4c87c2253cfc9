"""Reads a raster's red, green and blue as they are stored, and which pixels it declares empty."""

from collections import Counter
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np
from rasterio.enums import MaskFlags
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..arrays import Flags, Floats
from ..errors import PanicleError
from ..options.imagery import ImageryOptions
from .band_names import are_named, find_bands
from .probes import probe_windows

# Bands that differ by less than this share of the brightest value are grey, but for JPEG's noise.
LEAST_COLOUR = 0.015
# Real fields have up to 1.1 times as much blue as red. With blue first they have 1.2 to 3 times.
BLUE_TO_RED, RED_TO_GREEN = 1.3, 1.5
# So few probes of the colours of a field are enough to pass a raster.
NATURAL_PROBES = 3


@dataclass(frozen=True)
class Bands:
    """The numbers of the colour and alpha bands, and the values that stand for no data.

    `nodata` has a (lowest, highest) for each range of such values. `deep` values have over 8 bits.
    `zeros` are the stored values that the file says stand for no light.
    """

    rgb: tuple[int, ...]
    alpha: int | None
    nodata: tuple[tuple[float, float], ...]
    deep: bool
    zeros: tuple[float, ...]
    order_is_sure: bool

    @classmethod
    def of(cls, name: str, raster: DatasetReader, options: ImageryOptions) -> Self:
        rgb, alpha = find_bands(name, raster, options.bands)
        declared = [raster.nodatavals[number - 1] for number in rgb]
        nodata = {(value, value) for value in declared if value is not None}
        nodata.update(options.nodata_ranges())
        deep = raster.dtypes[rgb[0] - 1] != "uint8"
        zeros = tuple(-raster.offsets[n - 1] / (raster.scales[n - 1] or 1) * deep for n in rgb)
        sure = bool(options.bands) or raster.driver in ("JPEG", "PNG") or are_named(raster)
        return cls(rgb, alpha, tuple(nodata), deep, zeros, sure)

    def read(self, raster: DatasetReader, window: Window) -> tuple[Floats, Flags]:
        """The values as (row, column, RGB), and which pixels hold data by the file's own word."""
        # Into pixel order, which saves merging the bands afterwards.
        pixels = np.empty((window.height, window.width, 3), raster.dtypes[self.rgb[0] - 1])
        bands = raster.read(self.rgb, pixels.transpose(2, 0, 1), window)
        valid = np.ones(pixels.shape[:2], bool)
        flags = raster.mask_flag_enums[self.rgb[0] - 1]
        if self.alpha:
            valid &= raster.read(self.alpha, window=window) > 0
        if MaskFlags.per_dataset in flags and MaskFlags.alpha not in flags:
            valid &= raster.read_masks(self.rgb[0], window=window) > 0
        if bands.dtype.kind == "f":
            valid &= reduce(np.logical_and, np.isfinite(bands))
        if self.nodata:
            # One band alone may reach the value in a real pixel, as blue does 0 in a shadow.
            valid &= ~reduce(np.logical_and, map(self._is_nodata, bands))
        if any(self.zeros):
            pixels = pixels - np.array(self.zeros, np.float32)
        return pixels, valid

    def require_colour(self, name: str, raster: DatasetReader) -> None:
        """Refuses a grey picture, or bands in another order: a detector misses most panicles."""
        looks = Counter[str]()
        for window in probe_windows(Window(0, 0, raster.width, raster.height)):
            values, valid = self.read(raster, window)
            pixels = values[valid].astype(float)
            if len(pixels) and np.ptp(pixels, axis=0).any():
                looks[self._look(pixels)] += 1
            if looks["natural"] >= (1 if self.order_is_sure else NATURAL_PROBES):
                return
        if looks["grey"] == looks.total() > 0:
            raise PanicleError(
                f"{name} is grey: its three bands hold the same picture. Give it in red, green and "
                "blue."
            )
        if (odd := looks["blue"] + looks["red"]) > 4 * looks["natural"]:
            raise PanicleError(
                f"{name} is {'blue' if 2 * looks['blue'] > odd else 'red'} all over, as when its "
                "first band is blue or infrared. Give the numbers of its red, green and blue "
                "bands, such as --bands 3,2,1; or --bands 1,2,3 if its colours are right."
            )

    def _look(self, pixels: Floats) -> str:
        if np.ptp(pixels, axis=1).mean() <= LEAST_COLOUR * pixels.max():
            return "grey"
        red, green, blue = pixels.mean(0)
        if self.order_is_sure:
            return "natural"
        if blue > BLUE_TO_RED * red:
            return "blue"
        return "red" if red > RED_TO_GREEN * green else "natural"

    def _is_nodata(self, band: Floats) -> Flags:
        with np.errstate(over="ignore"):
            return reduce(np.logical_or, ((band >= lo) & (band <= hi) for lo, hi in self.nodata))
