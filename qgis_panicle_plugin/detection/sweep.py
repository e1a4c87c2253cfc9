"""Runs a detector over an orthomosaic, a few tiles at a time."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby, islice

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


@dataclass(frozen=True)
class Finding:
    """A tile's own boxes, and the polygons of its core that have imagery, in working pixels."""

    boxes: Floats
    imaged: Shapes


def sweep(
    mosaic: Orthomosaic, detector: Detector, areas: Shapes | None, quiet: bool = False
) -> Iterator[Finding]:
    """Covers `areas`, given in working pixels, or else the whole raster."""
    tiles = detector.card.tiling.cover(mosaic.grid.size_px, areas)
    imaged: dict[Tile, Shapes] = {}

    def found() -> Iterator[tuple[Tile, Floats]]:
        results = _detect(mosaic, detector, tiles)
        for tile, finding in results if quiet else track(results, len(tiles), "Detecting", "tile"):
            imaged[tile] = finding.imaged
            yield tile, finding.boxes

    for tile, boxes in reconcile(detector.card.tiling, found()):
        yield Finding(boxes, imaged.pop(tile))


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


def _detect(
    mosaic: Orthomosaic, detector: Detector, tiles: Sequence[Tile]
) -> Iterator[tuple[Tile, Finding]]:
    """In order. This thread reads ahead while others run the network."""
    tiling = detector.card.tiling

    def work(batch: list[tuple[Tile, Patch]]) -> list[tuple[Tile, Finding]]:
        shown = {tile: patch.image for tile, patch in batch if patch.valid.any()}
        found = detector.find(np.stack(list(shown.values()))) if shown else []
        boxes_of = dict(zip(shown, found, strict=True))
        results = []
        for tile, patch in batch:
            boxes = boxes_of.get(tile, np.empty((0, 5)))
            x, y = centres(boxes).astype(int).clip(0, tiling.tile_px - 1).T
            boxes = boxes[patch.valid[y, x]] + (*tiling.corner(tile) * 2, 0)
            results.append((tile, Finding(boxes, _imaged(mosaic, tiling, tile, patch))))
        return results

    patches = _read(mosaic, tiling, tiles)
    running: deque[Future[list[tuple[Tile, Finding]]]] = deque()
    pool = ThreadPoolExecutor(detector.runner.workers)
    try:
        while batch := list(islice(patches, detector.runner.batch)):
            running.append(pool.submit(work, batch))
            if len(running) > 2 * detector.runner.workers:
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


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
