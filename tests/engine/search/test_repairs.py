import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import greedybounds as gb
from greedybounds.bounds.gallery import follow_the_leader
from greedybounds.bounds.language.formula import Formula
from greedybounds.report.terminal import theorem_text
from greedybounds.report.write import write_report

STANDARD = Path(__file__).parents[3] / "scripts" / "statements" / "standard.py"
FALSE = {theorem.id: theorem for theorem in runpy.run_path(str(STANDARD))["FALSE"]}
N = {"n": (4, 1024)}


def check(theorem, repair=True):
    [result] = gb.check(theorem, jobs=1, repair=repair).theorems
    return result


def made_up(truth, statement, over=N, **fields):
    def measure(rng, **values):
        return truth(**values) * rng.lognormal(-0.02, 0.2)

    return gb.Theorem(id="made-up", statement=statement, measure=measure, over=over, **fields)


def has_bound(repair, bound):
    values = {"C": 1, "n": 1009, "p": 13, "sigma": 0.3, "T": 77, "k": 5}
    own = Formula(repair.statement.partition("=")[2], values)
    return own(values) == pytest.approx(Formula(bound, values)(values))


@pytest.mark.parametrize(
    ("id", "bound"),
    [
        ("ols-fourth-root", "sqrt(p / n) / sigma"),
        ("largest-product", "sqrt(n) + sqrt(p)"),
        ("coupons-linear", "n * log(n)"),
    ],
)
def test_the_true_rate_comes_first(id, bound):
    result = check(FALSE[id])
    assert has_bound(result.repairs[0], bound)
    assert result.repair_runs <= 4 * result.runs


def test_explore_then_commit_gets_two_thirds():
    """On about one seed in ten, the budget ends before the profile in gap is settled."""
    reports = [gb.check(FALSE["commit-root"], seed=seed, jobs=1, repair=True) for seed in range(3)]
    repairs = [repair for report in reports for repair in report.theorems[0].repairs]
    assert len(repairs) >= 2
    assert all(has_bound(repair, "T^(2/3) * sqrt(k)") for repair in repairs)


@pytest.fixture(scope="module")
def near_an_edge():
    over = {"n": (8, 256), "p": (4, 64)}
    truth = lambda n, p: (p / (n - p + 1)) ** 0.5  # noqa: E731
    theorem = made_up(truth, "y <= C * sqrt(p / n)", over, given="n >= p")
    return theorem, gb.check(theorem, jobs=1, repair=True)


def test_an_edge_gets_a_formula_and_a_condition_that_can_be_pasted(near_an_edge):
    theorem, report = near_an_edge
    formula, condition = sorted(report.theorems[0].repairs, key=lambda repair: repair.given)
    assert has_bound(formula, "sqrt(p / (n - p + 1))")
    assert condition.given == ["n >= 2 * p"]
    pasted = replace(theorem, statement=condition.statement, given=condition.given)
    assert check(pasted).verdict in ("tight", "holds")
    constants = {each.given: each.constant for each in condition.relaxed}
    assert constants["n >= 2 * p"] == pytest.approx(2**0.5, rel=0.15)
    assert constants["n >= 1.25 * p"] == pytest.approx(5**0.5, rel=0.15)


def test_repairs_are_shown_and_stored(near_an_edge, tmp_path):
    _, report = near_an_edge
    assert "; given n >= 2 * p" in theorem_text(report.theorems[0])
    write_report(report, tmp_path)
    assert "1.25" in (tmp_path / "report.md").read_text("utf-8").partition("is relaxed")[2]
    [stored] = gb.load_report(tmp_path / "report.json").theorems
    assert stored.repairs == report.theorems[0].repairs


def test_a_repair_is_checked_on_fresh_runs_and_leaves_the_check_alone():
    calls = []

    def y(n, rng):
        calls.append((n, rng.random()))
        return n * rng.lognormal(0, 0.1)

    theorem = gb.Theorem(id="y", statement="y <= C * sqrt(n)", measure=y, over=N)
    calls.clear()
    plain, first = check(theorem, repair=False), calls.copy()
    calls.clear()
    repaired = check(theorem)
    later = calls[len(first) :]
    assert (calls[: len(first)], repaired.profiles) == (first, plain.profiles)
    assert {draw for _, draw in later}.isdisjoint(draw for _, draw in first)
    assert max(later)[0] == max(first)[0] > 1024
    assert len(calls) <= 5 * len(first)
    assert "--repair" in theorem_text(plain)


def test_growth_that_begins_at_the_furthest_value_stops_a_repair():
    """Up to there the rate is n, and only the repair's check sees what follows."""
    result = check(made_up(lambda n: n * max(n / 20_000, 1) ** 3, "y <= C * sqrt(n)"))
    assert "y <= C * n was tried" in result.repair_note
    assert not any(has_bound(repair, "n") for repair in result.repairs)


def test_no_simple_rate_bounds_an_exponential():
    result = check(
        gb.Theorem(id="y", statement="y <= C * n", measure=lambda n: 2.0**n, over={"n": (2, 14)})
    )
    assert (result.verdict, result.repairs) == ("violated", [])
    assert "No repair was found." in theorem_text(result)


@pytest.mark.parametrize(("relation", "truth"), [("<=", 3), (">=", 1)])
def test_the_least_constant_is_on_the_safe_side(relation, truth):
    [repair] = check(made_up(lambda n: truth * n**0.5, f"y {relation} 2 * sqrt(n)")).repairs
    excess = float(repair.statement.split()[2]) / truth
    assert 1 < excess ** (1 if relation == "<=" else -1) < 1.15


def test_a_stated_bound_with_the_wrong_rate_gets_a_formula():
    [repair] = check(made_up(lambda n: n, "y <= 2 * sqrt(n)")).repairs
    assert repair.statement == "y <= C * n"


def test_a_lower_bound_is_repaired():
    [repair] = check(made_up(lambda n: n**0.5, "y >= C * n")).repairs
    assert repair.statement == "y >= C * sqrt(n)"


@pytest.mark.usefixtures("short_search")
def test_follow_the_leader_is_linear():
    result = check(follow_the_leader.THEOREM.at(T=(8, 64)))
    assert [repair.statement for repair in result.repairs] == ["regret <= C * T"]
    assert result.repair_runs <= 4 * result.runs


@pytest.mark.usefixtures("short_search")
def test_a_least_constant_is_checked_against_the_adversary_that_was_found():
    bandit = gb.Bandit(dim=2, arms=2, horizon=32, sigma=0.0, adversary="any", theta="any")
    stated = {"statement": "regret <= T / 64", "bandit": bandit, "policy": "greedy", "effort": 0.1}
    result = check(gb.Theorem(id="greedy", **stated))
    assert result.verdict == "violated"
    assert result.repairs or "was tried" in result.repair_note
    assert all(repair.constant > 0.8 for repair in result.repairs)


def test_a_sharper_bound_says_what_was_held_fixed():
    result = check(made_up(lambda n, k: n**0.5, "y <= C * n", N | {"k": 3}))
    assert result.suggestion == "y <= C * sqrt(n), with k = 3 held fixed"
    assert result.repairs == []


def test_fit_sees_past_lower_order_terms_and_calls_flat_data_constant():
    rng = np.random.default_rng(0)
    _, d, n = (a.ravel() for a in np.meshgrid(range(40), 2 ** np.arange(1, 6), 64 << np.arange(5)))
    error = np.sqrt(rng.chisquare(d) / rng.chisquare(n - d + 1))
    table = pd.DataFrame({"n": n, "d": d, "error": error, "flat": rng.lognormal(0, 0.2, n.size)})
    fits = [gb.fit(table, x=["n", "d"], y=name)[0] for name in ("error", "flat")]
    assert [fit.candidates[0].formula for fit in fits] == ["sqrt(d) / sqrt(n)", "constant"]


def test_a_least_constant_covers_the_worst_instance_and_not_only_the_shrunk_one():
    hilbert = 1 / (1 + np.add.outer(np.arange(30), np.arange(30)))
    fields = {"measure": lambda x: x @ hilbert @ x, "forall": {"x": gb.Sphere(30)}}
    [result] = gb.check(
        gb.Theorem(id="t", statement="y <= 1", **fields), jobs=1, repair=True
    ).theorems
    constant = float(result.repairs[0].statement.removeprefix("y <= "))
    assert 1 <= constant / np.linalg.eigvalsh(hilbert)[-1] < 1.05


def test_no_constant_is_offered_for_the_worst_of_all_random_runs():
    fields = {"measure": lambda rng: abs(rng.standard_normal()), "every_run": True}
    [result] = gb.check(
        gb.Theorem(id="t", statement="y <= 1", **fields), jobs=1, repair=True
    ).theorems
    assert (result.verdict, result.repairs) == ("violated", [])
    assert "give a probability" in result.repair_note
