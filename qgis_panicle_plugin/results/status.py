"""Why a plot's numbers are missing or need care. A status becomes words only when it is written."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

OK = "ok"


class Status(Enum):
    """A status's name, in lower case, is its stored code: never change one.

    Its value is the words of the `status` field, with {} for a note's detail.
    """


class CountStatus(Status):
    NO_AREA = "no area to count in"
    NO_IMAGERY = "no imagery"
    TOO_LITTLE_IMAGERY = "too little imagery"
    PARTLY_IMAGED = "partly imaged"
    TOO_MANY_HOLES = "too many holes in the imagery, or too near its edge: count single photos"
    NOT_SEARCHED = "not searched: detect panicles in this plot"
    PARTLY_SEARCHED = "partly searched"
    NO_POINTS_LEFT = "points are missing: if they were filtered or clipped, count the whole layer"
    IMAGERY_UNKNOWN = "imagery unknown: taken as fully imaged"
    NO_POINTS_NEAR = "imagery unknown: no points near"
    SAMPLED = "sampled {}"
    NOT_THE_SAMPLED_PLOT = "not sampled: count the plots that the sample was drawn in"
    BLURRED = "too little detail: fly lower or slower, and export at full resolution"
    DOUBLED = "doubled image: stitch again without blending, or count single photos"
    COUNTED_DESPITE = "counted despite {}"
    NO_PHOTOS = "no photos"
    PHOTOS_LEFT_OUT = "no photos that can be counted: {}"


class YieldStatus(Status):
    NO_DENSITY = "no yield: no density"
    NOT_HEADED = "no yield: not headed, fly again after heading"
    STILL_HEADING = "no yield: still heading, fly again in a week"
    TOO_FEW_SEEN = "no yield: too few panicles seen for a crop, calibrate with counts or weights"
    NO_TRAITS = "no yield: {}"
    NO_PREDICTOR = "no yield: {} is missing, or new to the model"
    FAR_OUTSIDE = "no yield: {} is far from what the model learnt, check its unit"
    RANGE_UNKNOWN = "no yield: over twice what the grains weigh, check {} or train the model again"
    IMPOSSIBLE = "no yield: {} is impossible, check the traits, the model and the calibration"
    OUT_OF_RANGE = "{} outside the yield model's range"


class HeadingStatus(Status):
    TOO_FEW_FLIGHTS = "no heading date: too few good flights, fly again"
    NO_PANICLES_YET = "not headed by the last flight: fly again"
    HEADING_UNFINISHED = "still heading at the last flight: fly again in a week"
    HEADED_EARLIER = "no heading date: headed before the first flight, or too soon after it"
    HEADED_IN_GAP = "no heading date: headed between flights that are too far apart"
    ERRATIC = "no heading date: the counts follow no heading curve, check the dates and outlines"
    FLIGHTS_LEFT_OUT = "{} flight(s) left out"


class FlightStatus(Status):
    OFF_THE_CURVE = "left out: far from this plot's other flights"
    PARTLY_SEEN = "left out: too little of the plot was imaged"
    CUT_OR_FALLEN = "left out: the crop seems to have been cut, or to have fallen"


class FieldStatus(Status):
    PARTLY_COUNTED = "{} of the field was not counted, and is taken to be like the rest"
    NO_TOTAL = "no total: {} of the field lacks good imagery, so outline a smaller part"
    NO_TONNES = "no tonnes: {} of the field has no yield, so outline the rice that has headed"


def all_statuses() -> list[Status]:
    return [status for stage in Status.__subclasses__() for status in stage]


@dataclass(frozen=True)
class Note:
    """One status of one plot."""

    status: Status
    detail: str = ""

    def __str__(self) -> str:
        return self.status.value.format(self.detail)

    @property
    def code(self) -> str:
        name = self.status.name.lower()
        return f"{name}={self.detail.replace(';', ',')}" if self.detail else name


Notes = list[list[Note]]  # A list for each plot.


def words(notes: Iterable[Note]) -> str:
    return "; ".join(map(str, notes)) or OK


def codes(notes: Iterable[Note]) -> str:
    return ";".join(note.code for note in notes) or OK


def from_codes(text: str) -> list[Note]:
    """The notes that `codes` wrote. Raises KeyError for a code that is not ours."""
    statuses = {status.name.lower(): status for status in all_statuses()}
    parts = (code.partition("=") for code in text.split(";") if code not in ("", OK))
    return [Note(statuses[name], detail) for name, _, detail in parts]
