"""A theorem's runs, on streams that keep the search apart from the verdict."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from greedybounds.bounds.language.domain import Domain, Key
from greedybounds.bounds.language.trial import (
    CALLS,
    DREW_NOTHING,
    OVERFLOWED,
    SKIPPED,
    Trial,
    judged_values,
)
from greedybounds.bounds.verdict.evidence import Support
from greedybounds.core.arrays import Array
from greedybounds.engine.cells import Cell, Run
from greedybounds.engine.instances import landscape
from greedybounds.engine.search.costs import Costs
from greedybounds.engine.search.ledger import CutShort, Ledger, SettingFailed
from greedybounds.engine.sweep import Sweep

# The streams that decide. Their names seed the runs. A search's streams are numbered.
PROFILE = "profile"
FINAL = "final"
_REPEATS = 16  # a fair coin gives so many heads once in 65,000 times


class Runs:
    """Those of one side of one statement.

    ``label`` opens the name of each stream, so that a second check draws other runs.
    """

    def __init__(
        self,
        sweep: Sweep,
        domain: Domain,
        trial: Trial,
        sign: int,
        ledger: Ledger,
        label: str = "",
        costs: Costs | None = None,
    ) -> None:
        self.sweep, self.domain, self.trial, self.sign = sweep, domain, trial, sign
        self.ledger, self.label = ledger, label
        self._run = self.runner(trial)
        self._deciding_run = self._run
        if (deciding := trial.deciding()) is not trial:
            self._deciding_run = self.runner(deciding)
        self.costs = costs or Costs(sweep, trial, self._run, ledger)
        self.cells: dict[Key, dict[str, Cell]] = defaultdict(dict)
        self._used: dict[Cell, Array] = {}  # a checkpoint may hold more runs than were asked for
        self.failures: dict[Key, str] = {}  # beyond the ranges, or on an instance that is skipped
        self.overflowed: set[Key] = set()  # settings that are skipped for that reason
        self.lost: dict[Key, Run] = {}  # those whose value is lost in rounding, with their run
        self.support = Support()
        self._exact: dict[Key, float] = {}  # the value of each setting that draws nothing
        self.is_noise_free: bool | None = None  # whether a first run is taken to be such a value
        self.has_own_noise = False  # whether runs differ that draw nothing from rng

    def runner(self, trial: Trial) -> Callable[..., Mapping[str, Any]]:
        """Return the function that makes one run of a trial at a setting."""
        if self.domain.forall:
            return partial(landscape.run, trial, self.domain)
        return trial

    def is_exact(self, key: Key) -> bool:
        return key in self._exact

    def is_skipped(self, key: Key) -> bool:
        return key in self.failures or key in self.overflowed or key in self.lost

    def tried(self) -> list[Key]:
        return list(dict.fromkeys(cell.argument for cell in self._used))

    def pooled(self, key: Key) -> Array:
        """Return every run so far at one setting. They serve to propose, and not to decide."""
        return np.concatenate([[], *map(self._measured, self.cells[key].values())])

    def values(self, stream: str, wanted: Mapping[Key, int]) -> dict[Key, Array]:
        """Return just so many runs of each setting, leaving out those that are skipped.

        One run stands for all, if it has no noise.
        """
        if self.is_noise_free is None and wanted:  # two runs show what kind of measure it is
            first = next(iter(wanted))
            self._fill(stream, {first: 2})
            self.is_noise_free = None if self.is_skipped(first) else self.is_exact(first)
        if self.is_noise_free:
            # The verdict's own streams repeat the run, which shows noise from outside rng.
            new = [key for key in wanted if stream in (PROFILE, FINAL) or not self.is_exact(key)]
            self._fill(stream, dict.fromkeys(new, 1))
        self._fill(stream, {key: count for key, count in wanted.items() if not self.is_exact(key)})
        return {
            key: np.full(count, self._exact[key])
            if self.is_exact(key)
            else self.done(stream, key)[:count]
            for key, count in wanted.items()
            if not self.is_skipped(key)
        }

    def repeats_exactly(self, key: Key) -> bool:
        """Before one run refutes a bound, make sure that it is no draw from outside rng."""
        if not self.trial.is_careful:  # else it was made sure of before
            self._fill(PROFILE, {key: _REPEATS})
        return self.is_exact(key)

    def why_it_fails(self, key: Key) -> str:
        self.values("failure", {key: _REPEATS})
        return self.failures.get(key, "").replace(", run 0:", ":")

    def done(self, stream: str, key: Key) -> Array:
        """Return the values of the runs that are already there."""
        cell = self.cells[key].get(stream)
        return np.zeros(0) if cell is None else self._measured(cell)

    def readings(self, stream: str, key: Key) -> list[Run]:
        """Return all that was recorded in those runs."""
        cell = self.cells[key].get(stream)
        return [] if cell is None else cell.first(self._measured(cell).size)

    def all_readings(self) -> list[Run]:
        return [run for cell, values in self._used.items() for run in cell.first(values.size)]

    def sides(self, key: Key, streams: Mapping[str, int]) -> tuple[Array, Array | None]:
        """Return the values of so many runs of each stream and, unless plain, their rows."""
        cells = [cell for cell in self.cells[key].values() if cell in self._used]
        done = [run for cell in cells for run in cell.first(streams.get(hex(cell.stream), 0))]
        return self._judged(key, done or cells[0].first(1))

    def _judged(self, key: Key, done: Sequence[Mapping[str, Any]]) -> tuple[Array, Array | None]:
        bound = self.domain.bound(key)
        return judged_values(self.domain, done, bound, self.sign, self.trial.compares_means)

    def _measured(self, cell: Cell) -> Array:
        return self._used.get(cell, np.zeros(0))

    def _cell(self, stream: str, key: Key) -> Cell:
        """A search meets the same random numbers at every setting, so that they compare well.

        The verdict's streams depend on the values alone, so fixing the variables repeats its runs.
        """
        if stream not in self.cells[key]:
            text = f"{self.label}{stream} {self.domain.measure.name}"
            if decides := stream in (PROFILE, FINAL):
                text += f" {sorted(self.domain.setting(key).items())}"
            run = self._deciding_run if decides else self._run
            self.cells[key][stream] = self.sweep.cell(
                run, key, text, rounded=False, decides=decides, setting=key
            )
        return self.cells[key][stream]

    def _fill(self, stream: str, wanted: Mapping[Key, int]) -> None:
        # A search tries the corners of an instance on purpose, and skips those that fail.
        may_fail = bool(self.domain.forall) and stream not in (PROFILE, FINAL)
        required = set() if may_fail else set(filter(self.domain.in_range, wanted))
        for key in wanted:
            if key in required and key in self.failures:
                raise SettingFailed(self.failures[key])
        lacking = {
            key: count - self.done(stream, key).size
            for key, count in wanted.items()
            if count > self.done(stream, key).size and not self.is_skipped(key)
        }
        costs = {key: count * self.costs.of(key) for key, count in lacking.items()}
        calls = sum(count * self.costs.calls(key) for key, count in lacking.items())
        self.ledger.require_room(calls, sum(costs.values()))
        cells = {key: self._cell(stream, key) for key in lacking}
        required_cells = {cell for key, cell in cells.items() if key in required}
        self.sweep.fill({cell: wanted[key] for key, cell in cells.items()}, required_cells)

        is_complete = True
        for key, cell in cells.items():
            if cell.failure is not None and cell.failure.run < wanted[key]:
                failure = cell.failure
                self.failures[key] = f"{self.domain.at(key)}, run {failure.run}: {failure.message}"
                if key in required or (failure.declined and self.domain.in_range(key)):
                    raise SettingFailed(self.failures[key], failure.declined)
            elif len(done := cell.first(wanted[key])) < wanted[key]:
                is_complete = False
            else:
                self.ledger.add(cell, sum(int(run.get(CALLS, 1)) for run in done), costs[key])
                self._keep(key, cell, done)
        if not is_complete:
            raise CutShort

    def _keep(self, key: Key, cell: Cell, done: Sequence[Run]) -> None:
        if any(OVERFLOWED in run for run in done):
            self.overflowed.add(key)
            return
        if SKIPPED in done[0]:
            self.lost[key] = done[0]
            return
        self._used[cell], _ = self._judged(key, done)
        self.support = self.support.including(self._used[cell])
        if not all(DREW_NOTHING in run for run in done):
            return
        values = self.pooled(key)
        if np.ptp(values):  # the measure has randomness of its own
            self.is_noise_free, self._exact, self.has_own_noise = False, {}, True
        elif not self.has_own_noise:
            self._exact[key] = values[0]
