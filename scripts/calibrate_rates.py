"""Measure how often `fit` names the true rate. Prints a table of docs/verdicts.md.

With --save FILE, the first data sets go to a file, for scripts/benchmark_extrap.py.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import greedybounds as gb

T = 4.0 ** np.arange(3, 9)
D = 2.0 ** np.arange(2, 7)
RUNS = 20
# The powers of T and d, and then of their logs.
TRUTHS = [
    (1 / 2, 1, 1, 0),
    (1 / 2, 1 / 2, 0, 0),
    (1 / 2, 1, 0, 0),
    (1 / 2, 1 / 2, 1 / 2, 0),
    (1 / 2, 3 / 2, 0, 0),
    (2 / 3, 1 / 3, 0, 0),
    (0, 2, 1, 0),
    (1 / 2, 0, 0, 1 / 2),
]
DESIGNS = [("independent", 0.1), ("independent", 0.3), ("independent", 1.0)]
DESIGNS += [("shared", 0.3), ("added constant", 0.3)]


def table(truth: tuple[float, ...], design: str, spread: float, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng([seed, TRUTHS.index(truth)])
    run, d, t = np.meshgrid(range(RUNS), D, T, indexing="ij")
    mean = t ** truth[0] * d ** truth[1] * np.log(t) ** truth[2] * np.log(d) ** truth[3]
    scale = np.sqrt(np.log1p(spread**2))
    noise = rng.lognormal(-(scale**2) / 2, scale, mean.shape)
    if design == "shared":  # cumulative in T, with a factor that a seed has at every d
        y = (np.diff(mean, prepend=0) * noise).cumsum(axis=2) * rng.lognormal(
            0, scale, (RUNS, 1, 1)
        )
    else:
        y = (mean + 3 * mean.min() * (design == "added constant")) * noise
    return pd.DataFrame({"T": t.ravel(), "d": d.ravel(), "run": run.ravel(), "y": y.ravel()})


def trial(truth: tuple[float, ...], design: str, spread: float, seed: int) -> tuple[bool, ...]:
    run = "run" if design == "shared" else ()
    [fit] = gb.fit(table(truth, design, spread, seed), x=["T", "d"], y="y", run=run)
    found = [(*c.powers.values(), *c.log_powers.values()) for c in fit.candidates]
    hits = [bool(np.allclose(each, truth)) for each in found]
    return any(hits[:1]), any(hits), len(found)  # type: ignore[return-value]


def least_squares(seed: int) -> tuple[bool, ...]:
    """Its error is sqrt(d / n) only up to two lower-order terms."""
    rng = np.random.default_rng(seed)
    _, d, n = (a.ravel() for a in np.meshgrid(range(RUNS), D / 2, 2.0 ** np.arange(6, 11)))
    error = np.sqrt(rng.chisquare(d) / rng.chisquare(n - d + 1))
    [fit] = gb.fit(pd.DataFrame({"n": n, "d": d, "y": error}), x=["n", "d"], y="y")
    hits = [each.formula == "sqrt(d) / sqrt(n)" for each in fit.candidates]
    return any(hits[:1]), any(hits), len(hits)  # type: ignore[return-value]


def main(seeds: range) -> None:
    print("| Runs | Spread | Truth first | Truth in the set | Median size |\n" + "|---" * 5 + "|")
    rows = {row: [delayed(trial)(t, *row, s) for t in TRUTHS for s in seeds] for row in DESIGNS}
    rows["least squares", "its own"] = list(map(delayed(least_squares), seeds))  # type: ignore[index]
    for (design, spread), trials in rows.items():
        first, kept, sizes = np.array(Parallel(-1)(trials)).T
        shares = [
            f"{100 * a.mean():.1f} ± {100 * a.std() / a.size**0.5:.1f}%" for a in (first, kept)
        ]
        print(f"| {design} | {spread} | {' | '.join(shares)} | {np.median(sizes):g} |", flush=True)


def save(path: Path, seeds: range) -> None:
    """Keep the truths with whole log powers, as Extra-P knows no others."""
    cases = [
        {"truth": truth, "spread": spread, "ours": trial(truth, "independent", spread, seed)[0]}
        | {"rows": table(truth, "independent", spread, seed)[["T", "d", "y"]].to_numpy().tolist()}
        for spread in (0.1, 0.3, 1.0)
        for truth in TRUTHS
        for seed in seeds
        if not any(power % 1 for power in truth[2:])
    ]
    path.write_text(json.dumps(cases), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=25)
    parser.add_argument("--save", type=Path)
    given = parser.parse_args()
    chosen = range(given.first_seed, given.first_seed + given.seeds)
    save(given.save, chosen) if given.save else main(chosen)
