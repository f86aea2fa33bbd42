"""Checking a theorem: search each side, and let fresh runs decide."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from greedybounds.analysis import conclusions
from greedybounds.analysis.proofs import conclude_proof
from greedybounds.bounds.language.domain import Domain
from greedybounds.bounds.language.grammar import text_of
from greedybounds.bounds.language.statement import SIGNS
from greedybounds.bounds.language.trial import Trial
from greedybounds.bounds.statistics.intervals import probability_interval
from greedybounds.bounds.theorems.theorem import Theorem, compares_means
from greedybounds.bounds.verdict.decide import settle
from greedybounds.bounds.verdict.rules import PASSES
from greedybounds.engine.search.allocator import SearchSampler
from greedybounds.engine.search.archive import Archive
from greedybounds.engine.search.costs import Costs
from greedybounds.engine.search.coverage import coverage_of, failure_count, untested_parts
from greedybounds.engine.search.ledger import CutShort, Ledger, OverBudget, SettingFailed
from greedybounds.engine.search.runs import Runs
from greedybounds.engine.search.side import SideSearch
from greedybounds.engine.sweep import Sweep
from greedybounds.results.theorems import TheoremResult


@dataclass(frozen=True, kw_only=True)
class Plan:
    """How a theorem is checked. The fields after ``known`` serve the check of a repair."""

    scale: float = 1  # multiplies the effort
    known: TheoremResult | None = None  # whose worst settings the check starts from
    searches_anyway: bool = False  # although those are known
    further: Collection[str] = ()  # the variables whose ranges a pass must leave
    label: str = ""  # gives it random streams of its own
    ledger: Ledger = field(default_factory=Ledger)
    costs: Costs | None = None


def described(theorem: Theorem, domain: Domain, policy: str | None = None) -> TheoremResult:
    """Return the result of a theorem that has not been run."""
    same = ("id", "source", "title", "finding", "reconstructed")
    is_always = domain.statement.is_always
    return TheoremResult(
        **{name: getattr(theorem, name) for name in same},
        verdict="inconclusive",
        expected=cast(Any, theorem.expected),
        statement=" ".join(theorem.statement.split()),
        reading=str(domain.statement),
        quantity=domain.statement.quantity,
        quantile=None if is_always else theorem.quantile,
        every_run=theorem.every_run or is_always,
        has_constant=domain.statement.has_constant,
        domain=str(domain),
        policy=policy,
        probability="" if domain.probability is None else text_of(domain.probability.formula.tree),
    )


def check_theorem(
    sweep: Sweep, theorem: Theorem, domain: Domain, result: TheoremResult, plan: Plan
) -> list[Archive]:
    """Fill in ``result``, with the steps of its proof. Return the archives, its own first."""
    trial, ledger = Trial(domain, compares_means(theorem)), plan.ledger
    statements = [(domain, result, plan.known)]
    for number, text in enumerate(theorem.steps, 1):
        step = described(theorem, domain.of_step(number), result.policy)
        step.id, step.statement = f"{theorem.id}/step-{number}", text
        step.expected, step.title, step.finding = cast(Any, list(PASSES)), "", ""
        step.repair_note = "For a repair, check this step as a theorem of its own."
        known_steps = plan.known.steps if plan.known else []
        known = next(filter(step.states_the_same, known_steps), None)
        statements.append((domain.of_step(number), step, known))
        result.steps.append(step)

    archives, at_the_start = [], ledger.calls
    for own, found, known in statements:
        searches, before = [], ledger.calls
        for sense in own.statement.sides:
            runs = Runs(sweep, own, trial, SIGNS[sense], ledger, plan.label, plan.costs)
            searches.append(SideSearch(Archive(theorem, runs, plan.further), sense, plan.scale))
        archives += [search.archive for search in searches]
        _check_statement(searches, found, known, plan.searches_anyway)
        found.runs = ledger.calls - before
    result.runs = ledger.calls - at_the_start
    if result.steps:
        conclude_proof(result)
    return archives


def _check_statement(
    searches: Sequence[SideSearch],
    result: TheoremResult,
    known: TheoremResult | None,
    searches_anyway: bool,
) -> None:
    sweep, domain = searches[0].runs.sweep, searches[0].domain
    result.formula, result.held_fixed = domain.statement.latex(), domain.held_fixed()
    try:
        for search in searches:
            search.start(known)
            # A changed measure may have quite another worst instance, so those are searched anyway.
            if known is None or domain.forall or searches_anyway:
                search.search()
            if domain.statement.has_constant and not search.stopped_early:
                search.look_beyond()
        _decide_and_record(searches, result)
    except (CutShort, KeyboardInterrupt) as stop:
        if not isinstance(stop, OverBudget):
            sweep.stop(by_the_user=isinstance(stop, KeyboardInterrupt))
        conclusions.cut_short(result, list(filter(None, (each.so_far() for each in searches))))
    except ValueError as error:
        if (
            isinstance(error, SettingFailed)
            and error.declined
            and searches[0].archive.theorem.bandit
        ):
            result.verdict, result.reason = "skipped", f"The policy declined it, {error}"
        else:
            result.verdict, result.reason = "error", f"{result.id}, {error}"
    else:
        if known is not None:
            result.notes.append("The baseline's worst settings were measured again, as a start.")


def _decide_and_record(searches: Sequence[SideSearch], result: TheoremResult) -> None:
    first = searches[0]
    untested = list(dict.fromkeys(part for each in searches for part in untested_parts(each)))
    allocators = [search.allocator() for search in searches]
    decision = settle(SearchSampler(allocators, untested))
    if decision.verdict != "violated" and any(each.stopped_early for each in searches):
        for search in searches:
            search.resume()
        _decide_and_record(searches, result)
        return
    has_infinite = any(each.archive.climbs and each.archive.climbs.infinite for each in searches)
    if has_infinite and decision.verdict != "violated":
        allocators = [search.allocator(with_infinite=True) for search in searches]
        decision = settle(SearchSampler(allocators, untested))

    found = [
        search.found(decision, side, allocator)
        for search, side, allocator in zip(
            searches, decision.evidence.sides, allocators, strict=True
        )
    ]
    if result.probability and not (result.has_constant or result.every_run):
        failures, calls = max(map(failure_count, searches), key=lambda n: n[0] / n[1])
        result.failure_probability = failures / calls
        result.failure_interval = probability_interval(failures, calls)
    conclusions.conclude(result, first.domain.statement, decision, found, coverage_of(searches))
