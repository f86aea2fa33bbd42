"""What one run of a theorem measures. A measure never sees the bound."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from numbers import Number
from typing import Any

import numpy as np

from greedybounds.bounds.labels import label
from greedybounds.bounds.language.sides import POSITION
from greedybounds.bounds.notation.errors import unknown_name

Variables = dict[str, Any]
_IMMUTABLE = float, int, str, Number  # the last is slow to test


class Function:
    """A user's function of variables, which it names as its parameters."""

    def __init__(self, function: Callable[..., Any], known: Collection[str], role: str) -> None:
        if not callable(function):
            raise ValueError(f"{role} must be a function, got {function!r}")
        self.function, self.text = function, label(function)
        parameters = inspect.signature(function).parameters.values()
        named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        for p in named:
            if p.kind is p.POSITIONAL_ONLY:
                raise ValueError(f"{role} must take {p.name} by keyword")
            if p.default is p.empty and p.name not in known:
                raise ValueError(f"{role} takes an {unknown_name('variable', p.name, known)}")
        takes_all = any(p.kind is p.VAR_KEYWORD for p in parameters)
        self.names = frozenset(known if takes_all else {p.name for p in named} & set(known))

    def __call__(self, values: Mapping[str, Any]) -> Any:
        try:
            return self.function(**{name: values[name] for name in self.names})
        except SystemExit as stop:  # it would end the whole check, perhaps with status 0
            error = ValueError(f"{self.text} called exit({stop.code!r})")
            raise error.with_traceback(stop.__traceback__) from None


def _copy(value: Any) -> Any:
    """A measure may change its argument in place, which must not reach the next run."""
    if isinstance(value, _IMMUTABLE):
        return value
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return value.copy(order="K")
    with suppress(Exception):  # a lock or a module cannot be copied
        return deepcopy(value)
    return value


class NoSuchSetting(Exception):
    """The measure has no meaning at these values, so they lie outside the domain."""


class UnknownName(ValueError):
    """A statement has a name that is no variable, and that the measure does not return."""


class Measure:
    """Call it with the variables and a random stream, for named quantities."""

    name: str  # it seeds the runs
    takes_rng = may_return_arrays = True
    most_plain_runs = 1024  # in one repeat at an effort of 1, if its draws cannot be followed
    implied: Collection[str] = ()  # variables that a formula may use without declaring them
    implying: Collection[str] = ()  # the declared variables on which those may depend
    searched: Collection[str] = ()  # parts of it for which it has added spaces to forall

    def __call__(self, values: Variables, rng: np.random.Generator) -> Mapping[str, Any]:
        raise NotImplementedError

    def read(self, name: str, values: Variables) -> Any:
        """Return one of the implied variables."""
        raise KeyError(name)

    def reads(self, names: Collection[str]) -> set[str]:
        """Return those of the variables that may change what it measures."""
        return set(names)

    def require_known(self, unused: Collection[str]) -> None:
        """Refuse variables that it cannot take. No formula uses the ``unused`` ones."""

    def reserve(self, names: Collection[str]) -> None:
        """Refuse from now on to return names that a statement reads as constants or a position."""

    def require_setting(self, values: Variables) -> None:
        """Raise NoSuchSetting where the measure has no meaning."""

    def mentions(self, name: str) -> bool:
        """Tell whether it is known, without a run, to return this quantity."""
        return True

    def starts(self, values: Variables) -> list[Variables]:
        """Return instances that every search should try."""
        return []

    def elementary(self, values: Variables) -> list[Variables]:
        """Return instances of one ingredient each, which a search races at the ranges' corners."""
        return []

    def work(self, values: Variables) -> float | None:
        """Return a number that a run's time is about proportional to, if one is known."""
        return None

    def untried(self, values: Variables) -> list[str]:
        """Return sentences that a pass must add, about what could have been searched."""
        return []

    def notes(self, runs: Sequence[Mapping[str, Any]]) -> list[str]:
        """Return sentences about how these runs went."""
        return []

    def why_a_pass_is_empty(
        self, draw_runs: Callable[[], Sequence[Mapping[str, Any]]], growing: Collection[str]
    ) -> str:
        """Say why a bound with C would pass for no good reason, if only these variables grow."""
        return ""

    def held_fixed(self, settings: Sequence[Variables]) -> dict[str, Any]:
        """Return what the measure leaves the same in all of these, though it could be varied."""
        return {}


class FunctionMeasure(Measure):
    """A user's function of the variables, and of ``rng`` if it is random."""

    def __init__(
        self,
        function: Callable[..., Any],
        quantities: Collection[str],
        variables: Collection[str],
        derived: Collection[str],
    ) -> None:
        self.function = Function(function, [*variables, *derived, "rng"], "the measure")
        self.name, self.quantities, self.known = self.function.text, quantities, list(variables)
        self.takes_rng = "rng" in self.function.names
        self._variables = sorted(self.function.names - {"rng"})
        self._reserved: Collection[str] = ()

    def reserve(self, names: Collection[str]) -> None:
        self._reserved = sorted(names)

    def reads(self, names: Collection[str]) -> set[str]:
        return set(names) & self.function.names

    def require_known(self, unused: Collection[str]) -> None:
        if lacking := " and ".join(sorted(set(unused) - self.function.names)):
            raise ValueError(f"the measure {self.name} must also take {lacking}")

    def __call__(self, values: Variables, rng: np.random.Generator) -> Mapping[str, Any]:
        own = {name: _copy(values[name]) for name in self._variables}
        measured = self.function(own | {"rng": rng})
        if not isinstance(measured, Mapping):
            measured = {next(iter(self.quantities)): measured}
        for name in filter(measured.__contains__, self._reserved):
            positions = np.arange(1, np.size(measured[name]) + 1)
            if not (name == POSITION and np.array_equal(measured[name], positions)):
                raise ValueError(
                    f"the measure returns {name}, which a statement reads as a constant or as the "
                    "position from 1; give it another name"
                )
        if lacking := [name for name in self.quantities if name not in measured]:
            returned = list(map(str, measured))
            if lacking[0] == next(iter(self.quantities)):
                raise unknown_name("quantity", lacking[0], returned)
            raise UnknownName(unknown_name("variable", lacking[0], [*self.known, *returned]))
        return {name: measured[name] for name in self.quantities}

    def mentions(self, name: str) -> bool:
        """Tell whether a name is among the function's own constants, as a key of its result is."""
        code = getattr(inspect.unwrap(self.function.function), "__code__", None)
        constants = code.co_consts if code else ()
        return any(name == each or (isinstance(each, tuple) and name in each) for each in constants)
