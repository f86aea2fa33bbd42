"""Time whole `fit` commands on files of a million rows. Prints a table of docs/performance.md."""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 10**6
GROUPED = ["--by", "policy", "--run", "seed"]


def curves(runs: int, groups: int) -> pd.DataFrame:
    """Return cumulative regret that grows like the root of t."""
    rounds = np.arange(1, ROWS // runs + 1)
    gaps = np.random.default_rng(0).exponential(size=(runs, rounds.size)) / np.sqrt(rounds)
    seeds = np.arange(runs).repeat(rounds.size)
    return pd.DataFrame(
        {
            "policy": np.array(["greedy", "oful"])[seeds % groups],
            "seed": seeds // groups,
            "t": np.tile(rounds, runs),
            "regret": gaps.cumsum(axis=1).ravel(),
        }
    )


def write_files(folder: Path) -> None:
    grouped = curves(runs=100, groups=2)
    grouped.to_csv(folder / "runs.csv", index=False)
    grouped.to_csv(folder / "semicolons.csv", index=False, sep=";", decimal=",")
    grouped.to_json(folder / "runs.jsonl", orient="records", lines=True)
    curves(runs=1, groups=1)[["t", "regret"]].to_csv(folder / "one-curve.csv", index=False)


def row(file: Path, options: list[str]) -> str:
    command = [sys.executable, "-m", "greedybounds", "fit", str(file), "--x", "t", "--y", "regret"]
    command += ["--exponent", "0.5", "--out", str(file.with_suffix(".out")), *options]
    started = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):  # 1 is a verdict that does not pass
        sys.exit(f"fit failed on {file.name}")
    seconds, megabytes = time.perf_counter() - started, file.stat().st_size / 1e6
    return (
        f"| {file.name} | {megabytes:.0f} MB | {seconds:.0f} s | {usage.ru_maxrss / 1e3:.0f} MB |"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with ProcessPoolExecutor(1) as pool:  # a command would inherit this one's peak memory
            pool.submit(write_files, Path(folder)).result()
        print("| File | Size | Time | Peak memory |\n|---|---|---|---|")
        for name in ("runs.csv", "semicolons.csv", "runs.jsonl"):
            print(row(Path(folder, name), GROUPED), flush=True)
        print(row(Path(folder, "one-curve.csv"), []))
