"""Judging a statement on the settings that a table holds, as a search would on its own."""

import math
from dataclasses import replace

import numpy as np

from greedybounds.analysis import conclusions
from greedybounds.analysis.table_fits import Group
from greedybounds.bounds.language.spaces import open_end
from greedybounds.bounds.language.statement import CONSTANT, SIGNS, Sense, Statement
from greedybounds.bounds.statistics.ratios import Ratio, Statistic
from greedybounds.bounds.statistics.slopes import least_squares_fit
from greedybounds.bounds.verdict.decide import decide
from greedybounds.bounds.verdict.evidence import Evidence, Point, Profile, Side, Support
from greedybounds.bounds.verdict.findings import Decision
from greedybounds.core.arrays import Arms, Array
from greedybounds.results.base import Measured
from greedybounds.results.theorems import TheoremResult

_VALUES_IN_A_PROFILE = 9  # if a table has over twice as many
_REPEATS = 4  # with fewer runs a setting, its own noise is too little known
_MOST_SETTINGS = 100_000
_MOST_JUDGED = 200  # of those, the worst are held to a stated constant


class _Table:
    """Each setting's runs, and the bound there."""

    def __init__(self, group: Group, statement: Statement) -> None:
        self.statement, self.axes = statement, group.axes
        self.settings, index = np.unique(group.x, axis=0, return_inverse=True)
        if len(self.settings) > _MOST_SETTINGS:
            raise ValueError(f"--theorem takes up to {_MOST_SETTINGS:,} settings")
        self.bounds, index = self._bounds(), index.ravel()
        order = np.lexsort((np.arange(index.size) if group.run is None else group.run, index))
        self.runs = np.split(group.y[order], np.cumsum(np.bincount(index))[:-1])
        self.ratios = np.array([each.mean() for each in self.runs]) / self.bounds
        self.support = Support.of(self.runs)
        self.shares_runs = group.run is not None and np.unique(group.run).size < group.run.size
        self.has_repeats = np.median([len(each) for each in self.runs]) >= _REPEATS
        self.noise = None if self.has_repeats else self._noise()

    def _bounds(self) -> Array:
        statement, columns = self.statement, dict(zip(self.axes, self.settings.T, strict=True))
        statement.require_positive_terms(columns)
        bounds, doubled = (
            np.broadcast_to(statement.bound.on_arrays(columns | {CONSTANT: c}), len(self.settings))
            for c in (1, 2)
        )
        if (wrong := np.flatnonzero(~(np.isfinite(bounds) & (bounds > 0)))).size:
            raise ValueError(
                f"the bound must be above 0, and is {bounds[wrong[0]]:g} at "
                f"{self._setting(wrong[0])}; --from leaves out small values"
            )
        if statement.has_constant and not np.allclose(doubled, 2 * bounds, atol=0):
            raise ValueError("C must multiply the whole bound, as in C * (a + b)")
        return bounds

    def _noise(self) -> Ratio:
        """With few repeats, take a mean's noise from the scatter about a smooth surface."""
        logs, level = np.log(self.settings[self.ratios > 0]), np.log(self.ratios[self.ratios > 0])
        products = [a * b for i, a in enumerate(logs.T) for b in logs.T[i:]]
        if level.size:
            fit = least_squares_fit(level, np.column_stack([np.ones(len(logs)), logs, *products]))
            if fit.df_resid > 0:
                return Ratio(0.0, math.sqrt(fit.scale), int(fit.df_resid) + 1)
        return Ratio(0.0, 1.0, 2)

    def _setting(self, row: int) -> dict[str, float]:
        values = self.settings[row].tolist()
        return {n: int(v) if v.is_integer() else v for n, v in zip(self.axes, values, strict=True)}

    def point(self, row: int) -> Point:
        return Point(
            key=row,
            setting=self._setting(row),
            values=self.runs[row],
            bound=float(self.bounds[row]),
            is_exact=bool(self.has_repeats and self.support.looks_exact),
            noise=self.noise,
        )

    def worst(self, rows: Arms, sign: int) -> Point:
        """Half of the runs choose the setting, and the others measure it; then they swap."""

        def choice(part: slice) -> int:
            return int(
                max(rows, key=lambda row: sign * self.runs[row][part].mean() / self.bounds[row])
            )

        point = self.point(choice(slice(None)))
        if len(rows) == 1 or not self.has_repeats or min(len(self.runs[row]) for row in rows) < 2:
            return point
        even, odd = slice(0, None, 2), slice(1, None, 2)
        halves = [(choice(even), odd), (choice(odd), even)]
        ratios = np.concatenate([self.runs[row][part] / self.bounds[row] for row, part in halves])
        return replace(point, values=ratios * point.bound)

    def profile(self, axis: int, sign: int) -> Profile:
        column, name = self.settings[:, axis], self.axes[axis]
        values = np.unique(column)
        direction = open_end(values[0], values[-1], None)
        if len(values) > 2 * _VALUES_IN_A_PROFILE:
            spaced = np.geomspace(values[0], values[-1], _VALUES_IN_A_PROFILE)
            values = values[np.unique(np.abs(np.log(values[:, None] / spaced)).argmin(axis=0))]
        x = values[::direction].tolist()
        return Profile(
            variable=name,
            direction=direction,
            x=x,
            points=[self.worst(np.flatnonzero(column == value), sign) for value in x],
            claimed=self.statement.bound.rate(name, direction),
            in_formula=name in self.statement.bound.names,
        )

    def side(self, sense: Sense) -> Side:
        sign, varied = SIGNS[sense], np.flatnonzero(np.ptp(self.settings, axis=0)).tolist()
        profiles = [self.profile(axis, sign) for axis in varied]
        worst_first = np.argsort(-sign * self.ratios, kind="stable")[:_MOST_JUDGED].tolist()
        points = list(map(self.point, worst_first))
        if self.statement.has_constant:
            points = [point for profile in profiles for point in profile.points]
        return Side(
            statistic=Statistic(sign),
            has_unknown_c=self.statement.has_constant,
            points=points,
            support=self.support,
            profiles=profiles,
            up_to_logs=self.statement.up_to_logs,
            settings_compared=len(self.settings),
            shares_runs=self.shares_runs or len(self.settings) > _MOST_JUDGED,
        )

    def found(self, decision: Decision, side: Side, sense: Sense) -> conclusions.Found:
        def measured(point: Point) -> Measured:
            ratio = side.statistic.ratio(point.values, point.bound)
            found = conclusions.measured(
                point.setting, (point.noise or ratio)._replace(log=ratio.log)
            )
            found.runs, found.measured, found.bound = (
                point.runs,
                float(point.values.mean()),
                point.bound,
            )
            return found

        findings = [finding for finding in decision.findings if finding.side is side]
        profiles = [
            conclusions.profile(side, each, sense, list(map(measured, each.points)), findings)
            for each in side.profiles
        ]
        counterexample = None
        for finding in findings:
            if finding.verdict == "violated" and finding.point:
                counterexample = measured(finding.point)
            elif finding.verdict == "violated" and finding.profile:
                counterexample = measured(finding.profile.points[-1])
        worst = self.worst(np.arange(len(self.settings)), side.statistic.sign)
        if not side.has_unknown_c:
            worst = findings[0].point or worst
        return conclusions.Found(measured(worst), counterexample, profiles)


def judge_table(group: Group, statement: Statement, text: str) -> TheoremResult:
    result = TheoremResult(
        id=group.name or group.quantity,
        verdict="inconclusive",
        expected=["tight", "holds"],
        statement=" ".join(text.split()),
        reading=str(statement),
        formula=statement.latex(),
        quantity=group.quantity,
        has_constant=statement.has_constant,
        domain="the settings in the table",
        runs=group.y.size,
    )
    table = _Table(group, statement)
    if not table.has_repeats:
        result.notes.append("With under 4 runs a setting, the noise was taken from their scatter.")
    sides = {sense: table.side(sense) for sense in statement.sides}
    decision = decide(Evidence(sides=list(sides.values())))
    found = [table.found(decision, side, sense) for sense, side in sides.items()]
    conclusions.conclude(result, statement, decision, found)
    return result
