"""The heavy ball method need not converge on a strongly convex function.

Setting: one dimension, with the minimum at 0. The gradient has any slope from 1 to 25 on each of
five unit pieces around 0, and the outer two go on for ever. The step and the momentum are Polyak's.
Finding: on a quadratic, the distance shrinks by about 2/3 a step. Here 1,000 steps need not even
halve it, since the iterates can settle on a cycle.
Source: Lessard, Recht and Packard, SIAM Journal on Optimization 2016, who give such a function.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from greedybounds import Box, Theorem

LEAST = 1.0
MOST = 25.0
STEPS = 1000
EDGES = (-np.inf, -1.5, -0.5, 0.5, 1.5, np.inf)


@njit
def distance_left(slopes: NDArray[np.float64], start: NDArray[np.float64]) -> float:
    """Return the last distance from the minimum, as a share of the first."""
    step = 4 / (MOST**0.5 + LEAST**0.5) ** 2
    momentum = ((MOST**0.5 - LEAST**0.5) / (MOST**0.5 + LEAST**0.5)) ** 2
    x = before = start[0]
    for _ in range(STEPS):
        gradient = 0.0
        for piece, slope in enumerate(slopes):
            low, high = EDGES[piece], EDGES[piece + 1]
            gradient += slope * (min(max(x, low), high) - min(max(0.0, low), high))
        x, before = x - step * gradient + momentum * (x - before), x
    return float(abs(x / start[0])) if start[0] else 0.0


THEOREM = Theorem(
    id="gallery/heavy-ball",
    title="The heavy ball method, with Polyak's tuning, converges on strongly convex functions.",
    statement="distance_left <= 1 / 2",
    measure=distance_left,
    forall={"slopes": Box((5,), LEAST, MOST), "start": Box((1,), -5.0, 5.0)},
    expected="violated",
    source="Lessard et al., 2016",
    finding="The tuning that is best for quadratics can cycle for ever on another strongly convex "
    "function.",
)
