"""Panicles that a vision-language model traced as thick lines, on pictures without masks.

They are model-labelled: no person has checked them. One rule holds for all: a panicle is one
line from its neck to its tip, over any leaves that cross it, if it shows about a dozen grains.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import cv2
import msgspec
import numpy as np

from qgis_panicle_plugin.arrays import Flags, Floats
from qgis_panicle_plugin.training.scenes import BOXED, UNKNOWN, Scene, sample_points

from ..public_rice import read_image

CONTEXT_MM = 60


@dataclass(frozen=True)
class Stroke:
    """A `whole` panicle has nothing in front of it. A `doubtful` one may be no panicle at all."""

    kind: Literal["panicle", "whole", "doubtful"]
    width: float
    line: list[tuple[float, float]]

    def pixels(self, shape: tuple[int, ...], zoom: float = 1) -> Flags:
        """The line, thickened, with round ends that stop at its tips."""
        line, radius = np.array(self.line) * zoom, self.width * zoom / 2
        for tip, towards in ((0, 1), (-1, -2)):
            step = line[towards] - line[tip]
            line[tip] += step * min(0.45, 0.8 * radius / np.hypot(*step))
        canvas = np.zeros(shape[:2], np.uint8)
        points = ((line - 0.5) * 8).astype(np.int32)
        cv2.polylines(canvas, [points], False, 1, max(1, round(2 * radius - 0.5)), shift=3)
        return canvas > 0


@dataclass(frozen=True)
class Tracing:
    """Every panicle in one rectangle of a file, in that file's pixels."""

    file: str
    gsd_mm: float
    view: tuple[int, int, int, int]
    strokes: list[Stroke]

    def scene(self, data: Path, zoom: float, rng: np.random.Generator) -> Scene:
        """The view and a little around it, resized by `zoom`."""
        method = cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_AREA
        image = cv2.resize(read_image(data / self.file), None, None, zoom, zoom, method)
        bounds = np.multiply(self.view, zoom).astype(int)
        mask = np.full(image.shape[:2], UNKNOWN, np.uint8)
        mask[bounds[1] : bounds[3], bounds[0] : bounds[2]] = 0
        panicles: list[Floats] = []
        for stroke in sorted(self.strokes, key=lambda each: each.kind != "doubtful"):
            pixels = stroke.pixels(mask.shape, zoom)
            mask[pixels] = UNKNOWN if stroke.kind == "doubtful" else BOXED
            if stroke.kind != "doubtful":
                panicles.append(np.argwhere(pixels)[:, ::-1])
        gsd_mm = self.gsd_mm / zoom
        x0, y0, x1, y1 = (bounds + np.array([-1, -1, 1, 1]) * round(CONTEXT_MM / gsd_mm)).clip(0)
        points = sample_points(panicles, rng) - (x0, y0)
        return Scene(image[y0:y1, x0:x1], mask[y0:y1, x0:x1], points, gsd_mm, sharp=zoom <= 1)


def read_tracings(folder: str) -> list[Tracing]:
    """Those of the pictures under a folder of the data."""
    text = Path(__file__).with_suffix(".jsonl").read_bytes()
    return [
        t for t in msgspec.json.Decoder(Tracing).decode_lines(text) if t.file.startswith(folder)
    ]


def patchwork(scenes: list[Scene], rng: np.random.Generator) -> Scene:
    """Nine of these small scenes, all of one size, side by side, so that they fill a crop."""
    chosen = [scenes[i] for i in rng.integers(len(scenes), size=9)]
    corners = np.indices((3, 3)).reshape(2, -1).T[:, ::-1] * scenes[0].mask.shape[::-1]

    def joined(parts: list[Floats]) -> Floats:
        return np.vstack([np.hstack(parts[row : row + 3]) for row in (0, 3, 6)])

    return replace(
        chosen[0],
        image=joined([scene.image for scene in chosen]),
        mask=joined([scene.mask for scene in chosen]),
        panicles=np.vstack([s.panicles + xy for s, xy in zip(chosen, corners, strict=True)]),
    )
