"""Repairs: statements near a violated one that survive a check of their own.

The weakest statement that passes would select for the judge's blind spots. So a repair is first
named from the worst cases, and only then checked, on fresh runs and further out.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from greedybounds.analysis import conclusions, proposals
from greedybounds.bounds.language.domain import Domain, Key, conditions_in
from greedybounds.bounds.language.following import MeanTrial, trial_of
from greedybounds.bounds.language.spaces import Range
from greedybounds.bounds.language.statement import CONSTANT, SIGNS
from greedybounds.bounds.language.trial import Trial
from greedybounds.bounds.theorems.theorem import Theorem, compares_means
from greedybounds.bounds.verdict.rules import PASSES
from greedybounds.engine.search.archive import Archive
from greedybounds.engine.search.ledger import CutShort, Ledger, OverBudget
from greedybounds.engine.search.runs import FINAL, Runs
from greedybounds.engine.search.theorems import Plan, check_theorem, described
from greedybounds.engine.search.tuning import TUNING
from greedybounds.results.base import Measured, Profile, setting_text
from greedybounds.results.theorems import Relaxed, Repair, TheoremResult

_BUDGET = 4  # times the check's own runs, and its cost
_SHARE = 0.6  # of what is left, for a check that another must follow
_FEW_RUNS = 3000  # a check that may have no more gets a quarter of the effort, and others half
_ROUNDS = 3  # a repair that is itself violated adds its worst cases to those that name the next
_WORST_SETTINGS = 4  # that a constant is sought among
_KEPT_IF_LEVEL = 0.9  # of its highest ratio, at the end of a range
_TOO_LOOSE = 0.25  # a repair is not offered if it exceeds the worst case by this power


class Repairer:
    """``archive`` is that of the theorem's own check. ``domain_of`` reads a changed theorem."""

    def __init__(
        self, archive: Archive, domain_of: Callable[[Theorem], Domain], scale: float
    ) -> None:
        self.first, self.domain_of, self.scale = archive.runs, domain_of, scale
        self.sweep, self.domain = self.first.sweep, self.first.domain
        spent = self.first.ledger
        self.calls_left, self.cost_left = _BUDGET * spent.calls, _BUDGET * spent.cost
        self.ledgers: list[Ledger] = []  # one for each check
        # A counterexample is shrunk, so a constant is taken from the worst that each check found.
        self.worst = [archive.incumbents()[:_WORST_SETTINGS]]
        self.failures: list[str] = []

    def _next_check(self, share: float) -> tuple[Ledger, str]:
        """Return its share of the budget that is left, and a label for streams of its own."""
        if self.ledgers:
            self.calls_left -= self.ledgers[-1].calls
            self.cost_left -= self.ledgers[-1].cost
        self.ledgers.append(Ledger(share * self.calls_left, share * self.cost_left))
        return self.ledgers[-1], f"repair {len(self.ledgers) - 1} "

    def fill_in(self, theorem: Theorem, result: TheoremResult) -> None:
        """Give a violated theorem's result its repairs, and a loose one's a sharper statement."""
        theorem = replace(theorem, steps=())
        try:
            if result.verdict == "violated":
                for repair in self._repairs(theorem, result):
                    result.repairs.append(repair)
            elif result.verdict in PASSES and result.has_constant:
                result.suggestion = self._sharper(theorem, result)
        except (CutShort, KeyboardInterrupt) as stop:
            self.failures.append("The search for one was cut short.")
            if not isinstance(stop, OverBudget):
                self.sweep.stop(by_the_user=isinstance(stop, KeyboardInterrupt))
        except ValueError as error:
            self.failures.append(f"The search for one stopped: {error}.")
        if result.suggestion:
            result.reason += f" A sharper statement survived a check too: {result.suggestion}."
        if result.verdict == "violated":
            result.repairs.sort(key=lambda repair: repair.verdict != "tight")
            result.repair_runs = sum(ledger.calls for ledger in self.ledgers)
            opening = [] if result.repairs else ["No repair was found."]
            result.repair_note = " ".join([*opening, *self.failures])

    def _sharper(self, theorem: Theorem, result: TheoremResult) -> str:
        """A sharper rate may rest on what was held fixed, so the two are never told apart."""
        statement = proposals.sharper(self.domain.statement, result)
        if statement is None:
            return ""
        # It may fail far out in any variable, so all must be followed beyond their ranges.
        further = [each.variable for each in result.profiles if each.limit != "none"]
        if self._checked(replace(theorem, statement=statement), 1, further).verdict != "tight":
            return ""
        if result.held_fixed:
            return f"{statement}, with {setting_text(result.held_fixed)} held fixed"
        return statement

    def _repairs(self, theorem: Theorem, result: TheoremResult) -> Iterator[Repair]:
        if result.at_counterexample and result.at_counterexample.ratio is None:
            raise ValueError("no constant or formula bounds a ratio that is infinite")
        if isinstance(self.first.trial, MeanTrial):
            raise ValueError("rare runs dominate the mean, so each check of one would take minutes")
        if result.every_run and not self.first.is_noise_free:
            raise ValueError("no sample bounds the worst of all runs, so give a probability")
        return (self._of_a_rate if result.has_constant else self._of_a_constant)(theorem, result)

    def _of_a_rate(self, theorem: Theorem, result: TheoremResult) -> Iterator[Repair]:
        domain, refuted = self.domain_of(theorem), [result]
        condition = proposals.condition(domain, result)
        while len(refuted) <= _ROUNDS and (statement := proposals.formula(domain, refuted)):
            changed, share = replace(theorem, statement=statement), _SHARE if condition else 1
            found = self._checked(changed, share, proposals.blamed(refuted), known=refuted[-1])
            if found.verdict in PASSES and _is_far_looser(found, result):
                self.failures.append(f"{found.reading} was tried, and is far from sharp.")
            elif found.verdict in PASSES:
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
                keys = self.worst[-1] + self.worst[0]
                worst = self._worst_near(_given(theorem, text), keys, 2 * TUNING.first_runs)
                constant, interval = conclusions.constant_at(worst, self.domain.statement.sides[0])
                yield Relaxed(given=text, constant=constant, interval=interval)

    def _worst_near(self, theorem: Theorem, keys: Sequence[Key], count: int) -> Measured:
        """Measure the worst of the allowed settings nearest to these. It is not a full search."""
        domain = self.domain_of(theorem)
        sign = SIGNS[domain.statement.sides[0]]
        trial = trial_of(domain, Trial(domain, compares_means(theorem)), sign)
        runs = Runs(self.sweep, domain, trial, sign, *self._next_check(1), self.first.costs)
        archive = Archive(theorem, runs)
        near = (archive.settings.repaired(key, axis) for key in keys for axis in range(len(key)))
        allowed = list(dict.fromkeys(key for key in near if key is not None)) or keys
        runs.values("search 1", dict.fromkeys(allowed, count // _WORST_SETTINGS))
        key = max(allowed, key=archive.score)
        values = runs.values(FINAL, {key: count})[key]
        ratio = archive.statistic.ratio(values, domain.bound(key))
        return conclusions.measured(domain.setting(key), ratio)

    def _of_a_constant(self, theorem: Theorem, result: TheoremResult) -> Iterator[Repair]:
        """No constant serves if the ratio grows without end, so that is settled first."""
        statement = self.domain.statement
        if len(statement.sides) > 1:
            raise ValueError("a two-sided statement has no least constant, so write it with C")
        if result.at_counterexample and (result.at_counterexample.bound or 0) <= 0:
            raise ValueError("no constant scales a right side that is 0 or less")
        count = min(max(int(self.calls_left) // 16, 2 * TUNING.first_runs), 3 * TUNING.final_runs)
        free = replace(theorem, statement=statement.led_by(CONSTANT))
        rate = proposals.as_a_rate(result)
        if rising := proposals.blamed([rate]):
            if not proposals.grows(self.domain_of(free).statement, rate):
                rate = self._checked(free, _SHARE, rising, known=result)
            if rate.verdict == "violated":
                yield from self._of_a_rate(free, rate)
            if rate.verdict not in PASSES:
                return
        latest = result
        for number in range(1, _ROUNDS + 1):
            so_far = _widened(theorem, self.domain, 2 ** (number - 1))
            worst = self._worst_near(so_far, self.worst[-1], count)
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
        domain, (ledger, label) = self.domain_of(theorem), self._next_check(share)
        plan = Plan(
            scale=self.scale * (0.5 if ledger.most_calls >= _FEW_RUNS else 0.25),
            known=known,
            searches_anyway=True,
            further=further,
            label=label,
            ledger=ledger,
            costs=self.first.costs,
        )
        found = described(theorem, domain)
        archive, *_ = check_theorem(self.sweep, theorem, domain, found, plan)
        self.worst.append(archive.incumbents()[:_WORST_SETTINGS])
        outcome: str = found.verdict
        if found.verdict == "error":
            outcome = f"not testable: {found.reason}"
        elif found.worst is None:
            outcome = "not settled within the budget"
        elif found.verdict in PASSES and not all(_goes_further(found, known, n) for n in further):
            found.verdict, outcome = "inconclusive", "not testable further out"
        if found.verdict not in PASSES:
            tried = f"The condition {added}" if added else found.reading
            self.failures.append(f"{tried} was tried, and is {outcome}.")
        return found


def _is_far_looser(repaired: TheoremResult, original: TheoremResult) -> bool:
    """Tell whether its worst ratio falls steeply in a variable where the original's did not."""
    before = {each.variable: abs(each.slope or 0) for each in original.profiles if not each.held}
    blamed = proposals.blamed([original])
    named = {each.variable for each in repaired.profiles if each.in_formula and _falls(each)}
    return any(
        abs(power) > _TOO_LOOSE + (0 if name in blamed else before.get(name, 0))
        for name, power in conclusions.looseness(repaired).items()
        if name in named
    )


def _falls(profile: Profile) -> bool:
    """A fall that comes only beyond the range may be the search's, which is weaker there."""
    ratios = [point.ratio or 0.0 for point in profile.points if not point.beyond]
    return ratios[-1] < _KEPT_IF_LEVEL * max(ratios)


def _goes_further(found: TheoremResult, known: TheoremResult | None, name: str) -> bool:
    own = [p.points for p in found.profiles if p.variable == name and not p.held]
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
                factor if span.direction < 0 or span.high >= TUNING.small_size else 1
            )
            over[name] = wider.low, wider.high
            limits[name] = "large" if span.direction > 0 else "small"
    return replace(theorem, over=over, limits=limits)


def _repair(found: TheoremResult, **more: Any) -> Repair:
    same = ("formula", "verdict", "has_constant", "constant", "constant_interval", "reason", "runs")
    return Repair(statement=found.reading, **{name: getattr(found, name) for name in same}, **more)
