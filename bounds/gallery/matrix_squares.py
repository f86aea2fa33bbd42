"""Squaring does not preserve the order of positive definite matrices.

Setting: any positive definite matrices A and B such that B - A is positive semidefinite.
Finding: B^2 - A^2 need not be so. The square is not operator monotone, though the square root is.
Source: Bhatia, Matrix Analysis, 1997, Chapter V.
"""

from greedybounds import Theorem

THEOREM = Theorem(
    id="gallery/matrix-squares",
    title="If A ≤ B for positive definite matrices, then A² ≤ B².",
    statement=r"A^2 \preceq B^2",
    where=r"A, B \in \mathbb{S}^n; 0 \prec A \preceq B",
    expected="violated",
    source="Bhatia, 1997",
    finding="Squaring keeps the order of positive numbers, but not that of matrices.",
)
