"""A tape: the standard normals that one run's draws are made from, and small moves of them."""

import math
from typing import NamedTuple

import numpy as np

from greedybounds.core.arrays import Array

# A stream, by its path of spawns, and the number of a call on it. Each call has numbers of its own,
# so a call that takes more or fewer of them does not shift the later calls.
Place = tuple[tuple[int, ...], int]
SINGLES = 0  # in place of a number: the calls that draw one number each share a segment
_NONE = np.zeros(0)


class Move(NamedTuple):
    """A random change that is reversible, and leaves standard normals standard normal."""

    size: float  # from 0 to 1
    redraws: bool  # that share of the numbers are drawn anew. If not, all are nudged

    def apply(self, old: Array, fresh: Array, noise: np.random.Generator) -> Array:
        if self.redraws:
            return np.where(noise.random(old.size) < self.size, fresh, old)
        return math.sqrt(1 - self.size**2) * old + self.size * fresh


class Tape:
    """It is endless, and each number is drawn when it is first read."""

    __slots__ = ("_move", "_noise", "_parent", "_segments")

    def __init__(self, noise: np.random.Generator) -> None:
        self._noise = noise
        self._segments: dict[Place, Array] = {}
        self._parent: dict[Place, Array] = {}
        self._move = Move(1.0, redraws=False)

    def moved(self, move: Move) -> "Tape":
        found = Tape(self._noise)
        found._parent, found._move = self._segments, move
        return found

    def forget_its_parent(self) -> None:
        """The numbers that were not read did not matter, so they may as well be drawn anew."""
        self._parent = {}

    @property
    def size(self) -> int:
        return sum(segment.size for segment in self._segments.values())

    @property
    def work(self) -> float:
        """About how many one-line samplers take as long as drawing it does."""
        singles = sum(each.size for (_, call), each in self._segments.items() if call == SINGLES)
        return len(self._segments) / 4 + self.size / 1000 + singles / 50

    def read(self, place: Place, count: int) -> Array:
        """Return the first numbers of a call. They must not be changed."""
        known = self._segments.get(place, _NONE)
        if known.size >= count:
            return known[:count]
        more = self._noise.standard_normal(count - known.size)
        old = self._parent.get(place, _NONE)[known.size : count]
        if old.size == more.size:
            more = self._move.apply(old, more, self._noise)
        elif old.size:
            more[: old.size] = self._move.apply(old, more[: old.size], self._noise)
        self._segments[place] = np.concatenate([known, more]) if known.size else more
        return self._segments[place]
