"""Confirm, with numpy and scipy alone, how far an adversary can raise t_min on coin contexts.

theta* is the first axis and the norm is l1. Each entry of a context is a fair sign, and the first
is half as large as the others. Greedy's choice has a plus there unless all k arms show a minus, and
the adversary subtracts that plus. Only one row in 2^k then says anything about theta*.
"""

from bisect import bisect_left

import numpy as np
from scipy.optimize import minimize_scalar, nnls
from scipy.stats import norm

SIGMA = 1e-4
RUNS = 48
MOST_ROWS = 256


def squared_width(dim: int) -> float:
    """Return the statistical dimension of the descent cone (Amelunxen et al., 2014)."""

    def at(t: float) -> float:
        return 1 + t**2 + 2 * (dim - 1) * ((1 + t**2) * norm.sf(t) - t * norm.pdf(t))

    return minimize_scalar(at, bounds=(0, 10)).fun


def chosen_rows(dim: int, arms: int, shift: float, rng: np.random.Generator) -> np.ndarray:
    """Greedy looks at the first entry alone, so the others are drawn for its choice only."""
    rows = rng.choice([-1.0, 1.0], (MOST_ROWS, dim))
    rows[:, 0] = (rng.choice([-1, 1], (MOST_ROWS, arms)).max(axis=1) - shift) / 2
    return rows + SIGMA * rng.normal(size=rows.shape)


def has_positive_re(rows: np.ndarray) -> bool:
    """It has, unless the first column is a mixture of the others and their negatives."""
    others = np.hstack([rows[:, 1:], -rows[:, 1:]])
    system = np.vstack([others, np.ones(others.shape[1])])
    return nnls(system, np.r_[rows[:, 0], 1])[1] > 1e-9


def t_min(dim: int, arms: int, shift: float, rng: np.random.Generator) -> int:
    rows = chosen_rows(dim, arms, shift, rng)
    return bisect_left(range(MOST_ROWS), True, lo=1, key=lambda n: has_positive_re(rows[:n]))


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    print("| k | p | t_min / w², with no adversary | With the plus cancelled |\n|---|---|---|---|")
    for arms, dim in ((2, 96), (3, 96), (5, 96), (4, 24), (4, 96), (4, 384), (4, 1536)):
        cells = []
        for shift in (0, 1):
            found = np.array([t_min(dim, arms, shift, rng) for _ in range(RUNS)])
            found = found / squared_width(dim)
            cells.append(f"{found.mean():.1f} ± {found.std(ddof=1) / RUNS**0.5:.1f}")
        print(f"| {arms} | {dim} | {' | '.join(cells)} |", flush=True)
