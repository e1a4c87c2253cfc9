"""Measures the detail that a picture really holds, whatever its pixel size claims.

A canopy is full of edges, so a sharp picture of one keeps its contrast down to a few pixels. Blur
and enlarging cut that off early. A doubled picture has an echo, which its cepstrum shows.
"""

import math
from functools import cache

import cv2
import numpy as np

from ..arrays import Flags, Floats, Image, Integers
from .far_echo import far_echo, wide_blur

CELL_MM = 190
# Each cell is measured in a square window of this many pixels of this size: 29 cm.
PIXEL_MM, WINDOW_PX = 2.25, 128
DIRECTIONS = 6
WAVELENGTHS_MM = np.geomspace(96, 5, 18)
# Detail ends where the contrast in an octave has fallen to this share of the strongest octave's.
FADED = 0.04
# The sizes of blocks that are looked for, how regular they must be, and the detail that they hold
# for their size, which is what smoother enlarging measures.
BLOCKS_MM, LEAST_BEAT, BLOCK_DETAIL = 1 / np.linspace(1 / 24, 1 / 6, 100), 0.25, 0.82
# Echoes nearer than this are blur, and further ones are left to `far_echo`.
ECHO_MM = (11, 130)
# Smooth ground, such as water, says nothing of sharpness. Full weight needs this much contrast.
FULL_CONTRAST = 0.12


def measure_cells(image: Image, valid: Flags, pixel_mm: Floats, halo_px: int) -> Floats:
    """The cells that fill a tile's core, as rows of (x0, y0, x1, y1, detail, doubling, weight)."""
    core_px = len(image) - 2 * halo_px
    across = max(1, round(core_px * max(pixel_mm) / CELL_MM))
    side = core_px / across
    corners = halo_px + side * np.indices((across, across)).reshape(2, -1).T
    measures = _measure(image, valid, pixel_mm, corners + side / 2).round(2)
    return np.hstack([corners, corners + side, measures])[measures[:, 2] > 0]


def _measure(image: Image, valid: Flags, pixel_mm: Floats, centres_px: Floats) -> Floats:
    """For the window around each (x, y): its detail in mm, its echo, and a weight from 0 to 1."""
    zoom = np.divide(pixel_mm, PIXEL_MM)
    size = np.maximum(1, image.shape[1::-1] * zoom).round().astype(int).tolist()
    method = cv2.INTER_AREA if zoom.min() < 1 else cv2.INTER_CUBIC

    def resized(values: Image | Flags) -> Floats:
        return cv2.resize(values.astype(np.float32), size, interpolation=method)

    grey = resized(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))
    shown = np.ones(grey.shape, bool) if valid.all() else resized(valid) > 0.99
    layers = [np.pad(each, WINDOW_PX) for each in (grey, shown, far_echo(grey, shown, PIXEL_MM))]
    corners = (centres_px * zoom + WINDOW_PX / 2).round().astype(int)
    windows = [np.s_[y : y + WINDOW_PX, x : x + WINDOW_PX] for x, y in corners]
    return np.array([_window(*(layer[each] for layer in layers)) for each in windows], float)


def _window(grey: Floats, shown: Flags, echoes: Floats) -> tuple[float, float, float]:
    taper, share = _taper(), 1.0
    if not shown.all():
        # A hard edge to the imagery would pass for detail.
        inland = cv2.distanceTransform(shown.astype(np.uint8), cv2.DIST_L2, 3)
        taper = taper * np.sin((inland / 16).clip(0, 1) * np.pi / 2) ** 2
        share = _dot(taper, taper) / _dot(_taper(), _taper())
    grey = np.ascontiguousarray(grey)
    if share < 0.05 or np.ptp(grey) == 0:
        return 0, 0, 0
    squared, total = taper * taper, float(taper.sum())
    mean = _dot(grey, taper) / total
    departures = grey - mean
    tapered = departures * taper
    waves = cv2.dft(tapered, flags=cv2.DFT_COMPLEX_OUTPUT)[:, : WINDOW_PX // 2 + 1]
    power = waves[..., 0] ** 2 + waves[..., 1] ** 2
    contrast = math.sqrt(_dot(tapered, departures) / total) / max(mean, 1)
    if not contrast:
        return 0, 0, 0
    detail_mm = max(_detail_mm(power), _block_mm(grey, squared))
    doubling = max(_echo(power), _dot(echoes, squared) / float(squared.sum()))
    return detail_mm, doubling, share**2 * min(1, contrast / FULL_CONTRAST) ** 2


def _dot(a: Floats, b: Floats) -> float:
    # Here and below, in pieces too short for BLAS to start threads, which would hold up others.
    return float(np.vecdot(a, b).sum())


def _detail_mm(power: Floats) -> float:
    """Half the wavelength at which contrast fades, in the direction in which it fades first."""
    bands = np.vecdot(_bands(), power.ravel())
    fading = np.log(bands / bands.max(1, keepdims=True) / FADED + 1e-9)
    ends = []
    for curve, peak in zip(fading.tolist(), fading.argmax(1).tolist(), strict=True):
        last = next((i for i in range(peak + 1, len(curve)) if curve[i] < 0), 0)
        if last:
            longer, shorter = WAVELENGTHS_MM[last - 1 : last + 1]
            ends.append(
                shorter + (longer - shorter) * curve[last] / (curve[last] - curve[last - 1])
            )
    return float(max(ends, default=WAVELENGTHS_MM[-1])) / 2


def _block_mm(grey: Floats, weights: Floats) -> float:
    """The detail left by enlarging to the nearest pixel, whose steps pass for sharpness; or 0.

    All of the change then comes at regular steps, both along the rows and down the columns.
    """

    changes = np.array(
        [
            (np.diff(grey, axis=1) ** 2 * weights[:, 1:]).sum(0),
            (np.diff(grey, axis=0) ** 2 * weights[1:]).sum(1),
        ]
    )
    regularity = np.abs(np.vecdot(_beats(), changes[:, None])) / (changes.sum(1)[:, None] + 1e-9)
    # One straight edge beats at every size alike.
    beats = (regularity - np.sort(regularity)[:, [len(BLOCKS_MM) // 2]]).min(0)
    return float(BLOCKS_MM[beats.argmax()]) * BLOCK_DETAIL if beats.max() > LEAST_BEAT else 0


def _echo(power: Floats) -> float:
    """The strength of a shifted copy of the picture, from 0 for none to about 1 for an equal."""
    level = np.log(power + power.mean() * 1e-9)
    # OpenCV reads only this half of a real picture's waves.
    waves = np.zeros((WINDOW_PX, WINDOW_PX, 2), np.float32)
    waves[:, : level.shape[1], 0] = (level - wide_blur(level)) * _echo_waves()
    return float(cv2.idft(waves, flags=cv2.DFT_REAL_OUTPUT).take(_echo_shifts()).max())


@cache
def _echo_waves() -> Floats:
    """The weight of each wave in the cepstrum, scaled so that an equal copy gives about 1."""
    frequency, _ = _frequencies()
    # Finer waves than these are mostly noise, in which there is no echo.
    heard = ((frequency > 1 / 100) & (frequency < 1 / 11)).astype(np.float32)
    return heard / np.fft.irfft2(heard, norm="forward")[0, 0]


@cache
def _echo_shifts() -> Integers:
    """The places in the cepstrum that stand for a shift within `ECHO_MM`."""
    shifts = np.fft.fftfreq(WINDOW_PX) * WINDOW_PX * PIXEL_MM
    apart = np.hypot(shifts, shifts[:, None])
    return np.flatnonzero((apart > ECHO_MM[0]) & (apart < ECHO_MM[1]))


@cache
def _taper() -> Floats:
    side = np.sqrt(np.hanning(WINDOW_PX))
    return np.outer(side, side).astype(np.float32)


@cache
def _beats() -> Floats:
    turns = np.arange(WINDOW_PX - 1) * PIXEL_MM / BLOCKS_MM[:, None]
    return np.exp(2j * np.pi * turns).astype(np.complex64)


@cache
def _frequencies() -> tuple[Floats, Floats]:
    """Each wave's cycles per mm, and its direction."""
    down, across = np.fft.fftfreq(WINDOW_PX, PIXEL_MM), np.fft.rfftfreq(WINDOW_PX, PIXEL_MM)
    return np.hypot(down[:, None], across), np.arctan2(down[:, None], across)


@cache
def _bands() -> Floats:
    """The weights that sum a power spectrum into (direction, wavelength), as power per octave."""
    frequency, angle = (each.ravel() for each in _frequencies())
    octaves = np.log2(frequency * WAVELENGTHS_MM[:, None] + 1e-9)
    turned = angle - np.arange(DIRECTIONS)[:, None] * np.pi / DIRECTIONS
    weights = np.cos(turned)[:, None] ** 12 * np.exp(-((octaves / 0.22) ** 2))
    per_octave = weights / weights.sum(2, keepdims=True) / WAVELENGTHS_MM[:, None] ** 2
    return per_octave.astype(np.float32)
