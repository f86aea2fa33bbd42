"""What a reader must be told beside a theorem's verdict: what was tried, and what was not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from greedybounds.analysis.reasons import missed_share
from greedybounds.bounds.language.sides import MOST_POSITIONS, POSITION
from greedybounds.results.theorems import TheoremResult

CANNOT_FOLLOW = (
    "The measure's draws cannot be followed into their tail, so plain runs were used. It draws in "
    "compiled code, from a generator of its own, or by a method of `rng` that is not covered."
)
FOLLOWING_ASSUMES = (
    "Rare runs were reached by subset simulation, which assumes that commoner runs lead up to them."
)


@dataclass(frozen=True, kw_only=True)
class Coverage:
    """What a search reached."""

    settings: int
    was_exhaustive: bool  # every setting was tried
    left_choices_unjudged: bool  # only the worst choice at each value was followed
    stopped_early: bool  # at a blatant violation in one of several variables
    is_exact: bool  # no run has noise
    ignores_rng: bool  # although the measure takes it
    has_own_noise: bool
    was_followed: bool  # into the tail, by subset simulation
    could_not_be_followed: bool  # although a rare event needed that
    longest_array: int  # 0 if the measure returns plain numbers
    least_bound: float  # if settings with a smaller one were left out
    overflows: bool
    too_costly: Mapping[str, float]  # the value that a variable was not taken to
    failed_beyond: Mapping[str, str]  # the measure's error beyond a variable's range
    instances: int
    failed_instances: int
    lost_in_rounding: int  # settings and instances
    was_careful: bool  # each value was computed exactly, where that could be done
    first_failure: str
    is_rising: bool  # the search still found worse instances at its end
    progress: list[tuple[int, float]]
    # The measure's own sentences: about its runs, and about what else could be searched.
    measures_notes: Sequence[str] = field(default_factory=list)
    measures_limits: Sequence[str] = field(default_factory=list)


def notes(coverage: Coverage) -> list[str]:
    """Return what is said whatever the verdict."""
    found = list(coverage.measures_notes)
    for name, why in coverage.failed_beyond.items():
        found.append(f"The range of {name} could not be extended: {why}")
    for name, value in coverage.too_costly.items():
        found.append(
            f"The search stopped short of {name} = {value:g}, where a run would cost too much."
        )
    if coverage.stopped_early:
        found.append("The search stopped early, so the other profiles may be too low.")
    if coverage.least_bound:
        found.append(
            f"Settings at which the bound is under {coverage.least_bound:.1g} were not tested, as "
            "rounding error alone could break it there."
        )
    if coverage.overflows:
        found.append("Settings at which a side overflows floating point were skipped.")
    if coverage.could_not_be_followed:
        found.append(CANNOT_FOLLOW)
    if coverage.has_own_noise:
        found.append("The measure's randomness is not from `rng`, so the seed does not repeat it.")
    elif coverage.ignores_rng:
        found.append(
            "The measure's runs at a setting are identical, and `rng` is unused, so one run stands "
            "for all. If it should be random, let it take all randomness from `rng`."
        )
    if coverage.failed_instances:
        first = f" The first failed {coverage.first_failure}" if coverage.first_failure else ""
        found.append(
            f"Skipped {coverage.failed_instances:,} instances on which the measure raised or gave "
            f"NaN.{first}"
        )
    if coverage.was_careful:
        found.append(
            "Rounding error affected a first search, so it was repeated in exact arithmetic, as "
            "far as the measure allows that."
        )
    if coverage.lost_in_rounding:
        found.append(
            f"Skipped {coverage.lost_in_rounding:,} points whose value is lost in rounding."
        )
    return found


def not_certified(obstacle: str) -> str:
    cause = f", because of {obstacle}" if obstacle else ""
    return (
        f"It is not certified, as the measure could not be run in exact arithmetic{cause}. The "
        "margin is more than rounding explains."
    )


def limits_of_a_pass(result: TheoremResult, coverage: Coverage) -> list[str]:
    found = []
    if coverage.instances:
        among = f"among {coverage.instances:,} instances"
        found.append(f"No counterexample was found {among}, which is no proof.")
    elif coverage.was_exhaustive and not result.has_constant:
        found.append("Every setting in the ranges was tried.")
    elif coverage.settings > 1 and not result.has_constant:
        found.append(
            f"{coverage.settings:,} settings were tried, and a narrow peak may lie between them."
        )
    if coverage.was_followed:
        found.append(FOLLOWING_ASSUMES)
    if coverage.left_choices_unjudged:
        found.append("At an effort under 1, only the worst of the choices is judged.")
    if coverage.is_rising:
        found.append("The search was still finding worse ones, so try a higher effort.")
    if result.every_run and result.worst and result.worst.streams:
        found.append(missed_share(sum(result.worst.streams.values())))
    return [*found, *coverage.measures_limits]


def compared(result: TheoremResult, coverage: Coverage) -> str:
    """Say whether means or single runs are compared, and at which positions."""
    where = f", at every position {POSITION}" if coverage.longest_array else ""
    if coverage.is_exact:
        return f"the two sides, which are not random{where}"
    if result.every_run:
        which = "every run"
    elif result.quantile:
        which = f"the {result.quantile} quantile of their ratio"
    elif result.probability:
        which = f"a share of runs of at least {result.probability}"
    else:
        if coverage.longest_array > MOST_POSITIONS:
            where = f", at each position {POSITION}, or at about {MOST_POSITIONS} if there are more"
        how = ", each estimated by repeats of subset simulation" if coverage.was_followed else ""
        return f"the means of the two sides over runs{where}{how}"
    if where:
        where += " at once"
    return f"the two sides in single runs{where}, for {which}"
