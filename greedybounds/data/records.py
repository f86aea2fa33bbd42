"""Read JSON Lines, and JSON that holds a list of rows or an object of columns."""

import json
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any

import numpy as np

from greedybounds.data.cells import Cells, as_cells
from greedybounds.data.layout import joined_name
from greedybounds.data.source import Source
from greedybounds.data.table import Table, listed

_ROWS_PER_BLOCK = 1000
_COMMENTS = ("//", "#", "```")
JSON_OPENING = re.compile(
    rb'(?>(\s*+(//|#|```)[^\r\n]*+)*)\s*+(\{\s*["}]|\[\s*([\[{\]]|-?[\d.eE+-]+\s*[,\]]))'
)


def read_records(source: Source) -> Table:
    """pandas' reader would round a long id, and would not tell a row's line."""
    parts: defaultdict[str, dict[int, Cells]] = defaultdict(dict)  # by name, then by first row
    objects: set[str] = set()
    lines = array("q")
    for numbers, rows in _blocks(source):
        for name, values in _columns(list(map(_record, rows))):
            if dict in map(type, filter(None, values)):
                objects.add(name)
            values = [json.dumps(v) if type(v) in (bool, list, dict) else v for v in values]
            parts[name].setdefault(len(lines), as_cells(values))
            source.check_size(len(lines) + len(rows), len(parts) - len(objects))
        lines.extend(numbers)
    cells = np.full((len(lines), len(parts)), "", dtype=object)
    for place, column in enumerate(parts.values()):
        for start, part in column.items():
            cells[start : start + len(part), place] = part
    return Table(source, [*as_cells(parts)], cells, lines, unlisted=[*as_cells(objects)])


def _columns(records: list[dict[str, Any]], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Yield each field, and the fields within it under dotted names such as params.n."""
    for key in dict.fromkeys(chain.from_iterable(records)):
        values = [record.get(key) for record in records]
        yield prefix + key, values
        if dict in map(type, values):
            yield from _columns([v if type(v) is dict else {} for v in values], f"{prefix}{key}.")


def _blocks(source: Source) -> Iterator[tuple[Sequence[int], list[Any]]]:
    """Yield the rows in blocks, with the line of each row."""
    filled = _filled_lines(source)
    block = list(islice(filled, _ROWS_PER_BLOCK))
    if len(block) < 2 or block[0][1][0] + block[0][1][-1] not in ("{}", "[]"):
        rows = _document_rows(source, _parse(source, [*block, *filled]))
        source.notes.append("The file is one JSON value, so each of its rows counts as a line.")
        yield range(1, len(rows) + 1), rows
        return
    while block:
        try:  # One call for the whole block is several times faster.
            rows = json.loads(f"[{','.join(line for _, line in block)}]")
        except json.JSONDecodeError:
            rows = []
        if len(rows) != len(block):
            rows = [_parse(source, [line]) for line in block]
        yield [number for number, _ in block], rows
        block = list(islice(filled, _ROWS_PER_BLOCK))


def _filled_lines(source: Source) -> Iterator[tuple[int, str]]:
    comments = []
    for number, line in enumerate(map(str.strip, source.lines()), 1):
        if line.startswith(_COMMENTS):
            comments.append(number)
        elif line:
            yield number, line
    if comments:
        source.notes.append(f"Skipped comments: line {listed(comments)}.")


def _document_rows(source: Source, whole: list[Any] | dict[str, Any]) -> list[Any]:
    """pandas' row labels become a first column with no name, as they are in a CSV file."""
    if isinstance(whole, list):
        return whole
    lists = {key: value for key, value in whole.items() if isinstance(value, list)}
    if len(lists) == len(whole) and {"columns", "data"} <= whole.keys():
        names = ["", *(joined_name(_record(name).values()) for name in whole["columns"])]
        rows = zip(chain(whole.get("index", ()), repeat(None)), whole["data"], strict=False)
        return [dict(zip(names, [key, *_record(row).values()], strict=False)) for key, row in rows]
    row_keys = [key for key, value in lists.items() if set(map(type, value)) == {dict}]
    are_columns = len(lists) == len(whole) > 1 and len(set(map(len, lists.values()))) == 1
    if len(row_keys) == 1 and not are_columns:
        source.notes.append(f"The rows were taken from the list under {row_keys[0]!r}.")
        return lists[row_keys[0]]
    if not all(isinstance(column, list | dict) for column in whole.values()):
        return [whole]
    columns = {name: _record(column) for name, column in whole.items()}
    keys = dict.fromkeys(chain.from_iterable(columns.values()))
    source.check_size(len(keys), len(columns))
    columns = columns if lists else {"": {key: key for key in keys}} | columns
    return [{name: column.get(key) for name, column in columns.items()} for key in keys]


def _record(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    return {str(n): cell for n, cell in enumerate(value if isinstance(value, list) else [value], 1)}


def _parse(source: Source, lines: list[tuple[int, str]]) -> Any:
    try:
        return json.loads("\n".join([line for _, line in lines]))
    except json.JSONDecodeError as error:
        where = f"{source.name}, line {lines[error.lineno - 1][0]}"
        raise ValueError(f"{where}: not valid JSON ({error.msg})") from None
