"""The encoding of text that does not state its own."""

import re
import zipfile
from pathlib import Path

import charset_normalizer

# A DBF's language byte: unset, or "whatever this Windows uses", which in China is GBK.
_UNSTATED = (0, 0x57)


def encoding_of(content: bytes) -> str:
    usual = ["utf_8", "utf_16", "cp1252", "gb18030"]
    matches = charset_normalizer.from_bytes(content, cp_isolation=usual, threshold=1)
    # Accented UTF-8 can rank as likelier GBK, but other text is hardly ever valid UTF-8.
    fitting = [name for match in matches for name in match.could_be_from_charset]
    return "utf_8" if "utf_8" in fitting or not fitting else fitting[0]


def shapefile_encoding(path: Path) -> str | None:
    """None unless `path` is one shapefile, zipped or not, whose text is in an unstated encoding."""
    if path.suffix.lower() == ".shp":
        parts = {p.suffix.lower(): p for p in path.parent.iterdir() if p.stem == path.stem}
        dbf = parts[".dbf"].read_bytes() if ".dbf" in parts and ".cpg" not in parts else b""
    elif path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if name.lower().endswith((".dbf", ".cpg"))]
            dbf = archive.read(names[0]) if len(names) == 1 else b""
    else:
        return None
    if len(dbf) < 32 or dbf[29] not in _UNSTATED:
        return None
    records = int.from_bytes(dbf[8:10], "little")
    fields = [dbf[start : start + 11].split(b"\0")[0] for start in range(32, records - 1, 32)]
    text = re.sub(rb"[\0- ]+", b" ", b" ".join([*fields, dbf[records:]]))
    return None if text.isascii() else encoding_of(text).replace("_", "-")
