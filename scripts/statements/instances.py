"""The gallery's statements about every instance, on which the search was tuned.

Each comes with its sharp ratio, of the measure to the bound, or None if none is to be reached.
"""

from itertools import product

import numpy as np

from greedybounds import Box, PositiveDefinite, Sphere, Theorem
from greedybounds.bounds.gallery import (
    adam,
    follow_the_leader,
    heavy_ball,
    hedge,
    longest_job_first,
    partial_pivoting,
    quicksort,
    three_block_admm,
    unperturbed_greedy,
)

SIGNS = np.array(list(product([-1.0, 1.0], repeat=8)))


def relative_norm(A, B):
    sizes = np.linalg.norm(A) * np.linalg.norm(B)
    return float(np.linalg.norm(A @ B - B @ A) / sizes) if sizes else 0.0


# The gallery states these three as formulas. Here they have measures, to try the climbs.
MATRIX_SQUARES = Theorem(
    id="matrix-squares",
    statement="norm <= 1",
    measure=lambda A, B: float(np.linalg.norm(np.linalg.solve(B, A), 2)),
    forall={"A": PositiveDefinite(2, 0.1, 10.0), "B": PositiveDefinite(2, 0.1, 10.0)},
    given=lambda A, B: bool(np.linalg.eigvalsh(B - A)[0] >= 0),
    expected="violated",
)
COMMUTATOR = Theorem(
    id="commutator",
    statement="relative_norm <= sqrt(2)",
    measure=relative_norm,
    forall={"A": Box((5, 5), -1.0, 1.0), "B": Box((5, 5), -1.0, 1.0)},
)
KHINTCHINE = Theorem(
    id="khintchine",
    statement="mean_size >= 1 / sqrt(2)",
    measure=lambda weights: float(np.abs(SIGNS @ weights).mean()),
    forall={"weights": Sphere((8,))},
)
STATEMENTS = [
    (follow_the_leader.THEOREM, None),
    (adam.THEOREM, None),
    (heavy_ball.THEOREM, None),
    (three_block_admm.THEOREM, None),
    (partial_pivoting.THEOREM, None),
    (quicksort.THEOREM, None),
    (unperturbed_greedy.THEOREM, None),
    (MATRIX_SQUARES, None),
    (COMMUTATOR, 1.0),
    (KHINTCHINE, 1.0),
    (longest_job_first.THEOREM, 1.0),
    (hedge.THEOREM, None),
]
