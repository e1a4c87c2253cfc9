"""Reads what a drone wrote into a photo: EXIF, and DJI's XMP."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image

# A 35 mm-equivalent focal length is for a frame of this diagonal.
FRAME_DIAGONAL_MM = 43.27
_DJI_TAG = re.compile(r"drone-dji:(\w+)(?:\s*=\s*[\"']|>)([^\"'<]+)")


@dataclass(frozen=True)
class Tags:
    """None where the photo does not say. Angles are degrees; yaw is clockwise from north."""

    size_px: tuple[int, int]
    colour: bool
    lon_lat: tuple[float, float] | None
    height_m: float | None
    pitch: float | None
    yaw: float | None
    focal_px: float | None


def read_tags(path: Path) -> Tags:
    """Raises OSError for a file that is not a picture."""
    with Image.open(path) as photo:
        size, mode, exif = photo.size, photo.mode, photo.getexif()
        camera, gps = exif.get_ifd(ExifTags.IFD.Exif), exif.get_ifd(ExifTags.IFD.GPSInfo)
        dji = dict(_DJI_TAG.findall(bytes(photo.info.get("xmp", b"")).decode("latin-1")))
    # DJI saves thermal pictures in false colour, and marks them in a tag or in their names.
    thermal = "infrared" in dji.get("ImageSource", "").lower() or path.stem.endswith(("_T", "_R"))
    return Tags(
        size_px=size,
        colour=mode in ("RGB", "RGBA") and not thermal,
        lon_lat=_position(gps),
        height_m=_number(dji.get("RelativeAltitude")),
        pitch=_number(dji.get("GimbalPitchDegree")),
        yaw=_number(dji.get("GimbalYawDegree")),
        focal_px=_focal_px(size, camera, dji),
    )


def _number(value: Any) -> float | None:
    try:
        return float(value) if math.isfinite(float(value)) else None
    except (TypeError, ValueError):
        return None


def _position(gps: dict[int, Any]) -> tuple[float, float] | None:
    def degrees(axis: str, negative: str) -> float:
        parts = gps.get(ExifTags.GPS[f"GPS{axis}"], ())
        size = sum((_number(part) or 0) / 60**place for place, part in enumerate(parts))
        return -size if gps.get(ExifTags.GPS[f"GPS{axis}Ref"]) == negative else size

    lon, lat = degrees("Longitude", "W"), degrees("Latitude", "S")
    # Without a fix, a drone writes zeros.
    return (lon, lat) if (lon or lat) and abs(lon) <= 180 and abs(lat) <= 90 else None


def _focal_px(size: tuple[int, int], camera: dict[int, Any], dji: dict[str, str]) -> float | None:
    """In the pixels of the photo as it is now, which may have been shrunk."""
    # Cameras disagree on whether their focal length allows for digital zoom.
    if (_number(camera.get(ExifTags.Base.DigitalZoomRatio)) or 1) > 1.01:
        return None
    long, short = max(size), min(size)
    focal, centre = (_number(dji.get(f"Calibrated{n}")) for n in ("FocalLength", "OpticalCenterX"))
    if focal and centre:
        return focal * long / (2 * centre)
    equivalent_mm = _number(camera.get(ExifTags.Base.FocalLengthIn35mmFilm))
    if not equivalent_mm:
        return None
    # A 16:9 photo is the full width of a taller sensor, most often 4:3.
    sensor_short = short if long / short < 1.6 else long * 3 / 4
    return equivalent_mm * math.hypot(long, sensor_short) / FRAME_DIAGONAL_MM
