"""Laurent and Massart's bound on a chi-square variable.

Setting: the sum of the squares of d standard normals.
Guarantee: with probability 1 - delta, it is at most d + 2 sqrt(d log(1 / delta)) + 2 log(1 /
delta).
Source: Laurent and Massart, Annals of Statistics 2000, Lemma 1.
"""

import numpy as np

from greedybounds import Theorem


def squares(d: int, rng: np.random.Generator) -> float:
    normals = rng.standard_normal(d)
    return float(normals @ normals)


THEOREM = Theorem(
    id="gallery/laurent-massart",
    title="A chi-square variable's tail is sub-Gaussian near its mean, and exponential far out.",
    statement="squares <= d + 2 * sqrt(d * log(1 / delta)) + 2 * log(1 / delta)",
    probability="1 - delta",
    measure=squares,
    over={"d": (1, 100), "delta": (1e-9, 1e-3)},
    effort=0.25,
    source="Laurent and Massart, 2000",
)
