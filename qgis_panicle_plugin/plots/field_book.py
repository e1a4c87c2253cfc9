"""Joins a field book to a grid: by the book's own rows and columns, or else by its plot numbers."""

import re
import unicodedata
from collections import Counter
from itertools import product

import numpy as np
import pyarrow as pa

from ..arrays import Integers
from ..errors import PanicleError
from ..layers.layer import Layer, free_name, key
from ..layers.reading import read_table
from ..options.counting import PLOT_FIELDS
from ..options.grid import GridOptions
from ..progress import log
from .grid import Grid

NAME_HEADINGS = (*PLOT_FIELDS, "plot_number", "plot_num", "小区", "小区号", "小区编号", "区号")
# What breeders call a direction across the field. Of two in one book, the earlier is our row.
_AXIS_WORDS = {
    "row": (
        *("row", "行", "排", "행", "แถว", "hàng", "baris", "fila", "linha", "ligne", "reihe"),
        *("positionCoordinateY", "PA_Y"),
    ),
    "range": ("range", "rng", "tier"),
    "bed": ("bed",),
    "pass": ("pass",),
    "column": (
        *("column", "col", "列", "열", "คอลัมน์", "cột", "kolom", "columna", "coluna", "colonne"),
        *("spalte", "positionCoordinateX", "PA_X"),
    ),
}
AXIS_OF_HEADING = {
    key(before + word + after): axis
    for axis, words in _AXIS_WORDS.items()
    for before, word, after in product(
        ("", "field", "fieldmap", "plot"), words, ("", "no", "num", "number", "id", "号", "番号")
    )
}
_ROMAN = [
    tens + units
    for tens in ("", "X", "XX")
    for units in ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
][1:]
# For a place in the grid that the book does not list.
_UNLISTED = -1


def read_book(source: str, options: GridOptions, encoding: str | None) -> Layer:
    chosen = [name for name in (options.book_field, options.book_row, options.book_column) if name]
    book = read_table(source, *(chosen or (*NAME_HEADINGS, *AXIS_OF_HEADING)), encoding=encoding)
    if not book.table.num_rows:
        raise PanicleError(f"{source} lists no plots. Check that it is the field book.")
    return book


def join_book(grid: Grid, book: Layer, options: GridOptions) -> pa.Table:
    """The fields of the grid's plots, in the grid's order: plot, row, column, and the book's."""
    name_field = book.column(options.book_field, *NAME_HEADINGS)
    axes = _axis_fields(book, options)
    if "row" in axes and "column" in axes:
        places = _by_row_and_column(grid, book, axes, options)
    elif name_field:
        if not options.book_field:
            name_field = _numbering_field(grid, book) or name_field
        log.info("Plots are laid by the book's %s, in %s order.", name_field, options.numbering)
        places = _by_name(grid, book, name_field)
        _check_lone_axis(grid, book, axes, places)
    else:
        raise PanicleError(
            f"{book.name} has no plot field, and no row and column. Name the fields with "
            "--book-field, or with --book-row and --book-column."
        )
    records = np.full(len(grid.plot), _UNLISTED)
    records[places] = np.arange(len(places))
    if len(places) < len(records):
        log.warning("%d plots are not in the field book.", len(records) - len(places))
    joined = book.table.take(pa.array(records, mask=records == _UNLISTED))
    table = grid.table()
    if name_field:
        if book.texts(name_field) != list(map(str, grid.plot[places])):
            table = table.set_column(0, "plot", joined[name_field])
        joined = joined.drop_columns(name_field)
    for name, values in zip(joined.column_names, joined.columns, strict=True):
        if name.casefold() not in ("plot", "row", "column"):
            table = table.append_column(name, values)
        elif _whole_numbers(book, name) != table[name.casefold()].take(places).to_pylist():
            taken = [*table.column_names, *joined.column_names]
            table = table.append_column(free_name(f"in_{name}", taken), values)
    return table


def _numbering_field(grid: Grid, book: Layer) -> str | None:
    """The field of plot names that holds the grid's own numbers, as a database's ids do not."""
    for field in filter(None, (book.column(None, heading) for heading in NAME_HEADINGS)):
        numbers = _whole_numbers(book, field)
        if len(set(numbers) & set(grid.plot.tolist())) == book.table.num_rows:
            return field
    return None


def _axis_fields(book: Layer, options: GridOptions) -> dict[str, str]:
    """The book's fields for our "row" and "column", as far as it has them."""
    chosen = {"row": options.book_row, "column": options.book_column}
    axes = {axis: str(book.column(name)) for axis, name in chosen.items() if name}
    found = [
        (axis, field)
        for axis, field in product(_AXIS_WORDS, book.table.column_names)
        if AXIS_OF_HEADING.get(key(field)) == axis
        and field not in axes.values()
        and any(book.labels(field))
    ]
    wanted = [axis for axis in chosen if axis not in axes]
    plain = [(axis, field) for axis, field in found if axis in wanted]
    if [axis for axis, _ in plain] == wanted or len(found) < len(wanted):
        return axes | dict(plain)
    if len(found) > len(wanted) or len(dict(found)) < len(found):
        raise PanicleError(
            f"{book.name} has the fields {', '.join(field for _, field in found)}. Name the two "
            "that place the plots, with --book-row and --book-column."
        )
    return axes | {axis: field for axis, (_, field) in zip(wanted, found, strict=True)}


def _by_row_and_column(
    grid: Grid, book: Layer, axes: dict[str, str], options: GridOptions
) -> Integers:
    """For each record of the book, the index of the grid's plot at its row and column."""
    row_field, column_field = axes["row"], axes["column"]
    numbers = {field: _positions(book, field) for field in (row_field, column_field)}

    def fit(rows: str, columns: str) -> int:
        return _fit(numbers[rows], options.rows) * _fit(numbers[columns], options.columns)

    # Breeders do not agree which way a range, a bed or a pass runs, so the grid's shape decides.
    is_plain = all(AXIS_OF_HEADING.get(key(field)) == axis for axis, field in axes.items())
    is_settled = is_plain or options.book_row or options.book_column
    if not is_settled and fit(column_field, row_field) > fit(row_field, column_field):
        row_field, column_field = column_field, row_field
    rows, columns = numbers[row_field], numbers[column_field]
    if not fit(row_field, column_field):
        raise PanicleError(
            f"In {book.name}, {row_field} runs from {rows.min()} to {rows.max()} and "
            f"{column_field} from {columns.min()} to {columns.max()}, which does not fit --rows "
            f"{options.rows} and --columns {options.columns}. Mend those, or the book."
        )
    log.info("The book's %s gives a plot's row, and its %s the column.", row_field, column_field)
    index = np.empty((options.rows, options.columns), int)
    index[grid.row - 1, grid.column - 1] = np.arange(len(grid.plot))
    places: Integers = index[_from_0(rows, options.rows), _from_0(columns, options.columns)]
    distinct, times = np.unique(places, return_counts=True)
    if times.max() > 1:
        first, second = np.flatnonzero(places == distinct[times.argmax()])[:2] + 1
        raise PanicleError(
            f"{book.name}, records {first} and {second} have the same {row_field} and "
            f"{column_field}. Give a book of one field, with one record for each plot."
        )
    return places


def _positions(book: Layer, field: str) -> Integers:
    """A field of rows or columns as numbers. They may be written as 3, R3, C or III."""
    if set(book.texts(field)) <= set(_ROMAN) and "I" in book.texts(field):
        return np.array([_ROMAN.index(text) + 1 for text in book.texts(field)])
    positions = []
    for record, text in enumerate(book.texts(field), 1):
        plain = unicodedata.normalize("NFKC", text).upper()
        if number := re.fullmatch(r"(?:[^\W\d]+ ?)?(\d{1,9})(?:\.0+|[行列排])?", plain):
            positions.append(int(number[1]))
        elif re.fullmatch("[A-Z]", plain):
            positions.append(ord(plain) - ord("A") + 1)
        else:
            raise PanicleError(
                f"{book.name}, record {record}: {field} is {text!r}, which is not a place in the "
                "field. Give a whole number, or name the fields with --book-row and --book-column."
            )
    return np.array(positions)


def _fit(positions: Integers, count: int) -> int:
    """2 if the positions span `count` rows exactly, 1 if they lie in 1 to `count`, or else 0."""
    if np.ptp(positions) + 1 == count:
        return 2
    return int(positions.min() >= 1 and positions.max() <= count)


def _from_0(positions: Integers, count: int) -> Integers:
    """Positions that fit `count` rows, as indices. Rows 11 to 13 of a larger field fit 3."""
    return positions - (positions.min() if np.ptp(positions) + 1 == count else 1)


def _by_name(grid: Grid, book: Layer, field: str) -> Integers:
    """For each record of the book, the index of the grid's plot with its number or its rank."""
    labels, numbers = book.labels(field), _whole_numbers(book, field)
    if "" in labels:
        raise PanicleError(
            f"{book.name}, record {labels.index('') + 1} has no {field}. Fill it in, or delete it."
        )
    names = list(map(str, numbers)) if numbers else labels
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise PanicleError(
            f"{book.name} lists plot {name} twice. Mend it, or add each plot's row and column."
        )
    first, last = grid.plot[0], grid.plot[-1]
    if numbers and first <= min(numbers) and max(numbers) <= last:
        return np.array(numbers) - first
    if len(names) != len(grid.plot):
        outside = next((n for n in numbers if not first <= n <= last), names[0])
        raise PanicleError(
            f"{book.name} lists plot {outside} but the grid runs from {first} to {last}, and the "
            f"book's {len(names)} plots cannot fill it in order. Add each plot's row and column "
            "to the book, or mend --rows, --columns and --first-plot."
        )
    order = _planting_order(names)
    log.info("The book's plots are laid in order from %s to %s.", names[order[0]], names[order[-1]])
    return np.argsort(order)


def _planting_order(names: list[str]) -> list[int]:
    """Names that differ only in their numbers, as P9 and P10 do, go by those; others as listed."""
    records = list(range(len(names)))
    if len({re.sub(r"\d+", "0", name) for name in names}) == 1:
        records.sort(key=lambda record: list(map(int, re.findall(r"\d+", names[record]))))
    return records


def _check_lone_axis(grid: Grid, book: Layer, axes: dict[str, str], places: Integers) -> None:
    """Refuses a book with only rows, or only columns, if its numbers put plots in other ones."""
    for axis, field in axes.items():
        laid, stated = (grid.row if axis == "row" else grid.column), _whole_numbers(book, field)
        if stated and max(stated) <= laid.max() and stated != laid[places].tolist():
            raise PanicleError(
                f"The plot numbers in {book.name} put plots in another {axis} than its field "
                f"{field} does. Give the book both a row and a column, or change --numbering."
            )


def _whole_numbers(book: Layer, field: str) -> list[int]:
    """A field's values if all are whole numbers, such as 7 or 007; or else none."""
    texts = [unicodedata.normalize("NFKC", text) for text in book.texts(field)]
    numbers = [re.fullmatch(r"(\d{1,15})([.,]0+)?", text) for text in texts]
    return [int(number[1]) for number in numbers if number] if all(numbers) else []
