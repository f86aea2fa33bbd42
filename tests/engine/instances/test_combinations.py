"""Instances together with conditions, lower bounds, a paper's letters and repairs."""

import numpy as np
import pytest

import greedybounds as gb
from greedybounds.analysis.comparison import difference

pytestmark = pytest.mark.usefixtures("short_search")

CUBE = {"x": gb.Box(2, -1, 1)}


def check(statement, measure, forall=CUBE, *, repair=False, **fields):
    theorem = gb.Theorem(
        id="t", statement=statement, measure=measure, forall=forall, effort=0.1, **fields
    )
    return gb.check(theorem, jobs=1, repair=repair).theorems[0]


def test_a_condition_that_changes_its_array_does_not_change_the_instance():
    def is_short(x):
        x *= 2
        return x @ x <= 8

    result = check("y <= 2", lambda x: x.sum(), given=is_short)
    assert result.verdict == "tight"
    assert result.instance["x"].tolist() == [1, 1]


def test_a_negative_instance_refutes_a_lower_bound_with_any_constant():
    result = check("y >= C", lambda x: x.sum())
    assert result.verdict == "violated"
    assert result.instance["x"].sum() < 0
    assert difference(result, result, 1).change == "same"


def test_a_zero_that_rounding_left_is_not_taken_for_the_constant():
    result = check("y >= C", lambda x: (1 - np.cos(x**2)) / x**4, {"x": gb.Box((), 1e-5, 1)})
    assert result.verdict == "inconclusive"
    assert result.constant == pytest.approx(1 - np.cos(1), rel=1e-3)


def test_a_measure_may_ignore_some_arrays_but_not_all():
    forall = CUBE | {"z": gb.Simplex(2)}
    assert check("y <= 1", lambda x: x.sum(), forall).constant == pytest.approx(2)
    with pytest.raises(ValueError, match="must also take x and z"):
        check("y <= 1", lambda: 0, forall)


@pytest.mark.parametrize(("name", "letters"), [("K", {"K": "k"}), ("e", {})])
def test_a_shape_is_read_with_the_variables_and_letters(name, letters):
    forall = {"x": gb.Box(name, 0, 1)}
    result = check(f"y <= {name}", lambda x: x.sum(), forall, over={name: 5}, letters=letters)
    assert result.instance["x"].tolist() == [1] * 5


def test_a_norm_may_be_tied_to_a_name():
    def norms(x):
        return {"l1": np.abs(x).sum(), "l2": np.linalg.norm(x)}

    letters = {r"\|x\|_1": "l1", r"\|x\|_2": "l2"}
    result = check(r"\|x\|_1^2 \le 2\|x\|_2^2", norms, letters=letters)
    assert (result.reading, result.verdict) == ("l1^2 <= 2 * l2^2", "tight")


@pytest.mark.parametrize("bound", ["0", "-1"])
def test_a_repair_says_why_no_constant_serves(bound):
    result = check(f"y <= {bound}", lambda x: x.sum(), repair=True)
    assert "no constant scales a right side that is 0 or less" in result.repair_note


def test_a_bandit_cannot_be_made_from_an_instance():
    with pytest.raises(ValueError, match="bandit takes an unknown variable x"):
        check("regret <= 1", None, bandit=lambda x: gb.Bandit(dim=2, theta=x))


def test_a_pass_suggests_no_option_that_forall_rules_out():
    bandit = gb.Bandit(dim=2, arms=2, horizon=8)
    result = check("y <= 9", lambda run, x: run.theta @ x, bandit=bandit)
    assert result.passed
    assert "any" not in result.reason
