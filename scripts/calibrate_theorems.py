"""Measure how often a theorem's verdict is wrong. Prints the table of docs/verdicts.md."""

import argparse
import runpy
import time
from collections import Counter
from itertools import islice
from pathlib import Path

from joblib import Parallel, delayed

import greedybounds as gb

STATEMENTS = Path(__file__).parent / "statements"
TUNED = ("standard", "others", "misleading", "disguised", "slight", "weak_spots")
TEXTBOOK = tuple(path.stem for path in sorted(STATEMENTS.glob("textbook_*.py")))
SETS = (*TUNED, "held_out", "disguised_held_out", "slight_held_out", "naive", *TEXTBOOK)
PASSES = ("tight", "holds")


def statements(name: str) -> list[tuple[bool, gb.Theorem]]:
    found = runpy.run_path(str(STATEMENTS / f"{name}.py"))
    return [(truth, each) for truth in (True, False) for each in found[str(truth).upper()]]


def trial(name: str, place: int, seed: int) -> tuple[str, float, str]:
    """The worker loads the statement itself, as some cannot be pickled."""
    _, theorem = statements(name)[place]
    started = time.process_time()
    [result] = gb.check(theorem, seed=seed, jobs=1).theorems
    return result.verdict, time.process_time() - started, result.reason


def main(names: list[str], seeds: range) -> None:
    rows = []
    for name in names:
        counts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
        places = range(len(statements(name)))
        jobs = (delayed(trial)(name, place, seed) for place in places for seed in seeds)
        results = Parallel(-1, return_as="generator")(jobs)
        for truth, theorem in statements(name):
            found = list(islice(results, len(seeds)))
            verdicts = Counter(verdict for verdict, _, _ in found)
            counts[truth] += verdicts
            slowest = max(seconds for _, seconds, _ in found)
            print(f"{theorem.id} ({truth}): {dict(verdicts)}; {slowest:.1f} s at most", flush=True)
            for seed, (verdict, _, reason) in zip(seeds, found, strict=True):
                if verdict not in (PASSES if truth else ("violated",)):
                    print(f"    seed {seed}: {reason}")
        for truth, count in counts.items():
            passed = sum(count[verdict] for verdict in PASSES)
            cells = name, str(truth).lower(), count.total(), passed, count["violated"]
            rows.append([*cells, count.total() - passed - count["violated"]])
    print("\n| Set | Truth | Trials | Pass | `violated` | Neither |\n|---|---|---|---|---|---|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", help=f"of {', '.join(SETS)} (default: all)")
    parser.add_argument("--first-seed", type=int, default=5000)
    parser.add_argument("--seeds", type=int, default=20)
    given = parser.parse_args()
    main(given.sets or list(SETS), range(given.first_seed, given.first_seed + given.seeds))
