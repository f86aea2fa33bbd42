"""The indices of a sum, a product or an extreme, and the range of each."""

import ast
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from greedybounds.bounds.notation.errors import Misread
from greedybounds.bounds.notation.printing import plain
from greedybounds.bounds.notation.sets import listed
from greedybounds.bounds.notation.syntax import COMPARISONS, is_dots, items_of, names_in, place_of
from greedybounds.bounds.notation.tree import INFINITY, ONE, Node, compare, function

SIGNS = {kind: sign for sign, kind in COMPARISONS.items()}
Relation = tuple[ast.expr, str, ast.expr]


class Use(NamedTuple):
    """An array of this size was read at the index plus this offset."""

    size: Node
    offset: int


class Range(NamedTuple):
    runner: Node  # the index
    low: Node
    high: Node
    filters: list[Node]


def free_indices(body: ast.expr, is_taken: Callable[[str], bool]) -> list[str]:
    """Return the names in its subscripts that nothing declares or runs over."""
    inner: set[str] = set()
    found: dict[str, None] = {}
    for node in ast.walk(body):
        match node:
            case ast.Call(ast.Name(called), [_, limits, *_]) if called.endswith("_over"):
                inner |= names_in(limits)
            case ast.Subscript(_, index):
                found |= dict.fromkeys(sorted(names_in(index)))
    return [name for name in found if name not in inner and not is_taken(name)]


def read_limits(
    limits: ast.expr, top: ast.expr | None, is_taken: Callable[[str], bool]
) -> tuple[list[str], list[Relation]]:
    """Return the indices, and the relations that they keep to."""
    items = items_of(limits)
    if any(map(is_dots, items)):  # as in i = 1, ..., n
        start = max(
            (at for at, item in enumerate(items) if isinstance(item, ast.Compare)), default=None
        )
        first = items[start or 0]
        if start is None or not isinstance(first, ast.Compare):
            raise Misread(r"write a range like i = 1, \dots, n", place_of(limits))
        span = listed([first.comparators[0], *items[start + 1 :]])
        items = [
            *items[:start],
            ast.Compare(first.left, [ast.In()], [ast.Call(ast.Name("set"), [span], [])]),
        ]
    indices: list[str] = []
    waiting: list[ast.expr] = []  # as j in j, k = 1
    relations: list[Relation] = []
    for item in items:
        match item:
            case ast.Name(name):
                waiting.append(item)
                indices.append(name)
            case ast.Compare(ast.Name(name) as left, [ast.Eq() | ast.In()], [right]):
                low, high = (right, top) if isinstance(item.ops[0], ast.Eq) else _ends_of(right)
                for each in (*waiting, left):
                    relations += [(low, "<=", each), *([(each, "<=", high)] if high else [])]
                indices, waiting = [*indices, name], []
            case ast.Compare(left, ops, others):
                sides = [left, *others]
                new = [
                    side.id
                    for side in sides
                    if isinstance(side, ast.Name) and not is_taken(side.id)
                ]
                indices += new
                relations += _links(sides, [SIGNS[type(op)] for op in ops])
            case _:
                raise Misread(r"write limits like i = 1, i \in [n] or i < j", place_of(item))
    indices = list(dict.fromkeys(indices))
    relations += [(ast.Name(index), "<=", top) for index in indices if top]
    return indices, relations


def require_whole_indices(
    body: ast.expr, limits: ast.expr, is_taken: Callable[[str], bool]
) -> None:
    """In a maximum over 0 <= x <= 1, only its use as a subscript shows that x is whole."""
    subscripts = {
        name
        for node in ast.walk(body)
        if isinstance(node, ast.Subscript)
        for name in names_in(node.slice)
    }
    for item in items_of(limits):
        if isinstance(item, ast.Compare) and not isinstance(item.ops[0], ast.Eq | ast.In):
            for name in sorted(names_in(item) - subscripts):
                if not is_taken(name):
                    remedy = rf"write {name} = 1, \dots, n, or declare a real {name} in where"
                    raise Misread(f"an extreme can run only over whole numbers; {remedy}")


def _links(sides: Sequence[ast.expr], signs: Sequence[str]) -> list[Relation]:
    """In 1 <= i < j <= n, both ends hold for each index."""
    found = [(a, sign, b) for (a, b), sign in zip(pairwise(sides), signs, strict=True)]
    if set(signs) <= {"<", "<="} and len(sides) > 3:
        found += [(each, "<=", sides[-1]) for each in sides[1:-2]]
    return [(b, s.replace(">", "<"), a) if ">" in s else (a, s, b) for a, s, b in found]


def _ends_of(members: ast.expr) -> tuple[ast.expr, ast.expr | None]:
    match members:
        case ast.Call(_, [ast.Call(ast.Name("range"), [low, high]), *_]):
            return low, high
        case ast.Call(_, [ast.Constant("N"), ast.Constant("")]):
            return ast.Constant(1), ast.Call(ast.Name("infinity"), [], [])
    raise Misread(
        r"an index must run over whole numbers, such as [n]; for a real one, declare it in where",
        place_of(members),
    )


def range_of(
    index: Node,
    later: Collection[str],
    relations: list[tuple[Node, str, Node]],
    uses: Sequence[Use],
    may_shift: bool,
) -> Range:
    """Take from the relations those that do not depend on a later index."""
    lows, highs, filters = [], [], []
    for relation in [
        each for each in relations if (each[0].names | each[2].names).isdisjoint(later)
    ]:
        relations.remove(relation)
        left, sign, right = relation
        is_plain = all(side.is_whole or side == INFINITY for side in (left, right))
        if left.shape or right.shape or (not is_plain and index in (left, right)):
            limit = plain(right if left == index else left)
            raise Misread(rf"the limit {limit} must be a whole number; declare it \in \mathbb{{N}}")
        if "<" in sign and right == index and index.value not in left.names:
            lows.append(left + 1 if sign == "<" else left)
        elif "<" in sign and left == index and index.value not in right.names:
            highs.append(right - 1 if sign == "<" and right != INFINITY else right)
        else:
            filters.append(compare(left, sign, right))
    offsets = [use.offset for use in uses] if may_shift else [0]
    low = (
        _tightest("max", lows)
        if lows
        else ONE - min(offsets)
        if min(offsets, default=0) < 0
        else ONE
    )
    if highs:
        return Range(index, low, _tightest("min", highs), filters)
    sizes = list(dict.fromkeys(use.size for use in uses))
    if not sizes and lows:  # as in k >= 0
        return Range(index, low, INFINITY, filters)
    if len(sizes) != 1 or not (may_shift or all(use.offset == 0 for use in uses)):
        word = plain(index)
        raise Misread(f"nothing shows where {word} ends; write its limits, as in _{{{word}=1}}^n")
    return Range(index, low, sizes[0] - max(offsets) if max(offsets) > 0 else sizes[0], filters)


def _tightest(extreme: str, ends: Sequence[Node]) -> Node:
    first, *others = dict.fromkeys(ends)
    return function(extreme, first, _tightest(extreme, others)) if others else first
