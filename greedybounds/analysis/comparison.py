"""Telling what changed between two reports, beyond noise.

Claims and theorems are compared alike, by the points of their profiles: pooled, one by one, and by
their slope if there is a single profile.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from greedybounds.bounds.statistics.ratios import STORED_PRECISION
from greedybounds.bounds.statistics.slopes import Estimate, Interval, slope_weights
from greedybounds.results.base import Measured
from greedybounds.results.records import Change, Difference, Report, Result
from greedybounds.results.theorems import TheoremResult

FALSE_ALARMS = 0.01  # over all results together
_POOLED_SHARE = 0.7  # of that. The single points and the slope each have half of the rest
_POWER = 0.9  # with which a "detectable" change is seen
_LUCK_OF_A_SEARCH = 0.01  # the least standard error between the finds of two searches
_GRAVEST_FIRST = "worse", "incomparable", "better", "same"

Judged = Result | TheoremResult


class Compared(NamedTuple):
    old: Judged | None
    new: Judged | None
    difference: Difference


class _Pair(NamedTuple):
    """The worst settings that two results have at one value of one variable."""

    old: Measured
    new: Measured


def compare(old: Report, new: Report) -> list[Compared]:
    pairs = [(_counterpart(result, old.checked), result) for result in new.checked]
    matched = [before for before, _ in pairs if before is not None]
    count = max(1, sum(before.verdict != "skipped" for before in matched))
    found = [Compared(a, b, difference(a, b, count)) for a, b in pairs if _ran(a, b)]
    for result in old.checked:
        if _ran(result) and not any(result is before for before in matched):
            missing = Difference(id=result.id, change="missing", reason="The new report lacks it.")
            found.append(Compared(result, None, missing))
    return found


def _ran(*results: Judged | None) -> bool:
    return any(result is not None and result.verdict != "skipped" for result in results)


def _counterpart(result: Judged, others: Sequence[Judged]) -> Judged | None:
    """Find the same claim. A baseline may hold it for several policies."""
    same = [other for other in others if other.id == result.id]
    if len(same) > 1:
        same = [other for other in same if other.policy == result.policy]
    return same[0] if same else None


def difference(old: Judged | None, new: Judged, count: int) -> Difference:
    """Compare one result, with its share of the false alarms among ``count``."""
    if new.verdict == "error":
        return Difference(id=new.id, change="incomparable", reason=f"It crashed. {new.reason}")
    if old is None or old.verdict == "skipped":
        return Difference(id=new.id, change="new", reason="The old report lacks it.")
    if new.verdict == "skipped":
        return Difference(id=new.id, change="missing", reason=f"It was skipped. {new.reason}")
    if obstacle := _obstacle(old, new):
        return Difference(id=new.id, change="incomparable", reason=obstacle)
    if isinstance(old, TheoremResult) and isinstance(new, TheoremResult):
        return _with_verdict_and_steps(old, new, count * (1 + len(new.steps)))
    return _by_the_points(old, new, FALSE_ALARMS / count)


def _obstacle(old: Judged, new: Judged) -> str:
    if isinstance(old, TheoremResult) and isinstance(new, TheoremResult):
        return "" if new.states_the_same(old) else "Their statements or domains differ."
    if not (isinstance(old, Result) and isinstance(new, Result)):
        return "Only one of them is a theorem."
    for age, result in (("old", old), ("new", new)):
        if not result.points or min(len(point.values) for point in result.points) < 2:
            return f"The {age} one has fewer than 2 runs at some point."
    if (old.quantity, old.quantile) != (new.quantity, new.quantile):
        return "They measure different things."
    if len(old.points) != len(new.points) or not all(
        # A setting pins x down, even where x is a Monte Carlo width.
        a.setting == b.setting and (a.setting or math.isclose(a.x, b.x))
        for a, b in zip(old.points, new.points, strict=True)
    ):
        return "Their grids or settings differ."
    return ""


def _with_verdict_and_steps(old: TheoremResult, new: TheoremResult, count: int) -> Difference:
    """A new counterexample is worse whatever the profiles show, and so is a worse step."""
    if new.has_measure:
        found = _by_the_points(old, new, FALSE_ALARMS / count)
    else:  # the formulas are the same, so their ratios differ only by the luck of a search
        found = Difference(id=new.id, change="same")
    counterexamples = old.at_counterexample, new.at_counterexample
    if found.change == "incomparable" and all(c and c.ratio is None for c in counterexamples):
        found.change, found.reason = "same", "The ratio is infinite in both."
    if new.verdict == "violated" and old.verdict != "violated":
        found.change, found.reason = "worse", "It is now violated."
    if found.change == "worse":
        return found
    for number, step in enumerate(new.steps, 1):
        before = next(filter(step.states_the_same, old.steps), None)
        if before and (change := _with_verdict_and_steps(before, step, count)).change == "worse":
            reason = f"Step {number} of its proof is worse. {change.reason}".strip()
            return change.model_copy(update={"id": new.id, "reason": reason})
        if before is None and step.verdict == "violated":
            reason = f"Step {number} of its proof is new, and is violated."
            return Difference(id=new.id, change="worse", reason=reason)
    return found


def _by_the_points(old: Judged, new: Judged, alarms: float) -> Difference:
    sides = list(dict.fromkeys(profile.side for profile in new.profiles)) or ["upper"]
    found = [_one_side(new, _pairs(old, new, side), alarms / len(sides)) for side in sides]
    return min(found, key=lambda each: _GRAVEST_FIRST.index(each.change))


def _pairs(old: Judged, new: Judged, side: str) -> list[_Pair]:
    """Pair the points in the stated ranges, using no measurement twice."""
    if isinstance(old, TheoremResult) and isinstance(new, TheoremResult) and not new.profiles:
        return [_Pair(old.worst, new.worst)] if old.worst and new.worst else []
    before = {each.variable: each for each in old.profiles if each.side == side and not each.held}
    pairs, used = [], set[tuple[str, str]]()
    for profile in new.profiles:
        earlier = before.get(profile.variable)
        if earlier is None or profile.side != side or profile.held:
            continue
        by_value = {p.setting[profile.variable]: p for p in earlier.points if not p.beyond}
        for point in profile.points:
            if partner := by_value.get(point.setting[profile.variable]):
                names = {("old", str(partner.setting)), ("new", str(point.setting))}
                if used.isdisjoint(names):
                    pairs.append(_Pair(partner, point))
                    used |= names
    return pairs


def _one_side(result: Judged, pairs: Sequence[_Pair], alarms: float) -> Difference:
    found, moves = Difference(id=result.id, change="same"), []
    each_alarms = alarms * (1 - _POOLED_SHARE) / 2 / max(len(pairs), 1)
    zeros = [pair for pair in pairs if 0 in (pair.old.ratio, pair.new.ratio)]
    moves += [_change_from_or_to_zero(pair, each_alarms) for pair in zeros]
    positive = [pair for pair in pairs if pair.old.ratio and pair.new.ratio]
    if not positive:
        change = _change(moves, result) if zeros else "incomparable"
        return Difference(id=result.id, change=change, reason="They share no ratio above zero.")

    changes = list(map(_log_change, positive))
    pooled = _combined(changes, np.full(len(changes), 1 / len(changes)))
    if len(changes) > 1 and any(pair.old.setting != pair.new.setting for pair in positive):
        # Two searches differ in luck too, which only the scatter of the changes shows.
        scatter = np.std([each.value for each in changes], ddof=1) / math.sqrt(len(changes))
        stderr = max(float(scatter), pooled.stderr, _LUCK_OF_A_SEARCH)
        pooled = Estimate(pooled.value, stderr, len(changes) - 1)
    low, high = pooled.interval(1 - alarms * _POOLED_SHARE)
    found.ratio, found.ratio_interval = _exp(pooled.value), (_exp(low), _exp(high))
    found.detectable_ratio = _exp(_detectable(pooled, high))
    moves.append(_direction((low, high)))
    for pair, change_there in zip(positive, changes, strict=True):
        if pair.old.setting == pair.new.setting:
            moves.append(_direction(change_there.interval(1 - each_alarms)))

    if isinstance(result, Result) and len(positive) > 1:
        x = np.array([result.points[int(pair.new.setting[result.axis])].x for pair in positive])
        slope = _combined(changes, slope_weights(x))
        found.slope_change = slope.value
        found.slope_interval = slope.interval(1 - alarms * (1 - _POOLED_SHARE) / 2)
        found.detectable_slope = _detectable(slope, found.slope_interval[1])
        if not any(moves):  # otherwise the points have said whether a new slope does harm
            tilt = _direction(found.slope_interval)
            moves.append(tilt if result.limit == "large" else -tilt)
    found.change = _change(moves, result)
    if found.change != "same" and result.better == "neither":
        found.reason = "This quantity should not move in either direction."
    elif found.change == "worse" and _change([_direction((low, high))], result) != "worse":
        found.reason = "It is worse at some settings, though not overall."
    return found


def _log_change(pair: _Pair) -> Estimate:
    old, new = pair.old, pair.new
    assert old.ratio
    assert new.ratio
    # A run that is rare may be missing from a short sample, which then shows too little noise.
    spread = max(each.stderr * math.sqrt(each.runs) for each in (old, new))
    stderr = max(spread * math.sqrt(1 / old.runs + 1 / new.runs), STORED_PRECISION)
    dof = max(min(old.runs, new.runs) - 1, 1) if spread else math.inf
    return Estimate(math.log(new.ratio) - math.log(old.ratio), stderr, dof)


def _combined(changes: Sequence[Estimate], weights: np.ndarray) -> Estimate:
    """Return a weighted sum of independent estimates, with Welch's degrees of freedom."""
    values, stderrs, dofs = np.array(changes).T
    variances = (weights * stderrs) ** 2
    spread_of_variance = float((variances**2 / dofs).sum())
    dof = variances.sum() ** 2 / spread_of_variance if spread_of_variance else math.inf
    return Estimate(float(weights @ values), math.sqrt(variances.sum()), float(dof))


def _change_from_or_to_zero(pair: _Pair, alarms: float) -> int:
    """A mean with a relative error s rests on about 1 / s^2 events. Could all miss the other?"""
    if pair.old.ratio == pair.new.ratio:
        return 0
    way, seen, other = (1, pair.new, pair.old) if pair.old.ratio == 0 else (-1, pair.old, pair.new)
    if not seen.stderr:
        return way
    events = min(seen.stderr**-2, seen.runs)
    return way if (seen.runs / (seen.runs + other.runs)) ** events < alarms else 0


def _change(moves: Sequence[int], result: Judged) -> Change:
    bad = {"lower": {1}, "higher": {-1}, "neither": {1, -1}}[result.better]
    if bad & set(moves):
        return "worse"
    return "better" if any(moves) else "same"


def _direction(interval: Interval) -> int:
    return (interval[0] > 0) - (interval[1] < 0)


def _detectable(change: Estimate, upper: float) -> float:
    """Return the smallest change that an interval with this upper end would usually show."""
    return upper - change.value + change.stderr * float(stdtrit(change.dof, _POWER))


def _exp(value: float) -> float:
    return math.exp(min(value, 700))
