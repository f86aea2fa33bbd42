"""What a run costs, beside the costliest in the stated ranges.

Figures must depend on the seed alone, so a cost comes from the setting, and from the memory and
the lines of Python that a run uses. The clock only stops a step that would take minutes.
"""

import math
import sys
import time
import tracemalloc
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from greedybounds.bounds.language.domain import Key, Values
from greedybounds.bounds.language.spaces import Range
from greedybounds.bounds.language.trial import Trial
from greedybounds.engine.search.ledger import Ledger
from greedybounds.engine.search.tuning import TUNING
from greedybounds.engine.sweep import Sweep

_LEAST_COST = 0.1  # however little work a run is, it has to be sent and kept
_LIGHT = 8  # a light run uses up to so many times the negligible memory and lines
_EFFORT_FOR_A_SLOW_MEASURE = 4
# So many quick calls within one repeat cost as much as a run that is sent and kept.
_CALLS_A_RUN = 24


class Usage(NamedTuple):
    bytes: float
    lines: float
    seconds: float

    @property
    def weight(self) -> float:
        """How many trivial runs it equals."""
        return max(self.bytes / _NEGLIGIBLE.bytes, self.lines / _NEGLIGIBLE.lines)


_NEGLIGIBLE = Usage(bytes=2**17, lines=2**11, seconds=0.05)
# A run beyond the ranges may use this much, or else these multiples of a run at their end. Memory
# gets the least room, as work on a matrix grows faster than its size.
_ALLOWED = Usage(bytes=2**24, lines=2**21, seconds=20)
_ALLOWED_GROWTH = Usage(bytes=8, lines=TUNING.reach, seconds=TUNING.reach)


def _usage(run: Callable[..., Any], key: Key, rng: np.random.Generator) -> dict[str, float]:
    lines = 0

    def count(*_: object) -> Any:
        nonlocal lines
        lines += 1
        return count

    started = time.process_time()
    run(key, rng)  # the first run may import or compile
    first, tracer = time.process_time(), sys.gettrace()
    tracemalloc.start()
    sys.settrace(count)
    try:
        run(key, rng)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        sys.settrace(tracer)
        tracemalloc.stop()
    # The counts are rounded, so that Python's own use of memory and lines does not matter.
    return {
        "bytes": (2 * (peak // (2 * _NEGLIGIBLE.bytes)) + 1) * _NEGLIGIBLE.bytes,
        "lines": (lines // _NEGLIGIBLE.lines + 1) * _NEGLIGIBLE.lines,
        "seconds": max(min(first - started, time.process_time() - first), _NEGLIGIBLE.seconds),
    }


def is_light(sweep: Sweep, measure: Callable[..., Any], arguments: Sequence[Any]) -> bool:
    """Tell whether millions of calls of a claim's measure are affordable."""
    probe = partial(_usage, measure)
    cells = [sweep.cell(probe, argument, f"usage {argument!r}") for argument in arguments]
    sweep.fill(dict.fromkeys(cells, 1))
    return all(cell.values and Usage(**cell.values[0]).weight <= _LIGHT for cell in cells)


class Costs:
    """``run`` measures a setting once."""

    def __init__(self, sweep: Sweep, trial: Trial, run: Callable[..., Any], ledger: Ledger) -> None:
        self._sweep, self._trial, self._ledger = sweep, trial, ledger
        self._domain = domain = trial.domain
        self._probe = partial(_usage, run)
        self.most_work = max(self._work(key) or 0 for key in domain.examples)
        self._calls_a_run = 1 if self.most_work else _CALLS_A_RUN
        self._of_settings: dict[Key, float] = {}
        self._of_values: dict[tuple[int, float], float] = {}  # by axis and value, beyond a range

    def _work(self, key: Key) -> float | None:
        return self._domain.measure.work(Values(self._domain, key))

    def of(self, key: Key) -> float:
        if key not in self._of_settings:
            self._of_settings[key] = self._from_the_setting(key)
        return max(self._of_settings[key], 0, *(self._of_values.get(x, 0) for x in enumerate(key)))

    def _from_the_setting(self, key: Key) -> float:
        domain, work = self._domain, self._work(key)
        if work is None:
            pairs = zip(domain.variables.values(), key, strict=False)
            sizes = (x / v.high for v, x in pairs if isinstance(v, Range) and v.direction > 0)
            cost = math.prod(max(size, 1) for size in sizes)
        else:
            cost = max(work / self.most_work, _LEAST_COST)
        return float(cost * self.of_a_repeat(key))

    def calls(self, key: Key) -> float:
        return self._trial.calls_to_search(Values(self._domain, key))

    def of_a_repeat(self, key: Key) -> float:
        """Return how many single runs at the same setting one of a search's repeats equals."""
        return max(self.calls(key) / self._calls_a_run, 1)

    def of_calls(self, key: Key, calls: float) -> float:
        """Return the cost of a repeat that took so many calls."""
        return self.of(key) * max(calls / max(self.calls(key), self._calls_a_run), 1)

    @property
    def can_be_probed(self) -> bool:
        """A measure that states its work needs no probe, and a whole repeat would be slow."""
        return not self.most_work and self._trial.deciding() is self._trial

    def foreseen(self, path: Sequence[Key], axis: int, stated_end: Key) -> float:
        """Return the cost of the last setting of a path, without running it.

        The first two have been run. Each later one is foreseen from the two before it, and is
        probed only if that is within bounds.
        """
        place = axis, path[-1][axis]
        if self.can_be_probed and place not in self._of_values:
            at_the_end = np.array(self._usage(stated_end))
            most = np.maximum(_ALLOWED, at_the_end * _ALLOWED_GROWTH)
            for before, last, key in zip(path, path[1:], path[2:], strict=False):
                used = np.array(self._usage(last))
                steps = math.log(key[axis] / last[axis], last[axis] / before[axis])
                growth = np.maximum(used / self._usage(before), 1) ** min(steps, TUNING.reach)
                shares = Usage(*(used * growth / most))
                if max(shares) > 1:
                    self._of_values[place] = math.inf
                    break
                self._of_values[place] = TUNING.reach * max(shares.bytes, shares.lines)
        return self.of(path[-1])

    def runs_in_a_scan(self, most: float, costly: Sequence[Key]) -> int:
        """Return how many of the costliest of these runs equal ``most`` trivial ones."""
        return int(most / max(self._usage(key).weight for key in costly))

    def is_light(self, keys: Sequence[Key], effort: float) -> bool:
        """Tell whether millions of calls at these settings are affordable."""
        if self.most_work:
            return effort >= _EFFORT_FOR_A_SLOW_MEASURE
        return self.runs_in_a_scan(_LIGHT * effort, keys) >= 1

    def _usage(self, key: Key) -> Usage:
        """A probe that fails is left for the setting's own runs to report."""
        cell = self._sweep.cell(self._probe, key, "usage", decides=True, setting=key)
        self._sweep.fill({cell: 1})
        self._ledger.add(cell, calls=2, cost=0)
        return Usage(**cell.values[0]) if cell.values else _NEGLIGIBLE
