"""A session: a sweep with its workers, its checkpoint and its messages, from start to end."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from greedybounds.engine import reads, usercode
from greedybounds.engine.checkpoint import Checkpoint, locked
from greedybounds.engine.cluster import cluster
from greedybounds.engine.fingerprint import fingerprint
from greedybounds.engine.sweep import Progress, Sweep


def silent(message: str) -> None:
    """Python's own calls make no remarks."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """How the work is done. Only the seed changes the figures."""

    seed: int = 0
    jobs: int | None = None
    scheduler: str | None = None
    max_seconds: float | None = None
    isolated: bool = False  # even one job runs in a process of its own
    out: Path | None = None  # holds the checkpoint
    tell: Callable[[str], None] = silent
    progress: Progress = lambda share, text: None


@contextmanager
def session(options: Options, *request: object) -> Iterator[Sweep]:
    """Yield a sweep. Its checkpoint outlives an exception, and serves only the same ``request``."""
    with ExitStack() as stack:
        stack.callback(usercode.forget_loaded)
        address = options.scheduler
        sweep = Sweep(
            seed=options.seed,
            jobs=options.jobs,
            workers=None if address is None else stack.enter_context(cluster(address)),
            max_seconds=options.max_seconds,
            isolated=options.isolated,
        )
        sweep.progress = options.progress
        sweep.tell = None if options.tell is silent else options.tell
        if options.out is not None:
            stack.enter_context(locked(options.out))
            checkpoint = Checkpoint(options.out, fingerprint(options.seed, request), options.tell)
            sweep.checkpoint = stack.enter_context(closing(checkpoint))
            reads.start_watching()
            checkpoint.depend_on(usercode.read_while_loading())
        try:
            yield sweep
        except (KeyboardInterrupt, ConnectionError):
            if sweep.checkpoint is not None:
                options.tell("Stopped. The finished runs are saved, and the same command resumes.")
            raise
        if sweep.reused:
            options.tell(f"Reused {sweep.reused} runs from the checkpoint.")
        if sweep.checkpoint is not None and sweep.out_of_time:
            options.tell("Time ran out. The same command goes on from the saved runs.")
        elif sweep.checkpoint is not None:
            sweep.checkpoint.remove()
