"""Measure how often a repair is found, and is false. Prints a table of docs/verdicts.md.

A repair is true if its ratio to the exact rate does not grow from one set of far settings to a set
that is much further out. With stated constants, the ratio to the exact mean must not exceed 1.
"""

import argparse
import math
import runpy
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import permutations, product
from pathlib import Path

import greedybounds as gb
from greedybounds.bounds.language.domain import Domain
from greedybounds.bounds.language.spaces import Range
from greedybounds.bounds.language.statement import SIGNS
from greedybounds.bounds.theorems.theorem import domain_of

STATEMENTS = Path(__file__).parent / "statements"
TUNED = ("standard", "others", "misleading", "disguised")
HELD_OUT = "repairs_held_out"
# Decades past each range. A factor of sqrt(log) nearly doubles between them.
NEAR = 10
FAR = 40
MOST_GROWTH = 1.3


def settings(domain: Domain, decades: float) -> Iterator[tuple[float, ...]]:
    """Yield a grid that reaches so far, with each variable also just above and twice another."""
    axes, steps = [], 24 if len(domain.names) < 3 else 8
    for span in domain.variables.values():
        assert isinstance(span, Range)
        start, end = (span.low, span.high)[:: span.direction or 1]
        reach = math.log10(end / start) + span.direction * decades
        values = (start * 10 ** (reach * step / steps) for step in range(steps + 1))
        axes.append([round(value) if span.whole else value for value in values])
    for key in product(*axes):
        yield key
        for a, b in permutations(range(len(key)), 2):
            if isinstance(key[a], int) and isinstance(key[b], int):
                for value in (key[b], key[b] + 3, key[b] + 6, 2 * key[b]):
                    yield (*key[:a], value, *key[a + 1 :])


def is_true(theorem: gb.Theorem, rate: Callable[..., float]) -> bool:
    domain = domain_of(theorem)

    def ratios(decades: float) -> list[float]:
        keys = (key for key in set(settings(domain, decades)) if domain.allows(key))
        return [
            mean / domain.bound(key)
            for key in keys
            # A formula's floating point loses a small gap between two huge numbers.
            if all(a < 1e13 or abs(a - b) > a / 1000 for a, b in permutations(key, 2))
            and (mean := rate(**dict(zip(domain.names, key, strict=True))))
        ]

    signs = [SIGNS[side] for side in domain.statement.sides]
    if not domain.statement.has_constant:
        return all(ratio ** signs[0] <= 1 for decades in (0, 3) for ratio in ratios(decades))
    # A gap is compared at sizes that floating point can hold.
    pairs = [(ratios(near), ratios(far)) for near, far in ((6, 9), (NEAR, FAR))]
    return all(
        max(r**sign for r in far) < MOST_GROWTH * max(r**sign for r in near)
        for sign in signs
        for near, far in pairs
    )


def main(names: list[str], seeds: range, only: list[str]) -> None:
    rows = []
    for name in names:
        found, counts = runpy.run_path(str(STATEMENTS / f"{name}.py")), Counter[str]()
        rates = found.get("RATES") or runpy.run_path(str(STATEMENTS / "rates.py"))["RATES"]
        for theorem, seed in product(found["FALSE"], seeds):
            if only and theorem.id not in only:
                continue
            started = time.process_time()
            [result] = gb.check(theorem, seed=seed, jobs=1, repair=True).theorems
            times, seconds = (result.repair_runs or 0) / result.runs, time.process_time() - started
            print(f"{theorem.id}, seed {seed}: {result.verdict}; {times:.1f} x; {seconds:.1f} s")
            own = [theorem.given] if isinstance(theorem.given, str) else theorem.given
            truths = []
            for repair in result.repairs:
                given = [*own, *repair.given]  # type: ignore[misc]
                changed = replace(
                    theorem,
                    statement=repair.statement,
                    given=given,
                    forall={},
                    measure=lambda **_: 0.0,
                )
                truths.append(is_true(changed, rates[theorem.id]))
                print("   ", truths[-1], repair.verdict, repair.statement, *repair.given, sep="  ")
            if result.repair_note:
                print("    ", result.repair_note, flush=True)
            counts.update(trials=1, violated=int(result.verdict == "violated"))
            counts.update(repaired=int(any(truths)), offered=len(truths), false=truths.count(False))
        rows.append([name, *counts.values()])
    print(
        "\n| Set | Trials | `violated` | With a true repair | Offered | False |\n"
        + "|---" * 6
        + "|"
    )
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", help=f"of {', '.join(TUNED)}, {HELD_OUT} (default: all)")
    parser.add_argument("--first-seed", type=int, default=7000)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", nargs="*", default=[], help="ids of statements")
    given = parser.parse_args()
    chosen = range(given.first_seed, given.first_seed + given.seeds)
    main(given.sets or [*TUNED, HELD_OUT], chosen, given.only)
