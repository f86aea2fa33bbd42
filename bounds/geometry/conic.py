"""Norms as cvxpy expressions, and the exact test of whether the RE is positive."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import cvxpy as cp
import numpy as np
from scipy.optimize import nnls

from greedybounds.core.arrays import Array
from greedybounds.core.estimators import puffer_data
from greedybounds.core.norms import L1, GroupL2, KSupport, Norm, Nuclear, Unconstrained, checked

_RECOVERY_TOLERANCE = 1e-3  # a solution this close to a unit theta counts as theta
_PRECISE = {"tol_gap_abs": 1e-11, "tol_gap_rel": 1e-11, "tol_feas": 1e-11}


def conic_form(norm: Norm, x: Any) -> tuple[Any, list[Any]] | None:
    """Return an expression whose least value under the constraints is R(x), if one is known."""
    if hasattr(norm, "conic_form"):
        form: tuple[Any, list[Any]] = norm.conic_form(x)
        return form
    match norm:
        case Unconstrained():
            return cp.Constant(0.0), []
        case L1():
            return cp.norm1(x), []
        case GroupL2(groups) if len({len(group) for group in groups}) == 1:
            grouped = cp.reshape(x[np.ravel(groups)], np.shape(groups), order="C")
            return cp.sum(cp.norm(grouped, 2, axis=1)), []
        case GroupL2(groups):
            return sum(cp.norm2(x[list(group)]) for group in groups), []
        case Nuclear(shape):
            return cp.normNuc(cp.reshape(x, shape, order="C")), []
        case KSupport(k):
            # With shares scaled by the norm r: x_i^2 <= share_i * part_i, and the parts sum to r.
            shares, parts = cp.Variable(x.size), cp.Variable(x.size)
            cones = cp.SOC(shares + parts, cp.vstack([2 * x, shares - parts]), axis=0)
            size = cp.Variable()
            return size, [cones, cp.sum(parts) <= size, shares <= size, cp.sum(shares) <= k * size]
    return None


def solve(problem: Any, **options: Any) -> None:
    """Solve a problem whose data is near unit size; solvers misjudge tiny data."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        problem.solve(solver=cp.CLARABEL, **options)
    if problem.status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
        raise ValueError(f"cvxpy found the problem {problem.status}")


@dataclass(frozen=True, eq=False)
class ConicNorm:
    """Every problem is posed at unit size, as solvers return wrong answers on tiny data."""

    expression: Callable[[Any], Any] = field(repr=False)
    name: str
    dim: int | None
    atoms: Array | None = field(default=None, repr=False)
    factor: float = field(default=1.0, repr=False)  # the norm is this times the expression

    @classmethod
    def of_atoms(cls, atoms: Array, name: str) -> "ConicNorm":
        size = float(np.linalg.norm(atoms, axis=1).max())

        def lightest_mixture(x: Any) -> tuple[Any, list[Any]]:
            weights = cp.Variable(len(atoms))
            return cp.norm1(weights), [(atoms / size).T @ weights == x]

        return cls(lightest_mixture, name, atoms.shape[1], atoms, 1 / size)

    def conic_form(self, x: Any) -> tuple[Any, list[Any]]:
        form = self.expression(x)
        size, constraints = form if isinstance(form, tuple) else (form, [])
        if not hasattr(size, "is_convex") or size.size != 1 or not size.is_convex():
            raise ValueError(f"the norm {self.name} must be a convex, scalar cvxpy expression")
        return size, list(constraints)

    def value(self, x: Array) -> float:
        x = checked(x, size=self.dim)
        if not (length := float(np.linalg.norm(x))):
            return 0.0
        size, constraints = self.conic_form(cp.Constant(x / length))
        if size.variables():
            _solve_precisely(cp.Minimize(size), constraints)
        return self.factor * length * float(np.squeeze(size.value))

    def dual(self, g: Array) -> float:
        g = checked(g, size=self.dim)
        if not (length := float(np.linalg.norm(g))):
            return 0.0
        u = cp.Variable(g.size)
        size, constraints = self.conic_form(u)
        _solve_precisely(cp.Maximize(g / length @ u), [*constraints, size <= 1])
        return float(g @ u.value) / self.factor

    def project(self, x: Array, *, radius: float) -> Array:
        x = checked(x, radius=radius, size=self.dim)
        if (value := self.value(x)) <= radius * (1 + 1e-10):
            return x
        if radius == 0:
            return np.zeros(x.size)
        scale = float(np.linalg.norm(x)) * radius / value
        target, point = x / scale, cp.Variable(x.size)
        # Each form keeps its precision in its own case: near the ball, and far from it.
        near = cp.norm2(point - target)
        far = (cp.sum_squares(point) / 2 - target @ point) * (radius / value)
        size, constraints = self.conic_form(point)
        inside = size <= radius / scale / self.factor
        _solve_precisely(cp.Minimize(near if value < 1.5 * radius else far), [*constraints, inside])
        return np.asarray(scale * point.value)


def _solve_precisely(objective: Any, constraints: list[Any]) -> None:
    try:
        solve(cp.Problem(objective, constraints), **_PRECISE)
    except cp.SolverError:  # curved cones may not reach that precision
        solve(cp.Problem(objective, constraints))


def re_is_positive(rows: Array, norm: Norm, theta: Array) -> bool:
    """Tell whether theta alone minimises R under Z x = Z theta, which is when the RE is above 0."""
    theta = theta / np.linalg.norm(theta)
    basis, _ = puffer_data(rows, rows @ theta)
    if len(basis) == theta.size or isinstance(norm, Unconstrained) or not len(basis):
        return len(basis) == theta.size
    if type(norm) is L1:
        return _l1_recovers(basis, theta)
    x = cp.Variable(theta.size)
    form = conic_form(norm, x)
    if form is None:
        return _only_meeting_point(basis, norm, theta)
    # An interior-point solver ends in the middle of the solutions, so it shows when there are many.
    solve(cp.Problem(cp.Minimize(form[0]), [*form[1], basis @ x == basis @ theta]))
    return bool(np.linalg.norm(x.value - theta) < _RECOVERY_TOLERANCE)


def _l1_recovers(basis: Array, theta: Array) -> bool:
    """Look for a shorter solution by non-negative least squares, ten times quicker than cvxpy.

    Entries off the support count a little less, so that a tie shows as a shorter solution.
    """
    active = theta != 0
    if np.linalg.matrix_rank(basis[:, active]) < active.sum():
        return False
    weights = np.tile(np.where(active, 1.0, 1 - 1e-5), 2)
    target = np.r_[basis @ theta, np.abs(theta).sum() * (1 - 1e-8)]
    system = np.vstack([np.hstack([basis, -basis]), weights])
    return bool(nnls(system, target, maxiter=50 * weights.size)[1] > 1e-12)


def _only_meeting_point(basis: Array, norm: Norm, theta: Array) -> bool:
    """For a norm known by its projection alone, see if a slightly smaller ball meets the solutions.

    Douglas-Rachford splitting settles on a common point, or drifts by the gap between the sets.
    """
    radius, point = norm.value(theta) * (1 - _RECOVERY_TOLERANCE), np.zeros(theta.size)
    for _ in range(2000):
        inside = norm.project(point, radius=radius)
        mirrored = 2 * inside - point
        step = mirrored + (basis @ (theta - mirrored)) @ basis - inside
        if np.linalg.norm(step) < 1e-3 * _RECOVERY_TOLERANCE:
            return False
        point = point + step
    return True
