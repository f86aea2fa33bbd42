"""The one assumption about rare values, checked wherever a verdict on a mean rests on it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from greedybounds.bounds.statistics.tails import RUNS_FOR_A_TAIL, Tail, heavy_among, tail_of
from greedybounds.bounds.verdict.evidence import Point, Profile, Side
from greedybounds.bounds.verdict.findings import Finding, Purpose, Request
from greedybounds.bounds.verdict.rules import Rule

_FEW_EVENTS = 100  # they give a chance to within 20%


class Doubt(NamedTuple):
    point: Point
    tail: Tail
    quantity: str = ""  # empty for the side's own values


def _tails(side: Side, points: Sequence[Point], way: int) -> dict[str, list[Tail]]:
    """Return each point's tail, for every quantity whose rare runs could mislead.

    A formula such as a root or a log can hide that the mean of what it is applied to rests on rare
    runs, and a statement may be meant of that mean. So each measured quantity is checked too.
    """
    if not (side.statistic.is_mean and points):
        return {}
    tails = {}
    if not side.support.are_events and (way > 0 or not side.support.is_nonnegative):
        tails[""] = [tail_of(point.values, way) for point in points]
    is_plain_refutation = way < 0 and side.support.is_nonnegative
    for name in points[0].quantities:
        if not is_plain_refutation:
            tails[name] = [tail_of(np.abs(point.quantities[name]), 1) for point in points]
    return tails


def heavy_tails(side: Side, points: Sequence[Point], way: int) -> list[Doubt]:
    """Return the points whose mean may be far larger (``way`` 1) or smaller (-1) than it looks."""
    points = [point for point in points if not point.is_exact]
    return [
        Doubt(point, tail, name)
        for name, own in _tails(side, points, way).items()
        for point, tail, is_heavy in zip(points, own, heavy_among(own), strict=True)
        if is_heavy or (point.is_unsettled and not name)
    ]


def may_hide_a_heavy_tail(side: Side, point: Point) -> bool:
    """Tell whether a point has too few runs to show a heavy tail, and has not shown a light one."""
    if point.runs >= RUNS_FOR_A_TAIL:
        return False
    tails = _tails(side, [point], side.statistic.sign).values()
    return not all(tail.is_shown_light for [tail] in tails)


def rests_on_rare_runs(finding: Finding) -> bool:
    """Tell whether a mean is left open for want of runs that plain sampling does not draw."""
    side, point = finding.side, finding.point
    if side is None or not side.statistic.is_mean or (point and point.is_exact):
        return False
    if finding.rule is Rule.TOO_CLOSE and side.support.are_events and point:
        return bool(point.values.sum() < _FEW_EVENTS)
    if finding.rule in (Rule.HEAVY_TAIL, Rule.ZEROS):
        return True
    return bool(heavy_tails(side, side.points, 1))


def heavy_tail_finding(side: Side, doubts: Sequence[Doubt], profile: Profile | None) -> Finding:
    """More runs may show a tail to be light. The heaviest goes first, as it may never be."""
    point, tail, quantity = max(
        doubts,
        key=lambda each: (
            each.point.is_unsettled,
            not each.quantity,
            each.tail.shape,
            each.tail.share,
        ),
    )
    wanted = max(2 * point.runs, 0 if point.is_repeated else RUNS_FOR_A_TAIL // 2)
    runs = {point: wanted} if point.can_get_runs and not point.is_unsettled else {}
    request = Request(
        purpose=Purpose.SETTLE,
        side=side,
        profile=profile,
        worth=1.0 if profile else 0.25,
        runs=runs,
    )
    return Finding(
        rule=Rule.HEAVY_TAIL,
        side=side,
        profile=profile,
        point=point,
        tail=tail,
        quantity=quantity,
        requests=[request] if runs else [],
    )
