"""Bernstein's inequality.

Setting: the number of heads in n tosses of a coin whose chance of heads is p. Its variance is v.
Guarantee: with probability 1 - delta, it exceeds its mean by at most sqrt(2 v log(1 / delta)) +
log(1 / delta) / 3. The second term matters where heads are few.
Source: Boucheron, Lugosi and Massart, Concentration Inequalities, 2013, Theorem 2.10.
"""

import numpy as np

from greedybounds import Theorem


def excess(n: int, p: float, rng: np.random.Generator) -> float:
    return float(rng.binomial(n, p) - n * p)


THEOREM = Theorem(
    id="gallery/bernstein",
    title="A small variance gives a smaller tail, apart from a term in log(1/δ).",
    statement="excess <= sqrt(2 * n * p * (1 - p) * log(1 / delta)) + log(1 / delta) / 3",
    probability="1 - delta",
    measure=excess,
    over={"n": (10, 1000), "p": [0.01, 0.5], "delta": (1e-9, 1e-3)},
    effort=0.25,
    source="Boucheron et al., 2013",
)
