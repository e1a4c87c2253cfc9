"""Each option's default, limits and help, for both the command line and the QGIS dialogs.

QGIS imports this module, so it keeps to the standard library and to Python 3.9.
"""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, Literal

from .errors import PanicleError


@dataclass(frozen=True)
class Unit:
    label: str
    field: str
    per_t_ha: float


UNITS = {
    "t_ha": Unit("t/ha", "yield_t_ha", 1),
    "kg_ha": Unit("kg/ha", "yld_kg_ha", 1000),
    "kg_mu": Unit("kg/mu", "yld_kg_mu", 1000 / 15),
    "lb_ac": Unit("lb/ac", "yld_lb_ac", 1000 / 0.45359237 * 0.40468564224),
}
# Each output suffix with its GDAL driver. Points are appended as they are found, which the
# other formats can do only by reading the whole file again.
POINT_FORMATS = {".gpkg": "GPKG", ".shp": "ESRI Shapefile", ".geojson": "GeoJSON"}
LAYER_FORMATS = {**POINT_FORMATS, ".csv": "CSV", ".xlsx": "XLSX"}
# The feature id of a layer that QGIS copied for the engine, which is not a field of the user's.
COPY_FID = "panicle_row"
# Values outside these are typing or unit mistakes, not rice.
PLAUSIBLE = {"density": (0, 2000), "grains": (15, 600), "tgw_g": (8, 70)}


@dataclass(frozen=True)
class Spec:
    """How an option is shown and checked. A `column` names a field of the plots."""

    kind: Literal["number", "integer", "text", "file", "column", "choice"]
    label: str
    help: str
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    advanced: bool = True


def option(spec: Spec, default: object = None) -> Any:
    return field(default=default, metadata={"spec": spec})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True)
class Options:
    """A group of options that checks its own limits."""

    @classmethod
    def specs(cls) -> list[tuple[str, Spec, Any]]:
        """Each option's name, description and default."""
        return [(f.name, f.metadata["spec"], f.default) for f in fields(cls)]

    def __post_init__(self) -> None:
        for name, spec, _ in self.specs():
            value = getattr(self, name)
            if spec.limits and value is not None and not spec.limits[0] <= value <= spec.limits[1]:
                low, high = spec.limits
                raise PanicleError(
                    f"{spec.label} ({flag(name)}) is {value:g}; give {low:g} to {high:g}."
                )

    def arguments(self) -> list[str]:
        """The command-line words for whatever differs from its default."""
        changed = ((name, getattr(self, name), default) for name, _, default in self.specs())
        return [f"{flag(name)}={value}" for name, value, default in changed if value != default]


@dataclass(frozen=True)
class ImageryOptions(Options):
    gsd_mm: float | None = option(
        Spec(
            "number",
            "Pixel size in mm",
            "The size of a pixel at the canopy, for an image that has no scale of its own.",
            (0.01, 1000),
        )
    )
    bands: str | None = option(
        Spec(
            "text",
            "Red, green and blue bands",
            "Three band numbers, such as 3,2,1. Needed only when the file does not name them.",
        )
    )
    crs: str | None = option(
        Spec("text", "CRS of the orthomosaic", "Replaces the file's own, such as EPSG:32652.")
    )


@dataclass(frozen=True)
class DetectionOptions(Options):
    detector: str | None = option(
        Spec("file", "Detector", "A Panicle detector (.onnx) in place of the shipped one.")
    )
    confidence: float | None = option(
        Spec(
            "number",
            "Confidence threshold",
            "The lowest score that counts. By default, the one in the detector's card.",
            (0.05, 0.99),
        )
    )
    device: str = option(
        Spec(
            "choice",
            "Device",
            "Where the detector runs; auto takes a GPU if the engine can use one.",
            choices=("auto", "cpu", "cuda", "mps"),
        ),
        "auto",
    )


@dataclass(frozen=True)
class NamingOptions(Options):
    plot_field: str | None = option(
        Spec(
            "column",
            "Plot name field",
            "Copied to each panicle's plot field. By default a field named like plot, plot_id or "
            "id, or else the plot's row number.",
        )
    )


@dataclass(frozen=True)
class CountOptions(Options):
    buffer_m: float = option(
        Spec(
            "number",
            "Leave out plot edges (m)",
            "Shrinks each plot by this much on every side, to leave out the edge rows.",
            (0, 100),
            advanced=False,
        ),
        0.0,
    )


@dataclass(frozen=True)
class YieldOptions(Options):
    grains: float | None = option(
        Spec(
            "number",
            "Grains per panicle, for all plots",
            "Filled and empty grains. Takes the place of plot fields and the variety table.",
            PLAUSIBLE["grains"],
            advanced=False,
        )
    )
    tgw_g: float | None = option(
        Spec(
            "number",
            "Thousand-grain weight (g), for all plots",
            "Takes the place of plot fields and the variety table.",
            PLAUSIBLE["tgw_g"],
            advanced=False,
        )
    )
    varieties: str | None = option(
        Spec(
            "file",
            "Variety table",
            "A CSV, Excel or GIS table with the columns variety, grains and tgw_g, for plots "
            "without traits of their own.",
            advanced=False,
        )
    )
    unit: str = option(
        Spec(
            "choice",
            "Yield unit",
            "The unit of the map, and of a field added beside yield_t_ha.",
            choices=tuple(UNITS),
        ),
        "t_ha",
    )
    grains_field: str | None = option(
        Spec("column", "Grains per panicle field", "By default, the field named grains.")
    )
    tgw_field: str | None = option(
        Spec("column", "Thousand-grain weight field", "By default, the field named tgw_g.")
    )
    variety_field: str | None = option(
        Spec("column", "Variety field", "By default, the field named variety.")
    )
    yield_model: str | None = option(
        Spec("file", "Yield model", "A Panicle yield model (.json) in place of the shipped one.")
    )


@dataclass(frozen=True)
class DensityOptions(Options):
    density_field: str | None = option(
        Spec("column", "Density field", "Panicles per m². By default, the field named density.")
    )


@dataclass(frozen=True)
class DemoOptions(Options):
    replicates: int = option(
        Spec("integer", "Replicates", "Each is 4 varieties at 4 nitrogen rates.", (1, 16)), 4
    )
    seed: int = option(
        Spec("integer", "Random seed", "Another seed draws another trial.", (0, 1_000_000)), 0
    )
