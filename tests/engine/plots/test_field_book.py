"""Field books as breeders keep them, on a grid of two rows and three columns."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.ground import Ground
from qgis_panicle_plugin.layers.layer import Layer
from qgis_panicle_plugin.options.grid import GridOptions
from qgis_panicle_plugin.plots.field_book import join_book, read_book
from qgis_panicle_plugin.plots.grid import lay_grid

CORNERS = np.array([(0, 0), (9, 0), (9, -4), (0, -4)], float)
PLACES = [(row, column) for row in (1, 2) for column in (1, 2, 3)]


@pytest.fixture
def joined(files):
    """The joined table, read along row 1 and then along row 2."""

    def join(header, records, **choices):
        path = files.text("\n".join(["Trial 2024", header, *records]))
        options = GridOptions(rows=2, columns=3, **choices)
        grid = lay_grid(CORNERS, Ground(None, 1.0), options)
        table = join_book(grid, read_book(str(path), options, None), options)
        return table.sort_by([("row", "ascending"), ("column", "ascending")]).to_pydict()

    return join


@pytest.mark.parametrize(
    ("header", "record"),
    [
        ("plot,row,column", "{r},{c}"),
        ("Plot No.,Col,Row No.", "{c},{r}"),
        ("plot_number,row_number,col_number", "{r},{c}"),
        ("plot,range,pass", "{r},{c}"),
        ("plot,positionCoordinateX,positionCoordinateY", "{c},{r}"),
        ("plot,FIELDMAP COLUMN,FIELDMAP RANGE", "{c},{r}"),
        ("plot,row,range", "{r},{c}"),
        ("plot,range,row", "{r},{c}"),
        ("plot,row,bed", "{r},{c}"),
        ("plot,bed,row,column", "7,{r},{c}"),
        ("小区号,行号,列", "第{r}行,{c}"),
        ("plot,row,column", "R0{r},C{c}"),
        ("plot,row,column", "1{r},{letter}"),
    ],
)
def test_plots_go_to_the_books_places(joined, header, record):
    records = [f"{r}0{c}," + record.format(r=r, c=c, letter=" ABC"[c]) for r, c in PLACES]
    assert joined(header, records[::-1])["plot"] == [101, 102, 103, 201, 202, 203]


@given(st.integers(1, 5), st.integers(1, 5), st.randoms(), st.sampled_from([0, 1, 11]))
def test_any_book_in_any_order_puts_each_polygon_in_its_place(rows, columns, random, first):
    places = [(row, column) for row in range(rows) for column in range(columns)]
    random.shuffle(places)
    records = [{"plot": f"{r}/{c}", "row": r + first, "col": c + first} for r, c in places]
    options = GridOptions(rows=rows, columns=columns)
    grid = lay_grid(CORNERS, Ground(None, 1.0), options)
    table = join_book(grid, Layer("book", pa.Table.from_pylist(records)), options)
    centres = [shape.centroid for shape in grid.shapes]
    expected = [f"{int(-at.y / 4 * rows)}/{int(at.x / 9 * columns)}" for at in centres]
    assert table["plot"].to_pylist() == expected


def test_the_books_rows_are_kept_only_where_they_differ_from_ours(joined):
    table = joined("plot,Row,column", [f"P{r}{c},1{r},{c}" for r, c in PLACES])
    assert list(table) == ["plot", "row", "column", "in_Row"]
    assert table["in_Row"] == [11, 11, 11, 12, 12, 12]


def test_an_unlisted_place_takes_no_number_from_a_listed_one(joined):
    assert joined("plot,row,column", ["4,2,1"])["plot"] == [None, None, None, 4, None, None]
    assert joined("plot,row,column", ["6,2,1"])["plot"] == [1, 2, 3, 6, 5, 4]


def test_fields_can_be_named_and_plots_need_no_names(joined):
    table = joined("y,x,v", [f"{r},{c},v{r}{c}" for r, c in PLACES], book_row="Y", book_column="x")
    assert table["v"] == ["v11", "v12", "v13", "v21", "v22", "v23"]
    assert table["plot"] == [1, 2, 3, 6, 5, 4]


@pytest.mark.parametrize(
    ("names", "laid"),
    [
        ("203 101 102 103 201 202", [101, 102, 103, 203, 202, 201]),
        ("P10 P11 P12 P7 P8 P9", ["P7", "P8", "P9", "P12", "P11", "P10"]),
        ("f e d c b a", list("fedabc")),
    ],
)
def test_a_full_book_without_places_is_laid_along_the_numbering(joined, names, laid):
    assert joined("plot,v", [f"{name},x" for name in names.split()])["plot"] == laid


@pytest.mark.parametrize(
    ("header", "records", "cause"),
    [
        ("plot,row,column", ["1,1,1", "2,1,1"], "records 1 and 2 have the same row and column"),
        ("plot,row,column", [f"{r}{c},{c},{r}" for r, c in PLACES], "row runs from 1 to 3"),
        ("plot,row,column", ["1,1,1", "2,,2"], "record 2: row is ''"),
        ("plot,row,range,pass", ["1,1,1,1"], "--book-row and --book-column"),
        ("plot,column", ["3,3", "4,1"], "another column"),
        ("plot,v", ["A,x", "B,x"], "2 plots cannot fill it"),
        ("plot,v", ["1,x", ",x"], "record 2 has no plot"),
        ("row,v", ["1,x"], "no plot field"),
        ("plot,v", [], "lists no plots"),
    ],
)
def test_a_doubtful_book_is_refused(joined, header, records, cause):
    with pytest.raises(PanicleError, match=cause):
        joined(header, records)


def test_plots_are_laid_by_their_numbers_and_not_by_a_databases_ids(joined):
    table = joined("plot_id,plot_number", [f"{9007 - n},00{n}" for n in range(1, 7)])
    assert table["plot"] == ["001", "002", "003", "006", "005", "004"]
    assert table["plot_id"][0] == 9006


def test_rows_may_have_roman_numbers(joined):
    records = [f"{r}0{c},{'I' * r},{c}" for r, c in PLACES]
    assert joined("plot,row,column", records)["plot"] == [101, 102, 103, 201, 202, 203]
