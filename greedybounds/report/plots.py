"""One claim's measurements on log-log axes, alone or against an earlier report's."""

import textwrap
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from greedybounds.core.arrays import Array
from greedybounds.report import wording
from greedybounds.report.canvas import BLUE, INK, ORANGE, RED, dots, legend, log_axis, panels
from greedybounds.results.records import Result


class _Measured(NamedTuple):
    """A result's positive points, each divided by its divisor."""

    x: Array
    levels: Array  # The rows are the estimate and its interval's two ends.
    predicted: Array  # It is NaN where the claim predicts no value.


def has_plot(result: Result) -> bool:
    return bool(_measured(result).x.size)


def _measured(result: Result) -> _Measured:
    rows = [
        [point.x, point.divisor, point.predicted, point.estimate, *(point.interval or [None] * 2)]
        for point in sorted(result.points, key=lambda point: point.x)
        if min(point.x, point.divisor, point.estimate or 0) > 0
    ]
    x, divisor, predicted, *levels = np.array(rows, dtype=float).reshape(-1, 6).T
    return _Measured(x, np.array(levels) / divisor, predicted / divisor)


def claim_figure(result: Result) -> Figure:
    """Plot what was fitted, the fit and the claim, above measured / claimed."""
    x, levels, reference = _measured(result)
    name, ratio_label = "predicted", "ratio to\nprediction"
    limits = {"ceiling": result.ceiling, "floor": result.floor}
    if result.exponent is not None and not (reference > 0).all():
        name, ratio_label = f"claimed slope {result.exponent:zg}", "ratio to\ndashed line"
        limits = {}
        line = result.exponent * np.log(x)
        reference = _finite_exp(line + np.mean(np.log(levels[0]) - line))

    title = wording.shortened(result.id, 32)
    if result.band:
        title += f": {result.verdict}"
    if result.verdict == "violated" and result.passed:
        title += ", as expected"
    figure, (main, *below) = panels(title, [3.8] if result.exponent is None else [2.75, 1.05])
    _draw_measured(main, result, "measured", "fit, slope", color=BLUE)
    if below:
        main.plot(x, reference, color=ORANGE, linestyle="--", label=name)
        _draw_ratio(below[0], x, levels / reference, ratio_label, limits)
    _scale_and_label(figure, result, x, [*_heights_to_show(levels), *reference])
    return figure


def comparison_figure(old: Result, new: Result, change: str) -> Figure:
    """Overlay two results, above new / old where they share a point."""
    before, after = _measured(old), _measured(new)
    shared, in_old, in_new = np.intersect1d(before.x, after.x, return_indices=True)
    title = f"{wording.shortened(new.id, 42)}: {change}"
    figure, (main, *below) = panels(title, [2.75, 1.05] if shared.size else [3.8])
    hollow = {"marker": "s", "markerfacecolor": "none", "markersize": 7}
    _draw_measured(main, old, "old", "slope", color=ORANGE, **hollow)
    _draw_measured(main, new, "new", "slope", color=BLUE)
    if below:
        first, second = before.levels[:, in_old], after.levels[:, in_new]
        half = np.hypot(np.log(first[2] / first[0]), np.log(second[2] / second[0]))
        ratios = second[0] / first[0] * np.exp([0 * shared, -half, half])
        _draw_ratio(below[0], shared, ratios, "new / old", {})
    heights = [*_heights_to_show(before.levels), *_heights_to_show(after.levels)]
    _scale_and_label(figure, new, np.concatenate([before.x, after.x]), heights)
    return figure


def _finite_exp(logs: Array) -> Array:
    return np.asarray(np.exp(logs.clip(-600, 600)))


def _heights_to_show(levels: Array) -> Array:
    """Return the heights to keep in view: a vast interval must not flatten the curve."""
    return np.asarray(levels.clip(levels[0] / 3, levels[0] * 3).ravel())


def _draw_measured(axes: Axes, result: Result, label: str, fit: str, **style: Any) -> None:
    x, levels, _ = _measured(result)
    crowded = {"markersize": 2.5} if x.size > 30 else {}
    dots(axes, x, levels, label=label, **style | crowded)
    if x.size and result.slope is not None and result.intercept is not None:
        ends = x[[0, -1]]
        axes.plot(
            ends,
            _finite_exp(result.intercept + result.slope * np.log(ends)),
            color=style["color"],
            linestyle="--" if "marker" in style else "-",
            label=f"{fit} {result.slope:z.3f}",
        )


def _draw_ratio(
    axes: Axes, x: Array, ratios: Array, label: str, limits: dict[str, float | None]
) -> None:
    axes.axhline(1, color=ORANGE, linestyle="--")
    dots(axes, x, ratios, color=INK, markersize=2 if x.size > 30 else 3.5)
    heights = [1.0, *_heights_to_show(ratios)]
    for name, limit in limits.items():
        if limit:
            axes.axhline(limit, color=RED, linestyle=":")
            place = axes.get_yaxis_transform()
            side, outward = ("bottom", 1) if name == "ceiling" else ("top", -1)
            axes.text(0.5, limit, name, transform=place, color=RED, size=7.5, ha="center", va=side)
            heights.append(limit)
            heights.append(limit * (np.nanmax(heights) / np.nanmin(heights)) ** (0.25 * outward))
    log_axis(axes, "y", heights, most_ticks=4)
    axes.set_ylabel(label, size=8.5)


def _scale_and_label(figure: Figure, result: Result, x: Array, heights: list[float]) -> None:
    stack = figure.axes
    log_axis(stack[0], "x", x)
    log_axis(stack[0], "y", heights)
    label = wording.one_line(f"{wording.statistic(result)} {result.quantity}")
    lines = textwrap.wrap(label, 32, max_lines=1 if result.divided_by else 2, placeholder="…")
    if result.divided_by:
        lines.append(wording.shortened(f"divided by {result.divided_by}", 30))
    stack[0].set_ylabel("\n".join(lines), size=8.5)
    stack[-1].set_xlabel(wording.shortened(result.axis, 48))
    legend(stack[0])
    # A report has many of these, and measuring their labels would slow it by a quarter.
    figure.set_layout_engine(None)
    figure.subplots_adjust(left=0.22, right=0.95, bottom=0.19, top=0.925, hspace=0.09)
