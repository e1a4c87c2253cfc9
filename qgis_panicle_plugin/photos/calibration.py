"""Finds a photo's lens from its tags, by the surest that it has."""

import math
from dataclasses import replace

from ..errors import PanicleError
from .framing import REMEDY, frame_by_shape, known_frame, likely_frame, may_be_cropped
from .lens import Lens
from .tags import Tags

# A 35 mm-equivalent focal length is for a frame of this diagonal.
FILM_DIAGONAL_MM = 43.27
# Wider lenses, as on action cameras, are seldom corrected.
WIDEST_EQUIVALENT_MM = 19.5
# Makers round the 35 mm equivalent, but not by more than this.
MOST_DISAGREEMENT = 0.12


def lens_of(tags: Tags) -> Lens:
    """The photo's lens. The message of a refusal is the reason that the photo cannot be scaled."""
    # Cameras disagree on whether their focal length allows for digital zoom.
    if tags.digital_zoom > 1.01:
        raise PanicleError("digital zoom: give --footprint-m2")
    if may_be_cropped(tags):
        raise PanicleError(f"cropped or resized: {REMEDY}")
    calibrated = _dji_lens(tags) or _pix4d_lens(tags) or _focal_plane_lens(tags)
    too_wide = (tags.equivalent_mm or math.inf) < WIDEST_EQUIVALENT_MM
    if is_fisheye(tags) or (too_wide and not (calibrated and calibrated.distorts)):
        raise PanicleError("a fisheye or very wide lens: use the camera's rectilinear mode")
    if calibrated:
        _require_agreement(calibrated, tags)
    lens = calibrated or _equivalent_lens(tags)
    if is_uncorrected(tags) and not lens.distorts:
        return replace(lens, distortion=None)
    return lens


def is_uncorrected(tags: Tags) -> bool:
    """Whether the camera says that it has left its lens's distortion in the photo."""
    return tags.xmp.number("DewarpFlag") == 0


def is_fisheye(tags: Tags) -> bool:
    return tags.xmp.text("Camera:ModelType").lower() == "fisheye"


def _dji_lens(tags: Tags) -> Lens | None:
    """DJI's calibration is in the sensor's pixels, with its centre as an offset from the middle."""
    frame, values = known_frame(tags), tags.xmp.numbers("drone-dji:DewarpData")
    designed_px = tags.xmp.number("CalibratedFocalLength") or 0
    if len(values) != 9 or min(values[:2]) <= 0:
        has_centre = (tags.xmp.number("CalibratedOpticalCenterX") or 0) > 0
        usable = frame and has_centre and designed_px > 0
        return Lens.plain(tags.size_px, designed_px * frame.zoom) if frame and usable else None
    fx, fy, dx, dy = (value * (frame.zoom if frame else 1) for value in values[:4])
    # Flag 1 says that the camera has taken the distortion out already.
    if tags.xmp.number("DewarpFlag") == 1:
        return Lens.plain(tags.size_px, math.sqrt(fx * fy))
    width, height = tags.size_px
    return _as_held(Lens(tags.size_px, (fx, fy), (width / 2 + dx, height / 2 + dy), values[4:]))


def _pix4d_lens(tags: Tags) -> Lens | None:
    """Pix4D's calibration is in millimetres on the sensor, and lists its radial terms first."""
    terms = tags.xmp.numbers("Camera:PerspectiveDistortion")
    focal_mm = tags.xmp.number("Camera:PerspectiveFocalLength") or tags.focal_mm or 0
    if len(terms) != 5:
        return None
    k1, k2, k3, p1, p2 = terms
    if tags.pitch_mm and focal_mm > 0:
        lens = Lens.plain(tags.size_px, focal_mm / tags.pitch_mm)
    else:
        lens = _equivalent_lens(tags)
    centre_mm = tags.xmp.numbers("Camera:PrincipalPoint")
    if tags.pitch_mm and len(centre_mm) == 2:
        x, y = (value / tags.pitch_mm for value in centre_mm)
        # It is given from the sensor's corner, which a 16:9 photo does not reach.
        if math.dist((x, y), lens.centre_px) < 0.03 * max(tags.size_px):
            lens = replace(lens, centre_px=(x, y))
    return _as_held(replace(lens, distortion=(k1, k2, p1, p2, k3)))


def _focal_plane_lens(tags: Tags) -> Lens | None:
    if tags.focal_mm and tags.pitch_mm:
        return Lens.plain(tags.size_px, tags.focal_mm / tags.pitch_mm)
    return None


def _equivalent_lens(tags: Tags) -> Lens:
    if tags.equivalent_mm is None:
        raise PanicleError("no focal length: give --footprint-m2")
    frame = known_frame(tags) or frame_by_shape(tags)
    return Lens.plain(tags.size_px, tags.equivalent_mm * frame.diagonal_px / FILM_DIAGONAL_MM)


def _as_held(lens: Lens) -> Lens:
    """Keeps only the radial terms for a photo stood on end, which may have turned either way."""
    if lens.size_px[0] >= lens.size_px[1]:
        return lens
    k1, k2, _, _, k3 = lens.coefficients
    return replace(Lens.plain(lens.size_px, lens.focal_px[0]), distortion=(k1, k2, 0, 0, k3))


def _require_agreement(lens: Lens, tags: Tags) -> None:
    """Refuses a photo whose calibration is for another size than it has now."""
    if tags.equivalent_mm is None:
        return
    known = known_frame(tags)
    frame = known or likely_frame(tags)
    # Makers give the equivalent either for the whole sensor, or for the photo's own shape.
    diagonals_px = [frame.diagonal_px] if frame else []
    diagonals_px += [] if known else [math.hypot(*tags.size_px)]
    diagonal_px = lens.focal_px[0] * FILM_DIAGONAL_MM / tags.equivalent_mm
    if all(abs(diagonal_px / each - 1) > MOST_DISAGREEMENT for each in diagonals_px):
        raise PanicleError(f"its two focal lengths disagree, as after a crop: {REMEDY}")
