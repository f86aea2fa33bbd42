"""What does hold near a violated link: a constant on its bound, or a narrower range."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

import numpy as np

from greedybounds.bounds.notation.problem import Link, Problem
from greedybounds.bounds.notation.scope import Variable
from greedybounds.bounds.notation.spellings import name_in_tex
from greedybounds.bounds.verdict.rules import PASSES
from greedybounds.engine.formulas.check import Effort, check_link
from greedybounds.engine.formulas.growth import ratio_of, rise_at_the_end
from greedybounds.engine.formulas.search import Search
from greedybounds.results.theorems import Repair, TheoremResult

Reader = Callable[[str, Sequence[str]], Problem]  # of a statement, with further clauses
_QUICK = 0.3  # the effort of a trial, beside that of a check
_HALVINGS = 13
_MOST_VARIABLES = 4
_LARGEST_FACTOR = 1e4


def repair(problem: Problem, result: TheoremResult, read: Reader, effort: Effort) -> None:
    """Each repair has passed a check of its own, on another seed."""
    at = (result.failed_step or 1) - 1 if problem.statement.links[1:] else 0
    repairer = _Repairer(problem.statement.links[at], read, effort._replace(seed=effort.seed + 1))
    variables = [
        each
        for each in problem.variables_of(repairer.link).values()
        if not (each.shape or each.choices)
    ]
    with np.errstate(all="ignore"):
        found = [repairer.with_a_constant(problem)]
        ranges = (
            repairer.with_a_range(each, float(result.counterexample[each.name]))
            for each in variables[:_MOST_VARIABLES]
            if result.counterexample and not repairer.link.has_constant
        )
        found.append(next(filter(None, ranges), None))
    result.repairs, result.repair_runs = list(filter(None, found)), repairer.points
    if not result.repairs:
        result.repair_note = (
            "No repair was found: no constant on the bound, and no narrower range of one variable."
        )
    elif problem.statement.links[1:]:
        result.repair_note = f"The repairs are those of step {at + 1}."


def _rounded(value: float, is_up: bool, digits: int = 3) -> float:
    return float(
        Context(digits, ROUND_CEILING if is_up else ROUND_FLOOR).create_decimal(repr(value))
    )


def _text(value: float) -> str:
    return np.format_float_positional(value, trim="-")


class _Repairer:
    def __init__(self, link: Link, read: Reader, effort: Effort) -> None:
        self.link, self.read, self.effort = link, read, effort
        self.statement, self.points = " ".join(link.written), 0

    def _checked(self, statement: str, clauses: Sequence[str], share: float = 1) -> TheoremResult:
        problem = self.read(statement, clauses)
        result = TheoremResult(
            id="repair",
            verdict="inconclusive",
            has_constant=False,
            formula=problem.statement.formula,
        )
        check_link(
            problem,
            problem.statement.links[0],
            result,
            self.effort._replace(scale=self.effort.scale * share),
        )
        self.points += result.instances_tried
        return result

    def _survivor(self, statement: str, clauses: Sequence[str]) -> Repair | None:
        found = self._checked(statement, clauses)
        if found.verdict not in PASSES:
            return None
        kept = found.model_dump(
            include={"formula", "verdict", "has_constant", "constant", "reason"}
        )
        return Repair(statement=statement, given=list(clauses), runs=found.instances_tried, **kept)

    def with_a_constant(self, problem: Problem) -> Repair | None:
        """The least factor is the worst ratio of the sides."""
        link = self.link
        if link.sign == "=" or link.has_constant or link.quantity != "the left side":
            return None
        rng = np.random.default_rng(self.effort.seed)
        search = Search(
            problem, replace(link, has_constant=True), self.effort.scale, rng, self.effort.deadline
        )
        worst = search.run().closest
        self.points += search.found.points
        if worst is None or not 1 < ratio_of(worst) < _LARGEST_FACTOR:
            return None
        rise = rise_at_the_end(search)
        ratio = math.exp(max(rise.limit, 0) if rise else search.found.closest_score)
        if ratio >= _LARGEST_FACTOR:  # it grows without end
            return None
        left, sign, right = link.written
        for margin in (1 - 1e-9, 1.002, 1.02):
            factor = 1 / (ratio * margin) if link.is_reversed else ratio * margin
            digits = 3 + (abs(factor - 1) < 0.1)
            text = _text(_rounded(factor, not link.is_reversed, digits))
            if found := self._survivor(rf"{left} {sign} {text} \cdot \left({right}\right)", []):
                return found
        return None

    def with_a_range(self, variable: Variable, broken: float) -> Repair | None:
        name = name_in_tex(variable.name)
        ways = [
            (name, broken, variable.low.value, r"\le"),
            (name, broken, variable.high.value, r"\ge"),
        ]
        if variable.low.value < 0 < variable.high.value:
            ways.append((f"|{name}|", abs(broken), 0, r"\le"))
        for side, start, end, sign in ways:

            def clause(value: float, side: str = side, sign: str = sign) -> list[str]:
                return [f"{side} {sign} {_text(value)}"]

            edge = self._edge(clause, start, end, variable.is_whole)
            if edge is None or (variable.is_whole and edge == end):  # one value alone is no repair
                continue
            for digits in (3, 2):
                value = edge if variable.is_whole else _rounded(edge, sign == r"\ge", digits)
                if found := self._survivor(self.statement, clause(value or 0)):
                    return found
        return None

    def _edge(
        self, clause: Callable[[float], list[str]], broken: float, end: float, is_whole: bool
    ) -> float | None:
        """Go toward the end until the link holds beyond there, and then halve the last step."""

        def holds(value: float) -> bool:
            return self._checked(self.statement, clause(value), _QUICK).verdict in PASSES

        for good in dict.fromkeys(
            round(each) if is_whole else each for each in _toward(broken, end)
        ):
            if good != broken and holds(good):
                break
            broken = good
        else:
            return None
        for _ in range(_HALVINGS):
            middle = round((good + broken) / 2) if is_whole else (good + broken) / 2
            if middle in (good, broken):
                break
            good, broken = (middle, broken) if holds(middle) else (good, middle)
        plain = float(round(good))
        return (
            plain
            if plain != good and abs(plain - good) <= abs(broken - good) and holds(plain)
            else good
        )


def _toward(start: float, end: float) -> Iterator[float]:
    for step in (1, 2, 4, 7):
        if math.isfinite(end):
            yield end + (start - end) / 2**step
        else:
            yield start + math.copysign(max(abs(start), 1) * 2 ** (step - 1), end)
