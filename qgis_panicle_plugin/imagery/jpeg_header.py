"""Mends the harmless faults that cameras and editors leave in a JPEG's header.

libjpeg warns only once in a file, so its warning about such a fault would hide one about damaged
pixels. GDAL also stops looking for EXIF at the first spare byte.
"""

import re
from pathlib import Path

START_OF_IMAGE = b"\xff\xd8"
START_OF_SCAN, JFIF, BASELINE_FRAMES = 0xDA, 0xE0, (0xC0, 0xC1)
# A baseline scan holds all 64 coefficients, in full. Some phones write zeros for that.
WHOLE_SCAN = bytes([0, 63, 0])
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xda-\xfe]")


def mended_jpeg(path: Path) -> bytes | None:
    """The file with a sound header. None if it has one already, or is no JPEG."""
    with path.open("rb") as file:
        if file.read(2) != START_OF_IMAGE:
            return None
    content, header, end, baseline = path.read_bytes(), bytearray(START_OF_IMAGE), 2, False
    while marker := _MARKER.search(content, end):
        kind, start = marker[0][1], marker.start()
        end = start + 2 + int.from_bytes(content[start + 2 : start + 4])
        segment = bytearray(content[start:end])
        baseline |= kind in BASELINE_FRAMES
        if kind == JFIF and segment[4:9] == b"JFIF\0":
            segment[9:10] = b"\1"  # The only major version that there is.
        if kind == START_OF_SCAN and baseline:
            segment[-3:] = WHOLE_SCAN
        header += segment
        if kind == START_OF_SCAN:
            return None if content.startswith(header) else bytes(header) + content[end:]
    return None
