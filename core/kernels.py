"""Compiling this package's functions with numba, and keeping their machine code on disk."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import config, njit

Function = TypeVar("Function", bound=Callable[..., Any])
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
SOURCE_HASH = hashlib.sha256(_SOURCES).hexdigest()[:12]
_USUAL_CACHE_FOLDER = config.CACHE_DIR


@contextmanager
def caching_in(folder: str) -> Iterator[None]:
    """Make the functions that are decorated meanwhile keep their machine code in this folder."""
    before, config.CACHE_DIR = config.CACHE_DIR, folder
    try:
        yield
    finally:
        config.CACHE_DIR = before


def kernel(function: Function, *, allocates: bool = False) -> Function:
    """Compile a function of this package, and keep the machine code on disk.

    Unless it ``allocates``, it must create no array. numba then counts no references, which would
    take most of its time.
    """
    if config.DISABLE_JIT:  # the usual way to debug a numba function
        return function
    # numba's cache notices edits to the function's own file only, so the name has a hash of all.
    function.__qualname__ += f"_{SOURCE_HASH}"
    options = {
        "error_model": "numpy",
        "fastmath": {"reassoc", "contract"},
        "forceinline": not allocates,
        "_nrt": allocates,  # numba has no public option that turns off the counting
    }
    try:
        with caching_in(_USUAL_CACHE_FOLDER):
            compiled = njit(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable
        return cast(Function, njit(**options)(function))
    _remove_empty_files(compiled.stats.cache_path)
    return cast(Function, compiled)


@cache
def _remove_empty_files(folder: str) -> None:
    """Delete empty cache files, which a power cut can leave and numba cannot read."""
    for path in Path(folder).glob("*.nb[ic]"):
        with suppress(OSError):
            if path.stat().st_size == 0:
                path.unlink()


def allocating_kernel(function: Function) -> Function:
    return kernel(function, allocates=True)
