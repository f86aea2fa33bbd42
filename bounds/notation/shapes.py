"""From what the parser gives to the typed tree. Names are looked up, and shapes are checked."""

import ast
import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import pairwise

from greedybounds.bounds.notation import algebra, chance, cuts, sequences
from greedybounds.bounds.notation.errors import Misread, ambiguous, closest, placed, reading
from greedybounds.bounds.notation.printing import call_templates
from greedybounds.bounds.notation.ranges import (
    SIGNS,
    Range,
    Use,
    free_indices,
    range_of,
    read_limits,
    require_whole_indices,
)
from greedybounds.bounds.notation.scope import Definition, Scope
from greedybounds.bounds.notation.spellings import name_in_tex
from greedybounds.bounds.notation.syntax import (
    ORDER,
    Named,
    is_unknown_constant,
    items_of,
    names_in,
    place_of,
    text_of,
)
from greedybounds.bounds.notation.tree import (
    INFINITY,
    PI,
    ZERO,
    E,
    Node,
    compare,
    function,
    name,
    number,
    reduction,
    shown,
)

Bound = Mapping[str, Node]  # the indices and parameters that are in force
_MOST_NODES = 5000  # with every definition written out
_MOST_LEVELS = 20
_SYMBOLS = {
    "sum": ("∑", r"\sum"),
    "prod": ("∏", r"\prod"),
    "max": ("max", r"\max"),
    "min": ("min", r"\min"),
}
_MOMENTS = {"E": ("𝔼", r"\mathbb{E}"), "P": ("ℙ", r"\mathbb{P}"), "Var": ("Var", r"\mathrm{Var}")}


class Shaper:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.unknown: set[str] = set()  # the unknown constants that have been met
        self._level, self._steps = 0, 0
        self._uses: dict[str, list[Use]] = defaultdict(list)

    def typed(self, tree: ast.expr, bound: Bound) -> Node:
        self._steps += 1
        try:
            found = self._typed(tree, bound)
        except Misread as error:
            error.at = place_of(tree) if error.at is None else error.at
            raise
        if found.count > _MOST_NODES or self._steps > 4 * _MOST_NODES:
            raise Misread("it is too large, with its definitions written out")
        return found

    def _typed(self, tree: ast.expr, bound: Bound) -> Node:
        match tree:
            case ast.Constant(Named() as constant):
                return bound.get(repr(constant)) or (PI if repr(constant) == "pi" else E)
            case ast.Constant(int() | float() as value) if abs(value) < 1e300:
                return number(Fraction(repr(value)))
            case ast.Name(word):
                return self._name(word, bound)
            case ast.UnaryOp(ast.USub() | ast.UAdd() as op, operand):
                inner = self.typed(operand, bound)
                return -inner if isinstance(op, ast.USub) else inner
            case ast.BinOp(left, ast.Pow(), right):
                return self._power(self.typed(left, bound), right, bound)
            case ast.BinOp(left, op, right):
                pair = self.typed(left, bound), self.typed(right, bound)
                if isinstance(op, ast.Add | ast.Sub):
                    return algebra.combined("add" if isinstance(op, ast.Add) else "sub", *pair)
                return (
                    algebra.multiply(*pair) if isinstance(op, ast.Mult) else algebra.divide(*pair)
                )
            case ast.Subscript(base, index):
                return self._entry(base, index, bound)
            case ast.Call(ast.Name(called), parts):
                return self._call(called, parts, bound)
        raise Misread(f"{text_of(tree)[:40]} cannot stand where a value is needed")

    def is_taken(self, bound: Bound) -> Callable[[str], bool]:
        return lambda word: word in bound or word in self.scope.words.kinds

    @contextmanager
    def deeper(self) -> Iterator[int]:
        """Indices carry their level in their names, so that a definition cannot capture one."""
        self._level += 1
        try:
            if self._level > _MOST_LEVELS:
                raise Misread("it is nested too deeply, or a definition uses itself")
            yield self._level
        finally:
            self._level -= 1

    def expanded(self, definition: Definition, values: Sequence[Node]) -> Node:
        with self.deeper(), reading(definition.text, "where"):
            return self.typed(
                definition.body, dict(zip(definition.parameters, values, strict=True))
            )

    def _name(self, word: str, bound: Bound) -> Node:
        scope = self.scope
        if word in bound:
            return bound[word]
        stem, *labels = re.split("[-+,_()0-9]+", word)
        for index in labels:
            if index in bound and "·" in str(bound[index].value):
                example = rf"{name_in_tex(stem)} \in \mathbb{{R}}^n"
                raise Misread(f"{word} is not an entry of a vector; declare one, as in {example}")
        if word in scope.variables:
            return scope.variables[word].node
        if word in scope.randoms:
            return name(word, tuple(filter(None, [scope.randoms[word].count])))
        if word in scope.definitions and not scope.definitions[word].parameters:
            return shown(self.expanded(scope.definitions[word], []), word, name_in_tex(word))
        if word in scope.words.kinds:
            raise Misread(f"{word} needs its {'index' if word in scope.sequences else 'arguments'}")
        if word in ("I", "Id", "I_bold"):
            return algebra.identity()
        if is_unknown_constant(word):
            self.unknown.add(word)
            return name(word)
        raise self._undeclared(word)

    def _undeclared(self, word: str) -> Misread:
        close = closest(word, self.scope.words.kinds)
        guess = f", or did you mean {close}?" if close else ""
        example = rf"{name_in_tex(word)} \in \mathbb{{R}}"
        return Misread(f"{word} is not declared; add a clause such as {example} to where{guess}")

    def _power(self, base: Node, exponent: ast.expr, bound: Bound) -> Node:
        if base.shape and text_of(exponent) in ("T", "-T"):
            if base.rank == 2 and base.shape[0] == base.shape[1] and self.is_taken(bound)("T"):
                raise ambiguous(r"a transpose, ^\top", "a power, ^{1 T}")
            found = algebra.transpose(base)
            return algebra.power(found, number(-1)) if "-" in text_of(exponent) else found
        return algebra.power(base, self.typed(exponent, bound))

    def _entry(self, base: ast.expr, index: ast.expr, bound: Bound) -> Node:
        if isinstance(base, ast.Name) and base.id in self.scope.sequences and base.id not in bound:
            place = self.typed(index, bound)
            found = sequences.term(self, base.id, place)
            return shown(found, f"{base.id}_{{#0}}", f"{name_in_tex(base.id)}_{{#0}}", place)
        array = found = self.typed(base, bound)
        places = [self.typed(each, bound) for each in _indices(index, array.rank)]
        for place in places:
            if found.shape and (use := _offset_of(place)):
                self._uses[use[0]].append(
                    Use(found.shape[-1 if found.shape[0] == number(1) else 0], use[1])
                )
            found = algebra.entry(found, place)
        labels = ", ".join(f"#{at + 1}" for at in range(len(places)))
        return shown(found, f"!0_{{{labels}}}", f"{{!0}}_{{{labels}}}", array, *places)

    def _call(self, called: str, parts: list[ast.expr], bound: Bound) -> Node:
        match called, parts:
            case "apply", [ast.Name(word), *arguments]:
                return self._applied(word, [self.typed(each, bound) for each in arguments])
            case "sum_over" | "prod_over" | "max_over" | "min_over", [body, limits, *top]:
                return self._over(called.removesuffix("_over"), body, limits, top, bound)
            case "integral", [body, ast.Name(word), low, high]:
                return self._integral(
                    body, word, [self.typed(end, bound) for end in (low, high)], bound
                )
            case "E" | "P" | "Var", [body, *given] if len(given) < 2:
                return self._moment(called, body, given, bound)
            case "only_over", [ast.Call(ast.Name(kind), [body, *given]), *over] if len(given) < 2:
                return self._moment(kind, body, given, bound, names_in(ast.Tuple(over)))
            case "indicator", [event]:
                inner = self.event(event, bound)
                return shown(inner, "𝟙[#0]", r"\mathbf{1}\left[#0\right]", inner)
            case "norm", [inner_tree, ast.Constant(str(label))] if label not in bound:
                return algebra.norm(self.typed(inner_tree, bound), label)
            case "norm", [inner_tree, ast.Constant(str(label))]:
                return algebra.norm(self.typed(inner_tree, bound), bound[label])
            case "norm", [inner_tree, ast.Call(ast.Name("schatten"), [order])]:
                return algebra.schatten_norm(
                    self.typed(inner_tree, bound), self.typed(order, bound)
                )
        return self._of_values(called, [self.typed(each, bound) for each in parts])

    def _of_values(self, called: str, values: list[Node]) -> Node:
        match called, values:
            case "infinity", []:
                return INFINITY
            case "norm", [inner, *order]:
                return algebra.norm(inner, order[0] if order else None)
            case "identity" | "ones", [] | [_]:
                return (algebra.identity if called == "identity" else algebra.ones)(*values)
            case "transpose", [inner]:
                return algebra.transpose(inner)
            case "inner" | "dot" | "tensor_power", [left, right]:
                return getattr(algebra, called)(left, right)  # type: ignore[no-any-return]
            case "entrywise", [left, right]:
                return shown(
                    algebra.combined("mul", left, right), "(!0 ⊙ !1)", r"(!0 \odot !1)", left, right
                )
            case "eigenvalue" | "singular_value", [matrix, rank]:
                letter = "lambda" if called == "eigenvalue" else "sigma"
                self.scope.remark(f"{letter}_1 is the largest {called.replace('_', ' ')}")
                if use := _offset_of(rank):
                    self._uses[use[0]].append(Use(algebra.count_of(called, matrix), use[1]))
                found = getattr(algebra, called)(matrix, rank)
                return shown(
                    found, f"{letter}_{{#1}}(#0)", rf"\{letter}_{{#1}}\left(#0\right)", matrix, rank
                )
            case "Cov", [left, right]:
                product = algebra.multiply(
                    self._centred(left), algebra.transpose(self._centred(right))
                )
                return shown(self._mean(product), *call_templates("Cov", 2), left, right)
            case _, [inner] if re.fullmatch(ORDER, called):
                self.unknown.add(called)
                found = name(called) * algebra.require_number(inner, f"what {called} holds")
                return shown(found, *call_templates(called, 1), inner)
        if algebra.is_a_function(called):
            return algebra.applied(called, values)
        remedy = (
            f"define it in where, as in {name_in_tex(called)}(u) := u^2, or declare it as a number"
        )
        raise Misread(f"{called} is not declared, or has the wrong arguments; {remedy}")

    def _applied(self, word: str, values: list[Node]) -> Node:
        definition = self.scope.definitions[word]
        if len(values) != len(definition.parameters):
            raise Misread(
                f"{word} takes {len(definition.parameters)} arguments, and not {len(values)}"
            )
        return shown(self.expanded(definition, values), *call_templates(word, len(values)), *values)

    def event(self, tree: ast.expr, bound: Bound) -> Node:
        """Return 1 where a condition on numbers holds, and else 0."""
        match tree:
            case ast.BoolOp(values=trees) | ast.Tuple(elts=trees):
                is_either = isinstance(getattr(tree, "op", None), ast.Or)
                return _joined("or" if is_either else "and", [self.event(t, bound) for t in trees])
            case ast.UnaryOp(ast.Not(), operand):
                inner = self.event(operand, bound)
                return shown(compare(inner, "=", 0), "not (#0)", r"\neg(#0)", inner)
            case ast.Compare(
                left, [ast.In()], [ast.Call(_, [ast.Call(ast.Name("interval"), ends), _])]
            ):
                low, high, kinds = ends
                signs: list[ast.cmpop] = [
                    ast.LtE() if each in text_of(kinds) else ast.Lt() for each in "[]"
                ]
                return self.event(ast.Compare(low, signs, [left, high]), bound)
            case ast.Compare(left, ops, others) if not any(isinstance(op, ast.In) for op in ops):
                sides = [
                    algebra.require_number(self.typed(each, bound), "a side of an event")
                    for each in (left, *others)
                ]
                links = zip(pairwise(sides), ops, strict=True)
                return _joined("and", [compare(a, SIGNS[type(op)], b) for (a, b), op in links])
        raise Misread(f"{text_of(tree)[:40]} is no condition, such as X >= t", place_of(tree))

    def ranged(
        self,
        limits: ast.expr,
        top: ast.expr | None,
        bodies: Sequence[ast.expr],
        bound: Bound,
        may_shift: bool = False,
    ) -> tuple[list[Node], list[Range]]:
        """Return the bodies, and the range of each of their indices, the outermost first."""
        words, relations = read_limits(limits, top, self.is_taken(bound))
        if not words:
            words = free_indices(ast.Tuple(list(bodies)), self.is_taken(bound))
        if not words or (words[1:] and not (items_of(limits) or may_shift)):
            raise Misread("nothing shows which index this runs over; write it, as in _{i=1}^n")
        with self.deeper() as level:
            indices = [name(f"{word}·{level}", is_whole=True) for word in words]
            inner = {**bound, **dict(zip(words, indices, strict=True))}
            self._uses |= {index.value: [] for index in indices}
            found = [self.typed(body, inner) for body in bodies]
            typed = [(self.typed(a, inner), sign, self.typed(b, inner)) for a, sign, b in relations]
        spans = []
        for at, index in enumerate(indices):
            later = [each.value for each in indices[at + 1 :]]
            spans.append(range_of(index, later, typed, self._uses[index.value], may_shift))
        return found, spans

    def _over(
        self, kind: str, body: ast.expr, limits: ast.expr, top: list[ast.expr], bound: Bound
    ) -> Node:
        if kind in ("max", "min"):
            require_whole_indices(body, limits, self.is_taken(bound))
        [found], spans = self.ranged(limits, next(iter(top), None), [body], bound)
        if kind != "sum":
            algebra.require_number(found, f"each term of a {kind}")
        for index, low, high, filters in reversed(spans):
            meaning = reduction(kind, index, found, low, high, *filters)
            if high == INFINITY:
                if kind != "sum" or filters or found.shape:
                    raise Misread("only a plain sum of numbers can run to infinity")
                meaning = Node("series", (found, low), binds=index.value)
            below = ", ".join(["#1 = #2", *(f"#{4 + at}" for at in range(len(filters)))])
            plain, tex = (f"{symbol}_{{{below}}}^{{#3}} !0" for symbol in _SYMBOLS[kind])
            found = shown(meaning, plain, tex, found, index, low, high, *filters)
        return found

    def _integral(self, body: ast.expr, word: str, ends: list[Node], bound: Bound) -> Node:
        with self.deeper() as level:
            variable = name(f"{word}·{level}")
            inner = self.typed(body, {**bound, word: variable})
        for part in (inner, *ends):
            algebra.require_number(part, "each part of an integral")
        if ends[0] == INFINITY or ends[1] == -INFINITY:
            raise Misread("an infinite integral must run from its lower limit up")
        edges = [ZERO, *cuts.bends(inner, variable.value)]
        found = Node("integral", (inner, *ends, *edges), binds=variable.value)
        return shown(
            found, "∫_{#1}^{#2} !0 d #3", r"\int_{#1}^{#2} !0 \, d#3", inner, *ends, variable
        )

    def _mean(self, body: Node, only: Collection[str] = ()) -> Node:
        randoms = {key: each for key, each in self.scope.randoms.items() if key in only or not only}
        with self.deeper() as level:
            return chance.mean(body, randoms, 100 * level)

    def _centred(self, body: Node, only: Collection[str] = ()) -> Node:
        with self.deeper():
            return body - self._mean(body, only)

    def _moment(
        self,
        called: str,
        tree: ast.expr,
        given: list[ast.expr],
        bound: Bound,
        over: Collection[str] = (),
    ) -> Node:
        """If its subscript names some random variables, the others are held fixed."""
        only = sorted(self.scope.randoms.keys() & set(over))
        with self.deeper():
            body = self.event(tree, bound) if called == "P" else self.typed(tree, bound)
            events = [self.event(each, bound) for each in given]
        if body.names.isdisjoint(self.scope.randoms):
            raise Misread(rf"nothing under {called} is random; declare a law, as in X \sim N(0, 1)")
        if called == "Var" and (given or body.shape):
            raise Misread("a variance must be that of a number, with no condition")
        with placed(place_of(tree)):
            inner = self._centred(body, only) ** 2 if called == "Var" else body
            for event in events:
                inner = function("min", inner, event) if called == "P" else inner * event
            found = self._mean(inner, only)
            for event in events:
                found /= self._mean(event, only)
        plain, tex = _MOMENTS[called]
        if only:
            plain, tex = (
                f"{plain}_{{{', '.join(only)}}}",
                f"{tex}_{{{', '.join(map(name_in_tex, only))}}}",
            )
        inside = ("#0 ∣ #1", r"#0 \mid #1") if given else ("#0", "#0")
        return shown(
            found, f"{plain}[{inside[0]}]", rf"{tex}\left[{inside[1]}\right]", body, *events
        )


def _indices(index: ast.expr, rank: int) -> list[ast.expr]:
    """A matrix may have two indices with no comma, as in A_{ij} and A_{12}."""
    match index:
        case ast.BinOp(
            ast.Name() | ast.Constant() as row, ast.Mult(), ast.Name() | ast.Constant() as column
        ) if rank == 2:
            return [row, column]
        case ast.Constant(int(digits)) if rank == 2 and 10 < digits < 100 and digits % 10:
            return [ast.Constant(digit) for digit in divmod(digits, 10)]
    return items_of(index)


def _offset_of(place: Node) -> tuple[str, int] | None:
    """Return the index and the number that is added to it, if that is all there is."""
    if place.op == "name":
        return place.value, 0
    if place.op in ("add", "sub") and [each.op for each in place.args] == ["name", "number"]:
        return place.args[0].value, math.floor(place.args[1].value) * (
            1 if place.op == "add" else -1
        )
    return None


def _joined(word: str, events: list[Node]) -> Node:
    found, *others = events
    for other in others:
        both = function("max" if word == "or" else "min", found, other)
        found = shown(both, f"(#0 {word} #1)", rf"(#0 \ \mathrm{{{word}}} \ #1)", found, other)
    return found
