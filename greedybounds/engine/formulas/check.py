"""From the search of each link to its verdict and its record."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from greedybounds.analysis import conclusions, formulas
from greedybounds.bounds.notation.problem import Link, Problem
from greedybounds.bounds.statistics.ratios import Statistic
from greedybounds.bounds.theorems.theorem import Theorem
from greedybounds.bounds.verdict.decide import decide
from greedybounds.bounds.verdict.evidence import (
    Evidence,
    Gap,
    Point,
    Profile,
    Side,
    Support,
    Untested,
)
from greedybounds.bounds.verdict.findings import Decision
from greedybounds.bounds.verdict.rules import PASSES
from greedybounds.engine.formulas.exact import Judged
from greedybounds.engine.formulas.growth import Step, may_break_further_out, ratio_of, steps_outward
from greedybounds.engine.formulas.search import STAGES, Findings, Search
from greedybounds.results.base import Measured, Value
from greedybounds.results.theorems import TheoremResult

_EXACT = Statistic(sign=1, is_careful=True)
_SUPPORT = Support(are_events=False)
_INFINITE = 1e200  # exact ratios are cut off here
_SLOWING = 0.99
_FURTHER_OUT = 3  # a ratio so many times the last of its profile leaves the growth open
_MOST_VALUELESS = 0.9  # the share of points with no value in floats that a pass allows


class Effort(NamedTuple):
    scale: float
    seed: int
    deadline: float | None = None


def described(theorem: Theorem, problem: Problem) -> TheoremResult:
    """Return the result of a statement that has not been searched."""
    return TheoremResult(
        **conclusions.before_any_check(theorem),
        reading=problem.statement.reading,
        formula=problem.statement.formula,
        domain=str(problem),
        has_measure=False,
        has_constant=any(link.has_constant for link in problem.statement.links),
    )


def check_problem(problem: Problem, result: TheoremResult, effort: Effort) -> None:
    """Fill in the result. Each link of a chain is a step, and the gravest speaks for the chain."""
    own, checked = problem.statement.links, []
    for number, link in enumerate([*own, *problem.steps]):
        step = result.model_copy(deep=True, update={"has_constant": link.has_constant, "steps": []})
        check_link(problem, link, step, effort, number)
        checked.append((link, step))
    gravest = min((step for _, step in checked[: len(own)]), key=formulas.gravity)
    for name, value in gravest.model_copy(deep=True):
        setattr(result, name, value)
    for number, (link, step) in enumerate(checked if own[1:] else checked[1:], 1):
        step.id, step.statement = f"{result.id}/step-{number}", " ".join(link.written)
        step.reading, step.formula = link.reading, link.formula
        step.expected, step.title, step.finding = cast(Any, list(PASSES)), "", ""
        result.steps.append(step)
    result.instances_tried = sum(step.instances_tried for _, step in checked)
    if result.steps:
        formulas.conclude_chain(result, is_a_chain=bool(own[1:]))


def check_link(
    problem: Problem, link: Link, result: TheoremResult, effort: Effort, number: int = 0
) -> None:
    search = Search(
        problem, link, effort.scale, np.random.default_rng([effort.seed, number]), effort.deadline
    )
    with np.errstate(all="ignore"):
        found = search.run()
        steps = steps_outward(search) if link.has_constant and not found.broken else []
    worst = found.broken or (steps[-1].worst if steps else found.closest)
    worst = worst if worst and worst.sides else None
    points = [_point(step.reach, step.worst) for step in steps] or (
        [_point(0, worst)] if worst else []
    )
    if not points and found.closest and not link.has_constant:
        points = [_estimated(found.closest_score)]  # exact arithmetic cannot do this formula
    profile = Profile(
        variable=formulas.REACH,
        direction=1,
        x=[step.reach for step in steps],
        can_go_further=_is_slowing(steps),
        points=points,
    )
    side = Side(
        statistic=_EXACT,
        has_unknown_c=link.has_constant,
        points=points,
        support=_SUPPORT,
        profiles=[profile] if steps else [],
        up_to_logs=link.up_to_logs,
    )
    untested = [Untested(Gap.VACUOUS, (text,)) for text in _gaps(found, steps, bool(points))]
    if not found.broken and (rise := may_break_further_out(search)):
        untested.append(Untested(Gap.VACUOUS, (formulas.closing_in(rise.name, rise.size),)))
    decision = decide(Evidence(sides=[side] if points else [], untested=untested))
    _record(result, link, decision, found, worst, steps)


def _point(key: int, judged: Judged) -> Point:
    """The ratio is above 1 exactly where the link is broken, even by a tie in a strict one."""
    ratio = max(ratio_of(judged), 1 + 1e-12) if judged.outcome == "broken" else ratio_of(judged)
    values = np.array([math.inf if ratio >= _INFINITE else ratio])
    return Point(key=key, setting={formulas.REACH: key}, values=values, bound=1.0, is_exact=True)


def _estimated(score: float) -> Point:
    values = np.array([max((1 + score) / (1 - score), 0)])
    return Point(key=0, setting={}, values=values, bound=1.0, is_exact=True)


def _gaps(found: Findings, steps: Sequence[Step], has_points: bool) -> Iterator[str]:
    """Say what stands in the way of a pass."""
    if found.was_cut_short:
        yield "Cut short, with no verdict. More time would settle it."
    elif not found.is_any_inside:
        yield formulas.TOO_LARGE if found.is_too_large and not found.points else formulas.EMPTY
    elif found.undefined:
        yield formulas.undefined(_place(found.undefined), found.undefined.cause)
    elif found.doubted:
        yield formulas.doubted(_place(found.doubted), found.doubted.cause)
    elif not has_points or found.valueless > _MOST_VALUELESS * found.inside > 0:
        yield formulas.VALUELESS
    elif (
        steps
        and found.closest
        and ratio_of(found.closest) > _FURTHER_OUT * ratio_of(steps[-1].worst)
        and not _is_growing(steps)
    ):
        yield formulas.higher_further_out(ratio_of(found.closest), _place(found.closest))


def _is_growing(steps: Sequence[Step]) -> bool:
    """Then the rules on growth speak, and a higher ratio further out tells nothing new."""
    return ratio_of(steps[-1].worst) > 2 * ratio_of(steps[len(steps) // 2].worst)


def _is_slowing(steps: Sequence[Step]) -> bool:
    """A log rises by as much at each step. What rises by ever less may have a limit."""
    rises = np.diff([ratio_of(step.worst) for step in steps[-4:]])
    return len(rises) < 3 or bool(rises[-1] < _SLOWING * rises[0])


def _number(value: Any) -> int | float:
    return int(value) if value == int(value) and abs(value) < 1e15 else float(value)


def _scalars(judged: Judged) -> dict[str, Value]:
    return {
        name: _number(value)
        for name, value in (judged.sizes | judged.values).items()
        if np.ndim(value) == 0
    }


def _place(judged: Judged) -> str:
    arrays = {
        name: value.tolist()
        for name, value in judged.values.items()
        if value.ndim > 0 and value.size < 10
    }
    return ", ".join(f"{name} = {value}" for name, value in (_scalars(judged) | arrays).items())


def _measured(judged: Judged, link: Link, **more: Value) -> Measured:
    sides = judged.sides
    assert sides is not None
    way = -1 if link.is_reversed else 1
    first, second = (
        each if math.isfinite(each) else None for each in (sides.left, sides.right)[::way]
    )
    return Measured(
        setting={**more, **_scalars(judged)},
        instance={name: value.tolist() for name, value in judged.values.items() if value.ndim},
        ratio=None if sides.ratio >= _INFINITE else ratio_of(judged),
        runs=1,
        measured=first,
        bound=second,
        exact=(sides.texts[1], sides.texts[0]) if link.is_reversed else sides.texts,
    )


def _record(
    result: TheoremResult,
    link: Link,
    decision: Decision,
    found: Findings,
    worst: Judged | None,
    steps: Sequence[Step],
) -> None:
    conclusions.record_verdict(result, decision)
    result.quantity, result.instances_tried = link.quantity, found.points
    sense = "lower" if link.is_reversed else "upper"
    if worst:
        result.worst = _measured(worst, link)
        result.constant, _ = conclusions.constant_at(result.worst, sense)
    if steps:
        [side] = decision.evidence.sides
        along = [_measured(step.worst, link, **{formulas.REACH: step.reach}) for step in steps]
        result.profiles = [
            conclusions.profile(side, side.profiles[0], "upper", along, decision.findings)
        ]
    if result.verdict == "violated" and worst:
        result.at_counterexample, result.counterexample = result.worst, _scalars(worst)
        result.certified = True
        if worst.solved:
            result.notes.append(formulas.solved(worst.solved))
        if found.undefined:
            result.notes.append(formulas.undefined(_place(found.undefined), found.undefined.cause))
    reach = float(steps[-1].reach ** 2) if steps else STAGES[-1][0]
    tried = formulas.Tried(
        found.points,
        found.largest or {},
        reach,
        found.has_skipped_a_face,
        found.valueless / max(found.inside, 1),
    )
    result.reason = formulas.reason(result, link, decision, tried)
