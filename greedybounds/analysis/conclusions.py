"""From a decision to a theorem's record: its profiles, its constant and a few sentences."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from greedybounds.analysis import remarks
from greedybounds.analysis.reasons import in_words, margin_left
from greedybounds.analysis.remarks import Coverage
from greedybounds.bounds.language.sides import POSITION
from greedybounds.bounds.language.spaces import is_number
from greedybounds.bounds.language.statement import SIGNS, Sense, Statement
from greedybounds.bounds.statistics.ratios import Ratio
from greedybounds.bounds.statistics.slopes import Interval, regression
from greedybounds.bounds.theorems.theorem import Theorem
from greedybounds.bounds.verdict import evidence
from greedybounds.bounds.verdict.constants import ratio_at
from greedybounds.bounds.verdict.findings import Decision, Finding
from greedybounds.bounds.verdict.rates import trend_of
from greedybounds.bounds.verdict.rules import PASSES, Rule
from greedybounds.bounds.verdict.thresholds import THRESHOLDS
from greedybounds.bounds.verdict.trends import FEWEST_POINTS
from greedybounds.results.base import Checked, Measured, Profile, Value, setting_text
from greedybounds.results.theorems import TheoremResult

LIMITS = {1: "large", -1: "small", 0: "none"}
_SHOWN_CONFIDENCE = 0.99  # of a profile's slope


class Found(NamedTuple):
    """The measurements that the record of one side shows."""

    worst: Measured
    counterexample: Measured | None
    profiles: list[Profile]
    highest: Measured | None = None  # a worse point, which the counterexample was simplified from


def before_any_check(theorem: Theorem) -> dict[str, Any]:
    """Return the fields that the result of any kind of theorem starts with."""
    same = ("id", "source", "title", "finding", "reconstructed", "expected")
    return {
        **{name: getattr(theorem, name) for name in same},
        "verdict": "inconclusive",
        "statement": " ".join(theorem.statement.split()),
    }


def record_verdict(result: Checked, decision: Decision) -> None:
    """Every front end's result takes its verdict from here."""
    result.verdict = decision.verdict
    result.rules = list(dict.fromkeys(finding.rule.text for finding in decision.reasons))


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


def profile(
    side: evidence.Side,
    judged: evidence.Profile,
    sense: Sense,
    points: Sequence[Measured],
    findings: Sequence[Finding],
) -> Profile:
    """Return the record of a profile. It stays "skipped" if it has no verdict of its own."""
    found = Profile(
        variable=judged.variable,
        side=sense,
        limit="small" if judged.axis else LIMITS[judged.direction],
        axis=judged.axis,
        in_formula=judged.in_formula,
        held=dict(judged.held),
        verdict="skipped",
        reason="" if judged.direction else "It has no open end.",
        points=list(points),
    )
    if not judged.direction:
        return found
    own = next((finding for finding in findings if finding.profile is judged), None)
    curve = judged.curve(side.statistic)
    trend = trend_of(side, judged, curve) if curve.x.size >= FEWEST_POINTS else None
    if own is not None:
        found.verdict, found.reason = own.verdict, in_words(own)
    else:
        _under_stated_constants(found, side, judged, findings[0], bool(trend and trend.is_flat))
    if trend is not None:
        is_bounded = trend.has_levelled_off and found.verdict != "violated"
        kept, slope = trend.stretch_to_show(is_bounded)
        slope = slope._replace(value=SIGNS[sense] * slope.value)
        found.slope, found.interval = slope.value, slope.interval(_SHOWN_CONFIDENCE)
        fitted = np.exp(-curve.x[kept]) if judged.axis else curve.x[kept]
        found.fitted = float(f"{fitted.min():.12g}"), float(f"{fitted.max():.12g}")
    return found


def _under_stated_constants(
    found: Profile, side: evidence.Side, judged: evidence.Profile, finding: Finding, is_flat: bool
) -> None:
    """A slope refutes nothing here. Blame a variable only if it leads from a pass to a failure."""
    ratios = [ratio_at(side, point) for point in judged.points]
    is_settled = [ratio.is_within(THRESHOLDS.margin) for ratio in ratios]
    if finding.verdict in PASSES:
        found.verdict = "tight" if is_flat and finding.is_tight else "holds"
    elif finding.verdict == "violated" and ratios[0].high < 0 < ratios[-1].low:
        found.verdict, found.reason = "violated", "The bound fails toward its open end."
    elif finding.rule is Rule.TOO_CLOSE and is_settled[0] and not is_settled[-1]:
        way, last = "up" if judged.direction > 0 else "down", judged.x[is_settled.index(False) - 1]
        found.verdict = "inconclusive"
        found.reason = f"It was tested {way} to {found.variable} = {last:g}, and not for the rest."


def cut_short(result: TheoremResult, sides: Sequence[Found]) -> None:
    """Record what a check has so far. It may come from the search's runs, which are too high."""
    result.reason = "Cut short, with no verdict. More time would settle it."
    result.profiles = [each for side in sides for each in side.profiles]
    for side in sides:
        result.reason += (
            f" So far the worst ratio is {_shown(side.worst.ratio, side.worst.interval)}"
            f"{_at(side.worst, ', at')}, which fresh runs have yet to confirm."
        )


def conclude(
    result: TheoremResult,
    statement: Statement,
    decision: Decision,
    sides: Sequence[Found],
    coverage: Coverage | None = None,
) -> None:
    """Fill in the verdict, the constant and the reason. A table has no ``coverage``."""
    record_verdict(result, decision)
    result.profiles = [each for side in sides for each in side.profiles]
    for sense, side in zip(statement.sides, sides, strict=True):
        if side.counterexample and not result.at_counterexample:
            result.at_counterexample, result.counterexample_side = side.counterexample, sense
            result.highest = side.highest
    result.counterexample = result.at_counterexample.setting if result.at_counterexample else None
    result.worst = sides[0].worst
    result.constant, result.constant_interval = constant_at(result.worst, statement.sides[0])
    if len(sides) == 2:
        result.lower_constant, _ = constant_at(sides[1].worst, "lower")
    if coverage is not None:
        result.notes += remarks.notes(coverage)
        result.compares = remarks.compared(result, coverage)
        result.instances_tried, result.progress = coverage.instances, coverage.progress
        result.was_still_rising, result.was_followed = coverage.is_rising, coverage.was_followed

    if result.has_constant:
        sentences = [_about_the_rate(result, statement, decision, sides)]
    else:
        sentences = _about_stated_constants(result, decision, sides, is_fresh=coverage is not None)
    if result.verdict in PASSES:
        for each in result.profiles:
            each.verdict = "holds" if each.verdict == "skipped" else each.verdict
        if coverage is not None:
            sentences += remarks.limits_of_a_pass(result, coverage)
        if result.held_fixed:
            sentences.append(result.about_held_fixed())
    result.reason = " ".join(filter(None, sentences))


def constant_at(worst: Measured, side: str) -> tuple[float | None, Interval | None]:
    if side == "upper":
        return worst.ratio, worst.interval
    if not worst.ratio:
        return (0.0 if worst.ratio is None else None), None
    if worst.interval is None:
        return 1 / worst.ratio, None
    low, high = worst.interval
    return 1 / worst.ratio, (1 / high, 1 / max(low, 1e-300))


def looseness(result: TheoremResult) -> dict[str, float]:
    """Return the power of each variable by which the bound exceeds the worst case."""
    return {each.variable: -(each.slope or 0) for each in _falling(result)}


def _falling(result: TheoremResult) -> list[Profile]:
    """A search that was still finding worse instances shows nothing to be loose."""
    if result.was_still_rising:
        return []
    passing = [each for each in result.profiles if each.verdict == "holds" and not each.held]
    return [each for each in passing if each.rise and each.rise[1] < 0]


def _shown(value: float | None, interval: Interval | None, spec: str = ".3g") -> str:
    ends = f" [{interval[0]:{spec}}, {interval[1]:{spec}}]" if interval else ""
    return "infinite" if value is None else f"{value:{spec}}{ends}"


def _at(point: Measured, opening: str = " at") -> str:
    setting = point.setting | ({POSITION: point.position} if point.position else {})
    return f"{opening} {setting_text(setting)}" if setting else ""


def _power(profile: Profile) -> str:
    return f"{profile.axis or profile.variable}^{_shown(profile.slope, profile.interval, 'z.2f')}"


# A bound with C


def _about_the_rate(
    result: TheoremResult, statement: Statement, decision: Decision, sides: Sequence[Found]
) -> str:
    constants = []
    for sense, side in zip(statement.sides, sides, strict=True):
        constant, interval = constant_at(side.worst, sense)
        if constant:
            text = f"C is at {'least' if sense == 'upper' else 'most'} {_shown(constant, interval)}"
            constants.append(f"{text} on the {sense} side" if len(sides) == 2 else text)
    if result.verdict in PASSES:
        return "; ".join([_passing(result, statement), *constants]) + "."
    if result.at_counterexample and result.at_counterexample.ratio is None:
        return "Violated: the ratio to the bound is infinite at a setting."
    if result.verdict == "violated":
        growths = [_growth(each) for each in result.profiles if each.verdict == "violated"]
        return f"Violated: the worst ratio {', and '.join(growths)}."
    sentences = [_still_open(each) for each in result.profiles if each.verdict == "inconclusive"]
    others = [f for f in decision.reasons if f.profile is None or f.profile.is_other_end]
    if not sentences:
        sentences.append("Not settled.")
    sentences += dict.fromkeys(map(in_words, others))
    if any(finding.rule is Rule.TOO_FEW_POINTS for finding in others):
        sentences += [f"{text}." for text in constants]
    return " ".join(sentences)


def _passing(result: TheoremResult, statement: Statement) -> str:
    profiles = [each for each in result.profiles if each.limit != "none" and not each.held]
    not_tight = {each.variable for each in profiles if each.verdict != "tight"}
    falling = _falling(result)
    parts = ["Holds up to log factors" if statement.up_to_logs else "Holds"]
    if tight := dict.fromkeys(each.variable for each in profiles if each.variable not in not_tight):
        parts.append(f"tight in {', '.join(tight)}")
    for each in falling:
        size = each.axis or each.variable
        parts.append(f"loose in {each.variable} by {size}^{-(each.slope or 0):.2f}")
    others = (each.variable for each in profiles if each.verdict != "tight" and each not in falling)
    if not_growing := dict.fromkeys(others):
        parts.append(f"not growing in {', '.join(not_growing)}")
    return ", ".join(parts)


def _still_open(profile: Profile) -> str:
    held = f" for {setting_text(profile.held)}" if profile.held else ""
    slope = "" if profile.slope is None else f", where the worst ratio goes like {_power(profile)}"
    return f"Not settled in {profile.variable}{held}{slope}. {profile.reason}"


def _growth(profile: Profile) -> str:
    text = f"grows like {_power(profile)}"
    if profile.limit == "small":
        text += f" as {profile.variable} shrinks"
    if profile.side == "lower":
        text += " on the lower side"
    others = (name for name in profile.points[0].setting if name != profile.variable)
    if path := list(filter(None, (_relation(profile, other) for other in others))):
        text += f" along {', '.join(path)}"
    return text


def _relation(profile: Profile, other: str) -> str:
    """Say how another variable goes along the last worst settings, if it follows a rule."""
    name, settings = profile.variable, [point.setting for point in profile.points[-4:]]
    values = [setting[other] for setting in settings]
    if len(set(values)) == 1:
        return f"{other} = {values[0]}"
    if not all(is_number(value) and float(value) > 0 for value in values):
        return ""
    x, y = np.array([setting[name] for setting in settings], float), np.array(values, float)
    if len(set(y - x)) == 1:
        gap = y[0] - x[0]
        return (
            f"{other} = {name} {'+' if gap > 0 else '-'} {abs(gap):g}"
            if gap
            else f"{other} = {name}"
        )
    if np.ptp(y / x) < 0.01 * y[0] / x[0]:
        return f"{other} = {y[0] / x[0]:.3g} {name}"
    _, power = regression(np.log(y), np.c_[np.ones(x.size), np.log(x)])
    if abs(power.value) < 10 * power.stderr:
        return ""
    return f"{other} {'growing like' if power.value > 0 else 'like'} {name}^{power.value:.2f}"


# A bound with stated constants


def _about_stated_constants(
    result: TheoremResult, decision: Decision, sides: Sequence[Found], is_fresh: bool
) -> list[str]:
    worsts = [side.worst for side in sides]
    worst = result.at_counterexample or max(
        worsts, key=lambda each: math.inf if each.ratio is None else each.ratio
    )
    if result.failure_probability is None:
        limit = ", which must not exceed 1," if result.verdict == "violated" else ""
        found = f"the ratio to the bound{limit} is {_ratio_and_runs(result, worst, is_fresh)}"
    else:
        found = f"it {how_often(result)}{_at(worst.model_copy(update={'position': None}), ', at')}"
    if result.verdict in PASSES:
        margin = margin_left(max(finding.margin for finding in decision.reasons))
        closest = f"Holds. At its closest, {found}."
        return [closest, margin, _where_it_is_loose(result)]
    if result.verdict == "violated":
        highest = result.highest and _shown(result.highest.ratio, result.highest.interval, ".4g")
        worst_found = (
            f"The worst ratio found is {highest}{_at(result.highest)}." if result.highest else ""
        )
        return [f"Violated: {found}.", worst_found]
    others = [each for each in decision.reasons if each.rule is not Rule.TOO_CLOSE]
    if len(others) == len(decision.reasons):
        return ["Not settled.", *dict.fromkeys(map(in_words, others))]
    tested = [each.reason for each in result.profiles if each.verdict == "inconclusive"]
    return [
        f"Not settled: {found}. The runs are too few to decide.",
        *tested,
        *map(in_words, others),
    ]


def how_often(result: TheoremResult) -> str:
    """Say how often a statement with a probability fails at its worst setting."""
    _, most = result.failure_interval or (0, 1)
    if result.failure_probability:
        chance = _shown(result.failure_probability, result.failure_interval, ".2g")
        text = f"fails with probability {chance}"
    else:
        text = f"fails with probability under {most:.2g}" if most else "was not seen to fail"
    if result.tail:
        text += f", where {result.tail.allowed:.3g} is allowed"
    return re.sub(r"e-0", "e-", text)


def _ratio_and_runs(result: TheoremResult, worst: Measured, is_fresh: bool) -> str:
    runs = "repeats" if worst.allowed or result.was_followed else "runs"
    if worst.runs == 1:
        runs = "one run"
    elif result.every_run:
        runs = f"the worst of {worst.runs} {runs}"
    else:
        runs = f"{worst.runs} fresh {runs}" if is_fresh else f"{worst.runs} {runs}"
    # A ratio of 1.0000001 must not be shown as 1.
    digits = min(2 - math.floor(math.log10(abs((worst.ratio or 0) - 1) or 1)), 14)
    text = _shown(worst.ratio, worst.interval, f".{max(digits, 3)}g") + _at(worst)
    if worst.bound is not None and worst.measured is not None and worst.bound <= 0:
        text += f", where the sides are {worst.measured:.6g} and {worst.bound:.6g}"
    return f"{text}, on {runs}"


def _where_it_is_loose(result: TheoremResult) -> str:
    """A bound may be attained at one trivial setting, and be far off everywhere else."""
    on_profiles = [(point, each.variable) for each in result.profiles for point in each.points]
    if result.verdict != "tight" or not on_profiles:
        return ""

    def highest(point: Measured) -> float:
        return point.interval[1] if point.interval else point.ratio or 0

    loosest, name = min(on_profiles, key=lambda pair: highest(pair[0]))
    if highest(loosest) > 1 - THRESHOLDS.margin:
        return ""
    ratio = _shown(loosest.ratio, loosest.interval)
    where = setting_text({name: loosest.setting[name]})
    return f"It is loose elsewhere: at {where}, the ratio reaches only {ratio}."
