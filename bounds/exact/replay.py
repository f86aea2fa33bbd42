"""Running an unchanged function again on exact numbers.

The function is copied. In the copy each float literal is exact, each arithmetic operator first
makes its operands exact, and numpy, math and scipy are stand-ins. So no rounding takes place in it.
The copy has globals of its own, and the user's program is left as it was. It is made from the
compiled code, which every function has, even one that was typed at a prompt.
"""

import dis
import gc
import inspect
import math
import operator
import site
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from functools import cache, lru_cache, partial
from importlib import import_module
from pathlib import Path
from types import CellType, CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any, cast

import numpy as np
from bytecode import BinaryOp, Bytecode, Instr

from greedybounds.bounds.exact.arrays import lifted
from greedybounds.bounds.exact.library import BUILTINS, CONSTANTS, stand_in
from greedybounds.bounds.exact.real import NotExact, Real, real

_LIBRARIES = {"math": "math", "numpy": "np", "scipy": "scipy"}
_MOST_BITS = 10**6  # of a power of Python's integers
_OPERATORS = {
    "ADD": "add",
    "SUBTRACT": "sub",
    "MULTIPLY": "mul",
    "TRUE_DIVIDE": "truediv",
    "FLOOR_DIVIDE": "floordiv",
    "REMAINDER": "mod",
    "POWER": "pow",
    "MATRIX_MULTIPLY": "matmul",
}
# Code in these folders is no part of the user's measure.
_NOT_THE_USERS = (
    sysconfig.get_path("stdlib"),
    *site.getsitepackages(),
    site.getusersitepackages(),
    str(Path(__file__).parents[1]),
    str(Path(__file__).resolve().parents[1]),
    # The libraries that a replay itself calls may be installed anywhere.
    *(import_module(name).__path__[0] for name in ("bytecode", "flint", "numpy", "scipy")),
    "<frozen",
)


class TooSlow(NotExact):
    """The replay has used up its steps or its time."""


class _Operator:
    """In a copy, ``a + b`` is computed as ``(a, b) | _Operator("add")``."""

    def __init__(self, name: str) -> None:
        self.function, self.name = getattr(operator, name), name.removeprefix("i")

    def __ror__(self, operands: tuple[Any, Any]) -> Any:
        a, b = (
            each if type(each) in (Real, int, list, tuple) else lifted(each) for each in operands
        )
        if isinstance(a, int | np.bool_) and isinstance(b, int | np.bool_):
            is_inexact = self.name == "pow" and not 0 <= b * int(a).bit_length() <= _MOST_BITS
            if self.name == "truediv" or is_inexact:
                a = real(a)
        elif (
            isinstance(a, np.ndarray)
            and a.dtype == bool
            and (self.name == "truediv" or type(b) is Real)
        ):
            a = lifted(a.astype(int))
        return self.function(a, b)


@cache
def _rewritten(code: CodeType) -> CodeType:
    bytecode, instructions = Bytecode.from_code(code), list[Any]()
    for each in bytecode:
        if isinstance(each, Instr) and each.opcode in dis.hasconst:
            is_code = isinstance(each.arg, CodeType)
            each.arg = _rewritten(each.arg) if is_code else lifted(each.arg)
        elif isinstance(each, Instr) and each.name == "BINARY_OP":
            kind = BinaryOp(cast(int, each.arg)).name
            if name := _OPERATORS.get(kind.removeprefix("INPLACE_")):
                in_place = "i" if kind.startswith("INPLACE_") else ""
                instructions += [
                    Instr("BUILD_TUPLE", 2, location=each.location),
                    Instr("LOAD_CONST", _Operator(in_place + name), location=each.location),
                ]
                each.arg = BinaryOp.OR
        instructions.append(each)
    bytecode[:] = instructions
    return bytecode.to_code().replace(co_filename=f"{__file__} ({code.co_filename})")


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _library_of(value: Any) -> str:
    """Return the short name of the library that a function or a module belongs to, if any."""
    if isinstance(value, np.ufunc):
        return "np" if getattr(np, value.__name__, None) is value else "scipy.special"
    module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    return _LIBRARIES.get(str(module).partition(".")[0], "")


class _Module:
    def __init__(self, module: ModuleType, copier: "Copier") -> None:
        self._module, self._copier = module, copier

    def __getattr__(self, name: str) -> Any:
        if name in CONSTANTS and _library_of(self._module):
            return CONSTANTS[name]()
        if name == "random" and self._module is np:
            raise NotExact("np.random")
        return self._copier.exact(getattr(self._module, name))


class Copier:
    """Makes the exact copy of a function, and of all that the function refers to."""

    def __init__(self) -> None:
        self._copies: dict[int, tuple[Any, Any]] = {}  # the original is kept, so its id stays
        self._builtins = BUILTINS | {"__import__": lambda *given: self.exact(__import__(*given))}

    def exact(self, value: Any) -> Any:
        if id(value) not in self._copies:
            self._copies[id(value)] = value, self._copy(value)
        return self._copies[id(value)][1]

    def _copy(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return _Module(value, self)
        if hasattr(value, "py_func"):  # compiled by numba
            return self.exact(value.py_func)
        if hasattr(value, "cache_info"):
            return lru_cache(maxsize=None)(self.exact(value.__wrapped__))
        if isinstance(value, partial):
            return partial(
                self.exact(value.func), *self.exact(value.args), **self.exact(value.keywords)
            )
        if callable(value) and (library := _library_of(value)):
            is_a_class = isinstance(value, type) and not issubclass(value, np.number)
            return value if is_a_class else stand_in(value, library)
        if isinstance(value, FunctionType):
            is_standard = (
                value.__module__ and value.__module__.partition(".")[0] in sys.stdlib_module_names
            )
            return value if is_standard else self._function(value)
        if isinstance(value, MethodType):
            return MethodType(self.exact(value.__func__), self.exact(value.__self__))
        if isinstance(value, type):
            return value
        if callable(value) and isinstance(type(value).__call__, FunctionType):
            return MethodType(self.exact(type(value).__call__), deepcopy(value))
        if type(value) in (list, tuple):
            return type(value)(map(self.exact, value))
        if type(value) is dict:
            return {key: self.exact(each) for key, each in value.items()}
        for name, constant in CONSTANTS.items():
            if type(value) is float and value == getattr(math, name):
                return constant()
        if (found := lifted(value)) is value:
            with suppress(Exception):  # a lock or a file cannot be copied
                return deepcopy(value)
        return found

    def _function(self, function: FunctionType) -> FunctionType:
        own: dict[str, Any] = {"__builtins__": self._builtins}
        cells = tuple(CellType() for _ in function.__closure__ or ())
        found = FunctionType(_rewritten(function.__code__), own, function.__name__, None, cells)
        self._copies[id(function)] = function, found  # it may refer to itself
        for name in {*_names_in(function.__code__)} & function.__globals__.keys():
            own[name] = self.exact(function.__globals__[name])
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # it is empty
                cell.cell_contents = self.exact(original.cell_contents)
        found.__defaults__ = self.exact(function.__defaults__)
        found.__kwdefaults__ = self.exact(function.__kwdefaults__)
        return found


class Watch:
    """Counts the calls in a replay, and stops it at any code of the user's that was not copied."""

    def __init__(self, most_steps: float, most_seconds: float) -> None:
        self.steps, self._most = 0, most_steps
        self._deadline = time.monotonic() + most_seconds

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> None:
        if event != "call":
            return
        self.steps += 1
        if not self.steps % 64 and time.monotonic() > self._deadline:
            self._most = 0
        code = frame.f_code
        # A generator may be closing. Python would then drop the error, and this watch with it.
        if self.steps > self._most and not code.co_flags & inspect.CO_GENERATOR:
            raise TooSlow("its length")
        # A dataclass or a named tuple only stores what it is given, by code that Python wrote.
        is_a_record = code.co_qualname.startswith("__create_fn__") or "_tuple_new" in code.co_names
        if not (code.co_filename.startswith(_NOT_THE_USERS) or is_a_record):
            raise NotExact(code.co_qualname)

    @contextmanager
    def watching(self) -> Iterator[None]:
        before, was_collecting = sys.getprofile(), gc.isenabled()
        gc.disable()  # a collection may run any code of the user's, such as a __del__
        sys.setprofile(self._on_event)
        try:
            yield
        finally:
            sys.setprofile(before)
            if was_collecting:
                gc.enable()

    def run(self, function: Callable[..., Any], *given: Any, **named: Any) -> Any:
        """Call a copy. Whatever goes wrong in it means only that it cannot be replayed."""
        try:
            with self.watching():
                return function(*given, **named)
        except Exception as error:
            raise NotExact(f"{type(error).__name__}: {error}") from None
