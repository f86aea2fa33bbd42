"""Whether a sample has seen enough of its tail for its mean to be trusted.

No test can pass an upper bound on a mean without an assumption about the tail (Bahadur and Savage,
1956). This is that assumption, as a check. The largest runs are fitted with a Pareto law, by Hill's
estimator. At a shape of 1 the mean is infinite, and above 0.7 no practical number of runs
estimates it (Vehtari et al., 2024).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv

from greedybounds.core.arrays import Array

MOST_SHAPE = 0.7
RUNS_FOR_A_TAIL = 288  # they draw a value that occurs in 1% of runs, 19 times in 20
_FEWEST_RUNS = 16  # the largest of fewer runs are not in the tail
_NEGLIGIBLE_SHARE = 0.02  # of a mean, for its largest run
_LEVEL = 0.01  # of the tests on the shape


class Tail(NamedTuple):
    runs: int
    share: float  # of the mean, that rests on the largest run
    foreseen_share: float  # the same, for the largest run that the fitted law expects
    excesses: Array  # the logs of the largest runs, over the next largest

    @property
    def size(self) -> int:
        return len(self.excesses)

    @property
    def shape(self) -> float:
        return float(self.excesses.mean()) if self.size else 0.0

    @property
    def is_shown_light(self) -> bool:
        """Whether no run matters much, or the shape is small and surely under 1."""
        # Under a heavy tail too, the largest run that was drawn is now and then small.
        if max(self.share, self.foreseen_share) <= _NEGLIGIBLE_SHARE:
            return True
        # A tail in doubt is tested again whenever its runs double, so those tests share the level.
        level = _LEVEL * min(RUNS_FOR_A_TAIL / self.runs, 1)
        return self.size > 0 and self.shape <= min(MOST_SHAPE, self._quantile(level))

    @property
    def is_shown_heavy(self) -> bool:
        """Whether the shape is surely too large, or enough runs have failed to show it small."""
        if self.is_shown_light or self.runs < _FEWEST_RUNS:
            return False
        if self.runs >= RUNS_FOR_A_TAIL:
            return True
        return self.size > 0 and self.shape > MOST_SHAPE * self._quantile(1 - _LEVEL)

    def _quantile(self, chance: float) -> float:
        """Hill's estimate over the true shape is a mean of standard exponentials."""
        return float(gammaincinv(self.size, chance)) / self.size


def tail_of(values: Array, way: int) -> Tail:
    """Describe the largest runs if ``way`` is 1, and the smallest if it is -1."""
    runs = len(values)
    scaled = way * values / (np.abs(values).max() or 1.0)  # so that no sum overflows
    total = float(np.abs(scaled).sum()) or 1.0
    heights = scaled if scaled.min() >= 0 else scaled - np.median(scaled)
    excesses = _excesses(np.log(heights[heights > 0]), runs)
    largest = foreseen = float(scaled.max())
    if excesses.size:
        # Of k runs past a threshold, the largest is about k^shape times that threshold.
        log_of_shortfall = excesses.mean() * math.log(excesses.size) - excesses[0]
        foreseen += float(heights.max()) * math.expm1(min(log_of_shortfall, 700))
    mean = float(scaled.mean())
    return Tail(runs, (largest - mean) / total, (foreseen - mean) / total, excesses)


def _excesses(logs: Array, runs: int) -> Array:
    """Return by how much the largest logs, as many as the root of the runs, exceed the next."""
    largest = np.sort(logs)[::-1][: math.isqrt(runs) + 1]
    return largest[:-1] - largest[-1:]


def heavy_among(tails: Sequence[Tail]) -> list[bool]:
    """Tell which of several settings have a heavy tail.

    Small samples show little alone, so their largest runs are pooled. That also reaches further
    into the tail. If the shape is too large at either depth, each setting is in doubt until it is
    shown light.
    """
    fitted = [tail for tail in tails if tail.runs >= _FEWEST_RUNS]
    pooled = np.concatenate([[], *(tail.excesses for tail in fitted)])
    deeper = _excesses(pooled, sum(tail.runs for tail in fitted))
    if len(pooled) >= _FEWEST_RUNS and max(pooled.mean(), deeper.mean()) > MOST_SHAPE:
        return [tail.runs >= _FEWEST_RUNS and not tail.is_shown_light for tail in tails]
    return [tail.is_shown_heavy for tail in tails]
