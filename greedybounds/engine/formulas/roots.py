"""Putting a point exactly on the equalities among the hypotheses.

Linear ones are solved. For any other, one number becomes a ball, across which the gap between the
sides is continuous and changes sign. So the ball holds a point that meets it.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb
from scipy.linalg import qr

from greedybounds.bounds.exact import linalg
from greedybounds.bounds.exact.real import NotExact, Real, Undefined, decimal
from greedybounds.bounds.notation.evaluation import Frame
from greedybounds.bounds.notation.scope import Condition
from greedybounds.bounds.notation.tree import degree
from greedybounds.engine.formulas.layout import Layout

_SECANT_STEPS = 30
_WIDTH = 1e-13  # of the ball, as a share of the number
_MOST_PIVOTS = 4  # that are tried for one equality
_MOST_COLUMNS = 40  # that are considered for the linear ones


class NoRoot(Exception):
    """No point that meets the equalities was found near this one."""


def nearest(number: Real) -> float:
    if number.is_fraction and number.value.height_bits() < 1000:
        return float(Fraction(int(number.value.p), int(number.value.q)))
    return number.nearest_float()


def on_equalities(
    layout: Layout, equalities: Sequence[Condition], numbers: Any, frame_at: Callable[[Any], Frame]
) -> tuple[Any, list[int]]:
    """Return the numbers with a few of them changed, and the columns that now hold a ball."""
    solver = _Solver(layout, frame_at)
    try:
        if not all(map(_is_zero, solver.gaps(equalities, numbers))):
            numbers = solver.solved(equalities, numbers)
    except Undefined:
        raise NoRoot from None
    is_short = [each.is_fraction and each == decimal(nearest(each)) for each in numbers]
    return numbers, [at for at, each in enumerate(is_short) if not each]


def _is_zero(gap: Real) -> bool:
    return gap.is_fraction and not gap


class _Solver:
    def __init__(self, layout: Layout, frame_at: Callable[[Any], Frame]) -> None:
        self.layout, self.frame_at = layout, frame_at

    def gaps(self, equalities: Sequence[Condition], numbers: Any) -> Any:
        frame = self.frame_at(numbers)
        return np.concatenate([np.ravel(frame(each.left - each.right)) for each in equalities])

    def _columns(self, names: set[str] | frozenset[str], numbers: Any) -> list[int]:
        """Return those of these variables that may move, the ones with most room first."""
        layout, floats = self.layout, np.array(list(map(nearest, numbers)))
        room = np.minimum(
            np.minimum(floats - layout.low, layout.high - floats), np.abs(floats) + 1e-9
        )
        own = [
            at
            for name in layout.columns
            if name in names
            for at in range(layout.width)[layout.columns[name]]
        ]
        return sorted(
            (at for at in own if layout.is_free[at] and room[at] > 0), key=lambda at: -room[at]
        )

    def solved(self, equalities: Sequence[Condition], numbers: Any) -> Any:
        movable = [
            name
            for name, each in self.layout.variables.items()
            if not (each.is_simplex or each.is_whole)
        ]
        groups = [set(movable), *({name} for name in movable)]

        def linear_in(names: set[str]) -> list[Condition]:
            return [each for each in equalities if degree(each.left - each.right, names) == 1]

        names = max(groups, key=lambda names: len(linear_in(names)))
        linear = linear_in(names)
        pivots = self._pivots(linear, self._columns(names, numbers)[:_MOST_COLUMNS], numbers)
        if not pivots:
            linear = []
        fixed = set(pivots)  # moving one of these would undo an equality that has been met

        def complete(numbers: Any) -> Any:
            return self._on_linear(linear, pivots, numbers) if linear else numbers

        others = [each for each in equalities if not any(each is own for own in linear)]
        rows = [(each, at) for each in others for at in range(len(self.gaps([each], numbers)))]
        for equality, row in rows:

            def gap(numbers: Any, equality: Condition = equality, row: int = row) -> Real:
                return self.gaps([equality], complete(numbers))[row]  # type: ignore[no-any-return]

            columns = [at for at in self._columns(equality.names, numbers) if at not in fixed]
            used = [
                at
                for at in range(self.layout.width)
                if len(rows) > 1 and _depends(gap, numbers, at)
            ]
            numbers = _on_a_root(
                gap, numbers, [at for at in columns if at in used or len(rows) == 1]
            )
            fixed.update(used)
        return complete(numbers)

    def _slopes(self, linear: Sequence[Condition], columns: Sequence[int], numbers: Any) -> Any:
        start, found = self.gaps(linear, numbers), []
        for at in columns:
            found.append(self.gaps(linear, _with(numbers, at, numbers[at] + 1)) - start)
        return np.array(found, dtype=object).T

    def _pivots(self, linear: Sequence[Condition], columns: list[int], numbers: Any) -> list[int]:
        if not linear or len(columns) < len(self.gaps(linear, numbers)):
            return []
        slopes = np.vectorize(nearest, otypes=[float])(self._slopes(linear, columns, numbers))
        sizes = np.array([abs(nearest(numbers[at])) + 1e-9 for at in columns])
        _, upper, order = qr(np.nan_to_num(slopes * sizes), pivoting=True, mode="economic")
        return [columns[at] for at in order[: len(slopes)]] if np.diag(upper).all() else []

    def _on_linear(self, linear: Sequence[Condition], pivots: Sequence[int], numbers: Any) -> Any:
        found = numbers.copy()
        found[pivots] -= np.asarray(
            linalg.solve(self._slopes(linear, pivots, numbers), self.gaps(linear, numbers))
        )
        return found


def _with(numbers: Any, at: int, value: Real) -> Any:
    found = numbers.copy()
    found[at] = value
    return found


def _depends(gap: Callable[[Any], Real], numbers: Any, at: int) -> bool:
    """A gap that does not depend on a number is no wider when that number is a wide ball."""
    try:
        wide = gap(_with(numbers, at, Real(numbers[at].ball + arb(0, 1))))
    except NotExact:
        return True
    return bool(wide.ball.rad() > gap(numbers).ball.rad())


def _on_a_root(gap: Callable[[Any], Real], numbers: Any, columns: Sequence[int]) -> Any:
    if _is_zero(gap(numbers)):
        return numbers
    if not columns:
        raise NotExact("equalities that share their variables")
    for at in columns[:_MOST_PIVOTS]:
        with suppress(NotExact, ArithmeticError):
            root = _root(lambda x, at=at: gap(_with(numbers, at, x)), nearest(numbers[at]))  # type: ignore[misc]
            if root is not None:
                return _with(numbers, at, root)
    raise NoRoot


def _root(gap: Callable[[Real], Real], start: float) -> Real | None:
    before, x = start, start * (1 + 1e-4) + 1e-12
    earlier = nearest(gap(decimal(before)))
    for _ in range(_SECANT_STEPS):
        value = nearest(gap(decimal(x)))
        if value == earlier or abs(x - before) < 1e-16 * abs(x):
            break
        before, x, earlier = x, x - value * (x - before) / (value - earlier), value
    if _is_zero(gap(short := decimal(float(f"{x:.10g}")))):
        return short
    for width in (_WIDTH, 1000 * _WIDTH):
        low, high = (decimal(x * (1 + way * width)) for way in (-1, 1))
        with suppress(NotExact):
            if gap(low).sign() * gap(high).sign() < 0:
                ball = Real(low.ball.union(high.ball))
                gap(ball)  # this raises at a pole or a jump
                return ball
    return None
