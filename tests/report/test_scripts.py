"""A counterexample's script: it stands alone, reproduces both sides, and can fail."""

import json
import runpy
import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial, wraps
from math import sqrt
from pathlib import Path

import numpy as np
import pytest
import scipy.special
from numba import njit
from typer.testing import CliRunner

from greedybounds import L1, Bandit, Box, Greedy, Theorem, check
from greedybounds.cli import app
from greedybounds.report import scripts
from greedybounds.results.store import report_json

WEIGHTS = np.array([1.0, 2.0, 3.0])
OWN_RNG = np.random.default_rng(1)


def total(x):
    return {"value": WEIGHTS @ x, "other": 0}


def noisy(n, rng):
    return n + rng.normal()


def stubborn(problem, rng):
    return Greedy(problem, rng)


def export(report, folder):
    (folder / "report.json").write_text(report_json(report))
    command = ["export", str(folder / "report.json"), "--format", "script", "--out", str(folder)]
    done = CliRunner().invoke(app, command, catch_exceptions=False)
    assert done.exit_code == 0
    return done.output


def status(path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    with pytest.raises(SystemExit) as stop:
        runpy.run_path(str(path), run_name="__main__")
    return stop.value.code


@pytest.fixture(scope="module")
def violated():
    box = {"x": Box((3,), 0.0, 1.0)}
    theorem = Theorem(id="a/random", statement="value <= 5", measure=total, forall=box, effort=0.05)
    return check(theorem, jobs=1)


def test_a_script_runs_without_the_package_and_fails_for_another_measure(violated, tmp_path):
    export(violated, tmp_path)
    path = tmp_path / "counterexamples/a/random.py"
    text = path.read_text()
    done = subprocess.run([sys.executable, path], capture_output=True, text=True, timeout=60)

    assert done.returncode == 0, done.stderr
    assert f"left side:  {violated.theorems[0].worst.measured:.12g}" in done.stdout
    assert "right side: 5" in done.stdout
    assert "import greedybounds" not in text
    for factor in ("0.5", "2"):
        path.write_text(text.replace("WEIGHTS @ x", f"{factor} * WEIGHTS @ x"))
        assert subprocess.run([sys.executable, path], timeout=60).returncode == 1


SMALL = {"over": {"n": (1, 8)}, "measure": noisy}
PAIRS = {"over": {"n": (1, 16)}, "measure": lambda n, rng: {"a": n + rng.normal(), "b": -n}}
WALK = {"over": {"n": 32}, "measure": lambda n, rng: rng.normal(size=n).cumsum()}
NORMAL = {"measure": lambda rng: rng.standard_normal()}
KINDS = {
    "mean": {"statement": "v <= 4", **SMALL},
    "e and pi": {"statement": "v <= e + pi / 2", **SMALL},
    "a derived array, and choices that are no numbers": {
        "statement": "v <= 1",
        "over": {"shape": [(2, 2), (3, 3)], "by": [Fraction(1, 2), np.float32(2)]},
        "derived": {"x": lambda shape: np.ones(shape)},
        "measure": lambda x, by: float(x.sum() * by),
    },
    "a bandit from a function": {
        "statement": "regret <= 0.01",
        "over": {"T": 32, "gap": [0.5, 1.0]},
        "bandit": lambda gap: Bandit.k_armed([0, gap]),
    },
    "a searched theta": {
        "statement": "regret <= 0.01",
        "over": {"T": 16},
        "bandit": Bandit(dim=2, sparsity=1, norm=L1(), theta="any"),
    },
    "lower": {"statement": "v >= 4", **SMALL},
    "two sides": {"statement": "v ~ 20", **SMALL},
    "quantile": {"statement": "v <= 4", "quantile": 0.9, **SMALL},
    "every run": {"statement": "v <= 10", "every_run": True, **SMALL},
    "growth": {"statement": "v <= C * sqrt(n)", "over": {"n": (8, 512)}, "measure": noisy},
    "decay": {"statement": "v >= C * n**2", "over": {"n": (8, 512)}, "measure": noisy},
    "growing instance": {
        "statement": "v <= C * sqrt(n)",
        "over": {"n": (4, 64)},
        "forall": {"x": Box(("n",), 0.0, 1.0)},
        "measure": lambda x: x.sum(),
    },
    "derived, and a choice of functions": {
        "statement": "v <= n",
        "over": {"n": (1, 8), "f": [np.sqrt, np.square]},
        "derived": {"m": "2 * n"},
        "measure": lambda m, f: f(m),
    },
    "own noise": {
        "statement": "v <= 1",
        "over": {"n": 4},
        "measure": lambda n: n + OWN_RNG.normal(),
    },
    "measured sides": {"statement": "a - 9 <= min(b, -1, n) / sqrt(n)", **PAIRS},
    "means at a position": {"statement": "S^2 <= t / 2", **WALK},
    "given positions": {
        "statement": "S >= -sqrt(t)",
        "given": ["3 <= t < 20", lambda t, n: t % n != 1],
        "every_run": True,
        **WALK,
    },
    "probability": {"statement": "S <= sqrt(t)", "probability": 0.9, **WALK},
    "a small chance": {"statement": "v <= 4", "probability": "1 - 1e-6", **NORMAL},
    "a formula of a mean": {"statement": "E[v]^2 >= 1", **NORMAL},
    "a mean of rare runs": {"statement": "E[exp(5 * v)] <= 2e4", **NORMAL},
    "a whole run": {
        "statement": "total <= t / 100 / p",
        "over": {"T": 32, "p": 4},
        "bandit": Bandit(contexts="sphere"),
        "measure": lambda run, p: run.regret.cumsum() * p,
    },
    "bandit": {
        "statement": "regret <= 0.01",
        "over": {"T": 32},
        "bandit": Bandit(dim=2, contexts="sphere", theta=np.array([0.6, 0.8])),
        "policy": stubborn,
    },
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.usefixtures("short_search", "no_portrait", "few_chains")
def test_each_kind_of_theorem_is_reproduced(kind, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("greedybounds.bounds.rare.scripted._CHAINS", 8)
    OWN_RNG.normal(size=1000)  # so that the script's copy draws other numbers
    effort = 0.05 if "bandit" in KINDS[kind] else 0.25
    report = check(Theorem(id="My_bound", effort=effort, **KINDS[kind]), seed=3, jobs=1)
    export(report, tmp_path)

    assert status(tmp_path / "counterexamples/My_bound.py", monkeypatch) == 0
    printed = capsys.readouterr().out
    assert ("statistical" in printed) == (kind == "own noise")
    assert (printed.count("left side:") > 1) == report.theorems[0].has_constant

    if "new repeats" in printed:  # it compares with no stored figure, so the bound is moved
        stored = report.theorems[0].reproduction
        stored.setup = stored.setup.replace(")\nGIVEN", " * 1000)\nGIVEN")
    report.theorems[0].at_counterexample.measured += 100
    export(report, tmp_path)
    assert status(tmp_path / "counterexamples/My_bound.py", monkeypatch) == 1


def test_runs_that_differ_on_another_machine_are_held_to_their_standard_error(
    tmp_path, monkeypatch, capsys
):
    report = check(Theorem(id="t", statement="v <= 1", measure=noisy, over={"n": 3}), jobs=1)
    found = report.theorems[0].at_counterexample
    stderr = 1 / sqrt(found.runs)
    for shift, wanted in ((stderr / 10, 0), (10 * stderr, 1)):
        found.measured += shift
        export(report, tmp_path)
        assert status(tmp_path / "counterexamples/t.py", monkeypatch) == wanted
        assert "statistical test" in capsys.readouterr().out


def test_users_text_stays_text_and_stays_in_the_folder(violated, tmp_path, monkeypatch):
    report = violated.model_copy(deep=True)
    text = "\"\"\"\n'''\nraise SystemExit(7) # \\"
    ids = ["../../out", "/abs", text, "con", "A", "a", "a.py/b"]
    report.theorems = [
        report.theorems[0].model_copy(update={"id": i, "statement": text}) for i in ids
    ]
    export(report, tmp_path)
    paths = list((tmp_path / "counterexamples").iterdir())

    assert len({path.name.lower() for path in paths}) == len(ids)
    assert {status(path, monkeypatch) for path in paths} == {0}


def test_loading_and_exporting_run_no_source(violated, tmp_path):
    report = violated.model_copy(deep=True)
    report.theorems[0].reproduction.setup = f"open({json.dumps(str(tmp_path / 'ran'))}, 'w')"
    export(report, tmp_path)
    assert not (tmp_path / "ran").exists()


def test_a_measure_that_no_file_defines_says_why(tmp_path, monkeypatch):
    def with_a_local_value(factor):
        return lambda n: factor * n

    for measure in (with_a_local_value(2), eval("lambda n: n")):
        report = check(Theorem(id="t", statement="v <= 1", measure=measure, over={"n": 2}), jobs=1)
        assert "at the top of a file" in export(report, tmp_path)
        assert "at the top of a file" in status(tmp_path / "counterexamples/t.py", monkeypatch)
    report.theorems[0].reproduction = None
    assert not scripts.by_name(report.theorems)


def test_a_report_of_format_3_still_exports_the_code_that_it_holds(cli, monkeypatch):
    sample = Path(__file__).parents[1] / "results/samples/report-format-3.json"
    assert cli("export", sample, "--format", "script", "--out", ".").status == 0
    paths = list(Path("counterexamples").rglob("*.py"))
    assert [status(path, monkeypatch) for path in paths] == [0, 0, 0]


def test_a_failed_step_has_a_script_which_works_out_the_right_side(tmp_path, monkeypatch):
    theorem = Theorem(id="t", statement="b <= a", steps=["b <= 0", "a <= b + 3"], **PAIRS)
    export(check(theorem, jobs=1), tmp_path)
    [path] = (tmp_path / "counterexamples").rglob("*.py")

    assert (path.name, status(path, monkeypatch)) == ("step-2.py", 0)
    path.write_text(path.read_text().replace("named['b'] + 3", "named['b'] + 99"))
    assert status(path, monkeypatch) == 1


def doubled(function):
    @wraps(function)
    def wrapper(x):
        return 2 * function(x)

    return wrapper


@doubled
def root(x: np.float64) -> float:
    return sqrt(x) + scipy.special.erf(x)


@lru_cache
def factorial(x):
    return x * factorial(x - 1) if x else 1


@njit(fastmath=True)
def compiled(x):
    return WEIGHTS[1] * x


@dataclass
class Scaled:
    by: Fraction

    def __call__(self, x):
        return self.by * x


class Shifted:
    def __init__(self, by):
        self.by = by

    def of(self, x):
        return x + self.by


def closure(WEIGHTS):
    return lambda x: WEIGHTS * x + total(np.ones(3))["value"]


PAIR = (lambda x: x + 1, lambda x: x + 2)
FUNCTIONS = [root, factorial, compiled, Scaled(Fraction(1, 3)), Shifted(np.inf).of, *PAIR]
FUNCTIONS += [
    closure(5),
    partial(np.multiply, np.float32(0.1)),
    *(lambda x, k=k: x**k for k in [2]),
]


@pytest.mark.parametrize("number", range(len(FUNCTIONS)))
def test_functions_of_each_kind_are_copied_whole(number, tmp_path, monkeypatch):
    def measure(f):
        return float(min(f(4), 1000))

    theorem = Theorem(id="t", statement="v <= 0.1", measure=measure, over={"f": FUNCTIONS[number]})
    export(check(theorem, jobs=1), tmp_path)
    assert status(tmp_path / "counterexamples/t.py", monkeypatch) == 0
