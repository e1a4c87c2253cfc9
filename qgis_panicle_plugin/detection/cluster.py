"""Searches tiles on the workers of a Dask cluster, each of which reads the raster itself."""

import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from itertools import batched
from pathlib import Path
from typing import Any

from ..cards.detector import DetectorCard
from ..errors import PanicleError
from ..imagery.orthomosaic import Orthomosaic, open_orthomosaic
from ..imagery.tiles import Tile
from ..options.detection import DetectionOptions
from ..options.imagery import ImageryOptions
from .detector import Detector, DetectorFile
from .journal import Search
from .sweep import TileScan, ahead, search

TASK_TILES = 16
CONNECT_S, WITHOUT_WORKERS_S = 10, 60
_loaded: dict[str, Detector] = {}


@dataclass(frozen=True)
class _Order:
    """All that a worker needs. `copy` tells its Panicle and its raster from different ones."""

    ortho: str
    imagery: ImageryOptions
    detection: DetectionOptions
    card: DetectorCard
    content: bytes
    run: str
    copy: object


@contextmanager
def cluster_search(
    address: str, mosaic: Orthomosaic, imagery: ImageryOptions, file: DetectorFile
) -> Iterator[tuple[Search, str]]:
    """Gives the search, and the names of the workers' devices."""
    try:
        import distributed
    except ImportError as error:
        raise PanicleError(
            "--scheduler needs Dask. Install the engine with its cluster extra."
        ) from error
    try:
        client = distributed.Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PanicleError(
            f"No Dask scheduler answers at {address}. Start one, or check its address."
        ) from error

    def result(future: Any) -> Any:
        deadline = time.monotonic() + WITHOUT_WORKERS_S
        # In short waits, so that a cancel is heard.
        while time.monotonic() < deadline:
            try:
                with suppress(TimeoutError):
                    return future.result(timeout=0.25)
                if client.nthreads():
                    deadline = time.monotonic() + WITHOUT_WORKERS_S
            except (distributed.KilledWorker, distributed.CancelledError) as error:
                raise PanicleError(
                    f"The cluster at {address} failed ({error}). Mend it, and run this again."
                ) from error
        raise PanicleError(
            f"The cluster at {address} has no workers. Start some, and run this again."
        )

    def search_there(tiles: Sequence[Tile]) -> Iterator[TileScan]:
        slots = sum(client.nthreads().values())
        size = max(1, min(TASK_TILES, len(tiles) // (4 * slots + 1)))
        started = ahead(
            batched(tiles, size), lambda part: client.submit(_search, order, part), 3 * slots + 1
        )
        for future in started:
            yield from result(future)

    with client:
        path = str(Path(mosaic.name).resolve()) if Path(mosaic.name).exists() else mosaic.name
        fields = path, imagery, file.options, file.card, file.content, client.id, _copy(mosaic)
        # As a task rather than scattered data, so that it outlives the worker that holds it.
        with warnings.catch_warnings(action="ignore"):
            order = client.submit(_Order, *fields, pure=False)
        result(order)
        devices = [
            client.submit(_device, order, workers=[worker], allow_other_workers=True, pure=False)
            for worker in client.nthreads()
        ]
        yield search_there, ", ".join(sorted(set(map(result, devices))))


def _copy(mosaic: Orthomosaic) -> object:
    sizes = [path.stat().st_size for path in map(Path, mosaic.files) if path.exists()]
    return version("qgis-panicle-plugin"), mosaic.grid.size, sizes


def _detector(order: _Order) -> Detector:
    if order.run not in _loaded:
        file = DetectorFile(order.detection, order.content)
        file.card = order.card
        _loaded.clear()
        _loaded[order.run] = file.load()
    return _loaded[order.run]


def _device(order: _Order) -> str:
    return _detector(order).runner.device


def _search(order: _Order, tiles: Sequence[Tile]) -> list[TileScan]:
    card = order.card
    with open_orthomosaic(order.ortho, order.imagery, card.gsd_mm, card.coarsest_mm) as mosaic:
        if _copy(mosaic) != order.copy:
            raise PanicleError(
                f"A worker has another version of Panicle, or of {order.ortho}. Give every "
                "machine the same of both."
            )
        return list(search(mosaic, _detector(order), tiles))
