"""The restricted eigenvalue's phase transition."""

import numpy as np
from matplotlib.figure import Figure

from greedybounds.report.canvas import BLUE, INK, ORANGE, dots, legend, log_axis, panels
from greedybounds.report.studies.rows import Rows, View, vertical_line


def re_transition(rows: Rows) -> View:
    rows = rows.ordered("rounds")
    rounds, width_squared = rows.coordinate("rounds"), rows.coordinate("width_squared")[0]
    shares = rows.shares("positive")

    def draw() -> Figure:
        figure, (top, bottom) = panels("The restricted eigenvalue (RE) against n", [2.1, 2.1])
        dots(top, rounds, shares, color=INK, linestyle="-")
        for key, colour, marker in (("upper", BLUE, "v"), ("lower", ORANGE, "^")):
            style = {"color": colour, "marker": marker, "label": f"{key} bound"}
            dots(bottom, rounds, rows.means(key), linestyle="-", **style)
        for axes in (top, bottom):
            vertical_line(axes, width_squared, f"w² = {width_squared:.3g}")
        log_axis(bottom, "x", [*rounds, width_squared])
        top.set(ylabel="share of runs\nwith RE > 0", ylim=(-0.05, 1.05))
        bottom.set(ylabel="mean RE / σ²", xlabel="rounds n")
        legend(bottom)
        return figure

    method = "RE is not convex, so it is shown as a bracket. Bars are 95% intervals."
    if not (after := int(np.argmax(shares[0] >= 0.5))):
        return View(draw, [method])
    pair = slice(after - 1, after + 1)
    crossing = np.interp(0.5, shares[0, pair], rounds[pair])
    finding = (
        f"RE is positive in half of the runs at about n = {crossing:.0f}, which is "
        f"{crossing / width_squared:.2f} times w² = {width_squared:.3g}."
    )
    return View(draw, [finding, method])
