"""A layer in memory: its fields by name, and their values as text or numbers."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
from pyproj import CRS

from ..arrays import Flags, Floats, Integers
from ..errors import PanicleError
from ..ground import Shapes

_MISSING = {"", "-", "--", "—", "–", ".", "/", "na", "n/a", "#n/a", "nan", "null"}
# Zero-width spaces, soft hyphens and marks of direction, which come with pasted text.
_INVISIBLE = dict.fromkeys([0xAD, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF])
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def key(heading: object) -> str:
    """A heading without the case, width, spacing and punctuation that people vary."""
    text = unicodedata.normalize("NFKC", str(heading)).casefold()
    # Count 1-23 is not count 12-3.
    text = re.sub(r"(?<=\d)[\W_]+(?=\d)", "|", text)
    return "".join(c for c in text if c in "|+" or unicodedata.category(c)[0] in "LMN")


@dataclass(frozen=True)
class Layer:
    """Arrow keeps each attribute's type and NULLs. A plain table has no `shapes`.

    `control_point` is one point, as (x, y) here and as (x, y) where QGIS shows it over the imagery.
    """

    name: str
    table: pa.Table
    shapes: Shapes | None = None
    crs: CRS | None = None
    metadata: dict[str, str] = field(default_factory=dict)
    control_point: tuple[float, ...] = ()

    def column(self, chosen: str | None, *usual: str) -> str | None:
        """The field that the user chose, which must exist, or else the first usual one present."""
        names: list[str] = self.table.column_names
        for wanted in (chosen,) if chosen else usual:
            matches = [wanted] if wanted in names else [n for n in names if key(n) == key(wanted)]
            if len(matches) > 1:
                raise PanicleError(
                    f"{self.name} has the fields {_listed(matches)}, and any could be {wanted}. "
                    "Rename all but one."
                )
            if matches:
                return matches[0]
        if chosen:
            raise PanicleError(f"{self.name} has no field {chosen!r}. It has {_listed(names)}.")
        return None

    def texts(self, column: str) -> list[str]:
        """A field's values as text, which is empty for NULL."""
        values = self.table[column].to_pylist()
        whole = (int(v) if isinstance(v, float) and v.is_integer() else v for v in values)
        return ["" if value is None else str(value).strip() for value in whole]

    def labels(self, column: str) -> list[str]:
        """A field's values as names, which are empty where they are missing.

        Two names are the same only if they look the same: signs, marks and case all count.
        """
        texts = (unicodedata.normalize("NFC", t).translate(_INVISIBLE) for t in self.texts(column))
        names = [" ".join(text.split()) for text in texts]
        # Beside a treatment named +, a dash is a treatment too.
        missing = _MISSING - {"-", "–"} if "+" in names else _MISSING
        return ["" if name.casefold() in missing else name for name in names]

    def is_numeric(self, column: str) -> bool:
        cells = map(_plain, self.texts(column))
        return all(cell in _MISSING or _NUMBER.fullmatch(cell) for cell in cells)

    def numbers(
        self, column: str | None, largest: float = np.inf, written_by_people: bool = True
    ) -> Floats:
        """A field's values as numbers, with NaN where they are missing or there is no field.

        People's 1,200 is refused as ambiguous, unless 1200 would be over `largest`.
        """
        values = np.full(self.table.num_rows, np.nan)
        if column is None:
            return values
        stored = self.table[column]
        if pa.types.is_float64(stored.type) or pa.types.is_integer(stored.type):
            values[:] = stored.to_numpy()
            if (endless := np.flatnonzero(np.isinf(values))).size:
                raise self.bad_cell(endless[0], column, "which is not a number. Leave it empty")
            return values
        typed = written_by_people and not pa.types.is_floating(stored.type)
        for row, text in enumerate(map(_plain, self.texts(column))):
            if text in _MISSING:
                continue
            if not _NUMBER.fullmatch(text):
                problem = "which is not a number. Type the number alone, or leave it empty"
                raise self.bad_cell(row, column, problem)
            if typed and _THOUSANDS.fullmatch(text) and int(re.sub("[.,]", "", text)) <= largest:
                problem = "where the mark could be for decimals or thousands. Write it without"
                raise self.bad_cell(row, column, problem)
            values[row] = float(text.replace(",", "."))
        return values

    def head(self, rows: int) -> "Layer":
        shapes = None if self.shapes is None else self.shapes[:rows]
        return replace(self, table=self.table[:rows], shapes=shapes)

    def rows(self, chosen: Flags | Integers) -> "Layer":
        rows = np.arange(self.table.num_rows)[chosen]
        shapes = None if self.shapes is None else self.shapes[rows]
        return replace(self, table=self.table.take(rows), shapes=shapes)

    def with_fields(self, first: dict[str, pa.Array]) -> "Layer":
        """This layer after some new fields. One of its own in their way gets the prefix in_."""
        names = self.table.column_names
        for index, name in enumerate(names):
            if name.casefold() in first:
                names[index] = free_name(f"in_{name}", names)
        table = pa.table([*first.values(), *self.table.columns], [*first, *names])
        return replace(self, table=table)

    def bad_cell(self, row: int, column: str, problem: str) -> PanicleError:
        cell = self.texts(column)[row]
        return PanicleError(f"{self.name}, record {row + 1}: {column} is {cell!r}, {problem}.")


def joined(batches: Sequence[Layer]) -> Layer:
    """Batches of features as one layer, with the name and metadata of the last."""
    table = pa.concat_tables(batch.table for batch in batches).combine_chunks()
    shapes = np.concatenate([np.asarray(batch.shapes) for batch in batches])
    return replace(batches[-1], table=table, shapes=shapes)


def nullable(values: Floats, decimals: int) -> pa.Array:
    """Numbers as a field holds them: NULL in place of NaN, and integers for no decimals."""
    array = pa.array(values.round(decimals), mask=np.isnan(values))
    return array if decimals else array.cast(pa.int64())


def free_name(stem: str, taken: Iterable[str]) -> str:
    """A field name that is not taken, and fits a shapefile's ten characters."""
    used = {name.casefold() for name in taken}
    name, number = stem[:10], 1
    while name.casefold() in used:
        number += 1
        name = stem[: 10 - len(str(number))] + str(number)
    return name


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).casefold().replace("\N{MINUS SIGN}", "-")


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names)) or "none"
