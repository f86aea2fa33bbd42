"""The restricted eigenvalue's phase transition."""

import numpy as np
from matplotlib.figure import Figure

from greedybounds.report.canvas import COLOURS, dots, legend, log_axis, panels
from greedybounds.report.studies.rows import Rows, View


def re_transition(rows: Rows) -> View:
    cases = rows.grouped("case", "rounds")

    def draw() -> Figure:
        figure, (top, bottom) = panels("The restricted eigenvalue (RE) against n / w²", [2.0, 2.7])
        for (name, own), colour in zip(cases.items(), COLOURS, strict=False):
            x, label = _in_widths(own), name or "bisect"
            dots(top, x, own.shares("positive"), color=colour, linestyle="-", label=label)
            for key, marker, dashes in (("upper", "v", ":"), ("lower", "^", "-")):
                dots(bottom, x, own.means(key), color=colour, marker=marker, linestyle=dashes)
        log_axis(bottom, "x", _in_widths(rows))
        top.set(ylabel="share of runs\nwith RE > 0", ylim=(-0.05, 1.05))
        bottom.set(ylabel="mean RE / σ²", xlabel="rounds n / w²")
        bottom.set_title("▲ certified from below    ▼ searched from above")
        bottom.set_yscale("symlog", linthresh=0.1)
        bottom.set_ylim(bottom=0)
        bottom.yaxis.set_major_formatter("{x:g}")
        legend(top, columns=2)
        return figure

    method = "RE is not convex, so it is shown as a bracket. Bars are 95% intervals."
    return View(draw, [*filter(None, (_crossing(*each) for each in cases.items())), method])


def _in_widths(rows: Rows) -> np.ndarray:
    return np.asarray(rows.coordinate("rounds") / rows.coordinate("width_squared"))


def _crossing(case: str, rows: Rows) -> str:
    shares = rows.shares("positive")[0]
    if not (after := int(np.argmax(shares >= 0.5))):
        return ""
    pair = slice(after - 1, after + 1)
    crossing = np.interp(0.5, shares[pair], _in_widths(rows)[pair])
    which = f" ({case})" if case else ""
    return f"RE is positive in half of the runs at about n = {crossing:.1f} w²{which}."
