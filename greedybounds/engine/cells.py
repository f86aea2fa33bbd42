"""A cell is one measurement at one setting, and a chunk some of its runs. Workers take batches."""

import hashlib
import math
import pickle
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from greedybounds.bounds.language.claim import VALUE
from greedybounds.core.arrays import generator
from greedybounds.core.errors import BanditError
from greedybounds.engine import reads
from greedybounds.engine.usercode import describe

Run = dict[str, Any]  # one run's named numbers, or lists of numbers
_LARGEST = 1e300  # leaves room to add up runs


class Failure(NamedTuple):
    run: int
    message: str
    declined: bool = False  # NotImplementedError: the claim does not apply
    of_the_bandit: bool = False  # its contexts, noise, prior or adversary failed


class Whole(NamedTuple):
    """A value that is no measurement, and comes back as it is. A checkpoint cannot hold one."""

    value: Any


class Chunk(NamedTuple):
    cell: int
    measure: Any  # this and the argument are pickled if they leave this process
    argument: Any
    entropy: tuple[int, int]
    runs: list[int]
    rounded: bool


class Done(NamedTuple):
    cell: int
    values: dict[int, Run]
    seconds: float
    failure: Failure | None
    stalled: str = ""  # says which run was cut off by the time limit
    read: tuple[str, ...] = ()  # data files that its batch has opened


@dataclass(eq=False)
class Cell:
    part: str  # the theorem or study that it serves, if any
    name: str  # for the checkpoint
    measure: Callable[..., Any]
    argument: Any
    key: str  # seeds the runs, so that other claims, order and workers change no figure
    rounded: bool = True  # so that a small report, with every run, holds exactly what was judged
    decides: bool = False  # a theorem's verdict rests on it, so it is never saved
    setting: tuple[Any, ...] | None = None  # a search has many cells at each of these
    values: dict[int, Run] = field(default_factory=dict)
    failure: Failure | None = None
    stalled: str = ""
    seconds_a_run: float = math.inf

    @cached_property
    def stream(self) -> int:
        return int.from_bytes(hashlib.sha256(self.key.encode()).digest()[:8])

    def first(self, runs: int) -> list[Run]:
        return [self.values[run] for run in range(runs) if run in self.values]


@lru_cache(maxsize=1)
def _thread_pools(module_count: int) -> ThreadpoolController:
    """The search for them is slow, so it is repeated only after an import."""
    return ThreadpoolController()


def one_thread() -> Any:
    """Limit BLAS. More threads would fight the other workers, and round differently."""
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=4)
def _unpacked(measure: bytes) -> Any:
    """A search sends one measure with thousands of settings."""
    _, function = pickle.loads(measure)
    return function


def run_batch(batch: list[Chunk], doing: Any = None) -> list[Done]:
    """Before each run, write its cell, its number and the time into ``doing``."""
    pools = _thread_pools(len(sys.modules))
    with pools.limit(limits=1), reads.noted() as paths:
        results = [_run_chunk(chunk, [] if doing is None else doing) for chunk in batch]
    if _has_new_threads(pools):  # a library was imported by a run, and used its own threads
        with one_thread():
            results = [_run_chunk(chunk, [] if doing is None else doing) for chunk in batch]
    if paths:
        results[0] = results[0]._replace(read=tuple(paths))
    return results


def _has_new_threads(before: ThreadpoolController) -> bool:
    now = _thread_pools(len(sys.modules))
    if now is before:
        return False
    known = {pool["filepath"] for pool in before.info()}
    return any(pool["filepath"] not in known and pool["num_threads"] > 1 for pool in now.info())


def _run_chunk(chunk: Chunk, doing: Any) -> Done:
    values: dict[int, Run] = {}
    failure, run, started = None, chunk.runs[0], time.perf_counter()
    try:
        with redirect_stdout(sys.stderr):  # a user's print must not spoil --json
            measure, argument = chunk.measure, chunk.argument
            if isinstance(measure, bytes):
                doing[:] = chunk.cell, run, sys.float_info.max  # begun, but imports are not timed
                measure, argument = _unpacked(measure), pickle.loads(argument)
            for run in chunk.runs:
                doing[:] = chunk.cell, run, time.monotonic()
                measured = measure(argument, generator(*chunk.entropy, run))
                values[run] = _checked(measured, chunk.rounded)
    except (Exception, SystemExit) as error:
        declined, blamed = isinstance(error, NotImplementedError), isinstance(error, BanditError)
        failure = Failure(run, describe(error), declined, blamed)
    return Done(chunk.cell, values, time.perf_counter() - started, failure)


def _checked(measured: Any, rounded: bool) -> Run:
    if isinstance(measured, Whole):
        return {VALUE: measured.value}
    if not isinstance(measured, Mapping):
        return {VALUE: _number(VALUE, measured, rounded)}
    return {name: _numbers(name, value, rounded) for name, value in measured.items()}


def _numbers(name: str, value: Any, rounded: bool) -> Any:
    if isinstance(value, list):
        return [_numbers(name, each, rounded) for each in value]
    return _number(name, value, rounded)


def _number(name: str, value: Any, rounded: bool) -> float:
    if not isinstance(value, float | int | Fraction | Decimal) and (
        np.ndim(value) or np.asarray(value).dtype.kind not in "biuf"
    ):
        raise TypeError(f"measure must return one number, got {type(value).__name__}")
    is_exact = isinstance(value, int | Fraction)  # and perhaps too large to become a float
    if not is_exact and not math.isfinite(value):
        raise ValueError(f"the {name} is {'NaN' if math.isnan(value) else value}")
    if abs(value if is_exact else float(value)) > _LARGEST:
        raise ValueError(f"the {name} is over {_LARGEST:g} in size, too large to average")
    is_kept = not rounded or (value % 1 == 0 and abs(value) < 2**53)  # a count stays exact
    return float(value if is_kept else f"{float(value):.6g}")
