"""Formulas and conditions. They are parsed into a tree and walked, and never executed."""

import ast
import math
import operator
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from greedybounds.bounds.exact import library, real
from greedybounds.bounds.notation.errors import Misread, reading, unknown_name
from greedybounds.bounds.notation.functions import BASIC, SPELLINGS
from greedybounds.bounds.notation.parser import parse
from greedybounds.bounds.notation.syntax import Named, binary, names_in, place_of, text_of
from greedybounds.bounds.notation.words import OpenVocabulary
from greedybounds.bounds.statistics.rates import Rate

Evaluator = Callable[[ast.expr, Mapping[str, Any]], Any]
_NEED_NO_MEASURE = ("norm", "inner", "integral", "indicator", "transpose", "infinity")
_MOST_POWER = 1000  # for all the constant exponents around one symbol, multiplied
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
LEAST_FLOAT = math.ulp(0.0)
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "sqrt": math.sqrt,
    "log": math.log,
    "log2": math.log2,
    "exp": math.exp,
    "min": min,
    "max": max,
    "abs": math.fabs,
    "ceil": lambda value: float(math.ceil(value)),
    "floor": lambda value: float(math.floor(value)),
}
_ON_ARRAYS: dict[str, Any] = {name: getattr(np, name) for name in BASIC} | {
    "min": lambda *parts: reduce(np.minimum, parts),
    "max": lambda *parts: reduce(np.maximum, parts),
}


class Formula:
    """Arithmetic on numbers and variables, from a tree or from plain, Unicode or LaTeX text."""

    def __init__(
        self,
        text: str | ast.expr,
        known: Collection[str] = (),
        letters: Mapping[str, str] | None = None,
    ) -> None:
        if isinstance(text, ast.expr):
            self.text, self.tree = text_of(text), text
        else:
            with reading(text, "formula"):
                words = OpenVocabulary(known, letters)
                self.text, self.tree = text.strip(), parse(words.tokens(text), words)
        self._check(self.tree)
        self.names = names_in(self.tree)

    def _check(self, node: ast.expr) -> None:
        _check_arithmetic(node)

    def require_known(self, known: Collection[str]) -> None:
        if unknown := self.names - set(known):
            raise unknown_name("variable", min(unknown), known)

    def __call__(self, values: Mapping[str, Any]) -> Any:
        """Return the value, or raise ValueError where there is none."""
        try:
            return self._value(self.tree, values, _real)
        except OverflowError:
            raise ValueError(f"{self.text} is too large to compute") from None
        except (ArithmeticError, TypeError, ValueError):
            raise ValueError(f"{self.text} is undefined") from None

    def _value(self, node: ast.expr, values: Mapping[str, Any], number: Evaluator) -> Any:
        return number(node, values)

    def exactly(self, values: Mapping[str, Any]) -> Any:
        """Return the value in exact arithmetic, from exact values."""
        return self._value(self.tree, values, _exact)

    def on_arrays(self, values: Mapping[str, Any]) -> Any:
        """Return the value entry by entry, with NaN where there is none."""
        with np.errstate(all="ignore"):
            return _on_arrays(self.tree, values)

    def past_floating_point(self, values: Mapping[str, Any]) -> float | None:
        """Return a stand-in for a value that floating point cannot hold, or None if it can.

        That is the least float for one that is too small and not truly 0. It is infinity if the
        value, or a part of it, is too large.
        """
        lost: set[str] = set()
        try:
            with np.errstate(all="call", call=lambda kind, _: lost.add(kind)):
                value = float(_on_arrays(self.tree, values))
        except (ArithmeticError, TypeError, ValueError):
            return None
        if 0 <= value < sys.float_info.min and lost and lost <= {"underflow", "overflow"}:
            return LEAST_FLOAT
        return math.inf if "overflow" in lost else None

    def factors(self) -> dict[str, float]:
        """Return it as a product of powers, by the text of each base. Numbers are left out."""
        powers: dict[str, float] = defaultdict(float)
        for base, power in _factors(self.tree, 1.0):
            powers[ast.unparse(base)] += power if names_in(base) else 0
        return {base: power for base, power in powers.items() if power}

    def terms(self) -> list["Formula"]:
        """Return what it is the sum of."""
        match self.tree:
            case ast.BinOp(left, ast.Add(), right):
                return [*Formula(left).terms(), *Formula(right).terms()]
        return [self]

    def numeric_factor(self) -> float:
        """Return the product of the factors that are plain numbers: 1.5 for 3 * n / 2."""
        factors = _factors(self.tree, 1.0)
        return math.prod(_constant(b) ** power for b, power in factors if type(b) is ast.Constant)

    def rate(self, name: str, direction: int) -> Rate:
        """Return how it grows as one variable grows (1) or shrinks (-1), with the others fixed."""
        return _rate(self.tree, name, direction)


class Condition(Formula):
    """Comparisons of formulas or of quoted words, joined by ``and``, ``or``, ``not`` or commas."""

    def gaps(self) -> Iterator[Formula]:
        """Yield formulas whose signs change at the edges of what it allows, or in its middle."""
        for node in ast.walk(self.tree):
            match node:
                case ast.Compare(first, _, others):
                    for left, right in pairwise([first, *others]):
                        with suppress(ValueError):  # words have no difference
                            yield Formula(binary(left, "-", right))
                case ast.Call(ast.Name("abs"), [inner]):
                    yield Formula(inner)

    def _check(self, node: ast.expr) -> None:
        match node:
            case ast.BoolOp(values=parts) | ast.Tuple(elts=parts):
                for part in parts:
                    self._check(part)
            case ast.UnaryOp(ast.Not(), operand):
                self._check(operand)
            case ast.Compare(left, ops, others) if all(type(op) in _COMPARISONS for op in ops):
                for side in (left, *others):
                    if not (isinstance(side, ast.Constant) and isinstance(side.value, str)):
                        _check_arithmetic(side)
            case _:
                raise ValueError(f"{self.text!r} is not a condition, such as n >= 2 * p")

    def _value(self, node: ast.expr, values: Mapping[str, Any], number: Evaluator) -> Any:
        match node:
            case ast.BoolOp(ast.Or(), parts):
                return any(self._value(part, values, number) for part in parts)
            case ast.BoolOp(values=parts) | ast.Tuple(elts=parts):
                return all(self._value(part, values, number) for part in parts)
            case ast.UnaryOp(ast.Not(), operand):
                return not self._value(operand, values, number)
            case ast.Compare(left, ops, others):
                pairs = pairwise(self._value(side, values, number) for side in (left, *others))
                return all(_COMPARISONS[type(op)](*two) for op, two in zip(ops, pairs, strict=True))
            case ast.Constant(str(word)):
                return word
            case ast.Name(name) if isinstance(word := values[name], str):
                return word
        return number(node, values)


def _factors(node: ast.expr, power: float) -> Iterator[tuple[ast.expr, float]]:
    match node:
        case ast.BinOp(left, ast.Mult() | ast.Div() as op, right):
            yield from _factors(left, power)
            yield from _factors(right, power if isinstance(op, ast.Mult) else -power)
        case ast.BinOp(base, ast.Pow(), exponent) if not names_in(exponent):
            yield from _factors(base, power * _constant(exponent))
        case ast.Call(ast.Name("sqrt"), [base]):
            yield from _factors(base, power / 2)
        case _:
            yield node, power


def _rate(node: ast.expr, name: str, direction: int) -> Rate:
    """Only powers and logs count. Anything else, such as an exponential, is taken as constant."""
    found = np.zeros(2)
    for base, power in _factors(node, 1.0):
        match base:
            case ast.Name() if base.id == name:
                found[0] += power * direction
            case ast.BinOp(left, ast.Add() | ast.Sub(), right):
                found += power * np.array(max(_rate(n, name, direction) for n in (left, right)))
            case ast.Call(ast.Name("log" | "log2"), [inner]):
                if _rate(inner, name, direction).power:
                    found[1] += power
            case ast.Call(ast.Name("abs" | "ceil" | "floor" as function), [inner]):
                rate = _rate(inner, name, direction)
                found += power * np.array(rate if function == "abs" else max(rate, Rate(0, 0)))
            case ast.Call(ast.Name("min" | "max" as extreme), parts):
                rates = sorted(_rate(part, name, direction) for part in parts)
                found += power * np.array(rates[0 if extreme == "min" else -1])
    return Rate(*found.tolist())


def _check_arithmetic(node: ast.expr, power: float = 1.0) -> None:
    parts: list[ast.expr]
    match node:
        case ast.Constant(value) if isinstance(value, int | float):
            parts = []
        case ast.Name():
            parts = []
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            parts = [operand]
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            parts = [left, right]
        case ast.Call(ast.Name(name), parts, []):
            if name not in _FUNCTIONS:
                raise _no_such_function(name, node)
            if len(parts) < 2 if name in ("min", "max") else len(parts) != 1:
                raise ValueError(f"{ast.unparse(node)} has the wrong number of arguments")
        case _:
            raise ValueError(f"{ast.unparse(node)[:60]} cannot stand in a formula")
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
        _check_arithmetic(node.right)
        power *= 1.0 if names_in(node.right) else max(1.0, abs(_constant(node.right)))
        parts = [node.left]
    for part in parts:
        _check_arithmetic(part, power if power <= _MOST_POWER else 1.0)
    if power > _MOST_POWER or not (names_in(node) or math.isfinite(_constant(node))):
        raise ValueError(f"{ast.unparse(node)[:60]} is too large")


def _no_such_function(name: str, node: ast.expr) -> ValueError:
    if name in SPELLINGS or name.endswith("_over") or name in _NEED_NO_MEASURE:
        shown = name.replace("_over", " over an index")
        remedy = "let the measure return its value, or state the theorem with no measure"
        return Misread(
            f"{shown} cannot stand in a formula beside a measure; {remedy}", place_of(node)
        )
    unknown = unknown_name("function", name, _FUNCTIONS)
    return Misread(
        f"{unknown} (if {name} is a factor, write {name} * before the bracket)", place_of(node)
    )


def _constant(node: ast.expr) -> float:
    try:
        return _real(node, {})
    except OverflowError:
        return math.inf
    except (ArithmeticError, TypeError, ValueError):
        raise ValueError(f"{ast.unparse(node)[:60]} is undefined") from None


def _real(node: ast.expr, values: Mapping[str, Any]) -> float:
    """Compute in floating point, where a huge power overflows at once."""
    return float(_walk(node, lambda v: float(values[v] if isinstance(v, str) else v), _FUNCTIONS))


def _exact(node: ast.expr, values: Mapping[str, Any]) -> Any:
    def leaf(value: Any) -> real.Real:
        if isinstance(value, Named):
            return library.CONSTANTS[repr(value)]()
        return real.real(values[value]) if isinstance(value, str) else real.decimal(value)

    functions = {name: library.stand_in(getattr(np, name), "np") for name in BASIC}
    functions |= {name: library.BUILTINS[name] for name in ("min", "max")}
    return _walk(node, leaf, functions)


def _on_arrays(node: ast.expr, values: Mapping[str, Any]) -> Any:
    return _walk(node, lambda v: np.float64(values[v] if isinstance(v, str) else v), _ON_ARRAYS)


def _walk(node: ast.expr, leaf: Callable[[Any], Any], functions: Mapping[str, Any]) -> Any:
    """A search calls this often enough that a match statement's slowness would show."""
    if isinstance(node, ast.BinOp):
        left, right = _walk(node.left, leaf, functions), _walk(node.right, leaf, functions)
        return _OPERATORS[type(node.op)](left, right)
    if isinstance(node, ast.UnaryOp):
        return _OPERATORS[type(node.op)](_walk(node.operand, leaf, functions))
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return functions[node.func.id](*[_walk(part, leaf, functions) for part in node.args])
    return leaf(node.id if isinstance(node, ast.Name) else node.value)  # type: ignore[attr-defined]
