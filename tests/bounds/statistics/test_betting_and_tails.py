import math

import numpy as np
import pytest

from greedybounds.bounds.statistics.betting import log_wealth
from greedybounds.bounds.statistics.tails import heavy_among, tail_of

LAWS = {
    "exponential": lambda rng, size: rng.exponential(size=size),
    "coin": lambda rng, size: 20.0 * (rng.random(size) < 0.05),
    "lognormal": lambda rng, size: rng.lognormal(-2, 2, size),
}


@pytest.mark.parametrize("law", LAWS)
def test_a_fair_game_seldom_pays_however_often_it_is_looked_at(law):
    rng, looks = np.random.default_rng(0), (8, 16, 32, 64, 128, 256)
    games = LAWS[law](rng, (400, looks[-1])) - 1
    wins = [any(log_wealth(game[:n], 1) > math.log(20) for n in looks) for game in games]
    assert np.mean(wins) <= 1 / 20


def test_an_unfair_game_pays():
    games = np.random.default_rng(0).exponential(1.5, (50, 256)) - 1
    assert np.median([log_wealth(game, 1) for game in games]) > math.log(10**4)


@pytest.mark.parametrize("shape", [0.3, 1.2])
def test_the_shape_of_a_pareto_tail_is_estimated(shape):
    tail = tail_of(np.random.default_rng(0).random(4000) ** -shape, 1)
    assert tail.shape == pytest.approx(shape, rel=0.3)
    assert (tail.is_shown_light, tail.is_shown_heavy) == (shape < 1, shape > 1)


@pytest.mark.parametrize(("shape", "least", "most"), [(1.0, 0, 12), (0.5, 400, 400)])
def test_a_tail_that_is_tested_at_every_doubling_seldom_looks_light_by_chance(shape, least, most):
    def is_ever_light(runs):
        return any(tail_of(runs[: 384 * 2**n], 1).is_shown_light for n in range(8))

    rng = np.random.default_rng(0)
    assert least <= sum(is_ever_light(rng.random(384 * 2**7) ** -shape) for _ in range(400)) <= most


@pytest.mark.parametrize(("spike", "is_heavy"), [(1.5, False), (9.0, True)])
def test_a_few_large_runs_at_each_setting_show_a_heavy_tail_together(spike, is_heavy):
    runs = np.r_[np.linspace(1, 1.1, 30), spike**0.5, spike]
    tails = [tail_of(size * runs, 1) for size in range(1, 8)]
    assert not any(tail.is_shown_heavy for tail in tails)
    assert any(heavy_among(tails)) == is_heavy
