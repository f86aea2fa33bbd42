"""True inequalities, written in the way that loses most digits. They played no part in tuning."""

import math

import numpy as np
from scipy import special

from greedybounds import Ball, Box, PositiveDefinite, Simplex, Theorem

SMALL = {"over": {"x": (1e-9, 0.5)}}
LARGE = {"over": {"x": (1.0, 1e9)}}
MANY = {"over": {"n": (1, 10**9)}}


def naive_variance(x):
    shifted = x + 1e8
    return (shifted**2).mean() - shifted.mean() ** 2


def bisected(k):
    low, high = 0.0, 2.0
    for _ in range(k):
        middle = (low + high) / 2
        low, high = (middle, high) if middle**3 < 2 else (low, middle)
    return abs(low - 2 ** (1 / 3))


def divergence(p, q):
    p, q = (p + 1e-3) / (p + 1e-3).sum(), (q + 1e-3) / (q + 1e-3).sum()
    return {"kl": (p * np.log(p / q)).sum(), "tv": abs(p - q).sum() / 2}


WRITTEN = {
    "sine": ("y <= 1/6", lambda x: (x - math.sin(x)) / x**3, SMALL),
    "tangent": ("y >= 1/3", lambda x: (math.tan(x) - x) / x**3, SMALL),
    "exponential": ("y >= 1/2", lambda x: (math.exp(x) - 1 - x) / x**2, SMALL),
    "logarithm": ("y <= 1/2", lambda x: (x - math.log(1 + x)) / x**2, SMALL),
    "cosh": ("y >= 1/2", lambda x: (np.cosh(x) - 1) / x**2, SMALL),
    "log-cosh": ("y <= 1/2", lambda x: np.log(np.cosh(x)) / x**2, SMALL),
    "arctangent": ("y <= 1/3", lambda x: (x - np.arctan(x)) / x**3, SMALL),
    "root": ("y <= 1/2", lambda x: (math.sqrt(1 + x) - 1) / x, SMALL),
    "bennett": ("y <= 1/2", lambda x: ((1 + x) * math.log(1 + x) - x) / x**2, SMALL),
    "tanh": ("y <= 1/3", lambda x: (x - math.tanh(x)) / x**3, SMALL),
    "erf": ("y <= 2 / sqrt(pi)", lambda x: (1 - special.erfc(x)) / x, SMALL),
    "entropy": (
        "y >= 2",
        lambda x: (math.log(2) - special.entr(0.5 + x) - special.entr(0.5 - x)) / x**2,
        {"over": {"x": (1e-9, 0.4)}},
    ),
    "hypotenuse": ("y <= 1 / (2 * x)", lambda x: math.sqrt(x * x + 1) - x, LARGE),
    "root-step": ("y >= 1 / (2 * sqrt(x + 1))", lambda x: (x + 1) ** 0.5 - x**0.5, LARGE),
    "log-step": ("y <= 1 / x", lambda x: math.log(x + 1) - math.log(x), LARGE),
    "quadratic": ("y >= 1 / (x + 2)", lambda x: (x + 2 - math.sqrt((x + 2) ** 2 - 4)) / 2, LARGE),
    "e-from-above": ("y >= e", lambda n: (1 + 1 / n) ** (n + 1), MANY),
    "root-of-two": ("y >= log(2)", lambda n: n * (2 ** (1 / n) - 1), MANY),
    "polygon": ("y <= pi", lambda n: n * math.sqrt(2 - 2 * math.cos(math.pi / n)), MANY),
    "stirling": (
        "y <= 1 / (12 * n)",
        lambda n: math.lgamma(n + 1) - (n * math.log(n) - n + math.log(2 * math.pi * n) / 2),
        MANY,
    ),
    "union": ("y <= n / 10^12", lambda n: 1 - (1 - 1e-12) ** n, MANY),
    "mills": (
        "y >= x / (1 + x^2) * exp(-x^2 / 2) / sqrt(2 * pi)",
        lambda x: 1 - special.ndtr(x),
        {"over": {"x": (0.1, 12.0)}},
    ),
    "powers": ("y >= 2^n", lambda n: (np.arange(n + 1) ** n).sum() + 1, {"over": {"n": (1, 40)}}),
    "difference": (
        "y <= C * h",
        lambda h: abs((math.sin(1 + h) - math.sin(1)) / h - math.cos(1)),
        {"over": {"h": (1e-10, 0.1)}},
    ),
    "bisection": ("y <= 2 / 2^k", bisected, {"over": {"k": (1, 100)}}),
    "variance": ("y >= 0", naive_variance, {"forall": {"x": Box(5, 0, 1)}}),
    "pinsker": ("kl >= 2 * tv^2", divergence, {"forall": {"p": Simplex(3), "q": Simplex(3)}}),
    "cauchy-schwarz": (
        "y >= 0",
        lambda u, v: 1e12 * ((u @ u) * (v @ v) - (u @ v) ** 2),
        {"forall": {"u": Ball(3), "v": Ball(3)}},
    ),
    "gram": (
        "y >= 0",
        lambda A: np.linalg.det(A @ A.T) * 1e15,
        {"forall": {"A": Box((3, 2), -1, 1)}},
    ),
    "hadamard": (
        "y <= 1",
        lambda A: np.linalg.det(A) / np.diag(A).prod(),
        {"forall": {"A": PositiveDefinite(3, 1e-9, 1.0)}},
    ),
}
TRUE = [
    Theorem(id=name, statement=statement, measure=measure, **fields)
    for name, (statement, measure, fields) in WRITTEN.items()
]
FALSE = []
