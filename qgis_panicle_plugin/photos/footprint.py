"""A photo's scale at the canopy, and its place on the Earth.

Everything is measured in the photo's level view: the picture that a camera without distortion
would have taken from the same spot, looking straight down. Each of its pixels covers the same
area of canopy. For a level photo without distortion, it is the photo itself.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from affine import Affine
from pyproj import CRS

from ..arrays import Floats
from ..errors import PanicleError
from ..ground import Ground
from ..options.photos import PhotoOptions
from .calibration import is_fisheye, is_uncorrected, lens_of
from .lens import Lens
from .pose import Pose
from .tags import Tags

WGS84 = Ground(CRS(4326))
MOST_TILT = 10
NEAREST_M = 0.3
HEIGHT_LEEWAY = 0.1
# The strongest k1 of a mapping drone's lens, the Phantom 4 RTK's, and the error in area that is
# allowed where a lens's distortion is not described.
STRONGEST_K1, MOST_AREA_ERROR = 0.27, 0.03


@dataclass(frozen=True, eq=False)
class LevelView:
    """A photo's level view. `nadir_px` is the point in it that lies straight below the camera."""

    lens: Lens
    pose: Pose
    nadir_px: Floats
    size_px: tuple[int, int]

    @classmethod
    def of(cls, lens: Lens, pose: Pose) -> Self:
        """The smallest view that holds the whole photo."""
        if pose.level and not lens.distorts:
            return cls(lens, pose, np.array(lens.centre_px), lens.size_px)
        around_nadir = cls(lens, pose, np.zeros(2), (0, 0)).from_photo(lens.middle(1))
        low, high = shapely.bounds(around_nadir).reshape(2, 2)
        width, height = np.ceil(high - low).astype(int).tolist()
        return cls(lens, pose, -low, (width, height))

    @property
    def focal_px(self) -> float:
        return self.lens.focal_px[0]

    @property
    def is_photo(self) -> bool:
        return self.pose.level and not self.lens.distorts

    def stretch(self, share: float) -> float:
        """The mean width of the photo's pixels in the view's, over its middle `share`."""
        middle = self.lens.middle(share)
        return math.sqrt(self.from_photo(middle).area / middle.area)

    def from_photo(self, shape: shapely.Geometry) -> shapely.Geometry:
        """Brings a shape from the photo's pixels into the view's."""

        def moved(pixels: Floats) -> Floats:
            rays = np.column_stack([self.lens.rays(pixels), np.ones(len(pixels))])
            level = rays @ self.pose.levelling.T
            return level[:, :2] / level[:, 2:] * self.focal_px + self.nadir_px

        return shape if self.is_photo else shapely.transform(shape, moved)


@dataclass(frozen=True)
class Footprint:
    """The canopy that a photo shows.

    `counted` is in the pixels of `view`, which are `view_mm` wide. `gsd_mm` is the mean size of
    the photo's own pixels there. `distance_m` is down to the canopy, and is None where the
    footprint was given. `to_lon_lat` places the view, if the photo has a position and a heading.
    `tilt_in_doubt` says that the area rests on a tilt which neither the photo nor the user gave.
    """

    view: LevelView
    view_mm: float
    gsd_mm: float
    counted: shapely.Geometry
    distance_m: float | None
    to_lon_lat: Affine | None
    tilt_in_doubt: bool

    @classmethod
    def of(cls, tags: Tags, options: PhotoOptions) -> Self:
        """The message of a refusal is the reason that the photo is left out."""
        if not tags.colour:
            raise PanicleError("thermal or one-band")
        if (tags.pose.tilt or 0) > MOST_TILT + 1e-6:
            raise PanicleError(f"oblique: the camera is {tags.pose.tilt:.0f}° from nadir")
        pose = tags.pose.turned() if tags.upright else tags.pose
        if options.footprint_m2:
            view, distance_m = _view_of_known_area(tags, pose), None
            if options.centre < 1 and is_uncorrected(tags) and not view.lens.distorts:
                raise PanicleError("its lens distortion is not described: leave out --centre")
            view_m = math.sqrt(options.footprint_m2 / view.from_photo(view.lens.middle(1)).area)
        else:
            distance_m = _distance_m(tags, options)
            view = LevelView.of(lens_of(tags), pose)
            _require_known_distortion(view.lens, options.centre)
            view_m = distance_m / view.focal_px
        counted = view.from_photo(view.lens.middle(options.centre))
        gsd_mm = 1000 * view_m * view.stretch(options.centre)
        placed = _placing(view, view_m, tags.lon_lat)
        vouched_for = options.footprint_m2 or options.without_angles == "straight-down"
        tilt_in_doubt = pose.tilt is None and not vouched_for
        return cls(view, 1000 * view_m, gsd_mm, counted, distance_m, placed, tilt_in_doubt)

    @property
    def centre_px(self) -> tuple[float, float]:
        """Where the middle of the photo lies in the view."""
        middle = self.view.from_photo(shapely.Point(np.divide(self.view.lens.size_px, 2)))
        return middle.x, middle.y


def _distance_m(tags: Tags, options: PhotoOptions) -> float:
    height_m = options.height_m or tags.height_m
    if height_m is None:
        raise PanicleError("no height: give --height-m or --footprint-m2")
    distance_m = height_m - (options.canopy_m or 0)
    if distance_m < NEAREST_M:
        raise PanicleError(f"a height of {height_m:g} m is not above the crop: give --height-m")
    # A range finder may meet the canopy, or the soil.
    sensed_m = None if options.height_m else tags.sensed_m
    if (
        sensed_m
        and not (1 - HEIGHT_LEEWAY) * distance_m < sensed_m < (1 + HEIGHT_LEEWAY) * height_m
    ):
        raise PanicleError(
            "its height disagrees with the distance that it measured: give --height-m"
        )
    return distance_m


def _view_of_known_area(tags: Tags, pose: Pose) -> LevelView:
    """With the area given, the lens only shares it out, so a photo without one will do."""
    try:
        return LevelView.of(lens_of(tags), pose)
    except PanicleError:
        if is_fisheye(tags):
            raise
        return LevelView.of(Lens.plain(tags.size_px, 1), Pose.unrecorded(pose.heading))


def _require_known_distortion(lens: Lens, centre: float) -> None:
    """Refuses distortion that is not described, unless only the middle is counted."""
    if lens.distortion is not None:
        return
    # Distortion changes an area by 4 k1 r², and this is the mean of r² over the whole photo.
    mean_r2 = (math.hypot(*lens.size_px) / 2 / lens.focal_px[0]) ** 2 / 3
    safe = math.floor(20 * math.sqrt(MOST_AREA_ERROR / (4 * STRONGEST_K1 * mean_r2))) / 20
    if centre > safe:
        raise PanicleError(
            f"its lens distortion is neither corrected nor described: give --centre {safe:g} or "
            "--footprint-m2, or fly with dewarping on"
        )


def _placing(view: LevelView, view_m: float, lon_lat: tuple[float, float] | None) -> Affine | None:
    if lon_lat is None or view.pose.heading is None:
        return None
    to_degrees = np.linalg.inv(WGS84.jacobians(np.array([lon_lat]))[0])
    return (
        Affine(*np.column_stack([to_degrees, lon_lat]).ravel())
        @ Affine.rotation(-view.pose.heading)
        @ Affine.scale(view_m, -view_m)
        @ Affine.translation(*-view.nadir_px)
    )
