"""Which detector runs, and where."""

from __future__ import annotations

from dataclasses import dataclass

from .spec import Options, Spec, option

# The published file of the detector's backbone, and the variable that names where it is kept.
BACKBONE_FILE, BACKBONE_VARIABLE = "model.safetensors", "PANICLE_BACKBONE"
DEVICE = Spec(
    "choice",
    "Device",
    "Where the detector runs; auto takes a GPU if the engine can use one.",
    choices=("auto", "cpu", "cuda", "mps"),
)
BACKBONE = Spec(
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
    device: str = option(DEVICE, "auto")
    detector_gsd_mm: float | None = option(
        Spec(
            "number",
            "Detector's pixel size in mm",
            "The scale that the detector learnt at, for one from ultralytics, which does not say.",
            (0.1, 100),
        )
    )
    backbone: str | None = option(BACKBONE)


@dataclass(frozen=True)
class QuickOptions(Options):
    quick: bool = option(
        Spec(
            "switch",
            "Quick count",
            "For a large job: the detector teaches a small, fast one on a little of the imagery. "
            "The small one counts if the two agree on ground that was held out. Needs torch.",
            advanced=False,
        ),
        False,
    )


@dataclass(frozen=True)
class ClusterOptions(Options):
    scheduler: str | None = option(
        Spec(
            "text",
            "Dask scheduler",
            "The address of a cluster whose workers can read the orthomosaic at the same path.",
        )
    )
