"""Serves seeded crops as the tensors that the loss reads."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import cv2
import numpy as np
import torch

from .crops import Source, draw_crop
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


class Crops(torch.utils.data.Dataset[dict[str, Any]]):
    def __init__(self, sources: Sequence[Source], schedule: Schedule, gsd_mm: float) -> None:
        self.sources, self.schedule, self.gsd_mm = sources, schedule, gsd_mm
        self.first_step = 0

    def __len__(self) -> int:
        return (self.schedule.steps - self.first_step) * self.schedule.batch

    def __getitem__(self, index: int) -> dict[str, Any]:
        plan, side = self.schedule, self.schedule.crop_px
        if torch.utils.data.get_worker_info():
            cv2.setNumThreads(0)
        rng = np.random.default_rng([plan.seed, self.first_step * plan.batch + index])
        crop = draw_crop(self.sources, side, self.gsd_mm, rng)
        quarter = (side // 4, side // 4)
        boxed, in_box, unboxed, unknown = (
            cv2.resize((crop.mask == value).astype(np.float32), quarter, None, 0, 0, cv2.INTER_AREA)
            for value in (BOXED, IN_BOX, UNBOXED, UNKNOWN)
        )
        # A panicle's anchor may lie just beside its pixels.
        doubt = cv2.dilate((unboxed + unknown > 0.3).astype(np.float32), np.ones((3, 3), np.uint8))
        low, high = crop.boxes[:, :2], crop.boxes[:, 2:]
        return {
            "img": crop.image,
            "cover": np.where(unknown + in_box > 0.3, np.float32(-1), boxed + unboxed)[None],
            "unboxed": (doubt * (boxed + in_box < 0.3))[None],
            "bboxes": np.float32(np.hstack([(low + high) / 2, high - low]) / side),
        }


def _collate(crops: list[dict[str, Any]]) -> Batch:
    boxes = [torch.from_numpy(crop.pop("bboxes")) for crop in crops]
    batch: Batch = torch.utils.data.default_collate(crops)
    batch["img"] = batch["img"].permute(0, 3, 1, 2)
    batch["bboxes"] = torch.cat(boxes)
    batch["batch_idx"] = torch.cat([torch.full((len(b),), float(i)) for i, b in enumerate(boxes)])
    batch["cls"] = torch.zeros(len(batch["bboxes"]), 1)
    return batch


class Batches(torch.utils.data.DataLoader[dict[str, Any]]):
    def __init__(self, crops: Crops, size: int, workers: int, device: torch.device) -> None:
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
