"""Running batches on a Dask cluster."""

import logging
import threading
import time
from asyncio import CancelledError
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

from greedybounds.engine import reads
from greedybounds.engine.cells import Chunk, Done, Failure, run_batch
from greedybounds.engine.fingerprint import source_digest
from greedybounds.engine.workers import Workers

_CONNECT_SECONDS = 4
_NO_WORKER_SECONDS = 600  # a batch queue may take a while to start them
# Runs share a measure's globals and the libraries' settings, so a process does one at a time.
_ONE_THREAD = ThreadPoolExecutor(max_workers=1)


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("--scheduler needs Dask: install greedybounds[cluster]") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield partial(_spread, client)


def _run_same_source(batch: list[Chunk], digest: str) -> list[Done]:
    if source_digest() != digest:
        raise ValueError("a worker's greedybounds differs from this one; install the same on all")
    reads.start_watching()
    return _ONE_THREAD.submit(run_batch, batch).result()


def _outcome(future: Any, batch: list[Chunk]) -> list[Done]:
    from distributed import KilledWorker

    try:
        return list(future.result())
    except KilledWorker:
        message = "a worker died each time, in this run or in another that was sent with it"
        return [Done(chunk.cell, {}, 0, Failure(chunk.runs[0], message)) for chunk in batch]


def _spread(
    client: Any, batches: Iterator[list[Chunk]], deadline: float
) -> Generator[list[Done], None, None]:
    """Keep a few batches queued for every thread. Dask repeats those of a worker that dies."""
    running: dict[Any, list[Chunk]] = {}
    digest, last_seen, arrived = source_digest(), time.monotonic(), threading.Event()
    while time.monotonic() < deadline:
        try:
            threads = sum(client.nthreads().values())
            for batch in islice(batches, max(4 * max(1, threads) - len(running), 0)):
                future = client.submit(_run_same_source, batch, digest, pure=False)
                running[future] = batch
                future.add_done_callback(lambda _: arrived.set())
            if not running:
                return
            arrived.wait(timeout=1)
            arrived.clear()
            last_seen = time.monotonic() if threads else last_seen
            if time.monotonic() - last_seen > _NO_WORKER_SECONDS:
                raise TimeoutError(f"it has had no worker for {_NO_WORKER_SECONDS} seconds")
            finished = [future for future in running if future.done()]
            results = [_outcome(future, running.pop(future)) for future in finished]
        except (Exception, CancelledError) as error:
            raise ConnectionError(f"the cluster failed: {type(error).__name__}: {error}") from error
        yield from results
