import runpy
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import greedybounds as gb

STATEMENTS = Path(__file__).parents[3] / "scripts" / "statements"
SETS = [runpy.run_path(str(STATEMENTS / name)) for name in ("standard.py", "others.py")]
KNOWN = {theorem.id: theorem for each in SETS for theorem in each["TRUE"] + each["FALSE"]}


def check(theorem, **options):
    [result] = gb.check(theorem, **{"jobs": 1} | options).theorems
    return result


def made_up(truth, statement, spread=0.1, **fields):
    def measure(rng, **values):
        return truth(**values) * rng.lognormal(-(spread**2) / 2, spread)

    fields = {"over": {"n": (2, 256), "p": (2, 64)}} | fields
    return gb.Theorem(id="made-up", statement=statement, measure=measure, **fields)


def profile(result, name):
    return next(each for each in result.profiles if each.variable == name)


@pytest.mark.parametrize(
    "id", ["ols", "smallest", "commit", "coupons", "maximum", "bins", "hoeffding"]
)
def test_true_statements_pass(id):
    result = check(KNOWN[id])
    assert result.verdict in ("tight", "holds")
    assert result.counterexample is None


@pytest.mark.parametrize(
    "id", ["largest-product", "commit-root", "coupons-linear", "bins-product", "hodges-efficient"]
)
def test_false_statements_are_violated_within_their_domain(id):
    result = check(KNOWN[id])
    assert result.verdict == "violated"
    for name, (low, high) in KNOWN[id].over.items():
        assert low <= result.counterexample[name] <= high


@pytest.mark.usefixtures("short_search")
def test_a_failure_on_the_edge_of_the_condition_is_found_described_and_simplified():
    result = check(KNOWN["ols-square"])
    low, high = profile(result, "p").interval
    assert low < 0.5 < high
    assert "along n = p + 3" in result.reason
    assert result.counterexample == {"n": 67, "p": 64, "sigma": 1.0}
    assert all(
        q.setting["n"] >= q.setting["p"] + 3 for each in result.profiles for q in each.points
    )
    again = eval(
        result.counterexample_command, {"greedybounds": gb, "theorem": KNOWN["ols-square"]}
    )
    assert again.theorems[0].verdict == "violated"


def test_a_loose_bound_gets_its_sharper_form_and_its_constant():
    loose = made_up(lambda n, p: 3 * (n * p) ** 0.5, "y <= C * p * sqrt(n)")
    assert check(loose).suggestion == ""  # it would be unchecked
    result = check(loose, repair=True)
    assert (result.verdict, profile(result, "n").verdict) == ("holds", "tight")
    assert profile(result, "p").slope == pytest.approx(-0.5, abs=0.03)
    assert result.suggestion == "y <= C * sqrt(p) * sqrt(n)"
    assert result.constant == pytest.approx(3 / 2**0.5, rel=0.03)
    assert set(result.to_frame().profile) == {"n", "p"}


@pytest.mark.parametrize(
    ("truth", "statement", "verdicts"),
    [
        (lambda n, p: n / (n + 50), "y <= C", ("tight", "holds")),
        (lambda n, p: min(n, 400) ** 0.5, "y <= C", ("tight", "holds")),
        (lambda n, p: n * p**0.3, "y <= C * n", ("violated",)),  # p is not in the formula
        (lambda n, p: n * np.log(n + 1), "y <= C * n", ("violated",)),
        (lambda n, p: 1 + (n == p) * p**0.5, "y <= C", ("violated",)),  # a ridge inside the domain
        (lambda n, p: n**0.5, "y >= C * n", ("violated",)),
        (lambda n, p: n**0.5, "y ~ C * n", ("violated",)),
        (lambda n, p: n + p, "y ~ C * max(n, p)", ("tight", "holds")),
        (lambda n, p: n, "y <= n", ("tight",)),
        (lambda n, p: n / 2, "y <= n", ("holds",)),
        (lambda n, p: n * (1 + 0.1 * (p == 2)), "y <= n", ("violated",)),
        (lambda n, p: n * 0.9, "y >= n", ("violated",)),
    ],
)
def test_kinds_of_statement(truth, statement, verdicts):
    assert check(made_up(truth, statement)).verdict in verdicts


@pytest.mark.usefixtures("short_search")
def test_runs_that_are_all_0_leave_a_lower_bound_open():
    theorem = made_up(lambda n, p: 0 * n, "y >= C * n", over={"n": (2, 256), "p": 2})
    assert check(theorem).verdict == "inconclusive"


def test_a_variable_that_shrinks_a_list_a_choice_and_a_derived_one():
    def truth(eps, m, kind, fixed, inverse):
        return fixed * m * inverse ** (2 if kind == "hard" else 1)

    over = {"eps": (1e-3, 1.0), "m": [1, 4, 16, 64], "kind": ["easy", "hard"], "fixed": 3}
    theorem = made_up(truth, "y <= C * m * inverse", over=over, derived={"inverse": "1 / eps"})
    result = check(theorem)
    assert result.counterexample == {"eps": 1e-3, "m": 1, "kind": "hard", "fixed": 3}
    assert profile(result, "eps").slope == pytest.approx(-1, abs=0.03)
    assert check(theorem.at(kind="easy")).verdict == "tight"
    assert check(replace(theorem, limits={"eps": "none"})).verdict == "tight"


def test_a_quantile_is_judged_in_place_of_the_mean():
    def measure(n, rng):
        return n if rng.random() < 0.25 else 1

    theorem = gb.Theorem(id="q", statement="y <= C", measure=measure, over={"n": (2, 999)})
    for statement in ("y <= C", "y <= 1.5"):
        verdicts = [
            check(replace(theorem, statement=statement, quantile=q)).verdict for q in (0.5, 0.95)
        ]
        assert verdicts[0] in ("tight", "holds")
        assert verdicts[1] == "violated"


def test_one_run_refutes_a_bound_on_every_run_and_is_shrunk():
    def measure(n, p, rng):
        return n * (2 if n >= 10 and rng.random() < 0.1 else rng.random())

    theorem = gb.Theorem(
        id="each",
        statement="y <= n",
        measure=measure,
        over={"n": (1, 999), "p": (1, 99)},
        every_run=True,
    )
    result = check(theorem)
    assert (result.verdict, result.counterexample["p"]) == ("violated", 1)
    assert 10 <= result.counterexample["n"] <= 200
    assert check(replace(theorem, every_run=False)).verdict == "holds"
    assert check(replace(theorem, statement="y <= 2 * n")).verdict == "tight"
    assert check(replace(theorem, statement="y <= C * n")).constant == pytest.approx(2)


def test_an_event_that_plain_runs_miss_refutes_no_lower_bound_on_its_chance():
    def measure(n, rng):
        return rng.random() < 2e-5

    theorem = gb.Theorem(id="rare", statement="y >= 1e-5", measure=measure, over={"n": 1})
    assert check(theorem).verdict == "holds"


def test_one_seed_gives_one_result_whatever_the_jobs():
    theorem = replace(KNOWN["largest-product"], effort=0.3)
    assert check(theorem, jobs=2, seed=3) == check(theorem, seed=3) != check(theorem, seed=4)


def test_a_failure_at_one_setting_is_an_error_that_spares_the_others():
    broken = replace(made_up(lambda n, p: 1 / (p - 64) ** 2, "y <= C"), id="broken")
    first, second = gb.check([broken, KNOWN["coupons"]], jobs=1).theorems
    assert (first.verdict, second.verdict) == ("error", "tight")
    assert "p=64, run 0: ZeroDivisionError" in first.reason


def test_a_measure_that_fails_beyond_the_range_is_judged_on_the_range():
    result = check(made_up(lambda n, p: range(257)[n], "y <= C"))
    assert result.verdict == "violated"
    assert "could not be extended" in result.notes[0]


def test_the_time_limit_leaves_a_slow_search_open():
    result = check(made_up(lambda n, p: time.sleep(0.1) or 1, "y <= C"), max_seconds=1)
    assert result.verdict == "inconclusive"
    assert "Cut short" in result.reason


class AlwaysFirst:
    def __init__(self, problem, rng):
        pass

    def quota(self):
        return np.inf

    def choose(self, contexts):
        return np.zeros(contexts.shape[0], dtype=int)

    def update(self, *played):
        pass


def test_a_bandit_may_be_a_function_of_any_variables():
    def bandit(gap):
        return gb.Bandit.k_armed([0, gap])

    over = {"T": (16, 512), "gap": (0.01, 1.0)}
    theorem = gb.Theorem(
        id="first",
        statement="regret ~ C * gap * T * k",
        bandit=bandit,
        policy=AlwaysFirst,
        over=over,
        effort=0.1,
    )
    result = check(theorem)
    assert (result.verdict, result.policy) == ("tight", "AlwaysFirst")
    assert (result.constant, result.lower_constant) == pytest.approx((0.5, 0.5), rel=1e-4)
    assert check(replace(theorem, statement="error <= C")).verdict == "error"


@pytest.mark.parametrize(
    ("statement", "right", "fewest"),
    [("y <= C * sqrt(p)", ("tight", "holds"), 7), ("y <= C", ("violated",), 6)],
)
def test_a_ridge_on_which_three_variables_grow_together_is_followed(statement, right, fewest):
    def truth(n, p, m):
        return p**0.5 * (0.3 + np.exp(-3 * abs(np.log(n / p)) - 3 * abs(np.log(m / (4 * p)))))

    over = {"p": (8, 128), "n": (8, 160), "m": (32, 640)}
    theorem = made_up(truth, statement, spread=0.5, over=over, effort=0.25)
    verdicts = [check(theorem, seed=seed).verdict for seed in range(8)]
    assert sum(verdict in right for verdict in verdicts) >= fewest
    assert set(verdicts) <= {*right, "inconclusive"}


def test_a_flat_ridge_that_the_first_search_falls_short_of_is_searched_again():
    def truth(k, a, b):
        return np.exp(-abs(np.log(a * k**0.5)) - abs(np.log(b / (3 * k**0.3))))

    over, limits = {"k": (2, 16), "a": (1e-3, 1.0), "b": (0.5, 100.0)}, {"a": "none", "b": "none"}
    theorem = made_up(truth, "y <= C", spread=0.4, over=over, limits=limits, effort=0.25)
    verdicts = [check(theorem, seed=seed).verdict for seed in range(12)]
    assert verdicts.count("inconclusive") <= 3  # one search alone leaves over half open
    assert "violated" not in verdicts
