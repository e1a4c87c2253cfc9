"""What the names of a photo's file and folders say about its plot."""

import re
from pathlib import PurePosixPath

# The names that cameras give, such as DJI_0001, IMG_20240712_101500 and 100_0001_0023.
CAMERA_NAME = re.compile(
    r"(dji|img|_?dsc[a-z]?|max|irx|yun|pxl|gopr|pano)[_-]?\d{3,}.*|[gp]?\d{7,}.*"
    r"|\d{3}_\d{4}(_\d{4})?|\d{4}-\d\d-\d\d.*",
    re.IGNORECASE,
)
# A date or a time of day, such as 20.08.2026, 8-20-26 or 10.15.22.
DATE = re.compile(r"(\d\d?|20\d\d)([-._])\d\d?\2(\d\d|20\d\d)(?!\d)")
# The folders of a camera's card, and those of a photo library's year, month and day.
NOT_PLOTS = re.compile(r"(?<![^/])(DCIM/100|20\d\d/[01]?\d/[0-3]?\d)(?![^/])")
PLOT_WORD = re.compile(r"(?<![a-z])(plot(?!s)|小区)[\s_-]*(?=\w)", re.IGNORECASE)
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

    A date, or a name that the camera gave, is not shortened, since its numbers are not plots. But
    it may go on to name one, as 20.08.2026_plot9 does.
    """
    name = file.stem
    if CAMERA_NAME.fullmatch(name) or DATE.match(name):
        word = PLOT_WORD.search(name)
        if not word:
            return [name]
        name = name[word.start() :]
    ends = [gap.start() for gap in re.finditer(r"(?<=[^\s_.(-])[\s_.(-]", name)]
    return [file.stem, name, *(name[:end] for end in reversed(ends))]


def folder_names(file: PurePosixPath, top: str) -> list[str]:
    """The plots that a file's folders may be named after, nearest first.

    `file` is named from the folder that was given, whose own name is `top`.
    """
    if not file.parent.parts:
        return [top]
    path = file.parent.as_posix()
    nearest_first = NOT_PLOTS.sub("", path).split("/")[::-1]
    parts = sorted(nearest_first, key=lambda name: not PLOT_WORD.match(name))
    # "Plot 2/1" is the first part of plot 2, even if there is no such plot.
    numbered = [name for name in parts if PLOT_WORD.match(name) and re.search(r"\d", name)]
    return [path, *(numbered or filter(None, parts))]


def own_plot(file: PurePosixPath, top: str, method: str) -> str:
    """The plot of a photo where no plots are given: its file's name, or else its folder's.

    Photos are pooled only where they were put in a sub-folder, or still have the camera's names.
    """
    loose_and_named = not file.parent.parts and not CAMERA_NAME.fullmatch(file.stem)
    if method == "file" or (method == "auto" and (says_plot(file) or loose_and_named)):
        return file.with_suffix("").as_posix()
    return folder_names(file, top)[0]
