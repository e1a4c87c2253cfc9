"""Refuses a workbook whose cells reach too far, before it is loaded, or whose sums are not done.

The reader makes room for every cell between the first and the last. So a tiny file with one stray
cell far from the table could take gigabytes, and running out of them ends the process.
"""

import zipfile
from pathlib import Path
from xml.parsers import expat

from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from ..errors import PanicleError
from .cells import TOP_ROWS
from .limits import MOST_CELLS, MOST_COLUMNS, MOST_ROWS

_BOOK = "xl/workbook.xml"


def check_extent(path: Path) -> None:
    """Goes through the sheets of a zipped workbook, and stops at the first cell past a limit."""
    with zipfile.ZipFile(path) as archive:
        # A program that writes formulas stores 0 for each, and asks Excel to work them out.
        unsummed = _BOOK in archive.namelist() and b'fullCalcOnLoad="1"' in archive.read(_BOOK)
        for member in archive.namelist():
            is_excel = member.startswith("xl/worksheets/") and member.endswith(".xml")
            if not is_excel and member != "content.xml":
                continue
            extent, parser = _Extent(path), expat.ParserCreate()
            parser.StartElementHandler = extent.excel if is_excel else extent.open_document
            parser.CharacterDataHandler = extent.require_worked_out if unsummed else None
            try:
                with archive.open(member) as content:
                    parser.ParseFile(content)
            except (expat.ExpatError, ValueError, AttributeError) as error:
                raise zipfile.BadZipFile(f"{member} is damaged") from error


class _Extent:
    """Follows the place of each cell as a sheet's XML tags go by. Places count from 1."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._row = self._column = self._last_column = 0
        self._last_tags = "", ""

    def excel(self, tag: str, attributes: dict[str, str]) -> None:
        """A row or cell gives its place, or else follows the one before."""
        tag = tag.rpartition(":")[2]
        self._last_tags = self._last_tags[1], tag
        if tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        elif tag == "c" and "r" in attributes:
            row, column = xl_cell_to_rowcol(attributes["r"])
            self._row, self._column = row + 1, column + 1
        elif tag == "c":
            self._column += 1
        elif tag in ("v", "is"):
            self._check_filled_cell()

    def require_worked_out(self, text: str) -> None:
        if text == "0" and self._last_tags == ("f", "v"):
            raise PanicleError(
                f"{self._path} has a formula in {self._cell} that was never worked out. Open it in "
                "a spreadsheet, and save it again."
            )

    @property
    def _cell(self) -> str:
        return str(xl_rowcol_to_cell(self._row - 1, self._column - 1))

    def open_document(self, tag: str, attributes: dict[str, str]) -> None:
        """A row or cell follows the one before, and may stand for many."""
        if tag == "table:table":
            self._row = self._last_column = 0
        elif tag == "table:table-row":
            self._row += int(attributes.get("table:number-rows-repeated", 1))
            self._column = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes or "table:formula" in attributes:
                self._check_filled_cell()

    def _check_filled_cell(self) -> None:
        self._last_column = columns = max(self._last_column, self._column)
        rows = self._row - TOP_ROWS
        if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
            raise PanicleError(
                f"{self._path} has a sheet that reaches the cell {self._cell}, past the limit of "
                f"{MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns or {MOST_CELLS:,} cells. Delete any "
                "stray cells, or copy the table alone to a new workbook."
            )
