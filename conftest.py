import os

# Set before numpy loads: small matrices are slower on several threads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import gc
import sys
from importlib import import_module
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import pytest
from hypothesis import settings

pytest_plugins = ["pytester"]

gc.set_threshold(20_000)  # at the default of 700, collecting takes a twentieth of the tests' time

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.register_profile("thorough", deadline=None, max_examples=1000)
settings.load_profile("seeded")


def pytest_configure():
    """A bare `pytest` imports whichever copy is installed, which must not differ from this one."""
    import greedybounds

    root, installed = Path(__file__).parent, Path(greedybounds.__file__).parent
    if installed == root / "greedybounds":
        return
    for name in ("greedybounds", "core", "bounds"):
        package = import_module(name if name == "greedybounds" else f"greedybounds.{name}")
        for own in (root / name).rglob("*.py"):
            other = Path(package.__path__[0]) / own.relative_to(root / name)
            if not other.is_file() or other.read_bytes() != own.read_bytes():
                raise pytest.UsageError(
                    f"these tests would run the copy in {installed}, which differs from {own}. "
                    "Run `make test`, or `pip install --editable .` here."
                )


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Run the command line in this process, in a scratch folder."""
    from greedybounds.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["greedybounds", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Ran(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def run_pytest(monkeypatch, capsys, tmp_path):
    """Run pytest in this process, in a scratch folder, with ``source`` as its one test file.

    pytester would unload the libraries that such a run loads, and some cannot be loaded twice.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # it could hide an edit within a second

    def run(*words, source=""):
        Path("test_mine.py").write_text(dedent(source))
        usual = ["--import-mode=importlib", "--assert=plain", "-pno:unraisableexception"]
        status = pytest.main([*usual, "--greedybounds-jobs=1", *words])
        sys.modules.pop("test_mine", None)
        out, err = capsys.readouterr()
        return pytest.RunResult(status, out.splitlines(), err.splitlines(), duration=0)

    return run
