"""Runs a detector over an orthomosaic, a few tiles at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import batched, groupby
from typing import NamedTuple

import numpy as np
import shapely
from rasterio import features

from ..arrays import Floats
from ..cards.detector import DetectorCard
from ..ground import Shapes
from ..imagery.detail import measure_cells
from ..imagery.orthomosaic import Orthomosaic, Patch
from ..imagery.quality import NO_CELLS, Quality, quality_of
from ..imagery.tiles import Tile, Tiling
from ..progress import track
from .boxes import centres
from .detector import Detector
from .seams import reconcile

# A thread takes this many neighbours, so that the blocks they share are decoded once.
LONGEST_RUN = 4


@dataclass(frozen=True)
class TileScan:
    """A tile's boxes, the polygons of its core that have imagery, and its measured cells.

    All are in working pixels.
    """

    tile: Tile
    boxes: Floats
    imaged: Shapes
    cells: Floats = field(default_factory=NO_CELLS.copy)


class Contents(NamedTuple):
    """What one area holds, in the file's own pixels.

    The boxes come best first. `imaged` has the imagery of the whole tiles that were searched.
    """

    boxes: Floats
    imaged: Shapes
    quality: Quality


def sweep(mosaic: Orthomosaic, detector: Detector, areas: Shapes | None) -> Iterator[TileScan]:
    """Each panicle once, in `areas` of working pixels or else in the whole raster."""
    tiling = detector.card.tiling
    return settle(tiling, search(mosaic, detector, tiling.cover(mosaic.grid.size_px, areas)))


def contents_of(mosaic: Orthomosaic, detector: Detector, area: shapely.Geometry) -> Contents:
    """The boxes centred in an area of the file's own pixels, and the imagery there."""
    zoom = mosaic.grid.zoom
    working = shapely.transform([area], lambda xy: xy / zoom)
    scans = list(sweep(mosaic, detector, working))
    quality = quality_of(np.vstack([NO_CELLS, *(each.cells for each in scans)]), working[0])
    boxes = np.vstack([np.empty((0, 5)), *(each.boxes for each in scans)]) * (*zoom, *zoom, 1)
    boxes = boxes[shapely.contains_xy(area, *centres(boxes).T)]
    pieces = np.array([piece for each in scans for piece in each.imaged], object)
    imaged = shapely.transform(pieces, lambda xy: xy * zoom)
    return Contents(boxes[np.argsort(-boxes[:, 4], kind="stable")], imaged, quality)


def settle(tiling: Tiling, scans: Iterable[TileScan]) -> Iterator[TileScan]:
    """Leaves each tile with only the boxes that it owns."""
    waiting: dict[Tile, TileScan] = {}

    def claims() -> Iterator[tuple[Tile, Floats]]:
        for scan in scans:
            waiting[scan.tile] = scan
            yield scan.tile, scan.boxes

    for tile, boxes in reconcile(tiling, claims()):
        yield replace(waiting.pop(tile), boxes=boxes)


def search(mosaic: Orthomosaic, detector: Detector, tiles: Sequence[Tile]) -> Iterator[TileScan]:
    """Every box in each tile, halo included, in the order of `tiles`."""
    runner, tiling = detector.runner, detector.card.tiling

    def work(patches: Iterable[tuple[Tile, Patch]]) -> list[TileScan]:
        return [
            f for batch in batched(patches, runner.batch) for f in _find(mosaic, detector, batch)
        ]

    jobs: Iterable[Iterable[tuple[Tile, Patch]]]
    if mosaic.striped:
        jobs = batched(_read(mosaic, tiling, tiles), runner.batch)
    else:
        run = max(runner.batch, min(LONGEST_RUN, len(tiles) // (8 * runner.workers)))
        # These are read only as a worker asks for them.
        jobs = (_read(mosaic, tiling, each) for each in batched(tiles, run))
    pool = ThreadPoolExecutor(runner.workers)
    try:
        for future in ahead(jobs, lambda job: pool.submit(work, job), 2 * runner.workers):
            yield from future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def ahead[Item, Started](
    jobs: Iterable[Item], start: Callable[[Item], Started], most: int
) -> Iterator[Started]:
    """Starts jobs only a little before their results are wanted, so that memory stays flat."""
    running: deque[Started] = deque()
    for job in jobs:
        running.append(start(job))
        if len(running) > most:
            yield running.popleft()
    yield from running


def unsearched(mosaic: Orthomosaic, card: DetectorCard, areas: Shapes) -> Iterator[TileScan]:
    """What a sweep would find of the imagery, without running the detector."""
    tiles = card.tiling.cover(mosaic.grid.size_px, areas)
    for tile, patch in track(_read(mosaic, card.tiling, tiles), len(tiles), "Reading", "tile"):
        yield _scan(mosaic, card, tile, patch, np.empty((0, 5)))


def _read(
    mosaic: Orthomosaic, tiling: Tiling, tiles: Sequence[Tile]
) -> Iterator[tuple[Tile, Patch]]:
    # A striped file decodes its full width for any window, so its tiles are read by the row.
    for _, members in groupby(tiles, lambda tile: tile.row if mosaic.striped else tile):
        group = list(members)
        lefts, tops = zip(*map(tiling.corner, group), strict=True)
        yield from zip(group, mosaic.read(tops[0], lefts, tiling.tile_px), strict=True)


def _find(
    mosaic: Orthomosaic, detector: Detector, batch: Sequence[tuple[Tile, Patch]]
) -> list[TileScan]:
    shown = {tile: patch.image for tile, patch in batch if patch.valid.any()}
    found = detector.find(np.stack(list(shown.values()))) if shown else []
    boxes_of = dict(zip(shown, found, strict=True))
    return [
        _scan(mosaic, detector.card, tile, patch, boxes_of.get(tile, np.empty((0, 5))))
        for tile, patch in batch
    ]


def _scan(
    mosaic: Orthomosaic, card: DetectorCard, tile: Tile, patch: Patch, boxes: Floats
) -> TileScan:
    """Takes boxes in the tile's own pixels, and keeps those that are centred on imagery."""
    x, y = centres(boxes).astype(int).clip(0, card.tile_px - 1).T
    boxes, cells = boxes[patch.valid[y, x]], NO_CELLS.copy()
    if card.coarsest_detail_mm and patch.valid.any():
        pixel_mm = np.array(mosaic.grid.pixel_mm)
        cells = measure_cells(patch.image, patch.valid, pixel_mm, card.halo_px).astype(np.float32)
    left, top = card.tiling.corner(tile)
    for rows in (boxes, cells):
        rows[:, :4] += (left, top, left, top)
    return TileScan(tile, boxes, _imaged(mosaic, card.tiling, tile, patch), cells)


def _imaged(mosaic: Orthomosaic, tiling: Tiling, tile: Tile, patch: Patch) -> Shapes:
    halo, side = tiling.halo_px, tiling.core_px
    core = patch.valid[halo:-halo, halo:-halo]
    if core.all():
        pieces = [shapely.box(0, 0, side, side)]
    else:
        traced = features.shapes(core.astype(np.uint8), core) if core.any() else ()
        pieces = [shapely.geometry.shape(outline) for outline, _ in traced]
    corner = np.add(tiling.corner(tile), halo)
    placed = shapely.transform(np.array(pieces, object), lambda xy: xy + corner)
    # The last working pixel overhangs the raster.
    return shapely.intersection(placed, shapely.box(0, 0, *mosaic.grid.size))
