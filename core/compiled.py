"""Policies whose rounds run as machine code, compiled by numba."""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any, cast

import numpy as np
from numba import njit
from numba.extending import is_jitted

from greedybounds.core.adversaries import Aimed
from greedybounds.core.arrays import Arms, Array
from greedybounds.core.environment import Rounds
from greedybounds.core.freshness import refresh, times_recompiled
from greedybounds.core.kernels import SOURCE_HASH, allocating_kernel
from greedybounds.core.loops import Aim, add_means
from greedybounds.core.policy import Contexts


class CompiledPolicy:
    """A policy made of two functions under ``numba.njit``, which take one round at a time.

    ``choose(state, contexts, rng)`` returns an arm for contexts of shape (arms, dim), and
    ``update(state, arm, row, reward)`` changes the arrays in ``state``, a tuple, in place.
    ``estimate`` is one of those arrays, if the policy has one.
    """

    runs_compiled = True

    def __init_subclass__(cls) -> None:
        own = cls.choose is CompiledPolicy.choose and cls.update is CompiledPolicy.update
        cls.runs_compiled = own  # the compiled loop would not call an overriding method

    def __init__(
        self,
        choose: Callable[..., int],
        update: Callable[..., None],
        state: Any,
        rng: np.random.Generator,
        *,
        estimate: Array | None = None,
    ) -> None:
        if not (is_jitted(choose) and is_jitted(update)):
            raise ValueError("choose and update must each be decorated with numba.njit")
        refresh(choose)
        refresh(update)
        if estimate is not None and not (
            isinstance(estimate, np.ndarray)
            and estimate.dtype == float
            and estimate.flags.c_contiguous
        ):
            raise ValueError("estimate must be a contiguous array of floats, that update changes")
        self._choose, self._update, self._estimate = choose, update, estimate
        self.state, self.rng = state, rng

    @property
    def estimate(self) -> Array | None:
        return self._estimate

    def choose(self, contexts: Contexts) -> Arms:
        return np.array([self._choose(self.state, one, self.rng) for one in np.array(contexts)])

    def update(self, arms: Arms, rows: Array, rewards: Array) -> None:
        for arm, row, reward in zip(arms.tolist(), rows, rewards.tolist(), strict=True):
            self._update(self.state, arm, row, reward)


def aim_at(adversary: Aimed | None, ahead: Rounds, played: int) -> Aim:
    """Return what ``add_means`` needs for the rounds ahead. Its cycle starts with the first."""
    if adversary is None:
        matrix, cycle = np.empty((0, 0)), np.empty((0, 0, 0))
        return matrix, matrix, cycle, cycle, matrix, *ahead
    truth, places = adversary.truth, len(adversary.fixed)
    order = np.arange(played, played + places) % places
    fixed, weights = adversary.fixed.take(order, axis=0), adversary.weights.take(order, axis=0)
    return truth, adversary.toward, fixed, weights, np.zeros((3, truth.shape[1])), *ahead


_choose: Any = None  # _loop gives each policy a copy of _rounds in which these are its own
_update: Any = None


def _rounds(
    state: Any,
    rng: np.random.Generator,
    estimate: Array,
    aim: Aim,
    watched: Arms,
    copies: Array,
    arms: Arms,
) -> None:
    truth, contexts, rewards = aim[0], aim[5], aim[7]
    seen = 0
    for t in range(len(arms)):
        if truth.size and not add_means(t, estimate, aim):
            raise ValueError("the estimate holds NaN or infinity")
        arm = _choose(state, contexts[t], rng)
        if not 0 <= arm < contexts.shape[1]:
            raise ValueError("the chosen arm is out of range")
        _update(state, arm, contexts[t, arm], rewards[t, arm])
        arms[t] = arm
        if seen < len(watched) and watched[seen] == t + 1:
            for model in range(len(estimate)):
                for i in range(estimate.shape[1]):
                    copies[seen, model, i] = estimate[model, i]
            seen += 1


@cache
def _loop(choose: Any, update: Any, version: int) -> Callable[..., None]:
    """Compile the loop around one policy. As arguments, its functions would be slow to pass.

    The loop holds their machine code, so it is compiled again for each ``version`` of that.
    """
    loop = FunctionType(_rounds.__code__, globals() | {"_choose": choose, "_update": update})
    if not all(part.__qualname__.endswith(SOURCE_HASH) for part in (choose, update)):
        return cast(Callable[..., None], njit(loop))  # an edit to a user's code would go unseen
    loop.__qualname__ += f".{choose.__name__}.{update.__name__}"
    return allocating_kernel(loop)


def play_compiled(
    policy: CompiledPolicy,
    aim: Aim,
    target: Array | None,
    watched: Arms,
    arms: Arms,
) -> list[Array | None]:
    """Play the rounds ahead into ``arms``, and return the estimate after each watched one.

    The adversary follows the policy's estimate as it changes, or else aims at ``target``.
    """
    shown, dim = policy.estimate, aim[5].shape[2]
    followed = target if shown is None else shown
    estimate = np.empty((0, dim)) if followed is None else followed.reshape(-1, dim)
    copies = np.empty((len(watched), *estimate.shape))
    version = times_recompiled(policy._choose) + times_recompiled(policy._update)
    loop = _loop(policy._choose, policy._update, version)
    loop(policy.state, policy.rng, estimate, aim, watched, copies, arms)
    if shown is None:
        last = policy.estimate  # it may have appeared in the last round
        return [None if t < len(arms) or last is None else last.copy() for t in watched]
    if not np.isfinite(shown).all():
        raise ValueError("the estimate holds NaN or infinity")
    return list(copies.reshape(-1, *shown.shape))
