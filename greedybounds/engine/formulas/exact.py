"""What exact arithmetic says about one point. Each of its numbers is the decimal that is shown."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from greedybounds.bounds.exact.real import NotExact, Real, Undecided, Undefined, decimal, precision
from greedybounds.bounds.exact.sides import Row, Sides, settled
from greedybounds.bounds.notation.evaluation import Frame, TooLarge
from greedybounds.bounds.notation.exactly import Exact
from greedybounds.bounds.notation.scope import Condition
from greedybounds.core.arrays import Array
from greedybounds.engine.formulas import roots
from greedybounds.engine.formulas.batch import Batch
from greedybounds.engine.formulas.layout import symmetric

_BITS = 128


class Judged(NamedTuple):
    outcome: Literal["holds", "broken", "undefined", "outside", "unknown"]
    sizes: dict[str, int]
    values: dict[str, Any]  # as floats
    sides: Sides | None = None
    cause: str = ""  # what was undefined, or could not be computed
    solved: Sequence[str] = ()  # the variables with a number that an equality fixes


class _Outside(Exception):
    """The point does not meet the hypotheses."""


@precision(_BITS)
def judge(batch: Batch, point: Array) -> Judged:
    layout, link = batch.layout, batch.link
    numbers = np.array([decimal(each) for each in point.tolist()], dtype=object)
    solved: list[str] = []

    def frame_at(numbers: Any) -> Frame:
        values, system = layout.values(numbers), Exact()
        for name, variable in layout.variables.items():
            if variable.is_symmetric:
                values[name] = symmetric(values[name])
            if variable.is_simplex:
                values[name] = values[name] / values[name].sum(axis=-1, keepdims=True)
        return Frame(
            system, values | {name: system.array(size) for name, size in layout.sizes.items()}
        )

    def rows() -> list[Row]:
        frame = frame_at(numbers)
        _require([each for each in batch.problem.conditions if not each.needs_solving], frame)
        small, big = frame(link.small).item(), frame(link.big).item()
        if link.has_constant and big < 0:
            raise Undefined("a negative term under the unknown constant")
        return [(0, small, big)]

    def result(outcome: Any, sides: Sides | None = None, cause: str = "") -> Judged:
        floats = np.array([roots.nearest(each) for each in numbers])
        return Judged(outcome, layout.sizes, layout.values(floats), sides, cause, solved)

    try:
        if equalities := [each for each in batch.problem.conditions if each.needs_solving]:
            numbers, columns = roots.on_equalities(layout, equalities, numbers, frame_at)
            solved += dict.fromkeys(list(layout.columns)[layout.owners[at]] for at in columns)
        bits = (_BITS,) if link.is_approximate else None
        sides = settled(rows, 1, link.has_constant, bits)
        if link.has_constant and _is_infinite(*rows()[0][1:]):
            return result("broken", sides._replace(ratio=math.inf))
        if (
            link.sign == "="
            and not sides.is_broken
            and (other := settled(rows, -1, False, bits)).is_broken
        ):
            sides = other._replace(ratio=max(2 - other.ratio, 1 + 1e-15))
        if link.sign == "<" and not sides.is_broken and _are_equal(*rows()[0][1:]):
            sides = sides._replace(is_broken=True)
    except (_Outside, roots.NoRoot):
        return result("outside")
    except Undefined as error:
        return result("undefined", cause=str(error))
    except (NotExact, TooLarge) as error:
        return result("unknown", cause=str(error) or "too large a computation")
    return result("broken" if sides.is_broken and not link.has_constant else "holds", sides)


def _require(conditions: Sequence[Condition], frame: Frame) -> None:
    for condition in conditions:
        try:
            is_met = condition.holds_in(frame)
        except Undefined:
            is_met = False
        if not is_met:
            raise _Outside


def _is_infinite(top: Real, bottom: Real) -> bool:
    return bool(
        (top.is_infinite or (bottom.is_fraction and bottom == 0))
        and not bottom.is_infinite
        and top > 0
    )


def _are_equal(small: Real, big: Real) -> bool:
    try:
        return bool(small == big) and not small.is_infinite
    except Undecided:
        return False
