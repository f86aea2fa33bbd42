"""With an unknown constant: the worst ratio as the variables are let ever further out."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from greedybounds.engine.formulas.batch import NO_VALUE, Batch
from greedybounds.engine.formulas.climb import Climbed
from greedybounds.engine.formulas.exact import Judged
from greedybounds.engine.formulas.search import Search
from greedybounds.engine.formulas.sizes import Sizes, are_allowed, choices_of, ladder

_STEPS = {True: 12, False: 20}  # with sizes, and with none
_WORK = 2.5e7  # of one climb
_SPACING = 1.9  # sizes that are closer than this factor show no trend
_LEAST_RISE = 5e-4  # of a score; a climb's own shortfall may be as large
_SLOWING = 0.9
_STEPS_AHEAD = 4  # as far as a rise that does not slow down is trusted
_MOST_VALUELESS = 0.005  # the share of a climb's first points
_RIVALS = 2  # choices of sizes that go on from one step to the next


class Step(NamedTuple):
    reach: int  # sizes go this far past their least value, and other numbers to its square
    worst: Judged


def steps_outward(search: Search) -> list[Step]:
    """It ends early if the next sizes would cost too much, or floats begin to give no value."""
    problem, names, found = search.problem, search.sizes, list[Step]()
    ladders = {name: ladder(problem.scope.variables[name]) for name in names}
    mixed = choices_of(problem, names, search.effort, search.rng)
    if not mixed:
        return []
    leaders: list[Sizes] = []
    for reach in (2**step for step in range(1, _STEPS[bool(names)] + 1)):
        top = {
            name: _furthest(problem.scope.variables[name].high.value, own, reach)
            for name, own in ladders.items()
        }
        near = [each for each in mixed if all(each[name] <= top[name] for name in names)]
        wanted = [top, *leaders, *near[:2], *near[-1:]]
        wanted += [each | {name: top[name]} for each in (*leaders[:1], *near[:1]) for name in names]
        choices = [
            each
            for at, each in enumerate(wanted)
            if each not in wanted[:at] and are_allowed(problem, each)
        ]
        climbs = [search.climb(each, float(reach**2), _WORK * search.effort) for each in choices]
        ranked = sorted(filter(None, climbs), key=lambda each: -each[1].scores[0])
        # Sizes that stay behind would make a growing ratio look level.
        furthest = {
            name: max((batch.layout.sizes[name] for batch, _ in ranked), default=0)
            for name in names
        }
        if any(furthest[name] < each[name] for each in choices for name in names):
            break
        if any(_loses_values(*each) for each in ranked):  # and so would lost values
            break
        if not ranked or ranked[0][1].scores[0] <= NO_VALUE:
            continue
        (batch, best), leaders = ranked[0], [each.layout.sizes for each, _ in ranked[:_RIVALS]]
        rivals = [search.plain_version(batch, best.points[0], best.scores[0] - 1e-3)]
        if found:
            rivals += [found[-1].worst, *_nearer_home(search, found[-1].worst, reach**2)]
        if judged := [each for each in rivals if each and each.sides]:
            found.append(Step(reach, max(judged, key=ratio_of)))
    return found


def _loses_values(batch: Batch, climbed: Climbed) -> bool:
    lost = ~batch.layout.is_on_a_face(climbed.valueless)
    return bool(lost.sum() > _MOST_VALUELESS * climbed.inside)


def _nearer_home(search: Search, last: Judged, reach: float) -> Iterator[Judged]:
    """Near 0, floats lose a difference while the ratio still grows. Exact numbers do not."""
    batch = Batch(search.problem, search.link, last.sizes)
    layout = batch.layout
    if layout.width:
        offsets = np.concatenate([each.ravel() for each in last.values.values()]) - layout.home
        point = layout.home + np.where(np.abs(offsets) < 0.1, offsets / 4, offsets)
        yield search.judge(batch, layout.within(point[None], reach)[0])


def _furthest(high: float, sizes: list[int], reach: int) -> int:
    return int(min(max(sizes[0] - 1, 0) + reach, sizes[-1] if math.isfinite(high) else math.inf))


class Rise(NamedTuple):
    """The best score still rises at the largest value that was tried of a size."""

    name: str
    size: int
    last_step: float
    limit: float  # where it is heading; infinite if it does not slow down


def rise_at_the_end(search: Search) -> Rise | None:
    """Extrapolate the last three sizes by Aitken's method."""
    for name, scores in search.found.by_size.items():
        sizes = sorted(scores)[-3:]
        is_unbounded = math.isinf(search.problem.scope.variables[name].high.value)
        if not (is_unbounded and len(sizes) == 3 and 0 < _SPACING * sizes[0] <= sizes[1]):
            continue
        if not math.isclose(sizes[1] / sizes[0], sizes[2] / sizes[1], rel_tol=0.1):
            continue
        first, second = np.diff([scores[size] for size in sizes]).tolist()
        if min(first, second) > _LEAST_RISE and scores[sizes[-1]] == max(scores.values()):
            rest = second**2 / (first - second) if second < _SLOWING * first else math.inf
            return Rise(name, sizes[-1], second, scores[sizes[-1]] + rest)
    return None


def may_break_further_out(search: Search) -> Rise | None:
    """A bound that is sharp in the limit heads for a score of 0, and not clearly past it."""
    rise = rise_at_the_end(search)
    if rise is None or search.link.has_constant:
        return None
    within_reach = search.found.closest_score + _STEPS_AHEAD * rise.last_step
    return rise if min(rise.limit, within_reach) > rise.last_step / 4 else None


def ratio_of(judged: Judged) -> float:
    return max(judged.sides.ratio, 0.0) if judged.sides else 0.0
