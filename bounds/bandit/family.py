"""What "any" is searched over: a family of adversaries, and every theta* of a structure."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, Self

import numpy as np

from greedybounds.bounds.bandit.structure import Structure
from greedybounds.bounds.language.instances import Box
from greedybounds.core.adversaries import (
    ACROSS,
    COIN,
    COLUMNS,
    DIFFERENCE,
    ESTIMATE,
    LEAST_SEEN,
    TRUTH,
    Aimed,
    Bisect,
    Cancel,
    TiltedBisect,
)
from greedybounds.core.arrays import Array, generator, svd, unit
from greedybounds.core.norms import GroupL2, Nuclear
from greedybounds.core.policy import Problem

ANY = "any"
NAMES = {"adversary": "strategy", "theta": "theta*"}  # of the arrays that are searched for each
_PHASES = 2  # the warm start, and the rounds after it
_ROWS = 8  # a phase's rows make a cycle of 4 rounds for 2 arms, and of 2 for more
_SHAPE = _PHASES * _ROWS, COLUMNS  # the same at every setting, so a find is carried whole
# A move draws a period and phases from these, and changes rows that are a period apart in those
# phases. Repeats make the likeliest move a change to one arm in both phases.
_PERIODS = (1, 2, 2, 2, 4, 8)
_IN_PHASES = (np.s_[:], np.s_[:], np.s_[:1], np.s_[1:])
_FINEST_STEP = 1e-3  # most are far larger, but a gap near sigma or 1 / sqrt(T) can hurt most
_SMALLEST_PART = 1e-3  # of theta*, beside its largest. With fewer active parts, w would change


def _with_every_column(rows: Any) -> Array:
    """Reports before format 4 store strategies without the last column."""
    rows = np.array(rows, dtype=float)
    return np.pad(rows, [(0, 0), (0, 1)]) if rows.shape == (_SHAPE[0], COLUMNS - 1) else rows


class Strategy:
    """A member of the family, which makes an adversary for each run."""

    def __init__(self, rows: Any) -> None:
        self.rows = np.array(rows, dtype=float)
        if _with_every_column(self.rows).shape != _SHAPE or not (np.abs(self.rows) <= 1).all():
            raise ValueError(f"a strategy must be {_SHAPE} numbers between -1 and 1")
        self.name = f"searched {hashlib.sha256(self.rows.tobytes()).hexdigest()[:8]}"

    def table(self, arms: int) -> Array:
        """Return it by phase, place and arm, without the phases and places that repeat."""
        rows = _with_every_column(self.rows)
        table = rows.reshape(_PHASES, -1, 2 if arms == 2 else 4, COLUMNS)[:, :, :arms]
        while (half := table.shape[1] // 2) and np.array_equal(table[:, :half], table[:, half:]):
            table = table[:, :half]
        return table[:1] if np.array_equal(*table) else table

    def __call__(self, problem: Problem, theta: Array, rng: np.random.Generator) -> Aimed:
        return _Searched(self.table(problem.arms), problem, theta, rng)


class _Searched(Aimed):
    def __init__(self, table: Array, *run: Any) -> None:
        self.table, self.flips = table, bool(table[..., COIN].any())
        super().__init__(*run)


class Strategies(Box):
    """The rows of ``Aimed.table``: by phase, then by place in the cycle, then by arm."""

    def __init__(self) -> None:
        super().__init__(_SHAPE, -1, 1)

    def move(self, units: Array, sampler: Random) -> None:
        """Change like rows alike, as a change to one row is lost in the noise of a few runs."""
        table = 2 * units.reshape(_PHASES, _ROWS, COLUMNS) - 1
        period, column = sampler.choice(_PERIODS), sampler.randrange(COLUMNS)
        phases, first = table[sampler.choice(_IN_PHASES)], sampler.randrange(period)
        rows = phases[:, first::period]
        size = sampler.gauss(0, _FINEST_STEP ** (sampler.random() ** 3))
        way = sampler.choice(("add", "add", "oppose", "oppose", "set", "scale", "fix"))
        if way == "scale":
            rows[..., np.arange(COLUMNS) != COIN] *= 2 ** (2 * size)
        elif way == "fix":  # a mean that does not react
            rows[:] = 0
            rows[..., [TRUTH, ACROSS.start]] = sampler.uniform(-1, 1), sampler.uniform(-1, 1)
        elif column == COIN:
            rows[..., COIN] = rows[0, 0, COIN] <= 0
        elif way == "set":
            rows[..., column] = sampler.choice((-1, 0, 0, 1))
        else:
            rows[..., column] += size
            if way == "oppose" and period > 1:
                phases[:, first ^ 1 :: period, column] -= size
        units[:] = (table.reshape(_SHAPE) + 1) / 2

    def project(self, numbers: Array) -> Array:
        return np.where(np.arange(COLUMNS) == COIN, numbers > 0, numbers)

    def units(self, numbers: Any) -> Array:
        return super().units(_with_every_column(numbers))

    def starts(self) -> dict[str, Array]:
        """Return the built-in adversaries, after a tilted one that mostly does more harm."""
        kinds = TiltedBisect, Bisect, Cancel
        found = {kind.name: np.resize(kind.table, _SHAPE) for kind in kinds}
        return found | {"zero": np.zeros(_SHAPE)}

    def __repr__(self) -> str:
        return "the family of adversaries"


def elementary_strategies() -> list[Array]:
    """Return each kind of vector alone: for all arms, negated for all, or opposed between arms.

    An adversary that hurts only in rare runs gives a climb nothing to follow, so each is tried.
    """
    found = []
    for column in (TRUTH, ESTIMATE, DIFFERENCE, LEAST_SEEN, ACROSS.start):
        for signs in ((1, 1), (-1, -1), (1, -1)):
            found.append(np.zeros(_SHAPE))
            found[-1][:, column] = np.resize(signs, _SHAPE[0])
    return found


class Truths(Box):
    """Each row is a theta* of length 1, with as many active parts as the structure has."""

    structure: Structure

    def __init__(self, bandit_at: Callable[[Any], Any]) -> None:
        super().__init__(1, -1, 1)
        self._bandit_at = bandit_at

    def at(self, values: Mapping[str, Any]) -> Self:
        found, bandit = copy(self), self._bandit_at(values)
        found.structure, found.shape = bandit.structure, (bandit.parameters, bandit.dimension)
        return found

    def project(self, numbers: Array) -> Array:
        return unit(np.array([self._structured(row) for row in numbers]))

    def _structured(self, theta: Array) -> Array:
        norm = self.structure.norm
        if isinstance(norm, Nuclear):
            left, sizes, right = svd(theta.reshape(norm.shape))
            return np.asarray(((left * self._largest(sizes)) @ right).ravel())
        if not isinstance(norm, GroupL2):
            return np.asarray(np.copysign(self._largest(np.abs(theta)), theta) + 0.0)
        groups, found = [list(group) for group in norm.groups], np.zeros(len(theta))
        sizes = self._largest(np.array([np.linalg.norm(theta[group]) for group in groups]))
        for group, size in zip(groups, sizes, strict=True):
            direction = theta[group] if theta[group].any() else np.ones(len(group))
            found[group] = size * unit(direction + 0.0)  # -0 becomes 0
        return found

    def _largest(self, sizes: Array) -> Array:
        kept, found = np.argsort(-sizes, kind="stable")[: self.structure.sparsity], 0 * sizes
        found[kept] = np.maximum(sizes[kept], _SMALLEST_PART * sizes.max() or 1)
        return found

    def starts(self) -> dict[str, Array]:
        """Return a draw of each built-in shape, the usual one first."""
        found = {}
        for name in ("equal", "spiky"):
            shaped, rng = replace(self.structure, spiky=name == "spiky"), generator(0)
            found[name] = np.array([shaped.draw(rng) for _ in range(self.shape[0])])
        return found

    def __repr__(self) -> str:
        return "its structure"


def usable(field: str, array: Any) -> Any:
    """Return a searched array as the field of a Bandit."""
    return Strategy(array) if field == "adversary" else np.asarray(array, dtype=float)


def stored(field: str, given: Any) -> Any:
    """Load the adversary or the theta* that REPORT.json:ID found. Leave anything else as it is."""
    if not (isinstance(given, str) and (parts := re.fullmatch(r"(?i)(.+?\.json):(.+)", given))):
        return given
    try:
        theorems = json.loads(Path(parts[1]).read_bytes())["theorems"]
        instances = {each["id"]: (each["worst"] or {}).get("instance", {}) for each in theorems}
        finds = {id: each[NAMES[field]] for id, each in instances.items() if NAMES[field] in each}
        if parts[2] in finds:
            return usable(field, finds[parts[2]])
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise ValueError(f"cannot read the {field} in {parts[1]}: {cause}") from None
    others = f"; it has one for {', '.join(map(str, finds))}" if finds else ""
    raise ValueError(f"{parts[1]} has no searched {field} for {parts[2]}{others}")
