"""Trains the default detector in three rounds. The first labels more pictures for the others."""

from pathlib import Path

import torch

from qgis_panicle_plugin.cards.detector import FORMAT_VERSION, Architecture, DetectorCard
from qgis_panicle_plugin.detection.backbone import published_weights
from qgis_panicle_plugin.detection.detector import Detector
from qgis_panicle_plugin.detection.devices import choose_device
from qgis_panicle_plugin.detection.torch_runner import TorchRunner
from qgis_panicle_plugin.networks.network import Network
from qgis_panicle_plugin.training.batches import Crops, Schedule
from qgis_panicle_plugin.training.crops import Source
from qgis_panicle_plugin.training.encoded import EncodedCrop, EncodedCrops, Encoder
from qgis_panicle_plugin.training.trainer import LOSSES, Trainer, load_checkpoint

from .bounding import measure_bounds
from .material import Material
from .mix import GSD_MM, closed_source, labelled_sources, relabelled_sources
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
FIRST_CROPS, SECOND_CROPS, THIRD_CROPS = 2400, 900, 150
THIRD_COUNT_GAIN = 0.6


class Rounds:
    """`work` keeps the features and the checkpoints, from which an interrupted run goes on."""

    def __init__(self, data: Path, work: Path) -> None:
        self.material, self.work, self.device = Material(data), work, choose_device("auto")

    def train(self) -> Network:
        labelled = Crops(labelled_sources(self.material), FIRST_ROUND, GSD_MM)
        crops = self.encoded(labelled, FIRST_CROPS)
        self.round("round-1", self.new_network(), crops, FIRST_ROUND)
        crops += self.encoded(Crops(self.relabelled("round-1"), SECOND_ROUND, GSD_MM), SECOND_CROPS)
        self.round("round-2", self.saved("round-1"), crops, SECOND_ROUND)
        closed = Crops([closed_source(self.material)], THIRD_ROUND, GSD_MM)
        network = self.saved("round-1")
        network.count_gain = THIRD_COUNT_GAIN
        self.round("round-3", network, crops + self.encoded(closed, THIRD_CROPS), THIRD_ROUND)
        network = self.averaged()
        measure_bounds(network, labelled)
        return network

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

    def relabelled(self, teacher: str) -> list[Source]:
        print("Labelling the whole photos and the plots", flush=True)
        network = self.saved(teacher).to(self.device)
        plots = label_plots(network, self.material.season)
        detector = Detector(CARD, TorchRunner(network, self.device, half=False, batch=1))
        photos = label_photos(detector, self.material.photos)
        return relabelled_sources(self.material, photos, plots)

    def round(
        self, name: str, network: Network, crops: list[EncodedCrop], schedule: Schedule
    ) -> None:
        print(f"Training: losses are in {self.work / name / LOSSES}", flush=True)
        Trainer(network, EncodedCrops(crops, schedule), self.work / name, self.device).finish()
