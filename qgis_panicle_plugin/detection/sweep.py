"""Runs a detector over an orthomosaic, a few tiles at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import TypeVar

import numpy as np
import shapely
from rasterio import features

from ..arrays import Floats
from ..ground import Shapes
from ..imagery.orthomosaic import Orthomosaic, Patch
from ..progress import track
from .boxes import centres
from .detector import Detector
from .seams import reconcile
from .tiles import Tile, Tiling

Item = TypeVar("Item")
Started = TypeVar("Started")
# A thread takes this many neighbours, so that the blocks they share are decoded once.
LONGEST_RUN = 4


@dataclass(frozen=True)
class Finding:
    """A tile's boxes, and the polygons of its core that have imagery, in working pixels."""

    tile: Tile
    boxes: Floats
    imaged: Shapes


def sweep(mosaic: Orthomosaic, detector: Detector, areas: Shapes | None) -> Iterator[Finding]:
    """Each panicle once, in `areas` of working pixels or else in the whole raster."""
    tiling = detector.card.tiling
    return settle(tiling, search(mosaic, detector, tiling.cover(mosaic.grid.size_px, areas)))


def boxes_in(
    mosaic: Orthomosaic, detector: Detector, area: shapely.Geometry
) -> tuple[Floats, float]:
    """The boxes centred in an area, best first, and its imaged part, in the file's own pixels."""
    zoom = mosaic.grid.zoom
    findings = list(sweep(mosaic, detector, shapely.transform([area], lambda xy: xy / zoom)))
    boxes = np.vstack([np.empty((0, 5)), *(each.boxes for each in findings)]) * (*zoom, *zoom, 1)
    boxes = boxes[shapely.contains_xy(area, *centres(boxes).T)]
    pieces = np.array([piece for each in findings for piece in each.imaged], object)
    imaged = shapely.transform(pieces, lambda xy: xy * zoom)
    seen = float(shapely.area(shapely.intersection(imaged, area)).sum())
    return boxes[np.argsort(-boxes[:, 4], kind="stable")], seen


def settle(tiling: Tiling, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Leaves each tile with only the boxes that it owns."""
    waiting: dict[Tile, Finding] = {}

    def claims() -> Iterator[tuple[Tile, Floats]]:
        for finding in findings:
            waiting[finding.tile] = finding
            yield finding.tile, finding.boxes

    for tile, boxes in reconcile(tiling, claims()):
        yield replace(waiting.pop(tile), boxes=boxes)


def search(mosaic: Orthomosaic, detector: Detector, tiles: Sequence[Tile]) -> Iterator[Finding]:
    """Every box in each tile, halo included, in the order of `tiles`."""
    runner, tiling = detector.runner, detector.card.tiling

    def work(patches: Iterable[tuple[Tile, Patch]]) -> list[Finding]:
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


def ahead(jobs: Iterable[Item], start: Callable[[Item], Started], most: int) -> Iterator[Started]:
    """Starts jobs only a little before their results are wanted, so that memory stays flat."""
    running: deque[Started] = deque()
    for job in jobs:
        running.append(start(job))
        if len(running) > most:
            yield running.popleft()
    yield from running


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def imaged_ground(mosaic: Orthomosaic, tiling: Tiling, areas: Shapes) -> Shapes:
    """The polygons that a sweep would find imagery in, without running a detector."""
    tiles = tiling.cover(mosaic.grid.size_px, areas)
    patches = track(_read(mosaic, tiling, tiles), len(tiles), "Reading", "tile")
    pieces = [piece for tile, patch in patches for piece in _imaged(mosaic, tiling, tile, patch)]
    return np.array(pieces, object)


def _read(
    mosaic: Orthomosaic, tiling: Tiling, tiles: Sequence[Tile]
) -> Iterator[tuple[Tile, Patch]]:
    # A striped file decodes its full width for any window, so its tiles are read by the row.
    for _, members in groupby(tiles, lambda tile: tile.row if mosaic.striped else tile):
        group = list(members)
        lefts, tops = zip(*map(tiling.corner, group), strict=True)
        yield from zip(group, mosaic.read(tops[0], lefts, tiling.tile_px), strict=True)


def _find(
    mosaic: Orthomosaic, detector: Detector, batch: list[tuple[Tile, Patch]]
) -> list[Finding]:
    tiling = detector.card.tiling
    shown = {tile: patch.image for tile, patch in batch if patch.valid.any()}
    found = detector.find(np.stack(list(shown.values()))) if shown else []
    boxes_of = dict(zip(shown, found, strict=True))
    findings = []
    for tile, patch in batch:
        boxes = boxes_of.get(tile, np.empty((0, 5)))
        x, y = centres(boxes).astype(int).clip(0, tiling.tile_px - 1).T
        boxes = boxes[patch.valid[y, x]] + (*tiling.corner(tile) * 2, 0)
        findings.append(Finding(tile, boxes, _imaged(mosaic, tiling, tile, patch)))
    return findings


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
