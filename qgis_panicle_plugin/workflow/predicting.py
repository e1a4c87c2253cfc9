"""From densities to yields, with the traits, model and calibration that the user gave or had."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import shipped
from ..arrays import Flags, Floats
from ..commands.predict import PredictSettings
from ..errors import PanicleError
from ..layers.layer import Layer
from ..options.files import TextOptions
from ..options.quantities import MOST_T_HA, PLAUSIBLE, UNITS
from ..options.yields import DensityOptions, YieldOptions
from ..progress import log
from ..results.panicles import Panicles
from ..results.reading import as_result
from ..results.record import Calibration, Prediction
from ..results.result import Result
from ..results.status import Note, Notes, YieldStatus
from ..results.values import Yields
from ..yields.calibration import plot_factors
from ..yields.calibrator import Calibrator
from ..yields.densities import Densities, densities_of, is_usual_field
from ..yields.estimator import Estimates, Estimator
from ..yields.heading import heading_notes
from ..yields.model import load_yield_model
from ..yields.quadrats import Measured, Quadrats
from ..yields.reuse import Plan, plan_for
from ..yields.traits import find_traits

# Opens the panicles that a result was counted from. Only quadrats need them.
FindPanicles = Callable[[], Panicles]


def predict(layer: Layer, settings: PredictSettings, find: FindPanicles | None = None) -> Result:
    """Gives each plot of a table or an earlier result its yield."""
    return predict_result(as_result(layer), settings, find)


def predict_result(
    earlier: Result, settings: PredictSettings, find: FindPanicles | None = None
) -> Result:
    """Predicts as the record says, wherever the settings do not say otherwise."""
    plan = plan_for(earlier, settings.yields, settings.columns, settings.reuse)
    has_panicles = bool(find and earlier.counts and is_usual_field(plan.columns))
    predictor = Predictor(earlier.plots, plan.options, settings.text, plan, has_panicles)
    measured = None
    if predictor.quadrats and find:
        measured = _count_in_quadrats(predictor.quadrats, find(), earlier)
    return predictor.predict(earlier, measured)


def _count_in_quadrats(quadrats: Quadrats, panicles: Panicles, result: Result) -> Measured:
    if panicles.record and panicles.record.search != result.record.search:
        raise PanicleError(
            f"{panicles.layer.name} does not hold the panicles that {result.plots.name} was "
            "counted from. Name those with --points."
        )
    measured, counts = quadrats.count_stored(panicles, result.plots), result.counts
    if counts is None or counts.dens_raw is None:
        return measured
    # A check has corrected the plots' densities, and the factor must not correct them again.
    corrections = counts.density / np.where(counts.dens_raw > 0, counts.dens_raw, 1)
    return replace(measured, camera=measured.camera * corrections[measured.rows])


class Predictor:
    """Reads and checks the model, the traits and the measurements as soon as it is made.

    A `plan` may bring calibrations that are to stay. A caller that `has_panicles` counts them in
    any `quadrats`, and passes that on to `predict`.
    """

    def __init__(
        self,
        plots: Layer,
        options: YieldOptions,
        text: TextOptions,
        plan: Plan | None = None,
        has_panicles: bool = False,
    ) -> None:
        self._options = options.with_whole_paths()
        self._plan = plan or Plan(options, DensityOptions())
        model = load_yield_model(Path(options.yield_model or shipped.YIELD_MODEL))
        traits = find_traits(plots, options, text.encoding)
        self._estimator, self._varieties = Estimator(model, plots, traits), traits.varieties
        to_read = self._plan.options_to_calibrate()
        self._calibrator = Calibrator(plots, to_read, traits.varieties)
        if to_read.quadrats and not has_panicles:
            raise PanicleError(
                "--quadrats needs the panicles that were found on an orthomosaic, to count those "
                "inside each quadrat. Give it to estimate without --sample, or to predict with "
                "estimate's GeoPackage. Or put the counts in a field, and give --ground-field."
            )
        self.quadrats = Quadrats.read(to_read, text.encoding) if to_read.quadrats else None
        log.info("Yield model: %s", model.name)

    def predict(self, counted: Result, in_quadrats: Measured | None = None) -> Result:
        """Gives the result with its yields."""
        plan, record = self._plan, counted.record
        name_field = record.counting.naming.plot_field if record.counting else None
        densities = densities_of(counted, plan.columns, self._options.has_ground_counts)
        unripe = heading_notes(densities.per_m2, densities.size_cm, densities.by_camera)
        missed = _having(unripe, YieldStatus.NOT_HEADED)
        # Plots that are still heading calibrate no other: they were measured on a later day.
        densities = densities.without(_having(unripe, YieldStatus.STILL_HEADING))
        ground = plan.ground or self._calibrator.by_ground(
            densities.per_m2, missed, in_quadrats, name_field
        )
        densities = densities.without(missed)
        estimates, notes = self._estimator.estimate(densities, ground)
        hidden = self._estimator.has_hidden_panicles(densities, ground)
        harvest = plan.harvest or self._calibrator.by_harvest(
            np.where(missed, 0, estimates.t_ha), missed, hidden, name_field
        )
        if harvest:
            estimates = estimates.calibrated(harvest, self._varieties)
        elif hidden:
            too_few = self._estimator.too_few_seen(densities) & ~np.isnan(estimates.t_ha)
            estimates = estimates.without(too_few)
            for row in np.flatnonzero(too_few):
                notes[row] = [Note(YieldStatus.TOO_FEW_SEEN)]
        dens_cal = self._calibrated_density(densities, ground)
        estimates = _without_impossible(estimates, dens_cal, notes)
        for row in np.flatnonzero(np.isnan(densities.per_m2)):
            explained = unripe[row] or (densities.ours and counted.counts)
            notes[row][:0] = unripe[row] if explained else [Note(YieldStatus.NO_DENSITY)]
        level = estimates.trial_level(bool(record.search and record.search.sampling.sample < 1))
        prediction = Prediction(
            self._estimator.describe(), self._options, densities.columns, ground, harvest, level
        )
        log.info("Calibration: %s", prediction.describe_calibration())
        if level:
            log.info("Trial's level: %s", level.describe())
        record = replace(record, prediction=prediction).without_remark("Calibration")
        return replace(
            counted,
            yields=self._yields(estimates, dens_cal, prediction, notes),
            record=record,
            by_camera=densities.by_camera,
            calibrated=record.calibrated,
        )

    def _calibrated_density(
        self, densities: Densities, ground: Calibration | None
    ) -> Floats | None:
        return densities.per_m2 * plot_factors(ground, self._varieties)[0] if ground else None

    def _yields(
        self, estimates: Estimates, dens_cal: Floats | None, prediction: Prediction, notes: Notes
    ) -> Yields:
        t_ha, unit = estimates.t_ha, UNITS[self._options.unit]
        ways = [name for name in ("ground", "harvest") if getattr(prediction, name)]
        yield_lo, yield_hi = estimates.whole_interval()
        cmp_lo, cmp_hi = estimates.comparing_interval()
        if dens_cal is not None:
            dens_cal = np.where(dens_cal > PLAUSIBLE["density"][1], np.nan, dens_cal)
        yields = Yields(
            dens_cal=dens_cal,
            yield_t_ha=t_ha,
            yield_lo=yield_lo,
            yield_hi=yield_hi,
            cmp_lo=cmp_lo,
            cmp_hi=cmp_hi,
            calibrated=["+".join(ways) or "no"] * len(t_ha),
            notes=notes,
        )
        return replace(yields, **{unit.field: t_ha * unit.per_t_ha})  # type: ignore[arg-type]


def _having(notes: Notes, status: YieldStatus) -> Flags:
    return np.array([any(note.status is status for note in each) for each in notes], bool)


def _without_impossible(estimates: Estimates, dens_cal: Floats | None, notes: Notes) -> Estimates:
    """Withholds the yields that rice cannot give, and adds the cause to their plots' notes."""
    t_ha = estimates.t_ha
    too_dense = (
        np.zeros(len(t_ha), bool) if dens_cal is None else dens_cal > PLAUSIBLE["density"][1]
    )
    impossible = too_dense | (t_ha > MOST_T_HA) | (t_ha <= 0)
    for row in np.flatnonzero(impossible):
        if dens_cal is not None and too_dense[row]:
            figure = f"{dens_cal[row]:.0f} panicles per m²"
        else:
            figure = f"{t_ha[row]:.0f} t/ha"
        notes[row] = [Note(YieldStatus.IMPOSSIBLE, figure)]
    return estimates.without(impossible)
