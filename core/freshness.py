"""Compiling a user's numba function again when a global that it reads has changed.

numba builds the values of globals into the machine code, and never looks at them again.
"""

import pickle
from collections.abc import Iterator, Sequence
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numba.extending import is_jitted

_CONSTANT = (int, float, complex, str, bytes, tuple, np.generic, np.ndarray)


class _Built(NamedTuple):
    values: list[object]  # a hash of each constant, and the version of each function that it calls
    version: int


_built: WeakKeyDictionary[Any, _Built] = WeakKeyDictionary()


def times_recompiled(compiled: Any) -> int:
    return _built[compiled].version if compiled in _built else 0


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _read(function: FunctionType) -> list[Any]:
    """Return the globals, closed-over variables and modules' attributes that it may read."""
    names = list(_names(function.__code__))
    values = [function.__globals__.get(name) for name in names]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    modules = [value for value in values if isinstance(value, ModuleType)]
    return values + [vars(module).get(name) for module in modules for name in names]


def _never_changes(compiled: Any) -> bool:
    function = compiled.py_func
    is_ours = str(function.__module__).startswith("greedybounds.")
    return is_ours or "site-packages" in function.__code__.co_filename


def refresh(compiled: Any, callers: tuple[Any, ...] = ()) -> None:
    """Compile it again if it may hold old values, after doing so for the functions it calls."""
    if _never_changes(compiled) or compiled in callers:
        return
    values: list[object] = []
    for value in _read(compiled.py_func):
        if is_jitted(value) and value is not compiled:
            refresh(value, (*callers, compiled))
            values.append((id(value), times_recompiled(value)))
        elif isinstance(value, _CONSTANT):
            values.append(hash(pickle.dumps(value)))
    # One that is seen for the first time may have been compiled with any values.
    before = _built.setdefault(compiled, _Built([], 0))
    if values != before.values:
        if compiled.signatures:
            compiled.recompile()
        _built[compiled] = _Built(values, before.version + 1)


def adopt(unpickled: Sequence[tuple[Any, FunctionType]]) -> None:
    """Give each numba function the values of the Python function that was pickled with it.

    When numba unpickles a function for the second time, it returns the first copy unchanged.
    """
    for compiled, sent in unpickled:
        kept = compiled.py_func
        if kept is not sent and not _never_changes(compiled):
            kept.__globals__.update(sent.__globals__)
            for old, new in zip(kept.__closure__ or (), sent.__closure__ or (), strict=True):
                old.cell_contents = new.cell_contents
    for compiled, _ in unpickled:
        refresh(compiled)
