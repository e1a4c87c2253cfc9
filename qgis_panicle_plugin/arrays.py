"""Names for the arrays that pass between modules.

NumPy's and OpenCV's stubs widen a dtype at most operations, so the names guide readers alone.
"""

from typing import Any

from numpy.typing import NDArray

Floats = NDArray[Any]
Integers = NDArray[Any]
Flags = NDArray[Any]
Image = NDArray[Any]  # 8-bit (row, column) or (row, column, RGB)
