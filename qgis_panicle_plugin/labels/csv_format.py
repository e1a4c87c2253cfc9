"""Reads labels in the CSV format that Roboflow exports for TensorFlow: a row for each box."""

import csv
from pathlib import Path

from .formats import Labelled, label_around, label_text, malformed, stated_size

SIDES = ("xmin", "ymin", "xmax", "ymax")


def read_csv(path: Path, encoding: str | None) -> list[Labelled]:
    """The pictures that it lists. There are none in a table of another kind."""
    with path.open("rb") as content:
        if b"xmin" not in content.readline(1000):
            return []
    rows = csv.DictReader(label_text(path, encoding).splitlines())
    pictures: dict[str, Labelled] = {}
    try:
        for row in rows:
            size = stated_size(float(row.get("width") or 0), float(row.get("height") or 0))
            picture = pictures.setdefault(
                row["filename"], Labelled(path, row["filename"], size, [])
            )
            corners, place = [float(row[side]) for side in SIDES], f"{path}, line {rows.line_num}"
            picture.labels.append(label_around(row["class"] or "", corners, place))
    except (csv.Error, KeyError, TypeError, ValueError) as error:
        cause = f"it does not give filename, class, {', '.join(SIDES)}"
        raise malformed(f"{path}, line {rows.line_num}", cause) from error
    return list(pictures.values())
