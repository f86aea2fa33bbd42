"""A statement: FORMULA <= FORMULA, with >= for a lower bound and ~ for both."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from copy import deepcopy
from typing import Any, Literal

from greedybounds.bounds.language.formula import Formula
from greedybounds.bounds.language.typesetting import tex
from greedybounds.bounds.notation.errors import reading
from greedybounds.bounds.notation.functions import SPELLINGS
from greedybounds.bounds.notation.parser import parse
from greedybounds.bounds.notation.spellings import RELATIONS
from greedybounds.bounds.notation.syntax import (
    ORDER,
    Named,
    binary,
    call,
    is_unknown_constant,
    names_in,
    text_of,
)
from greedybounds.bounds.notation.tokens import Token, split
from greedybounds.bounds.notation.words import OpenVocabulary

CONSTANT = "C"
Sense = Literal["upper", "lower"]
SIGNS = {"upper": 1, "lower": -1}
_SIDES: dict[str, tuple[Sense, ...]] = {"<=": ("upper",), ">=": ("lower",), "~": ("upper", "lower")}
_TEX = {"<=": r"\leq", ">=": r"\geq", "~": r"\asymp"}
_ORDERS = {"O": "<=", "Omega": ">=", "Theta": "~"}
_IMPLIED_ORDERS = {"≲": "O", "≳": "Omega", "≍": "Theta"}
_SAME_AS = {"<": "<=", ">": ">=", "∼": "~", "∈": "=", "≲": "<=", "≳": ">=", "≍": "~"}
_UP_TO_LOGS = " up to log factors"
_ALWAYS = " always"  # marks a step that is about every run, whatever its theorem is about
_ONE = ast.Constant(1)
_FORM = "a statement is NAME <= FORMULA, with >= for a lower bound, ~ for both, or = O(FORMULA)"


class Statement:
    """Its text may be plain, Unicode or LaTeX. ``str`` gives the reading, which can be pasted."""

    def __init__(
        self,
        text: str,
        known: Collection[str] = (),
        letters: Mapping[str, str] | None = None,
        of_means: bool = False,
    ) -> None:
        """``of_means`` says that it is about the means of a random measure."""
        words = OpenVocabulary(known, letters)
        with reading(text, "statement"):
            self.is_always = text.rstrip().endswith(_ALWAYS)
            text = text.rstrip().removesuffix(_ALWAYS).removesuffix(",")
            sides, signs = split(words.unsplit(text.removesuffix(_UP_TO_LOGS)), *RELATIONS)
            if len(signs) != 1:
                raise ValueError(_FORM + (". Put the links of a chain in steps" if signs else ""))
            sign, is_tex = signs[0].text, "\\" in text
            left = _left(words, sides[0], is_tex)
            self.is_one_mean = _mean_in(left) is not None
            means = _WithoutMeans()
            left = _as_a_name(_mean_in(left) or left, words)
            left, tree = map(means.visit, (left, parse(words.split(sides[1], is_tex), words)))
            self.averaged = means.names  # the names whose means a formula is applied to
            if not isinstance(left, ast.Name) and _Constants(left, words.known).are_present:
                raise ValueError("unknown constants belong on the right")
            self.left = Formula(left)
            if self.is_one_mean and isinstance(self.left.tree, ast.Name) and self.averaged:
                self.averaged |= self.left.names
            elif of_means and not (self.is_one_mean or self.is_always):
                self.averaged |= _under_a_variable_root(self.left.tree, words.known)
            if sign in _IMPLIED_ORDERS and not _order(tree):
                tree = call(_IMPLIED_ORDERS[sign], tree)
            constants = _Constants(tree, words.known)
            self.relation = _relation(_SAME_AS.get(sign, sign), constants.orders)
            self.bound = Formula(constants.reduced)
            self._terms = list(map(Formula, constants.terms))
            self.has_constant = CONSTANT in self.bound.names
            self.up_to_logs = constants.hide_logs or text.endswith(_UP_TO_LOGS)
            if self.up_to_logs and not self.has_constant:
                raise ValueError("a bound up to log factors needs C")
        nodes = [*ast.walk(self.left.tree), *ast.walk(tree)]
        numbers = [node.value for node in nodes if isinstance(node, ast.Constant)]
        named = {repr(number) for number in numbers if isinstance(number, Named)}
        self.constants = (constants.names | named) - {CONSTANT}  # such as c, e and pi
        self.quantity, self.sides = self.left.text, _SIDES[self.relation]

    @property
    def takes_means_first(self) -> bool:
        return bool(self.averaged)

    @property
    def is_about_the_mean(self) -> bool:
        return self.is_one_mean or self.takes_means_first

    def __str__(self) -> str:
        return self.with_bound(text_of(self.bound.tree))

    def _shown(self, tree: ast.expr, is_left: bool = False) -> ast.expr:
        """Return a side with its means written out, where they are not the default."""
        if is_left and self.is_one_mean and not isinstance(tree, ast.Name):
            return ast.Subscript(ast.Name("E"), tree)
        return _Averaging(self.averaged).visit(deepcopy(tree))  # type: ignore[no-any-return]

    def latex(self) -> str:
        left, right = self._shown(self.left.tree, is_left=True), self._shown(self.bound.tree)
        text = f"{tex(left)} {_TEX[self.relation]} {tex(right)}"
        if words := self._qualifiers().strip():
            text += r" \quad \mathrm{" + words.replace(" ", r"\ ") + "}"
        return text

    def _qualifiers(self) -> str:
        return (_UP_TO_LOGS if self.up_to_logs else "") + (_ALWAYS if self.is_always else "")

    def require_positive_terms(self, values: Mapping[str, Any]) -> None:
        """One C stands for several constants only where no term of theirs is negative."""
        for term in self._terms:
            if (term.on_arrays(values) < 0).any():
                raise ValueError(
                    f"{term.text} is negative, so one C cannot stand for the constants"
                )

    def with_bound(self, text: str) -> str:
        for name in self.averaged:
            text = re.sub(rf"(?<![\w\[]){re.escape(name)}(?![\w'])", f"E[{name}]", text)
        left = text_of(self._shown(self.left.tree, is_left=True))
        return f"{left} {self.relation} {text}{self._qualifiers()}"

    def led_by(self, factor: str) -> str:
        """Return the statement with this factor in place of its numbers, as 3 / 2 in 3 * n / 2."""

        def without_a_number(base: ast.expr, power: float) -> ast.expr:
            return _ONE if isinstance(base, ast.Constant) else base

        rest = _rebuilt(self.bound.tree, 1.0, without_a_number)
        return self.with_bound(text_of(_led_by(rest, factor)))


class _Averaging(ast.NodeTransformer):
    def __init__(self, names: Collection[str]) -> None:
        self.names = names

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Subscript(ast.Name("E"), node) if node.id in self.names else node


class _WithoutMeans(ast.NodeTransformer):
    """Replaces each E[name] by the name, and notes it."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if (inner := _mean_in(node)) is None:
            return self.generic_visit(node)
        if not isinstance(inner, ast.Name):
            raise ValueError("a mean can stand around one name, or the whole left side")
        self.names.add(inner.id)
        return inner


def _mean_in(tree: ast.expr) -> ast.expr | None:
    match tree:
        case ast.Call(ast.Name("E"), [inner]):
            return inner
    return None


def _under_a_variable_root(tree: ast.expr, known: Collection[str]) -> set[str]:
    """M^(1/p) is a norm of order p: the root of M's mean, and not the mean of its root."""
    match tree:
        case ast.BinOp(ast.Name(name), ast.Pow(), ast.BinOp(ast.Constant(1), ast.Div(), order)):
            if name not in known and names_in(order) and names_in(order) <= {*known}:
                return {name}
    return set()


def _left(words: OpenVocabulary, tokens: list[Token], is_tex: bool) -> ast.expr:
    """One word is the quantity's name, whatever it spells. So is R in R(T), and in E[R]."""
    kinds = "".join("w" if token.kind == "word" else token.text for token in tokens)
    if kinds in ("w", "(w)", "[w]"):
        word = tokens[kinds.index("w")].text
        return ast.Name(words.declared(word) or word)
    if found := re.fullmatch(r"(𝔼|[𝔼w]\[|𝔼\()?(w)(\(w(,w)*\))?[])]?", kinds):
        at = found.start(2)
        tokens = [*tokens[:at], tokens[at]._replace(kind="name"), *tokens[at + 1 :]]
    return parse(words.split(tokens, is_tex), words)


def _as_a_name(tree: ast.expr, words: OpenVocabulary) -> ast.expr:
    """R(T) is the quantity R, if T is a variable."""
    match tree:
        case ast.Call(ast.Name(name), parts) if name not in (*SPELLINGS, "norm", "inner"):
            if all(isinstance(part, ast.Name) and part.id in words.known for part in parts):
                return ast.Name(name)
    return tree


def _relation(sign: str, orders: set[str]) -> str:
    implied = {_ORDERS[order] for order in orders}
    if sign == "=" and len(implied) == 1:
        return implied.pop()
    if sign not in _SIDES:
        raise ValueError(_FORM)
    if implied - {sign, "~"}:
        raise ValueError(f"{sign} does not go with {' and '.join(sorted(orders))}")
    return sign


def _order(node: ast.AST) -> re.Match[str] | None:
    return re.fullmatch(ORDER, text_of(node.func)) if isinstance(node, ast.Call) else None


class _Constants:
    """Brings a bound's unknown constants, and those that O hides, together as one factor C.

    That is the same claim if each constant only scales terms, always the same way, and if
    together they can scale the whole bound.
    """

    def __init__(self, tree: ast.expr, known: set[str]) -> None:
        unknown = names_in(tree) - (known - {CONSTANT})
        self.names = {name for name in unknown if is_unknown_constant(name)}
        orders = list(filter(None, map(_order, ast.walk(tree))))
        self.orders, self.hide_logs = {each[1] for each in orders}, any(o[2] for o in orders)
        self.powers: dict[str, set[float]] = defaultdict(set)
        self.terms: list[ast.expr] = []  # those of sums, which must not be negative
        self.reduced, self.are_present = tree, bool(self.names or orders)
        is_mixed = self.names or not all(each[2] for each in orders)
        if self.hide_logs and is_mixed and not (orders[0][2] and _order(tree)):
            raise ValueError("log factors must be hidden in the whole bound, or in none of it")
        try:
            rest, scales = self._without(tree, 1.0)
            if self.powers and not scales:
                names = " and ".join(sorted(self.names - {CONSTANT}))
                cause = f". {names} is read as an unknown constant; if it is measured, rename it"
                raise ValueError(
                    f"C must multiply the whole bound, as in C * (a + b){cause if names else ''}"
                )
            if any(min(powers) < 0 < max(powers) for powers in self.powers.values()):
                raise ValueError("a constant both raises and lowers the bound; give it a value")
        except ValueError:
            if self.names != {CONSTANT} or orders:
                raise
            self.terms = []  # C * a - C * b is sound, and a domain tests for that by doubling C
            return
        if self.powers == {CONSTANT: {1.0}}:
            self.terms = []
        elif self.powers:
            self.reduced = _led_by(rest, CONSTANT)

    def _without(self, node: ast.expr, power: float) -> tuple[ast.expr, bool]:
        """Return it with every constant at 1, and whether they can scale it as a whole."""
        scales = []

        def take(base: ast.expr, power: float) -> ast.expr:
            match base:
                case ast.Name(name) if name in self.names and power:
                    self.powers[name].add(power)
                    scales.append(True)
                    return _ONE
                case ast.Call(args=[inner]) if _order(base) and power > 0:
                    self.powers[text_of(base)].add(power)
                    scales.append(True)
                    return self._without(inner, power)[0]
                case _ if not (names_in(base) & self.names or any(map(_order, ast.walk(base)))):
                    return base
                case ast.BinOp(left, ast.Add(), right):
                    parts, each = zip(
                        *(self._without(p, power) for p in (left, right)), strict=True
                    )
                    found = binary(parts[0], "+", parts[1])
                case ast.Call(ast.Name("min" | "max" as name), [_, *_]):
                    parts, each = zip(*(self._without(p, power) for p in base.args), strict=True)
                    found = call(name, *parts)
                case _:
                    raise ValueError(
                        f"the unknown constant in {text_of(base)} does not just scale the bound, "
                        "as one in an exponent, a log or a difference does not; give it a value"
                    )
            self.terms += parts
            scales.append(all(each))
            return found

        return _rebuilt(node, power, take), any(scales)


def _rebuilt(node: ast.expr, power: float, take: Callable[[ast.expr, float], ast.expr]) -> ast.expr:
    """Replace each factor of a product of powers by ``take(factor, power)``, and drop the ones."""
    match node:
        case ast.BinOp(left, ast.Mult() | ast.Div() as op, right):
            sign = "*" if isinstance(op, ast.Mult) else "/"
            left = _rebuilt(left, power, take)
            right = _rebuilt(right, power if sign == "*" else -power, take)
            if right is _ONE or (left is _ONE and sign == "*"):
                return left if right is _ONE else right
            return binary(left, sign, right)
        case ast.BinOp(base, ast.Pow(), exponent) if not (
            names_in(exponent) or any(map(_order, ast.walk(exponent)))
        ):
            base = _rebuilt(base, power * Formula(exponent)({}), take)
            return base if base is _ONE else binary(base, "^", exponent)
        case ast.Call(ast.Name("sqrt"), [base]):
            base = _rebuilt(base, power / 2, take)
            return base if base is _ONE else call("sqrt", base)
    return take(node, power)


def _led_by(node: ast.expr, factor: str) -> ast.expr:
    match node:
        case ast.BinOp(left, ast.Mult() | ast.Div() as op, right):
            return ast.BinOp(_led_by(left, factor), op, right)
        case ast.Constant(1):
            return ast.Name(factor)
    return binary(ast.Name(factor), "*", node)
