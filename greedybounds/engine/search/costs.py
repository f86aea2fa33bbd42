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

from greedybounds.bounds.language.domain import Domain, Key, Values
from greedybounds.bounds.language.spaces import Range
from greedybounds.engine.search.ledger import Ledger
from greedybounds.engine.search.tuning import TUNING
from greedybounds.engine.sweep import Sweep

_LEAST_COST = 0.1  # however little work a run is, it has to be sent and kept
_BLOCK_COST = 16  # of the largest block of runs that a probability asks for


class Usage(NamedTuple):
    bytes: float
    lines: float
    seconds: float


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


class Costs:
    """``run`` measures a setting once."""

    def __init__(
        self, sweep: Sweep, domain: Domain, run: Callable[..., Any], ledger: Ledger
    ) -> None:
        self._sweep, self._domain, self._ledger = sweep, domain, ledger
        self._probe = partial(_usage, run)
        self.most_work = max(self._work(key) or 0 for key in domain.examples)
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
        if probability := domain.probability:
            block = probability.runs(Values(domain, key))
            cost *= max(_BLOCK_COST * block / probability.most_runs, 1)
        return float(cost)

    @property
    def can_be_probed(self) -> bool:
        """A measure that states its work needs no probe, and a block of runs would be slow."""
        return not (self.most_work or self._domain.probability)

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
        usages = list(map(self._usage, costly))
        weights = [
            max(use.bytes / _NEGLIGIBLE.bytes, use.lines / _NEGLIGIBLE.lines) for use in usages
        ]
        return int(most / max(weights))

    def _usage(self, key: Key) -> Usage:
        """A probe that fails is left for the setting's own runs to report."""
        cell = self._sweep.cell(self._probe, key, "usage", decides=True, setting=key)
        self._sweep.fill({cell: 1})
        self._ledger.add(cell, calls=2, cost=0)
        return Usage(**cell.values[0]) if cell.values else _NEGLIGIBLE
