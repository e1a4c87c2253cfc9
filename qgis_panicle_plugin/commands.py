"""What each job is called, does and takes, for both the command line and QGIS.

QGIS imports this module, so it keeps to the standard library and to Python 3.9.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from .options import (
    CountOptions,
    DemoOptions,
    DensityOptions,
    DetectionOptions,
    ImageryOptions,
    NamingOptions,
    Options,
    YieldOptions,
)


@dataclass(frozen=True)
class Command:
    """The job is `run` in the module `jobs.<name>`; `groups` are its options by parameter."""

    name: str
    summary: str
    details: str
    groups: dict[str, type[Options]] = field(default_factory=dict)


ORTHO_HELP = "A colour orthomosaic taken straight down, with pixels of 4 mm or finer."
PLOTS_HELP = "The outlines of the plots, in any CRS. All their fields are kept."
POINTS_HELP = "One point for each panicle."
TABLE_HELP = "A layer or a table with a density field, in panicles per m²."
IMAGERY_HELP = (
    "The orthomosaic that the points came from, which tells an empty plot from one without "
    "imagery. Not needed for a GeoPackage of panicles that Panicle wrote."
)
_TRAITS = (
    "Yield needs grains per panicle and thousand-grain weight: one value for all plots, the "
    "fields grains and tgw_g, or a variety field and a variety table. Without them it stays "
    "NULL, and the status field says why."
)

ESTIMATE = Command(
    "estimate",
    "Finds the panicles in each plot, and gives the plot its density and yield.",
    f"A plot without imagery gets NULL, never zero. {_TRAITS}",
    {
        "counting": CountOptions,
        "yields": YieldOptions,
        "detection": DetectionOptions,
        "imagery": ImageryOptions,
        "naming": NamingOptions,
    },
)
DETECT = Command(
    "detect",
    "Writes a point for each panicle in an orthomosaic.",
    "Each point has a score and the size of its box. Given plots, only they are searched.",
    {"detection": DetectionOptions, "imagery": ImageryOptions, "naming": NamingOptions},
)
COUNT = Command(
    "count",
    "Counts panicle points in each plot, and gives its area, coverage and density.",
    "Density is per square metre of imaged ground. Overlapping plots each get their full count.",
    {"counting": CountOptions, "imagery": ImageryOptions},
)
PREDICT = Command(
    "predict",
    "Predicts each plot's yield from its panicle density, with a 90% interval.",
    _TRAITS,
    {"yields": YieldOptions, "columns": DensityOptions},
)
DEMO = Command(
    "demo",
    "Draws a simulated nitrogen trial, and estimates its yields.",
    "The folder gets trial.tif, trial-plots.gpkg, result.gpkg and map.png. The field true_count "
    "holds the number of visible panicles that were drawn. Simulated rice shows how Panicle "
    "works, not how accurate it is.",
    {"demo": DemoOptions},
)
DOCTOR = Command("doctor", "Says what is installed, and which device will run.", "")
