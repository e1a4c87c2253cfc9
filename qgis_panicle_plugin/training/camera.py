"""Varies a crop as cameras, flying heights and daylight vary."""

import cv2
import numpy as np

from ..arrays import Image


def photograph(image: Image, sharp: bool, rng: np.random.Generator) -> Image:
    """Only `sharp` pictures lose detail: the others were taken from high up already."""
    size = image.shape[1::-1]
    if sharp and rng.random() < 0.5:
        coarser = 1 / rng.uniform(1.1, 2.0)
        image = cv2.resize(image, None, fx=coarser, fy=coarser, interpolation=cv2.INTER_AREA)
    if rng.random() < 0.35:
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.4, 0.9), sigmaY=rng.uniform(0.4, 0.9))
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
    for x, y in rng.integers(image.shape[1::-1], size=(6 * (rng.random() < 0.08), 2)):
        image[y : y + 5, x : x + 5] = rng.choice([0, 128, 255])
    if rng.random() < 0.25:
        noise = rng.standard_normal(image.shape, np.float32) * rng.uniform(1, 7)
        image = (image + noise).clip(0, 255).astype(np.uint8)
    if rng.random() < 0.5:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 98))]
        image = np.asarray(cv2.imdecode(cv2.imencode(".jpg", image, quality)[1], cv2.IMREAD_COLOR))
    return cv2.resize(image, size, interpolation=cv2.INTER_CUBIC)
