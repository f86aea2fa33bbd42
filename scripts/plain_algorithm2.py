"""Algorithm 2 against the adversary that starves an arm, in numpy alone.

Each arm's mean is the unit vector along its theta* less its unit estimate. So the arm with the
largest error is the best one, and looks the worst. theta* is the first axis and the norm is l1.
"""

from typing import NamedTuple

import numpy as np

BLOCK = 256


class Case(NamedTuple):
    arms: int
    dim: int
    sigma: float
    kappa: float
    pulls: int  # of each arm, in the warm start

    @property
    def theta(self) -> np.ndarray:
        return np.eye(self.dim)[0]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-300)


def fitted(case: Case, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """At full rank, the Puffer estimate is least squares projected on the l1 ball."""
    plain = np.linalg.lstsq(rows, rows[:, 0] + rng.normal(0, case.kappa, len(rows)))[0]
    cut = ((np.sort(abs(plain))[::-1].cumsum() - 1) / np.arange(1, case.dim + 1)).max()
    return np.sign(plain) * np.maximum(abs(plain) - max(cut, 0), 0)


def warm_starts(case: Case, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return each arm's estimate after each of so many warm starts."""
    rows = rng.normal(0, case.sigma, (count * case.arms, case.pulls, case.dim))
    return np.array([fitted(case, each, rng) for each in rows]).reshape(count, case.arms, case.dim)


def regret(case: Case, estimates: np.ndarray, horizon: int, rng: np.random.Generator) -> float:
    """Play on from a warm start's estimates."""
    arms, dim, estimates = case.arms, case.dim, estimates.copy()
    left, lengths = horizon - arms * case.pulls, np.full(arms, 2 * case.pulls)
    episodes, total = [np.zeros((0, dim))] * arms, 0.0
    while left:
        contexts = rng.normal(0, case.sigma, (min(left, BLOCK), arms, dim))
        contexts += unit(case.theta - unit(estimates))
        chosen = np.vecdot(contexts, estimates).argmax(axis=1)
        counts = np.eye(arms)[chosen].cumsum(axis=0) + list(map(len, episodes))
        played = min([*np.flatnonzero((counts == lengths).any(axis=1))[:1] + 1, len(chosen)])
        contexts, chosen, left = contexts[:played], chosen[:played], left - played
        values = contexts[..., 0]
        total += (values.max(axis=1) - values[np.arange(played), chosen]).sum()
        for arm in set(chosen):
            episodes[arm] = np.vstack([episodes[arm], contexts[chosen == arm, arm]])
            if len(episodes[arm]) == lengths[arm]:
                estimates[arm], episodes[arm] = fitted(case, episodes[arm], rng), np.zeros((0, dim))
                lengths[arm] *= 2
    return total
