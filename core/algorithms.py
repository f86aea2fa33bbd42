"""The paper's two greedy algorithms."""

import copy
import math
from dataclasses import replace
from typing import Any

import numpy as np

from greedybounds.core.arrays import Arms, Array
from greedybounds.core.estimators import puffer, raw
from greedybounds.core.policy import Contexts, Problem, best_arms
from greedybounds.core.sample import Sample


class _Episodic:
    """What the two algorithms share: how episodes grow, and how an estimate is fitted.

    Each episode is ``growth`` times as long as the last. The fit is to Puffer data if
    ``precondition``, and else to raw data. It is to the last episode alone, unless ``keep_all``.
    """

    def __init__(
        self,
        problem: Problem,
        rng: np.random.Generator,
        *,
        growth: float = 2,
        precondition: bool = True,
        keep_all: bool = False,
    ) -> None:
        if not 1 <= growth < math.inf:
            raise ValueError(f"growth must be a number, 1 or more, got {growth}")
        self.problem, self.rng, self.growth, self.keep_all = problem, rng, growth, keep_all
        self.estimator = puffer if precondition else raw
        self.unconverged = 0
        self.start()

    def start(self) -> None:
        raise NotImplementedError

    def fit(self, sample: Sample, radius: float) -> Array:
        solution = self.estimator(sample, self.problem.norm, radius)
        self.unconverged += not solution.converged
        return solution.theta

    def longer(self, length: int) -> int:
        return math.ceil(self.growth * length)

    def emptied(self, sample: Sample) -> Sample:
        return sample if self.keep_all else Sample(self.problem.dim)


class Algorithm1(_Episodic):
    """Greedy with one parameter for all arms (Section 3).

    Arms are random for t_min rounds. Then episodes double in length, and each plays greedily on
    an estimate fitted to the previous episode alone. The keywords ``growth``, ``precondition`` and
    ``keep_all`` each change one piece of that.
    """

    def start(self) -> None:
        problem = self.problem
        if problem.warm_start < 1:
            raise ValueError(f"the warm start must be at least 1 round, got {problem.warm_start}")
        self.radius = np.inf if problem.radius is None else float(np.max(problem.radius))
        self.estimate: Array | None = None
        self.episode = Sample(problem.dim)
        self.length = self.rounds_left = problem.warm_start

    def quota(self) -> int:
        return self.rounds_left

    def choose(self, contexts: Contexts) -> Arms:
        if self.estimate is None:
            return self.rng.integers(self.problem.arms, size=contexts.shape[0])
        return best_arms(contexts.scores(self.estimate), self.rng)

    def update(self, arms: Arms, rows: Array, rewards: Array) -> None:
        self.episode.add(rows, rewards)
        self.rounds_left -= len(arms)
        if self.rounds_left <= 0:
            self.estimate = self.fit(self.episode, self.radius)
            self.episode = self.emptied(self.episode)
            self.length = self.rounds_left = self.longer(self.length)


class Algorithm2(_Episodic):
    """Greedy with one parameter per arm (Section 4).

    Arms take turns for T0 rounds. Then play is greedy, and every arm has its own episodes: it is
    refitted when its pulls in this episode reach twice those of its last (reconstructed). It takes
    the keywords of Algorithm1.
    """

    def start(self) -> None:
        problem, arms, warm_start = self.problem, self.problem.arms, self.problem.warm_start
        if warm_start < arms:
            raise ValueError(
                f"the warm start must be at least {arms} rounds, one per arm, got {warm_start}"
            )
        self.radii = np.broadcast_to(np.inf if problem.radius is None else problem.radius, arms)
        self.thetas = np.zeros((arms, problem.dim))
        self.episodes = [Sample(problem.dim) for _ in range(arms)]
        self.lengths = warm_start // arms + (np.arange(arms) < warm_start % arms)
        self.pulls_left = self.lengths.copy()
        self.rounds = 0

    @property
    def estimate(self) -> Array | None:
        return None if self.rounds < self.problem.warm_start else self.thetas

    def quota(self) -> int | Arms:
        return self.problem.warm_start - self.rounds if self.estimate is None else self.pulls_left

    def choose(self, contexts: Contexts) -> Arms:
        if self.estimate is None:
            return (self.rounds + np.arange(contexts.shape[0])) % self.problem.arms
        return best_arms(contexts.scores(self.estimate), self.rng)

    def update(self, arms: Arms, rows: Array, rewards: Array) -> None:
        self.rounds += len(arms)
        pulls = np.bincount(arms, minlength=self.problem.arms)
        by_arm, start = arms.argsort(kind="stable"), 0
        for episode, count in zip(self.episodes, pulls.tolist(), strict=True):
            if count:
                own = by_arm[start : start + count]
                episode.add(rows.take(own, axis=0), rewards[own])
                start += count
        self.pulls_left -= pulls
        for arm in (self.pulls_left <= 0).nonzero()[0].tolist():
            self.refit(arm)

    def refit(self, arm: int) -> None:
        self.thetas[arm] = self.fit(self.episodes[arm], float(self.radii[arm]))
        self.episodes[arm] = self.emptied(self.episodes[arm])
        self.lengths[arm] = self.pulls_left[arm] = self.longer(
            self.lengths[arm] - self.pulls_left[arm]
        )

    def with_warm_start_ended(self) -> "Algorithm2":
        """Return a copy that has fitted every arm to its rounds so far, and plays greedily."""
        ended = copy.copy(self)
        ended.problem = replace(self.problem, warm_start=self.rounds)
        ended.episodes, ended.thetas = list(self.episodes), self.thetas.copy()
        ended.lengths, ended.pulls_left = self.lengths.copy(), self.pulls_left.copy()
        for arm in range(self.problem.arms):
            ended.refit(arm)
        return ended


def episodic(problem: Problem, rng: np.random.Generator, **pieces: Any) -> Algorithm1 | Algorithm2:
    """Make the paper's algorithm for this problem. ``pieces`` are the algorithms' keywords."""
    return (Algorithm1 if problem.shared_parameter else Algorithm2)(problem, rng, **pieces)


def episodic_raw(problem: Problem, rng: np.random.Generator) -> Algorithm1 | Algorithm2:
    """Make the same, without the Puffer transformation."""
    return episodic(problem, rng, precondition=False)
