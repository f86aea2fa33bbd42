"""OFUL and Thompson sampling, as docs/bandits.md defines them. Neither takes a warm start."""

from typing import NamedTuple

import numpy as np

from greedybounds.core.arrays import Array
from greedybounds.core.compiled import CompiledPolicy
from greedybounds.core.kernels import kernel
from greedybounds.core.policy import Problem
from greedybounds.core.rivals import regression as fit

DELTA = 0.99  # a confidence set's nominal chance to fail, as Bastani et al. set it
Rng = np.random.Generator


def _require_delta(delta: float) -> float:
    if not 0 < delta < 1:
        raise ValueError(f"delta must lie between 0 and 1, got {delta}")
    return float(delta)


class Optimism(NamedTuple):
    fits: fit.Fits
    noise: fit.Noise
    longest: Array  # the squared lengths of the longest row and estimate so far
    ridge: float
    delta: float


@kernel
def confidence_radius(state: Optimism) -> float:
    unknowns, rounds = state.fits.thetas.size, fit.rounds_in(state.fits)
    volume = unknowns * np.log1p(rounds * state.longest[0] / (state.ridge * unknowns))
    spread = state.noise.tally[0] * np.sqrt(volume - 2 * np.log(state.delta))
    return float(spread + np.sqrt(state.ridge * state.longest[1]))


@kernel
def _choose_optimistically(state: Optimism, contexts: Array, rng: Rng) -> int:
    fits, radius = state.fits, confidence_radius(state)
    for arm in range(len(contexts)):
        model, row = fit.model_of(fits, arm), contexts[arm]
        fits.scratch[1, arm] = fit.predict(fits, model, row) + radius * fit.width(fits, model, row)
    return fit.best_arm(fits.scratch, len(contexts), rng)


@kernel
def _update_ellipsoid(state: Optimism, arm: int, row: Array, reward: float) -> None:
    fits, model = state.fits, fit.model_of(state.fits, arm)
    fit.add(fits, model, row, reward, 1.0)
    fit.solve(fits, model)
    row_square = theta_square = 0.0
    for i in range(len(row)):
        row_square += row[i] ** 2
    for other in range(len(fits.thetas)):
        for i in range(len(row)):
            theta_square += fits.thetas[other, i] ** 2
    state.longest[0] = max(state.longest[0], row_square)
    state.longest[1] = max(state.longest[1], theta_square)
    fit.observe(state.noise, fits, reward - fit.predict(fits, model, row))


class Oful(CompiledPolicy):
    """Play the best arm for the most optimistic theta in an ellipsoid around ridge regression.

    With d unknowns, its radius is noise sqrt(d log(1 + t L^2 / (ridge d)) - 2 log delta)
    + sqrt(ridge) S, where L and S are the longest row and estimate so far, 1 at least.
    """

    def __init__(
        self, problem: Problem, rng: Rng, *, ridge: float | None = None, delta: float = DELTA
    ) -> None:
        if ridge is not None and not ridge > 0:
            raise ValueError(f"ridge must be above 0, got {ridge}")
        noise = fit.new_noise(problem)
        ridge = float(ridge or noise.tally[0] ** 2)  # 1 would swamp contexts that differ by 1e-4
        fits = fit.new_fits(problem, ridge)
        state = Optimism(fits, noise, np.ones(2), ridge, _require_delta(delta))
        estimate = fit.estimate_in(fits, problem)
        super().__init__(_choose_optimistically, _update_ellipsoid, state, rng, estimate=estimate)


class Sampling(NamedTuple):
    fits: fit.Fits
    noise: fit.Noise
    scale: float  # of the frequentist inflation; 0 for the Bayesian form
    delta: float


@kernel
def _choose_on_a_draw(state: Sampling, contexts: Array, rng: Rng) -> int:
    fits, (arms, dim), spread = state.fits, contexts.shape, 1.0
    if state.scale:
        inflation = 9 * fits.thetas.size * np.log((fit.rounds_in(fits) + 1) / state.delta)
        spread = state.scale * state.noise.tally[0] * np.sqrt(inflation)
    for arm in range(arms):
        model = fit.model_of(fits, arm)
        if model == arm:
            for i in range(dim):
                fits.scratch[0, i] = spread * rng.standard_normal()
            fit.unwhiten(fits, model)
        score = 0.0
        for i in range(dim):
            score += (fits.thetas[model, i] + fits.scratch[0, i]) * contexts[arm, i]
        fits.scratch[1, arm] = score
    return fit.best_arm(fits.scratch, arms, rng)


@kernel
def _update_posterior(state: Sampling, arm: int, row: Array, reward: float) -> None:
    fits, model = state.fits, fit.model_of(state.fits, arm)
    fit.add(fits, model, row, reward, 1.0 if state.scale else 1 / state.noise.tally[0])
    fit.solve(fits, model)
    fit.observe(state.noise, fits, reward - fit.predict(fits, model, row))


class Thompson(CompiledPolicy):
    """Be greedy on a draw from the posterior, under the prior N(0, I) and Gaussian noise."""

    def __init__(self, problem: Problem, rng: Rng) -> None:
        state = Sampling(fit.new_fits(problem, ridge=1.0), fit.new_noise(problem), 0.0, DELTA)
        estimate = fit.estimate_in(state.fits, problem)
        super().__init__(_choose_on_a_draw, _update_posterior, state, rng, estimate=estimate)


class FrequentistThompson(Thompson):
    """Be greedy on a draw from N(ridge estimate, v^2 V^-1), as Agrawal and Goyal (2013) are.

    The ridge is 1 and, with d unknowns in round t, v = scale noise sqrt(9 d log(t / delta)).
    """

    def __init__(self, problem: Problem, rng: Rng, *, scale: float = 1.0, delta: float = DELTA):
        if not scale > 0:
            raise ValueError(f"scale must be above 0, got {scale}")
        super().__init__(problem, rng)
        self.state = self.state._replace(scale=float(scale), delta=_require_delta(delta))
