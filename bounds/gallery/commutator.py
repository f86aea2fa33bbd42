"""The Böttcher-Wenzel inequality.

Setting: any two real n x n matrices A and B.
Guarantee: the Frobenius norm of AB - BA is at most sqrt(2) times the product of theirs. The
constant is sharp.
Source: Böttcher and Wenzel, Linear Algebra and its Applications 2008.
"""

from greedybounds import Theorem

THEOREM = Theorem(
    id="gallery/commutator",
    title="A commutator's norm is at most √2 times the product of the two norms.",
    statement=r"\|AB - BA\|_F \le \sqrt{2} \|A\|_F \|B\|_F",
    where=r"A, B \in \mathbb{R}^{n \times n}",
    source="Böttcher and Wenzel, 2008",
)
