"""A replay's error rates with their intervals, and the answer to "is greedy enough here?"."""

from dataclasses import dataclass

import numpy as np

from greedybounds.bounds.bandit.replay import EXPLORERS
from greedybounds.bounds.statistics.intervals import Mean
from greedybounds.core.arrays import Arms, Array
from greedybounds.core.policy import Problem

MARGIN = 0.02  # of error rate: exploring must save more than this to be worth it


@dataclass(frozen=True, kw_only=True)
class Replayed:
    title: str
    problem: Problem
    rows: int
    classes: list[str]
    notes: list[str]
    smallest_eigenvalue: float
    chosen: str
    seed: int
    rounds: Arms
    mistakes: dict[str, Array]  # (runs, rounds): the count so far, for each policy and reference

    @property
    def runs(self) -> int:
        return len(self.mistakes[self.chosen])

    def _rates(self, name: str) -> Array:
        return np.asarray(self.mistakes[name][:, -1] / self.rounds[-1])

    def error_rate(self, name: str) -> Mean:
        return Mean.of(self._rates(name))

    def last_half(self, name: str) -> Mean:
        half = np.searchsorted(self.rounds, self.rounds[-1] // 2)
        late = self.mistakes[name][:, -1] - self.mistakes[name][:, half]
        return Mean.of(late / (self.rounds[-1] - self.rounds[half]))

    def excess(self, name: str, other: str, comparisons: int = 1) -> Mean:
        """Return how much more often ``name`` errs, paired by order."""
        return Mean.of(self._rates(name) - self._rates(other), comparisons)

    def is_enough(self, name: str) -> bool | None:
        """Tell whether no explorer beats a policy by more than the margin; None if unsettled."""
        # The best of several explorers is partly lucky, so they share the 5% (Bonferroni).
        intervals = [self.excess(name, other, len(EXPLORERS)).interval for other in EXPLORERS]
        if any(interval and interval[0] > MARGIN for interval in intervals):
            return False
        return True if all(interval and interval[1] < MARGIN for interval in intervals) else None
