"""Adam's regret bound is false.

Setting: any T linear losses on [-1, 1], with gradients in [-1, 1]. Adam starts at 0, with beta1 0,
beta2 0.1 and steps of 1 / sqrt(t), and is projected back on the interval.
Finding: regret is not of order sqrt(T). Adam soon forgets a large gradient, so small ones of the
other sign can hold it at the wrong end.
Source: Kingma and Ba, ICLR 2015, Theorem 4.1. Refuted by Reddi, Kale and Kumar, ICLR 2018.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from greedybounds import Box, Theorem

BETA2 = 0.1


@njit
def regret(gradients: NDArray[np.float64]) -> float:
    x = square = loss = 0.0
    for t, gradient in enumerate(gradients, 1):
        loss += gradient * x
        square = BETA2 * square + (1 - BETA2) * gradient**2
        if square > 0:
            x -= gradient / np.sqrt(t * square / (1 - BETA2**t))
            x = min(max(x, -1.0), 1.0)
    return float(loss + abs(gradients.sum()))


THEOREM = Theorem(
    id="gallery/adam",
    title="Adam's regret on convex losses is of order √T.",
    statement="regret <= C * sqrt(T)",
    measure=regret,
    over={"T": (16, 1024)},
    forall={"gradients": Box(("T",), -1.0, 1.0)},
    expected="violated",
    source="Kingma and Ba, 2015; Reddi et al., 2018",
    finding="One large gradient and a few small ones of the other sign, repeated, give Adam "
    "linear regret.",
)
