"""A replay gives the true value or none, and leaves the user's program alone."""

import gc
import math
import sys
from fractions import Fraction
from functools import lru_cache

import flint
import numpy as np
import pytest
import scipy.special
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from greedybounds.bounds.exact import linalg
from greedybounds.bounds.exact.arrays import decimals
from greedybounds.bounds.exact.real import NotExact, Real, Undecided, precision, real
from greedybounds.bounds.exact.replay import Copier, TooSlow, Watch

THIRD = 1 / 3
SEEN = []


def replayed(function, *given, steps=10**6):
    with precision(200):
        return Watch(steps, 60).run(Copier().exact(function), *decimals(given))


def test_fractions_stay_exact():
    assert replayed(lambda n: sum(1 / k for k in range(1, n)) + 0.1, 4) == Fraction(29, 15)
    assert replayed(lambda n: np.arange(1, n + 1).prod(), 25) == math.factorial(25)
    assert replayed(lambda x: np.sqrt(x) + math.log2(8), 6.25) == Fraction(11, 2)


def test_a_float_from_outside_is_a_ball_that_holds_the_truth():
    found = replayed(lambda n: 3 * THIRD * n, 5)
    assert found.ball.contains(5)
    assert not found.is_fraction


def test_a_branch_on_equal_irrational_numbers_is_not_taken():
    with pytest.raises(Undecided):
        replayed(lambda x: 1 if math.sqrt(x) ** 2 > x else 0, 2)
    assert replayed(lambda x: max(math.sqrt(x) ** 2, x), 2).ball.contains(2)


def test_a_handler_in_the_measure_cannot_hide_that():
    def measure(x):
        try:
            return np.sqrt(x) ** 2 == x
        except Exception:
            return 7

    with pytest.raises(Undecided):
        replayed(measure, 2)


def test_a_huge_fraction_becomes_a_ball():
    found = replayed(lambda n: (1 + 1 / n) ** n, 10**12)
    assert 0 < real(1).exp().nearest_float() - found.nearest_float() < 2e-12


def test_code_that_was_not_copied_stops_the_replay():
    class Helper:
        def difference(self, n):
            return (1 + 1 / n) - 1

    helper = Helper()
    with pytest.raises(NotExact, match="difference"):
        replayed(lambda n: helper.difference(n), 10**17)


@pytest.mark.parametrize(
    ("measure", "named"),
    [(lambda x: scipy.special.jv(0, x), "jv"), (lambda x: np.float32(x), "float32")],
)
def test_the_call_that_prevents_it_is_named(measure, named):
    with pytest.raises(NotExact, match=named):
        replayed(measure, 0.3)


def test_an_endless_loop_is_stopped():
    def measure(x):
        while x > 0:
            x = x + 1

    with pytest.raises(TooSlow):
        replayed(measure, 1, steps=1000)


@lru_cache
def cached(x):
    return x / 3


def test_nothing_of_the_users_is_changed():
    def measure(x):
        global THIRD
        THIRD = 0
        SEEN.append(x)
        return cached(x)

    before = flint.ctx.prec, sys.getprofile()
    assert replayed(measure, 1) == Fraction(1, 3)
    assert (THIRD, SEEN, cached.cache_info().currsize) == (1 / 3, [], 0)
    assert (flint.ctx.prec, sys.getprofile()) == before


def test_a_collection_of_garbage_does_not_end_the_watch():
    """Python ignores what a __del__ raises, and would go on with no watch."""

    class Litter:
        def __del__(self):
            pass

    class Helper:
        @staticmethod
        def third(n):
            return n / 3

    def measure(n):
        kept = [[] for _ in range(10**5)]
        return Helper.third(n) if kept else 0

    gc.collect()
    litter = Litter()
    litter.itself = litter
    del litter
    with pytest.raises(NotExact, match="third"):
        replayed(measure, 1)
    assert gc.isenabled()


def test_a_function_with_no_source_is_replayed():
    assert replayed(eval("lambda n: 1 / n + 0.25"), 3) == Fraction(7, 12)


MEASURES = [
    lambda A: np.linalg.det(A) + np.linalg.slogdet(A @ A.T + np.eye(3))[1],
    lambda A: np.linalg.solve(A @ A.T + np.eye(3), A[0]).sum() + np.linalg.eigvalsh(A + A.T)[0],
    lambda A: sum(np.linalg.norm(A, order) for order in (None, 1, 2, np.inf, "nuc")),
    lambda A: np.linalg.norm(A[0], 3) + np.linalg.norm(A, axis=1).max() + np.abs(A).mean(),
    lambda A: np.abs(np.linalg.eigvals(np.triu(A))).max() + np.trace(np.linalg.matrix_power(A, 3)),
    lambda A: np.linalg.cholesky(A @ A.T + np.eye(3)).sum() + np.std(A) + np.sort(A[0])[1],
    lambda A: scipy.special.logsumexp(A) + scipy.special.erf(A).sum() + np.tanh(A).prod(),
    lambda A: scipy.special.gammaln(A + 3).sum() + scipy.special.expit(A).cumsum()[-1],
    lambda A: np.where(A > 0, A, 0.5).sum() + np.clip(A, 0, 1).sum() + (A > 0).mean(),
    lambda A: np.maximum.accumulate(A[0]).sum() + A[np.arange(3), A.argmax(axis=1)].sum(),
    lambda A: np.einsum("ij,ji", A, A) + np.outer(A[0], A[1]).min() + np.roll(A, 1)[0, 0],
]


@pytest.mark.parametrize("number", range(len(MEASURES)))
@given(arrays(float, (3, 3), elements=st.integers(-20, 20).map(lambda each: each / 10)))
def test_a_replay_agrees_with_floats(number, matrix):
    found = replayed(MEASURES[number], matrix)
    assert found.nearest_float() == pytest.approx(MEASURES[number](matrix), rel=1e-7, abs=1e-7)


def test_a_function_of_a_symmetric_matrix_encloses_the_truth():
    with precision(200):
        matrix = decimals(np.array([[2.0, 1, 0], [1, 2, 0], [0, 0, 3]])) * real(2).sqrt()
        root = linalg.of_symmetric(matrix, Real.sqrt, lambda x: 1 / x.sqrt() / 2)
        gaps = root @ root - matrix
    assert all(each.ball.contains(0) and each.ball.rad() < 1e-20 for each in gaps.flat)


@pytest.mark.parametrize("steps", range(40, 46))
def test_a_limit_that_is_reached_as_a_generator_closes_still_stops_the_replay(steps):
    def count(n):
        return sum([any(True for _ in "ab") for _ in range(n)])

    with pytest.raises(TooSlow):
        Watch(steps, 60).run(Copier().exact(count), 100)
