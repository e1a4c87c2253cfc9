"""Times `panicle detect` beside its peers, all with the same weights: speed.py DATA WORK

SAHI must be installed. The method is in docs/performance.md.
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pyogrio.raw
import rasterio
import shapely
import torch
import yaml
from harness import EAST, NORTH, PANICLE, measure, write_mosaic

from qgis_panicle_plugin.arrays import Floats
from qgis_panicle_plugin.detection.boxes import centres, overlaps
from qgis_panicle_plugin.detection.detector import Detector, DetectorFile
from qgis_panicle_plugin.detection.offline_openvino import ov
from qgis_panicle_plugin.detection.sweep import search
from qgis_panicle_plugin.imagery.orthomosaic import open_orthomosaic
from qgis_panicle_plugin.options.detection import DetectionOptions
from qgis_panicle_plugin.options.imagery import ImageryOptions
from qgis_panicle_plugin.shipped import DETECTOR, SMALL_DETECTOR

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("work", type=Path)
parser.add_argument("--side-m", type=float, default=16)
parser.add_argument("--detector", type=Path, default=DETECTOR)
parser.add_argument("--device", default="cpu", choices=("cpu", "cuda"))
arguments = parser.parse_args()
work, device = arguments.work, arguments.device
work.mkdir(parents=True, exist_ok=True)
ortho = work / f"mosaic-{arguments.side_m:g}.tif"
write_mosaic(arguments.data, ortho, arguments.side_m, arguments.side_m)
options = DetectionOptions(str(arguments.detector), device=device)
file = DetectorFile(options)
card = file.card
# One pass of this size has no seams. Counts are compared in all of it but its edge.
WHOLE_PX, EDGE_PX = 3072, 128
# The backbone would pad YOLO's usual 640 to whole windows, at SAHI's cost.
SLICE_PX = 512 if card.pretrained else 640


def at_tile(tile_px: int, halo_px: int = card.halo_px) -> Detector:
    file.card = replace(card, tile_px=tile_px, halo_px=halo_px)
    detector = file.load()
    detector.runner.batch = 1
    return detector


def in_window(xy: Floats) -> int:
    return int(((xy > EDGE_PX) & (xy < WHOLE_PX - EDGE_PX)).all(1).sum())


def peers() -> dict[str, Path]:
    (work / "card.json").write_bytes(msgspec.json.encode(replace(card, tile_px=SLICE_PX)))
    network = file.network().eval()
    network.names, network.yaml = {0: "panicle"}, {"channels": 3}
    # ultralytics loads a network only from its own pickle.
    torch.save({"model": network, "train_args": {"task": "detect"}}, work / "same.pt")
    models = {"SAHI, ultralytics and torch": work / "same.pt"}
    if device == "cpu":
        models["SAHI, ultralytics and OpenVINO"] = folder = work / "same_openvino_model"
        model = file.graph().clone()
        model.reshape([1, 3, SLICE_PX, SLICE_PX])
        ov.save_model(model, folder / "same.xml", compress_to_fp16=False)
        facts = {"task": "detect", "stride": 32, "batch": 1, "imgsz": [SLICE_PX] * 2}
        (folder / "metadata.yaml").write_text(yaml.dump(facts | {"names": network.names}))
    return models


def network_seconds(megapixels: float) -> float:
    """On this many pixels of real tiles, with suppression left nothing to do."""
    runner = DetectorFile(options).load().runner
    tiles = np.stack([whole.image[: card.tile_px, : card.tile_px]] * runner.batch)
    with ThreadPoolExecutor(runner.workers) as pool:
        for calls in (runner.workers, 10 * runner.workers):
            start = time.perf_counter()
            list(pool.map(lambda _: runner(tiles, 0.999, 0.5), range(calls)))
    return (time.perf_counter() - start) * megapixels / (calls * tiles.size / 3e6)


def decoding_seconds() -> float:
    """Every block once, shared among all cores."""
    with rasterio.open(ortho, num_threads="all_cpus") as raster:
        start = time.perf_counter()
        for top in range(0, raster.height, 512):
            raster.read(window=((top, min(top + 512, raster.height)), (0, raster.width)))
    return time.perf_counter() - start


with open_orthomosaic(str(ortho), ImageryOptions(), card.gsd_mm, np.inf) as mosaic:
    [whole] = mosaic.read(0, [0], WHOLE_PX)
    expected = in_window(centres(at_tile(WHOLE_PX).find(whole.image[None])[0]))
    # The RFYOLO paper keeps each tile's boxes, but for one of any two with an IoU over 0.9.
    small = at_tile(512, 32)
    tiles = small.card.tiling.cover((WHOLE_PX, WHOLE_PX))
    boxes = np.vstack([scan.boxes for scan in search(mosaic, small, tiles)])
    first, second, _ = overlaps(boxes, boxes, 0.9)
    merged = in_window(centres(np.delete(boxes, second[first < second], 0)))
    megapixels = np.prod(mosaic.grid.size) / 1e6
    tiled = len(card.tiling.cover(mosaic.grid.size_px)) * card.tile_px**2 / 1e6

output = work / "panicles.gpkg"


def panicle(detector: Path) -> tuple[object, ...]:
    return *PANICLE, "detect", ortho, "-o", output, "--device", device, "--detector", detector


commands = {
    "Panicle": panicle(arguments.detector),
    "With the small detector": panicle(SMALL_DETECTOR),
}
for path in (arguments.detector, SMALL_DETECTOR):
    DetectorFile(replace(options, detector=str(path))).load()  # Compiles it.
for name, weights in peers().items():
    commands[name] = Path(__file__).with_name("sahi_peer.py"), ortho, output, weights, device
print(f"{megapixels:.0f} megapixels at {card.gsd_mm} mm; {expected:,} panicles in the window.")
print("| | Time | Memory | Against Panicle | Panicles | Seam error |\n|---|---|---|---|---|---|")
ours = None
for name, command in commands.items():
    output.unlink(missing_ok=True)
    cost = measure(*command)
    ours = ours or cost.seconds
    xy = shapely.get_coordinates(shapely.from_wkb(pyogrio.raw.read(output, columns=[])[2]))
    error = in_window((xy - (EAST, NORTH)) * (1000, -1000) / card.gsd_mm) / expected - 1
    print(
        f"| {name} | {cost} | {cost.seconds / ours:.2f}× | {len(xy):,} | {error:+.1%} |", flush=True
    )
print(f"| RFYOLO's merge | | | | | {merged / expected - 1:+.1%} |")
network, decoding = network_seconds(megapixels), decoding_seconds()
print(f"The limit: {network:.1f} s of network ({megapixels / network:.0f} megapixels/s) and")
print(f"{decoding:.1f} s of decoding. Panicle takes {ours / (network + decoding):.2f} times that,")
print(
    f"or {ours / (network * tiled / megapixels + decoding):.2f} with the network run on halos too."
)
