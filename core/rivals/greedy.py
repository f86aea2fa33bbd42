"""Greedy Bandit and Greedy-First (Bastani, Bayati and Khosravi), as in docs/bandits.md."""

import math
from typing import NamedTuple

import numpy as np
from numba import objmode

from greedybounds.core.arrays import Arms, Array
from greedybounds.core.compiled import CompiledPolicy
from greedybounds.core.kernels import allocating_kernel, kernel
from greedybounds.core.policy import Problem
from greedybounds.core.rivals import regression as fit

Rng = np.random.Generator


class Past(NamedTuple):
    fits: fit.Fits
    warm_start: int


@kernel
def _choose_greedily(state: Past, contexts: Array, rng: Rng) -> int:
    rounds = fit.rounds_in(state.fits)
    if rounds < state.warm_start:
        return int(rounds % len(contexts))
    return fit.greedy_arm(state.fits, contexts, rng)


@kernel
def _learn(state: Past, arm: int, row: Array, reward: float) -> None:
    fits, model = state.fits, fit.model_of(state.fits, arm)
    fit.add(fits, model, row, reward, 1.0)
    rounds = fit.rounds_in(fits)
    if rounds > state.warm_start:
        fit.refit(fits, model)
    elif rounds == state.warm_start:
        for each in range(len(fits.counts)):
            fit.refit(fits, each)


class Greedy(CompiledPolicy):
    """Arms take turns in the warm start. Then: least squares on all the past, every round."""

    def __init__(self, problem: Problem, rng: Rng) -> None:
        self.past = Past(fit.new_fits(problem), int(problem.warm_start))
        estimate = fit.estimate_in(self.past.fits, problem)
        super().__init__(_choose_greedily, _learn, self.past, rng, estimate=estimate)

    @property
    def estimate(self) -> Array | None:
        return None if self.past.fits.counts.sum() < self.past.warm_start else self._estimate


class Monitor(NamedTuple):
    past: Past
    forced: fit.Fits  # on the warm start and the forced rounds alone
    clock: Arms  # OLS Bandit's rounds, with the warm start; -1 while play is greedy
    eigenvalue: Array  # its growth in a round, and its last value found
    arms: int
    trial: int
    gap: float


@kernel
def forced_arm(state: Monitor, clock: int) -> int:
    """Return the arm whose turn is forced, or -1. Turns are forced in passes 1, 2, 4, 8, ..."""
    turn = clock // state.arms
    is_forced = clock >= 0 and (clock < state.forced.thetas.size or turn & (turn + 1) == 0)
    return clock % state.arms if is_forced else -1


@kernel
def _choose_plausibly(state: Monitor, contexts: Array, rng: Rng) -> int:
    if state.clock[0] < 0:
        return _choose_greedily(state.past, contexts, rng)
    turn = forced_arm(state, state.clock[0])
    if turn >= 0:
        return turn
    fits, rough, top = state.past.fits, state.forced.scratch, -math.inf
    for arm in range(state.arms):
        rough[1, arm] = fit.predict(state.forced, fit.model_of(fits, arm), contexts[arm])
        top = max(top, rough[1, arm])
    for arm in range(state.arms):
        score = fit.predict(fits, fit.model_of(fits, arm), contexts[arm])
        fits.scratch[1, arm] = score if rough[1, arm] >= top - state.gap / 2 else -np.inf
    return fit.best_arm(fits.scratch, state.arms, rng)


def _test_diversity(state: Monitor, rounds: int) -> None:
    fits = state.past.fits
    roots = fits.factors[:, :-1, :-1]
    smallest = state.eigenvalue[1] = (np.linalg.svdvals(roots)[:, -1] ** 2 * fits.invertible).min()
    if rounds == state.trial:
        state.eigenvalue[0] = smallest / (2 * state.trial)
    if smallest > 0 and smallest >= state.eigenvalue[0] * rounds / 4:
        return
    state.clock[0] = state.past.warm_start
    # OLS Bandit has no ridge. A vanishing one gives singular data its shortest solution.
    ridge_rows = 1e-7 * np.linalg.norm(roots, axis=(1, 2)).max() * np.eye(roots.shape[1] + 1)[:-1]
    for each in (fits, state.forced):
        for model, factor in enumerate(each.factors):
            fit.refit_singular(each, model)
            if not each.invertible[model]:
                factor[:] = np.linalg.qr(np.vstack([factor, ridge_rows]), mode="r")
                fit.refit_singular(each, model)


@allocating_kernel
def _test_diversity_in_python(state: Monitor, rounds: int) -> None:
    with objmode():
        _test_diversity(state, rounds)


@kernel
def _learn_and_watch(state: Monitor, arm: int, row: Array, reward: float) -> None:
    rounds, model = fit.rounds_in(state.past.fits) + 1, fit.model_of(state.forced, arm)
    is_forced = forced_arm(state, state.clock[0]) >= 0
    if is_forced or rounds <= state.past.warm_start:
        fit.add(state.forced, model, row, reward, 1.0)
    if is_forced:
        fit.refit(state.forced, model)
    _learn(state.past, arm, row, reward)
    if state.clock[0] >= 0:
        state.clock[0] += 1
        return
    # Eigenvalues never fall, so the last one found serves until the line overtakes it.
    overtaken = rounds > 2 * state.trial and state.eigenvalue[1] < state.eigenvalue[0] * rounds / 4
    if rounds == state.trial or overtaken:
        _test_diversity_in_python(state, rounds)


class GreedyFirst(Greedy):
    """Greedy while every Z'Z has a smallest eigenvalue that grows linearly; then OLS Bandit.

    The rate of growth is measured at round ``trial`` (their t0). OLS Bandit forces ever rarer
    turns, and otherwise is greedy among the arms that the forced rounds alone put within
    ``gap`` / 2 of the best (their h, with q = 1).
    """

    def __init__(self, problem: Problem, rng: Rng, *, trial: int | None = None, gap: float = 5.0):
        super().__init__(problem, rng)
        trial = int(max(problem.warm_start, trial or 4 * self.past.fits.thetas.size))
        forced, clock, arms = fit.new_fits(problem), np.full(1, -1, np.intp), int(problem.arms)
        self.state = Monitor(self.past, forced, clock, np.zeros(2), arms, trial, float(gap))
        self._choose, self._update = _choose_plausibly, _learn_and_watch
