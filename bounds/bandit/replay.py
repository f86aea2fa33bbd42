"""Labelled rows played as a bandit: each class is an arm, and the right one pays 1."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from greedybounds.bounds.bandit.warm_start import affordable, suggested_warm_start
from greedybounds.core.arrays import Arms, Array
from greedybounds.core.environment import RecordedBandit
from greedybounds.core.norms import L1
from greedybounds.core.policy import PolicyFactory, Problem
from greedybounds.core.simulator import play

GREEDY = ("episodic", "greedy")
EXPLORERS = ("greedy-first", "oful", "thompson")
CONSTANT = "best constant guess"
HINDSIGHT = "least squares on all labels"


@dataclass(frozen=True, eq=False)
class Replay:
    contexts: Array
    labels: Arms
    hindsight: Arms  # the choices of least squares fitted on every label
    problem: Problem
    policies: dict[str, PolicyFactory]

    @property
    def recorded_rounds(self) -> Arms:
        """The rounds at which mistakes are counted. Half of the horizon is among them."""
        horizon = self.problem.horizon
        # The first few rounds swing between 0 and 1, and would flatten the rest of a plot.
        spaced = np.linspace(max(1, horizon // 50), horizon, 100).astype(np.intp)
        return np.union1d(spaced, horizon // 2)


def replay_problem(*, dim: int, arms: int, rounds: int, warm_start: int | None) -> Problem:
    if warm_start is None:
        wanted = suggested_warm_start(sqrt(dim), parameters=arms)  # with no structure, w^2 = dim
        warm_start = affordable(wanted, horizon=rounds, parameters=arms) // arms * arms
    if not arms <= warm_start < rounds:
        raise ValueError(
            f"the warm start must be at least {arms} rounds, one per class, and under the "
            f"{rounds} that are played; got {warm_start}"
        )
    return Problem(
        dim=dim,
        arms=arms,
        horizon=rounds,
        shared_parameter=False,
        shared_context=True,
        norm=L1(),
        warm_start=warm_start,
    )


def mistakes_so_far(replay: Replay, rng: np.random.Generator) -> dict[str, list[float]]:
    """Play every policy, and both references, on one random order of the rows."""
    problem = replay.problem
    order = rng.permutation(len(replay.labels))[: problem.horizon]
    rows, labels, wrong = replay.contexts[order], replay.labels[order], {}
    rewards, policy_seed = np.eye(problem.arms)[labels], rng.integers(2**63)
    for name, make in replay.policies.items():
        try:
            policy = make(problem, np.random.default_rng(policy_seed))
            blocks = play(policy, RecordedBandit(rows, rewards), problem.horizon)
            wrong[name] = np.concatenate([block.regret for block in blocks])
        except (Exception, SystemExit) as error:
            error.add_note(f"policy {name}")
            raise
    wrong[CONSTANT] = labels != np.bincount(replay.labels).argmax()
    wrong[HINDSIGHT] = labels != replay.hindsight[order]
    counted = replay.recorded_rounds - 1
    return {name: missed.cumsum(dtype=float)[counted].tolist() for name, missed in wrong.items()}
