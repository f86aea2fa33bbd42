"""The typed tree. Every node has a shape, and both number systems evaluate the same nodes."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from greedybounds.bounds.notation.functions import ALL

Shape: TypeAlias = "tuple[Node, ...]"
Operand: TypeAlias = "Node | int | Fraction"
REDUCTIONS = ("sum", "prod", "max", "min", "stack")
APPROXIMATE = ("integral", "series", "counts")  # floats give these to fewer digits
_LINEAR = ("add", "sub", "neg", "shown", "transpose", "list", "stack", "sum", "entry")
_LINEAR_ON_ARRAYS = ("total", "diagonal", "diag")


class Display(NamedTuple):
    """How a node is printed, if that is not how it is computed. #0 stands for the first part."""

    plain: str
    tex: str
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Node:
    op: str
    args: tuple["Node", ...] = ()
    value: Any = None  # a number, a name, a sign, or the name of a function
    shape: Shape = ()
    is_whole: bool = False
    binds: str = ""  # the index or variable that it runs over
    display: Display | None = field(default=None, compare=False)

    @cached_property
    def names(self) -> frozenset[str]:
        """Those that its value or its shape depends on."""
        own = {self.value} if self.op == "name" else self.value.names if self.op == "term" else ()
        inner = (part.names for part in (*self.args, *self.shape))
        return frozenset(own).union(*inner) - {self.binds}

    @cached_property
    def count(self) -> int:
        """The nodes in it, with every definition written out."""
        return 1 + sum(part.count for part in self.args)

    @cached_property
    def _hash(self) -> int:
        return hash((self.op, self.args, self.value, self.binds))

    def __hash__(self) -> int:
        return self._hash

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def meaning(self) -> "Node":
        return self.args[0].meaning if self.op == "shown" else self

    def __add__(self, other: Operand) -> "Node":
        return entrywise("add", self, other)

    def __sub__(self, other: Operand) -> "Node":
        return entrywise("sub", self, other)

    def __rsub__(self, other: Operand) -> "Node":
        return entrywise("sub", other, self)

    def __mul__(self, other: Operand) -> "Node":
        return entrywise("mul", self, other)

    def __truediv__(self, other: Operand) -> "Node":
        return entrywise("div", self, other)

    def __pow__(self, other: Operand) -> "Node":
        return entrywise("pow", self, other)

    def __neg__(self) -> "Node":
        return entrywise("neg", self)


def number(value: int | Fraction) -> Node:
    return Node("number", value=Fraction(value), is_whole=Fraction(value).denominator == 1)


def name(text: str, shape: Shape = (), is_whole: bool = False) -> Node:
    return Node("name", value=text, shape=shape, is_whole=is_whole)


ZERO = number(0)
ONE = number(1)
HALF = number(Fraction(1, 2))
PI = Node("constant", value="pi")
E = Node("constant", value="e")
INFINITY = Node("constant", value="inf")
ANY_SIZE = name("?", is_whole=True)  # of an identity matrix, until its neighbours settle it


def entrywise(op: str, *operands: Operand, value: Any = None) -> Node:
    """The operands are numbers, or arrays of one shape."""
    args = tuple(each if isinstance(each, Node) else number(each) for each in operands)
    is_whole = op not in ("div", "function") and all(each.is_whole for each in args)
    if op == "pow":  # a negative power of a whole number is not whole
        is_whole = is_whole and not any(each.op in ("neg", "sub") for each in walk(args[1]))
    shape = max((each.shape for each in args), key=len)
    return Node(op, args, value, shape, is_whole or op == "compare")


def function(called: str, *operands: Operand) -> Node:
    found = entrywise("function", *operands, value=called)
    keeps_whole = called in ("abs", "max", "min") and all(each.is_whole for each in found.args)
    return replace(found, is_whole=keeps_whole or ALL[called].is_whole)


def compare(left: Operand, sign: str, right: Operand) -> Node:
    """Return 1 where it holds, and else 0."""
    return entrywise("compare", left, right, value=sign)


def of_array(called: str, shape: Shape, *args: Node) -> Node:
    return Node("array", args, called, shape)


def reduction(kind: str, index: Node, body: Node, low: Node, high: Node, *filters: Node) -> Node:
    shape = (high - low + 1 if low != ONE else high, *body.shape) if kind == "stack" else body.shape
    return Node(kind, (body, low, high, *filters), None, shape, body.is_whole, index.value)


def shown(meaning: Node, plain: str, tex: str, *parts: Node) -> Node:
    display = Display(plain, tex, parts)
    return Node("shown", (meaning,), None, meaning.shape, meaning.is_whole, display=display)


def walk(node: Node) -> Iterator[Node]:
    """Yield each distinct node once, with those of the recurrences that it uses."""
    waiting, seen = [node], set[int]()
    while waiting:
        if id(node := waiting.pop()) not in seen:
            seen.add(id(node))
            yield node
            waiting += [*node.args, *(node.value.parts() if node.op == "term" else ())]


def rewritten(node: Node, names: Collection[str], change: Callable[[Node], Node | None]) -> Node:
    """Replace the outermost parts that use these names, and for which there is a change."""
    if node.names.isdisjoint(names):
        return node
    if (changed := change(node)) is not None:
        return changed
    args, shape = (
        tuple(rewritten(each, names, change) for each in part) for part in (node.args, node.shape)
    )
    is_whole = node.is_whole and all(
        new.is_whole >= old.is_whole for new, old in zip(args, node.args, strict=True)
    )
    return replace(node, args=args, shape=shape, is_whole=is_whole or node.op == "compare")


def substituted(node: Node, values: Mapping[str, Node]) -> Node:
    return rewritten(node, values, lambda n: values.get(n.value) if n.op == "name" else None)


def degree(node: Node, names: Collection[str]) -> float:
    """Return its degree as a polynomial in these names, or infinity if it may be none."""
    if node.names.isdisjoint(names):
        return 0
    if node.op == "name":
        return 1
    if node.op == "atoms":
        body, values, chances, *count = node.args
        inner = degree(body, {*names, node.binds} if degree(values, names) else names)
        return inner + (math.inf if count and degree(chances, names) else degree(chances, names))
    first, *others = (degree(part, names) for part in node.args) if node.args else [math.inf]
    if node.op in ("add", "sub", "list"):
        return max([first, *others])
    if node.op in ("mul", "matmul"):
        return first + sum(others)
    if any(others):
        return math.inf
    if node.op in (*_LINEAR, "div") or (node.op == "array" and node.value in _LINEAR_ON_ARRAYS):
        return first
    is_a_power = node.op == "pow" and node.args[1].op == "number" and node.args[1].is_whole
    return first * int(node.args[1].value) if is_a_power and node.args[1].value > 0 else math.inf
