"""The probability with which a statement is claimed, which may be a formula of the variables."""

import ast
from collections.abc import Mapping
from typing import Any

from greedybounds.bounds.language.formula import Formula
from greedybounds.bounds.notation.syntax import binary


class Probability:
    def __init__(self, formula: Formula, most_plain_runs: float) -> None:
        """Where draws cannot be followed, a repeat has up to ``most_plain_runs``."""
        self.formula, self.most_plain_runs = formula, max(round(most_plain_runs), 8)
        self._complement = Formula(_complement(formula.tree))

    def failure(self, values: Mapping[str, Any]) -> float:
        """Return the chance with which the statement may fail."""
        if (share := float(self.formula(values))) > 1:
            raise ValueError(f"the probability {self.formula.text} is {share:g}, which is above 1")
        return max(float(f"{self._complement(values):.12g}"), 0.0)


def _complement(node: ast.expr) -> ast.expr:
    """Return 1 - node, with the 1 cancelled, as 1 - (1 - delta) would lose a small delta."""
    match node:
        case ast.BinOp(left, ast.Sub(), right):
            return binary(_complement(left), "+", right)
        case ast.BinOp(left, ast.Add(), right):
            return binary(_complement(left), "-", right)
    return binary(ast.Constant(1), "-", node)
