"""What each table holds, as a DataFrame. `markup` and `terminal` write them out."""

from collections.abc import Callable, Sequence
from statistics import fmean, median

import pandas as pd

from greedybounds.analysis.comparison import Judged
from greedybounds.analysis.proofs import loose_by
from greedybounds.bounds.statistics.intervals import Mean
from greedybounds.report import wording
from greedybounds.report.wording import ends
from greedybounds.results.records import Difference, Result, StudyResult
from greedybounds.results.theorems import Repair, TheoremResult

Cell = str | float | None


def as_text(table: pd.DataFrame, escape: Callable[[str], str] = str) -> pd.DataFrame:
    """Turn each cell and heading into one line for people to read."""

    def text(cell: Cell) -> str:
        if isinstance(cell, str):
            return escape(wording.one_line(cell))
        return "" if cell is None or pd.isna(cell) else escape(wording.number(cell))

    return table.map(text).rename(columns=text)


def numeric_columns(table: pd.DataFrame) -> list[bool]:
    return [not any(isinstance(cell, str) for cell in column) for _, column in table.items()]


def _table(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> pd.DataFrame:
    # Cells keep their own types, or a count in a column with a gap would become a float.
    return pd.DataFrame(rows, columns=header, dtype=object)


def _filled(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> pd.DataFrame:
    """Return the table without its empty columns."""
    table = _table(header, rows)
    filled = (table.notna() & table.ne("")).to_numpy().any(axis=0)
    return table.loc[:, filled] if filled.any() else table


def verdicts(results: Sequence[Result]) -> pd.DataFrame:
    rows = []
    for result in results:
        slope = wording.with_interval(result.slope, result.interval)
        level = "" if result.interval is None else f"{100 * result.confidence:.3g}%"
        rows.append([result.id, wording.claimed(result), slope, level, wording.verdict(result)])
    first = "group" if results and all(map(wording.claims_nothing, results)) else "claim"
    return _filled([first, "claimed", "measured slope [interval]", "confidence", "verdict"], rows)


def verdicts_for_a_paper(results: Sequence[Result]) -> pd.DataFrame:
    rows: list[list[Cell]] = []
    for result in results:
        slope = map(_rounded, (result.slope, *ends(result.interval)))
        level = result.interval and f"{100 * result.confidence:.3g}%"
        verdict = wording.verdict(result) and result.verdict
        rows.append([result.id, wording.claimed(result), *slope, level, verdict])
    return _filled(["claim", "claimed", "slope", "low", "high", "confidence", "verdict"], rows)


def _rounded(slope: float | None) -> float | None:
    return None if slope is None else round(slope, 3) + 0.0  # which turns -0 into 0


def _with_steps(results: Sequence[TheoremResult]) -> list[TheoremResult]:
    return [each for result in results for each in (result, *result.steps)]


def _constant(result: TheoremResult) -> list[Cell]:
    has_none = result.has_constant and not wording.survives(result)
    return [None] * 3 if has_none else [result.constant, *ends(result.constant_interval)]


def theorems_for_a_paper(results: Sequence[TheoremResult]) -> list[pd.DataFrame]:
    """Return a table of constants and one of slopes, as both together are too wide for a page."""
    constants: list[list[Cell]] = []
    slopes: list[list[Cell]] = []
    for r in _with_steps(results):
        # The reading is plain text however the statement was written, so it can be typeset.
        constants.append([r.id, r.reading or r.statement, r.probability, r.verdict, *_constant(r)])
        for p in (each for each in r.profiles if each.slope is not None):
            figures = map(_rounded, (p.slope, *ends(p.interval)))
            slopes.append([r.id, wording.along(p), *figures, wording.profile_verdict(p)])
    header = ["theorem", "statement", "probability", "verdict", "constant", "95% low", "95% high"]
    along = ["theorem", "variable", "slope", "99% low", "99% high", "verdict"]
    return [_filled(header, constants), _filled(along, slopes)]


def theorems_for_programs(results: Sequence[TheoremResult]) -> pd.DataFrame:
    """Return a row for each slope, or one for a theorem that has none."""
    rows: list[list[Cell]] = []
    for r in _with_steps(results):
        first = [r.id, r.statement, r.probability, r.verdict, wording.tight_in(r), *_constant(r)]
        fitted = [p for p in r.profiles if p.slope is not None]
        slopes = [[*first, wording.along(p), p.slope, *ends(p.interval)] for p in fitted]
        rows += slopes or [[*first, None, None, None, None]]
    header = ["theorem", "statement", "probability", "verdict", "tight in"]
    header += ["C", "95% low", "95% high", "variable", "slope", "99% low", "99% high"]
    return _filled(header, rows)


def verdicts_for_programs(results: Sequence[Result]) -> pd.DataFrame:
    """Return the verdicts with each number in a cell of its own, for programs."""
    fields = ["id", "verdict", "exponent", "tolerance", "side", "limit", "confidence", "slope"]
    rows = [
        [getattr(result, field) for field in fields]
        + [*ends(result.interval), " or ".join(result.expected), result.reason]
        for result in results
    ]
    return _table([*fields, "low", "high", "expected", "reason"], rows)


def _point_rows(result: Result) -> list[list[Cell]]:
    is_divided = any(point.divisor != 1 for point in result.points)
    rows: list[list[Cell]] = []
    for point in result.points:
        measured = len(point.values) or None, point.estimate, *ends(point.interval)
        divisor = point.divisor if is_divided else None
        ratio = point.estimate / point.predicted if point.estimate and point.predicted else None
        rows.append([point.x, *measured, divisor, point.predicted, ratio])
    return rows


def measurements(result: Result) -> pd.DataFrame:
    header = [result.axis, "runs", wording.statistic(result), "95% low", "95% high"]
    header += ["divisor", "predicted", "ratio"]
    return _filled(header, _point_rows(result))


def all_measurements(results: Sequence[Result]) -> pd.DataFrame:
    header = ["id", "x", "runs", "estimate", "low", "high", "divisor", "predicted", "ratio"]
    return _table(header, [[result.id, *row] for result in results for row in _point_rows(result)])


def changes(differences: Sequence[Difference]) -> pd.DataFrame:
    header = ["claim", "change", "level [interval]", "detectable"]
    header += ["slope change [interval]", "detectable"]
    return _filled(header, [_change_row(found) for found in differences])


def _change_row(found: Difference) -> list[Cell]:
    bounds = found.ratio_interval and (found.ratio_interval[0] - 1, found.ratio_interval[1] - 1)
    return [
        found.id,
        found.change if found.passed else found.change.upper(),
        "" if found.ratio is None else wording.with_interval(found.ratio - 1, bounds, "+z.1%"),
        "" if found.detectable_ratio is None else f"{found.detectable_ratio - 1:.1%}",
        wording.with_interval(found.slope_change, found.slope_interval, "+z.3f"),
        wording.with_interval(found.detectable_slope, None),
    ]


def study_measurements(study: StudyResult) -> pd.DataFrame:
    """Return a row for each quantity at each of the study's settings."""
    keys = list(dict.fromkeys(key for row in study.rows for key in row.at))
    rows: list[list[Cell]] = [
        [*map(row.at.get, keys), name, len(runs), fmean(runs), Mean.of(runs).stderr, median(runs)]
        for row in study.rows
        for name, runs in row.values.items()
        if runs
    ]
    return _table([*keys, "quantity", "runs", "mean", "stderr", "median"], rows)


def old_and_new(old: Judged | None, new: Judged | None) -> pd.DataFrame:
    rows: list[list[Cell]] = []
    for name, result in (("old", old), ("new", new)):
        if isinstance(result, Result):
            slope = wording.with_interval(result.slope, result.interval)
            rows.append([name, slope, "", result.verdict, result.policy])
        elif result is not None:
            constant = wording.with_interval(result.constant, result.constant_interval, ".3g")
            rows.append([name, "", constant, result.verdict, result.policy])
    return _filled(["report", "slope [interval]", "constant [interval]", "verdict", "policy"], rows)


def theorem_verdicts(results: Sequence[TheoremResult]) -> pd.DataFrame:
    rows: list[list[Cell]] = []
    for r in results:
        outcome = wording.verdict(r), wording.tight_in(r), wording.constant(r)
        rows.append([r.id, r.reading or r.statement, r.probability, *outcome])
    return _filled(["theorem", "statement", "probability", "verdict", "tight in", "C"], rows)


def steps(result: TheoremResult) -> pd.DataFrame:
    rows: list[list[Cell]] = []
    for number, step in enumerate(result.steps, 1):
        worst = None if step.has_constant else step.at_counterexample or step.worst
        ratio = ""
        if worst is not None:
            ratio = wording.with_interval(worst.ratio, worst.interval, ".3g") or "infinite"
        loose = loose_by(step) if wording.survives(step) else ""
        rows.append([number, step.reading, step.verdict, ratio, wording.constant(step), loose])
    return _filled(["step", "statement", "verdict", "worst ratio", "C", "loose by"], rows)


def profile_slopes(result: TheoremResult) -> pd.DataFrame:
    is_two_sided = len({profile.side for profile in result.profiles}) > 1
    rows = []
    for profile in (each for each in result.profiles if each.limit != "none"):
        slope = wording.with_interval(profile.slope, profile.interval, "z.2f")
        side, verdict = profile.side if is_two_sided else "", wording.profile_verdict(profile)
        rows.append([wording.variable_of(profile), side, profile.limit, slope, verdict])
    return _filled(["variable", "side", "open end", "slope [99% interval]", "verdict"], rows)


def relaxed_conditions(repair: Repair) -> pd.DataFrame:
    rows: list[list[Cell]] = [
        [each.given, each.constant, *ends(each.interval)] for each in repair.relaxed
    ]
    return _filled(["given", "C that is needed", "95% low", "95% high"], rows)


def worst_settings(result: TheoremResult) -> pd.DataFrame:
    settings = (point.setting for profile in result.profiles for point in profile.points)
    names = list(dict.fromkeys(name for setting in settings for name in setting))
    rows: list[list[Cell]] = []
    for profile in result.profiles:
        along = wording.along(profile)
        for point in profile.points:
            values = (str(v) if isinstance(v, bool) else v for v in map(point.setting.get, names))
            ratio = point.ratio, *ends(point.interval)
            note = "beyond the range" if point.beyond else ""
            rows.append([along, *values, *ratio, point.runs, note])
    return _filled(["worst along", *names, "ratio", "95% low", "95% high", "runs", "note"], rows)
