"""Each law's quantile function, at the rank of a standard normal z. All are precise in both tails.

The names and parameters are those of numpy's Generator.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import special
from scipy.special import log_ndtr, ndtr

from greedybounds.core.arrays import Array

_BELOW_ONE = 1 - 2.0**-53
_LAST_BELOW_ONE = 8.2  # the rank of a larger z rounds to 1
_ROOT_OF_A_HALF = math.sqrt(0.5)
_TABLED_DEVIATIONS = 40  # of a discrete law, on each side of its mean
_MOST_TABLED = 100_000


def _both_tails(z: Array, from_below: Callable[..., Any], from_above: Callable[..., Any]) -> Any:
    """A chance near 1 has lost its digits, so each tail is inverted from its own end."""
    chance = ndtr(-np.abs(z))
    if z.ndim == 0:
        return from_above(chance) if z > 0 else from_below(chance)
    return np.where(z > 0, from_above(chance), from_below(chance))


def random(z: Array) -> Any:
    return np.minimum(ndtr(z), _BELOW_ONE)


def random_number(z: float) -> float:
    """The same for one number, at a tenth of the cost."""
    return math.erfc(-z * _ROOT_OF_A_HALF) / 2 if z < _LAST_BELOW_ONE else _BELOW_ONE


def uniform(z: Array, low: Any = 0.0, high: Any = 1.0) -> Any:
    return low + (high - low) * random(z)


def normal(z: Array, loc: Any = 0.0, scale: Any = 1.0) -> Any:
    return loc + scale * z


def lognormal(z: Array, mean: Any = 0.0, sigma: Any = 1.0) -> Any:
    return np.exp(mean + sigma * z)


def exponential(z: Array, scale: Any = 1.0) -> Any:
    return -scale * log_ndtr(-z)


def laplace(z: Array, loc: Any = 0.0, scale: Any = 1.0) -> Any:
    return loc - scale * np.sign(z) * (np.log(2) + log_ndtr(-np.abs(z)))


def logistic(z: Array, loc: Any = 0.0, scale: Any = 1.0) -> Any:
    return loc + scale * (log_ndtr(z) - log_ndtr(-z))


def gumbel(z: Array, loc: Any = 0.0, scale: Any = 1.0) -> Any:
    return loc - scale * np.log(-log_ndtr(z))


def pareto(z: Array, a: Any) -> Any:
    return np.expm1(exponential(z) / a)


def weibull(z: Array, a: Any) -> Any:
    return exponential(z) ** (1 / a)


def rayleigh(z: Array, scale: Any = 1.0) -> Any:
    return scale * np.sqrt(2 * exponential(z))


def standard_cauchy(z: Array) -> Any:
    return np.sign(z) / np.tan(np.pi * ndtr(-np.abs(z)))


def standard_t(z: Array, df: Any) -> Any:
    return -np.sign(z) * special.stdtrit(df, ndtr(-np.abs(z)))


def standard_gamma(z: Array, shape: Any) -> Any:
    return _both_tails(
        z, lambda p: special.gammaincinv(shape, p), lambda p: special.gammainccinv(shape, p)
    )


def gamma(z: Array, shape: Any, scale: Any = 1.0) -> Any:
    return scale * standard_gamma(z, shape)


def chisquare(z: Array, df: Any) -> Any:
    return 2 * standard_gamma(z, df / 2)


def beta(z: Array, a: Any, b: Any) -> Any:
    return _both_tails(
        z, lambda p: special.betaincinv(a, b, p), lambda p: special.betainccinv(a, b, p)
    )


def geometric(z: Array, p: Any) -> Any:
    with np.errstate(divide="ignore"):
        return np.maximum(np.ceil(exponential(z) / -np.log1p(-p)), 1).astype(np.int64)


def binomial(z: Array, n: Any, p: Any) -> Any:
    return _counts(z, "binom", n, p)


def poisson(z: Array, lam: Any = 1.0) -> Any:
    return _counts(z, "poisson", lam)


def _counts(z: Array, name: str, *parameters: Any) -> Any:
    """scipy's quantile functions are slow to call, so a law with plain parameters is tabled."""
    if all(np.ndim(each) == 0 for each in parameters) and (table := _table(name, *parameters)):
        first, ranks = table
        return first + ranks.searchsorted(z)
    from scipy import stats  # slow to load

    law = getattr(stats, name)
    found = law.ppf(random(z).clip(1e-300), *parameters)
    return np.asarray(found).astype(np.int64)


@lru_cache(maxsize=256)
def _table(name: str, *parameters: Any) -> tuple[int, Array] | None:
    """Return a count, and for it and each later one the largest z that gives it."""
    from scipy import stats

    law = getattr(stats, name)(*parameters)
    reach, (least, most) = _TABLED_DEVIATIONS * (law.std() + 1), law.support()
    first, last = int(max(law.mean() - reach, least)), int(min(law.mean() + reach, most))
    if last - first > _MOST_TABLED:
        return None
    counts = np.arange(first, last)
    below, above = law.cdf(counts), law.sf(counts)
    return first, np.where(below < 0.5, special.ndtri(below), -special.ndtri(above))


# Those whose last parameter, in numpy, is the size.
LAWS = (
    uniform,
    normal,
    lognormal,
    exponential,
    laplace,
    logistic,
    gumbel,
    pareto,
    weibull,
    rayleigh,
    standard_cauchy,
    standard_t,
    standard_gamma,
    gamma,
    chisquare,
    beta,
    geometric,
    binomial,
    poisson,
)
