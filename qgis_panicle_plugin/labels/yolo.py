"""Reads YOLO's text files: one for each picture, with a line for each object."""

from pathlib import Path

import msgspec
import numpy as np

from ..arrays import Floats
from .formats import SHARES, Labelled, centred_corners, label_around, label_text, malformed

# Where labelImg and CVAT list the classes' names, in the order of their numbers.
NAME_LISTS = ("classes.txt", "obj.names")


class _Dataset(msgspec.Struct):
    """The data.yaml of Roboflow and ultralytics."""

    names: tuple[str | int, ...] | dict[int, str | int] = ()


def read_yolo(path: Path, encoding: str | None) -> Labelled:
    """A line is a class number and then an outline, or a box with perhaps a score or keypoints."""
    lines = {}
    for number, line in enumerate(label_text(path, encoding).splitlines(), 1):
        place = f"{path}, line {number}"
        try:
            values = np.array(line.split(), float)
        except ValueError:
            raise malformed(place, f"{line[:60]!r} is not numbers between spaces") from None
        if not np.isfinite(values).all():
            raise malformed(place, "the line has a value that is not a number")
        if len(values):
            lines[place] = values
    posed, labels = _has_keypoints(list(lines.values())), []
    for place, values in lines.items():
        if posed or len(values) in (5, 6):
            numbers, points = values[1:5], centred_corners(*values[1:5])
        elif len(values) > 6 and len(values) % 2:
            numbers, points = values[1:], values[1:].tolist()
        else:
            raise malformed(place, f"{len(values)} numbers, where a class and a box make 5")
        if numbers.max() > 1.5:
            raise malformed(place, "the box is in pixels, where YOLO has shares of the picture")
        labels.append(label_around(f"{values[0]:g}", points, place))
    return Labelled(path, path.name, SHARES, labels)


def class_names(folder: Path, encoding: str | None) -> dict[str, str]:
    """Each class number's name, if a list of them lies in the labels' folder or above it."""
    for path in (place / name for place in (folder, folder.parent) for name in NAME_LISTS):
        if path.is_file():
            lines = label_text(path, encoding).splitlines()
            return {str(number): name.strip() for number, name in enumerate(lines) if name.strip()}
    for path in (place / "data.yaml" for place in (folder, *folder.resolve().parents[:2])):
        if path.is_file():
            try:
                names = msgspec.yaml.decode(label_text(path, encoding), type=_Dataset).names
            except msgspec.DecodeError as error:
                raise malformed(path, str(error).partition("\n")[0]) from error
            listed = names.items() if isinstance(names, dict) else enumerate(names)
            return {str(number): str(name) for number, name in listed}
    return {}


def _has_keypoints(lines: list[Floats]) -> bool:
    """Whether a file's lines are boxes with keypoints, which may be as long as outlines."""
    if len({len(line) for line in lines}) != 1 or len(lines[0]) < 7:
        return False
    table = np.array(lines)
    centres, sides, rest = table[:, None, 1:3], table[:, None, 3:5], table[:, 5:]
    if rest.shape[1] % 3 == 0 and np.isin(rest[:, 2::3], (0, 1, 2)).all():
        # Each keypoint is x, y and a flag. An outline has 0 or 1 there only at the picture's edge.
        if rest.shape[1] % 2 or (rest[:, 2::3] == 2).any():
            return True
        keypoints = rest.reshape(len(lines), -1, 3)[..., :2]
    elif rest.shape[1] % 2 == 0:
        keypoints = rest.reshape(len(lines), -1, 2)
    else:
        return False
    # Keypoints lie about their box, or at 0 if hidden. Taken for a point of an outline, the box's
    # width and height would lie far from all the others.
    margin = np.abs(sides) * 0.75
    near = (np.abs(keypoints - centres) <= margin).all(2) | (keypoints == 0).all(2)
    return bool(near.all() and (np.abs(sides - centres) > margin).any())
