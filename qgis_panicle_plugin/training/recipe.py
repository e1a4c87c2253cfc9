"""Rebuilds the shipped detector: python -m qgis_panicle_plugin.training.recipe DATA WORK

DATA holds rice-masks/ and rice-season/ (docs/detector.md). WORK gets the checkpoints, from which
an interrupted run goes on, and at last rice-detector.onnx.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from ..detection.card import Architecture
from ..detection.devices import choose_device
from ..networks.reu_yolo import REUYOLO
from . import first_labels, public_rice, simulated
from .boxed_scenes import view_scene
from .crops import Source
from .model_labels import read_views
from .self_labels import Teacher
from .trainer import Crops, Schedule, epochs_done, load_checkpoint, train

GSD_MM = 2.5
DESIGN = Architecture(width=0.5)


@dataclass(frozen=True)
class Round:
    """Real pictures are labelled by rule at first, and later by the last round's detector."""

    schedule: Schedule
    views_weight: float
    self_labelled: bool


ROUNDS = (
    Round(Schedule(15, 0.01, 0.006, seed=1), views_weight=0, self_labelled=False),
    Round(Schedule(22, 0.007, 0.003, seed=2), views_weight=0.22, self_labelled=False),
    Round(Schedule(22, 0.005, 0.0025, seed=3), views_weight=0.16, self_labelled=True),
    Round(Schedule(24, 0.003, 0.0001, seed=4), views_weight=0.14, self_labelled=True),
)


def sources(data: Path, step: Round, network: REUYOLO) -> list[Source]:
    rng = np.random.default_rng(step.schedule.seed)
    photos = [p for p in public_rice.masked_photos(data, "train") if not p.validation]
    season = [c for c in public_rice.season_crops(data, "train") if not c.validation]
    jointing = [c.image for c in season if c.stage == "jointing"]
    if step.self_labelled:
        teacher = Teacher(network, GSD_MM, rng)
        indica = [teacher.label_photo(photo) for photo in photos]
        japonica = [teacher.label_crop(crop) for crop in season if crop.stage != "jointing"]
    else:
        ripening = (crop for crop in season if crop.stage in ("milk", "dough"))
        indica = [first_labels.label_photo(photo, rng) for photo in photos]
        japonica = [s for crop in ripening if (s := first_labels.label_by_colour(crop, rng))]
    views = [view_scene(data, view, rng) for view in read_views("train")]
    leaves = [simulated.empty_scene(x, public_rice.SEASON_GSD_MM, sharp=False) for x in jointing]
    count = 25 * step.schedule.epochs
    return [
        Source([simulated.simulated_canopy(rng) for _ in range(count)], 0.4),
        Source([simulated.dressed_canopy(jointing, rng) for _ in range(count // 8)], 0.05),
        Source([simulated.bare_ground(rng) for _ in range(count // 10)], 0.03),
        Source(leaves, 0.07),
        Source(indica, 0.18),
        Source(japonica, 0.15 if step.self_labelled else 0.08),
        Source([view for view in views if view.sharp], step.views_weight * 0.65),
        Source([view for view in views if not view.sharp], step.views_weight * 0.35),
    ]


def main(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    network, device = REUYOLO(DESIGN), choose_device("auto")
    for number, step in enumerate(ROUNDS, 1):
        folder = work / f"round-{number}"
        if epochs_done(folder) < step.schedule.epochs:
            print(f"Round {number}: losses are in {folder / 'results.csv'}", flush=True)
            train(
                network, Crops(sources(data, step, network), step.schedule, GSD_MM), folder, device
            )
        load_checkpoint(network, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
