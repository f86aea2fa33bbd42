"""The certificate never exceeds the restricted eigenvalue, and comes close to it."""

import cvxpy as cp
import numpy as np
import pytest

import greedybounds as gb
from greedybounds.bounds.geometry.certificate import certified_re
from greedybounds.bounds.geometry.eigenvalue import re_bracket
from greedybounds.core.arrays import generator


def sparse(dim, count):
    return np.r_[np.ones(count), np.zeros(dim - count)]


@pytest.mark.parametrize(("dim", "rows"), [(20, 23), (48, 31), (192, 46)])
def test_it_is_as_close_at_every_dimension(dim, rows):
    """A bound that loosened with p would look like a ratio that grows."""
    rng, shares = generator(dim), []
    for _ in range(9):
        data = rng.standard_normal((rows, dim))
        lower, upper = re_bracket(data, gb.L1(), sparse(dim, 1), rng=rng)
        shares.append(lower / upper)
    assert max(shares) <= 1
    assert np.median(shares) > 0.96


@pytest.mark.parametrize("sizes", [[2] * 20, [3, 1, 2, 4] * 4], ids=["even", "uneven"])
def test_groups_are_certified_with_fewer_rows_than_columns(sizes):
    rng = generator(len(sizes))
    norm = gb.GroupL2(np.split(np.arange(40), np.cumsum(sizes)[:-1]))
    for _ in range(3):
        data = rng.standard_normal((32, 40))
        lower, upper = re_bracket(data, norm, sparse(40, sizes[0]), rng=rng)
        assert 0.8 * upper <= lower <= upper


def test_it_reaches_the_optimum_that_cvxpy_finds():
    data, theta = generator(0).standard_normal((14, 16)), sparse(16, 2)
    weights, mu = cp.Variable((16, 16), symmetric=True), cp.Variable(nonneg=True)
    shifted = data.T @ data / 14 + weights - mu * np.outer(theta, theta)
    feasible = [weights[:2] == 0, cp.abs(weights) <= mu]
    best = cp.Problem(cp.Maximize(cp.lambda_min(shifted)), feasible).solve(cp.CLARABEL)
    assert 0.95 * best <= certified_re(data, gb.L1(), theta) <= best + 1e-7


def test_a_null_direction_in_the_cone_leaves_nothing_to_certify():
    data, theta = generator(1).standard_normal((200, 12)), sparse(12, 1)
    data[:, 1] = 2 * data[:, 0]  # so (-1, 1/2, 0, ...) is not seen
    assert certified_re(data, gb.L1(), theta) < 1e-12


@pytest.mark.parametrize(("norm", "is_certified"), [("l1", True), ("nuclear", False)])
@pytest.mark.usefixtures("short_search")
def test_a_value_that_is_not_certified_says_so(norm, is_certified):
    bandit = gb.Bandit(dim=9, sparsity=1, norm=norm, warm_start=24, horizon=48)
    statement = "restricted_eigenvalue >= C * sigma^2"
    theorem = gb.Theorem(id="re", statement=statement, bandit=bandit, effort=0.05)
    [result] = gb.check(theorem, jobs=1).theorems
    assert result.constant > 0
    assert any("not certified" in note for note in result.notes) != is_certified
