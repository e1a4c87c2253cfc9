"""A methods paragraph for a paper, with its references."""

from dataclasses import dataclass, field
from importlib.metadata import version

from ..options import trials as kinds
from ..results.result import Result
from ..trials.anova import Anova
from ..trials.recognition import ASSUMED
from ..trials.trial import Part
from .season_methods import describe_season
from .wording import Words, listed, sentence

REFERENCES = {
    "Cullis et al. 2006": "Cullis BR, Smith AB, Coombes NE (2006). On the design of early "
    "generation variety trials with correlated data. Journal of Agricultural, Biological, and "
    "Environmental Statistics 11(4), 381–393. doi:10.1198/108571106X154443",
    "Kramer 1956": "Kramer CY (1956). Extension of multiple range tests to group means with "
    "unequal numbers of replications. Biometrics 12(3), 307–310. doi:10.2307/3001469",
    "Kuznetsova et al. 2017": "Kuznetsova A, Brockhoff PB, Christensen RHB (2017). lmerTest "
    "package: tests in linear mixed effects models. Journal of Statistical Software 82(13), 1–26. "
    "doi:10.18637/jss.v082.i13",
    "Patterson and Thompson 1971": "Patterson HD, Thompson R (1971). Recovery of inter-block "
    "information when block sizes are unequal. Biometrika 58(3), 545–554. "
    "doi:10.1093/biomet/58.3.545",
    "REU-YOLO": "REU-YOLO: a context-aware UAV-based rice ear detection model for complex field "
    "scenes (2025). Agronomy 15(9), 2225. doi:10.3390/agronomy15092225",
    "Satterthwaite 1946": "Satterthwaite FE (1946). An approximate distribution of estimates of "
    "variance components. Biometrics Bulletin 2(6), 110–114. doi:10.2307/3002019",
}


@dataclass(frozen=True)
class Methods:
    paragraph: str
    references: list[str] = field(default_factory=list)


def methods(result: Result, part: Part, words: Words) -> Methods:
    """Tells only what was done to these plots, as far as the result records it."""
    sentences = [*_counting(result, part), *_predicting(result, part)]
    if anova := part.main.anova:
        sentences += _testing(anova, part, words)
    if lines := part.main.lines:
        sentences.append(
            "Lines were ranked by their best linear unbiased predictions, from a mixed model with "
            f"random effects of {listed(lines.solution.ratios)}, and any checks as fixed effects. "
            "Heritability is the generalised measure (Cullis et al. 2006)."
        )
    if part.main.curves:
        sentences.append(
            f"The response to {words.factor('nitrogen')} is a parabola fitted to the adjusted "
            "means by generalised least squares; the interval of its peak is from 20,000 draws of "
            "its coefficients."
        )
    sentences.append(
        f"Calculations were made in Panicle {version('qgis-panicle-plugin')}, with NumPy "
        f"{version('numpy')} and SciPy {version('scipy')}."
    )
    paragraph = " ".join(sentences)
    return Methods(paragraph, [full for short, full in REFERENCES.items() if short in paragraph])


def _counting(result: Result, part: Part) -> list[str]:
    record = result.record
    # A merged table's record, if it has one, is that of one flight alone.
    if not record.search or part.flight:
        return ["Panicles were counted in drone imagery."] if result.by_camera else []
    search = record.search
    flown = f", flown on {search.flown}," if search.flown else ""
    sentences = [
        f"Panicles were detected in a drone orthomosaic{flown} with {search.pixel_mm:.1f} mm "
        f"pixels, by the detector {search.detector.description}."
    ]
    if record.flights:
        sentences = [describe_season(record)]
    if teaching := record.describe_teaching():
        sentences.append(teaching)
    if search.sampling.sample < 1:
        sentences.append(f"A sample of {search.sampling.sample:.0%} of each plot was searched.")
    if record.edits:
        added, removed = record.edits.added, record.edits.removed
        sentences.append(f"On review, {added} panicles were added and {removed} removed.")
    if record.check:
        sentences.append(f"The count was checked on the imagery. {record.check.describe()}")
    buffer_m = record.counting.edges.buffer_m if record.counting else 0
    edges = f", leaving out {buffer_m:g} m along its edges" if buffer_m else ""
    return [*sentences, f"Density is the count per m² of each plot's imaged ground{edges}."]


def _predicting(result: Result, part: Part) -> list[str]:
    prediction = None if part.flight else result.record.prediction
    sentences = []
    if any(measure.field == "dens_cal" for measure in part.measures):
        where = f" in {prediction.ground.plots} plots" if prediction and prediction.ground else ""
        sentences.append(f"Densities were calibrated against ground counts{where}.")
    if result.yields and part.has_yield:
        # The model's scores follow its name in brackets, and stand among the settings.
        model = f', with the model "{prediction.model.split(" (")[0]}"' if prediction else ""
        sentences.append(f"Yield was predicted from density and grain traits{model}.")
        if prediction and prediction.harvest:
            sentences.append(f"It was calibrated against {prediction.harvest.plots} harvests.")
        if part.uncalibrated:
            sentences.append("It was not calibrated against measurements on the ground.")
    return sentences


def _testing(anova: Anova, part: Part, words: Words) -> list[str]:
    design, traits = anova.design, listed(measure.name for measure in part.measures)
    fixed = [words.term(term) for term in anova.tests.index]
    if design.blocks.nunique() > 1:
        fixed.append("blocks")
    taken = "was taken to be" if design.source == ASSUMED else "was"
    verb = "were" if len(part.measures) > 1 else "was"
    sentences = [
        f"The design {taken} {words.design(design, part)}, and {len(part.main.plots):,} plots "
        "had a result."
    ]
    if not design.strata:
        sentences.append(
            f"{sentence(traits)} {verb} analysed by least squares, with effects of {listed(fixed)}."
        )
    elif anova.is_balanced:
        sentences.append(
            f"{sentence(traits)} {verb} subjected to analysis of variance, with fixed effects of "
            f"{listed(fixed)}, and random effects of {listed(design.strata)}. Each effect was "
            "tested against the error of its own stratum, and comparisons across strata had "
            "approximate degrees of freedom (Satterthwaite 1946)."
        )
    else:
        sentences.append(
            f"{sentence(traits)} {verb} analysed with a linear mixed model, with fixed effects of "
            f"{listed(fixed)}, and random effects of {listed(design.strata)}. It was fitted by "
            "restricted maximum likelihood (Patterson and Thompson 1971). F tests had approximate "
            "denominator degrees of freedom (Satterthwaite 1946; Kuznetsova et al. 2017)."
        )
    if design.kind != kinds.NURSERY:
        sentences.append("Adjusted means were compared by Tukey's test at 5% (Kramer 1956).")
    return sentences
