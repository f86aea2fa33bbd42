"""A trial that computes a run without noise again, exactly, or else allows for rounding."""

import math
import re
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from greedybounds.bounds.exact.arrays import array_of, decimals
from greedybounds.bounds.exact.real import NotExact, Undefined, real
from greedybounds.bounds.exact.replay import Copier, Watch
from greedybounds.bounds.exact.sides import Row, settled
from greedybounds.bounds.language.domain import NUMBERS, Domain, Values
from greedybounds.bounds.language.formula import Formula
from greedybounds.bounds.language.measure import Function, FunctionMeasure
from greedybounds.bounds.language.sides import INFINITE, POSITION, Sides
from greedybounds.bounds.language.spaces import Range
from greedybounds.bounds.language.statement import CONSTANT
from greedybounds.bounds.language.trial import DREW_NOTHING, RATIO, SKIPPED, Trial, judged_values
from greedybounds.bounds.statistics.rounding import (
    DOUBLE,
    PRECISION,
    epsilon_of,
    floor_of,
    rounding_error,
)
from greedybounds.core.arrays import generator

# Readings of a run. A reading is a number, so text is kept in the names that open with these two.
EXACT_SIDES = "exact sides: "
OBSTACLE = "not exact: "
STEPS = "steps of the replay"
MAY_BE_ROUNDING = "may be rounding"  # its roughness could also be a true jump

MOST_STEPS = 1_500_000  # calls in one replay, which take some seconds
_MOST_SECONDS = 30
_PATH = 17  # points, on which the measure's roughness is estimated
_LONGEST_PATH = 0.1  # relative to the inputs
_ROUGHNESS_FACTOR = 3
_MOST_ROUGHNESS = 0.05  # of a value, under a bound with C


class NotAllowed(NotExact):
    """Only rounding made the point seem to meet the hypotheses."""


class _ExactValues(dict[str, Any]):
    """The variables as exact numbers. Derived ones are computed from those when they are read."""

    def __init__(self, domain: Domain, values: Values) -> None:
        self._domain, self.copier = domain, Copier()
        for name in domain.names:
            is_a_number = isinstance(values[name], float)
            self[name] = decimals(values[name]) if is_a_number else self.copier.exact(values[name])
        self[CONSTANT] = 1
        for name, space in domain.spaces_at(values).items():
            self[name] = space.exactly_at(self).exact_member(values[NUMBERS][name])

    def __missing__(self, name: str) -> Any:
        return self.setdefault(name, self.apply(self._domain.derived[name]))

    def apply(self, rule: Formula | Function) -> Any:
        if isinstance(rule, Formula):
            return rule.exactly(self)
        given = {name: None if name == "rng" else self[name] for name in rule.names}
        copies = {k: v.copy() if isinstance(v, np.ndarray) else v for k, v in given.items()}
        return self.copier.exact(rule.function)(**copies)


def _exact_rows(domain: Domain, values: Values) -> list[Row]:
    if not isinstance(domain.measure, FunctionMeasure):
        raise NotExact("the simulator")
    exact, sides = _ExactValues(domain, values), domain.sides
    if not all(map(exact.apply, (*domain.given, *domain.given_of_instances))):
        raise NotAllowed("a condition")
    found = exact.apply(domain.measure.function)
    measured = {
        name: array_of(found[name] if isinstance(found, Mapping) else found)
        for name in sides.measured
    }
    length = max((len(each) for each in measured.values() if np.ndim(each)), default=0)
    rows = []
    for position in range(1, length + 1) if length else [0]:
        exact |= {k: v[position - 1] if np.ndim(v) else v for k, v in measured.items()}
        if length and POSITION not in {*domain.known, *measured}:
            exact[POSITION] = position
        if not length or all(map(exact.apply, domain.given_of_positions)):
            left, right = (
                real(exact.apply(f)) for f in (sides.statement.left, sides.statement.bound)
            )
            rows.append((position, left, right))
    return rows


class Roughness(NamedTuple):
    change: float  # of the ratio, at most
    misfit: float  # the furthest that it lies from a cubic
    least: float  # the ratio that is furthest on the bound's safe side


class CarefulTrial(Trial):
    """It serves one side of one statement. Its ratios need no further allowance for rounding."""

    is_careful = True

    def __init__(self, domain: Domain, compares_means: bool, sign: int) -> None:
        super().__init__(domain, compares_means)
        self.sign, self.most_steps = sign, MOST_STEPS

    def at(
        self, values: Values, rng: np.random.Generator, only: Sides | None = None
    ) -> dict[str, Any]:
        domain = self.domain
        kept = super().at(values, rng, only=domain.sides)
        if DREW_NOTHING not in kept:
            return kept
        watch = Watch(self.most_steps, _MOST_SECONDS)
        try:
            rows = partial(watch.run, _exact_rows, domain, values)
            found = settled(rows, self.sign, domain.statement.has_constant)
        except (NotAllowed, Undefined):
            return {SKIPPED: True, DREW_NOTHING: True, STEPS: watch.steps}
        except NotExact as error:
            obstacle = " ".join(str(error).split())[:120]
            kept |= self._with_an_allowance(values, rng, kept, obstacle)
            return kept | {OBSTACLE + obstacle: True, STEPS: watch.steps}
        kept.pop(domain.statement.quantity, None)
        row = np.clip([found.position, found.left, found.right], -INFINITE, INFINITE)
        return kept | {
            domain.sides.name: row.tolist(),
            RATIO: found.ratio,
            EXACT_SIDES + ";".join(found.texts): True,
            STEPS: watch.steps,
        }

    def _ratio(self, values: Values, run: Mapping[str, Any]) -> float:
        [value], _ = judged_values(self.domain, [run], values.bound, self.sign, of_means=False)
        return float(np.clip(value, -INFINITE, INFINITE)) / values.bound

    def _with_an_allowance(
        self, values: Values, rng: np.random.Generator, run: dict[str, Any], obstacle: str
    ) -> dict[str, Any]:
        """Move the ratio toward safety by what its type may have lost. Skip it if it is rough."""
        domain, ratio = self.domain, self._ratio(values, run)
        narrow = re.search(r"float(16|32)", obstacle)
        epsilon = float(np.finfo(narrow[0]).eps) if narrow else epsilon_of(ratio * values.bound)
        if domain.statement.has_constant:
            is_at_the_floor = 0 < abs(ratio) * values.bound < floor_of(epsilon, domain.unit)
            margin = _MOST_ROUGHNESS * abs(ratio)
        else:
            error = rounding_error(values.bound, max(epsilon, DOUBLE), domain.unit) / values.bound
            is_at_the_floor, margin = False, self.sign * (ratio - 1) - error
            ratio = 1.0 if -error < margin <= 0 else ratio
        if is_at_the_floor:
            return {SKIPPED: True}
        if (
            margin > 0
            and self.roughness(values, rng, PRECISION).misfit * _ROUGHNESS_FACTOR > margin
        ):
            return {SKIPPED: True}
        is_narrow = 0 < margin < _LONGEST_PATH and not domain.statement.has_constant
        if is_narrow and self._is_on_a_sawtooth(values, rng, margin):
            return {SKIPPED: True, MAY_BE_ROUNDING: True}
        if domain.sides.name in run:
            rows = np.reshape(run[domain.sides.name], (-1, 3))
            run[domain.sides.name] = domain.sides.worst(rows, self.sign).tolist()
        return {RATIO: float(np.clip(ratio, -1e200, 1e200))}

    def _is_on_a_sawtooth(self, values: Values, rng: np.random.Generator, margin: float) -> bool:
        """Rounding makes teeth about as long as they are high, and at least the margin high."""
        length = margin
        while length < _LONGEST_PATH:
            length = min(10 * length, _LONGEST_PATH)
            rough = self.roughness(values, rng, length)
            is_jagged = rough.misfit * _ROUGHNESS_FACTOR > max(margin, rough.change / 3)
            if is_jagged and self.sign * (rough.least - 1) <= 0:
                return True
        return False

    def roughness(self, values: Values, rng: np.random.Generator, length: float) -> Roughness:
        """Follow the ratio as the real inputs shrink by up to that share (Moré and Wild, 2011)."""
        # Even steps could fall in time with a sawtooth.
        shares, ratios = np.sort(np.r_[0, generator(0).random(_PATH - 1)]), []
        for share in shares:
            try:
                moved = _shrunk(self.domain, values, share * length)
                ratios.append(self._ratio(moved, super().at(moved, rng, only=self.domain.sides)))
            except Exception:
                ratios.append(math.nan)
        if not np.isfinite(ratios).all():
            return Roughness(math.inf, math.inf, 1.0)
        changes = np.subtract(ratios, ratios[0])
        misfit = changes - np.polyval(np.polyfit(shares, changes, 3), shares)
        least = self.sign * min(self.sign * each for each in ratios)
        return Roughness(float(np.abs(changes).max()), float(np.abs(misfit).max()), least)


def _shrunk(domain: Domain, values: Values, share: float) -> Values:
    """Numbers of equal size move alike, as a true counterexample may need its ties."""

    def shrunk(numbers: Any) -> Any:
        return numbers * (1 - share * (0.75 + 0.25 * np.sin(1e6 * np.abs(numbers))))

    key = tuple(
        float(shrunk(own)) if isinstance(span, Range) and not (span.whole or span.listed) else own
        for span, own in zip(domain.variables.values(), values.key, strict=False)
    )
    moved = Values(domain, key + domain.unsearched)
    for name, space in domain.spaces_at(values).items():
        numbers = values[NUMBERS][name]
        moved[name] = space.project(numbers if space.is_whole else shrunk(numbers))
    return moved


def text_after(opening: str, run: Mapping[str, Any]) -> str:
    return next((name.removeprefix(opening) for name in run if name.startswith(opening)), "")
