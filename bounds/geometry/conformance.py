"""One check that any norm must pass, which names the property that a wrong one breaks."""

from collections.abc import Iterator

import numpy as np

from greedybounds.core.arrays import Array
from greedybounds.core.norms import Norm

_SLACK = 1e-4  # relative; room for a conic solver
_TRIALS = 12


def check_norm(norm: Norm, dim: int, *, seed: int = 0) -> None:
    """Try ``norm`` on random vectors, and raise ValueError on the first property that fails."""
    lacking = [m for m in ("value", "dual", "project") if not callable(getattr(norm, m, None))]
    if lacking:
        raise ValueError(f"{type(norm).__name__} is not a norm: it lacks {' and '.join(lacking)}")
    if dim < 1:
        raise ValueError(f"dim must be 1 or more, got {dim}")
    pairs = list(_pairs(dim, np.random.default_rng(seed)))
    # Each property is tried on every pair before the next, which may rely on it.
    for trials in zip(*(_properties(norm, x, y) for x, y in pairs), strict=True):
        for (x, _), (name, holds) in zip(pairs, trials, strict=True):
            if not holds:
                shown = np.array2string(x, precision=4, threshold=12)
                raise ValueError(f"the norm breaks {name}, at x = {shown}")


def _pairs(dim: int, rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """Yield dense, sparse and tied vectors, tiny and huge."""
    for trial in range(_TRIALS):
        x, y = rng.standard_normal((2, dim)) * (1.0, 1e-6, 1.0, 1e6)[trial % 4]
        if trial % 3 == 1:
            x[rng.permutation(dim)[: dim // 2]] = 0
        yield (np.sign(x) * np.abs(x).max() if trial % 3 == 2 else x), y


def _near(a: Array | float, b: Array | float, scale: Array | float) -> bool:
    return bool(np.linalg.norm(np.subtract(a, b)) <= _SLACK * np.linalg.norm(scale))


def _properties(norm: Norm, x: Array, y: Array) -> Iterator[tuple[str, bool]]:
    """Yield each property's name, and whether it holds at these vectors."""
    given = x.copy()
    image = np.asarray(norm.project(given, radius=float(np.abs(x).max()) / 2))
    holds = image.shape == x.shape and bool(np.isfinite(image).all()) and np.array_equal(given, x)
    yield "the projection's form (finite, of x's shape, and leaving x itself alone)", holds

    size = norm.value(x.copy())
    yield "non-negativity (0 <= R(x), and R(0) = 0)", 0 <= size < np.inf and norm.value(0 * x) == 0
    yield "homogeneity (R(-3x) = 3 R(x))", _near(norm.value(-3 * x), 3 * size, size)
    sums = (x, y), (x * (y > 0), x * (y <= 0))
    sides = [(norm.value(a + b), norm.value(a) + norm.value(b)) for a, b in sums]
    yield "the triangle inequality", all(whole <= parts * (1 + _SLACK) for whole, parts in sides)

    radius = size / 2
    nearest = np.array(norm.project(x.copy(), radius=radius))
    holds = norm.value(nearest) <= radius * (1 + _SLACK)
    yield "feasibility (the projection lies in the ball)", holds
    inside = norm.project(x.copy(), radius=1.5 * size)
    yield "the interior (a point inside the ball stays where it is)", _near(inside, x, x)
    again = norm.project(nearest.copy(), radius=radius)
    yield "idempotence (projecting twice changes nothing)", _near(again, nearest, x)
    origin = norm.project(x.copy(), radius=0.0)
    yield "zero radius (the ball is then the origin)", norm.value(origin) <= _SLACK * size

    # Seen from the nearest point, no point of the ball lies toward x.
    away = x - nearest
    trials = (x, y, away, np.sign(away), away * (np.abs(away) == np.abs(away).max()))
    candidates = [u * (radius / length) for u in trials if (length := norm.value(u)) > 0]
    holds = all(away @ (candidate - nearest) <= _SLACK * (x @ x) for candidate in candidates)
    yield "optimality (the projection is the ball's nearest point)", holds

    # The projection attains the dual norm of what it takes away.
    name = "duality (dual(g) is the largest <g, u> in the unit ball, as the projection finds it)"
    yield name, not radius or _near(radius * norm.dual(away), away @ nearest, x @ x)
