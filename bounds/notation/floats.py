"""Floating point, on a whole batch of points at once. NaN marks what has no value here."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import expm

from greedybounds.bounds.exact.real import Undefined
from greedybounds.bounds.notation import quadrature, stretches
from greedybounds.bounds.notation.errors import Misread
from greedybounds.bounds.notation.evaluation import COMPARISONS, Frame, TooLarge
from greedybounds.bounds.notation.functions import ALL
from greedybounds.bounds.notation.tree import Node

_WORK_OF_A_CALL = 1500  # as many entries take as long as one call of numpy, with its bookkeeping
_WORK_OF_AN_ENTRY = {"function": 4, "pow": 6, "array": 4}
_WORK_OF_A_DECOMPOSITION = 150  # for each entry of the matrix
_TINY = 1e-300
_JITTER = 2e-14
_ROUNDED = (
    "add",
    "sub",
    "mul",
    "div",
    "pow",
    "function",
    "matmul",
    "array",
    "sum",
    "atoms",
    "chance",
)


class Floats:
    """With a seed, it moves each result by a hundred roundings, which shows what those can do."""

    def __init__(self, seed: int | None = None) -> None:
        self.work = 0.0  # a measure of time that is the same on every machine
        self.most_work = math.inf
        self._open_limits = 0  # a quadrature sees to its own terms that overflow
        self._rng = None if seed is None else np.random.default_rng(seed)

    def array(self, values: Any) -> Any:
        return np.asarray(values, dtype=float)

    def constant(self, name: str) -> Any:
        return getattr(math, name)

    def nearest(self, values: Any) -> Any:
        return values

    def operate(self, name: str, *values: Any) -> Any:
        if name in ALL:
            return ALL[name].on_floats(*values)
        left, right = values
        if name == "div":
            return left / (right if right.all() else np.where(right == 0, np.nan, right))
        if name == "pow":
            if right.ndim == 0 and right > 0:
                return left ** right.item()
            return np.where(
                np.isnan(left + right) | ((left == 0) & (right < 0)), np.nan, left**right
            )
        if name == "times_log":
            is_zero = ((left == 0) & np.isinf(right)) | ((right == 0) & np.isinf(left))
            return np.where(is_zero, 0, left * right)
        return np.where(np.isnan(left) | np.isnan(right), np.nan, COMPARISONS[name](left, right))

    def of_array(self, name: str, *values: Any) -> Any:
        matrix, *others = values
        if name == "largest":
            return matrix.max(axis=-1)
        self.work += _WORK_OF_A_DECOMPOSITION * matrix.size
        if self._rng is not None:  # a decomposition is exact only for a matrix near this one
            moves = self._rng.uniform(-1, 1, (*matrix.shape[:-2], *(max(matrix.shape[-2:]),) * 2))
            moves = (moves + np.swapaxes(moves, -1, -2))[
                ..., : matrix.shape[-2], : matrix.shape[-1]
            ]
            matrix = matrix + _JITTER * moves * np.abs(matrix).max(axis=(-1, -2), keepdims=True)
        is_usable = (np.abs(matrix) < 1e150).all(axis=(-1, -2))
        if name in ("eigenvalues", "matrix_log", "spectral_power"):
            is_usable &= _is_symmetric(matrix)
        usable = np.where(is_usable[..., None, None], matrix, np.eye(*matrix.shape[-2:]))
        found = _OF_MATRICES[name](usable, *others)
        axes = {"det": 0, "eigenvalues": 1, "singular_values": 1}.get(name, 2)
        return np.where(is_usable[(..., *(None,) * axes)], found, np.nan)

    def limit(self, node: Node, frame: Frame) -> Any:
        if node.op == "chance":
            return stretches.chance(node, frame)
        self._open_limits += 1
        try:
            return getattr(quadrature, node.op)(node, frame)
        finally:
            self._open_limits -= 1

    def edges(self, cuts: list[Callable[[], Any]], low: Any, high: Any) -> list[Any]:
        return quadrature.edges([cut() for cut in cuts], low, high)

    def finished(self, node: Node, value: Any) -> Any:
        value = np.asarray(value)
        self.work += _WORK_OF_A_CALL + _WORK_OF_AN_ENTRY.get(node.op, 1) * value.size
        if self.work > self.most_work:
            raise TooLarge
        if self._rng is None or node.is_whole or node.op not in _ROUNDED:
            return value
        if node.op in ("function", "pow", "chance") and not self._open_limits:
            value = np.minimum(value, 1 / _TINY) + _TINY  # it may have overflowed or underflowed
        return self.jittered(value)

    def jittered(self, value: Any) -> Any:
        if self._rng is None:
            return value
        return np.asarray(value * (1 + _JITTER * self._rng.uniform(-1, 1, np.shape(value))))


def constant_value(node: Node) -> float:
    """Return the value of a formula that has no variables."""
    try:
        with np.errstate(all="ignore"):
            value = float(Frame(Floats(), {})(node))
    except (TooLarge, Undefined):
        value = math.nan
    if math.isnan(value):
        raise Misread("a number in it is undefined, or too large")
    return value


def _is_symmetric(matrix: Any) -> Any:
    gaps = np.abs(matrix - np.swapaxes(matrix, -1, -2)).max(axis=(-1, -2))
    return gaps <= 1e-7 * np.abs(matrix).max(axis=(-1, -2))


def of_symmetric(matrix: Any, function: Callable[[Any], Any]) -> Any:
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * function(values)[..., None, :]) @ np.swapaxes(vectors, -1, -2)


def _exponential(matrix: Any) -> Any:
    return of_symmetric(matrix, np.exp) if _is_symmetric(matrix).all() else expm(matrix)


def _whole_power(matrix: Any, power: int) -> Any:
    if power >= 0:
        return np.linalg.matrix_power(matrix, power)
    is_singular = (np.linalg.slogdet(matrix)[0] == 0)[..., None, None]
    inverse = np.linalg.inv(np.where(is_singular, np.eye(matrix.shape[-1]), matrix))
    return np.where(is_singular, np.nan, np.linalg.matrix_power(inverse, -power))


_OF_MATRICES: dict[str, Callable[..., Any]] = {
    "det": np.linalg.det,
    "eigenvalues": lambda matrix: np.linalg.eigvalsh(matrix)[..., ::-1],
    "singular_values": np.linalg.svdvals,
    "matrix_exp": _exponential,
    "matrix_log": lambda matrix: of_symmetric(matrix, np.log),
    "matrix_power": _whole_power,
    "spectral_power": lambda matrix, power: of_symmetric(matrix, lambda x: x ** power[..., None]),
}
