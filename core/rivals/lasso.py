"""Greedy play on a lasso, after Oh, Iyengar and Zeevi (2021), Sparsity-Agnostic Lasso Bandit."""

from typing import NamedTuple

import numpy as np

from greedybounds.core.arrays import Arms, Array
from greedybounds.core.compiled import CompiledPolicy
from greedybounds.core.kernels import kernel
from greedybounds.core.policy import Problem
from greedybounds.core.rivals import regression as fit

_SWEEPS = 200  # the most passes of coordinate descent in one round
_TOLERANCE = 1e-7  # descent stops when no step is above this share of the largest entry


class Lasso(NamedTuple):
    fits: fit.Fits  # its thetas are the lasso's; its factors serve only to estimate the noise
    noise: fit.Noise
    grams: Array  # Z'Z for each model
    gradients: Array  # Z'(y - Z theta)
    stalls: Arms
    scale: float


@kernel
def _choose(state: Lasso, contexts: Array, rng: np.random.Generator) -> int:
    return fit.greedy_arm(state.fits, contexts, rng)


@kernel
def _update(state: Lasso, arm: int, row: Array, reward: float) -> None:
    """Take in a round, and descend coordinate by coordinate from the last round's solution."""
    fits, model, dim = state.fits, fit.model_of(state.fits, arm), len(row)
    gram, gradient, theta = state.grams[model], state.gradients[model], fits.thetas[model]
    residual = reward - fit.predict(fits, model, row)
    for i in range(dim):
        gradient[i] += residual * row[i]
        for j in range(dim):
            gram[i, j] += row[i] * row[j]
    if state.noise.known:
        fits.counts[model] += 1
    else:  # the lasso's own residuals would grow with its penalty, and the penalty with them
        loss = fits.factors[model, dim, dim] ** 2
        fit.add(fits, model, row, reward, 1.0)
        fit.observe(state.noise, fits, np.sqrt(abs(fits.factors[model, dim, dim] ** 2 - loss)))
    count = fits.counts[model]
    penalty = state.scale * state.noise.tally[0] * np.sqrt(count * np.log(count**4.0 * dim**2))
    for sweep in range(_SWEEPS + 1):
        moved = size = 0.0
        for i in range(dim):
            if gram[i, i] > 0:
                free = gradient[i] + gram[i, i] * theta[i]
                step = np.copysign(max(abs(free) - penalty, 0.0), free) / gram[i, i] - theta[i]
                if step:
                    theta[i] += step
                    for j in range(dim):
                        gradient[j] -= step * gram[i, j]
                moved, size = max(moved, abs(step)), max(size, abs(theta[i]))
        if moved <= _TOLERANCE * size:
            break
        state.stalls[0] += sweep == _SWEEPS


class LassoGreedy(CompiledPolicy):
    """Be greedy on the minimiser of |y - Z theta|^2 / (2 t) + penalty |theta|_1, every round.

    After t rounds the penalty is scale noise sqrt((4 log t + 2 log dim) / t).
    """

    def __init__(self, problem: Problem, rng: np.random.Generator, *, scale: float = 2.0) -> None:
        if not scale >= 0:
            raise ValueError(f"scale must be 0 or more, got {scale}")
        fits = fit.new_fits(problem)
        grams, stalls = np.zeros((*fits.thetas.shape, problem.dim)), np.zeros(1, dtype=np.intp)
        gradients, noise = np.zeros(fits.thetas.shape), fit.new_noise(problem)
        state = Lasso(fits, noise, grams, gradients, stalls, float(scale))
        super().__init__(_choose, _update, state, rng, estimate=fit.estimate_in(fits, problem))

    @property
    def unconverged(self) -> int:
        return int(self.state.stalls[0])
