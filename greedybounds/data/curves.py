"""From a user's long or wide tables to the measurements of each group."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from greedybounds.analysis.table_fits import Group
from greedybounds.core.arrays import Array
from greedybounds.data import columns, hints
from greedybounds.data.columns import POSITION, row_labels
from greedybounds.data.spellings import lookalikes, with_usual_spellings
from greedybounds.data.table import Table, folded, listed

FILES = ":files"
COLUMNS = ":columns"
MOST_GROUPS = 1000


@dataclass(frozen=True)
class Selection:
    """The columns to fit. ``run`` and ``by`` may also hold FILES and COLUMNS."""

    x: Sequence[str]  # each a column, or NAME=COLUMN
    y: Sequence[str] = ()
    run: Sequence[str] = ()
    by: Sequence[str] = ()
    start: float | None = None

    def __post_init__(self) -> None:
        if both := set(map(folded, self.run)) & set(map(folded, self.by)):
            raise ValueError(f"{min(both)} is given to both --run and --by; choose one")
        if self.start is not None and not np.isfinite(self.start):
            raise ValueError(f"--from must be a finite number, got {self.start}")


class _Piece(NamedTuple):
    """What one column of one file gives to one group."""

    file: str
    group: Group
    units: list[str | None]  # of each variable, and then of the measurement


def read_groups(tables: Iterable[Table], chosen: Selection) -> tuple[list[Group], list[str]]:
    """Return the groups in order of appearance, and notes on how the tables were taken."""
    pieces: list[_Piece] = []
    files = []
    for table in tables:
        pieces += _pieces(table, chosen)
        files.append((table.name, table.notes))
    notes = [f"{name}: {note}" if len(files) > 1 else note for name, own in files for note in own]
    if not any(piece.group.x.size for piece in pieces):
        first = pieces[0].group
        problem = f"no row has {first.axes[0]} and {first.quantity} to fit."
        raise ValueError(" ".join([problem, *notes]))

    split_files = len(files) > 1 and (FILES in chosen.by or not (FILES in chosen.run or chosen.by))
    split_columns = COLUMNS not in chosen.run and (
        COLUMNS in chosen.by or len({folded(piece.group.quantity) for piece in pieces}) > 1
    )
    if len(files) > 1 and FILES not in (*chosen.run, *chosen.by):
        notes.append(
            f"Each file was fitted on its own. To pool them as runs, add --run {FILES}."
            if split_files
            else f"The files were pooled as runs. To fit each on its own, add --by {FILES}."
        )
    if split_columns and COLUMNS not in chosen.by:
        notes.append(f"Each column was fitted on its own. If they are runs, add --run {COLUMNS}.")

    members: dict[tuple[str, ...], list[_Piece]] = defaultdict(list)
    for piece in pieces:
        file = piece.file if split_files else ""
        column = piece.group.quantity if split_columns else ""
        members[file, piece.group.name or "", column].append(piece)
    _check_group_count(len(members))
    groups = []
    for key, own in members.items():
        _require_same_units(own)
        name = ", ".join(filter(None, key)) or None
        groups.append(_joined(name, [piece.group for piece in own]))
    for pair in lookalikes(group.name or "" for group in groups):
        notes.append(f"Warning: {pair} look alike, but were fitted as separate groups.")
    return groups, notes


def _pieces(table: Table, chosen: Selection) -> Iterator[_Piece]:
    axes = columns.x_columns(table, chosen.x)
    run_columns, by_columns = (
        [table.find(name) for name in names if name not in (FILES, COLUMNS)]
        for names in (chosen.run, chosen.by)
    )
    if both := set(axes.values()) & {*run_columns, *by_columns}:
        raise ValueError(f"{min(both)} is the x column, so it cannot also label runs or groups")
    used = {*axes.values(), *run_columns, *by_columns}
    is_a_matrix = table.is_unnamed and len(table.columns) > 1 and used == {POSITION}
    if is_a_matrix and not chosen.y and COLUMNS not in chosen.by:
        matrix = _matrix(table, list(axes), chosen.start)
        yield _Piece(table.name, matrix, [None, _matrix_unit(table)])
        return
    y_columns = columns.measured_columns(table, chosen.y, used)
    if COLUMNS in chosen.run:
        y_columns = columns.without_copies(table, y_columns)
    runs, labels = row_labels(table, run_columns), row_labels(table, by_columns)
    x = np.column_stack([columns.x_values(table, own, runs, labels) for own in axes.values()])
    if labels is not None:
        # A position is counted within a label's rows, so it cannot show that two labels are one.
        if POSITION not in used:
            labels = with_usual_spellings(table, labels, x)
        table.notes += hints.lone_rows(table, labels)
    if runs is not None:
        for pair in lookalikes(pd.unique(runs)):
            table.notes.append(f"Warning: {pair} look alike, but were taken as separate runs.")
    blank = {column: table.is_missing(column) for column in y_columns}
    logged = ~np.logical_and.reduce(list(blank.values()))
    kept = np.ones(len(table), dtype=bool)
    for place, axis in enumerate(axes):
        kept &= _rows_to_fit(table, axis, x[:, place], logged, None if place else chosen.start)

    codes, names = (np.zeros(len(x), int), [""]) if labels is None else pd.factorize(labels)
    _check_group_count(len(names))
    members = [np.flatnonzero(kept & (codes == code)) for code in range(len(names))]
    unused = [column for column in table.columns if column not in used | {*y_columns}]
    hints.require_one_unit(table, unused, members)
    for column in y_columns:
        y = table.numbers(column)
        is_bad = kept & ~np.isfinite(y) & ~blank[column]
        if is_bad.any():
            row = int(is_bad.argmax())
            where = table.where(row)
            if runs is not None:
                where += f", run {runs[row]}"
            if labels is not None:
                where += f", group {labels[row]}"
            problem = f"must be a finite number, but is {'NaN' if np.isnan(y[row]) else y[row]}"
            raise ValueError(f"{where}: {column} {problem}")
        if count := np.count_nonzero(kept & blank[column]):
            table.notes.append(
                f"{column} is blank or n/a in {count:,} of {len(y):,} rows, left out as not logged."
            )
        units = [table.units.get(own) for own in (*axes.values(), column)]
        for name, rows in zip(names, members, strict=True):
            rows = rows[~blank[column][rows]]
            own_runs = None if runs is None else runs[rows]
            group = Group(name, list(axes), column, x[rows], y[rows], own_runs)
            yield _Piece(table.name, group, units)

    largest = max(members, key=len)
    rows = largest[~blank[column][largest]]
    if rows.size:
        table.notes += hints.moving_variables(table, [*unused, *run_columns], list(axes), x, rows)
        if len(axes) == 1:
            [axis] = axes
            table.notes += hints.pooled_curves(table, unused, axis, x[:, 0], y, rows, runs)


def _matrix(table: Table, axes: list[str], start: float | None) -> Group:
    """Read unnamed numbers as one run in each row, or in each column if the trend goes down."""
    values = np.column_stack([table.numbers(column) for column in table.columns])
    blank = np.column_stack([table.is_missing(column) for column in table.columns])
    is_bad = ~np.isfinite(values) & ~blank
    if is_bad.any():
        row, column = np.argwhere(is_bad)[0]
        raise ValueError(f"{table.where(row)}: entry {column + 1} is not finite")
    frame = pd.DataFrame(values)

    def trend(means: pd.Series) -> float:  # how well the order explains the means
        return float(means.var(ddof=0) * np.nan_to_num(abs(means.corr(pd.Series(means.index)))))

    with np.errstate(all="ignore"):
        in_rows = len(values) < 3 or trend(frame.mean(axis=0)) >= trend(frame.mean(axis=1))
    values, kind = (values, "rows") if in_rows else (values.T, "columns")
    table.notes.append(f"Each of the {len(values)} {kind} was taken as a run.")
    run, place = np.nonzero(np.isfinite(values) & (np.arange(values.shape[1]) + 1 >= (start or 0)))
    x = place[:, None].astype(float) + 1
    return Group(None, axes, "value", x, values[run, place], run)


def _matrix_unit(table: Table) -> str | None:
    units = {table.units.get(c) for c in table.columns if np.nan_to_num(table.numbers(c)).any()}
    if len(units) > 1:
        raise ValueError(f"{table.name}: the columns are not in the same unit; write them in one")
    return next(iter(units), None)


def _require_same_units(pieces: list[_Piece]) -> None:
    """Refuse to pool files or columns whose numbers are in different units."""
    filled = [piece for piece in pieces if piece.group.y.any()]  # Zeros need no unit.
    for one, other in pairwise(filled):
        for place, (unit, other_unit) in enumerate(zip(one.units, other.units, strict=True)):
            if unit != other_unit:
                raise ValueError(
                    f"{_describe_unit(one, place)}, but {_describe_unit(other, place)}; "
                    "write them in one unit to pool them"
                )


def _describe_unit(piece: _Piece, place: int) -> str:
    column = [*piece.group.axes, piece.group.quantity][place]
    unit = piece.units[place]
    return f"{column} in {piece.file} " + (f"is in {unit}" if unit else "has no unit")


def _rows_to_fit(
    table: Table, axis: str, x: Array, logged: NDArray[np.bool_], start: float | None
) -> NDArray[np.bool_]:
    early = x < (-np.inf if start is None else start)
    is_bad = (~np.isfinite(x) | ((x < 0) & ~early)) & logged
    if is_bad.any():
        row = int(is_bad.argmax())
        raise ValueError(
            f"{table.where(row)}: {axis} must be a finite number that is not "
            f"negative, but is {'missing or NaN' if np.isnan(x[row]) else x[row]}"
        )
    zero = (x == 0) & ~early
    for left_out, why in ((early, "below --from"), (zero, "= 0, which has no logarithm")):
        if left_out.any():
            table.notes.append(f"Left out {left_out.sum():,} of {x.size:,} rows: {axis} {why}.")
    return np.asarray(~early & ~zero)


def _check_group_count(count: int) -> None:
    if count > MOST_GROUPS:
        raise ValueError(
            f"there are {count:,} groups, past the limit of {MOST_GROUPS:,}; "
            "if they are runs, say so with --run"
        )


def _count_settings(x: Array) -> int:
    return int((~pd.DataFrame(x).duplicated()).sum())


def _joined(name: str | None, pieces: list[Group]) -> Group:
    x = np.concatenate([piece.x for piece in pieces])
    y = np.concatenate([piece.y for piece in pieces])
    sizes = [piece.y.size for piece in pieces]
    labels = [piece.run for piece in pieces if piece.run is not None]
    run = pd.factorize(np.concatenate(labels))[0] if labels else None
    # Pieces that share no x are parts of one table, as with a file for each horizon.
    if len(pieces) > 1 and _count_settings(x) < sum(_count_settings(piece.x) for piece in pieces):
        piece_codes = np.repeat(np.arange(len(pieces)), sizes)
        run = piece_codes if run is None else run * len(pieces) + piece_codes
    measured = list(dict.fromkeys(piece.quantity for piece in pieces))
    return Group(name, pieces[0].axes, listed(measured, 2), x, y, run)
