"""From single photos to each plot's mean density and yield."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from ..arrays import Image
from ..commands.photos import PhotoSettings
from ..counting.inspection import fault_note
from ..detection.boxes import sides_cm
from ..detection.detector import Detector, DetectorFile
from ..errors import PanicleError
from ..ground import Ground, mapped
from ..layers.layer import Layer
from ..photos.album import HEIF_SUFFIXES, Album
from ..photos.apparent_tilt import Tilt, doubts
from ..photos.assignment import Assignment, assign_to_plots
from ..photos.copies import repeats
from ..photos.counting import annotated, count_photo, require_fine_pixels, tilt_of
from ..photos.footprint import WGS84, Footprint
from ..photos.framing import has_whole_photos, may_be_cropped
from ..photos.summary import Photo, photo_layer, plot_counts
from ..photos.tags import Tags
from ..plots.names import plot_names
from ..plots.outlines import Plots
from ..progress import log, track
from ..results.record import Record
from ..results.result import Result
from .counting import counted_result
from .predicting import Predictor

# Takes a photo's name and a copy of it with its boxes.
CopySink = Callable[[PurePosixPath, Image], None]
MOST_REASONS = 8


def count_photos(
    album: Album, plots: Layer | None, settings: PhotoSettings, copies: CopySink | None = None
) -> tuple[Result, Layer]:
    """The plots with their densities and yields, and the layer that lists the photos."""
    options = settings.photos
    if options.canopy_m is None and options.footprint_m2 is None:
        raise PanicleError(
            "A photo's area depends on its distance from the canopy. Give the height of the crop "
            "with --canopy-m, or a known footprint with --footprint-m2."
        )
    if plots is None:
        assignment, plots = Assignment.without_plots(album, options.assign)
        names, placed = plot_names(plots, "plot"), None
    else:
        names = plot_names(plots, settings.naming.plot_field)
        mappable = plots.shapes is not None and Ground.of(plots.crs) is not None
        placed = Plots.of(plots, WGS84) if mappable else None
        assignment = assign_to_plots(album, names, placed, options.assign)
    predictor = Predictor(plots, settings.yields, settings.text)
    detector = DetectorFile(settings.detection).load()
    log.info("Device: %s", detector.runner.device)

    counter = _PhotoCounter(album, assignment, detector, settings, copies)
    reasons = counter.doubts()
    files = track(album.tags, len(album.tags), "Counting", "photo")
    photos = [counter.count(file, reasons.get(file)) for file in files]
    _tell_doubts(album, photos)
    remarks = {
        "Photos": f"{album.name} {' '.join(options.arguments())}",
        "Detector": detector.card.describe(),
        "Device": detector.runner.device,
    }
    counts = plot_counts(photos, len(names), placed)
    result = predictor.predict(counted_result(plots, counts, Record(remarks=remarks)))
    return result, photo_layer(photos, names)


@dataclass(frozen=True)
class _PhotoCounter:
    album: Album
    assignment: Assignment
    detector: Detector
    settings: PhotoSettings
    copies: CopySink | None

    def doubts(self) -> dict[PurePosixPath, str | None]:
        """The reasons to leave photos out that show only beside the other photos."""
        measured = {}
        for file in self.album.tags:
            # Counting gives the reason.
            with suppress(PanicleError):
                measured[file] = self._measured(file)
        copies = repeats(self.album, {file: row for file, (_, row, _) in measured.items()})
        cameras: dict[object, dict[PurePosixPath, Tilt | None]] = defaultdict(dict)
        for file in track(measured, len(measured), "Judging tilts", "photo"):
            tags, _, footprint = measured[file]
            if footprint.tilt_in_doubt and file not in copies:
                with suppress(PanicleError):
                    cameras[tags.camera][file] = tilt_of(self.album.folder / file, footprint)
        return copies | {
            file: doubt
            for tilts in cameras.values()
            for file, doubt in zip(tilts, doubts(list(tilts.values())), strict=True)
        }

    def count(self, file: PurePosixPath, doubt: str | None) -> Photo:
        """The photo's count, or else the reason that it is left out."""
        try:
            if doubt:
                raise PanicleError(doubt)
            return self._count(file)
        except PanicleError as reason:
            return Photo(str(file), self.assignment.likely_row(file), str(reason).rstrip("."))

    def _measured(self, file: PurePosixPath) -> tuple[Tags, int, Footprint]:
        """The photo's tags, its plot's row and its footprint, if those let it be counted."""
        tags, options = self.album.tags[file], self.settings.photos
        if tags is None:
            heif = file.suffix.lower() in HEIF_SUFFIXES
            raise PanicleError("HEIC: export it as JPEG" if heif else "not a readable photo")
        row, footprint = self.assignment.assign(file, Footprint.of(tags, options))
        if options.footprint_m2 and may_be_cropped(tags) and self._has_whole_photos:
            raise PanicleError(
                "cropped or resized, unlike the other photos: count it in a run of its own"
            )
        require_fine_pixels(footprint, self.detector.card.coarsest_mm, options.canopy_m or 0)
        return tags, row, footprint

    def _count(self, file: PurePosixPath) -> Photo:
        path, (tags, row, footprint) = self.album.folder / file, self._measured(file)
        count = count_photo(path, footprint, self.detector)
        gsd_mm, detail_mm, quality = footprint.gsd_mm, count.detail_mm, self.settings.quality
        if count.fault and quality.poor_imagery == "withhold":
            return Photo(str(file), row, count.fault.cause, gsd_mm=gsd_mm, detail_mm=detail_mm)
        if self.copies:
            self.copies(file, annotated(path, footprint, count))
        to_lon_lat = footprint.to_lon_lat
        return Photo(
            str(file),
            row,
            notes=[fault_note(count.fault, quality)] if count.fault else [],
            gsd_mm=gsd_mm,
            detail_mm=detail_mm,
            panicles=len(count.boxes),
            area_m2=count.area_m2,
            gained=count.gained,
            sides_cm=sides_cm(count.boxes, (footprint.view_mm, footprint.view_mm)),
            lon_lat=tags.lon_lat,
            outline=mapped(footprint.counted, to_lon_lat) if to_lon_lat else None,
        )

    @cached_property
    def _has_whole_photos(self) -> bool:
        return has_whole_photos([tags for tags in self.album.tags.values() if tags and tags.colour])


def _tell_doubts(album: Album, photos: Sequence[Photo]) -> None:
    """Logs why photos were left out, and refuses a run in which all were."""
    reasons = Counter(photo.left_out for photo in photos if photo.left_out)
    told = [f"{count} × {reason}" for reason, count in reasons.most_common(MOST_REASONS)]
    if len(photos) == 1 and reasons:
        raise PanicleError(f"{photos[0].name} cannot be counted: {photos[0].left_out}.")
    if reasons.total() == len(photos):
        raise PanicleError(f"No photo in {album.folder} can be counted: {'; '.join(told)}.")
    for line in told:
        log.warning("Left out: %s", line)
    pairs = zip(album.tags.values(), photos, strict=True)
    if unrecorded := sum(
        t is not None and t.pose.tilt is None and not p.left_out for t, p in pairs
    ):
        log.warning(
            "Photos that record no angles, and were counted as looking straight down: %d.",
            unrecorded,
        )
