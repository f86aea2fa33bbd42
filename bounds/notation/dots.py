"""The sum, product or list that dots stand for, from the terms on either side of them."""

import ast
from collections.abc import Sequence
from copy import copy

from greedybounds.bounds.notation.errors import Misread
from greedybounds.bounds.notation.syntax import is_dots, names_in, over, place_of

Pair = tuple[ast.expr, ast.expr]
_REMEDY = r"the dots follow no plain pattern in steps of 1; write a \sum, \prod or \max with limits"


def without_dots(kind: str, terms: Sequence[ast.expr]) -> list[ast.expr]:
    """Replace the dots, with the term before and the term after, by one term over a range."""
    found = list(terms)
    while (at := next((at for at, term in enumerate(found) if is_dots(term)), None)) is not None:
        if at == 0 or at + 1 == len(found):
            raise Misread("dots need a term on each side", place_of(found[at]))
        first, last = found[at - 1], found[at + 1]
        index = next(name for name in "ijklmrs" if name not in names_in(ast.Tuple([first, last])))
        pairs: list[Pair] = []
        body = _pattern(first, last, index, pairs)
        if not _is_one_range(pairs) or (
            at > 1 and _has_another_step(found[at - 2], first, body, index)
        ):
            raise Misread(_REMEDY, place_of(found[at]))
        found[at - 1 : at + 2] = [over(kind, body, index, *pairs[0])]
    return found


def _pattern(first: ast.expr, last: ast.expr, index: str, pairs: list[Pair]) -> ast.expr:
    """Return what the two share, with the index where they differ. Note those places."""
    if ast.dump(first) == ast.dump(last):
        return first
    if not (_is_a_count(first) and _is_a_count(last)) or _differ_only_in_a_count(first, last):
        match first, last:
            case ast.BinOp(a, op, b), ast.BinOp(c, other, d) if type(op) is type(other):
                return ast.BinOp(_pattern(a, c, index, pairs), op, _pattern(b, d, index, pairs))
            case ast.UnaryOp(op, a), ast.UnaryOp(other, b) if type(op) is type(other):
                return ast.UnaryOp(op, _pattern(a, b, index, pairs))
            case ast.Subscript(a, b), ast.Subscript(c, d):
                return ast.Subscript(_pattern(a, c, index, pairs), _pattern(b, d, index, pairs))
            case ast.Call(f, these), ast.Call(g, those) if ast.dump(f) == ast.dump(g):
                found = copy(first)
                found.args = [
                    _pattern(*two, index, pairs) for two in zip(these, those, strict=False)
                ]
                if len(these) == len(those):
                    return found
    pairs.append((first, last))
    return ast.Name(index)


def _is_a_count(node: ast.expr) -> bool:
    match node:
        case ast.Constant(int()) | ast.Name():
            return True
        case ast.BinOp(ast.Name(), ast.Add() | ast.Sub(), ast.Constant(int())):
            return True
    return False


def _differ_only_in_a_count(first: ast.expr, last: ast.expr) -> bool:
    return isinstance(first, ast.BinOp) and isinstance(last, ast.BinOp)


def _is_one_range(pairs: Sequence[Pair]) -> bool:
    if len({(ast.dump(low), ast.dump(high)) for low, high in pairs}) != 1:
        return False
    match pairs[0]:
        case ast.Constant(int(low)), ast.Constant(int(high)):
            return low < high
        case ast.Constant(int()), high:
            return _is_a_count(high)
        case low, ast.BinOp(ast.Constant(int()), ast.Mult(), ast.Name(name)):  # n + 1 to 2n
            return _is_a_count(low) and name in names_in(low)
    return False


def _has_another_step(earlier: ast.expr, first: ast.expr, body: ast.expr, index: str) -> bool:
    """Tell whether the term before the first shows a step other than 1, as in 1 + 3 + ..."""
    pairs: list[Pair] = []
    if ast.dump(_pattern(earlier, first, index, pairs)) != ast.dump(body):
        return False
    match pairs[0]:
        case ast.Constant(int(low)), ast.Constant(int(high)):
            return high - low != 1
    return False
