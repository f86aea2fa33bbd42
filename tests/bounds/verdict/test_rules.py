"""Each rule, on a statement that needs it. docs/verdicts.md lists the same rules."""

import itertools
import math
import re
from pathlib import Path

import numpy as np
import pytest

import greedybounds as gb
from greedybounds.bounds.verdict.rules import Rule
from greedybounds.report.terminal import theorem_text

PASSES = ("tight", "holds")


def check(statement, measure, over, seed=0, **fields):
    theorem = gb.Theorem(id="t", statement=statement, measure=measure, over=over, **fields)
    [result] = gb.check(theorem, seed=seed, jobs=1).theorems
    return result


def test_the_manual_lists_every_rule_with_its_verdict():
    page = (Path(__file__).parents[3] / "docs" / "verdicts.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `([a-z-]+)` \| `(\w+)` \|", page, re.MULTILINE)
    assert listed == [(rule.text, rule.verdict) for rule in Rule]


@pytest.mark.usefixtures("short_search")
def test_a_mean_that_rare_runs_dominate_is_not_judged_if_they_cannot_be_followed():
    def wealth(n, rng):
        return np.prod(np.random.default_rng(rng.integers(2**32)).choice([0.3, 1.7], n))

    result = check("w >= 1", wealth, {"n": 150})
    assert (result.verdict, result.rules) == ("inconclusive", ["heavy-tail"])
    assert any("cannot be followed" in note for note in result.notes)


@pytest.mark.parametrize(("shape", "verdict"), [(0.9, "inconclusive"), (4, "holds")])
def test_a_low_effort_does_not_pass_an_infinite_mean(shape, verdict):
    def pareto(rng):
        return np.random.default_rng(rng.integers(2**32)).pareto(shape)  # so it is not followed

    results = [check("y <= 1e4", pareto, {}, seed, effort=0.02) for seed in range(6)]
    assert [result.verdict for result in results] == [verdict] * 6


@pytest.mark.usefixtures("short_search")
def test_a_formula_of_a_heavy_quantity_must_say_which_mean_it_takes():
    def cauchy(n, rng):
        return {"k": 1 + abs(rng.standard_cauchy())}

    result = check("log(k) <= 3", cauchy, {"n": 1})
    assert (result.verdict, result.rules) == ("inconclusive", ["heavy-tail"])
    assert "E[k]" in result.reason
    assert check("E[log(k)] <= 3", cauchy, {"n": 1}).verdict == "holds"


@pytest.mark.usefixtures("short_search")
def test_an_infinite_mean_is_refuted_although_plain_runs_keep_to_the_bound():
    def heavy(n, rng, size=None):
        return {"k": abs(rng.standard_cauchy(size)) ** 1.15}

    plain = heavy(1, np.random.default_rng(0), (21, 10_000))["k"].mean(axis=1)
    assert np.log(np.median(plain)) < 4
    assert check("log(E[k]) <= 4", lambda n, rng: heavy(n, rng), {"n": 1}).verdict == "violated"


@pytest.mark.parametrize(("constant", "verdict"), [(0.94, "violated"), (1, "tight")])
@pytest.mark.usefixtures("short_search")
def test_a_mean_just_over_its_bound_is_told_from_one_on_it(constant, verdict):
    result = check(f"v <= {constant} * n", lambda n, rng: rng.exponential(n), {"n": (1, 500)})
    assert result.verdict == verdict


@pytest.mark.parametrize("power", [1 / 3, 3])
def test_growth_toward_either_end_of_a_wide_range_gives_no_pass(power):
    result = check("y <= C * x", lambda x: x**power, {"x": (0.005, 50.0)})
    assert result.verdict in ("violated", "inconclusive")
    assert {"grows", "other-end"} & set(result.rules)


def test_a_ratio_that_is_bounded_toward_both_ends_passes():
    assert check("y <= C * x", lambda x: x / (2 + x), {"x": (0.005, 50.0)}).verdict in PASSES


@pytest.mark.parametrize("spread", [0, 0.3])
def test_a_choice_that_grows_under_a_larger_one_is_refuted_by_name(spread):
    def measure(n, method, rng):
        mean = {"slow": 500 * math.log(n), "fast": math.sqrt(n) / 10, "none": 1}[method]
        return mean * (rng.lognormal(0, spread) if spread else 1)

    result = check("y <= C * log(n)", measure, {"n": (4, 4096), "method": ["slow", "fast", "none"]})
    assert result.verdict == "violated"
    assert result.counterexample["method"] == "fast"
    assert "fast" in result.reason
    assert "n at method = fast" in theorem_text(result)


def test_growth_only_beyond_the_range_is_no_violation():
    result = check("y >= C * n", lambda n: len(list(range(600))[:n]), {"n": (4, 600)})
    assert (result.verdict, result.rules) == ("inconclusive", ["only-beyond"])
    assert "beyond" in result.reason


def test_a_measure_whose_time_explodes_is_not_followed_far():
    sizes = []

    def measure(n):
        sizes.append(n)
        return sum(1 for _ in itertools.product([0, 1], repeat=n))

    result = check("y <= C * n^2", measure, {"n": (2, 12)})
    assert result.verdict == "violated"
    assert max(sizes) <= 24


def test_a_small_cheap_domain_is_tried_in_full():
    lone = check("bad <= 0", lambda n: int(n == 1729), {"n": (2, 3000)})
    assert (lone.verdict, lone.counterexample) == ("violated", {"n": 1729})


def test_settings_that_overflow_are_skipped_with_a_note():
    false = check("y >= n^3", lambda n: 2**n, {"n": (1, 2000)})
    assert false.verdict == "violated"
    assert 2 <= false.counterexample["n"] <= 9
    true = check("y <= 3^n", lambda n: n**3, {"n": (3, 2000)})
    assert true.verdict in PASSES
    assert any("overflow" in note or "too large" in note for note in true.notes)


def test_the_largest_integer_may_end_a_range():
    assert check("y <= C * n", lambda n: n, {"n": (2, 2**63 - 1)}).verdict == "tight"


@pytest.mark.parametrize("spread", [0.01, 0.1])
@pytest.mark.parametrize(
    ("mean", "log_power"),
    [(lambda T: 900 + 0.004 * T, 0), (lambda T: 900 + 0.004 * T, 1), (lambda T: T**0.68, 1)],
    ids=["line", "line under a log", "power under a log"],
)
def test_a_table_that_may_hide_a_faster_term_does_not_pass(mean, log_power, spread):
    T = np.repeat(2.0 ** np.arange(7, 14), 32)
    for seed in range(5):
        y = mean(T) * np.random.default_rng(seed).lognormal(0, spread, T.size)
        fit = gb.fit_slope(T, y, exponent=0.5, log_power=log_power)
        assert fit.verdict in ("inconclusive", "violated")


def test_a_bound_that_is_tight_at_one_value_says_how_loose_it_is_elsewhere():
    result = check("p <= 1 / (1 + t)", lambda t: math.exp(-t), {"t": [0, 2, 4, 6]})
    assert result.verdict == "tight"
    assert "t = 0" in result.reason
    assert "t = 6" in result.reason


def test_a_step_says_how_often_it_fails_unless_it_must_hold_always():
    def proof(step):
        over = {"n": 4, "delta": (0.05, 0.2)}
        fields = {"probability": "1 - delta", "steps": [step]}
        return check("a <= 20", lambda n, rng: {"a": rng.exponential()}, over, **fields)

    usual, always = proof("a <= 5"), proof("a <= 5 always")
    [step] = usual.steps
    assert step.failure_interval[0] < math.exp(-5) < step.failure_interval[1]
    assert "Every step holds" not in usual.reason or "fails" in usual.reason
    assert always.steps[0].verdict == "violated"


@pytest.mark.parametrize(("last", "verdict"), [(2**12, "inconclusive"), (2**28, "holds")])
def test_a_flat_measurement_passes_a_growing_bound_on_a_long_grid(last, verdict):
    grid = np.geomspace(16, last, 7)
    claim = gb.Claim(id="c", measure=lambda x, rng: rng.lognormal(0, 0.2), grid=grid, exponent=0.5)
    assert gb.check(claim, jobs=1).claims[0].verdict == verdict


def test_the_command_takes_the_open_end_of_a_variable(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import greedybounds as gb\n"
        "T = gb.Theorem(id='t', statement='y <= C', measure=lambda x: 1 / x,\n"
        "    over={'x': (0.01, 900.0)})\n"
    )
    words = "check", "t", "--claims", "mine.py", "--jobs", 1
    assert cli(*words).status == 1
    assert cli(*words, "--limits", "x=large").status == 0
    assert "--limits x=small" in cli(*words, "--limits", "x=small", "--json").out
    assert cli(*words, "--limits", "x=up").status == 2


def two_terms(rate, T, d, rng):
    return (1 / (rate * T) + rate * d**2) * rng.lognormal(0, 0.1)


@pytest.mark.parametrize(
    ("statement", "fields", "sharp"),
    [
        (
            "y <= C * (1 / (rate * T) + rate * d)",
            {"measure": two_terms, "over": {"rate": (0.001, 0.1), "T": (10, 10**4), "d": (2, 64)}},
            "y <= C * (1 / (rate * T) + rate * d^2)",
        ),
        (
            "y <= C",
            {
                "measure": lambda x: x.sum(),
                "over": {"d": (2, 16)},
                "forall": {"x": gb.Ball("d", 1)},
            },
            "y <= C * sqrt(d)",
        ),
    ],
    ids=["one term of a sum", "a factor that every instance needs"],
)
@pytest.mark.usefixtures("short_search")
def test_a_repair_is_the_sharp_one(statement, fields, sharp):
    theorem = gb.Theorem(id="t", statement=statement, **fields)
    [result] = gb.check(theorem, jobs=1, repair=True).theorems
    assert [repair.statement for repair in result.repairs if not repair.given] == [sharp]


@pytest.mark.parametrize("seed", range(3))
def test_growth_in_a_corner_under_a_plateau_gives_no_pass(seed):
    def measure(n, a, b, c, rng):
        in_the_corner = (a * b * c / 64**3) ** 4 * n / 256
        return max(1, in_the_corner) * rng.lognormal(0, 0.05)

    over = {"n": (4, 256)} | dict.fromkeys("abc", (2, 64))
    result = check("y <= C", measure, over, seed, limits=dict.fromkeys("abc", "none"))
    assert result.verdict in ("violated", "inconclusive")
