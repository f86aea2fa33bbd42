"""A sweep hands out the runs that are still missing, and keeps those that come back."""

import hashlib
import math
import pickle
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import takewhile
from multiprocessing import current_process
from types import MethodType
from typing import Any, NamedTuple
from uuid import uuid4

from greedybounds.engine.cells import Cell, Chunk, Done, Run
from greedybounds.engine.checkpoint import Checkpoint, Runs
from greedybounds.engine.toplevel import is_running_files
from greedybounds.engine.usercode import describe, pack, refresh_compiled
from greedybounds.engine.workers import Workers, in_process, job_count, local_cores

_BATCH_SECONDS = 0.2
Progress = Callable[[float, str], None]  # the share that is done, and that in words
Work = dict[Cell, tuple[Any, Any]]  # each cell's measure and argument, as they are sent


class Part(NamedTuple):
    """Work with a share of the time. Parts of one name are resumed, or forgotten, together."""

    name: str
    do: Callable[[], None]


class RunError(ValueError):
    """A run failed, and the others are of no use without it."""

    def __init__(self, message: str, cell: Cell) -> None:
        super().__init__(message)
        self.cell = cell


class _Stale(BaseException):
    """Saved runs that a part has already used have turned out to be out of date.

    It is no Exception, so that it passes the handlers that turn a fault into a verdict.
    """


def _missing(
    wanted: Mapping[Cell, Collection[int]], vital: Collection[Cell]
) -> dict[Cell, list[int]]:
    """Runs before a failure are still wanted, so that the earliest is found with any workers."""
    missing = {}
    for cell, runs in wanted.items():
        end = math.inf if cell.failure is None else cell.failure.run
        if lacking := [run for run in runs if run < end and run not in cell.values]:
            missing[cell] = lacking
        if cell.failure is not None and cell in vital and end in runs:
            break
    return missing


class Sweep:
    """Claims that ask for the same measurement at the same setting share its runs."""

    def __init__(
        self,
        *,
        seed: int,
        jobs: int | None = None,
        workers: Workers | None = None,
        max_seconds: float | None = None,
        isolated: bool = False,
    ) -> None:
        """One job with no time limit runs in this process, unless it is to be ``isolated``."""
        if not isinstance(seed, int) or seed < 0:
            raise ValueError(f"seed must be a whole number, 0 or more, got {seed!r}")
        if max_seconds is not None and not max_seconds > 0:
            raise ValueError(f"max-seconds must be above 0, got {max_seconds}")
        self.jobs = jobs = job_count(jobs)
        self.seed, self.out_of_time = seed, False
        is_here = jobs == 1 and max_seconds is None and not isolated
        is_here |= current_process().daemon  # such a process may have no children
        is_here |= is_running_files()
        self._workers = workers or (in_process if is_here else local_cores(jobs))
        self.deadline = None if max_seconds is None else time.monotonic() + max_seconds
        self.checkpoint: Checkpoint | None = None
        self.tell: Callable[[str], None] | None = None  # for time estimates
        self.progress: Progress = lambda share, text: None
        self.stage: tuple[float, str] | None = None  # the progress, where runs cannot be counted
        self.was_interrupted = False
        self._part = ""
        self._cells: dict[tuple[Any, Any, str], Cell] = {}
        self._names: Counter[tuple[str, str]] = Counter()
        self._taken: dict[Cell, Runs] = {}  # from the checkpoint
        self._repeated: set[object] = set()  # the settings at which a saved run was done again
        self._measures: dict[int, bytes] = {}
        self._refreshed: set[int] = set()  # the ids of what has been run in this process
        self._unpicklable: dict[tuple[str, int], str] = {}  # a note, by part and measure
        self._spent: dict[int, tuple[float, int]] = {}  # each measure's seconds and runs
        self._done = self._total = 0

    def cell(self, measure: Callable[..., Any], argument: Any, key: str = "", **more: Any) -> Cell:
        """Cells with the same ``key`` meet the same random numbers. ``more`` are other fields."""
        key = key or f"{getattr(measure, '__name__', '')} {argument!r}"
        identity = (measure if isinstance(measure, MethodType) else id(measure), argument, key)
        if identity not in self._cells:
            # A name must not depend on how far other parts got, or on the path of a search.
            text = f"{key} {argument!r}" if isinstance(argument, tuple) else key
            digest = hashlib.sha256(text.encode()).hexdigest()[:24]
            self._names[self._part, digest] += 1
            name = f"{digest} #{self._names[self._part, digest]}"
            self._cells[identity] = Cell(self._part, name, measure, argument, key, **more)
        return self._cells[identity]

    def share(self, parts: Sequence[Part]) -> None:
        """Do each part in an equal share of the time. What is left goes to those cut short."""
        end, waiting, cut = self.deadline, list(parts), list[Part]()
        names = {part.name for part in parts}
        while waiting and not self.was_interrupted:
            if end is not None:
                self.deadline = end - (end - time.monotonic()) * (1 - 1 / len(waiting))
                self.out_of_time = False
            self._part = waiting[0].name
            try:
                waiting[0].do()
            except _Stale:
                continue
            done = waiting.pop(0)
            if self.out_of_time:
                cut.append(done)
            elif self.checkpoint and len(names) > 1 and done.name not in dict(waiting + cut):
                self.checkpoint.forget(done.name)  # a finished result is never resumed
            if not waiting and end is not None and time.monotonic() < end:
                waiting, cut = cut, []
        self._part, self.deadline, self.out_of_time = "", end, bool(cut or waiting)

    @property
    def reused(self) -> int:
        """The number of runs that came from the checkpoint, and were not all measured again."""
        return sum(map(len, self._taken.values()))

    def stalled(self) -> list[Cell]:
        """Return this part's cells in which the time limit cut off a long run."""
        return [cell for cell in self._cells.values() if cell.stalled and cell.part == self._part]

    def notes(self, measure: object = None) -> list[str]:
        """Return what a reader should know about how this part, or one measure in it, was run."""
        found = [
            note
            for (part, measure_id), note in self._unpicklable.items()
            if part == self._part and (measure is None or measure_id == id(measure))
        ]
        return list(dict.fromkeys(found))

    def runs(self, cells: Mapping[str, Cell], count: int) -> dict[str, list[Run]]:
        """Return the first runs of each named cell, or raise the earliest failure among them."""
        self.fill(dict.fromkeys(cells.values(), count))
        for name, cell in cells.items():
            if cell.failure is not None:
                where = "" if cell.failure.of_the_bandit else f"{name}, "
                raise RunError(f"{where}run {cell.failure.run}: {cell.failure.message}", cell)
        return {name: cell.first(count) for name, cell in cells.items()}

    def stop(self, *, by_the_user: bool) -> None:
        """Do no more runs, so that each check reports what it has."""
        self.out_of_time = True
        self.was_interrupted |= by_the_user

    def fill(self, wanted: Mapping[Cell, int], vital: Collection[Cell] = ()) -> None:
        """Do each cell's first runs, as time allows. Stop as soon as a ``vital`` cell fails."""
        if self.checkpoint is not None:
            self._resume(self.checkpoint, wanted)
        self._do({cell: range(count) for cell, count in wanted.items()}, vital)

    def _resume(self, checkpoint: Checkpoint, cells: Collection[Cell]) -> None:
        """Take saved runs, if those that are repeated come out the same.

        A measure may read data that the checkpoint cannot watch. So one run is repeated at each
        setting, and all that were taken at a setting that comes to decide.
        """
        saved = {
            cell: runs
            for cell in cells
            if not cell.values and (runs := checkpoint.saved.get((cell.part, cell.name)))
        }
        repeated: dict[Cell, Runs] = {}
        for cell, runs in saved.items():
            place = id(cell.measure), cell.setting
            if cell.setting is None or place not in self._repeated:
                repeated[cell] = {max(runs): runs[max(runs)]}
            self._repeated.add(place)
        deciding = {(cell.part, cell.argument) for cell in cells if cell.decides}
        doubted = [cell for cell in self._taken if (cell.part, cell.argument) in deciding]
        repeated |= {cell: self._taken[cell] for cell in doubted}
        copies = {replace(cell, values={}, decides=True): runs for cell, runs in repeated.items()}
        self._do(copies)
        if self.out_of_time or (not doubted and any(copy.failure for copy in copies)):
            return
        if all(copy.values == runs for copy, runs in copies.items()):
            for cell in doubted:
                del self._taken[cell]
            for cell, runs in saved.items():
                cell.values |= runs
            self._taken |= saved
            return
        checkpoint.clear("a saved run no longer gives the same figures")
        if self._part:  # a search has already chosen its settings from such runs
            for cell in self._cells.values():
                if cell.part == self._part:
                    cell.values.clear()
                    self._taken.pop(cell, None)
            raise _Stale

    def _do(self, wanted: Mapping[Cell, Collection[int]], vital: Collection[Cell] = ()) -> None:
        """A worker that dies loses its batch, so this goes on until nothing is missing."""
        while missing := _missing(wanted, vital):
            self.out_of_time |= time.monotonic() >= (self.deadline or math.inf)
            if self.out_of_time:
                return
            self._total = self._done + sum(map(len, missing.values()))
            packed = {} if self._workers is in_process else self._packed(missing)
            here = {cell: (cell.measure, cell.argument) for cell in missing if cell not in packed}
            self._refresh(here)
            self._run(self._workers, missing, packed)
            self._run(in_process, missing, here)

    def _refresh(self, cells: Iterable[Cell]) -> None:
        for cell in cells:
            # A slice's function is in its argument. A search's arguments hold only numbers.
            part = cell if cell.setting is None else cell.measure
            if id(part) not in self._refreshed:
                self._refreshed.add(id(part))
                refresh_compiled((cell.measure, cell.argument))

    def _packed(self, cells: Iterable[Cell]) -> Work:
        """What cannot be pickled, such as a measure that holds a lock, runs in this process."""
        packed: Work = {}
        for cell in cells:
            try:
                if id(cell.measure) not in self._measures:
                    # The token stops a worker from reusing an earlier sweep's copy, and its state.
                    self._measures[id(cell.measure)] = pack((uuid4(), cell.measure))
                # A search's arguments hold only numbers, and are too many to search for code.
                argument = (pack if cell.setting is None else pickle.dumps)(cell.argument)
                packed[cell] = self._measures[id(cell.measure)], argument
            except Exception as error:
                self._note_unpicklable(cell, error)
        return packed

    def _note_unpicklable(self, cell: Cell, error: Exception) -> None:
        note = (
            f"Your code cannot be sent to a worker ({describe(error)}), so it runs in the main "
            "process, on one core. A crash or a hang there would lose the report."
        )
        if self.tell is not None and note not in self._unpicklable.values():
            self.tell(note)
        self._unpicklable[self._part, id(cell.measure)] = note

    def _run(self, workers: Workers, missing: Mapping[Cell, list[int]], work: Work) -> None:
        if not work:
            return
        cells, deadline = list(work), self.deadline or math.inf
        batches = self._batches(missing, work, workers is in_process)
        in_time = takewhile(lambda _: time.monotonic() < deadline, batches)
        with closing(workers(in_time, deadline)) as results:
            for batch in results:
                finished = [(cells[done.cell], done) for done in batch]
                self._save(finished)
                for cell, done in finished:
                    self._keep(cell, done)

    def _batches(
        self, missing: Mapping[Cell, list[int]], work: Work, is_here: bool
    ) -> Iterator[list[Chunk]]:
        """Workers ask for these one by one, so sizes can follow the times seen so far."""
        batch: list[Chunk] = []
        left = sum(len(missing[cell]) * self._seconds_a_run(cell) for cell in work)
        room = self._batch_seconds(left)
        for index, (cell, given) in enumerate(work.items()):
            runs = missing[cell]
            while runs and (cell.failure is None or runs[0] < cell.failure.run):
                size = max(1, int(room / self._seconds_a_run(cell)))
                batch.append(
                    Chunk(index, *given, (self.seed, cell.stream), runs[:size], cell.rounded)
                )
                seconds = min(size, len(runs)) * self._seconds_a_run(cell)
                room, left = room - seconds, left - seconds
                runs = runs[size:]
                if runs or room <= 0 or is_here:
                    yield batch
                    batch, room = [], self._batch_seconds(left)
        if batch:
            yield batch

    def _batch_seconds(self, left: float) -> float:
        """Batches shrink toward the end, so that the workers finish together."""
        if not math.isfinite(left):  # some cells have not been timed
            return _BATCH_SECONDS
        return min(_BATCH_SECONDS, max(left / (2 * self.jobs), _BATCH_SECONDS / 20))

    def _seconds_a_run(self, cell: Cell) -> float:
        """A search's new settings are guessed to cost what its others did."""
        if cell.seconds_a_run < math.inf or cell.setting is None:
            return cell.seconds_a_run
        seconds, runs = self._spent.get(id(cell.measure), (math.inf, 1))
        return seconds / runs

    def _save(self, finished: Sequence[tuple[Cell, Done]]) -> None:
        if self.checkpoint is not None:
            self.checkpoint.depend_on(path for _, done in finished for path in done.read)
            self.checkpoint.save(
                (cell.part, cell.name, done.values) for cell, done in finished if not cell.decides
            )

    def _keep(self, cell: Cell, done: Done) -> None:
        cell.values |= done.values
        cell.stalled = done.stalled or cell.stalled
        cell.seconds_a_run = max(done.seconds, 1e-6) / max(len(done.values), 1)
        seconds, runs = self._spent.get(id(cell.measure), (1e-6, 0))
        self._spent[id(cell.measure)] = seconds + done.seconds, runs + max(len(done.values), 1)
        if done.failure is not None:
            cell.failure = min(done.failure, cell.failure or done.failure)
        self._done += len(done.values)
        if self.stage is None:
            self.progress(self._done / self._total, f"{self._done:,} of {self._total:,} runs")
        else:
            self.progress(self.stage[0], f"{self.stage[1]}; {self._done:,} runs so far")
