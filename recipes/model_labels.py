"""Panicles that a vision-language model boxed in enlarged views of the public pictures.

They are model-labelled: no person has checked them, and in tangled indica they are uncertain.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from qgis_panicle_plugin.arrays import Floats


@dataclass(frozen=True)
class View:
    """Every visible panicle in one rectangle of a file, in that file's pixels.

    Each is the diagonal of its box, (x, y, x, y), that runs along it.
    """

    file: str
    split: Literal["train", "validation", "test"]
    view: tuple[int, int, int, int]
    diagonals: list[tuple[float, float, float, float]]


def read_views(split: str) -> list[View]:
    text = Path(__file__).with_suffix(".jsonl").read_bytes()
    return [view for view in msgspec.json.Decoder(View).decode_lines(text) if view.split == split]


def boxes_of(diagonals: Floats) -> Floats:
    return np.sort(np.reshape(diagonals, (-1, 2, 2)), 1).reshape(-1, 4)
