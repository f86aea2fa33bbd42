"""One repeat of subset simulation on a plain function. Exported scripts import this."""

from collections.abc import Callable
from typing import Any

import numpy as np

from greedybounds.bounds.rare.estimates import (
    CannotFollow,
    Experiment,
    chance_above,
    descent,
    exceeded_with,
    mean_outcome,
    stages_to,
)
from greedybounds.core.arrays import Array

Call = Callable[[np.random.Generator], Any]
_PILOT_CHAINS = 6
_CHAINS = 32
_PLAIN_RUNS = 10_000


def estimated_tail(
    call: Call,
    score: Callable[[Any], float],
    threshold: float,
    allowed: float,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """Return the chance of a score above the threshold, and the score with the allowed chance."""
    experiment = Experiment(call, lambda runs: (list(map(score, runs)), runs), rng)
    try:
        stages = stages_to(experiment, _PILOT_CHAINS, lambda stage: stage.chance <= allowed)
        stages = descent(stages, experiment, _CHAINS)
    except CannotFollow:
        stages = [experiment.plain_stage(_PLAIN_RUNS)]
    return chance_above(threshold, stages).estimate, exceeded_with(allowed, stages, rng).score


def estimated_mean(call: Call, rng: np.random.Generator) -> Array:
    """Return the mean of the numbers that a call gives."""

    def judge(runs: list[Any]) -> tuple[list[float], list[Array]]:
        arrays = [np.asarray(each, dtype=float) for each in runs]
        return [float(np.abs(each).sum()) for each in arrays], arrays

    return mean_outcome(Experiment(call, judge, rng), _PILOT_CHAINS, _CHAINS).outcome
