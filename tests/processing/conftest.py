"""Starts QGIS on a scratch profile, with the plugin installed from its ZIP.

These tests run in QGIS's own Python; the engine is the checkout's .venv.
"""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ENGINE = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
DETECTING = (
    "demo",
    "detect",
    "estimate",
    "evaluate",
    "explain",
    "photos",
    "train-detector",
    "season",
    "field",
)


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("zip #1") / "panicle.zip"
    subprocess.run([ENGINE, ROOT / "scripts" / "package.py", path], check=True)
    return path


@pytest.fixture(scope="session")
def plugin_folder(archive):
    with zipfile.ZipFile(archive) as contents:
        contents.extractall(archive.parent / "plugins")
    return archive.parent / "plugins" / "panicle"


@pytest.fixture(scope="session")
def run(plugin_folder, tmp_path_factory):
    """processing.run for one of Panicle's algorithms."""
    os.environ.update(
        QT_QPA_PLATFORM="offscreen",
        QGIS_CUSTOM_CONFIG_PATH=str(tmp_path_factory.mktemp("profile #1")),
        QGIS_PLUGINPATH=str(plugin_folder.parent),
        PANICLE_PYTHON=str(ENGINE),
    )
    from qgis.core import QgsApplication, QgsProject

    application = QgsApplication([], True)
    application.initQgis()
    sys.path[:0] = [f"{application.pkgDataPath()}/python/plugins", str(plugin_folder.parent)]
    import panicle
    from processing.core.Processing import Processing

    import processing

    Processing.initialize()
    plugin = panicle.classFactory(None)
    plugin.initProcessing()
    from panicle.processing import job

    run_engine, small = job.run_engine, plugin_folder / "models" / "rice-small.onnx"

    def with_the_small_detector(words, feedback):
        """It is four times faster. A test that names a detector gets that one."""
        detects = words[0] in DETECTING and not any(w.startswith("--detector=") for w in words)
        run_engine([*words, f"--detector={small}"] if detects else words, feedback)

    job.run_engine = with_the_small_detector

    def run_algorithm(name, feedback=None, load=False, **parameters):
        name = f"panicle:{name}" if isinstance(name, str) else name
        values = {k: str(v) if isinstance(v, Path) else v for k, v in parameters.items()}
        return (processing.runAndLoadResults if load else processing.run)(
            name, values, feedback=feedback
        )

    yield run_algorithm
    QgsProject.instance().clear()
    plugin.unload()


@pytest.fixture
def project(run):
    from qgis.core import QgsProject

    yield QgsProject.instance()
    QgsProject.instance().clear()


@pytest.fixture(scope="session")
def trial(run, tmp_path_factory):
    """The outputs of the tutorial's demo, of 32 plots."""
    return run("demo", REPLICATES=2, OUTPUT=tmp_path_factory.mktemp("水稻 trial"))


@pytest.fixture
def plots(trial):
    from qgis.core import QgsVectorLayer

    return QgsVectorLayer(f"{trial['OUTPUT']}/trial-plots.gpkg", "plots")


@pytest.fixture
def column(run):
    """A result's field as a list, with None for NULL."""
    from qgis.core import NULL, QgsVectorLayer

    def values(result, field):
        layer = QgsVectorLayer(result) if isinstance(result, str) else result
        return [None if each[field] == NULL else each[field] for each in layer.getFeatures()]

    return values


@pytest.fixture
def feedback(run):
    from qgis.core import QgsProcessingFeedback

    return QgsProcessingFeedback()


@pytest.fixture
def on_another_datum(project):
    """Copies a layer of the trial across a shift of 0.9 m that only this project knows of."""
    from qgis.core import QgsCoordinateReferenceSystem

    import processing

    def moved(layer):
        other = QgsCoordinateReferenceSystem("EPSG:4490")
        shift = "+proj=pipeline +step +proj=unitconvert +xy_in=deg +xy_out=rad"
        shift += " +step +proj=utm +zone=52 +ellps=WGS84 +step +proj=affine +xoff=0.9"
        transforms = project.transformContext()
        transforms.addCoordinateOperation(other, layer.crs(), shift)
        project.setTransformContext(transforms)
        job = {"INPUT": layer, "TARGET_CRS": other, "OUTPUT": "memory:"}
        return processing.run("native:reprojectlayer", job)["OUTPUT"]

    return moved
