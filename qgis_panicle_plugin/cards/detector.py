"""What a detector file says of itself."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from ..imagery.tiles import Tiling
from .rescoring import Rescoring

FORMAT_VERSION = 2
# The key of the card among an ONNX file's metadata.
CARD_KEY = "panicle_card"
# A detector's graph takes each backbone weight as an input, with this before its published name.
INPUT_PREFIX = "backbone."
# A pretrained backbone sees a tile in windows of this side, each alone.
WINDOW_PX = 256
# The names in its graph of the levelled tile, its windows, and what the backbone makes of them.
LEVELLED, WINDOWS, FEATURES = "levelled", "windows", "features"
# A box smaller than this share of another is a neighbour under it, not a part of it.
SMALLEST_PART = 0.15
# The `edge_strip_mm` of a detector that was not taught about edges.
USUAL_EDGE_STRIP_MM = 15.0

Share = Annotated[float, Meta(gt=0, lt=1)]
Millimetres = Annotated[float, Meta(ge=0.1, le=100)]


@dataclass(frozen=True)
class Architecture:
    """A network's blocks. `width` 1 is the papers' size.

    Without `local_context`, pooling is as wide as theirs. A `pretrained` network has DINOv2 in
    place of their backbone, and its file leaves out DINOv2's weights.
    """

    block: Literal["ac_c2f", "c2f", "hornet"] = "ac_c2f"
    pyramid: Literal["sppfcspc_g", "sppf"] = "sppfcspc_g"
    neck: Literal["mbifpn", "mbifpn_conv", "bifpn", "bifpn_small", "pan", "pan_small"] = "mbifpn"
    box_loss: Literal["inner_piou", "wise_iou", "ciou"] = "inner_piou"
    lska: bool = False
    width: Annotated[float, Meta(ge=0.25, le=2)] = 1.0
    local_context: bool = True
    pretrained: bool = False

    def channels(self, level: int) -> int:
        """The channels of pyramid level P1 to P5."""
        return round(self.width * 2 * 2**level) * 8


NETWORKS = {
    "reu_yolo": Architecture(),
    "rfyolo": Architecture("hornet", "sppf", "pan", "wise_iou", lska=True),
    "yolov8": Architecture("c2f", "sppf", "pan", "ciou"),
}


@dataclass(frozen=True)
class DetectorCard:
    """`threshold` is the lowest score counted.

    Two boxes are one panicle if their IoU is over `overlap`, or if one has over `containment`
    of its area in the other. A detector that Panicle did not make has no `architecture`, and
    without `gsd_mm` it runs at each image's own pixel size. Imagery with less detail than
    `coarsest_detail_mm` is not counted; without that limit, imagery is not judged.
    Each of the `rescorings`, in turn, replaces the scores before `threshold` is applied.
    A panicle that an edge of the imagery cuts may be found by what is left of it. So each edge adds
    the panicles of a strip that is `edge_strip_mm` wide.
    """

    format_version: int
    name: str
    architecture: Architecture | None
    gsd_mm: Millimetres | None
    coarsest_mm: Millimetres
    tile_px: Annotated[int, Meta(ge=256, le=2048, multiple_of=32)]
    halo_px: Annotated[int, Meta(ge=32, le=512)]
    threshold: Share
    overlap: Share
    training_data: tuple[str, ...]
    scores: dict[str, float]
    containment: Annotated[float, Meta(ge=0.5, le=1)] = 0.8
    coarsest_detail_mm: Millimetres | None = None
    rescorings: tuple[Rescoring, ...] = ()
    edge_strip_mm: Annotated[float, Meta(ge=0, le=100)] = USUAL_EDGE_STRIP_MM

    def __post_init__(self) -> None:
        if self.tile_px < 3 * self.halo_px:
            raise ValueError("the tile must be at least three halos wide")

    def describe(self) -> str:
        scale = f"{self.gsd_mm:g} mm" if self.gsd_mm else "the imagery's scale"
        return f"{self.name}, at {scale} and confidence {self.threshold:g}"

    @property
    def pretrained(self) -> bool:
        return bool(self.architecture and self.architecture.pretrained)

    @property
    def tiling(self) -> Tiling:
        return Tiling(self.tile_px, self.halo_px)
