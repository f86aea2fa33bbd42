"""What all figures share: their style, their panels and axes, and repeatable files."""

import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any, Literal

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, Locator, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

from greedybounds.bounds.statistics.intervals import Mean
from greedybounds.bounds.statistics.slopes import Interval
from greedybounds.core.arrays import Array
from greedybounds.report.wording import ends, number, shortened

# A figure is made inside `svg`, `pdf` or `png`, so that the report's style applies to it.
Drawing = Callable[[], Figure]
INK = "#1c2330"
GREY = "#6b7280"
BLUE = "#0b63a8"
ORANGE = "#c76a00"
GREEN = "#0a7a55"
RED = "#c0262d"
PURPLE = "#7b4bb3"
COLOURS = BLUE, ORANGE, GREEN, RED, PURPLE, INK, GREY
VERDICT_COLOURS = {"tight": GREEN, "holds": BLUE, "violated": RED, "error": RED, "skipped": INK}
# Dashes differ as well as colours, so that a figure survives printing in grey.
_DASHES = "-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2))
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.parse_math": False,  # A user's $ is a dollar sign.
    "text.hinting": "no_hinting",  # Text then has the same width at any resolution.
    "figure.constrained_layout.w_pad": 0.07,
    "axes.edgecolor": "#c4c9d1",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # A fixed position saves measuring the axes again.
    "grid.color": "#e9ebef",
    "xtick.bottom": False,
    "ytick.left": False,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
}


@contextmanager
def report_style(settings: Mapping[str, object]) -> Iterator[None]:
    """Replace the user's matplotlib settings with the report's, and then with these."""
    with matplotlib.style.context(["default", {**_STYLE, **settings}]), warnings.catch_warnings():
        # An SVG keeps its text, which the viewer sets in a font that has the glyph.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _saved(drawing: Drawing, kind: str, salt: str = "", **options: Any) -> bytes:
    with report_style({"savefig.format": kind, "svg.hashsalt": salt}), io.BytesIO() as file:
        figure = drawing()
        # Left to itself, savefig would draw the whole figure once more to lay it out.
        if layout := figure.get_layout_engine():
            layout.execute(figure)
            figure.set_layout_engine(None)
            # The solver's last digits vary from run to run, and clip paths' ids are their hash.
            for axes in figure.axes:
                axes.set_position(Bbox(axes.get_position(original=True).get_points().round(6)))
        figure.savefig(file, **options)
        return file.getvalue()


def pdf(drawing: Drawing) -> bytes:
    return _saved(drawing, "pdf", metadata={"Creator": None, "CreationDate": None})


def png(drawing: Drawing) -> bytes:
    return _saved(drawing, "png", dpi=200, metadata={"Software": None})


def svg(drawing: Drawing, name: str) -> str:
    """Return SVG that can stand alone, or in a page beside figures of other names."""
    return svg_element(_saved(drawing, "svg", salt=name))


def svg_element(file: bytes) -> str:
    """Cut the <svg> element out of matplotlib's file, for use in a page.

    The metadata holds the date, every figure gives its groups the same ids, and links would open
    a new tab, so those are removed. A user's text cannot match, as its < and > are escaped.
    """
    unwanted = r'\A.*?(?=<svg)|<metadata>.*?</metadata>|(?<=<g) id="[^"]*"| target="_blank"(?=>)'
    element = re.sub(unwanted, "", file.decode(), flags=re.DOTALL)
    element = re.sub(r"(?<=>\n) +(?=<)", "", element)
    return re.sub(r'<path d="[^"]*"', _in_hundredths, element)


def _in_hundredths(path: re.Match[str]) -> str:
    """Finer digits than a hundredth of a point only make the file larger."""
    return re.sub(r"(?<=\.\d\d)\d+", "", path[0])


def panels(
    title: str,
    heights: Sequence[float],
    *,
    columns: int = 1,
    width: float = 4.8,
    share_x: bool = True,
    share_y: bool = False,
) -> tuple[Figure, list[Axes]]:
    """Return a figure and its panels, row by row. The panels of a column share their x axis.

    Each row's height, with its labels, is about that many inches. The default width suits a phone.
    """
    figure = Figure(figsize=(width, sum(heights)), layout="constrained")
    figure.suptitle(shortened(title, int(12 * width)), x=0.015, ha="left", size=9, weight="bold")
    grid = figure.subplots(
        len(heights),
        columns,
        height_ratios=heights,
        sharex="col" if share_x else False,
        sharey="row" if share_y else False,
        squeeze=False,
    )
    return figure, list(grid.flat)


def legend(axes: Axes, columns: int = 4) -> None:
    """Put this panel's legend below the whole figure, where it hides no data."""
    handles, labels = axes.get_legend_handles_labels()
    if handles:
        axes.figure.legend(handles, labels, loc="outside lower center", ncols=columns)


def log_axis(
    axes: Axes, which: Literal["x", "y"], values: ArrayLike, *, most_ticks: int = 6
) -> None:
    """Give an axis a log scale that spans the positive values, with plain tick labels."""
    shown = np.asarray(values, dtype=float)
    logs = np.log10(shown[np.isfinite(shown) & (shown > 0)]).clip(-250, 250)
    low, high = (logs.min(), logs.max()) if logs.size else (0.0, 0.0)
    # The axis spans at least a factor of 2, so that a flat line looks flat.
    decades = max(1.12 * (high - low), 0.3)
    limits = 10 ** ((low + high - decades) / 2), 10 ** ((low + high + decades) / 2)
    # The limits come first. Otherwise matplotlib seeks its own, and warns if the values are flat.
    axes.set(**{f"{which}lim": limits})
    axes.set(**{f"{which}scale": "log"})

    axis = axes.xaxis if which == "x" else axes.yaxis
    multiples = next((m for m in ((1, 2, 5), (1, 3)) if len(m) * decades <= most_ticks), (1,))
    locator: Locator = LogLocator(subs=multiples, numticks=most_ticks)
    if decades < 0.7:  # So short an axis may hold only one of those multiples.
        locator = MaxNLocator(most_ticks, steps=[1, 2, 5, 10])
    # A locator offers ticks beyond the limits, and each would be built although it is not drawn.
    ticks = [tick for tick in locator.tick_values(*limits) if limits[0] <= tick <= limits[1]]
    axis.set_major_locator(FixedLocator(ticks))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(lambda tick, _: number(tick))


def levels(estimates: Iterable[tuple[float | None, Interval | None]]) -> Array:
    """Return three rows: the estimates, and their intervals' two ends. What is unknown is NaN."""
    rows = [(estimate, *ends(interval)) for estimate, interval in estimates]
    return np.array(rows, dtype=float).reshape(-1, 3).T


def mean_levels(samples: Iterable[ArrayLike]) -> Array:
    """Return the levels of each sample's mean, with its 95% interval."""
    return levels((each.mean, each.interval) for each in map(Mean.of, samples))


def dots(axes: Axes, x: ArrayLike, levels: Array, **style: Any) -> None:
    """Plot points with their intervals. An end that is NaN draws no bar."""
    y, low, high = levels
    # All the bars are one broken line, which is several times cheaper to draw than `errorbar`.
    bars = np.column_stack([np.minimum(low, y), np.maximum(high, y), np.full(np.size(y), np.nan)])
    axes.plot(
        np.repeat(x, 3), bars.ravel(), color=style["color"], lw=1, zorder=3, solid_capstyle="butt"
    )
    axes.plot(x, y, **{"marker": "o", "linestyle": "none", "zorder": 3, **style})


def curves(axes: Axes, rounds: ArrayLike, named: Mapping[str, Array]) -> None:
    """Plot each one's levels against the round, as a line within a band."""
    for (name, (y, low, high)), colour, dashes in zip(
        named.items(), cycle(COLOURS), cycle(_DASHES)
    ):
        axes.plot(rounds, y, color=colour, linestyle=dashes, label=name)
        axes.fill_between(rounds, low, high, color=colour, alpha=0.16, lw=0)
    axes.set_xlabel("round")
