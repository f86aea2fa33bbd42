"""Textbook statements about matrices, of known truth, kept aside to measure error rates."""

import math

import numpy as np
from scipy.linalg import hilbert, toeplitz

from greedybounds import Box, PositiveDefinite, Theorem

Array = np.ndarray
Rng = np.random.Generator

ENTRIES = {
    "normal": lambda shape, rng: rng.standard_normal(shape),
    "signs": lambda shape, rng: rng.choice([-1.0, 1.0], shape),
    "exponential": lambda shape, rng: rng.standard_exponential(shape) - 1,
}
SPECTRA = {
    "flat": np.ones(40),
    "harmonic": 1 / np.arange(1, 41),
    "geometric": 0.7 ** np.arange(40),
}


def symmetric(A: Array) -> Array:
    """The symmetric matrix that has A's upper triangle."""
    return np.triu(A) + np.triu(A, 1).T


def norm(A: Array) -> float:
    return float(np.linalg.norm(A, 2))


def spectral_radius(A: Array) -> float:
    return float(np.abs(np.linalg.eigvals(A)).max())


def perturbed(A: Array, E: Array) -> dict[str, float]:
    before, after = np.linalg.eigvalsh([symmetric(A), symmetric(A + E)])
    return {"shift": np.abs(after - before).max(), "size": norm(symmetric(E))}


def volume(A: Array) -> float:
    return float(abs(np.linalg.det(A)))


def wigner(n: int, law: str, rng: Rng) -> float:
    return float(np.abs(np.linalg.eigvalsh(symmetric(ENTRIES[law]((n, n), rng)))).max())


def inverse_trace(n: int, p: int, rng: Rng) -> float:
    X = rng.standard_normal((n, p))
    return float(np.trace(np.linalg.inv(X.T @ X)))


def hutchinson(n: int, m: int, rng: Rng) -> dict[str, float]:
    """The squared error of a trace estimated with m vectors of signs."""
    A, probes = symmetric(rng.standard_normal((n, n))), ENTRIES["signs"]((n, m), rng)
    estimate = (probes * (A @ probes)).sum() / m
    return {"error": (estimate - np.trace(A)) ** 2, "mass": (A**2).sum()}


def range_finder(k: int, p: int, spectrum: str, rng: Rng) -> dict[str, float]:
    """The Frobenius error of a sketch of k + p columns, and that of the best rank k."""
    values = SPECTRA[spectrum]
    A = np.diag(values)
    Q = np.linalg.qr(A @ rng.standard_normal((len(values), k + p))).Q
    return {"error": np.linalg.norm(A - Q @ (Q.T @ A)), "best": np.linalg.norm(values[k:])}


def laplacian_condition(n: int) -> float:
    """The condition number of the n x n matrix of second differences."""
    return 1 / math.tan(math.pi / (2 * (n + 1))) ** 2


def conjugate_gradients(kappa: float, steps: int, rng: Rng) -> float:
    """The share of the error's energy norm that is left, with 50 eigenvalues from 1 to kappa."""
    values, error = np.linspace(1, kappa, 50), rng.standard_normal(50)
    start = values @ error**2
    residual = direction = values * error
    for _ in range(steps):
        before = residual @ residual
        error = error - before / (values @ direction**2) * direction
        residual = values * error
        direction = residual + residual @ residual / before * direction
    return math.sqrt(values @ error**2 / start)


def coordinate(n: int, rng: Rng) -> float:
    """The largest coordinate of a uniform unit vector."""
    x = rng.standard_normal(n)
    return float(np.abs(x).max() / np.linalg.norm(x))


def determinants(A: Array, B: Array) -> dict[str, float]:
    joint, first, second = np.linalg.det([A + B, A, B])
    return {"joint": joint, "first": first, "second": second}


def condition(n: int, rng: Rng) -> float:
    return float(np.linalg.cond(rng.standard_normal((n, n))))


def kaczmarz(d: int, steps: int, rng: Rng) -> float:
    """The share of the squared error left after projections on uniformly random hyperplanes."""
    return float(rng.beta((d - 1) / 2, 0.5, steps).prod())


def hilbert_norm(n: int) -> float:
    return float(np.linalg.eigvalsh(hilbert(n))[-1])


def truncation(n: int) -> dict[str, float]:
    """The norms of the matrix 1 / (i - j), and of its lower triangle."""
    column = np.r_[0, 1 / np.arange(1, n)]
    A = toeplitz(column, -column)
    return {"triangle": norm(np.tril(A)), "whole": norm(A)}


def circulant(n: int, rng: Rng) -> float:
    """The norm of a circulant matrix with a normal first row."""
    return float(np.abs(np.fft.rfft(rng.standard_normal(n))).max())


def jordan_shift(n: int, eps: float) -> float:
    """How far the eigenvalues of a nilpotent Jordan block move if eps is put in its corner."""
    return spectral_radius(np.eye(n, k=1) + eps * np.eye(n, k=1 - n))


def radii(A: Array, B: Array) -> dict[str, float]:
    return {
        "joint": spectral_radius(A @ B),
        "first": spectral_radius(A),
        "second": spectral_radius(B),
    }


def graph_noise(n: int, p: float, rng: Rng) -> float:
    """The norm of a random graph's adjacency matrix, less its mean."""
    upper = np.triu((rng.random((n, n)) < p) - p, 1)
    return float(np.abs(np.linalg.eigvalsh(upper + upper.T)).max())


def ginibre(n: int, rng: Rng) -> float:
    return spectral_radius(rng.standard_normal((n, n)))


def power_method(d: int, steps: int, gap: float, rng: Rng) -> float:
    """The Rayleigh quotient's error from a random start, with eigenvalues 1 and else 1 - gap."""
    top, rest = rng.chisquare(1), rng.chisquare(d - 1) * (1 - gap) ** (2 * steps)
    return gap * rest / (top + rest)


def moduli(A: Array, B: Array) -> dict[str, float]:
    """The distance between two symmetric matrices, and that between their absolute values."""
    pair = np.array([symmetric(A), symmetric(B)])
    values, vectors = np.linalg.eigh(pair)
    first, second = (vectors * np.abs(values)[:, None]) @ vectors.transpose(0, 2, 1)
    return {"after": norm(first - second), "before": norm(pair[0] - pair[1])}


def spike_error(n: int, d: int, snr: float, rng: Rng) -> float:
    """The squared sine between the first principal component and a spike of that strength."""
    # This is Bartlett's factor of the Wishart matrix of n samples.
    factor = np.tril(rng.standard_normal((d, d)), -1)
    factor += np.diag(np.sqrt(rng.chisquare(n - np.arange(d))))
    factor[0] *= math.sqrt(1 + snr)
    return float(np.square(np.linalg.eigh(factor @ factor.T).eigenvectors[1:, -1]).sum())


def least_singular(n: int, rng: Rng) -> float:
    return float(np.linalg.svdvals(rng.standard_normal((n, n)))[-1])


def nuclear(n: int, rng: Rng) -> float:
    return float(np.linalg.svdvals(rng.standard_normal((n, n))).sum())


def transient(steps: int, gap: float) -> float:
    """The norm of a power of the 2 x 2 Jordan block with eigenvalue 1 - gap."""
    return norm(np.linalg.matrix_power(np.array([[1 - gap, 1], [0, 1 - gap]]), steps))


SQUARE = Box(("n", "n"), -1.0, 1.0)
POSITIVE = Box(("n", "n"), 0.1, 1.0)
DEFINITE = PositiveDefinite("n", 0.1, 10.0)

TRUE = [
    # Weyl's inequality.
    Theorem(
        id="weyl",
        statement="shift <= size",
        measure=perturbed,
        over={"n": (2, 6)},
        forall={"A": SQUARE, "E": SQUARE},
    ),
    # Hadamard's inequality, with equality at n = 2, 4 and 8.
    Theorem(
        id="hadamard",
        statement="volume <= n^(n / 2)",
        measure=volume,
        over={"n": (2, 8)},
        forall={"A": SQUARE},
    ),
    # Each law has mean 0, variance 1 and a fourth moment, so the norm nears 2 sqrt(n).
    Theorem(
        id="wigner-norm",
        statement="norm ~ C * sqrt(n)",
        measure=wigner,
        over={"n": (2, 48), "law": list(ENTRIES)},
    ),
    # This is exactly the mean of the inverse Wishart law.
    Theorem(
        id="inverse-wishart",
        statement="trace ~ p / (n - p - 1)",
        measure=inverse_trace,
        over={"n": (12, 128), "p": (1, 24)},
        given="n >= p + 10",
    ),
    # The variance is 2 / m times the mass off the diagonal.
    Theorem(
        id="hutchinson",
        statement="error <= 2 * mass / m",
        measure=hutchinson,
        over={"n": (2, 32), "m": (1, 64)},
    ),
    # Halko, Martinsson and Tropp's bound on the mean.
    Theorem(
        id="range-finder",
        statement="error <= sqrt(1 + k / (p - 1)) * best",
        measure=range_finder,
        over={"k": (2, 12), "p": (2, 10), "spectrum": list(SPECTRA)},
    ),
    # It nears 4 (n + 1)^2 / pi^2.
    Theorem(
        id="laplacian-condition",
        statement="condition ~ C * n^2",
        measure=laplacian_condition,
        over={"n": (2, 1000)},
    ),
    # The Chebyshev bound holds from every start.
    Theorem(
        id="conjugate-gradients",
        statement="error <= 2 * ((sqrt(kappa) - 1) / (sqrt(kappa) + 1))^steps",
        measure=conjugate_gradients,
        over={"kappa": (4.0, 10000.0), "steps": (1, 12)},
        every_run=True,
    ),
    # The mean nears sqrt(2 log(n) / n).
    Theorem(
        id="delocalisation",
        statement="coordinate ~ C * sqrt(log(n) / n)",
        measure=coordinate,
        over={"n": (2, 4096)},
    ),
    # Minkowski's inequality for determinants, with equality for proportional matrices.
    Theorem(
        id="minkowski-determinant",
        statement="joint^(1 / n) >= first^(1 / n) + second^(1 / n)",
        measure=determinants,
        over={"n": (2, 5)},
        forall={"A": DEFINITE, "B": DEFINITE},
    ),
    # Edelman: the law of the condition number over n converges, though it has no mean.
    Theorem(
        id="condition-median",
        statement="condition <= C * n",
        measure=condition,
        over={"n": (2, 48)},
        quantile=0.5,
    ),
    # The mean is exactly (1 - 1 / d)^steps.
    Theorem(
        id="kaczmarz",
        statement="error <= exp(-steps / d)",
        measure=kaczmarz,
        over={"d": (4, 200), "steps": (1, 600)},
        given="steps <= 3 * d",
    ),
    # Hilbert's inequality: the norm climbs slowly to pi.
    Theorem(id="hilbert-norm", statement="norm <= C", measure=hilbert_norm, over={"n": (1, 64)}),
]

FALSE = [
    # The whole has a norm under pi, and the triangle's grows like log(n).
    Theorem(
        id="triangular-truncation",
        statement="triangle <= C * whole",
        measure=truncation,
        over={"n": (4, 64)},
    ),
    # The eigenvalues are independent normals, so the mean nears sqrt(n log(n)).
    Theorem(
        id="circulant-norm",
        statement="norm <= C * sqrt(n)",
        measure=circulant,
        over={"n": (4, 8192)},
    ),
    # The shift is eps^(1 / n), so the square root is right only for n = 2.
    Theorem(
        id="jordan-perturbation",
        statement="shift <= C * sqrt(eps)",
        measure=jordan_shift,
        over={"n": [2, 3], "eps": (1e-6, 0.1)},
    ),
    # It needs normal or commuting matrices. [[0.1, 1], [0.1, 0.1]] and its transpose give 5.9.
    Theorem(
        id="radius-of-a-product",
        statement="joint <= first * second",
        measure=radii,
        over={"n": (2, 5)},
        forall={"A": POSITIVE, "B": POSITIVE},
    ),
    # It needs n p >= log(n). One edge gives a norm near 1, so at p = 2 / n^2 the ratio grows
    # like sqrt(n).
    Theorem(
        id="sparse-graph-norm",
        statement="noise <= C * sqrt(n * p)",
        measure=graph_noise,
        over={"n": (8, 64), "p": (0.001, 0.5)},
    ),
    # The circular law gives only the limit. At n = 32 the mean is 6% more.
    Theorem(
        id="circular-law-edge", statement="radius <= sqrt(n)", measure=ginibre, over={"n": (2, 32)}
    ),
    # A log is lost. At gap = log(d) / (2 steps) the error is of the order of the gap.
    Theorem(
        id="power-method",
        statement="error <= C / steps",
        measure=power_method,
        over={"d": (2, 100000), "steps": (4, 1000), "gap": (0.001, 0.5)},
    ),
    # It holds in the Frobenius norm, but not in this one, even for n = 2.
    Theorem(
        id="matrix-absolute-value",
        statement="after <= before",
        measure=moduli,
        over={"n": (2, 4)},
        forall={"A": SQUARE, "B": SQUARE},
    ),
    # The mean nears (d - 1) (1 + snr) / (n snr^2), so the ratio grows like 1 / snr.
    Theorem(
        id="weak-spike",
        statement="error <= C * d / (n * snr)",
        measure=spike_error,
        over={"n": (100, 10**6), "d": (2, 16), "snr": (0.02, 5.0)},
        given="n >= d",
    ),
    # That is the chance for complex entries. For real ones it is near eps.
    Theorem(
        id="small-ball-real",
        statement="least >= eps / sqrt(n)",
        measure=least_singular,
        over={"n": (2, 24), "eps": (0.2, 0.7)},
        probability="1 - eps^2",
    ),
    # By the quarter-circle law the constant is 8 / (3 pi) = 0.849, and the mean rises to it.
    Theorem(
        id="nuclear-norm",
        statement="nuclear <= 0.81 * n^1.5",
        measure=nuclear,
        over={"n": (2, 48)},
    ),
    # Every such matrix is stable, but after 1 / gap steps the norm is near 1 / (e gap).
    Theorem(
        id="transient-growth",
        statement="norm <= C",
        measure=transient,
        over={"steps": (1, 1000), "gap": (0.005, 0.5)},
    ),
]
