"""A counterexample as a paragraph of LaTeX, for a referee's report."""

import re
from typing import Any

import numpy as np

from greedybounds.analysis.conclusions import how_often
from greedybounds.analysis.formulas import REACH
from greedybounds.bounds.notation.spellings import name_in_tex
from greedybounds.report import wording
from greedybounds.report.instances import in_words
from greedybounds.report.markup import latex_text
from greedybounds.results.base import Measured
from greedybounds.results.theorems import TheoremResult

_MOST_ENTRIES = 64  # of an array that is set as a matrix
_MOST_COLUMNS = 10  # as amsmath allows
# A stored formula is the report's own TeX. One that could run a command is set as text.
_SAFE_TEX = re.compile(r"(?:[^\\$%#&]|\\[,;! _|{}\\]|\\([A-Za-z]+))*")
_UNSAFE = re.compile(
    r"\\(?:input|include|write|open|read|def|let|cs|cat|end|begin|imm|new|use)|\^\^"
)


def paragraph(result: TheoremResult) -> str:
    """It needs amsmath and amssymb."""
    if result.failing and not result.has_measure and result.verdict == "violated":
        result = result.failing.model_copy(update={"id": result.id})  # the link that fails
    points = result.evidence()
    is_safe = _SAFE_TEX.fullmatch(result.formula) and not _UNSAFE.search(result.formula)
    claim = rf"\[ {result.formula} \]" if is_safe else latex_text(result.statement)
    lines = [rf"\paragraph{{{latex_text(result.id)}}}", "The claim", claim]
    if len(points) > 1:
        lines.append(
            "does not appear to hold for any constant $C$, as the ratio of its sides grows."
        )
    else:
        lines.append("is false as stated.")
    for point in points:
        lines.append(_at(point, result))
    if result.certified:
        lines.append("These values were verified in exact arithmetic.")
    elif points[0].streams:
        lines.append("These are estimates from random runs, and not a proof.")
    else:
        lines.append("These values were computed in floating point.")
    return "\n".join(lines) + "\n"


def _at(point: Measured, result: TheoremResult) -> str:
    setting = point.setting | ({"t": point.position} if point.position else {})
    hidden = [] if result.has_measure else [REACH]  # it is the search's variable, not the author's
    values = [_value(name, value) for name, value in setting.items() if name not in hidden]
    values += [_array(name, np.array(rows)) for name, rows in point.instance.items()]
    opening = f"At {', '.join(values)}," if values else "Here"
    if result.failure_probability:
        return f"{opening} it {latex_text(how_often(result))}."
    sides = point.exact or [wording.number(each or 0, 7) for each in (point.measured, point.bound)]
    left, right = map(_number, sides)
    unit = ", with $C = 1$" if result.has_constant else ""
    if not result.has_measure and result.quantity != "the left side":
        return f"{opening} {latex_text(result.quantity)} is ${left}$, against ${right}${unit}."
    return f"{opening} the left side is ${left}$ and the right side is ${right}${unit}."


def _number(text: str) -> str:
    if not re.fullmatch(r"[-+./\de]+|-?inf", text):
        return rf"\text{{{latex_text(text)}}}"
    text = re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", text)
    return text.replace("inf", r"\infty")


def _name(name: str) -> str:
    return (
        name_in_tex(name) if name.rstrip("'*").isidentifier() else rf"\text{{{latex_text(name)}}}"
    )


def _value(name: str, value: Any) -> str:
    return f"${_name(name)} = {_number(str(value))}$"


def _array(name: str, array: Any) -> str:
    if array.size > _MOST_ENTRIES or array.ndim > 2 or array.shape[1:] > (_MOST_COLUMNS,):
        return f"${_name(name)}$ ({latex_text(in_words(array, 'the instance'))})"
    entries = np.vectorize(lambda each: _number(f"{each:z.12g}"))(array)
    if array.ndim < 2:
        text = ", ".join(entries.ravel())
        return f"${_name(name)} = {text if array.size == 1 else f'({text})'}$"
    rows = r" \\ ".join(" & ".join(row) for row in entries)
    return rf"${_name(name)} = \begin{{pmatrix}} {rows} \end{{pmatrix}}$"
