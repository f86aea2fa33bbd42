"""What a request will cost, in memory and in time, before it starts."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from greedybounds.bounds.bandit.description import Bandit
from greedybounds.bounds.bandit.family import Strategy
from greedybounds.bounds.bandit.setting import Setting
from greedybounds.bounds.geometry.width import width_samples
from greedybounds.bounds.language.claim import Claim, details_of, grid_points
from greedybounds.core.adversaries import ADVERSARIES
from greedybounds.core.arrays import Array, generator
from greedybounds.core.norms import Norm
from greedybounds.core.simulator import play
from greedybounds.engine.sweep import Sweep

_PROBE_SECONDS = 0.3
_FEWEST_PROBES = 3  # the first ones may import or compile
WORTH_SAYING_SECONDS = 20


def _memory() -> int:
    total = int(psutil.virtual_memory().total)
    with suppress(OSError, ValueError):  # a container may have less than its host
        return min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total


def require_memory(numbers: int, what: str) -> None:
    """Refuse a request that holds more 8-byte numbers than fit."""
    if 8 * numbers > _memory():
        raise ValueError(
            f"{what} would need about {8 * numbers // 10**9:,} GB of memory, and this machine "
            f"has {_memory() / 1e9:.0f} GB"
        )


def numbers_in_a_run(dim: int, arms: int, *, shared: bool) -> int:
    """Count an episode's waiting rows and factors, the solver's copies, and a block's contexts."""
    episodes = 1 if shared else arms
    return episodes * dim * (max(1024, 2 * dim) + 2 * dim) + 6 * dim**2 + 8 * arms * (dim + 8)


def require_room(bandit: Bandit, *, runs: int, jobs: int) -> None:
    dim, arms = bandit.dimension, bandit.arms
    numbers = numbers_in_a_run(dim, arms, shared=bandit.model == "single")
    own = callable(bandit.adversary) and not isinstance(bandit.adversary, Strategy)
    if own and bandit.adversary not in ADVERSARIES.values():
        numbers += 3 * bandit.horizon * (arms + 1) * dim  # the history, as it doubles
    what = (
        f"dimension {dim}, with {arms} arms, {bandit.horizon} rounds, {runs} runs and {jobs} jobs,"
    )
    require_memory(jobs * numbers + 1500 * runs, what)


def _seconds_each(do: Callable[[int], object], most: int) -> float:
    """Time batches that double, up to ``most`` steps in all. Return the least time per step."""
    paces: list[float] = []
    steps, spent = 1, 0.0
    while most and (spent < _PROBE_SECONDS or len(paces) < _FEWEST_PROBES):
        started = time.monotonic()
        do(steps)
        seconds = time.monotonic() - started
        spent += seconds if paces else 0
        paces.append(seconds / steps)
        most -= steps
        steps = min(2 * steps, most)
    return min(paces)


def _seconds_a_round(setting: Setting, rng: np.random.Generator) -> dict[str, float]:
    policy, world = setting.start(rng)
    pace = _seconds_each(lambda rounds: deque(play(policy, world, rounds), 0), setting.horizon)
    return {"seconds": pace}


def duration(seconds: float) -> str:
    units = (86400, "days"), (3600, "hours"), (60, "minutes")
    size, unit = next(((n, name) for n, name in units if seconds >= 2 * n), (1, "seconds"))
    return f"{seconds / size:,.0f} {unit}"


def time_estimate(sweep: Sweep, plan: Sequence[tuple[Setting, int]]) -> str | None:
    """Time each policy on its longest setting, and say how long all runs take if that is long."""
    if sweep.deadline is not None:
        return None
    longest = {id(s.policy): s for s, _ in sorted(plan, key=lambda item: item[0].horizon)}
    cells = {key: sweep.cell(_seconds_a_round, s, decides=True) for key, s in longest.items()}
    sweep.fill(dict.fromkeys(cells.values(), 1))
    if not all(cell.values for cell in cells.values()):
        return None  # the runs themselves will report it, with the claim and the run
    costs, jobs = {key: cell.values[0]["seconds"] for key, cell in cells.items()}, sweep.jobs
    rounds = sum(setting.horizon * runs for setting, runs in plan)
    seconds = sum(setting.horizon * runs * costs[id(setting.policy)] for setting, runs in plan)
    if seconds / jobs < WORTH_SAYING_SECONDS:
        return None
    return (
        f"Time estimate: about {duration(seconds / jobs)}, for {rounds:,} rounds at "
        f"{1e6 * seconds / rounds:,.1f} microseconds each."
    )


def claims_estimate(sweep: Sweep, claims: Sequence[Claim], scale: int) -> str | None:
    plan = {
        point.argument: point.runs * scale
        for claim in claims
        if details_of(claim).policy is not None and not details_of(claim).skip
        for point in grid_points(claim)
    }
    return time_estimate(sweep, list(plan.items())) if plan else None


def width_estimate(norm: Norm, theta: Array, samples: int) -> str | None:
    """Time a few samples, and say how long all take if that is long."""
    rng = generator(0)
    seconds = samples * _seconds_each(lambda few: width_samples(norm, theta, few, rng), samples)
    if seconds < WORTH_SAYING_SECONDS:
        return None
    return f"Time estimate: about {duration(seconds)}, for {samples:,} samples."
