"""`where` beside the other fields of a theorem: each form of a domain is turned into the other."""

import math
from collections.abc import Iterator, Mapping, Sequence
from inspect import Parameter, Signature
from typing import Any, NamedTuple

import numpy as np

from greedybounds.bounds.language.instances import (
    Ball,
    Box,
    Integers,
    PositiveDefinite,
    Simplex,
    Sphere,
)
from greedybounds.bounds.language.spaces import Range, is_number, read_variables
from greedybounds.bounds.notation.clauses import clauses_of
from greedybounds.bounds.notation.evaluation import Frame
from greedybounds.bounds.notation.floats import Floats
from greedybounds.bounds.notation.printing import plain
from greedybounds.bounds.notation.scope import Condition, Variable
from greedybounds.bounds.notation.syntax import text_of
from greedybounds.bounds.notation.where import read_where

# Runs of a measure are costly, so a range with no end of its own gets one.
_WHOLE_SPAN = 64
_REAL_SPAN = 100.0
_GRID = 21  # values of a range that holds 0 or a negative number
_ENTRIES = 10.0


class Fields(NamedTuple):
    over: dict[str, Any]
    forall: dict[str, Box]
    given: list[Any]
    derived: dict[str, Any]


def as_clauses(fields: Fields) -> Iterator[str]:
    """With no measure, the other fields are further clauses."""
    if any(not isinstance(rule, str) for rule in (*fields.given, *fields.derived.values())):
        raise ValueError("with no measure, given and derived must be formulas, and not functions")
    yield from _variables(fields.over)
    for name, space in fields.forall.items():
        yield from _space(name, space)
    yield from (f"{_word(name)} := {rule}" for name, rule in fields.derived.items())
    yield from fields.given


def _word(name: str) -> str:
    return name if len(name.partition("_")[0]) == 1 else rf"\mathrm{{{name}}}"


def _digits(value: Any) -> str:
    return value if isinstance(value, str) else np.format_float_positional(value, trim="-")


def _variables(over: Mapping[str, Any]) -> Iterator[str]:
    for name, given in over.items():
        word = _word(name)
        if isinstance(given, range):
            given = (given[0], given[-1]) if given.step == 1 and given else list(given)
        values = list(given) if isinstance(given, tuple | list) else [given]
        if not values or not all(is_number(each) and math.isfinite(each) for each in values):
            raise ValueError(f"with no measure, the values of {name} must be numbers")
        texts = list(map(_digits, values))
        if isinstance(given, tuple) and len(given) == 2:
            yield rf"{word} \in [{texts[0]}, {texts[1]}]"
            if all(isinstance(each, int) for each in given):
                yield rf"{word} \in \mathbb{{Z}}"
        else:
            yield rf"{word} \in \{{{', '.join(texts)}\}}"


def _space(name: str, space: Box) -> Iterator[str]:
    word, low, high = _word(name), _digits(space.low), _digits(space.high)
    sizes = "^{" + r" \times ".join(map(str, space.shape)) + "}" if space.shape else ""
    if type(space) in (Box, Integers):
        yield rf"{word} \in [{low}, {high}]{sizes}"
        if space.is_whole:
            yield rf"{word} \in \mathbb{{Z}}{sizes}"
    elif type(space) in (Ball, Sphere):
        row, sign = f"{word}_i" if space.shape[1:] else word, "=" if type(space) is Sphere else "<="
        yield rf"{word} \in \mathbb{{R}}{sizes}; \|{row}\|_2 {sign} {high}"
    elif type(space) is Simplex and not space.shape[1:]:
        yield rf"{word} \in \Delta{sizes}"
    elif type(space) is PositiveDefinite:
        yield rf"{word} \in \mathbb{{S}}^{{{space.shape[0]}}}"
        yield rf"({low}) I \preceq {word} \preceq ({high}) I"
    else:
        raise ValueError(f"with no measure, declare {name} in where, as {space} has no formula")


def beside_a_measure(where: str | Sequence[str], fields: Fields, implied: Sequence[str]) -> Fields:
    """Return the fields, with what ``where`` declares added to them."""
    own = read_variables(fields.over, {})
    outside = [*own, *fields.derived, *implied]
    whole = {name for name, space in own.items() if isinstance(space, Range) and space.whole}
    scope = read_where(
        clauses_of(where), {name: Variable(name, is_whole=name in whole) for name in outside}
    )
    if (
        scope.randoms
        or scope.sequences
        or any(each.parameters for each in scope.definitions.values())
    ):
        raise ValueError("beside a measure, where holds no laws, sequences or functions")
    found = Fields(dict(fields.over), dict(fields.forall), list(fields.given), dict(fields.derived))
    for name, variable in scope.variables.items():
        is_restricted = any(each.is_built_in and name in each.names for each in scope.conditions)
        if variable.shape:
            found.forall[name] = _box(variable)
        elif name not in outside or (
            name in implied and name not in (*own, *fields.derived) and is_restricted
        ):
            found.over[name] = _values(variable)
    found.derived.update({name: text_of(each.body) for name, each in scope.definitions.items()})
    for condition in scope.conditions:
        if not any(scope.variables[name].shape for name in condition.names):
            if not (condition.is_built_in and condition.names.isdisjoint(own)):
                found.given.append(
                    f"{plain(condition.left)} {condition.sign} {plain(condition.right)}"
                )
        elif condition.needs_solving:
            raise ValueError(f"beside a measure, build {condition.text} into a space in forall")
        elif not condition.is_built_in:
            found.given.append(_test(condition))
    return found


def _values(variable: Variable) -> Any:
    (low, low_is_open), (high, high_is_open) = variable.low, variable.high
    if variable.choices:
        return [int(each) if variable.is_whole else each for each in variable.choices]
    if variable.is_whole:
        first = -_GRID if variable.least_whole is None else variable.least_whole
        last = variable.greatest_whole
        if last is None:
            last = max(first, 1) * _WHOLE_SPAN
        return (
            (first, last)
            if 0 < first < last
            else list(range(first, min(last, first + 2 * _GRID) + 1))
        )
    top = high if math.isfinite(high) else max(low, 1) * _REAL_SPAN
    if low > 0 or (low == 0 and low_is_open):
        bottom = low * (1 + low_is_open / _REAL_SPAN) or min(top, 1) / _REAL_SPAN
        return bottom, top - (top - low) / _REAL_SPAN if high_is_open and top == high else top
    grid = np.linspace(
        low if math.isfinite(low) else min(top, 0) - _ENTRIES,
        high if math.isfinite(high) else _ENTRIES,
        _GRID,
    )
    return [
        x
        for x in grid.round(12).tolist()
        if not ((low_is_open and x == low) or (high_is_open and x == high))
    ]


def _box(variable: Variable) -> Box:
    shape = tuple(map(plain, variable.shape))
    low, high = variable.low.value, variable.high.value
    low, high = (
        low if math.isfinite(low) else min(high, 0) - _ENTRIES,
        high if math.isfinite(high) else max(low, 0) + _ENTRIES,
    )
    if variable.is_simplex:
        return Simplex(shape)
    if variable.is_symmetric:
        return Symmetric(shape, low, high)
    if variable.choices and len(variable.choices) != high - low + 1:
        raise ValueError(f"beside a measure, give {variable.name} a space in forall")
    return (Integers if variable.is_whole else Box)(shape, low, high)


class Symmetric(Box):
    def project(self, numbers: Any) -> Any:
        return np.where(np.tri(len(numbers), dtype=bool), numbers, numbers.T)


def _test(condition: Condition) -> Any:
    """Return a condition on arrays as a function of them."""

    def holds(**values: Any) -> bool:
        frame = Frame(
            Floats(), {name: np.asarray(each, dtype=float) for name, each in values.items()}
        )
        with np.errstate(all="ignore"):
            return condition.holds_in(frame)

    parameters = [Parameter(name, Parameter.KEYWORD_ONLY) for name in sorted(condition.names)]
    holds.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    holds.__name__ = holds.__qualname__ = condition.text
    return holds
