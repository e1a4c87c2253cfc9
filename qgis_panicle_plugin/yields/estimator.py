"""Gives each plot a yield from a model, with the parts of its error, or the reason for none."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Flags, Floats
from ..errors import PanicleError
from ..layers.layer import Layer
from ..results.record import Calibration, TrialLevel
from ..results.status import Note, Notes, YieldStatus
from .calibration import plot_factors
from .densities import Densities
from .equations import product_t_ha
from .intervals import Margin, interval
from .model import FEATURES, Range, YieldModel
from .traits import Traits

# An allowance, not a measurement: without calibration, this share of panicles may be unseen.
MOST_HIDDEN = 1 / 3
# The thinnest crop among the shipped model's 223 published results, all counted on the ground.
THINNEST_CROP_PER_M2 = 110
# Format 1 lacks the ranges of its extra predictors. One far beyond them shows in the yield.
MOST_SHARE_WITHOUT_RANGES = 2


@dataclass(frozen=True)
class Estimates:
    """Yields in t/ha, and their error in three parts.

    `level` is shared by the whole trial, `within` is each plot's own, and `counting` comes from an
    uncertain density. A model of format 1 does not tell the first two `apart`.
    """

    t_ha: Floats
    level: Margin
    within: Margin
    counting: Margin
    apart: bool = True

    def whole_interval(self) -> tuple[Floats, Floats]:
        return interval(self.t_ha, (self.level, self.within, self.counting))

    def comparing_interval(self) -> tuple[Floats, Floats]:
        """The interval that each plot would have if the trial's level were known."""
        if not self.apart:
            return self.whole_interval()
        return interval(self.t_ha, (self.within, self.counting))

    def trial_level(self, sampled: bool) -> TrialLevel | None:
        """The mean of the plots that have a yield, with its interval.

        The errors of `sampled` counts are independent, and partly cancel in the mean.
        """
        known = ~np.isnan(self.t_ha)
        if not known.any():
            return None
        cancelling = 1 / np.sqrt(known.sum())
        margins = (
            self.level.mean(known),
            self.within.mean(known).times(cancelling),
            self.counting.mean(known).times(cancelling if sampled else 1),
        )
        mean = np.array(self.t_ha[known].mean())
        return TrialLevel(*(round(float(t_ha), 3) for t_ha in (mean, *interval(mean, margins))))

    def calibrated(self, harvest: Calibration, varieties: list[str]) -> "Estimates":
        """The weighed plots' errors take the place of the model's and of the hand counts'."""
        factors, strays = plot_factors(harvest, varieties)
        t_ha = self.t_ha * factors
        level, within = Margin.even(t_ha * harvest.level), Margin.even(t_ha * strays)
        return Estimates(t_ha, level, within, self.counting.times(factors))

    def without(self, plots: Flags) -> Self:
        return replace(self, t_ha=np.where(plots, np.nan, self.t_ha))


class Estimator:
    """A model, with all of its inputs for some plots but their densities."""

    def __init__(self, model: YieldModel, plots: Layer, traits: Traits) -> None:
        self._model, self._traits, self._name = model, traits, plots.name
        self._extras = [extra.inputs(plots) for extra in model.extras]

    def describe(self) -> str:
        scores = ", ".join(f"{name} {value:g}" for name, value in self._model.scores.items())
        return f"{self._model.name} ({scores})"

    def has_hidden_panicles(self, densities: Densities, ground: Calibration | None) -> bool:
        """Whether a model of true densities is given a camera's, which are too low."""
        return self._model.counted_by == "ground" and densities.by_camera and not ground

    def too_few_seen(self, densities: Densities) -> Flags:
        """The counts that, even with the allowance for hidden panicles, are no known crop's."""
        thinnest = min(THINNEST_CROP_PER_M2, self._model.ranges["density"][0])
        return densities.per_m2 / (1 - MOST_HIDDEN) < thinnest

    def estimate(self, densities: Densities, ground: Calibration | None) -> tuple[Estimates, Notes]:
        """Gives the yields, and each plot's reasons to have none or to doubt it."""
        model = self._model
        if model.counted_by == "camera" and not densities.by_camera:
            raise PanicleError(
                f"The yield model learnt from a camera's counts, but the densities in {self._name} "
                "are taken as counted on the ground, so its yields would be too high. Use a model "
                "of ground counts or, if a camera did count these, add --counted-by camera."
            )
        if model.counted_by == "camera" and ground:
            ground = None  # Such a model has learnt the correction already.
        factors, strays = plot_factors(ground, self._traits.varieties) if ground else (1, 0)
        density = densities.per_m2 * factors
        t_ha, notes = self._withholding(density)
        counting = self._margin(t_ha, density, densities.low * factors, densities.high * factors)
        level, within = Margin.of_factors(t_ha, model.interval), Margin.even(model.within_t_ha or 0)
        if ground:
            half_width = np.maximum(np.hypot(ground.level, strays), 1e-9)
            both = self._margin(
                t_ha, density, density * (1 - half_width).clip(0), density * (1 + half_width)
            )
            level = level.plus(both.times(ground.level / half_width))
            within = within.plus(both.times(strays / half_width))
        elif self.has_hidden_panicles(densities, ground):
            all_seen = np.maximum(t_ha, self._t_ha(density / (1 - MOST_HIDDEN)))
            level = Margin(level.below, all_seen * model.interval[1] - t_ha)
        return Estimates(t_ha, level, within, counting, model.within_t_ha is not None), notes

    def _margin(self, t_ha: Floats, density: Floats, least: Floats, most: Floats) -> Margin:
        """How far yield moves when density goes to either end of its interval."""
        if not ((least < density) | (most > density)).any():
            return Margin.even(0)
        reached = np.array([t_ha, self._t_ha(least), self._t_ha(most)])
        return Margin(t_ha - reached.min(0), reached.max(0) - t_ha)

    def _withholding(self, density: Floats) -> tuple[Floats, Notes]:
        """Gives the yields, with NaN where the model has no ground to stand on, and the notes."""
        model, inputs = self._model, self._inputs(density)
        t_ha, notes = model.equation.predict(inputs), [list(each) for each in self._traits.notes]

        def note(plots: Flags, status: YieldStatus, detail: str) -> None:
            for row in np.flatnonzero(plots):
                notes[row].append(Note(status, detail))

        def withhold(plots: Flags, status: YieldStatus, detail: str) -> None:
            note(plots & ~np.isnan(t_ha), status, detail)
            t_ha[plots] = np.nan

        ranged: list[tuple[str, Floats, Range]] = []
        for name, values in zip(FEATURES, inputs.T, strict=False):
            ranged.append((name, values, model.ranges[name]))
            # The forest follows the product beyond its data, as no straight line or step does.
            if model.regression and model.format_version > 1:
                far = _far_outside(values, model.ranges[name], 0.1 * model.ranges[name][1])
                withhold(far, YieldStatus.FAR_OUTSIDE, name)
        for extra, columns in zip(model.extras, self._extras, strict=True):
            values = columns[:, 0]
            note(np.isnan(values), YieldStatus.NO_PREDICTOR, extra.field)
            if extra.range:
                ranged.append((extra.field, values, extra.range))
                withhold(_far_outside(values, extra.range), YieldStatus.FAR_OUTSIDE, extra.field)
            elif not extra.levels:
                too_much = t_ha > MOST_SHARE_WITHOUT_RANGES * product_t_ha(inputs)
                withhold(too_much, YieldStatus.RANGE_UNKNOWN, extra.field)
        for name, values, (low, high) in ranged:
            outside = (values < low) | (values > high)
            note(outside & ~np.isnan(t_ha), YieldStatus.OUT_OF_RANGE, name)
        return t_ha, notes

    def _t_ha(self, density: Floats) -> Floats:
        return self._model.equation.predict(self._inputs(density))

    def _inputs(self, density: Floats) -> Floats:
        return np.column_stack([density, self._traits.grains, self._traits.tgw_g, *self._extras])


def _far_outside(values: Floats, learnt: Range, least_slack: float = 0) -> Flags:
    """Whether each value is beyond the range by more than half of its width."""
    low, high = learnt
    slack = max((high - low) / 2, least_slack)
    return (values < low - slack) | (values > high + slack)
