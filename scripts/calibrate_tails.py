"""Check bounds with a probability on laws whose tails are known exactly.

Each law gets a bound that fails with exactly the allowed chance, and one that fails 10 times as
often. Both are checked at the defaults.
"""

import argparse
from collections import Counter

from loky import get_reusable_executor
from statements.tails import HELD_OUT, TUNING

import greedybounds as gb


def trial(law, chance, times_too_often, seed):
    threshold = float(law.threshold(chance))
    truth = float(law.tail(threshold))
    theorem = gb.Theorem(
        id="tail",
        statement=f"y <= {threshold!r}",
        measure=law.measure,
        probability=f"1 - {truth / times_too_often!r}",
    )
    [result] = gb.check(theorem, seed=seed, jobs=1).theorems
    low, high = result.failure_interval
    return result.verdict, low <= truth <= high


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chance", type=float, default=1e-9)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=10, help="for the false bounds")
    parser.add_argument("--true-seeds", type=int, default=3, help="for the true, which cost more")
    parser.add_argument("laws", nargs="*", help="a part of each one's name (default: all)")
    options = parser.parse_args()
    pool, first = get_reusable_executor(), options.first_seed
    print("| Law | True: pass | `violated` | False: pass | `violated` | Interval covers |")
    print("|---|---|---|---|---|---|")
    for name, law in (TUNING | HELD_OUT).items():
        if options.laws and not any(part in name for part in options.laws):
            continue
        cells, covers = [], []
        for times, count in ((1, options.true_seeds), (10, options.seeds)):
            seeds = range(first, first + count)
            jobs = [pool.submit(trial, law, options.chance, times, seed) for seed in seeds]
            results = [job.result() for job in jobs]
            verdicts = Counter(verdict for verdict, _ in results)
            passes = verdicts["tight"] + verdicts["holds"]
            cells += [f"{passes} of {count}", str(verdicts["violated"])]
            covers += [does for _, does in results]
            first += count
        name += " (held out)" if name in HELD_OUT else ""
        print(f"| {name} | {' | '.join(cells)} | {sum(covers)} of {len(covers)} |", flush=True)


if __name__ == "__main__":
    main()
