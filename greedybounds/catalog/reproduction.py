"""Recording a violated theorem's measure as text, from which `export` writes a script."""

import ast
from collections.abc import Callable
from copy import deepcopy
from functools import reduce
from typing import Any

import numpy as np

from greedybounds.bounds.bandit.description import Bandit
from greedybounds.bounds.bandit.experiment import BanditMeasure
from greedybounds.bounds.bandit.run import RUN, RunMeasure
from greedybounds.bounds.language.domain import Domain, Values
from greedybounds.bounds.language.formula import Formula
from greedybounds.bounds.language.measure import Function, FunctionMeasure
from greedybounds.bounds.theorems.theorem import Theorem
from greedybounds.catalog.policies import GivenPolicy, load_policy
from greedybounds.engine.usercode import describe, load_attribute
from greedybounds.results.reproduction import Reproduction
from greedybounds.results.theorems import Measured, TheoremResult

_OF_THE_SCRIPT = ("MEASURE", "ARGUMENTS", "SIDES", "GIVEN", "VALUES", "CASES", "THEOREM")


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


class _InNumpy(ast.NodeTransformer):
    """Rewrites a formula to read its names from ``named``, and its functions from ``np``."""

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Subscript(ast.Name("named"), ast.Constant(node.id))

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name, parts = ast.unparse(node.func), list(map(self.visit, node.args))
        function = ast.Name(f"np.{name}{'imum' * (name in ('min', 'max'))}")
        if len(parts) == 1:
            return ast.Call(function, parts, [])
        found: ast.expr = reduce(lambda a, b: ast.Call(function, [a, b], []), parts)
        return found


def reproduction(
    theorem: Theorem, domain: Domain, result: TheoremResult, seed: int
) -> Reproduction:
    from greedybounds.engine.source import Source

    if result.at_counterexample is None:
        return Reproduction(seed=seed, problem="the statement itself has no counterexample")
    measure, source = domain.measure, Source([*_OF_THE_SCRIPT, "reproduces", "named"])
    names = measure.function.names if isinstance(measure, FunctionMeasure) else {"rng"}
    takes = sorted(names & {"rng", *domain.forall})
    sides, rules = [domain.statement.left, domain.statement.bound], domain.given_of_positions

    def arguments(point: Measured) -> dict[str, Any]:
        values = Values(domain, domain.key(point.setting))
        if not isinstance(measure, BanditMeasure):
            return {name: values[name] for name in sorted(names) if name not in takes}
        values.update({name: np.array(rows) for name, rows in point.instance.items()})
        policy = theorem.policy or "episodic"
        policy = (isinstance(policy, str) and load_attribute(policy)) or policy
        found = {"bandit": measure.bandit(values), "policy": policy}
        if isinstance(measure, RunMeasure):
            taken = sorted(measure.own.function.names - {RUN, "rng"})
            found |= {"measure": theorem.measure, "values": {name: values[name] for name in taken}}
        return found | {"quantities": domain.sides.in_order}

    def variables(point: Measured) -> dict[str, Any]:
        values = Values(domain, domain.key(point.setting))
        read = {name for each in (*sides, *rules) for name in each.names if name in domain.known}
        block = {"runs in a block": domain.probability.runs(values)} if domain.probability else {}
        return {name: values[name] for name in sorted(read)} | block

    def written(rule: Formula | Function) -> str:
        if isinstance(rule, Formula):
            return f"({ast.unparse(_InNumpy().visit(deepcopy(rule.tree)))})"
        given = ", ".join(f"{name}=named[{name!r}]" for name in sorted(rule.names))
        return f"{source.of(rule.function)}({given})"

    try:
        defined = {
            "MEASURE": source.of(play if isinstance(measure, BanditMeasure) else theorem.measure),
            "ARGUMENTS": source.of(list(map(arguments, result.evidence()))),
            "VALUES": source.of(list(map(variables, result.evidence()))),
            "SIDES": f"lambda named, np: ({', '.join(map(written, sides))})",
            "GIVEN": f"lambda named, np: {' and '.join(map(written, rules)) or True}",
        }
    except Exception as error:  # whatever a user's objects do, the verdict must not be lost
        why = str(error) if type(error) is ValueError else describe(error)
        return Reproduction(seed=seed, problem=f"the measure cannot be written as text, as {why}")
    parts = ["\n".join(sorted(source.imports)), *source.statements]
    parts.append("\n".join(f"{name} = {text}" for name, text in defined.items()))
    text = "\n\n\n".join(filter(None, parts))
    return Reproduction(seed=seed, source=text, takes=takes, measured=domain.sides.in_order)
