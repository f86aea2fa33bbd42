"""The one walk of a typed tree. A number system supplies the arithmetic.

A value is an array whose last axes have the node's shape. The axes before those run over a batch of
points, and each sum or mean that is under way adds one more at the front.
"""

import math
import operator
from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import combinations_with_replacement, product
from typing import Any, Protocol

import numpy as np

from greedybounds.bounds.exact.real import Undefined
from greedybounds.bounds.notation.tree import REDUCTIONS, Node, walk

_MOST_NUMBERS = 3_000_000  # in one array
_MOST_TERMS = 100_000  # of one sum or recurrence
_MOST_OUTCOMES = 5000  # of the random variables that are enumerated
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS |= {"=": operator.eq, "!=": operator.ne}
_EMPTY = {"sum": 0, "prod": 1, "max": -math.inf, "min": math.inf}


class TooLarge(Exception):
    """These sizes would take too much time or memory."""


class Numbers(Protocol):
    def array(self, values: Any) -> Any:
        """Convert whole numbers, fractions or infinities."""

    def constant(self, name: str) -> Any: ...

    def nearest(self, values: Any) -> Any:
        """Return floats."""

    def operate(self, name: str, *values: Any) -> Any:
        """Apply a function of numbers, a comparison, div, pow or times_log, entry by entry."""

    def of_array(self, name: str, *values: Any) -> Any: ...

    def limit(self, node: Node, frame: "Frame") -> Any:
        """Return an integral, an infinite sum, a mean over whole numbers, or an event's chance."""

    def edges(self, cuts: list[Callable[[], Any]], low: Any, high: Any) -> list[Any]:
        """Return those of the cuts that exist, brought between the ends, in order."""

    def finished(self, node: Node, value: Any) -> Any:
        """Count the work, and return the value as an array."""


class Frame:
    """The values of some names, within those of its parent. Calling it evaluates a node."""

    def __init__(
        self,
        numbers: Numbers,
        values: Mapping[str, Any],
        parent: "Frame | None" = None,
        length: int | None = None,
    ) -> None:
        """If it has a ``length``, its values have one more leading axis than its parent's."""
        self.numbers, self.values, self.parent = numbers, values, parent
        self.depth: int = (parent.depth if parent else 0) + (length is not None)
        self.volume: int = (parent.volume if parent else 1) * (length or 1)
        self.known: dict[Any, Any] = {}
        if self.volume > _MOST_NUMBERS:
            raise TooLarge

    def __call__(self, node: Node) -> Any:
        if self.parent and node.names.isdisjoint(self.values):
            return self.parent(node)
        if (found := self.known.get(node)) is None:
            found = self.known[node] = self.numbers.finished(node, _OPERATIONS[node.op](node, self))
            if found.size > _MOST_NUMBERS:
                raise TooLarge
        return found

    def at(self, name: str, value: Any) -> "Frame":
        return Frame(self.numbers, {name: value}, self)

    def along(self, name: str, values: Any, rank: int = 0) -> "Frame":
        """Let a name take each of these values, along a new first axis."""
        padding = (1,) * (self.depth + 1 + rank - values.ndim)
        values = values.reshape(len(values), *padding, *values.shape[1:])
        return Frame(self.numbers, {name: values}, self, len(values))

    def spread(self, node: Node, length: int) -> Any:
        """Evaluate it with all leading axes, and the first at its full length."""
        found = _padded(self(node), self.depth + node.rank)
        return np.broadcast_to(found, (length, *found.shape[1:]))

    def whole(self, node: Node) -> Any:
        found = np.asarray(self.numbers.nearest(self(node)))
        if not (np.abs(found) < 2**53).all():
            raise TooLarge if np.isfinite(found).all() else Undefined("a limit that is not finite")
        return found.astype(np.int64)

    def size(self, node: Node) -> int:
        if (found := int(self.whole(node).flat[0])) > _MOST_TERMS:
            raise TooLarge
        return found


def _padded(value: Any, axes: int) -> Any:
    return value.reshape((1,) * (axes - value.ndim) + value.shape)


def _operands(node: Node, frame: Frame) -> list[Any]:
    """A number gets axes of length 1, to stand beside an array."""
    if not node.shape:
        return [frame(part) for part in node.args]
    return [frame(part)[(..., *(None,) * (node.rank - part.rank))] for part in node.args]


def _product(node: Node, frame: Frame) -> Any:
    left, right = _operands(node, frame)
    if any(part.meaning.value in ("log", "log2") for part in node.args):
        return frame.numbers.operate("times_log", left, right)
    return left * right


def _matrix_product(node: Node, frame: Frame) -> Any:
    left, right = (frame(part)[..., None] if part.rank == 1 else frame(part) for part in node.args)
    return (left @ right)[(..., *(0,) * (2 - node.rank))]


def _transpose(node: Node, frame: Frame) -> Any:
    [inner] = node.args
    if inner.rank == 1:
        return frame(inner)[..., None, :]
    return frame(inner)[..., 0, :] if node.rank == 1 else np.swapaxes(frame(inner), -1, -2)


def _entry(node: Node, frame: Frame) -> Any:
    array, index, rank = frame(node.args[0]), frame.whole(node.args[1]) - 1, node.args[0].rank
    if index.size and not 0 <= index.min() <= index.max() < array.shape[-rank]:
        raise Undefined("an index past the end of an array")
    if index.ndim == 0:
        return array[(..., int(index), *(slice(None),) * (rank - 1))]
    index = _padded(index[(..., *(None,) * rank)], frame.depth + rank)
    return np.take_along_axis(_padded(array, index.ndim), index, axis=-rank).squeeze(-rank)


def _list(node: Node, frame: Frame) -> Any:
    return np.stack(np.broadcast_arrays(*map(frame, node.args)), axis=-1)


@lru_cache(maxsize=1024)
def _needs_a_loop(node: Node) -> bool:
    """An inner sum whose limits move with this index cannot be done for all its values at once."""
    for part in walk(node.args[0]):
        counts = part.args[1:] if part.op in (*REDUCTIONS, "series") else ()
        if part.op == "atoms" or part.value in ("matrix_power", "tensor_power"):
            counts = part.args[-1:]
        if any(node.binds in each.names for each in (*counts, *part.shape)):
            return True
    return False


def _passing(test: Node, index: str, frame: Frame, indices: Any) -> Any:
    inner = frame.along(index, frame.numbers.array(indices))
    return frame.numbers.nearest(inner.spread(test, len(indices))) > 0


def _reduction(node: Node, frame: Frame) -> Any:
    (body, low, high, *filters), numbers = node.args, frame.numbers
    first, last = frame.size(low), frame.size(high)
    if last - first > _MOST_TERMS:
        raise TooLarge
    indices = np.arange(first, last + 1)
    for test in filters:
        if indices.size:
            passes = _passing(test, node.binds, frame, indices)
            indices = indices[passes.reshape(len(indices), -1).any(axis=1)]
    if not indices.size:
        shape = [frame.size(each) for each in body.shape]
        return numbers.array(
            np.zeros((0, *shape), int) if node.op == "stack" else np.full(shape, _EMPTY[node.op])
        )
    if _needs_a_loop(node):
        each = [frame.at(node.binds, numbers.array(at))(body) for at in indices.tolist()]
        terms = np.stack(np.broadcast_arrays(*each))
    else:
        terms = frame.along(node.binds, numbers.array(indices)).spread(body, len(indices))
    for test in filters:  # one may depend on the point
        passes = _passing(test, node.binds, frame, indices)[(..., *(None,) * body.rank)]
        terms = terms.reshape(len(terms), *(1,) * (passes.ndim - terms.ndim), *terms.shape[1:])
        terms = np.where(passes, terms, numbers.array(_EMPTY.get(node.op, 0)))
    if node.op == "stack":
        return np.moveaxis(terms, 0, -node.rank)
    if node.op in ("sum", "prod"):
        return terms.sum(axis=0) if node.op == "sum" else terms.prod(axis=0)
    sign = 1 if node.op == "max" else -1
    return sign * numbers.of_array("largest", np.moveaxis(sign * terms, 0, -1))


def _term(node: Node, frame: Frame) -> Any:
    """Work a recurrence out from its first term, in the outermost frame that it depends on."""
    sequence, index, home = node.value, frame.whole(node.args[0]), frame
    while home.parent and sequence.names.isdisjoint(home.values):
        home = home.parent
    start, terms = min(sequence.first_terms), home.known.setdefault(sequence, [])
    if index.min() < start:
        raise Undefined(f"a term of {sequence.name} before its first")
    if index.max() - start > _MOST_TERMS:
        raise TooLarge
    while (at := start + len(terms)) <= index.max():
        if home.known.get((sequence, at)):
            raise Undefined(f"a term of {sequence.name} that depends on itself")
        home.known[sequence, at] = True
        try:
            step = home.at(sequence.index, frame.numbers.array(at - sequence.offset))
            terms.append(step(sequence.first_terms.get(at) or sequence.rule))
        finally:
            home.known[sequence, at] = False
    if index.ndim == 0:
        return terms[index - start]
    table = np.stack(np.broadcast_arrays(*terms[: index.max() - start + 1]), axis=-1)
    table = _padded(table, frame.depth + node.rank + 1)
    index = _padded(index[(..., *(None,) * (node.rank + 1))], table.ndim)
    return np.take_along_axis(table, index - start, axis=-1)[..., 0]


@lru_cache(maxsize=64)
def _outcomes(atoms: int, copies: int, is_exchangeable: bool) -> tuple[Any, list[int]]:
    """Return the atom of each copy in each outcome, and the orders that each outcome stands for."""
    count = math.comb(atoms + copies - 1, copies) if is_exchangeable else atoms ** min(copies, 64)
    if count > _MOST_OUTCOMES or copies > 500:
        raise TooLarge
    if not is_exchangeable:
        return np.array(list(product(range(atoms), repeat=copies))), [1] * count
    rows = list(combinations_with_replacement(range(atoms), copies))
    repeats = (math.prod(map(math.factorial, Counter(row).values())) for row in rows)
    return np.array(rows), [math.factorial(copies) // each for each in repeats]


def _mean_over_atoms(node: Node, frame: Frame) -> Any:
    body, values, chances, *count = node.args
    copies = frame.size(count[0]) if count else 1
    rows, orders = _outcomes(frame(values).shape[-1], copies, node.value)
    if frame.volume * rows.size > _MOST_NUMBERS:
        raise TooLarge
    drawn = np.moveaxis(frame(values)[..., rows], -2, 0)
    inner = frame.along(node.binds, drawn if count else drawn[..., 0], rank=len(count))
    weights = frame(chances)[..., rows].prod(axis=-1) * frame.numbers.array(
        np.array(orders, object)
    )
    weights = np.moveaxis(_padded(weights, frame.depth + 1), -1, 0)
    return (inner.spread(body, len(rows)) * weights[(..., *(None,) * body.rank)]).sum(axis=0)


def _of_array(node: Node, frame: Frame) -> Any:
    first, *others = map(frame, node.args)
    if node.value in ("total", "largest"):
        first = first.reshape(*first.shape[: first.ndim - node.args[0].rank], -1)
    if node.value in ("matrix_power", "tensor_power"):
        others = [frame.size(node.args[1])]
    match node.value:
        case "total":
            return first.sum(axis=-1)
        case "diagonal":
            return np.diagonal(first, axis1=-2, axis2=-1)
        case "diag":
            return first[..., None] * frame.numbers.array(np.eye(first.shape[-1], dtype=int))
        case "tensor_power":
            if frame.volume * frame.size(node.shape[0]) > _MOST_NUMBERS:
                raise TooLarge
            return reduce(_outer, [first] * others[0], frame.numbers.array(np.ones(1, int)))
    return frame.numbers.of_array(node.value, first, *others)


def _outer(left: Any, right: Any) -> Any:
    found = left[..., :, None] * right[..., None, :]
    return found.reshape(*found.shape[:-2], -1)


def _named(node: Node, frame: Frame) -> Any:
    return frame.values[node.value] if node.value in frame.values else frame.parent(node)  # type: ignore[misc]


def _entrywise(node: Node, frame: Frame) -> Any:
    return frame.numbers.operate(node.value or node.op, *_operands(node, frame))


_OPERATIONS: dict[str, Callable[[Node, Frame], Any]] = {
    "number": lambda node, frame: frame.numbers.array(Fraction(node.value)),
    "constant": lambda node, frame: frame.numbers.constant(node.value),
    "name": _named,
    "shown": lambda node, frame: frame(node.args[0]),
    "add": lambda node, frame: operator.add(*_operands(node, frame)),
    "sub": lambda node, frame: operator.sub(*_operands(node, frame)),
    "neg": lambda node, frame: -frame(node.args[0]),
    "mul": _product,
    **dict.fromkeys(("div", "pow", "function", "compare"), _entrywise),
    "matmul": _matrix_product,
    "transpose": _transpose,
    "entry": _entry,
    "list": _list,
    "ones": lambda node, frame: frame.numbers.array(np.ones(frame.size(node.args[0]), int)),
    "array": _of_array,
    **dict.fromkeys(REDUCTIONS, _reduction),
    "term": _term,
    "atoms": _mean_over_atoms,
    **dict.fromkeys(
        ("integral", "series", "counts", "chance"),
        lambda node, frame: frame.numbers.limit(node, frame),
    ),
}
