import math

import pytest

from greedybounds.bounds.language.formula import Condition, Formula
from greedybounds.bounds.language.statement import Statement
from greedybounds.report.formulas import typeset


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 * n^2 - 1", 31),  # ^ binds as a power does, and not as Python's exclusive or
        ("-n^2 + 2^3^2", 496),
        ("n**(1/2) / sqrt(n) + log(exp(2)) + log2(8)", 6),
        ("min(n, 9, S) * max(E, gamma)", 9),
        ("lambda × n − 1", 1),
    ],
)
def test_values(text, value):
    values = {"n": 4, "S": 3, "E": 3, "gamma": 1, "lambda": 0.5}
    assert Formula(text)(values) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "holds"),
    [("2 < n <= 4", True), ("n > 1, n < 3", False), ("n > 9 or not kind == 'a'", True)],
)
def test_conditions(text, holds):
    assert Condition(text)({"n": 4, "kind": "b"}) is holds


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("9**9**9", "too large"),
        ("n * 9**9**9**9", "too large"),
        ("n**9**9", "too large"),
        ("((n / 9)^99)^99", "too large"),
        ("1e999 * n", "too large"),
        ("1 / 0 + n", "undefined"),
        ("(-8)^(1/3)", "undefined"),
        ("sqr(n)", "unknown function sqr; did you mean sqrt"),
        ("log(n, 2)", "number of arguments"),
        ("10\\,500", r"write \* between 10 and 500"),
        ("n + " * 500 + "1", "at most 1000 characters"),
        ("-" * 400 + "n", "nested too deeply"),
        ("n.real", r"\. cannot stand in a formula"),
        ("n if n else lambda: 1", ": is not expected"),
        ("(n, n)", "cannot stand in a formula"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_formula_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        Formula(text)


@pytest.mark.parametrize("kind", [Formula, Condition])
def test_nothing_is_executed(kind, tmp_path):
    for call in ("open({!r}, 'w')", "__import__('pathlib').Path({!r}).touch()"):
        with pytest.raises(ValueError, match=r"unknown function|cannot stand|not a condition"):
            kind(call.format(str(tmp_path / "made")))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "text",
    [
        "regret_last_half <= C * kappa * w * sqrt(T) * log2(k) / sigma^2",
        "y ~ C * (min(n, p) + max(lambda, 0.25 * exp(-t^2)))",
        "y >= C",
        "y <= 8 * log(T)^2 / gap_size + 4.3e-7",
    ],
)
def test_statements_can_be_typeset(text):
    assert typeset(Statement(text).latex(), "a").startswith("<svg")


def test_a_statement_with_another_constant_can_be_typed_again():
    statement = Statement("y <= 5 * sqrt(p) * min(T, 9) * log2(T)")
    value = Statement(statement.led_by("7")).bound({"p": 4, "T": 3})
    assert statement.bound.numeric_factor() == 5
    assert value == pytest.approx(7 * 2 * 3 * math.log2(3))


@pytest.mark.parametrize(
    ("bound", "number", "rest"),
    [("d / 2", 0.5, "7 * d"), ("3 / sqrt(4 * d)", 1.5, "7 / sqrt(d)"), ("d + 2", 1, "7 * (d + 2)")],
)
def test_a_new_constant_replaces_all_of_the_old_one(bound, number, rest):
    statement = Statement(f"y <= {bound}")
    assert (statement.bound.numeric_factor(), statement.led_by("7")) == (number, f"y <= {rest}")
