"""Progress on standard error: a bar on a terminal, and an occasional line in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from greedybounds.api import Options
from greedybounds.cli.options import tell

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def reporting(**options: Any) -> Iterator[Options]:
    """Yield the options, with remarks, progress and users' prints sent to standard error."""
    last = time.monotonic()

    def log(share: float, text: str) -> None:
        nonlocal last
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            tell(text)

    def draw(share: float, text: str) -> None:
        bar.update(task, completed=share, description=text)

    options |= {"isolated": True, "tell": tell}
    if not sys.stderr.isatty():
        with redirect_stdout(sys.stderr):
            yield Options(**options, progress=log)
        return
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield Options(**options, progress=draw)
