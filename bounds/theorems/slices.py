"""A slice: a theorem along one path through its variables, as a claim with the formula's rate."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from greedybounds.bounds.bandit.description import Bandit
from greedybounds.bounds.bandit.experiment import QUANTITIES, TIME, BanditMeasure
from greedybounds.bounds.bandit.measures import STOPPED_LEARNING, has_stopped_learning, remarks
from greedybounds.bounds.bandit.setting import width_of
from greedybounds.bounds.language.claim import Claim, Details, GridPoint, Runs
from greedybounds.bounds.language.domain import Domain, Rule, Values
from greedybounds.bounds.language.formula import Formula
from greedybounds.bounds.language.measure import FunctionMeasure, Measure
from greedybounds.bounds.language.spaces import Choices
from greedybounds.bounds.language.statement import CONSTANT, Statement
from greedybounds.core.algorithms import episodic
from greedybounds.core.policy import PolicyFactory

Powers = dict[str, float]
BANDIT_AXES = {
    "T": "horizon T",
    "n": "rounds n",
    "sigma": "perturbation σ",
    "k": "arms k",
    "p": "dimension p",
    "w": "width w",
    "w**2": "w²",
}


def split(statement: Statement, along: Formula, limit: str) -> tuple[float, float, Powers]:
    """Write the bound as axis^exponent log(axis)^log_power times the rest, and return those."""
    rest, axis = statement.bound.factors(), along.factors()
    if not axis:
        raise ValueError(f"along must be a variable or a formula in variables, got {along.text!r}")
    base, power = next(iter(axis.items()))
    exponent = rest.get(base, 0.0) / power
    rest |= {name: rest.get(name, 0.0) - exponent * axis[name] for name in axis}
    logs = [f"log({along.text})", f"log2({along.text})"] if limit == "large" else []
    log_power = sum(rest.pop(name, 0.0) for name in logs)
    rest.pop(CONSTANT, None)
    return exponent + 0.0, log_power, {name: a for name, a in rest.items() if abs(a) > 1e-12}


@dataclass(frozen=True, eq=False, repr=False)
class _Call:
    """A user's measure at one setting. Its text seeds the runs."""

    domain: Domain  # in which every variable is fixed

    @property
    def key(self) -> tuple[int, ...]:
        return (0,) * len(self.domain.names)

    def __repr__(self) -> str:
        return f"{self.domain.measure.name}, {self.domain.describe(self.key)}"


def call(setting: _Call, rng: np.random.Generator) -> Mapping[str, Any]:
    measured = setting.domain.measure(Values(setting.domain, setting.key), rng)
    if any(map(np.ndim, measured.values())):
        raise TypeError("a slice's measure must return one number, got an array")
    return measured


@dataclass(frozen=True, kw_only=True)
class Slice(Claim):
    """``at`` gives the variables at each value on the grid, and ``along`` its place on the axis."""

    theorem: str
    inequality: str
    known: tuple[str, ...]  # the theorem's variables, which settle how its formulas are read
    letters: Mapping[str, str] = field(compare=False)
    along: str
    at: Callable[[Any], Mapping[str, Any]]
    quantity: str
    derived: Mapping[str, Rule] = field(compare=False)
    function: Callable[..., Any] | None
    bandit: Bandit | Callable[..., Bandit] | None
    reconstructed: bool
    policy: str | PolicyFactory | None  # the theorem's own
    played: PolicyFactory | None = None  # the one that is run, once the tool has found it
    # These are set when a user points the slice at another policy or adversary.
    retargeted: bool = False
    policy_name: str | None = None
    skip: str = ""

    def _details(self) -> Details:
        own = super()._details()
        measurable = None if self.bandit is None else QUANTITIES[self.quantity]
        statement, is_variable = _statement(self.inequality, self.known), self.along.isidentifier()
        return own._replace(
            claimed=statement.bound.rate(self.along, self.toward) if is_variable else None,
            has_constant=statement.has_constant,
            better="neither" if self.control else (measurable or own).better,
            symbol=self.along,
            quantity=measurable.key if measurable else self.quantity,
            policy=self.policy_name,
            formula=statement.latex(),
            theorem=self.theorem,
            reconstructed=self.reconstructed,
            skip=self.skip,
            may_stay_far_under=self.retargeted and self.along not in TIME,
            notes=self._notes,
            why_a_pass_is_empty=self._why_a_pass_is_empty,
        )

    def _notes(self, runs: Runs, setting: str) -> list[str]:
        notes, faced = remarks(runs, setting), re.search("bisect|cancel", setting)
        if self.policy_name is not None and faced:
            notes.append(f"It faced {faced[0]}, which need not be this policy's worst case.")
        return notes

    def _why_a_pass_is_empty(self, runs_by_point: Sequence[Runs]) -> str:
        """Along any axis but time, a large enough C covers even a policy that never learns."""
        is_exposed = self.policy_name is not None and self.along not in TIME
        return (
            STOPPED_LEARNING if is_exposed and all(map(has_stopped_learning, runs_by_point)) else ""
        )

    def _call(self, x: Any) -> _Call:
        at = self.at(x)
        derived = {name: rule for name, rule in self.derived.items() if name not in at}
        fixed: dict[str, Any] = {name: Choices((value,)) for name, value in at.items()}
        measure: Measure
        if self.bandit is None:
            assert self.function is not None
            measure = FunctionMeasure(self.function, [self.quantity], fixed, derived)
        else:
            policy = self.played or episodic
            measure = BanditMeasure(self.bandit, policy, [self.quantity], fixed, derived, TIME)
        domain = Domain(
            _statement(self.inequality, self.known), fixed, (), derived, measure, {}, self.letters
        )
        measure.require_known(fixed.keys() - domain.read)
        Formula(self.along, self.known, self.letters).require_known(domain.known)
        return _Call(domain)

    def _points(self) -> list[GridPoint]:
        calls, along = (
            [self._call(x) for x in self.grid],
            Formula(self.along, self.known, self.letters),
        )
        values = [Values(each.domain, each.key) for each in calls]
        moving = _moving(
            split(_statement(self.inequality, self.known), along, self.limit)[2], values, self.known
        )
        points = []
        for each, here, runs in zip(calls, values, self._runs(), strict=False):
            x, x_stderr, argument = along(here), 0.0, each
            if not 0 < x < math.inf:
                raise ValueError(f"{self.along} must be above 0 for a log scale, and is {x:g}")
            if isinstance(measure := each.domain.measure, BanditMeasure):
                argument = QUANTITIES[self.quantity].argument(measure.bandit(here), measure.policy)
                if (power := along.factors().get("w")) and "w" not in self.derived:
                    width = width_of(measure.bandit(here).structure)
                    x_stderr = abs(power) * width.stderr / width.width
            rest = math.prod(
                Formula(base, self.known)(here) ** power for base, power in moving.items()
            )
            points.append(
                GridPoint(
                    argument=argument,
                    x=x,
                    x_stderr=x_stderr,
                    divisor=rest * float(self.log_factor(x)),
                    predicted=each.domain.bound(each.key),
                    runs=runs,
                    work=measure.work(here) or 1.0,
                    setting=repr(argument),
                    divided_by=_product_text(moving),
                )
            )
        return points


@cache
def _statement(inequality: str, known: tuple[str, ...]) -> Statement:
    return Statement(inequality, known)


def _moving(powers: Powers, values: Sequence[Values], known: Sequence[str]) -> Powers:
    """Return the factors that change along the grid. The others cannot tilt the line."""
    return {
        base: a for base, a in powers.items() if len(set(map(Formula(base, known), values))) > 1
    }


def _product_text(powers: Powers) -> str:
    def factor(base: str, power: float) -> str:
        base = base if base.isidentifier() else f"({base})"
        return {1: base, 0.5: f"√{base}", 2: f"{base}²"}.get(power, f"{base}^{power:.3g}")

    above = " ".join(factor(base, power) for base, power in powers.items() if power > 0)
    below = [factor(base, -power) for base, power in powers.items() if power < 0]
    return " / ".join([above or "1", *below]) if powers else ""
