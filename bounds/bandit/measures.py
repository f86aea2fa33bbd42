"""What is measured in one run. Each function plays the real algorithm, and none knows a rate."""

import math
import re
from bisect import bisect_left
from collections import deque
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any

import numpy as np

from greedybounds.bounds.bandit.setting import Setting
from greedybounds.bounds.bandit.structure import Structure
from greedybounds.bounds.geometry.certificate import (
    certified_re,
    has_certificate,
    smallest_eigenvalue,
)
from greedybounds.bounds.geometry.eigenvalue import re_bracket
from greedybounds.bounds.geometry.width import width_samples
from greedybounds.core.algorithms import Algorithm2
from greedybounds.core.arrays import Arms, Array
from greedybounds.core.environment import LinearBandit
from greedybounds.core.policy import estimate_of
from greedybounds.core.simulator import play

Readings = dict[str, float]
NO_ESTIMATE = -1.0  # stands for the error, as stored measurements hold no NaN
UNCONVERGED = "unconverged"  # how many iterative solves of a run did not converge
FROM_ABOVE = "the RE is from above"
STOPPED_LEARNING = (
    "The policy's regret per round does not fall with time, so it would pass only by not learning."
)


class Quantity(StrEnum):
    """What the measures return. The texts are stored in reports, and must stay as they are."""

    REGRET = "regret"
    LATE_REGRET = "regret over the last half"
    MIDDLE_REGRET = "regret over the second quarter"
    GREEDY_REGRET = "regret after the warm start"
    ERROR = "error"
    EPISODES = "2^(estimates made)"
    WORST_SHARE = "worst arm's share of its rounds"
    WARM_START = "warm start"
    FIRST_POSITIVE = "first n with RE > 0"
    FAILURE_RATE = "failure rate"
    RE_FROM_BELOW = "RE, from below"
    RE = "RE"
    WIDTH = "width"


def bandit_run(setting: Setting, rng: np.random.Generator) -> Readings:
    """Measure regret, in all and over the last half, and the final estimate's error if any."""
    found = curves_at(np.array([setting.horizon]), setting, rng)
    [found[Quantity.REGRET]], [error] = found[Quantity.REGRET], found.pop(Quantity.ERROR)
    return found if error == NO_ESTIMATE else found | {Quantity.ERROR: error}


def curve_rounds(horizon: int) -> Arms:
    """Return at most 128 rounds, which suit both a linear and a log axis."""
    spaced = np.r_[np.geomspace(1, horizon, 64), np.linspace(0, horizon, 65)]
    return np.unique(spaced.round().clip(1).astype(np.intp))


def bandit_curves(setting: Setting, rng: np.random.Generator) -> dict[str, Any]:
    """Measure the same, with cumulative regret and the error at each of ``curve_rounds``."""
    return curves_at(curve_rounds(setting.horizon), setting, rng)


def curves_at(rounds: Arms, setting: Setting, rng: np.random.Generator) -> dict[str, Any]:
    policy, environment = setting.start(rng)
    played, total, horizon = 0, 0.0, setting.horizon
    stretches = {
        Quantity.LATE_REGRET: (horizon // 2, horizon),
        Quantity.MIDDLE_REGRET: (horizon // 4, horizon // 2),
        Quantity.GREEDY_REGRET: (setting.warm_start, horizon),
    }
    sums: dict[str, float] = dict.fromkeys(stretches, 0.0)
    regret: list[float] = []
    errors: list[float] = []
    for block in play(policy, environment, setting.horizon, rounds.tolist()):
        if block.estimates:
            reached = rounds[len(regret) : len(regret) + len(block.estimates)]
            regret += (total + block.regret.cumsum()[reached - played - 1]).tolist()
            errors += [_error(estimate, environment.truth) for estimate in block.estimates]
        block_regret, block_end = block.regret.sum(), played + len(block.arms)
        for name, (start, end) in stretches.items():
            if start <= played and block_end <= end:
                sums[name] += block_regret
            elif start < block_end and played < end:
                sums[name] += block.regret[max(0, start - played) : end - played].sum()
        total, played = total + block_regret, block_end
    stalls = getattr(policy, "unconverged", 0)
    return {Quantity.REGRET: regret, **sums, Quantity.ERROR: errors, UNCONVERGED: stalls}


def _error(estimate: Array | None, truth: Array) -> float:
    if estimate is None:
        return NO_ESTIMATE
    gap = estimate - truth
    return math.sqrt(gap.dot(gap)) if gap.ndim == 1 else float(np.sqrt(np.vecdot(gap, gap)).mean())


def episode_count(setting: Setting, rng: np.random.Generator) -> Readings:
    policy, environment = setting.start(rng)
    estimates = {
        np.asarray(estimate_of(policy, setting.arms, setting.dim), dtype=float).tobytes()
        for _ in play(policy, environment, setting.horizon)
    }
    return {Quantity.EPISODES: 2.0 ** min(len(estimates), 1000)}


def pulls_when_best(setting: Setting, rng: np.random.Generator) -> Readings:
    """After the warm start, how often is the most neglected arm chosen when it is the best?"""
    policy, environment = setting.start(rng)
    deque(play(policy, environment, setting.warm_start), maxlen=0)
    best, chosen = np.zeros(setting.arms), np.zeros(setting.arms)
    for block in play(policy, environment, setting.horizon - setting.warm_start):
        best += np.bincount(block.best, minlength=setting.arms)
        chosen += np.bincount(block.best[block.arms == block.best], minlength=setting.arms)
    return {Quantity.WORST_SHARE: (chosen[best > 0] / best[best > 0]).min()}


def needed_warm_start(setting: Setting, rng: np.random.Generator) -> Readings:
    """Find the shortest round robin after which greedy picks the best arm half the time."""
    policy, environment = setting.start(rng)
    if not isinstance(policy, Algorithm2):
        raise ValueError("the needed warm start is Algorithm 2's: use model multi, and no policy")
    # Lengths double from a random start, so that the result is not biased toward any of them.
    pulls, before = int(setting.dim * 2 ** (1 + rng.random())), None
    while pulls * setting.arms < setting.warm_start:
        deque(play(policy, environment, pulls * setting.arms - policy.rounds), maxlen=0)
        share = _share_right_if_stopped(policy, environment)
        if share >= 0.5:
            overshoot = 0.0 if before is None else (share - 0.5) / (share - before)
            return {Quantity.WARM_START: policy.rounds / 2**overshoot}
        pulls, before = 2 * pulls, share
    raise ValueError(f"greedy is still mostly wrong after {policy.rounds} rounds of warm start")


def _share_right_if_stopped(policy: Algorithm2, environment: LinearBandit) -> float:
    trial = policy.with_warm_start_ended()
    contexts = environment.draw(1024, trial.estimate)
    return float(np.mean(trial.choose(contexts) == contexts.scores(environment.truth).argmax(1)))


def _rows(setting: Setting, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return the rows that the algorithm chose, and theta*."""
    policy, environment = setting.start(rng)
    blocks = play(policy, environment, setting.horizon)
    return np.vstack([block.rows for block in blocks]), environment.truth


def _is_positive(rows: Array, setting: Setting, truth: Array) -> bool:
    from greedybounds.bounds.geometry.conic import re_is_positive  # cvxpy takes a second to load

    return re_is_positive(rows, setting.structure.norm, truth)


def first_positive(setting: Setting, rng: np.random.Generator) -> Readings:
    """Find the fewest greedy rows whose RE is positive. A further row never lowers it to 0."""
    rows, truth = _rows(setting, rng)
    greedy = rows[setting.warm_start :]
    counts = range(1, len(greedy) + 1)
    index = bisect_left(counts, True, key=lambda n: _is_positive(greedy[:n], setting, truth))
    if index == len(counts):
        raise ValueError(f"the RE is still 0 after {len(greedy)} rows")
    return {Quantity.FIRST_POSITIVE: counts[index]}


def any_episode_fails(setting: Setting, rng: np.random.Generator) -> Readings:
    """Tell whether the RE is 0 in any of the doubling episodes, the warm start included."""
    rows, truth = _rows(setting, rng)
    ends = setting.warm_start * (2 ** np.arange(1, 20) - 1)
    episodes = np.split(rows, ends[ends < len(rows)])
    return {Quantity.FAILURE_RATE: any(not _is_positive(part, setting, truth) for part in episodes)}


def re_from_below(setting: Setting, rng: np.random.Generator) -> Readings:
    rows, _ = _rows(setting, rng)
    return {Quantity.RE_FROM_BELOW: smallest_eigenvalue(rows[setting.warm_start :])}


def restricted_eigenvalue(setting: Setting, rng: np.random.Generator) -> Readings:
    """Measure the RE of the last greedy episode's rows. An unfinished one counts if it is first."""
    policy, environment = setting.start(rng)
    if environment.truth.ndim > 1:
        raise ValueError("restricted_eigenvalue is about Algorithm 1: use model single")
    episodes, estimate = [list[Array]()], None
    for block in play(policy, environment, setting.horizon):
        episodes[-1].append(block.rows)
        if (latest := estimate_of(policy, setting.arms, setting.dim)) is not None:
            if estimate is None or not np.array_equal(latest, estimate):
                episodes.append([])
            estimate = latest.copy()
    _, *greedy = episodes
    if not (greedy and greedy[0]):
        raise ValueError("no greedy round was played, so T must exceed the warm start")
    rows, norm = np.vstack((greedy[:-1] or greedy)[-1]), setting.structure.norm
    if has_certificate(norm):
        return {Quantity.RE: certified_re(rows, norm, environment.truth)}
    return {Quantity.RE: re_bracket(rows, norm, environment.truth, rng=rng)[1], FROM_ABOVE: True}


def re_sign_and_bracket(setting: Setting, rng: np.random.Generator) -> Readings:
    """Measure whether the RE of greedy's rows is positive, and its bracket over sigma^2."""
    rows, truth = _rows(setting, rng)
    greedy = rows[setting.warm_start :]
    lower, upper = re_bracket(greedy / setting.sigma, setting.structure.norm, truth, rng=rng)
    return {"positive": _is_positive(greedy, setting, truth), "lower": lower, "upper": upper}


re_sign_and_bracket.__name__ = "re_all_round"  # a measure's released name seeds its runs


def cone_width(structure: Structure, rng: np.random.Generator) -> Readings:
    return {Quantity.WIDTH: width_samples(structure.norm, structure.draw(rng), 16, rng).mean()}


def has_stopped_learning(runs: Sequence[Mapping[str, Any]]) -> bool:
    """Tell whether a round of the last half costs as much as one of the quarter before it.

    Under a √T rate it costs 0.7 times as much, and for a policy that does not learn, the same.
    """
    late = sum(run.get(Quantity.LATE_REGRET, 0.0) for run in runs)
    middle = sum(run.get(Quantity.MIDDLE_REGRET, 0.0) for run in runs)
    return bool(late > 0.9 * 2 * middle)


def remarks(runs: Sequence[Mapping[str, Any]], setting: str) -> list[str]:
    """Return what a reader should know about how these runs of a bandit went."""
    found = []
    if stalled := sum(run.get(UNCONVERGED, 0) > 0 for run in runs):
        found.append(f"In {stalled} of {len(runs)} runs, an iterative solve did not converge.")
    if any(FROM_ABOVE in run for run in runs):
        found.append(
            "For this norm the restricted eigenvalue is not certified. It is the least value that "
            "a search found, so the true one may be lower."
        )
    hidden = [
        np.max(run.get(Quantity.ERROR, NO_ESTIMATE)) < 0 for run in runs if UNCONVERGED in run
    ]
    if any(hidden) and (aimed := re.search(r" (bisect|cancel|searched \w+), warm start", setting)):
        found.append(
            f"The policy shows no `estimate`, so {aimed[1]} was aimed by probing its choices."
        )
    return found
