"""Integrals and infinite sums as balls: a finite part that flint encloses, and a bounded tail."""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np
from flint import acb, arb

from greedybounds.bounds.exact.real import NotExact, Real, Undefined, real
from greedybounds.bounds.notation.evaluation import Frame
from greedybounds.bounds.notation.far import Far, Form
from greedybounds.bounds.notation.functions import ALL
from greedybounds.bounds.notation.tree import INFINITY, Node, walk

Integrand = Callable[[Any, bool], Any]  # of a complex ball, and whether it must be analytic there
_TOLERANCE = 2.0**-50
_MOST_CALLS = 4000  # for one piece of an integral
_MOST_TERMS = 4096


def names_under(node: Node) -> list[Node]:
    return [part for part in walk(node) if part.op == "name" and part.value in node.names]


def _added(body: Node, index: str, frame: Frame, first: int, last: int) -> Real:
    places = frame.numbers.array(np.arange(first, last + 1))
    return real(frame.along(index, places).spread(body, len(places)).sum())


def series(node: Node, frame: Frame) -> Real:
    return _series(node.args[0], node.binds, frame, frame.size(node.args[1]))


def counts(node: Node, frame: Frame) -> Real:
    body, high, _ = node.args
    if high == INFINITY:
        return _series(body, node.binds, frame, 0)
    if frame.size(high) > _MOST_TERMS:
        raise NotExact("a sum of too many terms")
    return _added(body, node.binds, frame, 0, frame.size(high))


def _series(body: Node, index: str, frame: Frame, first: int) -> Real:
    total, done, found = real(0), first - 1, None
    for last in (max(first, 0) + length for length in (64, 256, 1024, _MOST_TERMS)):
        total, done = total + _added(body, index, frame, done + 1, last), last
        with suppress(NotExact):
            far = Far(arb(last), index, Form(arb(1), arb(1)), frame)
            found = total + far.beyond(far.form(body), is_a_sum=True)
            if found.is_infinite or found.ball.rad() < _TOLERANCE * abs(found.ball):
                break
    if found is None:
        raise NotExact("an infinite sum whose tail has no known bound")
    return found


def integral(node: Node, frame: Frame) -> Real:
    body, y = node.args[0], node.binds
    low, high = (frame(end).item() for end in node.args[1:3])
    sign = 1
    if high.ball < low.ball:
        low, high, sign = high, low, -1
    integrand, total, marks = _integrand(body, y, frame), real(0), []
    for cut in node.args[3:]:
        with suppress(NotExact):
            marks.append(frame(cut).item().ball.mid())
    ends = []
    for end, outward in ((low, -1), (high, 1)):
        is_singular = (
            end.is_fraction and end == 0 and not integrand(acb(arb(0, 1e-9)), False).is_finite()
        )
        if end.is_infinite or is_singular:
            # A singular end at 0 is the far end of 1 / y.
            variable = Form(
                arb(-outward if is_singular else outward), arb(-1 if is_singular else 1)
            )
            others = [
                abs(each.nearest_float())
                for each in (low, high)
                if not each.is_infinite and each.ball != 0
            ]
            least = 2 * max([1.0, *(1 / each if is_singular else each for each in others)])
            reach, tail = _tail(body, y, frame, variable, least)
            total += tail
            ends.append(variable.factor * reach**variable.power)
            marks += [variable.factor * arb(8) ** (at * variable.power) for at in range(40)]
        else:
            ends.append(end.ball)
    if total.is_infinite:
        return sign * total
    inside = sorted({float(each) for each in marks if ends[0] < each < ends[1]})
    for start, end in pairwise([ends[0], *map(arb, inside), ends[1]]):
        found = acb.integral(
            integrand, start, end, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE**2, eval_limit=_MOST_CALLS
        )
        if not found.imag.contains(0):
            raise Undefined("an integrand that is not real")
        if not found.is_finite():
            raise NotExact("an integral that could not be enclosed")
        total += Real(found.real)
    return sign * total


def _tail(body: Node, y: str, frame: Frame, variable: Form, least: float) -> tuple[Any, Real]:
    """Return a point from which on the integral is tiny or infinite, and that part of it."""
    found = None
    for reach in (arb(least * 2.0**power) for power in (3, 4, 5, 6, 8, 10, 14, 20, 30, 50, 100)):
        with suppress(NotExact):
            far = Far(reach, y, variable, frame)
            stretch = Form(arb(1), variable.power - 1)
            found = reach, far.beyond(far.form(body).times(stretch), is_a_sum=False)
            if found[1].is_infinite or abs(found[1].ball) < _TOLERANCE**2:
                break
    if found is None:
        raise NotExact("an integral whose tail has no known bound")
    return found


def _step(z: Any, is_analytic: bool) -> Any:
    if z.real > 0 or z.real < 0:
        return acb(int(z.real > 0))
    return acb("nan") if is_analytic else acb(arb(0.5, 0.5))


def _power(base: Any, exponent: Any, is_analytic: bool) -> Any:
    if not is_analytic and base.contains(0) and exponent.real > 0:
        size = (abs(base).upper() ** exponent.real).upper()
        return acb(arb(0, size), arb(0, size))
    return base.pow(exponent, analytic=is_analytic)


_COMPLEX: dict[str, Callable[..., Any]] = {
    "add": lambda a, b, _: a + b,
    "sub": lambda a, b, _: a - b,
    "mul": lambda a, b, _: a * b,
    "div": lambda a, b, _: a / b,
    "neg": lambda a, _: -a,
    "pow": lambda a, b, strict: (
        a ** b.unique_fmpz()
        if b.is_exact() and b.unique_fmpz() is not None
        else _power(a, b, strict)
    ),
    "sqrt": lambda a, strict: a.sqrt(analytic=strict),
    "log": lambda a, strict: a.log(analytic=strict),
    "log2": lambda a, strict: a.log(analytic=strict) / acb(2).log(),
    "abs": lambda a, strict: a.real_abs(analytic=strict),
    "max": lambda a, b, strict: a.real_max(b, analytic=strict),
    "min": lambda a, b, strict: a.real_min(b, analytic=strict),
    "Phi": lambda a, _: (-a / acb(2).sqrt()).erfc() / 2,
    **dict.fromkeys((">", ">="), lambda a, b, strict: _step(a - b, strict)),
    **dict.fromkeys(("<", "<="), lambda a, b, strict: _step(b - a, strict)),
}


def _integrand(node: Node, y: str, frame: Frame) -> Integrand:
    node = node.meaning
    if y not in node.names and not node.shape:
        value = acb(frame(node).item().ball)
        return lambda z, strict: value
    if node.op == "name" and not node.shape:
        return lambda z, strict: z
    key = node.value if node.op in ("function", "compare") else node.op
    if key not in _COMPLEX and not (key in ALL and ALL[key].entire):
        raise NotExact(f"an integral of {key}")
    operation: Callable[..., Any] = _COMPLEX.get(key) or (
        lambda a, _: getattr(a, ALL[key].entire)()
    )
    parts = [_integrand(part, y, frame) for part in node.args]
    return lambda z, strict: operation(*(part(z, strict) for part in parts), strict)
