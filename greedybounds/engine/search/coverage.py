"""What a search did and did not reach, as facts for the verdict and for its record."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from greedybounds.analysis.remarks import Coverage
from greedybounds.bounds.language.certifying import MAY_BE_ROUNDING, CarefulTrial
from greedybounds.bounds.language.claim import VALUE
from greedybounds.bounds.language.domain import Domain, Key, Values
from greedybounds.bounds.language.following import NOT_FOLLOWED, PLAIN_FROM, MeanTrial, TailTrial
from greedybounds.bounds.language.trial import DREW_NOTHING, POSITIONS, Trial
from greedybounds.bounds.rare.estimates import LEAST_ALLOWED
from greedybounds.bounds.verdict.evidence import Gap, Untested
from greedybounds.engine.cells import Run
from greedybounds.engine.instances.landscape import Landscape, quietly
from greedybounds.engine.search.runs import Runs
from greedybounds.engine.search.side import SideSearch
from greedybounds.engine.search.tuning import TUNING

_STEEP = 1e-4  # the share of a value that moves with the tenth digit of its instance, near a pole


def untested_parts(search: SideSearch) -> list[Untested]:
    """Return what the runs cannot test, however they come out."""
    runs, domain, theorem = search.runs, search.domain, search.archive.theorem
    found, worst = [], search.archive.incumbents()[0]
    if isinstance(runs.trial, TailTrial):
        rarest, reach = min(map(domain.failure, domain.examples)), LEAST_ALLOWED
        # With stated constants, the interval of each chance shows how far plain runs reach.
        if domain.statement.has_constant and _were_not_followed(runs):
            reach = runs.trial.reach_of_plain_runs
        if rarest < reach:
            found.append(Untested(Gap.SMALL_PROBABILITY, (reach, rarest, theorem.effort)))
    if any(MAY_BE_ROUNDING in run for run in runs.lost.values()):
        found.append(Untested(Gap.ROUNDING))
    if not domain.statement.has_constant:
        return found
    lengths = _lengths(runs)
    if len(lengths) == 1 and domain.sides.has_position and _worst_position(runs, worst) in lengths:
        found.append(Untested(Gap.FIXED_LENGTH, tuple(lengths)))
    if domain.forall and runs.is_exact(worst) and _is_steep(runs, worst):
        found.append(Untested(Gap.STEEP_INSTANCE))
    if theorem.policy is not None:
        growing = [domain.names[line.axis] for line in search.archive.lines if line.direction]
        if why := domain.measure.why_a_pass_is_empty(partial(_plain_runs, runs, worst), growing):
            found.append(Untested(Gap.VACUOUS, (why,)))
    return found


def _plain_runs(runs: Runs, key: Key) -> list[Run]:
    """Draw many, as on a profile's few runs a policy that never learns can look as if it did."""
    run = runs.runner(Trial(runs.domain, compares_means=False))
    cell = runs.sweep.cell(run, key, "learning", rounded=False, decides=True, setting=key)
    [done] = runs.sweep.runs({runs.domain.at(key): cell}, TUNING.final_runs).values()
    runs.ledger.add(cell, calls=len(done), cost=0)
    return done


def _steepness(domain: Domain, sign: int, key: Key, rng: np.random.Generator) -> float:
    landscape = Landscape(domain, key)
    with quietly():
        landscape.enter(landscape.numbers(landscape.own))
        step = CarefulTrial(domain, False, sign).roughness(landscape.values, rng, 1e-9).change
    return step * landscape.bound if math.isfinite(step) else 0.0


def _is_steep(runs: Runs, key: Key) -> bool:
    probe = partial(_steepness, runs.domain, runs.sign)
    cell = runs.sweep.cell(probe, key, "steepness", decides=True, setting=key)
    runs.sweep.fill({cell: 1})
    return any(run[VALUE] > _STEEP * abs(runs.pooled(key)[0]) > 0 for run in cell.first(1))


def _lengths(runs: Runs) -> set[float]:
    """Return the lengths of the arrays that were measured, with 0 for plain numbers."""
    return {run.get(POSITIONS, 0) for run in runs.all_readings()}


def _worst_position(runs: Runs, key: Key) -> float:
    _, rows = runs.sides(
        key, {hex(cell.stream): len(cell.values) for cell in runs.cells[key].values()}
    )
    return 0 if rows is None else float(rows[0, 0])


def _were_not_followed(runs: Runs) -> bool:
    return any(NOT_FOLLOWED in run and DREW_NOTHING not in run for run in runs.all_readings())


def _were_followed(runs: Runs) -> bool:
    if isinstance(runs.trial, TailTrial):
        rarest = min(map(runs.domain.failure, runs.tried()))
        return rarest < PLAIN_FROM and not any(NOT_FOLLOWED in run for run in runs.all_readings())
    return isinstance(runs.trial, MeanTrial)


def coverage_of(searches: Sequence[SideSearch]) -> Coverage:
    first, archives = searches[0], [search.archive for search in searches]
    runs, domain = first.runs, first.domain
    tried, bounds = runs.tried(), list(map(domain.bound, domain.examples))
    climbs = [archive.climbs for archive in archives if archive.climbs]
    least_bound = first.archive.settings.least_bound
    overflowed = [key for key in runs.overflowed if domain.in_range(key)]
    overflows = bool(overflowed) or math.inf in bounds
    has_gaps = overflows or min(bounds) < least_bound
    is_searched = not first.archive.theorem.forall  # which cannot be combined with "any"
    return Coverage(
        settings=len(tried),
        was_exhaustive=all(s.first_search.was_exhaustive for s in searches) and not has_gaps,
        left_choices_unjudged=first.first_search.left_choices_unjudged,
        stopped_early=any(s.stopped_early and len(s.archive.settings.ranges) > 1 for s in searches),
        is_exact=all(map(runs.is_exact, tried)),
        ignores_rng=domain.measure.takes_rng and all(map(runs.is_exact, tried)),
        has_own_noise=runs.has_own_noise,
        was_followed=_were_followed(runs),
        could_not_be_followed=_were_not_followed(runs),
        longest_array=int(max(_lengths(runs), default=0)),
        least_bound=least_bound if min(bounds) < least_bound else 0,
        overflows=overflows,
        too_costly={k: v for each in archives for k, v in each.too_costly_values().items()},
        failed_beyond={k: v for each in archives for k, v in each.failed_beyond.items()},
        instances=sum(each.tally.tried for each in climbs),
        failed_instances=sum(each.tally.failed for each in climbs),
        lost_in_rounding=len(runs.lost) + sum(each.tally.fragile for each in climbs),
        was_careful=runs.trial.is_careful,
        first_failure=next((each.first_failure for each in climbs if each.first_failure), ""),
        is_rising=any(search.first_search.is_rising for search in searches),
        progress=climbs[0].ratio_progress() if climbs else [],
        measures_notes=domain.measure.notes(runs.all_readings()),
        measures_limits=domain.measure.untried(Values(domain, tried[0])) if is_searched else [],
    )
