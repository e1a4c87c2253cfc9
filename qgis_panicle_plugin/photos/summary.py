"""Turns counted photos into the photo layer, and into each plot's mean density."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import shapely

from ..arrays import Floats
from ..counting.tally import Sizes
from ..layers.layer import Layer, nullable
from ..plots.outlines import Plots
from ..results.status import CountStatus, Note, words
from ..results.values import Counts
from .footprint import WGS84

# Photos that amount to fewer separate ones than this tell nothing of their own error.
LEAST_SEPARATE = 1.2


@dataclass(frozen=True)
class Photo:
    """One photo's result. `row` is its plot's, and `left_out` is why it has no count.

    `gained` is the share that its edges add to that count.
    """

    name: str
    row: int | None
    left_out: str = ""
    notes: list[Note] = field(default_factory=list)
    gsd_mm: float = np.nan
    detail_mm: float = np.nan
    panicles: float = np.nan
    area_m2: float = np.nan
    gained: float = 0
    sides_cm: Floats = field(default_factory=lambda: np.empty((0, 2)))
    lon_lat: tuple[float, float] | None = None
    outline: shapely.Geometry | None = None

    @property
    def density(self) -> float:
        return self.panicles / self.area_m2 / (1 + self.gained)


def photo_layer(photos: Sequence[Photo], plot_names: pa.Array) -> Layer:
    def column(name: str, decimals: int) -> pa.Array:
        return nullable(np.array([getattr(photo, name) for photo in photos], float), decimals)

    columns = {
        "photo": [photo.name for photo in photos],
        "plot": plot_names.take(pa.array([photo.row for photo in photos], pa.int64())),
        "gsd_mm": column("gsd_mm", 3),
        "detail_mm": column("detail_mm", 2),
        "panicles": column("panicles", 0),
        "area_m2": column("area_m2", 4),
        "density": column("density", 3),
        "status": [photo.left_out or words(photo.notes) for photo in photos],
    }
    outlines = np.array([photo.outline for photo in photos], object)
    placed = not shapely.is_missing(outlines).all()
    return Layer("photos", pa.table(columns), outlines if placed else None, WGS84.crs)


def plot_counts(photos: Sequence[Photo], rows: int, plots: Plots | None) -> Counts:
    """Each plot's mean density over its photos."""
    by_plot = defaultdict(list)
    for photo in photos:
        by_plot[photo.row].append(photo)
    panicles, density, error, coverage, area_m2 = np.full((5, rows), np.nan)
    if plots:
        area_m2 = plots.ground.areas_m2(plots.shapes)
    sizes, numbers = Sizes(rows), np.zeros(rows)
    for row in range(rows):
        counted = [photo for photo in by_plot[row] if not photo.left_out]
        if not counted:
            continue
        sides_cm = np.vstack([photo.sides_cm for photo in counted])
        sizes.add(np.full(len(sides_cm), row), sides_cm)
        numbers[row], panicles[row] = len(counted), sum(photo.panicles for photo in counted)
        density[row] = np.mean([photo.density for photo in counted])
        error[row] = _standard_error(counted)
        outlines = [photo.outline for photo in counted]
        if plots and area_m2[row] and all(outlines):
            seen = shapely.union_all(outlines).intersection(plots.shapes[row])
            coverage[row] = seen.area / plots.shapes[row].area
    return Counts(
        panicles=panicles,
        area_m2=area_m2,
        coverage=coverage,
        density=density,
        size_cm=sizes.mean_cm,
        density_se=error,
        photos=numbers,
        notes=[_notes(by_plot[row]) for row in range(rows)],
    )


def _notes(photos: Sequence[Photo]) -> list[Note]:
    """A plot's notes. If all its photos were left out, it gets their commonest reason."""
    if not photos:
        return [Note(CountStatus.NO_PHOTOS)]
    if all(photo.left_out for photo in photos):
        [(reason, _)] = Counter(photo.left_out for photo in photos).most_common(1)
        return [Note(CountStatus.PHOTOS_LEFT_OUT, reason)]
    return list(dict.fromkeys(note for photo in photos for note in photo.notes))


def _standard_error(photos: Sequence[Photo]) -> float:
    """The standard error of the photos' mean density. Without overlap, it is the usual s / √n."""
    separate = _separate_photos(photos)
    if separate < LEAST_SEPARATE:
        return np.nan
    return float(np.sqrt(np.var([photo.density for photo in photos]) / (separate - 1)))


def _separate_photos(photos: Sequence[Photo]) -> float:
    """How many photos without overlap these are worth.

    Two photos' densities are correlated by the share of canopy that they have in common.
    """
    # A position that repeats exactly is a stale fix, which says nothing of overlap.
    repeats = Counter(photo.lon_lat for photo in photos)
    outlines = np.array(
        [p.outline for p in photos if p.outline and repeats[p.lon_lat] == 1], object
    )
    first, second = shapely.STRtree(outlines).query(outlines, "intersects")
    shared = shapely.area(shapely.intersection(outlines[first], outlines[second]))
    areas = shapely.area(outlines)
    correlation = (shared / np.sqrt(areas[first] * areas[second]))[first != second].sum()
    return float(len(photos) ** 2 / (len(photos) + correlation))
