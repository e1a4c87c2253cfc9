"""The photos of one run, each with its tags."""

import math
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Self

from ..errors import PanicleError
from ..imagery.pictures import GEOTIFF_SUFFIXES, list_pictures
from ..progress import track
from .tags import Tags, read_tags

# Phones save these. They are listed, though they cannot be read.
HEIF_SUFFIXES = {".heic", ".heif"}
SUFFIXES = GEOTIFF_SUFFIXES | HEIF_SUFFIXES | {".jpg", ".jpeg", ".png"}
# What the name of a copy with boxes ends in.
ANNOTATED = "-boxes.jpg"


@dataclass(frozen=True)
class Album:
    """Photos by their names from `folder`. One that cannot be read has None for its tags."""

    folder: Path
    tags: dict[PurePosixPath, Tags | None]

    @classmethod
    def open(cls, path: Path) -> Self:
        """One photo, or all in a folder and its sub-folders but the copies of an earlier run."""
        if path.is_file():
            folder, files = path.parent, [path]
        else:
            found = list_pictures(path, SUFFIXES)
            folder, files = path, [file for file in found if not file.name.endswith(ANNOTATED)]
        if not files:
            raise PanicleError(
                f"{path} is neither a photo nor a folder with JPEG, PNG or TIFF photos. Check the "
                "path."
            )
        tags = {
            PurePosixPath(file.relative_to(folder).as_posix()): read_tags(file)
            for file in track(files, len(files), "Reading tags", "photo")
        }
        return cls(folder, _with_fellows(tags))

    @property
    def name(self) -> str:
        return self.folder.resolve().name


def _with_fellows(tags: dict[PurePosixPath, Tags | None]) -> dict[PurePosixPath, Tags | None]:
    """Tells each photo the size of the largest that its camera and lens took."""
    by_size = sorted(
        (t for t in tags.values() if t and t.colour), key=lambda t: math.prod(t.size_px)
    )
    largest = {photo.camera: photo.size_px for photo in by_size}
    return {file: t and replace(t, fellow_px=largest.get(t.camera)) for file, t in tags.items()}
