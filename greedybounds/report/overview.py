"""Plots at a glance: each slope against its band, and a small one for each of a paper's claims."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from rich.cells import cell_len

from greedybounds.bounds.statistics.slopes import Interval
from greedybounds.report import canvas, wording
from greedybounds.report.canvas import BLUE, GREY, INK, ORANGE, PURPLE, RED
from greedybounds.report.summary import Row
from greedybounds.results.base import Profile
from greedybounds.results.records import Result

_MARKERS = {"tight": "o", "holds": "s", "violated": "X", "error": "X", "inconclusive": "D"}
_COLUMN_INCHES = 3.45
_ROW_INCHES = 0.185
_AXIS_LIMIT = 0.45  # A slope further than this from the claim is drawn as an arrow at the edge.


def small_plot_lines(row: Row) -> dict[tuple[str, str], Profile]:
    """Return profiles by label and colour, along the variable that fails, or else the first."""
    stated, searched = row.main.theorem, row.searched and row.searched.theorem
    if stated and searched and stated.statement != searched.statement:
        row = row._replace(searched=None)  # its ratios are to another bound
    main = ("with the condition" if row.as_read else "", BLUE)
    styles = main, ("no condition", RED), ("searched adversary", PURPLE)
    drawable = [
        (style, profile)
        for style, group in zip(styles, row, strict=False)
        if group and group.theorem and wording.is_papers(group.id)
        for profile in group.theorem.profiles
        if profile.limit != "none" and any(point.ratio for point in profile.points)
    ]
    drawable.sort(key=lambda line: line[1].verdict != "violated")
    return {style: each for style, each in drawable if each.variable == drawable[0][1].variable}


def small_plot(lines: Mapping[tuple[str, str], Profile]) -> Figure:
    figure = Figure(figsize=(3.2, 0.9))
    axes = figure.add_axes((0.12, 0.2, 0.46, 0.75))
    for place, ((label, colour), profile) in enumerate(lines.items()):
        ratios = canvas.levels((point.ratio or None, point.interval) for point in profile.points)
        x = [float(point.setting[profile.variable]) for point in profile.points]
        canvas.dots(axes, x, ratios, color=colour, linestyle="-", markersize=2.5)
        figure.text(0.61, 0.78 - 0.18 * place, label, color=colour, size=9)
    figure.text(0.61, 0.18, wording.shortened(profile.variable, 12) + " →", size=9)
    points = np.concatenate([line.get_xydata() for line in axes.lines])
    canvas.log_axis(axes, "x", points[:, 0], most_ticks=3)
    # The axis spans a factor of 4 at least, so that noise does not look like a rise.
    middle = np.nanmedian(points[:, 1])
    canvas.log_axis(axes, "y", [*points[:, 1], middle / 2, middle * 2], most_ticks=3)
    axes.tick_params(labelsize=8)
    return figure


def in_columns(results: Sequence[Result]) -> list[Sequence[Result]]:
    """Split the results that claim an exponent into up to three columns, to fit one screen."""
    shown = [r for r in results if r.exponent is not None and r.verdict != "skipped"]
    rows = max(12, math.ceil(len(shown) / 3))
    return [shown[start : start + rows] for start in range(0, len(shown), rows)]


def overview_figure(
    columns: Sequence[Sequence[Result]], anchors: Mapping[str, str] | None = None
) -> Figure:
    """Plot each slope less its claimed exponent. With ``anchors``, ids link into the page."""
    rows = len(columns[0])
    size = len(columns) * _COLUMN_INCHES, rows * _ROW_INCHES + 0.42
    figure = Figure(figsize=size, layout="constrained")
    panels = figure.subplots(1, len(columns), squeeze=False).flat
    for axes, results in zip(panels, columns, strict=True):
        axes.set(xlim=(-_AXIS_LIMIT, _AXIS_LIMIT), ylim=(rows - 0.5, -0.5), yticks=[])
        axes.grid(False)
        axes.tick_params(labelsize=8)
        axes.set_xlabel("slope − claimed exponent", size=8, labelpad=2)
        axes.axvline(0, color=GREY, linewidth=0.5, zorder=2.5)
        axes.set_xticks([-0.3, 0, 0.3], ["−0.3", "0", "0.3"])
        for row, result in enumerate(results):
            _draw_band(axes, row, result)
            _draw_slope(axes, row, result)
            _label(axes, row, result, f"#{anchors[result.id]}" if anchors else None)
    return figure


def _shade(axes: Axes, row: int, span: Interval, colour: str, thickness: float = 10) -> None:
    low, high = max(span[0], -_AXIS_LIMIT), min(span[1], _AXIS_LIMIT)
    if low < high:
        axes.plot([low, high], [row, row], color=colour, lw=thickness, solid_capstyle="butt")


def _draw_band(axes: Axes, row: int, result: Result) -> None:
    if band := result.band:
        low, high = (edge - band.exponent for edge in band.allowed)
        _shade(axes, row, (-band.tolerance, band.tolerance), "#c9e8da")
        for forbidden in ((-math.inf, low), (high, math.inf)):
            _shade(axes, row, forbidden, "#eeb1b1", thickness=2.5)


def _draw_slope(axes: Axes, row: int, result: Result) -> None:
    if result.slope is None or result.exponent is None:
        return
    marker, colour = _MARKERS[result.verdict], canvas.VERDICT_COLOURS.get(result.verdict, ORANGE)
    value, edge = result.slope - result.exponent, 0.92 * _AXIS_LIMIT
    if abs(value) > edge:
        marker, value = (">", edge) if value > 0 else ("<", -edge)
    low, high = result.interval or (result.slope, result.slope)
    _shade(axes, row, (low - result.exponent, high - result.exponent), colour, thickness=1.4)
    axes.plot(value, row, marker=marker, color=colour, markersize=4.5, markeredgewidth=0, zorder=3)


def _label(axes: Axes, row: int, result: Result, link: str | None) -> None:
    style: dict[str, Any] = {"textcoords": "offset points", "va": "center_baseline", "size": 8.2}
    style["xycoords"] = axes.get_yaxis_transform()
    # East Asian characters are twice as wide, and would leave no room for the panel.
    name = wording.shortened(result.id, 13 if cell_len(result.id) > len(result.id) else 25)
    axes.annotate(name, (0, row), (-3, 0), ha="right", url=link, **style)
    colour, weight = (INK, "normal") if result.passed else (RED, "bold")
    mark = "!" if not result.passed else "*" if result.verdict == "violated" else ""
    axes.annotate(result.verdict + mark, (1, row), (3, 0), color=colour, weight=weight, **style)
