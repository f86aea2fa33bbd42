"""The grammar of what follows ∈: a named set, an interval or a list, perhaps to a power."""

import ast
from collections.abc import Callable

from greedybounds.bounds.notation.cursor import Cursor, flat
from greedybounds.bounds.notation.errors import Misread
from greedybounds.bounds.notation.syntax import call, is_dots
from greedybounds.bounds.notation.tokens import split

_NAMED = {"ℝ": "R", "ℕ": "N", "ℤ": "Z", "𝕊": "S"} | {each: each for each in (*"RNZS", "Delta")}
_MARKS = ("+", "++", "*", "0", ">0", ">=0")
EXAMPLES = r"\mathbb{R}, \mathbb{N}, (0, 1], [n], \{0, 1\}, \mathbb{R}^d, \Delta^k or \mathbb{S}^n"


def read_set(cursor: Cursor, formula: Callable[[], ast.expr]) -> ast.expr:
    """Return ``set(base, mark, *sizes)``. A mark, such as +, narrows a named set."""
    base, mark, sizes = _base(cursor, formula), "", list[ast.expr]()
    while cursor.skips("^", "_"):
        script = cursor.script()
        if flat(script) in _MARKS:
            mark = flat(script)
        else:
            sizes += [cursor.within(part, formula) for part in split(script, "×")[0]]
    return call("set", base, ast.Constant(mark), *sizes)


def _base(cursor: Cursor, formula: Callable[[], ast.expr]) -> ast.expr:
    first = cursor.peek()
    if (name := first.text.removesuffix("_bold")) in _NAMED:
        cursor.take()
        return ast.Constant(_NAMED[name])
    if cursor.comes(r"\{"):
        members: list[ast.expr] = []
        for part in split(cursor.inside(), ",")[0]:
            if part and part[0].is_sign("±"):
                size = cursor.within(part[1:], formula)
                members += [ast.UnaryOp(ast.USub(), size), size]
            else:
                members.append(cursor.within(part, formula))
        return listed(members)
    if not cursor.skips("(", "["):
        raise Misread(f"this set is not known; write one like {EXAMPLES}", first.at)
    low = formula()
    if first.text == "[" and cursor.skips("]"):
        return call("range", ast.Constant(1), low)
    cursor.expect(",")
    high = formula()
    ends = first.text + cursor.expect(")", "]").text
    return call("interval", low, high, ast.Constant(ends))


def listed(members: list[ast.expr]) -> ast.expr:
    """Return a list of values, or the range that 1, 2, ..., n stands for."""
    match members:
        case [low, dots, high] if is_dots(dots):
            return call("range", low, high)
        case [ast.Constant(int(a)) as low, ast.Constant(int(b)), dots, high] if is_dots(dots):
            if b == a + 1:
                return call("range", low, high)
    if any(map(is_dots, members)):
        raise Misread(r"dots must go in steps of 1, as in 1, \dots, n")
    return call("choices", *members)
