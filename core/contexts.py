"""Contexts: given whole, or Gaussian and drawn only as far as anyone looks."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import blas

from greedybounds.core.arrays import Arms, Array, all_finite, unit


class Means(NamedTuple):
    """Rounds that share their means store them once: round t has ``distinct[index_of[t]]``."""

    distinct: Array  # (count, arms, dim)
    index_of: Arms


def _parameter(theta: Array, shape: tuple[int, int, int]) -> Array:
    """Return theta as (1, dim) or (arms, dim)."""
    theta = np.asarray(theta, dtype=float)
    if theta.shape not in (shape[2:], (1, shape[2]), shape[1:]):
        raise ValueError(f"theta must have shape {shape[2:]} or {shape[1:]}, got {theta.shape}")
    if not all_finite(theta):
        raise ValueError("theta holds NaN or infinity")
    return theta.reshape(-1, shape[2])


def _dots(left: Array, right: Array) -> Any:
    """Return the rows' inner products as a column. One alone is a number, which is quicker."""
    if len(left) == len(right) == 1:
        return np.vecdot(left[0], right[0])
    return np.vecdot(left, right)[:, None]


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
        return np.asarray(np.vecdot(self._array, _parameter(theta, self.shape)))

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
        self._drawn: list[tuple[Array, Array]] = []  # directions, and (n, arms) coordinates
        self._chosen: tuple[Arms, Array] | None = None
        self._whole: DenseContexts | None = None

    def scores(self, theta: Array) -> Array:
        theta = _parameter(theta, self.shape)
        if self._whole is not None or self._chosen is not None:
            return self._complete().scores(theta)
        fresh = theta
        for direction, _ in 2 * self._drawn:  # twice, as theta may be nearly parallel to one
            fresh = fresh - _dots(fresh, direction) * direction
        is_new = _dots(fresh, fresh) > 1e-28 * _dots(theta, theta)
        if new_rows := np.count_nonzero(is_new):
            if len(self._drawn) == 2:
                return self._complete().scores(theta)
            coordinates = self._rng.standard_normal(self.shape[:2])
            if new_rows < len(fresh):
                fresh = fresh * is_new
            self._drawn.append((unit(fresh), coordinates))
        scores: Array = np.vecdot(self._means.distinct, theta).take(self._means.index_of, axis=0)
        for direction, coordinates in self._drawn:
            scores += coordinates * (self._sigma * _dots(theta, direction).T)
        return scores

    def chosen(self, arms: Arms) -> Array:
        """Return the contexts of ``arms`` in the first rounds. The environment calls this once."""
        if self._whole is not None:
            return self._whole.chosen(arms)
        played, (_, count, dim) = len(arms), self.shape
        places = self._means.index_of[:played] * count + arms
        rows = np.asarray(self._means.distinct, float).reshape(-1, dim).take(places, axis=0)
        spread = self._rng.standard_normal((played, dim))
        if self._drawn:
            # Set each drawn coordinate. BLAS adds in place, where numpy would fill a temporary.
            directions = np.concatenate([direction for direction, _ in self._drawn])
            present = (spread @ directions.T).ravel()
            missing, column = np.zeros(present.size), 0
            pulled = np.arange(0, played * count, count) + arms
            for direction, coordinates in self._drawn:
                own: slice | Arms = slice(column, None, len(directions))
                if len(direction) > 1:  # each arm has a column of its own
                    own = np.arange(column, present.size, len(directions)) + arms
                missing[own] = coordinates.take(pulled) - present[own]
                column += len(direction)
            blas.dgemm(
                1.0, directions.T, missing.reshape(played, -1).T, 1.0, spread.T, overwrite_c=1
            )
        blas.daxpy(spread.ravel(), rows.ravel(), a=self._sigma)
        self._chosen = arms, rows
        return rows

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return self._complete().__array__(dtype, copy)

    def _complete(self) -> DenseContexts:
        if self._whole is None:
            whole = self._rng.standard_normal(self.shape)
            for direction, coordinates in self._drawn:
                whole += (coordinates - np.vecdot(whole, direction))[..., None] * direction
            whole *= self._sigma
            whole += self._means.distinct.take(self._means.index_of, axis=0)
            if self._chosen is not None:
                arms, rows = self._chosen
                whole[np.arange(len(arms)), arms] = rows
            self._whole = DenseContexts(whole)
        return self._whole
