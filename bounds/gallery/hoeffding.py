"""Hoeffding's inequality.

Setting: the share of heads in n tosses of a coin whose chance of heads is p.
Guarantee: with probability 1 - delta, it exceeds p by at most sqrt(log(1 / delta) / (2 n)).
Source: Hoeffding, Journal of the American Statistical Association 1963, Theorem 1.
"""

import numpy as np

from greedybounds import Theorem


def excess(n: int, p: float, rng: np.random.Generator) -> float:
    return float(rng.binomial(n, p) / n - p)


THEOREM = Theorem(
    id="gallery/hoeffding",
    title="The mean of bounded variables has a sub-Gaussian tail, down to δ = 10⁻⁹.",
    statement="excess <= sqrt(log(1 / delta) / (2 * n))",
    probability="1 - delta",
    measure=excess,
    over={"n": (10, 1000), "p": [0.1, 0.5], "delta": (1e-9, 1e-3)},
    effort=0.25,
    source="Hoeffding, 1963",
)
