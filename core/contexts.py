"""Contexts: given whole, or Gaussian and drawn only as far as anyone looks."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from greedybounds import core
from greedybounds.core.arrays import Arms, Array, all_finite

_MOST_DIRECTIONS = 2  # the estimate and theta*. To score a third, whole contexts are drawn


class Means(NamedTuple):
    """Rounds that share their means store them once: round t has ``distinct[index_of[t]]``."""

    distinct: Array  # (count, arms, dim)
    index_of: Arms


def _parameter(theta: Array, shape: tuple[int, int, int]) -> Array:
    """Return theta as (1, dim) or (arms, dim)."""
    theta = np.array(theta, dtype=float, order="C")
    if theta.shape not in (shape[2:], (1, shape[2]), shape[1:]):
        raise ValueError(f"theta must have shape {shape[2:]} or {shape[1:]}, got {theta.shape}")
    return theta.reshape(-1, shape[2])


class DenseContexts:
    """Contexts that are all there, as an (n, arms, dim) array."""

    __slots__ = ("_array", "shape")

    def __init__(self, array: Array) -> None:
        self._array = array.view()
        self._array.flags.writeable = False
        self.shape: tuple[int, int, int] = (array.shape[0], array.shape[1], array.shape[2])

    def one_by_one(self) -> Iterator["DenseContexts"]:
        """Yield each round as a block of its own, without the cost of checking it again."""
        shape = (1, *self.shape[1:])
        for array in self._array[:, None]:
            single = object.__new__(DenseContexts)
            single._array, single.shape = array, shape
            yield single

    def scores(self, theta: Array) -> Array:
        is_plain = type(theta) is np.ndarray and theta.shape == self.shape[2:]
        if is_plain and math.isfinite(theta.dot(theta)):  # the usual case, checked quickly
            return self._array @ theta
        if not all_finite(theta := _parameter(theta, self.shape)):
            raise ValueError("theta holds NaN or infinity")
        return np.asarray(np.vecdot(self._array, theta))

    def chosen(self, arms: Arms) -> Array:
        return self._array[np.arange(len(arms)), arms]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if dtype is None and not copy:
            return self._array
        return np.array(self._array, dtype=dtype, copy=copy)


class LazyContexts:
    """Means plus N(0, sigma^2 I), with each coordinate drawn when it is first needed.

    Scores need one coordinate of each arm's perturbation, true values need a second, and only
    the chosen row needs the rest: dim + 2 arms draws a round, in place of dim * arms. Coordinates
    on orthonormal directions are independent, so the law is that of drawing everything.
    """

    def __init__(self, means: Means, sigma: float, rng: np.random.Generator) -> None:
        self._means, self._sigma, self._rng = means, sigma, rng
        _, arms, dim = means.distinct.shape
        self.shape: tuple[int, int, int] = (len(means.index_of), arms, dim)
        self._count = 0  # how many directions have their coordinates
        self._directions = np.empty((_MOST_DIRECTIONS + 1, arms, dim))  # the last is scratch space
        self._coordinates = np.empty((_MOST_DIRECTIONS, *self.shape[:2]))
        self._chosen: tuple[Arms, Array] | None = None
        self._whole: DenseContexts | None = None

    def scores(self, theta: Array) -> Array:
        theta = _parameter(theta, self.shape)
        if self._whole is not None or self._chosen is not None:
            return self._complete().scores(theta)
        if core.loops.next_direction(theta, self._directions, self._count):
            if self._count == _MOST_DIRECTIONS:
                return self._complete().scores(theta)
            core.normals.fill_normal(self._coordinates[self._count], self._rng)
            self._count += 1
        scores = np.empty(self.shape[:2])
        core.loops.fill_scores(scores, theta, *self._known())
        return scores

    def _known(self) -> tuple[Array, Arms, Array, Array, int, float]:
        """Return all that is settled about the contexts, as the compiled loops take it."""
        return *self._means, self._directions, self._coordinates, self._count, self._sigma

    def chosen(self, arms: Arms) -> Array:
        """Return the contexts of ``arms`` in the first rounds. The environment calls this once."""
        if self._whole is not None:
            return self._whole.chosen(arms)
        rows = core.normals.standard_normal((len(arms), self.shape[2]), self._rng)
        core.loops.complete_rows(rows, arms, *self._known())
        self._chosen = arms, rows
        return rows

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return self._complete().__array__(dtype, copy)

    def _complete(self) -> DenseContexts:
        if self._whole is None:
            whole = core.normals.standard_normal(self.shape, self._rng)
            for drawn in range(self._count):
                direction, coordinates = self._directions[drawn], self._coordinates[drawn]
                whole += (coordinates - np.vecdot(whole, direction))[..., None] * direction
            whole *= self._sigma
            whole += self._means.distinct.take(self._means.index_of, axis=0)
            if self._chosen is not None:
                arms, rows = self._chosen
                whole[np.arange(len(arms)), arms] = rows
            self._whole = DenseContexts(whole)
        return self._whole
