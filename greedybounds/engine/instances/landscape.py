"""The measure at one setting as a function of the instance."""

import math
import warnings
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from functools import lru_cache, partial
from numbers import Real
from statistics import fmean
from typing import Any

import numpy as np

from greedybounds.bounds.language.certifying import STEPS
from greedybounds.bounds.language.domain import NUMBERS, Domain, Instance, Key, Values
from greedybounds.bounds.language.following import CHANCE
from greedybounds.bounds.language.sides import INFINITE
from greedybounds.bounds.language.trial import SKIPPED, Trial, judged_values
from greedybounds.bounds.statistics.ratios import Statistic
from greedybounds.core.arrays import Array, generator
from greedybounds.engine.instances.patterns import carried

Units = list[Array]  # an instance as the search sees it: numbers in [0, 1] for each space
_STEPS_TO_VERIFY = 300_000  # of exact arithmetic, in one careful climb


def packed(units: Units) -> Instance:
    return tuple((part.shape, part.tobytes()) for part in units)


def unpacked(instance: Instance) -> Units:
    return [np.frombuffer(data).reshape(shape) for shape, data in instance]


@contextmanager
def quietly() -> Iterator[None]:
    """Corners are tried on purpose, and a measure may warn at each."""
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        yield


class Landscape:
    def __init__(self, domain: Domain, key: Key) -> None:
        self.domain, self.values, self.bound = domain, Values(domain, key), domain.bound(key)
        self.spaces = domain.spaces_at(self.values)
        self.shapes = [space.shape or (1,) for space in self.spaces.values()]
        self._is_plain = domain.has_plain_bound and domain.sides.is_one_name
        self.own = self.fitted(key[-1])

    def fitted(self, instance: Instance) -> Units:
        """Carry an instance to this setting's shapes. With none, return an ordinary one."""
        if instance:
            return list(map(carried, unpacked(instance), self.shapes))
        rng = generator(0)
        return next(iter(self.starts()), None) or [rng.random(shape) for shape in self.shapes]

    def starts(self) -> list[Units]:
        """Return the instances that the measure wants every search to try."""
        return [
            unpacked(self.instance_of(each)) for each in self.domain.measure.starts(self.values)
        ]

    def instance_of(self, arrays: Mapping[str, Any]) -> Instance:
        return packed(
            [space.units(np.atleast_1d(arrays[name])) for name, space in self.spaces.items()]
        )

    def as_lists(self) -> dict[str, Any]:
        arrays = self.enter(self.numbers(self.own))
        return {name: np.asarray(array).tolist() for name, array in arrays.items()}

    def numbers(self, units: Units) -> list[Array]:
        pairs = zip(self.spaces.values(), units, strict=True)
        return [space.numbers(part).reshape(space.shape) for space, part in pairs]

    def enter(self, numbers: Sequence[Array]) -> dict[str, Any]:
        """Make these the instance among the values, and return its arrays."""
        pairs = zip(self.spaces.items(), numbers, strict=True)
        arrays = {name: space.project(part) for (name, space), part in pairs}
        self.values.update(arrays)
        self.values[NUMBERS] = dict(zip(self.spaces, numbers, strict=True))
        return arrays

    def is_allowed(self) -> bool:
        return all(rule(self._copied()) for rule in self.domain.given_of_instances)

    def _copied(self) -> ChainMap[str, Any]:
        """A condition may sort or scale an array in place, which must not reach the measure."""
        return ChainMap({name: copy(self.values[name]) for name in self.spaces}, self.values)

    def judged(self, trial: Trial, runs: Sequence[Mapping[str, Any]], sign: int) -> Array:
        values, _ = judged_values(self.domain, runs, self.bound, sign, trial.compares_means)
        return values.clip(-INFINITE, INFINITE)

    def value(self, trial: Trial, sign: int, rng: np.random.Generator) -> float:
        """Measure once. This is a climb's inner loop, so a plain number skips the table."""
        sides, measured = self.domain.sides, self.domain.measure(self.values, rng)
        value = measured.get(sides.statement.quantity)
        if not (self._is_plain and isinstance(value, Real)):
            rows = trial.rows(sides, self.values, measured)
            value = self.bound * sign * (sign * sides.ratios(rows[:, 1], rows[:, 2], sign)).max()
        return min(max(float(value), -INFINITE), INFINITE) if value == value else math.nan


_landscape_at = lru_cache(maxsize=1)(Landscape)  # runs at one setting come together


def run(trial: Trial, domain: Domain, key: Key, rng: np.random.Generator) -> Mapping[str, Any]:
    """Measure a setting with its instance once."""
    landscape = _landscape_at(domain, key)
    with quietly():
        landscape.enter(landscape.numbers(landscape.own))
        if not landscape.is_allowed():
            raise ValueError("no instance was found that suits given")
        measured = trial.at(landscape.values, rng, only=domain.sides)
        if isinstance(value := measured.get(domain.statement.quantity), float | np.floating):
            measured[domain.statement.quantity] = np.clip(float(value), -INFINITE, INFINITE)
    return measured


class Objective:
    """A climb's score for an instance: the ratio to the bound, turned so that larger is worse.

    An instance that is skipped scores minus infinity. Each meets the same random numbers.
    """

    def __init__(
        self,
        trial: Trial,
        landscape: Landscape,
        statistic: Statistic,
        runs: int,
        rng: np.random.Generator,
        most: int = 0,
    ) -> None:
        """``runs`` is 0 for a measure without noise. One that leads gets more, up to ``most``."""
        self.landscape, self.statistic, self.rng = landscape, statistic, rng
        self.trial, self._once = trial, partial(landscape.value, trial, statistic.sign, rng)
        self.streams = rng.integers(2**62, size=max(runs, most)).tolist()
        self._fewest, self.made = runs, 0
        self._best_runs: dict[int, Any] = {}  # by their streams
        self.best, self.best_units = -math.inf, landscape.own
        self.watched = math.inf  # a score from which a careful climb verifies, as at each new best
        self._steps_left = _STEPS_TO_VERIFY
        self.tried = self.failed = self.fragile = 0
        self.records: list[list[float]] = []  # the count of instances and the score, at each best
        self.first_failure: Units = []
        self.infinite: Units = []
        self._scores: dict[int, float] = {}

    def __call__(self, units: Units) -> float:
        numbers = self.landscape.numbers(units)
        try:
            arrays = self.landscape.enter(numbers).values()
            seen = hash(b"".join([np.asarray(array).tobytes() for array in arrays]))
            if seen not in self._scores:
                self._scores[seen] = -math.inf
                if self.landscape.is_allowed():
                    self._scores[seen] = self._score(units)
            return self._scores[seen]
        except Exception:
            self.failed, self.first_failure = self.failed + 1, self.first_failure or units
            return -math.inf

    def _score(self, units: Units) -> float:
        landscape, sign = self.landscape, self.statistic.sign
        self.tried += 1
        if self.streams:
            level, runs = self._raced()
        else:
            level, runs, self.made = self._once(), {}, self.made + 1
        if level != level:
            raise ValueError("NaN")
        score = sign * level / landscape.bound
        if self.trial.is_careful and not self.streams and score > min(self.best, self.watched):
            level = self._verified()
            score = sign * level / landscape.bound
        if score > -math.inf and sign * level >= INFINITE / max(len(self.streams), 1):
            self.infinite = self.infinite or units
            return -math.inf  # the climb goes on, toward a finite case
        if score > self.best:
            self.best, self.best_units = score, units
            self.records.append([self.tried, score])
            self._best_runs = runs
        return score

    def _verified(self) -> float:
        """Return the present instance's careful value, or the safest one if it has none."""
        landscape, sign = self.landscape, self.statistic.sign
        if self._steps_left > 0:
            run = self.trial.at(landscape.values, self.rng)
            self._steps_left -= max(run.get(STEPS, 0), _STEPS_TO_VERIFY // 1000)
            if SKIPPED not in run:
                return float(landscape.judged(self.trial, [run], sign)[0])
            self.fragile += 1
        return -sign * math.inf

    def off_the_grid(self, units: Units) -> float:
        """Return the score with no entry rounded, for a gradient. It is not kept."""
        landscape = self.landscape
        self.tried, self.made = self.tried + 1, self.made + 1
        try:
            pairs = zip(landscape.spaces.values(), units, strict=True)
            landscape.enter([space.between(part).reshape(space.shape) for space, part in pairs])
            level = self._once() if landscape.is_allowed() else math.nan
        except Exception:
            level = math.nan
        return -math.inf if math.isnan(level) else self.statistic.sign * level / landscape.bound

    def _raced(self) -> tuple[float, dict[int, Any]]:
        """Double an instance's runs while it leads the best one on the same streams.

        They come in a new order each time, or the best would be fitted to the first few.
        """
        landscape, sign, best, runs = self.landscape, self.statistic.sign, self._best_runs, {}

        def level(done: dict[int, Any], streams: Iterable[int]) -> float:
            return self._level([done[each] for each in streams])

        due, sides = self._fewest, landscape.domain.sides
        is_raced = len(best) > due
        for stream in self.rng.permutation(self.streams).tolist() if is_raced else self.streams:
            self.made += 1
            runs[stream] = self.trial.at(landscape.values, generator(stream), only=sides)
            if is_raced and len(runs) == due:
                if sign * (lead := level(runs, runs) - level(best, runs)) <= 0:
                    return level(best, self.streams) + lead, runs
                due *= 2
        return level(runs, self.streams), runs

    def _level(self, runs: Sequence[Mapping[str, Any]]) -> float:
        values = self.landscape.judged(self.trial, runs, self.statistic.sign)
        return float(self.statistic.level(values))


class ChanceObjective(Objective):
    """The score is the share of calls that fail.

    An instance may fail far too often, each time by little. Its quantile then hardly stands out.
    """

    def _level(self, runs: Sequence[Mapping[str, Any]]) -> float:
        return self.statistic.sign * self.landscape.bound * fmean(run[CHANCE] for run in runs)
