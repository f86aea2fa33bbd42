"""Each space holds what it says, at its corners too, and a pattern carries to another size."""

import numpy as np
import pytest

import greedybounds as gb
from greedybounds.engine.instances.moves import MOVES, Sampler
from greedybounds.engine.instances.patterns import carried


def lengths(x):
    return np.linalg.norm(x, axis=-1)


def is_positive_definite(x):
    values = np.linalg.eigvalsh(x)
    return (x == x.T).all() and values[0] > 0.5 - 1e-12 and values[-1] < 4 + 1e-12


@pytest.mark.parametrize(
    ("space", "shape", "holds"),
    [
        (gb.Box(("n", 2), "-n", 1), (4, 2), lambda x: x.min() >= -4 and x.max() <= 1),
        (gb.Integers("2 * n", 1, "n"), (8,), lambda x: x.dtype == int and set(x) <= {1, 2, 3, 4}),
        (gb.Ball((3, "n"), "sqrt(n)"), (3, 4), lambda x: lengths(x).max() < 2 + 1e-12),
        (gb.Sphere((3, "n"), 2), (3, 4), lambda x: np.allclose(lengths(x), 2)),
        (gb.Simplex((2, "n")), (2, 4), lambda x: x.min() >= 0 and np.allclose(x.sum(1), 1)),
        (gb.Permutation("n"), (4,), lambda x: sorted(x) == [0, 1, 2, 3]),
        (gb.PositiveDefinite("n", 0.5, 4), (4, 4), is_positive_definite),
    ],
)
def test_every_array_of_numbers_gives_a_member(space, shape, holds):
    space, rng = space.at({"n": 4}), np.random.default_rng(0)
    corners = [np.full(shape, value) for value in (0, 0.5, 1)]
    for units in [*corners, *rng.random((20, *shape)), *rng.random((20, *shape)).round()]:
        member = space.project(space.numbers(units))
        assert member.shape == shape
        assert holds(member)
        assert np.allclose(space.project(space.numbers(space.units(member))), member, atol=1e-4)


def triangle_with_a_border(n):
    matrix = 0.5 + (np.eye(n) - np.tri(n, k=-1)) / 2
    matrix[:, -1] = 1
    return matrix


@pytest.mark.parametrize(
    "at",
    [
        lambda n: np.resize([1.0, 0.3, 0.3], n),
        lambda n: np.resize([[1.0, 0], [0, 1]], (n, 2)),
        lambda n: np.resize([[1.0, 0], [0, 1]], (n, 2)).T,
        lambda n: (np.arange(n) >= n / 2) * 0.7,
        triangle_with_a_border,
    ],
)
def test_a_pattern_is_carried_to_a_larger_size(at):
    assert np.allclose(carried(at(16), at(50).shape), at(50))


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (2, 1), (9, 3)])
def test_each_move_suits_any_table_and_changes_a_large_one(shape):
    rng = np.random.default_rng(0)
    sampler = Sampler(rng)
    for move in MOVES:
        genes = rng.random(shape)
        before = genes.copy()
        for _ in range(30):
            move(genes, sampler, 0.5)
        assert np.isfinite(genes).all()
        assert shape != (9, 3) or (genes != before).any()
