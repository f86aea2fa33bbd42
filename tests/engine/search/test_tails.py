"""Statements about rare runs, through the public names."""

import math
import re

import numpy as np
import pytest
from scipy import stats

import greedybounds as gb
from greedybounds.report.terminal import theorem_text

PASSES = ("tight", "holds")


def check(statement, measure, over, **fields):
    fields = {"effort": 0.25} | fields
    theorem = gb.Theorem(id="t", statement=statement, measure=measure, over=over, **fields)
    [result] = gb.check(theorem, jobs=1).theorems
    return result


def tail(statement, measure, over, **fields):
    return check(statement, measure, over, probability="1 - delta", **fields)


def normal(rng):
    return rng.standard_normal()


def test_a_violation_speaks_in_probabilities_and_shows_a_failing_run():
    result = tail("y <= 5.5", normal, {"delta": 1e-9})
    low, high = result.failure_interval
    assert result.verdict == "violated"
    assert low / 1.5 < stats.norm.sf(5.5) < high * 1.5
    assert re.search(r"fails with probability \S+e-8 \[.*\], where 1e-9 is allowed", result.reason)
    assert result.tail.failing_run[0][1] > 5.5
    assert "A failing run" in theorem_text(result)
    assert result.figure().axes[-1].get_yscale() == "log"


def test_a_pass_says_what_it_assumes_and_measures_the_tail():
    result = tail("y <= sqrt(2 * log(1 / delta))", normal, {"delta": 1e-9})
    assert result.verdict in PASSES
    assert "subset simulation, which assumes" in result.reason
    for chance, ratio, *_ in result.tail.points[1:]:
        assert ratio * result.worst.bound == pytest.approx(stats.norm.isf(chance), abs=0.4)
    assert len(result.tail.claimed) > 10


@pytest.mark.parametrize(("law", "verdicts"), [("normal", PASSES), ("laplace", ["violated"])])
@pytest.mark.usefixtures("no_portrait")
def test_a_tail_that_is_not_sub_gaussian_breaks_a_bound_with_c(law, verdicts):
    def size(rng):
        return abs(getattr(rng, law)())

    result = tail("y <= C * sqrt(log(2 / delta))", size, {"delta": (1e-9, 0.1)}, effort=1)
    assert result.verdict in verdicts
    assert result.profiles[0].axis == "log(1/delta)"


@pytest.mark.usefixtures("no_portrait")
def test_a_lower_tail_is_followed_into_a_thin_slab():
    def size(rng):
        return abs(rng.standard_normal(3).sum())

    assert tail("y >= delta", size, {"delta": 1e-7}).verdict in PASSES
    assert tail("y >= 30 * delta", size, {"delta": 1e-7}).verdict == "violated"


@pytest.mark.usefixtures("no_portrait")
def test_an_event_with_nothing_that_leads_up_to_it_is_found():
    def bad(rng):
        return rng.standard_normal(16).mean() > 1.1

    assert tail("bad <= 0", bad, {"delta": 1e-8}).verdict == "violated"


@pytest.mark.usefixtures("no_portrait")
def test_a_bound_above_the_highest_value_passes():
    def heads(rng):
        return rng.integers(2, size=6).sum()

    assert tail("y <= 6", heads, {"delta": 1e-9}).verdict in PASSES


@pytest.mark.usefixtures("few_chains")
def test_each_step_is_followed_at_every_position():
    def walk(rng):
        return rng.standard_normal(20).cumsum()

    steps = ["S <= 4 * sqrt(t)"]
    result = tail("S <= 7 * sqrt(t)", walk, {"delta": 1e-5}, steps=steps)
    assert (result.verdict in PASSES, result.failed_step) == (True, 1)
    assert len(result.failing.tail.failing_run) == 20


@pytest.mark.usefixtures("short_search", "no_portrait")
def test_the_worst_instance_is_followed():
    def weighted(a, rng):
        return a @ rng.standard_normal(2)

    forall = {"a": gb.Box(2, 0, 1)}
    result = tail("y <= 4.5", weighted, {"delta": 1e-5}, forall=forall, effort=0.1)
    assert result.verdict == "violated"


@pytest.mark.usefixtures("short_search", "no_portrait")
def test_an_instance_that_fails_often_but_by_little_is_found():
    def winnings(stakes, rng):
        return stakes @ (2 * (rng.random(12) < 0.5) - 1) / max(np.linalg.norm(stakes), 1e-9)

    # Most stakes fail in 9% of runs. Two equal ones reach 1.414 in 25%.
    forall = {"stakes": gb.Box(12, 0, 1)}
    result = check("y <= 1.35", winnings, {}, forall=forall, probability=0.9, effort=1)
    assert result.verdict == "violated"
    assert result.failure_interval[0] > 0.1


@pytest.mark.usefixtures("no_portrait")
def test_a_walk_that_draws_one_step_at_a_time_is_followed():
    def highest(rng):
        place = most = 0
        while place > -3:
            place += 1 if rng.random() < 0.2 else -1
            most = max(most, place)
        return most

    # By optional stopping it passes 9 with a chance of about 4^-10, which is 1e-6.
    assert tail("y <= 9", highest, {"delta": 5e-8}).verdict == "violated"
    assert tail("y <= 9", highest, {"delta": 5e-6}).verdict in PASSES


@pytest.mark.parametrize("model", ["single", "multi"])
@pytest.mark.usefixtures("no_portrait", "few_chains")
def test_the_papers_algorithms_are_followed(model):
    bandit = gb.Bandit(model=model, dim=2, sparsity=1, arms=2, horizon=24, warm_start=12, noise=0.1)
    result = tail("regret <= 3", None, {"delta": 5e-3}, bandit=bandit, effort=0.05)
    assert result.was_followed
    assert result.verdict == "violated"


@pytest.mark.parametrize("bound", ["10", "C"])
@pytest.mark.parametrize(
    "measure",
    [
        lambda rng: rng.triangular(0, 1, 2),
        lambda rng: np.random.default_rng(rng.integers(2**32)).random(),
    ],
    ids=["a method", "a seed"],
)
def test_draws_that_cannot_be_followed_give_no_pass(measure, bound):
    result = tail(f"y <= {bound}", measure, {"delta": (1e-9, 1e-8)}, effort=0.05)
    assert result.verdict == "inconclusive"
    assert any("cannot be followed" in note for note in result.notes)
    assert re.search("under 0|down to a chance", result.reason)


@pytest.mark.usefixtures("no_portrait")
def test_a_chance_that_is_rarer_than_any_level_is_not_passed():
    result = check("y <= C", normal, {"n": 200}, probability="1 - exp(-n)", effort=0.05)
    assert result.verdict == "inconclusive"
    assert "down to a chance of failure of 1e-32" in result.reason


def test_a_generating_function_is_decided():
    def grown(s, rng):
        return math.exp(s * rng.standard_normal())

    assert check("m <= exp(s^2 / 2.4)", grown, {"s": 6.0}).verdict == "violated"
    assert check("m <= exp(s^2 / 1.7)", grown, {"s": 6.0}).verdict in PASSES


@pytest.mark.usefixtures("short_search", "few_chains")
def test_moments_that_grow_too_fast_are_refuted():
    result = check(
        "M^(1/p) <= C * sqrt(p)", lambda p, rng: abs(rng.laplace()) ** p, {"p": [1, 2, 4, 8, 16]}
    )
    assert (result.verdict, result.reading) == ("violated", "E[M]^(1 / p) <= C * sqrt(p)")


@pytest.mark.usefixtures("short_search")
def test_a_martingale_keeps_its_mean():
    def wealth(rng):
        return np.prod(rng.choice([0.3, 1.7], 40))

    assert check("w >= 0.5", wealth, {}).verdict in PASSES


def test_a_rare_event_is_held_to_its_rate():
    def event(n, rng):
        return rng.random() < 2 / n

    result = check("p <= 1 / n^2", event, {"n": 10**7})
    assert result.verdict == "violated"
    assert result.worst.measured == pytest.approx(2e-7, rel=0.75)


@pytest.mark.usefixtures("few_chains")
def test_a_mean_that_does_not_exist_does_not_settle():
    result = check("y <= 1e30", lambda rng: rng.pareto(0.9), {})
    assert result.verdict == "inconclusive"
    assert "does not settle" in result.reason


def test_a_claim_is_followed_too():
    def grown(x, rng):
        return x ** (2 * rng.standard_normal() / math.log(x) ** 0.5)  # its mean is x^2

    claim = gb.Claim(id="c", measure=grown, grid=[30, 300, 3000], exponent=2.4)
    [result] = gb.check(claim, jobs=1).claims
    assert result.verdict == "holds"
    assert result.slope == pytest.approx(2, abs=0.25)
    assert "subset simulation" in result.notes[0]
