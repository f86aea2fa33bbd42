"""The panels of a theorem with a probability: its tail against the claimed one, and a failure."""

from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from greedybounds.report import wording
from greedybounds.report.canvas import BLUE, RED, log_axis
from greedybounds.results.theorems import Tail, TheoremResult


def rows(result: TheoremResult) -> list[Callable[[Axes], None]]:
    """Return a function that draws each panel."""
    if result.tail is None or not result.tail.points:
        return []
    found: list[Callable[[Axes], None]] = [partial(_draw_tail, result.tail)]
    if len(result.tail.failing_run) > 1:
        found.append(partial(_draw_run, result.tail, wording.shortened(result.quantity, 24)))
    return found


def _draw_tail(tail: Tail, axes: Axes) -> None:
    chances, ratios, lows, highs = np.array(tail.points).T
    allowed, limits = np.array(tail.claimed).T
    axes.plot(ratios, chances, color=BLUE, marker="o", markersize=2.5, label="measured")
    axes.fill_betweenx(chances, lows, highs, color=BLUE, alpha=0.16, lw=0)
    marker = "X" if len(limits) == 1 else ""
    axes.plot(limits, allowed, color=RED, linestyle="--", marker=marker, label="claimed")
    log_axis(axes, "y", [*chances, *allowed], most_ticks=5)
    if ratios[-1] > 0 and limits.max() > 0:
        shown = np.r_[ratios, limits]
        if tail.side == "upper":  # a median near 0 would squeeze the tail
            shown = shown[shown > min(ratios[-1], limits.max()) / 10]
        log_axis(axes, "x", shown)
    way = "above" if tail.side == "upper" else "below"
    axes.set(
        xlabel="measured / bound", ylabel=f"chance {way}", title="the tail at the worst setting"
    )
    axes.legend(loc="lower left" if tail.side == "upper" else "lower right")


def _draw_run(tail: Tail, quantity: str, axes: Axes) -> None:
    positions, left, right = np.array(tail.failing_run).T
    axes.plot(positions, left, color=BLUE, label=quantity)
    axes.plot(positions, right, color=RED, linestyle="--", label="bound")
    fails = left > right if tail.side == "upper" else left < right
    axes.plot(positions[fails], left[fails], color=RED, linestyle="none", marker="o", markersize=3)
    axes.set(xlabel="t", title="one failing run")
    axes.legend()
