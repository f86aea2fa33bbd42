"""Confirm, with numpy and scipy alone, that one parameter's regret needs 1 + sigma sqrt(log k).

Algorithm 1 plays harmless contexts with no constraint, so w^2 is p. The table gives its mean regret
over kappa sqrt(w^2 + log k) sqrt(T) / sigma, without that factor and with it.
"""

from math import log, sqrt

import numpy as np
from scipy.special import ndtri

DIM = 64
SIGMA = 0.5
WARM_START = 2 * DIM
HORIZON = 7 * WARM_START  # the warm start and two greedy episodes
KAPPA = SIGMA * sqrt(HORIZON / DIM) / 2  # so that the error is of order 1
RUNS = 200


def largest_normals(arms: int, count: int, rng: np.random.Generator) -> np.ndarray:
    return -ndtri(-np.expm1(np.log(rng.random(count)) / arms))


def regret(arms: int, rng: np.random.Generator) -> float:
    """theta* is the first axis. Greedy's row is the largest of the arms' along the estimate."""
    rows, total = SIGMA * rng.standard_normal((WARM_START, DIM)), 0.0
    for rounds in (2 * WARM_START, 4 * WARM_START):
        rewards = rows[:, 0] + KAPPA * rng.standard_normal(len(rows))
        estimate = np.linalg.lstsq(rows, rewards)[0]
        along = estimate / np.linalg.norm(estimate)
        rows = rng.standard_normal((rounds, DIM))
        rows += np.outer(largest_normals(arms, rounds, rng) - rows @ along, along)
        rows *= SIGMA
        total += SIGMA * largest_normals(arms, rounds, rng).sum() - rows[:, 0].sum()
    return total


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    print("| k | Without the factor | With it |\n|---|---|---|")
    for bits in (2, 4, 8, 16, 32):
        arms = 2**bits
        bound = KAPPA * sqrt((DIM + log(arms)) * HORIZON) / SIGMA
        ratios = np.array([regret(arms, rng) for _ in range(RUNS)]) / bound
        cells = [
            f"{each.mean():.3f} ± {each.std(ddof=1) / sqrt(RUNS):.3f}"
            for each in (ratios, ratios / (1 + SIGMA * sqrt(log(arms))))
        ]
        print(f"| 2^{bits} | {' | '.join(cells)} |", flush=True)
