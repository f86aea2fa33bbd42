"""The compiled loops, against plain numpy."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from greedybounds import L1, Bandit, Problem, Zero, simulate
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
    best, regret = np.empty(2, np.intp), np.empty(2)
    loops.fill_best_and_regret(best, regret, np.array([[1.0, 4.0], [3.0, 2.0]]), np.array([0, 0]))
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
def test_the_threshold_solves_its_equation(sizes, extra, weight):
    level = loops.threshold(sizes, extra, weight)
    assert extra + (sizes - level).clip(0).sum() == pytest.approx(weight * level, abs=1e-11)


@pytest.mark.parametrize(
    ("quota", "rounds"), [([2, 9], 3), ([9, 2], 4), ([2.5, 9], 3), ([9, 9], 5)]
)
def test_a_block_ends_when_an_arm_has_no_whole_pull_left(quota, rounds):
    assert (
        loops.rounds_until_quota(np.array([0, 1, 0, 1, 0]), np.array(quota, dtype=float)) == rounds
    )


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


@pytest.mark.parametrize("dim", [1, 3, 20])
def test_bisect_does_not_aim_along_rounding_error(dim):
    problem = Problem(dim=dim, arms=2, horizon=9, shared_parameter=True, norm=L1(), warm_start=1)
    rng = generator(dim)
    for theta in rng.standard_normal((50, dim)):
        adversary = Bisect(problem, theta, rng)
        mean, _ = means = adversary.against(rng.uniform(0.1, 9) * theta)
        assert means == pytest.approx(adversary.against(theta))
        assert (mean @ theta, mean @ mean) == pytest.approx((0, min(dim - 1, 1)), abs=1e-12)


@pytest.mark.parametrize("theta", [1.0, np.ones(1), np.ones((2, 1)), np.ones(3, np.float16)])
def test_an_adversary_broadcasts_theta_before_it_aims(theta):
    problem = Problem(dim=3, arms=2, horizon=9, shared_parameter=True, norm=L1(), warm_start=1)
    given, whole = (Bisect(problem, each, generator(0)) for each in (theta, np.ones(3)))
    assert given.against([3, 1, 2]) == pytest.approx(whole.against([3, 1, 2]))


def test_a_mean_of_nan_is_blamed_on_the_adversary():
    class Broken(Zero):
        def against(self, estimate):
            return np.full(self.truth.shape, np.nan)

    with pytest.raises(ValueError, match="the adversary gave NaN"):
        simulate(Bandit(adversary=Broken, horizon=50), runs=1, jobs=1)


def test_a_huge_radius_overflows_nothing():
    projected = L1().project(np.array([1.7e308, 1e308, 1, 1]), radius=1e308)
    assert projected == pytest.approx([0.85e308, 0.15e308, 0, 0])


def test_the_loops_run_as_python_for_debugging_and_keep_within_their_arrays():
    script = (
        "import greedybounds as gb\n"
        "for model in ('single', 'multi'):\n"
        "    gb.simulate(gb.Bandit(model=model, dim=3, horizon=60), runs=1, jobs=1)"
    )
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
