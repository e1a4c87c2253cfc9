"""The text in a table's cells: from the rows of a CSV file or a sheet to typed columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import PanicleError
from .jottings import without_jottings
from .layer import key

Row = list[str]

# The header is looked for in this many rows from the top.
TOP_ROWS = 50
_BATCH_ROWS = 10_000
_WHOLE_NUMBER = r"-?(0|[1-9]\d{0,14})"


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that hold anything, without the spaces around their cells."""
    for row in rows:
        cells = [cell.strip() for cell in row]
        if any(cells):
            yield cells


def find_header(top: Sequence[Row], headings: Sequence[str]) -> int | None:
    """Which of the top rows is the header: the first with one of `headings`, if any are given.

    A title such as "Plot: 5 m²" may have a heading too, but fills far fewer cells than the header.
    """
    wanted = set(map(key, headings))
    filled = {
        index: sum(map(bool, row))
        for index, row in enumerate(top)
        if not wanted or wanted.intersection(map(key, row))
    }
    return next((index for index in filled if 2 * filled[index] > max(filled.values())), None)


def no_header(name: object, headings: Sequence[str]) -> PanicleError:
    if not headings:
        return PanicleError(f"{name} is empty. Check that it is the right table.")
    return PanicleError(f"{name} has no column headed {headings[0]!r}. Rename a column, or add it.")


def table_of(name: object, rows: Iterator[Row]) -> pa.Table:
    """The table whose header is the first of `rows`. Repeats of the header are left out."""
    header = next(rows)
    records = _records(name, header, rows)
    chunks: list[list[pa.Array]] = [[] for _ in header]
    while batch := list(islice(records, _BATCH_ROWS)):
        for column, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            column.append(pa.array([cell or None for cell in cells], pa.string()))
    columns: dict[str, pa.ChunkedArray] = {}
    cleaned = without_jottings(name, [pa.chunked_array(each, pa.string()) for each in chunks])
    for number, (heading, texts) in enumerate(zip(header, cleaned, strict=True), 1):
        if not heading and texts.null_count == len(texts):
            continue
        field = heading or f"field_{number}"
        if field.casefold() in map(str.casefold, columns):
            raise PanicleError(f"{name} has two columns headed {field!r}. Rename one.")
        columns[field] = _typed(texts)
    return pa.table(columns)


def _records(name: object, header: Row, rows: Iterable[Row]) -> Iterator[Row]:
    """The rows under a header, each as wide as it is."""
    for number, row in enumerate(rows, 1):
        if any(row[len(header) :]):
            raise PanicleError(
                f"{name}, record {number} has more cells than the header, as when a comma in a "
                "value is not quoted. Quote the value, or give its column a heading."
            )
        record = row[: len(header)] + [""] * (len(header) - len(row))
        if record != header:
            yield record


def _typed(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """The column as numbers where that loses nothing: plot 007 and line 1.10 stay text."""
    decimal = _WHOLE_NUMBER + r"(\.0|\.\d*[1-9])?"
    for pattern, kind in ((_WHOLE_NUMBER, pa.int64()), (decimal, pa.float64())):
        if pc.all(pc.match_substring_regex(texts, f"^{pattern}$")).as_py():
            return texts.cast(kind)
    return texts


def is_text(column: pa.ChunkedArray) -> bool:
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)


def map_texts(table: pa.Table, change: Callable[[str], str]) -> pa.Table:
    """The table with `change` made to each of its names and text cells."""
    columns = [
        pa.array((cell and change(cell) for cell in column.to_pylist()), pa.string())
        if is_text(column)
        else column
        for column in table.columns
    ]
    return pa.table(columns, list(map(change, table.column_names)))
