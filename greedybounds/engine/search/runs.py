"""A theorem's runs and their cost, on streams that keep the search apart from the verdict."""

import math
import tracemalloc
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from greedybounds.bounds.language.claim import VALUE
from greedybounds.bounds.language.domain import Domain, Key, Values
from greedybounds.bounds.language.spaces import Range
from greedybounds.bounds.language.trial import CALLS, DREW_NOTHING, Trial, judged_values
from greedybounds.core.arrays import Array
from greedybounds.engine.cells import Cell
from greedybounds.engine.instances import landscape
from greedybounds.engine.sweep import Sweep

# The streams' names seed the runs, so they are part of the stored format. A search's are numbered.
PROFILE, FINAL = "profile", "final"
_LEAST_COST = 0.1  # however little work a run is, it has to be sent and kept
_BLOCK_COST = 16  # of the largest block of runs that a probability asks for
_REPEATS = 16  # a fair coin gives so many heads once in 65,000 times
_TRIES_TO_FAIL = 8  # runs of an instance that failed in a climb, for the message
MOST_COST = 64  # of a run beyond the ranges, and the most by which a variable goes beyond its own
# A run with this much memory is taken to cost that most, as work on a matrix grows as its cube.
_MOST_BYTES = 2**24
_LEAST_GROWTH = 8  # or one with so many times the memory of the range's end, if that is more
_BYTES_A_UNIT = 2**18  # memory is counted in units too large for Python's own use to matter


class CutShort(Exception):
    """The time limit has passed."""


class OverBudget(CutShort):
    """One check may spend no more, though others may go on."""


class SettingFailed(ValueError):
    def __init__(self, message: str, declined: bool = False) -> None:
        super().__init__(message)
        self.declined = declined


def _peak_memory(trial: Trial, key: Key, rng: np.random.Generator) -> float:
    """Unlike a run's time, its memory is the same on every machine."""
    trial(key, rng)  # the first run may import or compile
    tracemalloc.start()
    try:
        trial(key, rng)
        return tracemalloc.get_traced_memory()[1] // _BYTES_A_UNIT + 0.5
    finally:
        tracemalloc.stop()


class Runs:
    """Those of one side of one statement. All of a theorem's share ``trial``, and ``counted``."""

    # The runs of a repair's check change these, and nothing else in the search knows of repairs.
    label = ""  # opens the name of each stream, so that a second check draws other runs
    most_for_a_climb = math.inf  # runs
    may_skip_the_search = True  # if the worst settings are known from a baseline
    further: Sequence[str] = ()  # the variables whose ranges a pass must leave

    def __init__(
        self, sweep: Sweep, domain: Domain, trial: Trial, sign: int, counted: dict[Cell, int]
    ) -> None:
        self.sweep, self.domain, self.trial, self.sign = sweep, domain, trial, sign
        self.counted = counted  # how often the measure was called for each cell
        self._run = partial(landscape.run, trial, domain, sign) if domain.forall else trial
        self.cells: dict[Key, dict[str, Cell]] = defaultdict(dict)
        self.used: dict[Cell, Array] = {}  # a checkpoint may hold more runs than were asked for
        self.failures: dict[Key, str] = {}  # beyond the ranges, or on an instance that is skipped
        self.spent, self.asked = 0.0, 0.0  # the cost of the runs so far, and with the next
        self._exact: dict[Key, float] = {}  # the value of each setting that draws nothing
        self.is_noise_free: bool | None = None  # whether a first run is taken to be such a value
        self.has_own_noise = False  # whether runs differ that draw nothing from rng
        self._costs: dict[Key, float] = {}
        self._by_memory: dict[tuple[int, float], float] = {}  # costs at a variable's value
        self._most_units: dict[int, float] = {}
        self._peak_memory = partial(_peak_memory, trial)
        self.most_work = max(self._work(key) or 0 for key in domain.examples)

    def _work(self, key: Key) -> float | None:
        return self.domain.measure.work(Values(self.domain, key))

    def cost(self, key: Key) -> float:
        """Return a run's cost, from the setting alone. The costliest in the ranges is about 1."""
        if key not in self._costs:
            pairs = zip(self.domain.variables.values(), key, strict=False)
            sizes = (x / v.high for v, x in pairs if isinstance(v, Range) and v.direction > 0)
            beyond, work = math.prod(max(size, 1) for size in sizes), self._work(key)
            self._costs[key] = beyond if work is None else max(work / self.most_work, _LEAST_COST)
            if probability := self.domain.probability:
                block = probability.runs(Values(self.domain, key))
                self._costs[key] *= max(_BLOCK_COST * block / probability.most_runs, 1)
        return max(self._costs[key], 0, *(self._by_memory.get(each, 0) for each in enumerate(key)))

    def foreseen_cost(self, key: Key, axis: int, *before: Key) -> float:
        """Return the cost of a value beyond its range, from the memory at the two before it."""
        place = axis, key[axis]
        is_unknown = not (self.domain.forall or self.domain.probability or self._work(key))
        if is_unknown and key[axis] > before[1][axis] and place not in self._by_memory:
            cells = [self.sweep.cell(self._peak_memory, each, "memory") for each in before]
            self.counted |= dict.fromkeys(cells, 2)
            self.sweep.fill(dict.fromkeys(cells, 1))
            first, last = (cell.values.get(0, {}).get(VALUE, 1) for cell in cells)
            steps = math.log(key[axis] / before[1][axis], before[1][axis] / before[0][axis])
            units = last * max(last / first, 1) ** min(steps, MOST_COST)
            if self.domain.in_range(before[1]):  # a measure that starts large may still grow
                self._most_units[axis] = max(_MOST_BYTES / _BYTES_A_UNIT, _LEAST_GROWTH * last)
            most = self._most_units.get(axis, _MOST_BYTES / _BYTES_A_UNIT)
            self._by_memory[place] = MOST_COST * units / most
        return self.cost(key)

    def is_exact(self, key: Key) -> bool:
        return key in self._exact

    def pooled(self, key: Key) -> Array:
        """Return every run so far at one setting. They serve to propose, and not to decide."""
        return np.concatenate([[], *map(self._measured, self.cells[key].values())])

    def values(self, stream: str, wanted: Mapping[Key, int]) -> dict[Key, Array]:
        """Return just so many runs of each setting. One run stands for all, if it has no noise.

        A setting that fails beyond the ranges is left out.
        """
        if self.is_noise_free is None and wanted:  # two runs show what kind of measure it is
            self._fill(stream, {(first := next(iter(wanted))): 2})
            self.is_noise_free = None if first in self.failures else self.is_exact(first)
        if self.is_noise_free:
            # The verdict's own streams repeat the run, which shows noise from outside rng.
            new = [key for key in wanted if stream in (PROFILE, FINAL) or not self.is_exact(key)]
            self._fill(stream, dict.fromkeys(new, 1))
        self._fill(stream, {key: count for key, count in wanted.items() if not self.is_exact(key)})
        return {
            key: np.full(count, self._exact[key])
            if self.is_exact(key)
            else self._measured(self.cells[key][stream])[:count]
            for key, count in wanted.items()
            if key not in self.failures
        }

    def repeats_exactly(self, key: Key) -> bool:
        """Before one run refutes a bound, make sure that it is no draw from outside rng."""
        self._fill(PROFILE, {key: _REPEATS})
        return self.is_exact(key)

    def why_it_fails(self, key: Key) -> str:
        self.values("failure", {key: _TRIES_TO_FAIL})
        return self.failures.get(key, "").replace(", run 0:", ":")

    def rounding(self, key: Key) -> float:
        """Return how much of the value at an instance may be rounding error."""
        done = (run for cell in self.cells[key].values() for run in cell.first(1))
        return max((run.get(landscape.ROUNDING, 0.0) for run in done), default=0.0)

    def done(self, stream: str, key: Key) -> Array:
        """Return the runs that are already there."""
        cell = self.cells[key].get(stream)
        return np.zeros(0) if cell is None else self._measured(cell)

    def sides(self, key: Key, streams: Mapping[str, int]) -> tuple[Array, Array | None]:
        """Return the values of so many runs of each stream and, unless plain, their rows."""
        cells = [cell for cell in self.cells[key].values() if cell in self.used]
        done = [run for cell in cells for run in cell.first(streams.get(hex(cell.stream), 0))]
        return self._judged(key, done or cells[0].first(1))

    def _judged(self, key: Key, done: Sequence[Mapping[str, Any]]) -> tuple[Array, Array | None]:
        bound = self.domain.bound(key)
        return judged_values(self.domain, done, bound, self.sign, self.trial.compares_means)

    def _measured(self, cell: Cell) -> Array:
        return self.used.get(cell, np.zeros(0))

    def _cell(self, stream: str, key: Key) -> Cell:
        """A search meets the same random numbers at every setting, so that they compare well.

        The verdict's streams depend on the values alone, so fixing the variables repeats its runs.
        """
        if stream not in self.cells[key]:
            text = f"{self.label}{stream} {self.domain.measure.name}"
            if decides := stream in (PROFILE, FINAL):
                text += f" {sorted(self.domain.setting(key).items())}"
            self.cells[key][stream] = self.sweep.cell(
                self._run, key, text, rounded=False, decides=decides
            )
        return self.cells[key][stream]

    def _fill(self, stream: str, wanted: Mapping[Key, int]) -> None:
        cells = {key: self._cell(stream, key) for key in wanted if key not in self.failures}
        more = {key: wanted[key] - self._measured(cell).size for key, cell in cells.items()}
        cells = {key: cell for key, cell in cells.items() if more[key] > 0}
        self.asked = self.spent + sum(more[key] * self.cost(key) for key in cells)
        # A search tries the corners of an instance on purpose, and skips those that fail.
        skips = bool(self.domain.forall) and stream not in (PROFILE, FINAL)
        for key in wanted.keys() & self.failures.keys() if not skips else ():
            if self.domain.in_range(key):
                raise SettingFailed(self.failures[key])
        vital = {cell for key, cell in cells.items() if self.domain.in_range(key) and not skips}
        self.sweep.fill({cell: wanted[key] for key, cell in cells.items()}, vital)
        is_complete = True
        for key, cell in cells.items():
            if cell.failure is not None and cell.failure.run < wanted[key]:
                run, message, declined, _ = cell.failure
                self.failures[key] = f"{self.domain.at(key)}, run {run}: {message}"
                if self.domain.in_range(key) and (declined or not skips):
                    raise SettingFailed(self.failures[key], declined)
            elif len(done := cell.first(wanted[key])) < wanted[key]:
                is_complete = False
            else:
                self.used[cell], _ = self._judged(key, done)
                calls = sum(int(run.get(CALLS, 1)) for run in done)
                self.counted[cell] = max(self.counted.get(cell, 0), calls)
                self.spent += more[key] * self.cost(key)
                self._note_noise(key, all(DREW_NOTHING in run for run in done))
        if not is_complete:
            raise CutShort

    def _note_noise(self, key: Key, drew_nothing: bool) -> None:
        values = self.pooled(key) if drew_nothing else None
        if values is not None and np.ptp(values):  # the measure has randomness of its own
            self.is_noise_free, self._exact, self.has_own_noise = False, {}, True
        elif values is not None and not self.has_own_noise:
            self._exact[key] = values[0]
