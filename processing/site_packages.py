"""The last touches to the engine's packages, once uv has installed them."""

from __future__ import annotations

import shutil
from collections.abc import Iterable
from pathlib import Path

_WITH_TESTS = ("geopandas", "matplotlib", "pandas", "pyarrow", "scipy", "shapely", "sklearn")
_WITH_SOURCES = ("fontTools", "lxml", "pyarrow", "pyproj", "rasterio", "scipy", "sklearn")
# Parts that their packages load only when asked, and that Panicle never asks for.
UNUSED = (
    *(f"{package}/**/tests" for package in _WITH_TESTS),
    # Each of its compiled modules has a plain one beside it.
    *(f"fontTools/**/*.{end}" for end in ("so", "pyd")),
    *(f"{package}/**/*.{end}" for package in _WITH_SOURCES for end in ("c", "cpp", "pxd", "pyx")),
    "hf_xet",
    "matplotlib/mpl-data/sample_data",
    "onnx/backend/test",
    "openvino/include",
    "openvino/libs/*_[gn]pu_*",
    "openvino/libs/cache.json",
    *(f"openvino/libs/*_{kind}*frontend*" for kind in ("tensorflow", "pytorch", "paddle", "gguf")),
    *(f"pyarrow/*{part}*" for part in ("flight", "_s3", "_gcs", "_azure")),
    "pyarrow/include",
    "pyarrow/src",
    "tornado/test",
)
CPP_RUNTIME = ("msvcp140*.dll", "vcruntime140*.dll", "concrt140.dll", "vcomp140.dll")


def trim(site_packages: Path) -> None:
    """Deletes test suites, C sources, and support for other devices, formats and clouds."""
    for pattern in UNUSED:
        for path in list(site_packages.glob(pattern)):
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)


def lend_cpp_runtime(site_packages: Path, system: Path, qgis_folders: Iterable[Path]) -> None:
    """Copies QGIS's Visual C++ runtime into an engine, on a Windows whose `system` folder has none.

    OpenVINO and torch need it, and installing it takes an administrator.
    """
    source = next((each for each in qgis_folders if (each / "msvcp140.dll").exists()), None)
    if source is None or (system / "msvcp140.dll").exists():
        return
    target = site_packages / "cpp_runtime"
    target.mkdir(exist_ok=True)
    for pattern in CPP_RUNTIME:
        for library in source.glob(pattern):
            shutil.copyfile(library, target / library.name)
    # Python runs this line each time that it starts.
    line = f"import os; os.add_dll_directory({str(target)!a})\n"
    target.with_suffix(".pth").write_text(line, "ascii")
