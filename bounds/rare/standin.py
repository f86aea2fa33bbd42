"""A stand-in for numpy's Generator, whose draws are functions of a tape."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from greedybounds.bounds.rare import quantiles
from greedybounds.bounds.rare.tape import SINGLES, Tape
from greedybounds.core.arrays import Array

_SEEDS = 10**6  # one integer out of so many is taken for a seed, which no small move can follow
_FIRST_SINGLES = 16


class StandIn(np.random.Generator):
    """Any method that is not written here draws from ``bits``, and so cannot be followed.

    numpy's own ``multivariate_normal`` and ``permutation`` call methods that are.
    """

    def __init__(self, bits: np.random.BitGenerator, path: tuple[int, ...] = ()) -> None:
        super().__init__(bits)
        self._path = path

    def play(self, tape: Tape, stretch: float = 1.0) -> "StandIn":
        """Start a run on this tape, with each of its numbers multiplied by ``stretch``."""
        self._tape, self._stretch, self._calls, self._children = tape, stretch, 0, 0
        self._singles: list[float] = []  # read ahead, with the next one last
        self._singles_read = 0
        return self

    def _single(self) -> float:
        """A loop may draw hundreds of numbers one by one, so they are read and moved in bulk."""
        if not self._singles:
            start, self._singles_read = self._singles_read, 4 * self._singles_read or _FIRST_SINGLES
            read = self._tape.read((self._path, SINGLES), self._singles_read)
            self._singles = (read[start:][::-1] * self._stretch).tolist()
        return self._singles.pop()

    def _normals(self, size: Any, *parameters: Any) -> Any:
        if size is None:
            arrays = [each for each in parameters if getattr(each, "ndim", 0)]
            if not arrays:
                return np.float64(self._single())
            size = np.broadcast(*arrays).shape
        is_flat = isinstance(size, int | np.integer)
        self._calls += 1
        read = self._tape.read((self._path, self._calls), size if is_flat else math.prod(size))
        numbers = read.copy() if self._stretch == 1 else read * self._stretch
        return numbers if is_flat else numbers.reshape(size)

    def _filled(self, law: Callable[[Array], Any], size: Any, dtype: Any, out: Any) -> Any:
        drawn = law(self._normals(size if out is None else out.shape))
        if out is not None:
            out[...] = drawn
            return out
        return drawn.item() if size is None else drawn.astype(dtype, copy=False)

    def spawn(self, n_children: int) -> list[np.random.Generator]:
        numbers = range(self._children, self._children + n_children)
        self._children += n_children
        children = [StandIn(self.bit_generator, (*self._path, number)) for number in numbers]
        return [child.play(self._tape, self._stretch) for child in children]

    def standard_normal(self, size: Any = None, dtype: Any = float, out: Any = None) -> Any:
        if size is None and out is None:
            return self._single()
        return self._filled(np.asarray, size, dtype, out)

    def random(self, size: Any = None, dtype: Any = float, out: Any = None) -> Any:
        if size is None and out is None:
            return quantiles.random_number(self._single())
        return self._filled(quantiles.random, size, dtype, out)

    def standard_exponential(
        self, size: Any = None, dtype: Any = float, method: Any = None, out: Any = None
    ) -> Any:
        return self._filled(quantiles.exponential, size, dtype, out)

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Any = None,
        dtype: Any = np.int64,
        endpoint: bool = False,
    ) -> Any:
        low, high = (0, low) if high is None else (low, high)
        count = np.subtract(high, low, dtype=float) + endpoint
        if size is None and count.ndim == 0 and count >= _SEEDS:
            return super().integers(low, high, None, dtype, endpoint)
        if not 0 < count.min() <= count.max() < 2**53:
            return super().integers(low, high, size, dtype, endpoint)
        ranks = (quantiles.random(self._normals(size, count)) * count).astype(np.int64)
        return (low + ranks).astype(dtype, copy=False)[()]

    def choice(
        self,
        a: Any,
        size: Any = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        options = np.asarray(a)
        count = options.shape[axis] if options.ndim else int(options)
        if replace or p is not None or size is None or np.prod(size) > count or count >= _SEEDS:
            return super().choice(a, size, replace, p, axis)  # it calls random or integers
        chosen = self._normals(count).argsort()[: np.prod(size)].reshape(size)
        return options.take(chosen, axis) if options.ndim else chosen

    def shuffle(self, x: Any, axis: int = 0) -> None:
        if isinstance(x, np.ndarray):
            x[...] = x.take(self._normals(x.shape[axis]).argsort(), axis)
        else:
            x[:] = [x[place] for place in self._normals(len(x)).argsort()]

    def dirichlet(self, alpha: Any, size: Any = None) -> Any:
        shape = (*np.atleast_1d(() if size is None else size).astype(int), len(alpha))
        weights = self.standard_gamma(alpha, shape)
        return weights / weights.sum(axis=-1, keepdims=True)

    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> Any:
        """Each count is binomial, given those before it."""
        chances = np.asarray(pvals, dtype=float)
        if chances.ndim > 1:
            return super().multinomial(n, pvals, size)
        left, rest, counts = n if size is None else np.full(size, n), 1.0, []
        for chance in chances[:-1]:
            counts.append(self.binomial(left, min(chance / rest, 1) if rest > 0 else 0))
            left, rest = left - counts[-1], rest - chance
        return np.stack([*counts, left], axis=-1)


def _method(law: Callable[..., Any]) -> Callable[..., Any]:
    count = law.__code__.co_argcount - 1

    def draw(self: StandIn, *given: Any, size: Any = None, **named: Any) -> Any:
        if len(given) > count:
            given, size = given[:count], given[count]
        given = tuple(map(_number_or_array, given))
        if named:
            named = {name: _number_or_array(value) for name, value in named.items()}
        drawn = law(self._normals(size, *given, *named.values()), *given, **named)
        return drawn.item() if size is None and drawn.ndim == 0 else drawn

    return draw


def _number_or_array(value: Any) -> Any:
    return value if isinstance(value, int | float) else np.asarray(value)[()]


for _law in quantiles.LAWS:
    setattr(StandIn, _law.__name__, _method(_law))
