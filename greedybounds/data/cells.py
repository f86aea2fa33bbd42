"""How numbers and missing values are spelled."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from itertools import compress
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from greedybounds.core.arrays import Array

Cells = NDArray[Any]  # Each is text, or a number that a typed file stored as one.

SEPARATORS = "\t;,| "
NO_LABEL = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "?"})
# These may name something, such as a baseline, but they are never numbers.
MISSING = NO_LABEL - {"NaN", "nan"} | {"None", "none", "null", "NULL", "missing", "na", "n.a."}
MISSING |= {"N.A.", "N/a", "-", "--", "–", "—", ".", "\\N"}
NO_NUMBER = MISSING | {"NaN", "nan", "NAN", "-nan"}  # A NaN comes of a computation that failed.
UNSAVED = "a formula with no saved value"  # as in a workbook that a program wrote
_NUMBERS = int, float, np.integer, np.floating, Decimal


def _pattern(mark: str, separator: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{separator}' ’\u00a0\u202f][0-9]{{3}})+)"
    digits = rf"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:e[-+−]?[0-9]+)?"
    return re.compile(rf"[-+−]?(?:{digits}|inf|infinity)", re.IGNORECASE)


SPELLING = {".": _pattern(".", ","), ",": _pattern(",", ".")}  # by decimal mark
_SYMBOL = re.compile(r"\s*[$€£¥%]\s*")
_GROUPED = re.compile(r"[0-9]{1,3}|[1-9][0-9]{0,2}\.[0-9]{3}")


class AmbiguousNumber(ValueError):
    """A column holds numbers, but the file does not tell which."""


class NotANumber(ValueError):
    """A cell is not a plain number."""


def as_cells(values: Iterable[Any]) -> Cells:
    """Keep each number as it is, and give anything else, such as a date or a flag, as text."""
    return np.fromiter(map(_as_cell, values), object)


def _as_cell(value: Any) -> Any:
    if isinstance(value, _NUMBERS) and not isinstance(value, (bool, np.timedelta64)):
        # Only as text can an integer past the largest float be read, as infinite.
        return str(value) if type(value) is int and value.bit_length() > 1023 else value
    if not isinstance(value, bytes):  # JSON's escapes can spell half of a character.
        value = ("" if value is None else str(value)).encode(errors="backslashreplace")
    return normalize("NFC", value.decode(errors="backslashreplace").strip())


def numbers_and_texts(cells: Cells) -> tuple[Array, NDArray[np.intp], list[str]]:
    """Return the stored numbers, with NaN elsewhere, and the text left to read, with its rows."""
    items, values = cells.tolist(), np.full(len(cells), np.nan)
    if cells.dtype == object:  # Any other array is a text file's, and holds no numbers.
        values[:] = [np.nan if type(cell) is str else cell for cell in items]
    is_text = [type(cell) is str and cell not in NO_NUMBER for cell in items]
    return values, np.flatnonzero(is_text), list(compress(items, is_text))


def is_number(cell: str) -> bool:
    return bool(SPELLING["."].fullmatch(cell) or SPELLING[","].fullmatch(cell))


def is_word(cell: str) -> bool:
    return cell not in NO_NUMBER and not is_number(cell)


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """Return the decimal marks that some cell requires: 0,5 needs a comma; 1,234 fits both."""
    fitting = ([mark for mark in ".," if SPELLING[mark].fullmatch(cell)] for cell in cells)
    return {marks[0] for marks in fitting if len(marks) == 1}


def read_numbers(
    column: Cells, marks: set[str], likely_mark: str, place: Callable[[int], str]
) -> tuple[Array, list[str]]:
    """Return a column's numbers, and what was assumed. ``marks`` are the file's decimal marks."""
    values, rows, cells = numbers_and_texts(column)
    assumed = []
    # Beside a stored 0.07, the text 5% must not become 5.
    if not np.nan_to_num(values).any() and (symbol := _shared_symbol(cells)):
        cells = list(map(_without_symbol, cells))
        assumed.append(f"the sign {symbol} was left out")
    doubtful = marks != {","} and _may_mark_thousands(cells, values)
    if not doubtful and (plain := _read_plain(cells, marks or {likely_mark})) is not None:
        values[rows] = plain
        return values, assumed

    misfit = {
        mark: next((i for i, cell in enumerate(cells) if not pattern.fullmatch(cell)), -1)
        for mark, pattern in SPELLING.items()
    }
    readings = {mark: convert(cells, mark) for mark in SPELLING if misfit[mark] < 0}
    if not readings:
        last = max(misfit.values())
        where = place(rows[last])
        if cells[last] == UNSAVED:
            raise AmbiguousNumber(f"{where}; open the workbook in a spreadsheet, and save it")
        if decimal_marks([cells[last]]):
            raise AmbiguousNumber(f"{where} has another decimal mark than those above it")
        raise NotANumber(f"{where} is not a number")
    mark = min(readings)
    if len(readings) > 1 and (differ := readings["."] != readings[","]).any():
        first = int(differ.argmax())
        # With no proof, 1,234 among semicolons is a decimal, but 1.234 there could be either.
        marks = marks or decimal_marks(cells) or {likely_mark} & {*cells[first]}
        if len(marks) != 1 or doubtful:
            raise AmbiguousNumber(
                f"{place(rows[first])} could be {readings['.'][first]:g} or "
                f"{readings[','][first]:g}; save the file with commas between cells, and no "
                "thousands separators"
            )
        (mark,) = marks
        assumed.append(f"{cells[first]} was read as {readings[mark][first]:g}")
    values[rows] = readings[mark]
    return values, assumed


def _read_plain(cells: list[str], marks: set[str]) -> Array | None:
    """Read numbers quickly if float() understands them all."""
    text = "\0".join(cells)
    # float() would take the label 1_2 for 12.
    if "_" in text or ("," in marks and "." in text) or ("," in text and marks != {","}):
        return None
    try:
        return np.array(text.replace(",", ".").split("\0") if "," in text else cells, dtype=float)
    except ValueError:
        return None


def convert(cells: list[str], mark: str) -> Array:
    """Read cells that are spelled as ``SPELLING[mark]``."""
    plain = str.maketrans({**dict.fromkeys(".,' ’\u00a0\u202f"), mark: ".", "−": "-"})
    return np.array("\n".join(cells).translate(plain).split(), dtype=float)


def _without_symbol(cell: str) -> str:
    """Drop a currency or percent sign. Accountants write a loss in brackets."""
    return re.sub(r"^\((.*)\)$", r"-\1", _SYMBOL.sub("", cell))


def _shared_symbol(cells: list[str]) -> str:
    """Return the currency or percent sign that all of these numbers carry, if there is one."""
    found = _SYMBOL.search(next((cell for cell in cells if cell != "0"), ""))
    symbol = found[0].strip() if found else ""
    carried = (c == "0" or (symbol in c and is_number(_without_symbol(c))) for c in cells)
    return symbol if symbol and all(carried) else ""


def _may_mark_thousands(cells: list[str], stored: Array) -> bool:
    """Spot a cell such as 1.000 among ones such as 500, which may be text or stored numbers."""
    if not all(map(_GROUPED.fullmatch, cells)) or not any("." in cell for cell in cells):
        return False
    distinct = list(dict.fromkeys(cells))
    steps = np.diff([int(cell.replace(".", "")) for cell in distinct])
    is_ordered = (steps > 0).all() or (steps < 0).all()
    has_hundreds = (stored >= 100).any() or any(len(cell.lstrip("0")) == 3 for cell in distinct)
    return bool(has_hundreds and (is_ordered or any("." in c and c[-1] == "0" for c in distinct)))
