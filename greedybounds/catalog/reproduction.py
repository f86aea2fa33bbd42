"""Recording how to measure a counterexample again, from which `export` writes a script."""

import ast
import dataclasses
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from functools import reduce
from typing import Any

import numpy as np

from greedybounds.bounds.bandit.description import Bandit, with_finds
from greedybounds.bounds.bandit.experiment import BanditMeasure, with_values
from greedybounds.bounds.bandit.family import Strategy
from greedybounds.bounds.bandit.run import RUN, RunMeasure
from greedybounds.bounds.labels import label
from greedybounds.bounds.language import instances
from greedybounds.bounds.language.domain import Domain, Values
from greedybounds.bounds.language.formula import Formula
from greedybounds.bounds.language.measure import Function, FunctionMeasure
from greedybounds.bounds.notation.syntax import Named
from greedybounds.bounds.theorems.theorem import Theorem
from greedybounds.catalog.bandits import TABLE_FILES, load_part
from greedybounds.catalog.places import NotFound, Places, number_text
from greedybounds.catalog.policies import GivenPolicy, load_policy
from greedybounds.core import norms
from greedybounds.core.laws import DataRows
from greedybounds.engine.usercode import describe, load_attribute
from greedybounds.results.base import Measured
from greedybounds.results.paths import relative
from greedybounds.results.reproduction import Reproduction
from greedybounds.results.theorems import TheoremResult

_IN_NUMPY = {"min": "minimum", "max": "maximum"}


def play(
    bandit: Bandit,
    policy: GivenPolicy,
    quantities: list[str],
    rng: np.random.Generator,
    measure: Callable[..., Any] | None = None,
    values: dict[str, Any] | None = None,
) -> Any:
    """Measure one run of a bandit. Scripts that have been sent on import this."""
    given = bandit, load_policy(policy), quantities
    if measure is None:
        return BanditMeasure(*given, (), ())({}, rng)
    own = RunMeasure(measure, *given, values or {}, ())
    own.fields = []  # the bandit has them already
    return own(dict(values or {}), rng)


def bandit_at(bandit: Bandit, values: Mapping[str, Any], instance: Mapping[str, Any]) -> Bandit:
    """Return the bandit at a setting, with what was searched for. Scripts import this too."""
    bandit = with_values(bandit, values)
    return with_finds(bandit, instance) if instance else bandit


def table(path: str) -> Any:
    """Return the contexts that --contexts table:FILE gives. Scripts import this too."""
    return load_part(f"table:{path}", lambda note: None)


class _InNumpy(ast.NodeTransformer):
    """Rewrites a formula to read its names from ``named``, and its functions from ``np``."""

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Subscript(ast.Name("named"), ast.Constant(node.id))

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return ast.Name(f"np.{node.value!r}") if isinstance(node.value, Named) else node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name, parts = ast.unparse(node.func), list(map(self.visit, node.args))
        function = ast.Name(f"np.{_IN_NUMPY.get(name, name)}")
        if len(parts) == 1:
            return ast.Call(function, parts, [])
        found: ast.expr = reduce(lambda a, b: ast.Call(function, [a, b], []), parts)
        return found


def _dict_text(entries: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"{name!r}: {text}" for name, text in entries.items()) + "}"


class _Writer:
    """Writes the parts of a script's setup as expressions. Only settings are written as values."""

    def __init__(self, theorem: Theorem, domain: Domain) -> None:
        self.theorem, self.domain, self.places = theorem, domain, Places()

    def _call(self, function: Any, *arguments: str, **named: str) -> str:
        given = [*arguments, *(f"{name}={text}" for name, text in named.items())]
        return f"{self.places.expression(function)}({', '.join(given)})"

    def setting(self, value: Any) -> str:
        """Write out what a report shows in full anyway, and find the place of anything else."""
        if isinstance(value, np.number | np.bool_):
            return self._call(type(value), self.setting(value.item()))
        if type(value) is float:
            return number_text(value)
        if type(value) is str:
            return repr(value)
        if type(value) in (tuple, list, dict, set):
            with suppress(ValueError, SyntaxError):
                if ast.literal_eval(label(value)) == value:
                    return label(value)
        if isinstance(value, Strategy):  # an instance that an earlier search has found
            return self._call(Strategy, repr(value.rows.tolist()))
        if isinstance(value, DataRows) and value in TABLE_FILES:
            return self._call(table, repr(relative(TABLE_FILES[value])))
        if type(value).__module__ == norms.__name__:
            fields = {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
            return self._call(type(value), **{k: self.setting(v) for k, v in fields.items()})
        return self.places.expression(value)

    def variable(self, name: str, values: Values) -> str:
        rule = self.domain.derived.get(name)
        if isinstance(rule, Function) and not isinstance(values[name], int | float | np.number):
            return self._applied(rule, values)
        return self.setting(values[name])

    def _variables(self, names: Iterable[str], values: Values) -> dict[str, str]:
        return {name: self.variable(name, values) for name in sorted(names)}

    def _applied(self, function: Function, values: Values) -> str:
        return self._call(function.function, **self._variables(function.names, values))

    def _bandit(self, given: Bandit | Function, values: Values) -> str:
        if isinstance(given, Function):
            return self._applied(given, values)
        changed = {}
        try:
            for field in dataclasses.fields(given):
                value = getattr(given, field.name)
                if value is not field.default:
                    # A report does not show the numbers of a theta, so they are no setting.
                    write = self.places.expression if field.name == "theta" else self.setting
                    changed[field.name] = write(value)
        except NotFound:
            return self.places.expression(given)
        return self._call(Bandit, **changed)

    def arguments(self, point: Measured, takes: list[str]) -> str:
        """Return what the measure is called with, besides ``takes``."""
        measure, values = self.domain.measure, self._values(point)
        if not isinstance(measure, BanditMeasure):
            assert isinstance(measure, FunctionMeasure)
            return _dict_text(self._variables(measure.function.names - set(takes), values))
        bandit = self._bandit(measure.given, values)
        changes = _dict_text(self._variables(measure.fields, values))
        found = {
            "bandit": self._call(bandit_at, bandit, changes, repr(point.instance)),
            "policy": self._policy(),
            "quantities": repr(self.domain.sides.in_order),
        }
        if isinstance(measure, RunMeasure):
            taken = measure.own.function.names - {RUN, "rng"}
            found["measure"] = self.places.expression(self.theorem.measure)
            found["values"] = _dict_text(self._variables(taken, values))
        return _dict_text(found)

    def _policy(self) -> str:
        policy = self.theorem.policy or "episodic"
        if isinstance(policy, str):
            return self.setting(load_attribute(policy) or policy)
        return self.places.expression(policy)

    def values(self, point: Measured) -> str:
        """Return the variables that the two sides and the conditions on t read."""
        domain, values = self.domain, self._values(point)
        rules = domain.statement.left, domain.statement.bound, *domain.given_of_positions
        if point.exact:
            rules += (*domain.given, *domain.given_of_instances)
        read = {name for rule in rules for name in rule.names if name in domain.known}
        return _dict_text(self._variables(read, values))

    def _values(self, point: Measured) -> Values:
        return Values(self.domain, self.domain.key(point.setting))

    def rule(self, rule: Formula | Function) -> str:
        if isinstance(rule, Formula):
            return f"({ast.unparse(_InNumpy().visit(deepcopy(rule.tree)))})"
        named = {name: f"named[{name!r}]" for name in sorted(rule.names)}
        return self._call(rule.function, **named)

    def _spaces(self, point: Measured) -> str:
        """A stored instance is rounded, so it is projected again. A user's space is not known."""
        spaces = self.domain.spaces_at(self._values(point)).items()
        return _dict_text(
            {k: f"gb.{v!r}" for k, v in spaces if type(v).__module__ == instances.__name__}
        )

    def setup(self, points: list[Measured], takes: list[str]) -> str:
        domain = self.domain
        measure = play if isinstance(domain.measure, BanditMeasure) else self.theorem.measure
        sides = ", ".join(map(self.rule, (domain.statement.left, domain.statement.bound)))
        given = " and ".join(map(self.rule, domain.given_of_positions)) or "True"
        lines = [
            f"MEASURE = {self.places.expression(measure)}",
            f"ARGUMENTS = [{', '.join(self.arguments(point, takes) for point in points)}]",
            f"VALUES = [{', '.join(map(self.values, points))}]",
            f"SIDES = lambda named, np: ({sides})",
            f"GIVEN = lambda named, np: {given}",
        ]
        if any(point.exact for point in points):
            rules = map(self.rule, (*domain.given, *domain.given_of_instances))
            lines.append(f"CONDITIONS = lambda named, np: all([{', '.join(rules)}])")
            lines.append(f"SPACES = lambda gb: [{', '.join(map(self._spaces, points))}]")
        return "\n".join([*(f"import {name}" for name in sorted(self.places.imports)), *lines])


def reproduction(
    theorem: Theorem, domain: Domain, result: TheoremResult, seed: int
) -> Reproduction:
    if result.at_counterexample is None:
        return Reproduction(seed=seed, problem="the statement itself has no counterexample")
    measure, writer = domain.measure, _Writer(theorem, domain)
    names = measure.function.names if isinstance(measure, FunctionMeasure) else {"rng"}
    takes = sorted(names & {"rng", *domain.forall})
    try:
        setup, files = writer.setup(result.evidence(), takes), writer.places.files()
    except NotFound as error:
        return Reproduction(seed=seed, problem=str(error))
    except Exception as error:  # whatever a user's objects do, the verdict must not be lost
        return Reproduction(seed=seed, problem=f"its code was not found: {describe(error)}")
    return Reproduction(
        seed=seed,
        files=files,
        places=writer.places.places,
        setup=setup,
        takes=takes,
        measured=domain.sides.in_order,
        takes_means_first=domain.statement.takes_means_first,
        follows_means=result.was_followed and not result.probability,
    )
