"""What a reader must be told beside a verdict."""

import math

from greedybounds.analysis.conclusions import Doubt, Found
from greedybounds.bounds.bandit.measures import UNCONVERGED, has_stopped_learning
from greedybounds.bounds.language.domain import Domain
from greedybounds.bounds.language.sides import MOST_POSITIONS, POSITION
from greedybounds.bounds.language.spaces import Choices
from greedybounds.bounds.language.trial import POSITIONS
from greedybounds.bounds.statistics.ratios import missed_share
from greedybounds.bounds.theorems.slices import TIME
from greedybounds.bounds.theorems.theorem import Theorem, compares_means
from greedybounds.engine.search.allocator import Allocator
from greedybounds.engine.search.runs import FINAL, Runs
from greedybounds.results.theorems import Measured, TheoremResult, setting_text

_MOST_STEPS = 60  # of the search's progress that are stored
_FAR_ABOVE = 3  # a smooth ratio is not so many times higher between two values of a profile
_AT_A_POLE = 1e-3  # the least share of a value that is put down to rounding there


def on_instances(result: TheoremResult, allocator: Allocator) -> list[Doubt]:
    """Record one side's search, and return what a pass must mention."""
    archive, climbs = allocator.archive, allocator.archive.climbs
    assert climbs is not None
    counts, worst = climbs.counts, archive.incumbents()[0]
    result.instances_tried += counts["tried"]
    if not result.progress:
        sign = archive.statistic.sign
        steps = [(n, (sign * score) ** sign) for n, score in climbs.progress if sign * score > 0]
        result.progress = steps[::-1][:: math.ceil(len(steps) / _MOST_STEPS) or 1][::-1]
    if counts["failed"]:
        result.notes.append(
            f"Skipped {counts['failed']:,} instances on which the measure raised or gave NaN. "
            + (climbs.first_failure and f"The first failed {climbs.first_failure}")
        )
    if counts["fragile"]:
        result.notes.append(
            f"Skipped {counts['fragile']:,} instances whose value changed by much when their "
            "entries were moved in the ninth digit, as rounding error does."
        )
    tried = f"No counterexample was found among {counts['tried']:,} instances, which is no proof."
    doubts = [Doubt(tried, blocks_a_pass=False)]
    if allocator.is_rising:
        result.was_still_rising = True
        rising = "The search was still finding worse ones, so try a higher effort."
        doubts.append(Doubt(rising, blocks_a_pass=False))
    size = abs(archive.runs.pooled(worst)).max(initial=0)
    if result.has_constant and archive.runs.rounding(worst) > _AT_A_POLE * size > 0:
        steep = "The ratio is so steep at the worst instance that it may have no bound near there."
        doubts.append(Doubt(steep, blocks_a_pass=True))
    return doubts


def compared(theorem: Theorem, probability: str, runs: Runs) -> str:
    """Say whether means or single runs are compared, and at which positions."""
    length = max(_lengths(runs), default=0)
    where = f", at every position {POSITION}" * bool(length)
    if all(runs.is_exact(cell.argument) for cell in runs.used):
        return f"the two sides, which are not random{where}"
    if compares_means(theorem):
        if length > MOST_POSITIONS:
            where = f", at each position {POSITION}, or at about {MOST_POSITIONS} if there are more"
        return f"the means of the two sides over runs{where}"
    share = probability or theorem.quantile
    which = "every run" if theorem.every_run else f"a share of runs of at least {share}"
    if theorem.quantile:
        which = f"the {share} quantile of their ratio"
    return f"the two sides in single runs{where and where + ' at once'}, for {which}"


def rare_failures(theorem: Theorem, domain: Domain) -> list[Doubt]:
    probability, rarest = domain.probability, min(map(domain.failure, domain.examples))
    if probability is None or rarest >= probability.least_failure:
        return []
    times = probability.least_failure / max(rarest, 1e-16)
    text = (
        f"No fault was found down to a chance of failure of {probability.least_failure:.2g}, but "
        f"the domain goes down to {f'{rarest:.2g}' if rarest else 'under 1e-16'}, which was not "
        f"tested. That needs an effort of {math.ceil(times * theorem.effort):,}, and at least "
        f"{math.ceil(times):,} times the runs. Or narrow the ranges."
    )
    return [Doubt(text, blocks_a_pass=True)]


def what_could_be_missed(theorem: Theorem, runs: Runs, worst: Measured) -> list[Doubt]:
    """One setting can refute a stated constant, and one run a bound on every run."""
    said, tried = [], sum(runs.pooled(key).size > 0 for key in runs.cells)
    if not (runs.domain.statement.has_constant or runs.domain.forall) and tried > 1:
        said.append(f"{tried:,} settings were tried, and a narrow peak may lie between them.")
    if theorem.every_run and worst.streams:
        said.append(missed_share(sum(worst.streams.values())))
    return [Doubt(text, blocks_a_pass=False) for text in said]


def beside_the_profiles(theorem: Theorem, runs: Runs, found: Found) -> list[Doubt]:
    """With C, only the profiles are judged. Name the growth that they could not show."""
    doubts, worst = [], found.worst
    least = worst.interval[0] if worst.interval else worst.ratio or 0
    for profile in found.profiles:
        name, points = profile.variable, profile.points
        most = max(point.interval[1] if point.interval else point.ratio or 0 for point in points)
        if profile.limit != "none" and least > _FAR_ABOVE * most:
            text = (
                f"The ratio at {setting_text(worst.setting)} is far above the whole profile of "
                f"{name}, so it jumps between that profile's values. If those are of one kind, "
                f"such as the odd ones, derive {name} from a variable that counts them."
            )
            doubts.append(Doubt(text, blocks_a_pass=True))
        if theorem.bandit is None and isinstance(runs.domain.variables[name], Choices):
            text = f"A choice of {name} with a low ratio may grow unseen; fix it to judge it alone."
            doubts.append(Doubt(text, blocks_a_pass=False))
    lengths = _lengths(runs)
    if len(lengths) == 1 and (length := max(lengths)):
        ends = {point.position for profile in found.profiles for point in profile.points}
        text = (
            f"The arrays always have {length:g} entries, so growth in {POSITION} was not judged. "
            "For that, make their length a variable."
        )
        may_rise = runs.domain.sides.has_position and ends == {length}
        doubts.append(Doubt(text, blocks_a_pass=may_rise))
    return doubts


def _lengths(runs: Runs) -> set[float]:
    """Return the lengths of the arrays that were measured, with 0 for plain numbers."""
    return {run.get(POSITIONS, 0) for cell in runs.used for run in cell.first(1)}


def notes(runs: Runs, least_bound: float) -> list[str]:
    done = [run for cell, values in runs.used.items() for run in cell.first(values.size)]
    notes = []
    if min(map(runs.domain.bound, runs.domain.examples)) < least_bound:
        notes.append(
            f"Settings at which the bound is under {least_bound:.1g} were not tested, as rounding "
            "error alone could break it there."
        )
    if stalled := sum(run.get(UNCONVERGED, 0) > 0 for run in done):
        notes.append(f"In {stalled} of {len(done)} runs, an iterative solve did not converge.")
    if runs.has_own_noise:
        notes.append("The measure's randomness is not from `rng`, so the seed does not repeat it.")
    elif all(runs.is_exact(cell.argument) for cell in runs.used) and runs.domain.measure.takes_rng:
        notes.append(
            "The measure's runs at a setting are identical, and `rng` is unused, so one run stands "
            "for all. If it should be random, let it take all randomness from `rng`."
        )
    return notes


def passes_without_learning(theorem: Theorem, runs: Runs, result: TheoremResult) -> bool:
    """At one horizon, a large enough C covers even a policy that never learns."""
    in_time = any(p.variable in (*TIME, "horizon") and p.limit != "none" for p in result.profiles)
    if theorem.policy is None or in_time or result.worst is None or not result.has_constant:
        return False
    if theorem.measure is not None:
        return False
    *_, cell = (cells[FINAL] for cells in runs.cells.values() if FINAL in cells)
    return has_stopped_learning(cell.first(runs.used[cell].size))
