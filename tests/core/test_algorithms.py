import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from greedybounds import L1, Algorithm1, Algorithm2, Problem
from greedybounds.bounds.bandit.measures import bandit_run
from greedybounds.bounds.bandit.setting import Setting
from greedybounds.bounds.bandit.structure import Structure
from greedybounds.core.adversaries import ADVERSARIES
from greedybounds.core.algorithms import episodic
from greedybounds.core.arrays import generator
from greedybounds.core.contexts import DenseContexts
from greedybounds.core.estimators import puffer
from greedybounds.core.simulator import play

SMALL = Setting(structure=Structure(L1(), 4, 2), warm_start=24, horizon=600, sigma=0.2, noise=0.1)
MULTI = Problem(dim=3, arms=5, horizon=100, shared_parameter=False, norm=L1(), warm_start=3)
seeds = st.integers(0, 2**32)


def fitted_samples(setting, seed):
    """Play a run, and return each sample's size as it is fitted, beside the blocks."""
    sizes = []

    def spy(sample, norm, radius):
        sizes.append((sample, sample.count))
        return puffer(sample, norm, radius)

    policy, world = replace(setting, policy=episodic).start(generator(seed))
    policy.estimator = spy
    return sizes, list(play(policy, world, setting.horizon))


@pytest.mark.parametrize("kind", [np.float16, np.float32, int])
def test_rows_of_any_number_type_are_fitted_as_floats(kind):
    policy = Algorithm1(replace(MULTI, dim=2, shared_parameter=True), generator(0))
    rows = np.array([[1, 0], [0, 1], [1, 1]], dtype=kind)
    policy.update(np.zeros(3, dtype=int), rows, np.array([2, 3, 5], dtype=kind))
    assert policy.estimate == pytest.approx([2, 3], abs=1e-12)


@given(start=st.integers(4, 60), seed=seeds)
def test_episodes_double_and_each_is_fitted_alone(start, seed):
    sizes, _ = fitted_samples(replace(SMALL, warm_start=start), seed)
    counts = [count for _, count in sizes]
    assert counts == [start * 2**episode for episode in range(len(counts))]
    assert sum(counts) <= SMALL.horizon < sum(counts) + 2 * counts[-1]


@given(start=st.integers(16, 60), seed=seeds)
def test_each_arm_doubles_its_own_episodes(start, seed):
    sizes, blocks = fitted_samples(replace(SMALL, model="multi", warm_start=start), seed)
    arms = np.concatenate([block.arms for block in blocks])
    assert np.array_equal(arms[:start], np.arange(start) % 4)
    expected = []
    for first, pulls in zip(np.bincount(arms[:start]), np.bincount(arms), strict=True):
        expected += [first * 2**e for e in range(20) if first * (2 ** (e + 1) - 1) <= pulls]
    assert sorted(count for _, count in sizes) == sorted(expected)


@pytest.mark.parametrize("model", ["single", "multi"])
@given(adversary=st.sampled_from(list(ADVERSARIES.values())), seed=seeds)
def test_a_rounds_regret_is_within_its_bound(model, adversary, seed):
    """Greedy's regret is at most the two arms' contexts times their estimation errors."""
    policy, world = replace(SMALL, model=model, adversary=adversary).start(generator(seed))
    list(play(policy, world, SMALL.warm_start))
    errors = np.linalg.norm(np.broadcast_to(policy.estimate - world.truth, (4, 4)), axis=1)
    contexts = world.draw(200, policy.estimate)
    arms = policy.choose(contexts)
    block, rounds = world.pull(arms), np.arange(200)
    slack = np.linalg.norm(np.asarray(contexts), axis=2) * errors
    assert (block.regret <= slack[rounds, block.best] + slack[rounds, arms] + 1e-12).all()


def test_ties_favour_no_arm():
    policy = Algorithm1(replace(MULTI, arms=4, shared_parameter=True), generator(0))
    policy.estimate = np.zeros(3)
    pulls = np.bincount(policy.choose(DenseContexts(np.ones((4000, 4, 3)))))
    assert pulls == pytest.approx([1000] * 4, abs=110)


def test_an_arm_that_would_never_be_observed_is_refused():
    with pytest.raises(ValueError, match="at least 5"):
        Algorithm2(MULTI, generator(0))


def test_the_error_depends_on_kappa_over_sigma_alone_at_tiny_sigma():
    def mean_error(sigma):
        setting = Setting(
            structure=Structure(L1(), 32, 4), warm_start=64, horizon=3968, sigma=sigma, noise=sigma
        )
        errors = [bandit_run(setting, generator(run))["error"] for run in range(12)]
        return np.mean(errors)

    assert mean_error(1e-8) == pytest.approx(mean_error(1e-4), rel=0.01)
    with pytest.raises(ValueError, match="rounding"):
        replace(SMALL, sigma=1e-14)


@pytest.mark.parametrize("model", ["single", "multi"])
def test_memory_does_not_grow_with_the_horizon(model):
    def peak(horizon):
        policy, world = replace(SMALL, model=model, horizon=horizon).start(generator(0))
        blocks = play(policy, world, horizon)
        next(blocks)
        tracemalloc.start()
        assert sum(len(block.arms) for block in blocks) == horizon - SMALL.warm_start
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(2**12)  # loads the compiled loops
    assert peak(2**18) < 1.3 * peak(2**15)
