"""Find the rows at the end of a table that sum up the rows above them."""

from unicodedata import normalize

from greedybounds.data.cells import Cells, is_word
from greedybounds.data.units import split_terms

_TOTALS = {"total", "totals", "grand total", "subtotal", "overall"}
_STATISTICS = {"sum", "mean", "average", "avg", "median", "std", "stdev"}


def count_data_rows(cells: Cells) -> int:
    """Return the number of rows above the closing totals and averages."""
    count = len(cells)
    while (column := summary_column(cells[:count])) is not None:
        # Where each row has a name of its own, "median" may be that of a method.
        is_one_of_many_names = len(_names(cells[:count, column])) == count
        if is_one_of_many_names and _plain(cells[count - 1, column]) in _STATISTICS:
            break
        count -= 1
    return count


def summary_column(cells: Cells) -> int | None:
    """Return the column of the last row's first word, if it names a summary and no other row."""
    if min(cells.shape) < 2:
        return None
    last = cells[-1].tolist()
    column = next((place for place, cell in enumerate(last) if _is_name(cell)), None)
    if column is None:
        return None
    label = _plain(last[column])
    is_summary = label in _TOTALS | _STATISTICS and label not in _names(cells[:-1, column])
    return column if is_summary else None


def _names(column: Cells) -> set[str]:
    return {_plain(cell) for cell in set(column.tolist()) if _is_name(cell)}


def _is_name(cell: object) -> bool:
    return isinstance(cell, str) and is_word(cell) and not split_terms(cell)


def _plain(label: str) -> str:
    return normalize("NFKC", label).casefold().strip(" :.*")
