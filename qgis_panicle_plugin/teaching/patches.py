"""Patches of ground, spread over the plots, with the teacher's boxes in them."""

import copy
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import shapely
from shapely.affinity import affine_transform

from ..arrays import Floats, Image
from ..counting.faint_boxes import lowest_kept
from ..detection.boxes import centres
from ..detection.detector import DetectorFile
from ..detection.searcher import Searcher
from ..detection.sweep import TileScan
from ..ground import Shapes
from ..imagery.orthomosaic import Orthomosaic
from ..imagery.quality import quality_of
from ..imagery.tiles import Tiling
from ..plots.outlines import Plots
from .places import Use, choose_tiles


@dataclass(frozen=True)
class Patch:
    """The core of one of the teacher's tiles, as the student sees it.

    `image` has the student's halo around the `core`, and all else is in the pixels of `image`.
    `boxes` are the teacher's, and `ground` is the part of the core that is imaged and in a plot.
    """

    use: Use
    image: Image
    core: tuple[int, int, int, int]
    ground: shapely.Geometry
    area_m2: float
    boxes: Floats

    def on_ground(self, boxes: Floats) -> Floats:
        return boxes[shapely.contains_xy(self.ground, *centres(boxes).T)]

    @property
    def labels(self) -> Floats:
        """The teacher's boxes that a count of this ground would hold."""
        return self.on_ground(self.boxes)

    @property
    def colour(self) -> Floats:
        """The mean RGB around the ground, leaving out the black of missing imagery."""
        left, top, right, bottom = map(int, self.ground.bounds)
        pixels = self.image[top : bottom + 1 : 4, left : right + 1 : 4].reshape(-1, 3)
        return pixels.sum(0) / max(1, pixels.any(1).sum())


def label_patches(
    searcher: Searcher, teacher: DetectorFile, seen: Orthomosaic, halo_px: int, plots: Plots | None
) -> list[Patch]:
    """Runs the teacher on a few tiles. `seen` is the raster in the pixels of a student's halo.

    Patches whose imagery is too poor to count are left out.
    """
    mosaic, card = searcher.mosaic, teacher.card
    areas = _areas(mosaic, plots)
    uses = choose_tiles(mosaic, card.tiling, areas)
    if not uses:
        return []
    # With a survey's threshold, so that the tiles need no second search if the teacher must count.
    sensitive = copy.copy(teacher)
    sensitive.card = replace(card, threshold=lowest_kept(card.threshold))
    with searcher.scanning(sensitive, sorted(uses), "Labelling patches") as (found, _):
        scans = list(found)
    index, zoom = shapely.STRtree(areas), mosaic.grid.zoom / seen.grid.zoom
    pixel_m2, patches = math.prod(seen.grid.pixel_mm) / 1e6, []
    for scan, corner, image in _with_images(scans, card.tiling, seen, zoom, halo_px):
        imaged = shapely.union_all(scan.imaged)
        ground = shapely.union_all(shapely.intersection(areas[index.query(imaged)], imaged))
        limit_mm = card.coarsest_detail_mm
        if not ground.area or (limit_mm and quality_of(scan.cells, ground).faults(limit_mm)[0]):
            continue
        ground = affine_transform(ground, [zoom[0], 0, 0, zoom[1], *-corner])
        boxes = scan.boxes[scan.boxes[:, 4] >= card.threshold, :4] * np.tile(zoom, 2)
        right, bottom = (halo_px + card.tiling.core_px * zoom).astype(int).tolist()
        core = halo_px, halo_px, right, bottom
        boxes -= np.tile(corner, 2)
        patches.append(Patch(uses[scan.tile], image, core, ground, ground.area * pixel_m2, boxes))
    return patches


def _areas(mosaic: Orthomosaic, plots: Plots | None) -> Shapes:
    """The parts of the plots that are on the raster, or else all of it, in working pixels."""
    raster = shapely.box(0, 0, *mosaic.grid.size)
    if plots is None:
        return np.array([raster])
    areas = shapely.intersection(mosaic.to_pixels(plots.shapes), raster)
    return areas[shapely.area(areas) > 1]


def _with_images(
    scans: Sequence[TileScan], tiling: Tiling, seen: Orthomosaic, zoom: Floats, halo_px: int
) -> Iterator[tuple[TileScan, Floats, Image]]:
    """Each scan with the (x, y) and the pixels of a square of `seen` around its core."""
    side_px = max(256, 32 * math.ceil((tiling.core_px * zoom.max() + 2 * halo_px) / 32))
    # By the row, since a striped file decodes its full width for any window.
    for _, members in groupby(scans, lambda scan: scan.tile.row):
        row = list(members)
        cores = np.array([(scan.tile.column, scan.tile.row) for scan in row]) * tiling.core_px
        corners = (cores * zoom).round().astype(int) - halo_px
        squares = seen.read(int(corners[0, 1]), corners[:, 0].tolist(), side_px)
        yield from zip(row, corners, (square.image for square in squares), strict=True)
