import math

import numpy as np
import pytest
from scipy import stats

from greedybounds.bounds.rare import levels
from greedybounds.bounds.rare.estimates import (
    Experiment,
    chance_above,
    descent,
    mean_outcome,
    stages_to,
)
from greedybounds.bounds.statistics.chances import Chances


def experiment(measure, seed=0):
    return Experiment(measure, lambda runs: (runs, np.array(runs)), np.random.default_rng(seed))


def estimates(measure, threshold, repeats, chains):
    found, own = [], experiment(measure)
    for _ in range(repeats):
        pilot = stages_to(own, 4, lambda stage: stage.level.floor > threshold)
        found.append(chance_above(threshold, descent(pilot, own, chains)).estimate)
    return Chances(1, np.array(found), 0)


@pytest.mark.parametrize(
    ("measure", "threshold", "truth"),
    [
        (lambda rng: rng.normal(size=9).sum(), 18, stats.norm.sf(6)),
        (lambda rng: rng.integers(2, size=60).sum(), 48, stats.binom.sf(48, 60, 0.5)),
        (lambda rng: float(rng.random() < 1e-7), 0, 1e-7),
    ],
    ids=["smooth", "coins", "a switch"],
)
def test_the_interval_covers_a_rare_chance(measure, threshold, truth):
    low, high = estimates(measure, threshold, 8, 16).interval(0.99)
    assert truth / 100 < low < truth < high < 30 * truth


def test_the_estimate_is_unbiased_although_the_chains_never_move(monkeypatch):
    monkeypatch.setattr(levels.Chains, "_step", lambda self, states, move, level: states)
    own, fixed = experiment(lambda rng: rng.random()), [levels.Level(0.75), levels.Level(0.95)]
    moves = (levels.Move(1.0, redraws=False),)
    pilot = [levels.Stage(each._replace(moves=moves), 1, [], []) for each in [fixed[0], *fixed]]
    found = [chance_above(0.99, descent(pilot, own, 2)).estimate for _ in range(2000)]
    assert abs(np.mean(found) - 0.01) < 4 * stats.sem(found) < 0.006


def test_a_mean_settles_only_if_it_exists():
    light = [mean_outcome(experiment(lambda rng: rng.lognormal(0, 5), s), 4, 16) for s in range(6)]
    assert sum(each.is_settled for each in light) > 3  # a point goes by the majority
    assert 1 / 3 < np.mean([each.outcome for each in light]) / math.exp(12.5) < 3
    assert not mean_outcome(experiment(lambda rng: rng.pareto(0.8)), 4, 0).is_settled
