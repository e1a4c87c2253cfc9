"""Says near the start of a long search how long it will take, and what would shorten it."""

from collections.abc import Callable, Iterator
from time import monotonic

from ..progress import log
from .sweep import TileScan

# Options as they are typed, each with the share of a whole job's time that it would take.
Shortcuts = dict[str, float]
# The rate is measured over at least this many tiles and seconds.
TIMED_TILES, TIMED_S = 8, 10
LONG_S = 120
# A shortcut that leaves more than this share of the time is not worth naming.
WORTHWHILE_SHARE = 0.75


def with_forecast(
    scans: Iterator[TileScan],
    label: str,
    left: int,
    whole: int,
    shortcuts: Callable[[], Shortcuts],
) -> Iterator[TileScan]:
    """Passes on the scans of the tiles that are `left`, which a resumed job has fewer of."""
    started, imaged, tile_s = monotonic(), 0, float("inf")
    for done, scan in enumerate(scans, 1):
        elapsed_s = monotonic() - started
        # A blank tile takes no time, and says nothing of the others.
        imaged += bool(len(scan.imaged))
        if imaged:
            # Tiles come in bursts, and only the end of one shows the true rate.
            tile_s = min(tile_s, elapsed_s / imaged)
        yield scan
        if imaged >= TIMED_TILES and elapsed_s >= TIMED_S:
            if (left_s := tile_s * (left - done)) >= LONG_S:
                bound = "about" if imaged == done else "up to"
                offers = _offers(shortcuts(), tile_s * whole, left_s)
                log.info("%s will take %s %s.%s", label, bound, _duration(left_s), offers)
            break
    yield from scans


def _offers(shortcuts: Shortcuts, whole_s: float, left_s: float) -> str:
    return "".join(
        f" With {words}, it would take about {_duration(share * whole_s)}."
        for words, share in shortcuts.items()
        if share * whole_s < WORTHWHILE_SHARE * left_s
    )


def _duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes >= 120:
        return f"{minutes / 60:.1f} hours"
    return f"{minutes} minutes" if minutes > 1 else "a minute"
