"""Tells a person or QGIS how a job is going."""

import _thread
import json
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

log = logging.getLogger("panicle")
HEARTBEAT_S = 0.1


class Supervisor(logging.Handler):
    """Writes the log and the progress as JSON lines, and stops the job once nobody reads them.

    So closing the pipe cancels a job on any system, and a crash of QGIS leaves no orphan.
    """

    def __init__(self) -> None:
        super().__init__()
        self.done = 0.0
        self._abandoned = False
        threading.Thread(target=self._beat, daemon=True).start()

    def emit(self, record: logging.LogRecord) -> None:
        self._send({"level": record.levelname.lower(), "text": record.getMessage()})

    def _beat(self) -> None:
        while not self._abandoned:
            self._send({"progress": self.done})
            time.sleep(HEARTBEAT_S)

    def _send(self, event: dict[str, object]) -> None:
        line = json.dumps(event).encode() + b"\n"
        try:
            os.write(sys.stdout.fileno(), line)
        except OSError:
            if not self._abandoned:
                self._abandoned = True
                # Not SIGINT, which a program that was started in the background ignores.
                _thread.interrupt_main(signal.SIGTERM)


@contextmanager
def meter(total: int, label: str, unit: str) -> Iterator[Callable[[float], object]]:
    """Gives a function that takes how many are done."""
    supervisor = next((h for h in log.handlers if isinstance(h, Supervisor)), None)
    if supervisor:
        log.info("%s%s", label, "" if unit == "%" else f": {total} {unit}s")
        yield lambda done: setattr(supervisor, "done", done / total)
        return
    from tqdm import tqdm

    with tqdm(None, label, total, unit=unit, disable=None, leave=False) as bar:
        yield lambda done: bar.update(int(done) - bar.n)


def track[Item](items: Iterable[Item], total: int, label: str, unit: str) -> Iterator[Item]:
    """Passes the items through, reporting how many are done."""
    with meter(total, label, unit) as report:
        for done, item in enumerate(items, 1):
            report(done)
            yield item
