"""The shipped weights through SAHI, ultralytics and torch: sahi_peer.py ORTHO OUT.gpkg"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import rasterio
import shapely
import torch
from affine import Affine
from pyproj import CRS

from qgis_panicle_plugin import shipped
from qgis_panicle_plugin.detection.detector import DetectorFile
from qgis_panicle_plugin.layers.layer import Layer
from qgis_panicle_plugin.layers.writing import write_layer
from qgis_panicle_plugin.networks.onnx_file import load_network
from qgis_panicle_plugin.options import DetectionOptions

# isort: split
from sahi import AutoDetectionModel
from sahi.predict import get_sliced_prediction

card = DetectorFile(DetectionOptions(device="cpu")).card
network = load_network(shipped.DETECTOR.read_bytes(), card.architecture).eval()
network.names, network.yaml = {0: "panicle"}, {"channels": 3}
threads = torch.get_num_threads()
with tempfile.TemporaryDirectory() as folder:
    # ultralytics loads a network only from its own pickle.
    checkpoint = Path(folder) / "same-weights.pt"
    torch.save({"model": network, "train_args": {"task": "detect"}}, checkpoint)
    model = AutoDetectionModel.from_pretrained(
        "ultralytics", str(checkpoint), confidence_threshold=card.threshold, device="cpu"
    )
model.model.overrides.update(max_det=10_000, iou=card.overlap, imgsz=640)
# The first call holds a core back; give it again, so that both sides have the whole machine.
model.perform_inference(np.zeros((640, 640, 3), np.uint8))
torch.set_num_threads(threads)

with rasterio.open(sys.argv[1]) as raster:
    step = card.gsd_mm / 1000 / raster.res[0]
    shape = 3, round(raster.height / step), round(raster.width / step)
    image = raster.read(out_shape=shape, resampling=rasterio.enums.Resampling.average)
    transform, crs = raster.transform @ Affine.scale(step), CRS(raster.crs)
result = get_sliced_prediction(
    np.ascontiguousarray(image.transpose(1, 2, 0)),
    model,
    slice_height=640,
    slice_width=640,
    perform_standard_pred=False,
    verbose=0,
)
found = result.object_prediction_list
centres = np.array([each.bbox.to_xyxy() for each in found]).reshape(-1, 2, 2).mean(1)
table = pa.table({"score": [each.score.value for each in found]})
write_layer(
    Layer("panicles", table, shapely.points(*transform @ tuple(centres.T)), crs), Path(sys.argv[2])
)
