"""Which of a table's columns are the variables, the measurements and the labels."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from greedybounds.core.arrays import Array
from greedybounds.data.cells import UNSAVED, Cells, is_number
from greedybounds.data.table import Table, folded, listed
from greedybounds.data.units import has_known_unit, split_terms

POSITION = ":position"
_SUMMARY_SUFFIX = re.compile(r"__(MIN|MAX)$")  # as Weights & Biases adds to each run's column


def x_columns(table: Table, given: Sequence[str]) -> dict[str, str]:
    """Return each variable's name, with its column."""
    axes: dict[str, str] = {}
    for text in given:
        name, _, column = (part.strip() for part in text.partition("="))
        if not (column and name.isidentifier()) or folded(text) in map(folded, table.columns):
            name, column = "", text
        column = column if column == POSITION else table.find(column)
        name = name or column.removeprefix(":")
        if column in axes.values() or name in axes:
            raise ValueError(f"{column} is given to --x twice")
        axes[name] = column
    return axes


def measured_columns(table: Table, patterns: Sequence[str], used: set[str]) -> list[str]:
    free = [column for column in table.columns if column not in used]
    if not patterns:
        found = [column for column in free if _looks_measured(table, column)]
        if not found:
            raise ValueError(f"{table.name} has no other column of numbers to take as y")
        table.notes.append(f"With no --y, the other numeric columns were taken: {listed(found)}.")
        return found

    found = []
    for pattern in patterns:
        literal = folded(pattern) in map(folded, table.columns)
        matches = [] if literal else [c for c in free if fnmatchcase(folded(c), folded(pattern))]
        found += matches or [table.find(pattern)]
    if twice := used.intersection(found):
        raise ValueError(f"{min(twice)} is given to --y and also to --x, --run or --by")
    return list(dict.fromkeys(found))


def _looks_measured(table: Table, column: str) -> bool:
    """Judge by the top rows, so that one bad cell is reported and does not hide its column."""
    top = list(filter(None, table.text(column, slice(50))))
    numbers = sum(is_number(cell) or has_known_unit(cell) for cell in top)
    if numbers > len(top) / 2 or UNSAVED in top:
        return True
    # A label such as 2nd also looks like a number with a unit, so here every cell must agree.
    return any(map(split_terms, top)) and table.is_numeric(column)


def without_copies(table: Table, columns: list[str]) -> list[str]:
    """A column that repeats another, or gives its least or greatest value, is not another run."""
    by_content: dict[bytes, str] = {}
    for column in columns:
        base = _SUMMARY_SUFFIX.sub("", column)
        if base == column or base not in columns:
            by_content.setdefault(table.numbers(column).tobytes(), column)
    own = list(by_content.values())
    if copies := [column for column in columns if column not in own]:
        table.notes.append(f"Left out {listed(copies)}, as copies or summaries of other columns.")
    return own


def row_labels(table: Table, columns: list[str]) -> Cells | None:
    joined = None
    for column in columns:
        labels = table.text(column)
        is_missing = labels == ""
        if is_missing.any():
            where = table.where(int(is_missing.argmax()))
            raise ValueError(f"{where}: {column} is missing; every row needs one")
        joined = labels if joined is None else joined + ", " + labels
    return joined


def x_values(table: Table, column: str, *labels: Cells | None) -> Array:
    """Return a column's numbers. POSITION counts 1, 2, 3, ... down the rows of each run."""
    if column != POSITION:
        return table.numbers(column)
    keys = [own for own in labels if own is not None] or np.zeros(len(table))
    return np.asarray(pd.Series(range(len(table))).groupby(keys).cumcount() + 1, dtype=float)
