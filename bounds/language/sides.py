"""Both sides of a statement in a run, where either may be a formula of what was measured.

A run is stored as rows of a position, a left side and a right side. They become one value, the
ratio of the sides, which is 1 where they are equal, and grows with the left side at any signs.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from greedybounds.bounds.language.statement import CONSTANT, SIGNS, Statement
from greedybounds.bounds.statistics.rounding import (
    DOUBLE,
    epsilon_of,
    floor_of,
    unit_for,
    untrusted_share,
)
from greedybounds.core.arrays import Array

POSITION = "t"
AS_MEASURED = "as measured: "  # and a name in a side: a reading of a run
INFINITE = 1e300  # stands for an infinite value, as stored runs hold finite numbers
_LARGEST_RATIO = 1e200  # it still counts as infinite, and sums of it fit
MOST_POSITIONS = 256  # whose means are compared; more would have to be kept for every run
_NUDGE = 1e-6  # a step of a finite difference, toward a run from the means


class Sides:
    def __init__(self, statement: Statement, known: Collection[str]) -> None:
        self.statement, self.name = statement, f"sides of {statement}"
        left, right = statement.left, statement.bound
        self.is_one_name = statement.quantity.rstrip("'").isidentifier()
        unknown = (left.names | right.names) - {*known, CONSTANT}
        self.has_position = POSITION in unknown and statement.quantity != POSITION
        self.measured = unknown - {POSITION} | (left.names if self.is_one_name else set())
        self.in_order = sorted(self.measured, key=lambda name: (name not in left.names, name))
        self.on_the_right = right.names & unknown - {POSITION}
        self._variables = (right.names if self.is_one_name else left.names | right.names) & {*known}
        if not self.measured:
            raise ValueError(f"{statement} names nothing to measure")
        if statement.takes_means_first and (bare := self.measured - statement.averaged):
            raise ValueError(f"{statement} takes the means of some names, so write E[{min(bare)}]")

    def rows(self, values: Mapping[str, Any], measured: Mapping[str, Any]) -> Array:
        """Return a row for each position of the arrays, or one row if there are none."""
        arrays = {name: _numbers(name, measured[name]) for name in self.measured}
        lengths = {name: len(array) for name, array in arrays.items() if array.ndim}
        if len(set(lengths.values())) > 1:
            raise ValueError(f"the measure's arrays must have one length, and have {lengths}")
        if self.has_position and not lengths:
            raise ValueError(f"{POSITION} is a position in an array, but the measure returns none")
        rows = np.empty((max(lengths.values(), default=1), 3))
        rows[:, 0] = np.arange(1, len(rows) + 1) if lengths else 0
        named = {CONSTANT: 1.0, POSITION: rows[:, 0]} | arrays
        named |= {name: values[name] for name in self._variables}
        left, right = self.statement.left, self.statement.bound
        rows[:, 1] = arrays[left.text] if self.is_one_name else left.on_arrays(named)
        rows[:, 2] = right.on_arrays(named)
        self.statement.require_positive_terms(named)
        rows[:, 1:] = rows[:, 1:].clip(-INFINITE, INFINITE)
        may_fail = [SIGNS[side] * (rows[:, 1] - rows[:, 2]) > 0 for side in self.statement.sides]
        if self.statement.has_constant or np.any(may_fail):
            error = self._rounding_error(named, rows)
            is_equal = np.abs(rows[:, 1] - rows[:, 2]) <= error
            rows[is_equal, 1] = rows[is_equal, 2]
            rows[is_equal & (np.abs(rows[:, 2]) <= error), 1:] = 0
        return rows

    def as_measured(self, values: Mapping[str, Any], call: Mapping[str, Any]) -> dict[str, float]:
        """Return as readings the single numbers that the sides are formulas of."""
        named = {name: call[name] for name in self.measured if not np.ndim(call[name])}
        if self.statement.takes_means_first:
            if arrays := self.measured - named.keys():
                raise ValueError(
                    f"{min(arrays)} is an array, so E[ ] must hold the whole left side"
                )
            named |= {name: values[name] for name in self._variables}
        return {AS_MEASURED + name: min(max(float(x), -1e280), 1e280) for name, x in named.items()}

    def at_the_means(self, runs: Sequence[Mapping[str, Any]], sign: int) -> tuple[Array, Array]:
        """Work out the sides at the names' means. Return what ``of_means`` does."""
        named: dict[str, Any] = {CONSTANT: 1.0}
        for name in self.measured | self._variables:
            column = np.array([run[AS_MEASURED + name] for run in runs])
            named[name] = column.mean() + _NUDGE * np.r_[0, column - column.mean()]
        rows = np.zeros((len(runs) + 1, 3))
        rows[:, 1] = self.statement.left.on_arrays(named)
        rows[:, 2] = self.statement.bound.on_arrays(named)
        rows = self.defined(rows.clip(-INFINITE, INFINITE))
        ratios = self.ratios(rows[:, 1], rows[:, 2], sign)
        spread = (ratios[1:] - ratios[1:].mean()) / _NUDGE
        return ratios[0] + spread, rows[[0] * len(runs)]

    def _rounding_error(self, named: Mapping[str, Any], rows: Array) -> Array:
        """Return how far the gap moves with the digits of the measurements that are not trusted."""
        count = len(self.in_order)
        epsilon = max(DOUBLE, *(epsilon_of(named[name]) for name in self.in_order))
        steps = np.multiply.outer(np.eye(count), [0, 1, -1])[..., None]
        nudges = 1 + untrusted_share(epsilon) * steps
        nudged = {name: named[name] * nudges[at] for at, name in enumerate(self.in_order)}
        sides = self.statement.left, self.statement.bound
        left, right = (side.on_arrays({**named, **nudged}) for side in sides)
        with np.errstate(all="ignore"):
            gaps = left - right
            # The lesser of the two ways counts, as ceil and floor jump in one of them.
            moves = np.abs(gaps[:, 1:] - gaps[:, :1]).min(axis=1).sum(axis=0)
        largest = max(np.abs(named[name]).max() for name in self.measured)
        unit = min(unit_for(largest), 1) if rows[:, 2].any() else 1
        return np.where(np.isfinite(moves), moves, 0) + floor_of(epsilon, unit)

    def defined(self, rows: Array) -> Array:
        """Return the rows, or refuse them if a side has no meaning."""
        if (undefined := np.argwhere(np.isnan(rows[:, 1:]))).size:
            row, side = undefined[0]
            message = f"{(self.statement.left, self.statement.bound)[side].text} is NaN"
            if rows[row, 0]:
                message += f" at {POSITION} = {rows[row, 0]:g}; a given can leave that out"
            raise ValueError(message)
        if self.statement.has_constant and (rows[:, 2] < 0).any():
            raise ValueError(f"{self.statement.bound.text} is negative, so no C can scale it")
        return rows

    def ratios(self, left: Array, right: Array, sign: int) -> Array:
        """Where the left side and a measured right side are both 0, nothing is put to a test."""
        with np.errstate(all="ignore"):
            found = np.where(right < 0, 2 - left / right, left / right)
        if not self.statement.has_constant:
            is_untested = (left == 0) & bool(self.on_the_right)
            found = np.where((right == 0) & ~is_untested, 1 + left, found)
        found = np.where((left == 0) & np.isnan(found), 0 if sign > 0 else INFINITE, found)
        return np.asarray(found.clip(-_LARGEST_RATIO, _LARGEST_RATIO))

    def worst(self, rows: Array, sign: int) -> Array:
        return np.asarray(rows[(sign * self.ratios(rows[:, 1], rows[:, 2], sign)).argmax()])

    def extremes(self, rows: Array) -> Array:
        """Return the rows that decide a single run, for an upper and for a lower bound."""
        return rows if len(rows) < 3 else np.array([self.worst(rows, 1), self.worst(rows, -1)])

    def of_single_runs(self, runs: Sequence[Array], sign: int) -> tuple[Array, Array]:
        """Return each run's ratio, and the row that gives it."""
        rows = np.array([self.worst(run, sign) for run in runs])
        return self.ratios(rows[:, 1], rows[:, 2], sign), rows

    def of_means(self, runs: Sequence[Array], sign: int) -> tuple[Array, Array]:
        """Return a value for each run, whose mean is the ratio of means; and the worst means.

        Their spread is that ratio's, by the delta method. Each half of the runs is read at the
        position that is worst on the other half, as the worst of many noisy means is too bad.
        """
        if len({(len(run), run[-1, 0]) for run in runs}) > 1:
            raise ValueError(
                "the arrays' length differs between runs, so a position has no mean; "
                "pad them, or give every_run, a quantile or a probability"
            )
        table = np.array(runs)
        rows = table[:, 0].copy()
        for half in range(min(len(table), 2)):
            means = table[(1 - half) % len(table) :: 2].mean(axis=0)
            place = (sign * self.ratios(means[:, 1], means[:, 2], sign)).argmax()
            rows[half::2] = table[half::2, place]
        _, left, right = rows.mean(axis=0)
        ratio = self.ratios(left, right, sign)
        spread = rows[:, 1] - left - (left / right if right else 0) * (rows[:, 2] - right)
        shown = self.worst(table.mean(axis=0), sign)
        return ratio + spread / (abs(right) or 1), np.array([shown] * len(rows))


def thinned(rows: Array) -> Array:
    if len(rows) <= MOST_POSITIONS:
        return rows
    count = MOST_POSITIONS // 2
    spaced = np.r_[np.geomspace(1, len(rows), count), np.linspace(1, len(rows), count)]
    return np.asarray(rows[np.unique(spaced.round().astype(int)) - 1])


def _numbers(name: str, value: Any) -> Array:
    array = np.asarray(value)
    if array.ndim > 1 or not array.size or array.dtype.kind not in "biufO" or value is None:
        shown = f"an array of shape {array.shape}" if array.ndim else type(value).__name__
        raise TypeError(f"measure must return one number or a row of them as {name}, got {shown}")
    return array.astype(float)
