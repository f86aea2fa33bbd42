"""Notice rows that were pooled although they seem to belong to separate runs or groups."""

import math
import re
from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import linregress

from greedybounds.core.arrays import Array
from greedybounds.data.cells import Cells, is_word
from greedybounds.data.table import Table, listed
from greedybounds.data.units import unit_named

Rows = NDArray[np.intp]  # places in a table

_POINTS_SAMPLED = 30
_COLUMNS_TRIED = 30
_RUN_NAME = re.compile(r"seed|run|trial|rep|fold|(^|[\W_])id$", re.IGNORECASE)
# In a column of their own, these are units in any letter case.
_UNITS = {"ns", "us", "µs", "ms", "sec", "min", "kb", "mb", "gb", "kib", "mib", "gib"}


def require_one_unit(table: Table, unused: list[str], groups: list[Rows]) -> None:
    for column in unused[:_COLUMNS_TRIED]:
        top = set(table.text(column, slice(50))) - {""}
        is_named = "unit" in column.casefold() and all(map(is_word, top))
        are_known = all(cell.casefold() in _UNITS or unit_named(cell).is_known for cell in top)
        if top and (is_named or are_known):
            for rows in groups:
                if len(units := sorted(set(table.text(column, rows)) - {""})) > 1:
                    raise ValueError(
                        f"{table.name}: the unit in column {column} changes between rows "
                        f"({listed(units)}); convert the values to one unit"
                    )


def lone_rows(table: Table, labels: Cells) -> list[str]:
    """Warn of labels that have one row, where others have enough for a fit."""
    counts = Counter(labels.tolist())
    lone = [row for row, label in enumerate(labels.tolist()) if counts[label] == 1]
    if not lone or max(counts.values()) < 3:
        return []
    shown = listed([f"{labels[row]!r} (line {table.line(row)})" for row in lone])
    return [
        f"Warning: only one row has the label {shown}. If it is a total, remove the row; "
        "if the label is misspelt, correct it."
    ]


def moving_variables(
    table: Table, others: list[str], axes: list[str], x: Array, rows: Rows
) -> list[str]:
    """Warn of a column that looks like a variable of the design, and moves with an axis."""
    notes, rows = [], rows[:: 1 + rows.size // 5000]
    for column in others[:_COLUMNS_TRIED]:
        cells = table.cells(column)[rows].astype(object)
        if _RUN_NAME.search(column) or not 1 < len(set(cells)) <= min(50, rows.size / 2):
            continue
        values = pd.to_numeric(cells, errors="coerce").astype(float)
        if not (np.isfinite(values) & (values > 0)).all() or _is_derived(values, x[rows]):
            continue
        with np.errstate(all="ignore"):
            along = np.corrcoef(np.log(np.c_[values, x[rows]]), rowvar=False)[0, 1:]
        is_correlated = np.abs(along) > 0.3
        if is_correlated.any():
            axis = axes[int(is_correlated.argmax())]
            is_tied = _as_product(values, x[rows]) is not None
            advice = "The two cannot be separated" if is_tied else f"To fit both, add --x {column}"
            notes.append(
                f"Warning: {column} moves with {axis}, so the exponent of {axis} includes its "
                f"effect. {advice}."
            )
    return notes


def _is_derived(values: Array, x: Array) -> bool:
    """Tell whether a column is an axis in other units, its logarithm, or a product of the axes."""
    if (solved := _as_product(values, x)) is None:
        logs = np.c_[np.log(x), np.log2(x), np.log10(x)]
        return bool(np.isclose(logs, values[:, None], rtol=1e-3).all(axis=0).any())
    *powers, scale = solved
    is_unit = min(abs(math.remainder(scale, np.log10(base))) for base in (10, 1024)) < 1e-4
    is_copy = is_unit and abs(sum(powers) - 1) < 1e-4
    return bool(is_copy or np.count_nonzero(np.round(powers, 3)) > 1)


def _as_product(values: Array, x: Array) -> Array | None:
    """Return the powers of the axes, and that of 10, whose product is this column, if any is."""
    design = np.c_[np.log10(x), np.ones(len(x))]
    solved: Array = np.linalg.lstsq(design, np.log10(values))[0]
    return solved if np.allclose(design @ solved, np.log10(values), atol=1e-4) else None


def _separate_curves(axis: str, x: Array, y: Array) -> list[str]:
    """Warn if the rows at each x fall into two bunches, which have different slopes."""
    logs = pd.DataFrame({"x": np.log(x), "y": np.log(np.where(y > 0, y, np.nan))}).dropna()
    logs = logs[logs.groupby("x")["y"].transform("size") > 1].sort_values(["x", "y"])
    by_x = logs.assign(gap=logs.groupby("x")["y"].diff()).groupby("x")
    spans = by_x["y"].max() - by_x["y"].min()
    if len(spans) < 4 or not (by_x["gap"].max() / spans).median() > 0.45:
        return []
    widening = linregress(spans.index, spans)
    if abs(widening.slope) < max(0.3, 8 * widening.stderr):
        return []
    return [
        f"Warning: the rows at each {axis} fall into separate curves, whose slopes differ by "
        f"{abs(widening.slope):.2g}. Their mean follows the highest. Label them, and add --by."
    ]


def pooled_curves(
    table: Table, unused: list[str], axis: str, x: Array, y: Array, rows: Rows, runs: Cells | None
) -> list[str]:
    """Return warnings about ``rows``, which are one group's."""
    grid = np.unique(x[rows])
    sampled = rows[np.isin(x[rows], grid[:: 1 + grid.size // _POINTS_SAMPLED])]
    frame = pd.DataFrame({"x": x[sampled], "run": 0 if runs is None else runs[sampled]})
    repeats = int(frame.duplicated().sum())

    notes = []
    for column in unused[:_COLUMNS_TRIED]:
        labelled = frame.assign(label=table.text(column, sampled))
        if not _labels_whole_curves(labelled):
            continue
        names_runs = bool(_RUN_NAME.search(column))
        names_groups = not names_runs and is_word(labelled["label"].iloc[0])
        if names_groups or labelled.duplicated().sum() < repeats:
            advice = (
                f"If it labels runs, add --run {column}, or the interval may be too narrow."
                if names_runs
                else f"Add --by {column} to fit each alone, or --run {column} if they are runs."
            )
            count = labelled["label"].nunique()
            notes.append(f"Warning: rows with {count} values of {column} were pooled. {advice}")
    if notes or (runs is not None and not repeats):
        return notes
    if runs is not None:
        return [f"Warning: a run has several rows at one {axis}. They were averaged."]
    if repeats and _are_running_totals(x[rows], y[rows], grid.size):
        return [
            f"Warning: {axis} starts again, and the rows look like cumulative curves. They were "
            "taken as independent, so the interval may be too narrow. Label them and add --run."
        ]
    return _separate_curves(axis, x[rows], y[rows])


def _labels_whole_curves(frame: pd.DataFrame) -> bool:
    """Tell whether there are several labels, each spread evenly over x as no measurement is."""
    counts = frame.groupby(["label", "x"]).size()
    by_label = counts.groupby(level="label")
    spread = by_label.size() >= max(2, frame["x"].nunique() / 2)
    return bool(len(spread) > 1 and (spread & (by_label.nunique() == 1)).mean() > 0.7)


def _are_running_totals(x: Array, y: Array, points: int) -> bool:
    onward = np.diff(x) > 0
    return bool(points > 3 and onward.mean() > 0.7 and (np.diff(y)[onward] >= 0).all())
