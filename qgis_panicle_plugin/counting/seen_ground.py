"""Collects the ground that has imagery, and the measures of that imagery, a tile at a time."""

import shapely

from ..arrays import Floats
from ..cards.detector import DetectorCard
from ..detection.sweep import TileScan
from ..ground import Shapes
from ..imagery.orthomosaic import Orthomosaic
from ..results.record import PixelGrid, SearchedGround
from .inspection import pack_cells

# The coarsest pixels make steps of this many working pixels in a slanting edge.
LONGEST_STEP_PX = 2.5


class SeenGround:
    def __init__(self, mosaic: Orthomosaic, card: DetectorCard) -> None:
        self._mosaic, self._card = mosaic, card
        self.grid = PixelGrid(mosaic.grid.transform[:6], mosaic.grid.size)
        self._imaged: list[shapely.Geometry] = []
        self._cells: list[Floats] = []

    def add(self, scan: TileScan) -> None:
        self._imaged.extend(scan.imaged)
        self._cells.append(scan.cells)

    def within(self, asked: Shapes | None, sampled: bool = False) -> SearchedGround:
        """What was seen of the ground that was asked for, or else of the whole raster."""
        mosaic, blank = self._mosaic, None
        # Simplifying takes out the corners of tiles and the steps of pixels.
        seen_px = shapely.simplify(shapely.union_all(self._imaged), 0.75)
        imaged = mosaic.to_map(seen_px)
        edges_px = shapely.get_rings(shapely.get_parts(seen_px.simplify(LONGEST_STEP_PX)))
        edges = mosaic.to_map(shapely.MultiLineString(list(edges_px)))
        if asked is not None:
            whole = shapely.disjoint_subset_union_all(asked)
            imaged, blank = whole.intersection(imaged), whole.difference(imaged)
            # Tiles reach well beyond their plots, but a sample's cells end in the midst of imagery.
            if sampled:
                pixel = abs(mosaic.grid.transform.determinant) ** 0.5
                holes = blank.buffer(-pixel).buffer((1 + LONGEST_STEP_PX) * pixel)
                edges = shapely.intersection(edges, holes)
        crs = mosaic.ground.crs
        return SearchedGround(
            crs=crs.to_wkt() if crs else None,
            unit_m=None if crs else mosaic.ground.unit_m,
            imaged=shapely.to_wkb(imaged),
            blank=shapely.to_wkb(blank),
            grid=self.grid,
            quality=pack_cells(self._cells) if self._card.coarsest_detail_mm else None,
            coarsest_detail_mm=self._card.coarsest_detail_mm,
            edges=shapely.to_wkb(edges),
            edge_strip_mm=self._card.edge_strip_mm,
        )
