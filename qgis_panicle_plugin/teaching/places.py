"""Chooses the tiles that the teacher labels, and what each is used for."""

import math
from enum import Enum, auto
from itertools import count, cycle

import numpy as np

from ..arrays import Floats, Integers
from ..counting.random_points import imagery_around, points_in
from ..ground import Shapes
from ..imagery.orthomosaic import Orthomosaic, Patch
from ..imagery.tiles import Tile, Tiling

SEED = 0
# The ground that is spread evenly over the plots, in at least so many tiles.
SPREAD_M2, FEWEST_SPREAD = 190, 56
# Further tiles go where the canopy looks least like any of those, as a rare variety does.
ODD_TILES = 14
# The points that are looked at: one in each plot, within these limits.
POINTS = 600, 3000


class Use(Enum):
    LEARNING = auto()
    SETTING = auto()
    CHECKING = auto()


# The uses of each seven tiles that are spread.
USES = 2 * [Use.LEARNING] + 2 * [Use.SETTING] + 3 * [Use.CHECKING]


def tiles_wanted(mosaic: Orthomosaic, tiling: Tiling) -> int:
    core_m2 = tiling.core_px**2 * math.prod(mosaic.grid.pixel_mm) / 1e6
    return max(FEWEST_SPREAD, round(SPREAD_M2 / core_m2)) + ODD_TILES


def choose_tiles(mosaic: Orthomosaic, tiling: Tiling, areas: Shapes) -> dict[Tile, Use]:
    """Imaged tiles, of which each of the `areas` gets a like number, and then the oddest others."""
    rng = np.random.default_rng(SEED)
    tiles, looks = _candidates(mosaic, tiling, areas, rng)
    if not tiles:
        return {}
    spread = np.unique(_evenly(tiles_wanted(mosaic, tiling) - ODD_TILES, len(tiles)))
    # Neighbours share out the uses at random: a fixed turn could keep step with the varieties.
    turns = (USES[turn] for _ in count() for turn in rng.permutation(len(USES)))
    uses = dict(zip(spread.tolist(), turns, strict=False))
    uses.update(zip(_oddest(looks, list(uses)), cycle([Use.LEARNING, Use.CHECKING])))
    return {tiles[index]: use for index, use in uses.items()}


def _evenly(number: int, among: int) -> Integers:
    return ((np.arange(number) + 0.5) * among / number).astype(int)


def _candidates(
    mosaic: Orthomosaic, tiling: Tiling, areas: Shapes, rng: np.random.Generator
) -> tuple[list[Tile], Floats]:
    """The tiles under random points on imagery, area by area, and how each looks at its point."""
    if not len(areas):
        return [], np.empty(0)
    shares = np.unique(_evenly(np.clip(len(areas), *POINTS), len(areas)), return_counts=True)
    thrown = (points_in(areas[area], number, rng) for area, number in zip(*shares, strict=True))
    points = np.vstack(list(thrown))
    seen = sorted((index, _look(patch)) for index, patch in imagery_around(mosaic, points))
    cells = (points // tiling.core_px).astype(int)[:, ::-1].tolist()
    looks = {Tile(*cells[index]): look for index, look in seen}
    return list(looks), np.array(list(looks.values()))


def _look(patch: Patch) -> list[float]:
    """Two measures of its hue, its brightness and its contrast."""
    pixels = patch.image[::2, ::2][patch.valid[::2, ::2]] + 1.0
    red, green, blue = np.log(pixels.mean(0))
    return [red - green, green - blue, green, pixels[:, 1].std() / pixels[:, 1].mean()]


def _oddest(looks: Floats, taken: list[int]) -> list[int]:
    """Rows of `looks`, each the furthest from all that were taken before it."""
    scaled = looks / looks.std(0).clip(1e-6)

    def distances(row: int) -> Floats:
        return np.linalg.norm(scaled - scaled[row], axis=1)

    apart, odd = np.min([distances(row) for row in taken], 0), list[int]()
    while len(odd) < ODD_TILES and apart.any():
        odd.append(int(apart.argmax()))
        apart = np.minimum(apart, distances(odd[-1]))
    return odd
