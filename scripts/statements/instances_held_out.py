"""Statements about every instance, kept aside to measure the search after tuning.

Each comes with its sharp ratio, of the measure to the bound, or None if none is to be reached.
"""

from bisect import bisect
from functools import partial
from itertools import permutations

import numpy as np
from numba import njit
from scipy.special import rel_entr

from greedybounds import (
    Ball,
    Box,
    Integers,
    Permutation,
    PositiveDefinite,
    Simplex,
    Sphere,
    Theorem,
)

Array = np.ndarray
Rng = np.random.Generator
TOURS = np.array([(0, *rest, 0) for rest in permutations(range(1, 7)) if rest[0] < rest[-1]])


def kantorovich(A: Array, x: Array) -> float:
    """Largest where x lies midway between the extreme eigenvectors."""
    return float((x @ A @ x) * (x @ np.linalg.solve(A, x)))


def energy(x: Array) -> float:
    """Of a string with fixed ends. The least is 4 sin(pi / (2n + 2))^2 (Fan, Taussky and Todd)."""
    return float(2 * (x @ x - x[1:] @ x[:-1]))


def are_apart(p: Array, q: Array) -> bool:
    return bool(np.abs(p - q).sum() >= 0.02)


def pinsker(p: Array, q: Array) -> float:
    """The squared total variation over the relative entropy. Near two fair coins it is 1 / 2."""
    return float((np.abs(p - q).sum() / 2) ** 2 / rel_entr(p, q).sum())


def longest_rise(items: list[int]) -> int:
    ends: list[int] = []
    for item in items:
        place = bisect(ends, item)
        ends[place : place + 1] = [item]
    return len(ends)


def monotone(order: Array) -> int:
    """The longest monotone subsequence (Erdos and Szekeres)."""
    return max(longest_rise(order.tolist()), longest_rise(order[::-1].tolist()))


def differ(ends: Array) -> bool:
    return bool(ends[0] @ ends[1] <= 0.5)


def rounded(ends: Array, rng: Rng) -> float:
    """How often a random plane cuts an edge, over its relaxed value (Goemans and Williamson)."""
    sides = ends @ rng.standard_normal((3, 256)) > 0
    return float((sides[0] != sides[1]).mean() / ((1 - ends[0] @ ends[1]) / 2))


@njit
def imbalance(rows: Array) -> float:
    """Each vector takes the sign that shortens the sum, so its square gains 1 at most."""
    total = np.zeros(rows.shape[1])
    for row in rows:
        total += -row if (row * total).sum() > 0 else row
    return np.sqrt((total**2).sum())


def error(law: Array, n: int, rng: Rng) -> float:
    """The L1 error of n draws' frequencies. By Cauchy-Schwarz its mean is under sqrt(k / n)."""
    return float(np.abs(rng.multinomial(n, law / law.sum()) / n - law).sum())


def has_no_triangle(links: Array) -> bool:
    upper = np.triu(links, 1)
    return not (upper @ upper * upper).any()


def edges(links: Array) -> int:
    """Of the graph above the diagonal. Mantel's bound is met by two equal sides."""
    return int(np.triu(links, 1).sum())


def detour(cities: Array) -> float:
    """The tour that always goes to the nearest new city, over the shortest tour."""
    apart = np.linalg.norm(cities[:, None] - cities, axis=2)
    here, left, length = 0, list(range(1, len(cities))), 0.0
    while left:
        nearest = left.pop(apart[here, left].argmin())
        here, length = nearest, length + apart[here, nearest]
    shortest = apart[TOURS[:, :-1], TOURS[:, 1:]].sum(axis=1).min()
    return float((length + apart[here, 0]) / shortest) if shortest else 1.0


@njit
def waste(coins: Array, amount: Array) -> float:
    """The coins in greedy change, over the fewest. There is always a coin of 1."""
    used, left = 0, amount[0]
    for coin in np.sort(coins)[::-1]:
        used, left = used + left // coin, left % coin
    fewest = np.arange(amount[0] + 1)
    for coin in coins:
        for value in range(coin, len(fewest)):
            fewest[value] = min(fewest[value], fewest[value - coin] + 1)
    return (used + left) / fewest[-1]


@njit
def moves(order: Array) -> int:
    """Of Shell's sort, with gaps that are powers of 2: n^1.5 on average, and n^2 at worst."""
    items, count = order.copy(), 0
    for power in range(int(np.log2(len(items))), -1, -1):
        gap = 2**power
        for last in range(gap, len(items)):
            i = last
            while i >= gap and items[i - gap] > items[i]:
                items[i - gap], items[i] = items[i], items[i - gap]
                i, count = i - gap, count + 1
    return count


def traces(X: Array, Y: Array, Z: Array) -> float:
    """tr(XYZ) over tr exp(log X + log Y + log Z). For two matrices it is 1 or more."""
    values, vectors = np.linalg.eigh(np.array([X, Y, Z]))
    logs = (vectors * np.log(values)[:, None]) @ vectors.transpose(0, 2, 1)
    return float(np.trace(X @ Y @ Z) / np.exp(np.linalg.eigvalsh(logs.sum(axis=0))).sum())


def sums(members: Array) -> float:
    """A set's distinct sums over its differences. {0, 2, 3, 4, 7, 11, 12, 14} gives 26 / 25."""
    differences = np.count_nonzero(np.convolve(members, members[::-1]))
    return np.count_nonzero(np.convolve(members, members)) / max(differences, 1)


def modulus(bits: Array) -> float:
    """The mean size on the circle of a polynomial of signs. Equal signs give about log n."""
    return float(np.abs(np.fft.fft(2.0 * bits - 1, 4 * len(bits))).mean())


def first_risk(mean: Array, rng: Rng) -> float:
    """James and Stein's squared error in one coordinate, which can be about a quarter of p."""
    seen = mean + rng.standard_normal((32, len(mean)))
    shrunk = seen[:, 0] * (1 - (len(mean) - 2) / np.vecdot(seen, seen))
    return float(np.square(shrunk - mean[0]).mean())


def cycle(dice: Array) -> float:
    """The least chance that a die beats the next, of three in a ring. It can be 0.618 (Trybula)."""
    below = dice.cumsum(axis=1) - dice
    return float(np.vecdot(dice, below[[1, 2, 0]]).min())


FALSE = partial(Theorem, expected="violated")
MATRIX = PositiveDefinite(3, 1.0, 10.0)

STATEMENTS = [
    (
        Theorem(
            id="kantorovich",
            statement="product <= (1 + kappa)^2 / (4 * kappa)",
            measure=kantorovich,
            over={"kappa": (2.0, 100.0)},
            forall={"A": PositiveDefinite(4, 1.0, "kappa"), "x": Sphere((4,))},
        ),
        1.0,
    ),
    (
        Theorem(
            id="string", statement="energy >= 0.058", measure=energy, forall={"x": Sphere((12,))}
        ),
        4 * np.sin(np.pi / 26) ** 2 / 0.058,
    ),
    (
        Theorem(
            id="pinsker",
            statement="quotient <= 1 / 2",
            measure=pinsker,
            forall={"p": Simplex((5,)), "q": Simplex((5,))},
            given=are_apart,
        ),
        1.0,
    ),
    (
        Theorem(
            id="erdos-szekeres",
            statement="monotone >= sqrt(n)",
            measure=monotone,
            over={"n": 36},
            forall={"order": Permutation("n")},
        ),
        1.0,
    ),
    (
        Theorem(
            id="goemans-williamson",
            statement="rounded >= 0.878",
            measure=rounded,
            forall={"ends": Sphere((2, 3))},
            given=differ,
        ),
        0.878567 / 0.878,
    ),
    (
        Theorem(
            id="greedy-signs",
            statement="imbalance <= C * sqrt(T)",
            measure=imbalance,
            over={"T": (4, 128)},
            forall={"rows": Ball(("T", 3))},
        ),
        1.0,
    ),
    (
        Theorem(
            id="frequencies",
            statement="error <= C * sqrt(k / n)",
            measure=error,
            over={"k": (4, 32), "n": (64, 4096)},
            forall={"law": Simplex(("k",))},
        ),
        None,
    ),
    (
        Theorem(
            id="mantel",
            statement="edges <= n^2 / 4",
            measure=edges,
            over={"n": 8},
            forall={"links": Integers(("n", "n"), 0, 1)},
            given=has_no_triangle,
        ),
        1.0,
    ),
    (
        FALSE(
            id="nearest-city",
            statement="detour <= 1.6",
            measure=detour,
            forall={"cities": Box((7, 2), 0.0, 1.0)},
        ),
        None,
    ),
    (
        FALSE(
            id="greedy-change",
            statement="waste <= 40",
            measure=waste,
            forall={"coins": Integers((4,), 2, 100), "amount": Integers((1,), 1, 300)},
        ),
        None,
    ),
    (
        FALSE(
            id="shell-sort",
            statement="moves <= C * n^1.5",
            measure=moves,
            over={"n": (16, 512)},
            forall={"order": Permutation("n")},
        ),
        None,
    ),
    (
        FALSE(
            id="three-exponentials",
            statement="traces >= 1",
            measure=traces,
            forall={"X": MATRIX, "Y": MATRIX, "Z": MATRIX},
        ),
        None,
    ),
    (
        FALSE(
            id="sums-and-differences",
            statement="sums <= 1",
            measure=sums,
            forall={"members": Integers((20,), 0, 1)},
        ),
        None,
    ),
    (
        FALSE(
            id="polynomial-of-signs",
            statement="modulus >= C * sqrt(n)",
            measure=modulus,
            over={"n": (8, 256)},
            forall={"bits": Integers(("n",), 0, 1)},
        ),
        None,
    ),
    (
        FALSE(
            id="james-stein",
            statement="first_risk <= 3.5",
            measure=first_risk,
            forall={"mean": Ball((16,), radius=10.0)},
        ),
        None,
    ),
    (
        FALSE(
            id="three-dice",
            statement="cycle <= 0.6",
            measure=cycle,
            forall={"dice": Simplex((3, 5))},
        ),
        None,
    ),
]
