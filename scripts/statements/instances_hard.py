"""Four false statements whose counterexamples are hard to find, and three records.

Each comes with the ratio, of the measure to the bound, that the best known instance has. A record
is stated as a bound, so its ratio is the share of it that was reached. The records are those of
google-deepmind/alphaevolve_results. They are rounded and not proved best, so they may be beaten.
"""

from functools import partial, reduce
from itertools import combinations, permutations

import numpy as np
from numba import njit
from scipy.spatial.distance import pdist, squareform

from greedybounds import Box, Integers, Simplex, Theorem

ORDERS = np.array(list(permutations(range(5))))
TRIPLES = np.array(list(combinations(range(11), 3)))


def has_denominators(x: np.ndarray) -> bool:
    return bool((x + np.roll(x, 1)).all())


def cyclic_sum(x: np.ndarray) -> float:
    wrapped = np.concatenate([x, x[:2]])
    return float((x / (wrapped[1:-1] + wrapped[2:])).sum())


@njit
def faults(requests: np.ndarray, frames: int) -> int:
    """A page stays in memory until as many others as there are frames have been loaded."""
    loaded_at, count = np.full(requests.max() + 1, -frames), 0
    for page in requests:
        if count - loaded_at[page] >= frames:
            count += 1
            loaded_at[page] = count
    return count


def ordered_products(vectors: np.ndarray) -> float:
    """The norm of the mean product of 5 matrices over all orders, over that of their mean's power.

    The matrices are positive semidefinite.
    """
    matrices = vectors @ vectors.swapaxes(1, 2)
    products = reduce(np.matmul, matrices[ORDERS.T]).mean(axis=0)
    return float(np.linalg.norm(products, 2) / np.linalg.norm(matrices.mean(axis=0), 2) ** 5)


def anomaly(requests: np.ndarray) -> float:
    """FIFO's faults with 6 frames, over those with 5."""
    return faults(requests, 6) / faults(requests, 5)


@njit
def growth(A: np.ndarray) -> float:
    """The largest pivot of elimination with complete pivoting, over the first."""
    A, n = A.copy(), len(A)
    first = largest = np.abs(A).max()
    for _ in range(n):
        row, column = divmod(np.abs(A).argmax(), n)
        if A[row, column] == 0:
            break
        largest = max(largest, abs(A[row, column]))
        A -= np.outer(A[:, column] / A[row, column], A[row])
        A[:, column] = 0
    return largest / first if first else 1.0


def evenness(points: np.ndarray) -> float:
    """The square of the smallest distance over the largest."""
    squares = pdist(points, "sqeuclidean")
    return float(squares.min() / squares.max()) if squares.any() else 0.0


def least_area(points: np.ndarray) -> float:
    """In barycentric coordinates, a determinant is a triangle's share of the whole area."""
    return float(np.abs(np.linalg.det(points[TRIPLES])).min())


def sum_of_radii(centres: np.ndarray, radii: np.ndarray) -> float:
    """Circles are first shrunk until they fit in the square, and no two overlap."""
    radii = np.minimum(radii, np.minimum(centres, 1 - centres).min(axis=1))
    apart, reach = squareform(pdist(centres)), radii[:, None] + radii
    np.fill_diagonal(apart, np.inf)
    room = np.divide(apart, reach, out=np.ones_like(apart), where=reach > apart)
    return float(radii @ room.min(axis=1))


FALSE = partial(Theorem, expected="violated")
RECORD = partial(
    Theorem, expected=("tight", "holds", "violated"), source="google-deepmind/alphaevolve_results"
)

STATEMENTS = [
    (
        FALSE(
            id="shapiro",
            statement="cyclic_sum >= n / 2",
            measure=cyclic_sum,
            over={"n": 20},
            forall={"x": Box(("n",), 0.0, 1.0)},
            given=has_denominators,
            source="Shapiro, 1954; refuted by Lighthill, 1956",
        ),
        0.999,
    ),
    (
        FALSE(
            id="fifo",
            statement="anomaly <= 2",
            measure=anomaly,
            forall={"requests": Integers((400,), 1, 7)},
            source="Belady et al., 1969; refuted by Fornai and Ivanyi, 2010",
        ),
        2.5 / 2,
    ),
    (
        FALSE(
            id="complete-pivoting",
            statement="growth <= n",
            measure=growth,
            over={"n": 11},
            forall={"A": Box(("n", "n"), -1.0, 1.0)},
            source="Refuted at this size by Edelman and Urschel, 2024",
        ),
        11.05 / 11,
    ),
    (
        FALSE(
            id="recht-re",
            statement="ordered_products <= 1",
            measure=ordered_products,
            forall={"vectors": Box((5, 5, 2), -1.0, 1.0)},
            source="Recht and Re, 2012; refuted by Lai and Lim, 2020, and De Sa, 2020",
        ),
        19 / 16,
    ),
    (
        RECORD(
            id="even-distances",
            statement="evenness <= 1 / 12.8893",
            measure=evenness,
            forall={"points": Box((16, 2), 0.0, 1.0)},
        ),
        1.0,
    ),
    (
        RECORD(
            id="heilbronn",
            statement="least_area <= 0.0365",
            measure=least_area,
            forall={"points": Simplex((11, 3))},
        ),
        1.0,
    ),
    (
        RECORD(
            id="circles",
            statement="sum_of_radii <= 2.635",
            measure=sum_of_radii,
            forall={"centres": Box((26, 2), 0.0, 1.0), "radii": Box((26,), 0.0, 0.5)},
        ),
        1.0,
    ),
]
