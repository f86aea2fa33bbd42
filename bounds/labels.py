"""Names for users' functions, which seed runs and match baselines, and so hold no address."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import partial
from numbers import Number
from types import CodeType
from typing import Any

_WORD = re.compile(r"[a-z][a-z_-]{0,15}\d?")
_LONGEST_TUPLE = 4


@dataclass(frozen=True, eq=False)
class Labelled:
    """A function under a name of its own."""

    name: str
    function: Callable[..., Any]

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)


def is_plain_option(value: Any) -> bool:
    """Tell whether it is a number, a short word or a shape, and so unlike a key or private data."""
    if type(value) is tuple:
        return len(value) <= _LONGEST_TUPLE and all(type(each) is int for each in value)
    if type(value) is str:
        return _WORD.fullmatch(value) is not None
    return value is None or type(value) in (bool, int, float)


def _may_be_private(value: Any) -> bool:
    is_ours = type(value).__module__.startswith("greedybounds.")
    return not (is_plain_option(value) or isinstance(value, Number) or callable(value) or is_ours)


def option_text(value: Any, show: Callable[[Any], str]) -> str:
    """Show a value that is bound to a function, or only a digest if it may be private."""
    if _may_be_private(value):
        return f"{type(value).__name__} {hashlib.sha256(label(value).encode()).hexdigest()[:6]}"
    return show(value)


def label(thing: Any) -> str:
    """Name a thing alike in every process. An edit keeps a function's name, but not a lambda's."""
    if isinstance(thing, partial):
        given = [option_text(value, label) for value in thing.args]
        given += [f"{name}={option_text(value, label)}" for name, value in thing.keywords.items()]
        return f"{label(thing.func)}({' '.join(given)})"
    if isinstance(thing, type):
        return str(vars(thing).get("name", thing.__name__))  # an inherited one is another's
    if isinstance(name := getattr(thing, "name", getattr(thing, "__name__", None)), str):
        return f"lambda {_digest(thing)}" if name == "<lambda>" else name
    if isinstance(thing, float):
        return f"{thing:.6g}"
    if isinstance(thing, str):
        return thing
    if callable(thing) and is_dataclass(thing):
        held = {field.name: getattr(thing, field.name) for field in fields(thing) if field.repr}
        if any(map(_may_be_private, held.values())):
            given = [f"{name}={option_text(value, label)}" for name, value in held.items()]
            return f"{type(thing).__name__}({', '.join(given)})"
    return re.sub(r"<(?:\S+\.)?(\w+) object at 0x\w+>| at 0x\w+", r"\1", repr(thing))


def _digest(function: Any) -> str:
    """Stored baselines know a lambda by this, so the way it is computed cannot change."""

    def text(code: CodeType) -> str:
        constants = [text(c) if isinstance(c, CodeType) else repr(c) for c in code.co_consts]
        return repr((code.co_code, code.co_names, constants))

    held = [*(function.__defaults__ or ()), *(c.cell_contents for c in function.__closure__ or ())]
    plain = [value for value in held if isinstance(value, Number | str)]
    return hashlib.sha256(f"{text(function.__code__)} {plain}".encode()).hexdigest()[:6]
