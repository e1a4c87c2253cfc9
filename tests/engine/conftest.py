"""Fixtures are drawn, not stored: a simulated field, and writers for rasters and layers."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyogrio
import pytest
import rasterio
import shapely
from affine import Affine
from hypothesis import settings

from qgis_panicle_plugin import shipped
from qgis_panicle_plugin.cli import main
from qgis_panicle_plugin.detection.backbone import kept_folder, published_weights
from qgis_panicle_plugin.detection.detector import Detector, DetectorFile
from qgis_panicle_plugin.simulation.canopy import draw_canopy
from qgis_panicle_plugin.simulation.look import Look

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parents[2]
UTM = "EPSG:32652"
EAST, NORTH = 500_000, 5_100_000
TRANSFORM = Affine(0.002, 0, EAST, 0, -0.002, NORTH)


class Files:
    """Writes inputs into one folder. Boxes are in metres east and south of the field's corner."""

    transform, crs = TRANSFORM, UTM

    def __init__(self, folder):
        self.folder = folder

    def raster(self, image, name="ortho.tif", mask=None, names=None, tags=None, **profile):
        rows, columns, count = image.shape
        profile = {"driver": "GTiff", "crs": UTM, "transform": TRANSFORM, **profile}
        path = self.folder / name
        shape = {"width": columns, "height": rows, "count": count, "dtype": image.dtype}
        with rasterio.open(path, "w", **shape, **profile) as raster:
            if tags:
                raster.colorinterp = [rasterio.enums.ColorInterp[tag] for tag in tags]
            raster.write(image.transpose(2, 0, 1))
            if mask is not None:
                raster.write_mask(mask)
            if names:
                raster.descriptions = names
        return path

    def layer(self, shapes, name="plots.gpkg", crs=UTM, layer=None, options=None, **fields):
        table = pa.table({**fields, "shape": pa.array(shapely.to_wkb(shapes), pa.binary())})
        path = self.folder / name
        kind = shapes[0].geom_type if name.endswith(".shp") else "Unknown"
        pyogrio.write_arrow(
            table, path, layer, None, "shape", kind, crs, layer_options=options, append=False
        )
        return path

    def text(self, content, name="table.csv", encoding="utf-8"):
        path = self.folder / name
        path.write_bytes(content.encode(encoding))
        return path

    @staticmethod
    def box(west, top, east, bottom):
        return shapely.box(EAST + west, NORTH - bottom, EAST + east, NORTH - top)


@dataclass(frozen=True)
class Result:
    path: Path
    layer: str | None = None

    def __getitem__(self, field):
        return self.table[field].to_pylist()

    @property
    def table(self):
        return pyogrio.read_arrow(self.path, self.layer, read_geometry=False)[1]

    @property
    def shapes(self):
        return shapely.from_wkb(pyogrio.raw.read(self.path, self.layer)[2])

    @property
    def info(self):
        return pyogrio.read_info(self.path, self.layer)


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


@pytest.fixture
def read():
    return Result


@pytest.fixture(scope="session")
def canopy():
    """1.28 m of simulated rice at 2 mm."""
    return draw_canopy(Look(), 640, np.random.default_rng(1)).image


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("The public data is not beside the checkout.")
    return folder


@pytest.fixture(scope="session")
def field():
    """2 m of thin simulated rice at 2 mm, and the boxes of its panicles."""
    drawn = draw_canopy(Look(tillers_m2=120), 1000, np.random.default_rng(2))
    return drawn.image, np.array([[*p.min(0), *p.max(0) + 1] for p in drawn.panicles])


@pytest.fixture(autouse=True)
def unfinished(tmp_path_factory, monkeypatch):
    """Where this test's interrupted work waits."""
    cache = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr("qgis_panicle_plugin.unfinished.user_cache_path", lambda *_, **__: cache)
    return cache / "unfinished"


@pytest.fixture
def default_detector():
    """Asks for the detector that users get. It is four times slower than the small one."""


@pytest.fixture(autouse=True)
def small_detector(request, monkeypatch):
    """Tests of all that surrounds the network count with the small one, which has format 1."""
    if "default_detector" not in request.fixturenames:
        monkeypatch.setattr(shipped, "DETECTOR", shipped.SMALL_DETECTOR)


@pytest.fixture(scope="session", autouse=True)
def backbone():
    """Fetched now if need be, so that no test of staying offline is the first to want it."""
    published_weights()
    return kept_folder()


@pytest.fixture(scope="session", autouse=True)
def compile_each_detector_once():
    load, loaded = DetectorFile.load, {}

    def cached(self):
        key = self.content, self.card.tile_px, self.options.device, self.options.backbone
        if key not in loaded:
            loaded[key] = load(self).runner
        return Detector(self.card, loaded[key])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(DetectorFile, "load", cached)
        yield


@pytest.fixture
def panicle(tmp_path):
    """Runs a command that must succeed, and gives its output."""
    outputs = (tmp_path / f"out-{number}.gpkg" for number in range(100))

    def run(command, *words, output=None):
        output = output or next(outputs)
        assert main([command, *map(str, words), "-o", str(output)]) == 0
        both = command in ("estimate", "recount", "check") and output.suffix == ".gpkg"
        return Result(output, "plots" if both else None)

    return run


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def refused(tmp_path, capsys):
    """Runs a command that must be refused without a trace on disk, and gives its message."""

    def run(command, *words, output=tmp_path / "refused.gpkg"):
        before = contents(tmp_path)
        assert main([command, *map(str, words), "-o", str(output)]) == 2
        assert contents(tmp_path) == before
        return capsys.readouterr().err.splitlines()[-1]

    return run


WATCH = """
import sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        print("NETWORK", flush=True)
        raise OSError("no network")
sys.addaudithook(watch)
from qgis_panicle_plugin.cli import main
"""


@pytest.fixture
def watched():
    """Runs code that calls `main` in a process which prints NETWORK if it reaches for one."""
    # Telemetry keeps quiet on seeing CI or pytest, and this process has set YOLO_OFFLINE.
    hidden = "CI", "PYTEST", "GITHUB", "YOLO"
    as_a_user = {k: v for k, v in os.environ.items() if not k.startswith(hidden)}

    def run(code, *words):
        command = sys.executable, "-I", "-c", WATCH + code, *words
        result = subprocess.run(command, env=as_a_user, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run
