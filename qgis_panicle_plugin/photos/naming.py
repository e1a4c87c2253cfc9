"""What the names of a photo's file and folders say about its plot."""

import re
from pathlib import PurePosixPath

# The names that cameras give, such as DJI_0001, IMG_20240712_101500 and 100_0001_0023.
CAMERA_NAME = re.compile(
    r"(dji|img|_?dsc[a-z]?|max|irx|yun|pxl|gopr|pano)[_-]?\d{3,}.*|[gp]?\d{7,}.*"
    r"|\d{3}_\d{4}(_\d{4})?|\d{4}-\d\d-\d\d.*",
    re.IGNORECASE,
)
PLOT_WORD = re.compile(r"plot(?!s)[\s_-]*(?=\w)", re.IGNORECASE)
GROUP_OF_PLOTS = re.compile(r"rep|block|site|trial|[rb][\s_-]*\d+$|重复|区组", re.IGNORECASE)


def says_plot(file: PurePosixPath) -> bool:
    """Whether a file's name begins with the word, as plot101.jpg does."""
    return bool(PLOT_WORD.match(file.stem))


def bare(name: str) -> str:
    """A name without the word "plot" or leading zeros, so that 7, 007 and Plot 7 are alike."""
    word = PLOT_WORD.match(name)
    return re.sub(r"(?<![\d.])0+(?=\d)", "", name[word.end() :] if word else name)


def file_names(file: PurePosixPath) -> list[str]:
    """The plots that a file may be named after, longest first: 101_a (2), then 101_a, then 101.

    A name that the camera gave is not shortened, since its numbers are not plots.
    """
    if CAMERA_NAME.fullmatch(file.stem):
        return [file.stem]
    ends = [gap.start() for gap in re.finditer(r"(?<=[^\s_.(-])[\s_.(-]", file.stem)]
    return [file.stem, *(file.stem[:end] for end in reversed(ends))]


def folder_names(file: PurePosixPath, top: str) -> list[str]:
    """The plots that a file's folders may be named after: those that say so, then the nearest.

    `file` is named from the folder that was given, whose own name is `top`.
    """
    # "Plot 2/1" is the first part of plot 2.
    nearest_first = file.parent.parts[::-1]
    parts = sorted(nearest_first, key=lambda name: not PLOT_WORD.match(name))
    return [file.parent.as_posix(), *parts] if parts else [top]


def own_plot(file: PurePosixPath, top: str, method: str) -> str:
    """The plot of a photo where no plots are given: its file's name, or else its folder's.

    Photos are pooled only where they were put in a sub-folder, or still have the camera's names.
    """
    loose_and_named = not file.parent.parts and not CAMERA_NAME.fullmatch(file.stem)
    if method == "file" or (method == "auto" and (says_plot(file) or loose_and_named)):
        return file.with_suffix("").as_posix()
    return folder_names(file, top)[0]
