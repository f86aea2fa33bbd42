from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest

from greedybounds import (
    L1,
    check,
    check_norm,
    gaussian_width,
    least_squares,
    norm_from_atoms,
    norm_from_cvxpy,
    norm_from_projection,
    width_claims,
)
from greedybounds.bounds.bandit.structure import Structure, parse_norm
from greedybounds.bounds.geometry.conic import conic_form
from greedybounds.bounds.geometry.width import width_samples
from greedybounds.core.arrays import generator

NAMES = ["dense", "l1", "group:3", "nuclear:3x4", "ksupport:2"]
CORNERS = [[a, b, c, 1] for a in (-1, 1) for b in (-1, 1) for c in (-1, 1)]
LINF = {
    "projection": norm_from_projection(lambda x, r: x.clip(-r, r)),
    "cvxpy": norm_from_cvxpy(cp.norm_inf),
    "atoms": norm_from_atoms(CORNERS),
}


@pytest.mark.parametrize("name", NAMES)
def test_the_general_route_gives_the_built_in_widths(name):
    norm = parse_norm(name, 12)
    theta = Structure(norm, 12, 2 if "nuclear" in name else 3, spiky=True).draw(generator(0))
    exact = gaussian_width(norm, theta, samples=20000, rng=generator(1))
    general = gaussian_width(
        norm_from_projection(norm.project), theta, samples=1500, rng=generator(2)
    )
    assert general.width == pytest.approx(exact.width, abs=4 * general.stderr)


@pytest.mark.parametrize("name", NAMES)
def test_a_cvxpy_expression_gives_the_same_samples_and_estimates(name):
    norm, rng = parse_norm(name, 12), generator(0)
    theta, rows = Structure(norm, 12, 2).draw(rng), rng.standard_normal((30, 12))
    routes = norm_from_cvxpy(lambda x: conic_form(norm, x)), norm_from_projection(norm.project)
    ours, reference = (width_samples(route, theta, 8, generator(1)) for route in routes)
    assert ours == pytest.approx(reference, abs=0.01)
    rewards = rows @ theta + 0.1 * rng.standard_normal(30)
    fits = [
        least_squares(rows, rewards, n, radius=norm.value(theta)).theta for n in (norm, *routes)
    ]
    assert fits[1] == pytest.approx(fits[0], abs=1e-5)
    assert fits[2] == pytest.approx(fits[0], abs=1e-9)


@pytest.mark.parametrize("route", LINF)
def test_l_infinity_has_dimension_p_less_half_of_s(route):
    assert check_norm(LINF[route], 4) is None
    theta = np.array([1, -1, 0.3, 0])
    found = gaussian_width(LINF[route], theta, samples=60, rng=generator(0))
    g = generator(0).standard_normal((60, 4))
    g[:, :2] = np.minimum(g[:, :2] * theta[:2], 0)  # each entry at the limit keeps half its square
    assert found.dimension == pytest.approx(np.square(g).sum(axis=1).mean(), rel=1e-3)


def test_l_infinity_in_higher_dimension():
    theta = np.r_[np.ones(10), np.zeros(30)]
    found = gaussian_width(LINF["projection"], theta, samples=4000, rng=generator(0))
    assert found.dimension == pytest.approx(40 - 10 / 2, abs=0.6)


@pytest.mark.parametrize("size", [1e-6, 1.0, 1e6])
def test_conic_norms_are_right_at_any_scale(size):
    nuclear = norm_from_cvxpy(lambda x: cp.normNuc(cp.reshape(x, (2, 2), order="C")))
    nearest = nuclear.project(size * np.array([2, 1, 1, 2]), radius=size)
    assert nearest == pytest.approx([size / 2] * 4, rel=1e-4)
    scaled_l1, x = norm_from_atoms(size * np.eye(3)), np.array([3.0, -2, 0.5])
    assert scaled_l1.value(x) == pytest.approx(5.5 / size)
    assert scaled_l1.dual(x) == pytest.approx(3 * size)
    assert scaled_l1.project(x, radius=2 / size) == pytest.approx([1.5, -0.5, 0], abs=1e-5)


@pytest.mark.parametrize("name", NAMES)
def test_right_norms_conform(name):
    norm = parse_norm(name, 12)
    assert check_norm(norm, 12) is None
    if name != "ksupport:2":  # bisecting on its nested searches is slow
        assert check_norm(norm_from_projection(norm.project), 12) is None


def l1_with(**methods):
    return type("Wrong", (L1,), methods)()


@pytest.mark.parametrize(
    ("norm", "broken"),
    [
        (object(), "lacks value and dual and project"),
        (l1_with(value=lambda _, x: float(x @ x)), "homogeneity"),
        (l1_with(value=lambda _, x: float(x.sum())), "non-negativity"),
        (l1_with(value=lambda _, x: np.sqrt(abs(x)).sum() ** 2), "triangle"),
        (l1_with(dual=lambda _, g: float(np.linalg.norm(g))), "duality"),
        (l1_with(project=lambda _, x, radius: x.clip(-radius, radius)), "feasibility"),
        (l1_with(project=lambda _, x, radius: x * radius / abs(x).sum()), "interior"),
        (l1_with(project=lambda _, x, radius: x.clip(-radius, radius, out=x)), "leaving x"),
        (norm_from_projection(lambda x, r: x * min(1, r / (abs(x).max() or 1))), "optimality"),
    ],
)
def test_a_wrong_norm_is_told_what_it_breaks(norm, broken):
    with pytest.raises(ValueError, match=broken):
        check_norm(norm, 6)


def test_bad_definitions_are_named():
    with pytest.raises(ValueError, match="span 1 of 2"):
        norm_from_atoms([[1, 1], [2, 2]])
    with pytest.raises(ValueError, match="convex"):
        norm_from_cvxpy(lambda x: x).value([1.0, 2.0])


def test_a_list_of_atoms_gets_the_width_claims(monkeypatch):
    # Each sample of a width takes two calls of the solver.
    monkeypatch.setattr("greedybounds.bounds.bandit.structure.Structure.samples", 64)
    rotation = np.linalg.qr(generator(0).standard_normal((24, 24)))[0]
    _, error, _ = claims = width_claims(norm_from_atoms(rotation, name="rotated"))
    assert [c.id for c in claims] == [f"{k}-width-rotated" for k in ("tmin", "error", "single")]
    [result] = check(replace(error, runs=12), jobs=1).claims
    assert result.passed, result.reason
