"""Shared fixtures: a wheel that is installed outside the checkout, and ways to spend fewer runs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from greedybounds.bounds.language import following
from greedybounds.engine.search import proposer, tails
from greedybounds.engine.search.tuning import TUNING

ROOT = Path(__file__).parents[1]


def pytest_collection_modifyitems(items):
    """The manual's pages take longest. At the end, they would leave the other workers idle."""
    items.sort(key=lambda item: item.path.name != "test_manual.py")


@pytest.fixture(scope="session")
def site(request, tmp_path_factory):
    """Return the one installed copy. pytest's workers share it."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if hasattr(request.config, "workerinput") else folder
    with FileLock(folder / "site.lock"):
        if not (folder / "site").exists():
            install(tmp_path_factory.mktemp("source"), folder / "site")
    return folder / "site"


def install(source, site):
    """Build without the two links, as a checkout that lost them would."""
    for name in ("core", "bounds", "greedybounds"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("core", "bounds"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    offline = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", site, source], check=True
    )
    # Compiling the same functions a second time would take half a minute.
    for package in ("core", "core/rivals"):
        shutil.rmtree(site / "greedybounds" / package / "__pycache__", ignore_errors=True)
        (ROOT / package / "__pycache__").mkdir(exist_ok=True)
        (site / "greedybounds" / package / "__pycache__").symlink_to(ROOT / package / "__pycache__")
        for own in (ROOT / package).glob("*.py"):  # Python's cache goes by these times
            shutil.copystat(own, site / "greedybounds" / package / own.name)


@pytest.fixture
def installed(site, monkeypatch):
    """Make new processes use the installed copy."""
    monkeypatch.setenv("PYTHONPATH", str(site))
    folders = (site / "bin", Path(sys.executable).parent, os.environ["PATH"])
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    # pytest would otherwise rewrite the whole package's assertions in each new process.
    monkeypatch.setenv("PYTEST_ADDOPTS", "--assert=plain")
    return site


@pytest.fixture
def short_search(monkeypatch):
    """Give the search a quarter to an eighth of its budgets, as a low effort leaves climbs long.

    It suits a test of what becomes of a find, or of a refutation, which fewer runs make harder.
    A test of how often the defaults give a wrong verdict must not use it.
    """
    budgets = {"climbing": 100, "budget_for_a_profile": 2000, "budget_for_constants": 15_000}
    for name, runs in (budgets | {"final_runs": 32}).items():
        monkeypatch.setitem(vars(TUNING), name, runs)
    monkeypatch.setattr(proposer, "_SHORTEST", 40)
    monkeypatch.setattr(proposer, "_TO_SIMPLIFY", 300)


@pytest.fixture
def few_chains(monkeypatch):
    """Follow rare runs with about half of the chains, which makes each estimate noisier."""
    for name, chains in {"_IN_A_PILOT": 4, "_FOR_EACH_LEVEL": 1, "_FOR_A_MEAN": 8}.items():
        monkeypatch.setattr(following, name, chains)


@pytest.fixture
def no_portrait(monkeypatch):
    """Leave out the picture of a tail. It is measured after the verdict, and takes as long."""
    monkeypatch.setattr(tails, "_portrait", lambda search, constant: None)
