"""What a shapefile needs that other formats do not."""

import zipfile
from itertools import count
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import PanicleError
from ..progress import log
from .cells import is_text, map_texts
from .text import decode

# Read in this encoding, each byte becomes one character, so the bytes can be had back.
UNDECODED = "ISO-8859-1"
NAME_BYTES = 10
TEXT_BYTES = 254
_CUT_MARK = "…"
_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
_INDEXES = (".qix", ".sbn", ".sbx")


def is_cut_short(path: Path) -> bool:
    """Whether a .shp or .shx file is shorter than it says. GDAL would just lose the last shapes."""
    with path.open("rb") as content:
        header = content.read(100)
    return len(header) < 100 or 2 * int.from_bytes(header[24:28]) > path.stat().st_size


def lacks_encoding(path: Path, layer: str) -> bool:
    """Whether `layer` is a shapefile, zipped or not, with no .cpg file to name its encoding.

    GDAL would then trust a byte in the DBF, which most programs set to Western for any text.
    """
    if path.suffix.lower() in (".zip", ".shz"):
        with zipfile.ZipFile(path) as archive:
            files = [Path(name) for name in archive.namelist()]
    elif path.suffix.lower() in (".shp", ".dbf") or path.is_dir():
        files = list((path if path.is_dir() else path.parent).iterdir())
    else:
        return False
    suffixes = {file.suffix.lower() for file in files if file.stem == layer}
    return ".dbf" in suffixes and ".cpg" not in suffixes


def decoded(table: pa.Table, encoding: str | None, path: Path) -> pa.Table:
    """A table that was read as UNDECODED, with its names and text in their true letters."""
    return map_texts(table, lambda text: decode(text.encode(UNDECODED), encoding, path))


def fitted(table: pa.Table, path: Path, quietly: bool) -> pa.Table:
    """The table with its names and text cut to what a shapefile holds, as the log will say."""
    names = _short_names(table.column_names)
    notes = [
        f"the field {old} is named {new}"
        for old, new in zip(table.column_names, names, strict=True)
        if old != new
    ]
    columns = list(table.columns)
    for index, column in enumerate(columns):
        if is_text(column) and (pc.max(pc.binary_length(column)).as_py() or 0) > TEXT_BYTES:
            notes.append(f"long text in {names[index]} is cut, and ends in {_CUT_MARK}")
            columns[index] = pa.array(map(_short_text, column.to_pylist()), pa.string())
    if notes and not quietly:
        log.warning("In %s, %s. A GeoPackage would keep all.", path.name, "; ".join(notes))
    return pa.table(columns, names)


def _short_names(names: list[str]) -> list[str]:
    """Names that fit stay as they are; of two that differ only in case, the later does.

    The others are cut and numbered, so that yield_t_ha_2023 never passes for yield_t_ha.
    """
    kept = {name.casefold(): index for index, name in enumerate(names) if _fits(name)}
    taken, short = set(kept), list(names)
    for index in sorted(set(range(len(names))) - set(kept.values())):
        stem = names[index].replace(":", "_")
        numbered = (_cut(stem, NAME_BYTES, f"_{number}") for number in count(1))
        short[index] = next(name for name in numbered if name.casefold() not in taken)
        taken.add(short[index].casefold())
    return short


def _fits(name: str) -> bool:
    """Whether GDAL would leave a field's name as it is."""
    return 0 < len(name.encode()) <= NAME_BYTES and ":" not in name and name == name.rstrip()


def _short_text(text: str | None) -> str | None:
    return _cut(text, TEXT_BYTES, _CUT_MARK) if text and len(text.encode()) > TEXT_BYTES else text


def _cut(text: str, most_bytes: int, ending: str) -> str:
    """As many whole characters of `text` as leave room for `ending`, and then that."""
    return text.encode()[: most_bytes - len(ending.encode())].decode(errors="ignore") + ending


def match_case(path: Path) -> None:
    """Names the parts of a new OUT.SHP in capitals. GDAL writes OUT.shp whatever it is asked."""
    if path.suffix.isupper():
        for suffix in _PARTS:
            if path.with_suffix(suffix).exists():
                path.with_suffix(suffix).replace(part(path, suffix))


def part(path: Path, suffix: str) -> Path:
    """The file with `suffix` that we write beside a .shp file."""
    return path.with_suffix(suffix.upper() if path.suffix.isupper() else suffix)


def parts_on_disk(path: Path) -> list[Path]:
    """The files of the shapefile that `path` is a part of, or of all in a folder; else none."""
    if path.is_dir():
        return [file for file in path.iterdir() if file.suffix.lower() in _PARTS]
    suffixes = (*_PARTS, *map(str.upper, _PARTS)) if path.suffix.lower() in _PARTS else ()
    return [file for file in map(path.with_suffix, suffixes) if file.exists()]


def check_name(path: Path) -> None:
    """Refuses a name for a new shapefile under which GDAL would not find it again."""
    if path.suffix not in (".shp", ".SHP"):
        raise PanicleError(f"{path} could not be opened again. End its name with .shp.")
    twin = path.with_suffix(path.suffix.swapcase())
    if twin.exists() and not (path.exists() and path.samefile(twin)):
        raise PanicleError(f"{path} would be mistaken for {twin.name}. Choose another name.")


def remove_leftovers(path: Path, new_parts: list[Path]) -> None:
    """Deletes the parts of an earlier shapefile at `path`, which would misdescribe the new one."""
    for suffix in (*_PARTS, *_INDEXES):
        for old in (path.with_suffix(suffix), path.with_suffix(suffix.upper())):
            if old.exists() and not any(map(old.samefile, new_parts)):
                old.unlink()
