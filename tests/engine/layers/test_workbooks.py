"""Workbooks as people keep them."""

import datetime
import logging
import zipfile

import pyarrow as pa
import pyogrio
import pytest
import xlsxwriter

from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.layers.reading import read_layer, read_table


@pytest.fixture
def book(tmp_path):
    """Writes sheets of rows from the cell B3. A sheet whose name starts with old is hidden."""

    def write(change=None, options=None, **sheets):
        path = tmp_path / "book.xlsx"
        options = {"default_date_format": "d mmm yy", **(options or {})}
        with xlsxwriter.Workbook(path, options) as workbook:
            for name, rows in sheets.items():
                sheet = workbook.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(2 + number, 1, row)
                if name.startswith("old"):
                    sheet.hide()
                else:
                    sheet.activate()
            if change:
                change(sheet)
        return str(path)

    return write


def densities(source):
    return read_table(source, "density").texts("density")


def test_the_visible_sheet_with_the_table_is_taken_and_named(book, caplog):
    caplog.set_level(logging.INFO, "panicle")
    path = book(Empty=[], Notes=[["2024"]], old=[["density"], [200]], Data=[["density"], [400]])
    assert densities(path) == ["400"]
    assert "the sheet Data" in caplog.text
    assert densities(f"{path}|layername=old") == ["200"]


def test_of_two_sheets_with_a_table_one_must_be_named(book):
    path = book(Early=[["density"], [200]], Late=[["density"], [400]])
    with pytest.raises(PanicleError, match=r"sheets Early, Late.*layername=Late"):
        densities(path)
    assert densities(f"{path}|layername=late") == ["400"]
    with pytest.raises(PanicleError, match=r"no sheet 'Mid'\. It has Early, Late"):
        densities(f"{path}|layername=Mid")


@pytest.mark.parametrize("from_1904", [False, True])
def test_cells_keep_their_values(book, from_1904):
    header = ["plot", "density", "sown", "tiny", None]
    rows = [["Trial 2024"], [], header, ["007", 0.1 + 0.2, datetime.date(2024, 5, 20), 1e-7, "wet"]]
    path = book(options={"date_1904": from_1904}, Data=rows)
    assert read_table(path, "density").table.to_pylist() == [
        {"plot": "007", "density": 0.3, "sown": "2024-05-20", "tiny": 1e-7, "field_5": "wet"}
    ]


def test_a_cell_merged_down_rows_belongs_to_each(book):
    rows = [["variety", "density"], [None, 1], [None, 2], [None, 3]]
    path = book(lambda sheet: sheet.merge_range("B4:B5", "IR64"), Data=rows)
    assert read_layer(path).texts("variety") == ["IR64", "IR64", ""]


def test_open_document(tmp_path):
    pyogrio.write_arrow(pa.table({"density": [250.5, 300]}), tmp_path / "book.ods")
    assert densities(str(tmp_path / "book.ods")) == ["250.5", "300"]


@pytest.mark.parametrize("cell", ["XFD1048576", "A1048576", "XFD9", "CV900000"])
def test_a_stray_far_cell_is_refused_by_its_name(book, cell):
    path = book(lambda sheet: sheet.write(cell, "x"), Data=[["density"], [400]])
    with pytest.raises(PanicleError, match=f"reaches the cell {cell},"):
        densities(path)


@pytest.mark.parametrize(("filled", "cause"), [("", None), ('office:value-type="float"', "limit")])
def test_repeated_rows_count_only_if_they_are_filled(tmp_path, filled, cause):
    small, path = tmp_path / "small.ods", tmp_path / "book.ods"
    pyogrio.write_arrow(pa.table({"density": [300]}), small)
    rows = (
        '<table:table-row table:number-rows-repeated="1048000">'
        f'<table:table-cell table:number-columns-repeated="90" {filled}/></table:table-row>'
    )
    end = b"</table:table>"
    with zipfile.ZipFile(small) as before, zipfile.ZipFile(path, "w") as after:
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(end, rows.encode() + end))
    if cause:
        with pytest.raises(PanicleError, match=cause):
            densities(str(path))
    else:
        assert densities(str(path)) == ["300"]


@pytest.mark.parametrize("name", ["book.xlsx", "book.xls", "book.ods"])
def test_a_damaged_workbook_is_refused(files, name):
    with pytest.raises(PanicleError, match="cannot be read as a workbook"):
        densities(str(files.text("density\n300\n", name)))


def test_a_formula_that_was_never_worked_out_is_not_zero(book):
    with pytest.raises(PanicleError, match="formula in B4"):
        read_table(str(book(counts=[["density"], ["=50*4"]])), "density")
