"""What a theorem's profiles come to: its constant, a sharper statement, and a few sentences."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from greedybounds.analysis import edits
from greedybounds.bounds.language.sides import POSITION
from greedybounds.bounds.language.spaces import is_number
from greedybounds.bounds.language.statement import SIGNS, Sense, Statement
from greedybounds.bounds.statistics.band import Band
from greedybounds.bounds.statistics.judge import (
    FIRM_CONFIDENCE,
    PASSES,
    Judgement,
    Verdict,
    gravest,
    judge,
    judge_up_to_logs,
)
from greedybounds.bounds.statistics.ratios import Limits, Ratio, Statistic
from greedybounds.bounds.statistics.slopes import Interval, summarise
from greedybounds.core.arrays import Array
from greedybounds.results.theorems import Measured, Profile, TheoremResult, Value, setting_text

_MOST_MISFIT = 2.0  # for each point, of a sharper statement that is suggested


class Found(NamedTuple):
    """What one side of a statement came to."""

    verdict: Verdict
    worst: Measured
    counterexample: Measured | None
    profiles: list[Profile]


class Doubt(NamedTuple):
    text: str
    blocks_a_pass: bool


def measured(setting: Mapping[str, Value], ratio: Ratio, beyond: bool = False) -> Measured:
    low, value, high = (math.exp(min(log, 700)) for log in sorted([ratio.log, *ratio.interval()]))
    return Measured(
        setting=dict(setting),
        ratio=None if ratio.log == math.inf else value,
        interval=(low, high) if math.isfinite(ratio.log) and ratio.stderr else None,
        stderr=ratio.stderr,
        runs=ratio.runs,
        beyond=beyond,
    )


def judge_profile(
    statement: Statement,
    name: str,
    direction: int,
    statistic: Statistic,
    x: Sequence[float],
    values: Sequence[Array],
    bounds: Sequence[float],
) -> Judgement:
    """Judge the runs at each value of a variable that grows (1) or shrinks (-1) without end."""
    samples, bound_at = list(map(statistic.samples, values)), dict(zip(x, bounds, strict=True))
    places = np.repeat(np.array(x, dtype=float), list(map(len, samples)))
    return (judge_up_to_logs if statement.up_to_logs else judge)(
        summarise(places, np.concatenate(samples), quantile=statistic.quantile),
        Band(
            exponent=0,
            side="at-most" if statistic.sign > 0 else "at-least",
            limit="large" if direction > 0 else "small",
        ),
        divisor=lambda x: np.array([bound_at[each] for each in x.tolist()]),
        claimed=statement.bound.rate(name, direction),
        axis=name,
    )


def profile(
    statement: Statement,
    name: str,
    direction: int,
    sense: Sense,
    points: Sequence[Measured],
    judgement: Judgement | None,
) -> Profile:
    """Without a judgement, the variable has no verdict of its own."""
    found = Profile(
        variable=name,
        side=sense,
        limit={1: "large", -1: "small", 0: "none"}[direction],
        in_formula=name in statement.bound.names,
        verdict=judgement.verdict if judgement else "skipped",
        reason=judgement.reason if judgement else "" if direction else "It has no open end.",
        points=list(points),
    )
    if judgement and judgement.shown:
        kept, slope = judgement.shown
        slope = slope._replace(value=SIGNS[sense] * slope.value)
        values = sorted(float(point.setting[name]) for point in points if point.ratio)[kept]
        found.slope, found.interval = slope.value, slope.interval(FIRM_CONFIDENCE)
        found.fitted = values[0], values[-1]
    return found


def under_stated_constants(found: Profile, verdict: Verdict, limits: Sequence[Limits]) -> Profile:
    """A slope refutes nothing here. Blame a variable only if it leads from a pass to a failure."""
    is_blamed = found.limit != "none" and limits[0].high < 0 < limits[-1].low
    is_flat, settled = found.verdict == "tight", [not each.is_open for each in limits]
    found.verdict, found.reason = "skipped", ""
    if verdict in PASSES:
        found.verdict = "tight" if is_flat and verdict == "tight" else "holds"
    elif is_blamed:
        found.verdict, found.reason = "violated", "The bound fails toward its open end."
    elif verdict == "inconclusive" and found.limit != "none" and settled[0] and not settled[-1]:
        way = "up" if found.limit == "large" else "down"
        last = found.points[settled.index(False) - 1].setting[found.variable]
        found.verdict = "inconclusive"
        found.reason = f"It was tested {way} to {found.variable} = {last}, and not for the rest."
    return found


def overall(profiles: Sequence[Profile]) -> Verdict:
    """A bound with C is tight if it is so in every variable of its formula."""
    sloped = [profile for profile in profiles if profile.limit != "none"]
    verdict = gravest({profile.verdict for profile in sloped})
    named = {profile.verdict for profile in sloped if profile.in_formula}
    return "tight" if verdict == "holds" and named == {"tight"} else verdict


def cut_short(result: TheoremResult, sides: Sequence[Found]) -> None:
    """Record what a check has so far. It may come from the search's runs, which are too high."""
    result.reason = "Cut short, with no verdict. More time would settle it."
    result.profiles = [each for side in sides for each in side.profiles]
    for worst in (side.worst for side in sides):
        where = f", at {setting_text(worst.setting)}" * bool(worst.setting)
        result.reason += (
            f" So far the worst ratio is {_shown(worst.ratio, worst.interval)}"
            f"{where}, which fresh runs have yet to confirm."
        )


def conclude(
    result: TheoremResult,
    statement: Statement,
    sides: Sequence[Found],
    doubts: Sequence[Doubt] = (),
) -> None:
    """Fill in the verdict, the constant, the suggestion and the reason."""
    result.verdict = gravest([side.verdict for side in sides])
    result.profiles = [each for side in sides for each in side.profiles]
    for sense, side in zip(statement.sides, sides, strict=True):
        if side.counterexample and not result.at_counterexample:
            result.at_counterexample, result.counterexample_side = side.counterexample, sense
    result.counterexample = result.at_counterexample.setting if result.at_counterexample else None
    if result.has_constant and any(side.worst.ratio is None for side in sides):
        doubts = [*doubts, Doubt("The measurement is 0 or less at some setting.", True)]
    if len(sides) == 2 and result.has_constant and result.verdict in PASSES:
        result.verdict = "tight"  # the ratio neither grows nor falls
    _explain(result, statement, [side.worst for side in sides])
    zero = next((side.worst for side in sides if side.worst.ratio is None), None)
    if result.verdict == "inconclusive" and zero:
        what = "An instance" if zero.instance else "A setting"
        result.reason += f" {what} measures 0 or less, which may be noise or rounding error."
    if result.verdict not in PASSES:
        return
    doubts = list(dict.fromkeys(doubts))  # both sides of a statement may raise the same one
    if blocking := [doubt.text for doubt in doubts if doubt.blocks_a_pass]:
        result.verdict, result.suggestion = "inconclusive", ""
        result.reason = " ".join(["Not settled.", *blocking])
        return
    for each in (each for each in result.profiles if each.verdict == "skipped"):
        each.verdict = "holds"
    fixed = [f"Held fixed: {setting_text(result.held_fixed)}."] * bool(result.held_fixed)
    fixed = [] if result.suggestion else fixed  # which has said so
    result.reason = " ".join([result.reason, *(doubt.text for doubt in doubts), *fixed])


def _explain(result: TheoremResult, statement: Statement, worsts: Sequence[Measured]) -> None:
    constants = [
        constant_at(worst, side) for worst, side in zip(worsts, statement.sides, strict=True)
    ]
    result.worst, (result.constant, result.constant_interval) = worsts[0], constants[0]
    result.lower_constant = constants[1][0] if len(constants) > 1 else None
    if not result.has_constant:
        result.reason = _as_stated(result, worsts)
        return
    limits = [
        f"C is at {'least' if side == 'upper' else 'most'} {_shown(*constant)}"
        + f" on the {side} side" * (len(constants) > 1)
        for constant, side in zip(constants, statement.sides, strict=True)
        if constant[0] is not None
    ]
    sloped = [profile for profile in result.profiles if profile.limit != "none"]
    if result.at_counterexample and result.at_counterexample.ratio is None:
        result.reason = "Violated: the ratio to the bound is infinite at a setting."
    elif result.verdict == "violated":
        growths = [_growth(profile) for profile in sloped if profile.verdict == "violated"]
        result.reason = f"Violated: the worst ratio {', and '.join(growths)}."
    elif not sloped:
        opening = "No range has an open end, and no single setting refutes a bound with C"
        result.reason = "; ".join([opening, *limits]) + "."
    elif result.verdict == "inconclusive":
        result.reason = " ".join(_still_open(p) for p in sloped if p.verdict == "inconclusive")
    else:
        if len(statement.sides) == 1 and not result.was_still_rising:
            result.suggestion = _sharper(result, statement)
        suggested = [f"the data suggest {result.suggestion}"] * bool(result.suggestion)
        result.reason = "; ".join([_passing(result, statement, sloped), *suggested, *limits]) + "."


def constant_at(worst: Measured, side: str) -> tuple[float | None, Interval | None]:
    if side == "upper":
        return worst.ratio, worst.interval
    if not worst.ratio:
        return (0.0 if worst.ratio is None else None), None
    return 1 / worst.ratio, worst.interval and (
        1 / worst.interval[1],
        1 / max(worst.interval[0], 1e-300),
    )


def _shown(value: float | None, interval: Interval | None, spec: str = ".3g") -> str:
    ends = f" [{interval[0]:{spec}}, {interval[1]:{spec}}]" if interval else ""
    return "infinite" if value is None else f"{value:{spec}}{ends}"


def _power(profile: Profile) -> str:
    return f"{profile.variable}^{_shown(profile.slope, profile.interval, 'z.2f')}"


def _growth(profile: Profile) -> str:
    side = " on the lower side" * (profile.side == "lower")
    shrinking = f" as {profile.variable} shrinks" * (profile.limit == "small")
    path = ", ".join(_relations(profile))
    return f"grows like {_power(profile)}{shrinking}{side}" + f" along {path}" * bool(path)


def _relations(profile: Profile) -> list[str]:
    """Say how the other variables go along the last worst settings, where they follow a rule."""
    name, settings = profile.variable, [point.setting for point in profile.points[-4:]]
    x, found = np.array([setting[name] for setting in settings], dtype=float), []
    for other in (other for other in settings[0] if other != name):
        values = [setting[other] for setting in settings]
        if len(set(values)) == 1:
            found.append(f"{other} = {values[0]}")
        elif all(is_number(value) and float(value) > 0 for value in values):
            y = np.array(values, dtype=float)
            (power, _), (misfit,), *_ = np.polyfit(np.log(x), np.log(y), 1, full=True)
            if len(set(y - x)) == 1:
                found.append(
                    f"{other} = {name}"
                    + f" {y[0] - x[0]:+g}".replace("+", "+ ").replace("-", "- ") * bool(y[0] - x[0])
                )
            elif np.ptp(y / x) < 0.01 * y[0] / x[0]:
                found.append(f"{other} = {y[0] / x[0]:.3g} {name}")
            elif misfit < 0.02 * np.log(y).var() * len(y):
                found.append(
                    f"{other} growing like {name}^{power:.2f}"
                    if power > 0
                    else f"{other} like {name}^{power:.2f}"
                )
    return found


def _still_open(profile: Profile) -> str:
    slope = "" if profile.slope is None else f", where the worst ratio goes like {_power(profile)}"
    return f"Not settled in {profile.variable}{slope}. {profile.reason}"


def _toward(profile: Profile) -> int:
    return 1 if profile.limit == "large" else -1


def _falls(profile: Profile) -> bool:
    ends = [_toward(profile) * end for end in profile.interval or (0.0,)]
    return profile.verdict == "holds" and max(ends) < 0


def _sharper(result: TheoremResult, statement: Statement) -> str:
    """A sharper rate may rest on what was held fixed, so the two are never told apart."""
    loose = [
        profile.variable for profile in result.profiles if profile.in_formula and _falls(profile)
    ]
    rate = next(edits.named(statement, result.profiles, loose), None) if loose else None
    if rate is None or rate.misfit > _MOST_MISFIT or rate.terms > 1:
        return ""
    if max(rate.weakening.values()) > 0 or not any(rate.weakening.values()):
        return ""
    fixed = f", with {setting_text(result.held_fixed)} held fixed" * bool(result.held_fixed)
    return rate.statement + fixed


def looseness(result: TheoremResult) -> dict[str, float]:
    """Return the power of each variable by which the bound exceeds the worst case."""
    falling = [] if result.was_still_rising else filter(_falls, result.profiles)
    return {each.variable: -(each.slope or 0) for each in falling}


def _passing(result: TheoremResult, statement: Statement, profiles: Sequence[Profile]) -> str:
    loose = {p.variable for p in profiles if p.verdict != "tight"}
    tight = dict.fromkeys(p.variable for p in profiles if p.variable not in loose)
    parts = ["Holds" + " up to log factors" * statement.up_to_logs]
    parts += [f"tight in {', '.join(tight)}"] * bool(tight)
    falling = [] if result.was_still_rising else list(filter(_falls, profiles))
    for profile in falling:
        assert profile.slope is not None
        parts.append(f"loose in {profile.variable} by {profile.variable}^{-profile.slope:.2f}")
    unsure = dict.fromkeys(
        p.variable for p in profiles if p.verdict != "tight" and p not in falling
    )
    return ", ".join(parts + [f"not growing in {', '.join(unsure)}"] * bool(unsure))


def _as_stated(result: TheoremResult, worsts: Sequence[Measured]) -> str:
    worst = result.at_counterexample or max(
        worsts, key=lambda each: math.inf if each.ratio is None else each.ratio
    )
    runs = f"the worst of {worst.runs} runs" if result.every_run else f"{worst.runs} fresh runs"
    runs = runs.replace("runs", "blocks of runs") if result.probability else runs
    runs = "one run" if worst.runs == 1 else runs
    # A ratio of 1.0000001 must not be shown as 1.
    digits = min(2 - math.floor(math.log10(abs((worst.ratio or 0) - 1) or 1)), 14)
    shown = _shown(worst.ratio, worst.interval, f".{max(digits, 3) if worst.ratio else 3}g")
    setting = worst.setting | ({POSITION: worst.position} if worst.position else {})
    where = f" at {setting_text(setting)}" * bool(setting)
    if worst.bound is not None and worst.measured is not None and worst.bound <= 0:
        where += f", where the sides are {worst.measured:.6g} and {worst.bound:.6g}"
    found = f"{shown}{where}, on {runs}"
    if result.verdict == "violated":
        return f"Violated: the ratio to the bound, which must not exceed 1, is {found}."
    if result.verdict == "inconclusive":
        tested = [each.reason for each in result.profiles if each.verdict == "inconclusive"]
        opening = f"Not settled: the ratio to the bound is {found}, which cannot tell it from 1."
        return " ".join([opening, *tested])
    return f"Holds. At its closest, the ratio to the bound is {found}."
