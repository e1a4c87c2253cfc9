"""Where the shipped models are."""

from pathlib import Path

_package = Path(__file__).resolve().parent
# A wheel carries them inside the package; a checkout and the plugin folder, beside it.
_models = _package / "models" if (_package / "models").is_dir() else _package.parent / "models"

DETECTOR = _models / "rice-detector.onnx"
SMALL_DETECTOR = _models / "rice-small.onnx"
YIELD_MODEL = _models / "rice-yield.json"
