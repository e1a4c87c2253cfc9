"""Shortens the imports with which every command starts."""

import gc
import sys
from importlib import import_module
from importlib.abc import MetaPathFinder
from types import ModuleType


class _NoFrames(MetaPathFinder):
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name in ("pandas", "geopandas"):
            raise ModuleNotFoundError(name)


def import_for_good(name: str) -> ModuleType:
    """Imports a module, and keeps the garbage collector off all that it brings.

    That lasts as long as the process, yet would be searched again and again, and at the exit.
    """
    if name not in sys.modules:
        gc.disable()
        try:
            import_module(name)
            gc.freeze()
        finally:
            gc.enable()
    return sys.modules[name]


def import_readers_without_pandas() -> None:
    """Imports pyogrio and pyarrow as if pandas were not installed, unless it is loaded already.

    Each imports it only to see whether it is there, and remembers the answer. Commands pass them
    no data frames. Pandas can still be imported afterwards.
    """
    if "pandas" in sys.modules:
        return
    sys.meta_path.insert(0, finder := _NoFrames())
    try:
        import_for_good("pyogrio")
        # It looks for pandas as it makes its first array.
        import_for_good("pyarrow").array([0])
    finally:
        sys.meta_path.remove(finder)
