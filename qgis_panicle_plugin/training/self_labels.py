"""Labels real pictures with the detector of the round before, from four turns of each."""

from dataclasses import replace

import cv2
import numpy as np
import torch

from ..arrays import Flags, Floats, Image
from ..detection.boxes import decode, overlaps, suppress, suppress_parts
from ..networks.reu_yolo import REUYOLO
from .boxed_scenes import boxed_scene
from .crops import spotlight
from .public_rice import MASKS_GSD_MM, SEASON_GSD_MM, Photo, SeasonCrop
from .scenes import BACKGROUND, UNKNOWN, Scene

TURNS = 4
# For a box to be a label: its mean score over the turns, and the share of its panicle pixels
# that better boxes must have left over. Both are set for unbiased counts on the validation views.
PHOTO_SCORE, PHOTO_UNCLAIMED = 0.22, 0.5
CROP_SCORE, CROP_UNCLAIMED = 0.1, 0.15


class Teacher:
    def __init__(self, network: REUYOLO, gsd_mm: float, rng: np.random.Generator) -> None:
        self._network, self._gsd_mm, self._rng = network.eval(), gsd_mm, rng

    def label_photo(self, photo: Photo) -> Scene:
        """The human mask says where panicles are; the teacher only tells them apart."""
        panicles = photo.mask == 255
        boxes, _ = self._look(spotlight(photo.image, panicles), MASKS_GSD_MM)
        diagonals = _covering(boxes[boxes[:, 4] > PHOTO_SCORE], panicles, PHOTO_UNCLAIMED)
        return boxed_scene(photo.image, panicles, diagonals, MASKS_GSD_MM, self._rng)

    def label_crop(self, crop: SeasonCrop) -> Scene:
        boxes, cover = self._look(crop.image, SEASON_GSD_MM)
        panicles = cover > 0.3
        diagonals = _covering(boxes[boxes[:, 4] > CROP_SCORE], panicles, CROP_UNCLAIMED)
        scene = boxed_scene(crop.image, panicles, diagonals, SEASON_GSD_MM, self._rng)
        near_panicle = cv2.dilate(panicles.astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
        scene.mask[(scene.mask == BACKGROUND) & (cover > 0.15) & ~near_panicle] = UNKNOWN
        return replace(scene, sharp=False)

    @torch.inference_mode()
    def _look(self, image: Image, gsd_mm: float) -> tuple[Floats, Floats]:
        """Boxes, best first, and each pixel's chance of being panicle."""
        full = np.array(image.shape[1::-1])
        size = (full * gsd_mm / self._gsd_mm / 32).round().astype(int) * 32
        small = cv2.resize(image, size.tolist(), interpolation=cv2.INTER_AREA)
        backbone, neck, head = self._network.model
        views, cover = [], np.zeros(size[::-1] // 4, np.float32)
        for turn in range(TURNS):
            turned = np.rot90(small, turn).copy()
            pixels = torch.from_numpy(turned).to(head.cover.weight.device)
            features = neck(backbone(pixels[None].permute(0, 3, 1, 2) / 255))
            cover += np.rot90(head.cover(features[0])[0, 0].sigmoid().cpu().numpy(), -turn) / TURNS
            boxes = suppress(decode(head(features)[0].cpu().numpy(), 0.05), 0.5)
            height, width = turned.shape[:2]
            for _ in range(turn):
                x0, y0, x1, y1, score = boxes.T
                boxes = np.column_stack([height - y1, x0, height - y0, x1, score])
                height, width = width, height
            views.append(boxes * (*full / size, *full / size, 1))
        return _agreed(views), cv2.resize(cover, full.tolist(), interpolation=cv2.INTER_CUBIC)


def _agreed(views: list[Floats]) -> Floats:
    """Each box averaged over the views; a view that misses it scores zero."""
    seeds = suppress_parts(suppress(np.concatenate(views), 0.4), 0.8)
    sums = np.zeros_like(seeds)
    for boxes in views:
        seed, match, iou = overlaps(seeds, boxes, 0.45)
        best = np.zeros_like(seeds)
        # Of several assignments to one row, the last stands.
        best[seed[iou.argsort()]] = boxes[match[iou.argsort()]]
        sums += np.column_stack([best[:, :4] * best[:, 4:], best[:, 4]])
    fused = np.column_stack([sums[:, :4] / (sums[:, 4:] + 1e-9), sums[:, 4] / len(views)])
    return fused[np.argsort(-fused[:, 4])]


def _covering(boxes: Floats, panicles: Flags, share: float) -> Floats:
    """The diagonals of those boxes that cover panicle pixels which no better box has."""
    unclaimed, diagonals = panicles.copy(), []
    for x0, y0, x1, y1 in boxes[:, :4].round().astype(int).clip(0):
        rows, columns = np.nonzero(unclaimed[y0:y1, x0:x1])
        if len(rows) < max(12, share * panicles[y0:y1, x0:x1].sum()):
            continue
        falling = ((rows - rows.mean()) * (columns - columns.mean())).sum() >= 0
        diagonals.append((x0, y0, x1, y1) if falling else (x0, y1, x1, y0))
        # A diagonal panicle leaves two corners of its box to its neighbours.
        down = rows / (y1 - y0) if falling else 1 - rows / (y1 - y0)
        near = (np.abs(down - columns / (x1 - x0)) < 0.5) | (min(x1 - x0, y1 - y0) < 16)
        unclaimed[y0 + rows[near], x0 + columns[near]] = False
    return np.array(diagonals, float).reshape(-1, 4)
