"""The ratio of a measurement to its bound at one setting, turned so that larger is worse."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from greedybounds.bounds.statistics.rounding import DOUBLE, epsilon_of, rounding_error
from greedybounds.bounds.statistics.slopes import Estimate, Interval, summarise
from greedybounds.core.arrays import Array

STORED_PRECISION = 1e-5  # a claim's measurements are kept to six digits
RUNS_A_MAXIMUM = 8


class Ratio(NamedTuple):
    log: float  # -inf or inf where the measurement is 0 or less
    stderr: float  # of the logarithm
    runs: int

    def interval(self, confidence: float = 0.95) -> Interval:
        return Estimate(self.log, self.stderr, max(self.runs - 1, 1)).interval(confidence)


@dataclass(frozen=True)
class Statistic:
    """What a statement is about. ``sign`` is 1 for an upper bound, and -1 for a lower one."""

    sign: int
    quantile: float | None = None
    every_run: bool = False
    precision: float = STORED_PRECISION  # relative, to which the values were stored
    unit: float = 0.0  # the size of numbers whose difference a value may be
    is_careful: bool = False  # the values already allow for rounding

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
        """Estimate it as a point of a curve is."""
        values = self.samples(values)
        scale = float(np.abs(values).max()) or 1.0  # so that no sum overflows
        curve = summarise(np.ones(len(values)), values / scale, quantile=self.quantile)
        if not curve.level.size:
            return Ratio(self.log_ratio(0, bound), 0.0, len(values))
        found = curve.combine(np.ones(1), np.log(curve.level))
        return Ratio(self.log_ratio(curve.level[0] * scale, bound), found.stderr, len(values))

    def rounding(self, values: Array, bound: float) -> float:
        """Return the gap between the runs and the bound that rounding error could explain."""
        if self.is_careful:
            return 0.0
        epsilon = max(epsilon_of(values), min(epsilon_of(bound), DOUBLE))
        stored = bound * self.precision if epsilon else 0.0
        return max(rounding_error(bound, epsilon, self.unit), stored)
