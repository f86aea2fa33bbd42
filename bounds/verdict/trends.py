"""What a profile shows: its slopes, and the chance that it grows without end."""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from greedybounds.bounds.statistics.band import TOLERANCE
from greedybounds.bounds.statistics.growth import USUAL_SCATTER, Growth, Question, growth
from greedybounds.bounds.statistics.slopes import (
    Curve,
    Estimate,
    Interval,
    slope_weights,
    whole_slope,
)
from greedybounds.bounds.verdict.thresholds import THRESHOLDS
from greedybounds.core.arrays import Array

FEWEST_POINTS = 3
_MOST_POINTS = 14  # more are averaged in bins, as they add little to a curve's shape


class Stretch(NamedTuple):
    """A line through the points nearest to the open end."""

    points: slice
    slope: Estimate  # of log(measured / bound) on log x


class Trend:
    """``curve`` holds measured / bound. A *rise* is toward the open end, and toward a violation."""

    def __init__(
        self,
        curve: Curve,
        direction: int,
        question: Question,
        tolerance: float,
        bound_stderr: Array | float = 0.0,
    ) -> None:
        self.curve, self.direction, self.tolerance = curve, direction, tolerance
        self.sign = question.sign
        self._logs = np.log(curve.level)
        self._from_the_bound = np.square(bound_stderr) * np.ones(curve.x.size)
        self._from_rare_values = _variance_from_rare_values(curve)

        count = curve.x.size
        self.whole = self._stretch(count)
        self.last_half = self._stretch((count + 1) // 2)
        self.last_third = self._stretch(max(3, count // 3))
        self.last_step = self._stretch(max(2, count // 10))

        position = direction * np.log(curve.x)
        bins = _bins(position)
        covariance = self._covariance(bins)
        # A claim that widens the tolerance has accepted that much more growth.
        accepted = self.sign * max(tolerance - TOLERANCE, 0) * position
        ratio = bins @ (self._logs - accepted)
        self.growth: Growth = growth(bins @ position, ratio, covariance, question)
        # The log ratios in order toward the open end, with about their 95% limits.
        self.heights: Array = self.sign * ratio
        self.lows: Array = self.heights - 2 * np.sqrt(covariance.diagonal())
        self.highs: Array = self.heights + 2 * np.sqrt(covariance.diagonal())

    def _stretch(self, count: int) -> Stretch:
        curve = self.curve
        points = slice(-count, None) if self.direction > 0 else slice(count)
        weights = slope_weights(curve.x, points)
        if count == curve.x.size:
            slope = whole_slope(curve, self._logs)
            extra = self._from_rare_values + self._from_the_bound
        else:
            slope, extra = curve.combine(weights, self._logs), self._from_rare_values
        stderr = math.sqrt(slope.stderr**2 + weights**2 @ extra)
        return Stretch(points, slope._replace(stderr=stderr))

    def _covariance(self, bins: sparse.csr_array) -> Array:
        curve = self.curve
        covariance = np.diag(bins.power(2) @ (self._from_the_bound + self._from_rare_values))
        if curve.effects is not None:
            # The noise is itself estimated, which widens it much as a t distribution does.
            runs = bins @ curve.runs
            wider = np.sqrt(1 + 4 / (runs if curve.independent else runs.min()))
            effects = curve.effects @ bins.T
            covariance += (effects.T @ effects).toarray() * np.outer(wider, wider)
        return covariance

    def rise(self, stretch: Stretch) -> Interval:
        """Return the interval of the stretch's rise, on log-log axes."""
        ends = stretch.slope.interval(THRESHOLDS.slope_confidence)
        low, high = sorted(self.sign * self.direction * end for end in ends)
        return low, high

    @property
    def has_doubled(self) -> bool:
        """Whether it ends at its top, and twice as high as before. One low point may be a dip."""
        before = np.maximum(self.highs[1:], self.highs[:-1]).min(initial=self.highs[0])
        return self.ends_at_its_top and self.lows[-1] - before > math.log(THRESHOLDS.doubling)

    @property
    def ends_at_its_top(self) -> bool:
        return bool(self.heights[-1] > self.lows[:-2].max(initial=-math.inf))

    @property
    def chance(self) -> float:
        """The models' chance of growth, raised after a doubling, which few bounded ratios show."""
        chance = self.growth.chance
        weight = chance * (THRESHOLDS.odds_once_doubled if self.has_doubled else 1)
        return weight / (weight + 1 - chance)

    @property
    def is_steep(self) -> bool:
        """Whether it surely rises faster than the tolerance, overall or on its last half."""
        return max(self.rise(self.whole)[0], self.rise(self.last_half)[0]) > self.tolerance

    @property
    def _lines(self) -> list[Stretch]:
        """The stretches that are long enough to show a bounded ratio."""
        if self.last_half.points == self.last_step.points:
            return [self.whole, self.last_third]
        return [self.whole, self.last_half, self.last_third]

    @property
    def flattest(self) -> Stretch:
        return min(self._lines, key=lambda stretch: self.rise(stretch)[1])

    @property
    def has_levelled_off(self) -> bool:
        """Whether some stretch surely keeps to the tolerance, and the last step does not jump."""
        weights = slope_weights(self.curve.x, self.last_step.points)
        from_scatter = self.growth.scatter * float(np.linalg.norm(weights))
        jumps = self.rise(self.last_step)[0] > self.tolerance + from_scatter
        return self.rise(self.flattest)[1] <= self.tolerance and not jumps

    @property
    def _level_lines(self) -> list[Stretch]:
        return [line for line in self._lines if max(map(abs, self.rise(line))) <= self.tolerance]

    @property
    def _drops_at_the_end(self) -> bool:
        ends = self.last_half, self.last_step
        return any(self.rise(stretch)[1] < -self.tolerance for stretch in ends)

    @property
    def is_flat(self) -> bool:
        return bool(self._level_lines) and not self._drops_at_the_end

    @property
    def may_be_flat(self) -> bool:
        """Whether more runs could show it flat."""
        if self._drops_at_the_end:
            return bool(self._level_lines)
        return self.rise(self.whole)[1] > -self.tolerance

    def stretch_to_show(self, is_bounded: bool) -> Stretch:
        """Return the line that describes it: the whole one, unless the curve bends."""
        if is_bounded and self.is_flat:
            return self._level_lines[0]
        part = self.flattest if is_bounded else self.last_half
        apart = abs(self.whole.slope.value - part.slope.value)
        agrees = apart < TOLERANCE / 2 + 2 * part.slope.stderr
        misleads = is_bounded and self.rise(self.whole)[1] > self.tolerance
        return self.whole if agrees and not misleads else part

    def variance_by_point(self, *stretches: Stretch) -> dict[float, float]:
        """Return what each x adds to these slopes' variances, if more runs could lower that."""
        curve = self.curve
        if curve.effects is None:
            return {}
        squares = [slope_weights(curve.x, each.points) ** 2 for each in stretches]
        weights = np.sum([each / each.sum() for each in squares], axis=0)
        variances = curve.variances + self._from_rare_values
        added = np.where(variances > USUAL_SCATTER**2, weights * variances, 0)
        return dict(zip(curve.x.tolist(), added.tolist(), strict=True))


def _variance_from_rare_values(curve: Curve) -> Array:
    """Return each point's variance from rare values that it may have missed, as others drew them.

    Runs whose relative variance is v are like an event that comes once in v runs. Runs that are
    all equal say little of their variance, so the others' counts as much as a few more runs.
    """
    if curve.effects is None or not curve.independent:
        return np.zeros(curve.x.size)
    own, runs = curve.variances, curve.runs
    noisiest = (own * runs).argmax()
    rarity = max(own[noisiest] * runs[noisiest], 1e-9)
    size = (curve.level[noisiest] / np.maximum(curve.level, curve.level[noisiest])) ** 2
    missed = np.maximum(np.exp(-runs / rarity), np.where(own > 1e-20, 0, 2 / runs))
    return np.asarray(size * missed * np.maximum(rarity / runs - own, 0))


def _bins(position: Array) -> sparse.csr_array:
    """Return the matrix that averages the points, and orders them toward the open end."""
    if position.size > _MOST_POINTS:
        position = ((position - position.min()) / np.ptp(position) * (_MOST_POINTS - 1)).round()
    _, index, sizes = np.unique(position, return_inverse=True, return_counts=True)
    return sparse.csr_array((1 / sizes[index], (index, np.arange(index.size))))
