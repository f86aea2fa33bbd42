"""A certified lower bound on the restricted eigenvalue, for the l1 and group norms.

Let Q = Z'Z / n, and let g be the norm's gradient on the active groups of theta*. For each u in the
descent cone, the lengths of the other groups add up to at most -g'u. Take mu >= 0, and a symmetric
W that is zero on the active groups and has no block above mu in operator norm. Then u'Wu <= mu
(g'u)^2 in the cone, so the RE is at least the smallest eigenvalue of Q + W - mu gg'.

The best pair solves a semidefinite program. Every feasible pair gives a valid bound, so the solver
need not be trusted, and it can stop as soon as the bound has all but ceased to rise.
"""

import itertools

import numpy as np

from greedybounds import core
from greedybounds.core.arrays import Array, unit
from greedybounds.core.norms import L1, GroupL2, Norm, Unconstrained

_MOST_STEPS = 200
_STEPS_A_LOOK = 4  # for each 64 dimensions, as a step gains less in more of them
_SLIGHT_GAIN = 0.01  # relative. The solver stops after two looks that gain less
_CAP = 10  # on Q's eigenvalues, over their median. Lowering them keeps the bound valid
_STEP_SIZE = 1.0  # over the mean of those eigenvalues
_RELAXATION = 1.7


def has_certificate(norm: Norm) -> bool:
    return type(norm) in (L1, GroupL2, Unconstrained)  # a subclass may be another norm


def certified_re(rows: Array, norm: Norm, theta: Array) -> float:
    """Return a lower bound on the RE. For any other norm, that is the smallest eigenvalue."""
    if type(norm) is L1:
        groups = np.arange(theta.size)[:, None]
    elif type(norm) is GroupL2:
        # Short groups are filled up with entries whose eigenvalue is as large as any.
        size, spare = max(map(len, norm.groups)), itertools.count(theta.size)
        groups = np.array(
            [[*each, *itertools.islice(spare, size - len(each))] for each in norm.groups]
        )
    else:
        return smallest_eigenvalue(rows)
    _, sizes, directions = np.linalg.svd(rows, full_matrices=False)
    values = np.minimum(sizes**2, _CAP * np.median(sizes**2)) / len(rows)
    gram = values[0] * np.eye(groups.size)
    gram[: theta.size, : theta.size] = (directions.T * values) @ directions

    parts = np.r_[theta, np.zeros(groups.size - theta.size)][groups]
    is_active = parts.any(axis=1)
    order = np.concatenate([groups[is_active], groups[~is_active]]).ravel()
    gradient, step = unit(parts[is_active]).ravel(), _STEP_SIZE * values.mean()
    found = _solved(gram[np.ix_(order, order)], gradient, groups.shape[1], step)
    return max(found, _smallest_from(sizes, rows.shape))


def smallest_eigenvalue(rows: Array) -> float:
    """Return that of Z'Z / n, which bounds the RE on every cone from below."""
    return _smallest_from(np.linalg.svd(rows, compute_uv=False), rows.shape)


def _smallest_from(singular_values: np.ndarray, shape: tuple[int, ...]) -> float:
    count, dim = shape
    return float(singular_values[-1] ** 2 / count) if count >= dim else 0.0


def _solved(gram: Array, gradient: Array, size: int, step: float) -> float:
    """Maximise the smallest eigenvalue over the feasible pairs, by Douglas-Rachford splitting."""
    point, bounds = np.zeros_like(gram), [-np.inf, -np.inf]
    steps_a_look = round(_STEPS_A_LOOK * max(len(gram) / 64, 1))
    for count in range(1, _MOST_STEPS + 1):
        feasible = _nearest_feasible(point, gradient, size)
        if count % steps_a_look == 0:
            spectrum = np.linalg.eigvalsh(gram + feasible)
            bounds.append(max(bounds[-1], spectrum[0] - 1e-12 * np.abs(spectrum).max()))  # rounding
            if bounds[-1] - bounds[-3] <= _SLIGHT_GAIN * max(abs(bounds[-1]), _SLIGHT_GAIN * step):
                break
        mirrored = 2 * feasible - point
        point += _RELAXATION * (mirrored + _lift(gram + mirrored, step) - feasible)
    return float(bounds[-1])


def _lift(matrix: Array, total: float) -> Array:
    """Return what raises the smallest eigenvalues to one level, by this much in all."""
    values, vectors = np.linalg.eigh(matrix)
    level = -core.loops.threshold(-values, -total, 0.0)
    count = values.searchsorted(level)
    low = vectors[:, :count]
    return np.asarray((low * (level - values[:count])) @ low.T)


def _nearest_feasible(matrix: Array, gradient: Array, size: int) -> Array:
    """Return the nearest W - mu gg'. The active groups come first."""
    active = gradient.size
    count = (len(matrix) - active) // size
    blocks = matrix[active:, active:].reshape(count, size, count, size).swapaxes(1, 2)
    if size > 1:
        left, singular, right = np.linalg.svd(blocks)
    else:  # the same, and far quicker
        singular = np.abs(blocks)
    # The nearest mu solves |g|^4 mu = pull + all that it cuts off the singular values.
    pull = -float(gradient @ matrix[:active, :active] @ gradient)
    mu = max(core.loops.threshold(singular.ravel(), pull, float(gradient @ gradient) ** 2), 0.0)
    if size > 1:
        blocks = (left * np.minimum(singular, mu)[..., None, :]) @ right
    else:
        blocks = blocks.clip(-mu, mu)
    found = np.zeros(matrix.shape)
    found[:active, :active] = -mu * gradient[:, None] * gradient
    found[active:, active:] = blocks.swapaxes(1, 2).reshape(count * size, count * size)
    return np.asarray((found + found.T) / 2)
