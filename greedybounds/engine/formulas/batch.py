"""One link at one choice of sizes: how far each point of a batch is from breaking it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from greedybounds.bounds.exact.real import Undefined
from greedybounds.bounds.notation.evaluation import Frame
from greedybounds.bounds.notation.floats import Floats
from greedybounds.bounds.notation.problem import Link, Problem
from greedybounds.bounds.notation.scope import Condition
from greedybounds.bounds.notation.tree import ZERO, Node
from greedybounds.core.arrays import Array
from greedybounds.engine.formulas.layout import Layout

# A score is the gap between the sides as a share of their size, from -2 to 2. With an unknown
# constant it is a log ratio. These two lie under any such score.
NO_VALUE = -1e4  # the point meets the hypotheses, but floats give no value there
OUTSIDE = -2e4  # it does not meet them. The further it is from them, the lower it scores
EMPTY_TIE = -2.0
_AT_THE_ORIGIN = 1e-5  # as a share of the terms. Nearer, the gap may be all numerical error
SOLVED = 1e-10  # the share by which the sides of an equality may differ
_LEAST = 1e-280  # smaller numbers may have underflowed
_MOST_WORK = 4e7  # for one batch


class Batch:
    """The size of the sides is that of their terms or, with an ``origin``, their distance to it."""

    def __init__(
        self, problem: Problem, link: Link, sizes: Mapping[str, int], origin: float | None = None
    ) -> None:
        self.problem, self.link, self.origin = problem, link, origin
        self.layout = Layout(problem.variables_of(link), sizes)
        self.conditions = [
            each
            for each in problem.conditions
            if not (each.is_built_in or each.names <= sizes.keys())
        ]
        self.evaluations = 0
        values = {name: np.array(float(size)) for name, size in sizes.items()}
        # What depends on the sizes alone is computed once, in these frames.
        self._numbers = [Floats(), Floats(seed=1), Floats(seed=2)]
        self._roots = [Frame(numbers, values) for numbers in self._numbers]

    @property
    def work(self) -> float:
        return sum(numbers.work for numbers in self._numbers)

    def charge(self, work: float) -> None:
        self._numbers[0].work += work

    def frame(self, points: Array, version: int = 0) -> Frame:
        numbers = self._numbers[version]
        numbers.most_work = numbers.work + _MOST_WORK
        values = self.layout.values(points)
        for name, variable in self.layout.variables.items():
            if variable.is_simplex:  # its entries add up to 1 only to within rounding
                values[name] = numbers.jittered(values[name])
        return Frame(numbers, values, self._roots[version], len(points))

    def gaps(
        self, conditions: Sequence[Condition], frame: Frame, count: int
    ) -> list[tuple[Array, Array]]:
        """Return each condition's left - right, and the size of the two. A row is a point."""
        found = []
        for condition in conditions:
            rank = max(condition.left.rank, condition.right.rank)
            left, right = (
                _rows(frame, side, rank, count) for side in (condition.left, condition.right)
            )
            size = np.abs(left) + np.abs(right) + (ZERO in (condition.left, condition.right))
            found.append(((left - right).reshape(count, -1), size.reshape(count, -1) + _LEAST))
        return found

    def misses(self, frame: Frame, count: int) -> Array:
        """Return how far each point is from meeting the hypotheses, or 0 if it meets them."""
        total = np.zeros(count)
        for condition, (gap, size) in zip(
            self.conditions, self.gaps(self.conditions, frame, count), strict=True
        ):
            share = np.where(np.isinf(gap), np.sign(gap), gap / size)
            if condition.sign == "=":
                share = np.where(np.abs(share) <= SOLVED, 0, np.abs(share))
            elif condition.sign != "<=":
                share = np.where(gap == 0, 1e-6, share * (condition.sign == "<"))
            total += np.where(np.isnan(share), 1, np.maximum(share, 0)).sum(axis=1)
        return total

    def scores(self, points: Array) -> Array:
        """Return a number that is above 0 where the link seems broken by more than rounding."""
        count, frame = len(points), self.frame(points)
        self.evaluations += count
        misses = self.misses(frame, count) + ~self.layout.is_inside(points)
        small, big, scale = self.sides(frame, count)
        found = self._scores(small, big, scale)
        floor = np.median(found) if self.link.has_constant else 0
        rows = np.flatnonzero((found > max(floor, NO_VALUE)) & (misses == 0))
        if rows.size:
            noise = np.zeros(rows.size)
            for version in (1, 2):
                other, other_big, _ = self.sides(self.frame(points[rows], version), rows.size)
                moves = np.abs(other - small[rows]), np.abs(other_big - big[rows])
                if self.link.has_constant:
                    noise += 300 * (moves[0] / np.abs(small[rows]) + moves[1] / big[rows])
                else:
                    noise += 10 * (moves[0] + moves[1]) / (scale[rows] + _LEAST)
            found[rows] -= np.fmin(noise, 1000)
        return np.where(misses > 0, OUTSIDE - np.log1p(misses), found)

    def _scores(self, small: Array, big: Array, scale: Array) -> Array:
        if self.link.has_constant:
            found = np.log(np.clip(small / big, 1e-200, 1e200))
            found = np.where(big > 0, found, np.where((big == 0) & (small <= 0), -460, np.nan))
        else:
            gap = np.abs(small - big) if self.link.sign == "=" else small - big
            found = gap / (scale + _LEAST)
            if self.link.sign != "<":  # 0 against 0 does not show that a bound is tight
                found = np.where(scale < _LEAST, EMPTY_TIE, found)
        return np.where(np.isfinite(found) & np.isfinite(small + big), found, NO_VALUE)

    def sides(self, frame: Frame, count: int) -> list[Array]:
        link = self.link
        small, big, scale = (
            _rows(frame, side, 0, count) for side in (link.small, link.big, link.scale)
        )
        if self.origin is not None:
            distance = np.abs(small - self.origin) + np.abs(big - self.origin)
            scale = np.where(distance > _AT_THE_ORIGIN * scale, distance, 0)
        return [small, big, scale]


def _rows(frame: Frame, node: Node, rank: int, count: int) -> Any:
    """Evaluate it with a row for each point, and with this many further axes."""
    try:
        value = frame.spread(node, count)
    except Undefined:
        return np.full((count, *(1,) * rank), np.nan)
    return value[(..., *(None,) * (rank - node.rank))]
