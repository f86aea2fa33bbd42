"""The values of a variable at which a formula may jump or bend. Some of them may be spurious."""

from collections.abc import Callable

from greedybounds.bounds.notation.tree import (
    ONE,
    ZERO,
    Node,
    degree,
    function,
    substituted,
    walk,
)

_INVERSES: dict[str, Callable[[Node], list[Node]]] = {
    "exp": lambda target: [function("log", target)],
    "log": lambda target: [function("exp", target)],
    "sqrt": lambda target: [target**2],
    "abs": lambda target: [target, -target],
    "cosh": lambda target: [function("arcosh", target), -function("arcosh", target)],
}


class Unsolved(Exception):
    """An equation has no solution of a form that is known here."""


def jumps(event: Node, y: str) -> list[Node]:
    """Between two of these, the event holds throughout, or nowhere."""
    event = event.meaning
    if y not in event.names:
        return []
    if event.op == "compare":
        return _solutions(event.args[0] - event.args[1], ZERO, y)
    return list(dict.fromkeys(cut for part in event.args for cut in jumps(part, y)))


def bends(body: Node, y: str) -> list[Node]:
    """These only help a quadrature, so one that cannot be found is left out."""
    found: list[Node] = []
    for node in walk(body):
        is_a_bend = node.op == "function" and node.value in ("abs", "max", "min")
        if (is_a_bend or node.op == "compare") and y in node.names and node.names <= body.names:
            try:
                gap = node.args[0] - node.args[1] if node.args[1:] else node.args[0]
                found += [] if gap.shape else _solutions(gap, ZERO, y)
            except Unsolved:
                continue
    return list(dict.fromkeys(found))


def _solutions(node: Node, target: Node, y: str) -> list[Node]:
    """Undo one operation at a time, while only one operand depends on y."""
    node = node.meaning
    if node.op == "name":
        return [target]
    moving = [at for at, part in enumerate(node.args) if y in part.names]
    if node.op == "function" and node.value in ("max", "min"):
        return [each for at in moving for each in _solutions(node.args[at], target, y)]
    if len(moving) == 1 and (targets := _undone(node, moving[0], target)):
        return [each for goal in targets for each in _solutions(node.args[moving[0]], goal, y)]
    left, middle, right = (substituted(node, {y: x}) - target for x in (-ONE, ZERO, ONE))
    if degree(node, {y}) == 1:
        return [middle / (middle - right)]
    if degree(node, {y}) != 2:
        raise Unsolved
    a, b = (left + right) / 2 - middle, (right - left) / 2
    root = function("sqrt", b**2 - a * middle * 4)
    return [(root - b) / (a * 2), (-root - b) / (a * 2), -middle / b]


def _undone(node: Node, at: int, target: Node) -> list[Node]:
    """Return the values of one operand at which the node meets the target, or has a pole."""
    if any(part.shape for part in node.args):
        return []
    other = node.args[at - 1]
    match node.op, at:
        case "neg", _:
            return [-target]
        case "add", _:
            return [target - other]
        case "sub", _:
            return [other - target] if at else [target + other]
        case "mul", _:
            return [target / other]
        case "div", _:
            return [other / target, ZERO] if at else [target * other]
        case "pow", 0:
            root = function("abs", target) ** (ONE / other)
            return [root, -root, ZERO]
        case "pow", 1 if other.op in ("number", "constant"):  # a negative base would alternate
            return [function("log", target) / function("log", other)]
        case "function", _ if node.value in _INVERSES:
            return _INVERSES[node.value](target)
    return []
