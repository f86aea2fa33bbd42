"""How much regret the search for an adversary finds, and which bounds it refutes with no hint.

Run it with `table`, `unaided` or `verdicts`, and optionally a seed. Each takes a few CPU minutes.
"""

import sys
import time
from dataclasses import replace
from unittest.mock import patch

import numpy as np

import greedybounds as gb
from greedybounds.bounds.bandit.description import with_finds
from greedybounds.bounds.bandit.family import Strategies

BUILT_IN = ("zero", "bisect", "cancel")
FRESH_RUNS = 128
# A policy, sigma, p, T, and the regret that a separate prototype's search reached there.
TABLE = [
    ("episodic", 0.1, 4, 256, 163),
    ("episodic", 0.01, 4, 256, 404),
    ("greedy", 0.1, 4, 256, 35),
    ("greedy", 0.0, 2, 256, 313),
    ("greedy", 0.0, 2, 1024, 1323),
    ("oful", 0.0, 2, 256, 10.5),
    ("thompson", 0.0, 2, 256, 6.7),
]
VERDICTS = [
    ("greedy", "regret <= C * p * sqrt(T)"),
    ("oful", "regret <= C * p * sqrt(T) * log(T)"),
    ("oful", "regret <= C * p * log(T)"),
    ("thompson", "regret <= C * p * log(T)"),
]
ANY = gb.Bandit(arms=2, noise=0.3, norm="dense", adversary="any", theta="any")


def regret(bandit: gb.Bandit, policy: str, seed: int) -> tuple[float, float]:
    runs = gb.simulate(bandit, policy, runs=FRESH_RUNS, seed=seed, jobs=1)[policy].regret[:, -1]
    return runs.mean(), runs.std(ddof=1) / np.sqrt(FRESH_RUNS)


def compare(policy: str, sigma: float, p: int, horizon: int, known: float, seed: int) -> None:
    bandit = replace(ANY, dim=p, sparsity=p, sigma=sigma, horizon=horizon, warm_start=4 * p)
    theorem = gb.Theorem(id="worst", statement="regret <= C", bandit=bandit, policy=policy)
    started = time.process_time()
    [result] = gb.check(theorem, seed=seed, jobs=1).theorems
    seconds = time.process_time() - started
    found = regret(with_finds(bandit, result.instance), policy, seed)
    best = max(regret(replace(bandit, adversary=a, theta=None), policy, seed) for a in BUILT_IN)
    print(
        f"{policy}, sigma {sigma}, p {p}, T {horizon}: searched {found[0]:.1f} ± {found[1]:.1f}, "
        f"built in {best[0]:.1f} ± {best[1]:.1f}, the prototype {known}; {seconds:.0f} s",
        flush=True,
    )


def table(seed: int) -> None:
    for row in TABLE:
        compare(*row, seed)


def unaided(seed: int) -> None:
    """Start from an adversary drawn at random, and from none of the built-in ones."""
    drawn = Strategies().numbers(np.random.default_rng(seed).random(Strategies().shape))
    with patch.object(Strategies, "starts", lambda self: {"drawn": drawn}):
        for row in TABLE[:2]:
            compare(*row, seed)


def verdicts(seed: int) -> None:
    for policy, statement in VERDICTS:
        over = {"T": (64, 2048), "p": (2, 8)}
        bandit, derived = replace(ANY, sigma=0.0), {"s": "p", "warm_start": "4 * p"}
        theorem = gb.Theorem(
            id=policy, statement=statement, bandit=bandit, policy=policy, over=over, derived=derived
        )
        started = time.process_time()
        [result] = gb.check(theorem, seed=seed, jobs=1).theorems
        seconds = time.process_time() - started
        print(f"{policy}, {statement}: {result.verdict}; {result.runs} runs, {seconds:.0f} s")
        print(f"  {result.reason}", flush=True)


if __name__ == "__main__":
    chosen = {part.__name__: part for part in (table, unaided, verdicts)}[sys.argv[1]]
    chosen(int(sys.argv[2]) if sys.argv[2:] else 0)
