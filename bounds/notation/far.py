"""Bounds on a formula that hold for every u past some point, to bound the tail of a sum."""

import math
from typing import Any, NamedTuple

from flint import arb

from greedybounds.bounds.exact.real import NotExact, Real, real
from greedybounds.bounds.notation.evaluation import Frame
from greedybounds.bounds.notation.tree import Node

_NOUGHT = arb(0)
_LOG_POWER = 1 / 8  # log u is at most a constant times u to this power
_UNIT = arb(0).union(arb(1))
_SIGNED_UNIT = arb(0, 1)
_BOUNDED = {"sin": _SIGNED_UNIT, "cos": _SIGNED_UNIT, "tanh": _SIGNED_UNIT, "erf": _SIGNED_UNIT}
_BOUNDED |= {"Phi": _UNIT, "erfc": 2 * _UNIT, "arctan": 2 * _SIGNED_UNIT, "sign": _SIGNED_UNIT}


class Form(NamedTuple):
    """factor * u^power * exp(rate * u + curve * u^2). At each u, some members of the balls fit."""

    factor: Any
    power: Any = _NOUGHT
    rate: Any = _NOUGHT
    curve: Any = _NOUGHT

    def times(self, other: "Form") -> "Form":
        return Form(
            self.factor * other.factor, *(a + b for a, b in zip(self[1:], other[1:], strict=True))
        )

    def to_the(self, exponent: Any) -> "Form":
        if self.factor.contains(0) and exponent > 0:
            factor = arb(0, (self.factor.abs_upper() ** exponent).upper())
        else:
            whole = exponent.unique_fmpz() if exponent.is_exact() else None
            factor = self.factor ** (exponent if whole is None else whole)
        return Form(factor, *(each * exponent for each in self[1:]))


def _no_bound() -> NotExact:
    return NotExact("a tail with no known bound")


class Far:
    """The variable ``y`` has the given form, for all u from ``start``, which is 8 or more."""

    def __init__(self, start: Any, y: str, variable: Form, frame: Frame) -> None:
        self.start, self.y, self.variable, self.frame = start, y, variable, frame

    def beyond(self, form: Form, is_a_sum: bool) -> Real:
        """Enclose its integral from the start, or its sum over the whole numbers after that."""
        factor, power, rate, curve = form
        diverges = curve > 0 or (curve == 0 and (rate > 0 or (rate == 0 and power >= -1)))
        if diverges and not factor.contains(0):
            return real(math.inf if factor > 0 else -math.inf)
        if curve == 0 and rate == 0 and power < -1:
            most, least = (
                x ** (power + 1) / -(power + 1) for x in (self.start, self.start + is_a_sum)
            )
            return Real(factor * most.union(least))
        if not (curve <= 0 and self._slope(form) < 0):
            raise _no_bound()
        return Real(self._range(form) / -self._slope(form))

    def _slope(self, form: Form) -> Any:
        """Return a bound on the slope of its log, from the start on."""
        return form.power.max(_NOUGHT) / self.start + form.rate + 2 * form.curve * self.start

    def _range(self, form: Form) -> Any:
        """Return a ball that holds all its values, if it does not grow."""
        factor, power, rate, curve = form
        if power == 0 and rate == 0 and curve == 0:
            return factor
        if not (curve <= 0 and self._slope(form) <= 0):
            raise _no_bound()
        at_the_start = (
            factor * self.start**power * (rate * self.start + curve * self.start**2).exp()
        )
        return at_the_start.union(_NOUGHT)

    def _joined(self, first: Form, second: Form, join: str) -> Form:
        """Express both in the shape of the one that grows faster."""
        for large, small in ((first, second), (second, first)):
            shape = Form(arb(1), *large[1:])
            try:
                share = self._range(small.times(shape.to_the(arb(-1))))
            except NotExact:
                continue
            return Form(getattr(large.factor, join)(share), *large[1:])
        raise _no_bound()

    def _exponential(self, form: Form) -> Form:
        for order in range(3):
            try:
                size = self._range(form.times(Form(arb(1), arb(-order))))
            except NotExact:
                continue
            return [Form(size.exp()), Form(arb(1), rate=size), Form(arb(1), curve=size)][order]
        raise _no_bound()

    def _exponential_of(self, node: Node, factor: Any) -> Form:
        """A sum in an exponent is taken term by term, so that the lesser terms stay exact."""
        node = node.meaning
        if node.op in ("add", "sub"):
            second = self._exponential_of(node.args[1], factor if node.op == "add" else -factor)
            return self._exponential_of(node.args[0], factor).times(second)
        if node.op == "mul" and self.y not in node.args[0].names:
            return self._exponential_of(node.args[1], factor * self._value(node.args[0]))
        if node.op == "function" and node.value == "log":
            return self.form(node.args[0]).to_the(factor)
        return self._exponential(self.form(node).times(Form(factor)))

    def _logarithm(self, form: Form) -> Form:
        found = Form(form.factor.log())
        of_a_power = Form(form.power * _UNIT / _LOG_POWER, arb(_LOG_POWER))
        for term in (of_a_power, Form(form.rate, arb(1)), Form(form.curve, arb(2))):
            found = found if term.factor == 0 else self._joined(found, term, "__add__")
        return found

    def _over_a_factorial(self, node: Node) -> Form:
        """k! is at least (k / e)^k."""
        count = self.form(node)
        least = count.factor.lower() * self.start
        if not (count.power == 1 and count.rate == 0 and count.curve == 0 and least > 3):
            raise _no_bound()
        return Form(_UNIT, rate=count.factor.lower() * (1 - least.log()))

    def _value(self, node: Node) -> Any:
        return self.frame(node).item().ball

    def form(self, node: Node) -> Form:
        found = self._form(node.meaning)
        if not all(part.is_finite() for part in found):
            raise _no_bound()
        return found

    def _form(self, node: Node) -> Form:
        if node.shape:
            raise _no_bound()
        if self.y not in node.names:
            return Form(self._value(node))
        key = node.value if node.op == "function" else node.op
        if key in _BOUNDED or key == "compare":
            return Form(_BOUNDED.get(key, _UNIT))
        match key, node.args:
            case "name", _:
                return self.variable
            case "neg", [inner]:
                return self.form(inner).times(Form(arb(-1)))
            case "add" | "sub" | "max" | "min", [left, right]:
                second = self.form(-right if key == "sub" else right)
                return self._joined(self.form(left), second, key if key[0] == "m" else "__add__")
            case "mul", [left, right]:
                return self.form(left).times(self.form(right))
            case "div", [top, bottom] if bottom.op == "mul":
                return self.form(top / bottom.args[0] / bottom.args[1])
            case "div", [top, bottom] if bottom.value == "factorial" and self.y in bottom.names:
                return self.form(top).times(self._over_a_factorial(bottom.args[0]))
            case "div", [top, bottom]:
                return self.form(top).times(self.form(bottom).to_the(arb(-1)))
            case "pow", [base, exponent] if self.y not in exponent.names:
                return self.form(base).to_the(self._value(exponent))
            case "pow", [base, exponent] if self.y not in base.names:
                size = self._value(base)
                if size == 0 and self.form(exponent).factor > 0:
                    return Form(_NOUGHT, rate=arb(-1))
                found = self._exponential_of(exponent, abs(size).log())
                return found if size > 0 else found.times(Form(_SIGNED_UNIT))
            case "sqrt", [inner]:
                return self.form(inner).to_the(arb(0.5))
            case "abs", [inner]:
                found = self.form(inner)
                return found._replace(factor=abs(found.factor))
            case "exp", [inner]:
                return self._exponential_of(inner, arb(1))
            case "cosh" | "sinh", [inner]:
                up, down = (self._exponential_of(inner, arb(each)) for each in (1, -1))
                down = down.times(Form(arb(1 if key == "cosh" else -1)))
                return self._joined(up, down, "__add__").times(Form(arb(0.5)))
            case "log", [inner]:
                return self._logarithm(self.form(inner))
            case "arrivals", [count, mean] if self.y not in mean.names:
                return self.form(mean**count).times(self._over_a_factorial(count))
        raise _no_bound()
