"""Measured sides, probabilities, positions and steps, as a user who wants a wrong verdict."""

import shlex

import numpy as np
import pytest

from greedybounds import Bandit, Box, Theorem, check, load_report
from greedybounds.analysis.comparison import compare
from greedybounds.report.terminal import failure_details
from greedybounds.report.write import exported

PASSES = ("tight", "holds")


def checked(statement, measure, jobs=1, **fields):
    fields = {"id": "a", "over": {"n": (2, 32)}, "effort": 0.25} | fields
    return check(Theorem(statement=statement, measure=measure, **fields), jobs=jobs)


def result_of(*given, **fields):
    return checked(*given, **fields).theorems[0]


def norms(n, rng):
    g = rng.standard_normal(n)
    return {"g1": abs(g).sum(), "g2": np.linalg.norm(g), "top": abs(g).max(), "zero": 0.0}


def large(n, rng):
    """Both sums are the same but for rounding, and their entries grow from 1 to 1e12."""
    x = np.geomspace(1, 1e12, n) * rng.uniform(1, 2, n)
    return {"a": (x / 3).cumsum() * 3, "b": x.cumsum(), "huge": 1e20, "one": 1.0}


def mean(n, rng):
    return abs(rng.standard_normal()) / n**0.5


def walk(n, rng):
    return rng.standard_normal(n).cumsum()


def stopped(n, rng):
    return np.arange(1.0, rng.integers(2, n + 2))


def rare(n, rng):
    return 2.0 * (rng.random() < 0.03)


EVERY = {"every_run": True}
DELTA = {"over": {"n": 16, "delta": (0.01, 0.5)}, "probability": "1 - delta"}
# A measure, a statement that is true, a neighbour that is false, and the other fields.
PAIRS = {
    "means": (norms, "g2 <= sqrt(n) * top", "g2 <= 1.5 * top", {}),
    "C": (norms, "g1 <= C * sqrt(n) * g2", "g1 <= C * g2", {}),
    "negative sides": (norms, "-g1 <= -g2", "-g2 <= -g1", EVERY),
    "a lower bound of either sign": (norms, "top - 2 >= -2", "top - 2 >= -1", EVERY),
    "a right side of 0": (norms, "g2 - g1 <= 0", "g1 - g2 <= 0", {}),
    "a measured 0": (norms, "-g1 <= zero", "g1 <= zero", EVERY),
    "0 under C": (norms, "g1 >= C * zero", "g1 <= C * zero", {}),
    "0 on both sides": (norms, "zero >= zero * g1", "zero >= g1", EVERY),
    "two sides": (norms, "g1 ~ C * sqrt(n) * g2", "g1 ~ C * n * g2", {}),
    "rounding": (large, "a - b <= 0", "a - 0.999999 * b <= 0", EVERY),
    "a huge reading": (large, "47 * one >= log(huge)", "45 * one >= log(huge)", EVERY),
    "delta": (mean, "y <= sqrt(2 * log(2 / delta) / n)", "y <= 2 / sqrt(n)", DELTA),
    "a lower tail": (mean, "y >= delta / sqrt(n)", "y >= 3 * delta / sqrt(n)", DELTA),
    "a low probability": (mean, "y <= 0.4 / sqrt(n)", "y <= 0.1 / sqrt(n)", {"probability": 0.2}),
    "a rare failure": (rare, "y <= 3", "y <= 1", {"probability": 0.99}),
    "a formula": (
        mean,
        "y <= sqrt(2)",
        "y <= 0.8",
        {"probability": "1 - 2 * exp(-n)", "over": {"n": (1, 5)}},
    ),
    "positions": (walk, "S^2 <= 1.5 * t", "S^2 <= 0.5 * t", {}),
    "all at once": (walk, "S <= 3 * sqrt(t)", "S <= 1.4 * sqrt(t)", {"probability": 0.9}),
    "given t": (stopped, "y >= 1", "y >= 2", {"given": "t <= 3"} | EVERY),
    "varying lengths": (stopped, "y <= n", "y <= 20", EVERY),
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_true_statement_passes_and_its_neighbour_is_refuted(name):
    measure, true, false, fields = PAIRS[name]
    good, bad = (result_of(statement, measure, **fields) for statement in (true, false))
    assert good.verdict in PASSES, good.reason
    assert bad.verdict == "violated", bad.reason


@pytest.mark.usefixtures("short_search")
def test_noise_around_a_measured_0_refutes_nothing():
    level = result_of("a <= b", lambda n, rng: {"a": rng.normal(), "b": 0})
    assert level.verdict in ("tight", "holds", "inconclusive")


def test_the_width_is_that_of_a_derived_sparsity():
    fields = {"bandit": Bandit(horizon=8), "over": {"p": 32}, "derived": {"s": "p / 2"}}
    result = result_of("regret <= 100 * w", None, **fields)
    assert result.worst.bound == pytest.approx(100 * Bandit(dim=32, sparsity=16).width)


def test_given_leaves_out_positions_and_the_counterexample_has_its_own():
    def spike(n):
        return 5.0 * (np.arange(1, n + 1) == 7)

    assert result_of("y <= 1", spike, given="t != 7").verdict in PASSES
    result = result_of("y <= 1", spike)
    assert result.at_counterexample.position == 7
    assert "t = 7, where the ratio is 5 on 1 run (y = 5 against 1)" in failure_details(result)


def test_the_means_that_are_shown_are_those_at_the_position_that_is_shown():
    found = result_of("S^2 <= t / 2", walk, over={"n": 64}).at_counterexample
    assert found.bound == found.position / 2


@pytest.mark.parametrize(
    ("statement", "measure", "message"),
    [
        ("y <= 20", stopped, "length differs between runs"),
        ("y <= 1", lambda n: np.array([0, np.nan]), "NaN at t = 2"),
        ("a <= b", lambda n: {"a": 0, "b": np.nan}, "b is NaN"),
        ("a <= b", lambda n: {"a": np.ones(2), "b": np.ones(3)}, "one length"),
        ("y <= 1", lambda n: np.ones((2, 2)), "shape (2, 2)"),
        ("y <= 1", lambda n: np.ones(0), "shape (0,)"),
        ("y <= t", lambda n: 0.5, "returns none"),
        ("a <= C * b", lambda n: {"a": 1, "b": -1}, "negative"),
    ],
)
def test_what_has_no_meaning_is_an_error(statement, measure, message):
    result = result_of(statement, measure)
    assert result.verdict == "error"
    assert message in result.reason


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"probability": 1.5}, "between 0 and 1"),
        ({"probability": "1 + 1 / n"}, "above 1"),
        ({"probability": "1 - delta"}, "delta"),
        ({"probability": 0.9, "every_run": True}, "does not go with"),
        ({"steps": "g1 <= g2"}, "list"),
        ({"steps": 3}, "list"),
        ({"steps": [3]}, "text"),
        ({"steps": ["g1 <= g3"]}, "g3"),
        ({"steps": ["n + 1 <= n"]}, "nothing to measure"),
        ({"bandit": Bandit()}, "must take run"),
    ],
)
def test_bad_input_is_refused(fields, message):
    with pytest.raises(ValueError, match=message):
        result_of("g2 <= g1", norms, **fields)


SOUND, FLAWED = ["g1 <= sqrt(n) * g2", "g2 <= n * top"], ["g1 <= sqrt(n) * g2", "g2 <= top"]


def proof(steps, measure=norms, **fields):
    return checked("g1 <= n * top", measure, steps=steps, **EVERY, **fields)


def test_a_sound_proof_shares_runs_and_names_its_loosest_step():
    [result] = proof(SOUND).theorems
    assert (result.passed, result.failed_step, result.loosest_step) == (True, None, 2)
    assert result.runs < 2 * proof([]).theorems[0].runs


def test_workers_give_the_same_figures():
    one, two = (
        result_of("S <= 3 * sqrt(t)", walk, jobs, steps=["S <= sqrt(t)"], probability=0.9)
        for jobs in (1, 2)
    )
    assert one.failed_step == 1
    assert one.model_dump() == two.model_dump()


@pytest.mark.usefixtures("short_search")
def test_a_failed_step_is_shown_everywhere_with_its_own_instance(tmp_path):
    def lengths(x):
        return {"g1": abs(x).sum(), "g2": np.linalg.norm(x), "top": abs(x).max()}

    report = proof([*FLAWED, "g1 <= g2"], lengths, forall={"x": Box(("n",), -1, 1)}, over={"n": 4})
    [result], files = report.theorems, exported(report, tmp_path, ["md", "html", "csv"])
    assert (result.verdict in PASSES, result.failed_step, report.passed) == (True, 2, False)
    assert result.failing.constant == pytest.approx(2, rel=1e-3)
    pages = [files[tmp_path / name] for name in ("report.md", "report.html")]
    for text in (*pages, failure_details(result), result._repr_html_()):
        for part in ("step 2 of its proof fails", "a/step-2", "Instance, x", "worst ratio"):
            assert part in text
    assert tmp_path / "figures/a_step.svg" in files
    assert "a/step-3" in files[tmp_path / "tables/theorems.csv"]


def test_a_comparison_sees_a_step_that_got_worse():
    def change(factor, steps=("b <= 2",)):
        old, new = (
            checked("a <= 2", lambda n, by=by: {"a": 1, "b": by}, steps=each)
            for by, each in ((1, ["b <= 2"]), (factor, steps))
        )
        return compare(old, new)[0].difference

    assert change(1).change == "same"
    assert (change(1.5).change, change(1.5).ratio) == ("worse", pytest.approx(1.5))
    assert "Step 1 of its proof is worse. It is now violated." in change(3).reason
    assert change(1, ["b <= 0.5"]).change == "worse"


FILE = """
import greedybounds as gb

def draws(n, rng):
    return {"a": rng.random(), "b": n}

PROOF = gb.Theorem(
    id="p", statement="a <= b", steps=["a <= 2", "a * b <= 3"], measure=draws, over={"n": (2, 8)},
    effort=0.1,
)

def test_proof(greedybounds_check):
    greedybounds_check(PROOF)
"""


def test_a_failed_step_is_measured_again_with_its_probability(cli, tmp_path):
    (tmp_path / "mine.py").write_text(FILE)
    how = "--jobs", 1, "--out", tmp_path / "out"
    assert cli("check", "--claims", tmp_path / "mine.py", "--probability", 0.9, *how).status == 1
    step = load_report(tmp_path / "out/report.json").theorems[0].failing
    assert cli(*shlex.split(step.counterexample_command)[1:], *how).status == 1
    again = load_report(tmp_path / "out/report.json").theorems[0].failing
    assert (again.id, again.probability) == ("p/step-2", "0.9")
    assert again.counterexample == step.counterexample


@pytest.mark.skipif(pytest.version_tuple < (9,), reason="pytest has subtests from version 9")
def test_each_step_is_a_subtest(run_pytest):
    done = run_pytest("-v", source=FILE)
    done.stdout.fnmatch_lines(["*SUBPASSED*step 1: a <= 2*", "*SUBFAILED*step 2: a * b <= 3*"])
    assert done.ret == 1
