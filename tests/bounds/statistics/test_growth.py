import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from greedybounds.bounds.statistics.growth import Question, growth
from greedybounds.bounds.statistics.rates import Rate

X = np.geomspace(16, 2**18, 9)


def weighed(ratio, claimed=(0.5, 0), sign=1, stderr=0.01):
    return growth(
        np.log(X), np.log(ratio), stderr**2 * np.eye(X.size), Question(Rate(*claimed), sign)
    )


@pytest.mark.parametrize("ratio", [X**0, X**-0.3, 1 + 20 / X, X / (X + 200), 1 / np.log(X)])
def test_a_bounded_ratio_is_unlikely_to_grow(ratio):
    assert weighed(ratio).chance < 0.05


@pytest.mark.parametrize(
    ("ratio", "claimed", "rate"),
    [
        (X**0.3, (0.5, 0), (0.3, 0)),
        (np.log(X), (0.5, 0), (0, 1)),
        (X ** (1 / 6) / np.log(X), (0.5, 1), (1 / 6, -1)),
        ((3000 + X / 20) / X**0.5, (0.5, 0), (0.5, 0)),
    ],
)
def test_a_growing_ratio_is_named(ratio, claimed, rate):
    found = weighed(ratio, claimed)
    assert found.chance > 0.95
    assert found.rival == pytest.approx(rate, abs=0.08)


@given(scale=st.floats(1e-9, 1e9), power=st.floats(-0.3, 0.3))
def test_the_level_does_not_matter_and_the_two_sides_mirror_each_other(scale, power):
    upper, lower = weighed(X**power, (0, 0)), weighed(scale * X**-power, (0, 0), sign=-1)
    assert upper.chance == pytest.approx(lower.chance, abs=1e-6)


def test_noise_leaves_the_question_open():
    assert 0.1 < weighed(X**0.1, stderr=1.0).chance < 0.9
