"""Patterns, which tie many entries of an array to one number.

Worst cases are often periodic, in blocks or banded. Under the right pattern such an array is a few
numbers, which are easy to search, and which mean the same at every size.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from greedybounds.core.arrays import Arms, Array

Shape = tuple[int, ...]
_PERIODS = (*range(1, 17), 18, 20, 21, 24, 28, 32, 48, 64)  # the lengths of period that are tried
_MSE_FLOOR = 1e-5  # added to a mean squared error, so that an exact fit has a finite BIC
_COMMON_WEIGHT = 4  # a sequence's worst case is most often periodic, and a matrix's banded


class _Kind(NamedTuple):
    # It gives the group of place i, or of places i and j, on axes of length n. m is the size.
    group: Callable[..., Any]
    sizes: tuple[int, ...] = (0,)
    weight: int = 1  # in the draw of a random start's pattern


def _bands(i: Arms, j: Arms, n: int, m: int) -> Any:
    return np.clip(i - j, -m, m) + m


_ALONG_ONE_AXIS = {
    "period": _Kind(lambda i, n, m: i % m, _PERIODS, _COMMON_WEIGHT),
    "one, then a period": _Kind(lambda i, n, m: np.where(i < 1, m, i % m), _PERIODS[:6]),
    "a period, then another": _Kind(lambda i, n, m: i % m + np.where(i < m, 0, m), _PERIODS[1:6]),
    "a period in each half": _Kind(lambda i, n, m: i % m + m * (2 * i // n), _PERIODS[1:4]),
    "blocks": _Kind(lambda i, n, m: i * m // n, (2, 3, 4, 6, 8, 16, 32)),
    "doubling blocks": _Kind(lambda i, n, m: np.log2(i + 1).astype(np.intp)),
    "both ends": _Kind(lambda i, n, m: np.where(i < n - m, np.minimum(i, m), m + n - i), (1, 2, 4)),
    "mirror": _Kind(lambda i, n, m: np.minimum(i, n - 1 - i)),
}
_ALONG_TWO_AXES = {
    "bands": _Kind(_bands, (1, 2, 3, 8), _COMMON_WEIGHT),
    "bands and a last border": _Kind(
        lambda i, j, n, m: np.select([j == n - 1, i == n - 1], [0, 1], _bands(i, j, n, m) + 2),
        (1, 2),
        _COMMON_WEIGHT,
    ),
    "bands and a first border": _Kind(
        lambda i, j, n, m: np.select([j == 0, i == 0], [0, 1], _bands(i, j, n, m) + 2),
        (1, 2),
        _COMMON_WEIGHT,
    ),
    "circulant": _Kind(lambda i, j, n, m: (i - j) % n),
    "symmetric": _Kind(lambda i, j, n, m: np.maximum(i * (i + 1) // 2 + j, j * (j + 1) // 2 + i)),
    "corner": _Kind(lambda i, j, n, m: np.where(np.maximum(i, j) < m, 1 + i * m + j, 0), (2, 3)),
}
_KINDS = _ALONG_ONE_AXIS | _ALONG_TWO_AXES


class Pattern(NamedTuple):
    """Its genes have a row for each group of places on ``axes``, which holds the other axes."""

    kind: str
    size: int
    axes: tuple[int, ...]


def untied(shape: Shape) -> Pattern:
    """Return the pattern in which every entry is free, with the rows along the longest axis."""
    return Pattern("period", max(shape), (shape.index(max(shape)),))


@lru_cache(maxsize=256)
def places(pattern: Pattern, shape: Shape) -> tuple[Arms, Shape]:
    """Return each entry's place among the flattened genes, and the genes' shape."""
    rule = _KINDS[pattern.kind].group
    grid = np.indices(shape, sparse=True)
    groups = rule(*(grid[axis] for axis in pattern.axes), shape[pattern.axes[-1]], pattern.size)
    rest = [1 if axis in pattern.axes else length for axis, length in enumerate(shape)]
    width = math.prod(rest)
    return groups * width + np.arange(width).reshape(rest), (int(groups.max()) + 1, width)


@lru_cache(maxsize=64)
def patterns(shape: Shape) -> list[list[Pattern]]:
    """Return those that tie some entries of an array, by kind."""
    axes = [axis for axis, length in enumerate(shape) if length**2 >= max(shape) > 1]
    pairs = [pair for pair in combinations(axes, 2) if shape[pair[0]] == shape[pair[1]]]
    choices: list[tuple[str, Shape]] = [
        (kind, (axis,)) for kind in _ALONG_ONE_AXIS for axis in axes
    ]
    choices += [(kind, pair) for kind in _ALONG_TWO_AXES for pair in pairs]
    found = [
        [Pattern(kind, size, on) for size in _KINDS[kind].sizes if 2 * size <= shape[on[0]]]
        for kind, on in choices
    ]
    return [*filter(None, found)]


def prior_weight(pattern: Pattern) -> int:
    return _KINDS[pattern.kind].weight


def genes_of(units: Array, pattern: Pattern, shape: Shape) -> Array:
    """Return the genes that come nearest to an array, for use at a shape that may be another."""
    for axis, length in enumerate(shape):
        if axis not in pattern.axes and length != units.shape[axis]:
            units = units.take(range(length), axis, mode="wrap")
    index, (_, width) = places(pattern, units.shape)
    counts = np.bincount(index.ravel())
    means = np.bincount(index.ravel(), units.ravel()) / np.maximum(counts, 1)
    means[counts == 0] = units.mean()
    return np.resize(means.reshape(-1, width), places(pattern, shape)[1])


def expanded(genes: Array, pattern: Pattern, shape: Shape) -> Array:
    return np.asarray(genes.take(places(pattern, shape)[0]))


def by_fit(units: Array) -> list[Pattern]:
    """Return the patterns, with those first that describe an array best for their length (BIC)."""

    def bic(pattern: Pattern) -> float:
        genes = genes_of(units, pattern, units.shape)
        mse = np.square(expanded(genes, pattern, units.shape) - units).mean()
        return float(
            units.size * math.log(mse + _MSE_FLOOR) + genes.size * math.log(units.size + 1)
        )

    whole = untied(units.shape)
    stretched = whole._replace(kind="blocks")
    tied = sorted((each for kind in patterns(units.shape) for each in kind), key=bic)
    # The best pattern comes first only if it explains about half of the variance, or more.
    if tied and bic(tied[0]) < units.size * math.log(units.var() / 2 + 2 * _MSE_FLOOR):
        return [tied[0], stretched, whole, *tied[1:]]
    return [stretched, whole, *tied]


def carried(units: Array, shape: Shape) -> Array:
    """Return an array at another shape, by the pattern that fits it best."""
    if units.shape == shape:
        return units
    pattern = by_fit(units)[0]
    return expanded(genes_of(units, pattern, shape), pattern, shape)
