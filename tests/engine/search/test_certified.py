"""Rounding neither refutes a true statement nor hides a false one."""

import math
import runpy
import shutil
import subprocess
import sys
from fractions import Fraction

import bytecode
import numpy as np
import pytest
import scipy.special

import greedybounds as gb
from greedybounds.report.write import exported
from greedybounds.results.store import write_files

PASSES = ("tight", "holds")


def report_of(statement, measure, **fields):
    theorem = gb.Theorem(id="t", statement=statement, measure=measure, **{"effort": 0.25} | fields)
    return gb.check(theorem, jobs=1)


def check(statement, measure, **fields):
    return report_of(statement, measure, **fields).theorems[0]


def heron(k):
    x = 3.0
    for _ in range(k):
        x = (x + 3 / x) / 2
    return abs(x - math.sqrt(3))


def in_single_precision(x):
    x = x.astype(np.float32)
    return {"a": abs(x.sum()), "b": abs(x[::-1]).sum()}


TRUE = {
    "cancellation": ("y <= 1/6", lambda x: (x - math.sin(x)) / x**3, {"over": {"x": (1e-7, 1.0)}}),
    "an instance": (
        "y >= 1",
        lambda x: (np.exp(x[0]) - 1) / x[0],
        {"forall": {"x": gb.Box(1, 1e-9, 1e-6)}},
    ),
    "a limit": ("y <= exp(2)", lambda n: (1 + 2 / n) ** n, {"over": {"n": (1, 10**10)}}),
    "a floor": ("y <= C / k^3", heron, {"over": {"k": (1, 64)}}),
    "underflow": (
        "a >= b / 3",
        lambda x: {"a": 1 - 1 / (1 + np.exp(-x[0])), "b": np.exp(-x[0])},
        {"forall": {"x": gb.Box(1, 0, 60)}},
    ),
    "overflow": ("y >= 3^n", lambda n: np.full(n, 7).prod(), {"over": {"n": (1, 40)}}),
    "float32": ("a <= b", in_single_precision, {"forall": {"x": gb.Box(4, -1, 1)}}),
}
FALSE = {
    "a small gap": (
        "y <= 0",
        lambda x: math.expm1(x) - x - x * x / 2,
        {"over": {"x": (1e-6, 1e-4)}},
    ),
    "a fraction": (
        "y <= n / 7",
        lambda n: Fraction(n, 7) + Fraction(1, 10**30),
        {"over": {"n": 5}},
    ),
    "tiny entries": (
        "y <= 3^(-t)",
        lambda n: np.maximum(3.0 ** -np.arange(1, n + 1), 1e-15),
        {"over": {"n": (5, 50)}},
    ),
    "infinity": ("y <= 99", lambda p: -np.log(p).sum(), {"forall": {"p": gb.Simplex(2)}}),
    "a wide box": ("y >= 0", lambda x: x[0] * (x[0] - 0.3), {"forall": {"x": gb.Box(1, 0, 1e7)}}),
    "a sphere": ("y <= 1.7", lambda x: x.sum(), {"forall": {"x": gb.Sphere(3)}}),
    "growth": ("y <= C * sqrt(n)", lambda n: n / 3, {"over": {"n": (4, 256)}}),
}


@pytest.mark.parametrize("name", TRUE)
@pytest.mark.usefixtures("short_search")
def test_rounding_refutes_nothing(name):
    statement, measure, fields = TRUE[name]
    result = check(statement, measure, **fields)
    assert (result.verdict in PASSES, result.certified) == (True, False), result.reason


@pytest.mark.parametrize("name", FALSE)
@pytest.mark.usefixtures("short_search")
def test_a_counterexample_is_certified_and_its_script_verifies_it(name, tmp_path, capsys):
    statement, measure, fields = FALSE[name]
    report = report_of(statement, measure, **fields)
    assert (report.theorems[0].verdict, report.theorems[0].certified) == ("violated", True)

    write_files(exported(report, tmp_path, ["script", "latex"]))
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path(str(tmp_path / "counterexamples/t.py"), run_name="__main__")
    assert "In exact arithmetic, the left side is" in capsys.readouterr().out
    assert "verified in exact arithmetic" in (tmp_path / "counterexamples/t.tex").read_text()


def test_the_search_goes_on_past_points_that_rounding_made():
    def measure(x):
        return (
            (1 - math.cos(x)) / x**2
            + (0.001 if 2 < x < 3 else 0)
            + (x > 2) * (0.5 - (1 - math.cos(x)) / x**2)
        )

    result = check("y <= 1/2", measure, over={"x": (1e-8, 4.0)}, effort=1)
    assert result.certified
    assert 2 < result.counterexample["x"] < 3


def test_a_measure_that_cannot_be_replayed_says_which_call_prevents_it():
    result = check("y <= 0.5", lambda x: scipy.special.jv(0, x), over={"x": (0.1, 2.0)})
    assert (result.verdict, result.certified) == ("violated", False)
    assert "scipy.special.jv" in " ".join(result.notes)


def test_its_rounding_still_refutes_nothing():
    def measure(x):
        return (1 - scipy.special.cosdg(x * 180 / math.pi)) / x**2

    assert check("y <= 1/2", measure, over={"x": (1e-6, 1.0)}).verdict != "violated"


def test_random_runs_certify_nothing():
    result = check("y <= 0.1", lambda rng: rng.random())
    assert (result.verdict, result.certified, result.notes) == ("violated", False, [])


def test_the_simplest_counterexample_is_clear_and_stands_beside_the_worst():
    result = check("y <= 1", lambda x: x.sum(), over={"n": (1, 9)}, forall={"x": gb.Box("n", 0, 1)})
    assert result.constant >= 2
    assert result.highest.ratio > result.constant
    assert result.instance["x"].size < 4


def test_shapiros_inequality_is_refuted_at_twenty():
    def cyclic_sum(x):
        return (x / (np.roll(x, -1) + np.roll(x, -2))).sum()

    assert check("y >= 10", cyclic_sum, forall={"x": gb.Box(20, 0, 1)}, effort=1).certified


def test_a_measure_is_replayed_wherever_the_libraries_are_installed(tmp_path):
    shutil.copytree(bytecode.__path__[0], tmp_path / "bytecode")
    (tmp_path / "mine.py").write_text(
        "import math, greedybounds as gb\n"
        "def y(x): return (1 - math.cos(x)) / x**2\n"
        "mine = gb.Theorem(id='t', statement='y <= 1/2', measure=y, over={'x': (1e-9, 1.0)})\n"
        "print(gb.check(mine, jobs=1).theorems[0].verdict)"
    )
    assert subprocess.check_output([sys.executable, tmp_path / "mine.py"], text=True) == "tight\n"
