"""Atomic norms on flat vectors, each with its dual and an exact projection on its ball."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Protocol

import numpy as np
import scipy  # which loads its optimisers only when they are used

from greedybounds import core
from greedybounds.core.arrays import Arms, Array, all_finite, svd


class Norm(Protocol):
    def value(self, x: Array) -> float:
        """Return R(x)."""

    def dual(self, g: Array) -> float:
        """Return the largest <g, u> with R(u) <= 1."""

    def project(self, x: Array, *, radius: float) -> Array:
        """Return the point nearest to ``x`` with R <= radius."""


def checked(x: Array, *, radius: float = 0.0, size: int | None = None) -> Array:
    """Return a float copy of ``x``, or say what is wrong with it or with the radius."""
    x = np.array(x, dtype=float)
    if not radius >= 0:
        raise ValueError(f"radius must be 0 or more, got {radius}")
    if x.ndim != 1 or x.size == 0 or size not in (None, x.size):
        raise ValueError(f"expected a flat vector of {size or 'some'} entries, got shape {x.shape}")
    if not all_finite(x):
        raise ValueError("the vector holds NaN or infinity")
    return x


def _shrink(sizes: Array, radius: float) -> Array:
    shrunk = sizes.copy()
    core.loops.shrink(shrunk, float(radius))
    return shrunk


@dataclass(frozen=True)
class Unconstrained:
    """The zero seminorm: every ball is the whole space."""

    def value(self, x: Array) -> float:
        checked(x)
        return 0.0

    def dual(self, g: Array) -> float:
        return np.inf if checked(g).any() else 0.0

    def project(self, x: Array, *, radius: float) -> Array:
        return checked(x, radius=radius)


@dataclass(frozen=True)
class L1:
    """The sum of absolute values, which favours few entries."""

    def value(self, x: Array) -> float:
        return float(np.abs(checked(x)).sum())

    def dual(self, g: Array) -> float:
        return float(np.abs(checked(g)).max())

    def project(self, x: Array, *, radius: float) -> Array:
        x = checked(x, radius=radius)
        return np.copysign(_shrink(np.abs(x), radius), x)


@dataclass(frozen=True)
class GroupL2:
    """The sum of the groups' Euclidean lengths, which favours few groups."""

    groups: Sequence[Sequence[int]]

    def __post_init__(self) -> None:
        members = sorted(index for group in self.groups for index in group)
        if not members or members != list(range(len(members))):
            raise ValueError("groups must hold each index from 0 to dim - 1 exactly once")
        object.__setattr__(self, "groups", tuple(tuple(map(int, g)) for g in self.groups if len(g)))

    @cached_property
    def _owners(self) -> Arms:
        owners = np.repeat(np.arange(len(self.groups)), [len(group) for group in self.groups])
        return owners[np.argsort(np.concatenate(self.groups))]

    def _lengths(self, x: Array) -> Array:
        return np.sqrt(np.bincount(self._owners, checked(x, size=self._owners.size) ** 2))

    def value(self, x: Array) -> float:
        return float(self._lengths(x).sum())

    def dual(self, g: Array) -> float:
        return float(self._lengths(g).max())

    def project(self, x: Array, *, radius: float) -> Array:
        x = checked(x, radius=radius)
        lengths = self._lengths(x)
        return x * (_shrink(lengths, radius) / np.where(lengths > 0, lengths, 1.0))[self._owners]


@dataclass(frozen=True)
class Nuclear:
    """The sum of singular values of x read as a matrix, row by row, which favours low rank."""

    shape: tuple[int, int]

    def __post_init__(self) -> None:
        if len(self.shape) != 2 or not all(isinstance(n, Integral) and n > 0 for n in self.shape):
            raise ValueError(f"shape must be two positive whole numbers, got {self.shape}")
        object.__setattr__(self, "shape", tuple(map(int, self.shape)))

    def _svd(self, x: Array) -> tuple[Array, Array, Array]:
        return svd(checked(x, size=self.shape[0] * self.shape[1]).reshape(self.shape))

    def value(self, x: Array) -> float:
        return float(self._svd(x)[1].sum())

    def dual(self, g: Array) -> float:
        return float(self._svd(g)[1].max())

    def project(self, x: Array, *, radius: float) -> Array:
        x = checked(x, radius=radius)
        left, values, right = self._svd(x)
        return x if values.sum() <= radius else ((left * _shrink(values, radius)) @ right).ravel()


@dataclass(frozen=True)
class KSupport:
    """The norm whose atoms are unit vectors with k nonzero entries (Argyriou et al., 2012).

    Its square is the least sum of x_i^2 / share_i, over shares in [0, 1] that sum to k at most.
    """

    k: int

    def __post_init__(self) -> None:
        if not isinstance(self.k, Integral) or self.k < 1:
            raise ValueError(f"k must be a whole number, 1 or more, got {self.k}")

    def level(self, sizes: Array) -> float:
        """Return the size from which an entry has a whole share."""
        tails = np.sort(sizes).cumsum()[::-1][: self.k]
        return float((tails / (self.k - np.arange(tails.size))).min())

    def value(self, x: Array) -> float:
        sizes = np.abs(checked(x))
        return float(np.sqrt(sizes @ np.maximum(sizes, self.level(sizes))))

    def dual(self, g: Array) -> float:
        return float(np.linalg.norm(np.sort(np.abs(checked(g)))[-self.k :]))

    def project(self, x: Array, *, radius: float) -> Array:
        """Find the penalty on the squared norm whose minimiser lies on the ball's surface."""
        x = checked(x, radius=radius)
        value, sizes = self.value(x), np.abs(x)
        if value <= radius * (1 + 1e-14):
            return x
        kth = np.sort(sizes)[-self.k :][0]
        if radius <= 1e-100 * value or kth <= 1e-100 * value or self.k >= x.size:
            return x * (radius / value)

        def shrunk(log_penalty: float) -> Array:
            # Shares are affine in the k-th largest entry's own; this form never cancels.
            penalty = np.exp(log_penalty)
            slopes, offsets = sizes / kth, penalty * ((sizes - kth) / kth)
            own = scipy.optimize.brentq(
                lambda s: (slopes * s + offsets).clip(0, 1).sum() - self.k, 0, 2, xtol=1e-18
            )
            shares = (slopes * own + offsets).clip(0, 1)
            return np.asarray(x * shares / (shares + penalty))

        most = np.log(2 * self.dual(x) / radius)
        nearest = shrunk(
            scipy.optimize.brentq(
                lambda t: self.value(shrunk(t)) / radius - 1, -60, most, xtol=1e-14
            )
        )
        return nearest * min(1.0, radius / self.value(nearest))
