"""Confirm, with numpy alone, that Algorithm 2's mean regret can outgrow sqrt(T) after T0 rounds.

Warm starts that leave a large error are rare, so they are counted first and then played apart.
"""

import numpy as np
from plain_algorithm2 import Case, regret, unit, warm_starts

# PULLS of each arm make up T0.
ARMS = 8
SIGMA = 0.02
PULLS = 6
WIDTH = 1.04
KAPPA = SIGMA**2 / WIDTH * np.sqrt(PULLS / np.log2(ARMS))
CASE = Case(arms=ARMS, dim=4, sigma=SIGMA, kappa=KAPPA, pulls=PULLS)
HORIZONS = (1024, 4096, 16384)
STARTS = 4000
RUNS = 24
LARGE = 12 * SIGMA  # an error in direction


def has_a_large_error(starts: np.ndarray) -> np.ndarray:
    return np.linalg.norm(unit(starts) - CASE.theta, axis=2).max(axis=1) > LARGE


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    starts = warm_starts(CASE, STARTS, rng)
    is_bad = has_a_large_error(starts)
    print(f"After T0, {is_bad.sum()} of {STARTS} warm starts leave a large error.")
    for horizon in HORIZONS:
        bound = KAPPA * WIDTH * np.sqrt(ARMS * horizon) / SIGMA
        bad, usual = (
            np.array([regret(CASE, each, horizon, rng) for each in chosen[:RUNS]]) / bound
            for chosen in (starts[is_bad], starts)
        )
        part = is_bad.mean() * bad
        print(
            f"T {horizon}: they add {part.mean():.2f} ± {part.std(ddof=1) / len(part) ** 0.5:.2f} "
            f"to the mean ratio; the median of all runs is {np.median(usual):.2f}"
        )
    longer = CASE._replace(pulls=round(PULLS * np.log(HORIZONS[0])))
    is_bad = has_a_large_error(warm_starts(longer, STARTS, rng))
    print(f"After T0 log T, {is_bad.sum()} of {STARTS} do.")
