"""Checking claims: measure, judge, and measure more where the verdict is still open."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from greedybounds.bounds.language.claim import Claim, GridPoint, details_of, grid_points
from greedybounds.bounds.language.study import Study
from greedybounds.bounds.statistics.judge import CONFIDENCE, FIRM_CONFIDENCE, PASSES
from greedybounds.engine.cells import Cell, one_thread
from greedybounds.engine.evaluation import Blur, described, evaluate
from greedybounds.engine.search.allocator import RUNS_FOR_RARE_FAILURES, worth_doubling
from greedybounds.engine.sweep import Sweep
from greedybounds.engine.usercode import describe
from greedybounds.results.records import Result, StudyResult, StudyRow

MOST_TIMES = 9  # an open verdict gets up to so many times the declared runs at a point


def check_claims(sweep: Sweep, claims: Sequence[Claim], *, scale: int = 1) -> list[Result]:
    results = [described(claim) for claim in claims]
    grids, counts = {}, {}
    for index, claim in enumerate(claims):
        if results[index].verdict == "skipped":
            continue
        try:
            with one_thread():
                points = grid_points(claim)
            grids[index] = [(p, sweep.cell(claim.measure, p.argument)) for p in points]
            counts[index] = [point.runs * scale for point in points]
        except (Exception, SystemExit) as error:  # a user's rate or norm may raise anything
            results[index].verdict, results[index].reason = "error", describe(error)

    confidence = CONFIDENCE
    while counts:
        wanted: dict[Cell, int] = defaultdict(int)
        for index in counts:
            for (_, cell), count in zip(grids[index], counts[index], strict=True):
                wanted[cell] = max(wanted[cell], count)
        try:
            sweep.fill(wanted)
        except KeyboardInterrupt:
            sweep.stop(by_the_user=True)
        for index, before in list(counts.items()):
            claim, points = claims[index], [point for point, _ in grids[index]]
            try:
                results[index], blur = evaluate(claim, grids[index], before, confidence)
            except (ArithmeticError, ValueError) as error:
                results[index], blur = described(claim), {}
                results[index].verdict = "error"
                results[index].reason = f"Its measurements cannot be fitted: {error}"
            counts[index] = _next_counts(claim, results[index], points, before, blur, scale)
            if counts[index] == before:
                del counts[index]
        confidence, settled = FIRM_CONFIDENCE, len(claims) - len(counts)
        sweep.stage = settled / len(claims), f"{settled} of {len(claims)} claims are settled"
    return results


def _next_counts(
    claim: Claim, result: Result, grid: list[GridPoint], counts: list[int], blur: Blur, scale: int
) -> list[int]:
    most = MOST_TIMES * scale * np.array([point.runs for point in grid])
    runs = np.array(counts)
    if blur:
        blurs, work = np.array([(blur.get(point.x, 0), point.work) for point in grid]).T
        chosen = worth_doubling(blurs * (runs < most), runs, work)
        runs[chosen] = np.minimum(2 * runs, most)[chosen]
    is_exposed = claim.quantile is None and claim.side != "at-least"  # to a rare large value
    if details_of(claim).has_default_runs and is_exposed and result.verdict in PASSES:
        end = -1 if claim.limit == "large" else 0
        runs[end] = max(runs[end], RUNS_FOR_RARE_FAILURES)
    return list(map(int, runs))


def run_study(sweep: Sweep, study: Study, *, scale: int = 1) -> StudyResult:
    result = StudyResult(id=study.id, title=study.title, setting=study.setting)
    with one_thread():
        cells = [(at, sweep.cell(study.measure, argument)) for at, argument in study.cells()]
    runs = study.runs * scale
    sweep.fill({cell: runs for _, cell in cells})
    for at, cell in cells:
        if cell.failure is not None:
            result.problem = f"At {at}, run {cell.failure.run}: {cell.failure.message}"
        elif len(done := cell.first(runs)) < runs:
            result.problem = "Cut short by the time limit."
        else:
            values = {name: [run[name] for run in done] for name in study.quantities}
            result.rows.append(StudyRow(at=at, values=values))
    return result
