"""Which way a camera looked, from the angles that each maker writes."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Floats
from .xmp import Xmp

# A camera's axes (right, down the picture, ahead) as columns, in north, east and down, when all
# its angles are zero. A gimbal then looks north; in Pix4D's tags it looks down, top to the north.
LOOKING_NORTH = np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]])
LOOKING_DOWN = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])
# Less tilt than this changes a photo's area by under 0.1%, and is not worth resampling it for.
LEAST_TILT = 0.5


@dataclass(frozen=True, eq=False)
class Pose:
    """A camera's attitude. Angles are degrees.

    `heading` is where the top of the photo points, clockwise from north. `levelling` turns a ray
    of this camera into one of a camera that looks straight down with that heading. `tilt` is None
    where the photo does not say; its picture must then show that it looks straight down.
    """

    heading: float | None
    tilt: float | None
    levelling: Floats

    @classmethod
    def unrecorded(cls, heading: float | None = None) -> Self:
        return cls(heading, None, np.eye(3))

    @classmethod
    def of_angles(cls, at_rest: Floats, yaw: float | None, pitch: float, roll: float) -> Self:
        """Turns a camera from `at_rest` by yaw, then pitch, then roll."""
        axes = Rotation.from_euler("ZYX", (yaw or 0, pitch, roll), True).as_matrix() @ at_rest
        north, east, _ = -axes[:, 1]
        heading = math.degrees(math.atan2(east, north))
        tilt = math.degrees(math.acos(np.clip(axes[2, 2], -1, 1)))
        level = Rotation.from_euler("z", heading, True).as_matrix() @ LOOKING_DOWN
        levelling = level.T @ axes if tilt >= LEAST_TILT else np.eye(3)
        return cls(None if yaw is None else heading, tilt, levelling)

    @property
    def level(self) -> bool:
        return (self.tilt or 0) < LEAST_TILT

    def turned(self) -> Self:
        """Forgets the heading of a photo stood on end, which may have been turned either way."""
        return replace(self, heading=None)


def read_pose(xmp: Xmp) -> Pose:
    """From the first set of angles that the photo has."""
    conventions = (
        (xmp, "Gimbal{}Degree", LOOKING_NORTH),  # DJI, and those who follow it
        (xmp, "Camera{}Degree", LOOKING_NORTH),  # Parrot
        (xmp.within("CameraOrientationNED"), "{}", LOOKING_NORTH),  # Skydio
        (xmp, "Camera:{}", LOOKING_DOWN),  # Pix4D's tags: Autel, senseFly, Sentera
    )
    for tags, pattern, at_rest in conventions:
        yaw, pitch, roll = (tags.number(pattern.format(a)) for a in ("Yaw", "Pitch", "Roll"))
        # A drone that does not record its gimbal, such as a Mini 2, writes zeros.
        blank = at_rest is LOOKING_NORTH and not (yaw or pitch or roll)
        if pitch is not None and not blank:
            return Pose.of_angles(at_rest, yaw, pitch, roll or 0)
    # A gimbal follows the aircraft's nose.
    return Pose.unrecorded(xmp.number("FlightYawDegree"))
