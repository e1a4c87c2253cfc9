"""Opens an orthomosaic, and sets up its survey with the chosen detector or one that it teaches."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..cards.detector import DetectorCard
from ..commands.detect import DetectSettings
from ..commands.estimate import EstimateSettings
from ..commands.field import FieldSettings
from ..counting.sampling import Sample
from ..counting.survey import Survey, Wanted
from ..detection.detector import DetectorFile
from ..detection.devices import require_torch
from ..detection.forecast import Shortcuts
from ..detection.searcher import Searcher
from ..errors import PanicleError
from ..imagery.array_raster import Raster
from ..imagery.orthomosaic import Orthomosaic, open_orthomosaic
from ..options.counting import SamplingOptions
from ..options.imagery import ImageryOptions
from ..progress import log
from ..results.record import Search
from ..results.teaching_record import Outcome, Teaching
from ..teaching.costs import Workload
from ..teaching.student import student_of

SearchSettings = DetectSettings | EstimateSettings | FieldSettings
# Draws a sample in the pixels and tiles of a detector, in place of the survey's own.
DrawSample = Callable[[Orthomosaic, DetectorCard], Sample | None]
# The sample that a long run suggests.
SUGGESTED_SAMPLE = SamplingOptions(sample=0.1)


def detector_file(settings: SearchSettings) -> DetectorFile:
    """Reads the chosen detector. Refuses --quick in an engine that cannot teach."""
    if settings.teaching.quick:
        require_torch("--quick")
    return DetectorFile(settings.detection)


def open_mosaic(
    ortho: Raster, file: DetectorFile, imagery: ImageryOptions
) -> AbstractContextManager[Orthomosaic]:
    """Opens a raster at a detector's pixel size. Refuses one that is too coarse for it."""
    return open_orthomosaic(ortho, imagery, file.card.gsd_mm, file.card.coarsest_mm)


@contextmanager
def open_surveyor(
    ortho: Raster, file: DetectorFile, settings: SearchSettings, save_detector: Path | None = None
) -> Iterator["Surveyor"]:
    """Keeps the raster open for a survey. With --quick, its detector goes to `save_detector`."""
    if save_detector and not settings.teaching.quick:
        raise PanicleError("--save-detector saves the detector that --quick teaches. Add --quick.")
    with ExitStack() as held:
        mosaic = held.enter_context(open_mosaic(ortho, file, settings.imagery))
        yield Surveyor(ortho, mosaic, file, settings, save_detector, held)


class _ChosenSurvey(Survey):
    """A survey whose record says how --quick chose its detector."""

    teaching: Teaching | None = None

    def search(self, dates: str | None) -> Search:
        return replace(super().search(dates), teaching=self.teaching)


@dataclass(frozen=True)
class Surveyor:
    """An orthomosaic, open at the pixel size of the detector in `file`."""

    ortho: Raster
    mosaic: Orthomosaic
    file: DetectorFile
    settings: SearchSettings
    _save_detector: Path | None
    _held: ExitStack

    def survey(
        self, wanted: Wanted | None, as_boxes: bool = False, draw: DrawSample | None = None
    ) -> Survey:
        """The survey of the `wanted` plots, or of the whole raster. With --quick, it teaches first.

        A taught detector has pixels of its own, so the survey's need not be those of `mosaic`.
        """

        def survey_by(file: DetectorFile, searcher: Searcher) -> _ChosenSurvey:
            survey = _ChosenSurvey(searcher, file, wanted, as_boxes)
            if draw:
                survey.sample = draw(searcher.mosaic, file.card)
            return survey

        searcher = self._searcher(self.mosaic)
        file, survey = self.file, survey_by(self.file, searcher)
        workload = Workload(self.mosaic, file.card, wanted.plots if wanted else None, survey.sample)
        if not self.settings.teaching.quick:
            searcher.shortcuts = lambda: self._shortcuts(workload)
            return survey
        teaching = Teaching(file.card.describe(), Outcome.NO_SAVING)
        student = student_of(file, self.mosaic.name)
        if workload.quick_share(student.card) < 1:
            # This brings in torch.
            from ..teaching.course import teach

            mosaic = self._held.enter_context(open_mosaic(self.ortho, student, searcher.imagery))
            teaching, taught = teach(searcher, file, mosaic, student, workload.plots)
            if taught:
                file, survey = taught, survey_by(taught, self._searcher(mosaic))
        survey.teaching = teaching
        log.info("Quick count: %s", teaching.describe())
        self._save(file)
        return survey

    def _searcher(self, mosaic: Orthomosaic) -> Searcher:
        return Searcher(mosaic, self.settings.imagery, self.settings.cluster)

    def _shortcuts(self, workload: Workload) -> Shortcuts:
        """The options that would shorten this job, each with the share of the time that is left."""
        shares = {}
        # Teaching stays on this machine, so a cluster's speed says nothing of its time.
        if not self.settings.cluster.scheduler:
            shares["--quick"] = workload.quick_share(student_of(self.file, self.mosaic.name).card)
        if isinstance(self.settings, EstimateSettings) and self.settings.sampling.sample == 1:
            [words] = SUGGESTED_SAMPLE.arguments()
            shares[words] = workload.sampled_share(SUGGESTED_SAMPLE)
        return shares

    def _save(self, counting: DetectorFile) -> None:
        if self._save_detector:
            self._save_detector.write_bytes(counting.content)
            if counting is self.file:
                log.warning(
                    "No taught detector did the counting, so %s is a copy of %s, with that "
                    "file's own confidence and pixel size.",
                    self._save_detector.name,
                    counting.path.name,
                )
