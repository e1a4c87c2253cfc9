"""Trains the student on its teacher's boxes."""

from collections.abc import Sequence

import numpy as np
import torch

from ..detection.boxes import sizes
from ..detection.detector import DetectorFile
from ..detection.devices import on_a_working_device
from ..networks.network import Network
from ..progress import log, meter
from ..training.batches import FreshCrops, Schedule
from ..training.crops import KEPT_SHARE, Crop
from ..training.scenes import upright_scene
from ..training.trainer import Trainer, progress_of
from ..unfinished import discard_when_done, unfinished_folder
from .patches import Patch
from .places import SEED

SCHEDULE = Schedule(steps=150, rate=0.01, final_rate=0.0001, seed=SEED, batch=8, crop_px=192)
MOST_THREADS = 4


class Lessons(FreshCrops):
    """Crops of each patch in turn. They are only turned and flipped: the student needs to know one
    flight, and to see it just as it will when it counts.
    """

    def __init__(self, patches: Sequence[Patch], schedule: Schedule) -> None:
        super().__init__(schedule)
        self._patches = patches

    def crop(self, number: int) -> Crop:
        rng = np.random.default_rng([self.schedule.seed, number])
        patch, side = self._patches[number % len(self._patches)], self.schedule.crop_px
        first, last = np.array(patch.core[:2]), np.array(patch.core[2:])
        x, y = corner = rng.integers(first, np.maximum(first, last - side), endpoint=True)
        # Beyond a small core lies ground that may be held out.
        shown = patch.image[y : last[1], x : last[0]][:side, :side]
        image = np.zeros((side, side, 3), np.uint8)
        image[: shown.shape[0], : shown.shape[1]] = shown
        boxes = (patch.boxes - np.tile(corner, 2)).clip(0, shown.shape[1::-1] * 2)
        share = sizes(boxes).prod(1) / sizes(patch.boxes).prod(1).clip(1e-6)
        boxes, whole = boxes[share > 0], share[share > 0] >= KEPT_SHARE
        for _ in range(rng.integers(4)):
            image, boxes = np.rot90(image), boxes[:, [1, 2, 3, 0]] * (1, -1, 1, -1) + (0, side) * 2
        if rng.random() < 0.5:
            image, boxes = image.transpose(1, 0, 2), boxes[:, [1, 0, 3, 2]]
        known = np.ones((side, side), bool)
        for x0, y0, x1, y1 in boxes[~whole].round().astype(int):
            known[y0:y1, x0:x1] = False
        mask = upright_scene(image, boxes[whole], 1, known).mask
        return Crop(np.ascontiguousarray(image), mask, boxes[whole])


class _Tutor(Trainer):
    """The trainer, spared what would take longer than a short course of small batches does."""

    def finish(self) -> None:
        # These crops take less time to cut than worker processes take to start.
        self.args.workers = 0
        # A step is thousands of small operations, each of which waits for all its threads. If other
        # work holds up one of those, a step takes twenty times as long, so a core is left free.
        threads = torch.get_num_threads()
        torch.set_num_threads(min(MOST_THREADS, max(1, threads - 1)))
        try:
            super().finish()
        finally:
            torch.set_num_threads(threads)


def trained(student: DetectorFile, patches: Sequence[Patch]) -> Network:
    """The student's network after its lessons, which go on from any checkpoint of the same ones."""
    return on_a_working_device(
        student.options.device,
        "teach the small detector",
        lambda device: _trained_on(device, student, patches),
    )


def _trained_on(device: str, student: DetectorFile, patches: Sequence[Patch]) -> Network:
    shown = (part.tobytes() for patch in patches for part in (patch.image, patch.boxes))
    folder = unfinished_folder([], student.content, SCHEDULE, device, *shown)
    discard_when_done(folder)
    if steps := progress_of(folder)[0]:
        log.info("Resuming: %d of %d steps of teaching are done already.", steps, SCHEDULE.steps)
    network, lessons = student.network(), Lessons(patches, SCHEDULE)
    torch.manual_seed(SEED)
    with meter(100, "Teaching", "%") as report:
        _Tutor(network, lessons, folder, device, lambda share: report(100 * share)).finish()
    return network
