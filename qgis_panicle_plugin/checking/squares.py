"""The squares that a user has checked, with her marks, in the detector's own pixels."""

from dataclasses import dataclass

import numpy as np
import shapely
from affine import Affine

from ..arrays import Floats, Integers
from ..detection.boxes import centres, sizes
from ..errors import PanicleError
from ..evaluation.metrics import Comparison
from ..ground import Shapes, mapped
from ..labels.view import LabelledView
from ..layers.layer import Layer
from ..options.imagery import ImageryOptions
from ..plots.outlines import Plots
from ..progress import log
from ..results.panicles import Panicles
from .agreement import FEWEST_SQUARES
from .candidates import Candidates

FEWEST_MARKS, PLENTY_FOUND = 30, 6
# A mark may lie a little off a small panicle, so its box is taken to be at least this wide.
LEAST_SIDE_MM = 70
# A larger area is cut into parts, since the intervals come from how the squares differ.
MOST_MARKS_IN_A_SQUARE = 40


@dataclass(frozen=True)
class Square:
    """A checked area in one plot. `boxes` are the rows of the boxes that are centred in it."""

    view: LabelledView
    plot: int
    boxes: Integers
    least_side_px: float

    def compared(self, boxes: Floats, threshold: float) -> Comparison:
        """The square's marks against its own among `boxes`."""
        own = boxes[self.boxes, :5]
        half = np.maximum(sizes(own), self.least_side_px) / 2
        own[:, :4] = np.hstack([centres(own) - half, centres(own) + half])
        return Comparison(self.view, own[np.argsort(-own[:, 4], kind="stable")], threshold)


def checked_squares(
    layer: Layer, marks: Panicles, plots: Plots, searched: shapely.Geometry, candidates: Candidates
) -> list[Square]:
    """The squares, cut to the plots and to the ground that was searched."""
    outlines = Plots.of(layer, plots.ground).shapes
    if column := layer.column(None, "checked"):
        outlines = outlines[
            [text.casefold() in ("1", "true", "yes") for text in layer.texts(column)]
        ]
    if shapely.union_all(outlines).area < 0.99 * shapely.area(outlines).sum():
        raise PanicleError(f"The squares of {layer.name} overlap. Merge or remove those that do.")
    views = _views(outlines, marks, plots, searched, ~candidates.to_map)
    marked = sum(len(view.boxes) for view, _ in views)
    if marked:
        most_area = sum(view.area.area for view, _ in views) * MOST_MARKS_IN_A_SQUARE / marked
        views = [(part, plot) for view, plot in views for part in view.divided(most_area, np.inf)]
    if len(views) < FEWEST_SQUARES or marked < FEWEST_MARKS:
        raise PanicleError(
            f"In {layer.name}, {len(views)} checked squares lie in plots that were counted, with "
            f"{marked} marks. Check at least {FEWEST_SQUARES}, with {FEWEST_MARKS} panicles."
        )
    index = shapely.STRtree(shapely.points(centres(candidates.boxes)))
    side_px = LEAST_SIDE_MM / max(candidates.pixel_mm)
    squares = [
        Square(view, plot, index.query(view.area, "contains"), side_px) for view, plot in views
    ]
    if column is None:
        _require_marks(squares, candidates, layer.name)
    return squares


def _views(
    outlines: Floats, marks: Panicles, plots: Plots, searched: shapely.Geometry, to_pixels: Affine
) -> list[tuple[LabelledView, int]]:
    """The part of each square in each plot, with that plot's row."""
    views: list[tuple[LabelledView, int]] = []
    for outline in outlines:
        left = shapely.intersection(outline, searched)
        for plot in np.sort(plots.index.query(left, "intersects")).tolist():
            # Where plots overlap, the first takes the ground.
            part, left = left & plots.shapes[plot], left - plots.shapes[plot]
            if part.area > 1e-4 * outline.area:
                xy = _mark_centres(
                    mapped(np.asarray(marks.near(part, plots.ground).shapes), to_pixels)
                )
                around = LabelledView(
                    "", "", ImageryOptions(), part, np.tile(xy, 2), "", points=True
                )
                views.append((around.within(mapped(part, to_pixels), f"{len(views) + 1}"), plot))
    if len(views) < len(outlines):
        log.warning("Squares outside the ground that was counted are left out.")
    return views


def _mark_centres(shapes: Shapes) -> Floats:
    """The (x, y) of each point or box. One that was saved twice marks one panicle."""
    return np.unique(shapely.get_coordinates(shapely.centroid(shapely.get_parts(shapes))), axis=0)


def _require_marks(squares: list[Square], candidates: Candidates, name: str) -> None:
    """Refuses a square in which the detector found plenty and nothing is marked."""
    for square in squares:
        found = candidates.counted[square.boxes].sum()
        if found >= PLENTY_FOUND and not len(square.view.boxes):
            raise PanicleError(
                f"A square of {name}, in the plot of record {square.plot + 1}, has no marks where "
                f"the detector found {found}. Mark it or remove it. If it is truly empty, say so "
                "with a field named checked that holds 1."
            )
