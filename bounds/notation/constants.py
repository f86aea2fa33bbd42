"""Unknown constants and O(.), brought to one claim: that a ratio is bounded."""

from collections.abc import Collection, Iterator
from functools import reduce
from operator import add

from greedybounds.bounds.notation.errors import Misread
from greedybounds.bounds.notation.floats import constant_value
from greedybounds.bounds.notation.tree import ONE, ZERO, Node, function, substituted

Ratio = tuple[Node, Node, bool]  # its top, its bottom, and whether the constant is a small one


def signed_terms(node: Node, sign: int = 1) -> Iterator[tuple[int, Node]]:
    if node.op in ("add", "sub"):
        yield from signed_terms(node.args[0], sign)
        yield from signed_terms(node.args[1], sign if node.op == "add" else -sign)
    elif node.op == "neg":
        yield from signed_terms(node.args[0], -sign)
    else:
        yield sign, node


def without_constants(small: Node, sign: str, big: Node, unknown: Collection[str]) -> list[Ratio]:
    """Each constant is above 0, and must only scale terms, all of them in the same way."""
    orders = {each.removesuffix("_tilde") for each in unknown if each[0] not in "Cc"}
    terms = list(signed_terms(small - big))
    scaled = [(own, term) for own, term in terms if not term.names.isdisjoint(unknown)]
    rest = [term if own > 0 else -term for own, term in terms if term.names.isdisjoint(unknown)]
    gap = reduce(add, rest) if rest else ZERO
    powers = {(key, power > 0) for _, term in scaled for key, power in _powers(term, unknown)}
    if len({own for own, _ in scaled}) > 1 or len(powers) > len(unknown):
        raise Misread("an unknown constant both raises and lowers the bound; give it a value")
    ones = dict.fromkeys(unknown, ONE)
    size = reduce(add, (substituted(term, ones) for _, term in scaled))
    is_with_the_small_side = scaled[0][0] > 0
    if sign != "=":
        if orders & ({"O"} if is_with_the_small_side and not rest[1:] else set()):
            raise Misread(r"O(.) is an upper bound; for a lower one, write \Omega(.)")
        is_lower = is_with_the_small_side
        if orders == {"Omega"} and not is_lower:
            raise Misread(r"\Omega(.) is a lower bound; for an upper one, write O(.)")
        if orders == {"O"} and is_lower:  # a term O(.) may have either sign
            return [(gap, size, False)]
        return [(size, -gap, True) if is_lower else (gap, size, False)]
    if len(orders) != 1 or len(unknown) > 1:
        raise Misread(
            rf"{min(unknown)} is not declared, and an equality can hold only O, \Omega or \Theta"
        )
    excess = -gap if is_with_the_small_side else gap
    upper, lower = (function("abs", gap), size, False), (size, excess, True)
    return {"O": [upper], "Omega": [lower], "Theta": [upper, lower]}[orders.pop()]


def _powers(node: Node, unknown: Collection[str], power: float = 1) -> Iterator[tuple[str, float]]:
    """Yield the power of each constant in a product."""
    node = node.meaning
    if node.names.isdisjoint(unknown):
        return
    if node.op == "name":
        yield node.value, power
    elif node.op in ("mul", "div"):
        yield from _powers(node.args[0], unknown, power)
        yield from _powers(node.args[1], unknown, power if node.op == "mul" else -power)
    elif node.op == "pow" and not node.args[1].names:
        yield from _powers(node.args[0], unknown, power * constant_value(node.args[1]))
    elif node.op == "function" and node.value == "sqrt":
        yield from _powers(node.args[0], unknown, power / 2)
    elif node.op == "add" or (node.op == "function" and node.value in ("max", "min")):
        if any(part.names.isdisjoint(unknown) for part in node.args):
            raise _needs_a_value(node, unknown)
        for part in node.args:
            yield from _powers(part, unknown, power)
    else:
        raise _needs_a_value(node, unknown)


def _needs_a_value(node: Node, unknown: Collection[str]) -> Misread:
    key = min(node.names & {*unknown})
    return Misread(
        f"{key} is read as an unknown constant, but it does not just scale a term; "
        f"declare it, or give it a value, as in {key if key[0] in 'Cc' else 'C'} := 2"
    )
