"""One run of a theorem, from the measure's readings to the value that is judged."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from greedybounds.bounds.language.domain import Domain, Key, Values
from greedybounds.bounds.language.grammar import unknown_name
from greedybounds.bounds.language.measure import UnknownName
from greedybounds.bounds.language.sides import INFINITE, POSITION, Sides, thinned
from greedybounds.core.arrays import Arms, Array, generator

# Readings of a run, beside the measure's own.
DREW_NOTHING = "drew nothing from rng"
CALLS = "calls of the measure"
POSITIONS = "positions"
OVERFLOWED = "overflowed"
AS_MEASURED = "as measured: "  # and the name of a quantity that a side is a formula of
_ALLOWED = "the positions that are given"  # kept among the values, under a name of no variable


@lru_cache(maxsize=1)
def _values_at(domain: Domain, key: Key) -> Values:
    """Runs at one setting come together, and deriving its values can cost as much as a run."""
    return Values(domain, key)


def _state(rng: np.random.Generator) -> object:
    bits: Any = rng.bit_generator
    return bits.state["state"]["state"].tobytes(), bits.seed_seq.n_children_spawned


def failures_of(sides: Sides) -> str:
    """Name the reading that counts the calls of a block in which a statement fails."""
    return f"failures of {sides.name}"


def _size(number: Any) -> Any:
    """A number of single precision cannot be compared with so large a double."""
    return abs(number.item() if isinstance(number, np.generic) else number)


def _is_too_large(reading: Any) -> bool:
    if isinstance(reading, list):
        return any(map(_is_too_large, reading))
    return isinstance(reading, Real) and _size(reading) >= INFINITE


class Trial:
    """A run serves every statement of a proof. ``compares_means`` is false for single runs."""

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
        for reading in readings.values():
            is_finite = isinstance(reading, Real) and abs(reading) != np.inf
            if (overflows or is_finite) and _is_too_large(reading):
                return {OVERFLOWED: True}
        return readings

    def at(
        self, values: Values, rng: np.random.Generator, only: Sides | None = None
    ) -> dict[str, Any]:
        """With a probability, a run is a block of calls, of which the worst counts."""
        probability = self.domain.probability
        size = probability.block(values, rng) if probability else 1
        before = _state(rng)
        # A measure that leaves rng alone may have randomness of its own, so it gets its block too.
        calls = [self.domain.measure(values, rng) for _ in range(max(size, 1))]
        first, is_exact = calls[0], _state(rng) == before
        kept = {name: value for name, value in first.items() if name not in self._measured}
        if probability:
            kept[CALLS] = len(calls)
        if is_exact:
            kept[DREW_NOTHING] = True
        for sides in [only] if only else self.domain.proof:
            if sides.name in self._plain and not np.ndim(first[sides.statement.quantity]):
                kept[sides.statement.quantity] = first[sides.statement.quantity]
                continue
            rows, owners = self._rows_by_call(sides, values, calls)
            if probability:
                kept[failures_of(sides)] = np.unique(owners[sides.fail(rows)]).size
            if not (size or is_exact):  # a block of no calls has no failure
                rows = np.zeros_like(rows)
            if self.compares_means and not (is_exact or sides.statement.is_always):
                kept[sides.name] = thinned(rows).ravel().tolist()
                for name in sides.measured:
                    if not np.ndim(first[name]):
                        kept[AS_MEASURED + name] = np.clip(float(first[name]), -1e280, 1e280)
            else:
                kept[sides.name] = sides.extremes(rows).ravel().tolist()
            kept[POSITIONS] = max(kept.get(POSITIONS, 0), rows[-1, 0])
        return kept

    def rows(self, sides: Sides, values: Values, calls: Sequence[Mapping[str, Any]]) -> Array:
        return self._rows_by_call(sides, values, calls)[0]

    def _rows_by_call(
        self, sides: Sides, values: Values, calls: Sequence[Mapping[str, Any]]
    ) -> tuple[Array, Arms]:
        """Return the rows of all the calls, and the number of the call that each is from."""
        if len(calls) > 1 and not any(np.ndim(calls[0][name]) for name in sides.measured):
            # The formulas are worked out for a whole block at once, as if it were one array.
            stacked = {name: [each[name] for each in calls] for name in sides.measured}
            rows = sides.rows(values, calls[0] if sides.has_position else stacked) * [0, 1, 1]
            return sides.defined(rows), np.arange(len(rows))
        parts = [self._given(sides.rows(values, each), values) for each in calls]
        owners = np.repeat(np.arange(len(parts)), list(map(len, parts)))
        return sides.defined(np.concatenate(parts)), owners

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
