"""What people add to a table by hand is not a plot."""

import pytest

from qgis_panicle_plugin.layers.reading import read_table


@pytest.fixture
def table(files):
    def read(rows):
        path = files.text("plot,rep,variety,density\n" + rows.replace("/", "\n"))
        return read_table(str(path), "density").table.to_pydict()

    return read


@pytest.mark.parametrize(
    "summary",
    ["Mean,,,250", "TOTAL:,,,500", ",Mean,A,250", ",,A Average,250", "平均,,,250/CV (%),,,4.5"],
)
def test_a_row_of_means_is_passed_over(table, summary):
    assert table(f"1,1,A,200/2,2,A,300/{summary}/3,1,B,400") == table(
        "1,1,A,200/2,2,A,300/3,1,B,400"
    )


@pytest.mark.parametrize("name", ["average", "Max", "SD"])
def test_such_a_word_in_a_plots_row_is_kept(table, name):
    assert table(f"1,1,A,200/2,2,{name},300")["variety"] == ["A", name]


def test_a_ditto_mark_repeats_the_cell_above(table):
    found = table("1,1,A,200/2,〃,〃,300/3,2,同上,400/4,2,,500")
    assert (found["rep"], found["variety"]) == ([1, 1, 2, 2], ["A", "A", "A", None])
