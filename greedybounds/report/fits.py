"""A fit in several variables, or of a formula: the means and the fitted values against each."""

import math
from collections import defaultdict

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from greedybounds.report import wording
from greedybounds.report.canvas import dots, levels, log_axis, panels
from greedybounds.results.records import Fit, FittedPoint

_MOST_CURVES = 6


def fit_figure(fit: Fit) -> Figure:
    """Each curve holds the other variables fixed. Without such curves, points stand alone."""
    names = list(fit.points[0].setting)
    title = f"{wording.shortened(fit.id, 24)}: {fit.form or 'joint power law'}"
    columns = min(len(names), 2)
    heights = [3.2] * math.ceil(len(names) / columns)
    figure, grid = panels(
        title, heights, columns=columns, width=3.4 + 1.4 * columns, share_x=False, share_y=True
    )
    for axes, name in zip(grid, names, strict=False):
        curves: dict[str, list[FittedPoint]] = defaultdict(list)
        for point in sorted(fit.points, key=lambda each: list(each.setting.values())):
            rest = [f"{n} = {wording.number(v)}" for n, v in point.setting.items() if n != name]
            curves[", ".join(rest)].append(point)
        is_scattered = 2 * len(curves) > len(fit.points)
        shown = {"": fit.points} if is_scattered else curves
        darkest = 0.25 if len(shown) < 2 else 0.0
        colours = colormaps["viridis"](np.linspace(darkest, 0.85, len(shown)))
        for (label, points), colour in zip(shown.items(), colours, strict=True):
            x, fitted = [p.setting[name] for p in points], [p.fitted for p in points]
            means = levels((p.estimate, p.interval) for p in points)
            dots(axes, x, means, color=colour, markersize=3.5, label=wording.shortened(label, 24))
            axes.plot(x, fitted, "_" if is_scattered else "-", color=colour, linewidth=1)
        log_axis(axes, "x", [point.setting[name] for point in fit.points], most_ticks=4)
        axes.set_xlabel(wording.shortened(name, 24))
        if not fit.form and (found := fit.exponents[name]).slope is not None:
            axes.set_title(f"exponent {wording.with_interval(found.slope, found.interval, 'z.2f')}")
        if 1 < len(shown) <= _MOST_CURVES:
            axes.legend(fontsize=7, labelspacing=0.2)
    for first in grid[::columns]:
        log_axis(first, "y", [value for p in fit.points for value in (p.estimate, p.fitted)])
        first.set_ylabel(wording.shortened(f"mean {fit.quantity}", 32))
    for unused in grid[len(names) :]:
        unused.set_visible(False)
    return figure
