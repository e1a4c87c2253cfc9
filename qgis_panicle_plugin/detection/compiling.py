"""Compiles networks for the CPU, and keeps them, since that takes longer than a small job does."""

import os
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress

from ..unfinished import cache_folder
from .offline_openvino import ov

MOST_STREAMS = 4
KEPT_DAYS = 60


class Compiler:
    """With the `digest` of a detector's file, its compiled networks are kept for the next run."""

    def __init__(self, reduced_precision: bool, digest: str | None) -> None:
        self.core, self._digest, self._building = ov.Core(), digest, threading.Lock()
        self.processor = self._fact("FULL_DEVICE_NAME").strip()
        # It is the default only where it is fast. ARM's, float16, would round coordinates.
        has_bf16 = self._fact("INFERENCE_PRECISION_HINT") == ov.Type.bf16
        self.precision = "bf16" if has_bf16 and reduced_precision else "f32"
        self.streams = min(MOST_STREAMS, self._fact("RANGE_FOR_STREAMS")[1])
        self._settings = {
            "PERFORMANCE_HINT": "THROUGHPUT",
            "NUM_STREAMS": self.streams,
            "INFERENCE_PRECISION_HINT": self.precision,
            "ENABLE_CPU_PINNING": False,
        }

    def _fact(self, name: str) -> ov.OVAny:
        return self.core.get_property("CPU", name)

    def _compile(self, build: Callable[[], ov.Model]) -> ov.CompiledModel:
        with self._building:
            return self.core.compile_model(build(), "CPU", self._settings)

    def __call__(self, name: str, build: Callable[[], ov.Model]) -> ov.CompiledModel:
        """`name` tells apart all that is built from one file. Threads may load several at once."""
        if not self._digest:
            return self._compile(build)
        facts = self._digest, name, ov.get_version(), self.processor, self._settings
        path = cache_folder("compiled", KEPT_DAYS, [], *facts) / "network"
        # The cache may be empty, damaged, read-only or full.
        with suppress(OSError, RuntimeError, ValueError):
            checksum, kept = path.read_bytes().split(b"\n", 1)
            if checksum == _checksum(kept):
                return self.core.import_model(kept, "CPU", self._settings)
        compiled = self._compile(build)
        partial = path.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                content = compiled.export_model().getvalue()
                partial.write_bytes(_checksum(content) + b"\n" + content)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
        return compiled


def _checksum(content: bytes) -> bytes:
    """OpenVINO would load damaged weights, and count wrongly with them."""
    return b"%d" % zlib.crc32(content)
