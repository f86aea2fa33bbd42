"""Repairs: statements near a violated one that survive a check of their own.

The weakest statement that passes would select for the judge's blind spots. So a repair is first
named from the worst cases, and only then checked, on fresh runs and further out.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from greedybounds.analysis import conclusions, proposals
from greedybounds.bounds.language.domain import Domain, Key, Values, conditions_in
from greedybounds.bounds.language.spaces import Range
from greedybounds.bounds.language.statement import CONSTANT, SIGNS
from greedybounds.bounds.language.trial import Trial
from greedybounds.bounds.statistics.judge import PASSES
from greedybounds.bounds.theorems.theorem import Theorem, compares_means
from greedybounds.core.arrays import Array
from greedybounds.engine.search.allocator import MAY_COST_2_TO_THE_N
from greedybounds.engine.search.archive import Archive
from greedybounds.engine.search.runs import FINAL, CutShort, OverBudget, Runs
from greedybounds.engine.search.theorems import check_theorem, described
from greedybounds.results.theorems import Measured, Relaxed, Repair, TheoremResult

_BUDGET = 4  # times the check's own runs, and its cost
_SHARE = 0.6  # of what is left, for a check that another must follow
# A repair's effort, beside the first check's: the less, if it may have under so many runs.
_SCALES, _FEW_RUNS = (0.25, 0.5), 3000
_CLIMBS = 60  # about so many, for the instances of forall, share a check's runs
_ROUNDS = 3  # a repair that is itself violated adds its worst cases to those that name the next
_TO_CHOOSE, _TO_MEASURE = 12, 48  # runs, to find the worst of a few settings and then its ratio
_WORST_SETTINGS = 4
# A least constant gets up to so many times those runs, within one such part of the budget.
_MOST_TIMES, _SHARE_TO_MEASURE = 8, 16


def _used(runs: Sequence[Runs]) -> Array:
    """Return the calls of the measure, and their cost. A check's sides share one count of calls."""
    counts = {id(each.counted): sum(each.counted.values()) for each in runs}
    return np.array([sum(counts.values()), sum(each.spent for each in runs)])


class _FreshRuns(Runs):
    """Runs on streams of their own, at the first check's costs, until all have used ``most``."""

    may_skip_the_search = False

    def __init__(
        self, repairer: "Repairer", label: str, most: Array, further: Sequence[str], *given: Any
    ) -> None:
        super().__init__(*given)
        self.label, self.most, self.further = label, most, further
        self.first, self.all = repairer.first, repairer.made
        self._by_memory = self.first._by_memory
        self.most_for_a_climb = (most - _used(self.all))[0] / _CLIMBS
        self.all.append(self)

    def cost(self, key: Key) -> float:
        return self.first.cost(key)

    def _fill(self, stream: str, wanted: Mapping[Key, int]) -> None:
        more = {key: max(count - self.done(stream, key).size, 0) for key, count in wanted.items()}
        chance, keys = self.domain.probability, list(more)
        calls = [chance.runs(Values(self.domain, key)) if chance else 1 for key in keys]
        asked = np.array([calls, list(map(self.cost, keys))]) @ list(more.values())
        if (_used(self.all) + asked > self.most).any():
            raise OverBudget
        super()._fill(stream, wanted)


class Repairer:
    """``archives`` are those of the theorem's own check. ``domain_of`` reads a changed theorem."""

    def __init__(
        self, archives: Sequence[Archive], domain_of: Callable[[Theorem], Domain], scale: float
    ) -> None:
        self.first, self.domain_of, self.scale = archives[0].runs, domain_of, scale
        self.sweep, self.domain = self.first.sweep, self.first.domain
        self.budget = _BUDGET * _used([archive.runs for archive in archives])
        # A counterexample is shrunk, so a constant is taken from the worst that each check found.
        self.worst = [archives[0].incumbents()[:_WORST_SETTINGS]]
        self.made: list[Runs] = []
        self.failures: list[str] = []

    def _fresh(self, share: float, further: Sequence[str] = ()) -> Callable[..., Runs]:
        most = share * self.budget + (1 - share) * _used(self.made)
        return partial(_FreshRuns, self, f"repair {len(self.made)} ", most, further)

    def fill_in(self, theorem: Theorem, result: TheoremResult) -> None:
        """Give a violated theorem's result its repairs, and a note on what else was tried."""
        repairs = self._of_a_rate if result.has_constant else self._of_a_constant
        try:
            if result.at_counterexample and result.at_counterexample.ratio is None:
                raise ValueError("no constant or formula bounds a ratio that is infinite")
            if theorem.every_run and not self.first.is_noise_free:
                raise ValueError("no sample bounds the worst of all runs, so give a probability")
            for repair in repairs(replace(theorem, steps=()), result):
                result.repairs.append(repair)
        except (CutShort, KeyboardInterrupt) as stop:
            self.failures.append("The search for one was cut short.")
            if not isinstance(stop, OverBudget):
                self.sweep.stop(by_the_user=isinstance(stop, KeyboardInterrupt))
        except ValueError as error:
            self.failures.append(f"The search for one stopped: {error}.")
        result.repairs.sort(key=lambda repair: repair.verdict != "tight")
        result.repair_runs = int(_used(self.made)[0])
        result.repair_note = " ".join(
            ["No repair was found."] * (not result.repairs) + self.failures
        )

    def _of_a_rate(self, theorem: Theorem, result: TheoremResult) -> Iterator[Repair]:
        domain, refuted = self.domain_of(theorem), [result]
        condition = proposals.condition(domain, result)
        while len(refuted) <= _ROUNDS and (statement := proposals.formula(domain, refuted)):
            changed, share = replace(theorem, statement=statement), _SHARE if condition else 1
            found = self._checked(changed, share, proposals.blamed(refuted), known=refuted[-1])
            if found.verdict in PASSES:
                yield _repair(found)
            if found.verdict != "violated" or condition or not domain.has_plain_bound:
                break
            refuted.append(found)
        if len(refuted) == 1 and not statement:
            self.failures.append("No simple formula fits the worst cases.")
        with suppress(ValueError):  # the condition may leave no setting
            if condition:
                yield from self._under(theorem, condition)

    def _under(self, theorem: Theorem, condition: proposals.Condition) -> Iterator[Repair]:
        added = condition.texts[0]
        found = self._checked(_given(theorem, added), 1, [condition.growing], added=added)
        if found.verdict in PASSES:
            relaxed = self._relaxed(theorem, condition.texts)
            yield _repair(found, given=[added], relaxed=list(relaxed))

    def _relaxed(self, theorem: Theorem, conditions: Sequence[str]) -> Iterator[Relaxed]:
        for text in conditions:
            with suppress(ValueError, CutShort):  # it may leave no setting, or the budget may end
                worst = self._worst_near(_given(theorem, text), self.worst[-1] + self.worst[0])
                constant, interval = conclusions.constant_at(worst, self.domain.statement.sides[0])
                yield Relaxed(given=text, constant=constant, interval=interval)

    def _worst_near(self, theorem: Theorem, keys: Sequence[Key], times: int = 1) -> Measured:
        """Measure the worst of the allowed settings nearest to these. It is not a full search."""
        domain = self.domain_of(theorem)
        trial, sign = Trial(domain, compares_means(theorem)), SIGNS[domain.statement.sides[0]]
        runs = self._fresh(1)(self.sweep, domain, trial, sign, {})
        archive = Archive(theorem, runs)
        near = (archive.settings.repaired(key, axis) for key in keys for axis in range(len(key)))
        allowed = list(dict.fromkeys(key for key in near if key is not None)) or keys
        runs.values("search 1", dict.fromkeys(allowed, _TO_CHOOSE * times))
        key = max(allowed, key=archive.score)
        values = runs.values(FINAL, {key: _TO_MEASURE * times})[key]
        ratio = archive.statistic.ratio(values, domain.bound(key))
        return conclusions.measured(domain.setting(key), ratio)

    def _of_a_constant(self, theorem: Theorem, result: TheoremResult) -> Iterator[Repair]:
        """No constant serves if the ratio grows without end, so that is settled first."""
        statement = self.domain.statement
        if len(statement.sides) > 1:
            raise ValueError("a two-sided statement has no least constant, so write it with C")
        if result.at_counterexample and (result.at_counterexample.bound or 0) <= 0:
            raise ValueError("no constant scales a right side that is 0 or less")
        free = replace(theorem, statement=statement.led_by(CONSTANT))
        rate = proposals.as_a_rate(result)
        if rising := proposals.blamed([rate]):
            if not proposals.grows(self.domain_of(free).statement, rate):
                rate = self._checked(free, _SHARE, rising, known=result)
            if rate.verdict == "violated":
                yield from self._of_a_rate(free, rate)
            if rate.verdict not in PASSES:
                return
        latest, times = result, int(self.budget[0]) // (_SHARE_TO_MEASURE * _TO_MEASURE)
        for number in range(1, _ROUNDS + 1):
            so_far = _widened(theorem, self.domain, 2 ** (number - 1))
            worst = self._worst_near(so_far, self.worst[-1], min(times, _MOST_TIMES) or 1)
            least = proposals.least_constant(self.domain, worst)
            changed = _widened(replace(theorem, statement=least), self.domain, 2**number)
            latest = self._checked(changed, 1, [], known=latest if self.domain.forall else None)
            if latest.verdict in PASSES:
                yield _repair(latest)
            if latest.verdict != "violated":
                return

    def _checked(
        self,
        theorem: Theorem,
        share: float,
        further: Sequence[str],
        known: TheoremResult | None = None,
        added: str = "",
    ) -> TheoremResult:
        """A pass must leave the ranges of ``further``, or reach as far as ``known`` did."""
        domain, left = self.domain_of(theorem), share * (self.budget - _used(self.made))[0]
        found, scale = described(theorem, domain), self.scale * _SCALES[int(left >= _FEW_RUNS)]
        check = partial(check_theorem, self.sweep, theorem, domain, found)
        archive, *_ = check(scale=scale, known=known, new_runs=self._fresh(share, further))
        self.worst.append(archive.incumbents()[:_WORST_SETTINGS])
        outcome: str = found.verdict if found.worst else "not settled within the budget"
        outcome = f"not testable: {found.reason}" if found.verdict == "error" else outcome
        if found.verdict in PASSES and not all(_goes_further(found, known, n) for n in further):
            found.verdict, outcome = "inconclusive", "not testable further out"
        if found.verdict not in PASSES:
            tried = f"The condition {added}" if added else found.reading
            self.failures.append(f"{tried} was tried, and is {outcome}.")
        return found


def _goes_further(found: TheoremResult, known: TheoremResult | None, name: str) -> bool:
    own = [p.points for p in found.profiles if p.variable == name]
    if known is None:
        return all(points[-1].beyond for points in own)
    return max(map(len, own)) >= max(len(p.points) for p in known.profiles if p.variable == name)


def _given(theorem: Theorem, condition: str) -> Theorem:
    return replace(theorem, given=[*conditions_in(theorem.given), condition])


def _widened(theorem: Theorem, domain: Domain, factor: float) -> Theorem:
    """A stated constant is tested only within the ranges, so those must go further."""
    over, limits = dict(theorem.over), dict(theorem.limits)
    for name, span in domain.variables.items():
        if isinstance(span, Range) and span.direction and not span.listed:
            wider = span.widened(
                factor if span.direction < 0 or span.high >= MAY_COST_2_TO_THE_N else 1
            )
            over[name] = wider.low, wider.high
            limits[name] = "large" if span.direction > 0 else "small"
    return replace(theorem, over=over, limits=limits)


def _repair(found: TheoremResult, **more: Any) -> Repair:
    same = ("formula", "verdict", "has_constant", "constant", "constant_interval", "reason", "runs")
    return Repair(statement=found.reading, **{name: getattr(found, name) for name in same}, **more)
