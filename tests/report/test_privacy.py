"""A report holds no value, source or absolute path of the user's program."""

import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest

from greedybounds import Oful
from greedybounds.bounds.labels import label
from greedybounds.catalog.policies import policy_name
from greedybounds.engine.usercode import describe
from greedybounds.report.excerpts import Module, choose
from greedybounds.results.paths import with_relative_paths

CLAIMS = """
import json, os
from functools import partial
from pathlib import Path
from numpy import max
import greedybounds
from kit import scaling

TOKEN = os.environ["TOKEN"]
SETTINGS = json.loads((Path(__file__).parent / "settings.json").read_text())
UNUSED = "unused-literal"
K = 10
scaling.K = 3

def cost(n):
    return scaling.scaled(n) * SETTINGS["scale"] * bool(TOKEN) + max([K])  # '''\\n

def broken(n):
    return open(os.path.abspath("absent.csv"))

def allowed(n, key):
    return True

A = greedybounds.Theorem(
    id="a", statement="y <= 1", measure=cost, over={"n": 2}, given=partial(allowed, key=TOKEN)
)
B = greedybounds.Theorem(id="b", statement="y <= 1", measure=broken, over={"n": 2})
"""
EXPORT = ("export", "out/report.json", "--format", "script", "--out", "out")


@pytest.fixture
def checked(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "sk-From-The-Environment")
    Path("work/kit").mkdir(parents=True)
    Path("work/kit/__init__.py").touch()
    Path("work/kit/base.py").write_text("def same(n): return n\n")
    Path("work/kit/scaling.py").write_text(
        "from .base import *\nK = 2\ndef scaled(n): return K * max(same(n), 1)\n"
    )
    Path("work/settings.json").write_text('{"scale": 7, "key": "sk-In-A-Dict"}')
    Path("work/mine.py").write_text(CLAIMS)
    words = ("check", "--claims", tmp_path / "work/mine.py", "--jobs", 1, "--out", "out")
    assert cli(*words).status == 1
    yield
    for name in ("kit", "kit.base", "kit.scaling"):
        del sys.modules[name]


def test_a_report_holds_nothing_private_and_its_script_only_source(cli, checked, tmp_path):
    private = ["sk-From", "sk-In-A-Dict", "unused-literal", str(tmp_path)]
    for name in ("report.json", "report.html", "report.md"):
        text = Path("out", name).read_text()
        assert [word for word in [*private, "SETTINGS", "TOKEN"] if word in text] == []
        assert "absent.csv" in text

    told = cli(*EXPORT).err
    script = Path("out/counterexamples/a.py")
    assert "copied from work/mine.py, work/kit/scaling.py, work/kit/base.py" in told
    assert [word for word in private if word in script.read_text()] == []
    Path("work/kit").rename("elsewhere")
    Path("work/mine.py").unlink()
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert (done.returncode, "left side:  52;" in done.stdout) == (0, True), done.stderr


def test_export_says_if_a_file_has_changed_or_is_gone(cli, checked, monkeypatch):
    with monkeypatch.context() as patch:
        patch.chdir("out")
        assert "copied from" in cli("export", "report.json", *EXPORT[2:]).err
    Path("work/kit/base.py").write_text("def same(n): return -n\n")
    assert "work/kit/base.py has changed" in cli(*EXPORT).err
    assert "return -n" not in Path("out/counterexamples/a.py").read_text()
    Path("work/mine.py").unlink()
    assert "work/mine.py is not there" in cli(*EXPORT).err


def test_a_table_of_contexts_is_read_again_by_the_script(cli):
    Path("rows.csv").write_text("a,b\n" + "".join(f"0.{n}731,{n % 3}.5\n" for n in range(20)))
    words = ("--contexts", f"table:{Path('rows.csv').absolute()}", "--horizon", 32, "--sparsity", 1)
    words += ("--effort", 0.1, "--jobs", 1)
    cli("check", "--theorem", "regret <= 0.001", *words, "--out", "out")
    assert str(Path.cwd()) not in Path("out/report.json").read_text()
    assert cli(*EXPORT).status == 0
    assert (
        subprocess.run([sys.executable, "out/counterexamples/theorem.py"], timeout=99).returncode
        == 0
    )


def test_a_fit_of_files_names_them_by_relative_paths(cli, tmp_path):
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for path in paths:
        path.write_text("n,t\n1,1\n2,2.1\n4,3.9\n")
    assert cli("fit", *paths, "--x", "n", "--y", "t", "--out", "out").status == 0
    for name in ("report.json", "report.md"):
        assert str(tmp_path) not in Path("out", name).read_text()


SCRIPT = """
from functools import partial
import greedybounds

def y(n, by=2): return by * n
def one(id, measure):
    return greedybounds.Theorem(id=id, statement="y <= 1", measure=measure, over={"n": 2})

FIRST = one("first", y)
def y(n, by=3): return by * n * n
MADE = greedybounds.Theorem(id="made", statement="y <= 1", measure=partial(y, by=9), over={"n": 2})
for measure in [lambda n: 5 * n]:
    print("in the loop")
    LOOP = one("loop", measure)
"""


def test_a_function_is_found_although_its_name_is_reused_or_it_has_none(cli):
    Path("mine.py").write_text(SCRIPT)
    cli("check", "--claims", "mine.py", "--jobs", 1, "--out", "out")
    cli(*EXPORT)
    for id in ("first", "made", "loop"):
        path = Path(f"out/counterexamples/{id}.py")
        assert "import greedybounds" not in path.read_text()
        assert "in the loop" not in path.read_text()
        assert subprocess.run([sys.executable, path], timeout=60).returncode == 0


PROGRAM = """
import sys, decimal, vendor
import numpy as np
rng = np.random.default_rng(0)  # kept
EARLIER = rng.normal()  # kept
A = rng.normal(size=3)  # kept
TABLE, REGISTRY = [], {}  # kept
for k in range(3): TABLE.append(k)  # kept
def fill(table): table[0] = 9  # kept
fill(TABLE)  # kept
def register(f): return REGISTRY.setdefault(f.__name__, f)  # kept
rows = vendor.download()
vendor.api_key = "secret"
decimal.getcontext().prec = 60  # kept
sys.setrecursionlimit(5000)  # kept
np.save("results", A)
A.tofile("results")
print(TABLE)
def measure(rows): return rows + A[0] + TABLE[0] + len(REGISTRY) + register + LATE  # kept
if __name__ == "__main__":
    LATE = 1  # kept
    print(measure(rows))
"""


def test_an_excerpt_has_what_makes_or_changes_a_needed_value_and_nothing_else():
    module = Module("program", False, PROGRAM)
    module.add("PART_0 = measure")
    choose({"program": module})
    kept = [line.removesuffix("  # kept").strip() for line in PROGRAM.splitlines() if "#" in line]
    expected = ["import sys, decimal", "import numpy as np", *kept, "PART_0 = measure"]
    assert [statement.text for statement in module.chosen()] == expected


@dataclass
class Client:
    key: str

    def __call__(self):
        return self.key


def test_a_name_shows_plain_options_and_hides_other_values():
    assert label(partial(Client, "l1", k=2.5, shape=(2, 3))) == "Client(l1 k=2.5 shape=(2, 3))"
    assert policy_name(partial(Oful, ridge=1.0, mode="fast")) == "Oful(ridge=1.0, mode='fast')"
    for value in ("sk-Key-12345", {"key": "sk-Key-12345"}, [12345], Client("sk-Key-12345")):
        assert "12345" not in label(partial(Oful, option=value))
        assert "12345" not in policy_name(partial(Oful, option=value))
    assert label(Client("Key-A")) != label(Client("Key-B"))


def test_paths_become_relative_and_formulas_stay(tmp_path, monkeypatch):
    (folder := tmp_path / "my work").mkdir()
    monkeypatch.chdir(folder)
    text = f"'{folder}/a b.csv', table:{tmp_path}/c.csv"
    assert with_relative_paths(text) == "'a b.csv', table:../c.csv"
    for text in ("sqrt(n)/tmp/2 and 1 /n/2", "https://example.org/tmp/x", "paper/eigenvalue"):
        assert with_relative_paths(text) == text


def test_an_error_is_quoted_without_the_source_that_follows_it():
    error = TypeError('Failed in nopython mode\nUntyped name\n\nFile "a.py":\ndef secret(x):')
    assert describe(error) == "TypeError: Failed in nopython mode Untyped name"
