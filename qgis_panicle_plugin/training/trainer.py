"""Trains a network on crops through ultralytics, resumably and without pickles."""

import csv
import math
import os
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from ..networks.network import Network  # isort: skip (sets ultralytics' environment first)
from ultralytics.models.yolo.detect import DetectionTrainer
from ultralytics.optim import MuSGD, muon

from ..errors import PanicleError
from ..progress import log
from .batches import Batches, Examples

CHECKPOINT, LOSSES = "checkpoint.safetensors", "losses.csv"
SAVE_EVERY_S = 15
WARM_UP = 0.03


def _orthogonalise(matrices: torch.Tensor, eps: float = 1e-7) -> torch.Tensor:
    """Muon's five Newton-Schulz steps (Jordan, 2024), which bring singular values near 1."""
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if tall else matrices
    x = x / (torch.linalg.matrix_norm(x, keepdim=True) + eps)
    for _ in range(5):
        gram = x @ x.mT
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return x.mT if tall else x


# ultralytics' own works in bfloat16, which takes seconds a step on a CPU that lacks it.
muon.zeropower_via_newtonschulz5 = _orthogonalise


class Trainer(DetectionTrainer):
    """ultralytics' loop, run as one long epoch on our network, crops, schedule and checkpoints.

    Its validation is left out: it caps boxes and bypasses the product's own pipeline.
    """

    def __init__(
        self,
        network: Network,
        crops: Examples,
        folder: Path,
        device: str,
        watch: Callable[[float], object] = lambda share: None,
    ) -> None:
        """Goes on from any checkpoint in `folder`. `watch` hears the share that is done."""
        self.network, self.crops, self.folder, self.watch = network, crops, folder, watch
        self.steps, self.seconds = progress_of(folder)
        self.recent: list[torch.Tensor] = []
        crops.first_step, threads = self.steps, torch.get_num_threads()
        super().__init__(
            overrides={
                "model": "panicle",
                "save_dir": str(folder),
                "device": device,
                "epochs": 1,
                "batch": crops.schedule.batch,
                "nbs": crops.schedule.batch,
                "imgsz": crops.schedule.crop_px,
                "seed": crops.schedule.seed,
                "workers": max(0, min(16, (os.cpu_count() or 1) - 2)),
                "momentum": 0.9,
                "warmup_epochs": 0,
                # Counting needs the right boxes more than tight ones.
                "box": 5.0,
                "cls": 1.0,
                "close_mosaic": 0,
                "amp": False,
                "plots": False,
                "deterministic": False,
            }
        )
        torch.set_num_threads(threads)  # ultralytics holds one core back
        self.add_callback("on_train_batch_start", lambda _: self._set_rate())
        self.add_callback("on_train_batch_end", lambda _: self._end_step())

    def finish(self) -> None:
        """Trains to the end of the schedule, and leaves the averaged weights in the network."""
        if self.crops.schedule.share_done(self.steps, self.seconds) < 1:
            self.train()
            # The CUDA graphs took its place.
            vars(self.network.model).pop("forward", None)
            self.network.load_state_dict(self.ema.ema.state_dict())
        else:
            load_checkpoint(self.network, self.folder)

    def get_dataset(self) -> dict[str, Any]:
        return {"train": "", "val": "", "nc": 1, "names": {0: "panicle"}, "channels": 3}

    def get_model(self, *_: Any, **__: Any) -> Network:
        return self.network.train().requires_grad_().to(memory_format=torch.channels_last)

    def get_dataloader(self, *_: Any, **__: Any) -> Batches:
        return Batches(self.crops, self.batch_size, self.args.workers, self.device)

    def _build_train_pipeline(self) -> None:
        # DetectionTrainer's own version reads label files to size its cap on boxes.
        super(DetectionTrainer, self)._build_train_pipeline()

    def build_optimizer(self, model: Network, lr: float, momentum: float, **_: Any) -> MuSGD:
        """Mostly Muon, which gets further than SGD in a few thousand steps."""
        weights = [p for p in model.parameters() if p.requires_grad]
        groups = [
            {"params": [p for p in weights if p.ndim > 1], "use_muon": True, "weight_decay": 2e-3},
            {"params": [p for p in weights if p.ndim <= 1]},
        ]
        return MuSGD(groups, lr, momentum, nesterov=True, muon=0.7, sgd=0.2)

    def optimizer_step(self) -> None:
        """In bfloat16 where the device has it: in float32, Muon takes half of a small step."""
        with self.network.precision(self.device):
            super().optimizer_step()

    def resume_training(self, _: None) -> None:
        if self.steps:
            load_checkpoint(self.network, self.folder)
            load_checkpoint(self.ema.ema, self.folder)
        # A short memory: the default would still be averaging in the first minutes at the end.
        self.ema.decay = lambda updates: min(0.995, updates / (updates + 10))
        if self.device.type == "cuda" and not self.network.design.pretrained:
            self._record_graphs()
        self.saved_at = time.monotonic()
        self.started_at = self.saved_at - self.seconds

    def _record_graphs(self) -> None:
        """Python launches kernels more slowly than a large GPU runs them."""
        # torch records on a stream of its own, and then warns of that at the first step.
        warnings.filterwarnings("ignore", "The AccumulateGrad node's stream")
        side = self.crops.schedule.crop_px
        sample = torch.rand(self.batch_size, side, side, 3, device=self.device).permute(0, 3, 1, 2)
        norms = [buffer.clone() for buffer in self.network.buffers()]
        with self.network.precision(self.device):
            torch.cuda.make_graphed_callables(
                self.network.model, (sample,), allow_unused_input=True
            )
        for buffer, before in zip(self.network.buffers(), norms, strict=True):
            buffer.copy_(before)

    def _set_rate(self) -> None:
        plan = self.crops.schedule
        done = plan.share_done(self.steps, self.seconds)
        rate = plan.rate + (plan.final_rate - plan.rate) * done
        for group in self.optimizer.param_groups:
            group["lr"] = rate * min(1, done / WARM_UP)

    def _end_step(self) -> None:
        now = time.monotonic()
        self.steps, self.seconds = self.steps + 1, now - self.started_at
        self.recent.append(torch.stack(list(self.loss_items.values())))
        done = self.crops.schedule.share_done(self.steps, self.seconds)
        self.stop = done >= 1
        if self.stop or now - self.saved_at > SAVE_EVERY_S:
            self._save()
        self.watch(done)

    def _save(self) -> None:
        losses = torch.stack(self.recent).mean(0).tolist()
        if not math.isfinite(sum(losses)):
            raise PanicleError("The training loss is not a number. Check the labels and imagery.")
        state = {name: value.contiguous() for name, value in self.ema.ema.state_dict().items()}
        # Another run of the same job may be saving here too, or have finished and tidied up.
        self.folder.mkdir(parents=True, exist_ok=True)
        partial = self.folder / f"{os.getpid()}.partial"
        save_file({**state, "progress": torch.tensor([self.steps, self.seconds])}, partial)
        partial.replace(self.folder / CHECKPOINT)
        with (self.folder / LOSSES).open("a", newline="") as file:
            heading = [] if file.tell() else [["step", *self.loss_items]]
            csv.writer(file).writerows([*heading, [self.steps, *losses]])
        log.info("Step %d: loss %.3f", self.steps, sum(losses))
        self.recent, self.saved_at = [], time.monotonic()

    def validate(self) -> tuple[dict[str, float], float]:
        return {}, 0.0

    def save_model(self) -> bool:
        """ultralytics would write a pickle."""
        return False

    def final_eval(self) -> None:
        """Detectors are scored through the product's pipeline."""


def progress_of(folder: Path) -> tuple[int, float]:
    """The steps and seconds that a checkpoint in `folder` has had."""
    if not (folder / CHECKPOINT).exists():
        return 0, 0.0
    steps, seconds = load_file(folder / CHECKPOINT)["progress"].tolist()
    return int(steps), seconds


def load_checkpoint(network: Network, folder: Path) -> None:
    state = load_file(folder / CHECKPOINT)
    del state["progress"]
    network.load_state_dict(state)
