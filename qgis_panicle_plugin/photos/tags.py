"""Reads what a camera wrote into a photo, as EXIF and XMP."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from ..options.cameras import PLAIN_GPS, camera_of_model
from .pose import Pose, read_pose
from .xmp import Xmp, number

# EXIF's codes for the unit of a focal plane's resolution.
UNITS_MM = {2: 25.4, 3: 10, 4: 1, 5: 0.001}
# DJI's `RtkFlag` for a position that is good to centimetres, and the error of one that is not.
RTK_FIXED, PLAIN_GPS_ERROR_M = 50, 1.5
# DJI and Autel save thermal pictures in false colour, and mark them in a tag or in their names.
THERMAL_NAME = re.compile(r"DJI_.*_[TR]|IRX_\d+")


@dataclass(frozen=True)
class Tags:
    """What a photo says of itself; a value is None where it says nothing.

    `stated_px` is the size in its EXIF, which some editors leave as the camera wrote it.
    `sensed_m` is the distance to what lay below, and `taken` is the time, as text.
    `equivalent_mm` is the focal length for 35 mm film, and `pitch_mm` one pixel of the sensor.
    `fellow_px` is the size of the largest photo from the same camera among those it came with.
    """

    size_px: tuple[int, int]
    stated_px: tuple[float, float] | None
    colour: bool
    model: str
    software: str
    lon_lat: tuple[float, float] | None
    position_error_m: float | None
    height_m: float | None
    sensed_m: float | None
    taken: str
    pose: Pose
    focal_mm: float | None
    equivalent_mm: float | None
    pitch_mm: float | None
    digital_zoom: float
    exposure_s: float | None
    xmp: Xmp
    fellow_px: tuple[int, int] | None = None

    @property
    def camera(self) -> tuple[object, ...]:
        """The same for all photos from one camera and lens."""
        return self.model, self.focal_mm, self.equivalent_mm

    @property
    def upright(self) -> bool:
        return self.size_px[1] > self.size_px[0]


def read_tags(path: Path) -> Tags | None:
    """None for a file that is not a readable picture."""
    try:
        with Image.open(path) as photo:
            size_px, mode, exif = photo.size, photo.mode, photo.getexif()
            camera, gps = exif.get_ifd(IFD.Exif), exif.get_ifd(IFD.GPSInfo)
            # A TIFF's tags are read only when they are asked for.
            model, software = (str(exif.get(tag, "")) for tag in (Base.Model, Base.Software))
            xmp = Xmp(bytes(photo.info.get("xmp", b"")).decode("latin-1"))
    except (OSError, Image.DecompressionBombError):
        return None

    def positive(tag: int) -> float | None:
        """Cameras write zero for what they do not know."""
        value = number(camera.get(tag))
        return value if value and value > 0 else None

    width, height = positive(Base.ExifImageWidth), positive(Base.ExifImageHeight)
    resolution = positive(Base.FocalPlaneXResolution)
    unit_mm = UNITS_MM.get(camera.get(Base.FocalPlaneResolutionUnit, 2))
    thermal = "infrared" in xmp.text("ImageSource").lower() or THERMAL_NAME.fullmatch(path.stem)
    heights_m = (xmp.number(name) for name in ("RelativeAltitude", "AboveGroundAltitude"))
    model = model.strip("\0 ")
    laser_m = xmp.number("LRFTargetDistance") if xmp.text("LRFStatus") == "Normal" else None
    return Tags(
        size_px=size_px,
        stated_px=(width, height) if width and height else None,
        colour=mode in ("RGB", "RGBA") and not thermal,
        model=model,
        software=f"{software} {xmp.text('CreatorTool')}",
        lon_lat=_position(gps),
        position_error_m=_position_error_m(xmp, model),
        height_m=next((each for each in heights_m if each is not None), None),
        sensed_m=laser_m or xmp.number("AboveGroundAltitude"),
        taken="".join(
            str(camera.get(tag, "")) for tag in (Base.DateTimeOriginal, Base.SubsecTimeOriginal)
        ),
        pose=read_pose(xmp),
        focal_mm=positive(Base.FocalLength),
        equivalent_mm=positive(Base.FocalLengthIn35mmFilm),
        pitch_mm=unit_mm / resolution if unit_mm and resolution else None,
        digital_zoom=positive(Base.DigitalZoomRatio) or 1,
        exposure_s=positive(Base.ExposureTime),
        xmp=xmp,
    )


def _position(gps: dict[int, Any]) -> tuple[float, float] | None:
    def degrees(axis: str, negative: str) -> float:
        stored = gps.get(GPS[f"GPS{axis}"])
        parts = stored if isinstance(stored, tuple) else (stored,)
        size = sum((number(part) or 0) / 60**place for place, part in enumerate(parts))
        return -size if gps.get(GPS[f"GPS{axis}Ref"]) == negative else size

    lon, lat = degrees("Longitude", "W"), degrees("Latitude", "S")
    # Without a fix, a drone writes zeros.
    return (lon, lat) if (lon or lat) and abs(lon) <= 180 and abs(lat) <= 90 else None


def _position_error_m(xmp: Xmp, model: str) -> float | None:
    fix = xmp.number("RtkFlag")
    if fix == RTK_FIXED or (fix is None and xmp.text("GpsStatus") == "RTK"):
        return 0
    if fix is not None or xmp.text("GpsStatus"):
        return PLAIN_GPS_ERROR_M
    stated_m = xmp.number("GPSXYAccuracy")
    if stated_m is None and camera_of_model(model) in PLAIN_GPS:
        return PLAIN_GPS_ERROR_M
    return stated_m
