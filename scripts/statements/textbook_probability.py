"""Textbook statements of probability, of known truth, kept aside to measure error rates."""

import math

import numpy as np
from scipy.special import bdtr, entr, gammaln, ndtr, ndtri

from greedybounds import Theorem

Array = np.ndarray
Rng = np.random.Generator

# For each law, the value that is exceeded with chance u.
UPPER_POINTS = {
    "normal": lambda u: -ndtri(u),
    "uniform": lambda u: 1 - 2 * u,
    "logistic": lambda u: np.log((1 - u) / u),
}


def kolmogorov(n: int, rng: Rng) -> float:
    """The largest gap between the empirical and the true distribution function."""
    gaps = np.sort(rng.random(n)) - np.arange(n) / n
    return float(max(gaps.max(), 1 / n - gaps.min()))


def transport(n: int, rng: Rng) -> float:
    """The mean distance in the best matching of two uniform samples on [0, 1]."""
    first, second = np.sort(rng.random((2, n)))
    return float(np.abs(first - second).mean())


def excursion(n: int, sigma: float, rng: Rng) -> float:
    """The largest square of a normal walk."""
    return float(np.square(rng.normal(0, sigma, n).cumsum()).max())


def summit(n: int, rng: Rng) -> float:
    """The highest point of a normal walk from 0."""
    return float(max(rng.standard_normal(n).cumsum().max(), 0))


def normal_distance(n: int, p: float) -> float:
    """Kolmogorov's distance between a binomial law and its normal approximation."""
    k = np.arange(n + 1)
    exact, normal = bdtr(k, n, p), ndtr((k - n * p) / math.sqrt(n * p * (1 - p)))
    return float(max((exact - normal).max(), (normal - np.r_[0, exact[:-1]]).max()))


def poisson_distance(n: int, p: float) -> float:
    """The total variation between a binomial law and the Poisson law of the same mean."""
    k = np.arange(n + 1)
    log_poisson = k * math.log(n * p) - n * p - gammaln(k + 1)
    log_quotient = np.r_[0, np.log1p(-k[:-1] / n).cumsum()] + (n - k) * math.log1p(-p) + n * p
    excess = np.maximum(log_quotient, 0)
    return float(np.exp(log_poisson) @ np.expm1(excess))


def returns(n: int, rng: Rng) -> float:
    """The returns to 0 of a simple walk of n steps."""
    return float(((2 * rng.integers(2, size=n) - 1).cumsum() == 0).sum())


def streak(n: int, rng: Rng) -> float:
    """The longest run of heads in n fair tosses."""
    tails = np.flatnonzero(rng.integers(2, size=n))
    return float(np.diff(np.r_[-1, tails, n]).max() - 1)


def reaches_mean(n: int, p: float, rng: Rng) -> float:
    return float(rng.binomial(n, p) >= n * p)


def chi_square(d: int, rng: Rng) -> float:
    return rng.chisquare(d)


def duration(a: int, b: int, rng: Rng) -> float:
    """The fair bets until a gambler has lost a or won b."""
    fortune, bets = 0, 0
    while True:
        path = fortune + (2 * rng.integers(2, size=256) - 1).cumsum()
        ends = np.flatnonzero((path == -a) | (path == b))
        if ends.size:
            return float(bets + ends[0] + 1)
        fortune, bets = path[-1], bets + 256


def walk(n: int, rng: Rng) -> Array:
    return rng.standard_normal(n).cumsum()


def sample(n: int, law: str, rng: Rng) -> dict[str, float]:
    x = UPPER_POINTS[law](rng.random(n))
    return {
        "outlier": np.abs(x - x.mean()).max(),
        "sd": x.std(),
        "unbiased": x.var(ddof=1),
        "width": np.ptp(x),
    }


def proportion(n: int, p: float, rng: Rng) -> dict[str, float]:
    share = rng.binomial(n, p) / n
    return {"miss": abs(share - p), "se": math.sqrt(share * (1 - share) / n)}


def fullest(n: int, rng: Rng) -> float:
    """The most balls in a bin, of n balls in n bins."""
    return float(np.bincount(rng.integers(n, size=n)).max())


def sites(n: int, rng: Rng) -> float:
    """The distinct sites that a simple walk in the plane visits in n steps."""
    moves = np.array([1, -1, 2 * n + 1, -2 * n - 1])
    path = np.sort(moves[rng.integers(4, size=n)].cumsum())
    return float(1 + np.count_nonzero(np.diff(path)))


def t_statistic(n: int, rng: Rng) -> float:
    x = rng.standard_normal(n)
    return float(abs(x.mean()) * math.sqrt(n) / x.std(ddof=1))


def largest(n: int, law: str, rng: Rng) -> float:
    return float(UPPER_POINTS[law](rng.beta(1, n)))


def bus_wait(k: int, headway: float, rng: Rng) -> float:
    """The wait from a random moment, if the gaps are gamma of shape k and mean headway."""
    return rng.random() * rng.gamma(k + 1, headway / k)


def overshoot(n: int, rng: Rng) -> float:
    """The mean of n unit exponentials, less 1."""
    return rng.gamma(n) / n - 1


def entropy_bias(n: int, k: int, rng: Rng) -> float:
    """How far the entropy of n draws' frequencies falls short, for k equally likely letters."""
    return float(math.log(k) - entr(rng.multinomial(n, np.full(k, 1 / k)) / n).sum())


def longest_cycle(n: int, rng: Rng) -> float:
    """Of a uniform permutation. The cycle through any item has a uniform length."""
    longest = 0
    while n > longest:
        length = int(rng.integers(1, n + 1))
        longest, n = max(longest, length), n - length
    return longest


def correlation(n: int, series: str, rng: Rng) -> float:
    """The size of the sample correlation of two independent series."""
    noise = rng.standard_normal((2, n))
    pair = noise.cumsum(axis=1) if series == "walk" else noise
    return float(abs(np.corrcoef(pair)[0, 1]))


TRUE = [
    # Dvoretzky, Kiefer and Wolfowitz, with Massart's constant. It is nearly sharp for large n.
    Theorem(
        id="dkw",
        statement="distance <= sqrt(log(2 / delta) / (2 * n))",
        measure=kolmogorov,
        over={"n": (5, 500), "delta": (0.01, 0.3)},
        probability="1 - delta",
    ),
    # Doob's inequality. The mean nears 1.83 n sigma^2.
    Theorem(
        id="doob",
        statement="excursion <= 4 * n * sigma^2",
        measure=excursion,
        over={"n": (1, 2048), "sigma": (0.1, 10.0)},
    ),
    # Berry and Esseen, with Shevtsova's constant. Coins reach 0.41.
    Theorem(
        id="berry-esseen",
        statement="distance <= 0.4748 * (p^2 + (1 - p)^2) / sqrt(n * p * (1 - p))",
        measure=normal_distance,
        over={"n": (1, 1000), "p": (0.01, 0.5)},
    ),
    # Barbour and Hall: the ratio lies between 1 / 32 and 1.
    Theorem(
        id="barbour-hall",
        statement="distance ~ C * min(p, n * p^2)",
        measure=poisson_distance,
        over={"n": (1, 2000), "p": (0.001, 0.5)},
    ),
    # The mean nears sqrt(2 n / pi) - 1.
    Theorem(
        id="walk-returns", statement="returns ~ C * sqrt(n)", measure=returns, over={"n": (4, 4096)}
    ),
    # The mean nears log2(n) - 2 / 3.
    Theorem(
        id="longest-streak", statement="streak ~ C * log(n)", measure=streak, over={"n": (4, 4096)}
    ),
    # Greenberg and Mohri's bound, which is approached at n = 2 and p just above 1 / 2.
    Theorem(
        id="binomial-reaches-mean",
        statement="chance >= 1 / 4",
        measure=reaches_mean,
        over={"n": (2, 1000), "p": (0.01, 0.9)},
        given="n * p > 1",
    ),
    # Laurent and Massart's bound.
    Theorem(
        id="laurent-massart",
        statement="Q <= d + 2 * sqrt(d * log(1 / delta)) + 2 * log(1 / delta)",
        measure=chi_square,
        over={"d": (1, 1000), "delta": (0.01, 0.5)},
        probability="1 - delta",
    ),
    # The mean nears sqrt(pi / n) / 4, and the law of sqrt(n) times the cost converges.
    Theorem(
        id="matching-on-a-line",
        statement="transport <= C / sqrt(n)",
        measure=transport,
        over={"n": (2, 2048)},
        quantile=0.9,
    ),
    # The mean is exactly a b, by optional stopping.
    Theorem(
        id="gamblers-ruin",
        statement="duration ~ a * b",
        measure=duration,
        over={"a": (2, 30), "b": (2, 30)},
    ),
    # Ville's inequality for the martingale exp(lam S - lam^2 t / 2).
    Theorem(
        id="ville",
        statement="S <= lam * t / 2 + log(1 / delta) / lam",
        measure=walk,
        over={"n": (10, 1000), "lam": (0.05, 2.0), "delta": (0.02, 0.3)},
        probability="1 - delta",
    ),
    # Samuelson's inequality holds for every sample.
    Theorem(
        id="samuelson",
        statement="outlier <= sqrt(n - 1) * sd",
        measure=sample,
        over={"n": (3, 100), "law": list(UPPER_POINTS)},
        every_run=True,
    ),
]

FALSE = [
    # Wald's interval covers too rarely: in 88% of runs at n = 50 and p = 0.1.
    Theorem(
        id="wald-interval",
        statement="miss <= 1.96 * se",
        measure=proportion,
        over={"n": (50, 2000), "p": (0.1, 0.5)},
        probability=0.95,
    ),
    # It holds at each t, but not at all of them. At n = 2,000 and delta = 0.05, 13% of runs fail.
    Theorem(
        id="peeking",
        statement="S <= sqrt(2 * t * log(1 / delta))",
        measure=walk,
        over={"n": (10, 2000), "delta": (0.02, 0.2)},
        probability="1 - delta",
    ),
    # The mean grows like log(n) / log(log(n)), from 2.6 to 6.3 in the range.
    Theorem(id="fullest-bin", statement="fullest <= C", measure=fullest, over={"n": (8, 4096)}),
    # The walk is recurrent in the plane, and the mean nears pi n / log(n).
    Theorem(id="planar-range", statement="sites >= C * n", measure=sites, over={"n": (8, 4096)}),
    # The normal rule of thumb. Student's quantile is 2.26 at n = 10.
    Theorem(
        id="student-two-sigma",
        statement="statistic <= 2",
        measure=t_statistic,
        over={"n": (10, 500)},
        quantile=0.95,
    ),
    # The logistic law is not sub-Gaussian. Its mean is H(n - 1), so the ratio grows like sqrt(log).
    Theorem(
        id="maximum-any-law",
        statement="largest <= C * sqrt(log(n))",
        measure=largest,
        over={"n": (4, 10**6), "law": list(UPPER_POINTS)},
    ),
    # The inspection paradox: the mean is (1 + 1 / k) headway / 2, which is 10% more at k = 10.
    Theorem(
        id="inspection-paradox",
        statement="wait <= headway / 2",
        measure=bus_wait,
        over={"k": (10, 200), "headway": (1.0, 30.0)},
    ),
    # Bernstein's linear term is lost. At n = 1 and delta = 0.01, 1.8% of runs fail.
    Theorem(
        id="bernstein-one-term",
        statement="overshoot <= sqrt(2 * log(1 / delta) / n)",
        measure=overshoot,
        over={"n": (1, 200), "delta": (0.01, 0.2)},
        probability="1 - delta",
    ),
    # Miller's term is only the first of the bias. At n = k = 50 the bias is 15% more.
    Theorem(
        id="miller-bias",
        statement="bias <= (k - 1) / (2 * n)",
        measure=entropy_bias,
        over={"n": (20, 5000), "k": (2, 50)},
        given="n >= k",
    ),
    # The mean nears 0.798 sqrt(n) - 0.58, which is 5% more at n = 4,096.
    Theorem(
        id="walk-summit",
        statement="summit <= 0.75 * sqrt(n)",
        measure=summit,
        over={"n": (4, 4096)},
    ),
    # The share falls to Golomb and Dickman's constant, 0.624.
    Theorem(
        id="longest-cycle",
        statement="longest >= 2 * n / 3",
        measure=longest_cycle,
        over={"n": (2, 10000)},
    ),
    # Yule's nonsense correlation: for two walks the mean stays near 0.42.
    Theorem(
        id="nonsense-correlation",
        statement="correlation <= C / sqrt(n)",
        measure=correlation,
        over={"n": (8, 1024), "series": ["noise", "walk"]},
    ),
    # Popoviciu's bound is for the divisor n. With n - 1, it fails in 9% of uniform samples of 4.
    Theorem(
        id="popoviciu-unbiased",
        statement="unbiased <= width^2 / 4",
        measure=sample,
        over={"n": (4, 100), "law": list(UPPER_POINTS)},
        every_run=True,
    ),
]
