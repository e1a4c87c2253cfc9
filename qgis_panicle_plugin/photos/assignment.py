"""Decides which plot each photo shows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Self

import numpy as np
import pyarrow as pa
import shapely

from ..errors import PanicleError
from ..ground import mapped
from ..layers.layer import Layer
from ..plots.names import match_names
from ..plots.outlines import Plots
from ..progress import log
from .album import Album
from .footprint import Footprint
from .naming import GROUP_OF_PLOTS, PLOT_WORD, bare, file_names, folder_names, own_plot, says_plot

# A position that is good to this is taken as exact.
EXACT_WITHIN_M = 0.1
# A photo that keeps less canopy than this, inside its plot, holds too few panicles for a density.
LEAST_AREA_M2 = 0.05

# For each photo, the rows of all the plots that it may show.
Rows = dict[PurePosixPath, list[int]]


class Assignment:
    """Each photo's plot, from a name. All of the photo is counted."""

    def __init__(self, rows: Rows, source: str) -> None:
        self._rows, self.source = rows, source

    @classmethod
    def without_plots(cls, album: Album, method: str) -> tuple[Self, Layer]:
        """Makes a plot of each folder or named photo, and gives the table of those too."""
        if method == "position":
            raise _no_outlines()
        names = {file: own_plot(file, album.name, method) for file in album.tags}
        row_of = {name: row for row, name in enumerate(dict.fromkeys(names.values()))}
        rows = {file: [row_of[name]] for file, name in names.items()}
        return cls(rows, "name"), Layer(album.name, pa.table({"plot": list(row_of)}))

    def likely_row(self, file: PurePosixPath) -> int | None:
        """The plot of a photo that cannot be counted, if that is clear."""
        rows = self._rows[file]
        return rows[0] if len(rows) == 1 else None

    def assign(self, file: PurePosixPath, footprint: Footprint) -> tuple[int, Footprint]:
        """The photo's plot, and its footprint with only what counts for that plot."""
        rows = self._rows[file]
        if len(rows) != 1:
            raise PanicleError(f"{len(rows) or 'no'} plots have the name of its {self.source}")
        return rows[0], footprint


class ByPosition(Assignment):
    """A photo belongs to the plot under its middle, and counts only inside that plot."""

    def __init__(self, album: Album, plots: Plots) -> None:
        super().__init__(_rows_below(album, plots), "position")
        self._tags, self._plots = album.tags, plots

    def assign(self, file: PurePosixPath, footprint: Footprint) -> tuple[int, Footprint]:
        tags, to_lon_lat = self._tags[file], footprint.to_lon_lat
        if tags is None or tags.lon_lat is None:
            raise PanicleError("no position")
        if to_lon_lat is None:
            raise PanicleError("no heading")
        rows = self._plots.locate(np.array([to_lon_lat @ footprint.centre_px]))[1]
        if len(rows) != 1:
            raise PanicleError(f"{len(rows) or 'no'} plots lie under its centre")
        plot = mapped(self._plots.shapes[rows[0]], ~to_lon_lat)
        pixel_m, error_m = footprint.view_mm / 1000, tags.position_error_m or 0
        if error_m > EXACT_WITHIN_M:
            plot = shapely.buffer(plot, -error_m / pixel_m)
            if not shapely.contains_xy(plot, *footprint.centre_px):
                raise PanicleError(
                    f"too near its plot's edge for a position that may be {error_m:.1f} m off: "
                    "sort the photos into a folder for each plot"
                )
        inside = shapely.intersection(footprint.counted, plot)
        if inside.area < min(LEAST_AREA_M2 / pixel_m**2, footprint.counted.area / 4):
            raise PanicleError("too little of it lies in its plot")
        return int(rows[0]), replace(footprint, counted=inside)


def assign_to_plots(album: Album, names: pa.Array, placed: Plots | None, method: str) -> Assignment:
    """Assigns by `method`. With auto, that is the first of folder, file and position to fit."""
    texts = [name or "" for name in names.cast(pa.string()).to_pylist()]
    folders = {file: folder_names(file, album.name) for file in album.tags}
    by_folder = _rows_named(folders, texts)
    by_file = _rows_named({file: file_names(file) for file in album.tags}, texts)
    if method == "auto":
        plainly_named = {file: rows for file, rows in by_file.items() if says_plot(file) and rows}
        if any(by_folder.values()):
            method, by_folder = "folder", by_folder | plainly_named
            _require_plain_folders(by_folder, by_file, len(texts))
            if len({row for rows in by_folder.values() for row in rows}) < len(texts):
                _require_one_plot_each(folders, texts)
        elif any(by_file.values()):
            method = "file"
            if placed and not plainly_named:
                _require_agreement(by_file, _rows_below(album, placed))
        else:
            method = "position" if placed else "folder"
    log.info("Photos are assigned to plots by %s.", method)
    if method != "position":
        return Assignment(by_folder if method == "folder" else by_file, method)
    if placed is None:
        raise _no_outlines()
    positioned = [tags for tags in album.tags.values() if tags and tags.lon_lat]
    if unsure := sum(tags.position_error_m is None for tags in positioned):
        log.warning(
            "Photos that do not say how good their positions are: %d. Without RTK, sort them into "
            "a folder for each plot.",
            unsure,
        )
    return ByPosition(album, placed)


def _rows_named(candidates: dict[PurePosixPath, list[str]], names: Sequence[str]) -> Rows:
    """For each photo, the plots that have the first of its candidate names to fit any."""
    exact: dict[str, list[int]] = defaultdict(list)
    alike: dict[str, list[int]] = defaultdict(list)
    for row, name in enumerate(names):
        exact[name].append(row)
        alike[bare(name)].append(row)
    matches = match_names({bare(name) for each in candidates.values() for name in each}, alike)

    def rows_of(name: str) -> list[int]:
        match = matches.get(bare(name))
        return exact.get(name) or (alike[match] if match else [])

    return {file: next(filter(None, map(rows_of, each)), []) for file, each in candidates.items()}


def _rows_below(album: Album, plots: Plots) -> Rows:
    """For each photo, the plots straight below its camera."""
    return {
        file: plots.locate(np.array([tags.lon_lat]))[1].tolist() if tags and tags.lon_lat else []
        for file, tags in album.tags.items()
    }


def _require_plain_folders(by_folder: Rows, by_file: Rows, plots: int) -> None:
    """Refuses folders that may be replicates, or whose plots may be numbered afresh in each."""
    tops: dict[int, set[str]] = defaultdict(set)
    for file, rows in by_folder.items():
        if len(rows) == 1 and len(file.parts) > 2:
            tops[rows[0]].add(file.parts[0])
    used = {row for rows in by_folder.values() for row in rows}
    for names in (sorted(each) for each in tops.values() if len(each) > 1):
        if len(used) < plots or all(map(GROUP_OF_PLOTS.match, names)):
            raise PanicleError(
                f"{names[0]} and {names[1]} hold folders that are named after the same plot. Name "
                "each folder after its own plot; or, if they do show one, give --assign folder."
            )
    own = {rows[0] for rows in by_file.values() if len(rows) == 1}
    plainly = any(PLOT_WORD.match(part) for file in by_folder for part in file.parts)
    if len(own) == len(by_file) > len(used) > 1 and not plainly:
        raise PanicleError(
            "Both the folders and the photos in them are named after plots. Give --assign folder "
            "or --assign file."
        )


def _require_one_plot_each(folders: dict[PurePosixPath, list[str]], names: Sequence[str]) -> None:
    """Refuses folders such as 7/2, which may be a part of plot 7, or plot 2 in a group."""
    nearest = _rows_named(folders, names)
    outermost = _rows_named({file: [own[0], *own[:0:-1]] for file, own in folders.items()}, names)
    for file, own in folders.items():
        if nearest[file] != outermost[file] and not any(map(PLOT_WORD.match, own)):
            raise PanicleError(
                f"Two of the folders in {file.parent} are named after plots. Begin the name of the "
                'right one with "Plot"; or, if that is the inner one, give --assign folder.'
            )


def _require_agreement(by_file: Rows, by_position: Rows) -> None:
    """Refuses names such as 3.jpg that may be plots, or may only number the photos."""
    for file, named in by_file.items():
        if named and by_position[file] and not set(named) & set(by_position[file]):
            raise PanicleError(
                f"{file} is named after one plot, but was taken over another. Give --assign file "
                "if the names are right, or else --assign position."
            )


def _no_outlines() -> PanicleError:
    return PanicleError("Assigning by position needs plot polygons with a CRS. Give such a layer.")
