"""The panels that show a theorem's instance, and how the search came to it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from greedybounds.report import wording
from greedybounds.report.canvas import BLUE, RED, curves, log_axis
from greedybounds.results.theorems import Find, TheoremResult

_CLOSE_UP = 40  # the first rows, which are drawn again if an array has over twice as many
_MOST_SHARP = 128  # more cells than this are blurred, or a screen's pixels would add false stripes
_MOST_LABELLED = 8  # rows and columns of a heat map that has its numbers in it
_STANDARD_ERRORS = 2  # of a band, for about 95%


def rows(result: TheoremResult) -> list[Callable[[Axes], None]]:
    """Return a function that draws each panel."""
    if result.find:
        return [partial(_draw_regret, result.find)] if result.find.regret else []
    point = result.at_counterexample or result.worst
    arrays = {name: np.array(each) for name, each in point.instance.items()} if point else {}
    kind = "counterexample" if result.at_counterexample else "closest instance"
    found: list[Callable[[Axes], None]] = []
    if numbers := {name: array.item() for name, array in arrays.items() if array.size == 1}:
        found.append(partial(_draw_numbers, kind, numbers))
    for name, array in arrays.items():
        if array.size <= 1:
            continue
        name, shape = wording.shortened(name, 20), " x ".join(map(str, array.shape))
        found.append(partial(_draw_array, f"{kind}: {name} ({shape})", array))
        if len(array) > 2 * _CLOSE_UP and len(array) ** 2 > 2 * array.size:
            found.append(partial(_draw_array, f"the first {_CLOSE_UP} of those", array[:_CLOSE_UP]))
    if result.progress and not result.at_counterexample:
        found.append(partial(_draw_progress, result))
    return found


def _draw_regret(find: Find, axes: Axes) -> None:
    """Draw the regret under a searched adversary or theta*, and under the built-in ones."""
    bands = {}
    for name, curve in find.regret.items():
        means, stderrs = np.array(curve).T
        bands[name] = means + np.outer([0, -1, 1], _STANDARD_ERRORS * stderrs)
    curves(axes, find.rounds, bands)
    axes.set(ylabel="cumulative regret", title="the worst setting, on fresh runs")
    axes.legend(loc="upper left")


def _draw_numbers(title: str, numbers: dict[str, float], axes: Axes) -> None:
    names = [f"{wording.shortened(name, 20)} = {wording.number(x)}" for name, x in numbers.items()]
    axes.barh(names, list(numbers.values()), height=0.3, color=BLUE)
    axes.set(title=title, ylim=(len(names), -1))


def _draw_array(title: str, array: Any, axes: Axes) -> None:
    axes.set_title(title)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    if array.ndim == 1:
        axes.plot(
            array, color=BLUE, linewidth=0.8, marker="o" if array.size <= 2 * _CLOSE_UP else ""
        )
        axes.set_xlabel("position")
        return
    cells = array.reshape(len(array), -1)
    down, across = ("row", "column") if array.ndim == 2 else ("first axis", "other axes")
    if len(cells) > 2 * cells.shape[1]:  # a sequence of rows runs across, as a sequence does
        cells, down, across = cells.T, across, down
    largest = np.abs(cells).max() or 1
    colours, least = ("RdBu_r", -largest) if cells.min() < 0 else ("Reds", 0)
    image = axes.imshow(cells, colours, aspect="auto", vmin=least, vmax=largest)
    image.set_interpolation("none")
    if max(cells.shape) > _MOST_SHARP:  # the short side is stretched first, so that it stays sharp
        stretch = [max(_MOST_SHARP // size, 1) for size in cells.shape]
        image.set(data=np.kron(cells, np.ones(stretch)), interpolation="gaussian")
    axes.figure.colorbar(image, cax=axes.inset_axes((1.02, 0, 0.025, 1)))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.set(xlabel=across, ylabel=down)
    axes.grid(False)
    if max(cells.shape) <= _MOST_LABELLED:
        for (y, x), value in np.ndenumerate(cells):
            colour = "white" if abs(value) > 0.6 * largest else "black"
            axes.text(x, y, f"{value:z.3g}", ha="center", va="center", size=7.5, color=colour)


def _draw_progress(result: TheoremResult, axes: Axes) -> None:
    last = max(result.instances_tried, result.progress[-1][0]), result.progress[-1][1]
    tried, ratios = np.array([*result.progress, last]).T
    axes.step(tried, ratios, where="post", color=BLUE)
    if not result.has_constant:
        axes.axhline(1, color=RED, linestyle=":")
    log_axis(axes, "x", tried)
    axes.set(xlabel="instances tried", ylabel="best ratio")
    axes.set_title("the search's own figures, not measured again")
