"""A replay in words, as JSON, and as a plot."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from greedybounds.bounds.bandit.replay import CONSTANT, EXPLORERS, GREEDY, HINDSIGHT
from greedybounds.bounds.statistics.intervals import LEVEL, Mean
from greedybounds.report import canvas
from greedybounds.report.terminal import plain_table
from greedybounds.report.wording import shortened
from greedybounds.results.replay import MARGIN, Replayed

_REFERENCES = {CONSTANT: "--", HINDSIGHT: ":"}  # with their dashes


def _shown(found: Mean, sign: str = "") -> str:
    half = "" if found.interval is None else f" +- {found.interval[1] - found.mean:.3f}"
    return f"{found.mean:{sign}.3f}{half}"


def _verdict(found: Replayed, name: str, meaning: str) -> str:
    """Word the verdict on a greedy policy, with the comparison that decided it."""
    enough = found.is_enough(name)
    excesses = {other: found.excess(name, other, len(EXPLORERS)) for other in EXPLORERS}
    end = 0 if enough is False else 1
    ends = {o: e.interval[end] if e.interval else e.mean for o, e in excesses.items()}
    rival = max(ends, key=ends.__getitem__)
    excess = _shown(excesses[rival], "+")
    word = {True: "Yes", False: "No", None: "Unsettled (try more --runs)"}[enough]
    return (
        f"{word} for {name}, {meaning}.\n"
        f"  Its error rate less that of {rival}, its hardest test: {excess}."
    )


def answer(found: Replayed) -> list[str]:
    meanings = "the paper's Algorithm 2", "which refits every round"
    lines = [_verdict(found, *pair) for pair in zip(GREEDY, meanings, strict=True)]
    lines.append(f'"Enough" means that no explorer errs less by more than {MARGIN}.')
    played = found.mistakes.keys() - _REFERENCES
    if min(found.error_rate(name).mean for name in played) >= found.error_rate(CONSTANT).mean:
        lines.append(
            "But no policy beat always guessing the commonest class: "
            "the rows are too few, or the columns say little that is linear."
        )
    if not found.mistakes[HINDSIGHT].any() and found.rows > 2 * found.problem.dim:
        lines.append("Least squares fits every label. Check that no column gives it away.")
    return lines


def _columns(found: Replayed, name: str) -> tuple[Mean, Mean, Mean]:
    return found.error_rate(name), found.last_half(name), found.excess(name, found.chosen)


def as_text(found: Replayed) -> str:
    problem = found.problem
    rows = []
    for name in found.mistakes:
        whole, last_half, excess = _columns(found, name)
        difference = "" if name == found.chosen else _shown(excess, "+")
        rows.append([name, _shown(whole), _shown(last_half), difference])
    header = ["", "error rate", "in the last half", "less the first row's"]
    return "\n".join(
        [
            f"{problem.horizon:,} rounds, {problem.arms} classes, dimension {problem.dim}, "
            f"a warm start of {problem.warm_start} rounds; runs: {found.runs}.",
            *found.notes,
            "",
            plain_table(pd.DataFrame(rows, columns=header)),
            f"+- is a {LEVEL:.0%} interval over random orders of these rows."
            if found.runs > 1
            else "One run gives no interval.",
            "",
            f"The contexts' smallest eigenvalue is {found.smallest_eigenvalue:.3g}; "
            f"uncorrelated columns would give {1 / problem.dim:.3g}.",
            "",
            "Is greedy enough here?",
            *answer(found),
        ]
    )


def as_json(found: Replayed) -> dict[str, Any]:
    def figures(name: str) -> dict[str, Any]:
        whole, last_half, excess = _columns(found, name)
        return {
            "policy": name,
            "error_rate": whole.mean,
            "stderr": whole.stderr,
            "interval": whole.interval and np.clip(whole.interval, 0, 1).tolist(),
            "last_half": asdict(last_half),
            "excess": asdict(excess),
        }

    chosen, *baselines = map(figures, found.mistakes)
    del chosen["excess"]
    return chosen | {
        "baselines": baselines,
        "greedy_enough": {name: found.is_enough(name) for name in GREEDY},
        "answer": " ".join(" ".join(answer(found)).split()),
        "smallest_eigenvalue": found.smallest_eigenvalue,
        "classes": found.classes,
        "dim": found.problem.dim,
        "rounds": found.problem.horizon,
        "warm_start": found.problem.warm_start,
        "runs": found.runs,
        "seed": found.seed,
        "notes": found.notes,
    }


def write_plot(found: Replayed, folder: Path) -> Path:
    path = folder / "replay.svg"
    path.write_text(canvas.svg(lambda: _figure(found), "replay"), encoding="utf-8")
    return path


def _figure(found: Replayed) -> Figure:
    figure, (axes,) = canvas.panels(found.title, [4.6], width=6.4)
    shares = {
        name: canvas.mean_levels((mistakes / found.rounds).T).clip(0, 1)
        for name, mistakes in found.mistakes.items()
        if name not in _REFERENCES
    }
    canvas.curves(axes, found.rounds, shares)
    axes.lines[0].set_linewidth(2.2)  # the chosen policy
    for name, dashes in _REFERENCES.items():
        axes.axhline(found.error_rate(name).mean, color=canvas.GREY, linestyle=dashes, label=name)
    axes.axvspan(
        0, found.problem.warm_start, color=canvas.GREY, alpha=0.1, lw=0, label="warm start"
    )
    if found.runs > 1:
        axes.set_xlabel(f"round (bands: {LEVEL:.0%} intervals over {found.runs} orders)")
    axes.set(ylabel="share of wrong decisions so far", xlim=(0, found.rounds[-1]), ylim=(0, None))
    handles = [*axes.lines, *axes.patches]
    # The names are passed in, as a legend would otherwise hide one that starts with "_".
    names = [shortened(str(handle.get_label()), 30) for handle in handles]
    figure.legend(handles, names, loc="outside lower center", ncols=3)
    return figure
