"""The data files that users' code opens, so that a checkpoint can tell when one has changed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from greedybounds.engine.source import is_installed

_CODE = (".py", ".pyc", ".nbi", ".nbc")  # the last two are numba's cache
_SYSTEM = ("/proc/", "/sys/", "/dev/")
_noting: list[set[str]] = []
_written: set[str] = set()


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or not _noting:
        return
    file, _, flags = arguments
    if not isinstance(file, int):
        path = os.path.abspath(os.fsdecode(file))
        if flags & (os.O_WRONLY | os.O_TRUNC):
            _written.add(path)
        else:
            _noting[-1].add(path)


@cache
def start_watching() -> None:
    """An audit hook cannot be removed, so only a process that may need one gets it."""
    sys.addaudithook(_on_event)


@contextmanager
def noted() -> Iterator[set[str]]:
    """Yield a set that, afterwards, holds the data files that were read meanwhile."""
    paths: set[str] = set()
    _noting.append(paths)
    try:
        yield paths
    finally:
        _noting.pop()
        paths -= {path for path in paths if not _is_data(path)}


def _is_data(path: str) -> bool:
    """A file that the code itself writes, such as a scratch file, is no input."""
    if path in _written or path.endswith(_CODE) or path.startswith(_SYSTEM):
        return False
    return not (is_installed(path) or os.path.isdir(path))


def state_of(path: str) -> str:
    """Return a file's size and time of change, as a large one would take long to read."""
    try:
        status = os.stat(path)
    except OSError:
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns}"
