"""Measure how often curves that mislead a slope get a wrong verdict. Prints docs/verdicts.md's
table.

Each case is judged as a Claim at its defaults, and by fit_slope on 32 runs a point.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Sequence
from math import floor, log, log2, sqrt
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed

import greedybounds as gb

Rng = np.random.Generator
Draw = Callable[[float, Rng], float]
DOUBLING = 2.0 ** np.arange(10, 17)
PASSES = ("tight", "holds")


class Case(NamedTuple):
    truth: str
    claimed: str
    is_true: bool
    draw: Callable[[float], Draw]  # from the noise's spread
    claim: dict[str, Any]
    grid: Sequence[float] = tuple(DOUBLING)


def noisy(mean: Callable[[float], float]) -> Callable[[float], Draw]:
    return lambda spread: lambda T, rng: mean(T) * rng.lognormal(0, spread)


def greedy_on_two_arms(T: float, rng: Rng) -> float:
    """Bernoulli arms 0.6 and 0.4, with 20 warm pulls each. Greedy keeps to the leader."""
    pays = (rng.random((2, int(T))) < [[0.6], [0.4]]).cumsum(axis=1) / np.arange(1, int(T) + 1)
    pulls = [20, 20]
    while (left := int(T) - sum(pulls)) > 0:
        arm = int(pays[1, pulls[1] - 1] > pays[0, pulls[0] - 1])
        behind = pays[arm, pulls[arm] : pulls[arm] + left] < pays[1 - arm, pulls[1 - arm] - 1]
        pulls[arm] += int(behind.argmax()) + 1 if behind.any() else left
    return 0.2 * pulls[1]


def staircase(T: float) -> float:
    return sqrt(2 ** floor(log2(T)))


def span(low: float, high: float) -> tuple[float, ...]:
    return tuple(np.geomspace(low, high, 7))


ROOT: dict[str, Any] = {"exponent": 0.5}
EXACT = ROOT | {"side": "exactly"}
ROOT_LOG = ROOT | {"log_power": 1}
LOG: dict[str, Any] = {"exponent": 0, "log_power": 1}
MISLEADING = [
    Case("T^(2/3)", "≤ √T log T", False, noisy(lambda T: T ** (2 / 3)), ROOT_LOG, span(250, 16000)),
    Case("√T log T", "= √T", False, noisy(lambda T: sqrt(T) * log(T)), EXACT, span(1e3, 1e9)),
    Case("5000 + 0.02 T", "≤ √T", False, noisy(lambda T: 5000 + 0.02 * T), ROOT),
    Case(
        "greedy that sticks",
        "≤ log T",
        False,
        lambda _: greedy_on_two_arms,
        LOG,
        tuple(DOUBLING / 8),
    ),
    Case(
        "√T, Cauchy noise",
        "≤ √T",
        False,
        lambda _: lambda T, rng: sqrt(T) * abs(rng.standard_cauchy()),
        ROOT,
    ),
    Case("√T − 20", "≤ √T", True, noisy(lambda T: sqrt(T) - 20), ROOT),
    Case("500 + √T", "= √T", True, noisy(lambda T: 500 + sqrt(T)), EXACT),
    Case("steps, T 1800 to 2400", "≤ √T", True, noisy(staircase), ROOT, span(1800, 2400)),
    Case("steps, T 1000 to 5000", "≤ √T", True, noisy(staircase), ROOT, span(1000, 5000)),
]
WELL_BEHAVED = [  # These must be decided.
    Case("√T", "≤ √T", True, noisy(sqrt), ROOT),
    Case("√T", "= √T", True, noisy(sqrt), EXACT),
    Case("√T log T", "≤ √T log T", True, noisy(lambda T: sqrt(T) * log(T)), ROOT_LOG),
    Case("log T", "≤ √T", True, noisy(log), ROOT),
    Case("log T", "≤ log T", True, noisy(log), LOG),
    Case("1 / √T", "≤ 1 / √T", True, noisy(lambda T: T**-0.5), {"exponent": -0.5}),
    Case("T^(3/4)", "≤ √T", False, noisy(lambda T: T**0.75), ROOT),
    Case("T", "≤ √T", False, noisy(float), ROOT),
    Case("T^(1/4)", "= √T", False, noisy(lambda T: T**0.25), EXACT),
]
CASES = MISLEADING + WELL_BEHAVED


def verdicts(case: Case, seed: int) -> tuple[str, str]:
    draw = case.draw(0.1 + 0.1 * (seed % 3))
    claim = gb.Claim(id="case", measure=draw, grid=case.grid, **case.claim)
    [result] = gb.check(claim, seed=seed, jobs=1).claims
    x = np.repeat(case.grid, 32)
    rng = np.random.default_rng(seed)
    y = [draw(each, rng) for each in x]
    return result.verdict, gb.fit_slope(x, y, **case.claim).verdict


def main(seeds: range) -> None:
    print("| Truth | Claim | `Claim`: right | wrong | `fit`: right | wrong |\n" + "|---" * 6 + "|")
    for case in CASES:
        found = Parallel(-1)(delayed(verdicts)(case, seed) for seed in seeds)
        cells = []
        for counts in map(Counter, zip(*found, strict=True)):
            passed, violated = sum(counts[each] for each in PASSES), counts["violated"]
            cells += [passed, violated] if case.is_true else [violated, passed]
        print(f"| {case.truth} | {case.claimed} | {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=100)
    given = parser.parse_args()
    main(range(given.first_seed, given.first_seed + given.seeds))
