"""A bandit as a theorem's measure: what its variables and quantities mean."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np

from greedybounds.bounds.bandit import measures
from greedybounds.bounds.bandit.description import COUNTS, Bandit, setting_of, with_finds
from greedybounds.bounds.bandit.family import ANY, NAMES, Strategies, Truths, elementary_strategies
from greedybounds.bounds.bandit.measures import Quantity, Readings
from greedybounds.bounds.bandit.structure import norm_name
from greedybounds.bounds.labels import label
from greedybounds.bounds.language.domain import Domain, Values
from greedybounds.bounds.language.measure import Function, Measure, NoSuchSetting, Variables
from greedybounds.bounds.language.spaces import Range, plain
from greedybounds.bounds.notation.errors import unknown_name
from greedybounds.core.policy import PolicyFactory


class Measurable(NamedTuple):
    measure: Callable[[Any, np.random.Generator], Readings]
    key: Quantity
    better: Literal["lower", "higher", "neither"] = "lower"

    def argument(self, bandit: Bandit, policy: PolicyFactory) -> Any:
        return bandit.structure if self.key is Quantity.WIDTH else setting_of(bandit, policy)


# What may stand on the left of a statement about a bandit.
QUANTITIES = {
    "regret": Measurable(measures.bandit_run, Quantity.REGRET),
    "regret_last_half": Measurable(measures.bandit_run, Quantity.LATE_REGRET),
    "regret_after_warm_start": Measurable(measures.bandit_run, Quantity.GREEDY_REGRET),
    "error": Measurable(measures.bandit_run, Quantity.ERROR),
    "eigenvalue": Measurable(measures.re_from_below, Quantity.RE_FROM_BELOW, "higher"),
    "restricted_eigenvalue": Measurable(measures.restricted_eigenvalue, Quantity.RE, "higher"),
    "rounds_to_positive_re": Measurable(measures.first_positive, Quantity.FIRST_POSITIVE),
    "re_failure": Measurable(measures.any_episode_fails, Quantity.FAILURE_RATE),
    "needed_warm_start": Measurable(measures.needed_warm_start, Quantity.WARM_START),
    "share_when_best": Measurable(measures.pulls_when_best, Quantity.WORST_SHARE, "higher"),
    "two_to_the_episodes": Measurable(measures.episode_count, Quantity.EPISODES, "neither"),
    "width": Measurable(measures.cone_width, Quantity.WIDTH, "neither"),
}
SYMBOLS = {
    "T": "horizon",
    "p": "dim",
    "s": "sparsity",
    "k": "arms",
    "sigma": "sigma",
    "kappa": "noise",
}
TIME = ("T", "n")  # the variables that count rounds
FIELDS = SYMBOLS | {field.name: field.name for field in fields(Bandit)}
_SETTING_UP = 1000  # a run costs about as much to set up as so many rounds do
_A_ROUND = 10  # and a round costs so many numbers, beside one for each dimension and arm
_MATRIX_SPEEDUP = 500  # a policy's work on a Gram matrix is this much faster than drawing numbers
_A_CERTIFICATE = 600  # of the restricted eigenvalue costs about so many numbers, times p^2
_MADE = "the bandit"  # kept among a setting's values, under a name that no variable can have
_PLAYED = "the bandit with its instance"
# What a formula may read off the bandit, without declaring it.
IMPLIED: dict[str, Callable[[Bandit], float]] = {
    "T": lambda bandit: bandit.horizon,
    "p": lambda bandit: bandit.dimension,
    "s": lambda bandit: bandit.structure.sparsity,
    "k": lambda bandit: bandit.arms,
    "sigma": lambda bandit: bandit.perturbation,
    "kappa": lambda bandit: bandit.noise,
    "w": lambda bandit: bandit.width,
}


def with_values(bandit: Bandit, values: Mapping[str, Any]) -> Bandit:
    """Set the fields that variables stand for. A formula's value is rounded up for a count."""
    changes = {FIELDS[name]: value for name, value in values.items() if name in FIELDS}
    for name in changes.keys() & COUNTS:
        if isinstance(changes[name], float):
            changes[name] = int(np.ceil(changes[name] - 1e-9))
    return replace(bandit, **changes)


def suits_any_policy(quantity: str) -> bool:
    """The other quantities describe the paper's algorithms, and say nothing about another."""
    return QUANTITIES[quantity].measure is measures.bandit_run


class BanditMeasure(Measure):
    """Plays a policy on the bandit that the variables describe."""

    name = "bandit"
    implied = IMPLIED
    may_return_arrays = False
    most_plain_runs = 80  # enough for a failure of 1%; a run takes a hundred times a formula's

    def __init__(
        self,
        bandit: Bandit | Callable[..., Bandit],
        policy: PolicyFactory,
        quantities: Collection[str],
        variables: Collection[str],
        derived: Collection[str],
        spare: Collection[str] = (),
    ) -> None:
        """A variable that nothing uses is a mistake, unless it is ``spare``."""
        quantity, *others = quantities
        if quantity not in QUANTITIES:
            raise unknown_name("quantity", quantity, QUANTITIES)
        for name in others:
            if name not in QUANTITIES:
                raise unknown_name("variable", name, [*variables, *derived, *IMPLIED, *QUANTITIES])
            if QUANTITIES[name].measure is not QUANTITIES[quantity].measure:
                raise ValueError(f"{quantity} and {name} are not measured in the same run")
        self.quantities = quantities
        if "w" in variables:
            raise ValueError("w follows from the norm, p and s, so vary those")
        self.policy, self.quantity, self.derived = policy, quantity, derived
        declared = [*variables, *derived]
        self.given = Function(bandit, declared, "bandit") if callable(bandit) else bandit
        taken = self.given.names if isinstance(self.given, Function) else frozenset()
        self.fields = [name for name in declared if name in FIELDS.keys() - taken]
        self.implying = {*self.fields, *taken} - {"warm_start"}
        self.used = {*FIELDS, *taken, *spare}
        self.spaces: dict[str, Strategies | Truths] = {}

    def stated(self, values: Variables) -> Bandit:
        if _MADE not in values:
            values[_MADE] = self._with(values, self.fields)
        made: Bandit = values[_MADE]
        return made

    def bandit(self, values: Variables) -> Bandit:
        """Return the bandit, with the instance among the values in place of "any"."""
        instance = [values[name].tobytes() for name in self.spaces if name in values]
        if not instance:
            return self.stated(values)
        if values.get(_PLAYED, [None])[0] != instance:
            values[_PLAYED] = instance, with_finds(self.stated(values), values)
        played: Bandit = values[_PLAYED][1]
        return played

    def search(self, fields: Collection[str]) -> None:
        """Give it a space for each of these fields of the bandit."""
        spaces: dict[str, Any] = {"adversary": Strategies(), "theta": Truths(self.stated)}
        self.spaces = {NAMES[name]: space for name, space in spaces.items() if name in fields}
        self.searched, self.used = fields, {*self.used, *self.spaces}

    def starts(self, values: Variables) -> list[Variables]:
        each = [space.at(values).starts().values() for space in self.spaces.values()]
        return [dict(zip(self.spaces, start, strict=True)) for start in product(*each) if start]

    def elementary(self, values: Variables) -> list[Variables]:
        if "adversary" not in self.searched:
            return []
        usual = self.starts(values)[0]
        return [usual | {NAMES["adversary"]: rows} for rows in elementary_strategies()]

    def _with(self, values: Variables, names: Collection[str]) -> Bandit:
        bandit = self.given if isinstance(self.given, Bandit) else self.given(values)
        if not isinstance(bandit, Bandit):
            raise ValueError(f"bandit must return a Bandit, got {type(bandit).__name__}")
        changes = {name: values[name] for name in names}
        try:
            bandit = with_values(bandit, changes)
            bandit.structure  # noqa: B018 (refuses s above p)
        except ValueError as error:
            raise NoSuchSetting(error) from error
        return bandit

    def read(self, name: str, values: Variables) -> float:
        """A derived field may depend on this, so only those derived so far are set."""
        return IMPLIED[name](self._with(values, [n for n in self.fields if n in values]))

    def reads(self, names: Collection[str]) -> set[str]:
        return set(names) & self.used

    def require_known(self, unused: Collection[str]) -> None:
        if unknown := set(unused) - self.used:
            raise unknown_name("variable", min(unknown), FIELDS)

    def require_setting(self, values: Variables) -> None:
        self.bandit(values)

    def __call__(self, values: Variables, rng: np.random.Generator) -> Readings:
        wanted = QUANTITIES[self.quantity]
        found = wanted.measure(wanted.argument(self.bandit(values), self.policy), rng)
        if any(QUANTITIES[name].key not in found for name in self.quantities):
            raise ValueError("the policy ended with no `estimate`, so it has no error to measure")
        return found | {name: found[QUANTITIES[name].key] for name in self.quantities}

    def work(self, values: Variables) -> float:
        bandit = self.bandit(values)
        on_matrices = bandit.dimension**2 / _MATRIX_SPEEDUP
        in_a_round = bandit.dimension + bandit.arms + on_matrices + _A_ROUND
        playing = (bandit.horizon + _SETTING_UP) * in_a_round
        if self.quantity == "restricted_eigenvalue":
            return playing + _A_CERTIFICATE * bandit.dimension**2
        return playing

    def untried(self, values: Variables) -> list[str]:
        left = [name for name in NAMES if name not in self.searched]
        left = [name for name in left if name == "theta" or self.stated(values).has_room_for_any]
        options = " ".join(f"--{name} any" for name in left)
        fields = ", ".join(f'{name}="any"' for name in left)
        return [f"To search further, give {options} (in Python, {fields})."] if left else []

    def notes(self, runs: Sequence[Mapping[str, Any]]) -> list[str]:
        return measures.remarks(runs, "")

    def why_a_pass_is_empty(
        self, draw_runs: Callable[[], Sequence[Mapping[str, Any]]], growing: Collection[str]
    ) -> str:
        """At one horizon, a large enough C covers even a policy that never learns."""
        if {*TIME, "horizon"} & {*growing} or not suits_any_policy(self.quantity):
            return ""
        if not measures.has_stopped_learning(draw_runs()):
            return ""
        return f"{measures.STOPPED_LEARNING} A range of T would settle it."

    def held_fixed(self, settings: Sequence[Variables]) -> dict[str, Any]:
        first, *others = (_described(self.bandit(values)) for values in settings)
        return {
            name: value
            for name, value in first.items()
            if all(other.get(name) == value for other in others)
        }


def searched_fields(measure: BanditMeasure, domain: Domain) -> set[str]:
    """Return the fields of the bandit that are "any". A function is asked at two corners."""
    spaces, given = domain.variables, measure.given
    varied = NAMES.keys() & spaces.keys()
    found = {name for name in varied if ANY in map(plain, getattr(spaces[name], "options", ()))}
    bandits = [given] if isinstance(given, Bandit) else []
    ends = [(v.low, v.high) if isinstance(v, Range) else (0, -1) for v in spaces.values()]
    if isinstance(given, Function):
        for end in (0, 1):
            with suppress(Exception):  # it may lie outside the domain, which reports true faults
                bandits.append(measure.stated(Values(domain, tuple(each[end] for each in ends))))
    searched = {name for bandit in bandits for name in getattr(bandit, "searched", ())}
    return found | (searched - (varied & set(measure.fields)))


def _described(bandit: Bandit) -> dict[str, Any]:
    """Name the parts of a bandit, those that a worst case depends on most coming first."""
    parts, theta = bandit._parts, bandit.theta
    found = {
        "adversary": label(parts["adversary"]),
        "theta": "equal active parts" if theta is None else "as given",
        "k": bandit.arms,
        "kappa": bandit.noise,
        "noise_law": label(bandit.noise_law),
        "sigma": bandit.perturbation,
        "contexts": parts["contexts"] and label(bandit.contexts),
        "T": bandit.horizon,
        "p": bandit.dimension,
        "s": bandit.structure.sparsity if theta is None or isinstance(theta, str) else None,
        "norm": norm_name(bandit.structure.norm),
        "model": bandit.model,
        "warm_start": bandit.warm_start,
    }
    if isinstance(theta, str) or callable(theta):
        found["theta"] = label(theta)
    found |= dict.fromkeys(bandit.searched)
    return {name: value for name, value in found.items() if value is not None}
