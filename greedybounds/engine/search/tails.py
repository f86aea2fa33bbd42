"""What the record of a theorem with a probability says about the tail at its worst setting."""

import math
from collections.abc import Sequence

import numpy as np

from greedybounds.analysis.conclusions import Found
from greedybounds.bounds.language.domain import Key, Values
from greedybounds.bounds.language.following import FAILING, TAIL, Portrait, chances_to
from greedybounds.bounds.language.statement import CONSTANT
from greedybounds.bounds.language.trial import CALLS
from greedybounds.bounds.statistics.chances import Chances
from greedybounds.bounds.statistics.intervals import Mean
from greedybounds.engine.search.ledger import CutShort
from greedybounds.engine.search.side import SideSearch
from greedybounds.engine.search.tuning import TUNING
from greedybounds.results.theorems import Tail, TheoremResult

_REPEATS = 8  # the fewest for the chance that is reported. A portrait has from half as many


def record_tail(
    result: TheoremResult, searches: Sequence[SideSearch], found: Sequence[Found]
) -> None:
    def gravity(place: int) -> tuple[bool, float]:
        return found[place].counterexample is not None, found[place].worst.ratio or math.inf

    place = max(range(len(searches)), key=gravity)
    search = searches[place]
    if search.runs.is_exact(search.shown):
        return
    if not result.has_constant:
        chances = _chances(search)
        result.failure_probability, result.failure_interval = chances.estimate, chances.interval()
    result.tail = _portrait(search, found[place].worst.ratio if result.has_constant else 1.0)


def _chances(search: SideSearch) -> Chances:
    """The setting was chosen for its high estimate, which more repeats dilute."""
    fresh, key = search.fresh, search.shown
    wanted = TUNING.final_runs * min(fresh.effort, 1) / math.sqrt(fresh.point(key).cost)
    fresh.reserve(key, max(round(wanted), _REPEATS))
    fresh.measure([key])
    chances = fresh.point(key).chances
    assert chances is not None
    return chances


def _portrait(search: SideSearch, constant: float | None) -> Tail | None:
    runs, key, domain = search.runs, search.shown, search.domain
    if not constant:
        return None
    count = round(_REPEATS * np.clip(search.fresh.effort, 0.5, 1))
    run, stream = runs.runner(Portrait(domain, runs.sign)), f"{runs.label}tail {domain.sides.name}"
    cell = runs.sweep.cell(run, key, stream, rounded=False, decides=True, setting=key)
    runs.sweep.fill({cell: count})
    if runs.sweep.out_of_time:
        raise CutShort
    repeats = [each for each in cell.first(count) if TAIL in each]
    if len(repeats) < count:  # the verdict stands without a picture
        return None
    runs.ledger.add(cell, int(sum(each[CALLS] for each in repeats)), 0)
    allowed = domain.tested_failure(key)
    means = map(Mean.of, zip(*(each[TAIL] for each in repeats), strict=False))
    points = [
        (chance, each.mean, *(each.interval or (each.mean, each.mean)))
        for chance, each in zip(chances_to(allowed), means, strict=False)
    ]
    failing = [each[FAILING] for each in repeats if FAILING in each]
    return Tail(
        allowed=allowed,
        side=search.sense,
        points=points,
        claimed=[(chance, ratio * constant**runs.sign) for chance, ratio in _claimed(search, key)],
        failing_run=failing[0] if failing and not domain.statement.has_constant else [],
    )


def _claimed(search: SideSearch, key: Key) -> list[tuple[float, float]]:
    """Return the bound at other chances of failure, over the bound at this setting.

    That needs a variable, such as delta, that sets the chance and leaves the measure alone.
    """
    domain, probability = search.domain, search.domain.probability
    assert probability is not None
    found = {domain.tested_failure(key): 1.0}
    free = probability.formula.names & {*domain.names} - domain.measure.reads(domain.names)
    if len(free) == 1 and domain.has_plain_bound and not domain.measure.reads(domain.derived):
        [name] = free
        rarest = chances_to(domain.failure(key))[-1]
        for factor in np.geomspace(1e-12, 1e12, 481):
            values = Values(domain, key)
            values[name], values[CONSTANT] = values[name] * factor, 1.0
            try:
                chance, bound = probability.failure(values), domain.statement.bound(values)
            except ValueError:
                continue
            if rarest <= chance <= 0.5:
                found[chance] = bound / domain.bound(key)
    ordered = sorted(found.items())
    return sorted({*ordered[:: math.ceil(len(ordered) / 24)], ordered[-1]})
