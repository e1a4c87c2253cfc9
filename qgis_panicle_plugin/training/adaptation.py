"""Trains a detector on a user's labels, from the shipped one or from nothing."""

import math
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..cards.detector import (
    FORMAT_VERSION,
    NETWORKS,
    USUAL_EDGE_STRIP_MM,
    WINDOW_PX,
    Architecture,
    DetectorCard,
)
from ..detection.detector import DetectorFile
from ..detection.devices import DEVICE_FAULTS, DeviceLost, first_sentence, on_a_working_device
from ..errors import PanicleError
from ..labels.view import LabelledView
from ..networks.network import Network
from ..options.training import TrainingOptions
from ..progress import log, meter
from ..unfinished import discard_when_done, unfinished_folder
from . import simulated
from .batches import Crops, Schedule
from .crops import Source
from .encoded import EncodedCrop, EncodedCrops, Encoder
from .trainer import LOSSES, Trainer, progress_of
from .user_scenes import scenes_of, working_scale

USUAL_GSD_MM = 2.5
# Beyond this, fine-tuning only learns its few labels by heart.
FINE_TUNING_STEPS = 3000
# The shortest, best and longest typical length of a label, in pixels, for each kind of network.
LENGTHS_PX, PRETRAINED_LENGTHS_PX = (14, 32, 72), (24, 56, 160)
# A crop's frozen features take 0.8 MB, and as long to work out as four showings of them take.
MOST_ENCODED, LEAST_PASSES, ENCODING_SHARE = 2500, 4, 0.45
SWITCHES = ("block", "pyramid", "neck", "box_loss")


def design_of(options: TrainingOptions) -> Architecture | None:
    """The architecture of the new network that the options ask for, or None to fine-tune."""
    changes: dict[str, Any] = {
        k: v for k, v in asdict(options).items() if k in SWITCHES and v != "usual"
    }
    if options.pooling == "global":
        changes["local_context"] = False
    if options.network != "fine_tune":
        return replace(NETWORKS[options.network], width=options.width, **changes)
    if changes or options.width != TrainingOptions.width:
        raise PanicleError(
            "Fine-tuning keeps the detector's own width and blocks. To change them, choose a "
            "--network to train afresh."
        )
    return None


def adapt(
    base: DetectorFile, views: Sequence[LabelledView], options: TrainingOptions, losses: Path
) -> tuple[Network, DetectorCard]:
    """Trains a network on the views, and writes the course of its losses to `losses`.

    Its card still has the threshold of `base`. If a GPU that was not asked for by name fails
    before the first checkpoint, the CPU starts again.
    """
    return on_a_working_device(
        options.device,
        "train the network",
        lambda device: _adapt_on(device, base, views, options, losses),
    )


def _adapt_on(
    device: str,
    base: DetectorFile,
    views: Sequence[LabelledView],
    options: TrainingOptions,
    losses: Path,
) -> tuple[Network, DetectorCard]:
    design = design_of(options)
    torch.manual_seed(0)
    network = Network(design) if design else base.network()
    pretrained = network.design.pretrained
    usual_mm = base.card.gsd_mm if pretrained == base.card.pretrained else None
    lengths_px = PRETRAINED_LENGTHS_PX if pretrained else LENGTHS_PX
    gsd_mm, coarsest_mm = working_scale(views, usual_mm or USUAL_GSD_MM, lengths_px)
    gsd_mm = options.detector_gsd_mm or gsd_mm
    log.info("Training on %s at %g mm.", device, gsd_mm)
    scenes = scenes_of(views, gsd_mm)
    sources = [Source(scenes, 1, (0.7, 1.4)), *([] if design else _reminders(gsd_mm))]
    schedule = _schedule(options, design is None, pretrained, device)
    labels = (part for scene in scenes for part in (scene.image, scene.mask, scene.panicles))
    folder = unfinished_folder([], base.content, options, device, *(a.ravel().data for a in labels))
    steps, seconds = progress_of(folder)
    if steps:
        log.info("Resuming after %d steps and %.1f minutes.", steps, seconds / 60)
    with _explaining_gpu_faults(device, folder):
        fresh = Crops(sources, schedule, gsd_mm)
        crops = _encoded(fresh, network, folder, device) if pretrained else fresh
        with meter(100, "Training", "%") as report:
            Trainer(network, crops, folder, device, lambda share: report(100 * share)).finish()
    shutil.copy(folder / LOSSES, losses)
    discard_when_done(folder)
    count = sum(len(view.boxes) for view in views)
    inherited = () if design else base.card.training_data
    coarsest_mm = min(100, round(max(coarsest_mm, (3 if pretrained else 1.6) * gsd_mm), 2))
    limit_mm = base.card.coarsest_detail_mm
    return network, replace(
        base.card,
        format_version=FORMAT_VERSION,
        rescorings=(),
        architecture=network.design,
        gsd_mm=gsd_mm,
        coarsest_mm=coarsest_mm,
        coarsest_detail_mm=limit_mm and min(100, round(max(limit_mm, 1.25 * coarsest_mm), 2)),
        tile_px=base.card.tile_px if pretrained else 1024,
        edge_strip_mm=USUAL_EDGE_STRIP_MM if design else base.card.edge_strip_mm,
        halo_px=base.card.halo_px if pretrained else 64,
        training_data=(
            *inherited,
            f"{count:,} labels of the user's, in {len(views)} pictures or areas",
        ),
    )


@contextmanager
def _explaining_gpu_faults(device: str, folder: Path) -> Iterator[None]:
    """Tells a GPU that never got going from one whose work in `folder` is worth resuming."""
    try:
        yield
    except DEVICE_FAULTS as error:
        if device == "cpu":
            raise
        if not progress_of(folder)[0]:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        raise DeviceLost(
            f"{device} failed while training ({first_sentence(error)}). Run the same job again, "
            "which goes on from its last checkpoint, or run it with --device cpu."
        ) from error


def _schedule(
    options: TrainingOptions, fine_tuning: bool, pretrained: bool, device: str
) -> Schedule:
    steps = options.steps or (FINE_TUNING_STEPS if fine_tuning else 10**7)
    rate = 0.003 if fine_tuning else 0.012
    if pretrained:
        return Schedule(steps, rate, 0.0001, 0, 8, WINDOW_PX, options.minutes)
    batch, crop_px, turns = (8, 224, 1) if device == "cpu" else (16, 320 if fine_tuning else 384, 2)
    return Schedule(steps, rate, 0.0001, 0, batch, crop_px, options.minutes, turns)


def _encoded(crops: Crops, network: Network, folder: Path, device: str) -> EncodedCrops:
    """Spends a share of the schedule's time on the features of crops, and leaves it the rest."""
    plan, features = crops.schedule, folder / "features"
    most = min(MOST_ENCODED, math.ceil(plan.steps * plan.batch / LEAST_PASSES))
    seconds = ENCODING_SHARE * plan.minutes * 60
    if progress_of(folder)[0]:
        most, seconds = max(1, len(list(features.glob("*.npz")))), math.inf
    encode, started = Encoder(network, features, device), time.monotonic()
    encoded: list[EncodedCrop] = []
    with meter(100, "Preparing crops", "%") as report:
        done = 0.0
        while done < 1:
            encoded.append(encode(crops.crop(len(encoded))))
            done = max(len(encoded) / most, (time.monotonic() - started) / seconds)
            report(100 * min(1, done))
    return EncodedCrops(encoded, replace(plan, minutes=(1 - ENCODING_SHARE) * plan.minutes))


def _reminders(gsd_mm: float) -> list[Source]:
    """Simulated rice and bare ground to mix in, lest a few labels make the detector forget them."""
    rng = np.random.default_rng(0)
    draws = (simulated.simulated_canopy, 0.08), (simulated.bare_ground, 0.03)
    return [
        Source([replace(draw(rng), gsd_mm=0.8 * gsd_mm) for _ in range(24)], weight)
        for draw, weight in draws
    ]
