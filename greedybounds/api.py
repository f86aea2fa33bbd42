"""The one way in. Python, the command line and pytest all start their work here."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from greedybounds.analysis import drafts
from greedybounds.bounds.bandit.description import WORST, Bandit, setting_of, with_finds
from greedybounds.bounds.bandit.experiment import BanditMeasure
from greedybounds.bounds.bandit.replay import Replay, mistakes_so_far, replay_problem
from greedybounds.bounds.bandit.setting import Setting
from greedybounds.bounds.language.claim import Claim, details_of, grid_points
from greedybounds.bounds.language.domain import Domain, Values
from greedybounds.bounds.language.study import Study
from greedybounds.bounds.statistics.band import Limit, Side
from greedybounds.bounds.theorems.marked import Marked
from greedybounds.bounds.theorems.theorem import (
    Theorem,
    domain_of,
    is_a_formula,
    problem_of,
    validate,
)
from greedybounds.catalog import claims as catalog
from greedybounds.catalog.built_in import Stated, file_of
from greedybounds.catalog.policies import (
    GivenPolicies,
    load_policies,
    load_policy,
    policy_name,
    replay_lineup,
)
from greedybounds.catalog.reproduction import reproduction
from greedybounds.catalog.request import Request as Request
from greedybounds.catalog.request import requested
from greedybounds.core.arrays import generator
from greedybounds.core.policy import PolicyFactory
from greedybounds.engine.claims import check_claims, described
from greedybounds.engine.cost import claims_estimate, require_room, time_estimate
from greedybounds.engine.curves import run_curves, worst_adversary
from greedybounds.engine.finds import find_of
from greedybounds.engine.formulas import check as formulas
from greedybounds.engine.formulas.theorems import check_formula, checked_by_workers
from greedybounds.engine.mishaps import as_error_of
from greedybounds.engine.search import theorems
from greedybounds.engine.search.repairs import Repairer
from greedybounds.engine.search.worst import WorstSetting, worst_setting
from greedybounds.engine.session import Options as Options
from greedybounds.engine.session import session
from greedybounds.engine.studies import run_study
from greedybounds.engine.sweep import Part, RunError
from greedybounds.engine.sweep import Sweep as Sweep
from greedybounds.engine.workers import job_count
from greedybounds.results.base import Checked
from greedybounds.results.provenance import new_report
from greedybounds.results.records import Fit, Report, Result, StudyResult
from greedybounds.results.replay import Replayed
from greedybounds.results.store import report_json, write_files
from greedybounds.results.theorems import TheoremResult

if TYPE_CHECKING:
    from greedybounds.catalog.tables import Data
    from greedybounds.report.simulation import Simulation

Names = str | Sequence[str]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a check. This holds what it had found by then."""

    def __init__(self, report: Report) -> None:
        self.report = report


def check(
    claims: Stated | str | Path | Iterable[Stated | str | Path] = "*",
    *,
    policy: PolicyFactory | str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    max_seconds: float | None = None,
    repair: bool = False,
) -> Report:
    """Check theorems and claims: your own, a draft's, or built-in ones. Nothing is written.

    With ``repair``, a violated theorem also gets statements that survive, and a loose one a sharper
    statement.
    """
    chosen = catalog.resolved(claims, policy)
    with session(Options(seed=seed, jobs=jobs, max_seconds=max_seconds)) as sweep:
        if any(isinstance(item, Theorem) for item in chosen):
            sweep.tell = partial(print, file=sys.stderr)  # a search can take hours
        return check_on(sweep, chosen, repair=repair)


def check_on(
    sweep: Sweep,
    items: Sequence[Stated | Study],
    *,
    profile: str = "quick",
    scale: int = 1,
    baseline: TheoremResult | None = None,
    repair: bool = False,
) -> Report:
    """Check on a sweep that may already hold some of the runs.

    A theorem that ``baseline`` describes starts from the worst settings there.
    """
    chosen = [item for item in items if isinstance(item, Theorem)]
    domains = [None if is_a_formula(each) else _runnable_domain(each, sweep) for each in chosen]
    claims = [catalog.with_policy_loaded(item) for item in items if isinstance(item, Claim)]
    studies = [item for item in items if isinstance(item, Study)]
    results: dict[int, Any] = {}  # by the identity of what was checked

    readable = [each for each in chosen if is_a_formula(each) and not _is_unreadable(each)]
    done_ahead = checked_by_workers(sweep, readable, formulas.Effort(scale, sweep.seed), repair)

    def do_claims(group: list[Claim]) -> None:
        results.update({id(claim): described(claim) for claim in group})
        with as_error_of(*found(group)):
            checked = check_claims(sweep, group, scale=scale)
            results.update(zip(map(id, group), checked, strict=True))
        for claim in group:
            results[id(claim)].notes += sweep.notes(claim.measure)

    def do_theorem(number: int, theorem: Theorem) -> None:
        sweep.stage = number / len(chosen), f"Theorem {number + 1} of {len(chosen)}, {theorem}"
        results[id(theorem)] = describe(theorem)
        if _is_unreadable(theorem):
            return
        with as_error_of(results[id(theorem)]):
            if (domain := domains[number]) is None:
                effort = formulas.Effort(scale, sweep.seed, sweep.deadline)
                result = done_ahead.get(id(theorem)) or check_formula(theorem, effort, repair)
            else:
                result = _check_theorem(sweep, theorem, domain, scale, baseline, repair)
            result.file, result.about = file_of(theorem)
            results[id(theorem)] = result
        results[id(theorem)].notes += sweep.notes()
        drafts.add_places(results[id(theorem)], theorem)

    def do_study(number: int, study: Study) -> None:
        sweep.stage = number / len(studies), f"Study {number + 1} of {len(studies)}, {study.id}"
        results[id(study)] = StudyResult(id=study.id, title=study.title, setting=study.setting)
        with as_error_of(results[id(study)]):
            results[id(study)] = run_study(sweep, study, scale=scale)

    def found(some: Iterable[object]) -> list[Any]:
        return [results[id(item)] for item in some if id(item) in results]

    # Under a time limit, a measure that hangs must not take the time of the others.
    groups: dict[int, list[Claim]] = defaultdict(list)
    for claim in claims:
        measure = getattr(claim, "function", None) or claim.measure
        groups[id(measure) if sweep.deadline else 0].append(claim)
    parts = [Part("", partial(do_claims, group)) for group in groups.values()]
    parts += [Part(f"theorem {n}", partial(do_theorem, n, each)) for n, each in enumerate(chosen)]
    parts += [Part(f"study {n}", partial(do_study, n, each)) for n, each in enumerate(studies)]
    sweep.share(parts)
    report = new_report(found([*claims, *chosen, *studies]), seed=sweep.seed, profile=profile)
    report.reused_runs = sweep.reused
    report.drafts = drafts.counts(each for each in chosen if isinstance(each, Marked))
    report.subject = catalog.subject_of([item for item in items if isinstance(item, Stated)])
    if sweep.was_interrupted:
        raise Interrupted(report)
    return report


def _is_unreadable(theorem: Theorem) -> bool:
    return isinstance(theorem, Marked) and bool(theorem.problem)


def _runnable_domain(theorem: Theorem, sweep: Sweep) -> Domain:
    """Refuse a theorem that cannot be run, before any time is spent on the others."""
    validate(theorem)
    domain = domain_of(theorem, load_policy)
    if isinstance(domain.measure, BanditMeasure):
        for key in domain.examples:
            require_room(domain.measure.bandit(Values(domain, key)), runs=0, jobs=sweep.jobs)
    return domain


def describe(item: Stated) -> Result | TheoremResult:
    """Return the result of something that has not been run."""
    if isinstance(item, Claim):
        return described(item)
    if isinstance(item, Marked) and item.problem:
        return drafts.unreadable(item)
    if is_a_formula(item):
        return formulas.described(item, problem_of(item))
    policy = None if item.policy is None else policy_name(item.policy)
    return theorems.described(item, domain_of(item), policy)


def _check_theorem(
    sweep: Sweep,
    theorem: Theorem,
    domain: Domain,
    scale: int,
    baseline: TheoremResult | None,
    repair: bool,
) -> TheoremResult:
    result = describe(theorem)
    assert isinstance(result, TheoremResult)
    known = baseline if baseline is not None and baseline.states_the_same(result) else None
    plan = theorems.Plan(scale=scale, known=known)
    archives = theorems.check_theorem(sweep, theorem, domain, result, plan)
    if sweep.out_of_time and sweep.stalled():
        cell = sweep.stalled()[-1]
        where = domain.at(cell.setting or ())
        result.reason += f" {where[0].upper()}{where[1:]}, {cell.stalled}."
    result.find = find_of(sweep, domain, result)
    for number, each in enumerate([result, *result.steps]):
        if each.verdict == "violated":
            each.reproduction = reproduction(theorem, domain.of_step(number), each, sweep.seed)
        if each.counterexample:
            at = ", ".join(f"{name}={value!r}" for name, value in each.values_to_repeat().items())
            each.counterexample_command = f"greedybounds.check(theorem.at({at}), seed={sweep.seed})"
    if repair:
        repairer = Repairer(archives[0], partial(domain_of, load_policy=load_policy), scale)
        repairer.fill_in(theorem, result)
    return result


def check_request(request: Request, options: Options) -> Report:
    """Check what a command asks for, resuming if it was stopped, and write the report."""
    from greedybounds.report.write import write_report

    items, loaded = requested(request, options.tell)
    claims = [item for item in items if isinstance(item, Claim)]
    scale = 2 if request.profile == "full" else 1
    with session(options, request, loaded) as sweep:
        stated = (item for item in items if isinstance(item, Stated))
        kinds = Counter("theorem" if isinstance(item, Theorem) else "claim" for item in stated)
        counted = " and ".join(f"{n} {kind}{'' if n == 1 else 's'}" for kind, n in kinds.items())
        options.tell(f"Checking {counted or '0 claims'}, with seed {sweep.seed}.")
        if request.policy and (estimate := claims_estimate(sweep, claims, scale)):
            options.tell(f"{estimate} --max-seconds sets a limit.")
        if request.bandit.get("adversary") == WORST:
            items = [
                _against_the_worst(sweep, i, options) if isinstance(i, Claim) else i for i in items
            ]
        report = check_on(sweep, items, profile=request.profile, scale=scale, repair=request.repair)
        results: list[Checked | StudyResult] = [*report.checked, *report.studies]
        for result in results:
            result.command = request.command(result.id, sweep.seed)
        for item, theorem in zip(items, report.theorems, strict=False):
            if isinstance(item, Marked):
                theorem.command = request.command(
                    f"{item.draft.path}#{item.written.id}", sweep.seed
                )
        for theorem in report.theorems:
            for each in (
                e for e in (theorem, *theorem.steps) if e.counterexample and e.has_measure
            ):
                each.counterexample_command = request.command(
                    theorem.id, sweep.seed, each.values_to_repeat()
                )
        if options.out is not None:
            write_report(report, options.out)
    return report


def _against_the_worst(sweep: Sweep, claim: Claim, options: Options) -> Claim:
    """Choose the adversary at the end of the grid that is nearest to the claim's limit."""
    points = grid_points(catalog.with_policy_loaded(claim))
    setting = points[-1 if claim.limit == "large" else 0].argument
    if details_of(claim).skip or not isinstance(setting, Setting):
        return claim
    try:
        worst, note = worst_adversary(sweep, claim.id, setting, details_of(claim).quantity)
    except RunError as error:
        failed_against = error.cell.argument.adversary
        return catalog.retargeted([claim], adversary=failed_against)[0]
    options.tell(f"{claim.id}: {note}")
    return catalog.retargeted([claim], adversary=worst.adversary)[0]


def simulate(
    bandit: Bandit,
    policies: GivenPolicies = "episodic",
    *,
    runs: int = 16,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
) -> "Simulation":
    """Play one or several policies on a bandit, and return each run's regret and error.

    A policy is a built-in name or ``make(problem, rng)``; a dict gives them names of your own.
    With ``out``, the figure and tables are saved there, and a call that was stopped goes on.
    """
    folder = None if out is None else Path(out)
    options = Options(seed=seed, jobs=jobs, scheduler=scheduler, out=folder)
    return simulate_with(options, bandit, policies, runs)


def simulate_with(
    options: Options, bandit: Bandit, policies: GivenPolicies, runs: int
) -> "Simulation":
    from greedybounds.report.simulation import Simulation

    if not isinstance(bandit, Bandit):
        raise ValueError(f"the first argument must be a Bandit, got {bandit!r}")
    if not isinstance(runs, Integral) or runs < 1:
        raise ValueError(f"runs must be a whole number, 1 or more, got {runs!r}")
    factories = load_policies(policies)
    jobs = min(job_count(options.jobs), runs * len(factories))
    require_room(bandit, runs=runs * len(factories), jobs=jobs)
    # Lazy draws are far quicker for a block policy, but differ from one policy to the next.
    paired = len(factories) > 1 or bandit.contexts is not None
    usual = replace(bandit, **dict.fromkeys(bandit.searched))  # until the search is done
    settings = {name: setting_of(usual, make, paired=paired) for name, make in factories.items()}
    first = next(iter(settings.values()))
    if bandit.warm_start is None and first.warm_start < bandit.papers_warm_start:
        wanted, cut = bandit.papers_warm_start, first.warm_start
        options.tell(f"The paper's warm start is {wanted} rounds here; it is cut to {cut}.")
    request = settings, paired, bandit.adversary == WORST, *bandit.searched
    with session(replace(options, jobs=jobs), *request) as sweep:
        finds = [_searched(sweep, bandit, *each) for each in factories.items() if bandit.searched]
        for name, result in zip(factories, finds, strict=False):
            played = with_finds(bandit, result.instance)
            settings[name] = setting_of(played, factories[name], paired=paired)
        plan = [(setting, runs) for setting in settings.values()]
        if sweep.tell and (estimate := time_estimate(sweep, plan)):
            options.tell(estimate)
        curves = run_curves(sweep, settings, runs, worst=bandit.adversary == WORST)
        for each, result in zip(curves, finds, strict=False):
            words = result.find.words if result.find else {}
            each.notes.extend(f"{heading}: {text}" for heading, text in words.items())
        found = Simulation({each.policy: each for each in curves}, options.seed)
        if options.out is not None:
            found.save(options.out)
        if options.out is not None and finds:
            path, report = (
                options.out / "searched.json",
                new_report(finds, seed=sweep.seed, profile="quick"),
            )
            write_files({path: report_json(report)})
            options.tell(f"To play it again: --{bandit.searched[0]} {path}:{finds[0].id}")
    return found


def _searched(sweep: Sweep, bandit: Bandit, name: str, policy: PolicyFactory) -> TheoremResult:
    """Search for what gives a policy most regret, on runs that serve nothing else."""
    id = re.sub(r"\W+", "-", name).strip("-") or "policy"
    theorem = Theorem(id=id, statement="regret <= C", bandit=bandit, policy=policy)
    sweep.stage = 0, f"Searching against {name}"
    result = _check_theorem(sweep, theorem, domain_of(theorem), 1, None, repair=False)
    sweep.stage = None
    if sweep.was_interrupted:
        raise KeyboardInterrupt
    if not result.instance:
        raise ValueError(f"the search against policy {name} failed: {result.reason}")
    return result


def fit(
    data: "Data | Sequence[Data]",
    *,
    x: Names = (),
    y: Names = (),
    run: Names = (),
    by: Names = (),
    start: float | None = None,
    exponent: float | None = None,
    side: Side = "at-most",
    limit: Limit = "large",
    tolerance: float = 0.1,
    log_power: float = 0.0,
    form: str | None = None,
    theorem: str | None = None,
    increments: bool = False,
    out: str | Path | None = None,
) -> list[Fit]:
    """Find the rate in a DataFrame or in files, and return a fit for each group.

    The arguments are the options of ``greedybounds fit``; each of x, y, run and by takes a column
    or a list. With ``out``, a report with a plot of each fit is written there.
    """
    from greedybounds.analysis.table_fits import Question
    from greedybounds.catalog.tables import fits
    from greedybounds.data.curves import Selection

    x, y, run, by = ([each] if isinstance(each, str) else list(each) for each in (x, y, run, by))
    claim = {"side": side, "limit": limit, "tolerance": tolerance, "log_power": log_power}
    question = Question(
        exponent=exponent, claim=claim, form=form, theorem=theorem, increments=increments
    )
    sources = list(data) if isinstance(data, list | tuple) else [data]
    found = fits(sources, Selection(x, y, run, by, start), question)
    if out is not None:
        write_fits(found, Path(out))
    return found


def write_fits(found: Sequence[Fit], out: Path, command: str = "") -> None:
    from greedybounds.report.write import write_report

    lines = [each.line.model_copy(update={"command": command}) for each in found if each.line]
    judged = [each.theorem for each in found if each.theorem]
    apart = {"line": None, "theorem": None, "command": command}
    rest = [each.model_copy(update=apart) for each in found]
    write_report(Report(claims=lines, theorems=judged, fits=rest), out)


def falsify(
    theorem: Theorem, ceiling: float, *, seed: int, runs: int, seconds: float
) -> WorstSetting:
    """Search an upper bound on a quantile for its worst setting, within a time limit."""
    with session(Options(seed=seed, jobs=1, isolated=True)) as sweep:
        domain = domain_of(theorem, load_policy)
        # A worker starts, and imports what the domain needs, before the clock does.
        sweep.fill({sweep.cell(lambda *_: len(domain.names), None): 1})
        return worst_setting(sweep, theorem, domain, ceiling, runs=runs, seconds=seconds)


def replay(
    options: Options, file: str, label: str, policy: str, runs: int, warm_start: int | None
) -> Replayed:
    """Play a labelled table as a bandit, with ``policy`` beside the baselines."""
    from greedybounds.data import read_table
    from greedybounds.data.dataset import prepare

    policies, table = replay_lineup(policy), read_table(file)
    data = prepare(table, label, generator(options.seed))
    problem = replay_problem(
        dim=data.dim, arms=len(data.classes), rounds=data.rounds, warm_start=warm_start
    )
    plan = Replay(data.contexts, data.labels, data.hindsight_guesses(), problem, policies)
    with session(options) as sweep:
        played = sweep.runs({"replay": sweep.cell(mistakes_so_far, plan, "replay")}, runs)["replay"]
    return Replayed(
        title=f"{table.find(label)} in {Path(table.name).name}",
        problem=problem,
        rows=len(data.labels),
        classes=data.classes,
        notes=data.notes,
        smallest_eigenvalue=data.smallest_eigenvalue(),
        chosen=policy,
        seed=options.seed,
        rounds=plan.recorded_rounds,
        mistakes={name: np.array([run[name] for run in played]) for name in played[0]},
    )
