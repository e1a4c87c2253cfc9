"""The detection networks in torch; importing this package first keeps ultralytics offline."""

import os
from importlib import import_module

import PIL.Image
import torch
from platformdirs import user_cache_path

_settings = user_cache_path("panicle", appauthor=False) / "ultralytics"
_settings.mkdir(parents=True, exist_ok=True)
os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false", YOLO_CONFIG_DIR=str(_settings))
os.environ.setdefault("YOLO_VERBOSE", "false")
# ultralytics drops to one thread when this is unset.
os.environ.setdefault("OMP_NUM_THREADS", str(torch.get_num_threads()))

_open_picture = PIL.Image.open
import_module("ultralytics")
# Its replacement takes any unreadable picture for HEIF, and fails for want of a package.
PIL.Image.open = _open_picture
