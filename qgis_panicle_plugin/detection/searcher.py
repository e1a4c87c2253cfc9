"""Searches tiles on this machine or on a cluster, and notes them so that a run can resume."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial

from ..imagery.orthomosaic import Orthomosaic
from ..imagery.tiles import Tile
from ..options.detection import ClusterOptions
from ..options.imagery import ImageryOptions
from ..progress import log, track
from .detector import DetectorFile
from .forecast import Shortcuts, with_forecast
from .journal import Journal, Search
from .sweep import TileScan, search


@dataclass
class Searcher:
    """A long search says how long it will take, and names any `shortcuts`."""

    mosaic: Orthomosaic
    imagery: ImageryOptions
    cluster: ClusterOptions
    shortcuts: Callable[[], Shortcuts] = dict

    @contextmanager
    def scanning(
        self, file: DetectorFile, tiles: Sequence[Tile], label: str = "Detecting"
    ) -> Iterator[tuple[Iterator[TileScan], str]]:
        """Gives the tiles' scans, in order and halos included, and the name of the device."""
        with self._start(file) as (search_tiles, device):
            log.info("Device: %s", device)
            journal = Journal(self.mosaic, self.imagery, file.content, file.card, device)

            def search_timed(left: Sequence[Tile]) -> Iterator[TileScan]:
                return with_forecast(
                    search_tiles(left), label, len(left), len(tiles), self.shortcuts
                )

            with closing(journal.resume(tiles, search_timed)) as scans:
                yield track(scans, len(tiles), label, "tile"), device

    def _start(self, file: DetectorFile) -> AbstractContextManager[tuple[Search, str]]:
        if self.cluster.scheduler:
            from .cluster import cluster_search

            return cluster_search(self.cluster.scheduler, self.mosaic, self.imagery, file)
        detector = file.load()
        return nullcontext((partial(search, self.mosaic, detector), detector.runner.device))
