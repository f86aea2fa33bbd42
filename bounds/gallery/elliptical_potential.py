"""The elliptical potential lemma.

Setting: any T vectors of length at most L in p dimensions. V is lambda times I, plus the outer
products of the vectors before the present one.
Guarantee: the sum of min(1, x' V^-1 x) is at most 2 p log(1 + T L^2 / (p lambda)).
Source: Abbasi-Yadkori, Pal and Szepesvari, NeurIPS 2011, Lemma 11, in its textbook form.
"""

from greedybounds import Theorem

THEOREM = Theorem(
    id="gallery/elliptical-potential",
    title="A sequence of vectors can surprise only logarithmically often.",
    statement=r"\sum_{t=1}^T \min(1, \|x_t\|_{V_{t-1}^{-1}}^2)"
    r" \le 2 p \log\left(1 + \frac{T L^2}{p \lambda}\right)",
    where=[
        r"x \in \mathbb{R}^{T \times p}; L, \lambda > 0; \|x_t\|_2 \le L",
        r"V_t := \lambda I + \sum_{s=1}^t x_s x_s^\top",
    ],
    source="Abbasi-Yadkori et al., 2011",
)
