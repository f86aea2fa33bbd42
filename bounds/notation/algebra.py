"""What each sign and function means for numbers, vectors and matrices, and which shapes clash."""

from collections.abc import Callable, Sequence
from functools import reduce

from greedybounds.bounds.notation.errors import Misread, ambiguous
from greedybounds.bounds.notation.functions import FUNCTIONS
from greedybounds.bounds.notation.printing import call_templates, in_words, plain
from greedybounds.bounds.notation.tree import (
    ANY_SIZE,
    HALF,
    INFINITY,
    ONE,
    ZERO,
    E,
    Node,
    Shape,
    compare,
    entrywise,
    function,
    number,
    of_array,
    shown,
    substituted,
)


def described(node: Node) -> str:
    return f"{plain(node)[:60]} is {in_words(node.shape)}"


def _clash(left: Node, right: Node, remedy: str) -> Misread:
    return Misread(f"the shapes clash: {described(left)}, and {described(right)}; {remedy}")


def require_number(node: Node, role: str) -> Node:
    if node.shape:
        raise Misread(f"{role} must be a number, but {described(node)}")
    return node


def identity(size: Node = ANY_SIZE) -> Node:
    return shown(of_array("diag", (size, size), ones(size)), "I", "I")


def ones(size: Node = ANY_SIZE) -> Node:
    return shown(Node("ones", (size,), shape=(size,)), "𝟙", r"\mathbf{1}")


def _sized(node: Node, size: Node) -> Node:
    return substituted(node, {ANY_SIZE.value: size}) if ANY_SIZE in node.shape else node


def fitted(node: Node, shape: Shape) -> Node:
    """Give this shape to a 0, or to an identity matrix that has no size yet."""
    if node.meaning == ZERO and shape:
        zeros = ones(shape[0]) * 0
        if len(shape) == 2:
            zeros = multiply(zeros, transpose(ones(shape[1])))
        return shown(zeros, "0", "0")
    sizes = [new for old, new in zip(node.shape, shape, strict=False) if old == ANY_SIZE]
    return _sized(node, sizes[0]) if sizes else node


def alike(left: Node, right: Node) -> tuple[Node, Node]:
    left = fitted(left, right.shape)
    right = fitted(right, left.shape)
    if left.shape != right.shape:
        ranks = sorted([left.rank, right.rank])
        remedies = {1: r"multiply the number by \mathbf{1}", 2: "multiply the number by I"}
        remedy = remedies.get(ranks[1], "") if ranks[0] == 0 else ""
        raise _clash(left, right, remedy or "give both the same shape in where")
    return left, right


def _square(matrix: Node, role: str) -> Node:
    if matrix.rank != 2 or matrix.shape[0] != matrix.shape[1]:
        raise Misread(f"{role} needs a square matrix, but {described(matrix)}")
    return matrix


def _is_square(node: Node) -> bool:
    return node.rank == 2 and node.shape[0] == node.shape[1]


def multiply(left: Node, right: Node) -> Node:
    """A vector is a column."""
    if not (left.shape and right.shape):
        return left * right
    inner = left.shape[1] if left.rank == 2 else ONE
    if inner == ANY_SIZE:
        left, inner = _sized(left, right.shape[0]), right.shape[0]
    elif right.shape[0] == ANY_SIZE and left.rank == 2:
        right = _sized(right, inner)
    if inner != right.shape[0] or max(left.rank, right.rank) > 2:
        raise _clash(left, right, r"a transpose, ^\top, may be missing")
    shape = (left.shape[0], *right.shape[1:])
    return Node("matmul", (left, right), shape=() if set(shape) == {ONE} else shape)


def dot(left: Node, right: Node) -> Node:
    return inner(left, right) if left.rank == right.rank == 1 else multiply(left, right)


def divide(left: Node, right: Node) -> Node:
    return left / require_number(right, "a divisor")


def transpose(node: Node) -> Node:
    if node.rank == 0:
        return node
    shape = (ONE, *node.shape) if node.rank == 1 else node.shape[::-1]
    return Node("transpose", (node,), shape=shape[:1] if shape[1] == ONE else shape)


def power(base: Node, exponent: Node) -> Node:
    if base == E:
        return applied("exp", [exponent])
    require_number(exponent, "an exponent")
    if base.rank == 0:
        return base**exponent
    if base.rank == 1:
        raise Misread(rf"{described(base)}, which has no power; write \|x\|^2, x^\top or x_i^2")
    kind = "matrix_power" if exponent.is_whole else "spectral_power"
    found = of_array(kind, base.shape, _square(base, "a power"), exponent)
    return shown(found, "!0^!1", "{!0}^{#1}", base, exponent)


def entry(array: Node, index: Node) -> Node:
    if not array.shape:
        raise Misread(f"{described(array)}, so it has no entries")
    if index.shape or not index.is_whole:
        raise Misread(
            rf"the index {plain(index)} must be a whole number; declare it \in \mathbb{{N}}"
        )
    if array.rank == 2 and array.shape[0] == ONE:
        array = transpose(array)
    return Node("entry", (array, index), shape=array.shape[1:], is_whole=array.is_whole)


def total(node: Node) -> Node:
    return of_array("total", (), node) if node.shape else node


def largest(node: Node) -> Node:
    return of_array("largest", (), node) if node.shape else node


def inner(left: Node, right: Node) -> Node:
    left, right = alike(left, right)
    return shown(total(left * right), "⟨#0, #1⟩", r"\left\langle #0, #1\right\rangle", left, right)


def eigenvalue(matrix: Node, rank: Node) -> Node:
    """They are counted from the largest."""
    return entry(of_array("eigenvalues", matrix.shape[:1], _square(matrix, "an eigenvalue")), rank)


def symmetric_part(matrix: Node) -> Node:
    return (matrix + transpose(_square(matrix, "the order of matrices"))) / 2


def _singular_values(matrix: Node) -> Node:
    if matrix.rank != 2:
        raise Misread(f"singular values need a matrix, but {described(matrix)}")
    count = matrix.shape[0] if _is_square(matrix) else function("min", *matrix.shape)
    return of_array("singular_values", (count,), matrix)


def singular_value(matrix: Node, rank: Node) -> Node:
    return entry(_singular_values(matrix), rank)


def _p_norm(vector: Node, order: Node) -> Node:
    if order == INFINITY:
        return largest(function("abs", vector))
    if order == ZERO:
        return total(compare(vector, "!=", 0))
    if order == number(2):
        return function("sqrt", total(vector**2))
    if order == ONE:
        return total(function("abs", vector))
    return total(function("abs", vector) ** order) ** (ONE / order)


def norm(node: Node, order: Node | str | None) -> Node:
    """With no subscript, it is the Euclidean norm of a vector, or the operator norm of a matrix."""
    is_a_matrix = node.rank == 2 and node.shape[0] != ONE
    if order is None or (order == number(2) and is_a_matrix):
        order = "op" if is_a_matrix else number(2)
    if isinstance(order, str):
        found = _named_norm(node, order)
        return shown(
            found, f"‖#0‖_{{{order}}}", rf"\left\Vert #0\right\Vert_{{{_label(order)}}}", node
        )
    if order.shape:
        if node.rank != 1:
            raise _clash(node, order, "a matrix can weight only the norm of a vector")
        found = function(
            "sqrt", multiply(multiply(transpose(node), _square(order, "a weight")), node)
        )
    elif is_a_matrix:
        text = plain(order)
        raise ambiguous(
            rf"an operator norm, _{{{text} \to {text}}}", r"one of entries, such as _{\max}"
        )
    else:
        found = _p_norm(node, order)
    return shown(found, "‖#0‖_{#1}", r"\left\Vert #0\right\Vert_{#1}", node, order)


def _label(text: str) -> str:
    return r"\mathrm{" + text.replace("→", r"\to ").replace("∞", r"\infty ") + "}"


def schatten_norm(matrix: Node, order: Node) -> Node:
    found = _p_norm(_singular_values(matrix), order)
    return shown(found, "‖#0‖_{S_{#1}}", r"\left\Vert #0\right\Vert_{S_{#1}}", matrix, order)


def _named_norm(node: Node, label: str) -> Node:
    sizes = function("abs", node)
    if label in ("F", "Fro", "fro", "HS"):
        return _p_norm(node, number(2))
    if label in ("op", "2→2"):
        return singular_value(node, ONE)
    if label in ("*", "nuc", "tr"):
        return total(_singular_values(node))
    if label == "max":
        return largest(sizes)
    if label == "TV" and node.rank == 1:
        return total(sizes) / 2
    if label in ("1→1", "∞→∞") and node.rank == 2:
        rows = transpose(sizes) if label == "1→1" else sizes
        return largest(multiply(rows, ones()))
    raise Misread(
        f"the norm {label} is not known; declare {label} in where, or write 1, 2, ∞, F, op or *"
    )


def _diag(node: Node) -> Node:
    if node.rank == 1:
        return of_array("diag", node.shape * 2, node)
    raise (
        ambiguous("a vector", "a diagonal matrix") if node.rank else Misread("diag needs a vector")
    )


def _pair(term: Callable[[Node, Node], Node]) -> Callable[[Node, Node], Node]:
    def divergence(p: Node, q: Node) -> Node:
        if p.rank != 1:
            raise Misread(f"a divergence needs two probability vectors, but {described(p)}")
        return total(term(*alike(p, q)))

    return divergence


def tensor_power(vector: Node, count: Node) -> Node:
    if vector.rank != 1 or not count.is_whole:
        raise Misread("a tensor power needs a vector and a whole number")
    found = of_array("tensor_power", (vector.shape[0] ** count,), vector, count)
    return shown(found, "!0^{⊗ #1}", r"{!0}^{\otimes #1}", vector, count)


# Each function of arrays, with the number of its arguments.
_OF_ARRAYS: dict[str, tuple[int, Callable[..., Node]]] = {
    "tr": (1, lambda a: total(of_array("diagonal", a.shape[:1], _square(a, "a trace")))),
    "det": (1, lambda a: of_array("det", (), _square(a, "a determinant"))),
    "diag": (1, _diag),
    "lambda_max": (1, lambda a: eigenvalue(a, ONE)),
    "lambda_min": (1, lambda a: eigenvalue(a, _square(a, "an eigenvalue").shape[0])),
    "sigma_max": (1, lambda a: singular_value(a, ONE)),
    "sigma_min": (1, lambda a: singular_value(a, _singular_values(a).shape[0])),
    "KL": (2, _pair(lambda p, q: function("relative_entropy", p, q))),
    "TV": (2, _pair(lambda p, q: function("abs", p - q) / 2)),
    "chi2": (2, _pair(lambda p, q: function("chi_square", p, q))),
}
_OF_MATRICES: dict[str, Callable[[Node], Node]] = {
    "exp": lambda a: of_array("matrix_exp", a.shape, a),
    "log": lambda a: of_array("matrix_log", a.shape, a),
    "sqrt": lambda a: of_array("spectral_power", a.shape, a, HALF),
}


def is_a_function(called: str) -> bool:
    return called in FUNCTIONS or called in _OF_ARRAYS


def applied(called: str, parts: Sequence[Node]) -> Node:
    """A function of numbers acts on each entry of a vector."""
    count, meaning = _OF_ARRAYS.get(called) or (FUNCTIONS[called].arguments, None)
    is_an_extreme = called in ("max", "min")
    if is_an_extreme and len(parts) == 1 and parts[0].rank == 1:
        count, meaning = 1, largest if called == "max" else lambda x: -largest(-x)
    elif is_an_extreme and len(parts) > 2:
        count, meaning = len(parts), lambda *each: reduce(lambda *two: applied(called, two), each)
    if len(parts) != count:
        arguments = "1 argument" if count == 1 else f"{count} arguments"
        raise Misread(f"{called} takes {arguments}, and not {len(parts)}")
    if called in _OF_MATRICES and _is_square(parts[0]):
        meaning = _OF_MATRICES[called]
    if meaning is not None:
        return shown(meaning(*parts), *call_templates(called, count), *parts)
    if called == "abs" and parts[0].shape:
        raise Misread(
            rf"{described(parts[0])}, so |.| is ambiguous; write a norm, \det, or entries"
        )
    arrays = [part for part in parts if part.shape]
    if any(array.rank > 1 for array in arrays):
        raise Misread(f"{called} needs numbers or vectors, but {described(arrays[0])}")
    if arrays[1:]:
        alike(*arrays)
    return function(called, *parts)


def combined(op: str, left: Node, right: Node) -> Node:
    """Return a sum, a difference or an entrywise product."""
    return entrywise(op, *alike(left, right))


def count_of(kind: str, matrix: Node) -> Node:
    """Return the number of its eigenvalues or singular values."""
    return (
        _square(matrix, "an eigenvalue").shape[0]
        if kind == "eigenvalue"
        else _singular_values(matrix).shape[0]
    )
