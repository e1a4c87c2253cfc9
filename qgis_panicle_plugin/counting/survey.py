"""One pass over an orthomosaic, which gives its panicles and learns what ground it saw."""

import copy
import math
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import shapely
from affine import Affine

from ..arrays import Floats, Integers
from ..detection.boxes import centres, sides_cm
from ..detection.detector import DetectorFile
from ..detection.searcher import Searcher
from ..detection.sweep import TileScan, settle
from ..errors import PanicleError
from ..imagery.orthomosaic import Orthomosaic
from ..imagery.tiles import Tile, Tiling
from ..layers.layer import Layer, nullable
from ..options.counting import SamplingOptions
from ..plots.outlines import Plots
from ..progress import log
from ..results.panicles import ID, PLOT, PLOT_AREA, SCORE, SEARCHED, SIDES, Scope
from ..results.record import DetectorUsed, Search, SearchedGround
from .faint_boxes import MOST_KEPT, NO_BOXES, lowest_kept, pack_boxes
from .flight_date import flight_date
from .sampling import Sample, sample_tiling
from .seen_ground import SeenGround

# A panicle's id is its tile's number times this, plus its rank by score in that tile. So it is
# the same whichever plots are searched. A sample's cells take the upper half of the ranks.
IDS_PER_TILE = 100_000


@dataclass(frozen=True)
class Wanted:
    """The plots to search, with their `names`, and the share of each."""

    plots: Plots
    names: pa.Array
    sampling: SamplingOptions


class Survey:
    """Without `wanted` plots, it searches the whole raster."""

    def __init__(
        self, searcher: Searcher, file: DetectorFile, wanted: Wanted | None, as_boxes: bool = False
    ) -> None:
        self._searcher, self._file, self._wanted, self._as_boxes = searcher, file, wanted, as_boxes
        self._mosaic = mosaic = searcher.mosaic
        self._seen = SeenGround(mosaic, file.card)
        self._found, self._device = 0, ""
        self._faint: list[Floats] = [NO_BOXES]
        self._faint_count = 0
        self.sample, self._scope = None, Scope("all")
        self._areas_m2 = np.array([np.nan])
        if wanted:
            self._areas_m2 = mosaic.ground.areas_m2(wanted.plots.shapes)
            wanted.plots.require_overlap(mosaic.outline(), mosaic.name)
            cell_px = sample_tiling(file.card.tiling, max(mosaic.grid.pixel_mm)).core_px
            self.sample = Sample.draw(wanted.plots, self._seen.grid, cell_px, wanted.sampling)
            self._scope = Scope("sample" if self.sample else "plots", wanted.plots.buffer_m)

    def no_panicles(self) -> Layer:
        """A layer with the fields and CRS of the panicles."""
        return self._layer(NO_BOXES, sampled=False)

    def panicles(self) -> Generator[Layer]:
        """Runs the detector, and gives each panicle once, a tile at a time."""
        log.info("Orthomosaic: %s, with %.2f mm pixels", self._mosaic.name, self._pixel_mm)
        log.info("Detector: %s", self._file.card.describe())
        if not self._file.card.coarsest_detail_mm:
            log.warning("This detector cannot tell blurred or doubled imagery, and counts it too.")
        for sampled, boxes in ((False, self._in_full()), (True, self._in_sample())):
            for each in boxes:
                found = self._layer(each, sampled)
                self._found += found.table.num_rows
                yield found
        log.info("Found %s panicles.", f"{self._found:,}")

    @cached_property
    def searched_ground(self) -> SearchedGround:
        """What the finished survey saw. Refuses a raster that showed it nothing."""
        asked = None
        if self._wanted:
            shapes = self._wanted.plots.shapes
            asked = self.sample.searched_parts(shapes) if self.sample else shapes
        ground = self._seen.within(asked, bool(self.sample))
        if not shapely.from_wkb(ground.imaged).area:
            raise PanicleError(
                f"{self._mosaic.name} is masked or blank "
                f"{'in every plot' if self._wanted else 'throughout'}. Check its alpha band and "
                "nodata value, and that it shows this field."
            )
        return replace(
            ground,
            sample_cell_px=self.sample.cell_px if self.sample else None,
            faint=pack_boxes(np.vstack(self._faint)) if self._faint_count <= MOST_KEPT else None,
        )

    def search(self, dates: str | None) -> Search:
        """The record of the finished survey."""
        file, mosaic, wanted = self._file, self._mosaic, self._wanted
        options = file.options.with_whole_paths()
        return Search(
            ortho=_whole_path(mosaic),
            imagery=self._searcher.imagery,
            pixel_mm=self._pixel_mm,
            toned=mosaic.bands.deep,
            flown=flight_date(mosaic.name, mosaic.tags, dates),
            detector=DetectorUsed(
                file.card.describe(), file.digest, file.card.threshold, options, self._device
            ),
            buffer_m=self._scope.buffer_m,
            sampling=wanted.sampling if wanted else SamplingOptions(),
            found=self._found,
        )

    @property
    def to_map(self) -> Affine:
        """From the pixels that it searches in to the map."""
        return self._mosaic.grid.transform

    @property
    def _pixel_mm(self) -> float:
        return max(self._mosaic.pixel_mm)

    def _in_full(self) -> Iterator[Floats]:
        """The boxes of the ground that is searched whole, settled across the seams of tiles."""
        areas, tiling = None, self._file.card.tiling
        if self._wanted:
            shapes = self._wanted.plots.shapes
            areas = self._mosaic.to_pixels(shapes[~self.sample.sampled] if self.sample else shapes)
        if tiles := tiling.cover(self._mosaic.grid.size_px, areas):
            with self._scanning(tiling, tiles, sampled=False) as scans:
                yield from (scan.boxes for scan in settle(tiling, scans))

    def _in_sample(self) -> Iterator[Floats]:
        """The boxes in a sample's cells. Each stands alone: its neighbours may not be drawn."""
        if self.sample is None:
            return
        halo_px = self._file.card.halo_px
        tiling = Tiling(self.sample.cell_px + 2 * halo_px, halo_px)
        with self._scanning(tiling, self.sample.tiles, sampled=True) as scans:
            yield from (_in_core(tiling, scan.tile, scan.boxes) for scan in scans)

    @contextmanager
    def _scanning(
        self, tiling: Tiling, tiles: list[Tile], sampled: bool
    ) -> Iterator[Iterator[TileScan]]:
        """Gives each tile's boxes that count, and keeps its imagery and its fainter boxes."""
        file, threshold = copy.copy(self._file), self._file.card.threshold
        file.card = replace(file.card, tile_px=tiling.tile_px, threshold=lowest_kept(threshold))

        def counted(scan: TileScan) -> TileScan:
            self._seen.add(scan)
            boxes = self._with_ids(scan, tiling, IDS_PER_TILE // 2 if sampled else 1)
            faint = _in_core(tiling, scan.tile, boxes[boxes[:, 4] < threshold])
            faint = faint[self._plot_of(faint, sampled) >= 0]
            self._faint_count += len(faint)
            if self._faint_count <= MOST_KEPT:
                self._faint.append(faint)
            return replace(scan, boxes=boxes[boxes[:, 4] >= threshold])

        with self._searcher.scanning(file, tiles) as (scans, self._device):
            yield map(counted, scans)

    def _with_ids(self, scan: TileScan, tiling: Tiling, first_rank: int) -> Floats:
        """The scan's boxes, with each one's id as a sixth column."""
        across = math.ceil(self._mosaic.grid.size_px[0] / tiling.core_px)
        first = (scan.tile.row * across + scan.tile.column) * IDS_PER_TILE + first_rank
        return np.column_stack([scan.boxes, first + np.arange(len(scan.boxes))])

    def _plot_of(self, boxes: Floats, sampled: bool) -> Integers:
        """Each box's first plot, or -1 if the box is not wanted of this pass."""
        if self._wanted is None:
            return np.zeros(len(boxes), int)
        xy = self._mosaic.grid.to_map(centres(boxes))
        rows = self._wanted.plots.first_holding(xy)
        return np.where(self.sample.stands_for(xy) == sampled, rows, -1) if self.sample else rows

    def _layer(self, boxes: Floats, sampled: bool) -> Layer:
        """Those of the boxes that are wanted, as features."""
        grid, rows = self._mosaic.grid, self._plot_of(boxes, sampled)
        boxes, rows = boxes[rows >= 0], rows[rows >= 0]
        names = self._wanted.names.take(rows) if self._wanted else pa.nulls(len(rows), pa.string())
        width_cm, height_cm = sides_cm(boxes, grid.pixel_mm).T
        fields = {
            SCORE: boxes[:, 4].round(3),
            SIDES[0]: width_cm,
            SIDES[1]: height_cm,
            PLOT: names,
            PLOT_AREA: nullable(self._areas_m2[rows], 4),
            ID: boxes[:, 5].astype(np.int64),
            SEARCHED: pa.repeat(self._scope.code, len(boxes)),
        }
        if self._as_boxes:
            name, shapes = "boxes", self._mosaic.to_map(shapely.box(*boxes[:, :4].T))
        else:
            name, shapes = "panicles", shapely.points(grid.to_map(centres(boxes)))
        return Layer(name, pa.table(fields), shapes, self._mosaic.ground.crs)


def _in_core(tiling: Tiling, tile: Tile, boxes: Floats) -> Floats:
    return boxes[tiling.depth(tile, centres(boxes)) >= 0]


def _whole_path(mosaic: Orthomosaic) -> str:
    """A name that finds the raster again from any folder."""
    return str(Path(mosaic.name).resolve()) if Path(mosaic.name).exists() else mosaic.name
