"""A whole run of a bandit, for a measure of the user's own."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from greedybounds.bounds.bandit.description import Bandit, setting_of
from greedybounds.bounds.bandit.experiment import IMPLIED, BanditMeasure
from greedybounds.bounds.bandit.setting import Setting
from greedybounds.bounds.language.measure import FunctionMeasure, Variables
from greedybounds.core.arrays import Arms, Array
from greedybounds.core.policy import PolicyFactory
from greedybounds.core.simulator import play

RUN = "run"


class Run(NamedTuple):
    """Each array but theta has an entry for every round."""

    contexts: Array  # (T, arms, dim), as the policy saw them
    arms: Arms
    rows: Array  # (T, dim): the chosen contexts
    rewards: Array
    regret: Array  # of each round alone
    estimates: Array  # the policy's after the round; NaN while it has none
    theta: Array
    warm_start: int


def played(setting: Setting, rng: np.random.Generator) -> Run:
    policy, environment = setting.start(rng)
    blocks = list(play(policy, environment, setting.horizon, range(1, setting.horizon + 1)))
    theta, joined = environment.truth, {}
    for name in ("contexts", "arms", "rows", "rewards", "regret"):
        joined[name] = np.concatenate([getattr(block, name) for block in blocks])
    shown = [estimate for block in blocks for estimate in block.estimates]
    none = np.full(next((each for each in shown if each is not None), theta).shape, np.nan)
    estimates = np.array([none if each is None else each for each in shown])
    return Run(**joined, estimates=estimates, theta=theta, warm_start=setting.warm_start)


class RunMeasure(BanditMeasure):
    """Plays the bandit, and gives the run to a user's function."""

    may_return_arrays = True

    def __init__(
        self,
        function: Callable[..., Any],
        bandit: Bandit | Callable[..., Bandit],
        policy: PolicyFactory,
        quantities: Collection[str],
        variables: Collection[str],
        derived: Collection[str],
    ) -> None:
        self.own = FunctionMeasure(function, quantities, [*variables, *IMPLIED, RUN], derived)
        if RUN not in self.own.function.names:
            raise ValueError(f"beside a bandit, the measure {self.own.name} must take {RUN}")
        super().__init__(bandit, policy, ["regret"], variables, derived, self.own.function.names)

    def mentions(self, name: str) -> bool:
        return self.own.mentions(name)

    def why_a_pass_is_empty(
        self, draw_runs: Callable[[], Sequence[Mapping[str, Any]]], growing: Collection[str]
    ) -> str:
        return ""  # its runs hold only what the user's function returns

    def __call__(self, values: Variables, rng: np.random.Generator) -> Mapping[str, Any]:  # type: ignore[override]
        run = played(setting_of(self.bandit(values), self.policy, paired=True), rng)
        taken = self.own.function.names - {RUN, "rng"}
        return self.own({name: values[name] for name in taken} | {RUN: run}, rng)
