"""Bringing many random variables down to one whose law is known, such as their sum."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from greedybounds.bounds.notation import algebra, laws
from greedybounds.bounds.notation.laws import Law
from greedybounds.bounds.notation.scope import Random
from greedybounds.bounds.notation.tree import (
    ONE,
    REDUCTIONS,
    ZERO,
    Node,
    compare,
    degree,
    function,
    name,
    number,
    reduction,
    rewritten,
    substituted,
    walk,
)

_COPY = name("copy·")  # stands for any one of the copies
_SQUARE = name("square·")
Source = tuple[Node, Law]  # a formula in a new variable, and that variable's law


def entries_used(body: Node, family: str) -> list[Node] | None:
    """Return the entries that it uses, if it uses nothing else, and they are surely distinct."""
    found = []

    def note(node: Node) -> Node | None:
        if node.op == "entry" and node.args[0].value == family and node.names <= body.names:
            found.append(node)
            return ZERO
        return None

    if family in rewritten(body, {family}, note).names:
        return None
    found = list(dict.fromkeys(found))
    return found if len(found) == 1 or all(each.args[1].op == "number" for each in found) else None


def term_of(node: Node, family: str) -> Node | None:
    """If it runs over the copies from the first and treats all alike, return its term in _COPY."""
    if node.op not in REDUCTIONS or node.args[1] != ONE or node.args[3:]:
        return None

    def as_a_copy(part: Node) -> Node | None:
        is_one = part.op == "entry" and [each.value for each in part.args] == [family, node.binds]
        return _COPY if is_one else None

    term = rewritten(node.args[0], {family}, as_a_copy)
    return None if node.binds in term.names else term


def is_exchangeable(body: Node, family: str, count: Node) -> bool:
    """Tell whether the order of the copies surely makes no difference to it."""
    if family not in body.names:
        return True
    if body.op != "stack" and (term := term_of(body, family)) is not None and body.args[2] == count:
        return is_exchangeable(term, family, count)
    if body.op in ("name", "term"):
        return False
    return all(is_exchangeable(part, family, count) for part in body.args)


def as_one_summary(body: Node, family: str, random: Random, new: Node) -> Source | None:
    """Succeed if it depends on the copies only through one sum, sum of squares or extreme."""
    found: dict[tuple[str, Node], Law] = {}

    def summary(node: Node) -> Node | None:
        kind, term, count = _as_a_reduction(node, family, random)
        if term is None or family in term.names or not count.names <= body.names:
            return None
        known = _law_of(kind, term, count, random.law, new)
        if known is None:
            return None
        label, formula, law = known
        found[label, count] = law
        return formula

    rest = rewritten(body, {family}, summary)
    return (rest, *found.values()) if len(found) == 1 and family not in rest.names else None  # type: ignore[return-value]


def _as_a_reduction(node: Node, family: str, random: Random) -> tuple[str, Node | None, Node]:
    if node.op == "array" and node.value in ("total", "largest") and random.count:
        whole = name(family, (random.count,))
        terms = {whole: _COPY, whole**2: _COPY**2, function("abs", whole): function("abs", _COPY)}
        return "sum" if node.value == "total" else "max", terms.get(node.args[0]), random.count
    term = term_of(node, family)
    return node.op, term, ONE if term is None else node.args[2]


def _law_of(
    kind: str, term: Node, count: Node, law: Law, new: Node
) -> tuple[str, Node, Law] | None:
    """Return a label for the summary, the reduction as a formula of it, and its law."""
    deviation = law.normal[1] if law.normal and law.normal[0] == ZERO else None
    if kind == "sum" and law.summed and degree(term, {_COPY.value}) == 1:
        return "sum", _added_up(term, _COPY, count, new), law.summed(count)
    squares = _replaced(term, lambda node: node.op == "pow" and _is_a_square(node), _SQUARE)
    if (
        kind == "sum"
        and deviation
        and _COPY.value not in squares.names
        and degree(squares, {_SQUARE.value}) == 1
    ):
        return (
            "squares",
            _added_up(squares, _SQUARE, count, new),
            laws.gamma(count / 2, deviation**2 * 2),
        )
    if kind not in ("max", "min") or law.atoms:
        return None
    term = term.meaning
    if term == _COPY:
        return kind, new, laws.extreme(law, count, is_largest=kind == "max")
    is_a_size = term.value == "abs" and term.args[0].meaning == _COPY
    if deviation and (is_a_size or squares == _SQUARE):
        sizes = laws.extreme(laws.size_of_a_normal(deviation), count, is_largest=kind == "max")
        return f"{kind} size", new if is_a_size else new**2, sizes
    return None


def _is_a_square(power: Node) -> bool:
    return power.args[0].meaning == _COPY and power.args[1] == number(2)


def _replaced(term: Node, test: Callable[[Node], bool], new: Node) -> Node:
    return rewritten(term, {_COPY.value}, lambda node: new if test(node) else None)


def _added_up(term: Node, unit: Node, count: Node, total: Node) -> Node:
    """The term is affine in the unit, so its sum is so many times its value at the average."""
    return total if term.meaning == unit else substituted(term, {unit.value: total / count}) * count


def as_one_normal(body: Node, randoms: Mapping[str, Random], new: Node) -> Source | None:
    """Succeed if it depends on these normal variables only through one affine form."""
    forms = set()

    def form(node: Node) -> Node | None:
        if node.shape or not node.names <= body.names or degree(node, randoms) != 1:
            return None
        forms.add(node)
        return new

    rest = rewritten(body, randoms, form)
    if len(forms) != 1 or not rest.names.isdisjoint(randoms):
        return None
    [affine] = forms
    means = {
        key: _filled(each, each.law.normal[0]) for key, each in randoms.items() if each.law.normal
    }
    mean, variance = substituted(affine, means), ZERO
    for key, random in randoms.items():
        assert random.law.normal is not None
        index, other = name(f"j·{new.value}", is_whole=True), name(f"k·{new.value}", is_whole=True)
        step = random.law.normal[1]
        if random.count:
            step = reduction("stack", other, compare(other, "=", index) * step, ONE, random.count)
        square = (substituted(affine, means | {key: means[key] + step}) - mean) ** 2
        variance += reduction("sum", index, square, ONE, random.count) if random.count else square
    return rest, replace(laws.normal(mean, variance), requires=())


def _filled(random: Random, value: Node) -> Node:
    return algebra.ones(random.count) * value if random.count else value


def has_a_recurrence(body: Node, family: str) -> bool:
    return any(node.op == "term" and family in node.names for node in walk(body))
