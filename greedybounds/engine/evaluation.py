"""From a claim and its finished runs to a Result."""

import re
from collections.abc import Sequence

import numpy as np

from greedybounds.analysis.fitting import add_estimates, band_fields, fit_fields
from greedybounds.bounds.bandit.measures import STOPPED_LEARNING, has_stopped_learning, remarks
from greedybounds.bounds.language.claim import VALUE, Claim, Details, GridPoint, details_of
from greedybounds.bounds.statistics.band import TOLERANCE, Band
from greedybounds.bounds.statistics.judge import CONFIDENCE, PASSES, SURE, gravest, judge
from greedybounds.bounds.statistics.ratios import (
    FALSE_REFUTATIONS,
    Statistic,
    judge_constant,
    missed_share,
)
from greedybounds.bounds.statistics.slopes import summarise
from greedybounds.engine.cells import Cell
from greedybounds.results.records import Point, Result

Grid = Sequence[tuple[GridPoint, Cell]]
Blur = dict[float, float]  # by x, how much each point's noise keeps a verdict open
_FROM_THE_CLAIM = ("id", "expected", "quantile", "statement", "source", "why", "finding")


def described(claim: Claim) -> Result:
    """Return the result of a claim that has not been run."""
    details = details_of(claim)
    fields = details._asdict() | band_fields(claim, details.symbol)
    fields |= {name: getattr(claim, name) for name in _FROM_THE_CLAIM}
    fields["control"] = claim.control and "violated" in claim.expected
    return Result(
        **fields, verdict="skipped" if details.skip else "inconclusive", reason=details.skip
    )


def evaluate(
    claim: Claim, grid: Grid, counts: Sequence[int], confidence: float
) -> tuple[Result, Blur]:
    """Judge the first runs of each point. Tell also where more of them could change that."""
    result = described(claim)
    runs = [cell.first(count) for (_, cell), count in zip(grid, counts, strict=True)]
    every_run = [run for at_point in runs for run in at_point]
    result.setting = _ranges([point.setting for point, _ in grid])
    result.divided_by = " × ".join(filter(None, [grid[0][0].divided_by, result.divided_by]))
    if (stopped := _stopped(result, grid, counts, every_run)) is not None:
        return stopped, {}

    result.points = [
        Point(
            x=point.x,
            x_stderr=point.x_stderr,
            setting=point.setting,
            divisor=point.divisor,
            predicted=point.predicted,
            values=[run[result.quantity] for run in at_point],
        )
        for (point, _), at_point in zip(grid, runs, strict=True)
    ]
    wanted, details = sum(counts), details_of(claim)
    blur = judge_points(result, details, confidence) if every_run else {}
    result.notes += _remarks(result, every_run)
    if len(every_run) < wanted:
        result.verdict = "inconclusive"
        result.reason = (
            f"Cut short, after {len(every_run)} of {wanted} runs. More time would settle it."
        )
        for point, cell in [each for each in grid if each[1].stalled][:1]:
            result.reason += f" At {result.axis} = {point.x:g}, {cell.stalled}."
        return result, {}
    if details.may_stay_far_under:
        if result.verdict == "inconclusive" and _far_under_the_bound(result):
            result.verdict, blur = "holds", {}
            result.reason = (
                "The measurement stays under a tenth of the bound at every point, so the bound "
                "holds here, whatever the slope."
            )
        if result.passed and result.policy and all(map(has_stopped_learning, runs)):
            result.verdict, result.reason, blur = "inconclusive", STOPPED_LEARNING, {}
    return result, blur


def _far_under_the_bound(result: Result) -> bool:
    return result.side == "at-most" and all(
        (point.estimate or 0) < 0.1 * (point.predicted or 0) for point in result.points
    )


def judge_points(result: Result, details: Details, confidence: float) -> Blur:
    """Fill in the result's fit and verdict from its points."""
    points, band = [point for point in result.points if point.values], result.band
    assert band is not None
    x = np.repeat([point.x for point in points], [len(point.values) for point in points])
    curve = summarise(x, np.concatenate([p.values for p in points]), quantile=result.quantile)
    add_estimates(points, curve)
    divisors = {point.x: point.divisor for point in points}
    kept = [point for point in points if point.estimate is not None]
    found = judge(
        curve,
        band,
        divisor=lambda x: np.array([divisors[each] for each in x.tolist()]),
        claimed=details.claimed,
        x_stderr=np.array([point.x_stderr for point in kept]),
        axis=result.axis,
    )
    divisor = np.array([point.divisor for point in kept])
    for name, value in fit_fields(curve, divisor, found, confidence).items():
        setattr(result, name, value)
    is_firm = found.is_firm or confidence == CONFIDENCE
    is_unsure = details.has_default_runs and result.verdict in PASSES and found.chance > SURE
    is_open = result.verdict == "inconclusive" or not is_firm or is_unsure
    blur = found.blur if is_open or (found.may_be_tight and not result.passed) else {}
    if points[0].predicted is not None and (conflict := _contradiction(band, points)):
        result.verdict, result.reason = "inconclusive", conflict
        return {}
    if band.ceiling or band.floor:
        blur = _judge_constants(result, band, points, details.has_constant, blur)
    if result.verdict in PASSES and (runs := len(points[-(band.toward > 0)].values)) > 1:
        # A failure may show only near the limit, so only the runs there count.
        result.reason += f" {missed_share(runs)}"
    return blur


def _judge_constants(
    result: Result, band: Band, points: Sequence[Point], has_constant: bool, blur: Blur
) -> Blur:
    """A ceiling or a floor is a stated constant. Bring its verdict to bear on the slope's."""
    ratios = [(point.estimate or 0) / (point.predicted or 1) for point in points]
    verdicts, words, is_past = [], [], False
    unsure: Blur = {}
    for sign, constant in ((1, band.ceiling), (-1, band.floor)):
        if constant is None:
            continue
        statistic, chance = Statistic(sign, result.quantile), FALSE_REFUTATIONS / len(points)
        limits = [
            statistic.limits(np.array(point.values), constant * (point.predicted or 1), chance)
            for point in points
        ]
        verdicts.append(judge_constant(limits))
        is_past |= any(each.log > 0 for each in limits)
        unsure |= {p.x: 1.0 for p, each in zip(points, limits, strict=True) if each.is_open}
        words.append(
            f"rises to {max(ratios):.6g} at most, against a ceiling of {constant:g}"
            if sign > 0
            else f"falls to {min(ratios):.6g} at least, against a floor of {constant:g}"
        )
    verdict, text = gravest(verdicts), "measured / predicted " + " and ".join(words)
    if has_constant and result.verdict == "violated":
        if not is_past:
            result.verdict = "inconclusive"
            result.reason = (
                f"The slope is on the forbidden side, but {text}. A grid that goes further toward "
                "the limit would settle it."
            )
        return {}
    if has_constant and result.policy is not None:  # the constant is the paper's algorithm's
        result.notes += [f"Warning: the constant is beyond the bound's, as {text}."] * is_past
    elif verdict == "violated":
        result.verdict, result.reason = verdict, f"The stated constant does not hold: {text}."
        return {}
    elif verdict == "inconclusive":
        result.verdict = verdict
        result.reason = f"It is not settled: {text}, within its noise. More runs may settle it."
        return unsure
    elif not has_constant:
        result.verdict, result.reason = verdict, f"The stated constant holds: {text}."
        return {}
    return blur


def _contradiction(band: Band, points: Sequence[Point]) -> str:
    """Doubt the claim itself if its ``rate``, judged as a measurement, breaks its exponent."""
    curve = summarise([p.x for p in points], [(p.predicted or 0) / p.divisor for p in points])
    wider = max(band.tolerance, TOLERANCE)
    exactly = Band(exponent=band.exponent, side="exactly", limit=band.limit, tolerance=wider)
    found = judge(curve, exactly)
    if found.verdict != "violated" or found.whole is None:
        return ""
    after = " with the log factor divided out" if band.log_power else ""
    return (
        f"The claim contradicts itself: its exponent is {band.exponent:zg}, but its rate has a "
        f"slope of {found.whole.slope.value:z.3g} on this grid{after}. Correct one of them."
    )


def _stopped(
    result: Result, grid: Grid, counts: Sequence[int], runs: list[dict[str, float]]
) -> Result | None:
    """Return the result of a claim that crashed or does not apply."""
    for (point, cell), count in zip(grid, counts, strict=True):
        if cell.failure is not None and cell.failure.run < count:
            run, message, declined, _ = cell.failure
            if declined and result.policy is not None:
                result.verdict, result.reason = "skipped", f"The policy declined it: {message}"
            else:
                where = f"{result.id}, at {result.axis} = {point.x:g}, run {run}"
                result.verdict, result.reason = "error", f"{where}: {message}"
            return result
    lacking = [result.quantity not in run for run in runs]
    if not any(lacking):
        return None
    if result.quantity == VALUE:
        result.verdict, result.reason = "error", "measure must return one number, got a mapping"
    elif all(lacking) and result.policy is not None:
        result.verdict, result.reason = "skipped", "The policy has no `estimate` to measure."
    else:
        result.verdict, result.reason = "error", "In some runs the policy ended with no estimate."
    return result


def _remarks(result: Result, runs: list[dict[str, float]]) -> list[str]:
    found = remarks(runs, result.setting)
    if result.policy is not None and runs and (faced := re.search("bisect|cancel", result.setting)):
        found.append(f"It faced {faced[0]}, which need not be this policy's worst case.")
    return found


def _ranges(settings: Sequence[str]) -> str:
    """Merge the first and last settings: "p=50, T=8" and "p=50, T=64" give "p=50, T=8 to 64"."""
    pairs = zip(settings[0].split(", "), settings[-1].split(", "), strict=False)
    return ", ".join(a if a == b else f"{a} to {b.rpartition('=')[2]}" for a, b in pairs)
