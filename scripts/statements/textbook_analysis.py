"""Textbook statements of analysis, of known truth, kept aside to measure the checker's errors."""

import math

import numpy as np
from scipy.special import exp1, j0, jv, lambertw, logsumexp, rel_entr, xlogy

from greedybounds import Box, Sphere, Theorem

Array = np.ndarray
Rng = np.random.Generator


def trapezoid_error(n: int, b: float) -> float:
    """Of the trapezoid rule with n panels, for exp on [0, b]."""
    x = np.linspace(0, b, n + 1)
    return float(np.trapezoid(np.exp(x), x) - math.expm1(b))


def singular_error(n: int) -> float:
    """Of the trapezoid rule with n panels, for x log x on [0, 1]."""
    x = np.linspace(0, 1, n + 1)
    return float(np.trapezoid(xlogy(x, x), x) + 0.25)


def lebesgue(n: int) -> float:
    """The Lebesgue constant of interpolation at n Chebyshev nodes."""
    return float(np.mean(1 / np.tan((2 * np.arange(n) + 1) * np.pi / (4 * n))))


def sines(n: int, x: float) -> float:
    k = np.arange(1, n + 1)
    return float((np.sin(k * x) / k).sum())


def cosines(n: int, x: float) -> float:
    k = np.arange(1, n + 1)
    return float(abs((np.cos(k * x) / k).sum()))


def product(a: float, b: float) -> float:
    return a * b


def averages(x: Array) -> float:
    """The sum of the squares of the running means."""
    return float(np.square(x.cumsum() / np.arange(1, len(x) + 1)).sum())


def soft_maximum(x: Array, beta: float) -> dict[str, float]:
    return {"soft": float(logsumexp(beta * x) / beta), "hard": float(x.max())}


def heron_steps(a: float, eps: float) -> float:
    """Newton's steps from a to sqrt(a), until the relative error is at most eps."""
    error, steps = math.sqrt(a) - 1, 0
    while error > eps:
        error, steps = error**2 / (2 * (1 + error)), steps + 1
    return steps


def euler_error(n: int, T: float) -> float:
    """Of n steps of Euler's method for y' = y on [0, T]."""
    return -math.exp(T) * math.expm1(n * math.log1p(T / n) - T)


def bessel_zero(x: float) -> float:
    return float(abs(j0(x)))


def bessel(n: int, x: float) -> float:
    return float(abs(jv(n, x)))


def integral(x: float) -> float:
    """The exponential integral E1."""
    return float(exp1(x))


def lambert(x: float) -> float:
    return float(lambertw(x).real)


def stratified_error(n: int, rng: Rng) -> float:
    """Of the integral of x^2 on [0, 1], from one uniform point in each of n equal cells."""
    return float(abs(np.mean(((np.arange(n) + rng.random(n)) / n) ** 2) - 1 / 3))


def compound(x: float, r: float) -> float:
    return (1 + x) ** r


def polynomial(coefficients: Array) -> dict[str, float]:
    """The slope at 1 and the height on [-1, 1] of a series of Chebyshev polynomials."""
    degrees = np.arange(len(coefficients))
    heights = np.fft.rfft(coefficients, 32 * len(coefficients)).real
    slope = coefficients @ degrees**2
    return {"slope": float(abs(slope)), "height": float(np.abs(heights).max())}


def lengths(x: Array, y: Array, p: float) -> dict[str, float]:
    joint, first, second = (np.abs([x + y, x, y]) ** p).sum(axis=1) ** (1 / p)
    return {"joint": joint, "first": first, "second": second}


def exponential(x: float) -> float:
    return math.exp(x)


def squared_error(t: int, gain: float, rng: Rng) -> float:
    """After t Robbins-Monro steps of size gain / (k + 1), from 1, with unit normal noise."""
    steps = gain / np.arange(t + 1, 1, -1)
    kept = np.cumprod(np.r_[1, 1 - steps])
    return float(rng.normal(kept[-1], np.linalg.norm(steps * kept[:-1])) ** 2)


def lattice_error(r: int) -> float:
    """The lattice points in a disc of radius r, less its area, in absolute value."""
    heights = np.floor(np.sqrt(r * r - np.arange(r) ** 2))
    return float(abs(1 + 4 * heights.sum() - math.pi * r * r))


def divergence(q: float, gap: float) -> float:
    """The relative entropy of a coin of bias q + gap from one of bias q."""
    return float(rel_entr(q + gap, q) + rel_entr(1 - q - gap, 1 - q))


TRUE = [
    # The error is b^3 f''(x) / (12 n^2) at some x in [0, b].
    Theorem(
        id="trapezoid-rule",
        statement="error <= b^3 * exp(b) / (12 * n^2)",
        measure=trapezoid_error,
        over={"n": (1, 1000), "b": (0.1, 4.0)},
    ),
    # Rivlin's bound. The constant term falls from 1 to 0.9625.
    Theorem(
        id="chebyshev-nodes",
        statement="lebesgue <= 2 / pi * log(n) + 1",
        measure=lebesgue,
        over={"n": (2, 4096)},
    ),
    # The partial sums of the sawtooth's series lie between 0 and Si(pi) = 1.852.
    Theorem(
        id="sawtooth-bounded",
        statement="sines <= C",
        measure=sines,
        over={"n": (1, 2000), "x": (0.001, 3.0)},
    ),
    # Young's inequality, with equality where a^p = b^q.
    Theorem(
        id="young",
        statement="product <= a^p / p + b^q / q",
        measure=product,
        over={"a": (0.1, 10.0), "b": (0.1, 10.0), "p": (1.2, 6.0)},
        derived={"q": "p / (p - 1)"},
    ),
    # Hardy's inequality. The worst ratio climbs slowly to 4.
    Theorem(
        id="hardy",
        statement="averages <= C",
        measure=averages,
        over={"n": (2, 128)},
        forall={"x": Sphere(("n",))},
    ),
    # Each of the n terms is at most the largest. Equal entries give equality.
    Theorem(
        id="log-sum-exp",
        statement="soft <= hard + log(n) / beta",
        measure=soft_maximum,
        over={"n": (2, 32), "beta": (0.1, 20.0)},
        forall={"x": Box(("n",), -1.0, 1.0)},
    ),
    # The error is at least halved in each step, and is squared once it is under 1.
    Theorem(
        id="heron",
        statement="steps <= C * (log(a) + log(log(1 / eps)))",
        measure=heron_steps,
        over={"a": (2.0, 1e6), "eps": (1e-12, 0.01)},
    ),
    # n log(1 + T / n) >= T - T^2 / (2 n), and 1 - exp(-u) <= u.
    Theorem(
        id="euler-method",
        statement="error <= T^2 * exp(T) / (2 * n)",
        measure=euler_error,
        over={"n": (1, 10000), "T": (0.1, 5.0)},
    ),
    # x (J0^2 + Y0^2) rises to 2 / pi, so the peaks near the envelope from below.
    Theorem(
        id="bessel-envelope",
        statement="size <= sqrt(2 / (pi * x))",
        measure=bessel_zero,
        over={"x": (0.1, 1000.0)},
    ),
    # exp(x) E1(x) lies between log(1 + 2 / x) / 2 and log(1 + 1 / x) for every x > 0.
    Theorem(
        id="exponential-integral",
        statement="integral ~ C * exp(-x) * log(1 + 1 / x)",
        measure=integral,
        over={"x": (0.0001, 10.0)},
    ),
    # The ratio nears 1 at both ends, and never falls below 0.7.
    Theorem(
        id="lambert",
        statement="lambert ~ C * log(1 + x)",
        measure=lambert,
        over={"x": (0.01, 1e6)},
    ),
    # The variance nears 1 / (9 n^3), and the error is nearly normal.
    Theorem(
        id="stratified-sampling",
        statement="error <= C / n^1.5",
        measure=stratified_error,
        over={"n": (2, 2048)},
    ),
    # Its second derivative in the first bias p is 1 / (p (1 - p)), at least 1 / (q + gap).
    Theorem(
        id="coin-divergence",
        statement="divergence >= gap^2 / (2 * (q + gap))",
        measure=divergence,
        over={"q": (0.001, 0.4), "gap": (0.001, 0.4)},
    ),
]

FALSE = [
    # The second derivative is unbounded, and the error nears log(n) / (12 n^2).
    Theorem(
        id="trapezoid-singular",
        statement="error <= C / n^2",
        measure=singular_error,
        over={"n": (2, 2048)},
    ),
    # Unlike the sines, the sum nears log(min(n, 1 / x)).
    Theorem(
        id="cosines-bounded",
        statement="cosines <= C",
        measure=cosines,
        over={"n": (1, 2000), "x": (0.001, 3.0)},
    ),
    # Gibbs' overshoot at x = pi / (n + 1) nears 1.852.
    Theorem(
        id="gibbs-overshoot",
        statement="sines <= 1.8",
        measure=sines,
        over={"n": (1, 500), "x": (0.001, 3.0)},
    ),
    # Bernoulli's inequality needs r >= 1. At r = 0.8 and x = 2 the sides are 2.41 and 2.6.
    Theorem(
        id="bernoulli-inequality",
        statement="compound >= 1 + r * x",
        measure=compound,
        over={"x": (0.01, 2.0), "r": (0.8, 20.0)},
    ),
    # That is Bernstein's rate, for the circle. The last Chebyshev polynomial has slope (n - 1)^2.
    Theorem(
        id="markov-brothers",
        statement="slope <= C * n * height",
        measure=polynomial,
        over={"n": (3, 32)},
        forall={"coefficients": Sphere(("n",))},
    ),
    # Minkowski's inequality needs p >= 1. At p = 0.8 two basis vectors give 2.38 against 2.
    Theorem(
        id="minkowski-below-one",
        statement="joint <= first + second",
        measure=lengths,
        over={"n": (2, 8), "p": (0.8, 6.0)},
        forall={"x": Box(("n",), -1.0, 1.0), "y": Box(("n",), -1.0, 1.0)},
    ),
    # It holds only up to x = 1.79. At x = 2 the sides are 7.39 and 7.
    Theorem(
        id="exponential-quadratic",
        statement="exponential <= 1 + x + x^2",
        measure=exponential,
        over={"x": (0.01, 2.0)},
    ),
    # Convergence is quadratic only near the root, which takes log2(a) / 2 steps to reach.
    Theorem(
        id="heron-local",
        statement="steps <= C * log(log(1 / eps))",
        measure=heron_steps,
        over={"a": (2.0, 1e6), "eps": (1e-12, 0.01)},
    ),
    # The first peak, just past x = n, is 0.675 n^(-1/3), so the ratio grows like n^(1/6).
    Theorem(
        id="bessel-every-order",
        statement="size <= C / sqrt(x)",
        measure=bessel,
        over={"n": (1, 500), "x": (1.0, 1000.0)},
    ),
    # The rate needs a gain above 1 / 2. Below that the mean is of order t^(-2 gain).
    Theorem(
        id="robbins-monro",
        statement="error <= C / t",
        measure=squared_error,
        over={"t": (4, 4096), "gain": (0.35, 1.5)},
        limits={"gain": "none"},
    ),
    # The exponent 1 / 3 is for r^2. Hardy showed that the error is not o(sqrt(r)).
    Theorem(
        id="gauss-circle",
        statement="error <= C * r^(1/3)",
        measure=lattice_error,
        over={"r": (2, 20000)},
    ),
    # Pinsker's inequality has no converse. With gap = q the ratio is near 0.39 / q.
    Theorem(
        id="reverse-pinsker",
        statement="divergence <= C * gap^2",
        measure=divergence,
        over={"q": (0.001, 0.4), "gap": (0.001, 0.4)},
    ),
]
