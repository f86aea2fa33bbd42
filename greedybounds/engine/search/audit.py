"""Computing the points of a verdict again, carefully, to see whether rounding misled it."""

import math
from collections.abc import Sequence
from typing import cast

from greedybounds.analysis.remarks import not_certified
from greedybounds.bounds.language.certifying import (
    EXACT_SIDES,
    MOST_STEPS,
    OBSTACLE,
    STEPS,
    CarefulTrial,
    text_after,
)
from greedybounds.bounds.language.domain import Key
from greedybounds.bounds.language.trial import RATIO
from greedybounds.bounds.verdict.findings import Decision
from greedybounds.engine.cells import Run
from greedybounds.engine.search.ledger import CutShort
from greedybounds.engine.search.side import SideSearch
from greedybounds.results.theorems import TheoremResult

_STEPS_FOR_A_PASS = 200_000  # for all its points, the nearest to the bound first
_AGREEMENT = 0.01  # of two ratios, under a bound with C


class Audit:
    """The careful runs of one side."""

    def __init__(self, search: SideSearch, decision: Decision) -> None:
        self.search, self.runs = search, search.runs
        self.careful: dict[Key, Run] = {}
        trial = CarefulTrial(search.domain, self.runs.trial.compares_means, self.runs.sign)
        is_violated = decision.verdict == "violated"
        trial.most_steps = MOST_STEPS if is_violated else _STEPS_FOR_A_PASS
        run, spent = self.runs.runner(trial), 0.0
        for key in self._keys(decision):
            cell = self.runs.sweep.cell(run, key, "audit", rounded=False, decides=True, setting=key)
            self.runs.sweep.fill({cell: 1})
            if self.runs.sweep.out_of_time:
                raise CutShort
            self.careful[key] = cell.values.get(0, {})
            spent += self.careful[key].get(STEPS, 0)
            if not is_violated and spent > _STEPS_FOR_A_PASS:
                break

    def _keys(self, decision: Decision) -> list[Key]:
        """One point refutes a stated constant, and the profiles that grow refute a bound with C."""
        search = self.search
        own = [
            each
            for each in decision.reasons
            if each.side and each.side.statistic is search.statistic
        ]
        if decision.verdict == "violated":
            points = [point for each in own if each.profile for point in each.profile.points]
            keys = [search.counterexample, search.highest, *(cast(Key, p.key) for p in points)]
        else:
            keys = [key for key, _ in search.recorded]
            keys += [cast(Key, p.key) for each in own if each.side for p in each.side.points]
            keys.sort(key=lambda key: search.archive.score(cast(Key, key)), reverse=True)
        return [key for key in dict.fromkeys(keys) if key is not None and self.runs.is_exact(key)]

    @property
    def was_misled(self) -> bool:
        """Whether the search should be repeated, with every run computed carefully."""
        if self.runs.trial.is_careful:
            return False
        is_exact = any(text_after(EXACT_SIDES, run) for run in self.careful.values())
        if is_exact and self.search.archive.settings.leaves_out_small_bounds:
            return self.search.counterexample is None
        return not all(map(self._agrees, self.careful))

    def _agrees(self, key: Key) -> bool:
        if not self.careful[key]:  # the worker failed, which says nothing about the point
            return True
        if RATIO not in self.careful[key]:
            return False
        statistic, bound = self.search.statistic, self.search.domain.bound(key)
        values, ratio = self.runs.pooled(key), self.careful[key][RATIO]
        if self.search.domain.statement.has_constant:
            rough = min(values[0] / bound, 1e200)
            return math.isclose(rough, ratio, rel_tol=_AGREEMENT, abs_tol=1e-12)
        was_broken = statistic.sign * (values[0] - bound) > statistic.rounding(values, bound)
        return bool(was_broken == (statistic.sign * (ratio - 1) > 0))

    def exact_sides(self, key: Key) -> tuple[str, str] | None:
        left, _, right = text_after(EXACT_SIDES, self.careful.get(key, {})).partition(";")
        return (left, right) if right else None

    def correct_the_record(self) -> None:
        for key, point in self.search.recorded:
            if sides := self.exact_sides(key):
                run = self.careful[key]
                position, point.measured, point.bound = run[self.search.domain.sides.name]
                point.position, point.exact = round(position) or None, sides
                if point.ratio and run[RATIO] > 0:
                    point.ratio = run[RATIO] ** self.runs.sign
                if self.runs.sign > 0 and sides[0] == "inf" != sides[1]:
                    point.ratio = None


def certify(result: TheoremResult, audits: Sequence[Audit]) -> None:
    """A point beyond the ranges may be too large to replay, and is not needed."""
    [audit] = [each for each in audits if each.search.sense == result.counterexample_side]
    search = audit.search
    needed = [search.shown if search.counterexample is None else search.counterexample]
    needed += filter(search.domain.in_range, search.deciding)
    if not all(key in audit.careful for key in needed):
        return  # it rests on random runs
    lacking = [audit.careful[key] for key in needed if not audit.exact_sides(key)]
    result.certified = not lacking
    if lacking:
        result.notes.append(not_certified(text_after(OBSTACLE, lacking[0])))
    else:
        result.reason += " It is certified in exact arithmetic."
