"""The shipped weights through SAHI and ultralytics: sahi_peer.py ORTHO OUT.gpkg MODEL DEVICE

It is written as a user of SAHI would write it, with its default merge and overlap.
"""

import json
import os
import sys
from pathlib import Path

os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false", OMP_NUM_THREADS=str(os.cpu_count()))
sys.modules["openvino.tools.ovc"] = None  # Its telemetry.

import numpy as np
import pyogrio.raw
import rasterio
import shapely
import torch
from affine import Affine
from sahi import AutoDetectionModel
from sahi.predict import get_sliced_prediction

ortho, output, weights, device = sys.argv[1:]
card = json.loads(Path(weights).with_name("card.json").read_text())
side = card["tile_px"]
model = AutoDetectionModel.from_pretrained(
    "ultralytics", weights, confidence_threshold=card["threshold"], device=device
)
model.model.overrides.update(max_det=10_000, iou=card["overlap"], imgsz=side)
# The first call holds a core back; give it again, so that both sides have the whole machine.
model.perform_inference(np.zeros((side, side, 3), np.uint8))
torch.set_num_threads(min(8, os.cpu_count()))

with rasterio.open(ortho) as raster:
    step = card["gsd_mm"] / 1000 / raster.res[0]
    shape = 3, round(raster.height / step), round(raster.width / step)
    image = raster.read(out_shape=shape, resampling=rasterio.enums.Resampling.average)
    transform, crs = raster.transform @ Affine.scale(step), raster.crs.to_wkt()
found = get_sliced_prediction(
    np.ascontiguousarray(image.transpose(1, 2, 0)),
    model,
    slice_height=side,
    slice_width=side,
    perform_standard_pred=False,
    verbose=0,
).object_prediction_list
centres = np.array([each.bbox.to_xyxy() for each in found]).reshape(-1, 2, 2).mean(1)
points = shapely.to_wkb(shapely.points(*transform @ tuple(centres.T)))
scores = np.array([each.score.value for each in found])
pyogrio.raw.write(output, points, [scores], ["score"], geometry_type="Point", crs=crs)
