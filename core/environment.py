"""Environments: linear rewards on drawn contexts, and rows with recorded rewards."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from greedybounds import core
from greedybounds.core.adversaries import Adversary, Aimed, Zero
from greedybounds.core.arrays import Arms, Array
from greedybounds.core.contexts import DenseContexts, LazyContexts, Means
from greedybounds.core.errors import BanditError, called, checked_draws
from greedybounds.core.laws import ContextLaw, NoiseLaw, bernoulli, normal
from greedybounds.core.policy import Problem

_BATCH_NUMBERS = 2**17  # in the contexts that are drawn ahead


class Rounds(NamedTuple):
    """Rounds drawn ahead, with only the parts that do not depend on earlier play."""

    contexts: Array  # (n, arms, dim), without the adversary's means
    values: Array  # (n, arms): every arm's expected reward
    rewards: Array  # (n, arms): what each would pay
    sides: Array  # (n,): +1 or -1, the coin of an adversary that flips its means


class Block(NamedTuple):
    """Some rounds as they were played."""

    arms: Arms
    rows: Array  # (m, dim): the chosen contexts
    rewards: Array
    best: Arms
    regret: Array
    estimates: list[Array | None]  # the policy's, after each watched round among these
    contexts: Array | None  # (m, arms, dim), if they were drawn whole


class Environment:
    """Draws rounds ahead, in batches of a fixed size, so that every policy meets the same ones."""

    adversary: Adversary | None = None
    memoryless: Zero | None = None  # the adversary, if one answer of it serves a block
    aimed: Aimed | None = None  # the same, if its means are those that compiled code can add
    truth: Array  # needed by an adversary
    shared_context = False

    def __init__(self, arms: int, dim: int, warm_start: int = 0) -> None:
        self.arms, self.dim, self.warm_start = arms, dim, warm_start
        self.played = 0
        self._batch: Rounds | None = None
        self._used = 0

    def _next_batch(self, most: int) -> Rounds:
        raise NotImplementedError

    def upcoming(self, most: int) -> Rounds:
        """Return at least one of the next rounds. They stay next until they are played."""
        if self._batch is None or self._used == len(self._batch.sides):
            size = max(1, _BATCH_NUMBERS // (self.arms * self.dim))
            self._batch, self._used = self._next_batch(size), 0
        return Rounds(*(part[self._used : self._used + most] for part in self._batch))

    def _cycle(self, estimate: Array | None) -> Array:
        """Return the adversary's means, as ``Aimed.cycle`` does."""
        if self.aimed is not None:
            return self.aimed.cycle(estimate)
        if self.memoryless is None:
            return np.zeros((1, 1, self.arms, self.dim))
        given = np.broadcast_to(self.memoryless.against(estimate), (1, self.arms, self.dim))
        means = checked_draws("the adversary", self.played, given, given.shape)
        return np.array([means, -means if self.memoryless.flips else means])

    def _means(self, cycle: Array, is_flipped: np.ndarray) -> Means:
        """Return the next rounds' means, given the adversary's coin in each."""
        index, places = is_flipped.astype(np.intp), cycle.shape[1]
        if places > 1:
            index = index * places + (self.played + np.arange(len(index))) % places
        return Means(cycle.reshape(-1, self.arms, self.dim), index)

    def draw(self, rounds: int, estimate: Array | None) -> DenseContexts | LazyContexts:
        """Return the contexts of a block of at most ``rounds`` rounds."""
        contexts, values, rewards, sides = self.upcoming(rounds)
        if self.memoryless is not None:
            means, index = self._means(self._cycle(estimate), sides < 0)
            gains = np.vecdot(means, self.truth)[index]
            contexts, values, rewards = contexts + means[index], values + gains, rewards + gains
        self._shown = Rounds(contexts, values, rewards, sides)
        return DenseContexts(contexts)

    def pull(self, arms: Arms) -> Block:
        """Play the first ``len(arms)`` rounds of the block just drawn."""
        return self.finish(self._shown, arms)

    def finish(self, ahead: Rounds, arms: Arms) -> Block:
        """Play the first ``len(arms)`` of the upcoming rounds, which now hold their means."""
        contexts, values, rewards, _ = (part[: len(arms)] for part in ahead)
        self._used += len(arms)
        places = np.arange(len(arms)) * self.arms + arms
        rows = contexts.reshape(-1, self.dim).take(places, axis=0)
        return self._record(arms, rows, rewards.take(places), values, contexts)

    def _record(
        self, arms: Arms, rows: Array, rewards: Array, values: Array, contexts: Array | None = None
    ) -> Block:
        self.played += len(arms)
        if self.aimed is not None:
            self.aimed.observe(arms, rows)
        best, regret = np.empty(len(arms), np.intp), np.empty(len(arms))
        core.loops.fill_best_and_regret(best, regret, values, arms)
        return Block(arms, rows, rewards, best, regret, [], contexts)


class RecordedBandit(Environment):
    """Round t shows ``rows[t]`` to all arms, and one pays ``values[t, arm]``."""

    def __init__(self, rows: Array, values: Array) -> None:
        super().__init__(values.shape[1], rows.shape[1])
        self._rows, self._values = rows, values

    def _next_batch(self, most: int) -> Rounds:
        now = slice(self.played, self.played + most)
        contexts, values = self._rows[now, None].repeat(self.arms, axis=1), self._values[now].copy()
        return Rounds(contexts, values, values.copy(), np.ones(len(values)))


@dataclass(kw_only=True, eq=False)
class LinearBandit(Environment):
    """A context is a draw of ``contexts``, plus the adversary's mean, plus N(0, sigma^2 I).

    Unless ``paired``, the perturbation of a block is drawn only as far as the policy looks. That
    is much quicker, but the draws then depend on the policy.
    """

    problem: Problem
    truth: Array  # (dim,) if all arms share it, else (arms, dim)
    rng: np.random.Generator
    adversary: Adversary | None = None
    contexts: ContextLaw | None = None
    noise_law: NoiseLaw = normal
    paired: bool = False

    def __post_init__(self) -> None:
        problem = self.problem
        super().__init__(problem.arms, problem.dim, problem.warm_start)
        self.sigma, self.noise = problem.sigma or 0.0, problem.noise or 0.0
        self.shared_context = problem.shared_context
        self._is_lazy = not (self.paired or problem.shared_context or self.noise_law is bernoulli)
        if type(self.adversary) is Zero:
            self.adversary = None
        # A subclass with ``means`` or ``against`` of its own is obeyed, whatever it inherits.
        adversary = self.adversary
        if isinstance(adversary, Zero) and type(adversary).means is Zero.means:
            self.memoryless = adversary
            if isinstance(adversary, Aimed) and type(adversary).against is Aimed.against:
                self.aimed = adversary

    def _drawn(self, who: str, law: Any, rng: np.random.Generator, *shape: int) -> Array:
        return checked_draws(who, self.played, called(who, self.played, law, *shape, rng), shape)

    def _own_contexts(self, rounds: int, arms: int, rng: np.random.Generator) -> Array:
        return self._drawn("the context generator", self.contexts, rng, rounds, arms, self.dim)

    def _noises(self, rounds: int, rng: np.random.Generator) -> Array:
        if self.noise_law is normal:  # its draws need no check
            return normal(rounds, rng)
        return self._drawn("the noise law", self.noise_law, rng, rounds)

    @cached_property
    def _ahead_rng(self) -> np.random.Generator:
        """A stream of its own, which nothing that depends on the policy draws from."""
        return self.rng.spawn(1)[0]

    def _next_batch(self, most: int) -> Rounds:
        left, rng = self.problem.horizon - self.played, self._ahead_rng
        rounds = min(most, left) if left > 0 else most
        arms = 1 if self.shared_context else self.arms
        if self.sigma:
            contexts = core.normals.standard_normal((rounds, arms, self.dim), rng)
            contexts *= self.sigma
            if self.contexts is not None:
                contexts += self._own_contexts(rounds, arms, rng)
        elif self.contexts is not None:
            contexts = self._own_contexts(rounds, arms, rng)
        else:
            contexts = np.zeros((rounds, arms, self.dim))
        if arms < self.arms:
            contexts = contexts.repeat(self.arms, axis=1)
        if self.truth.ndim == 1:
            values = (contexts.reshape(-1, self.dim) @ self.truth).reshape(rounds, -1)
        else:
            values = np.einsum("tki,ki->tk", contexts, self.truth)
        noises, sides = self._noises(rounds, rng)[:, None], np.sign(rng.random(rounds) - 0.5)
        if self.noise_law is not bernoulli:
            return Rounds(contexts, values, values + self.noise * noises, sides)
        is_outside = (values < 0) | (values > 1)
        if is_outside.any():
            first, arm = np.argwhere(is_outside)[0]
            raise BanditError(
                f"round {self.played + first + 1}: a Bernoulli reward needs a mean between 0 and "
                f"1, and arm {arm} has {values[first, arm]:.3g}"
            )
        return Rounds(contexts, values, (noises < values).astype(float), sides)

    def draw(self, rounds: int, estimate: Array | None) -> DenseContexts | LazyContexts:
        if not self._is_lazy:
            return super().draw(rounds, estimate)
        adversary, cycle = self.memoryless, self._cycle(estimate)
        tosses = adversary is not None and adversary.flips and (estimate is not None or cycle.any())
        drawn = self._means(cycle, self.rng.random(rounds) < 0.5 if tosses else np.zeros(rounds))
        if self.contexts is not None:
            own = self._own_contexts(rounds, self.arms, self.rng)
            drawn = Means(own + drawn.distinct[drawn.index_of], np.arange(rounds))
        self._lazy = LazyContexts(drawn, self.sigma, self.rng)
        return self._lazy

    def pull(self, arms: Arms) -> Block:
        if not self._is_lazy:
            return super().pull(arms)
        values = self._lazy.scores(self.truth)[: len(arms)]
        rewards = self.noise * self._noises(len(arms), self.rng)
        core.loops.add_chosen_values(rewards, values, arms)
        return self._record(arms, self._lazy.chosen(arms), rewards, values)
