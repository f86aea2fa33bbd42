"""What the rivals share: least squares that takes a row in O(dim^2), and an estimate of noise."""

from typing import NamedTuple

import numpy as np
from numba import objmode
from numpy.typing import NDArray
from scipy.linalg import lapack

from greedybounds.core.arrays import Arms, Array
from greedybounds.core.kernels import allocating_kernel, kernel
from greedybounds.core.loops import dot
from greedybounds.core.policy import Problem

_SINGULAR = 1e-13  # a smaller reciprocal condition number is rounding
_LEAST_NOISE = 1e-12  # rivals divide by the noise


class Fits(NamedTuple):
    """Minimisers of |Z theta - y|^2 + ridge |theta|^2: one for all arms, or one per arm.

    Each keeps a running QR factor R, with R'R = V = Z'Z + ridge I. Updating V's inverse would
    square the condition number, which an adversary's rows make as large as 1 / sigma.
    """

    factors: Array  # (models, dim + 1, dim + 1): R of [Z y]; the last corner is the least loss
    thetas: Array  # (models, dim)
    counts: Arms
    invertible: NDArray[np.bool_]
    scratch: Array  # two rows: a vector to work in, and each arm's score


def new_fits(problem: Problem, ridge: float = 0.0) -> Fits:
    models, dim = 1 if problem.shared_parameter else problem.arms, problem.dim
    factors = np.zeros((models, dim + 1, dim + 1))
    factors[:, :-1, :-1] = np.sqrt(ridge) * np.eye(dim)
    counts, invertible = np.zeros(models, dtype=np.intp), np.full(models, ridge > 0)
    scratch = np.zeros((2, max(dim + 1, problem.arms)))
    return Fits(factors, np.zeros((models, dim)), counts, invertible, scratch)


def estimate_in(fits: Fits, problem: Problem) -> Array:
    return fits.thetas[0] if problem.shared_parameter else fits.thetas


@kernel
def rounds_in(fits: Fits) -> int:
    total = 0
    for model in range(len(fits.counts)):
        total += fits.counts[model]
    return total


@kernel
def model_of(fits: Fits, arm: int) -> int:
    return arm if len(fits.counts) > 1 else 0


@kernel
def add(fits: Fits, model: int, row: Array, reward: float, weight: float) -> None:
    """Rotate ``weight`` times a row into the factor (Givens)."""
    factors, rest, dim = fits.factors, fits.scratch, len(row)
    for j in range(dim):
        rest[0, j] = weight * row[j]
    rest[0, dim] = weight * reward
    for i in range(dim + 1):
        if rest[0, i] != 0:
            length = np.sqrt(factors[model, i, i] ** 2 + rest[0, i] ** 2)
            cos, sin = factors[model, i, i] / length, rest[0, i] / length
            for j in range(np.uint64(i), np.uint64(dim + 1)):
                above = factors[model, i, j]
                factors[model, i, j] = cos * above + sin * rest[0, j]
                rest[0, j] = cos * rest[0, j] - sin * above
    fits.counts[model] += 1


@kernel
def unwhiten(fits: Fits, model: int) -> None:
    """Replace the scratch vector by R^-1 times it, which turns N(0, I) into N(0, V^-1)."""
    factors, vector, dim = fits.factors, fits.scratch, fits.thetas.shape[1]
    for i in range(dim - 1, -1, -1):
        known = 0.0
        for j in range(np.uint64(i + 1), np.uint64(dim)):
            known += factors[model, i, j] * vector[0, j]
        vector[0, i] = (vector[0, i] - known) * (1 / factors[model, i, i])


@kernel
def solve(fits: Fits, model: int) -> None:
    dim = fits.thetas.shape[1]
    for i in range(dim):
        fits.scratch[0, i] = fits.factors[model, i, dim]
    unwhiten(fits, model)
    for i in range(dim):
        fits.thetas[model, i] = fits.scratch[0, i]


def refit_singular(fits: Fits, model: int) -> None:
    """Note whether V has become invertible. While it has not, the ridge is |Z|_F^2 / n^2."""
    root, targets = fits.factors[model, :-1, :-1], fits.factors[model, :-1, -1]
    fits.invertible[model] = lapack.dtrcon(root)[0] > _SINGULAR
    if fits.invertible[model]:
        fits.thetas[model] = lapack.dtrtrs(root, targets)[0]
        return
    gram = root.T @ root
    gram.flat[:: len(gram) + 1] += gram.trace() / max(fits.counts[model], 1) ** 2 or 1.0
    fits.thetas[model] = lapack.dposv(gram, targets @ root)[1]


@allocating_kernel
def _refit_singular_in_python(fits: Fits, model: int) -> None:
    """This is rare, and numba would take half a minute to compile its linear algebra."""
    with objmode():
        refit_singular(fits, model)


@kernel
def refit(fits: Fits, model: int) -> None:
    if fits.invertible[model]:
        solve(fits, model)
    else:
        _refit_singular_in_python(fits, model)


@kernel
def predict(fits: Fits, model: int, row: Array) -> float:
    return dot(fits.thetas[model], row)


@kernel
def width(fits: Fits, model: int, row: Array) -> float:
    """Return sqrt(x' V^-1 x)."""
    factors, rest, dim, square = fits.factors, fits.scratch, len(row), 0.0
    for j in range(dim):
        rest[0, j] = row[j]
    for i in range(dim):
        whitened = rest[0, i] * (1 / factors[model, i, i])
        square += whitened * whitened
        for j in range(np.uint64(i + 1), np.uint64(dim)):
            rest[0, j] -= whitened * factors[model, i, j]
    return float(np.sqrt(square))


@kernel
def best_arm(scratch: Array, arms: int, rng: np.random.Generator) -> int:
    """Return the arm of the highest score in the scratch's second row, breaking ties at random."""
    best, ties = 0, 1
    for arm in range(arms):
        if np.isnan(scratch[1, arm]):
            raise ValueError("an arm's score is NaN")
        if scratch[1, arm] > scratch[1, best]:
            best, ties = arm, 1
        elif arm and scratch[1, arm] == scratch[1, best]:
            ties += 1
            if rng.random() * ties < 1:
                best = arm
    return best


@kernel
def greedy_arm(fits: Fits, contexts: Array, rng: np.random.Generator) -> int:
    for arm in range(len(contexts)):
        fits.scratch[1, arm] = predict(fits, model_of(fits, arm), contexts[arm])
    return best_arm(fits.scratch, len(contexts), rng)


class Noise(NamedTuple):
    """The noise's deviation: as told, or else 1 at first and then that of the residuals."""

    tally: Array  # the deviation, then the residuals' count and sum of squares
    known: bool


def new_noise(problem: Problem) -> Noise:
    level = 1.0 if problem.noise is None else max(problem.noise, _LEAST_NOISE)
    return Noise(np.array([level, 0.0, 0.0]), problem.noise is not None)


@kernel
def observe(noise: Noise, fits: Fits, residual: float) -> None:
    if not noise.known:
        tally = noise.tally
        tally[1] += 1
        tally[2] += residual * residual
        if tally[1] > fits.thetas.size and tally[2] > 0:
            tally[0] = max(np.sqrt(tally[2] / (tally[1] - fits.thetas.shape[1])), _LEAST_NOISE)
