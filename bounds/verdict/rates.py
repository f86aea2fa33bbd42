"""The rules for a bound with C, which only a ratio that grows without end can refute."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from greedybounds.bounds.statistics.growth import USUAL_SCATTER, Question
from greedybounds.bounds.statistics.intervals import probability_interval
from greedybounds.bounds.statistics.rates import HIDDEN_LOG_POWERS, Rate
from greedybounds.bounds.statistics.rounding import DOUBLE, floor_of
from greedybounds.bounds.statistics.slopes import Curve
from greedybounds.bounds.statistics.tails import RUNS_FOR_A_TAIL
from greedybounds.bounds.verdict.evidence import Point, Profile, Side
from greedybounds.bounds.verdict.findings import Finding, Purpose, Request
from greedybounds.bounds.verdict.heavy_tails import heavy_tail_finding, heavy_tails
from greedybounds.bounds.verdict.rules import Rule
from greedybounds.bounds.verdict.thresholds import THRESHOLDS
from greedybounds.bounds.verdict.trends import FEWEST_POINTS, Trend

INFINITE_RATIO = 1e150
LIKELY = 0.5
_IN_DOUBT = 0.5  # a verdict is nearer to falling than to being sure
_NEAR_THE_BEST = 0.25  # points that give this share of the best one's gain get runs with it


def judge_points(side: Side) -> list[Finding]:
    """Return what single settings show about a bound with C, if anything."""
    statistic, findings = side.statistic, []
    for point in side.points:
        level = float(statistic.level(point.values))
        rounding = 0.0 if statistic.is_careful else 100 * floor_of(DOUBLE, statistic.unit)
        if statistic.sign > 0:
            is_infinite = level > INFINITE_RATIO * point.bound
        else:  # a 0 is not enough, as it may be all that rounding left
            is_infinite = point.is_exact and level < -rounding
        if is_infinite:
            return [Finding(rule=Rule.INFINITE, side=side, point=point)]
        # Along a single axis, the profile's own rule says whether a 0 does harm.
        if statistic.sign < 0 and level <= 0 and len(side.profiles) != 1:
            findings = [Finding(rule=Rule.ZEROS, side=side, point=point)]
    return findings


def judge_profile(side: Side, profile: Profile, effort: float, has_ceiling: bool) -> Finding:
    curve = profile.curve(side.statistic)
    if about_zeros := _judge_zeros(side, profile, curve):
        return about_zeros
    if curve.x.size < FEWEST_POINTS:
        return Finding(rule=Rule.TOO_FEW_POINTS, side=side, profile=profile)

    trend = trend_of(side, profile, curve, has_ceiling)
    rule = _rule_for_a_trend(trend)
    judged = trend
    if side.up_to_logs and rule is not Rule.BOUNDED:
        judged = _with_any_logs(side, profile, trend)
        rule, trend = _rule_up_to_logs(side, profile, trend, judged)
    rule = _with_the_search_in_mind(rule, side, profile, trend)

    # Rare large values undo a pass of an upper bound, and a refutation of a lower one.
    leans_on_the_tail = {Rule.BOUNDED: side.statistic.sign, Rule.GROWS: -side.statistic.sign}
    way = leans_on_the_tail.get(rule)
    if not (way or trend.is_steep) and any(point.is_unsettled for point in profile.points):
        way = 1  # more runs would not help
    if way and (doubts := heavy_tails(side, profile.points, way)):
        return replace(heavy_tail_finding(side, doubts, profile), trend=trend)
    return Finding(
        rule=rule,
        is_tight=trend.is_flat and trend.curve is curve,  # not once logs are divided out
        side=side,
        profile=profile,
        trend=trend,
        requests=_requests(rule, side, profile, judged, effort),
    )


def judge_other_end(side: Side, profile: Profile) -> list[Finding]:
    """The statement was not claimed past this end, so growth toward it only stops a pass."""
    curve = profile.curve(side.statistic)
    if curve.x.size < FEWEST_POINTS:
        return []
    trend = trend_of(side, profile, curve)
    if trend.chance > LIKELY and (trend.is_steep or trend.has_doubled):
        return [Finding(rule=Rule.OTHER_END, side=side, profile=profile, trend=trend)]
    return []


def trend_of(side: Side, profile: Profile, curve: Curve, has_ceiling: bool = False) -> Trend:
    is_fixed = not (profile.can_go_further or profile.points[-1].is_beyond)
    is_the_only_evidence = is_fixed and len(side.profiles) == 1 and not has_ceiling
    has_noise = side.support.has_spread or any(point.runs == 1 for point in profile.points)
    question = Question(
        profile.claimed,
        side.statistic.sign,
        is_the_only_evidence=is_the_only_evidence,
        may_hide_a_term=has_noise and _may_hide_a_term(profile, curve),
    )
    stderr = profile.bound_stderr
    if np.ndim(stderr):
        by_x = dict(zip(profile.x, np.asarray(stderr), strict=True))
        stderr = np.array([by_x[x] for x in curve.x.tolist()])
    return Trend(curve, profile.direction, question, side.tolerance, stderr)


def _may_hide_a_term(profile: Profile, curve: Curve) -> bool:
    """Tell whether the measurement hardly moves, on a range too short to put that beyond doubt."""
    position, power = profile.direction * np.log(curve.x), profile.claimed.power
    ratio_slope = np.polyfit(position, np.log(curve.level), 1)[0]
    is_short = power * np.ptp(position) < math.log(THRESHOLDS.long_range)
    return bool(ratio_slope < -power / 2 and is_short)


def _rule_for_a_trend(trend: Trend) -> Rule:
    """The chance of growth and the slopes must agree, as either can be misled alone."""
    if trend.chance > THRESHOLDS.violated_over and (trend.is_steep or trend.has_doubled):
        return Rule.GROWS
    if trend.chance > THRESHOLDS.pass_under:
        return Rule.MAY_GROW
    if not trend.has_levelled_off:
        return Rule.STILL_RISING
    return Rule.BOUNDED


def _with_any_logs(side: Side, profile: Profile, plain: Trend) -> Trend:
    question = Question(profile.claimed, side.statistic.sign, up_to_logs=True)
    return Trend(plain.curve, profile.direction, question, side.tolerance)


def _rule_up_to_logs(
    side: Side, profile: Profile, plain: Trend, any_logs: Trend
) -> tuple[Rule, Trend]:
    """On a short range a log looks like a power, so both verdicts need to be surer.

    A pass needs the points to favour logs, and some power of the log to pass as a bound of its own.
    """
    curve, sign, direction = plain.curve, side.statistic.sign, profile.direction
    chance = any_logs.growth.chance  # a log doubles too, so a doubling adds nothing here
    if chance > 1 - THRESHOLDS.sure and _rule_for_a_trend(plain) is Rule.GROWS:
        return Rule.GROWS, any_logs
    if chance < THRESHOLDS.pass_up_to_logs_under:
        position = direction * np.log(curve.x)
        log_x = position + max(math.log(2) - position.min(), 0)  # as if x began at 2 or more
        for power in (sign * each for each in HIDDEN_LOG_POWERS):
            claimed = Rate(profile.claimed.power, profile.claimed.log_power + power)
            divided = curve.divided_by(log_x**power)
            trend = Trend(divided, direction, Question(claimed, sign), side.tolerance)
            if _rule_for_a_trend(trend) is Rule.BOUNDED:
                return Rule.BOUNDED, trend
    return Rule.MAY_GROW, any_logs


def _with_the_search_in_mind(rule: Rule, side: Side, profile: Profile, trend: Trend) -> Rule:
    """Allow for what is beyond the range, where a search is weaker and bends a profile down."""
    in_range = _trend_in_range(side, profile)
    if rule is not Rule.GROWS and in_range:
        from_the_end = slice(len(in_range.heights) - 1, None)
        highest = trend.lows[from_the_end].max(initial=-math.inf)
        fall = trend.heights[from_the_end].max(initial=-math.inf) - trend.heights[-1]
        doubling = math.log(THRESHOLDS.doubling)
        instances_grew = (
            side.has_instances and not side.up_to_logs and _rule_for_a_trend(in_range) is Rule.GROWS
        )
        if rule is Rule.BOUNDED:
            is_lost = instances_grew or min(highest - trend.heights[0], fall) > doubling
            return Rule.SEARCH_FELL_SHORT if is_lost else rule
        doubles_again = trend.lows[-1] - in_range.highs[-1] > doubling
        if instances_grew and doubles_again and trend.rise(trend.last_step)[0] > trend.tolerance:
            rule = Rule.GROWS
    if rule is not Rule.GROWS:
        return rule
    if profile.can_go_further:
        return Rule.NOT_FOLLOWED
    if side.has_instances and not trend.ends_at_its_top:
        return Rule.SEARCH_FELL_SHORT  # it may only be recovering from a dip
    if in_range and in_range.chance < THRESHOLDS.within_the_range and not in_range.is_steep:
        return Rule.ONLY_BEYOND
    return rule


def _trend_in_range(side: Side, profile: Profile) -> Trend | None:
    """Return the trend within the stated range, if the profile goes beyond that."""
    if profile.part_in_range is profile:
        return None
    curve = profile.part_in_range.curve(side.statistic)
    if curve.x.size < FEWEST_POINTS:
        return None
    question = Question(profile.claimed, side.statistic.sign)
    return Trend(curve, profile.direction, question, side.tolerance)


def _judge_zeros(side: Side, profile: Profile, curve: Curve) -> Finding | None:
    """Judge a profile that measures 0 or less toward its open end, and so has no slope there."""
    zeros = profile.direction * np.log(curve.left_out)
    positive = profile.direction * np.log(curve.x)
    if not zeros.size:
        return None
    end = profile.points[-1]
    found = Finding(rule=Rule.ZEROS, side=side, profile=profile, point=end)
    if side.statistic.sign < 0:
        if positive.size and zeros.max() <= np.median(positive):
            return None
        at_zero = [point for point in profile.points if side.statistic.level(point.values) <= 0]
        return _with_more_runs(found, at_zero)
    if zeros.max() < positive.max(initial=-math.inf):
        return None
    if _unseen_ratio(side, profile, end) <= _shown_ratio(side, profile):
        if doubts := heavy_tails(side, profile.points, 1):
            return heavy_tail_finding(side, doubts, profile)
        in_range = _trend_in_range(side, profile)
        if in_range and in_range.is_steep and profile.part_in_range.points[-1].values.max() > 0:
            return replace(found, rule=Rule.SEARCH_FELL_SHORT, trend=in_range)  # as past a pole
        requests = _runs_for_rare_values(side, profile, 1.0)
        return replace(found, rule=Rule.VANISHES, requests=requests)
    return _with_more_runs(found, [end])


def _with_more_runs(finding: Finding, points: Sequence[Point]) -> Finding:
    assert finding.side is not None
    runs = {point: 2 * point.runs for point in points if point.can_get_runs}
    more = Request(
        purpose=Purpose.SETTLE, side=finding.side, profile=finding.profile, worth=1.0, runs=runs
    )
    return replace(finding, point=points[-1] if points else None, requests=[more] if runs else [])


def _unseen_ratio(side: Side, profile: Profile, point: Point) -> float:
    """Return the ratio that values too rare to have been drawn may give, where all runs are 0."""
    if point.is_exact or not side.statistic.is_mean or point.values.min() < 0:
        return 0.0
    largest = max(float(each.values.max()) for each in profile.points)
    size = THRESHOLDS.unseen_size * largest if largest > 0 and not side.support.are_events else 1
    return size * probability_interval(0, point.runs)[1] / point.bound


def _shown_ratio(side: Side, profile: Profile) -> float:
    """Return a ratio that C must cover anyway.

    With no run above 0 there is none, and then only a bound that does not fall is safe.
    """
    ratios = [side.statistic.ratio(point.values, point.bound) for point in profile.points]
    if lows := [ratio.interval()[0] for ratio in ratios if math.isfinite(ratio.log)]:
        return math.exp(min(max(lows), 700))
    return 0.0 if profile.points[-1].bound < profile.points[0].bound else math.inf


def _requests(
    rule: Rule, side: Side, profile: Profile, trend: Trend, effort: float
) -> list[Request]:
    lines = [trend.whole, trend.last_half, trend.last_third]
    if trend.chance < LIKELY:  # a stretch that is surely steep cannot give the pass that is near
        lines = [each for each in lines if trend.rise(each)[0] <= trend.tolerance] or lines
    is_rough = trend.growth.scatter > USUAL_SCATTER  # as it is where a search falls short
    request = Request(
        purpose=Purpose.SETTLE,
        side=side,
        profile=profile,
        worth=1.0,
        runs=_worth_doubling(profile, trend.variance_by_point(*lines)),
        # Further out a rare event is rarer still, so the last point must be known first.
        would_use_further_point=rule is Rule.NOT_FOLLOWED or trend.highs[-1] - trend.lows[-1] < 1,
        would_use_search=True,
        chance_of_refuting=trend.chance,
    )
    if rule is Rule.GROWS:
        doubt = _doubt(1 - trend.chance, THRESHOLDS.sure, 1 - THRESHOLDS.violated_over)
        is_in_doubt = doubt > _IN_DOUBT
        confirm = replace(
            request,
            purpose=Purpose.CONFIRM,
            # Settling may have used up the budget, and a doubtful refutation must be confirmed.
            worth=2.0 if is_in_doubt else 0.25,
            would_use_search=is_in_doubt,  # which costs several times the smaller worth
        )
        return [confirm] if doubt else []
    if rule is Rule.ONLY_BEYOND:
        in_range = _trend_in_range(side, profile)
        assert in_range is not None
        runs = _worth_doubling(
            profile, in_range.variance_by_point(in_range.whole, in_range.last_half)
        )
        return [replace(request, runs=runs, worth=0.25)]
    end = profile.points[-1]
    if rule is Rule.SEARCH_FELL_SHORT and not side.has_instances and end.can_get_runs:
        return [replace(request, runs={end: 2 * end.runs})]  # it may have missed the rare runs
    if rule is not Rule.BOUNDED:
        is_rising = trend.is_steep or trend.chance > THRESHOLDS.violated_over
        jumps = trend.rise(trend.last_step)[0] > trend.tolerance
        needs = request.would_use_further_point and (is_rising or jumps)
        return [replace(request, needs_further_point=needs)]

    requests = _runs_for_rare_values(side, profile, effort)
    sure = min(THRESHOLDS.sure_of_a_pass / effort**2, THRESHOLDS.pass_under / 2)
    if not profile.can_go_further:  # slight growth shows only on points further out
        sure = max(sure, THRESHOLDS.sure)
    if doubt := _doubt(trend.chance, sure, THRESHOLDS.pass_under):
        is_in_doubt = doubt > _IN_DOUBT
        confirm = replace(
            request,
            purpose=Purpose.CONFIRM,
            worth=1.0 if is_in_doubt and profile.can_go_further else 0.25 * doubt,
            would_use_search=is_rough and is_in_doubt,
        )
        requests.append(confirm)
    if trend.may_be_flat and not trend.is_flat:
        runs = _worth_doubling(profile, trend.variance_by_point(trend.flattest, trend.whole))
        requests.append(
            Request(purpose=Purpose.SHARPEN, side=side, profile=profile, worth=0.075, runs=runs)
        )
    return requests


def _doubt(chance: float, sure: float, most: float) -> float:
    """Place a verdict's chance of being wrong from 0, where it is sure, to 1, where it falls."""
    return math.log(max(chance / sure, 1), most / sure)


def _runs_for_rare_values(side: Side, profile: Profile, effort: float) -> list[Request]:
    """A rare large value can break an upper bound on a mean, most of all at the open end."""
    end, wanted = profile.part_in_range.points[-1], round(RUNS_FOR_A_TAIL * effort)
    if side.statistic.sign < 0 or not side.statistic.is_mean:
        return []
    if not end.can_get_runs or end.runs >= wanted or end.is_repeated:
        return []
    runs = {end: wanted}
    return [Request(purpose=Purpose.CONFIRM, side=side, profile=profile, worth=1.0, runs=runs)]


def _worth_doubling(profile: Profile, variance_by_x: dict[float, float]) -> dict[Point, int]:
    """Return the points at which twice the runs would most narrow a slope, for their cost."""
    gains = {
        point: variance_by_x.get(float(x), 0) / (point.runs * point.cost)
        for x, point in zip(profile.x, profile.points, strict=True)
        if point.can_get_runs
    }
    least = _NEAR_THE_BEST * max(gains.values(), default=0)
    return {point: 2 * point.runs for point, gain in gains.items() if gain > 0 and gain >= least}
