"""The space of settings. A step that would leave the domain stops on its edge."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from itertools import product

import numpy as np

from greedybounds.bounds.language.domain import Domain, Key
from greedybounds.bounds.language.spaces import Range, Space

_BISECTIONS = 12  # they place an edge to within 1/4096 of a step, on a log scale
_EXAMPLES_TRIED = 12  # as starts, to find a setting with a given value
_NUDGES = (0, 1, -1, 2, -2)  # a condition may allow only some whole numbers, such as multiples
_SCANNED = 10_000  # whole numbers next to an end that is not allowed
_NEAR = 4  # whole numbers closer than this, as on n = p + 3, keep their difference as they grow
_COPYING = 0.15  # the share of mutations that copy another variable, as bounds break at n = p


def with_value(key: Key, axis: int, value: object) -> Key:
    return (*key[:axis], value, *key[axis + 1 :])


class Settings:
    """The product of the variables' spaces, cut by the domain's conditions.

    A setting is left out if its bound is under ``least_bound``, or too large to compute.
    """

    def __init__(self, domain: Domain, least_bound: float) -> None:
        self.domain, self.least_bound = domain, least_bound
        self.spaces: dict[int, Space] = {}  # those that hold more than one value
        self.ranges: dict[int, Range] = {}
        self._held: Mapping[int, object] = {}
        self._can_be_measured: Callable[[Key], bool] = lambda key: True
        for axis, space in enumerate(domain.variables.values()):
            if isinstance(space, Range):
                self.spaces[axis] = self.ranges[axis] = space
            elif len(space.options) > 1:
                self.spaces[axis] = space

    def widened(self, factors: Mapping[int, float]) -> "Settings":
        """Return it with these ranges reaching so many times further at their open ends."""
        found = copy(self)
        wider = {axis: self.ranges[axis].widened(factor) for axis, factor in factors.items()}
        found.spaces, found.ranges = self.spaces | wider, self.ranges | wider
        return found

    def holding(self, held: Mapping[int, object]) -> "Settings":
        """Return it with these variables fixed."""
        found = copy(self)
        found._held = held
        found.spaces = {axis: space for axis, space in self.spaces.items() if axis not in held}
        found.ranges = {axis: span for axis, span in self.ranges.items() if axis not in held}
        return found

    def only_where(self, can_be_measured: Callable[[Key], bool]) -> "Settings":
        found = copy(self)
        found._can_be_measured = can_be_measured
        return found

    def allows(self, key: Key) -> bool:
        domain = self.domain
        try:
            is_allowed = (
                all(key[axis] == value for axis, value in self._held.items())
                and domain.allows(key)
                and self.least_bound <= domain.bound(key) < math.inf
                and domain.failure(key) >= domain.least_failure
            )
        except ValueError:
            if domain.in_range(key):
                raise
            return False  # a theorem promises nothing beyond its ranges
        return is_allowed and self._can_be_measured(key)

    @property
    def leaves_out_small_bounds(self) -> bool:
        return min(map(self.domain.bound, self.domain.examples)) < self.least_bound

    def count(self) -> float:
        """Return the number of settings, allowed or not. A real range makes it infinite."""
        return math.prod(space.count() for space in self.spaces.values())

    def plainest_first(self) -> Iterator[Key]:
        """Yield every setting, in growing boxes from the plainest corner. Some are not allowed."""
        start, sizes = self.domain.examples[0], {i: s.count() for i, s in self.spaces.items()}
        if math.inf in sizes.values():
            return
        for shell in range(int(max(sizes.values(), default=0))):
            # Each setting in the shell has a first axis on which it reaches this far.
            for first in (axis for axis, size in sizes.items() if shell < size):
                ranks = [
                    [shell] if axis == first else range(int(min(size, shell + (axis > first))))
                    for axis, size in sizes.items()
                ]
                for chosen in product(*ranks):
                    values = {
                        i: self.spaces[i].at_rank(r) for i, r in zip(sizes, chosen, strict=True)
                    }
                    yield tuple(values.get(axis, own) for axis, own in enumerate(start))

    def sample(self, key: Key, rng: np.random.Generator, keep: int | None = None) -> Key:
        """Draw the variables anew, other than ``keep``. Any instance stays."""
        drawn = {axis: space.sample(rng) for axis, space in self.spaces.items()}
        return tuple(own if axis == keep else drawn.get(axis, own) for axis, own in enumerate(key))

    def mutate(self, key: Key, rng: np.random.Generator, keep: int) -> Key:
        """Change one variable, other than ``keep``."""
        others = [axis for axis in self.spaces if axis != keep]
        axis = others[rng.integers(len(others))]
        value = self.spaces[axis].mutate(key[axis], rng)
        if (span := self.ranges.get(axis)) and rng.random() < _COPYING:
            copies = [key[i] for i in self.ranges if i != axis and span.low <= key[i] <= span.high]
            value = span.nearest(copies[rng.integers(len(copies))]) if copies else value
        return self.edge(key, with_value(key, axis, value))

    def shrink(self, key: Key, axis: int) -> list[Key]:
        """Return allowed settings with a plainer value of one variable, the plainest first."""
        plainer = (with_value(key, axis, value) for value in self.spaces[axis].shrink(key[axis]))
        return [each for each in dict.fromkeys(self.edge(key, k) for k in plainer) if each != key]

    def between(self, start: Key, end: Key, share: float) -> Key:
        """Go that share of the way on log scales. Past 1, go on in the same direction."""
        return tuple(
            self.ranges[i].nearest(a * (b / a) ** share) if i in self.ranges else b
            for i, (a, b) in enumerate(zip(start, end, strict=True))
        )

    def edge(self, inside: Key, target: Key) -> Key:
        """Return the allowed setting nearest to ``target``, on the way from an allowed one."""
        if self.allows(target):
            return target
        for _ in range(_BISECTIONS):
            if (middle := self.between(inside, target, 0.5)) in (inside, target):
                break
            inside, target = (middle, target) if self.allows(middle) else (inside, middle)
        return inside

    def repaired(self, key: Key, keep: int, anchor: Key | None = None) -> Key | None:
        """Return a nearby allowed setting with the same value of ``keep``, if one is found."""
        if self.allows(key):
            return key
        others = {axis: span for axis, span in self.ranges.items() if axis != keep}
        for axis, span in others.items():
            for value in (span.low, span.high):
                if self.allows(inside := with_value(key, axis, value)):
                    return self.edge(inside, key)
        if keep in self.ranges:
            for axis, span in others.items():  # as "m divides n" allows
                if self.allows(equal := with_value(key, axis, span.nearest(key[keep]))):
                    return equal
        if self.domain.is_narrow:
            with suppress(ValueError):  # a condition may be undefined beyond the ranges
                if solved := next(filter(self.allows, self.domain.solved(key, others)), None):
                    return solved
        return None if anchor is None else self.edge(anchor, key)

    def moved(self, key: Key, axis: int, value: float) -> Iterator[Key]:
        """Yield a setting at another value: alone, with all ranges in step, and with each one."""
        yield (alone := with_value(self.between(key, key, 0), axis, value))
        if axis not in self.ranges:
            return
        in_step = {}
        for other, span in self.ranges.items():
            if other != axis:
                gap = key[other] - key[axis]
                way = -1 if span.direction * self.ranges[axis].direction < 0 else 1
                is_near = span.whole and abs(gap) < min(_NEAR, key[axis])
                scaled = value + gap if is_near else key[other] * (value / key[axis]) ** way
                in_step[other] = span.nearest(scaled)
        alike = [i for i in in_step if self.ranges[i].direction == self.ranges[axis].direction]
        yield tuple(in_step[i] if i in alike else own for i, own in enumerate(alone))
        yield from (with_value(alone, other, own) for other, own in in_step.items())

    def along(self, first: Key, second: Key, axis: int, value: float) -> Key:
        """Return the setting with this value on the line through two others."""
        share = math.log(value / first[axis]) / math.log(second[axis] / first[axis])
        return with_value(self.between(first, second, min(share, _NEAR)), axis, value)

    def grid(self, axis: int, count: int) -> list[Key]:
        """Return an allowed setting at each of a few values, in order toward the open end."""
        space = self.spaces[axis]
        if not isinstance(space, Range):
            return list(filter(None, (self._somewhere(axis, i) for i in range(int(space.count())))))
        first, last = (self._furthest(axis, end) for end in (space.low, space.high))
        inner = np.geomspace(float(first[axis]), float(last[axis]), count)[1:-1].tolist()
        by_value = {key[axis]: key for key in (*self.at_values(axis, inner), first, last)}
        return [by_value[value] for value in sorted(by_value, reverse=space.direction < 0)]

    def at_values(self, axis: int, targets: Iterable[float]) -> list[Key]:
        """Return an allowed setting at or near each of these values, where there is one."""
        span, by_value = self.ranges[axis], dict[float, Key]()
        for target in targets:
            near = [span.nearest(target + step) for step in (_NUDGES if span.whole else [0])]
            if key := next(filter(None, (self._somewhere(axis, value) for value in near)), None):
                by_value.setdefault(key[axis], key)
        return list(by_value.values())

    def corners(self) -> Iterator[Key]:
        """Yield the allowed settings at which every range is at one of its ends."""
        for key in self.examples():
            if all(key[axis] in (span.low, span.high) for axis, span in self.ranges.items()):
                yield key

    def examples(self) -> list[Key]:
        return list(filter(self.allows, self.domain.examples))

    def _somewhere(self, axis: int, value: float) -> Key | None:
        examples = self.examples()
        for example in examples[:: max(1, len(examples) // _EXAMPLES_TRIED)]:
            if found := self.repaired(with_value(example, axis, value), axis):
                return found
        return next((key for key in examples if key[axis] == value), None)

    def _furthest(self, axis: int, end: float) -> Key:
        if found := self._somewhere(axis, end):
            return found
        best = min(self.examples(), key=lambda key: abs(math.log(key[axis] / end)))
        span, outside = self.ranges[axis], end
        for _ in range(_BISECTIONS):
            middle = span.nearest(math.sqrt(best[axis]) * math.sqrt(outside))
            if found := self.repaired(with_value(best, axis, middle), axis):
                best = found
            else:
                outside = middle
        # Bisection stops at the first gap, and a condition such as "a power of 2" has many.
        if not span.whole:
            return best
        inward = range(int(end), int(best[axis]), 1 if end < best[axis] else -1)[:_SCANNED]
        further = (with_value(best, axis, value) for value in inward)
        return next(filter(self.allows, further), best)
