"""Khintchine's inequality, with its best constant.

Setting: any vector of weights, each with an independent random sign. The mean is exact: it runs
over all choices of signs.
Guarantee: the mean size of the signed sum is at least the vector's length over sqrt(2). The
constant is sharp.
Source: Szarek, Studia Mathematica 1976.
"""

from greedybounds import Theorem

THEOREM = Theorem(
    id="gallery/khintchine",
    title="A unit vector's sum, with random signs, has a mean size of at least 1 / √2.",
    statement=r"\mathbb{E} \left|\sum_i a_i \epsilon_i\right| \ge \|a\|_2 / \sqrt{2}",
    where=r"a \in \mathbb{R}^n; \epsilon_1, \dots, \epsilon_n \sim \mathrm{Rademacher}",
    source="Szarek, 1976",
)
