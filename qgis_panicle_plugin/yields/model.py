"""The yield model: a random forest held as plain numbers, leaning on the agronomic product."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from ..arrays import Floats
from ..cards import parse_card, read_model_file

FORMAT_VERSION = 1
FEATURES = {"density": "panicles/m2", "grains": "grains/panicle", "tgw_g": "g/1000 grains"}

Positive = Annotated[float, msgspec.Meta(gt=0)]


def product_t_ha(components: Floats) -> Floats:
    """What the rows of (density, grains, tgw_g) would yield if every grain filled."""
    return components.prod(1) / 1e5


def with_product(components: Floats) -> Floats:
    """The forest's four inputs, in the float32 that scikit-learn splits on."""
    return np.column_stack([components, product_t_ha(components)]).astype(np.float32)


@dataclass(frozen=True)
class Tree:
    """Node i goes `left` if its `feature` is at most `value`; a leaf has -1 and gives `value`."""

    feature: list[int]
    value: list[float]
    left: list[int]
    right: list[int]

    def __post_init__(self) -> None:
        size = len(self.feature)
        nodes = zip(self.feature, self.value, self.left, self.right, strict=True)
        # Children that follow their parents make every descent end.
        sound = (
            feature == -1 or (0 <= feature <= 3 and node < left < size and node < right < size)
            for node, (feature, _, left, right) in enumerate(nodes)
        )
        if not size or not all(sound):
            raise ValueError("a tree's nodes do not join up")

    def predict(self, inputs: Floats) -> Floats:
        feature, value, left, right = map(
            np.array, (self.feature, self.value, self.left, self.right)
        )
        node = np.zeros(len(inputs), int)
        while (rows := np.flatnonzero(feature[node] >= 0)).size:
            at = node[rows]
            node[rows] = np.where(inputs[rows, feature[at]] <= value[at], left[at], right[at])
        return value[node]


@dataclass(frozen=True)
class YieldModel:
    """Yield in t/ha is `forest_share` of the forest, and the rest from product x `ratio`.

    `interval` holds the two factors that give a 90% prediction interval at a new site.
    """

    format_version: int
    name: str
    features: dict[str, str]
    ranges: dict[str, tuple[float, float]]
    training_data: tuple[str, ...]
    scores: dict[str, float]
    ratio: Positive
    forest_share: Annotated[float, msgspec.Meta(ge=0, le=1)]
    least_product: Positive
    interval: tuple[Positive, Positive]
    trees: Annotated[list[Tree], msgspec.Meta(min_length=1)]

    def __post_init__(self) -> None:
        if self.features != FEATURES or self.ranges.keys() != FEATURES.keys():
            raise ValueError(f"its features are not {FEATURES}")

    def predict(self, components: Floats) -> Floats:
        """For rows of (density, grains, tgw_g); NaN where one of them is."""
        inputs, product = with_product(components), product_t_ha(components)
        forest = sum(tree.predict(inputs) for tree in self.trees) / len(self.trees)
        # A forest is flat beyond its data; below it, yield must still fall to zero.
        forest *= np.minimum(1, product / self.least_product)
        return self.forest_share * forest + (1 - self.forest_share) * self.ratio * product


def load_yield_model(path: Path) -> YieldModel:
    return parse_card(read_model_file(path), YieldModel, FORMAT_VERSION, path)
