"""The rules for a bound with stated constants, which one setting can refute."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from greedybounds.bounds.statistics.betting import log_wealth
from greedybounds.bounds.statistics.chances import log_of
from greedybounds.bounds.statistics.intervals import (
    LEVEL,
    Mean,
    probability_interval,
    quantile_interval,
)
from greedybounds.bounds.statistics.slopes import Interval
from greedybounds.bounds.statistics.tails import RUNS_FOR_A_TAIL, tail_of
from greedybounds.bounds.verdict.evidence import Point, Side
from greedybounds.bounds.verdict.findings import Finding, Purpose, Request
from greedybounds.bounds.verdict.heavy_tails import (
    Doubt,
    heavy_tail_finding,
    heavy_tails,
    may_hide_a_heavy_tail,
)
from greedybounds.bounds.verdict.rules import Rule
from greedybounds.bounds.verdict.thresholds import THRESHOLDS


class PointRatio(NamedTuple):
    """A point's log ratio, less any rounding error, with its 95% interval.

    Under a probability it is the ratio of the chance of failure to the allowed one.
    """

    point: Point
    low: float
    log: float
    high: float

    def is_within(self, margin: float) -> bool:
        """An error in a rare event's log grows with that log, and so does the margin."""
        for_a_rare_event = min(
            -THRESHOLDS.margin_in_the_exponent * math.log(self.point.rarity),
            math.log1p(THRESHOLDS.widest_margin),
        )
        return self.high <= max(math.log1p(margin), for_a_rare_event * margin / THRESHOLDS.margin)


def judge_stated_constants(side: Side, effort: float) -> Finding:
    levels = {point: _level_ratio(side, point) for point in side.points}
    ratios = [ratio_at(side, point) for point in side.points]
    ratios.sort(key=lambda each: (-each.log, -levels[each.point]))
    rare_runs = round(RUNS_FOR_A_TAIL * min(effort, 1))
    if refutation := _refutation(side, ratios, rare_runs):
        return refutation

    above = [each for each in ratios if each.low > 0]
    too_wide = [each for each in ratios if not each.is_within(THRESHOLDS.margin)]
    wide = [each for each in ratios if not each.is_within(THRESHOLDS.wanted_margin)]
    finalists = [
        each
        for each in ratios[: THRESHOLDS.finalists]
        if not each.point.is_repeated
        and (each.point.runs < rare_runs or may_hide_a_heavy_tail(side, each.point))
    ]
    doubts = heavy_tails(side, side.points, side.statistic.sign)
    doubts += [doubt for each in above for doubt in _doubts_about_a_bet(side, each.point)]
    hopeless = {
        each.point
        for each in doubts
        if each.point.runs >= RUNS_FOR_A_TAIL or each.point.is_unsettled
    }
    testable = [
        each
        for each in too_wide
        if each.point not in hopeless and _could_be_settled(side, each.point)
    ]
    can_grow = [each for each in above if each.point.can_get_runs]
    most_promising = [each for each in can_grow if not _doubts_about_a_bet(side, each.point)][:1]
    requests = [
        *_twice_the_runs(side, Purpose.SETTLE, 1.0, most_promising, chance_of_refuting=1.0),
        *_twice_the_runs(side, Purpose.SETTLE, 0.5, testable),
        *_twice_the_runs(side, Purpose.CONFIRM, 1.0, finalists),
    ]

    if doubts:
        finding = heavy_tail_finding(side, doubts, None)
        return replace(finding, requests=[*requests, *finding.requests])
    # Of many ratios that are exactly 1, some have a 95% interval above it by chance.
    unsettled = [each for each in above if ratio_at(side, each.point, len(ratios)).low > 0]
    if unsettled := unsettled or too_wide:
        return Finding(rule=Rule.TOO_CLOSE, side=side, point=unsettled[0].point, requests=requests)
    return Finding(
        rule=Rule.WITHIN,
        is_tight=max(levels.values()) > math.log1p(-THRESHOLDS.margin),
        side=side,
        point=ratios[0].point,
        margin=math.expm1(max(0, *(each.high for each in ratios))),
        requests=[*requests, *_twice_the_runs(side, Purpose.CONFIRM, 0.25, wide)],
    )


def _refutation(side: Side, ratios: Sequence[PointRatio], rare_runs: int) -> Finding | None:
    """Bet against each setting alone, and against all together if their runs are independent."""
    if ratios[0].log <= 0:
        return None
    wealths = {each.point: _log_wealth(side, each.point) for each in ratios}
    point = max(wealths, key=wealths.__getitem__)
    # Half of the chance of error goes to the joint bet, and the settings share the other half.
    needed_together = math.log(2 / THRESHOLDS.false_refutations)
    needed_alone = needed_together + math.log(max(len(ratios), side.settings_compared))
    is_refuted_alone = wealths[point] > needed_alone
    is_refuted_together = not side.shares_runs and sum(wealths.values()) > needed_together
    if not (is_refuted_alone or is_refuted_together):
        return None
    # A counterexample should stand by itself, and a rare negative value would void the bet.
    may_be_negative = side.statistic.is_mean and not point.is_repeated
    wants_runs = not is_refuted_alone or (may_be_negative and point.runs < 2 * rare_runs)
    more = [ratio_at(side, point)] if wants_runs else []
    requests = _twice_the_runs(side, Purpose.CONFIRM, 1.0, more, chance_of_refuting=1.0)
    return Finding(rule=Rule.EXCEEDS, side=side, point=point, requests=requests)


def _log_wealth(side: Side, point: Point) -> float:
    """Return the evidence against the bound at one setting, as the log of an e-value."""
    if point.chances is not None:  # each estimate is unbiased, and none is under 0
        return log_wealth(point.chances.estimates / point.chances.allowed - 1, 1.0)
    statistic, bound = side.statistic, _bound_with_rounding(side, point)
    with np.errstate(over="ignore"):
        excess = statistic.sign * (point.values / bound - 1)
    if point.is_exact or statistic.every_run:
        return math.inf if excess.max() > 0 else 0.0
    if point.noise is not None:  # too few runs to bet on, so the table's scatter must serve
        compared = round((1 - LEVEL) / THRESHOLDS.false_refutations) * side.settings_compared
        return math.inf if ratio_at(side, point, compared).low > 0 else 0.0
    if statistic.quantile is not None:
        allowed = 1 - statistic.quantile if statistic.sign > 0 else statistic.quantile
        return log_wealth(np.where(excess > 0, 1 - allowed, -allowed), allowed)
    if _doubts_about_a_bet(side, point):
        return 0.0
    return log_wealth(excess, _loss_by_the_support(side, point) or _inferred_loss(side, point))


def _loss_by_the_support(side: Side, point: Point) -> float | None:
    """Return how far a run can fall on the bound's safe side, in units of the bound.

    An upper bound on values that are never negative has such a limit, and so has an event. The
    support is that of all the runs so far, and the bet's error rate assumes it to be the true one.
    """
    if side.statistic.sign > 0 and side.support.is_nonnegative:
        return 1.0
    if side.support.are_events and point.bound < 1:
        return 1 / point.bound - 1
    return None


def _inferred_loss(side: Side, point: Point) -> float:
    furthest = float((side.statistic.sign * (point.values.mean() - point.values)).max())
    return max(THRESHOLDS.unseen_size * furthest / point.bound, 1.0)


def _doubts_about_a_bet(side: Side, point: Point) -> list[Doubt]:
    """If the largest loss must be inferred from the runs, their tail must be shown to be light.

    Runs that are all equal show no tail at all, if the measure can vary or they are all 0.
    """
    if point.is_exact or point.noise or not side.statistic.is_mean:
        return []
    doubts = heavy_tails(side, [point], -side.statistic.sign)
    if doubts or _loss_by_the_support(side, point):
        return doubts
    tail = tail_of(point.values, -side.statistic.sign)
    shows_no_tail = np.ptp(point.values) == 0 and (
        side.support.has_spread or not point.values.any()
    )
    return [Doubt(point, tail)] if shows_no_tail or not tail.is_shown_light else []


def ratio_at(side: Side, point: Point, comparisons: int = 1) -> PointRatio:
    """Several ``comparisons`` share the interval's 5%."""
    if (chances := point.chances) is not None:
        least, most = chances.interval(1 - (1 - LEVEL) / comparisons)
        logs = (log_of(each / chances.allowed) for each in (least, chances.estimate, most))
        return PointRatio(point, *logs)
    statistic, bound = side.statistic, _bound_with_rounding(side, point)
    estimate = float(statistic.level(point.values))
    ends = _interval(side, point, estimate, comparisons)
    low, high = sorted(statistic.log_ratio(end, bound) for end in ends)
    return PointRatio(point, low, statistic.log_ratio(estimate, bound), high)


def _level_ratio(side: Side, point: Point) -> float:
    level = float(side.statistic.level(point.values))
    return side.statistic.log_ratio(level, _bound_with_rounding(side, point))


def is_past_its_bound(side: Side) -> bool:
    """Tell whether some point's estimate is on the wrong side, which may be by chance."""
    return any(ratio_at(side, point).log > 0 for point in side.points)


def _interval(side: Side, point: Point, estimate: float, comparisons: int) -> Interval:
    statistic, values = side.statistic, point.values
    confidence = 1 - (1 - LEVEL) / comparisons
    if point.is_exact or statistic.every_run:
        return estimate, estimate
    if point.noise is not None:
        low, high = (math.exp(min(end, 700)) for end in point.noise.interval(confidence))
        return estimate * low, estimate * high
    if statistic.quantile is not None:
        return quantile_interval(values, statistic.quantile, confidence)
    if side.support.are_events:
        return probability_interval(int(values.sum()), point.runs, confidence)
    return Mean.of(values, comparisons).interval or (-math.inf, math.inf)


def _bound_with_rounding(side: Side, point: Point) -> float:
    rounding = side.statistic.rounding(point.values, point.bound)
    return max(point.bound + side.statistic.sign * rounding, 1e-300)


def _could_be_settled(side: Side, point: Point) -> bool:
    """If no event has come, even the most runs may be too few to test a small bound."""
    if (chances := point.chances) and chances.plain_runs and not chances.estimate:
        most_runs = round(point.most_runs * chances.plain_runs / point.runs)
        return probability_interval(0, max(most_runs, 1))[1] < chances.allowed
    if point.values.any() or not side.support.are_events:
        return True
    _, most_chance = probability_interval(0, max(int(point.most_runs), 1))
    return point.runs < RUNS_FOR_A_TAIL or most_chance < point.bound


def _twice_the_runs(
    side: Side,
    purpose: Purpose,
    worth: float,
    ratios: Iterable[PointRatio],
    chance_of_refuting: float = 0.0,
) -> list[Request]:
    runs = {each.point: 2 * each.point.runs for each in ratios if each.point.can_get_runs}
    if not runs:
        return []
    return [
        Request(
            purpose=purpose,
            side=side,
            worth=worth,
            runs=runs,
            chance_of_refuting=chance_of_refuting,
        )
    ]
