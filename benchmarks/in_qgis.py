"""Times the plugin in QGIS's Python, on the inputs that scale.py left: in_qgis.py WORK"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from qgis.core import QgsApplication, QgsFeatureRequest, QgsVectorLayer

root, work = Path(__file__).resolve().parents[1], Path(sys.argv[1]).resolve()
os.environ.update(QT_QPA_PLATFORM="offscreen", PANICLE_PYTHON=str(root / ".venv/bin/python"))
application = QgsApplication([], True, profile := tempfile.mkdtemp())
application.initQgis()
Path(profile, "panicle").symlink_to(root)
sys.path[:0] = [f"{application.pkgDataPath()}/python/plugins", profile]
processing = import_module("processing")
import_module("processing.core.Processing").Processing.initialize()


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"| {name} | {time.perf_counter() - start:.2f} s |", flush=True)


def run(name: str, algorithm: str, suffix: str = ".gpkg", **values: object) -> str:
    output = tempfile.mkdtemp(dir=profile) + f"/out{suffix}"
    values = {k: str(v) if isinstance(v, Path) else v for k, v in values.items()}
    with timed(f"{algorithm}, {name}"):
        return processing.run(algorithm, {**values, "OUTPUT": output})["OUTPUT"]


with timed("Loading the plugin"):
    plugin = import_module("panicle").classFactory(None)
    plugin.initProcessing()
million, many = work / "million.gpkg", work / "plots-10000-67.gpkg"
run(
    "one plot", "panicle:estimateyield", INPUT=work / "square-10.tif", PLOTS=work / "plots-1-3.gpkg"
)
run("100 m²", "panicle:detect", INPUT=work / "square-100.tif")
run("a million points", "panicle:countplots", INPUT=million, PLOTS=many)
run("a million points", "native:countpointsinpolygon", POINTS=million, POLYGONS=many, FIELD="n")
for count in (64, 99856):
    stored = QgsVectorLayer(str(work / f"plots-{count}-67.gpkg"))
    in_memory = stored.materialize(QgsFeatureRequest())
    yields = run(f"{count:,} plots in memory", "panicle:predictyield", INPUT=in_memory)
    run(f"{count:,} plots", "panicle:report", ".html", INPUT=yields, PNG=f"{profile}/map.png")
run("one photo", "panicle:countphotos", INPUT=work / "photos-1", FOOTPRINT_M2=8)
