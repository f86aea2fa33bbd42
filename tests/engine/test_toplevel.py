"""What a user's files do at their top level holds in the workers, and their caches are unharmed."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from types import ModuleType

import cloudpickle
import pytest

from greedybounds.engine import cells
from greedybounds.engine.usercode import pack

CLAIMS = """
import decimal, statistics, sys, greedybounds
import patches

decimal.getcontext().prec = 60
sys.setrecursionlimit(9000)
statistics.FROM_THE_CLAIMS = 0
print("said once")

def depth(n):
    return n and 1 + depth(n - 1)

def gap(n):
    lost = abs((1 + decimal.Decimal(10) ** -n) - 1 - decimal.Decimal(10) ** -n) * 10**n
    return float(lost) + depth(3000) - 3000 + statistics.FROM_A_HELPER + statistics.FROM_THE_CLAIMS

T = greedybounds.Theorem(id="t", statement="gap <= 0.5", measure=gap, over={"n": [40, 50]})
"""
PATCHES = "import statistics\nstatistics.FROM_A_HELPER = 0\n"


def python(folder, *words, **environment):
    done = subprocess.run(
        [sys.executable, *words],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def test_the_command_runs_a_claims_file_in_its_workers(tmp_path):
    """Its own check at the top must not start workers that start workers."""
    (tmp_path / "mine.py").write_text(CLAIMS + "greedybounds.check(T, jobs=2)")
    (tmp_path / "patches.py").write_text(PATCHES)
    done = python(tmp_path, "-m", "greedybounds", "check", "--claims", "mine.py", "--json")
    assert json.loads(done.stdout)["theorems"][0]["verdict"] == "holds"
    assert done.stderr.count("said once") == 1


@pytest.mark.parametrize("way", ["imported", "the script itself"])
def test_python_gives_its_workers_the_same(tmp_path, way):
    checking = "\nassert greedybounds.check(T, jobs=2).passed"
    (tmp_path / "patches.py").write_text(PATCHES)
    if way == "imported":
        (tmp_path / "mine.py").write_text(CLAIMS)
        (tmp_path / "main.py").write_text("import greedybounds\nfrom mine import T" + checking)
    else:
        script = CLAIMS.replace(" + statistics.FROM_THE_CLAIMS", "")
        (tmp_path / "main.py").write_text(script + checking)
    assert python(tmp_path, "main.py").stdout == "said once\n"


def test_a_file_that_a_worker_cannot_run_gets_a_warning(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import greedybounds\nopen('once', 'x').close()\n"
        "T = greedybounds.Theorem(id='t', statement='y <= 3', measure=lambda n: n, over={'n': 2})"
    )
    done = python(tmp_path, "-m", "greedybounds", "check", "--claims", "mine.py", "--jobs", "1")
    assert "a worker could not run mine.py (FileExistsError" in done.stderr


def test_the_users_own_numba_cache_is_left_alone(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import greedybounds, numba\n@numba.njit(cache=True)\ndef y(n): return n\nprint(y(2))\n"
        "T = greedybounds.Theorem(id='t', statement='y <= 3', measure=y, over={'n': 2})"
    )
    python(tmp_path, "-m", "greedybounds", "check", "--claims", "mine.py", "--jobs", "1")
    assert python(tmp_path, "mine.py").stdout == "2\n"


def test_a_library_that_a_run_imports_is_held_to_one_thread_and_then_released(monkeypatch):
    """The library is a stand-in, whose pool of 4 threads appears when it is imported."""
    pool = {"filepath": "late.so", "num_threads": 4}

    class Controller:
        def __init__(self):
            self.pools = [pool] if "late_library" in sys.modules else []

        def info(self):
            return self.pools

        @contextmanager
        def limit(self, limits):
            before = pool["num_threads"]
            pool["num_threads"] = limits if self.pools else before
            yield
            pool["num_threads"] = before

    def measure(argument, rng):
        monkeypatch.setitem(sys.modules, "late_library", ModuleType("late_library"))
        return pool["num_threads"]

    monkeypatch.setattr(cells, "ThreadpoolController", Controller)
    monkeypatch.setattr(cells, "_thread_pools", cache(cells._thread_pools.__wrapped__))
    [done] = cells.run_batch([cells.Chunk(0, measure, None, (0, 0), [0, 1], True)])
    assert list(done.values.values()) == [{"measurement": 1}] * 2
    assert pool["num_threads"] == 4


def test_a_module_that_the_user_registered_with_cloudpickle_stays_so():
    module = sys.modules[__name__]
    cloudpickle.register_pickle_by_value(module)
    try:
        before = cloudpickle.list_registry_pickle_by_value()
        pack(python)
        assert cloudpickle.list_registry_pickle_by_value() == before
    finally:
        cloudpickle.unregister_pickle_by_value(module)
