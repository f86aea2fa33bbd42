"""Tell the titles, the header and the data apart, in a delimited file or a sheet."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice
from statistics import mode
from typing import Any, NamedTuple

import numpy as np

from greedybounds.data.cells import NO_NUMBER, SEPARATORS, as_cells, is_number, is_word
from greedybounds.data.source import Source
from greedybounds.data.table import Table, listed
from greedybounds.data.units import base_unit, split_terms, unit_named

NO_HEADER = "There is no header, so the columns are named by number, from 1."
COMMENT = re.compile(r"\s*#(?![,;]|N/A|\d)|```")
ROWS_SAMPLED = 300
_UNIT = re.compile(r"(?i)[(\[].*|%|\w+/s|[nuµμm]?s|[kmg]i?b|sec|(second|byte|round|step|unit)s")
_ROUGH_NUMBER = re.compile(
    r"(about|around|approx\w*|roughly|circa|ca|[~≈<>≤≥$€£]=?)\.? ?[-+−]?\d[\d.,]*"
    r"|([^\W\d]+\.? )?[-+−]?\d*[.,]\d+( ?\D+)?",
    re.IGNORECASE,
)


class Row(NamedTuple):
    """A row that spans ``lines[start:end]``."""

    start: int
    end: int
    cells: list[Any]


class Layout(NamedTuple):
    separator: str
    header: list[str]
    header_rows: list[list[str]]  # as written, so that their repeats can be found
    end: int  # the number of lines above the data


def joined_name(levels: Iterable[Any]) -> str:
    """Name a column by the header cells above it, as in "regret mean"."""
    return " ".join(" ".join(dict.fromkeys(map(str, as_cells(levels)))).split())


def data_table(source: Source, layout: Layout, rows: Iterable[Row], dtype: Any) -> Table:
    """Make a table of the rows below the header, less those that hold no data."""
    width = len(layout.header)
    lines = array("q")
    empty_lines: list[int] = []
    comment_lines: list[int] = []
    header_lines: list[int] = []
    repeats = [_trimmed(row) for row in layout.header_rows if not "".join(row).isdigit()]
    firsts = {row[0] for row in repeats}  # These rule out most rows cheaply.

    def kept() -> Iterator[list[Any]]:
        for start, _, row in rows:
            line, first = start + 1, str(row[0]) if row else ""
            if row.count("") == len(row):
                empty_lines.append(line)
            # A row may also begin with a label such as #3.
            elif first[:2].strip() in ("#", "``") or (first[:1] == "#" and len(row) != width):
                comment_lines.append(line)
            elif first in firsts and _trimmed(list(map(str, row))) in repeats:
                header_lines.append(line)
            elif len(row) == width or not any(row[width:] or layout.header[len(row) :]):
                lines.append(line)
                yield row if len(row) == width else (row + [""] * width)[:width]
            else:
                raise ValueError(
                    f"{source.name}, line {line}: expected {width} cells, but found {len(row)} "
                    f"in {layout.separator.join(row)[:60]!r}"
                )

    cells = np.fromiter(chain.from_iterable(kept()), dtype).reshape(-1, width)
    gaps = [line for line in empty_lines if lines and line < lines[-1]]
    likely_mark = "," if layout.separator == ";" else "."
    table = Table(source, layout.header, cells, lines, likely_mark, has_empty_rows=bool(gaps))
    if gaps:
        table.notes.append(f"Skipped empty rows: line {listed(gaps)}.")
    if comment_lines:
        table.notes.append(f"Skipped comments: line {listed(comment_lines)}.")
    if header_lines:
        table.notes.append(f"Skipped repeats of the header: line {listed(header_lines)}.")
    return table


def find_layout(source: Source, lines: list[str], file: Iterable[Row], separator: str) -> Layout:
    """Find the header in the top of a file, which is given both as lines and as rows of text."""
    filled = (row for row in file if any(row.cells) and not COMMENT.match(lines[row.start]))
    written = list(islice(filled, ROWS_SAMPLED))
    rows = _without_units(written)
    if not rows:
        raise ValueError(f"{source.name} has no rows of data")
    width = mode(len(row.cells) for row in reversed(rows[len(rows) // 3 :]))  # Titles are on top.
    for top in range(len(rows)):  # The last row is never a title.
        levels = _levels([row.cells for row in rows[top : top + 5]])
        units = _has_units(rows[top : top + 20], lines)
        if levels or units or not _is_title(rows[top : top + 20], width):
            break
    if levels or _is_header(rows[top:]):
        depth = len(levels) or (2 if units else 1)
        own = written[top : top + depth]
        levels, start, end = levels or [own[0].cells], own[0].start, own[-1].end
    else:
        above = rows[top - 1] if top else None
        header, start = _header_above(source, lines, above, rows[top:], separator)
        own, levels, end = [], [header], rows[top].start

    if titles := [n for n in range(start) if lines[n].strip(" \t\n,;")]:
        first, last = titles[0] + 1, titles[-1] + 1
        where = f"lines {first} to {last}" if len(titles) > 1 else f"line {first}"
        shown = lines[first - 1].strip(" \t\n,;")[:40]
        source.title_note = f"Skipped {where} as a title or comment: {shown!r}"
        source.notes.append(f"{source.title_note}.")
    if len(own) > len(levels):
        shown = listed(list(filter(None, own[-1].cells)))
        source.notes.append(f"Left out line {end}, as a row of units: {shown}.")
    names = _names(levels)
    words = [name for name in names if not is_number(name)]
    if len(words) == 1 and _ROUGH_NUMBER.fullmatch(words[0]):
        raise ValueError(
            f"{source.name}, line {start + 1}: {words[0]!r} could be a header or an entry; "
            "write a plain number there, or a name with no number in it"
        )
    if not names:
        source.notes.append(NO_HEADER)
        return Layout(separator, [str(n + 1) for n in range(width)], [], end)
    return Layout(separator, names, [row.cells for row in own] or levels, end)


def _without_units(rows: list[Row]) -> list[Row]:
    """Leave only the number of a cell such as 3 ms, if its column has more like it.

    The cell would otherwise pass for a name, as 4 KB rightly does above a column of times.
    """
    bases = [[base_unit(cell) for cell in row.cells] for row in rows]
    counts = Counter(pair for own in bases for pair in enumerate(own))
    numbers = Counter(place for row in rows for place, c in enumerate(row.cells) if is_number(c))
    plain = []
    for row, own in zip(rows, bases, strict=True):
        cells = list(row.cells)
        for place, base in enumerate(own):
            if base is not None and counts[place, base] > max(1, numbers[place]):
                cells[place] = split_terms(cells[place])[0].number
        plain.append(row._replace(cells=cells))
    return plain


def _levels(rows: list[list[str]]) -> list[list[str]]:
    """Return the rows of a header that has several levels, if these rows begin with one."""
    if len(rows) < 3 or len(set(map(len, rows))) > 1 or not any(rows[0][1:]):
        return []
    # A name that spans several columns may be written over the first of them alone.
    spread = [list(accumulate(row, lambda left, own: str(own or left))) for row in rows]
    upper, lower = rows[:2]
    for depth in range(2, len(rows) - 1):  # pandas puts the index's names in a row of their own.
        count = len(_trimmed(rows[depth]))
        is_index = all(map(is_word, rows[depth][:count])) and _has_number(rows[depth + 1][count:])
        spans = _repeats(spread[0] if lower[-1] else upper)
        are_names = spans or not (upper[0] or _has_number(lower))
        if is_index and are_names and upper[count]:
            levels = [*spread[: depth - 1], rows[depth - 1]]
            return [*([""] * count + row[count:] for row in levels), rows[depth]]
    wide = [name if cell else own for name, own, cell in zip(spread[0], upper, lower, strict=True)]
    are_names = not _has_number(upper + lower) or (
        _repeats(upper) and upper[0] != "" and lower[0] == ""
    )
    is_whole = all(lower) or (upper[0] and _labels_rows(lower, rows[2]))
    is_titled = is_whole and not _repeats(lower) and not _repeats(upper)
    is_stacked = _repeats(wide) and are_names and _has_number(rows[2]) and not is_titled
    return [wide, lower] if is_stacked and not _repeats(_names([wide, lower])) else []


def _labels_rows(header: list[str], first: list[str]) -> bool:
    """Tell whether the first column is pandas' index, which has no name and counts from 0."""
    return (header[0], first[0]) == ("", "0")


def _names(levels: list[list[str]]) -> list[str]:
    return list(map(joined_name, zip(*levels, strict=True)))


def _repeats(cells: list[str]) -> bool:
    return len({*filter(None, cells)}) < sum(map(bool, cells))


def _has_number(cells: Iterable[str]) -> bool:
    return any(map(is_number, cells))


def _has_units(rows: list[Row], lines: list[str]) -> bool:
    """Tell whether these rows begin with a header and a row of units, above columns of numbers."""
    if len(rows) < 3 or rows[1].start > rows[0].end or len(rows[0].cells) != len(rows[1].cells):
        return False
    header, units, *below = (row.cells for row in rows)
    words = [(unit, own) for unit, *own in zip(units, *below, strict=False) if is_word(unit)]
    is_data = _has_number(units) or any(unit in own for unit, own in words)
    is_header = len(header) > 1 and _all_names(header if units[-1] else _trimmed(header))
    is_over_numbers = _has_number(own[0] for _, own in words) or set(units) <= {"", "-"}
    if is_data or not is_header or units == header or not is_over_numbers:
        return False
    # A title that holds one comma, above a header of two names, has the same shape.
    is_prose = ", " in lines[rows[0].start] and ", " not in lines[rows[1].start]
    is_known = any(_UNIT.fullmatch(unit) or not is_word(unit) for unit in units)
    return len(header) > 2 or (is_known and not is_prose and not _labels_rows(units, below[0]))


def _all_names(cells: list[str]) -> bool:
    return bool(cells[-1]) and all(map(is_word, cells[1:] if not cells[0] else cells))


def _is_title(rows: list[Row], width: int) -> bool:
    """Tell whether the first of these rows comes before the table."""
    cells, below = rows[0].cells, [row.cells for row in rows[1:]]
    if not below or not any(map(is_word, cells)):
        return False
    if len(cells) != width:
        # A header may differ from its rows by a separator at the end of the line.
        return len(_trimmed(cells)) != max(len(_trimmed(row)) for row in below)
    filled = max(sum(map(bool, row)) for row in below)
    if sum(map(bool, cells)) < filled and not cells[-1]:  # Spreadsheets pad a title with cells.
        full = next(_trimmed(row) for row in below if sum(map(bool, row)) >= filled - 1)
        if _all_names(full) or (sum(map(bool, cells)) == 1 and cells[0]):
            return True
    # A title may also split into as many cells as the header below it.
    return (
        len(below) > 1
        and len(below[0]) == width
        and below[0] != cells
        and _all_names(below[0])
        and all(map(_has_number, below[1:]))
        and (rows[1].start > rows[0].end or width <= 2 or not _all_names(cells))
    )


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(position for position, cell in enumerate(cells) if cell) + 1]


def _is_header(rows: list[Row]) -> bool:
    cells, below = rows[0].cells, [row.cells for row in rows[1:20]]
    counting = [str(n) for n in range(len(cells))]
    if not cells[0] and cells[1:] == counting[:-1]:  # These are pandas' default names.
        return True
    if len(cells) > 2 and cells == counting and any("." in "".join(row) for row in below):
        return True
    if not _has_number(cells):
        return any(cell not in NO_NUMBER for cell in cells)
    return any(is_word(top) and _has_number(own) for top, *own in zip(cells, *below, strict=False))


def _count_unit_columns(rows: list[Row]) -> int:
    columns = zip(*(row.cells for row in rows), strict=False)
    return sum(all(unit_named(cell).is_known for cell in column) for column in columns)


def _header_above(
    source: Source, lines: list[str], above: Row | None, data: list[Row], separator: str
) -> tuple[list[str], int]:
    """Find a header that is not an ordinary row, and its line: numpy's comment or R's short one."""
    width, start = len(data[0].cells), data[0].start
    for number in reversed(range(above.end if above else 0, start)):
        if comment := lines[number].partition("#")[2].strip("# \t\n"):
            for candidate in separator + SEPARATORS:
                [cells] = csv.reader([comment], delimiter=candidate, skipinitialspace=True)
                names = list(map(str.strip, cells))
                if len(names) == width and any(map(is_word, names)):
                    return names, number
    if above is None:
        return [], start
    if len(above.cells) == width != len(data[-1].cells):  # A later row has the wrong width.
        return above.cells, above.start
    quoted = lines[start].startswith('"')
    if (
        separator == " "
        and not quoted
        and 0 < _count_unit_columns(data) == width - len(above.cells)
    ):
        raise ValueError(
            f"{source.name}, line {start + 1}: spaces split the cells, and also split a number "
            "from its unit; write 3ms for 3 ms, or put commas between the cells"
        )
    labels = [row.cells[0] for row in data]
    counted = separator != "," and all(map(str.isdigit, labels))
    if len(above.cells) == width - 1 and len(set(labels)) == len(labels) and (quoted or counted):
        return ["", *above.cells], above.start
    if above.end == start and (width == 2 or sum(map(bool, above.cells)) > 1) and width > 1:
        cause = {",": "decimal commas need semicolons", " ": "a name with a space needs quotes"}
        hint = f"; {cause[separator]}" if separator in cause else ""
        raise ValueError(
            f"{source.name}, line {above.start + 1}: the header has {len(above.cells)} cells, "
            f"but the rows have {width}{hint}. If that line is a title, begin it with #"
        )
    return [], start
