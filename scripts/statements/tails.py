"""Laws with exact tails. Each passes its threshold with a known chance, near the one asked for."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import stats


class Law(NamedTuple):
    measure: Callable
    threshold: Callable  # from a chance
    tail: Callable  # the chance above a threshold


def of(measure, law):
    return Law(measure, law.isf, law.sf)


def t_statistic(rng):
    sample = rng.standard_normal(20)
    return sample.mean() / sample.std(ddof=1) * math.sqrt(20)


def stopped_walk(rng):
    """The highest point of a walk that steps up 3 times in 10, stopped once it is 5 down."""
    place = highest = 0
    while place > -5:
        place += 1 if rng.random() < 0.3 else -1
        highest = max(highest, place)
    return highest


def ruin(height):
    """(7 / 3)^place is a martingale, so optional stopping gives the chance of passing a height."""
    return (1 - (7 / 3) ** -5) / ((7 / 3) ** (height + 1) - (7 / 3) ** -5)


def best_fortune(rng):
    """The most that a gambler wins, with exponential gains and losses, before losing 10."""
    fortune = most = 0.0
    while fortune > -10:
        fortune += rng.exponential() - rng.exponential(3)
        most = max(most, fortune)
    return most


# exp(2 fortune / 3) is a martingale, and the overshoot at either barrier is exponential.
_AT_RUIN = math.exp(-20 / 3) / 3
GAMBLER = Law(
    best_fortune,
    lambda chance: 1.5 * math.log(((1 - _AT_RUIN) / chance + _AT_RUIN) / 3),
    lambda height: (1 - _AT_RUIN) / (3 * math.exp(2 * height / 3) - _AT_RUIN),
)


def inverse_singular_value(rng):
    """The least squared singular value of a complex Gaussian matrix is exponential (Edelman)."""
    matrix = (rng.standard_normal((4, 4)) + 1j * rng.standard_normal((4, 4))) / math.sqrt(2)
    return 1 / (4 * np.linalg.svd(matrix, compute_uv=False)[-1] ** 2)


def largest(law, count):
    return {
        "threshold": lambda chance: law.isf(-math.expm1(math.log1p(-chance) / count)),
        "tail": lambda x: -math.expm1(count * math.log1p(-law.sf(x))),
    }


TUNING = {
    "mean of normals": of(lambda rng: rng.standard_normal(100).mean(), stats.norm(0, 0.1)),
    "chi-square": of(lambda rng: (rng.standard_normal(50) ** 2).sum(), stats.chi2(50)),
    "largest exponential": Law(
        lambda rng: rng.exponential(size=100).max(), **largest(stats.expon(), 100)
    ),
    "200 fair coins": of(lambda rng: (rng.random(200) < 0.5).sum(), stats.binom(200, 0.5)),
    "signs times sizes": of(
        lambda rng: rng.choice([-1, 1], 100) @ abs(rng.standard_normal(100)), stats.norm(0, 10)
    ),
    "10 coins that seldom fall heads": of(
        lambda rng: (rng.random(10) < 1e-4).sum(), stats.binom(10, 1e-4)
    ),
    "stopped walk": Law(stopped_walk, lambda chance: round(math.log(chance, 3 / 7)) - 1, ruin),
}
HELD_OUT = {
    "Student's statistic": of(t_statistic, stats.t(19)),
    "ratio of variances": of(
        lambda rng: rng.standard_normal(11).var(ddof=1) / rng.standard_normal(16).var(ddof=1),
        stats.f(10, 15),
    ),
    "stopped gambler": GAMBLER,
    "largest of 1,000 normals": Law(
        lambda rng: rng.standard_normal(1000).max(), **largest(stats.norm(), 1000)
    ),
    "500 biased coins": of(
        lambda rng: (rng.integers(10, size=500) == 0).sum(), stats.binom(500, 0.1)
    ),
    "sum of Poisson counts": of(lambda rng: rng.poisson(0.5, 40).sum(), stats.poisson(20)),
    "least singular value": of(inverse_singular_value, stats.invgamma(1)),
}
