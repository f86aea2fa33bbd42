"""The ratio of a measurement to its bound at one setting, turned so that larger is worse.

A bound with stated constants is judged here, by whether any ratio is above 1.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, betaincinv, stdtrit

from greedybounds.bounds.statistics.band import TOLERANCE
from greedybounds.bounds.statistics.judge import Verdict
from greedybounds.bounds.statistics.slopes import Interval, summarise
from greedybounds.core.arrays import Array

STORED_PRECISION = 1e-5  # a claim's measurements are kept to six digits
_SINGLE_PRECISION = 1e-6  # some ten units in the last place of a float32
RUNS_A_MAXIMUM = 8
FALSE_REFUTATIONS = 0.001  # the chance of one, shared by all the settings that are judged
_FALSE_PASSES = 0.025  # the chance that a ratio lies above its upper limit


class Ratio(NamedTuple):
    log: float  # -inf or inf where the measurement is 0 or less
    stderr: float  # of the logarithm
    runs: int

    def interval(self, confidence: float = 0.95) -> Interval:
        half = self.stderr * float(stdtrit(max(self.runs - 1, 1), (1 + confidence) / 2))
        return self.log - half, self.log + half


class Limits(NamedTuple):
    """A log ratio, less any rounding error, with the least and the most that it may be."""

    low: float
    log: float
    high: float

    @property
    def is_open(self) -> bool:
        """Noise hides the last few percent, so a pass need only rule out the tolerance."""
        return self.low <= 0 and self.high > math.log(1 + TOLERANCE)


def judge_constant(settings: Sequence[Limits]) -> Verdict:
    if any(each.low > 0 for each in settings):
        return "violated"
    if any(each.is_open for each in settings):
        return "inconclusive"
    return "tight" if max(each.log for each in settings) > math.log(1 - TOLERANCE) else "holds"


def missed_share(runs: int) -> str:
    """Say how rare a failure must be for so many runs to miss it 1 time in 20."""
    percent = float(f"{100 * (1 - 0.05 ** (1 / runs)):.2g}")
    return f"{runs} runs can miss a failure that occurs in under {percent:g}% of runs."


@dataclass(frozen=True)
class Statistic:
    """What a statement is about. ``sign`` is 1 for an upper bound, and -1 for a lower one."""

    sign: int
    quantile: float | None = None
    every_run: bool = False
    precision: float = STORED_PRECISION  # relative differences under this are rounding error
    resolution: float = 0.0  # and so are absolute ones under this

    @property
    def is_mean(self) -> bool:
        return self.quantile is None and not self.every_run

    def log_ratio(self, level: float, bound: float) -> float:
        return self.sign * (math.log(level) - math.log(bound) if level > 0 else -math.inf)

    def level(self, values: Array) -> Array:
        """Reduce the runs, on the last axis, to the statistic."""
        if self.every_run:
            return np.asarray(self.sign * (self.sign * values).max(axis=-1))
        if self.quantile is None:
            return np.asarray(values.mean(-1))
        return np.asarray(np.quantile(values, self.quantile, -1))

    def samples(self, values: Array) -> Array:
        """A maximum has no standard error, so a rate in every run is about the worst of a few."""
        if not self.every_run or len(values) < RUNS_A_MAXIMUM:
            return values
        groups = values[: len(values) // RUNS_A_MAXIMUM * RUNS_A_MAXIMUM]
        return self.level(groups.reshape(-1, RUNS_A_MAXIMUM))

    def ratio(self, values: Array, bound: float) -> Ratio:
        """Estimate it as a claim's point is."""
        values = self.samples(values)
        scale = float(np.abs(values).max()) or 1.0  # so that no sum overflows
        curve = summarise(np.ones(len(values)), values / scale, quantile=self.quantile)
        if not curve.level.size:
            return Ratio(self.log_ratio(0, bound), 0.0, len(values))
        found = curve.combine(np.ones(1), np.log(curve.level))
        return Ratio(self.log_ratio(curve.level[0] * scale, bound), found.stderr, len(values))

    def limits(self, values: Array, bound: float, chance: float, *, exact: bool = False) -> Limits:
        """The ratio lies under the lower limit with that ``chance`` at most."""
        bound += self.sign * self._rounding(values, bound)
        level = float(self.level(values))
        low, high = (
            level if exact or self.every_run else self._end(values, way * self.sign, tail)
            for way, tail in ((-1, chance), (1, _FALSE_PASSES))
        )
        return Limits(
            *(self.log_ratio(each / max(bound, 1e-300), 1) for each in (low, level, high))
        )

    def _rounding(self, values: Array, bound: float) -> float:
        if (values % 1 == 0).all():
            return bound * self.precision if bound % 1 or bound > 2**53 else 0.0
        with np.errstate(over="ignore"):
            is_single = (values.astype(np.float32) == values).all()
        return bound * max(self.precision, is_single * _SINGLE_PRECISION) + self.resolution

    def _end(self, values: Array, way: int, chance: float) -> float:
        """Return a one-sided confidence limit of the statistic: the upper one if ``way`` is 1."""
        count = len(values)
        if self.quantile is not None:  # an order statistic
            share = self.quantile if way < 0 else 1 - self.quantile
            rank = np.count_nonzero(bdtr(np.arange(count), count, share) <= chance)
            return float(np.sort(values)[::-way][rank - 1]) if rank else way * math.inf
        if np.isin(values, (0, 1)).all():  # a probability, with Clopper and Pearson's limit
            hits = np.count_nonzero(values == (way < 0))
            least = float(betaincinv(hits, count - hits + 1, chance)) if hits else 0.0
            return least if way < 0 else 1 - least
        scale = float(np.abs(values).max())
        stderr = scale * (values / scale).std(ddof=1) / math.sqrt(count) if count > 1 else 0.0
        return float(values.mean() + way * stderr * stdtrit(max(count - 1, 1), 1 - chance))
