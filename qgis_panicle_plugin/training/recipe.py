"""Rebuilds the shipped detector: python -m qgis_panicle_plugin.training.recipe DATA WORK

DATA holds the public sets of docs/detector.md. WORK gets the checkpoints, from which an
interrupted run goes on, and at last rice-detector.onnx.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import torch

from ..detection.card import Architecture
from ..detection.devices import choose_device
from ..networks.network import Network
from .batches import Crops, Schedule
from .curriculum import Curriculum
from .release import release
from .self_labels import Teacher
from .trainer import LOSSES, Trainer, load_checkpoint, progress_of

GSD_MM = 2.5
FULL, HALF = 1.0, 0.5


@dataclass(frozen=True)
class Round:
    """Real pictures are labelled by rule at first, and later by the full-width network."""

    width: float
    schedule: Schedule
    pre_training: bool


ROUNDS = (
    Round(FULL, Schedule(1240, 0.012, 0.002, seed=1, batch=80), pre_training=True),
    Round(FULL, Schedule(880, 0.007, 0.0001, seed=2, batch=80), pre_training=True),
    Round(HALF, Schedule(2400, 0.014, 0.006, seed=3, batch=64, turns=2), pre_training=True),
    Round(HALF, Schedule(2400, 0.006, 0.0001, seed=4, batch=64, turns=2), pre_training=False),
)


def train_rounds(data: Path, work: Path, rounds: tuple[Round, ...]) -> Network:
    torch.manual_seed(0)
    device, curriculum = choose_device("auto"), Curriculum(data)
    networks = {width: Network(Architecture(width=width)) for width in (FULL, HALF)}
    relabel = False
    for number, step in enumerate(rounds, 1):
        network, folder = networks[step.width], work / f"round-{number}"
        if step.schedule.share_done(*progress_of(folder)) < 1:
            print(f"Round {number}: losses are in {folder / LOSSES}", flush=True)
            if relabel:
                curriculum.relabel(Teacher(networks[FULL].to(device), GSD_MM))
                relabel = False
            sources = curriculum.sources(step.pre_training)
            Trainer(network, Crops(sources, step.schedule, GSD_MM), folder, device).finish()
        load_checkpoint(network, folder)
        relabel |= step.width == FULL
    return network


if __name__ == "__main__":
    data, work = map(Path, sys.argv[1:])
    print(release(train_rounds(data, work, ROUNDS), GSD_MM, data, work / "rice-detector.onnx"))
