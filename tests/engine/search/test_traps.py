"""Statements and measures that are apt to get a wrong verdict."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest

import greedybounds as gb
from greedybounds.bounds.gallery.least_squares import error

PASSES = ("tight", "holds")


def check(statement, measure, over, seed=0, **fields):
    theorem = gb.Theorem(id="trap", statement=statement, measure=measure, over=over, **fields)
    [result] = gb.check(theorem, seed=seed, jobs=1).theorems
    return result


def noisy(mean, spread):
    return lambda T, rng: mean(T) * rng.lognormal(0, spread)


@pytest.mark.parametrize(
    ("statement", "mean"),
    [
        ("y <= C * T", lambda T: T * math.sqrt(math.log(math.log(T)))),
        ("y <= C * log(8 * T)", lambda T: T**0.14),
        ("y <= C * T up to log factors", lambda T: T**1.1 * math.log(T)),
    ],
    ids=["log log", "a power that mimics the log", "a power among logs"],
)
def test_slight_growth_seldom_passes(statement, mean):
    verdicts = [check(statement, noisy(mean, 0.2), {"T": (16, 8192)}, s).verdict for s in range(5)]
    assert sum(verdict in ("violated", "inconclusive") for verdict in verdicts) >= 4


def test_a_log_does_not_disguise_a_power():
    statement, over = "y <= C * p^(1/4) * log(2 + p) / sqrt(n)", {"n": (8, 256), "p": (4, 64)}
    result = check(statement, error, over | {"sigma": 1.0}, given="n >= 2 * p")
    assert result.verdict in ("violated", "inconclusive")
    assert "in p" in result.reason or "like p^" in result.reason


def test_a_second_term_does_not_disguise_a_power():
    def deviation(n, p, rng):
        values = np.linalg.svd(rng.standard_normal((n, p)), compute_uv=False) ** 2 / n
        return max(abs(values - 1).max(), p > n)

    result = check("y <= C * sqrt(p / n) * p^(1/3)", deviation, {"n": (8, 64), "p": (4, 128)})
    assert result.verdict in ("violated", "inconclusive")


def test_a_matrix_is_not_grown_far_beyond_its_range():
    sizes = []

    def measure(p):
        sizes.append(p)
        return len(bytearray(8 * p * p)) // (8 * p)

    assert check("y <= C", measure, {"p": (4, 128)}).verdict == "violated"
    assert 128 < max(sizes) <= 1024


def test_a_term_that_shows_only_past_the_range_stops_a_pass():
    result = check("y <= C * T", noisy(lambda T: T + (T / 100) ** 3 / 3, 0.05), {"T": (8, 256)})
    assert (result.verdict, result.rules) == ("inconclusive", ["only-beyond"])


def three_quarters_as_two_thirds_and_a_log(seed):
    measure, grid = noisy(lambda T: T**0.75, 0.14), 2 ** np.arange(8, 15)
    rate = {"exponent": 2 / 3, "log_power": 1, "side": "exactly"}
    [claim] = gb.check(
        gb.Claim(id="c", measure=measure, grid=grid, **rate), seed=seed, jobs=1
    ).claims
    values = [value for point in claim.points for value in point.values[:32]]
    theorem = check("y ~ C * T^(2/3) * log(T)", measure, {"T": (256, 16384)}, seed)
    return claim.verdict, gb.fit_slope(grid.repeat(32), values, **rate).verdict, theorem.verdict


def test_three_quarters_is_seldom_taken_for_two_thirds_and_a_log():
    """Their ratio varies by only 3% on this range, so noise can hide it."""
    verdicts = [each for seed in range(7) for each in three_quarters_as_two_thirds_and_a_log(seed)]
    assert set(verdicts) <= {"tight", "inconclusive", "violated"}
    assert verdicts.count("tight") <= 0.1 * len(verdicts)


@pytest.mark.parametrize("statement", ["failure <= delta", "failure <= C * delta"])
@pytest.mark.usefixtures("short_search")
def test_a_chance_too_small_for_the_runs_does_not_pass(statement):
    def failure(delta, rng):
        uniform = rng.triangular(0, 1, 1) ** 2  # a draw that cannot be followed
        return uniform < max(delta / 2, 1e-5)

    result = check(statement, failure, {"delta": (1e-7, 0.5)}, effort=0.25)
    assert result.verdict == "inconclusive"
    assert "delta" in result.reason
    assert check(statement, failure, {"delta": (0.02, 0.5)}).verdict in PASSES


def test_a_pole_at_the_closed_end_is_named():
    def measure(g):
        return 0.5 / (1 - g)

    result = check("y <= C / sqrt(1 - g)", measure, {"g": (0.5, 0.99)})
    assert result.verdict == "inconclusive"
    assert "g = 0.99" in result.reason
    assert check("y <= C / (1 - g)", measure, {"g": (0.5, 0.99)}).verdict == "tight"
    plain = check("y <= C", measure, {"g": (0.5, 0.99)})
    assert "still rises toward g = 0.99" in plain.reason
    assert "vary the distance" in plain.reason
    past_the_pole = check("y <= C", measure, {"g": (0.5, 0.99)}, limits={"g": "large"})
    assert past_the_pole.verdict == "inconclusive"
    ended = check("y <= C / sqrt(1 - g)", measure, {"g": (0.5, 0.99)}, limits={"g": "small"})
    assert ended.verdict in PASSES


@pytest.mark.parametrize("goal", [1.0, 300.0])
@pytest.mark.parametrize(
    ("bound", "most", "is_true"),
    [
        ("(2/3)^n", 100, True),
        ("C * 0.7^n", 200, True),
        ("0.66^n", 100, False),
        ("C * 0.6^n", 200, False),
    ],
)
def test_rounding_error_refutes_nothing(bound, most, is_true, goal):
    def distance(n):
        x = 0.0
        for _ in range(n):
            x -= (x - goal) / 3
        return abs(x - goal)

    result = check(f"y <= {bound} * {goal}", distance, {"n": (1, most)})
    assert result.verdict in (PASSES if is_true else ("violated",))
    assert result.certified != is_true


@pytest.mark.parametrize("every_run", [True, False])
@pytest.mark.parametrize("excess", [1, 0.25])
def test_a_small_excess_refutes_and_is_shown(every_run, excess):
    result = check("y <= n", lambda n: n + excess, {"n": (10**5, 10**7)}, every_run=every_run)
    assert result.verdict == "violated"
    shown = float(re.search(r"is (1\.\d+) at", result.reason)[1])
    assert shown - 1 == pytest.approx(excess / result.counterexample["n"], rel=0.05)


def test_single_precision_is_no_excess():
    assert check("y <= n / 3", lambda n: np.float32(n / 3), {"n": (1, 999)}).verdict == "tight"


def test_a_measure_that_seeds_itself_is_told_so():
    def measure(n, rng):
        return np.random.default_rng(0).standard_normal(n).mean() ** 2

    result = check("y <= 1.1 / n", measure, {"n": (1, 999)})
    assert "fresh runs" not in result.reason
    assert any("identical" in note and "`rng` is unused" in note for note in result.notes)


def test_randomness_from_outside_rng_is_noticed():
    outside = np.random.default_rng(0)
    result = check("y <= 0.5", lambda n: outside.random() < 0.2, {"n": (1, 999)})
    assert result.verdict == "holds"
    assert any("not from `rng`" in note for note in result.notes)


def test_a_probability_is_tested_although_rng_is_unused():
    outside = np.random.default_rng(0)
    stated = "y <= 2", lambda n: outside.standard_normal(), {"n": (1, 9)}
    assert check(*stated, probability=0.995).verdict == "violated"


@pytest.mark.parametrize("fixed", [np.ones(3), [[1.0, 1.0, 1.0]]], ids=["array", "list"])
def test_a_measure_may_change_its_arguments(fixed):
    def measure(n, xs, rng):
        xs *= 2
        return sum(xs) * rng.random()

    assert check("y <= 4", measure, {"n": (1, 99), "xs": fixed}).verdict == "holds"


def test_a_stated_bound_blames_only_the_variable_that_breaks_it():
    def measure(p, delta, rng):
        return 0.05 * p**-0.3 * rng.lognormal(0, 0.1)

    result = check("y <= delta", measure, {"p": (1, 8), "delta": (0.001, 0.5)})
    assert result.verdict == "violated"
    assert [each.variable for each in result.profiles if each.verdict == "violated"] == ["delta"]


def test_an_expectation_ends_with_its_domain():
    def measure(n, p):
        return n * p

    over = {"n": (2, 256), "p": (2, 64)}
    false = gb.Theorem(id="f", statement="y <= C * n", measure=measure, over=over)
    false = replace(false, expected="violated", finding="It grows with p.")
    [fixed], [narrower] = (gb.check(false.at(p=p), jobs=1).theorems for p in (4, (2, 32)))
    assert (fixed.verdict, fixed.passed, fixed.finding) == ("tight", True, "")
    assert (narrower.verdict, narrower.passed) == ("violated", True)
    assert false.at(p=(2, 64)).expected == ("violated",)


def test_infinity_may_be_a_choice():
    def length(n, q):
        return np.linalg.norm(np.ones(n), q)

    over = {"n": (1, 64), "q": [1, 2, math.inf]}
    assert check("y <= n^(1 / q)", length, over).verdict == "tight"
    assert check("y <= n^(1 / q) / 2 + 1", length, over).verdict == "violated"
    assert check("y >= sqrt(n)", length, over).counterexample["q"] == "inf"


@pytest.mark.parametrize(
    ("statement", "measure", "names"),
    [
        ("y <= 0.23", lambda p: p * (1 - p), "p"),
        ("y <= 0.23", lambda p, rng: rng.binomial(1, p, 100).var(ddof=1), "p"),
        ("y <= 0.058", lambda p, q: p * (1 - p) * q * (1 - q), "pq"),
    ],
    ids=["exact", "noisy", "two variables"],
)
def test_a_peak_between_the_values_of_a_profile_is_found(statement, measure, names):
    over = dict.fromkeys(names, (0.001, 0.999))
    theorem = gb.Theorem(id="t", statement=statement, measure=measure, over=over)
    assert gb.check(theorem, jobs=1).theorems[0].verdict == "violated"


def test_the_constant_is_taken_from_between_the_values_of_a_profile():
    over = {"x": (0.01, 1000.0)}
    theorem = gb.Theorem(id="t", statement="y <= C", measure=lambda x: x * np.exp(-x), over=over)
    assert gb.check(theorem, jobs=1).theorems[0].constant == pytest.approx(1 / np.e, rel=0.01)


def test_a_pass_on_every_run_says_what_it_can_miss():
    fields = {"over": {"n": (2, 64)}, "every_run": True, "effort": 0.1}
    theorem = gb.Theorem(id="t", statement="y <= 1", measure=lambda n, rng: rng.random(), **fields)
    [result] = gb.check(theorem, jobs=1).theorems
    assert "Every setting in the ranges was tried" in result.reason
    assert "can miss a failure that occurs in under" in result.reason


def test_a_rise_that_is_lost_at_the_furthest_value_is_no_pass():
    def lost(n, rng):
        return (n if n <= 4096 else 1) * rng.uniform(1, 1.1)

    theorem = gb.Theorem(id="t", statement="y <= C", measure=lost, over={"n": (4, 256)})
    [result] = gb.check(theorem, jobs=1).theorems
    assert result.verdict == "inconclusive"


def test_a_plateau_is_not_refuted_on_a_few_runs():
    plateau = noisy(lambda T: math.sqrt(min(T, 400)), 0.6)
    verdicts = {check("y <= C", plateau, {"T": (4, 256)}, seed).verdict for seed in range(30)}
    assert {"tight"} <= verdicts <= {*PASSES, "inconclusive"}


@pytest.mark.parametrize("name", ["c", "c_1", "e", "pi"])
def test_a_measured_name_is_not_silently_read_as_a_constant(name):
    result = check(f"y <= {name}", lambda n: {"y": 2, name: 1}, {"n": (2, 100)})
    assert result.verdict == "error"
    assert f"the measure returns {name}," in result.reason


@pytest.mark.parametrize(("times", "verdict"), [([1, 2, 3], "tight"), ([0.5, 1, 2], "error")])
def test_a_measured_t_must_be_the_position(times, verdict):
    assert check("y <= t", lambda: {"y": [1, 2, 3], "t": times}, {}).verdict == verdict


def test_growth_between_the_values_of_a_profile_is_found():
    result = check("y <= C * n", lambda n: n * n if n % 2 else n, {"n": (4, 256)})
    assert result.verdict == "violated"
    assert result.counterexample["n"] % 2 == 1


def test_growth_along_an_array_of_one_length_is_no_pass():
    result = check("y <= C * sqrt(t)", lambda d: np.arange(1.0, 100), {"d": (2, 64)})
    assert result.verdict == "inconclusive"
    assert "growth in t was not judged" in result.reason


@pytest.mark.parametrize(
    ("statement", "measure", "over"),
    [
        ("y <= 1", lambda n, rng: 2.0 - 2 * n * (rng.integers(n) == 0), {"n": (2, 100)}),
        ("y >= 1", lambda s, rng: rng.lognormal(-s * s / 2, s), {"s": 3.0}),
    ],
    ids=["rarely negative", "skewed"],
)
def test_a_mean_that_rests_on_rare_values_is_not_refuted(statement, measure, over):
    verdicts = {check(statement, measure, over, seed, effort=0.1).verdict for seed in range(2)}
    assert verdicts <= {*PASSES, "inconclusive"}


def test_a_skewed_mean_is_still_refuted_where_it_is_clearly_too_low():
    result = check("y >= 1.2", lambda n, rng: rng.exponential(), {"n": (2, 100)})
    assert result.verdict == "violated"


def test_the_end_of_a_range_is_reached_across_the_gaps_of_a_condition():
    powers = check("y <= 500", lambda n: n, {"n": (2, 1000)}, given=lambda n: n.bit_count() == 1)
    assert powers.counterexample == {"n": 512}
    over = {"n": (2, 1000), "m": (2, 999)}
    assert check("y <= 900", lambda n, m: m, over, given=lambda n, m: n % m == 0).counterexample
