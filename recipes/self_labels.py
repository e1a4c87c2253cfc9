"""Labels real pictures with the detector of the round before, from four turns of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
import torch
from torchvision.ops import nms

from qgis_panicle_plugin.arrays import Flags, Floats, Image
from qgis_panicle_plugin.detection.boxes import decode, overlaps, suppress_parts
from qgis_panicle_plugin.networks.network import Network
from qgis_panicle_plugin.training.scenes import BACKGROUND, BOXED, UNKNOWN, Scene

from .boxed_scenes import boxed_scene
from .public_rice import MASKS_GSD_MM, SEASON_GSD_MM, Photo, SeasonCrop

TURNS = 4
# For a box to be a label: its mean score over the turns, and the share of its panicle pixels
# that better boxes must have left over. These give unbiased counts on the validation views.
PHOTO_SCORE, CROP_SCORE, UNCLAIMED = 0.1, 0.25, 0.15
STRICT_CROP_SCORE = 0.35
# How far a crop's threshold may move to bring its count to that of its plot on other dates.
LEEWAY = 1.7


@dataclass(frozen=True)
class Draft:
    """Candidate labels in one picture, best first: rows of a diagonal (x, y, x, y) and a score."""

    image: Image
    panicles: Flags
    doubtful: Flags
    candidates: Floats
    gsd_mm: float

    def scene(self, threshold: float, rng: np.random.Generator) -> Scene:
        diagonals = self.candidates[self.candidates[:, 4] >= threshold, :4]
        scene = boxed_scene(self.image, self.panicles, diagonals, self.gsd_mm, rng)
        scene.mask[self.doubtful] = UNKNOWN
        return replace(scene, sharp=self.gsd_mm == MASKS_GSD_MM)


class Teacher:
    def __init__(self, network: Network, gsd_mm: float) -> None:
        self._network, self._gsd_mm = network.eval(), gsd_mm

    def draft_photo(self, photo: Photo) -> Draft:
        """The human mask says where panicles are; the teacher only tells them apart."""
        panicles = photo.mask == 255
        boxes, _ = self._look(spotlight(photo.image, panicles), MASKS_GSD_MM)
        candidates = covering(boxes, panicles)
        return Draft(photo.image, panicles, np.zeros_like(panicles), candidates, MASKS_GSD_MM)

    def draft_crop(self, crop: SeasonCrop) -> Draft:
        boxes, cover = self._look(crop.image, SEASON_GSD_MM)
        panicles = cover > 0.3
        apart = cv2.dilate(panicles.astype(np.uint8), np.ones((5, 5), np.uint8)) == 0
        candidates = covering(boxes, panicles)
        return Draft(crop.image, panicles, (cover > 0.15) & apart, candidates, SEASON_GSD_MM)

    def _look(self, image: Image, gsd_mm: float) -> tuple[Floats, Floats]:
        """Boxes, best first, and each pixel's chance of being panicle."""
        full = np.array(image.shape[1::-1])
        size = (full * gsd_mm / self._gsd_mm / 32).round().astype(int) * 32
        small = cv2.resize(image, size.tolist(), interpolation=cv2.INTER_AREA)
        stride_px = self._network.model[-1].strides_px[0]
        views, cover = [], np.zeros(size[::-1] // stride_px, np.float32)
        for turn, output, chance in (*self._run(small, (0, 2)), *self._run(small, (1, 3))):
            cover += np.rot90(chance, -turn) / TURNS
            boxes = _suppress(decode(output, 0.05), 0.5)
            height, width = np.rot90(small, turn).shape[:2]
            for _ in range(turn):
                x0, y0, x1, y1, score = boxes.T
                boxes = np.column_stack([height - y1, x0, height - y0, x1, score])
                height, width = width, height
            views.append(boxes * (*full / size, *full / size, 1))
        return agreed(views), cv2.resize(cover, full.tolist(), interpolation=cv2.INTER_CUBIC)

    @torch.inference_mode()
    def _run(self, image: Image, turns: tuple[int, int]) -> list[tuple[int, Floats, Floats]]:
        backbone, neck, head = self._network.model
        pixels = torch.from_numpy(np.stack([np.rot90(image, turn) for turn in turns]))
        features = neck(backbone(pixels.to(head.cover.weight.device).permute(0, 3, 1, 2) / 255))
        cover = head.cover(features[0])[:, 0].sigmoid()
        return list(zip(turns, head(features).cpu().numpy(), cover.cpu().numpy(), strict=True))


def spotlight(image: Image, panicles: Image) -> Image:
    """Dims all but the panicles. A detector that has seen this can split a mask into boxes."""
    light = 0.35 + 0.65 * cv2.GaussianBlur(panicles.astype(np.float32), (0, 0), 0.7)
    return (image * light[..., None]).astype(np.uint8)


def _suppress(boxes: Floats, overlap: float) -> Floats:
    rows = torch.from_numpy(boxes)
    return boxes[nms(rows[:, :4], rows[:, 4], overlap).numpy()]


def without_doubt(scene: Scene) -> Scene:
    """What the teacher did not box becomes background; or else nothing unlearns a false box."""
    near = cv2.dilate((scene.mask == BOXED).astype(np.uint8), np.ones((7, 7), np.uint8))
    return replace(scene, mask=np.where(near, scene.mask, np.uint8(BACKGROUND)))


def steady_thresholds(drafts: Sequence[Draft], threshold: float) -> list[float]:
    """For one plot from milk to dough stage, when its number of panicles does not change."""
    usual = int(np.median([(draft.candidates[:, 4] >= threshold).sum() for draft in drafts]))
    return [
        float(
            np.clip(
                draft.candidates[:usual, 4].min(initial=1), threshold / LEEWAY, threshold * LEEWAY
            )
        )
        for draft in drafts
    ]


def agreed(views: list[Floats]) -> Floats:
    """Each box averaged over the views; a view that misses it scores zero."""
    seeds = suppress_parts(_suppress(np.concatenate(views), 0.4), 0.8)
    sums = np.zeros_like(seeds)
    for boxes in views:
        seed, match, iou = overlaps(seeds, boxes, 0.45)
        best = np.zeros_like(seeds)
        # Of several assignments to one row, the last stands.
        best[seed[iou.argsort()]] = boxes[match[iou.argsort()]]
        sums += np.column_stack([best[:, :4] * best[:, 4:], best[:, 4]])
    fused = np.column_stack([sums[:, :4] / (sums[:, 4:] + 1e-9), sums[:, 4] / len(views)])
    return fused[np.argsort(-fused[:, 4])]


def covering(boxes: Floats, panicles: Flags) -> Floats:
    """The diagonals and scores of those boxes that cover panicle pixels which no better box has."""
    unclaimed, diagonals = panicles.copy(), []
    for (x0, y0, x1, y1), score in zip(
        boxes[:, :4].round().astype(int).clip(0), boxes[:, 4], strict=True
    ):
        rows, columns = np.nonzero(unclaimed[y0:y1, x0:x1])
        if len(rows) < max(12, UNCLAIMED * panicles[y0:y1, x0:x1].sum()):
            continue
        falling = ((rows - rows.mean()) * (columns - columns.mean())).sum() >= 0
        diagonals.append((x0, y0, x1, y1, score) if falling else (x0, y1, x1, y0, score))
        # A diagonal panicle leaves two corners of its box to its neighbours.
        down = rows / (y1 - y0) if falling else 1 - rows / (y1 - y0)
        near = (np.abs(down - columns / (x1 - x0)) < 0.5) | (min(x1 - x0, y1 - y0) < 16)
        unclaimed[y0 + rows[near], x0 + columns[near]] = False
    return np.array(diagonals, float).reshape(-1, 5)
