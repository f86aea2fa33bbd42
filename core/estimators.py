"""Least squares under R(theta) <= radius, on Puffer data and on raw data (paper, Section 2)."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from greedybounds.core.arrays import Array, svd
from greedybounds.core.norms import Norm
from greedybounds.core.sample import QR_BLOCK, Sample

MAX_ITERATIONS = 5000
_TOLERANCE = 1e-9
_ROUNDING = 1e-12  # singular values under this share of the largest count as zero


class Solution(NamedTuple):
    """An estimate, with the relative length of the solver's last step: 0 at an optimum."""

    theta: Array
    residual: float = 0.0

    @property
    def converged(self) -> bool:
        return self.residual <= _TOLERANCE


def _spectrum(rows: Array, rewards: Array) -> tuple[Array, Array, Array]:
    """Return the nonzero singular values, their directions V', and least squares' V' theta."""
    left, values, right = svd(rows)
    kept = values > _ROUNDING * values.max(initial=0.0)
    return values[kept], right[kept], (rewards @ left[:, kept]) / values[kept]


def _invertible(triangle: Array) -> bool:
    return bool(triangle.size and lapack.dtrcon(triangle)[0] > _ROUNDING * len(triangle))


def puffer_data(rows: Array, rewards: Array) -> tuple[Array, Array]:
    """Return orthonormal rows B and targets b with |B theta - b|^2 = |FZ theta - Fy|^2 / n.

    With Z / sqrt(n) = U D V' and F = U D^-1 U', the product FZ is sqrt(n) U V'.
    """
    if 0 < len(rows) < rows.shape[1]:
        # QR is several times quicker than the SVD. scipy's wrappers would double its time.
        packed, reflectors, *_ = lapack.dgeqrf(rows.T, lwork=QR_BLOCK * len(rows))
        if _invertible(triangle := packed[: len(rows)]):
            basis = lapack.dorgqr(packed, reflectors, lwork=QR_BLOCK * len(rows))[0]
            return basis.T, lapack.dtrtrs(triangle, rewards, trans=1)[0]
    return _spectrum(rows, rewards)[1:]


def puffer(sample: Sample, norm: Norm, radius: float) -> Solution:
    """Fit Puffer data. At full column rank, that is ordinary least squares, projected."""
    rows, rewards = sample.factor()
    if sample.is_well_conditioned or (len(rows) == sample.dim and _invertible(rows)):
        return Solution(norm.project(lapack.dtrtrs(rows, rewards)[0], radius=radius))

    # Projected gradient with step 1, from 0. Its momentum restarts when it points uphill.
    basis, targets = puffer_data(rows, rewards)
    theta = ahead = np.zeros(sample.dim)
    age = 0
    for _ in range(MAX_ITERATIONS):
        moved = norm.project(ahead + (targets - basis @ ahead) @ basis, radius=radius)
        step, travel = moved - ahead, moved - theta
        solution = Solution(moved, float(np.sqrt(step @ step / (moved @ moved or 1.0))))
        if solution.converged:
            break
        age = age + 1 if step @ travel > 0 else 0
        theta, ahead = moved, moved + travel * (age / (age + 3))
    return solution


def raw(sample: Sample, norm: Norm, radius: float) -> Solution:
    """Fit the data as it is, by ADMM: gradient steps stall on an adversary's rows."""
    values, basis, targets = _spectrum(*sample.factor())
    theta = norm.project(targets @ basis, radius=radius)
    if not values.size or radius == 0:
        return Solution(theta)
    penalty = float(np.median(values)) ** 2
    scaled_dual = np.zeros(sample.dim)
    for iteration in range(1, MAX_ITERATIONS + 1):
        anchor = theta - scaled_dual
        free = anchor + ((targets - basis @ anchor) / (1 + penalty / values**2)) @ basis
        moved = norm.project(free + scaled_dual, radius=radius)
        apart, travel = float(np.linalg.norm(free - moved)), float(np.linalg.norm(moved - theta))
        theta, scaled_dual = moved, scaled_dual + free - moved
        solution = Solution(theta, max(apart, travel) / float(np.linalg.norm(free) or 1.0))
        if solution.converged:
            break
        if iteration % 25 == 0 and max(apart, travel) > 5 * min(apart, travel):
            change = 2.0 if apart > travel else 0.5  # keep the two residuals in balance
            penalty, scaled_dual = penalty * change, scaled_dual / change
    return solution


def least_squares(
    rows: Array, rewards: Array, norm: Norm, *, radius: float, precondition: bool = True
) -> Solution:
    """Minimise the squared error under R(theta) <= radius: on Puffer data, or else on raw data."""
    rows, rewards = np.asarray(rows, dtype=float), np.asarray(rewards, dtype=float)
    if rows.ndim != 2 or not rows.size or rewards.shape != rows.shape[:1]:
        raise ValueError(f"expected shapes (n, dim) and (n,), got {rows.shape} and {rewards.shape}")
    if not (np.isfinite(rows).all() and np.isfinite(rewards).all()):
        raise ValueError("the rows or rewards hold NaN or infinity")
    sample = Sample(rows.shape[1])
    sample.add(rows, rewards)
    solution = (puffer if precondition else raw)(sample, norm, radius)
    if not np.isfinite(solution.theta).all():
        raise ValueError("the norm's projection gave NaN or infinity")
    return solution
