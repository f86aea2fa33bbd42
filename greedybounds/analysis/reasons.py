"""A finding in words. Claims, theorems and fits all explain their verdicts with these."""

import math
from collections.abc import Callable

from greedybounds.bounds.language.sides import POSITION
from greedybounds.bounds.rare.estimates import LEAST_ALLOWED
from greedybounds.bounds.statistics.band import axis_symbol, rate_text
from greedybounds.bounds.verdict.constants import ratio_at
from greedybounds.bounds.verdict.evidence import Gap, Point, Profile, Untested
from greedybounds.bounds.verdict.findings import Finding
from greedybounds.bounds.verdict.rules import Rule
from greedybounds.bounds.verdict.trends import FEWEST_POINTS, Trend
from greedybounds.results.base import setting_text

_WORTH_NAMING = 0.05  # a pass names the likeliest forbidden rate, from this chance on
_FURTHER = "A range that goes further toward the limit would settle it."


def in_words(finding: Finding) -> str:
    return _WORDS[finding.rule](finding)


def missed_share(runs: int) -> str:
    """Say how rare a failure must be for so many runs to miss it 1 time in 20."""
    percent = float(f"{100 * (1 - 0.05 ** (1 / runs)):.2g}")
    return f"{runs} runs can miss a failure that occurs in under {percent:g}% of runs."


def margin_left(margin: float) -> str:
    """Say how far above a stated constant the ratio may still lie, if noise leaves room."""
    if margin <= 0:
        return ""
    return f"The noise leaves room for an excess of up to {float(f'{100 * margin:.2g}'):g}%."


def _at(point: Point | None) -> str:
    return f" at {setting_text(dict(point.setting))}" if point and point.setting else ""


def _line(finding: Finding) -> tuple[Profile, Trend]:
    assert finding.profile is not None
    assert finding.trend is not None
    return finding.profile, finding.trend


def _moves(finding: Finding) -> str:
    return "falls" if finding.side and finding.side.statistic.sign < 0 else "grows"


def _rival(finding: Finding) -> str:
    profile, trend = _line(finding)
    power, log_power = (trend.sign * each for each in trend.growth.rival)
    exponent = round(profile.direction * power, 2)
    limit = "large" if profile.direction > 0 else "small"
    text = rate_text(exponent, log_power, limit, profile.axis or profile.variable)  # type: ignore[arg-type]
    return f"{text} behind a lower-order term" if trend.growth.rival_has_lower_term else text


def _ratio(finding: Finding) -> str:
    assert finding.side is not None
    assert finding.point is not None
    ratio = ratio_at(finding.side, finding.point)
    low, value, high = (math.exp(min(log, 700)) for log in (ratio.low, ratio.log, ratio.high))
    ends = f" [{low:.4g}, {high:.4g}]" if low < high else ""
    return f"{value:.6g}{ends}{_at(finding.point)}"


def _too_close(finding: Finding) -> str:
    return (
        f"It is not settled: the ratio to the stated bound is {_ratio(finding)}. More runs may "
        "settle it."
    )


def _within(finding: Finding) -> str:
    holds = f"The stated constant holds: at its closest, the ratio to it is {_ratio(finding)}."
    return f"{holds} {margin_left(finding.margin)}".strip()


def _zeros(finding: Finding) -> str:
    if finding.side and finding.side.statistic.sign < 0:
        where = _at(finding.point)
        return f"The measurement is 0 or less{where}, which may be noise or rounding error."
    assert finding.profile is not None
    pairs = zip(finding.profile.x, finding.profile.points, strict=True)
    with_events = [x for x, point in pairs if (point.values > 0).any()]
    where = (
        f" beyond {axis_symbol(finding.profile.variable)} = {with_events[-1]:g}"
        if with_events
        else ""
    )
    return (
        f"No event was drawn{where}, and the runs are too few to test so small a bound. Only far "
        "more runs would settle it."
    )


def _too_few_points(finding: Finding) -> str:
    if finding.profile is None:
        return "No range has an open end, and no single setting refutes a bound with C."
    return f"A slope needs {FEWEST_POINTS} points above zero. Add points."


def _only_beyond(finding: Finding) -> str:
    profile, _ = _line(finding)
    end = profile.part_in_range.points[-1].setting[profile.variable]
    return (
        f"The ratio {_moves(finding)} only beyond the stated range, past {profile.variable} = "
        f"{end:g}. If the statement and the measure are meant to hold "
        "there, widen the range. If not, end it with given."
    )


def _may_grow(finding: Finding) -> str:
    _, trend = _line(finding)
    if finding.side and finding.side.up_to_logs:
        return f"The points do not tell log factors, which are permitted, from a power. {_FURTHER}"
    if trend.is_steep:
        return f"The ratio to the claim still {_moves(finding)}, but may level off. {_FURTHER}"
    return (
        f"The points also fit a ratio that {_moves(finding)} like {_rival(finding)}, which is "
        f"forbidden. {_FURTHER}"
    )


def _still_rising(finding: Finding) -> str:
    _, trend = _line(finding)
    low, high = trend.rise(trend.flattest)
    if trend.is_steep or high <= trend.tolerance:
        return f"The ratio to the claim still {_moves(finding)} at the last points. {_FURTHER}"
    opening = "The slope's interval reaches past the tolerance."
    room = trend.tolerance - (low + high) / 2
    if trend.curve.effects is None:
        return f"{opening} Repeated runs or a wider range would settle it."
    if room < (high - low) / 20:
        return f"{opening} The slope is on that edge, so only a wider range would settle it."
    times = math.ceil(2 * ((high - low) / 2 / room) ** 2)
    return f"{opening} About {times} times the runs, or a wider range, would settle it."


def _other_end(finding: Finding) -> str:
    profile, _ = _line(finding)
    name = profile.variable
    end = profile.points[-1].setting[name]
    nears_a_pole = profile.x[-1] != end  # then x is the distance to that
    remedy = "vary the distance to its limit" if nears_a_pole else "make that the open end"
    return (
        f"The ratio still rises toward {name} = {end:g}, which is not "
        f"the open end of its range. If the statement is meant to go on past there, {remedy}. If "
        "not, name the open end in limits."
    )


def _bounded(finding: Finding) -> str:
    _, trend = _line(finding)
    if not finding.is_tight:
        shape = "does not fall" if _moves(finding) == "falls" else "does not grow"
        text = f"The ratio to the claim {shape} toward the limit."
    elif trend.stretch_to_show(is_bounded=True) is trend.whole:
        text = "The ratio to the claim is flat."
    else:
        text = "The ratio to the claim levels off."
    if finding.side and finding.side.up_to_logs and not finding.is_tight:
        return "The ratio to the claim moves by no more than log factors."
    if trend.chance > _WORTH_NAMING:
        rival = f"A ratio that {_moves(finding)} like {_rival(finding)}"
        text += f" {rival} is less likely, at {trend.chance:.0%}."
    return text


def _heavy_tail(finding: Finding) -> str:
    tail = finding.tail
    assert tail is not None
    mean = f"the mean of {finding.quantity}" if finding.quantity else "the mean"
    if finding.point and finding.point.is_unsettled:
        return (
            f"The mean does not settle{_at(finding.point)}: ever rarer runs go on adding to it, "
            "as far as they were followed. It may be infinite."
        )
    if finding.point and finding.point.is_repeated:
        return (
            f"Rare runs dominate the mean{_at(finding.point)}, and its estimates by subset "
            "simulation differ too widely. A higher effort may settle it."
        )
    if not tail.share:
        seen = f"All {tail.runs:,} runs are equal{_at(finding.point)}"
    else:
        seen = f"One of {tail.runs:,} runs makes up {tail.share:.0%} of {mean}{_at(finding.point)}"
    text = (
        f"{seen}, so {mean} may rest on runs too rare to have been drawn. Many more runs would "
        "settle it, if the mean exists. A quantile needs fewer."
    )
    if finding.quantity:
        text += (
            f" Say which mean is meant: write E[{finding.quantity}] within the formula, or E[ ] "
            "around the whole left side."
        )
    return text


def _untested(untested: Untested) -> str:
    match untested:
        case Untested(Gap.CUT_SHORT, (done, wanted)):
            return f"Cut short, after {done} of {wanted} runs. More time would settle it."
        case Untested(Gap.SMALL_PROBABILITY, (tested, rarest, effort)):
            lowest = f"{rarest:.2g}" if rarest else "under 1e-300"
            remedy = "Narrow the ranges."
            if tested > LEAST_ALLOWED:
                remedy = (
                    f"That needs an effort of {tested / max(rarest, LEAST_ALLOWED) * effort:.2g}."
                )
            return (
                f"No fault was found down to a chance of failure of {tested:.2g}, but the domain "
                f"goes down to {lowest}, which was not tested. {remedy}"
            )
        case Untested(Gap.FIXED_LENGTH, (length,)):
            return (
                f"The arrays always have {length:g} entries, so growth in {POSITION} was not "
                "judged. For that, make their length a variable."
            )
        case Untested(Gap.STEEP_INSTANCE):
            return (
                "The ratio is so steep at the worst instance that it may have no bound near there."
            )
        case Untested(Gap.ROUNDING):
            return (
                "The bound fails at some points by a margin that rounding could explain, and the "
                "measure could not be run in exact arithmetic to tell."
            )
        case Untested(Gap.CONTRADICTION, (exponent, slope)):
            return (
                f"The claim contradicts itself: its exponent is {exponent:zg}, but its rate has a "
                f"slope of {slope:z.3g} on this grid, without any log factor. Correct one of them."
            )
    [measures_own_words] = untested.details
    return str(measures_own_words)


_WORDS: dict[Rule, Callable[[Finding], str]] = {
    Rule.EXCEEDS: lambda f: f"The stated constant does not hold: the ratio to it is {_ratio(f)}.",
    Rule.TOO_CLOSE: _too_close,
    Rule.WITHIN: _within,
    Rule.INFINITE: lambda f: f"The ratio to the claim is infinite{_at(f.point)}.",
    Rule.ZEROS: _zeros,
    Rule.VANISHES: lambda f: "The measurement is 0 or less at the end of the range.",
    Rule.TOO_FEW_POINTS: _too_few_points,
    Rule.GROWS: lambda f: f"The ratio to the claim {_moves(f)} without end.",
    Rule.NOT_FOLLOWED: lambda f: "The ratio rises, and was not followed further.",
    Rule.ONLY_BEYOND: _only_beyond,
    Rule.SEARCH_FELL_SHORT: lambda f: (
        "The ratio rises and falls, so the search may have lost the worst case. A higher effort "
        "may settle it."
    ),
    Rule.MAY_GROW: _may_grow,
    Rule.STILL_RISING: _still_rising,
    Rule.OTHER_END: _other_end,
    Rule.BOUNDED: _bounded,
    Rule.UNDER_CEILING: lambda f: (
        "The slope is on the forbidden side, but measured / predicted keeps within its stated "
        "limit. A grid that goes further toward the limit would settle it."
    ),
    Rule.FAR_UNDER: lambda f: (
        "The measurement stays under a tenth of the bound at every point, so the bound holds "
        "here, whatever the slope."
    ),
    Rule.HEAVY_TAIL: _heavy_tail,
    Rule.UNTESTED: lambda f: _untested(f.untested) if f.untested else "",
}
