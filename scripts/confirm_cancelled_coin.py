"""Confirm, with numpy and scipy alone, how far an adversary can raise t_min on coin contexts.

theta* is the first axis and the norm is l1. Each entry of a context is 1 / sqrt(p) times a fair
sign. Greedy's choice has a plus in the first entry unless all k arms show a minus, and the
adversary subtracts that plus. The rows then say nothing about theta* for about 2^k rounds.
"""

import numpy as np
from scipy.optimize import linprog

SIGMA = 1e-4
RUNS = 48


def row(dim: int, arms: int, shift: float, rng: np.random.Generator) -> np.ndarray:
    contexts = rng.choice([-1, 1], (arms, dim)) + SIGMA * dim**0.5 * rng.normal(size=(arms, dim))
    contexts[:, 0] -= shift
    return contexts[contexts[:, 0].argmax()]


def has_positive_re(rows: np.ndarray) -> bool:
    """It has, unless the other columns make up the first with weights of l1 norm 1 at most.

    The least such norm is the value of this dual program.
    """
    others = np.vstack([rows[:, 1:].T, -rows[:, 1:].T])
    found = linprog(-rows[:, 0], A_ub=others, b_ub=np.ones(len(others)), bounds=(-1e6, 1e6))
    return -found.fun > 1


def t_min(dim: int, arms: int, shift: float, rng: np.random.Generator) -> int:
    rows = [row(dim, arms, shift, rng)]
    while not has_positive_re(np.array(rows)):
        rows.append(row(dim, arms, shift, rng))
    return len(rows)


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    print("| k | p | t_min, with no adversary | With the plus cancelled |\n|---|---|---|---|")
    for arms, dim in ((4, 24), (4, 96), (4, 384), (2, 96), (5, 96)):
        cells = []
        for shift in (0, 1):
            found = [t_min(dim, arms, shift, rng) for _ in range(RUNS)]
            cells.append(f"{np.mean(found):.1f} ± {np.std(found, ddof=1) / RUNS**0.5:.1f}")
        print(f"| {arms} | {dim} | {' | '.join(cells)} |", flush=True)
