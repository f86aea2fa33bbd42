"""The error of a sample covariance.

Setting: n standard normal rows in p dimensions.
Guarantee: the spectral error is at most of order sqrt(p / n) + p / n. Both terms are needed.
Source: Vershynin, High-Dimensional Probability, Section 4.7.
"""

import numpy as np

from greedybounds import Theorem


def deviation(n: int, p: int, rng: np.random.Generator) -> float:
    rows = rng.standard_normal((n, p))
    return float(np.abs(np.linalg.eigvalsh(rows.T @ rows / n) - 1).max())


THEOREM = Theorem(
    id="gallery/sample-covariance",
    title="A covariance needs about p samples.",
    statement="deviation <= C * (sqrt(p / n) + p / n)",
    measure=deviation,
    over={"n": (8, 2048), "p": (4, 64)},
    effort=0.5,
    source="Vershynin, 2018",
)
