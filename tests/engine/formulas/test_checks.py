import json
import math
import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from typer.testing import CliRunner

from greedybounds import Ball, Theorem, check
from greedybounds.cli import app
from greedybounds.report.referee import paragraph


def checked(statement, where=(), repair=False, **fields):
    theorem = Theorem(id="formula", statement=statement, where=where, **fields)
    [result] = check(theorem, jobs=1, repair=repair).theorems
    return result


VECTORS = r"x, y \in \mathbb{R}^n"
# A true statement and its hypotheses, and then a part of either with the slip that replaces it.
PAIRS = r"""
(x+y)^\delta \le x^\delta + y^\delta @ x, y \ge 0; \delta \in (0, 1] @ 1] @ 1.01]
e^x > 1 + x @ x \ne 0 @ \ne 0 @ \ge 0
\log x \le x^{0.05} + 40 @ x > 1 @ 40 @ 20
x + y \le 14.2 @ x, y \in \mathbb{R}; (x-7)^2 + (y-7.1)^2 \le 10^{-6} @ 14.2 @ 14.1
abc \le 0.137 @ a, b, c \in \mathbb{R}; a + b + c = 0; a^2 + b^2 + c^2 = 1 @ 0.137 @ 0.135
n^2 \le 2^n @ n \in \mathbb{N}; n \ge 4 @ 4 @ 1
\sum_{t=1}^T 1/t \le 9 @ T \in \mathbb{N}; T \le 2000 @ 9 @ 8
\langle u, v\rangle = 1 - \|u - v\|^2 / 2 @ u, v \in \mathbb{S}^{d-1} @ / 2 @ / 3
A^{1/2} \preceq B^{1/2} @ A, B \in \mathbb{S}^n; 0 \prec A \preceq B @ 1/2 @ 3/2
\mathrm{KL}(p \| q) \ge \|p - q\|_1^2 / 2 @ p, q \in \Delta^k @ / 2 @ / 1.9
E[e^{sX}] \le e^{s^2 (b-a)^2/8} @ a < b; X \sim \mathrm{Any}(a, b); E[X] = 0; s > 0 @ /8 @ /8.1
\Pr[Z - d \ge 2\sqrt{d t} + 2t] \le e^{-t} @ Z \sim \chi^2_d; t > 0 @ + 2t @ + t
\int_x^\infty e^{-t^2/2} dt \le e^{-x^2/2} / x @ x > 0 @ / x @ / (x + 1)
0.14 \le \Pr[Z \ge r + 1/r \mid Z \ge r] @ Z \sim N(0, 1); r \ge 1 @ 0.14 @ 0.144
E[e^{s (Z^2 - 1)}] \le e^{2 s^2} @ Z \sim N(0, 1); |s| < 0.25 @ 0.25 @ 0.5
\log(1+x) = x + O(x^2) @ |x| \le 1/2 @ x^2 @ |x|^3
\|x\|_1 \le C \sqrt{n} \|x\|_2 @ x \in \mathbb{R}^n @ \sqrt{n} @ n^{1/4}
""".strip().splitlines()


@pytest.mark.parametrize("line", PAIRS)
def test_a_true_statement_passes_and_its_slip_is_certified(line):
    statement, where, old, new = line.split(" @ ")
    true = checked(statement, where, effort=0.3)
    assert true.passed, true.reason
    assert "Not tried" in true.reason
    if old in statement:
        false = checked(statement.replace(old, new), where)
    else:
        false = checked(statement, where.replace(old, new))
    assert (false.verdict, false.certified) == ("violated", True), false.reason


@pytest.mark.parametrize(
    ("statement", "where", "sharp"),
    [
        (r"1 - \cos x \le x^2", r"x \in \mathbb{R}", 0.5),
        (r"\sum_i (\sqrt{p_i} - \sqrt{q_i})^2 \le \mathrm{KL}(p \| q)", r"p, q \in \Delta^3", 1),
    ],
)
def test_a_tie_of_0_against_0_is_not_taken_for_the_closest_point(statement, where, sharp):
    assert checked(statement, where).constant == pytest.approx(sharp, rel=0.02)


def test_the_counterexample_breaks_the_statement_in_fractions():
    result = checked(r"\|x + y\|_1^2 \le t \|x\|_1^2 + 2 \|y\|_1^2", [VECTORS, "1 < t < 2"])
    x, y = ([Fraction(str(each)) for each in result.instance[name].tolist()] for name in "xy")
    t, sizes = Fraction(str(result.counterexample["t"])), [sum(map(abs, v)) for v in (x, y)]
    assert 1 < t < 2
    assert len(x) == result.counterexample["n"]
    assert sum(abs(a + b) for a, b in zip(x, y, strict=True)) ** 2 > (
        t * sizes[0] ** 2 + 2 * sizes[1] ** 2
    )
    assert "verified in exact arithmetic" in paragraph(result)


def test_a_point_on_an_equality_may_be_irrational():
    result = checked(r"x \le 1.4", "x > 0; x^2 = 2")
    assert result.certified
    assert result.counterexample["x"] == pytest.approx(math.sqrt(2), rel=1e-9)
    assert "exact solution of an equality" in result.notes[0]


@pytest.mark.parametrize(
    ("statement", "where"),
    [
        (r"(x + 10^{17}) - 10^{17} = x", r"x \in \mathbb{R}"),
        (r"\frac{1 - \cos x}{x^2} \le 1/2", "0 < x < 0.001"),
        (r"\sum_{k=0}^\infty g^k = \frac{1}{1 - g}", "0 < g < 1"),
        (r"x \log x \ge x - 1", r"x \ge 0"),
        (r"\frac{x}{x + 10^6} \le C", "x > 0"),
        (r"\sum_{t=1}^T t^{-1.1} = O(1)", r"T \in \mathbb{N}"),
    ],
)
def test_rounding_and_slow_limits_refute_nothing(statement, where):
    assert checked(statement, where).verdict in ("tight", "holds", "inconclusive")


@pytest.mark.parametrize(
    ("statement", "where", "reason"),
    [
        (r"x \le 1", "x > 2; x^2 < 1", "No point that meets the hypotheses"),
        (r"x \le 1", "2 < x < 1", "No point that meets the hypotheses"),
        (r"x \le 1", "x > 0; y > 1; y < 0", "No point that meets the hypotheses"),
        (r"\sin(x) / x \le 1", r"x \in \mathbb{R}", "undefined at x = 0, .* division by 0"),
        (r"\sqrt{x} \le 1 + |x|", r"x \in \mathbb{R}", "undefined at x = -1"),
        (r"x_{n+1} \le \|x\|", r"x \in \mathbb{R}^n", "past the end"),
        (r"\|A\| \ge 0", r"A \in \mathbb{S}^n; n \ge 5000", "too large"),
    ],
)
def test_what_was_not_tested_is_no_pass(statement, where, reason):
    result = checked(statement, where, effort=0.1)
    assert result.verdict == "inconclusive"
    assert re.search(reason, result.reason)


def test_lost_values_do_not_make_a_ratio_look_level():
    where = r"X_1, \dots, X_n \sim N(0, 1)"
    assert not checked(r"E[\max_i X_i] \le C", where, effort=0.2).passed


def test_a_tie_at_0_does_not_make_a_bound_tight():
    result = checked(r"ab \le 5 (a^2 + b^2)", r"a, b \in \mathbb{R}")
    assert (result.verdict, result.constant) == ("holds", pytest.approx(0.1, rel=0.02))


def test_each_link_of_a_chain_is_a_step():
    result = checked(r"2ab \le a^2 + b^2 \le (a + b)^2 = a^2 + 2ab + b^2", r"a, b \in \mathbb{R}")
    assert [step.verdict for step in result.steps] == ["tight", "violated", "tight"]
    assert (result.verdict, result.failed_step, result.certified) == ("violated", 2, True)
    assert result.counterexample["a"] * result.counterexample["b"] < 0
    assert result.steps[1].formula + r" \]" in paragraph(result)


def test_repairs_give_the_least_constant_and_the_range():
    [constant] = checked(r"a + b \le \sqrt{a^2 + b^2}", "a, b > 0", repair=True).repairs[:1]
    assert constant.statement.startswith(r"a + b \le 1.42 \cdot")
    assert checked(constant.statement, "a, b > 0").passed
    repairs = checked(r"\log(1 + x) \ge x - x^2", "x > -1", repair=True).repairs
    assert [each.given for each in repairs] == [[r"x \ge -0.683"]]  # the root is -0.6838


def test_the_other_fields_stand_beside_where():
    fields = {"over": {"n": (1, 4), "r": (0.5, 2.0)}, "forall": {"x": Ball(("n",), radius="r")}}
    theorem = Theorem(
        id="a", statement=r"\|x\|_1 \le s", derived={"s": "2 r"}, effort=0.2, **fields
    )
    assert check(theorem, jobs=1).passed
    [result] = check(theorem.at(n=5), jobs=1).theorems
    assert (result.verdict, result.counterexample["n"]) == ("violated", 5)


@pytest.mark.usefixtures("short_search")
def test_where_stands_beside_a_measure():
    theorem = Theorem(
        id="a",
        statement=r"total \le m",
        measure=lambda x: float(np.sum(x)),
        where=r"x \in [0, 1]^n; n \le 4; \|x\|_2 \le 1; m := \sqrt{n}",
        effort=0.1,
    )
    assert check(theorem, jobs=1).passed
    [result] = check(replace(theorem, statement=r"total \le 0.8 m"), jobs=1).theorems
    assert result.verdict == "violated"
    assert np.linalg.norm(result.instance["x"]) <= 1


def test_a_time_limit_gives_no_verdict():
    theorem = Theorem(id="a", statement=r"\|x + y\| \le \|x\| + \|y\|", where=VECTORS, effort=50)
    [result] = check(theorem, jobs=1, max_seconds=0.01).theorems
    assert (result.verdict, result.reason.count("Cut short")) == ("inconclusive", 1)


def test_the_command(tmp_path):
    words = ["--theorem", r"\|x\|_1 \le 2 \|x\|_2", "--where", VECTORS, "--out", str(tmp_path)]
    run = CliRunner().invoke(app, ["check", *words, "--jobs", "1"])
    assert run.exit_code == 1
    assert "x is a vector of n numbers" in run.output
    [stored] = json.loads((tmp_path / "report.json").read_text())["theorems"]
    assert (stored["certified"], stored["counterexample"]) == (True, {"n": 5})
    assert "--where" in stored["command"]


@pytest.mark.parametrize(
    ("factor", "verdict", "repairs"),
    [(1, "violated", [2]), (1.98, "inconclusive", []), (2, "tight", [])],
)
def test_a_constant_that_is_reached_only_in_the_limit(factor, verdict, repairs):
    statement = rf"\sum_{{t=1}}^T 1 / \sqrt{{t}} \le {factor} \sqrt{{T}}"
    theorem = Theorem(id="t", statement=statement, where=r"T \in \mathbb{N}")
    [result] = check(theorem, repair=True, jobs=1).theorems
    assert result.verdict == verdict
    assert [each.statement.split(r"\le ")[1].split()[0] for each in result.repairs] == list(
        map(str, repairs)
    )


@pytest.mark.parametrize("size", ["", "; n = 20"])
def test_a_counterexample_that_balances_many_entries_is_found(size):
    """Shapiro's cyclic inequality fails for even n from 14."""
    statement = (
        r"\sum_{i=1}^{n-2} \frac{x_i}{x_{i+1} + x_{i+2}} + \frac{x_{n-1}}{x_n + x_1}"
        r" + \frac{x_n}{x_1 + x_2} \ge n / 2"
    )
    where = r"x \in \mathbb{R}_+^n; n \ge 3" + size
    [result] = check(Theorem(id="t", statement=statement, where=where), jobs=1).theorems
    assert result.certified
    assert result.counterexample["n"] >= 14
