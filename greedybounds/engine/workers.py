"""Running batches on this machine: here, or in processes that can die or be killed alone."""

import atexit
import gc
import math
import mmap
import os
import signal
import sys
import threading
import time
import weakref
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from multiprocessing import connection
from tempfile import NamedTemporaryFile
from typing import Any

import numpy as np
import psutil
from loky import cpu_count
from loky.backend.context import LokyContext

from greedybounds.engine import reads
from greedybounds.engine.cells import Chunk, Done, Failure, run_batch

# They take batches and a deadline. They may stop early, and what they leave is handed out again.
Workers = Callable[[Iterator[list[Chunk]], float], Generator[list[Done], None, None]]

_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
_IDLE_SECONDS = 300  # a worker waits so long for more, as starting one takes seconds
# For the same reason, a deadline spares a worker until its run, or its lateness, is this long.
_LONG_RUN_SECONDS = 1
_LATE_SECONDS = 4
_STATUS_BYTES = 3 * 8  # a worker's cell, its run, and when that began


def job_count(jobs: int | None) -> int:
    if jobs is not None and jobs < 1:
        raise ValueError(f"jobs must be 1 or more, got {jobs}")
    return jobs or int(cpu_count())


def in_process(batches: Iterator[list[Chunk]], _: float) -> Generator[list[Done], None, None]:
    return (run_batch(batch) for batch in batches)


def _leave_with_parent(lifeline: Any) -> None:
    """End this worker when the parent's end of the pipe closes, even in the middle of a run."""
    if sys.platform == "linux":  # SIGIO ends even compiled code, which lets no thread run
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def watch() -> None:
        with suppress(OSError):
            lifeline.poll(None)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _serve(pipe: Any, lifeline: Any, status_file: str) -> None:
    # Windows lets a second process open a temporary file only with this flag.
    descriptor = os.open(status_file, os.O_RDWR | getattr(os, "O_TEMPORARY", 0))
    doing = np.frombuffer(mmap.mmap(descriptor, _STATUS_BYTES))
    if sys.platform != "win32":  # it would be left behind if the parent were killed
        os.unlink(status_file)
    gc.set_threshold(20_000)  # or loading the libraries sets off hundreds of collections
    reads.start_watching()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    os.dup2(2, 1)  # standard output is for results, whatever a C library prints
    _leave_with_parent(lifeline)
    with suppress(EOFError, ConnectionError):
        while pipe.poll(_IDLE_SECONDS):
            batch, surroundings = pipe.recv()
            if surroundings is not None:
                folder, sys.path[:], environment = surroundings
                os.chdir(folder)
                os.environ.clear()
                os.environ.update(environment | _ONE_THREAD)
            try:
                pipe.send(run_batch(batch, doing))
            except KeyboardInterrupt as stop:
                pipe.send(stop)


def _kill(process: Any, status_file: Any) -> None:
    """End a worker, and any processes that a measure has started."""
    family = []
    if process.is_alive():
        with suppress(psutil.NoSuchProcess):
            worker = psutil.Process(process.pid)
            family = [worker, *worker.children(recursive=True)]
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.join()
    with suppress(FileNotFoundError):
        status_file.close()


class _Worker:
    """One process with one batch at a time. A pool could not tell which run killed or stalls it."""

    def __init__(self) -> None:
        # A fresh interpreter, which does not run __main__ again. By name it may be joblib's copy.
        context = LokyContext()
        self.pipe, theirs = context.Pipe()
        lifeline, self._lifeline = context.Pipe(duplex=False)
        status = NamedTemporaryFile(prefix="greedybounds-", buffering=0)  # noqa: SIM115
        status.write(bytes(_STATUS_BYTES))
        self._doing = np.frombuffer(mmap.mmap(status.fileno(), _STATUS_BYTES))
        self._surroundings: object = None
        arguments = theirs, lifeline, status.name
        self.process = context.Process(target=_serve, args=arguments, env=_ONE_THREAD)
        self.process.start()
        self.kill = weakref.finalize(self, _kill, self.process, status)
        atexit.register(self.kill)  # before multiprocessing waits for its children

    def start(self, batch: list[Chunk], surroundings: object) -> None:
        self._doing[:] = batch[0].cell, batch[0].runs[0], math.inf
        with suppress(ConnectionError):  # its death is noticed later
            self.pipe.send((batch, None if surroundings == self._surroundings else surroundings))
        self._surroundings = surroundings

    def outcome(self, deadline: float) -> Any:
        """Return its batch's results, or the run that it ended in, or None while it works."""
        with suppress(EOFError, OSError):
            if self.pipe.poll():
                return self.pipe.recv()
        status, now = self.process.exitcode, time.monotonic()
        cell, run, seconds = int(self._doing[0]), int(self._doing[1]), now - float(self._doing[2])
        if status == 0 and seconds == -math.inf:  # it had just left, for want of work
            return []
        if status is not None:
            how = f"with status {status}" if status >= 0 else f"({signal.strsignal(-status)})"
            return [Done(cell, {}, 0, Failure(run, f"its worker died {how}"))]
        is_long = seconds > _LONG_RUN_SECONDS
        if now < deadline + (0 if is_long else _LATE_SECONDS):
            return None
        self.kill()
        stalled = f"run {run} was stopped after {seconds:.1f} seconds"
        return [Done(cell, {}, seconds, None, stalled)] if is_long else []


_idle: list[_Worker] = []


def local_cores(jobs: int) -> Workers:
    def work(batches: Iterator[list[Chunk]], deadline: float) -> Generator[list[Done], None, None]:
        surroundings = os.getcwd(), list(sys.path), dict(os.environ)
        busy: list[_Worker] = []
        try:
            while True:
                while len(busy) < jobs and (batch := next(batches, None)):
                    _idle[:] = [worker for worker in _idle if worker.process.is_alive()]
                    busy.append(_idle.pop() if _idle else _Worker())
                    busy[-1].start(batch, surroundings)
                if not busy:
                    return
                connection.wait([worker.pipe for worker in busy], timeout=0.1)
                for worker in list(busy):
                    if (done := worker.outcome(deadline)) is not None:
                        busy.remove(worker)
                        if worker.process.is_alive():
                            _idle.append(worker)
                        else:  # the sweep decides what is still worth a new process
                            batches = iter(())
                        if isinstance(done, KeyboardInterrupt):  # a measure raised it
                            raise done
                        yield done
        finally:
            for worker in busy:
                worker.kill()

    return work
