"""Trains the default detector: three quick rounds on frozen features, and one with the backbone."""

from dataclasses import replace
from pathlib import Path

import torch

from qgis_panicle_plugin.cards.detector import FORMAT_VERSION, Architecture, DetectorCard
from qgis_panicle_plugin.detection.backbone import published_weights
from qgis_panicle_plugin.detection.detector import Detector
from qgis_panicle_plugin.detection.devices import choose_device
from qgis_panicle_plugin.detection.torch_runner import TorchRunner
from qgis_panicle_plugin.networks.network import Network
from qgis_panicle_plugin.training.batches import Crops, Examples, Schedule
from qgis_panicle_plugin.training.crops import Source
from qgis_panicle_plugin.training.encoded import EncodedCrop, EncodedCrops, Encoder
from qgis_panicle_plugin.training.trainer import LOSSES, Trainer, load_checkpoint

from .bounding import measure_bounds
from .material import Material
from .mix import GSD_MM, adapting_sources, closed_source, labelled_sources, relabelled_sources
from .relabelling import label_photos, label_plots

CARD = DetectorCard(
    format_version=FORMAT_VERSION,
    name="Panicle rice REU-YOLO on DINOv2",
    architecture=Architecture(width=0.5, pretrained=True),
    gsd_mm=GSD_MM,
    coarsest_mm=4,
    tile_px=1024,
    halo_px=48,
    threshold=0.1,
    overlap=0.35,
    containment=0.75,
    training_data=(),
    scores={},
)
FIRST_ROUND = Schedule(800, 0.012, 0.0001, seed=1, batch=4, crop_px=512)
SECOND_ROUND = Schedule(1300, 0.01, 0.0001, seed=2, batch=6, crop_px=512)
THIRD_ROUND = Schedule(1200, 0.01, 0.0001, seed=3, batch=6, crop_px=512)
# Half as many steps again count long panicles a fifth too high at another site.
FOURTH_ROUND = Schedule(1173, 0.003, 0.00106, seed=4, batch=3, crop_px=512)
FIRST_CROPS, SECOND_CROPS, THIRD_CROPS = 2400, 900, 150
THIRD_COUNT_GAIN, FOURTH_COUNT_GAIN = 0.6, 0.3
# A backbone that has learnt rice does with coarser pixels, and sees more around each panicle.
FOURTH_GSD_MM = 1.75


class Rounds:
    """`work` keeps the features and the checkpoints, from which an interrupted run goes on."""

    def __init__(self, data: Path, work: Path) -> None:
        self.material, self.work, self.device = Material(data), work, choose_device("auto")

    def train(self) -> Network:
        labelled = labelled_sources(self.material)
        network = self.on_frozen_features(labelled)
        sources = labelled + adapting_sources(self.material, self.relabelled(network))
        sources = [replace(s, coarsening=s.coarsening * GSD_MM / FOURTH_GSD_MM) for s in sources]
        crops, network.count_gain = Crops(sources, FOURTH_ROUND, FOURTH_GSD_MM), FOURTH_COUNT_GAIN
        self.round("round-4", network, crops)
        measure_bounds(network.cpu(), crops)
        return network

    def on_frozen_features(self, labelled: list[Source]) -> Network:
        crops = self.encoded(Crops(labelled, FIRST_ROUND, GSD_MM), FIRST_CROPS)
        self.round("round-1", self.new_network(), EncodedCrops(crops, FIRST_ROUND))
        neighbours = [replace(each, weight=each.weight / 14) for each in labelled]
        sources = self.relabelled(self.saved("round-1")) + neighbours
        crops += self.encoded(Crops(sources, SECOND_ROUND, GSD_MM), SECOND_CROPS)
        self.round("round-2", self.saved("round-1"), EncodedCrops(crops, SECOND_ROUND))
        closed = Crops([closed_source(self.material)], THIRD_ROUND, GSD_MM)
        crops += self.encoded(closed, THIRD_CROPS)
        network = self.saved("round-1")
        network.count_gain = THIRD_COUNT_GAIN
        self.round("round-3", network, EncodedCrops(crops, THIRD_ROUND))
        return self.averaged()

    def averaged(self) -> Network:
        """The mean of the rounds' weights. Each alone does less well at other sites."""
        networks = [self.saved(f"round-{number}") for number in (1, 2, 3)]
        for values in zip(*(each.state_dict().values() for each in networks), strict=True):
            values[0].copy_(sum(values) / len(values))
        return networks[0]

    def saved(self, name: str) -> Network:
        network = self.new_network()
        load_checkpoint(network, self.work / name)
        return network

    def new_network(self) -> Network:
        torch.manual_seed(0)
        return Network(CARD.architecture, published_weights())

    def encoded(self, crops: Crops, count: int) -> list[EncodedCrop]:
        print(f"Encoding {count:,} crops", flush=True)
        encode = Encoder(self.new_network(), self.work / "features", self.device)
        return [encode(crops.crop(number)) for number in range(count)]

    def relabelled(self, teacher: Network) -> list[Source]:
        print("Labelling the whole photos and the plots", flush=True)
        network = teacher.to(self.device)
        plots = label_plots(network, self.material.season)
        detector = Detector(CARD, TorchRunner(network, self.device, half=False, batch=1))
        photos = label_photos(detector, self.material.photos)
        return relabelled_sources(self.material, photos, plots)

    def round(self, name: str, network: Network, crops: Examples) -> None:
        print(f"Training: losses are in {self.work / name / LOSSES}", flush=True)
        Trainer(network, crops, self.work / name, self.device).finish()
