"""The values that a variable may take: a range, choices, or one fixed value."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Protocol

import numpy as np

from greedybounds.bounds.labels import label

MOST_CHOICES = 50
_DIRECTIONS = {"large": 1, "small": -1, "none": 0}
_AT_AN_END = 0.2  # the chance of drawing each end of a range, as bounds often break there
_STEPS = (0.015, 0.05, 0.15, 0.4)  # as shares of a range's length on a log scale
_PLAINER_VALUES = 5


class Space(Protocol):
    """A search handles each value by its key, which is hashable and the same in every process."""

    def value(self, key: Any) -> Any:
        """Return what a measure is given."""

    def sample(self, rng: np.random.Generator) -> Any:
        """Draw a key."""

    def mutate(self, key: Any, rng: np.random.Generator) -> Any:
        """Draw a key near this one."""

    def shrink(self, key: Any) -> list[Any]:
        """Return the keys of plainer values, the plainest first."""

    def count(self) -> float:
        """Return the number of values, which may be infinite."""

    def at_rank(self, rank: int) -> Any:
        """Return the key of one of those values, counted from 0."""


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def plain(value: Any) -> Any:
    """Return a value as reports store it: a number, a truth value or a name."""
    if is_number(value) and isinstance(value, Integral):
        return int(value)
    if is_number(value) and math.isfinite(value):  # JSON has no infinity
        return float(value)
    return value if isinstance(value, bool) else label(value)


@dataclass(frozen=True)
class Range:
    """Positive numbers, searched on a log scale. Each is its own key."""

    low: float
    high: float
    whole: bool
    direction: int  # the theorem claims to go on for ever as the value grows (1) or shrinks (-1)
    listed: tuple[float, ...] = ()  # the only values allowed, if they were given as a list

    def value(self, key: float) -> float:
        return key

    def sample(self, rng: np.random.Generator) -> float:
        share = min(max((rng.random() - _AT_AN_END) / (1 - 2 * _AT_AN_END), 0), 1)
        return self.nearest(self.low ** (1 - share) * self.high**share)

    def mutate(self, key: float, rng: np.random.Generator) -> float:
        if rng.random() < _AT_AN_END:
            return self.low if rng.random() < 0.5 else self.high
        length = math.log(self.high) - math.log(self.low)
        return self.nearest(key * math.exp(length * rng.choice(_STEPS) * rng.uniform(-2, 2)))

    def shrink(self, key: float) -> list[float]:
        plainest = self.high if self.direction < 0 else self.low
        spaced = np.geomspace(float(plainest), float(key), _PLAINER_VALUES)[1:].tolist()
        rounded = (self.nearest(float(f"{value:.1g}")) for value in spaced)
        return [plainest, *(value for value in rounded if not self.whole or value <= key)]

    def count(self) -> float:
        return len(self.listed) or (self.high - self.low + 1 if self.whole else math.inf)

    def at_rank(self, rank: int) -> float:
        return self.listed[rank] if self.listed else self.low + rank

    def nearest(self, value: float) -> float:
        """Return the nearest allowed value. A real one has three digits, to be easy to type."""
        if self.listed:
            return min(self.listed, key=lambda allowed: abs(math.log(allowed / max(value, 1e-300))))
        return min(max(round(value) if self.whole else float(f"{value:.3g}"), self.low), self.high)

    def widened(self, factor: float) -> "Range":
        if self.listed or not self.direction:
            return self
        if self.direction > 0:
            high = self.high * factor
            return replace(self, high=round(high) if self.whole else float(f"{high:.3g}"))
        low = self.low / factor
        return replace(self, low=max(1, round(low)) if self.whole else float(f"{low:.3g}"))

    def __str__(self) -> str:
        return ",".join(map(str, self.listed)) or f"{self.low}..{self.high}"


@dataclass(frozen=True)
class Choices:
    """Alternatives with no order, keyed by position. A fixed value is the only one of its kind."""

    options: tuple[Any, ...]

    def value(self, key: int) -> Any:
        return self.options[key]

    def sample(self, rng: np.random.Generator) -> int:
        return int(rng.integers(len(self.options)))

    def mutate(self, key: int, rng: np.random.Generator) -> int:
        return self.sample(rng)

    def shrink(self, key: int) -> list[int]:
        return list(range(key))

    def count(self) -> float:
        return len(self.options)

    def at_rank(self, rank: int) -> int:
        return rank

    def __str__(self) -> str:
        return ",".join(str(plain(option)) for option in self.options)


def read_variables(
    over: Mapping[str, Any], limits: Mapping[str, str]
) -> dict[str, Range | Choices]:
    if not isinstance(over, Mapping) or not all(isinstance(name, str) for name in over):
        raise ValueError("over must be a dict from the variables' names to their values")
    for name, limit in limits.items():
        if name not in over or limit not in _DIRECTIONS:
            raise ValueError(
                f"limits takes variables of over, each large, small or none; got {name}={limit!r}"
            )
    return {name: _variable(name, given, limits.get(name)) for name, given in over.items()}


def _variable(name: str, given: Any, limit: str | None) -> Range | Choices:
    if isinstance(given, range):
        is_whole = given and abs(given.step) == 1
        given = tuple(sorted([given[0], given[-1]])) if is_whole else [*given[: MOST_CHOICES + 1]]
    if isinstance(given, tuple) and len(given) == 2 and all(map(is_number, given)):
        low, high = (plain(end) if abs(end) < math.inf else end for end in given)
        if not low <= high:
            raise ValueError(f"the domain is empty: {name} runs from {low} down to {high}")
        if low == high:
            return Choices((low,))
        if not 1e-300 < low < high < 1e300:
            raise ValueError(
                f"{name} runs from {low} to {high}, but a range is searched on a log scale, and "
                "needs finite ends above 0; give other values as a list"
            )
        if isinstance(low, int) and isinstance(high, int):
            return Range(low, high, True, open_end(low, high, limit))
        return Range(float(low), float(high), False, open_end(low, high, limit))
    if not isinstance(given, list):
        return Choices((given,))
    names = [plain(option) for option in given]
    if not names:
        raise ValueError(f"the domain is empty: {name} has no choices")
    if len(names) > MOST_CHOICES:
        raise ValueError(f"{name} may have up to {MOST_CHOICES} choices")
    if repeated := [each for each in names if names.count(each) > 1]:
        raise ValueError(f"each choice needs a name of its own, but {name} has {repeated[0]} twice")
    if len(names) >= 3 and all(is_number(option) and option > 0 for option in names):
        low, high = min(names), max(names)
        return Range(low, high, False, open_end(low, high, limit), tuple(sorted(names)))
    return Choices(tuple(given))


def open_end(low: float, high: float, limit: str | None) -> int:
    """By default, the open end is the one further from 1."""
    return _DIRECTIONS[limit] if limit else 1 if low * high >= 1 else -1
