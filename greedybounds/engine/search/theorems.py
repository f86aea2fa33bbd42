"""Checking a theorem: search each side, and let fresh runs decide."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from greedybounds.analysis import conclusions
from greedybounds.analysis.proofs import conclude_proof
from greedybounds.bounds.bandit.measures import STOPPED_LEARNING
from greedybounds.bounds.language.domain import Domain, Values
from greedybounds.bounds.language.grammar import text_of
from greedybounds.bounds.language.statement import SIGNS
from greedybounds.bounds.language.trial import Trial
from greedybounds.bounds.statistics.judge import PASSES
from greedybounds.bounds.theorems.theorem import Theorem, compares_means
from greedybounds.engine.cells import Cell
from greedybounds.engine.search import remarks
from greedybounds.engine.search.archive import Archive
from greedybounds.engine.search.ends import ends_left_open
from greedybounds.engine.search.forecast import Forecast
from greedybounds.engine.search.runs import CutShort, OverBudget, Runs, SettingFailed
from greedybounds.engine.search.side import Side
from greedybounds.engine.sweep import Sweep
from greedybounds.results.theorems import TheoremResult


def described(theorem: Theorem, domain: Domain, policy: str | None = None) -> TheoremResult:
    """Return the result of a theorem that has not been run."""
    same = ("id", "source", "title", "finding", "reconstructed", "quantile", "every_run")
    return TheoremResult(
        **{name: getattr(theorem, name) for name in same},
        verdict="inconclusive",
        expected=cast(Any, theorem.expected),
        statement=" ".join(theorem.statement.split()),
        reading=str(domain.statement),
        quantity=domain.statement.quantity,
        has_constant=domain.statement.has_constant,
        domain=str(domain),
        policy=policy,
        probability="" if domain.probability is None else text_of(domain.probability.formula.tree),
    )


def check_theorem(
    sweep: Sweep,
    theorem: Theorem,
    domain: Domain,
    result: TheoremResult,
    *,
    scale: float = 1,
    known: TheoremResult | None = None,
    new_runs: Callable[..., Runs] = Runs,
) -> list[Archive]:
    """Fill in ``result``. With ``known``, start from its worst settings."""
    trial, counted = Trial(domain, compares_means(theorem)), dict[Cell, int]()
    checked, made = [(domain, result, known)], list[Archive]()
    for number in range(1, len(domain.proof)):
        step = described(theorem, domain.of_step(number), result.policy)
        step.id, step.statement = f"{theorem.id}/step-{number}", theorem.steps[number - 1]
        step.expected, step.title, step.finding = list(PASSES), "", ""  # type: ignore[arg-type]
        step.repair_note = "For a repair, check this step as a theorem of its own."
        same = (old for old in (known.steps if known else ()) if old.states_the_same(step))
        checked.append((domain.of_step(number), step, next(same, None)))
        result.steps.append(step)
    for own, found, before in checked:
        earlier = sum(counted.values())
        runs = {s: new_runs(sweep, own, trial, SIGNS[s], counted) for s in own.statement.sides}
        sides = [Side(theorem, runs[s], s, scale) for s in runs]
        made += [side.archive for side in sides]
        if before is None and new_runs is Runs and sweep.tell:
            sweep.watch = Forecast(sweep, found.id, sides[0].runs, theorem.effort * scale)
        try:
            _check_statement(theorem, sides, found, before)
        finally:
            found.runs, sweep.watch = sum(counted.values()) - earlier, None
    result.runs = sum(counted.values())
    if result.steps:
        conclude_proof(result)
    return made


def _check_statement(
    theorem: Theorem, sides: Sequence[Side], result: TheoremResult, known: TheoremResult | None
) -> None:
    runs = sides[0].runs
    sweep, domain, statement = runs.sweep, runs.domain, runs.domain.statement
    result.formula, result.held_fixed = statement.latex(), domain.held_fixed()
    try:
        found = [side.settled(known) for side in sides]
    except (CutShort, KeyboardInterrupt) as stop:
        if not isinstance(stop, OverBudget):
            sweep.stop(by_the_user=isinstance(stop, KeyboardInterrupt))
        conclusions.cut_short(result, list(filter(None, (side.so_far() for side in sides))))
        return
    except ValueError as error:
        declined = isinstance(error, SettingFailed) and error.declined and theorem.bandit
        result.verdict = "skipped" if declined else "error"
        result.reason = f"{'The policy declined it' if declined else result.id}, {error}"
        return

    result.notes += [note for side in sides for note in side.allocator.notes]
    result.notes += remarks.notes(runs, sides[0].archive.settings.least_bound)
    if known is not None:
        result.notes.append("The baseline's worst settings were measured again, as a start.")
    result.compares = remarks.compared(theorem, result.probability, runs)
    doubts = ends_left_open(theorem, domain, found) + remarks.rare_failures(theorem, domain)
    for side in sides if domain.forall else ():
        doubts += remarks.on_instances(result, side.allocator)
    for each in found if statement.has_constant else ():
        doubts += remarks.beside_the_profiles(theorem, runs, each)
    doubts += remarks.what_could_be_missed(theorem, runs, found[0].worst)
    if not theorem.forall:  # which cannot be combined with "any"
        untried = domain.measure.untried(Values(domain, domain.examples[0]))
        doubts += [conclusions.Doubt(text, blocks_a_pass=False) for text in untried]
    conclusions.conclude(result, statement, found, doubts)
    if result.verdict in PASSES and remarks.passes_without_learning(theorem, runs, result):
        result.verdict = "inconclusive"
        result.reason = f"{STOPPED_LEARNING} A range of T would settle it."
