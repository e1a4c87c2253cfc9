"""Each option's default, limits and help, for both the command line and the QGIS dialogs.

QGIS imports this module, so it keeps to the standard library and to Python 3.9.
"""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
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
# The published file of the detector's backbone, and the variable that names where it is kept.
BACKBONE_FILE, BACKBONE_VARIABLE = "model.safetensors", "PANICLE_BACKBONE"
# Values outside these are typing or unit mistakes, not rice.
PLAUSIBLE = {"density": (0, 2000), "grains": (15, 600), "tgw_g": (8, 70), "yield_t_ha": (0, 25)}


@dataclass(frozen=True)
class Spec:
    """How an option is shown and checked. A `column` names a field of the plots."""

    kind: Literal["number", "integer", "text", "file", "folder", "column", "columns", "choice"]
    label: str
    help: str
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    advanced: bool = True


def option(spec: Spec, default: object = None) -> Any:
    return field(default=default, metadata={"spec": spec})


def column(label: str, *usual: str) -> Any:
    return option(Spec("column", label, f"By default, the field named {' or '.join(usual)}."))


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


_DEVICE = Spec(
    "choice",
    "Device",
    "Where the detector runs; auto takes a GPU if the engine can use one.",
    choices=("auto", "cpu", "cuda", "mps"),
)
_BACKBONE = Spec(
    "folder",
    "Backbone folder",
    "For a computer without internet: a folder with model.safetensors of facebook/dinov2-small. "
    "By default, it is fetched once and kept.",
)


@dataclass(frozen=True)
class DetectionOptions(Options):
    detector: str | None = option(
        Spec("file", "Detector", "An ONNX file from Panicle or ultralytics, for the shipped one.")
    )
    confidence: float | None = option(
        Spec(
            "number",
            "Confidence threshold",
            "The lowest score that counts. By default, the one in the detector's card.",
            (0.05, 0.99),
        )
    )
    device: str = option(_DEVICE, "auto")
    detector_gsd_mm: float | None = option(
        Spec(
            "number",
            "Detector's pixel size in mm",
            "The scale that the detector learnt at, for one from ultralytics, which does not say.",
            (0.1, 100),
        )
    )
    backbone: str | None = option(_BACKBONE)


@dataclass(frozen=True)
class ClusterOptions(Options):
    scheduler: str | None = option(
        Spec(
            "text",
            "Dask scheduler",
            "The address of a cluster whose workers can read the orthomosaic at the same path.",
        )
    )


@dataclass(frozen=True)
class SamplingOptions(Options):
    sample: float = option(
        Spec(
            "number",
            "Share of each plot to count",
            "Below 1, a random sample is counted, and dens_lo and dens_hi give a 95% interval.",
            (0.01, 1),
        ),
        1.0,
    )
    seed: int = option(
        Spec("integer", "Random seed", "Another seed draws another sample.", (0, 1_000_000)), 0
    )


@dataclass(frozen=True)
class ShapeOptions(Options):
    shape: str = option(
        Spec(
            "choice",
            "Write panicles as",
            "Plots are counted from points; boxes are for checking and correcting.",
            choices=("points", "boxes"),
            advanced=False,
        ),
        "points",
    )


@dataclass(frozen=True)
class LabelOptions(Options):
    classes: str | None = option(
        Spec(
            "text",
            "Classes that are panicles",
            "Their names, or YOLO's numbers, between commas. Needed if the labels have several.",
        )
    )


def _switch(label: str, *choices: str) -> Any:
    text = "In place of the network's own, for an ablation."
    return option(Spec("choice", label, text, choices=("usual", *choices)), "usual")


@dataclass(frozen=True)
class TrainingOptions(Options):
    minutes: float = option(
        Spec(
            "number",
            "Minutes to train",
            "Scoring takes a little longer.",
            (0.01, 10_000),
            advanced=False,
        ),
        8.0,
    )
    network: str = option(
        Spec(
            "choice",
            "Network",
            "fine_tune goes on from the detector. The others start from nothing, and need "
            "thousands of labels and a GPU or hours.",
            choices=("fine_tune", "reu_yolo", "rfyolo", "yolov8"),
        ),
        "fine_tune",
    )
    detector: str | None = option(
        Spec("file", "Detector to start from", "And to compare with. By default, the shipped one.")
    )
    steps: int | None = option(
        Spec("integer", "Most steps", "Ends training before its minutes are up.", (2, 10**7))
    )
    detector_gsd_mm: float | None = option(
        Spec(
            "number",
            "New detector's pixel size in mm",
            "By default the starting one's, unless the labels would be too small or large at that.",
            (0.1, 100),
        )
    )
    device: str = option(_DEVICE, "auto")
    width: float = option(
        Spec("number", "Width of a new network", "1 is the papers' size.", (0.25, 2)), 0.5
    )
    block: str = _switch("Block", "ac_c2f", "c2f", "hornet")
    pyramid: str = _switch("Pyramid pooling", "sppfcspc_g", "sppf")
    neck: str = _switch("Neck", "mbifpn", "mbifpn_conv", "bifpn", "bifpn_small", "pan", "pan_small")
    box_loss: str = _switch("Box loss", "inner_piou", "wise_iou", "ciou")
    pooling: str = _switch("Reach of pooling", "global")
    backbone: str | None = option(_BACKBONE)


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
class QualityOptions(Options):
    poor_imagery: str = option(
        Spec(
            "choice",
            "Blurred or doubled imagery",
            "Such imagery may give counts that are over 10% off. With count, they are given "
            "anyway, and marked in the status field.",
            choices=("withhold", "count"),
        ),
        "withhold",
    )


@dataclass(frozen=True)
class TraitOptions(Options):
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
    grains_field: str | None = column("Grains per panicle field", "grains")
    tgw_field: str | None = column("Thousand-grain weight field", "tgw_g")
    variety_field: str | None = column("Variety field", "variety")


_UNIT = Spec(
    "choice",
    "Yield unit",
    "The unit of the map, and of a field added beside yield_t_ha.",
    choices=tuple(UNITS),
)
_HARVEST_UNIT = Spec(
    "choice", "Unit of harvested yield", "The unit of that field.", choices=tuple(UNITS)
)


@dataclass(frozen=True)
class YieldOptions(TraitOptions):
    unit: str = option(_UNIT, "t_ha")
    yield_model: str | None = option(
        Spec("file", "Yield model", "A Panicle yield model (.json) in place of the shipped one.")
    )
    ground_field: str | None = option(
        Spec(
            "column",
            "Calibrate with ground counts",
            "A field with panicles per m² counted by hand in three plots or more, and empty in "
            "the rest. All plots are corrected for the panicles that a camera misses.",
        )
    )
    harvest_field: str | None = option(
        Spec(
            "column",
            "Calibrate with harvested yields",
            "A field with the weighed yield of three plots or more, and empty in the rest.",
        )
    )
    harvest_unit: str = option(_HARVEST_UNIT, "t_ha")


@dataclass(frozen=True)
class DensityOptions(Options):
    density_field: str | None = column("Density field", "density")
    counted_by: str = option(
        Spec(
            "choice",
            "Densities counted by",
            "A camera misses hidden panicles. With auto, Panicle's own counts are a camera's and "
            "any others were made on the ground.",
            choices=("auto", "camera", "ground"),
        ),
        "auto",
    )


PLOT_FIELDS = ("plot", "plot_id", "plot_no", "plot_name", "plot_ids")
NITROGEN_FIELDS = ("nitrogen", "n_kg_ha", "n_kg_mu", "n_rate", "n")
BLOCK_FIELDS = ("block", "rep", "replicate")
REGRESSORS = ("random_forest", "huber", "least_squares", "total_least_squares", "xgboost")


@dataclass(frozen=True)
class YieldTrainingOptions(Options):
    harvest_field: str | None = option(
        Spec("column", "Harvested yield field", "By default, yield_t_ha.", advanced=False)
    )
    harvest_unit: str = option(replace(_HARVEST_UNIT, advanced=False), "t_ha")
    regressor: str = option(
        Spec(
            "choice",
            "Model to save",
            "All five are compared, whichever is saved.",
            choices=REGRESSORS,
            advanced=False,
        ),
        REGRESSORS[0],
    )
    group_field: str | None = option(
        Spec(
            "column",
            "Keep together in folds",
            "A field such as site or block. Scores are then for groups that a model has not seen.",
        )
    )
    nitrogen_field: str | None = column("Nitrogen field", *NITROGEN_FIELDS)
    extra_fields: str | None = option(
        Spec(
            "columns",
            "Extra predictors",
            "Fields such as nitrogen, filled share or variety, between commas. Plots to predict "
            "will need them too.",
        )
    )


@dataclass(frozen=True)
class DesignOptions(Options):
    title: str = option(Spec("text", "Title", "Heads the report and the map."), "Rice trial")
    nitrogen_field: str | None = column("Nitrogen field", *NITROGEN_FIELDS)
    block_field: str | None = column("Block field", *BLOCK_FIELDS)


@dataclass(frozen=True)
class ReportOptions(DesignOptions):
    variety_field: str | None = column("Variety field", "variety")
    unit: str = option(replace(_UNIT, help="The unit of yield in the report."), "t_ha")


@dataclass(frozen=True)
class PhotoOptions(Options):
    canopy_m: float | None = option(
        Spec(
            "number",
            "Height of the crop (m)",
            "A photo's area is measured at the canopy. Needed unless the footprint is given.",
            (0, 2.5),
            advanced=False,
        )
    )
    footprint_m2: float | None = option(
        Spec(
            "number",
            "Known footprint (m²)",
            "The area of canopy in each whole photo, in place of its height and lens.",
            (0.01, 1000),
            advanced=False,
        )
    )
    height_m: float | None = option(
        Spec(
            "number",
            "Flying height (m)",
            "Above the field's soil, in place of each photo's height above take-off.",
            (0.3, 100),
        )
    )
    centre: float = option(
        Spec(
            "number",
            "Central crop",
            "The share of each photo's width and height to count in. Its edges are seen aslant.",
            (0.1, 1),
        ),
        1.0,
    )
    assign: str = option(
        Spec(
            "choice",
            "Assign photos to plots by",
            "With auto, by sub-folder if any is named as a plot is, and else by position.",
            choices=("auto", "position", "folder"),
        ),
        "auto",
    )


@dataclass(frozen=True)
class GridOptions(Options):
    rows: int = option(
        Spec("integer", "Rows", "Rows of plots, along the first side.", (1, 1000), advanced=False),
        1,
    )
    columns: int = option(
        Spec("integer", "Columns", "Plots in each row.", (1, 1000), advanced=False), 1
    )
    row_alley_m: float = option(
        Spec("number", "Alley between rows (m)", "Its width.", (0, 100), advanced=False), 0.0
    )
    column_alley_m: float = option(
        Spec("number", "Alley between columns (m)", "Its width.", (0, 100), advanced=False), 0.0
    )
    numbering: str = option(
        Spec(
            "choice",
            "Numbering",
            "Serpentine turns back at the end of each row.",
            choices=("serpentine", "straight"),
            advanced=False,
        ),
        "serpentine",
    )
    field_book: str | None = option(
        Spec(
            "file",
            "Field book",
            "A CSV, Excel or GIS table, joined by plot number.",
            advanced=False,
        )
    )
    book_field: str | None = option(
        Spec("text", "Plot number column", "In the field book. By default, plot or plot_id.")
    )
    first_plot: int = option(Spec("integer", "First plot number", "Such as 101.", (0, 10**9)), 1)


@dataclass(frozen=True)
class DemoOptions(Options):
    replicates: int = option(
        Spec("integer", "Replicates", "Each is 4 varieties at 4 nitrogen rates.", (1, 16)), 4
    )
    seed: int = option(
        Spec("integer", "Random seed", "Another seed draws another trial.", (0, 1_000_000)), 0
    )
