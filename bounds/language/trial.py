"""One run of a theorem, from the measure's readings to the value that is judged."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from greedybounds.bounds.language.domain import Domain, Key, Values
from greedybounds.bounds.language.measure import UnknownName
from greedybounds.bounds.language.sides import INFINITE, POSITION, Sides, thinned
from greedybounds.bounds.notation.errors import unknown_name
from greedybounds.core.arrays import Array, generator

# Readings of a run, beside the measure's own.
DREW_NOTHING = "drew nothing from rng"
CALLS = "calls of the measure"
POSITIONS = "positions"
OVERFLOWED = "overflowed"
SKIPPED = "lost in rounding"
RATIO = "careful ratio"  # of the sides, where it was worked out with care
_ALLOWED = "the positions that are given"  # kept among the values, under a name of no variable


@lru_cache(maxsize=1)
def _values_at(domain: Domain, key: Key) -> Values:
    """Runs at one setting come together, and deriving its values can cost as much as a run."""
    return Values(domain, key)


def state_of(rng: np.random.Generator) -> object:
    bits: Any = rng.bit_generator
    return bits.state["state"]["state"].tobytes(), bits.seed_seq.n_children_spawned


def _size(number: Any) -> Any:
    """A number of single precision cannot be compared with so large a double."""
    return abs(number.item() if isinstance(number, np.generic) else number)


def _is_too_large(reading: Any) -> bool:
    if isinstance(reading, list):
        return any(map(_is_too_large, reading))
    return isinstance(reading, Real) and _size(reading) >= INFINITE


class Trial:
    """A run serves every statement of a proof. ``compares_means`` is false for single runs."""

    is_careful = False

    def __init__(self, domain: Domain, compares_means: bool) -> None:
        self.domain, self.compares_means = domain, compares_means
        steps = map(domain.of_step, range(len(domain.proof)))
        plain = (step.sides for step in steps if step.has_plain_bound and not domain.probability)
        self._plain = {sides.name for sides in plain if sides.is_one_name}
        self._measured = {name for sides in domain.proof for name in sides.measured}

    def __call__(self, key: Key, rng: np.random.Generator) -> Mapping[str, Any]:
        """A value past the range of floating point is marked. A true infinity is not."""
        overflows: list[str] = []
        try:
            with np.errstate(over="call", call=lambda kind, _: overflows.append(kind)):
                readings = self.at(_values_at(self.domain, key), rng)
        except OverflowError:
            return {OVERFLOWED: True}
        for reading in [] if RATIO in readings else readings.values():
            is_finite = isinstance(reading, Real) and abs(reading) != np.inf
            if (overflows or is_finite) and _is_too_large(reading):
                return {OVERFLOWED: True}
        return readings

    def deciding(self) -> "Trial":
        """Return the trial whose runs decide, where those are larger than a search's."""
        return self

    def calls_to_search(self, values: Values) -> float:
        """Return about how many calls of the measure one run of a search takes."""
        return 1

    def other_readings(self, call: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in call.items() if name not in self._measured}

    def at(
        self, values: Values, rng: np.random.Generator, only: Sides | None = None
    ) -> dict[str, Any]:
        before = state_of(rng)
        call = self.domain.measure(values, rng)
        kept, is_exact = self.other_readings(call), state_of(rng) == before
        if is_exact:
            kept[DREW_NOTHING] = True
        for sides in [only] if only else self.domain.proof:
            if sides.name in self._plain and not np.ndim(call[sides.statement.quantity]):
                kept[sides.statement.quantity] = call[sides.statement.quantity]
                continue
            of_means = self.compares_means and not (is_exact or sides.statement.is_always)
            if of_means:
                kept |= sides.as_measured(values, call)
                if sides.statement.takes_means_first:
                    continue
            rows = self.rows(sides, values, call)
            kept[sides.name] = (
                (thinned(rows) if of_means else sides.extremes(rows)).ravel().tolist()
            )
            kept[POSITIONS] = max(kept.get(POSITIONS, 0), rows[-1, 0])
        return kept

    def rows(self, sides: Sides, values: Values, call: Mapping[str, Any]) -> Array:
        return sides.defined(self._given(sides.rows(values, call), values))

    def _given(self, rows: Array, values: Values) -> Array:
        rules = self.domain.given_of_positions
        if not (rules and rows[0, 0]):
            return rows
        if len(values.get(_ALLOWED, ())) < len(rows):
            allowed = []
            for values[POSITION] in range(1, len(rows) + 1):
                allowed.append(all(rule(values) for rule in rules))
            values[_ALLOWED] = np.array(allowed)
            del values[POSITION]
        if not (kept := rows[values[_ALLOWED][: len(rows)]]).size:
            raise ValueError(f"no position {POSITION} up to {len(rows)} suits given")
        return np.asarray(kept)


def judged_values(
    domain: Domain, runs: Sequence[Mapping[str, Any]], bound: float, sign: int, of_means: bool
) -> tuple[Array, Array | None]:
    """Return what is held against the bound in each run, and the rows behind that, if any."""
    sides = domain.sides
    if all(RATIO in run for run in runs):
        worst = [run[sides.name][:3] for run in runs if sides.name in run]
        return np.array([run[RATIO] for run in runs]) * bound, np.array(worst) if worst else None
    if sides.statement.takes_means_first and not all(sides.name in run for run in runs):
        ratios, rows = sides.at_the_means(runs, sign)
        return ratios * bound, rows
    if not all(sides.name in run for run in runs):
        if any(sides.name in run for run in runs):
            raise ValueError("the measure returns an array in some runs, and a number in others")
        return np.array([run[sides.statement.quantity] for run in runs], dtype=float), None
    tables = [np.reshape(run[sides.name], (-1, 3)) for run in runs]
    is_exact = all(DREW_NOTHING in run for run in runs)
    if of_means and not (is_exact or sides.statement.is_always):
        ratios, rows = sides.of_means(tables, sign)
    else:
        ratios, rows = sides.of_single_runs(tables, sign)
    with np.errstate(over="ignore"):
        return np.nan_to_num(ratios * bound), rows


def require_names(domain: Domain) -> None:
    """A name on the right may be measured, or a slip. If that is in doubt, one run tells."""
    if any(sides.has_position for sides in domain.proof) and not domain.measure.may_return_arrays:
        raise unknown_name("variable", POSITION, domain.known)
    names = {name for sides in domain.proof for name in sides.measured}
    if len(names) > 1 and not all(map(domain.measure.mentions, names)):
        values, rng = Values(domain, domain.examples[0]), generator(0)
        for name, space in domain.spaces_at(values).items():
            values[name] = space.project(space.numbers(rng.random(space.shape)))
        try:
            domain.measure(values, rng)
        except UnknownName:
            raise
        except Exception:
            return  # the check reports that, with its setting
