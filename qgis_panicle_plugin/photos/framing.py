"""Works out which part of the sensor a photo shows.

A camera makes each of its shapes, such as 16:9, from the largest middle part of its sensor, and a
reduced copy shows the same part. A crop from an editor shows less. Nothing in a file tells a crop
from a reduced copy, so a photo that may be either cannot be scaled.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import PanicleError
from ..options.cameras import camera_of_model
from .tags import Tags

CAMERA_SHAPES = (1, 4 / 3, 3 / 2, 16 / 9)
TOLERANCE = 0.01
# A sensor this wide also saves photos of half its width, as 48 MP ones save 12 MP.
BINNED_FROM_PX = 8000
# A photo with no more than this share of the camera's width, in one of its oblong shapes and with
# no other sign, is a reduced copy: a crop of that size would drop nine tenths of the picture.
REDUCED_COPY = 1 / 3
# Any camera's full photos are this long or this high, and the long side is a multiple of 8. One
# from an unknown camera is taken for a reduced copy up to the last of these lengths.
FULL_LONG_PX, FULL_SHORT_PX, REDUCED_LONG_PX = 3200, 2200, 1600
# Canon writes no 35 mm equivalent, so only the size of its sensors shows a resized photo.
CANON_SENSORS_MM = {
    "EOS": ((22.5, 15), (28.3, 18.9), (36, 24)),
    "PowerShot|IXUS|IXY": ((6.2, 4.6), (7.5, 5.6), (13.2, 8.8), (18.7, 14), (22.5, 15)),
}
SENSOR_TOLERANCE = 0.04
EDITORS = re.compile(
    "acdsee|adobe|affinity|capture one|darktable|dxo|faststone|gimp|imagej|irfanview|lightroom|"
    "luminar|magick|meitu|paint|photo editor|photos|picasa|pixelmator|rawtherapee|snapseed|xnview",
    re.IGNORECASE,
)
REMEDY = "use the camera's own file, or give --footprint-m2"


@dataclass(frozen=True)
class Frame:
    """A camera's whole sensor, long side first, and the photo's pixels for each of the sensor's."""

    size_px: tuple[float, float]
    zoom: float

    @property
    def diagonal_px(self) -> float:
        """In the photo's pixels."""
        return math.hypot(*self.size_px) * self.zoom


def known_frame(tags: Tags) -> Frame | None:
    """The sensor, from DJI's optical centre or the camera's name. None if neither tells it."""
    x, y = (tags.xmp.number(f"CalibratedOpticalCenter{axis}") or 0 for axis in "XY")
    camera = camera_of_model(tags.model, tags.focal_mm)
    if min(x, y) > 0:
        return _fitted(tags, (2 * max(x, y), 2 * min(x, y)))
    if x > 0:
        return _fitted(tags, (2 * x, 2 * x / _shape(camera.size_px if camera else tags.size_px)))
    return _fitted(tags, camera.size_px) if camera else None


def frame_by_shape(tags: Tags) -> Frame:
    """The sensor of an unknown camera, from the shape that sensors of its size have."""
    short, long = sorted(tags.size_px)
    full = (long >= FULL_LONG_PX or short >= FULL_SHORT_PX) and long % 8 == 0
    if not _is_among(long / short, CAMERA_SHAPES) or not (full or long <= REDUCED_LONG_PX):
        raise PanicleError(f"cropped or resized: {REMEDY}")
    if frame := likely_frame(tags):
        return frame
    raise PanicleError("the shape of its camera's sensor is unknown: give --footprint-m2")


def likely_frame(tags: Tags) -> Frame | None:
    """None where sensors of this size come in shapes that the photo does not tell apart."""
    shape = _shape(tags.size_px)
    crop_factor = tags.equivalent_mm / tags.focal_mm if tags.equivalent_mm and tags.focal_mm else 0
    if 0 < crop_factor < 1.8:  # full frame and APS-C
        shapes = [3 / 2]
    elif 1.8 <= crop_factor < 2.3 or crop_factor > 3.2:  # Four Thirds, and under an inch
        shapes = [4 / 3]
    elif crop_factor:  # one inch: 3:2 or 4:3, so a 4:3 photo may be a part of either
        shapes = [3 / 2] if _is_among(shape, (3 / 2,)) else []
    else:
        shapes = [each for each in (4 / 3, 3 / 2) if _is_among(shape, (each,))]
    return _fitted(tags, (shapes[0], 1)) if shapes else None


def may_be_cropped(tags: Tags) -> bool:
    """Whether anything shows that the photo was cropped or resized after it left the camera."""
    restated = tags.stated_px and sorted(tags.stated_px) != sorted(tags.size_px)
    if restated or tags.xmp.text("crs:HasCrop").lower() == "true" or _fits_no_sensor(tags):
        return True
    edited = bool(EDITORS.search(tags.software)) or _is_smaller_than_fellows(tags)
    frame = known_frame(tags)
    if frame is None:
        return edited
    if not _is_among(_shape(tags.size_px), (*CAMERA_SHAPES, _shape(frame.size_px))):
        return True
    camera_zooms = (1, 0.5) if frame.size_px[0] >= BINNED_FROM_PX else (1, 2)
    if _is_among(frame.zoom, camera_zooms):
        return False
    # People often crop to a square frame, and seldom reduce a photo that was taken square.
    square = _is_among(_shape(tags.size_px), (1,))
    return edited or square or frame.zoom > REDUCED_COPY * (1 + TOLERANCE)


def has_whole_photos(photos: Sequence[Tags]) -> bool:
    """Whether some are as their camera saved them.

    Of photos that were each cropped to a frame, the largest shows no sign of it either. But it
    seldom has a camera's oblong shape, or just the size of another.
    """
    sizes = Counter(each.size_px for each in photos if not may_be_cropped(each))
    oblong = tuple(shape for shape in CAMERA_SHAPES if shape != 1)
    return any(count > 1 or _is_among(_shape(size), oblong) for size, count in sizes.items())


def _fits_no_sensor(tags: Tags) -> bool:
    """Whether its pixels add up to none of the sensors that cameras of its name have."""
    for names, sensors in CANON_SENSORS_MM.items():
        if tags.pitch_mm and re.search(names, tags.model):
            shares = (_fitted(tags, sensor_mm).zoom * tags.pitch_mm for sensor_mm in sensors)
            return all(abs(share - 1) > SENSOR_TOLERANCE for share in shares)
    return False


def _is_smaller_than_fellows(tags: Tags) -> bool:
    """Whether its camera's other photos are larger both ways, which no change of shape explains."""
    sides = zip(sorted(tags.size_px), sorted(tags.fellow_px or tags.size_px), strict=True)
    return all(own < (1 - TOLERANCE) * fellows for own, fellows in sides)


def _fitted(tags: Tags, sensor_px: tuple[float, float]) -> Frame:
    """Takes the photo for the largest part of the sensor that has its shape."""
    long, short = sorted(tags.size_px, reverse=True)
    return Frame(sensor_px, max(long / sensor_px[0], short / sensor_px[1]))


def _shape(size_px: tuple[float, float]) -> float:
    return max(size_px) / min(size_px)


def _is_among(ratio: float, ratios: tuple[float, ...]) -> bool:
    return any(math.isclose(ratio, each, rel_tol=TOLERANCE) for each in ratios)
