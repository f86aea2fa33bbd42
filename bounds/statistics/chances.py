"""A chance of failure, from independent repeats that each estimate it."""

import math
from typing import NamedTuple

from scipy.special import gammaincinv, ndtri, stdtrit

from greedybounds.bounds.statistics.intervals import LEVEL, probability_interval
from greedybounds.bounds.statistics.slopes import Interval
from greedybounds.core.arrays import Array


class Chances(NamedTuple):
    allowed: float
    estimates: Array  # one for each repeat
    resolution: float  # the most that a typical repeat could have found, if it found nothing
    plain_runs: int = 0  # the number of runs in all the repeats, if those are independent

    @property
    def estimate(self) -> float:
        return float(self.estimates.mean())

    def interval(self, confidence: float = LEVEL) -> Interval:
        """Plain runs have the exact binomial interval.

        Subset simulation gives skewed estimates. They get Fay and Feuer's (1997) gamma interval,
        whose upper end allows for one more repeat as large as the largest.
        """
        if self.plain_runs:
            failures = round(self.estimate * self.plain_runs)
            return probability_interval(failures, self.plain_runs, confidence)
        count, outside = len(self.estimates), (1 - confidence) / 2
        largest = float(self.estimates.max()) or self.resolution
        if not largest:
            return 0.0, 0.0
        if count < 2:
            return 0.0, 1.0
        scaled = self.estimates / largest  # so that no square underflows
        wider = stdtrit(count - 1, outside) / ndtri(outside)
        mean, variance = scaled.mean(), scaled.var(ddof=1) / count * wider**2
        low = _gamma_quantile(mean, variance, outside)
        high = _gamma_quantile(mean + 1 / count, variance + 1 / count**2, 1 - outside)
        return largest * low, min(largest * high, 1.0)


def _gamma_quantile(mean: float, variance: float, chance: float) -> float:
    if not (mean and variance):
        return mean
    return float(gammaincinv(mean**2 / variance, chance) * variance / mean)


def log_of(ratio: float) -> float:
    return math.log(ratio) if ratio > 0 else -math.inf
