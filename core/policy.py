"""What a policy is told, and what it must offer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from greedybounds import core
from greedybounds.core.arrays import Arms, Array, all_finite
from greedybounds.core.norms import Norm

_LARGEST_QUOTA = 2**40  # stands for infinity, which means that the rule never changes


@dataclass(frozen=True, kw_only=True)
class Problem:
    """All that a policy may know before play. It never holds theta*."""

    dim: int
    arms: int
    horizon: int
    shared_parameter: bool
    shared_context: bool = False
    norm: Norm
    warm_start: int
    radius: float | Array | None = None  # one for each arm, unless the parameter is shared
    sigma: float | None = None
    noise: float | None = None


class Contexts(Protocol):
    """Every arm's context in each of n rounds. ``np.asarray`` gives them whole."""

    @property
    def shape(self) -> tuple[int, int, int]:
        """(n, arms, dim)"""

    def scores(self, theta: Array) -> Array:
        """Return (n, arms) inner products with theta, which is (dim,) or (arms, dim)."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array: ...


class Policy(Protocol):
    """A bandit algorithm. Two further members are optional.

    ``quota()`` tells how long the present rule stays: a number of rounds (by default 1), or
    pulls for each arm, ending when any arm reaches its own. ``estimate`` is None, (dim,) or
    (arms, dim); adaptive adversaries read it, and probe a policy that shows none.
    """

    def choose(self, contexts: Contexts) -> Arms:
        """Return an arm for each of n rounds. Change nothing; let no row depend on a later one."""

    def update(self, arms: Arms, rows: Array, rewards: Array) -> None:
        """Learn from the m <= n rounds that were played: shapes (m,), (m, dim) and (m,)."""


PolicyFactory = Callable[[Problem, np.random.Generator], Policy]


def best_arms(scores: Array, rng: np.random.Generator) -> Arms:
    """Return each round's highest-scoring arm, breaking ties at random."""
    arms = np.empty(len(scores), dtype=np.intp)
    if core.loops.find_highest(scores, arms):
        tied = scores == scores.max(axis=1, keepdims=True)
        arms = np.where(tied, rng.random(scores.shape), -1.0).argmax(axis=1)
    return arms


def shown_estimate(policy: Any) -> Any:
    # getattr's default would take a typo inside a property for "no estimate".
    is_property = isinstance(getattr(type(policy), "estimate", None), property)
    return policy.estimate if is_property else getattr(policy, "estimate", None)


def estimate_of(policy: Policy, arms: int, dim: int) -> Array | None:
    """Return the policy's estimate, if it has one yet."""
    estimate = shown_estimate(policy)
    if estimate is None:
        return None
    theta = np.asarray(estimate, dtype=float)
    if theta.shape not in ((dim,), (arms, dim)):
        raise ValueError(f"estimate must have shape {(dim,)} or {(arms, dim)}, got {theta.shape}")
    if not all_finite(theta):
        raise ValueError("the estimate holds NaN or infinity")
    return theta


def checked_quota(given: Any, arms: int) -> float | Array:
    """Return a number of rounds, or an array of pulls for each arm."""
    if type(given) is int and 1 <= given <= _LARGEST_QUOTA:  # the usual case, checked quickly
        return given
    quota = np.array(given, dtype=float)
    if quota.shape not in ((), (arms,)) or not quota.min() >= 1:
        raise ValueError(f"quota must be 1 or more, in all or for each of {arms} arms, got {quota}")
    quota = np.minimum(quota, _LARGEST_QUOTA)
    return quota if quota.ndim else float(quota)


def checked_arms(choice: Arms, rounds: int, count: int) -> Arms:
    arms = np.asarray(choice)
    if arms.shape != (rounds,) or arms.dtype.kind not in "iuf":
        raise ValueError(f"choose must return {rounds} arm numbers, got {arms.dtype} {arms.shape}")
    if (t := core.loops.first_invalid_arm(arms.astype(float), count)) >= 0:
        raise ValueError(f"arm {arms[t]} is out of range: arms are 0 to {count - 1}")
    return arms.astype(np.intp)
