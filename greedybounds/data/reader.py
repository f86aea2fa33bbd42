"""Read a table or a vector from a file of any supported format."""

import re
from pathlib import Path

import numpy as np

from greedybounds.core.arrays import Array
from greedybounds.data.binary import read_array, read_parquet
from greedybounds.data.delimited import read_delimited
from greedybounds.data.records import JSON_OPENING, read_records
from greedybounds.data.source import as_utf8, load
from greedybounds.data.table import Table, listed
from greedybounds.data.workbook import read_workbook

_READERS_BY_SIGNATURE = {
    b"PK\x03\x04": read_workbook,
    b"PAR1\x15": read_parquet,
    b"\x93NUMPY": read_array,
}
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"


def read_table(source: str | Path) -> Table:
    """Read a file, or standard input for "-". Its content tells the format; its name does not."""
    loaded = load(source)
    for signature, read in _READERS_BY_SIGNATURE.items():
        if loaded.data.startswith(signature):
            return read(loaded)
    if loaded.data.startswith(_XLS_SIGNATURE):
        raise ValueError(
            f"{loaded.name} is an .xls workbook or has a password; save it as plain .xlsx or CSV"
        )
    loaded = as_utf8(loaded)
    try:
        return read_records(loaded) if JSON_OPENING.match(loaded.data) else read_delimited(loaded)
    except RecursionError:
        raise ValueError(f"{loaded.name}: the JSON is nested too deeply") from None


def read_vector(source: str | Path) -> tuple[Array, list[str]]:
    """Read one row, one column, or a matrix row by row, with notes on how it was understood."""
    table = read_table(source)
    matrix = np.column_stack([table.numbers(column) for column in table.columns])
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        where = f"{table.where(row)}: the entry in column {table.columns[column]}"
        raise ValueError(f"{where} is missing or not finite")
    notes = list(table.notes)
    if not table.is_unnamed:
        for name in table.columns:
            if re.match(r"[-+−]?\.?\d", name) and not name.isdigit():
                raise ValueError(f"{table.name}: the first entry, {name!r}, is not a number")
        notes.append(f"Took {listed([repr(column) for column in table.columns])} as the header.")
    if matrix.shape[1] == 1 and table.has_empty_rows:
        _refuse_gaps(table)
    offsets = set(matrix[:, 0] - np.arange(len(matrix)))
    if matrix.shape[1] == 2 and len(matrix) > 2 and offsets in ({0}, {1}):
        matrix = matrix[:, 1]
        notes.append("The first column counts the rows, so it was set aside as an index.")
    return matrix.ravel(), [*notes, f"Read {matrix.size} entries."]


def _refuse_gaps(table: Table) -> None:
    """In a single column an empty row is a missing entry, unless all rows are spaced alike."""
    steps = np.diff([table.line(row) for row in range(len(table))])
    is_gap = steps > steps.min(initial=2)
    if is_gap.any():
        row = int(is_gap.argmax())
        raise ValueError(f"{table.name}, line {table.line(row) + 1}: the entry is missing")
    if (steps == 1).all():  # The empty row then lies between the header and the first entry.
        raise ValueError(f"{table.name}, line {table.line(0) - 1}: the entry is missing")
