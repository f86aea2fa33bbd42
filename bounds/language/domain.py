"""A theorem's domain: which settings it allows, and the bound and the measure at each."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from functools import cached_property, partial
from itertools import islice, product, takewhile
from typing import Any

from greedybounds.bounds.language.edges import on_edges
from greedybounds.bounds.language.formula import LEAST_FLOAT, Condition, Formula
from greedybounds.bounds.language.instances import MOST_NUMBERS, Box
from greedybounds.bounds.language.measure import Function, Measure, NoSuchSetting
from greedybounds.bounds.language.probability import Probability
from greedybounds.bounds.language.sides import POSITION, Sides
from greedybounds.bounds.language.spaces import Choices, Range, plain
from greedybounds.bounds.language.statement import CONSTANT, Statement
from greedybounds.bounds.rare.estimates import LEAST_ALLOWED
from greedybounds.bounds.statistics.rounding import unit_for
from greedybounds.core.arrays import generator

Key = tuple[Any, ...]  # a setting, as each variable's key in turn; with forall, then an Instance
Instance = tuple[tuple[tuple[int, ...], bytes], ...]  # each array's shape and numbers; () for none
Rule = str | Callable[..., Any]
NUMBERS = "the instance before its projection"  # kept among the values, under no variable's name
_EXAMPLES = 100
_FEWEST_EXAMPLES = 10
_MOST_TRIES = 5000  # random settings, before the conditions are solved for


class Values(dict[str, Any]):
    """The variables at one setting. Derived and implied ones are computed when first read."""

    def __init__(self, domain: "Domain", key: Key) -> None:
        self._domain, self.key, self._deriving = domain, key, list[str]()
        for (name, space), own in zip(domain.variables.items(), key, strict=False):
            self[name] = space.value(own)

    @cached_property
    def bound(self) -> float:
        return self._domain.bound(self.key)

    def __missing__(self, name: str) -> Any:
        derived, measure = self._domain.derived, self._domain.measure
        if name in derived:
            self._deriving.append(name)
            try:
                return self.setdefault(name, derived[name](self))
            finally:
                self._deriving.pop()
        # An implied one may depend on derived ones, as a width does on the sparsity.
        earlier = list(takewhile(lambda each: each not in self._deriving, derived))
        self.update({each: self[each] for each in earlier if each in measure.implying})
        value = measure.read(name, self)
        return self.setdefault(name, value) if not self._deriving else value


class Domain:
    def __init__(
        self,
        statement: Statement,
        variables: dict[str, Range | Choices],
        given: Rule | Sequence[Rule],
        derived: Mapping[str, Rule],
        measure: Measure,
        forall: Mapping[str, Box],
        letters: Mapping[str, str] | None = None,
        steps: Sequence[Statement] = (),
    ) -> None:
        self.statement, self.variables, self.measure = statement, variables, measure
        self.names = list(variables)
        self.unsearched: Key = ((),) if forall else ()  # how a key ends before it has an instance
        for name, count in Counter([CONSTANT, "rng", *variables, *derived, *forall]).items():
            if count > 1:
                raise ValueError(f"{name} cannot name this variable, as it already has a meaning")
        known = dict.fromkeys([*variables, *(n for n in measure.implied if n not in derived)])
        self.known = known
        self.derived: dict[str, Formula | Function] = {}
        for name, rule in derived.items():  # each may use those before it
            self.derived[name] = _rule(rule, Formula, known, f"the derived {name}", letters)
            known[name] = None
        self.proof = [Sides(each, known) for each in (statement, *steps)]
        self.sides = self.proof[0]
        self.probability: Probability | None = None
        seen = [*known, *forall, POSITION]
        rules = [_rule(rule, Condition, seen, "given", letters) for rule in conditions_in(given)]
        self.given = [rule for rule in rules if rule.names <= known.keys()]
        self.given_of_instances = [rule for rule in rules if rule.names & forall.keys()]
        self.given_of_positions = [
            rule for rule in rules if rule not in (*self.given, *self.given_of_instances)
        ]
        for rule in self.given_of_instances:
            if isinstance(rule, Condition):
                raise ValueError(f"given {rule.text!r} is about an array, so make it a function")
        self.forall = {name: space.read(known, letters) for name, space in forall.items()}
        for sides in self.proof:
            if arrays := sides.measured & forall.keys():
                raise ValueError(
                    f"{min(arrays)} is an array, so let the measure return what is needed"
                )
        formulas = [side for each in (statement, *steps) for side in (each.left, each.bound)]
        readers = *formulas, *rules, *self.derived.values(), *self.forall.values()
        self.read = frozenset().union(*(reader.names for reader in readers))
        self.is_narrow = False  # whether its examples had to be solved for
        self._allowed: dict[Key, bool] = {}
        self._bounds: dict[Key, float] = {}
        self._obstacles: dict[Key, str] = {}  # why the measure has no meaning at a setting

    def __str__(self) -> str:
        parts = [f"{name}={space}" for name, space in self.variables.items()]
        parts += [f"{name}={rule.text}" for name, rule in self.derived.items()]
        parts += [f"every {name} in {space}" for name, space in self.forall.items()]
        conditions = (*self.given, *self.given_of_instances, *self.given_of_positions)
        return "; ".join(parts + [f"given {rule.text}" for rule in conditions])

    def of_step(self, number: int) -> "Domain":
        """Return the same domain, for one statement of its proof. Its runs are this one's."""
        found = copy(self)
        found.sides, found._bounds = self.proof[number], {}
        found.statement = found.sides.statement
        for name in ("has_plain_bound", "unit"):
            vars(found).pop(name, None)
        return found

    def spaces_at(self, values: Values) -> dict[str, Box]:
        spaces = {name: space.at(values) for name, space in self.forall.items()}
        if sum(math.prod(space.shape) for space in spaces.values()) > MOST_NUMBERS:
            raise ValueError(f"the instance is too large to search, at over {MOST_NUMBERS} numbers")
        return spaces

    def setting(self, key: Key) -> dict[str, Any]:
        """Return the variables' values, with each object by its name."""
        return {name: plain(value) for name, value in Values(self, key).items()}

    def describe(self, key: Key) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.setting(key).items())

    def at(self, key: Key) -> str:
        """Return the opening of a message about one setting."""
        return f"at {self.describe(key)}" if self.names else "on an instance"

    def key(self, setting: Mapping[str, Any]) -> Key:
        own = tuple(
            setting[name]
            if isinstance(space, Range)
            else [*map(plain, space.options)].index(setting[name])
            for name, space in self.variables.items()
        )
        return own + self.unsearched

    def in_range(self, key: Key) -> bool:
        pairs = zip(self.variables.values(), key, strict=False)
        return all(v.low <= x <= v.high for v, x in pairs if isinstance(v, Range))

    def allows(self, key: Key) -> bool:
        """Tell whether the conditions hold. The setting may lie beyond the ranges."""
        if key not in self._allowed:
            values = Values(self, key)
            try:
                allowed = all(rule(values) for rule in self.given)
                if allowed := allowed and not (self.probability and self.failure(key) >= 1):
                    self.measure.require_setting(values)
                    self.spaces_at(values)
            except NoSuchSetting as error:
                allowed, self._obstacles[key] = False, str(error)
            except Exception as error:
                raise ValueError(f"{self.at(key)}: {error}") from error
            self._allowed[key] = allowed
        return self._allowed[key]

    def failure(self, key: Key) -> float:
        """Return the chance with which the statement may fail, if it is given one."""
        return self.probability.failure(Values(self, key)) if self.probability else 0.0

    def tested_failure(self, key: Key) -> float:
        """Return that chance, or the least that can be tested if it is rarer."""
        return max(self.failure(key), LEAST_ALLOWED)

    @cached_property
    def least_failure(self) -> float:
        """Settings with a rarer one are left out, unless that would leave none."""
        return LEAST_ALLOWED if max(map(self.failure, self.examples)) > LEAST_ALLOWED else 0.0

    @cached_property
    def has_plain_bound(self) -> bool:
        """Whether the right side is a number above 0 that the setting alone decides."""
        if self.sides.on_the_right or self.sides.has_position:
            return False
        if self.statement.has_constant:
            return True
        formula, settings = self.statement.bound, (Values(self, key) for key in self.examples)
        return not any(
            formula.on_arrays(values) <= 0 and formula.past_floating_point(values) != LEAST_FLOAT
            for values in settings
        )

    def bound(self, key: Key) -> float:
        """Return the right side, with C = 1. If it is not plain, a run's value is a ratio to it."""
        if not self.has_plain_bound:
            return 1.0
        if key in self._bounds:
            return self._bounds[key]
        values, formula = Values(self, key), self.statement.bound
        try:
            values[CONSTANT] = 1.0
            if stand_in := formula.past_floating_point(values):  # the search leaves these out
                return self._bounds.setdefault(key, stand_in)
            bound = formula(values)
            self.statement.require_positive_terms(values)
            if not 0 < bound < math.inf:
                raise ValueError(f"the bound {formula.text} is {bound:g}, and must be above 0")
            values[CONSTANT] = 2.0
            if self.statement.has_constant and not math.isclose(formula(values), 2 * bound):
                raise ValueError("C must multiply the whole bound, as in C * (a + b)")
        except ValueError as error:
            raise ValueError(f"{self.at(key)}: {error}") from None
        return self._bounds.setdefault(key, float(bound))

    @cached_property
    def unit(self) -> float:
        """The size of the numbers whose difference a measurement may be."""
        return unit_for(max(map(self.bound, self.examples)))

    def held_fixed(self) -> dict[str, Any]:
        """Return each thing that could have been varied, and was not."""
        found = self.measure.held_fixed([Values(self, key) for key in self.examples])
        for name, space in self.variables.items():
            if isinstance(space, Choices) and len(space.options) == 1:
                found.setdefault(name, space.options[0])
            else:
                found.pop(name, None)
        return {name: plain(v) for name, v in found.items() if name not in self.measure.searched}

    @cached_property
    def examples(self) -> list[Key]:
        """Allowed settings, the corners first. They are the same for every seed."""
        spaces = self.variables.values()
        ends = [(v.low, v.high) if isinstance(v, Range) else range(len(v.options)) for v in spaces]
        corners = (corner + self.unsearched for corner in islice(product(*ends), _EXAMPLES))
        found = dict.fromkeys(filter(self.allows, corners))
        rng = generator(0)
        for tries in range(_MOST_TRIES):
            if tries >= _EXAMPLES and len(found) >= min(_FEWEST_EXAMPLES, len(self._allowed)):
                break
            if self.allows(key := tuple(space.sample(rng) for space in spaces) + self.unsearched):
                found[key] = None
        else:
            ranges = {axis: span for axis, span in enumerate(spaces) if isinstance(span, Range)}
            starts = list(islice(self._allowed, _EXAMPLES // 2))
            solved = dict.fromkeys(key for start in starts for key in self.solved(start, ranges))
            self.is_narrow, found = bool(solved.keys() - found.keys()), found | solved
        if not found:
            conditions = (
                " and ".join(rule.text for rule in self.given) or f"the {self.measure.name}"
            )
            why = next((f" ({text})" for text in self._obstacles.values()), "")
            raise ValueError(f"the domain is empty: no setting suits {conditions}{why}")
        return list(found)

    def solved(self, key: Key, ranges: Mapping[int, Range]) -> list[Key]:
        """Return allowed settings on the conditions' edges that differ only in these variables."""
        gaps = [gap for rule in self.given if isinstance(rule, Condition) for gap in rule.gaps()]
        at_keys = [partial(lambda gap, key: gap(Values(self, key)), gap) for gap in gaps]
        return list(filter(self.allows, on_edges(key, ranges, at_keys)))

    def validate(self) -> None:
        """Refuse an empty domain, a bound of 0 or less, or a choice that the measure refuses."""
        bounds = set(map(self.bound, self.examples))
        if bounds <= {LEAST_FLOAT, math.inf}:
            size = "large" if math.inf in bounds else "small"
            raise ValueError(f"the bound is too {size} for floating point on the whole domain")
        for number in range(1, len(self.proof)):
            max(map(self.of_step(number).bound, self.examples))
        for axis, space in enumerate(self.variables.values()):
            seen = {key[axis] for key in self.examples}
            for key, why in self._obstacles.items():
                if isinstance(space, Choices) and key[axis] not in seen:
                    raise ValueError(f"at {self.describe(key)}: {why}")


def conditions_in(given: Rule | Sequence[Rule]) -> list[Rule]:
    several = [given] if isinstance(given, str) or callable(given) else given or []
    return [rule for rule in several if rule]


def _rule(
    rule: Rule,
    kind: type[Formula],
    known: Collection[str],
    role: str,
    letters: Mapping[str, str] | None,
) -> Formula | Function:
    if not isinstance(rule, str):
        return Function(rule, known, role)
    formula = kind(rule, known, letters)
    formula.require_known(known)
    return formula
