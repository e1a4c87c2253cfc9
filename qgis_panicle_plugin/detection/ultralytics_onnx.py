"""Makes a card for a detector that a user exported from ultralytics."""

import re
from collections.abc import Mapping
from itertools import compress
from pathlib import Path

import msgspec

from ..cards.detector import FORMAT_VERSION, DetectorCard
from ..cards.reading import parse_card
from ..errors import PanicleError
from ..progress import log
from .onnx_graph import HOW_TO_EXPORT

# A class of these names is what we count; a weed or a leaf is not.
PANICLE_NAMES = re.compile(r"panicle|spike|(?<![a-z])(ear|head)s?(?![a-z])|穗", re.IGNORECASE)


def foreign_card(
    metadata: Mapping[str, str], gsd_mm: float | None, path: Path
) -> tuple[DetectorCard, list[bool]]:
    """The card, with ultralytics' usual threshold, and whether each class is panicles."""
    names = [name for _, name in re.findall(r"\d+: (['\"])(.*?)\1", metadata.get("names", ""))]
    sides = set(re.findall(r"\d+", metadata.get("imgsz", "")))
    if not names or not sides:
        raise PanicleError(
            f"{path} has no Panicle card and was not exported by ultralytics, so its output is "
            "unknown. Give a detector made by either."
        )
    capped = metadata.get("end2end") == "True" or "'nms': True" in metadata.get("args", "")
    if metadata.get("task") != "detect" or capped or len(sides) > 1:
        raise PanicleError(
            f"{path} is not a box detector on square tiles, or keeps only its best boxes. "
            f"{HOW_TO_EXPORT}"
        )
    classes = [len(names) == 1 or bool(PANICLE_NAMES.search(name)) for name in names]
    if not any(classes):
        raise PanicleError(
            f"{path} has the classes {', '.join(names[:8])}, and none is named panicle, ear, head "
            "or spike. Give a detector of panicles."
        )
    if gsd_mm is None:
        log.warning(
            "%s runs at the imagery's own pixel size. If it learnt at another, give that with "
            "--detector-gsd-mm.",
            path.name,
        )
    tile_px = int(sides.pop())
    card = DetectorCard(
        format_version=FORMAT_VERSION,
        name=f"{path.name} ({', '.join(compress(names, classes))})",
        architecture=None,
        gsd_mm=gsd_mm,
        coarsest_mm=max(4, gsd_mm or 0),
        tile_px=tile_px,
        halo_px=max(32, tile_px // 8),
        threshold=0.25,
        overlap=0.5,
        training_data=(),
        scores={},
    )
    # Reading it back checks its limits.
    return parse_card(msgspec.json.encode(card), DetectorCard, FORMAT_VERSION, path), classes
