"""Spoils a sound picture in the ways that flights and stitching do, keeping its pixel size."""

import cv2
import numpy as np

from qgis_panicle_plugin.arrays import Image


def blurred(image: Image, gsd_mm: float, sigma_mm: float) -> Image:
    return cv2.GaussianBlur(image, (0, 0), sigma_mm / gsd_mm)


def smeared(image: Image, gsd_mm: float, length_mm: float) -> Image:
    """As by the drone's motion, here along a slant."""
    steps = np.linspace(-0.5, 0.5, 15) * length_mm / gsd_mm
    return np.mean([_moved(image, step) for step in steps], 0).round().astype(np.uint8)


def doubled(image: Image, gsd_mm: float, shift_mm: float, share: float = 0.5) -> Image:
    """As where two photos of a canopy that has moved are blended."""
    return cv2.addWeighted(image, 1 - share, _moved(image, shift_mm / gsd_mm), share, 0)


def enlarged(image: Image, gsd_mm: float, true_mm: float, method: int = cv2.INTER_CUBIC) -> Image:
    """As if it were taken with coarser pixels, and exported with these."""
    return cv2.resize(shrunk(image, gsd_mm, true_mm), image.shape[1::-1], interpolation=method)


def shrunk(image: Image, gsd_mm: float, true_mm: float) -> Image:
    return cv2.resize(image, None, None, gsd_mm / true_mm, gsd_mm / true_mm, cv2.INTER_AREA)


def as_jpeg(image: Image, quality: int) -> Image:
    content = cv2.imencode(".jpg", image[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(content, cv2.IMREAD_COLOR_RGB))


def _moved(image: Image, pixels: float) -> Image:
    matrix = np.array([[1, 0, 0.87 * pixels], [0, 1, 0.5 * pixels]])
    return cv2.warpAffine(
        image, matrix, image.shape[1::-1], None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT
    )
