"""The one simulator. It always calls the policy: on blocks of rounds, or round by round."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from greedybounds import core
from greedybounds.core.arrays import Array
from greedybounds.core.contexts import DenseContexts
from greedybounds.core.environment import Block, Environment, Rounds
from greedybounds.core.errors import PlayError, PolicyError, called, checked_vectors
from greedybounds.core.history import History
from greedybounds.core.policy import (
    Policy,
    checked_arms,
    checked_quota,
    estimate_of,
    shown_estimate,
)
from greedybounds.core.probing import Target

_BLOCK_ROUNDS = 2048
_BLOCK_NUMBERS = 2**23  # in a block's contexts, should a policy ask for them whole
_INTP = np.dtype(np.intp)
_FLOAT = np.dtype(float)


def play(
    policy: Policy, environment: Environment, rounds: int, watch: Sequence[int] = ()
) -> Iterator[Block]:
    """Play ``rounds`` more rounds, yielding each stretch once the policy has learnt from it.

    ``watch`` lists rounds, counted from the run's start, after which the estimate is wanted.
    """
    # Once glibc has freed one large array, it stops unmapping each block's memory: 25% quicker.
    np.empty(2**21)
    run, end = _Run(policy, environment, watch), environment.played + rounds
    while environment.played < end:
        try:
            block = run.next_stretch(end - environment.played)
        except PlayError:
            raise
        except (Exception, SystemExit) as error:
            raise run.blame(error) from error
        yield block


class _Run:
    def __init__(self, policy: Policy, world: Environment, watch: Sequence[int]) -> None:
        self.policy, self.world, self.watch = policy, world, sorted(watch)
        self.target = Target(policy, world)
        self.history = None
        if world.adversary is not None and world.aimed is None:
            self.history = History(world.arms, world.dim, self._estimate_for_adversary)
        self.pulls = np.ones(world.arms)  # a running guess at the arms' shares
        self.last_quota_was_one = False
        self.round = world.played  # the one in play, from 0

    def blame(self, error: BaseException) -> PolicyError:
        return PolicyError(f"round {self.round + 1}: {type(error).__name__}: {error}")

    def _estimate_for_adversary(self, played: int) -> Array | None:
        try:
            return self.target.estimate(played)
        except Exception as error:
            raise self.blame(error) from error

    def _own_estimate(self) -> Array | None:
        estimate = estimate_of(self.policy, self.world.arms, self.world.dim)
        return None if estimate is None else estimate.copy()

    def _watched(self, rounds: int) -> list[int]:
        """Return the watched ones among the next rounds, counted from 1."""
        played = self.world.played
        first, last = bisect_right(self.watch, played), bisect_right(self.watch, played + rounds)
        return [each - played for each in self.watch[first:last]]

    def next_stretch(self, most: int) -> Block:
        world, policy = self.world, self.policy
        self.round = world.played
        if world.aimed is not None:
            most = min(most, world.aimed.plan(world.played))
        # Asked of the class, or a wrapper that forwards attributes would be bypassed.
        if getattr(type(policy), "runs_compiled", False) and self.history is None:
            return self._compiled(most)
        if hasattr(policy, "quota") and (world.adversary is None or world.memoryless):
            quota = checked_quota(policy.quota(), world.arms)
            is_one = not isinstance(quota, np.ndarray) and quota < 2
            again, self.last_quota_was_one = is_one and self.last_quota_was_one, is_one
            if not again or self.history is not None:  # one such round may just end an episode
                return self._block(quota, most)
        return self._one_by_one(most)

    def _block(self, quota: float | Array, most: int) -> Block:
        world, count, pulls = self.world, self.world.arms, self.pulls
        if isinstance(quota, np.ndarray):
            # Pulls end a block at an unknown round. Guess it, so that few draws are wasted.
            wanted = int((quota / pulls).min() * pulls.sum() + 4 * count)
        else:
            wanted = int(quota)
        longest = max(1, min(_BLOCK_ROUNDS, _BLOCK_NUMBERS // (count * world.dim)))
        contexts = world.draw(min(wanted, longest, most), self.target.estimate(self.round, wanted))
        arms = checked_arms(self.policy.choose(contexts), contexts.shape[0], count)
        if isinstance(quota, np.ndarray):
            arms = arms[: core.loops.rounds_until_quota(arms, quota)]
            self.pulls = 0.9 * pulls + np.bincount(arms, minlength=count) + 0.1
        watched = self._watched(len(arms))
        inside = bisect_right(watched, len(arms) - 1)  # these share the block's estimate
        estimates = [self._own_estimate()] * inside if inside else []
        block = world.pull(arms)
        self.policy.update(arms, block.rows, block.rewards)
        block.estimates.extend(estimates + [self._own_estimate() for _ in watched[inside:]])
        return block

    def _one_by_one(self, most: int) -> Block:
        """This loop is the cost of a round, so all that can wait is done before or after it."""
        world, policy, history = self.world, self.policy, self.history
        ahead, count, start = world.upcoming(most), world.arms, world.played
        rows, rewards = ahead.contexts.reshape(-1, 1, world.dim), ahead.rewards.reshape(-1, 1)
        choose, update = policy.choose, policy.update
        quota = getattr(policy, "quota", None) if history is None else None
        aim = None if world.aimed is None else self._aiming(ahead)
        watched, estimates = set(self._watched(len(ahead.sides))), []
        self._own_estimate()  # refuses a malformed one
        chosen: list[int] = []
        try:
            for t, contexts in enumerate(DenseContexts(ahead.contexts).one_by_one()):
                if aim:
                    aim(t)
                elif history is not None:
                    self._ask_adversary(ahead, t, history)
                arms = choose(contexts)
                is_usual = type(arms) is np.ndarray and arms.dtype is _INTP and arms.shape == (1,)
                if not (is_usual and 0 <= (arm := arms.item()) < count):
                    arms = checked_arms(arms, 1, count)
                    arm = arms.item()
                place = t * count + arm
                if history is not None:
                    history.record(ahead.contexts[t], arm, rewards[place, 0])
                update(arms, rows[place], rewards[place])
                chosen.append(arm)
                if t + 1 in watched:
                    estimates.append(self._own_estimate())
                if quota and not (type(left := quota()) is int and left == 1):
                    break
        finally:
            self.round = start + len(chosen)
        return world.finish(ahead, np.array(chosen, dtype=np.intp))._replace(estimates=estimates)

    def _aiming(self, ahead: Rounds) -> Callable[[int], None]:
        """Return the function that adds an Aimed adversary's means to round t of those ahead."""
        from greedybounds.core.compiled import aim_at  # numba is slow to load

        world, dim = self.world, self.world.dim
        arguments, shapes = aim_at(world.aimed, ahead, world.played), ((dim,), (world.arms, dim))
        add_means_apart = core.loops.add_means_apart

        def aim(t: int) -> None:
            shown = shown_estimate(self.policy)
            is_usual = type(shown) is np.ndarray and shown.dtype == _FLOAT and shown.shape in shapes
            if not (is_usual and add_means_apart(t, shown.reshape(-1, dim), *arguments)):
                target = self.target.estimate(world.played + t)  # checks it, or probes
                target = np.empty((0, dim)) if target is None else target.reshape(-1, dim)
                add_means_apart(t, target, *arguments)

        return aim

    def _ask_adversary(self, ahead: Rounds, t: int, history: History) -> None:
        """Add any other adversary's means to round t of those ahead."""
        world, self.round = self.world, self.world.played + t
        assert world.adversary is not None
        given = called("the adversary", self.round, world.adversary.means, history)
        count = 1 if world.shared_context else world.arms
        means = checked_vectors("the adversary", self.round, given, count, world.dim)
        gains = np.vecdot(means, world.truth)
        ahead.contexts[t] += means
        ahead.values[t] += gains
        ahead.rewards[t] += gains

    def _compiled(self, most: int) -> Block:
        from greedybounds.core.compiled import aim_at, play_compiled

        world = self.world
        is_shown, target = self._own_estimate() is not None, self.target.estimate(self.round)
        if not is_shown and self.round < self.target.next_probe:
            most = min(most, self.target.next_probe - self.round)  # one may appear by then
        ahead = world.upcoming(most)
        arms = np.full(len(ahead.sides), -1, dtype=np.intp)
        watched = np.array(self._watched(len(arms)), dtype=np.intp)
        try:
            aim = aim_at(world.aimed, ahead, world.played)
            estimates = play_compiled(self.policy, aim, target, watched, arms)  # type: ignore[arg-type]
        finally:
            self.round += int(np.count_nonzero(arms >= 0))
        return world.finish(ahead, arms)._replace(estimates=estimates)
