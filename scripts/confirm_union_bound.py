"""Confirm, with numpy and scipy alone, that each arm needs p + 2 log(k / delta) pulls.

With p + 2 log(1 / delta), one of many arms is likely to start with a large error, and is starved.
The table gives the regret that is exceeded with chance delta, over the bound of paper/multi-regret.
"""

from math import ceil, log, log2, sqrt

import numpy as np
from plain_algorithm2 import Case, regret, warm_starts
from scipy.stats import quantile_test

DIM = 8
SIGMA = 0.5
WIDTH = 1.33
DELTA = 0.2
RUNS = 64


def ratios(arms: int, pulls: int, horizon: int, rng: np.random.Generator) -> np.ndarray:
    """The noise is the largest for which these pulls make up T0."""
    kappa = SIGMA**2 * sqrt(pulls / log2(arms) / max(WIDTH**2, log(arms / DELTA)))
    case = Case(arms, DIM, SIGMA, kappa, pulls)
    bound = kappa * sqrt((WIDTH**2 + log(1 / DELTA)) * arms * horizon) / SIGMA
    bound *= 1 + SIGMA * sqrt(log(arms))
    return (
        np.array([regret(case, each, horizon, rng) for each in warm_starts(case, RUNS, rng)])
        / bound
    )


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    print("| k | T | With log(1 / delta) | With log(k / delta) |\n|---|---|---|---|")
    for arms in (2, 8, 32):
        horizon, cells = 32 * arms**2, []
        for events in (1, arms):
            found = ratios(arms, ceil(DIM + 2 * log(events / DELTA)), horizon, rng)
            low, high = quantile_test(found, p=1 - DELTA).confidence_interval()
            cells.append(f"{np.quantile(found, 1 - DELTA):.2f} [{low:.2f}, {high:.2f}]")
        print(f"| {arms} | {horizon} | {' | '.join(cells)} |", flush=True)
