import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from greedybounds.engine import fingerprint, usercode
from greedybounds.engine.checkpoint import Checkpoint, locked
from greedybounds.engine.source import is_installed
from greedybounds.engine.sweep import Sweep

# The measure stops the command partway, if it is told how.
CLAIMS = """
import os, signal, greedybounds

def measure(x, rng):
    import helper
    if x == 100 and os.path.exists("stop"):
        if not (number := int(os.popen("cat stop").read())):  # a read that is not watched
            raise KeyboardInterrupt
        os.kill(os.getppid(), number)
        signal.pause()
    data = float(open("data").read()) if os.path.exists("data") else 1
    return data * helper.SCALE * x**0.5 * rng.lognormal(0, 0.1)

C = greedybounds.Claim(id="c", measure=measure, grid=[1, 10, 100], exponent=0.5, runs=10)
"""
CHECK = ("check", "--claims", "claims.py", "--jobs", "1", "--json", "--out")


@pytest.fixture
def stopped(cli, tmp_path):
    """Leave a checkpoint of the first two points in the folder "out"."""
    (tmp_path / "claims.py").write_text(CLAIMS)
    (tmp_path / "helper.py").write_text("SCALE = 1")
    (tmp_path / "stop").write_text("0")
    status, _, err = cli(*CHECK, "out")
    assert (status, "the same command resumes" in err) == (130, True)
    (tmp_path / "stop").unlink()
    return tmp_path / "out" / "checkpoint.sqlite"


def test_after_kill_9_the_same_command_goes_on_to_identical_figures(cli, tmp_path):
    (tmp_path / "claims.py").write_text(CLAIMS)
    (tmp_path / "helper.py").write_text("SCALE = 1")

    def run(out):
        command = [sys.executable, "-m", "greedybounds", *CHECK, out]
        return subprocess.run(command, capture_output=True, text=True)

    (tmp_path / "stop").write_text(str(signal.SIGKILL.value))
    assert run("out").returncode == -signal.SIGKILL
    (tmp_path / "stop").unlink()
    resumed = run("out")
    reused = json.loads(resumed.stdout)["reused_runs"]
    assert reused >= 2
    assert f"Reused {reused} runs" in resumed.stderr
    assert json.loads(resumed.stdout) == json.loads(cli(*CHECK, "fresh").out) | {
        "reused_runs": reused
    }
    assert not (tmp_path / "out/checkpoint.sqlite").exists()


@pytest.mark.parametrize("change", [None, "claims.py", "helper.py", "seed", "library", "source"])
def test_any_change_drops_the_checkpoint(cli, stopped, monkeypatch, change):
    if change in ("claims.py", "helper.py"):
        Path(change).write_text(Path(change).read_text() + "\n# edited")
    elif change == "library":
        Path("new-1.0.dist-info").mkdir()
        Path("new-1.0.dist-info/METADATA").write_text("Name: new\nVersion: 1.0")
    elif change == "source":
        monkeypatch.setattr(fingerprint, "source_digest", lambda: "other")
    status, _, err = cli(*CHECK, "out", "--seed", int(change == "seed"))
    assert status == 0
    assert ("Dropped the checkpoint" if change else "Reused") in err


def test_runs_from_before_a_data_file_changed_are_not_mixed_in(cli, stopped):
    Path("data").write_text("0.01")
    status, out, err = cli(*CHECK, "out")
    assert "no longer gives the same figures" in err
    assert (status, json.loads(out)) == (0, json.loads(cli(*CHECK, "fresh").out))


RARE = """
import os, greedybounds

def read():
    with open("dose" + ".txt") as file:
        return float(file.read())

DOSE = {at_the_top}

def measure(x, rng):
    if x == 100 and os.path.exists("stop"):
        raise KeyboardInterrupt
    is_the_first_run = rng.bit_generator.seed_seq.entropy[-1] == 0
    return x**0.5 * ((DOSE or read()) if is_the_first_run else 1)

C = greedybounds.Claim(id="c", measure=measure, grid=[1, 10, 100], exponent=0.5, runs=10)
"""


@pytest.mark.parametrize("at_the_top", ["read()", "None"])
def test_a_changed_data_file_is_noticed_although_few_runs_depend_on_it(cli, at_the_top):
    Path("claims.py").write_text(RARE.format(at_the_top=at_the_top))
    Path("dose.txt").write_text("1")
    Path("stop").touch()
    assert cli(*CHECK, "out").status == 130
    assert "Dropped" not in cli(*CHECK, "out").err
    Path("stop").unlink()
    Path("dose.txt").write_text("1.25")
    _, out, err = cli(*CHECK, "out")
    assert "dose.txt has changed" in err
    assert json.loads(out)["claims"][0]["points"][0]["values"][0] == 1.25


def test_an_error_is_a_finished_result_and_is_not_resumed(cli, stopped):
    Path("stop").write_text("not a number")
    assert cli(*CHECK, "out").status == 1
    assert not stopped.exists()


THEOREMS = """
import os, greedybounds

def cost(n, rng):
    if os.path.exists("stop") and os.path.getsize("calls") >= os.path.getsize("stop"):
        raise KeyboardInterrupt
    open("calls", "a").write(".")
    excess = float(os.environ.get("EXCESS", 1)) * (2 if os.path.exists("data") else 1)
    return n * rng.uniform(0.5, 0.6) * (excess if n > 200 else 1)

def broken(n, rng):
    raise KeyboardInterrupt if os.path.exists("stop later") else ValueError

OVER = dict(statement="y <= n", over=dict(n=(2, 256)), effort=0.3)
A = greedybounds.Theorem(id="a", measure=cost, **OVER)
B = greedybounds.Theorem(id="b", measure=broken, **OVER)
"""


def verdicts(ran):
    return [each["verdict"] for each in json.loads(ran.out)["theorems"]]


@pytest.mark.parametrize("later", ["raises", "is interrupted"])
def test_a_finished_theorem_is_not_resumed(cli, later):
    Path("claims.py").write_text(THEOREMS)
    if later == "is interrupted":
        Path("stop later").touch()
    assert verdicts(cli(*CHECK, "out"))[0] == "holds"
    Path("data").touch()
    again = cli(*CHECK, "out")
    assert verdicts(again)[0] == "violated"
    assert "checkpoint" not in again.err


@pytest.mark.parametrize(("change", "share"), [("data", 0.3), ("data", 0.95), ("environment", 0.3)])
def test_a_stopped_theorem_gets_no_verdict_from_stale_runs(cli, monkeypatch, change, share):
    Path("claims.py").write_text(THEOREMS)
    assert verdicts(cli(*CHECK, "out", "a")) == ["holds"]
    Path("stop").write_text("." * int(share * len(Path("calls").read_text())))
    Path("calls").write_text("")
    assert cli(*CHECK, "out", "a").status == 130
    Path("stop").unlink()
    Path("data").touch() if change == "data" else monkeypatch.setenv("EXCESS", "2")
    again = cli(*CHECK, "out", "a")
    assert verdicts(again) == ["violated"]
    assert again.out == cli(*CHECK, "fresh", "a").out


CORNER = """
import os, greedybounds

def cost(n, p):
    if os.path.exists("stop") and os.path.getsize("calls") >= 60:
        raise KeyboardInterrupt
    open("calls", "a").write(".")
    return n * p**0.1 / 4 * (9 if n == 256 and p == 2 and os.path.exists("data") else 1)

A = greedybounds.Theorem(id="a", statement="y <= n", measure=cost, over=dict(n=(4, 256), p=(2, 64)))
"""


def test_a_change_at_one_setting_that_the_search_has_passed_over_is_noticed(cli):
    Path("claims.py").write_text(CORNER)
    for name in ("calls", "stop"):
        Path(name).touch()
    assert cli(*CHECK, "out").status == 130
    Path("stop").rename("data")
    again = cli(*CHECK, "out")
    assert verdicts(again) == ["violated"]
    assert "no longer gives the same figures" in again.err


def test_single_long_runs_on_bytes_are_resumed_in_any_order(tmp_path):
    calls = []

    def climb(argument, rng):
        calls.append(argument)
        return {"path": [rng.random() + byte for byte in argument[1]]}

    def climbed(numbers):
        sweep = Sweep(seed=0, jobs=1)
        sweep.checkpoint = Checkpoint(tmp_path, "same", print)
        same = {"key": "k", "rounded": False, "setting": (1,)}
        cells = {n: sweep.cell(climb, (1, bytes([n, 255])), **same) for n in numbers}
        for cell in cells.values():
            sweep.fill({cell: 1})
        return {n: cell.first(1) for n, cell in cells.items()}

    assert climbed(range(16)) == climbed(reversed(range(16)))
    assert len(calls) == 16 + 1


def test_a_library_on_the_path_is_not_the_users_code(tmp_path, monkeypatch):
    (tmp_path / "env-1.0.dist-info").mkdir()
    (tmp_path / "env-1.0.dist-info/RECORD").write_text("env/__init__.py,,\n../bin/env,,\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert is_installed(str(tmp_path / "env" / "deep" / "file.py"))
    assert not is_installed(str(tmp_path / "environment.py"))
    assert not is_installed(sysconfig.get_path("stdlib") + "-mine/file.py")


def test_a_module_named_in_a_string_is_watched(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "named.py").touch()
    (tmp_path / "user.py").write_text("def later(): importlib.import_module('named')")
    usercode.load_module(str(tmp_path / "user.py"))
    usercode.forget_loaded()
    assert tmp_path / "named.py" in fingerprint.users_files()


@pytest.mark.parametrize("file", ["api.py", "algorithms.py", "single_regret.py"])
def test_the_digest_reads_all_three_packages(monkeypatch, file):
    before, read = fingerprint.source_digest.__wrapped__(), Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) + b"#" * (path.name == file))
    assert fingerprint.source_digest.__wrapped__() != before


@pytest.mark.parametrize("damage", ["garbage", "cut", "value"])
def test_a_damaged_checkpoint_is_set_aside(cli, stopped, damage):
    content = stopped.read_bytes()
    changed = content.replace(b'"measurement": 1', b'"measurement": 7')
    stopped.write_bytes({"garbage": b"x" * 5000, "cut": content[:5000], "value": changed}[damage])
    status, _, err = cli(*CHECK, "out")
    assert status == 0
    assert "damaged" in err
    assert "Reused" not in err
    assert stopped.with_suffix(".damaged-1").exists()


def test_a_full_disk_keeps_what_was_saved(tmp_path):
    checkpoint = Checkpoint(tmp_path, "same", print)
    checkpoint.save([("", "cell", {0: {"a": 1.5}})])
    checkpoint._connect().execute("PRAGMA max_page_count = 1")
    with pytest.raises(OSError, match="disk is full"):
        checkpoint.save([("", "cell", {run: {"a": 2.5} for run in range(1, 1000)})])
    checkpoint.close()
    assert Checkpoint(tmp_path, "same", print).saved == {("", "cell"): {0: {"a": 1.5}}}


def test_a_failed_write_leaves_the_last_report_whole(cli, stopped, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    assert cli(*CHECK, "out").status == 0
    before = Path("out/report.json").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        status, _, err = cli(*CHECK, "out", "--seed", 1)
    assert status == 2
    assert re.search(r"out/\S+: No space left", err)
    assert Path("out/report.json").read_bytes() == before
    assert sqlite3.connect(stopped).execute("SELECT count(*) FROM runs").fetchone() == (30,)


def test_a_second_command_on_the_folder_is_refused(cli, stopped):
    with locked(stopped.parent):
        status, _, err = cli(*CHECK, "out")
    assert status == 2
    assert "another command" in err
    assert stopped.exists()
