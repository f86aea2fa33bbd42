"""What goes wrong in one place costs nothing elsewhere."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from decimal import Decimal
from fractions import Fraction
from functools import partial
from pathlib import Path

import psutil
import pytest

from greedybounds import Claim, Theorem, api, check, load_report
from greedybounds.engine.sweep import Part, Sweep
from greedybounds.report.write import write_report

ROOT = Path(__file__).parents[2]
HANGS = """
import ctypes, os, greedybounds

def measure(x, rng):
    open(f"worker-{os.getpid()}", "w").close()
    ctypes.PyDLL(None).sleep(600)  # holds the interpreter's lock, as compiled code does

C = greedybounds.Claim(id="c", measure=measure, grid=[1, 2, 4], exponent=0)
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_workers_leave_with_a_killed_command(tmp_path, number):
    (tmp_path / "claims.py").write_text(HANGS)
    words = [sys.executable, "-m", "greedybounds", "check", "--claims", "claims.py", "--jobs", "2"]
    # A shell ignores SIGINT in its background jobs, and the command would inherit that.
    restore = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(words, cwd=tmp_path, preexec_fn=restore) as command:
        try:
            deadline = time.monotonic() + 300
            while len(marks := list(tmp_path.glob("worker-*"))) < 2:
                assert command.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.1)
            workers = [psutil.Process(int(mark.name.removeprefix("worker-"))) for mark in marks]
            command.send_signal(number)
            command.wait(timeout=60)
        finally:
            command.kill()
    try:
        while any(each.is_running() and each.status() != "zombie" for each in workers):
            time.sleep(0.1)
            assert time.time() - marks[0].stat().st_mtime < 60
    except psutil.NoSuchProcess:
        pass
    finally:
        for each in filter(psutil.Process.is_running, workers):
            each.kill()


TWO = """
import ctypes, os, time, greedybounds

def fragile(n, rng):
    if n > 40:
        {mishap}
    return n * rng.uniform(1, 2)

def sound(n, rng):
    return n * rng.uniform(1, 2)

SAME = dict(statement="y <= C * n", over=dict(n=(2, 64)), effort=0.3)
A = greedybounds.Theorem(id="a", measure=fragile, **SAME)
B = greedybounds.Theorem(id="b", measure=sound, **SAME)
"""


@pytest.mark.parametrize(
    ("mishap", "jobs", "cause"),
    [("os._exit(0)", 1, "status 0"), ("ctypes.string_at(0)", 2, "Segmentation fault")],
)
def test_a_measure_that_kills_its_process_is_an_error_at_its_setting(cli, mishap, jobs, cause):
    Path("mine.py").write_text(TWO.format(mishap=mishap))
    status, out, _ = cli("check", "--claims", "mine.py", "--jobs", jobs, "--json")
    dead, kept = json.loads(out)["theorems"]
    assert (status, dead["verdict"], kept["verdict"]) == (1, "error", "tight")
    assert int(re.search(rf"n=(\d+), run 0: its worker died.*{cause}", dead["reason"])[1]) > 40


@pytest.mark.parametrize("place", ["_check_theorem", "check_claims"])
def test_a_fault_of_ours_in_one_check_loses_no_other(cli, monkeypatch, place):
    def faulty(*arguments, **options):
        raise KeyError(7)

    monkeypatch.setattr(api, place, faulty)
    claim = "C = greedybounds.Claim(id='c', measure=sound, grid=[1, 2, 4], exponent=1)"
    Path("mine.py").write_text(TWO.format(mishap="pass") + claim)
    assert cli("check", "b", "c", "--claims", "mine.py", "--jobs", 1, "--out", "out").status == 1
    results = load_report("out/report.json").checked
    [failed] = [each for each in results if each.verdict == "error"]
    assert len(results) == 2
    assert "may be a bug: KeyError: 7" in failed.reason


def test_a_fault_in_drawing_keeps_the_results(tmp_path, monkeypatch):
    report = check(Claim(id="c", measure=lambda x, rng: x, grid=[1, 2, 4], exponent=1), jobs=1)
    monkeypatch.setattr("greedybounds.report.canvas.svg", None)
    with pytest.raises(TypeError):
        write_report(report, tmp_path)
    assert load_report(tmp_path / "report-not-drawn.json") == report


def test_code_that_cannot_be_sent_to_a_worker_gets_a_note():
    lock = threading.Lock()
    same = {"statement": "y <= 9", "over": {"n": 2}}
    held = Theorem(id="held", measure=lambda n: n + lock.locked(), **same)
    free = Theorem(id="free", measure=lambda n: n, **same)
    claim = Claim(id="c", measure=lambda x, rng: x + lock.locked(), grid=[1, 2, 4], exponent=1)
    results = check([held, free, claim], jobs=2).checked
    assert ["main process" in " ".join(each.notes) for each in results] == [True, False, True]


def test_an_exit_outside_the_workers_is_an_error_too(tmp_path):
    (tmp_path / "mine.py").write_text(
        TWO.format(mishap="pass")
        + "A = greedybounds.Theorem(id='a', measure=sound, given=lambda n: n <= 64 or os._exit(0),"
        " statement='y <= C * n', over=dict(n=(2, 64)))\n"
        "C = greedybounds.Claim(id='c', measure=sound, grid=[1, 2, 4], exponent=1, rate=os._exit)"
    )
    words = ["-m", "greedybounds", "check", "--claims", "mine.py", "--jobs", "1", "--json"]
    done = subprocess.run([sys.executable, *words], cwd=tmp_path, capture_output=True)
    report = json.loads(done.stdout)
    assert [each["verdict"] for each in report["theorems"]] == ["tight", "tight"]
    assert (done.returncode, report["claims"][0]["verdict"]) == (1, "error")
    assert "rate(1), SystemExit" in report["claims"][0]["reason"]


def test_the_time_estimate_survives_a_policy_that_kills_its_process(cli):
    Path("mine.py").write_text("import os\ndef make(problem, rng): os._exit(0)")
    status, _, err = cli("simulate", "--policy", "mine.py:make", "--runs", 1, "--jobs", 1)
    assert status == 2
    assert "worker died" in err


@pytest.fixture
def idle_worker():
    """Start a worker beforehand, so that a slow start cannot use up a short time limit."""
    theorem = Theorem(id="t", statement="y <= n", measure=lambda n: n, over={"n": 1})
    check(theorem, jobs=1, max_seconds=600)


@pytest.mark.usefixtures("idle_worker")
def test_a_hang_is_named_and_leaves_the_next_theorem_its_share(cli):
    Path("mine.py").write_text(TWO.format(mishap="ctypes.PyDLL(None).sleep(600)"))
    words = ("check", "--claims", "mine.py", "--jobs", 1, "--json")
    hung, other = json.loads(cli(*words, "--max-seconds", 6).out)["theorems"]
    assert int(re.search(r"At n=(\d+), run 0 was stopped", hung["reason"])[1]) > 40
    assert other["runs"] > 0


@pytest.mark.usefixtures("idle_worker")
def test_a_hang_in_one_claim_leaves_the_next_claim_its_share():
    grid = {"grid": [1, 2, 4], "exponent": 1}
    hangs = Claim(id="hangs", measure=lambda x, rng: time.sleep(600), **grid)
    sound = Claim(id="sound", measure=lambda x, rng: x * rng.uniform(1, 2), **grid)
    hung, other = check([hangs, sound], jobs=1, max_seconds=6).claims
    assert "At x = 1, run 0 was stopped" in hung.reason
    assert other.points[0].values


def test_time_that_one_part_leaves_goes_to_one_that_was_cut_short():
    sweep, deadlines = Sweep(seed=0, max_seconds=1000), []

    def slow():
        deadlines.append(sweep.deadline - time.monotonic())
        sweep.out_of_time = len(deadlines) == 1

    sweep.share([Part("slow", slow), Part("quick", lambda: None)])
    assert deadlines == pytest.approx([500, 1000], rel=0.1)
    assert not sweep.out_of_time


def test_what_a_c_library_prints_does_not_spoil_json(tmp_path):
    noise = "ctypes.CDLL(None).puts(b'noise')"
    at_exit = "\nimport atexit; atexit.register(print, 'bye')"
    (tmp_path / "mine.py").write_text(TWO.format(mishap=noise) + noise + at_exit)
    words = ["-m", "greedybounds", "check", "a", "--claims", "mine.py", "--jobs", "1", "--json"]
    done = subprocess.run([sys.executable, *words], cwd=tmp_path, capture_output=True)
    assert json.loads(done.stdout)["theorems"][0]["verdict"] == "tight"
    assert b"noise" in done.stderr


@pytest.mark.parametrize("choice", [(64, 64), [1, 2], "l1,l2", "007", "1..2", "True"])
def test_measuring_again_measures_the_same_choice(cli, choice):
    Path("mine.py").write_text(
        f"import greedybounds\ndef y(kind): return 2 if kind == {choice!r} else 0.5\n"
        "T = greedybounds.Theorem(id='-x[1]', statement='y <= 1', measure=y, "
        f"over=dict(kind=['other', {choice!r}]))"
    )
    [first] = json.loads(cli("check", "--claims", "mine.py", "--jobs", 1, "--json").out)["theorems"]
    words = shlex.split(first["counterexample_command"])[1:]
    [again] = json.loads(cli(*words, "--jobs", 1, "--json").out)["theorems"]
    assert (again["verdict"], again["counterexample"]) == ("violated", first["counterexample"])


@pytest.mark.parametrize(
    "size", [1.7e308, -(10**400), Fraction(10**400)], ids=["float", "int", "fraction"]
)
def test_a_value_too_large_to_average_is_named(size):
    theorem = Theorem(id="t", statement="y <= C", measure=lambda n: size, over={"n": (1, 9)})
    [result] = check(theorem, jobs=1).theorems
    assert result.verdict == "error"
    assert "too large to average" in result.reason


@pytest.mark.parametrize("size", [1e308, 1e300, 1e-320])
def test_extreme_values_cost_no_other_claim(tmp_path, size):
    wild = Claim(id="wild", measure=lambda x, rng: size * rng.random(), grid=[1, 2, 4], exponent=0)
    tame = Claim(id="tame", measure=lambda x, rng: x, grid=[1, 2, 4], exponent=1)
    report = check([wild, tame], jobs=1)
    write_report(report, tmp_path)
    assert report.claims[0].verdict != "violated"
    assert report.claims[1].verdict == "tight"


@pytest.mark.parametrize("kind", [Decimal, Fraction])
def test_a_measure_may_return_any_real_number(kind):
    claim = Claim(id="c", measure=lambda x, rng: kind(x) / 3, grid=[1, 2, 4], exponent=1)
    assert check(claim, jobs=1).claims[0].slope == pytest.approx(1, abs=1e-4)


def test_pytest_in_an_edited_clone_does_not_test_another_copy(tmp_path):
    shutil.copytree(ROOT / "core", tmp_path / "core")
    shutil.copy(ROOT / "conftest.py", tmp_path)
    (tmp_path / "test_nothing.py").write_text("def test(): pass")
    with (tmp_path / "core/algorithms.py").open("a") as file:
        file.write("# edited")
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
    done = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert "algorithms.py" in done.stderr
