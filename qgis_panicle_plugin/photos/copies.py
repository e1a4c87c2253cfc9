"""Finds the files that show one shot again, which would weigh twice in a plot's mean."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath

from .album import Album


def repeats(album: Album, rows: Mapping[PurePosixPath, int]) -> dict[PurePosixPath, str]:
    """Why each repeat is left out, among photos that could be counted for the plots of `rows`."""
    files = sorted(rows, key=lambda file: (len(file.stem), file))
    reasons = {}
    shots: dict[object, list[PurePosixPath]] = defaultdict(list)
    for file in files:
        if (tags := album.tags[file]) and tags.taken:
            earlier = shots[rows[file], tags.camera, tags.taken, tags.lon_lat]
            # By its name too, since a camera without a clock gives all its photos one time.
            if first := next((each for each in earlier if _is_named_after(file, each)), None):
                reasons[file] = f"a copy of {first}"
            else:
                earlier.append(file)
    for first, *others in _identical(album, files):
        if all(rows[file] == rows[first] for file in others):
            reasons |= dict.fromkeys(others, f"a copy of {first}")
        else:
            twice = f"the same photo is in two plots: {first} and {others[-1]}"
            reasons |= dict.fromkeys((first, *others), twice)
    return reasons


def _is_named_after(file: PurePosixPath, original: PurePosixPath) -> bool:
    """As a_edit.tif is after a.jpg, but 12.jpg is not after 1.jpg."""
    before, stem, after = file.stem.partition(original.stem)
    return bool(stem) and not (before[-1:].isalnum() or after[:1].isalnum())


def _identical(album: Album, files: list[PurePosixPath]) -> list[list[PurePosixPath]]:
    """The groups of files that have the same bytes."""
    by_size: dict[int, list[PurePosixPath]] = defaultdict(list)
    for file in files:
        by_size[(album.folder / file).stat().st_size].append(file)
    groups: dict[bytes, list[PurePosixPath]] = defaultdict(list)
    for file in (file for alike in by_size.values() if len(alike) > 1 for file in alike):
        with (album.folder / file).open("rb") as content:
            groups[hashlib.file_digest(content, "sha256").digest()].append(file)
    return list(groups.values())
