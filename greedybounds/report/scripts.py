"""A counterexample as a script to send on. All but the measure's code is written as literals."""

import inspect
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from pprint import pformat
from typing import Any, NamedTuple

from greedybounds.report import reproducing
from greedybounds.report.copying import Unavailable, copied
from greedybounds.report.figures import RESERVED, safe_names
from greedybounds.results.reproduction import Reproduction
from greedybounds.results.theorems import TheoremResult

_OPENING = '''"""A counterexample, found by greedybounds. Run this file to measure it again.

It prints both sides of the statement, and exits with 0 only if it reproduces them.
"""

from __future__ import annotations

import os
import sys

# A script in this folder may have the name of a module, such as random.py.
sys.path = [each for each in sys.path if each != os.path.dirname(os.path.realpath(__file__))]
'''
_ENDING = """if __name__ == "__main__":
    agrees = {function}(THEOREM, CASES, MEASURE, ARGUMENTS, VALUES, SIDES, GIVEN)
    raise SystemExit(0 if agrees else 1)
"""
_HELPERS: tuple[Callable[..., Any], ...] = (
    reproducing.ratio_of_sides,
    reproducing.measured_once,
    reproducing.both_sides,
    reproducing.print_setting,
)
# The names that the copied code must not use.
_NAMES = [*re.findall(r"\w+", _ENDING), *(name for name in vars(reproducing) if name[0] != "_")]
_PLAIN_FROM = 5e-4  # a script tests so large a chance by plain runs, which need numpy alone
_PLAIN_PART = re.compile(r"\w[\w-]{0,59}(\.\d[\w-]{0,9})*", re.ASCII)


class Script(NamedTuple):
    text: str  # empty if the report has nothing to write one from
    copied_from: list[str]
    problem: str  # why it cannot measure anything


def violated_among(results: Sequence[TheoremResult]) -> list[TheoremResult]:
    """Return the theorems, and the steps of their proofs, that are violated."""
    return [each for r in results for each in (r, *r.steps) if each.verdict == "violated"]


def file_names(violated: Sequence[TheoremResult]) -> dict[str, TheoremResult]:
    """Name each result by its id, if that is a safe path."""
    folded, found = [result.id.lower() for result in violated], {}
    for result, safe in zip(violated, safe_names(r.id for r in violated), strict=True):
        parts = result.id.lower().split("/")
        is_plain = all(_PLAIN_PART.fullmatch(p) and not RESERVED.fullmatch(p) for p in parts)
        is_free = folded.count(result.id.lower()) == 1 and result.id.isascii()
        found[result.id if is_plain and is_free else safe] = result
    return found


def by_name(
    results: Sequence[TheoremResult], folders: Sequence[Path] = (Path(),)
) -> dict[str, str]:
    """Return each violated theorem's script."""
    named = file_names(violated_among(results))
    return {name: script(each, folders).text for name, each in named.items() if each.reproduction}


def script(result: TheoremResult, folders: Sequence[Path]) -> Script:
    """The user's files are looked for from each of the folders in turn."""
    stored = result.reproduction
    if not result.has_measure:
        return Script("", [], "it has no measure. Its LaTeX paragraph gives the counterexample")
    if stored is None:
        why = "the report does not say where its measure is, as it is of a table or an old release"
        return Script("", [], why)
    problem, code, paths = stored.problem, stored.source, list[str]()
    if stored.source and re.search(r"\b(e|pi)\b", result.reading):
        code = f"from math import e, pi\n{code}"  # format 3 wrote these names, and no import
    if stored.setup:
        imported = re.findall(r"(?m)^import (\w+)", stored.setup)
        try:
            text, paths = copied(
                stored, folders, [*_NAMES, "named", "CONDITIONS", "SPACES", *imported]
            )
            code = f"{text}\n\n\n{stored.setup}"
        except Unavailable as error:
            problem = str(error)
    code = code or f"raise SystemExit({f'Not measured: {problem}.'!r})"
    is_repeated = stored.follows_means or (result.probability and not result.every_run)
    main = reproducing.reproduces_by_repeats if is_repeated else reproducing.reproduces
    if not any(point.streams for point in result.evidence()):
        main = reproducing.reproduces_without_noise
    functions = map(inspect.getsource, (*_HELPERS, main))
    ending = _ENDING.format(function=main.__name__)
    exact = ["THEOREM.update(conditions=CONDITIONS, spaces=SPACES)"] if result.certified else []
    parts = [_OPENING, code, *_data(result, stored), *exact, *functions, ending]
    return Script("\n\n\n".join(part.strip() for part in parts) + "\n", paths, problem)


def _data(result: TheoremResult, stored: Reproduction) -> list[str]:
    fields = {
        "id",
        "statement",
        "probability",
        "quantile",
        "every_run",
        "has_constant",
        "certified",
    }
    theorem = result.model_dump(include=fields)
    theorem |= stored.model_dump(include={"seed", "takes", "measured", "takes_means_first"})
    theorem["plain_from"] = _PLAIN_FROM
    theorem["side"] = result.counterexample_side
    of_a_case = {
        "setting",
        "measured",
        "bound",
        "position",
        "allowed",
        "exact",
        "streams",
        "instance",
    }
    cases = [point.model_dump(include=of_a_case) for point in result.evidence()]
    return [
        f"{name} = {pformat(value, width=100, compact=True, sort_dicts=False)}"
        for name, value in (("THEOREM", theorem), ("CASES", cases))
    ]
