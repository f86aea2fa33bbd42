"""Adversaries. Each picks the contexts' means, before they are perturbed."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Protocol

import numpy as np
from scipy.special import ndtr

from greedybounds import core
from greedybounds.core.arrays import Arms, Array, unit
from greedybounds.core.history import History
from greedybounds.core.policy import Problem

# The columns of an Aimed adversary's table: what a mean has of each unit vector, and whether the
# adversary's coin negates it. CANCELLING and TILT are along the estimate too. The first counts in
# the mean that greedy's choice adds, and the second in the estimate's distance from theta*.
TRUTH = 0
ESTIMATE = 1
DIFFERENCE = 2
LEAST_SEEN = 3
CANCELLING = 4
COIN = 5
ACROSS = slice(6, 9)  # fixed directions at right angles to theta*
TILT = 9
COLUMNS = 10


class Adversary(Protocol):
    """Made anew for each run by ``make(problem, theta, rng)``, where theta is theta*."""

    def means(self, history: History) -> Array:
        """Return the next round's means: (arms, dim), or (dim,) for all arms alike."""


AdversaryFactory = Callable[[Problem, Array, np.random.Generator], Adversary]


class Zero:
    """The harmless adversary, which adds nothing to the contexts.

    A subclass that overrides ``against`` reads only the estimate, so one answer serves a block.
    """

    name = "zero"
    flips = False  # whether a fair coin negates the means in each round

    def __init__(self, problem: Problem, theta: Array, rng: np.random.Generator) -> None:
        self.truth = np.full((problem.arms, problem.dim), theta, dtype=float)
        self.sigma, self.rng = problem.sigma or 0.0, rng

    def against(self, estimate: Array | None) -> Array:
        """Return the (arms, dim) means for an estimate, which is None before the first."""
        return np.zeros(self.truth.shape)

    def means(self, history: History) -> Array:
        means = self.against(history.estimate)
        return -means if self.flips and self.rng.random() < 0.5 else means


class Aimed(Zero):
    """Each mean is a row of ``table`` times some unit vectors, cut to length 1.

    The table's axes are the phase (the warm start, and after), the place in a cycle of rounds, and
    the arm. If it has too few arms, they repeat. With a parameter for each arm, every vector is
    that arm's own. It is shown the estimate and the rows of finished rounds, and nothing else.
    """

    table: Array

    def __init__(self, problem: Problem, theta: Array, rng: np.random.Generator) -> None:
        super().__init__(problem, theta, rng)
        self.toward = unit(self.truth if np.ndim(theta) == 2 else self.truth[:1])
        self._warm_start, self._ends = max(problem.warm_start, 1), 0
        self._reads_data = bool(self.table[..., LEAST_SEEN].any())
        models = len(self.toward) if self._reads_data else 0
        self._grams = np.zeros((models, problem.dim, problem.dim))
        self.plan(0)

    def plan(self, played: int) -> int:
        """Set ``fixed`` and ``weights`` for the next rounds, and return how many they serve."""
        if played >= self._ends:
            is_warming = played < self._warm_start
            rows = self.table[0 if is_warming else -1]
            self.weights = rows = rows.take(range(len(self.truth)), axis=1, mode="wrap")  # a copy
            self.fixed = self._fixed(rows)
            if not self.flips:
                self.weights[..., COIN] = 0
            if rows[..., CANCELLING].any():
                added = added_by_choosing(self.sigma, len(self.truth))
                self.weights[..., ESTIMATE] -= added * rows[..., CANCELLING]
            # The data is read again as Algorithm 1's episodes end, so its blocks are not cut.
            will_change = self._reads_data or (is_warming and len(self.table) > 1)
            self._ends = 2 * played + self._warm_start if will_change else sys.maxsize
        return self._ends - played

    def _fixed(self, rows: Array) -> Array:
        """Return the part of each mean that does not follow the estimate."""
        fixed, dim = rows[..., TRUTH, None] * self.toward, self.truth.shape[1]
        if (across := rows[..., ACROSS][..., : dim - 1]).any():
            # The reflection that takes the first axis to theta* takes the next ones across it.
            mirror = unit(self.toward - np.eye(1, dim))
            axes = np.eye(across.shape[-1], dim, 1)
            fixed += across @ axes - 2 * np.vecdot(across @ axes, mirror)[..., None] * mirror
        if self._grams.any():
            least = np.linalg.eigh(self._grams)[1][..., 0]
            least *= np.copysign(1, np.vecdot(least, self.toward))[:, None]
            fixed += rows[..., LEAST_SEEN, None] * least
        return np.ascontiguousarray(fixed)

    def observe(self, arms: Arms, rows: Array) -> None:
        if not self._reads_data:
            return
        for model, gram in enumerate(self._grams):
            own = rows if len(self._grams) == 1 else rows[arms == model]
            gram += own.T @ own

    def cycle(self, estimate: Array | None) -> Array:
        """Return the means for each side of the coin and place in a cycle of rounds."""
        arms, dim = self.truth.shape
        shown = np.empty((0, dim))
        if estimate is not None:
            shown = np.array(estimate, dtype=float, order="C", ndmin=2)
        means = np.zeros((2 * len(self.fixed), arms, dim))
        core.loops.add_means_for_both_coin_sides(
            means, shown, self.truth, self.toward, self.fixed, self.weights
        )
        return means.reshape(2, -1, arms, dim)

    def against(self, estimate: Array | None) -> Array:
        if self.table.shape[:2] != (1, 1) or self._reads_data:
            raise ValueError("these means change with the round, so only the simulator plays them")
        if estimate is not None:
            estimate = np.broadcast_to(estimate, self.truth.shape)
        return np.asarray(self.cycle(estimate)[0, 0])


def _table(weights: dict[int, tuple[float, float]]) -> Array:
    """Return the table whose columns have these weights for the even and the odd arms."""
    table = np.zeros((1, 1, 2, COLUMNS))
    for column, pair in weights.items():
        table[..., column] = pair
    return table


class Bisect(Aimed):
    """Show +u and -u, where u is the direction on which theta* and the estimate disagree most."""

    name = "bisect"
    flips = True
    table = _table({DIFFERENCE: (1, -1), COIN: (1, 1)})


class TiltedBisect(Bisect):
    """Tilt those means until greedy only just prefers the worse, which nearly doubles its loss."""

    name = "tilted bisect"
    table = _table({DIFFERENCE: (1, -1), TILT: (0.45, -0.45), COIN: (1, 1)})


class Cancel(Aimed):
    """Take away the mean that greedy's choice adds along the estimate."""

    name = "cancel"
    table = _table({CANCELLING: (1, 1)})


ADVERSARIES: dict[str, AdversaryFactory] = {kind.name: kind for kind in (Zero, Bisect, Cancel)}


def added_by_choosing(sigma: float, arms: int) -> float:
    """Return the mean that greedy's choice adds along the estimate, up to 1."""
    return min(sigma * expected_maximum(arms), 1.0)


@cache
def expected_maximum(count: int) -> float:
    """Return the mean of the largest of ``count`` standard normals."""
    from scipy.integrate import quad  # slow to load, and only Cancel needs it

    return float(quad(lambda x: 1 - ndtr(x) ** count - ndtr(-x) ** count, 0, 12)[0])
