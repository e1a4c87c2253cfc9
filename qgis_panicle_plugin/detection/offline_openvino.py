"""OpenVINO, imported so that it reports nothing and cannot hang."""

import sys

# OpenVINO's converter reports every import to Intel. With this entry, it is never imported.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino as ov  # noqa: E402
from openvino import opset13 as ops  # noqa: E402
from openvino import passes  # noqa: E402

__all__ = ["ops", "ov", "passes"]

# The first call fills a table, and hangs for good if two threads make it at once.
ov.Type.f32.to_dtype()
