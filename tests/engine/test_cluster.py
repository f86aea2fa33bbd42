"""A real Dask scheduler and two worker processes, on loopback."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import dask
import pytest
from distributed import Client, LocalCluster

CLAIMS = """
import os, signal, greedybounds
from sibling import grow

def measure(x, rng):
    if x == 100 and "IS_WORKER" in os.environ:
        try:
            os.remove(os.environ["IS_WORKER"])  # only the first worker to get here dies
            os.kill(os.getpid(), signal.SIGKILL)
        except FileNotFoundError:
            pass
    return grow(x) * rng.lognormal(0, 0.1)

C = greedybounds.Claim(id="c", measure=measure, grid=[1, 10, 100, 1000], exponent=0.5)
T = greedybounds.Theorem(id="t", statement="y <= C * x", measure=measure, over={"x": (1, 99)})
F = greedybounds.Theorem(
    id="f",
    statement="y <= 1",
    measure=lambda v: grow(v.prod()),
    forall={"v": greedybounds.Box(3, 0, 1)},
    effort=0.1,
)
"""
QUICK_TO_GIVE_UP = {"distributed.comm.timeouts.connect": "2s"}  # on a dead peer, in place of 30
POLICY = "from greedybounds import Algorithm1\nclass Mine(Algorithm1):\n    pass\n"


@pytest.fixture
def scheduler(tmp_path_factory, monkeypatch):
    """The workers run in a folder of their own, where the user's files are not."""
    elsewhere = tmp_path_factory.mktemp("workers")
    (fuse := elsewhere / "fuse").touch()
    with ExitStack() as stack, monkeypatch.context() as patch:
        stack.enter_context(dask.config.set(QUICK_TO_GIVE_UP))
        cluster = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
        address = stack.enter_context(cluster).scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
        command += [
            "--nthreads=1",
            "--host=127.0.0.1",
            "--no-dashboard",
            "--dashboard-address=127.0.0.1:0",
        ]
        patch.setenv("IS_WORKER", str(fuse))
        workers = [subprocess.Popen(command, cwd=elsewhere) for _ in range(2)]
        patch.delenv("IS_WORKER")
        for worker in workers:
            stack.callback(worker.wait)
            stack.callback(worker.kill)
        with Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers


def test_a_cluster_gives_identical_figures_although_a_worker_dies(cli, tmp_path, scheduler):
    address, workers = scheduler
    (tmp_path / "claims.py").write_text(CLAIMS)
    (tmp_path / "sibling.py").write_text("def grow(x):\n    return x**0.5")
    (tmp_path / "policy.py").write_text(POLICY)
    for words in (("--claims", "claims.py"), ("single-arms", "--policy", "policy.py:Mine")):
        spread = cli("check", *words, "--json", "--scheduler", address)
        assert spread.status == 0, spread
        assert json.loads(spread.out) == json.loads(cli("check", *words, "--json", "--jobs", 1).out)
    assert [worker.poll() is None for worker in workers].count(True) == 1


SHARED_STATE = """
import time, greedybounds
STATE = {}

def measure(x, rng):
    STATE["x"] = x
    time.sleep(0.01)
    return STATE["x"]

C = greedybounds.Claim(id="c", measure=measure, grid=[1, 2, 4, 8], exponent=1, runs=4)
"""


def test_the_threads_of_one_worker_do_not_mix_their_runs(cli, tmp_path):
    (tmp_path / "claims.py").write_text(SHARED_STATE)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with LocalCluster(n_workers=1, threads_per_worker=4, processes=False, **options) as cluster:
        ran = cli(
            "check", "--claims", "claims.py", "--json", "--scheduler", cluster.scheduler_address
        )
    points = json.loads(ran.out)["claims"][0]["points"]
    assert [set(point["values"]) for point in points] == [{1}, {2}, {4}, {8}]


def test_an_unreachable_scheduler_is_a_clear_error(cli, monkeypatch):
    monkeypatch.setattr("greedybounds.engine.cluster._CONNECT_SECONDS", 0.5)
    with socket.socket() as reserved:  # bound by this test, and not listening
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        status, _, err = cli("check", "width-dense", "--scheduler", address)
    assert status == 2
    assert f"cannot reach a Dask scheduler at {address}" in err


SLOW = """
import os, time, greedybounds

def measure(x, rng):
    while x == 100 and os.path.exists("hold"):
        open("reached", "w").close()
        time.sleep(0.05)
    return x**0.5 * rng.lognormal(0, 0.1)

C = greedybounds.Claim(id="c", measure=measure, grid=[1, 10, 100], exponent=0.5, runs=4)
"""


@pytest.mark.parametrize("lost", ["scheduler", "workers"])
def test_saved_runs_outlive_the_cluster(cli, tmp_path, monkeypatch, lost):
    monkeypatch.setattr("greedybounds.engine.cluster._NO_WORKER_SECONDS", 1)
    (tmp_path / "claims.py").write_text(SLOW)
    (tmp_path / "hold").touch()
    words = ("check", "--claims", "claims.py", "--jobs", 1)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with (
        dask.config.set(QUICK_TO_GIVE_UP),
        LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as cluster,
    ):

        def pull_the_plug():
            while not (tmp_path / "reached").exists():
                time.sleep(0.05)
            time.sleep(1)  # for the earlier results to arrive
            victim = cluster.scheduler if lost == "scheduler" else cluster.workers[0]
            cluster.sync(victim.close, **({"executor_wait": False} if lost == "workers" else {}))

        threading.Thread(target=pull_the_plug, daemon=True).start()
        status, _, err = cli(*words, "--scheduler", cluster.scheduler_address)
        (tmp_path / "hold").unlink()
    assert status == 2
    assert "the cluster failed" in err
    assert ("no worker" in err) == (lost == "workers")
    status, _, err = cli(*words)
    assert status == 0
    assert "Reused" in err
