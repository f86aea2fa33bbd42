"""The gallery's findings by a second, direct calculation, and its exact inequalities."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, target
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.signal import fftconvolve
from scipy.stats import norm

from greedybounds import simulate
from greedybounds.bounds.gallery import greedy_intercept, self_normalised, simplified_radius
from greedybounds.bounds.gallery.lasso import lasso
from greedybounds.core.arrays import generator


def crossing_chance(thresholds):
    """Integrate a Gaussian walk's density, removing what has S^2 / (1 + t) above the threshold."""
    step = 0.02
    places = np.arange(-160, 160 + step / 2, step)
    kernel = norm.pdf(np.arange(-8, 8 + step / 2, step)) * step
    alive = 1.0 * (np.abs(places) < step / 2)
    for t, threshold in enumerate(thresholds, 1):
        inside = ((np.sqrt(threshold * (1 + t)) - np.abs(places)) / step + 0.5).clip(0, 1)
        alive = fftconvolve(alive, kernel, "same") * inside
    return 1 - alive.sum()


@pytest.mark.parametrize(
    ("entry", "deltas", "exact"), [(simplified_radius, 1, 0.195), (self_normalised, 2, 0.056)]
)
def test_only_the_simplified_radius_fails_more_often_than_delta(entry, deltas, exact):
    chance = crossing_chance(np.log(2 + np.arange(1000)) + deltas * np.log(1 / 0.1))
    assert chance == pytest.approx(exact, abs=0.004)
    share = np.mean([entry.failure(1000, 1, 0.1, generator(run)) for run in range(4000)])
    assert share == pytest.approx(chance, abs=4 * np.sqrt(chance / 4000))


def test_a_plain_simulation_of_greedy_sticks_as_often_with_an_intercept():
    bandit, runs, rounds, rng = greedy_intercept.THEOREM.bandit, 2000, 1000, generator(1)
    grams, moments, every = np.zeros((runs, 2, 2, 2)), np.zeros((runs, 2, 2)), np.arange(runs)
    late = np.zeros(runs)
    for t in range(rounds):
        x = np.c_[np.ones(runs), rng.uniform(-1, 1, runs)]
        values, arms = x @ np.transpose(bandit.theta), np.full(runs, t % 2)
        if t >= bandit.warm_start:
            arms = np.vecdot(np.linalg.solve(grams, moments[..., None])[..., 0], x[:, None]).argmax(
                1
            )
        rewards = values[every, arms] + bandit.noise * rng.standard_normal(runs)
        grams[every, arms] += x[:, :, None] * x[:, None]
        moments[every, arms] += rewards[:, None] * x
        late += (values.max(axis=1) - values[every, arms]) * (t >= rounds / 2)

    def stuck(regrets):  # one arm alone loses 0.125 a round
        return np.mean(regrets > 0.1 * rounds / 2)

    [curves] = simulate(
        replace(bandit, horizon=rounds), "greedy", runs=runs, jobs=1
    ).curves.values()
    assert stuck(late) > 0.01
    assert stuck(curves.regret_last_half) == pytest.approx(
        stuck(late), abs=4 * np.sqrt(2 * stuck(late) / runs)
    )


ROWS = arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=6), elements=st.floats(-30, 30))


@given(rows=ROWS, ridge=st.floats(0.01, 100))
def test_the_determinant_trace_inequality(rows, ridge):
    """It turns log det V into the simplified radius, and is an equality for orthonormal rows."""
    dim = rows.shape[1]
    log_det = np.linalg.slogdet(np.eye(dim) + rows.T @ rows / ridge)[1]
    bound = dim * np.log1p(np.square(rows).sum() / (dim * ridge))
    target(log_det / bound if bound > 1e-9 else 0.0)
    assert log_det <= bound + 1e-7


@given(seed=st.integers(0, 1000), n=st.integers(3, 30), penalty=st.floats(0.01, 1))
def test_the_lasso_meets_its_optimality_conditions(seed, n, penalty):
    rng = generator(seed)
    rows, rewards = rng.standard_normal((n, 12)), 3 * rng.standard_normal(n)
    theta = lasso(rows, rewards, penalty)
    gradient = (rewards - rows @ theta) @ rows / n
    assert np.abs(gradient).max() <= penalty + 1e-7
    assert gradient @ theta == pytest.approx(penalty * np.abs(theta).sum(), abs=1e-6)
