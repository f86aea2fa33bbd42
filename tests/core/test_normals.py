import numpy as np
import pytest

from greedybounds.bounds.rare.standin import StandIn
from greedybounds.bounds.rare.tape import Tape
from greedybounds.core.arrays import generator
from greedybounds.core.normals import standard_normal


def test_the_draws_are_numpys_in_the_tail_too():
    expected = generator(0).standard_normal((1000, 2000))
    assert np.count_nonzero(np.abs(expected) > 3.66) > 300
    assert np.array_equal(standard_normal((1000, 2000), generator(0)), expected)


@pytest.mark.parametrize("make", [generator, np.random.default_rng])
def test_other_draws_go_on_from_the_same_state(make):
    def mixed(normals, rng):
        # An odd number of 32-bit draws leaves half of a word waiting in the state.
        return [
            part
            for size in (0, 1, 5, 300, 5000)
            for part in (rng.integers(7, size=3), normals((size,), rng), rng.random(2))
        ]

    ours = mixed(standard_normal, make(1))
    theirs = mixed(lambda shape, rng: rng.standard_normal(shape), make(1))
    assert np.array_equal(np.concatenate(ours), np.concatenate(theirs))


def test_subset_simulation_still_decides_the_draws():
    rng, tape = StandIn(np.random.SFC64(0)), Tape(generator(0))
    plain = standard_normal((5000,), rng.play(tape))
    assert np.array_equal(standard_normal((5000,), rng.play(tape, stretch=2)), 2 * plain)
