"""Exact numbers, at one point: fractions while they can be, and else balls."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np

from greedybounds.bounds.exact import linalg
from greedybounds.bounds.exact.real import Real, Undecided, Undefined, euler, pi, real
from greedybounds.bounds.notation import enclosures, stretches
from greedybounds.bounds.notation.evaluation import COMPARISONS, Frame, TooLarge
from greedybounds.bounds.notation.functions import ALL
from greedybounds.bounds.notation.tree import Node

_MOST_WORK = 400_000  # operations on single numbers
_LARGEST_MATRIX = 24


class Exact:
    def __init__(self) -> None:
        self.work = 0

    def array(self, values: Any) -> Any:
        return _objects(np.frompyfunc(real, 1, 1)(np.asarray(values, dtype=object)))

    def constant(self, name: str) -> Any:
        return pi() if name == "pi" else euler() if name == "e" else real(math.inf)

    def nearest(self, values: Any) -> Any:
        return np.asarray(np.frompyfunc(Real.nearest_float, 1, 1)(values), dtype=float)

    def operate(self, name: str, *values: Any) -> Any:
        function = ALL[name].exactly if name in ALL else _OPERATORS.get(name)
        function = function or (lambda a, b: real(int(COMPARISONS[name](a, b))))
        return _objects(np.frompyfunc(function, len(values), 1)(*values))

    def of_array(self, name: str, *values: Any) -> Any:
        array, *others = values
        if name == "largest":
            return np.frompyfunc(Real.maximum, 2, 1).reduce(array, axis=-1)
        if max(array.shape[-2:]) > _LARGEST_MATRIX:
            raise TooLarge
        leading = np.broadcast_shapes(array.shape[:-2], *map(np.shape, others))
        array = np.broadcast_to(array, leading + array.shape[-2:])
        others = [np.broadcast_to(each, leading) for each in others]
        self.work += array.size * array.shape[-1] * 10
        found = [
            _objects(_OF_MATRICES[name](array[at], *(each[at] for each in others)))
            for at in np.ndindex(leading)
        ]
        return np.stack(found).reshape(leading + found[0].shape)

    def limit(self, node: Node, frame: Frame) -> Any:
        """Inside a sum, each point is taken by itself."""
        compute = getattr(stretches if node.op == "chance" else enclosures, node.op)
        values: dict[str, Any] = {}
        layer = frame
        while True:
            values = {key: layer.values[key] for key in node.names & layer.values.keys()} | values
            if layer.depth == 0 or layer.parent is None:
                break
            layer = layer.parent
        ranks = {part.value: part.rank for part in enclosures.names_under(node)}
        moving = {
            key: each for key, each in values.items() if each.ndim > ranks.get(key, each.ndim)
        }
        leading = np.broadcast_shapes(
            *(each.shape[: each.ndim - ranks[key]] for key, each in moving.items())
        )
        found = np.empty(leading, dtype=object)
        for at in np.ndindex(leading):
            own = {
                key: np.broadcast_to(each, leading + each.shape[each.ndim - ranks[key] :])[
                    (*at, ...)
                ]
                for key, each in moving.items()
            }
            found[at] = _objects(compute(node, Frame(self, values | own, layer))).item()
            self.work += _MOST_WORK // 200 * (node.op != "chance")
        return found

    def edges(self, cuts: list[Callable[[], Any]], low: Any, high: Any) -> list[Any]:
        found = []
        for cut in cuts:
            with suppress(Undefined):
                found.append(cut().item())
        return list(map(_objects, _in_order(low.item(), high.item(), *found)))

    def finished(self, node: Node, value: Any) -> Any:
        value = _objects(value)
        self.work += 10 + value.size
        if self.work > _MOST_WORK:
            raise TooLarge
        return value


def _objects(value: Any) -> Any:
    return np.asarray(value, dtype=object)


def _in_order(low: Real, high: Real, centre: Real, *cuts: Real) -> list[Real]:
    """The centre serves only if there is no other edge."""
    inside = [each for each in cuts if not each.is_infinite and low < each < high]
    distinct = {each.value if each.is_fraction else id(each): each for each in inside}
    return sorted(distinct.values()) or [centre.maximum(low).minimum(high)]


def _quotient(top: Real, bottom: Real) -> Real:
    if not bottom.is_infinite and bottom == 0:
        raise Undefined("a division by 0")
    return top / bottom


def _power(base: Real, exponent: Real) -> Real:
    if base.is_fraction and base == 0:
        return _quotient(real(1), base) if exponent < 0 else real(int(exponent == 0))
    if not exponent.is_whole and base.ball < 0:
        raise Undefined("a root or a fractional power of a negative number")
    return base**exponent


def _times_log(left: Real, right: Real) -> Real:
    """0 log 0 is 0."""
    return (
        real(0) if any(each.is_fraction and each == 0 for each in (left, right)) else left * right
    )


def _symmetric(matrix: Any) -> Any:
    for gap in (matrix - matrix.T).flat:
        with suppress(Undecided):  # equal balls cannot be shown to be so
            if gap != 0:
                raise Undefined("the spectrum of a matrix that is not symmetric")
    return matrix


def _logarithm(matrix: Any) -> Any:
    if not linalg.eigvalsh(_symmetric(matrix))[0] > 0:
        raise Undefined("the logarithm of a matrix that is not positive definite")
    return linalg.of_symmetric(matrix, Real.log, lambda x: 1 / x)


def _spectral_power(matrix: Any, power: Real) -> Any:
    return linalg.of_symmetric(
        _symmetric(matrix), lambda x: _power(x, power), lambda x: power * x ** (power - 1)
    )


def _whole_power(matrix: Any, power: int) -> Any:
    if abs(power) > 1000:
        raise TooLarge
    base = _objects(matrix if power >= 0 else linalg.inv(matrix))
    return reduce(np.matmul, [base] * abs(int(power)), Exact().array(np.eye(len(base), dtype=int)))


_OPERATORS: dict[str, Callable[..., Real]] = {
    "div": _quotient,
    "pow": _power,
    "times_log": _times_log,
}
_OF_MATRICES: dict[str, Callable[..., Any]] = {
    "det": linalg.det,
    "eigenvalues": lambda matrix: linalg.eigvalsh(_symmetric(matrix))[::-1],
    "singular_values": linalg.svdvals,
    "matrix_exp": linalg.expm,
    "matrix_log": _logarithm,
    "matrix_power": _whole_power,
    "spectral_power": _spectral_power,
}
