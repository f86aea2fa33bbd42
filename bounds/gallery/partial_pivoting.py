"""Partial pivoting lets entries grow exponentially.

Setting: Gaussian elimination on any n x n matrix. The pivot is the largest entry of its column, and
the first in a tie. Growth is the largest entry at any stage, over the largest at the start.
Finding: growth is small on random matrices, but no polynomial bounds it. It can reach 2^(n - 1).
Source: Wilkinson, Journal of the ACM 1961; for random matrices, Trefethen and Schreiber, 1990.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from greedybounds import Box, Theorem


@njit
def growth(A: NDArray[np.float64]) -> float:
    A, n = A.copy(), len(A)
    first = largest = np.abs(A).max()
    for k in range(n - 1):
        pivot = k + np.abs(A[k:, k]).argmax()
        for j in range(k, n):
            A[k, j], A[pivot, j] = A[pivot, j], A[k, j]
        if A[k, k] == 0:
            continue
        for i in range(k + 1, n):
            for j in range(k + 1, n):
                A[i, j] -= A[i, k] / A[k, k] * A[k, j]
                largest = max(largest, abs(A[i, j]))
    return float(largest / first) if first else 1.0


THEOREM = Theorem(
    id="gallery/partial-pivoting",
    title="With partial pivoting, entries grow by a factor of n² at most.",
    statement="growth <= n**2",
    measure=growth,
    over={"n": (2, 16)},
    forall={"A": Box(("n", "n"), -1.0, 1.0)},
    expected="violated",
    source="Wilkinson, 1961",
    finding="Each step of elimination can double the largest entry, though it seldom does.",
)
