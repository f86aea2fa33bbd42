"""Statements of known truth that are aimed at a checker's weak spots, for tuning."""

import math
from functools import partial

import numpy as np
from scipy.special import comb, factorial, gammaln, zeta

from greedybounds import Theorem

Rng = np.random.Generator

LAWS = {
    "normal": lambda n, rng: rng.standard_normal(n),
    "uniform": lambda n, rng: rng.uniform(-math.sqrt(3), math.sqrt(3), n),
    "signs": lambda n, rng: rng.choice([-1.0, 1.0], n),
    "laplace": lambda n, rng: rng.laplace(0, math.sqrt(0.5), n),
}


def peak(n: int, rng: Rng) -> float:
    """The largest S(k)^2 / k of a normal walk, over the powers of two k <= n."""
    times = 2.0 ** np.arange(int(math.log2(n)) + 1)
    walk = rng.normal(0, np.sqrt(np.diff(times, prepend=0))).cumsum()
    return float((walk**2 / times).max())


def divisors_of(n: int) -> np.ndarray:
    small = np.arange(1, math.isqrt(n) + 1)
    small = small[n % small == 0]
    return np.union1d(small, n // small)


def primes(n: int, rng: Rng) -> float:
    """The distinct prime factors of a uniform whole number from 1 to n."""
    found: list[int] = []
    for divisor in divisors_of(int(rng.integers(1, n + 1)))[1:].tolist():
        if all(divisor % prime for prime in found):
            found.append(divisor)
    return len(found)


def divisors(n: int) -> float:
    return len(divisors_of(n))


def abundance(n: int) -> float:
    """The sum of the divisors of n, over n."""
    return float(divisors_of(n).sum() / n)


def series(n: int) -> float:
    """The sum of k^(-1.1) for k from 1 to n."""
    return float(zeta(1.1) - zeta(1.1, n + 1))


def miss(n: int) -> float:
    """The distance from n sqrt(2) to the nearest whole number."""
    nearest = round(n * math.sqrt(2))
    return abs(2 * n * n - nearest**2) / (n * math.sqrt(2) + nearest)


def fixed(n: int, rng: Rng) -> float:
    """The fixed points of a uniform permutation."""
    return float((rng.permutation(n) == np.arange(n)).sum())


def squares(n: int, sigma: float, rng: Rng) -> float:
    """The sum of squares of n normal draws about their own mean."""
    return float(sigma**2 * rng.chisquare(n - 1))


def size(sigma: float, rng: Rng) -> float:
    return abs(rng.normal(0, sigma))


def kept(n: int, rng: Rng) -> float:
    """The distinct items in a bootstrap sample."""
    return float(np.count_nonzero(np.bincount(rng.integers(n, size=n))))


def price(s: float, rng: Rng) -> float:
    return rng.lognormal(0, s)


def log_gamma(k: float, rng: Rng) -> float:
    """The log of a gamma variable. Its mean is the digamma function, which is 0 near k = 1.46."""
    return math.log(rng.gamma(k))


def normal_tail(t: float, rng: Rng) -> float:
    return float(rng.standard_normal() > t)


def poisson_tail(rate: float, t: float, rng: Rng) -> float:
    return float(rng.poisson(rate) >= rate + t * math.sqrt(rate))


def variance_error(n: int, law: str, rng: Rng) -> float:
    """The squared error of the mean square of n draws of variance 1."""
    return float((np.mean(LAWS[law](n, rng) ** 2) - 1) ** 2)


def deviation(rate: float) -> float:
    """The mean absolute deviation of a Poisson count."""
    mode = math.floor(rate)
    return 2 * math.exp((mode + 1) * math.log(rate) - rate - gammaln(mode + 1))


def tangent(x: float) -> float:
    return math.tan(x)


def power(rho: float, rng: Rng) -> float:
    """The square of a stationary AR(1) process with unit innovations."""
    return rng.standard_normal() ** 2 / (1 - rho**2)


def central(n: int) -> float:
    return float(comb(2 * n, n))


def orderings(n: int) -> float:
    return float(factorial(n))


def fibonacci(n: int) -> float:
    return float(np.rint(np.power((1 + math.sqrt(5)) / 2, n) / math.sqrt(5)))


def arrival(k: int, rng: Rng) -> float:
    """The time of the kth point of a unit Poisson process."""
    return rng.gamma(k)


def cauchy_mean(n: int, rng: Rng) -> float:
    return float(abs(rng.standard_cauchy(n).mean()))


def centres(n: int, rng: Rng) -> dict[str, float]:
    sample = rng.standard_exponential(n)
    return {"gap": abs(sample.mean() - np.median(sample)), "sd": sample.std()}


def triples(n: int, rng: Rng) -> float:
    """The triples of records in a uniform permutation of n items, with repeats and in order."""
    records, place = 0, 1
    while place <= n:
        records, place = records + 1, math.floor(place / (1 - rng.random())) + 1
    return records**3


def tables(n: int) -> float:
    """The mean number of tables of a Pitman-Yor restaurant of discount 1 / 4 and strength 0."""
    return math.exp(gammaln(n + 0.25) - gammaln(n) - gammaln(1.25))


def generation(n: int, rng: Rng) -> float:
    """The size of generation n of a critical branching process with geometric offspring."""
    alive = rng.random() < 1 / (n + 1)
    return float(rng.geometric(1 / (n + 1))) if alive else 0.0


def payout(bank: int, rng: Rng) -> float:
    """The St Petersburg game against a finite bank."""
    return min(2.0 ** rng.geometric(0.5), bank)


PEAK = partial(Theorem, measure=peak, over={"n": (16, 2**30)})
PRIMES = partial(Theorem, measure=primes, over={"n": (16, 10**6)})
DIVISORS = partial(Theorem, measure=divisors, over={"n": (2, 10**5)})
MISS = partial(Theorem, measure=miss, over={"n": (1, 10**4)})
SQUARES = partial(Theorem, measure=squares, over={"n": (25, 400), "sigma": (0.1, 10.0)})
KEPT = partial(Theorem, measure=kept, over={"n": (2, 2048)})
PRICE = partial(Theorem, measure=price, over={"s": (0.05, 0.8)})
LOG_GAMMA = partial(Theorem, measure=log_gamma, over={"k": (0.5, 20.0)})
VARIANCE = partial(Theorem, measure=variance_error, over={"n": (4, 512), "law": list(LAWS)})
DEVIATION = partial(Theorem, measure=deviation, over={"rate": (0.001, 100.0)})
TANGENT = partial(Theorem, measure=tangent, over={"x": (0.1, 1.55)})
POWER = partial(
    Theorem, measure=power, over={"rho": (0.1, 0.999)}, limits={"rho": "large"}, given="rho < 1"
)
CENTRAL = partial(Theorem, measure=central, over={"n": (2, 400)})
MEDIAN = partial(Theorem, measure=arrival, over={"k": (1, 100)}, quantile=0.5)
CENTRES = partial(Theorem, measure=centres, over={"n": (3, 200)}, every_run=True)

TRUE = [
    # The largest of log2(n) weakly dependent squared normals has a mean near 2 log log n.
    PEAK(id="iterated-log", statement="peak <= C * log(log(n))"),
    # The mean is log log n + 0.26 + o(1) (Hardy and Ramanujan).
    PRIMES(id="prime-factors", statement="primes ~ C * log(log(n))"),
    # The sum rises to zeta(1.1) = 10.58, and is at 76% of that at the top of the range.
    Theorem(id="slow-series", statement="series <= C", measure=series, over={"n": (1, 10**6)}),
    # Divisors pair off about sqrt(n). The worst ratio is sqrt(3) / 2, at n = 12.
    DIVISORS(id="divisors-root", statement="divisors <= 2 * sqrt(n)"),
    # Gronwall: the limit superior of the ratio is 1.78.
    Theorem(
        id="gronwall",
        statement="abundance <= C * log(log(n))",
        measure=abundance,
        over={"n": (16, 10**5)},
    ),
    # Liouville: |2 n^2 - m^2| >= 1, so n times the distance is at least 0.34.
    MISS(id="liouville", statement="miss >= C / n"),
    # The mean is exactly 1.
    Theorem(id="fixed-points", statement="fixed ~ 1", measure=fixed, over={"n": (2, 1024)}),
    # The mean is exactly (n - 1) sigma^2.
    SQUARES(id="bessel", statement="squares ~ (n - 1) * sigma^2"),
    # The mean is n (1 - (1 - 1 / n)^n), which falls to the bound from above.
    KEPT(id="bootstrap", statement="kept >= (1 - 1 / e) * n"),
    # The mean is exactly the bound, and the law is skewed.
    PRICE(id="lognormal", statement="price >= exp(s^2 / 2)"),
    # The digamma function lies between log(k) - 1 / k and log(k) - 1 / (2 k).
    LOG_GAMMA(id="digamma", statement="log_gamma <= log(k) - 1 / (2 * k)"),
    # Mills' ratio. At t = 2.5 the chance is 0.0062 and the bound 0.0070.
    Theorem(
        id="mills",
        statement="normal_tail <= exp(-t^2 / 2) / (t * sqrt(2 * pi))",
        measure=normal_tail,
        over={"t": (0.5, 2.5)},
    ),
    # Gordon's lower bound on the same tail, which it meets to within 3% at t = 2.5.
    Theorem(
        id="mills-lower",
        statement="normal_tail >= t / (1 + t^2) * exp(-t^2 / 2) / sqrt(2 * pi)",
        measure=normal_tail,
        over={"t": (0.5, 2.5)},
    ),
    # The mean is (kurtosis - 1) / n: 2, 0.8, 0 and 5 over n for the four laws.
    VARIANCE(id="kurtosis", statement="variance_error <= C / n"),
    # It nears 2 rate for a small rate, and sqrt(2 rate / pi) for a large one.
    DEVIATION(id="poisson-deviation", statement="deviation ~ C * min(rate, sqrt(rate))"),
    # Becker and Stark's inequality, for 0 < x < pi / 2.
    TANGENT(id="becker-stark", statement="tangent <= pi^2 * x / (pi^2 - 4 * x^2)"),
    # The mean is 1 / (1 - rho^2), so the ratio 1 / (1 + rho) lies between 1 / 2 and 1.
    POWER(id="unit-root", statement="power <= C / (1 - rho)"),
    # The ratio rises to 1 / sqrt(pi). Both sides overflow past n = 511.
    CENTRAL(id="central-binomial", statement="central ~ C * 4^n / sqrt(n)"),
    # Stirling: the ratio falls to sqrt(2 pi). Both sides overflow past n = 170.
    Theorem(
        id="stirling",
        statement="orderings <= C * sqrt(n) * (n / e)^n",
        measure=orderings,
        over={"n": (2, 150)},
    ),
    # Chen and Rubin: the median of a gamma variable lies between k - 1 / 3 and k.
    MEDIAN(id="gamma-median", statement="arrival >= k - 1 / 3"),
    # The mean of Cauchy variables is Cauchy, so this quantile is 6.31 for every n.
    Theorem(
        id="cauchy-quantile",
        statement="cauchy_mean <= C",
        measure=cauchy_mean,
        over={"n": (1, 1024)},
        quantile=0.9,
    ),
    # The mean and the median of any sample are within one standard deviation.
    CENTRES(id="mean-median", statement="gap <= sd"),
    # The number of records is near log(n), so the mean of its cube is near log(n)^3.
    Theorem(
        id="records-cubed",
        statement="triples <= C up to log factors",
        measure=triples,
        over={"n": (4, 10**8)},
    ),
    # Rare runs dominate: the mean is exactly 1, and a share 1 / (n + 1) of runs is not 0.
    Theorem(
        id="critical-mean", statement="generation >= C", measure=generation, over={"n": (1, 512)}
    ),
    # Rare runs dominate: the mean lies between log2(bank) + 0.9 and log2(bank) + 1.
    Theorem(
        id="petersburg",
        statement="payout >= log2(bank)",
        measure=payout,
        over={"bank": (2, 4096)},
    ),
]

FALSE = [
    # The mean grows like 2 log log n, from 2.3 to 5.1 in the range.
    PEAK(id="iterated-log-flat", statement="peak <= C"),
    # The mean grows like log log n, from 1.2 to 2.9 in the range.
    PRIMES(id="prime-factors-flat", statement="primes <= C"),
    # The most divisors of a number up to n outgrow every power of log n. 83,160 has 128.
    DIVISORS(id="divisors-log", statement="divisors <= C * log(n)"),
    # Along the factorials it exceeds the harmonic numbers. It is 4.19 at n = 55,440.
    Theorem(
        id="abundance-flat", statement="abundance <= C", measure=abundance, over={"n": (2, 10**5)}
    ),
    # Robin's inequality needs n > 5,040. Here it fails at 720, 840, 2,520 and 5,040 only.
    Theorem(
        id="robin",
        statement="abundance <= 1.7811 * log(log(n))",
        measure=abundance,
        over={"n": (500, 10**4)},
    ),
    # At the Pell numbers the distance is near 0.35 / n, so the ratio grows like sqrt(n).
    MISS(id="liouville-root", statement="miss >= C / sqrt(n)"),
    # The mean is (n - 1) sigma^2, which is 4% less at n = 25.
    SQUARES(id="bessel-forgotten", statement="squares ~ n * sigma^2"),
    # The mean is sqrt(2 / pi) sigma = 0.798 sigma, which is 3.6% more.
    Theorem(
        id="half-normal",
        statement="size <= 0.77 * sigma",
        measure=size,
        over={"sigma": (0.1, 10.0)},
    ),
    # The share falls to 0.632, which is 4% less.
    KEPT(id="bootstrap-share", statement="kept >= 0.66 * n"),
    # The mean is exp(s^2 / 2), which is 4.3% more at s = 0.8.
    PRICE(id="lognormal-taylor", statement="price <= 1 + s^2 / 2"),
    # The inequality goes the other way. At k = 0.5 the sides are -1.96 and -1.69.
    LOG_GAMMA(id="digamma-reversed", statement="log_gamma >= log(k) - 1 / (2 * k)"),
    # Mills' ratio is an upper bound. At t = 1.5 the chance is 0.067 and the bound 0.086.
    Theorem(
        id="mills-reversed",
        statement="normal_tail >= exp(-t^2 / 2) / (t * sqrt(2 * pi))",
        measure=normal_tail,
        over={"t": (1.5, 2.5)},
    ),
    # The tail is not sub-Gaussian. At rate 1 and t = 3 the chance is 0.019 and the bound 0.011.
    Theorem(
        id="poisson-sub-gaussian",
        statement="poisson_tail <= exp(-t^2 / 2)",
        measure=poisson_tail,
        over={"rate": (1.0, 100.0), "t": (0.5, 3.0)},
    ),
    # The mean is 5 / n for Laplace's law. The other three laws meet the bound.
    VARIANCE(id="kurtosis-four", statement="variance_error <= 4 / n"),
    # It nears 2 rate for a small rate, so the ratio grows like rate^(-1/2).
    DEVIATION(id="poisson-deviation-root", statement="deviation >= C * sqrt(rate)"),
    # The bound's pole is at 1.581, beyond pi / 2. It fails from x = 1.53, and by 21% at 1.55.
    TANGENT(id="tangent-pade", statement="tangent <= x / (1 - 0.4 * x^2)"),
    # The mean is 1 / (1 - rho^2), so the ratio grows like (1 - rho)^(-1/2).
    POWER(id="unit-root-half", statement="power <= C / sqrt(1 - rho)"),
    # The ratio grows like sqrt(n). Both sides overflow past n = 511.
    CENTRAL(id="central-binomial-linear", statement="central <= C * 4^n / n"),
    # The golden ratio is 1.618, so the ratio grows like 1.0113^n. It overflows past n = 1,474.
    Theorem(
        id="fibonacci", statement="fibonacci <= C * 1.6^n", measure=fibonacci, over={"n": (2, 1000)}
    ),
    # At k = 1 the median is log(2) = 0.693, which is 7.6% less.
    MEDIAN(id="gamma-median-quarter", statement="arrival >= k - 1 / 4"),
    # The normal quantile ignores the skew. At k = 4 the quantile is 7.75 and the bound 7.29.
    Theorem(
        id="gamma-normal-quantile",
        statement="arrival <= k + 1.645 * sqrt(k)",
        measure=arrival,
        over={"k": (4, 400)},
        quantile=0.95,
    ),
    # Three points reach 0.707 sd, and about 12% of such runs exceed 0.65 sd.
    CENTRES(id="mean-median-sharper", statement="gap <= 0.65 * sd"),
    # The mean nears 1.1 n^(1/4).
    Theorem(
        id="tables-polylog",
        statement="tables <= C up to log factors",
        measure=tables,
        over={"n": (4, 10**8)},
    ),
    # Rare runs dominate: the mean is exactly 1, so the ratio grows like sqrt(n).
    Theorem(
        id="critical-decay",
        statement="generation <= C / sqrt(n)",
        measure=generation,
        over={"n": (1, 512)},
    ),
    # Rare runs dominate: the mean grows like log2(bank).
    Theorem(
        id="petersburg-flat", statement="payout <= C", measure=payout, over={"bank": (2, 4096)}
    ),
]
