"""The compiled loops, against plain numpy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from greedybounds import L1, Problem
from greedybounds.core import loops
from greedybounds.core.adversaries import Bisect
from greedybounds.core.arrays import generator
from greedybounds.core.contexts import LazyContexts, Means

FEW_VALUES = st.sampled_from([-np.inf, -1.0, 0.0, 2.0, np.inf])


@given(arrays(float, array_shapes(min_dims=2, max_dims=2), elements=FEW_VALUES))
def test_the_highest_score_and_its_ties_are_found(scores):
    arms = np.empty(len(scores), dtype=np.intp)
    has_tie = loops.find_highest(scores, arms)
    assert arms.tolist() == scores.argmax(axis=1).tolist()
    assert has_tie == ((scores == scores.max(axis=1, keepdims=True)).sum() > len(scores))


def test_regret_is_against_the_best_arm():
    best, regret = loops.best_and_regret(np.array([[1.0, 4.0], [3.0, 2.0]]), np.array([0, 0]))
    assert (best.tolist(), regret.tolist()) == ([1, 0], [3, 0])


@pytest.mark.parametrize("arm", range(3))
def test_a_score_of_nan_is_refused_for_any_arm(arm):
    scores = np.eye(3)
    scores[1, arm] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        loops.find_highest(scores, np.empty(3, dtype=np.intp))


@given(
    sizes=arrays(float, st.integers(1, 12), elements=st.floats(-5, 5)),
    extra=st.floats(-20, 0),
    weight=st.sampled_from([0.0, 0.5, 4.0]),
)
def test_the_level_solves_its_equation(sizes, extra, weight):
    level = loops.level(sizes, extra, weight)
    assert extra + (sizes - level).clip(0).sum() == pytest.approx(weight * level, abs=1e-11)


@pytest.mark.parametrize(
    ("quota", "rounds"), [([2, 9], 3), ([9, 2], 4), ([2.5, 9], 3), ([9, 9], 5)]
)
def test_a_block_ends_when_an_arm_has_no_whole_pull_left(quota, rounds):
    assert loops.rounds_within(np.array([0, 1, 0, 1, 0]), np.array(quota, dtype=float)) == rounds


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_scores_keep_the_perturbation_at_any_scale_of_theta(scale):
    def scores(theta):
        means = Means(np.zeros((1, 2, 3)), np.zeros(5, dtype=np.intp))
        return LazyContexts(means, 1.0, generator(0)).scores(theta)

    theta = np.array([1.0, -2.0, 3.0])
    assert scores(scale * theta) / scale == pytest.approx(scores(theta))


def test_an_adversary_refuses_an_estimate_that_it_cannot_aim_at():
    problem = Problem(dim=2, arms=3, horizon=9, shared_parameter=True, norm=L1(), warm_start=1)
    adversary = Bisect(problem, np.array([1.0, 0.0]), generator(0))
    assert adversary.against([0, 1])[0] == pytest.approx([0.5**0.5, -(0.5**0.5)])
    with pytest.raises(ValueError, match="broadcast"):
        adversary.against(np.ones((2, 2)))
    with pytest.raises(ValueError, match="too large"):
        adversary.against(np.full(2, 1e200))
