"""The paper's rates at drawn settings. Each property compares the means at two of them."""

import math
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greedybounds import Algorithm1, Algorithm2, Bandit
from greedybounds.bounds.bandit.description import setting_of
from greedybounds.bounds.bandit.experiment import QUANTITIES, with_values
from greedybounds.bounds.paper.paths import on_estimate_from
from greedybounds.core.algorithms import episodic

STANDARD_ERRORS = 4
few = settings(max_examples=10)


def log_mean(quantity, values, policy, runs):
    """Return the log of the mean, and its standard error."""
    wanted, setting = QUANTITIES[quantity], setting_of(with_values(Bandit(), values), policy)
    rng = np.random.default_rng(list(repr(setting).encode()))
    found = np.array([wanted.measure(setting, rng)[wanted.key] for _ in range(runs)])
    return math.log(found.mean()), found.std(ddof=1) / found.mean() / math.sqrt(runs)


def assert_scales_by(factor, quantity, before, after, policy=episodic, runs=32):
    (old, old_error), (new, new_error) = (
        log_mean(quantity, values, policy, runs) for values in (before, after)
    )
    tolerance = STANDARD_ERRORS * math.hypot(old_error, new_error)
    assert tolerance < math.log(2), "so noisy a comparison could not fail"
    assert abs(new - old - math.log(factor)) < tolerance


@st.composite
def bandits(draw, adversaries=("zero", "bisect", "cancel")):
    """The noise keeps the error between sigma and 1, where the bounds are attained."""
    dim, sigma = draw(st.sampled_from([8, 12, 16])), 10 ** draw(st.floats(-6, -4))
    return {
        "p": dim,
        "s": draw(st.integers(2, dim // 2)),
        "k": draw(st.integers(2, 8)),
        "sigma": sigma,
        "kappa": sigma * draw(st.floats(0.05, 0.3)),
        "noise_law": draw(st.sampled_from(["gaussian", "sign"])),
        "norm": draw(st.sampled_from(["l1", "dense", "group:2", "ksupport:1"])),
        "adversary": draw(st.sampled_from(adversaries)),
    }


def four_times_the_rounds(factor, quantity, bandit, policy=episodic):
    """Episodes of 256 rounds are far from the spike at n = p."""
    before, after = (on_estimate_from(n, **bandit) for n in (256, 1024))
    assert_scales_by(factor, quantity, before, after, policy)


def four_times_the_arms(bandit, policy=episodic):
    """Each arm's episodes end in step for both, and T is the same."""
    arms = 2 * math.ceil(bandit["k"] / 4)
    before, after = (
        bandit | {"model": "multi", "k": k, "warm_start": 64 * k, "T": 2048 * arms}
        for k in (arms, 4 * arms)
    )
    assert_scales_by(2, "regret_last_half", before, after, policy, runs=12)


@few
@given(bandits())
def test_four_times_the_rounds_halve_the_error(bandit):
    four_times_the_rounds(1 / 2, "error", bandit)


@few
@given(bandits(["bisect"]))
def test_four_times_the_rounds_double_the_regret(bandit):
    four_times_the_rounds(2, "regret_last_half", bandit)


@few
@given(bandits())
def test_twice_the_perturbation_halves_the_error(bandit):
    before = on_estimate_from(256, **bandit)
    assert_scales_by(1 / 2, "error", before, before | {"sigma": 2 * bandit["sigma"]})


@settings(max_examples=4)
@given(bandits())
def test_twice_the_perturbation_quadruples_the_restricted_eigenvalue(bandit):
    before = bandit | {"warm_start": 48, "T": 96, "norm": "l1"}  # whose RE is certified
    after = before | {"sigma": 2 * bandit["sigma"], "kappa": 2 * bandit["kappa"]}
    assert_scales_by(4, "restricted_eigenvalue", before, after, runs=8)


@settings(max_examples=5)
@given(bandits(["bisect"]))
def test_four_times_the_arms_double_the_regret_with_a_parameter_for_each(bandit):
    four_times_the_arms(bandit)


@settings(max_examples=1)
@given(bandits(["bisect"]))
def test_an_algorithm_whose_episodes_do_not_grow_fails_them(bandit):
    for check in (
        partial(four_times_the_rounds, 1 / 2, "error", bandit, partial(Algorithm1, growth=1)),
        partial(
            four_times_the_rounds, 2, "regret_last_half", bandit, partial(Algorithm1, growth=1)
        ),
        partial(four_times_the_arms, bandit, partial(Algorithm2, growth=1)),
    ):
        with pytest.raises(AssertionError, match=r"assert .* < "):
            check()
