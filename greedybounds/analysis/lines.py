"""A rate along one axis, as evidence and as a record. Claims and fits share this."""

import dataclasses
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from greedybounds.analysis.conclusions import record_verdict
from greedybounds.analysis.reasons import in_words, missed_share
from greedybounds.bounds.statistics.band import Band
from greedybounds.bounds.statistics.ratios import Statistic
from greedybounds.bounds.statistics.slopes import Curve, slope_weights
from greedybounds.bounds.verdict.constants import is_past_its_bound
from greedybounds.bounds.verdict.evidence import Profile, Side, Support
from greedybounds.bounds.verdict.findings import Decision, Finding
from greedybounds.bounds.verdict.rates import trend_of
from greedybounds.bounds.verdict.rules import PASSES
from greedybounds.bounds.verdict.trends import FEWEST_POINTS
from greedybounds.core.arrays import Array
from greedybounds.results.records import Point, Result

_MOST_NAMED = 5  # of the points that are left out


def band_fields(band: Band, symbol: str = "x") -> dict[str, Any]:
    fields = {field.name: getattr(band, field.name) for field in dataclasses.fields(Band)}
    log = f"log {symbol}" if band.limit == "large" else f"log(1 / {symbol})"
    words = {0.0: "", 1.0: log, -1.0: f"1 / {log}"}
    return fields | {"divided_by": words.get(band.log_power, f"({log})^{band.log_power:g}")}


def power_of(x: Array, band: Band) -> Array:
    """Return x^exponent, up to a constant that keeps it within floating point."""
    logs = band.exponent * np.log(x)
    return np.asarray(np.exp((logs - (logs.max() + logs.min()) / 2).clip(-600, 600)))


def rate_sides(
    band: Band, profile: Profile, quantile: float | None, support: Support
) -> list[Side]:
    """Return a side for each way in which the ratio to the claimed rate must not go."""
    return [
        Side(
            statistic=Statistic(sign, quantile),
            has_unknown_c=True,
            points=profile.points,
            support=support,
            profiles=[profile],
            tolerance=band.tolerance,
        )
        for sign in band.forbidden
    ]


def record_line(
    result: Result, decision: Decision, side: Side, curve: Curve, divisor: Array, confidence: float
) -> None:
    """Fill in a result's verdict and its fitted line.

    ``side`` holds the profile that was judged, and ``curve`` the measurements behind it, which are
    fitted over ``divisor``.
    """
    record_verdict(result, decision)
    [profile] = side.profiles
    result.reason = " ".join(map(in_words, _to_explain(decision)))
    if result.verdict in PASSES and (runs := profile.points[-1].runs) > 1:
        # A failure may show only near the limit, so only the runs there count.
        result.reason += f" {missed_share(runs)}"
    logs = np.log(curve.level / divisor)
    result.notes += _notes(curve, logs, result.tolerance)
    for ceiling in decision.evidence.sides:
        if ceiling.is_advisory and is_past_its_bound(ceiling):
            is_upper = ceiling.statistic.sign > 0
            name, limit = ("ceiling", result.ceiling) if is_upper else ("floor", result.floor)
            result.notes.append(f"Warning: measured / predicted is past the {name} of {limit:g}.")
    _add_estimates(result.points, curve)
    if curve.x.size < FEWEST_POINTS:
        return
    trend = trend_of(side, profile, profile.curve(side.statistic))
    whole, last_half = (
        stretch.slope._replace(value=stretch.slope.value + (result.exponent or 0))
        for stretch in (trend.whole, trend.last_half)
    )
    result.slope, result.interval = whole.value, whole.interval(confidence)
    result.last_half_slope = last_half.value
    result.last_half_interval = last_half.interval(confidence)
    result.confidence = confidence
    result.intercept = float(np.mean(logs - whole.value * np.log(curve.x)))


def _to_explain(decision: Decision) -> list[Finding]:
    """Two sides of a rate may say much the same, so only the one in more doubt is shown."""
    of_the_rate = [each for each in decision.reasons if each.side and each.side.has_unknown_c]
    others = [each for each in decision.reasons if each not in of_the_rate]
    if not of_the_rate:
        return others
    shown = max(of_the_rate, key=lambda each: each.trend.chance if each.trend else 0)
    if decision.verdict in PASSES:  # a ceiling that holds is no news
        return [replace(shown, is_tight=decision.verdict == "tight")]
    return [*others, shown]


def _add_estimates(points: Sequence[Point], curve: Curve) -> None:
    intervals = curve.intervals()
    for point in points:
        index = np.searchsorted(curve.x, point.x)
        if index < curve.x.size and curve.x[index] == point.x:
            point.estimate = float(curve.level[index])
            if intervals is not None:
                point.interval = float(intervals[index, 0]), float(intervals[index, 1])


def _notes(curve: Curve, logs: Array, tolerance: float) -> list[str]:
    notes = []
    if curve.left_out.size:
        shown = ", ".join(f"{x:g}" for x in curve.left_out[:_MOST_NAMED])
        if curve.left_out.size > _MOST_NAMED:
            shown += f" and {curve.left_out.size - _MOST_NAMED} more"
        notes.append(f"Left out x = {shown}: a value of 0 or less has no logarithm.")
    if curve.effects is None and curve.x.size:
        notes.append(
            "The runs are identical, so the interval reflects only the line's misfit. If the "
            "measure should be random, let it take all randomness from `rng`."
            if np.median(curve.runs) > 1.5
            else "Warning: this is a single curve with no repeats, so its interval leaves out "
            "run-to-run noise."
        )
    if curve.x.size >= FEWEST_POINTS:
        count = (curve.x.size + 1) // 2
        low, high = (slope_weights(curve.x, part) for part in (slice(count), slice(-count, None)))
        ends = curve.combine(high - low, logs).interval(0.99)
        if max(ends[0], -ends[1]) > tolerance / 4:
            notes.append(
                f"The curve bends: its slope is {low @ logs:.3f} on the lower half of the grid and "
                f"{high @ logs:.3f} on the upper. An added constant does that, and a grid nearer "
                "the limit avoids it. So does a log factor: if one can be derived, allow for it "
                "with --log-power (log_power in a claim)."
            )
    return notes
