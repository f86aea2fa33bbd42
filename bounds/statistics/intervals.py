"""Confidence intervals for a mean, a quantile and a probability.

scipy.stats and statsmodels take a second to load, so they are imported where they are used.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from greedybounds.bounds.statistics.slopes import Interval
from greedybounds.core.arrays import Array

LEVEL = 0.95


@dataclass(frozen=True)
class Mean:
    """The mean of independent runs. One run gives no uncertainty."""

    mean: float
    stderr: float | None
    interval: Interval | None

    def __str__(self) -> str:
        ends = " [{:.4g}, {:.4g}]".format(*self.interval) if self.interval else ""
        return f"{self.mean:.4g}{ends}"

    @classmethod
    def of(cls, runs: ArrayLike, comparisons: int = 1) -> "Mean":
        """Several ``comparisons`` share the interval's 5%."""
        from statsmodels.stats.weightstats import DescrStatsW

        values = np.asarray(runs, dtype=float)
        if len(values) < 2:
            return cls(float(values.mean()), None, None)
        # Scaled so that no square overflows, and shifted so that equal values give exactly 0.
        scale = float(np.abs(values).max()) or 1.0
        described = DescrStatsW(values / scale - values[0] / scale)
        low, high = described.tconfint_mean((1 - LEVEL) / comparisons)
        mean, half = float((values / scale).mean()) * scale, float(high - low) / 2 * scale
        return cls(mean, float(described.std_mean) * scale, (mean - half, mean + half))


def quantile_interval(values: Array, quantile: float, level: float = LEVEL) -> Interval:
    """Return order statistics around the quantile. Too few runs leave an end infinite."""
    from scipy.stats import quantile_test

    low, high = quantile_test(values, p=quantile).confidence_interval(level)
    return -math.inf if math.isnan(low) else float(low), math.inf if math.isnan(high) else float(
        high
    )


def probability_interval(events: int, runs: int, level: float = LEVEL) -> Interval:
    """Return Clopper and Pearson's interval."""
    from statsmodels.stats.proportion import proportion_confint

    low, high = proportion_confint(events, runs, alpha=1 - level, method="beta")
    return float(low), float(high)
