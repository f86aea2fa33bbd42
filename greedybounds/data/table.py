"""A table that knows where each of its cells came from."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from greedybounds.core.arrays import Array
from greedybounds.data.cells import (
    MISSING,
    NO_LABEL,
    AmbiguousNumber,
    Cells,
    NotANumber,
    decimal_marks,
    read_numbers,
)
from greedybounds.data.source import Source
from greedybounds.data.totals import count_data_rows, summary_column
from greedybounds.data.units import read_with_units, split_terms

_CELLS_SAMPLED = 20_000


def folded(name: str) -> str:
    """Return a name in lower case, without spaces or underscores."""
    return re.sub(r"[\s_\u200b]+", "", normalize("NFKC", name)).casefold()


def listed(items: Sequence[object], most: int = 5) -> str:
    more = len(items) - most
    return ", ".join(map(str, items[:most])) + (f" and {more:,} more" if more > 0 else "")


class Table:
    """Named columns of cells. ``notes`` says what was skipped or assumed in reading them.

    Row labels with no header, as pandas and R write, are not among ``columns``; their name is
    "index". Nor are the ``unlisted`` columns, which can still be asked for by name.
    """

    def __init__(
        self,
        source: Source,
        header: list[str],
        cells: Cells,
        lines: Sequence[int],
        likely_mark: str = ".",
        unlisted: Collection[str] = (),
        has_empty_rows: bool = False,
    ) -> None:
        if not cells.size:
            raise ValueError(f"{source.name} has no rows of data")
        self.name, self.notes = source.name, source.notes
        self.has_empty_rows = has_empty_rows
        self._title_note = source.title_note
        count = count_data_rows(cells)
        if count < len(cells):
            self.notes.append(f"Left out line {listed(lines[count:])}, as a total or an average.")
            cells, lines = cells[:count], lines[:count]
        if summary_column(cells) is not None:
            self.notes.append(
                f"Warning: line {lines[-1]} looks like a total, but was read as data."
            )
        self._cells, self._lines, self._likely_mark = cells, lines, likely_mark
        self.units: dict[str, str] = {}  # of the columns in which numbers() has found one
        self._positions: dict[str, int] = {}
        self._repeated: set[str] = set()
        self.columns: list[str] = []
        for position, column in enumerate(header):
            unnamed = not column or re.fullmatch(r"Unnamed: \d+(\.\d+)?", column)
            if unnamed and (cells[:, position] == "").all():
                continue
            if unnamed and not self.columns and position < len(header) - 1:
                if "index" not in header:
                    self._positions.setdefault("index", position)
                self.notes.append(
                    f"Column {position + 1} has no name, so it was set aside as row labels."
                )
                continue
            column = column or str(position + 1)
            if column in self._positions:
                self._repeated.add(column)
                self.notes.append(f"The name {column} is repeated in column {position + 1}.")
                column = f"{column} (column {position + 1})"
            self._positions[column] = position
            if column not in unlisted:
                self.columns.append(column)

    def __len__(self) -> int:
        return len(self._lines)

    @property
    def is_unnamed(self) -> bool:
        return self.columns == [str(number + 1) for number in range(len(self.columns))]

    def is_missing(self, column: str) -> NDArray[np.bool_]:
        """Tell which cells are empty or marked as missing, unlike those that hold a NaN."""
        return np.array([cell in MISSING for cell in self.cells(column).tolist()])

    def line(self, row_index: int) -> int:
        """Return the line of the file, counted from 1, on which a row begins."""
        return self._lines[row_index]

    def where(self, row_index: int) -> str:
        return f"{self.name}, line {self.line(row_index)}"

    def find(self, name: str) -> str:
        """Return the column that a user means by ``name``, forgiving letter case and spaces."""
        matches = [name] if name in self._positions else []
        matches = matches or [c for c in self._positions if folded(c) == folded(name)]
        if not matches:
            names = listed(list(self._positions), 40)
            problem = f"{self.name} has no column {name!r}; its columns are {names}"
            if self._title_note is not None:  # The header may have been taken for a title.
                problem += f". {self._title_note}"
            raise ValueError(problem)
        if len(matches) > 1:
            raise ValueError(f"{self.name}: {name!r} could mean any of {listed(matches)}")
        if matches[0] in self._repeated:
            raise ValueError(f"{self.name} has several columns named {name!r}; rename them")
        return matches[0]

    def cells(self, name: str) -> Cells:
        """Return a column as the file stores it."""
        return self._cells[:, self._positions[name if name in self._positions else self.find(name)]]

    def text(self, column: str, rows: slice | NDArray[np.intp] = slice(None)) -> NDArray[Any]:
        """Return a column as an array of Python strings, with "" where a cell is missing."""
        texts = map(str, self.cells(column)[rows].tolist())
        return np.array(["" if text in NO_LABEL else text for text in texts], dtype=object)

    def numbers(self, column: str) -> Array:
        """Return a column as floats, with NaN where a cell is missing.

        Times that are written with a unit are given in seconds, and sizes in bytes.
        """
        cells = self.cells(column)

        def place(row: int) -> str:
            text = str(cells[row])
            shown = text if len(text) < 60 else text[:57] + "..."
            return f"{self.where(row)}: {shown!r} in column {column}"

        try:
            values, assumed = read_numbers(cells, self._marks, self._likely_mark, place)
        except NotANumber:
            if not any(split_terms(str(cell)) for cell in cells[:_CELLS_SAMPLED].tolist()):
                raise
            values, assumed, self.units[column] = read_with_units(
                cells, self._marks, self._likely_mark, place
            )
        notes = [f"In column {column}, {each}." for each in assumed]
        self.notes += [note for note in notes if note not in self.notes]
        return values

    def is_numeric(self, column: str) -> bool:
        """Tell whether a column holds a number, and nothing else but missing cells."""
        self.cells(column)  # An unknown column is an error.
        try:
            return not np.isnan(self.numbers(column)).all()
        except AmbiguousNumber:
            return True  # The caller then asks for numbers(), which names the cause.
        except ValueError:
            return False

    @cached_property
    def _marks(self) -> set[str]:
        stride = 1 + self._cells.size // _CELLS_SAMPLED
        sample = self._cells[::stride, :_CELLS_SAMPLED].ravel().tolist()
        # A stored fraction suggests the point, but only text can show how text is spelled.
        texts = [cell for cell in sample if isinstance(cell, str)]
        before_units = (term.number for text in texts for term in split_terms(text))
        return (
            decimal_marks(texts) or decimal_marks(before_units) or decimal_marks(map(str, sample))
        )
