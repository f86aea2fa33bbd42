"""What pages are made of, and tables as LaTeX and CSV. Whatever a user wrote stays text."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

import pandas as pd
from pylatexenc.latexencode import unicode_to_latex

from greedybounds.bounds.language.statement import Statement
from greedybounds.bounds.notation.spellings import GREEK
from greedybounds.report.tables import as_text, numeric_columns
from greedybounds.report.wording import one_line

# pandas' own escaping misses the last five of these.
_LATEX_ESCAPES = {char: f"\\{char}" for char in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these would be read as part of the line break before it.
    "[": "{[}",
    "*": "{*}",
}
_ESCAPED = str.maketrans(_LATEX_ESCAPES)
_SIGNS = re.compile("[\u0370-\u03ff\u2000-\U0001ffff]")  # Greek and symbols, which pdflatex lacks
_POWER = re.compile(r"\\textasciicircum\{\}(?:(-?[\d.]+)|\((-?\d/3)\))")  # once it is escaped
_SHRINK_TO_FIT = r"\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
_ROWS_PER_PAGE = 40
# A string is a paragraph, and a dict is facts under headings. Whatever is empty is left out.
Block: TypeAlias = str | dict[str, str] | pd.DataFrame | Sequence["Block"] | None


class Rendered(str):
    """HTML or Markdown that a renderer wrote. It escapes every other string."""


def latex_table(*tables: pd.DataFrame) -> str:
    tabulars = (tabular for table in tables for tabular in _tabulars(table))
    return (
        "% This table needs \\usepackage{amsmath, amssymb, booktabs, graphicx}.\n"
        + "\\bigskip\n".join(tabulars)
    )


def _tabulars(table: pd.DataFrame) -> Iterator[str]:
    """Yield one for each page of rows, shrunk if it is wider than the text."""
    cells = as_text(table, latex_text)
    is_numeric = numeric_columns(table)
    alignment = "".join("r" if numeric else "l" for numeric in is_numeric)
    for place, numeric in enumerate(is_numeric):
        if numeric:
            cells.iloc[:, place] = _aligned(list(cells.iloc[:, place]))
    for start in range(0, len(cells), _ROWS_PER_PAGE):
        page = cells.iloc[start : start + _ROWS_PER_PAGE].style.hide()
        tabular = page.to_latex(column_format=alignment, hrules=True).strip()
        yield f"{_SHRINK_TO_FIT}{{\\setlength{{\\tabcolsep}}{{4pt}}%\n{tabular}}}\\par\n"


def _aligned(numbers: Sequence[str]) -> list[str]:
    """Pad numbers on the right with unseen digits, so that their decimal points line up."""
    tails = [number.lstrip("-0123456789") for number in numbers]
    pads = [max(tails, key=len)[len(tail) :] for tail in tails]
    return [
        re.sub("^-", "$-$", number) + (rf"\phantom{{{pad}}}" if number and pad else "")
        for number, pad in zip(numbers, pads, strict=True)
    ]


def latex_text(text: str) -> str:
    escaped = _SIGNS.sub(_as_a_command, text.translate(_ESCAPED))
    if text.startswith(("at most ", "at least ", "exactly ")):  # a claim's rate
        return _POWER.sub(r"$^{\1\2}$", escaped).replace(r"-\textgreater{} 0", r"$\to 0$")
    with suppress(ValueError):  # a statement is parsed again, so that no stored TeX is passed on
        statement = Statement(text, known=GREEK.keys() & set(text))
        if str(statement).replace(" ", "") == text.replace("**", "^").replace(" ", ""):  # no prose
            return f"${statement.latex()}$"
    return escaped


def _as_a_command(sign: re.Match[str]) -> str:
    return str(unicode_to_latex(sign[0], unknown_char_warning=False))


def csv_table(table: pd.DataFrame) -> str:
    cells = table.map(_csv_text, na_action="ignore").rename(columns=_csv_text)
    return str(cells.to_csv(index=False, lineterminator="\r\n"))


def _csv_text(cell: object) -> str:
    """Keep every digit of a number, and stop a spreadsheet from running text as a formula."""
    if not isinstance(cell, str):
        return str(cell)
    text = one_line(cell)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
