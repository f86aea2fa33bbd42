"""The studies that compare methods: each draws a line for a method, and a column for a case."""

from collections.abc import Callable
from itertools import cycle, groupby, product

import numpy as np
import scipy  # it loads scipy.stats, which is slow, on first use
from matplotlib.figure import Figure

from greedybounds.core.arrays import Array
from greedybounds.report.canvas import COLOURS, INK, dots, legend, levels, log_axis, panels
from greedybounds.report.studies.rows import Rows, View, vertical_line
from greedybounds.report.wording import number, shortened

_ESTIMATORS = {"puffer": "Puffer data", "raw": "raw data"}
_X_LABELS = {"sigma": "σ", "dim": "dimension p", "rounds": "rounds n"}
_CASES = {"adversary": "against {}", "structure": "{} θ*", "contexts": "{} contexts"}
Summaries = dict[str, Callable[[Rows], Array]]  # each gives levels, under its axis's label


def _figure(title: str, rows: Rows, x: str, method: str, case: str, shown: Summaries) -> Figure:
    """Draw a row of panels for each summary. ``x``, ``method`` and ``case`` name coordinates."""
    cases = rows.grouped(case, x)
    styles = dict(zip(rows.grouped(method, x), cycle(zip(COLOURS, "os^vDPX", strict=True))))
    heights = [2.5] * len(shown) if len(shown) > 1 else [3.2]
    figure, grid = panels(title, heights, columns=len(cases), width=5.6, share_y=True)
    for axes, (label, name) in zip(grid, product(shown, cases), strict=True):
        for each, curve in cases[name].grouped(method, x).items():
            colour, marker = styles[each]
            style = {"color": colour, "marker": marker, "label": shortened(each, 20)}
            dots(axes, curve.coordinate(x), shown[label](curve), linestyle="-", **style)
        log_axis(axes, "x", rows.coordinate(x), most_ticks=4)
        log_axis(axes, "y", shown[label](rows)[0])
        axes.set(xlabel=_X_LABELS[x], ylabel=label)
        axes.label_outer()
    for axes, name in zip(grid, cases, strict=False):
        axes.set_title(_CASES[case].format(shortened(name, 20)))
    return figure


def refitting(rows: Rows) -> View:
    def draw() -> Figure:
        title = "Episodes against a refit in every round"
        shown: Summaries = {"mean regret over the last half": lambda some: some.means("regret")}
        figure = _figure(title, rows, "sigma", "refits", "adversary", shown)
        legend(figure.axes[0])
        return figure

    sentences = []
    for adversary, cells in rows.grouped("adversary", "sigma").items():
        peaks = []
        for name, curve in cells.grouped("refits", "sigma").items():
            regrets = curve.means("regret")
            worst = int(regrets[0].argmax())
            mean, low, high = (number(each, 2) for each in regrets[:, worst])
            peaks.append(f"{mean} [{low}, {high}] with {name}, at σ = {curve[worst].at['sigma']:g}")
        sentences.append(f"Against {adversary}, regret peaks at {'; and at '.join(peaks)}.")
    return View(draw, [*sentences, "Bars and brackets are 95% intervals."])


def baselines(rows: Rows) -> View:
    episodic_costs = {
        (row.at["structure"], row.at["dim"]): np.median(row.values["seconds_per_round"])
        for row in rows
        if row.at["policy"] == "episodic"
    }

    def costs(some: Rows) -> Array:
        bases = [episodic_costs.get((row.at["structure"], row.at["dim"])) or np.nan for row in some]
        ratios = np.array([np.median(row.values["seconds_per_round"]) for row in some]) / bases
        return levels((ratio, None) for ratio in ratios)

    def draw() -> Figure:
        title = "Regret and cost against other policies"
        shown: Summaries = {"mean regret": lambda some: some.means("regret")}
        shown["cost per round / episodic's"] = costs
        figure = _figure(title, rows, "dim", "policy", "structure", shown)
        legend(figure.axes[0])
        return figure

    sentences = []
    for structure, cells in rows.grouped("structure", "dim").items():
        largest = [row for row in cells if row.at["dim"] == cells[-1].at["dim"]]
        ranked = sorted(largest, key=lambda row: float(np.mean(row.values["regret"])))
        order = ", ".join(str(row.at["policy"]) for row in ranked)
        dim = number(cells.coordinate("dim")[-1])
        sentences.append(f"With a {structure} θ* at p = {dim}, from the least regret up: {order}.")
    caveat = "Bars are 95% intervals; where they overlap, the order is open. Costs vary by machine."
    return View(draw, [*sentences, caveat])


def puffer_vs_raw(rows: Rows) -> View:
    kinds = rows.grouped("contexts", "rounds")

    def draw() -> Figure:
        title = "Estimation error: Puffer and raw data"
        shown: Summaries = {"median error": lambda some: some.medians("error")}
        figure = _figure(title, rows, "rounds", "estimator", "contexts", shown)
        for axes, cells in zip(figure.axes, kinds.values(), strict=True):
            bound = cells.coordinate("rounds"), cells.coordinate("predicted")
            axes.plot(*bound, ":", color=INK, label="bound")
            vertical_line(axes, cells.coordinate("dim")[0], "n = p")
        log_axis(axes, "y", [*rows.medians("error").ravel(), *rows.coordinate("predicted")])
        legend(figure.axes[0])
        return figure

    level = 0.05 / max(1, len(rows) // 2)
    sentences = [_who_wins(kind, cells, level) for kind, cells in kinds.items()]
    method = "A win is by 2% or more, and by a sign test on paired runs, shared over all points."
    return View(draw, [*sentences, f"{method} Bars are 95% intervals."])


def _who_wins(kind: str, rows: Rows, level: float) -> str:
    outcomes = []
    for cells in rows.grouped("rounds", "rounds").values():
        errors = {row.at["estimator"]: np.array(row.values["error"]) for row in cells}
        if errors.keys() != _ESTIMATORS.keys() or errors["puffer"].size != errors["raw"].size:
            continue
        pairs = ("puffer", "raw"), ("raw", "puffer")
        wins = {name: int(np.sum(errors[name] < errors[other])) for name, other in pairs}
        loser, winner = sorted(wins, key=wins.__getitem__)
        clear = (
            wins[winner] > 0
            and scipy.stats.binomtest(wins[winner], sum(wins.values())).pvalue < level
        )
        factor = np.median(errors[loser]) / max(np.median(errors[winner]), 1e-300)
        has_won = clear and factor > 1.02
        outcomes.append((float(cells[0].at["rounds"]), winner if has_won else "", factor))
    outcomes.sort()
    clauses = []
    for name, label in _ESTIMATORS.items():
        stretches = [list(run) for who, run in groupby(outcomes, lambda o: o[1]) if who == name]
        spans = [" to ".join(dict.fromkeys(number(o[0]) for o in (s[0], s[-1]))) for s in stretches]
        if not stretches:
            clauses.append(f"{label} wins nowhere beyond noise")
            continue
        at, _, factor = max((o for run in stretches for o in run), key=lambda o: o[2])
        clauses.append(
            f"{label} wins at n = {' and '.join(spans)} (by up to {number(factor, 3)} times in "
            f"median error, at n = {number(at)})"
        )
    dim = number(rows.coordinate("dim")[0])
    return f"With {kind} contexts and p = {dim}, {'; '.join(clauses)}."
