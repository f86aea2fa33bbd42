"""Textbook statements about algorithms, of known truth, kept aside to measure error rates."""

import heapq
import math
from bisect import bisect
from functools import cache

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import entr

from greedybounds import Box, Integers, Permutation, Simplex, Theorem

Array = np.ndarray
Rng = np.random.Generator


def merge_sorted(items: list[int]) -> tuple[list[int], int]:
    """Sort the items, and count the comparisons."""
    if len(items) < 2:
        return items, 0
    left, first = merge_sorted(items[: len(items) // 2])
    right, second = merge_sorted(items[len(items) // 2 :])
    merged = sorted(left + right)
    # A merge compares until one side runs out.
    return merged, first + second + bisect(merged, min(left[-1], right[-1]))


def merge_comparisons(order: Array) -> float:
    return merge_sorted(order.tolist())[1]


def select_comparisons(n: int, rng: Rng) -> float:
    """Of quickselect, for the median."""
    low, high, count = 0, n - 1, 0
    while low < high:
        count += high - low
        pivot = int(rng.integers(low, high + 1))
        if pivot == n // 2:
            break
        low, high = (pivot + 1, high) if pivot < n // 2 else (low, pivot - 1)
    return count


def swaps(n: int, rng: Rng) -> float:
    """Of insertion sort on a random order. Each item passes a uniform number of earlier ones."""
    return float(rng.integers(np.arange(1, n + 1)).sum())


def divisions(a: int, b: int) -> float:
    """Of Euclid's algorithm."""
    count = 0
    while b:
        a, b, count = b, a % b, count + 1
    return count


def levels(n: int, rng: Rng) -> float:
    """Of a skip list."""
    return float(rng.geometric(0.5, n).max())


def two_choices(n: int, rng: Rng) -> float:
    """The largest load, if each of n balls takes the emptier of two random bins out of n."""
    loads = [0] * n
    for first, second in rng.integers(n, size=(n, 2)).tolist():
        loads[first if loads[first] <= loads[second] else second] += 1
    return max(loads)


def hires_best(n: int, rng: Rng) -> float:
    """Pass over floor(n / e) candidates, then take the first who beats them all."""
    scores, passed = rng.random(n), math.floor(n / math.e)
    hired = passed + np.argmax(scores[passed:] > scores[:passed].max())
    return float(hired == scores.argmax())


def next_fit(sizes: Array) -> dict[str, float]:
    bins, room = 1, 1.0
    for size in sizes.tolist():
        if size > room:
            bins, room = bins + 1, 1.0
        room -= size
    return {"bins": bins, "total": float(sizes.sum())}


def piles(n: int, rng: Rng) -> float:
    """Of patience sorting, which is the length of the longest increasing subsequence."""
    tops: list[float] = []
    for card in rng.random(n).tolist():
        place = bisect(tops, card)
        tops[place : place + 1] = [card]
    return len(tops)


def carried(m: int, keys: int, rng: Rng) -> Array:
    """For each slot under linear probing, the keys that probe it. A second lap closes the ring."""
    homes = np.tile(np.bincount(rng.integers(m, size=keys), minlength=m), 2)
    surplus = np.r_[0, (homes - 1).cumsum()]
    passing = surplus - np.minimum.accumulate(surplus)
    return (passing[:-1] + homes)[m:]


def hit_probes(m: int, load: float, rng: Rng) -> float:
    """The probes that find a key, averaged over the table's keys."""
    keys = math.floor(load * m)
    return float(carried(m, keys, rng).sum() / keys)


def miss_probes(m: int, spare: float, rng: Rng) -> float:
    """The probes that reach an empty slot, averaged over the starting slots."""
    empty = np.flatnonzero(carried(m, math.floor((1 - spare) * m), rng) == 0)
    gaps = np.diff(np.r_[empty, empty[0] + m])
    return float(gaps @ (gaps + 1) / (2 * m))


def karatsuba(n: int) -> float:
    return 1 if n == 1 else 3 * karatsuba((n + 1) // 2) + n


def huffman(law: Array) -> dict[str, float]:
    weights, length = sorted(law.tolist()), 0.0
    while len(weights) > 1:
        joined = heapq.heappop(weights) + heapq.heappop(weights)
        heapq.heappush(weights, joined)
        length += joined
    return {"length": length, "entropy": float(entr(law).sum() / math.log(2))}


@cache
def work_in_threes(n: int) -> int:
    return n if n < 3 else work_in_threes(n // 3) + work_in_threes(2 * n // 3) + n


def select_work(n: int) -> float:
    """The recurrence of the median of medians, with groups of three in place of five."""
    return work_in_threes(n)


def tree_height(n: int, rng: Rng) -> float:
    """The edges on the longest path of a random binary search tree."""
    sizes, height = np.array([n]), 0
    while (sizes := sizes[sizes > 1]).size:
        left = rng.integers(sizes)
        sizes, height = np.concatenate([left, sizes - 1 - left]), height + 1
    return height


def knapsack(values: Array, weights: Array) -> dict[str, float]:
    """The value packed into a capacity of 1 in order of density, and the best value."""
    greedy, room = 0.0, 1.0
    for item in np.argsort(-values / weights, kind="stable"):
        if weights[item] <= room:
            greedy, room = greedy + values[item], room - weights[item]
    subsets = np.arange(2 ** len(values))[:, None] >> np.arange(len(values)) & 1
    return {"greedy": greedy, "best": (subsets @ values)[subsets @ weights <= 1].max()}


def matchings(links: Array) -> dict[str, float]:
    """Each row takes its first free neighbour. The best is a maximum matching."""
    free = np.ones(len(links), dtype=bool)
    for row in links:
        free[np.flatnonzero(free & (row > 0))[:1]] = False
    best = links[linear_sum_assignment(links, maximize=True)].sum()
    return {"greedy": float((~free).sum()), "best": float(best)}


def false_positives(m: int, n: int, k: int, rng: Rng) -> float:
    """The chance that a Bloom filter of m bits, n keys and k hashes accepts a new key."""
    return float((np.count_nonzero(np.bincount(rng.integers(m, size=n * k))) / m) ** k)


def distinct_estimate(n: int, k: int, rng: Rng) -> float:
    """The estimate k / u of the distinct items, where u is the kth least of n hashes."""
    return k / rng.beta(k, n - k + 1)


def search_probes(n: int) -> float:
    """The items that binary search looks at in the worst case."""
    return 0 if n == 0 else 1 + search_probes(n // 2)


def assignment(n: int, rng: Rng) -> float:
    costs = rng.standard_exponential((n, n))
    return float(costs[linear_sum_assignment(costs)].sum())


def ski_cost(price: int, days: int) -> float:
    """Rent at 1 a day, and buy on the day when the rent would reach the price."""
    return days if days < price else 2 * price - 1


def rounds(n: int, rng: Rng) -> float:
    """Until all n know a rumour, if in each round all who know it tell a random one of the n."""
    knows, count = np.arange(n) == 0, 0
    while (known := np.count_nonzero(knows)) < n:
        knows[rng.integers(n, size=known)] = True
        count += 1
    return count


def copies(n: int, growth: float) -> float:
    """The items copied in n appends, if a full array grows by that share of its size."""
    capacity, count = 1, 0
    while capacity < n:
        capacity, count = capacity + math.ceil(growth * capacity), count + capacity
    return count


def overcount(items: int, width: int, rng: Rng) -> float:
    """Of one row of a count-min sketch, as a share of a stream of equally frequent items."""
    return rng.binomial(items - 1, 1 / width) / items


TRUE = [
    # This is exactly the worst case of merge sort.
    Theorem(
        id="merge-sort",
        statement="comparisons <= n * ceil(log2(n)) - 2^ceil(log2(n)) + 1",
        measure=merge_comparisons,
        over={"n": (2, 64)},
        forall={"order": Permutation("n")},
    ),
    # Knuth: the mean over n rises to 2 + 2 log(2).
    Theorem(
        id="quickselect",
        statement="comparisons <= C * n",
        measure=select_comparisons,
        over={"n": (4, 10000)},
    ),
    # Each pair is out of order with chance 1 / 2.
    Theorem(
        id="insertion-sort",
        statement="swaps ~ n * (n - 1) / 4",
        measure=swaps,
        over={"n": (2, 1000)},
    ),
    # Lame: k divisions need b to be at least the Fibonacci number F(k + 1).
    Theorem(
        id="lame",
        statement="divisions <= 1 + log(b) / log((1 + sqrt(5)) / 2)",
        measure=divisions,
        over={"a": (3, 10**6), "b": (2, 10**6)},
        given="a > b",
    ),
    # A tower is above h with chance under 2^(1 - h). Take a union over the n towers.
    Theorem(
        id="skip-list",
        statement="levels <= 1 + log2(n / delta)",
        measure=levels,
        over={"n": (2, 2048), "delta": (0.01, 0.5)},
        probability="1 - delta",
    ),
    # Azar, Broder, Karlin and Upfal: the load is log2(log(n)) + O(1).
    Theorem(
        id="two-choices",
        statement="load <= C * log(log(n))",
        measure=two_choices,
        over={"n": (16, 1024)},
    ),
    # With r passed over, the chance is r (H(n - 1) - H(r - 1)) / n, which falls to 1 / e.
    Theorem(id="secretary", statement="chance >= 1 / e", measure=hires_best, over={"n": (3, 500)}),
    # Any two bins in a row hold more than 1.
    Theorem(
        id="next-fit",
        statement="bins <= 2 * total + 1",
        measure=next_fit,
        over={"n": (2, 40)},
        forall={"sizes": Box(("n",), 0.01, 1.0)},
    ),
    # Vershik and Kerov's bound. The mean nears 2 sqrt(n) - 1.77 n^(1/6).
    Theorem(
        id="patience-sorting",
        statement="piles <= 2 * sqrt(n)",
        measure=piles,
        over={"n": (2, 1024)},
    ),
    # Knuth: the mean rises to this as the table grows.
    Theorem(
        id="probing-hit",
        statement="probes <= (1 + 1 / (1 - load)) / 2",
        measure=hit_probes,
        over={"m": (16, 2048), "load": (0.1, 0.9)},
    ),
    # The master theorem. The ratio swings for ever between two constants.
    Theorem(
        id="karatsuba", statement="work ~ C * n^log2(3)", measure=karatsuba, over={"n": (2, 10**5)}
    ),
    # Huffman's code is no longer than Shannon's. A nearly certain letter nears equality.
    Theorem(
        id="huffman",
        statement="length <= entropy + 1",
        measure=huffman,
        over={"k": (2, 16)},
        forall={"law": Simplex(("k",))},
    ),
]

FALSE = [
    # The two parts add up to the whole, so the work is of order n log(n).
    Theorem(
        id="groups-of-three", statement="work <= C * n", measure=select_work, over={"n": (8, 10**5)}
    ),
    # That is a typical depth. The height nears 4.31 log(n), and its median is 16 at n = 256.
    Theorem(
        id="search-tree-height",
        statement="height <= 2 * log(n)",
        measure=tree_height,
        over={"n": (4, 256)},
        quantile=0.5,
    ),
    # That is the rate of uniform hashing. Under linear probing the mean nears 1 / (2 spare^2).
    Theorem(
        id="probing-miss",
        statement="probes <= C / spare",
        measure=miss_probes,
        over={"m": (64, 4096), "spare": (0.02, 0.5)},
    ),
    # The guarantee needs the best single item too. One small dense item can block a large one.
    Theorem(
        id="greedy-knapsack",
        statement="greedy >= best / 2",
        measure=knapsack,
        over={"n": (2, 8)},
        forall={"values": Box(("n",), 0.01, 1.0), "weights": Box(("n",), 0.01, 1.0)},
    ),
    # That is the share for a random ranking. A fixed one gets 1 of 2 on [[1, 1], [1, 0]].
    Theorem(
        id="greedy-matching",
        statement="greedy >= (1 - 1 / e) * best",
        measure=matchings,
        over={"n": (4, 10)},
        forall={"links": Integers(("n", "n"), 0, 1)},
    ),
    # The usual formula is a lower bound. At m = 32, n = 4 and k = 4 the mean is 12% more.
    Theorem(
        id="bloom-filter",
        statement="chance <= (1 - exp(-k * n / m))^k",
        measure=false_positives,
        over={"m": (32, 1024), "n": (4, 256), "k": (1, 4)},
    ),
    # The unbiased estimate has k - 1. This mean is n k / (k - 1), which is 6.7% more at k = 16.
    Theorem(
        id="minimum-values",
        statement="estimate ~ n",
        measure=distinct_estimate,
        over={"n": (1000, 10**6), "k": (16, 512)},
    ),
    # The worst case is floor(log2(n)) + 1, which is one more at each power of two.
    Theorem(
        id="binary-search",
        statement="probes <= ceil(log2(n))",
        measure=search_probes,
        over={"n": (3, 1000)},
    ),
    # Parisi's formula: the mean is the sum of 1 / k^2 up to n, which is 1.62 at n = 48.
    Theorem(
        id="random-assignment", statement="cost <= 3 / 2", measure=assignment, over={"n": (2, 48)}
    ),
    # The competitive ratio is 2 - 1 / price, which is above 1.9 from a price of 11.
    Theorem(
        id="ski-rental",
        statement="cost <= 1.9 * min(price, days)",
        measure=ski_cost,
        over={"price": (2, 100), "days": (1, 365)},
    ),
    # Pittel: the mean is log2(n) + log(n) + O(1), as the last few are slow to hear.
    Theorem(
        id="rumour", statement="rounds <= 1.5 * log2(n) + 2", measure=rounds, over={"n": (4, 1024)}
    ),
    # The constant depends on the growth: the copies near n / growth.
    Theorem(
        id="growing-array",
        statement="copies <= C * n",
        measure=copies,
        over={"n": (16, 10000), "growth": (0.02, 1.0)},
    ),
    # Markov's inequality gives only 1 - 1 / e. With 100 items and a width of 280, 30% of runs fail.
    Theorem(
        id="count-min-row",
        statement="overcount <= e / width",
        measure=overcount,
        over={"items": (2, 200), "width": (8, 1024)},
        probability=0.9,
    ),
]
