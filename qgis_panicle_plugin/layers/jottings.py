"""Undoes what people add to a typed table: rows of means and totals, and ditto marks."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Flags
from ..progress import log

# A summary is named in one of this many columns from the left.
NAMING_COLUMNS = 4
# Excel's subtotals put the group's name first, as in "IR64 Average".
_SUMMARY = (
    r"(?i)^(.+ )?(means?|average|avg|(sub-?)?total|sum|moyenne|promedio|média|rata-rata|jumlah"
    r"|trung bình|平均[值値数]?|均值|[合总小][计計]|평균|합계|เฉลี่ย|รวม)\pP?$"
)
# Each of these could also be the name of a variety or a treatment.
_STATISTIC = r"(?i)^(s\.?d|s\.?e\.?[md]?|std\.? ?dev|c\.?v|l\.?s\.?d|c\.?d|min|max|median)\b"
_DITTO = ["〃", '"', "”", "''", "同上", "-do-", "ditto"]


def without_jottings(name: object, columns: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
    """Takes and gives columns of text, with NULL for an empty cell."""
    summaries = _summaries(columns[:NAMING_COLUMNS])
    if summaries.any():
        log.warning(
            "Passed over %d rows of means or totals in %s, the first at record %d.",
            summaries.sum(),
            name,
            summaries.argmax() + 1,
        )
        columns = [column.filter(~summaries) for column in columns]
    return list(map(_without_dittos, columns))


def _summaries(columns: list[pa.ChunkedArray]) -> Flags:
    """The word alone is not enough, since a plot's lodging or vigour may be "average" too.

    It must stand first in its row, or in a column of numbers.
    """
    first = np.ones(len(columns[0]), bool)
    summaries, statistics = ~first, ~first
    for column in columns:
        summary, statistic = (_matching(column, each) for each in (_SUMMARY, _STATISTIC))
        empty, numbers = _flags(column.is_null()), _matching(column, r"^\d+([.,]0*)?$")
        numbered = bool(numbers.any() and (summary | statistic | empty | numbers).all())
        summaries = summaries | (summary & (first | numbered))
        statistics = statistics | (statistic & (first | numbered))
        # A column that most rows leave empty, as one of groups or remarks, is no sign.
        first = first & empty & (empty.mean() < 0.5 if len(empty) else False)
    for row in np.flatnonzero(statistics[1:]) + 1:
        summaries[row] |= summaries[row - 1]
    return summaries


def _without_dittos(column: pa.ChunkedArray) -> pa.ChunkedArray:
    dittos = _flags(pc.is_in(column, pa.array(_DITTO)))
    if not dittos.any():
        return column
    return column.take(np.maximum.accumulate(np.arange(len(column)) * ~dittos))


def _matching(column: pa.ChunkedArray, pattern: str) -> Flags:
    return _flags(pc.match_substring_regex(column, pattern).fill_null(False))


def _flags(column: pa.ChunkedArray) -> Flags:
    return np.asarray(column, bool)
