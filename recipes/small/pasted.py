"""Training scenes of real panicles, cut out by their masks and strewn over other leaves."""

from collections.abc import Sequence

import cv2
import numpy as np

from qgis_panicle_plugin.arrays import Floats, Image
from qgis_panicle_plugin.simulation.canopy import GSD_MM, VISIBLE_MM2, pixels_by_label
from qgis_panicle_plugin.simulation.look import Look
from qgis_panicle_plugin.training.scenes import BOXED, UNBOXED, Scene, sample_points


def cut_outs(scenes: Sequence[Scene]) -> list[Image]:
    """RGBA pictures of the panicles that have no other in their box."""
    pictures = []
    for scene in scenes:
        boxes = np.hstack([scene.panicles.min(1), scene.panicles.max(1) + 1]).astype(int)
        for x0, y0, x1, y1 in boxes:
            mask = scene.mask[y0:y1, x0:x1]
            if ((boxes[:, :2] < (x1, y1)) & (boxes[:, 2:] > (x0, y0))).all(1).sum() == 1:
                alpha = (mask == BOXED) * np.uint8(255)
                pictures.append(np.dstack([scene.image[y0:y1, x0:x1], alpha]))
    return pictures


def pasted_canopy(pieces: Sequence[Image], leaves: Scene, rng: np.random.Generator) -> Scene:
    """The panicles take one new size and colour, so that they stand for other varieties."""
    image, size = leaves.image.astype(np.float32), leaves.mask.shape[::-1]
    owner = np.zeros(leaves.mask.shape, np.int32)
    zoom, look = rng.uniform(0.22, 0.6), Look.random(rng)
    light = np.percentile(image[..., 1], 95) * rng.uniform(0.95, 1.35) / max(look.panicle)
    for number in range(1, int(rng.uniform(4, 12) / zoom**2)):
        piece: Floats = pieces[int(rng.integers(len(pieces)))].astype(np.float32)
        piece[..., :3] *= np.multiply(look.panicle, light * rng.uniform(0.7, 1.1)) / piece[
            piece[..., 3] > 0, :3
        ].mean(0)
        piece[..., :3] *= piece[..., 3:] / 255
        scale = zoom * rng.uniform(0.85, 1.15)
        piece = cv2.GaussianBlur(piece, (0, 0), 0.35 / scale)
        side = int(np.hypot(*piece.shape[:2]) * scale) + 2
        middle = np.array(piece.shape[1::-1]) / 2
        matrix = cv2.getRotationMatrix2D(middle.tolist(), rng.uniform(0, 360), scale)
        matrix[:, 2] += side / 2 - middle
        piece = cv2.warpAffine(piece, matrix, (side, side))
        x, y = rng.integers(np.subtract(size, side))
        window, alpha = np.s_[y : y + side, x : x + side], piece[..., 3:] / 255
        image[window] = image[window] * (1 - alpha) + piece[..., :3]
        owner[window][alpha[..., 0] > 0.4] = number
    mask = (owner > 0) * np.uint8(UNBOXED)
    visible = [p for p in pixels_by_label(owner) if len(p) * GSD_MM**2 >= VISIBLE_MM2]
    for pixels in visible:
        mask[pixels[:, 1], pixels[:, 0]] = BOXED
    photo: Image = image.clip(0, 255).astype(np.uint8)
    if not leaves.sharp:
        photo = cv2.GaussianBlur(photo, (0, 0), 0.6)
    return Scene(photo, mask, sample_points(visible, rng), GSD_MM, leaves.sharp)
