"""Verifying a counterexample in exact arithmetic. Exported scripts import this."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from greedybounds.bounds.exact.arrays import array_of, decimals
from greedybounds.bounds.exact.real import NotExact, real
from greedybounds.bounds.exact.replay import Copier, Watch
from greedybounds.bounds.exact.sides import Row, Sides, settled

_MOST_SECONDS = 600


def verified(
    theorem: Mapping[str, Any],
    cases: Sequence[Mapping[str, Any]],
    parts: tuple[Callable[..., Any], ...],
    arguments: Sequence[Mapping[str, Any]],
    values: Sequence[Mapping[str, Any]],
) -> bool:
    """Print each case's exact sides, and tell whether they are the report's and break the bound."""
    found, sign = [], 1 if theorem["side"] == "upper" else -1
    spaces = theorem["spaces"](import_module("greedybounds"))
    for case, own, *given in zip(cases, spaces, arguments, values, strict=True):
        if not case["exact"]:  # it lies beyond the ranges, and is too large
            continue
        sides = _exact_sides(theorem, case["instance"], own, parts, *given)
        if isinstance(sides, str):
            print(f"Exact arithmetic failed, because of {sides}.")
            return False
        print(
            "In exact arithmetic, the left side is {} and the right side is {}.".format(
                *sides.texts
            )
        )
        stored = np.clip([sides.left, sides.right], -1e300, 1e300)
        if not np.allclose(stored, [case["measured"], case["bound"]], rtol=1e-6, atol=0):
            return False
        found.append(sides)
    return sign * (found[-1].ratio - found[0].ratio) > 0 if found[1:] else found[0].is_broken


def _exact_sides(
    theorem: Mapping[str, Any],
    instance: Mapping[str, Any],
    spaces: Mapping[str, Any],
    parts: tuple[Callable[..., Any], ...],
    arguments: Mapping[str, Any],
    values: Mapping[str, Any],
) -> Sides | str:
    """Return the worst position's sides, or else what prevented that."""

    def rows() -> list[Row]:
        copier = Copier()
        measure, sides, given, conditions = map(copier.exact, parts)
        exact_np, arrays = copier.exact(np), {k: decimals(np.array(v)) for k, v in instance.items()}
        arrays |= {
            name: space.exact_member(np.array(instance[name])) for name, space in spaces.items()
        }
        named = copier.exact(dict(values)) | {"C": 1}
        if not conditions(named | arrays, exact_np):
            raise NotExact("the hypotheses, which do not hold here")
        taken = {name: arrays.get(name) for name in theorem["takes"]}
        found = measure(**copier.exact(dict(arguments)), **taken)
        for name in theorem["measured"]:
            named[name] = array_of(found[name] if isinstance(found, Mapping) else found)
        count = max(np.size(named[name]) for name in theorem["measured"])
        table = []
        for t in range(1, count + 1):
            at = {
                k: v[t - 1] if np.ndim(v) == 1 and k in theorem["measured"] else v
                for k, v in named.items()
            }
            if given({"t": t} | at, exact_np):
                left, right = map(real, sides({"t": t} | at, exact_np))
                table.append((t, left, right))
        return table

    watch, sign = Watch(float("inf"), _MOST_SECONDS), 1 if theorem["side"] == "upper" else -1
    try:
        return settled(lambda: watch.run(rows), sign, theorem["has_constant"])
    except NotExact as error:
        return str(error)
