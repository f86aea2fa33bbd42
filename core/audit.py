"""Catching a policy that reads later rounds of a block before it chooses for earlier ones."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from greedybounds import core
from greedybounds.core.arrays import Arms, Array, generator
from greedybounds.core.contexts import DenseContexts
from greedybounds.core.policy import Contexts, Policy, PolicyFactory, Problem, shown_estimate

_ROUNDS = 32


@dataclass(frozen=True, eq=False)
class Audited:
    """A factory whose policies are spot-checked. It changes none of their random numbers."""

    make: PolicyFactory

    def __call__(self, problem: Problem, rng: np.random.Generator) -> Policy:
        policy = self.make(problem, rng)
        lacking = [m for m in ("choose", "update") if not callable(getattr(policy, m, None))]
        if lacking:
            raise TypeError(f"the policy, a {type(policy).__name__}, has no {' or '.join(lacking)}")
        return _Watched(policy, problem) if hasattr(policy, "quota") else policy


class _Watched:
    def __init__(self, policy: Policy, problem: Problem) -> None:
        self._policy, self._problem, self._blocks = policy, problem, 0
        self._rng = generator(0)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_policy"), name)

    @property
    def estimate(self) -> Any:
        return shown_estimate(self._policy)

    def choose(self, contexts: Contexts) -> Arms:
        if contexts.shape[0] > 1:
            self._blocks += 1
            if self._blocks <= 4 or self._blocks.bit_count() == 1:
                self._probe(min(contexts.shape[0], _ROUNDS))
        return self._policy.choose(contexts)

    def _probe(self, rounds: int) -> None:
        """Show copies of the policy two blocks that differ only in their second half."""
        problem, half = self._problem, rounds // 2
        shape = (rounds, 1 if problem.shared_context else problem.arms, problem.dim)
        block = core.normals.standard_normal(shape, self._rng) / np.sqrt(problem.dim)
        other = block.copy()
        other[half:] = 3 * (self._rng.standard_normal(shape[1:]) - block[half:])
        try:
            first, second = (self._early_choices(shown, half) for shown in (block, other))
            # A policy with random numbers of its own may differ from itself, which proves nothing.
            peeks = first != second and all(
                [self._early_choices(shown, half) for shown in (block, other)] == [first, second]
                for _ in range(20)
            )
        except Exception:
            return  # it cannot be copied, or fails anyway on the real block that comes next
        if peeks:
            raise ValueError("choose looks at later rows: changing them changed an earlier choice")

    def _early_choices(self, block: Array, count: int) -> list[int]:
        whole = np.broadcast_to(block, (len(block), self._problem.arms, self._problem.dim))
        return list(copy.deepcopy(self._policy).choose(DenseContexts(whole))[:count])
