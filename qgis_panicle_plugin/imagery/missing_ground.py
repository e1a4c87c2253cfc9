"""Decides which pixels show the ground, since density is over those alone.

A file's mask is the first word, with two corrections. Stitchers fill borders and holes with one
flat colour and often do not declare it: that is missing ground. And a mask may take in the gaps
between leaves, on purpose or because shadows have the nodata value: those are part of the plot.
"""

import cv2
import numpy as np

from ..arrays import Flags, Floats, Image, Integers

# A real canopy has no square of one colour this wide. JPEG flattens blocks of up to 16 pixels.
FILL_MM, FILL_PX = 40, (19, 33)
# Shadow and glare do lose all texture, so black or white is fill only where it is this wide, or
# where its outline is plain and its rim is already this share of the way to the canopy's colours.
BLANK_MM, BLANK_PX, ABRUPT = 100, (41, 67), 0.6
# Harsh contrast gives shadows abrupt rims too, but leaves over this share of a rim as dark.
MOST_CLIPPED = 0.03
BLACK, WHITE, SOIL = 24, 245, (80, 70, 55)
# The levels by which JPEG varies inside a fill, and in the ripples within 16 pixels of its edge.
NOISE, RIPPLE, RIPPLE_PX = 2, 12, 16
# A masked spot is a speck if it is narrower than the first of these. No gap between leaves is as
# wide as the second.
SPECK_MM, GAP_MM = 30, 300
# A mask follows the leaves where specks take this share of the ground within a square this wide.
LACE_SHARE, LACE_MM = 0.02, 700
# Less lace than this is the ragged edge of a hole.
LEAST_LACE_M2 = 0.2
# The rim of a shadow is over this share of the way to black. Resampling a sharp cut gives less.
FADING = 0.33


class CanopyCutOutError(Exception):
    """A mask that follows the leaves has erased parts of the canopy, perhaps panicles."""


def clear_missing_ground(image: Image, declared: Flags, pixel_mm: float) -> Flags:
    """Gives the pixels that show the ground, and blackens the others in place.

    `declared` are the pixels that the file says hold data. Fill that is as dark and dull as soil
    keeps its colour, since a detector is as used to that as to black.
    """
    if not declared.any():
        image[:] = 0
        return declared
    if not declared.all():
        declared = declared | _gaps(image, ~declared, pixel_mm)
    fill, blackened = _fill(image, declared, pixel_mm), ~declared
    if fill.any():
        colours = image[fill]
        brightest = colours.max(1)
        like_soil = (brightest > BLACK) & (brightest < 112) & (np.ptp(colours, axis=1) < 60)
        blackened[fill] |= ~like_soil
        # The outermost pixels of a fill are mixed with the crop's.
        fill = (fill & blackened) | ~_grown(~fill, 3)
    image[blackened] = 0
    return declared & ~fill


def keep_fill_flat(toned: Image, values: Floats, declared: Flags, pixel_mm: float) -> None:
    """Paints in one colour what was flat in the stored `values`, which a local tone would vary."""
    flat = _flat(values.astype(np.float32), _side_px(FILL_MM, pixel_mm, FILL_PX), 0)
    if flat.any():
        toned[flat & declared & (values > 0).any(2)] = SOIL


def _fill(image: Image, declared: Flags, pixel_mm: float) -> Flags:
    """Undeclared borders and holes, of any one colour."""
    fill = _flat(image, _side_px(FILL_MM, pixel_mm, FILL_PX), NOISE)
    if not (fill & declared).any():
        return np.zeros_like(fill)
    blank = fill & _black_or_white(image)
    fill = (fill & ~blank) | _flat(image, _side_px(BLANK_MM, pixel_mm, BLANK_PX), NOISE)
    if (small := blank & declared & ~_joined(blank, fill)).any():
        patches, speck_px = _with_edges(image, small), _side_px(SPECK_MM, pixel_mm)
        plain = _solid(patches, _opened(patches, speck_px), speck_px)
        fill |= small & _cut_out(image, plain, declared & ~fill)
    return _with_edges(image, fill) if fill.any() else fill


def _cut_out(image: Image, patches: Flags, shown: Flags) -> Flags:
    """Those of some flat patches that end abruptly, as a filled hole does and a shadow does not."""
    count, parts = _parts(patches)
    canopy, cut = image[::4, ::4][(shown & ~patches)[::4, ::4]], np.zeros_like(patches)
    for patch in (parts == part for part in range(1, count)):
        # The pixels next to a fill are mixed with it.
        rim = image[_grown(patch, 9) & ~_grown(patch, 5) & shown]
        if len(rim) and len(canopy):
            colour = np.median(image[patch], axis=0)
            at_rim, whole_way = (np.abs(each - colour).max(1) for each in (rim, canopy))
            clipped = np.mean(at_rim <= NOISE) > MOST_CLIPPED
            cut |= patch & (at_rim.mean() > ABRUPT * whole_way.mean() and not clipped)
    return cut


def _flat(image: Floats, side_px: int, noise: int) -> Flags:
    """The pixels in any square in which no band varies by more than `noise`."""

    def centres(picture: Floats, side: int) -> Flags:
        spread = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, _square(side))
        return cv2.inRange(spread, np.zeros(3), np.full(3, float(noise))) > 0

    # Most pictures have none, which every fourth pixel is enough to show.
    if not centres(np.ascontiguousarray(image[::4, ::4]), side_px // 4).any():
        return np.zeros(image.shape[:2], bool)
    return _grown(centres(image, side_px), side_px)


def _with_edges(image: Image, fill: Flags) -> Flags:
    """Adds what no square fits in: the fill's corners, and the ripples that JPEG leaves in it."""
    distance, nearest = cv2.distanceTransformWithLabels(
        (~fill).view(np.uint8), cv2.DIST_C, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    edge = ~fill & (distance <= RIPPLE_PX)
    # OpenCV numbers the fill's pixels from 1, row by row.
    colours = image[fill][nearest[edge].astype(int) - 1]
    alike = fill.copy()
    alike[edge] = np.abs(image[edge].astype(int) - colours).max(1) <= RIPPLE
    # Soil or shadow may have the fill's colour here and there, but not over several pixels.
    return fill | _joined(_opened(alike, 5), fill)


def _gaps(image: Image, masked: Flags, pixel_mm: float) -> Flags:
    """The masked pixels that are shadow, glare or gaps between leaves, rather than holes."""
    speck_px = _side_px(SPECK_MM, pixel_mm)
    holes = _opened(masked, speck_px)
    specks = masked & ~_grown(holes, speck_px)
    if not specks.any():
        return specks
    gaps = specks & _black_or_white(image)
    gap_px, lace_px = _side_px(GAP_MM, pixel_mm), _side_px(LACE_MM, pixel_mm)
    wide = _opened(masked, gap_px)

    def nearby(flags: Flags) -> Floats:
        return cv2.blur(flags.astype(np.float32), (lace_px, lace_px))

    lace = (nearby(specks) > LACE_SHARE * nearby(~wide)) & ~wide
    between_leaves = masked & lace & ~(_grown(wide, speck_px) | _solid(masked, holes, speck_px))
    if not between_leaves.any():
        return gaps
    if _shows_canopy(image, between_leaves, lace & ~masked):
        return gaps | between_leaves
    if (lace & ~_grown(wide, 2 * gap_px)).sum() * pixel_mm**2 > LEAST_LACE_M2 * 1e6:
        raise CanopyCutOutError
    return np.zeros_like(masked)


def _solid(masked: Flags, holes: Flags, speck_px: int) -> Flags:
    """Masked spots with a plain outline. Any large gap between leaves runs out into thin arms."""
    count, spots = _parts(masked)
    bodies = np.bincount(spots[_grown(holes, 5) & masked], minlength=count)
    plain = bodies > 0.97 * np.bincount(spots.ravel(), minlength=count)
    return (plain & (bodies > (2 * speck_px) ** 2))[spots]


def _shows_canopy(image: Image, masked: Flags, around: Flags) -> bool:
    """Whether the pixels under a mask are the canopy's own: still there, or its shadow or glare."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    inside, near = masked & ~_grown(~masked, 3), _grown(masked, 3)
    rim, canopy = grey[around & near], grey[around & ~near]
    if not (inside.any() and rim.size and canopy.size):
        return True
    low, middle, high = np.percentile(grey[inside], (25, 50, 75))
    if high - low > RIPPLE:
        return True
    # The canopy darkens towards a shadow, and brightens towards glare, but not towards a cut.
    whole_way, at_rim = middle - canopy.mean(), rim.mean() - canopy.mean()
    return bool(at_rim * whole_way > FADING * whole_way**2)


def _black_or_white(image: Image) -> Flags:
    black = cv2.inRange(image, np.zeros(3), np.full(3, float(BLACK)))
    white = cv2.inRange(image, np.full(3, float(WHITE)), np.full(3, 255.0))
    return (black > 0) | (white > 0)


def _side_px(side_mm: float, pixel_mm: float, limits_px: tuple[int, int] = (3, 301)) -> int:
    """An odd number, so that the square has a middle pixel."""
    return int(np.clip(side_mm / pixel_mm, *limits_px)) | 1


def _square(side_px: int) -> Image:
    return np.ones((side_px, side_px), np.uint8)


def _grown(flags: Flags, side_px: int) -> Flags:
    return cv2.dilate(flags.view(np.uint8), _square(side_px)) > 0


def _opened(flags: Flags, side_px: int) -> Flags:
    """The parts that a square fits in."""
    return cv2.morphologyEx(flags.view(np.uint8), cv2.MORPH_OPEN, _square(side_px)) > 0


def _parts(flags: Flags) -> tuple[int, Integers]:
    """How many connected parts there are, with the background as part 0, and each pixel's part."""
    return cv2.connectedComponents(flags.view(np.uint8), connectivity=4)


def _joined(flags: Flags, seeds: Flags) -> Flags:
    """The connected parts of `flags` that hold a seed."""
    count, parts = _parts(flags)
    return (np.bincount(parts[seeds & flags], minlength=count) > 0)[parts]
