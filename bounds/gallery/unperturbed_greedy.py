"""Greedy has linear regret on contexts that are not perturbed.

Setting: two arms, any T rounds of contexts in the unit ball, and any theta of length 1. Rewards
have normal noise of deviation 0.1. Each round plays the better arm under ridge least squares.
Finding: mean regret is not of order p sqrt(T). Greedy can keep to an arm that pays, and never learn
the direction in which the other pays more.
Source: Kannan, Morgenstern, Roth, Waggoner and Wu, NeurIPS 2018, who perturb the contexts for this
reason.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from greedybounds import Ball, Sphere, Theorem

NOISE = 0.1


@njit
def play(
    contexts: NDArray[np.float64], theta: NDArray[np.float64], noise: NDArray[np.float64]
) -> float:
    inverse, estimate, lost = np.eye(len(theta)), np.zeros(len(theta)), 0.0
    for t in range(len(contexts)):
        arms = contexts[t]
        arm, means = (arms @ estimate).argmax(), arms @ theta
        lost += means.max() - means[arm]
        # Recursive least squares, with a ridge of 1.
        direction = inverse @ arms[arm]
        gain = direction / (1 + arms[arm] @ direction)
        estimate += gain * (means[arm] + noise[t] - arms[arm] @ estimate)
        inverse -= np.outer(gain, direction)
    return float(lost)


def regret(
    contexts: NDArray[np.float64], theta: NDArray[np.float64], rng: np.random.Generator
) -> float:
    noise = rng.normal(0, NOISE, len(contexts))
    return float(play(np.ascontiguousarray(contexts), np.ascontiguousarray(theta), noise))


THEOREM = Theorem(
    id="gallery/unperturbed-greedy",
    title="Greedy's regret is of order p √T, whatever the contexts.",
    statement="regret <= C * p * sqrt(T)",
    measure=regret,
    over={"T": (16, 256), "p": (2, 4)},
    forall={"contexts": Ball(("T", 2, "p")), "theta": Sphere(("p",))},
    expected="violated",
    source="Kannan et al., 2018",
    finding="Without a perturbation, greedy may never try the better arm, so regret is linear.",
)
