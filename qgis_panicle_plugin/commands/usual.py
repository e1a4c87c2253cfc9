"""The inputs, outputs and help that several commands share."""

from .declaration import Input, Output

ORTHO = Input(
    "raster",
    "A colour orthomosaic taken straight down, with pixels of 4.5 mm or finer.",
    "INPUT",
    "Orthomosaic",
    "ORTHO",
)
PLOTS = Input(
    "polygons",
    "The outlines of the plots, in any CRS. All their fields are kept.",
    "PLOTS",
    "Plots",
    "PLOTS",
    lies_on=("INPUT",),
)
RESULT_PANICLES = Input(
    "points",
    "The result's panicles, if they are not in its own GeoPackage.",
    "POINTS",
    "Panicles",
    "POINTS",
    "--points",
    required=False,
)
PLOT_YIELDS = Output(
    "polygons",
    "The plots; a GeoPackage takes the panicles too.",
    label="Plot yields",
    layer="plots",
)
PANICLES = Output(
    "panicles",
    "Write the panicles to this file instead.",
    "PANICLES",
    "Panicles",
    "--panicles",
    required=False,
    layer="panicles",
    companion=True,
    skipped_by="no_panicles",
)
NO_PANICLES = Input("switch", "Write only the plots.", flag="--no-panicles")
REPORT = Output(
    "file",
    "Also write an HTML report.",
    "REPORT",
    "Report",
    "--report",
    required=False,
    suffixes=(".html", ".htm"),
)
SAVED_DETECTOR = Output(
    "file",
    "With --quick, also save the detector that did the counting, for use with --detector.",
    "SAVE_DETECTOR",
    "Taught detector",
    "--save-detector",
    required=False,
    suffixes=(".onnx",),
    offered=False,
)
TRAITS_HELP = (
    "Yield needs grains per panicle and thousand-grain weight: one value for all plots, the "
    "fields grains and tgw_g, or a variety field and a variety table. Without them it stays "
    "NULL, and the status field says why."
)
