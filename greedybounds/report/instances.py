"""An instance in words. A pattern is stated only where the stored numbers follow it exactly."""

from typing import Any

import numpy as np

from greedybounds.results.theorems import Find, TheoremResult

_MOST_CHARACTERS = 480  # of one array; a 6 x 6 matrix fits
_LONGEST_PERIOD = 16
_LEAST_SAVED = 4  # a repeat is stated only if that leaves out this many rows
_DIGITS = 6


def instance_facts(result: TheoremResult) -> dict[str, str]:
    """Describe each array of the counterexample or, with none, of the closest instance."""
    if result.find:
        return _find_facts(result.find)
    point = result.at_counterexample or result.worst
    if point is None:
        return {}
    field = "at_counterexample" if result.at_counterexample else "worst"
    heading = "Instance" if result.at_counterexample else "Closest instance"
    return {
        f"{heading}, {name}": in_words(np.array(rows), f"{field}.instance")
        for name, rows in point.instance.items()
    }


def _find_facts(find: Find) -> dict[str, str]:
    means = (f"{name} {mean:.4g} ± {stderr:.2g}" for name, (mean, stderr) in find.means.items())
    heading = f"Mean {find.quantity} there, on {find.runs} fresh runs"
    return find.words | {
        heading: f"{'; '.join(means)} (standard errors)",
        "To play it, in this report's folder": f"greedybounds simulate {find.options}",
    }


def in_words(array: Any, field: str) -> str:
    if array.ndim == 0 or array.size == 0:
        return str(array.tolist())
    size = f"{len(array)} entries" if array.ndim == 1 else " x ".join(map(str, array.shape))
    if array.ndim == 2:
        size += ", by rows"
    text = f"{size}: {_pattern(array)}" if array.size > 1 else _pattern(array)
    whole = f"it is whole in {field} of the result, and of report.json"
    if len(text) > _MOST_CHARACTERS:
        start = text[: _MOST_CHARACTERS // 3].rpartition(", ")[0]
        ends = f"from {_row(array.min())} to {_row(array.max())}"
        return f"{start}, ... (abridged and rounded, with entries {ends}; {whole})"
    is_exact = all(float(_row(number)) == number for number in np.unique(array))
    return text if is_exact else f"{text} (rounded to {_DIGITS} digits)"


def _row(row: Any) -> str:
    if row.ndim:
        return f"({_pattern(row)})"
    return str(row) if row.dtype.kind == "i" else f"{row:z.{_DIGITS}g}"


def _pattern(rows: Any) -> str:
    """Go through the rows, taking at each place the repeat that saves the most rows."""
    text, start, after_a_repeat = "", 0, False
    while start < len(rows) and len(text) <= _MOST_CHARACTERS:
        rest = rows[start:].reshape(len(rows) - start, -1)
        saved = {1: 0}
        for period in range(1, min(_LONGEST_PERIOD, len(rest) // 2) + 1):
            same = int(np.append((rest[period:] == rest[:-period]).all(axis=1), False).argmin())
            saved[period] = same if period + same == len(rest) else same - same % period
        period = max(saved, key=saved.__getitem__)
        repeats = saved[period] >= _LEAST_SAVED
        period, length = (period, period + saved[period]) if repeats else (1, 1)
        if start:
            text += "; then " if repeats or after_a_repeat else ", "
        text += ", ".join(map(_row, rows[start : start + period]))
        if repeats and period > 1 and length == len(rest):
            text += ", repeated to the end" if start else ", repeated"
        elif repeats:
            text += f", repeated {length // period} times"
        start, after_a_repeat = start + length, repeats
    return text
