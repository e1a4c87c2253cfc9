"""Refuses pixels that GDAL finds damaged.

GDAL only warns of a damaged JPEG block and paints it grey, which would pass for imagery. rasterio
hands the warning to a logger, where we listen in before any level or filter can silence it.
"""

import logging
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from rasterio.errors import RasterioIOError
from rasterio.io import DatasetReader, MemoryFile
from rasterio.windows import Window

from .jpeg_header import mended_jpeg

_DAMAGE = re.compile("corrupt|premature end", re.IGNORECASE)
# Some cameras and editors leave spare bytes in the header. Only before the markers D0 to D9, which
# end a run of pixels, do they mean that the decoder has lost its place.
_SPARE_BYTES = re.compile("extraneous bytes before marker 0x(?!d[0-9])")
_reading = threading.local()


@contextmanager
def refusing_damage() -> Iterator[None]:
    """Raises `RasterioIOError` at the end, if GDAL has warned this thread of damage meanwhile."""
    _listen_to_gdal()
    warnings: list[str] = []
    _reading.warnings = warnings
    try:
        yield
    finally:
        _reading.warnings = None
    for warning in warnings:
        if _DAMAGE.search(warning) and not _SPARE_BYTES.search(warning):
            raise RasterioIOError(warning)


def read_past_odd_headers(raster: DatasetReader) -> dict[str, str]:
    """Gives the raster's tags, after decoding a mended copy of each JPEG with an odd header.

    Within `refusing_damage`, that shows the damage which the warning about the header would hide.
    """
    tags: dict[str, str] = raster.tags()
    for path in filter(Path.is_file, map(Path, raster.files)):
        if mended := mended_jpeg(path):
            with MemoryFile(mended) as file, file.open() as copy:
                # A JPEG is decoded from the top, so its last row takes all the others.
                copy.read(1, window=Window(0, copy.height - 1, 1, 1))
                if raster.driver == "JPEG":
                    tags = copy.tags() | tags
    return tags


@cache
def _listen_to_gdal() -> None:
    for name in ("rasterio._err", "rasterio._env"):
        logger = logging.getLogger(name)
        logger.log = _overheard(logger.log)  # type: ignore[method-assign]


def _overheard(log: Callable[..., None]) -> Callable[..., None]:
    def note_and_log(level: int, message: object, *values: object, **keywords: Any) -> None:
        warnings = getattr(_reading, "warnings", None)
        if warnings is not None and level >= logging.WARNING:
            warnings.append(str(message) % values if values else str(message))
        log(level, message, *values, **keywords)

    return note_and_log
