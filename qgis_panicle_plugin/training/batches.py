"""Serves seeded crops as the tensors that the loss reads."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import cv2
import numpy as np
import torch

from ..arrays import Floats
from .crops import Crop, Source, draw_crop
from .scenes import BOXED, IN_BOX, UNBOXED, UNKNOWN

# The steps between two turns of one batch.
SPACING = 12
Batch = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Schedule:
    """Training ends after `steps` batches or after `minutes`, if that is sooner.

    A GPU outruns the cores that cut crops, so each batch can be shown in up to four `turns`.
    """

    steps: int
    rate: float
    final_rate: float
    seed: int
    batch: int
    crop_px: int = 256
    minutes: float = math.inf
    turns: int = 1

    def share_done(self, steps: int, seconds: float) -> float:
        return min(1, max(steps / self.steps, seconds / 60 / self.minutes))


class Examples(torch.utils.data.Dataset[dict[str, Any]]):
    """All that a schedule shows, in an order that a resumed run takes up at `first_step`."""

    def __init__(self, schedule: Schedule) -> None:
        self.schedule, self.first_step = schedule, 0

    def __len__(self) -> int:
        return (self.schedule.steps - self.first_step) * self.schedule.batch

    def __getitem__(self, index: int) -> dict[str, Any]:
        return self.numbered(self.first_step * self.schedule.batch + index)

    def numbered(self, number: int) -> dict[str, Any]:
        raise NotImplementedError


class FreshCrops(Examples):
    """A new crop every time."""

    def numbered(self, number: int) -> dict[str, Any]:
        if torch.utils.data.get_worker_info():
            cv2.setNumThreads(0)
        crop = self.crop(number)
        return {"img": crop.image, **targets(crop)}

    def crop(self, number: int) -> Crop:
        raise NotImplementedError


class Crops(FreshCrops):
    """Augmented crops of the sources' scenes."""

    def __init__(self, sources: Sequence[Source], schedule: Schedule, gsd_mm: float) -> None:
        super().__init__(schedule)
        self.sources, self.gsd_mm = sources, gsd_mm

    def crop(self, number: int) -> Crop:
        rng = np.random.default_rng([self.schedule.seed, number])
        return draw_crop(self.sources, self.schedule.crop_px, self.gsd_mm, rng)


def targets(crop: Crop) -> dict[str, Floats]:
    """The crop's labels, in the form that the loss reads."""
    side = len(crop.image)
    quarter = (side // 4, side // 4)
    boxed, in_box, unboxed, unknown = (
        cv2.resize((crop.mask == value).astype(np.float32), quarter, None, 0, 0, cv2.INTER_AREA)
        for value in (BOXED, IN_BOX, UNBOXED, UNKNOWN)
    )
    # A panicle's anchor may lie just beside its pixels.
    doubt = cv2.dilate((unboxed + unknown > 0.3).astype(np.float32), np.ones((3, 3), np.uint8))
    low, high = crop.boxes[:, :2], crop.boxes[:, 2:]
    return {
        "cover": np.where(unknown + in_box > 0.3, np.float32(-1), boxed + unboxed)[None],
        "unboxed": (doubt * (boxed + in_box < 0.3))[None],
        "bboxes": np.float32(np.hstack([(low + high) / 2, high - low]) / side),
    }


def _collate(crops: list[dict[str, Any]]) -> Batch:
    boxes = [torch.from_numpy(crop.pop("bboxes")) for crop in crops]
    batch: Batch = torch.utils.data.default_collate(crops)
    for name in batch.keys() & {"img", "features"}:
        batch[name] = batch[name].permute(0, 3, 1, 2)
    batch["bboxes"] = torch.cat(boxes)
    batch["batch_idx"] = torch.cat([torch.full((len(b),), float(i)) for i, b in enumerate(boxes)])
    batch["cls"] = torch.zeros(len(batch["bboxes"]), 1)
    return batch


class Batches(torch.utils.data.DataLoader[dict[str, Any]]):
    def __init__(self, crops: Examples, size: int, workers: int, device: torch.device) -> None:
        super().__init__(crops, size, num_workers=workers, collate_fn=_collate)
        self._turns, self._device = crops.schedule.turns, device

    def __iter__(self) -> Iterator[Batch]:  # type: ignore[override]
        fresh = ({k: v.to(self._device) for k, v in each.items()} for each in super().__iter__())
        while group := list(islice(fresh, SPACING if self._turns > 1 else 1)):
            yield from map(dict, group)
            for _ in range(1, self._turns):
                group = [quarter_turn(batch) for batch in group]
                yield from map(dict, group)


def quarter_turn(batch: Batch) -> Batch:
    maps = {name: batch[name].rot90(1, (2, 3)) for name in ("img", "cover", "unboxed")}
    maps["img"] = maps["img"].contiguous(memory_format=torch.channels_last)
    x, y, width, height = batch["bboxes"].T
    return batch | maps | {"bboxes": torch.stack([y, 1 - x, height, width], 1)}
