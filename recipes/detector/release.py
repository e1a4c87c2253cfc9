"""Makes the default detector's file from trained weights: its threshold, limits and credits."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from qgis_panicle_plugin.arrays import Floats
from qgis_panicle_plugin.cards.detector import DetectorCard
from qgis_panicle_plugin.detection.detector import DetectorFile
from qgis_panicle_plugin.networks.count_loss import CONTAINMENT, OVERLAP
from qgis_panicle_plugin.networks.network import Network
from qgis_panicle_plugin.networks.onnx_file import export_network, save_detector
from qgis_panicle_plugin.options.detection import DetectionOptions

from .. import credits, scoring
from ..model_labels import read_views
from .rounds import CARD

THRESHOLDS = np.arange(0.2, 0.7, 0.01).round(2)
# Chosen on the validation pictures. The scale need not be that of training, which varies.
GSD_MM = 1.95
EDGE_STRIP_MM = 12.0
MOST_COUNT_ERROR = 0.08
# From the table of benchmarks/limits.py.
COARSEST_MM, COARSEST_DETAIL_MM = 4.5, 5.4
TRAINING_DATA = (
    credits.BACKBONE,
    *credits.RICE,
    *credits.SITES,
    "All boxes on rice are model-labelled",
    credits.WHEAT,
    credits.NOT_RICE,
    "Simulated canopies drawn by Panicle, and real panicles pasted among other sites' leaves",
)


def release(network: Network, data: Path, path: Path) -> DetectorCard:
    """The threshold is the highest that counts the validation sites and views well enough.

    That leaves the fewest false panicles. If none does, it is the one whose worst count is best.
    """
    graph = export_network(network)
    draft = replace(CARD, gsd_mm=GSD_MM, overlap=OVERLAP, containment=CONTAINMENT)
    save_detector(graph, draft, path)
    detector = DetectorFile(DetectionOptions(detector=str(path), device="cpu")).load()
    unseen = scoring.unseen_sites(data)
    sites = {name: scoring.every_way(unseen[name]) for name in scoring.PAIRED_WITHIN_MM}
    at_sites = {name: scoring.detect_sites(detector, pictures) for name, pictures in sites.items()}
    views = read_views("validation")
    in_views = scoring.detect_views(detector, data, views)

    def agreements(threshold: float) -> dict[str, scoring.Agreement]:
        def kept(boxes: Floats) -> Floats:
            return boxes[boxes[:, 4] >= threshold]

        found = {file: kept(boxes) for file, boxes in in_views.items()}
        return {
            **{n: scoring.paired_centres(sites[n], list(map(kept, at_sites[n]))) for n in sites},
            **{n: scoring.agreement(own, found, 0.3) for n, own in scoring.by_set(views).items()},
        }

    def miss(threshold: float) -> float:
        return max(MOST_COUNT_ERROR, *(abs(a.count_error) for a in agreements(threshold).values()))

    threshold = min(THRESHOLDS[::-1], key=miss)
    chosen = agreements(threshold)
    card = replace(
        draft,
        threshold=float(threshold),
        edge_strip_mm=EDGE_STRIP_MM,
        coarsest_mm=COARSEST_MM,
        coarsest_detail_mm=COARSEST_DETAIL_MM,
        training_data=TRAINING_DATA,
        scores={
            f"validation_{name}_{score}": round(getattr(chosen[name], score), 3)
            for name in sites
            for score in ("f1", "count_error")
        },
    )
    save_detector(graph, card, path)
    return card
