"""Confirm, with numpy alone, that Algorithm 2's mean regret can outgrow sqrt(T) after T0 rounds.

Each arm's mean is the unit vector along its theta* less its unit estimate. So the arm with the
largest error is the best one, and looks the worst. theta* is an axis and the norm is l1.
Warm starts that leave a large error are rare, so they are counted first and then played apart.
"""

import numpy as np

# PULLS of each arm make up T0.
ARMS = 8
DIM = 4
SIGMA = 0.02
PULLS = 6
WIDTH = 1.04
KAPPA = SIGMA**2 / WIDTH * np.sqrt(PULLS / np.log2(ARMS))
HORIZONS = (1024, 4096, 16384)
STARTS = 4000
RUNS = 24
BLOCK = 256
LARGE = 12 * SIGMA  # an error in direction
THETA = np.eye(DIM)[0]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-300)


def fitted(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """At full rank, the Puffer estimate is least squares projected on the l1 ball."""
    plain = np.linalg.lstsq(rows, rows @ THETA + rng.normal(0, KAPPA, len(rows)))[0]
    cut = ((np.sort(abs(plain))[::-1].cumsum() - 1) / np.arange(1, DIM + 1)).max()
    return np.sign(plain) * np.maximum(abs(plain) - max(cut, 0), 0)


def warm_starts(pulls: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return the estimates after many warm starts, and whether each has a large error."""
    rows = rng.normal(0, SIGMA, (STARTS * ARMS, pulls, DIM))
    estimates = np.array([fitted(each, rng) for each in rows]).reshape(STARTS, ARMS, DIM)
    return estimates, np.linalg.norm(unit(estimates) - THETA, axis=2).max(axis=1) > LARGE


def regret(estimates: np.ndarray, horizon: int, pulls: int, rng: np.random.Generator) -> float:
    left, lengths = horizon - ARMS * pulls, np.full(ARMS, 2 * pulls)
    episodes, total = [np.zeros((0, DIM))] * ARMS, 0.0
    while left:
        contexts = rng.normal(0, SIGMA, (min(left, BLOCK), ARMS, DIM))
        contexts += unit(THETA - unit(estimates))
        chosen = np.vecdot(contexts, estimates).argmax(axis=1)
        counts = np.eye(ARMS)[chosen].cumsum(axis=0) + list(map(len, episodes))
        played = min([*np.flatnonzero((counts == lengths).any(axis=1))[:1] + 1, len(chosen)])
        contexts, chosen, left = contexts[:played], chosen[:played], left - played
        values = contexts @ THETA
        total += (values.max(axis=1) - values[np.arange(played), chosen]).sum()
        for arm in set(chosen):
            episodes[arm] = np.vstack([episodes[arm], contexts[chosen == arm, arm]])
            if len(episodes[arm]) == lengths[arm]:
                estimates[arm], episodes[arm] = fitted(episodes[arm], rng), np.zeros((0, DIM))
                lengths[arm] *= 2
    return total


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    starts, is_bad = warm_starts(PULLS, rng)
    print(f"After T0, {is_bad.sum()} of {STARTS} warm starts leave a large error.")
    for horizon in HORIZONS:
        bound = KAPPA * WIDTH * np.sqrt(ARMS * horizon) / SIGMA
        bad, usual = (
            np.array([regret(each.copy(), horizon, PULLS, rng) for each in chosen[:RUNS]]) / bound
            for chosen in (starts[is_bad], starts)
        )
        part = is_bad.mean() * bad
        print(
            f"T {horizon}: they add {part.mean():.2f} ± {part.std(ddof=1) / len(part) ** 0.5:.2f} "
            f"to the mean ratio; the median of all runs is {np.median(usual):.2f}"
        )
    _, is_bad = warm_starts(round(PULLS * np.log(HORIZONS[0])), rng)
    print(f"After T0 log T, {is_bad.sum()} of {STARTS} do.")
