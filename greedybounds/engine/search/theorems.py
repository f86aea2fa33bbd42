"""Checking a theorem: search each side, and let fresh runs decide."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, cast

from greedybounds.analysis import conclusions
from greedybounds.analysis.proofs import conclude_proof
from greedybounds.analysis.remarks import CANNOT_FOLLOW
from greedybounds.bounds.language.certifying import CarefulTrial
from greedybounds.bounds.language.domain import Domain, Key
from greedybounds.bounds.language.following import NOT_FOLLOWED, MeanTrial, TailTrial, trial_of
from greedybounds.bounds.language.statement import SIGNS
from greedybounds.bounds.language.trial import Trial
from greedybounds.bounds.notation.syntax import text_of
from greedybounds.bounds.theorems.theorem import Theorem, compares_means
from greedybounds.bounds.verdict.decide import settle
from greedybounds.bounds.verdict.findings import Decision
from greedybounds.bounds.verdict.heavy_tails import rests_on_rare_runs
from greedybounds.bounds.verdict.rules import PASSES
from greedybounds.engine.search.allocator import SearchSampler
from greedybounds.engine.search.archive import Archive
from greedybounds.engine.search.audit import Audit, certify
from greedybounds.engine.search.costs import Costs
from greedybounds.engine.search.coverage import coverage_of, untested_parts
from greedybounds.engine.search.ledger import CutShort, Ledger, OverBudget, SettingFailed
from greedybounds.engine.search.runs import Runs
from greedybounds.engine.search.side import SideSearch, stored_key
from greedybounds.engine.search.tails import record_tail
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


class Outcome(NamedTuple):
    decision: Decision
    was_misled: bool  # by rounding error. Then the result has not been filled in


def described(theorem: Theorem, domain: Domain, policy: str | None = None) -> TheoremResult:
    """Return the result of a theorem that has not been run."""
    is_always = domain.statement.is_always
    return TheoremResult(
        **conclusions.before_any_check(theorem),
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
        before, blank = ledger.calls, found.model_copy(update={"notes": list(found.notes)})
        searches = _searches(sweep, theorem, own, plan, partial(trial_of, own, trial))
        outcome = _check_statement(searches, found, known, plan.searches_anyway)
        if outcome and outcome.was_misled:
            _overwrite(found, blank)
            careful = partial(CarefulTrial, own, trial.compares_means)
            again = replace(plan, label=f"{plan.label}careful ", costs=None)
            searches = _searches(sweep, theorem, own, again, careful)
            _check_statement(searches, found, known, searches_anyway=True)
        elif outcome and _is_worth_following(searches[0], outcome.decision):
            searches = _follow(sweep, theorem, own, plan, found) or searches
        archives += [search.archive for search in searches]
        found.runs = ledger.calls - before
    result.runs = ledger.calls - at_the_start
    if result.steps:
        conclude_proof(result)
    return archives


def _searches(
    sweep: Sweep, theorem: Theorem, domain: Domain, plan: Plan, trial: Callable[[int], Trial]
) -> list[SideSearch]:
    searches = []
    for sense in domain.statement.sides:
        sign = SIGNS[sense]
        runs = Runs(sweep, domain, trial(sign), sign, plan.ledger, plan.label, plan.costs)
        searches.append(SideSearch(Archive(theorem, runs, plan.further), sense, plan.scale))
    return searches


def _is_worth_following(search: SideSearch, decision: Decision) -> bool:
    """Tell whether subset simulation could settle a mean, at a cost that the effort allows."""
    is_clear = search.domain.statement.is_about_the_mean
    has_rare_runs = decision.verdict == "inconclusive" and any(
        rests_on_rare_runs(each) and (is_clear or not each.quantity) for each in decision.reasons
    )
    if not has_rare_runs or search.runs.has_own_noise:
        return False
    return search.runs.costs.is_light(search.archive.incumbents(), search.archive.theorem.effort)


def _follow(
    sweep: Sweep, theorem: Theorem, domain: Domain, plan: Plan, result: TheoremResult
) -> list[SideSearch]:
    """Check again, with each mean followed into its tail. If that cannot be done, say so."""
    plan = replace(plan, label=f"{plan.label}followed ", costs=None)
    searches = _searches(sweep, theorem, domain, plan, partial(MeanTrial, domain))
    again = result.model_copy(update={"notes": []})
    if result.worst:
        runs, key = searches[0].runs, stored_key(domain, result.worst)
        if not _can_be_followed(runs, key):
            result.notes.append(CANNOT_FOLLOW)
            return []
        if not (result.worst.measured or runs.done("probe", key).any()):
            return []  # even the rarest runs give 0, so there is no tail to follow
    if _check_statement(searches, again, None, True) is None:
        result.notes.append(f"The mean could not be followed into its tail. {again.reason}")
        return []
    _overwrite(result, again)
    return searches


def _overwrite(result: TheoremResult, other: TheoremResult) -> None:
    for name, value in other:
        setattr(result, name, value)


def _can_be_followed(runs: Runs, key: Key) -> bool:
    with suppress(CutShort, SettingFailed):  # the check will meet these again, and report them
        runs.values("probe", {key: 2})
    return not any(NOT_FOLLOWED in run for run in runs.readings("probe", key))


def _check_statement(
    searches: Sequence[SideSearch],
    result: TheoremResult,
    known: TheoremResult | None,
    searches_anyway: bool,
) -> Outcome | None:
    sweep, domain = searches[0].runs.sweep, searches[0].domain
    result.formula, result.held_fixed = domain.statement.latex(), domain.held_fixed()
    try:
        for search in searches:
            search.start(known)
            if known is None or searches_anyway:
                search.search()
            else:
                search.rely_on(known)
            if domain.statement.has_constant and not search.stopped_early:
                search.look_beyond()
        outcome = _decide_and_record(searches, result)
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
        return outcome
    return None


def _decide_and_record(searches: Sequence[SideSearch], result: TheoremResult) -> Outcome:
    first = searches[0]
    untested = list(dict.fromkeys(part for each in searches for part in untested_parts(each)))
    allocators = [search.allocator() for search in searches]
    decision = settle(SearchSampler(allocators, untested, first.wants))
    if decision.verdict != "violated" and any(each.stopped_early for each in searches):
        for search in searches:
            search.resume()
        return _decide_and_record(searches, result)
    has_infinite = any(each.archive.climbs and each.archive.climbs.infinite for each in searches)
    if has_infinite and decision.verdict != "violated":
        allocators = [search.allocator(with_infinite=True) for search in searches]
        decision = settle(SearchSampler(allocators, untested, first.wants))

    found = [
        search.found(decision, side, allocator)
        for search, side, allocator in zip(
            searches, decision.evidence.sides, allocators, strict=True
        )
    ]
    audits = []
    if isinstance(first.runs.trial, TailTrial):
        record_tail(result, searches, found)
    else:
        audits = [Audit(search, decision) for search in searches]
    if any(audit.was_misled for audit in audits):
        return Outcome(decision, was_misled=True)
    for audit in audits:
        audit.correct_the_record()
    conclusions.conclude(result, first.domain.statement, decision, found, coverage_of(searches))
    if result.verdict == "violated" and audits:
        certify(result, audits)
    return Outcome(decision, was_misled=False)
