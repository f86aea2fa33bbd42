"""The search for instances, through the public means."""

import json
import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import greedybounds as gb
from greedybounds.api import Options, Sweep, check_on
from greedybounds.engine.session import session
from greedybounds.results.store import report_json

pytestmark = pytest.mark.usefixtures("short_search")

PASSES = ("tight", "holds")


def theorem(statement, measure, forall, **fields):
    return gb.Theorem(id="t", statement=statement, measure=measure, forall=forall, **fields)


def check(*stated, seed=0, jobs=1, **fields):
    [result] = gb.check(theorem(*stated, **{"effort": 0.3} | fields), seed=seed, jobs=jobs).theorems
    return result


def variation(x):
    return np.abs(np.diff(x)).sum()


VARIATION = theorem(
    "y <= C * sqrt(T)", variation, {"x": gb.Box("T", 0, 1)}, over={"T": (8, 64)}, effort=0.3
)


def test_a_rate_is_refuted_by_a_short_period():
    [result] = gb.check(VARIATION, jobs=1).theorems
    x = result.instance["x"]
    assert result.verdict == "violated"
    assert x.shape == (64,)
    assert x.tolist() in ([0, 1] * 32, [1, 0] * 32)
    assert result.constant == pytest.approx(63 / 8)


def test_a_counterexample_is_small_and_round():
    def excess(x):
        return x.max() - x.mean()

    result = check("y <= 0.76", excess, {"x": gb.Box("n", 0, 1)}, over={"n": (2, 40)})
    assert result.verdict == "violated"
    assert 5 <= (n := result.counterexample["n"]) <= 8  # five is the least, but fails by only 5%
    assert sorted(result.instance["x"]) == [0] * (n - 1) + [1]


def test_a_sharp_lower_constant_is_found_and_not_refuted():
    def largest(x):
        return np.abs(x).max()

    forall = {"x": gb.Sphere("n")}
    stated = check("y >= 1 / sqrt(n)", largest, forall, over={"n": (2, 12)})
    assert stated.verdict == "tight"
    assert f"{stated.instances_tried:,} instances" in stated.reason
    assert stated.progress[-1][1] == pytest.approx(1, abs=0.01)
    unknown = check("y >= C / sqrt(n)", largest, forall, over={"n": (2, 32)})
    assert (unknown.verdict, unknown.constant) == ("tight", pytest.approx(1, rel=0.01))


def test_a_random_measure_is_judged_on_fresh_runs():
    def hit(x, rng):
        return x @ rng.uniform(0, 2, 3) + rng.normal()

    forall = {"x": gb.Ball(3)}
    assert check("y <= 1.2 * sqrt(3)", hit, forall).verdict in PASSES
    false = check("y <= 0.7 * sqrt(3)", hit, forall)
    assert false.verdict == "violated"
    assert false.at_counterexample.runs > 8
    assert false.instance["x"].sum() > 0.7 * 3**0.5


def test_given_restricts_the_instances():
    def total(x):
        return x.sum()

    forall = {"x": gb.Integers(4, 0, 9)}
    result = check("y <= 30", total, forall, given=lambda x: len(set(x.tolist())) == 4)
    assert (result.verdict, sorted(result.instance["x"])) == ("tight", [6, 7, 8, 9])
    assert check("y <= 30", total, forall).verdict == "violated"
    none = check("y <= 30", total, forall, given=lambda x: x.sum() < 0)
    assert none.verdict == "error"
    assert "suits given" in none.reason


def test_a_space_of_ones_own():
    class Increasing(gb.Box):
        def project(self, numbers):
            return np.sort(numbers)

    assert check("y <= 1", variation, {"x": Increasing(12, 0, 1)}).verdict == "tight"


def quotient(x):
    return (1 - np.cos(x[0])) / x[0] ** 2


def determinants(A, B):
    return abs(np.linalg.det(A @ B) / np.linalg.det(A) / np.linalg.det(B))


def pinsker(p, q):
    return np.sum(p * np.log(p / q)) / (np.abs(p - q).sum() ** 2 / 2)


def restored(A):
    return np.abs(np.linalg.inv(A) @ A).max()


@pytest.mark.parametrize(
    ("statement", "measure", "forall"),
    [
        ("y <= 1 / 2", quotient, {"x": gb.Box(1, -1, 1)}),
        ("y <= 1", determinants, dict.fromkeys("AB", gb.Box((3, 3), -1, 1))),
        ("y >= 1", pinsker, dict.fromkeys("pq", gb.Simplex(3))),
        ("y <= 1", restored, {"A": gb.Box((4, 4), -1, 1)}),
        ("y <= 1", lambda x, z: abs(x @ z), dict.fromkeys("xz", gb.Sphere(6))),
    ],
)
def test_rounding_error_refutes_nothing(statement, measure, forall):
    result = check(statement, measure, forall)
    assert result.verdict == "tight"
    assert result.constant == pytest.approx(1, abs=0.02)


def test_whole_numbers_and_fractions_are_compared_exactly():
    forall = {"x": gb.Integers(2, 0, 10**6)}
    assert check("y <= 1999999", lambda x: x.sum(), forall).verdict == "violated"
    assert check("y <= 2 / 3", lambda x: Fraction(int(x.sum()), 3 * 10**6), forall).passed


def test_corners_that_break_a_measure_are_skipped_and_counted():
    def measure(x):
        return 1 / (1 / float(x[0]) + 1)

    result = check("y <= 1 / 2", measure, {"x": gb.Box(2, 0, 1)})
    assert result.verdict == "tight"
    assert any("Skipped" in note and "ZeroDivisionError" in note for note in result.notes)
    broken = check("y <= 1", lambda x: math.sqrt(x[0] - 0.9), {"x": gb.Box(2, 0, 1)})
    assert broken.verdict == "error"
    assert "most instances" in broken.reason


def test_divergence_is_shown_in_a_finite_case_if_there_is_one():
    forall = {"x": gb.Box(1, 0, 3)}
    result = check("y <= 10", lambda x: np.float64(x[0]) ** 1000, forall)
    assert result.verdict == "violated"
    assert math.isfinite(result.instance["x"][0] ** 1000)
    cliff = check(
        "y <= C * n", lambda x, n: n if x[0] < 2.9 else math.inf, forall, over={"n": (2, 99)}
    )
    assert cliff.verdict == "violated"
    assert cliff.instance["x"][0] >= 2.9


def test_a_pole_among_the_instances_is_no_constant():
    result = check("y <= C * n", lambda x, n: n / x[0], {"x": gb.Box(1, 0, 1)}, over={"n": (2, 99)})
    assert result.verdict in ("violated", "inconclusive")


def figures(report):
    return json.loads(report_json(report))["theorems"]


@pytest.mark.usefixtures("short_search")
def test_the_figures_depend_on_the_seed_alone(tmp_path):
    small = VARIATION.at(T=(8, 16))
    alone = gb.check(small, jobs=1)
    assert figures(gb.check(small, jobs=2)) == figures(alone)

    def stop(share, text):
        if next(batches) == 20:
            raise KeyboardInterrupt

    batches = iter(range(10**6))
    with (
        pytest.raises(KeyboardInterrupt),
        session(Options(jobs=1, out=tmp_path, progress=stop)) as sweep,
    ):
        check_on(sweep, [small])
    with session(Options(jobs=1, out=tmp_path)) as sweep:
        resumed = check_on(sweep, [small])
    assert resumed.reused_runs > 0
    assert figures(resumed) == figures(alone)


def test_a_stored_instance_is_tried_first(tmp_path):
    secret = np.array([3, 141, 592, 653, 589])

    def needle(x):
        return 2.0 if (x == secret).all() else 0.5

    stated = theorem("y <= 1", needle, {"x": gb.Integers(5, 0, 999)}, effort=0.1)
    report = gb.check(stated, jobs=1)
    assert report.theorems[0].verdict == "holds"
    report.theorems[0].worst.instance = {"x": secret.tolist()}
    (tmp_path / "report.json").write_text(report_json(report))
    [stored] = gb.load_report(tmp_path / "report.json").theorems
    [again] = check_on(Sweep(seed=1, jobs=1), [stated], baseline=stored).theorems
    assert (again.verdict, again.instance["x"].tolist()) == ("violated", secret.tolist())


def test_a_stored_violation_that_no_longer_stands_is_searched_for_again():
    corner = [1]

    def distance(x):
        return 2 - 4 * abs(x - corner[0]).max()

    stated = theorem("y <= 1", distance, {"x": gb.Box(3, 0, 1)}, effort=0.1)
    [stored] = gb.check(stated, jobs=1).theorems
    [same] = check_on(Sweep(seed=1, jobs=1), [stated], baseline=stored).theorems
    corner[0] = 0
    [moved] = check_on(Sweep(seed=1, jobs=1), [stated], baseline=stored).theorems
    assert [each.verdict for each in (stored, same, moved)] == ["violated"] * 3
    assert moved.instance["x"].max() < 0.25 < same.instance["x"].min()


@pytest.mark.usefixtures("short_search")
def test_growth_that_a_baseline_holds_is_measured_again_without_a_climb():
    box, over = {"x": gb.Box("n", 0, 1)}, {"n": (4, 64)}
    stated = gb.Theorem(
        id="t", statement="y <= C", measure=lambda x: x.sum(), forall=box, over=over
    )
    [stored] = gb.check(stated, jobs=1).theorems
    [again] = check_on(Sweep(seed=1, jobs=1), [stated], baseline=stored).theorems
    assert (stored.verdict, again.verdict) == ("violated", "violated")
    assert again.instance["x"].sum() > 60
    assert again.runs < stored.runs / 10


@pytest.mark.parametrize(
    ("space", "cause"),
    [
        (lambda: gb.Box(("n", 2), 0, 1), "unknown variable n"),
        (lambda: gb.Box("T", 1, 0), "low end is above"),
        (lambda: gb.Box("T", "T", 10), "low end is above"),
        (lambda: gb.Box(("T", "T", "T", "T"), 0, 1), "too large to search"),
        (lambda: gb.Box(10**9, 0, 1), "too large to search"),
        (lambda: gb.Box(2.5, 0, 1), "whole numbers above 0"),
        (lambda: gb.Box(2, 0, math.inf), "finite"),
        (lambda: gb.Integers(2, 0.2, 0.8), "whole number"),
        (lambda: gb.Ball(2, 0), "radius"),
        (lambda: gb.PositiveDefinite(2, -1, 1), "negative"),
        (lambda: (0, 1), "dict from names to spaces"),
    ],
)
def test_a_bad_space_is_refused_with_its_cause(space, cause):
    with pytest.raises(ValueError, match=cause):
        replace(VARIATION, forall={"x": space()})
