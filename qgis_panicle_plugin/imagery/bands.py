"""Turns a raster's bands, whatever their order, type and masks, into 8-bit RGB and validity."""

import re
from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

import cv2
import numpy as np
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..arrays import Flags, Floats, Image
from ..errors import PanicleError

FULL_SCALES = (1, 255, 1023, 4095, 16383, 65535)
# Flat black or white is a border only where a square this wide fits: less is shadow or glare.
BLANK_MM, BLANK_PX = 100, (41, 67)
# Reflectance leaves a canopy's usual pixel under this share of white, where a photo does not.
LINEAR_BELOW = 0.15
# No part of a crop is this many times brighter than its usual pixel, though a road or panel is.
WIDEST_RANGE = 40


@dataclass(frozen=True)
class Bands:
    """`white` is the stored value that becomes 255. `linear` values need a tone curve."""

    rgb: tuple[int, ...]
    alpha: int | None
    white: float
    linear: bool = False

    @classmethod
    def of(cls, name: str, raster: DatasetReader, chosen: str | None) -> Self:
        alpha = _alpha(raster)
        rgb = _chosen(raster, chosen) if chosen else _found(name, raster, alpha)
        bands = cls(rgb, None if alpha in rgb else alpha, 255)
        if raster.dtypes[rgb[0] - 1] == "uint8":
            return bands
        return bands._scaled(name, raster)

    def read(self, raster: DatasetReader, window: Window) -> tuple[Image, Flags | None]:
        """RGB, and which pixels hold data; None if all do."""
        values, valid = self._stored(raster, window)
        if values.dtype != np.uint8:
            scaled = np.nan_to_num(values.clip(0, self.white) * np.float32(255 / self.white))
            values = ((_toned(scaled / 255) * 255 if self.linear else scaled) + 0.5).astype(
                np.uint8
            )
        return np.ascontiguousarray(values.transpose(1, 2, 0)), valid

    def _stored(self, raster: DatasetReader, window: Window) -> tuple[Floats, Flags | None]:
        # Into pixel order, which saves merging the bands afterwards.
        pixels = np.empty((window.height, window.width, 3), raster.dtypes[self.rgb[0] - 1])
        values = raster.read(self.rgb, pixels.transpose(2, 0, 1), window)
        tests = []
        flags = raster.mask_flag_enums[self.rgb[0] - 1]
        if self.alpha:
            tests.append(raster.read(self.alpha, window=window) > 0)
        if MaskFlags.per_dataset in flags and MaskFlags.alpha not in flags:
            tests.append(raster.read_masks(self.rgb[0], window=window) > 0)
        if values.dtype.kind == "f":
            tests.append(reduce(np.logical_and, np.isfinite(values)))
        # Shadow and glare take the darkest and brightest values too, so `blank` judges those.
        extremes = (0, np.iinfo(values.dtype).max) if values.dtype.kind == "u" else (0,)
        if raster.nodata is not None and raster.nodata not in extremes:
            tests.append(reduce(np.logical_or, values != raster.nodata))
        valid = reduce(np.logical_and, tests) if tests else None
        return values, None if valid is None or valid.all() else valid

    def _scaled(self, name: str, raster: DatasetReader) -> Self:
        """White is the usual full scale that the brightest pixels come near, or those pixels."""
        lit = []
        for window in _samples(raster):
            values, valid = self._stored(raster, window)
            brightest = values.max(0)
            shown = (brightest > 0) & (values.min(0) != brightest)
            lit.append(brightest[shown if valid is None else shown & valid])
        sampled = np.concatenate(lit)
        if not sampled.size:
            raise PanicleError(
                f"{name} shows no colour where it was sampled. Clip it to the field, or "
                "export it as 8-bit RGB."
            )
        top = float(np.percentile(sampled, 99.5))
        white = next((full for full in FULL_SCALES if full / 2 < top <= full), top)
        usual = float(np.median(sampled))
        if usual >= LINEAR_BELOW * white:
            return replace(self, white=white)
        return replace(self, white=min(white, WIDEST_RANGE * usual), linear=True)


def _toned(light: Floats) -> Floats:
    """sRGB's curve, from and to values on 0 to 1."""
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def blank(image: Image, pixel_mm: float) -> Flags:
    """Unmasked borders and holes: wide stretches of pure black or white."""
    found = np.zeros(image.shape[:2], bool)
    side = int(np.clip(BLANK_MM / pixel_mm, *BLANK_PX)) | 1
    square = np.ones((side, side), np.uint8)
    for low, high in ((0, 1), (254, 255)):
        flat = cv2.inRange(image, np.full(3, low), np.full(3, high))
        if cv2.countNonZero(flat) >= square.size:
            found |= cv2.morphologyEx(flat, cv2.MORPH_OPEN, square) > 0
    return found


def _samples(raster: DatasetReader) -> list[Window]:
    """A fixed lattice of small windows, so that nothing depends on the plots asked for."""
    columns, rows = (
        np.unique(np.linspace(0, max(0, side - 64), 12).astype(int)).tolist()
        for side in (raster.width, raster.height)
    )
    width, height = min(64, raster.width), min(64, raster.height)
    return [Window(column, row, width, height) for row in rows for column in columns]


def _alpha(raster: DatasetReader) -> int | None:
    """The last band is alpha if it holds just one value beside zero, whatever its tag says."""
    last = int(raster.count)
    if last < 4:
        return None
    if raster.colorinterp[-1] == ColorInterp.alpha:
        return last
    values = np.concatenate([raster.read(last, window=w).ravel() for w in _samples(raster)])
    opaque = values.max()
    return last if opaque > 0 and np.isin(values, (0, opaque)).mean() > 0.98 else None


def _chosen(raster: DatasetReader, text: str) -> tuple[int, ...]:
    rgb = tuple(int(number) for number in re.findall(r"\d+", text))
    if len(rgb) != 3 or len(set(rgb) & set(raster.indexes)) != 3:
        raise PanicleError(
            f"--bands is {text!r}; give three different numbers from 1 to {raster.count}, for "
            "red, green and blue, such as 3,2,1."
        )
    return rgb


def _found(name: str, raster: DatasetReader, alpha: int | None) -> tuple[int, ...]:
    colours = ("red", "green", "blue")
    initials = {colour[0]: colour for colour in colours}
    words = (re.sub(r"band|nm|[^a-z]", "", (text or "").lower()) for text in raster.descriptions)
    names = [initials.get(word, word) for word in words]
    plain = raster.count - bool(alpha) == 3
    # Writers tag the first three bands of any stack as RGB, so a tag is not enough for a stack.
    trusted = plain or raster.dtypes[0] == "uint8"
    tags = [tag.name for tag in raster.colorinterp] if trusted else []
    for labels in (names, tags):
        if all(labels.count(colour) == 1 for colour in colours):
            return tuple(labels.index(colour) + 1 for colour in colours)
    if plain:
        return 1, 2, 3
    raise PanicleError(
        f"{name} has {raster.count} bands and does not name red, green and blue. Give "
        "their numbers with --bands, such as 3,2,1."
    )
