"""The stand-in draws from the same laws as numpy's Generator, in the same shapes."""

import numpy as np
import pytest
from scipy import stats

from greedybounds.bounds.rare.standin import StandIn
from greedybounds.bounds.rare.tape import Move, Tape

DRAWS = {
    "standard_normal": (),
    "random": (),
    "standard_exponential": (),
    "standard_cauchy": (),
    "uniform": (-1, 3),
    "normal": (2, 3),
    "lognormal": (1, 0.5),
    "exponential": (2,),
    "laplace": (1, 2),
    "logistic": (1, 2),
    "gumbel": (1, 2),
    "pareto": (2.5,),
    "weibull": (1.5,),
    "rayleigh": (2,),
    "standard_t": (3,),
    "standard_gamma": (0.5,),
    "gamma": (2, 3),
    "chisquare": (4,),
    "beta": (2, 5),
    "geometric": (0.2,),
    "binomial": (30, 0.2),
    "poisson": (3.5,),
    "integers": (-2, 9),
    "choice": ([1.5, 2, 7],),
    "dirichlet": ([1, 2, 3],),
    "multinomial": (12, [0.2, 0.5, 0.3]),
    "multivariate_normal": ([0, 1], [[2, 1], [1, 2]]),
}


def standin(seed=0):
    return StandIn(np.random.SFC64(0)).play(Tape(np.random.default_rng(seed)))


def is_untouched(rng):
    return rng.bit_generator.random_raw() == np.random.SFC64(0).random_raw()


@pytest.mark.parametrize("method", DRAWS)
def test_each_method_has_numpys_law_and_shapes(method):
    ours, real = standin(), np.random.default_rng(1)
    for size in (None, 3, (2, 1)):
        a, b = (getattr(rng, method)(*DRAWS[method], size=size) for rng in (ours, real))
        assert (np.shape(a), np.asarray(a).dtype) == (np.shape(b), np.asarray(b).dtype)
    a, b = (getattr(rng, method)(*DRAWS[method], 4000).reshape(4000, -1) for rng in (ours, real))
    assert stats.ks_2samp(a, b).pvalue.min() > 1e-4
    assert is_untouched(ours)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.random() + rng.exponential() * rng.standard_normal(),
        lambda rng: rng.permutation(6)[0],
        lambda rng: rng.choice(8, 3, replace=False).sum(),
        lambda rng: rng.choice(3, p=[0.1, 0.2, 0.7]),
        lambda rng: rng.binomial(1, [0.1, 0.9]).sum(),
        lambda rng: rng.normal(scale=[1, 5]).sum(),
        lambda rng: sum(child.random() for child in rng.spawn(2)),
        lambda rng: stats.norm.rvs(random_state=rng),
    ],
)
def test_other_ways_to_draw_are_followed_too(draw):
    ours, real = standin(), np.random.default_rng(1)
    a, b = ([draw(rng) for _ in range(500)] for rng in (ours, real))
    assert stats.ks_2samp(a, b).pvalue > 1e-4
    assert is_untouched(ours)


@pytest.mark.parametrize("redraws", [False, True])
def test_a_move_keeps_the_law_and_stays_near(redraws):
    tape = Tape(np.random.default_rng(0))
    old = tape.read(((), 1), 4000)
    new = tape.moved(Move(0.1, redraws)).read(((), 1), 5000)
    assert stats.kstest(new, "norm").pvalue > 1e-3
    assert 0.85 < np.corrcoef(old, new[:4000])[0, 1] < 0.999
