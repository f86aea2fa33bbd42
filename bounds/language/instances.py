"""The spaces of ``forall``. Each holds arrays, which it makes from numbers in [0, 1]."""

import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from greedybounds.bounds.exact.arrays import decimals
from greedybounds.bounds.exact.linalg import eigvalsh
from greedybounds.bounds.exact.real import NotExact, Undecided, real
from greedybounds.bounds.exact.replay import Copier
from greedybounds.bounds.language.formula import Formula
from greedybounds.bounds.language.spaces import is_number
from greedybounds.core.arrays import Array, unit

MOST_NUMBERS = 200_000  # in one instance
_MOST_AXES = 8
_DIGITS = 6  # of an entry, on the scale of its range. A counterexample that needs more is suspect
_WIDE = 100
Size = int | str
Number = float | str


class Box:
    """Arrays with real entries from ``low`` to ``high``. Sizes and ends may be formulas.

    For a space of your own, subclass it and override ``project``.
    """

    is_whole = False  # whole numbers have no rounding error
    # A space may have a move of its own, ``move(units, sampler)``, in place of the usual ones.
    move: Any = None

    def __init__(self, shape: Size | Sequence[Size], low: Number, high: Number) -> None:
        sizes = tuple(shape) if isinstance(shape, tuple | list) else (shape,)
        self.shape: tuple[Any, ...] = sizes
        self.low: Any = low
        self.high: Any = high
        self._stated_ends = self._exact_ends = [low, high]
        self._formulas = {
            part: Formula(part) for part in (*sizes, low, high) if isinstance(part, str)
        }
        self._check()

    def project(self, numbers: Array) -> Any:
        """Return the member that an array of the box stands for. A member stands for itself."""
        return numbers

    def _check(self) -> None:
        sizes = [size for size in self.shape if not isinstance(size, str)]
        ends = [end for end in (self.low, self.high) if not isinstance(end, str)]
        if len(self.shape) > _MOST_AXES or not all(
            is_number(size) and size >= 1 and size % 1 == 0 for size in sizes
        ):
            raise ValueError(
                f"{self}: a shape is up to {_MOST_AXES} whole numbers above 0, or formulas"
            )
        if not all(is_number(end) and abs(end) < 1e150 for end in ends):
            raise ValueError(f"{self}: its ends must be finite numbers, or formulas")
        if len(ends) == 2 and self.low > self.high:
            raise ValueError(f"{self} is empty, as its low end is above its high end")
        if math.prod(sizes) > MOST_NUMBERS:
            raise ValueError(f"{self} is too large to search: the limit is {MOST_NUMBERS} numbers")

    def read(self, known: Collection[str], letters: Mapping[str, str] | None) -> Self:
        """Return the space with its formulas read as a theorem's are, by its variables."""
        found = copy(self)
        found._formulas = {text: Formula(text, known, letters) for text in self._formulas}
        for formula in found._formulas.values():
            formula.require_known(known)
        return found

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(formula.names for formula in self._formulas.values()))

    def at(self, values: Mapping[str, Any]) -> Self:
        """Return the space at one setting. A size is rounded up."""

        def number(part: Any) -> Any:
            return self._formulas[part](values) if isinstance(part, str) else part

        found = copy(self)
        found.shape = tuple(math.ceil(number(size) - 1e-9) for size in self.shape)
        found.low, found.high = number(self.low), number(self.high)
        found._check()
        return found

    def exactly_at(self, values: Mapping[str, Any]) -> Self:
        """Return a space that is at one setting, with ends that are exact."""
        found = copy(self)
        found._exact_ends = [
            self._formulas[end].exactly(values) if isinstance(end, str) else end
            for end in self._stated_ends
        ]
        return found

    # The rest is for a space at one setting.

    @cached_property
    def ends(self) -> tuple[Any, Any]:
        """The least and the most of the entries that ``project`` is given."""
        return float(self.low), float(self.high)

    @cached_property
    def _steps(self) -> float:
        """Entries lie on a grid, which has this many steps in a length of 1."""
        scales = [x for x in (self.high - self.low, self.low, -self.high) if x > 0]
        return float(10.0 ** min(_DIGITS - math.floor(math.log10(min(scales, default=1))), 150))

    @cached_property
    def _is_wide(self) -> bool:
        """Then it is searched on a log scale, or there would be next to nothing near 0 and 1."""
        return (
            bool(self.high - self.low > _WIDE * max(1, self.low, -self.high)) and not self.is_whole
        )

    def between(self, units: Array) -> Array:
        """Return the numbers that lie so far from the low end to the high one."""
        low, high = self.ends
        if self._is_wide:
            low, high = np.arcsinh(low), np.arcsinh(high)
            return np.asarray(np.sinh(low + (high - low) * units).clip(*self.ends))
        return np.asarray(low + (high - low) * units)

    def numbers(self, units: Array) -> Array:
        low, high = self.ends
        numbers, steps = self.between(units), self._steps
        if self._is_wide:
            steps = 10.0 ** (_DIGITS - np.floor(np.log10(np.maximum(np.abs(numbers), 1))))
            steps = np.maximum(steps, 1)
        on_grid = np.rint(numbers * steps) / steps
        return np.asarray(np.minimum(np.maximum(on_grid, low), high) + 0.0)  # -0 becomes 0

    def exact_member(self, numbers: Array) -> Any:
        """Return, in exact arithmetic, the member that these numbers stand for."""
        if self.is_whole:
            return decimals(self.project(numbers))
        exact = copy(self)
        exact.low, exact.high = map(decimals, self._exact_ends)
        inside = decimals(np.atleast_1d(numbers)).clip(exact.low, exact.high).reshape(self.shape)
        member = Copier().exact(type(self).project)(exact, inside)
        return member[()] if isinstance(member, np.ndarray) else member

    def units(self, numbers: Any) -> Array:
        low, high = self.ends
        if self._is_wide:
            numbers, low, high = map(np.arcsinh, (numbers, low, high))
        return np.asarray(np.clip((numbers - low) / np.where(high > low, high - low, 1), 0, 1))

    def _arguments(self) -> tuple[Any, ...]:
        return self.shape, self.low, self.high

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._arguments()))})"


class Integers(Box):
    """Arrays with whole entries from ``low`` to ``high``, with both ends."""

    is_whole = True

    def _check(self) -> None:
        super()._check()
        if not (is_number(self.low) and is_number(self.high)):
            return
        if math.ceil(self.low) > self.high or max(-self.low, self.high) > 2**52:
            raise ValueError(f"{self} must hold a whole number, and none beyond 2**52")

    @cached_property
    def ends(self) -> tuple[Any, Any]:
        return math.ceil(self.low) - 0.49, math.floor(self.high) + 0.49  # equal shares for all

    def numbers(self, units: Array) -> Array:
        low, high = self.ends
        return np.asarray(np.rint(low + (high - low) * units).astype(np.int64))


class Ball(Box):
    """Arrays whose rows, along the last axis, have a Euclidean length of ``radius`` at most."""

    def __init__(self, shape: Size | Sequence[Size], radius: Number = 1) -> None:
        if not (isinstance(radius, str) or (is_number(radius) and radius > 0)):
            raise ValueError(f"a radius must be above 0, or a formula, got {radius!r}")
        super().__init__(shape, f"-({radius})" if isinstance(radius, str) else -radius, radius)

    def project(self, numbers: Array) -> Any:
        lengths = np.sqrt(np.square(numbers).sum(axis=-1, keepdims=True))
        return numbers * (self.high / np.maximum(lengths, self.high))

    def _arguments(self) -> tuple[Any, ...]:
        return self.shape, self.high


class Sphere(Ball):
    """Arrays whose rows, along the last axis, have a Euclidean length of exactly ``radius``."""

    def project(self, numbers: Array) -> Any:
        rows = np.atleast_1d(unit(numbers))
        rows[..., 0] += ~rows.any(axis=-1)
        return self.high * rows.reshape(self.shape)


class Simplex(Box):
    """Arrays whose rows, along the last axis, are probability vectors."""

    def __init__(self, shape: Size | Sequence[Size]) -> None:
        super().__init__(shape, 0, 1)

    def project(self, numbers: Array) -> Any:
        weights = numbers + ~numbers.any(axis=-1, keepdims=True)
        return weights / weights.sum(axis=-1, keepdims=True)

    def _arguments(self) -> tuple[Any, ...]:
        return (self.shape,)


class Permutation(Box):
    """The orderings of 0 to n - 1."""

    is_whole = True

    def __init__(self, n: Size) -> None:
        super().__init__((n,), 0, n)

    def project(self, numbers: Array) -> Any:
        ranks = np.empty(len(numbers), dtype=np.int64)
        ranks[numbers.argsort(kind="stable")] = np.arange(len(numbers))
        return ranks

    def _arguments(self) -> tuple[Any, ...]:
        return self.shape


class PositiveDefinite(Box):
    """Symmetric n by n matrices with eigenvalues from ``low`` to ``high``."""

    def __init__(self, n: Size, low: Number, high: Number) -> None:
        super().__init__((n, n), low, high)

    def _check(self) -> None:
        super()._check()
        if is_number(self.low) and self.low < 0:
            raise ValueError(f"{self}: its eigenvalues cannot be negative")

    @cached_property
    def ends(self) -> tuple[Any, Any]:
        reach, is_diagonal = (self.high - self.low) / 2, np.eye(self.shape[0], dtype=bool)
        return np.where(is_diagonal, self.low, -reach), np.where(is_diagonal, self.high, reach)

    def project(self, numbers: Array) -> Any:
        matrix = np.where(np.tri(len(numbers), dtype=bool), numbers, numbers.T)
        values, vectors = np.linalg.eigh(matrix)
        if self.low <= values[0] and values[-1] <= self.high:
            return matrix
        clipped = (vectors * values.clip(self.low, self.high)) @ vectors.T
        return (clipped + clipped.T) / 2

    def exact_member(self, numbers: Array) -> Any:
        """A projection in floating point may end just outside, and is then drawn in a little."""
        matrix, (low, high) = decimals(self.project(numbers)), map(decimals, self._exact_ends)
        centre = decimals(np.eye(len(numbers))) * (real(low) + high) / 2
        for share in (0, 1e-12, 1e-8):
            values = eigvalsh(member := matrix + (centre - matrix) * real(share))
            with suppress(Undecided):
                if values[0] >= low and values[-1] <= high:
                    return member
        raise NotExact("a matrix on the edge of its space")

    def _arguments(self) -> tuple[Any, ...]:
        return self.shape[0], self.low, self.high


def read_spaces(forall: Mapping[str, Box]) -> dict[str, Box]:
    if not isinstance(forall, Mapping) or not all(
        isinstance(name, str) and isinstance(space, Box) for name, space in forall.items()
    ):
        raise ValueError("forall must be a dict from names to spaces, such as {'x': Box(3, 0, 1)}")
    return dict(forall)
