"""Some tests use a wheel, built from the source and installed outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def site(request, tmp_path_factory):
    """Return the one installed copy. pytest's workers share it, so that it is compiled once."""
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


@pytest.fixture
def installed(site, monkeypatch):
    """Make new processes use the installed copy."""
    monkeypatch.setenv("PYTHONPATH", str(site))
    folders = (site / "bin", Path(sys.executable).parent, os.environ["PATH"])
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    # pytest would otherwise rewrite the whole package's assertions in each new process.
    monkeypatch.setenv("PYTEST_ADDOPTS", "--assert=plain")
    monkeypatch.setenv("NUMBA_OPT", "1")  # this copy compiles afresh, for a few short runs
    return site
