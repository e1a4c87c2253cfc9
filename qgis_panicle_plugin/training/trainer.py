"""Trains a network on crops through ultralytics, resumably and without pickles."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from safetensors.torch import load_file, save_file

from ..networks.reu_yolo import REUYOLO  # isort: skip (sets ultralytics' environment first)
from ultralytics.models.yolo.detect import DetectionTrainer
from ultralytics.optim import MuSGD

from .crops import Source, draw_crop
from .scenes import BOXED, UNBOXED, UNKNOWN


@dataclass(frozen=True)
class Schedule:
    """An epoch is `steps` batches of fresh crops, and ends with a checkpoint."""

    epochs: int
    rate: float
    final_rate: float
    seed: int
    steps: int = 100
    batch: int = 8
    crop_px: int = 256


class Crops(torch.utils.data.Dataset[dict[str, Any]]):
    """Seeded crops as the tensors that the loss reads."""

    def __init__(self, sources: Sequence[Source], schedule: Schedule, gsd_mm: float) -> None:
        self.sources, self.schedule, self.gsd_mm = sources, schedule, gsd_mm
        self.epoch = 0

    def __len__(self) -> int:
        return self.schedule.steps * self.schedule.batch

    def __getitem__(self, index: int) -> dict[str, Any]:
        side = self.schedule.crop_px
        rng = np.random.default_rng([self.schedule.seed, self.epoch, index])
        crop = draw_crop(self.sources, side, self.gsd_mm, rng)
        quarter = (side // 4, side // 4)
        boxed, unboxed, unknown = (
            cv2.resize((crop.mask == value).astype(np.float32), quarter, None, 0, 0, cv2.INTER_AREA)
            for value in (BOXED, UNBOXED, UNKNOWN)
        )
        # A panicle's anchor may lie just beside its pixels.
        doubt = cv2.dilate((unboxed + unknown > 0.3).astype(np.float32), np.ones((3, 3), np.uint8))
        low, high = crop.boxes[:, :2], crop.boxes[:, 2:]
        return {
            "img": crop.image.transpose(2, 0, 1),
            "cover": np.where(unknown > 0.3, np.float32(-1), boxed + unboxed)[None],
            "unboxed": (doubt * (boxed < 0.3))[None],
            "bboxes": np.float32(np.hstack([(low + high) / 2, high - low]) / side),
        }


def _collate(crops: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
    boxes = [torch.from_numpy(crop.pop("bboxes")) for crop in crops]
    batch: dict[str, torch.Tensor] = torch.utils.data.default_collate(crops)
    batch["img"] = batch["img"].contiguous(memory_format=torch.channels_last)
    batch["bboxes"] = torch.cat(boxes)
    batch["batch_idx"] = torch.cat([torch.full((len(b),), float(i)) for i, b in enumerate(boxes)])
    batch["cls"] = torch.zeros(len(batch["bboxes"]), 1)
    return batch


class Trainer(DetectionTrainer):
    """ultralytics' loop, on our network, crops and checkpoints.

    Its validation is left out: it caps boxes and bypasses the product's own pipeline.
    """

    def __init__(self, network: REUYOLO, crops: Crops, folder: Path, device: str) -> None:
        self.network, self.crops = network, crops
        self.checkpoint = folder / "checkpoint.safetensors"
        schedule, threads = crops.schedule, torch.get_num_threads()
        super().__init__(
            overrides={
                "model": "reu-yolo",
                "save_dir": str(folder),
                "device": device,
                "epochs": schedule.epochs,
                "batch": schedule.batch,
                "nbs": schedule.batch,
                "imgsz": schedule.crop_px,
                "seed": schedule.seed,
                "lr0": schedule.rate,
                "lrf": schedule.final_rate / schedule.rate,
                "momentum": 0.9,
                "warmup_epochs": 1,
                "warmup_bias_lr": 0.0,
                # Counting needs the right boxes more than tight ones.
                "box": 5.0,
                "cls": 1.0,
                "close_mosaic": 0,
                "patience": 0,
                "amp": False,
                "plots": False,
                "deterministic": False,
            }
        )
        torch.set_num_threads(threads)  # ultralytics holds one core back
        self.add_callback("on_train_epoch_start", lambda _: setattr(crops, "epoch", self.epoch))

    def get_dataset(self) -> dict[str, Any]:
        return {"train": "", "val": "", "nc": 1, "names": {0: "panicle"}, "channels": 3}

    def get_model(self, *_: Any, **__: Any) -> REUYOLO:
        return self.network.train().to(memory_format=torch.channels_last)

    def get_dataloader(self, *_: Any, **__: Any) -> torch.utils.data.DataLoader[dict[str, Any]]:
        return torch.utils.data.DataLoader(
            self.crops, self.batch_size, num_workers=self.args.workers, collate_fn=_collate
        )

    def _build_train_pipeline(self) -> None:
        # DetectionTrainer's own version reads label files to size its cap on boxes.
        super(DetectionTrainer, self)._build_train_pipeline()

    def build_optimizer(self, model: REUYOLO, lr: float, momentum: float, **_: Any) -> MuSGD:
        """Mostly Muon, which gets further than SGD in the hours that a CPU can spare."""
        weights = [p for p in model.parameters() if p.requires_grad]
        groups = [
            {"params": [p for p in weights if p.ndim > 1], "use_muon": True, "weight_decay": 2e-3},
            {"params": [p for p in weights if p.ndim <= 1]},
        ]
        return MuSGD(groups, lr, momentum, nesterov=True, muon=0.7, sgd=0.2)

    def resume_training(self, _: None) -> None:
        if self.checkpoint.exists():
            state = load_file(self.checkpoint)
            self.start_epoch = int(state.pop("epochs_done"))
            self.network.load_state_dict(state)
            self.ema.ema.load_state_dict(state)
        # A short memory: the default would still be averaging in the first minutes at the end.
        self.ema.decay = lambda updates: min(0.995, updates / (updates + 10))

    def validate(self) -> tuple[dict[str, float], float]:
        return {}, 0.0

    def save_model(self) -> bool:
        state = {name: value.contiguous() for name, value in self.ema.ema.state_dict().items()}
        partial = self.checkpoint.with_suffix(".partial")
        save_file({**state, "epochs_done": torch.tensor(self.epoch + 1)}, partial)
        partial.replace(self.checkpoint)
        return True

    def final_eval(self) -> None:
        """The recipe scores the detector through the product's pipeline."""


def train(network: REUYOLO, crops: Crops, folder: Path, device: str) -> None:
    """Goes on from any checkpoint in `folder`, and leaves the averaged weights there."""
    Trainer(network, crops, folder, device).train()


def epochs_done(folder: Path) -> int:
    checkpoint = folder / "checkpoint.safetensors"
    return int(load_file(checkpoint)["epochs_done"]) if checkpoint.exists() else 0


def load_checkpoint(network: REUYOLO, folder: Path) -> None:
    state = load_file(folder / "checkpoint.safetensors")
    del state["epochs_done"]
    network.load_state_dict(state)
