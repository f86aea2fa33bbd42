"""Bringing points onto the hypotheses, which random ones would seldom or never meet."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from greedybounds.bounds.exact.real import Undefined
from greedybounds.bounds.notation.conditions import variable_in
from greedybounds.bounds.notation.floats import of_symmetric
from greedybounds.bounds.notation.scope import Condition
from greedybounds.bounds.notation.tree import Node, degree
from greedybounds.core.arrays import Array
from greedybounds.engine.formulas.batch import SOLVED, Batch

_MARGIN = 1e-9  # by which a point is put inside an inequality
_NEWTON_STEPS = {True: 7, False: 2}  # with an equality, and with none
_NUDGE = 1e-7
_MOST_EQUATIONS = 24
_WORK_OF_A_STEP = 1e5


def settled(batch: Batch, points: Array, reach: float, rng: np.random.Generator) -> Array:
    points = batch.layout.within(points, reach)
    others = []
    for condition in batch.conditions:
        with suppress(Undefined):  # then no point meets it
            if not _pulled(batch, condition, points, rng) or condition.needs_solving:
                others.append(condition)
    others = [
        each
        for each in others
        if each.sign != "!=" and not (each.left.is_whole and each.right.is_whole)
    ]
    return _solved(batch, others, points, rng) if others and batch.layout.is_free.any() else points


def _own_variable(batch: Batch, side: Node, other: Node) -> str | None:
    name = variable_in(side)
    variable = batch.layout.variables.get(name or "")
    is_plain = variable and not (variable.is_whole or variable.choices or variable.is_simplex)
    return name if is_plain and name not in other.names else None


def _pulled(batch: Batch, condition: Condition, points: Array, rng: np.random.Generator) -> bool:
    """Meet a condition directly, if it bounds one array or its norm. Tell whether it does."""
    layout, count = batch.layout, len(points)
    lesser, greater = condition.matrices or (condition.left, condition.right)
    for side, other, way in ((greater, lesser, 1), (lesser, greater, -1)):
        name = _own_variable(batch, side, other)
        if name is None or condition.sign not in ("<", "<=") or not side.shape:
            continue
        frame = batch.frame(points)
        limit = frame.spread(other, count)[(..., *(None,) * (side.rank - other.rank))]
        excess = np.nan_to_num(way * (frame.spread(side, count) - limit), posinf=0, neginf=0)
        if condition.matrices:
            batch.charge(200 * excess.size)
            excess = _made_positive(excess, rng)
        else:
            excess = np.where(excess > 0, excess, _MARGIN * np.abs(limit))
        layout.put(points, name, limit + way * excess)
        points[:] = layout.shaped(np.nan_to_num(points))
        return True
    if (name := _under_a_norm(batch, condition)) is None:
        return False
    frame, value = batch.frame(points), layout.values(points)[name]
    size, limit = frame.spread(lesser, count), frame.spread(greater, count)
    share = limit[(..., *(None,) * (size.ndim - limit.ndim))] / size
    share = share if condition.sign == "=" else np.where(share < 1, share * (1 - _MARGIN), 1)
    share = np.where(np.isfinite(share) & (share >= 0), share, 1)
    layout.put(points, name, value * share[(..., *(None,) * (value.ndim - share.ndim))])
    return True


def _made_positive(matrices: Array, rng: np.random.Generator) -> Array:
    """A negative eigenvalue is reflected, and often shrunk, as extremes tend to be singular."""
    shrink = 10.0 ** -rng.choice([0, 0, 1, 3, 6], (len(matrices), 1))
    halves = (matrices + np.swapaxes(matrices, -1, -2)) / 2
    return np.asarray(of_symmetric(halves, lambda x: np.where(x < 0, -x * shrink, x)))


def _under_a_norm(batch: Batch, condition: Condition) -> str | None:
    """Return the array whose norm, or that of each of whose rows, stands alone on the left."""
    node = condition.left
    inner = node.args[0] if node.op == "stack" else node
    if not (inner.display and inner.display.plain.startswith("‖")) or condition.sign == "!=":
        return None
    array, *order = inner.display.parts
    if node.op == "stack":
        array = Node("stack", (array, *node.args[1:]), binds=node.binds)
    name = _own_variable(batch, array, condition.right)
    return name if name and not any(degree(each, {name}) for each in order) else None


def _solved(
    batch: Batch, conditions: Sequence[Condition], points: Array, rng: np.random.Generator
) -> Array:
    """Take Newton steps toward each equality, and each inequality that is not met."""
    layout, rows = batch.layout, np.arange(len(points))
    names = {name for each in conditions for name in each.names}
    is_used = np.isin(
        layout.owners, [at for at, name in enumerate(layout.columns) if name in names]
    )
    for _ in range(_NEWTON_STEPS[any(each.needs_solving for each in conditions)]):
        gaps, sizes, is_equality = _gaps(batch, conditions, points[rows])
        is_open = np.where(is_equality, np.abs(gaps) > 0.01 * SOLVED * sizes, gaps > 0)
        kept = is_open.any(axis=1) & np.isfinite(gaps).all(axis=1)
        rows, gaps, sizes, is_open = rows[kept], gaps[kept], sizes[kept], is_open[kept]
        if not rows.size or gaps.shape[1] > _MOST_EQUATIONS:
            break
        here = points[rows]
        ways = _directions(batch, here, is_used, gaps.shape[1], rng)
        nudged = layout.shaped((here + _NUDGE * ways).reshape(-1, layout.width))
        slopes = (
            _gaps(batch, conditions, nudged)[0].reshape(len(ways), *gaps.shape) - gaps
        ) / _NUDGE
        slopes = np.nan_to_num(
            slopes * (is_open | is_equality) / sizes, posinf=0, neginf=0
        ).transpose(1, 2, 0)
        wanted = np.where(is_equality, -gaps / sizes, (-gaps / sizes - _MARGIN) * is_open)
        gram = slopes @ slopes.transpose(0, 2, 1)
        gram += np.eye(gaps.shape[1]) * (
            1e-13 * np.trace(gram, axis1=1, axis2=2)[:, None, None] + 1e-30
        )
        weights = (np.linalg.solve(gram, wanted[..., None]) * slopes).sum(axis=1)
        there = here + np.einsum("pw,wpc->pc", weights, ways)
        # A step past an end goes most of the way there.
        there = np.where(there <= layout.low, layout.low + (here - layout.low) / 20, there)
        there = np.where(there >= layout.high, layout.high - (layout.high - here) / 20, there)
        points[rows] = layout.shaped(np.where(np.isfinite(there), there, here))
        batch.charge(_WORK_OF_A_STEP + 10 * nudged.size)
    return points


def _gaps(
    batch: Batch, conditions: Sequence[Condition], points: Array
) -> tuple[Array, Array, Array]:
    """An inequality between arrays counts by its worst entry."""
    gaps, sizes, kinds = [], [], []
    for condition, (gap, size) in zip(
        conditions, batch.gaps(conditions, batch.frame(points), len(points)), strict=True
    ):
        if condition.sign != "=" and gap.shape[1] > _MOST_EQUATIONS // 3:
            gap, size = gap.max(axis=1, keepdims=True), size.max(axis=1, keepdims=True)
        gaps.append(gap)
        sizes.append(size)
        kinds += [condition.sign == "="] * gap.shape[1]
    return np.hstack(gaps), np.hstack(sizes), np.array(kinds)


def _directions(
    batch: Batch, points: Array, is_used: Any, equations: int, rng: np.random.Generator
) -> Array:
    """Each number moves in proportion to its room, so that one at an end or at 0 stays there."""
    layout = batch.layout
    columns = np.flatnonzero(is_used & layout.is_free)
    room = np.minimum(np.minimum(points - layout.low, layout.high - points), np.abs(points))
    if len(columns) <= equations + 4:
        return np.asarray(np.eye(layout.width)[columns][:, None, :] * room)
    ways = rng.standard_normal((equations + 3, 1, layout.width)) * (is_used & layout.is_free) * room
    ways[0] = np.sign(points) * (is_used & layout.is_free) * room
    return np.asarray(ways)
