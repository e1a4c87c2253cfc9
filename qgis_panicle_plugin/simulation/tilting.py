"""Shows a picture of a flat canopy as a tilted camera would see it."""

import cv2
import numpy as np

from ..arrays import Image

# The view is drawn this many times too large and then reduced, as a sensor's pixels average light.
FINER = 2


def tilted_view(
    canopy: Image, tilt: float, size_px: tuple[int, int], focal_px: float, zoom: float
) -> Image:
    """The view of a camera that is tilted `tilt` degrees towards the top of its picture.

    A pixel in its middle is `zoom` of the canopy's wide. The canopy is mirrored past its edges.
    """
    width, height = FINER * np.array(size_px)
    focal = FINER * focal_px
    to_rays = np.linalg.inv(np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]]))
    turn = cv2.Rodrigues(np.radians([tilt, 0, 0]))[0]
    distance = focal_px * zoom * np.cos(np.radians(tilt))
    to_ground = np.diag([distance, distance, 1]) @ turn @ to_rays
    ends = cv2.perspectiveTransform(np.array([[[width / 2, 0], [width / 2, height]]]), to_ground)
    x, y = np.divide(canopy.shape[1::-1], 2) - ends[0].mean(0)
    view = cv2.warpPerspective(
        canopy,
        np.array([[1, 0, x], [0, 1, y], [0, 0, 1]]) @ to_ground,
        (int(width), int(height)),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REFLECT,
    )
    return cv2.resize(view, size_px, interpolation=cv2.INTER_AREA)
