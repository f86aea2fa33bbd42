"""Checking claims. A claim is a theorem on a fixed path, so its sampler has nothing to search."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, cast

import numpy as np

from greedybounds.analysis.fitting import fit_slope
from greedybounds.analysis.lines import band_fields, power_of, rate_sides, record_line
from greedybounds.analysis.remarks import FOLLOWING_ASSUMES
from greedybounds.bounds.language.claim import VALUE, Claim, details_of, grid_points
from greedybounds.bounds.language.following import UNSETTLED, followed_mean, following_fields
from greedybounds.bounds.rare.estimates import Experiment
from greedybounds.bounds.statistics.band import TOLERANCE
from greedybounds.bounds.statistics.rates import Rate
from greedybounds.bounds.statistics.ratios import Statistic
from greedybounds.bounds.statistics.slopes import summarise
from greedybounds.bounds.verdict.decide import settle
from greedybounds.bounds.verdict.evidence import (
    Evidence,
    Gap,
    Point,
    Profile,
    Side,
    Support,
    Untested,
)
from greedybounds.bounds.verdict.findings import Decision, Purpose, Request
from greedybounds.bounds.verdict.heavy_tails import rests_on_rare_runs
from greedybounds.bounds.verdict.thresholds import THRESHOLDS
from greedybounds.engine.cells import Cell, Run, one_thread
from greedybounds.engine.search.costs import is_light
from greedybounds.engine.search.ledger import SettingFailed
from greedybounds.engine.search.tuning import TUNING
from greedybounds.engine.sweep import Sweep
from greedybounds.engine.usercode import describe
from greedybounds.results import records
from greedybounds.results.records import Result

MOST_TIMES = 9  # an open verdict gets up to so many times the declared runs at a point
_FIRST_REPEATS = 8  # of subset simulation, at each point
_STAGED_CONFIDENCE = 0.99  # of a slope that is shown after runs were added
_FROM_THE_CLAIM = ("id", "expected", "quantile", "statement", "source", "why", "finding")
_FROM_THE_DETAILS = ("axis", "better", "quantity", "policy", "formula", "theorem", "reconstructed")


def described(claim: Claim) -> Result:
    """Return the result of a claim that has not been run."""
    details = details_of(claim)
    return Result(
        **band_fields(claim, details.symbol),
        **{name: getattr(details, name) for name in _FROM_THE_DETAILS},
        **{name: getattr(claim, name) for name in _FROM_THE_CLAIM},
        control=claim.control and "violated" in claim.expected,
        verdict="skipped" if details.skip else "inconclusive",
        reason=details.skip,
    )


def _repeat(
    measure: Callable[..., Any], quantity: str, argument: Any, rng: np.random.Generator
) -> dict[str, Any]:
    def judge(calls: list[Any]) -> tuple[list[float], list[Any]]:
        values = np.array([each[quantity] if isinstance(each, Mapping) else each for each in calls])
        return np.abs(values, dtype=float).tolist(), list(values.astype(float))

    mean, readings = followed_mean(Experiment(partial(measure, argument), judge, rng), True)
    return readings | {quantity: mean}


class GridSampler:
    """Gives runs at the points of a claim's grid, which are kept in ascending order."""

    def __init__(self, sweep: Sweep, claim: Claim, scale: int) -> None:
        self.sweep, self.claim, self.details = sweep, claim, details_of(claim)
        with one_thread():
            self.grid = grid_points(claim)
        self.cells = [sweep.cell(claim.measure, point.argument) for point in self.grid]
        self.declared = [point.runs * scale for point in self.grid]
        self.counts = list(self.declared)
        self._most = [MOST_TIMES * count for count in self.declared]
        if self.details.has_default_runs and not self.details.has_constant:
            self._most = [TUNING.budget_for_constants // 2] * len(self.grid)  # as a theorem has
        self.rate_side: Side | None = None  # as the last evidence had it

    def can_follow(self) -> bool:
        """A measure that states its work is a bandit's, and too slow."""
        if any(point.work > 1 for point in self.grid):
            return False
        ends = [self.grid[0].argument, self.grid[-1].argument]
        return is_light(self.sweep, self.claim.measure, ends)

    def following(self) -> "GridSampler":
        """Return a sampler each of whose runs estimates the mean by subset simulation."""
        found = copy(self)
        repeat = partial(_repeat, self.claim.measure, self.details.quantity)
        found.cells = [self.sweep.cell(repeat, c.argument, f"followed {c.key}") for c in self.cells]
        found.declared, found.counts = ([_FIRST_REPEATS] * len(self.grid) for _ in range(2))
        found._most = [MOST_TIMES * _FIRST_REPEATS] * len(self.grid)
        _fill(self.sweep, [found])
        return found

    def runs(self) -> list[list[Run]]:
        return [cell.first(count) for cell, count in zip(self.cells, self.counts, strict=True)]

    def evidence(self) -> Evidence:
        claim, details, runs = self.claim, self.details, self.checked_runs()
        samples = {
            at: np.array([run[details.quantity] for run in own])
            for at, own in enumerate(runs)
            if own
        }
        support = Support.of(samples.values())
        x, divisors = np.array([(point.x, point.divisor) for point in self.grid]).T
        bounds = divisors * power_of(x, claim)
        if (predicted := self.grid[0].predicted) is not None:
            bounds *= predicted / bounds[0]
        points = [
            Point(
                key=at,
                setting={details.axis: self.grid[at].x},
                values=values,
                bound=bounds[at],
                is_exact=support.looks_exact and min(self.counts) > 1,
                most_runs=self._most[at],
                cost=self.grid[at].work,
                **(following_fields(runs[at]) if UNSETTLED in runs[at][0] else {}),
            )
            for at, values in samples.items()
        ][:: claim.toward]
        on_the_grid = [self.grid[cast(int, point.key)] for point in points]
        profile = Profile(
            variable=details.axis,
            direction=claim.toward,
            x=[each.x for each in on_the_grid],
            points=points,
            claimed=details.claimed or Rate(claim.toward * claim.exponent, claim.log_power),
            bound_stderr=np.array([claim.exponent * each.x_stderr for each in on_the_grid]),
        )
        sides = rate_sides(claim, profile, claim.quantile, support)
        self.rate_side = sides[0]
        return Evidence(
            sides=[*(sides if details.has_constant else []), *self._stated_sides(points, support)],
            untested=self._untested(runs),
            may_stay_far_under=details.may_stay_far_under,
        )

    def _stated_sides(self, points: Sequence[Point], support: Support) -> list[Side]:
        """A ceiling or a floor on measured / predicted is a stated constant."""
        predicted = [self.grid[cast(int, point.key)].predicted or 0 for point in points]
        return [
            Side(
                statistic=Statistic(sign, self.claim.quantile),
                has_unknown_c=False,
                points=[
                    replace(p, bound=limit * v) for p, v in zip(points, predicted, strict=True)
                ],
                support=support,
                is_advisory=self.details.has_constant and self.details.policy is not None,
            )
            for sign, limit in ((1, self.claim.ceiling), (-1, self.claim.floor))
            if limit is not None
        ]

    def _untested(self, runs: Sequence[Sequence[Run]]) -> list[Untested]:
        done, found = sum(map(len, runs)), []
        if done < sum(self.counts):
            found.append(Untested(Gap.CUT_SHORT, (done, sum(self.counts))))
        if why := self.details.why_a_pass_is_empty(runs):
            found.append(Untested(Gap.VACUOUS, (why,)))
        return found + self._contradictions

    @cached_property
    def _contradictions(self) -> list[Untested]:
        """The claim's own rate, judged as a measurement, must have its exponent."""
        claim = self.claim
        if self.grid[0].predicted is None:
            return []
        own = fit_slope(
            [point.x for point in self.grid],
            [(point.predicted or 0) / point.divisor for point in self.grid],
            exponent=claim.exponent,
            side="exactly",
            limit=claim.limit,
            tolerance=max(claim.tolerance, TOLERANCE),
        )
        if own.verdict != "violated":
            return []
        return [Untested(Gap.CONTRADICTION, (claim.exponent, own.slope))]

    def checked_runs(self) -> list[list[Run]]:
        """Return each point's runs, or raise if the claim crashed or does not apply."""
        details, runs = self.details, self.runs()
        for point, cell, count in zip(self.grid, self.cells, self.counts, strict=True):
            if cell.failure is not None and cell.failure.run < count:
                if cell.failure.declined and details.policy is not None:
                    raise SettingFailed(f"The policy declined it: {cell.failure.message}", True)
                where = f"{self.claim.id}, at {details.axis} = {point.x:g}, run {cell.failure.run}"
                raise SettingFailed(f"{where}: {cell.failure.message}")
        lacking = [details.quantity not in run for own in runs for run in own]
        if not any(lacking):
            return runs
        if details.quantity == VALUE:
            raise SettingFailed("measure must return one number, got a mapping")
        if all(lacking) and details.policy is not None:
            raise SettingFailed("The policy has no `estimate` to measure.", declined=True)
        raise SettingFailed("In some runs the policy ended with no estimate.")

    def supply(self, requests: Sequence[Request]) -> bool:
        """Runs that the claim has chosen for itself are trusted, once they give a verdict."""
        is_wanted = {
            Purpose.SETTLE: True,
            Purpose.CONFIRM: self.details.has_default_runs,
            Purpose.SHARPEN: "holds" not in self.claim.expected,
        }
        before = list(self.counts)
        for request in requests:
            is_affordable = sum(before) < request.worth * TUNING.budget_for_constants
            if is_wanted[request.purpose] and (is_affordable or self.details.has_constant):
                for point, count in request.runs.items():
                    at = cast(int, point.key)
                    self.counts[at] = max(self.counts[at], min(count, self._most[at]))
        _fill(self.sweep, [self])
        return self.counts != before


def _fill(sweep: Sweep, samplers: Sequence[GridSampler]) -> None:
    wanted: dict[Cell, int] = {}
    for sampler in samplers:
        for cell, count in zip(sampler.cells, sampler.counts, strict=True):
            wanted[cell] = max(wanted.get(cell, 0), count)
    try:
        sweep.fill(wanted)
    except KeyboardInterrupt:
        sweep.stop(by_the_user=True)


def check_claims(sweep: Sweep, claims: Sequence[Claim], *, scale: int = 1) -> list[Result]:
    results, samplers = list(map(described, claims)), []
    for claim, result in zip(claims, results, strict=True):
        if result.verdict != "skipped":
            try:
                samplers.append((GridSampler(sweep, claim, scale), result))
            except (Exception, SystemExit) as error:  # a user's rate or norm may raise anything
                result.verdict, result.reason = "error", describe(error)
    _fill(sweep, [sampler for sampler, _ in samplers])  # together, so that the workers stay busy
    for number, (sampler, result) in enumerate(samplers):
        sweep.stage = number / len(samplers), f"{number} of {len(samplers)} claims are settled"
        result.setting = _ranges([point.setting for point in sampler.grid])
        try:
            _settle(sampler, result)
        except SettingFailed as failure:
            result.verdict, result.reason = "skipped" if failure.declined else "error", str(failure)
        except (ArithmeticError, ValueError) as error:
            result.verdict, result.reason = "error", f"Its measurements cannot be fitted: {error}"
    return results


def _settle(sampler: GridSampler, result: Result) -> None:
    is_measured = any(sampler.checked_runs())
    decision = settle(sampler) if is_measured else None
    is_open = decision is not None and decision.verdict == "inconclusive"
    if decision and is_open and any(map(rests_on_rare_runs, decision.reasons)):
        sampler, decision = _followed(sampler, decision, result)
    runs, grid = sampler.runs(), sampler.grid
    result.divided_by = " × ".join(filter(None, [grid[0].divided_by, result.divided_by]))
    result.points = [
        records.Point(
            x=point.x,
            x_stderr=point.x_stderr,
            setting=point.setting,
            divisor=point.divisor,
            predicted=point.predicted,
            values=[run[result.quantity] for run in own],
        )
        for point, own in zip(grid, runs, strict=True)
    ]
    if decision is None or sampler.rate_side is None:
        result.reason = "Cut short, before any run had finished. More time would settle it."
    else:
        x = np.repeat([point.x for point in grid], list(map(len, runs)))
        values = np.concatenate([point.values for point in result.points])
        curve = summarise(x, values, quantile=result.quantile)
        divisors = {point.x: point.divisor for point in grid}
        divisor = np.array([divisors[each] for each in curve.x.tolist()])
        is_staged = sampler.counts != sampler.declared
        confidence = _STAGED_CONFIDENCE if is_staged else THRESHOLDS.slope_confidence
        record_line(result, decision, sampler.rate_side, curve, divisor, confidence)
        result.notes += sampler.details.notes([run for own in runs for run in own], result.setting)
    stalled = [
        (point, cell) for point, cell in zip(grid, sampler.cells, strict=True) if cell.stalled
    ]
    if stalled and result.verdict == "inconclusive":
        point, cell = stalled[0]
        result.reason += f" At {result.axis} = {point.x:g}, {cell.stalled}."


def _followed(
    plain: GridSampler, decision: Decision, result: Result
) -> tuple[GridSampler, Decision]:
    """Decide again by subset simulation. If that cannot be done, the first decision stands."""
    with suppress(SettingFailed):
        if plain.can_follow() and all((sampler := plain.following()).checked_runs()):
            found = sampler, settle(sampler)
            result.notes.append(f"Each value estimates the mean. {FOLLOWING_ASSUMES}")
            return found
    return plain, decision


def _ranges(settings: Sequence[str]) -> str:
    """Merge the first and last settings: "p=50, T=8" and "p=50, T=64" give "p=50, T=8 to 64"."""
    pairs = zip(settings[0].split(", "), settings[-1].split(", "), strict=False)
    return ", ".join(a if a == b else f"{a} to {b.rpartition('=')[2]}" for a, b in pairs)
