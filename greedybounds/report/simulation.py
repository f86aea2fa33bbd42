"""A simulation as a figure for a paper, as tables, and in words."""

from collections import Counter
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from greedybounds.bounds.statistics.intervals import Mean
from greedybounds.report import canvas, markup, notebook
from greedybounds.report.terminal import plain_table
from greedybounds.report.wording import counted, ends, number, one_line, shortened
from greedybounds.results.curves import Curves
from greedybounds.results.store import write_files

_PAGE_WIDTH = 6.75  # inches, across both columns of an ICML page
_FINALS = {  # each one's words, and the key of its standard error in JSON
    "regret": ("regret", "regret_stderr"),
    "regret_last_half": ("regret over the last half", "stderr"),
    "error": ("error", "error_stderr"),
}


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    """Several policies' runs on one bandit. Their runs of one number met the same draws."""

    curves: dict[str, Curves]
    seed: int

    @property
    def runs(self) -> int:
        return len(next(iter(self.curves.values())).regret)

    def __getitem__(self, policy: str) -> Curves:
        return self.curves[policy]

    def difference(self, policy: str, other: str) -> Mean:
        """Return how much more final regret ``policy`` has than ``other``, paired by run."""
        return Mean.of(self[policy].regret[:, -1] - self[other].regret[:, -1])

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each policy, run and recorded round."""
        return pd.concat([each.to_frame() for each in self.curves.values()], ignore_index=True)

    def summary(self) -> pd.DataFrame:
        """Return each policy's final regret, with its standard error and 95% interval."""
        means = {(name,): each.finals()["regret"] for name, each in self.curves.items()}
        return _frame(means, ["policy"], "regret")

    def differences(self) -> pd.DataFrame:
        """Return the same for each policy's final regret less each earlier one's."""
        pairs = [(later, earlier) for earlier, later in combinations(self.curves, 2)]
        return _frame(
            {pair: self.difference(*pair) for pair in pairs}, ["policy", "other"], "difference"
        )

    def figure(self) -> Figure:
        """Return mean regret against time with 95% bands, on linear and on log axes."""
        with canvas.report_style({}):
            return _figure(self)

    def save(self, folder: str | Path) -> None:
        """Write regret.pdf, regret.png, summary.tex, curves.csv and errors.csv."""
        short = dict(zip(self.curves, _short_names(self), strict=True))
        frame = self.to_frame().replace({"policy": short})
        files: dict[str, str | bytes] = {
            "regret.pdf": canvas.pdf(self.figure),
            "regret.png": canvas.png(self.figure),
            "summary.tex": markup.latex_table(_final_regrets(self, _short_names(self))),
            "curves.csv": markup.csv_table(frame.drop(columns="error")),
            "errors.csv": markup.csv_table(frame.drop(columns="regret").dropna()),
        }
        write_files({Path(folder, name): content for name, content in files.items()})

    def __repr__(self) -> str:
        finals = (f"{name} {each.finals()['regret']}" for name, each in self.curves.items())
        return f"<Simulation of {self.runs} runs. Final regret: {', '.join(finals)}>"

    def _repr_html_(self) -> str:
        return notebook.fragment(_final_regrets(self, list(self.curves)), self.figure)


def _frame(means: dict[Any, Mean], keys: list[str], value: str) -> pd.DataFrame:
    rows = [[*key, m.mean, m.stderr, *ends(m.interval)] for key, m in means.items()]
    return pd.DataFrame(rows, columns=[*keys, value, "stderr", "low", "high"])


def _short_names(found: Simulation) -> list[str]:
    """Shorten FILE.py:NAME to NAME, where that leaves it distinct."""
    short = {name: name.rpartition(".py:")[2] for name in found.curves}
    counts = Counter(short.values())
    return [brief if counts[brief] == 1 else name for name, brief in short.items()]


def _figure(found: Simulation) -> Figure:
    figure = Figure(figsize=(_PAGE_WIDTH, 2.7), layout="constrained")
    linear, logarithmic = figure.subplots(1, 2)
    rounds = next(iter(found.curves.values())).rounds
    means = {name: canvas.mean_levels(curves.regret.T) for name, curves in found.curves.items()}
    canvas.curves(linear, rounds, means)
    linear.set(ylabel="cumulative regret", xlim=(0, rounds[-1]), ylim=(0, None))
    linear.locator_params(axis="x", nbins=5)
    positive = {name: np.where(each[0] > 0, each, np.nan) for name, each in means.items()}
    canvas.curves(logarithmic, rounds, positive)
    canvas.log_axis(logarithmic, "x", rounds)
    canvas.log_axis(logarithmic, "y", [each[0] for each in means.values()])
    names = [shortened(name, 26) for name in _short_names(found)]
    columns = min(len(names), 90 // (max(map(len, names)) + 7))
    figure.legend(list(linear.lines), names, loc="outside upper center", ncols=columns)
    return figure


def _with_interval(mean: Mean) -> str:
    interval = " [{}, {}]".format(*map(number, mean.interval)) if mean.interval else ""
    return number(mean.mean) + interval


def _final_regrets(found: Simulation, names: list[str]) -> pd.DataFrame:
    first, policies = next(iter(found.curves)), found.curves.values()
    interval = " [95% interval]" if found.runs > 1 else ""
    table = pd.DataFrame({"policy": names})
    table[f"final regret{interval}"] = [_with_interval(c.finals()["regret"]) for c in policies]
    if len(names) > 1:
        table[f"minus {names[0]}, paired by run"] = [
            "" if name == first else _with_interval(found.difference(name, first))
            for name in found.curves
        ]
    if len({curves.adversary for curves in policies}) > 1:
        table["adversary"] = [curves.adversary for curves in policies]
    return table


def as_text(found: Simulation) -> str:
    first = next(iter(found.curves.values()))
    if len(found.curves) > 1:
        settings = dict.fromkeys(one_line(curves.setting) for curves in found.curves.values())
        table = plain_table(_final_regrets(found, _short_names(found)))
        return "\n".join([*settings, f"Means of {counted(found.runs, 'run')}:", "", table])
    lines = [f"{one_line(first.setting)}; means of {found.runs} runs, with standard errors"]
    for name, mean in first.finals().items():
        spread = "(one run)" if mean.stderr is None else f"± {mean.stderr:.2g}"
        lines.append(f"{_FINALS[name][0]:<26} {mean.mean:.5g} {spread}")
    return "\n".join(lines)


def as_json(found: Simulation) -> dict[str, Any] | list[dict[str, Any]]:
    def figures(curves: Curves) -> dict[str, Any]:
        finals = curves.finals()
        shown: dict[str, Any] = {}
        for name, (_, stderr_key) in _FINALS.items():
            mean = finals.get(name)
            shown |= {name: mean and mean.mean, stderr_key: mean and mean.stderr}
        about = {"setting": curves.setting, "adversary": curves.adversary, "notes": curves.notes}
        return shown | about | {"policy": curves.policy, "runs": found.runs, "seed": found.seed}

    rows = [figures(curves) for curves in found.curves.values()]
    if len(rows) == 1:
        return rows[0]
    for name, row in zip(found.curves, rows, strict=True):
        others = [other for other in found.curves if other != name]
        row["differences"] = {other: asdict(found.difference(name, other)) for other in others}
    return rows
