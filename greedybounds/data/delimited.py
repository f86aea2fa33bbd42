"""Read CSV, TSV and columns split by spaces."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from clevercsv import Sniffer

from greedybounds.data.cells import SEPARATORS, is_number
from greedybounds.data.layout import COMMENT, ROWS_SAMPLED, Row, data_table, find_layout
from greedybounds.data.source import MOST_COLUMNS, Source
from greedybounds.data.table import Table
from greedybounds.data.units import split_terms

_CHARACTERS_SAMPLED = 1_000_000
_CHARACTERS_PER_LINE = 1000
_QUOTED = re.compile(r'"[^"]*"|\([^()\n]*\)')
_PADDING = re.compile(r" +(?=[\t;,| ])|(?<=[\t;,|]) +")
_DECIMAL_COMMA = re.compile(r"(?<=[\t;|])[-\d.]+,\d+(?![^\t;|])|^[-\d.]+,\d+(?=[\t;|])")


def read_delimited(source: Source) -> Table:
    """pandas' reader would not tell a row's line, and would pad a short row without a word."""
    text = source.lines()
    lines = [*text.readlines(_CHARACTERS_SAMPLED), *islice(text, 4)]  # Lines may be very long.
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\n?', lines[0], re.IGNORECASE):
        lines[0] = "\n"
    longest = max(lines, key=len)
    source.check_size(1, 1 + max(longest.count(mark) for mark in "\t;,|"))
    source.check_size(1, len(longest.split(maxsplit=MOST_COLUMNS)))
    top = ["\n" if COMMENT.match(line) else line for line in lines]
    sample = list(islice(filter(str.strip, top), ROWS_SAMPLED))
    separator = declared[1] if declared else _find_separator(sample)
    layout = find_layout(source, lines, _rows(source, top, separator), separator)
    source.check_size(max(source.data.count(b"\n"), source.data.count(b"\r")), len(layout.header))
    rows = _rows(source, source.lines(), separator, skip=layout.end, strict=True)
    # numpy's strings of varying length take a quarter of the memory of Python's.
    return data_table(source, layout, rows, "T")


def _rows(
    source: Source, lines: Iterable[str], separator: str, *, skip: int = 0, strict: bool = False
) -> Iterator[Row]:
    """Split lines into cells. A space stands for any run of spaces and tabs."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    lines, start = islice(lines, skip, None), skip
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for cells in reader:
            yield Row(start, skip + reader.line_num, list(map(str.strip, cells)))
            start = skip + reader.line_num
    except csv.Error as error:
        raise ValueError(
            f"{source.name}, line {start + 1}: a quote is misplaced or never closed, or a cell is "
            f"too long ({error})"
        ) from None


def _find_separator(lines: list[str]) -> str:
    """Return the separator of these lines, or a tab if they are one column."""
    sample = [_simplified(line) for line in _QUOTED.sub("0", "".join(lines)).split("\n") if line]
    # A separator must be in most lines, or the sniffer would split one column at a stray comma.
    # The last line counts twice, since the first may be a title.
    voters = sample + sample[-1:]
    candidates = [mark for mark in SEPARATORS if 2 * sum(mark in v for v in voters) > len(voters)]
    dialect = Sniffer().sniff("\n".join(sample), delimiters=candidates)
    return (dialect and dialect.delimiter) or "\t"


def _simplified(line: str) -> str:
    """Remove padding, units and decimal commas, in which the sniffer would find separators."""
    line = _PADDING.sub("", line.strip(" ")[:_CHARACTERS_PER_LINE])
    parts = re.split(r"([\t;,|])", line)
    if len(parts) > 1:  # Otherwise the space in "3 ms" may be the separator.
        line = "".join("0" if split_terms(part) else part for part in parts)
    if " " in line and all(map(is_number, line.split())):
        return line.replace(",", ".")
    return _DECIMAL_COMMA.sub("0", line)
