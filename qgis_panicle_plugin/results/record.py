"""How a result was made. The record travels in the metadata of each layer of a GeoPackage."""

import datetime
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath
from typing import Literal, Self

from ..cards.detector import USUAL_EDGE_STRIP_MM
from ..options.counting import CountOptions, NamingOptions, QualityOptions, SamplingOptions
from ..options.detection import DetectionOptions
from ..options.imagery import ImageryOptions
from ..options.quantities import MOISTURE_PCT
from ..options.yields import DensityOptions, YieldOptions
from .check_record import Check
from .teaching_record import Teaching

# The results of 0.1.0, which had no version, count as format 1.
FORMAT_VERSION = 2


@dataclass(frozen=True)
class DetectorUsed:
    description: str
    sha256: str
    threshold: float
    options: DetectionOptions
    device: str


@dataclass(frozen=True)
class Search:
    """The search that found the panicles. `found` is how many it wrote.

    With --quick, `teaching` tells which detector did the counting, and why.
    """

    ortho: str
    imagery: ImageryOptions
    pixel_mm: float
    toned: bool
    flown: datetime.date | None
    detector: DetectorUsed
    buffer_m: float
    sampling: SamplingOptions
    found: int
    teaching: Teaching | None = None


@dataclass(frozen=True)
class PixelGrid:
    """The detector's pixels: their affine transform to the map, and the raster's size in them."""

    transform: tuple[float, ...]
    size: tuple[float, float]


@dataclass(frozen=True)
class SearchedGround:
    """Where a search looked, which tells a plot without panicles from one that was never seen.

    `imaged` is the ground that it saw and `blank` the rest of what it was asked for, both as WKB
    in `crs`. Without `blank`, it was asked for everything. A raster without a CRS has the metres
    in one unit of its coordinates in `unit_m`. A sample was drawn in cells of `sample_cell_px`.
    `quality` holds the measures of the imagery, to be judged by `coarsest_detail_mm`.
    `faint` holds the boxes that scored too low to count. `edges` are the lines along which the
    imagery ends, even just beyond what was asked for, and `edge_strip_mm` is the detector's.
    """

    crs: str | None
    unit_m: float | None
    imaged: bytes
    blank: bytes | None = None
    grid: PixelGrid | None = None
    sample_cell_px: int | None = None
    quality: bytes | None = None
    coarsest_detail_mm: float | None = None
    faint: bytes | None = None
    edges: bytes | None = None
    edge_strip_mm: float = USUAL_EDGE_STRIP_MM


@dataclass(frozen=True)
class Counting:
    """How the panicles were counted in the plots. `control_point` is the plot layer's."""

    edges: CountOptions
    quality: QualityOptions = field(default_factory=QualityOptions)
    naming: NamingOptions = field(default_factory=NamingOptions)
    control_point: tuple[float, ...] = ()


@dataclass(frozen=True)
class Edits:
    """The panicles that were added and removed since the search."""

    added: int
    removed: int


@dataclass(frozen=True)
class Pair:
    """One plot or quadrat, by `camera` before calibration and by `hand`.

    Both are in panicles per m², or for a harvest in t/ha. In a plot that was `missed`, the camera
    saw too few panicles for a yield.
    """

    plot: str
    camera: float
    hand: float
    variety: str = ""
    missed: bool = False


@dataclass(frozen=True)
class VarietyFactor:
    """A variety's own `factor` and `within`, in place of its calibration's."""

    variety: str
    plots: int
    factor: float
    within: float


@dataclass(frozen=True)
class Calibration:
    """A factor learnt from the `plots` that were measured on the ground, which `pairs` lists.

    `level` and `within` are half of a 90% interval, as shares of a corrected value: one for the
    error that all plots share, and one for each plot's own. `rmse` is of each measured plot as
    corrected from the others alone.
    """

    plots: int
    factor: float
    level: float
    within: float
    rmse_before: float
    rmse: float
    pairs: tuple[Pair, ...] = ()
    varieties: tuple[VarietyFactor, ...] = ()

    def describe(self, unit: str) -> str:
        own = ", ".join(f"{v.variety} × {v.factor:.3f} ({v.plots} plots)" for v in self.varieties)
        own = own and f" Varieties differ, so these have their own: {own}."
        missed = sum(pair.missed for pair in self.pairs)
        misses = f", of which the camera missed {missed}" if missed else ""
        return (
            f"× {self.factor:.3f}, from {self.plots} plots{misses}.{own} Leaving out one plot at a "
            f"time, RMSE is {self.rmse:.3g} {unit}; uncorrected, it is {self.rmse_before:.3g}."
        )


@dataclass(frozen=True)
class TrialLevel:
    """The mean yield of a result's plots, and its 90% interval."""

    t_ha: float
    low: float
    high: float

    def describe(self) -> str:
        return (
            f"{self.t_ha:.2f} t/ha of paddy at {MOISTURE_PCT}% moisture, with a 90% interval of "
            f"{self.low:.2f} to {self.high:.2f}"
        )


@dataclass(frozen=True)
class Prediction:
    """How the yields were predicted. `columns` says which densities went in, and who counted."""

    model: str
    options: YieldOptions
    columns: DensityOptions
    ground: Calibration | None = None
    harvest: Calibration | None = None
    level: TrialLevel | None = None

    def to_calibrate_again(self) -> Self:
        """These settings without the factors that they gave, for densities that have changed."""
        return replace(self, ground=None, harvest=None)

    def describe_calibration(self) -> str:
        made = (("ground", self.ground, "panicles per m²"), ("harvest", self.harvest, "t/ha"))
        told = (f"By {name}: {each.describe(unit)}" for name, each, unit in made if each)
        return " ".join(told) or "None"


@dataclass(frozen=True)
class Record:
    """All that a later step needs to know of the earlier ones.

    `fields` are the layer's fields that Panicle wrote. Only a layer of panicles has `ground`, and
    it `belongs_to` plots if the two were written together. `remarks` are for people to read.
    A season has the searches of all its `flights`, by date; its `search` is the last of them.
    """

    format_version: int = FORMAT_VERSION
    fields: tuple[str, ...] = ()
    search: Search | None = None
    ground: SearchedGround | None = None
    belongs_to: Literal["plots"] | None = None
    counting: Counting | None = None
    edits: Edits | None = None
    check: Check | None = None
    prediction: Prediction | None = None
    flights: tuple[Search, ...] = ()
    remarks: dict[str, str] = field(default_factory=dict)

    @property
    def calibrated(self) -> bool:
        options = self.prediction and self.prediction.options
        return bool(options and (options.has_ground_counts or options.harvest_field))

    def without_remark(self, heading: str) -> Self:
        return replace(self, remarks={k: v for k, v in self.remarks.items() if k != heading})

    def describe_teaching(self) -> str:
        """What --quick did, on each flight of a season. Empty for a count without it."""
        if self.flights:
            told = (f"{f.flown}: {f.teaching.describe()}" for f in self.flights if f.teaching)
            return " ".join(told)
        return self.search.teaching.describe() if self.search and self.search.teaching else ""

    def describe(self) -> dict[str, str]:
        """The record in words, under a heading for each fact."""
        facts = {}
        if search := self.search:
            name = PureWindowsPath(search.ortho).name
            toned = ", brought to the tones of an 8-bit photo" if search.toned else ""
            facts["Orthomosaic"] = f"{name}, with {search.pixel_mm:.2f} mm pixels{toned}"
            facts["Flown"] = str(search.flown or "Not known")
            facts["Detector"] = search.detector.description
            facts["Device"] = search.detector.device
            if (sampling := search.sampling).sample < 1:
                facts["Sample"] = f"{sampling.sample:.0%} of each plot, with seed {sampling.seed}"
        if self.flights:
            facts["Orthomosaic"] = ", ".join(PureWindowsPath(f.ortho).name for f in self.flights)
            facts["Flown"] = ", ".join(str(each.flown) for each in self.flights)
        if teaching := self.describe_teaching():
            facts["Quick count"] = teaching
        if self.counting:
            facts["Plot edges left out"] = f"{self.counting.edges.buffer_m:g} m"
        if self.edits:
            facts["Edits"] = f"{self.edits.added} panicles added and {self.edits.removed} removed"
        if self.check:
            facts["Check of the count"] = self.check.describe()
        if prediction := self.prediction:
            facts["Yield model"] = prediction.model
            facts["Yield settings"] = " ".join(prediction.options.arguments()) or "Defaults"
            facts["Calibration"] = prediction.describe_calibration()
            if prediction.level:
                facts["Trial's level"] = prediction.level.describe()
        return facts | self.remarks
