"""What the parser gives: Python's own nodes, which are only ever walked.

Anything that Python has no node for is a call, such as ``norm(x, 2)`` or ``sum_over(x[i], (i,))``.
"""

import ast
import math
import re
from typing import Any

UNKNOWN_CONSTANT = r"[Cc](?:_?[0-9]+)?'*"
ORDER = r"(O|Omega|Theta)(_tilde)?"
OPERATORS: dict[str, Any] = {"+": ast.Add, "-": ast.Sub, "*": ast.Mult, "/": ast.Div, "^": ast.Pow}
COMPARISONS: dict[str, Any] = {"<": ast.Lt, "<=": ast.LtE, ">": ast.Gt, ">=": ast.GtE}
COMPARISONS |= {"!=": ast.NotEq, "=": ast.Eq, "∈": ast.In}


class Named(float):
    """π or e, which keeps its name when it is printed."""

    def __repr__(self) -> str:
        return "pi" if self == math.pi else "e"


NUMBERS = {"pi": Named(math.pi), "e": Named(math.e)}


def binary(left: ast.expr, sign: str, right: ast.expr) -> ast.expr:
    return ast.BinOp(left, OPERATORS[sign](), right)


def call(name: str, *parts: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name), list(parts), [])


def text_of(node: ast.expr) -> str:
    """Return text that is read as the same tree, if the tree is arithmetic."""
    return ast.unparse(node).replace(" ** ", "^")


def names_in(tree: ast.expr) -> frozenset[str]:
    nodes = list(ast.walk(tree))
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    return frozenset(n.id for n in nodes if isinstance(n, ast.Name) and n not in called)


def items_of(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple) else [node]


def is_dots(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is ...


def is_unknown_constant(name: str) -> bool:
    return bool(re.fullmatch(UNKNOWN_CONSTANT, name))


def place_of(node: ast.expr) -> int | None:
    """Return the number of characters before it in its text."""
    places = (getattr(each, "col_offset", None) for each in ast.walk(node))
    return min((at for at in places if at is not None), default=None)


def over(kind: str, body: ast.expr, index: str, low: ast.expr, high: ast.expr) -> ast.expr:
    """Return a sum, product, maximum or minimum over a range."""
    limits = ast.Compare(ast.Name(index), [ast.Eq()], [low])
    return call(f"{kind}_over", body, ast.Tuple([limits]), high)
