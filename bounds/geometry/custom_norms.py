"""A whole norm from one piece of it: its projection, a cvxpy expression, or its atoms."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from greedybounds.core.arrays import Array
from greedybounds.core.norms import Norm, checked

_FAR = 1e7  # the norm of the point whose projection gives the dual norm


def norm_from_projection(
    project: Callable[..., Array], *, name: str = "custom", dim: int | None = None
) -> Norm:
    """Make a norm from ``project(x, radius)``. Give ``dim`` if it works in one dimension only."""
    by_name = "radius" in inspect.signature(project).parameters
    return _Projected(lambda x, r: project(x, radius=r) if by_name else project(x, r), name, dim)


def norm_from_cvxpy(
    expression: Callable[[Any], Any], *, name: str = "custom", dim: int | None = None
) -> Norm:
    """Make a norm from ``expression(x)``, which may also return (expression, constraints).

    With constraints, the norm is the expression's least value under them.
    """
    from greedybounds.bounds.geometry.conic import ConicNorm  # cvxpy takes a second to load

    return ConicNorm(expression, name, dim)


def norm_from_atoms(atoms: Array, *, name: str = "custom") -> Norm:
    """Make the norm whose unit ball is the convex hull of the rows of ``atoms`` and of -atoms."""
    from greedybounds.bounds.geometry.conic import ConicNorm

    atoms = np.array(atoms, dtype=float)
    if atoms.ndim != 2 or not atoms.size or not np.isfinite(atoms).all():
        raise ValueError(f"atoms must be rows of finite numbers, got shape {atoms.shape}")
    if (rank := np.linalg.matrix_rank(atoms)) < atoms.shape[1]:
        raise ValueError(
            f"the atoms span {rank} of {atoms.shape[1]} dimensions; they must span all"
        )
    return ConicNorm.of_atoms(atoms, name)


@dataclass(frozen=True, eq=False)
class _Projected:
    projection: Callable[[Array, float], Array] = field(repr=False)
    name: str
    dim: int | None

    def project(self, x: Array, *, radius: float) -> Array:
        x = checked(x, radius=radius, size=self.dim)
        return np.asarray(self.projection(x, radius), dtype=float)

    def value(self, x: Array) -> float:
        """Bisect for the smallest ball that leaves x where it is."""
        x = checked(x, size=self.dim)
        length = float(np.linalg.norm(x))

        def stays(radius: float) -> bool:
            return bool(np.linalg.norm(self.project(x, radius=radius) - x) <= 1e-13 * length)

        low, high = 1e-12 * length, 1e12 * length
        if not length or stays(low):
            return 0.0
        if not stays(high):
            raise ValueError("the projection moves points that lie inside the ball")
        for _ in range(52):
            middle = float(np.sqrt(low) * np.sqrt(high))
            low, high = (low, middle) if stays(middle) else (middle, high)
        return high

    def dual(self, g: Array) -> float:
        """A point far along g projects on the face of the ball that g exposes."""
        g = checked(g, size=self.dim)
        if not (value := self.value(g)):
            return np.inf if g.any() else 0.0
        return float(g @ self.project(g * (_FAR / value), radius=1.0))
