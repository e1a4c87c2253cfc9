"""Finds which of a raster's bands are red, green, blue and alpha."""

import re

import numpy as np
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import PanicleError
from .probes import probe_windows

RGB = ("red", "green", "blue")
# Any other part of the spectrum, or something that is no colour at all.
OTHER = "other"
# The first pattern that fits a band's name, in lower case, says what the band holds.
_NAMES = {
    "alpha": r"\b(alpha|mask|transparency)\b",
    OTHER: (
        r"edge|borde|infra|thermal|coastal|[红紅赤]外|[红紅][边邊]"
        r"|\b(re|n|[nt]?ir|[sml]wir|g?ndvi|ndre|dsm)\b"
    ),
    "red": r"\b(red|rojo|rouge|rot|vermelh[oa]|merah|đỏ)\b|^r$|[红紅赤]|적색",
    "green": r"\b(green|verde|vert|grün|hijau)\b|^g$|[绿綠緑]|녹색",
    "blue": r"\b(blue|azul|bleu|blau|biru)\b|^b$|[蓝藍青]|청색",
}
_WAVELENGTHS_NM = {"blue": (430, 510), "green": (510, 600), "red": (600, 700), OTHER: (700, 2500)}
# GDAL gives these tags to bands of which it knows nothing.
_EMPTY_TAGS = ("undefined", "gray")


def find_bands(
    name: str, raster: DatasetReader, chosen: str | None
) -> tuple[tuple[int, ...], int | None]:
    """The numbers of the red, green and blue bands, and of the alpha band if there is one.

    The user's choice outranks the bands' names, and those outrank their colour tags, which many
    programs write without looking.
    """
    names = [_meaning(text or "") for text in raster.descriptions]
    tags = [_tag_meaning(tag.name) for tag in raster.colorinterp]
    meanings = [named or tag for named, tag in zip(names, tags, strict=True)]
    alpha = _alpha(raster, meanings)
    rgb = _chosen(raster, chosen) if chosen else _colours(name, raster, names, tags, alpha)
    return rgb, None if alpha in rgb else alpha


def are_named(raster: DatasetReader) -> bool:
    """Whether the bands' names say which are red, green and blue."""
    return bool(_each_colour_once([_meaning(text or "") for text in raster.descriptions]))


def _meaning(band_name: str) -> str | None:
    """What a name such as "Red edge", "G", "ortho_blue" or "668 nm" says; None if nothing."""
    text = re.sub(r"band|nm\b", " ", band_name.lower())
    # B1 is the first band, where B and B475 are blue.
    words = " ".join(re.findall(r"^b\d\d?$|[^\W\d_]+", text))
    for meaning, pattern in _NAMES.items():
        if re.search(pattern, words):
            return meaning
    wavelength_nm = re.search(r"\d+(\.\d+)?(?=\s*nm\b)", band_name.lower())
    for meaning, (shortest, longest) in _WAVELENGTHS_NM.items():
        if wavelength_nm and shortest <= float(wavelength_nm[0]) < longest:
            return meaning
    return None


def _tag_meaning(tag: str) -> str | None:
    if tag in _EMPTY_TAGS:
        return None
    return tag if tag in (*RGB, "alpha") else OTHER


def _alpha(raster: DatasetReader, meanings: list[str | None]) -> int | None:
    """The band that is declared as alpha, or else an unnamed last band that is only on or off."""
    if raster.count < 4:
        return None
    if "alpha" in meanings:
        return meanings.index("alpha") + 1
    if meanings[-1]:
        return None
    last = int(raster.count)
    probes = probe_windows(Window(0, 0, raster.width, raster.height))
    values = np.concatenate([raster.read(last, window=w).ravel() for w in probes])
    opaque = values.max()
    return last if opaque > 0 and np.isin(values, (0, opaque)).mean() > 0.98 else None


def _chosen(raster: DatasetReader, text: str) -> tuple[int, ...]:
    rgb = tuple(int(number) for number in re.findall(r"\d+", text))
    if len(rgb) != 3 or len(set(rgb) & set(raster.indexes)) != 3:
        raise PanicleError(
            f"--bands is {text!r}; give three different numbers from 1 to {raster.count}, for "
            "red, green and blue, such as 3,2,1."
        )
    return rgb


def _colours(
    name: str,
    raster: DatasetReader,
    names: list[str | None],
    tags: list[str | None],
    alpha: int | None,
) -> tuple[int, ...]:
    if rgb := _each_colour_once(names):
        return rgb
    others = tuple(number for number in raster.indexes if number != alpha)
    # Writers tag the first three bands of any stack as RGB, so a tag is not enough for a stack.
    if len(others) == 3 or raster.dtypes[0] == "uint8":
        rgb = _each_colour_once(tags)
    if not rgb and len(others) == 3:
        rgb = others
    if not rgb:
        raise PanicleError(
            f"{name} has {raster.count} bands and does not name red, green and blue. Give "
            "their numbers with --bands, such as 3,2,1."
        )
    for number, colour in zip(rgb, RGB, strict=True):
        index = number - 1
        if (names[index] or tags[index]) not in (colour, None):
            stated = raster.descriptions[index] if names[index] else raster.colorinterp[index].name
            raise PanicleError(
                f"Band {number} of {name} is {stated}, not {colour}. Give the orthomosaic in red, "
                "green and blue; or, if the file names its bands wrongly, give --bands."
            )
    return rgb


def _each_colour_once(meanings: list[str | None]) -> tuple[int, ...] | None:
    if all(meanings.count(colour) == 1 for colour in RGB):
        return tuple(meanings.index(colour) + 1 for colour in RGB)
    return None
