"""A theorem's plots: the worst ratio against each variable, and the worst instance."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from greedybounds.report import canvas, instance_plots, tail_plots, wording
from greedybounds.report.canvas import GREY, INK, ORANGE, RED, dots, log_axis, panels
from greedybounds.results.base import Profile
from greedybounds.results.theorems import TheoremResult


def has_plot(result: TheoremResult) -> bool:
    return _has_profiles(result) or bool(_panels_below(result))


def _panels_below(result: TheoremResult) -> list[Callable[[Axes], None]]:
    return [*tail_plots.rows(result), *instance_plots.rows(result)]


def _has_profiles(result: TheoremResult) -> bool:
    return any(point.ratio for profile in result.profiles for point in profile.points)


def profiles_figure(result: TheoremResult, old: TheoremResult | None = None) -> Figure:
    """Draw a panel for each variable and, under those, the instance."""
    count, below = len(result.profiles) if _has_profiles(result) else 0, _panels_below(result)
    columns = 2 if count > 1 else 1
    rows = math.ceil(count / columns)
    heights = [1.9] * (rows + len(below)) if rows + len(below) > 1 else [2.5]
    title = f"{wording.shortened(result.id, 36)}: {result.verdict}"
    figure, grid = panels(title, heights, columns=columns, share_x=False)
    layout: Any = grid[0].get_gridspec()
    for unused in grid[count:]:
        unused.remove()
    if count:
        _draw_profiles(grid, columns, result, old)
    for row, draw in enumerate(below, rows):
        draw(figure.add_subplot(layout[row, :]))
    return figure


def _draw_profiles(
    grid: list[Axes], columns: int, result: TheoremResult, old: TheoremResult | None
) -> None:
    """All panels share the ratio's axis, so that a rise stands out against the flat ones."""
    earlier = {wording.along(p): p for p in old.profiles} if old else {}
    drawn = [*result.profiles, *earlier.values()]
    heights = [point.ratio or 0 for profile in drawn for point in profile.points]
    if not result.has_constant:
        heights.append(1.0)
    heights = np.maximum(heights, max(heights) / 1e4)[np.array(heights) > 0].tolist()
    for place, (axes, profile) in enumerate(zip(grid, result.profiles, strict=False)):
        if before := earlier.get(wording.along(profile)):
            _draw_points(axes, before, color=ORANGE, marker="s", markerfacecolor="none")
        _draw_profile(axes, profile)
        if not result.has_constant:
            axes.axhline(1, color=RED, linestyle=":")
        log_axis(axes, "y", heights, most_ticks=5)
        if place % columns == 0:
            axes.set_ylabel("worst ratio")


def _places(profile: Profile) -> list[float]:
    values = [point.setting[profile.variable] for point in profile.points]
    if profile.limit == "none":
        return list(range(len(values)))
    return [_place(profile, float(value)) for value in values]


def _place(profile: Profile, value: float) -> float:
    return -math.log(value) if profile.axis else value


def _draw_points(axes: Axes, profile: Profile, **style: Any) -> None:
    ratios = canvas.levels((point.ratio or None, point.interval) for point in profile.points)
    x, beyond = np.array(_places(profile)), np.array([point.beyond for point in profile.points])
    dots(axes, x[~beyond], ratios[:, ~beyond], **style)
    dots(axes, x[beyond], ratios[:, beyond], **style | {"markerfacecolor": "white"})


def _draw_profile(axes: Axes, profile: Profile) -> None:
    colour, x = canvas.VERDICT_COLOURS.get(profile.verdict, ORANGE), _places(profile)
    axes.set_xlabel(wording.shortened(wording.along(profile), 28))
    if profile.limit == "none":
        _draw_points(axes, profile, color=INK)
        names = [wording.shortened(str(p.setting[profile.variable]), 10) for p in profile.points]
        axes.set_xticks(x, names, rotation=45 if sum(map(len, names)) > 22 else 0)
        axes.set_xlim(-0.5, len(x) - 0.5)
        return
    _draw_points(axes, profile, color=colour)
    most_ticks = 3 if min(x) < 0.01 else 4  # Small numbers are long.
    log_axis(axes, "x", x, most_ticks=most_ticks)
    slope = "" if profile.slope is None else f"slope {profile.slope:z.2f}"
    axes.set_title(", ".join(filter(None, [wording.profile_verdict(profile), slope])), color=colour)
    if profile.slope is not None and profile.fitted is not None:
        low, high = ends = sorted(_place(profile, end) for end in profile.fitted)
        ratios = zip(x, (point.ratio for point in profile.points), strict=True)
        centre, level = np.log([(a, r) for a, r in ratios if r and low <= a <= high]).mean(axis=0)
        line = np.exp(level + profile.slope * (np.log(ends) - centre))
        axes.plot(ends, line, color=GREY, linewidth=1)
