"""Varies a crop as cameras, flying heights and daylight vary."""

import cv2
import numpy as np

from ..arrays import Image


def photograph(
    image: Image, gsd_mm: float, pixels_mm: tuple[float, float], rng: np.random.Generator
) -> Image:
    """Takes the crop again at random, in pixels of its own or as coarse as a high flight's.

    `pixels_mm` are the size of those that it was really taken with, and the coarsest allowed.
    """
    detail_mm, coarsest_mm = pixels_mm
    size = image.shape[1::-1]
    pixel_mm = gsd_mm
    # Noise and JPEG harm a coarse picture most in its own pixels.
    if rng.random() < (0.75 if detail_mm > 2 * gsd_mm else 0.5):
        pixel_mm = max(detail_mm, rng.uniform(gsd_mm, max(coarsest_mm, gsd_mm)))
        coarse = np.ceil(np.multiply(size, gsd_mm / pixel_mm)).astype(int)
        image = cv2.resize(image, coarse.tolist(), interpolation=cv2.INTER_AREA)
    if rng.random() < 0.35:
        # Coarse pixels have less detail to spare.
        across, down = rng.uniform(0.4, 1.1, 2) * (gsd_mm / pixel_mm) ** 0.4
        image = cv2.GaussianBlur(image, (0, 0), across, sigmaY=down)
    if rng.random() < 0.35:
        amount = rng.uniform(0.2, 1.2)
        image = cv2.addWeighted(image, 1 + amount, cv2.GaussianBlur(image, (0, 0), 1), -amount, 0)
    saturation = np.exp(rng.normal(-0.05, 0.22))
    colour = saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.59, 0.11])
    # Turning about the grey axis shifts the hue.
    colour = colour @ cv2.Rodrigues(np.full(3, rng.normal(0, 0.08)))[0]
    balance = np.exp(rng.normal(0, (0.06, 0.03, 0.11)) + rng.normal(0, 0.25))
    image = cv2.transform(image, colour * balance[:, None])
    haze = rng.random() ** 4 * 0.25
    curve = haze + (1 - haze) * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.22))
    image = cv2.LUT(image, (curve * 255).astype(np.uint8))
    if rng.random() < 0.12:
        shade = cv2.resize(rng.uniform(0.4, 1.15, (3, 3)).astype(np.float32), image.shape[1::-1])
        image = cv2.convertScaleAbs(image * shade[..., None])
    # REU-YOLO's cutout, too small to hide a whole panicle.
    side = max(1, round(5 * gsd_mm / pixel_mm))
    for x, y in rng.integers(image.shape[1::-1], size=(6 * (rng.random() < 0.08), 2)):
        image[y : y + side, x : x + side] = rng.choice([0, 128, 255])
    if rng.random() < 0.25:
        noise = rng.standard_normal(image.shape, np.float32) * rng.uniform(1, 7)
        image = (image + noise).clip(0, 255).astype(np.uint8)
    if rng.random() < 0.5:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 98))]
        image = np.asarray(cv2.imdecode(cv2.imencode(".jpg", image, quality)[1], cv2.IMREAD_COLOR))
    return cv2.resize(image, size, interpolation=cv2.INTER_CUBIC)
