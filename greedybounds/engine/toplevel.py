"""Giving a worker what the top-level code of a user's files did to the main process.

Functions and their globals are pickled, but a pickle does not hold a library's precision or a
patch to it. So a worker also runs the files, from the text that it is sent.
"""

import decimal
import io
import re
import sys
import traceback
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from importlib import import_module
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from greedybounds.engine.source import file_of, is_users, with_imports

LOADED_BY_PATH = "_user_"  # begins the module name of a file that was given by its path


class Text(NamedTuple):
    path: str
    source: bytes


class Loader(SourceLoader):
    """Runs a file's text, never its cached bytecode, which can miss an edit within a second."""

    def __init__(self, text: Text) -> None:
        self._text = text

    def get_filename(self, fullname: str) -> str:
        return self._text.path

    def get_data(self, path: str) -> bytes:
        return self._text.source if path == self._text.path else Path(path).read_bytes()

    def exec_module(self, module: ModuleType) -> None:
        with self._numba_cache(module):
            super().exec_module(module)

    def _numba_cache(self, module: ModuleType) -> AbstractContextManager[None]:
        """numba's cache records the module's name, which the user's own runs could not import."""
        may_cache = re.search(rb"\bcache\b", self._text.source)
        if not (may_cache and module.__name__.startswith(LOADED_BY_PATH)):
            return nullcontext()
        from greedybounds.core.kernels import caching_in  # numba is slow to import

        return caching_in(str(Path(self._text.path).parent / "__pycache__" / "greedybounds"))


def texts_for(modules: Iterable[ModuleType]) -> dict[str, Text]:
    """Return the text of these modules, their packages, and the user's modules that they import.

    A script that has called this package is left out, as a worker would make that call again.
    """
    names = []
    for module in modules:
        parts = module.__name__.split(".")
        names += [".".join(parts[: end + 1]) for end in range(len(parts))]
    roots = [sys.modules[name] for name in names if name in sys.modules]
    running = {
        frame.f_globals.get("__name__")
        for frame, _ in traceback.walk_stack(None)
        if frame.f_code.co_name == "<module>"
    }
    texts = {}
    for file in with_imports(filter(is_users, roots)):
        imported = sys.modules.get(file.module)
        if imported is None or file.module in (*running, "__main__") or file.path.suffix != ".py":
            continue
        if is_users(imported) and file_of(imported) == file:
            texts[file.module] = Text(str(file.path), file.path.read_bytes())
    return texts


class _Received(MetaPathFinder):
    """Imports the texts that this worker was sent, as it may not have the files."""

    def __init__(self) -> None:
        self.texts: dict[str, Text] = {}
        self.is_running = False

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname in self.texts:
            return spec_from_loader(fullname, Loader(self.texts[fullname]))
        if any(name.startswith(f"{fullname}.") for name in self.texts):  # a plain folder
            found = PathFinder.find_spec(fullname, path)
            return found or ModuleSpec(fullname, None, is_package=True)
        return None


_received = _Received()


def is_running_files() -> bool:
    """A check at the top of such a file must start no workers, as each would run it again."""
    return _received.is_running


def run_once(texts: dict[str, Text]) -> None:
    """Run those of the files that this worker has not run yet."""
    if _received not in sys.meta_path:
        sys.meta_path.insert(0, _received)
    if any(_received.texts.get(name, text) != text for name, text in texts.items()):
        for name in texts:  # the others may hold parts of the one that has changed
            if _received.texts.pop(name, None):
                sys.modules.pop(name, None)
    new = [name for name in texts if name not in _received.texts]
    _received.texts |= texts
    for name in new:
        _received.is_running = True
        try:
            with redirect_stdout(io.TextIOWrapper(io.BytesIO())):  # it has been printed once
                import_module(name)
        except (Exception, SystemExit) as error:
            print(
                f"Warning: a worker could not run {Path(texts[name].path).name} "
                f"({type(error).__name__}: {error}), so it may lack that file's changes to "
                "libraries.",
                file=sys.stderr,
            )
        finally:
            _received.is_running = False


def numeric_settings() -> dict[str, Any]:
    """Return the settings that a script, a notebook or a fixture may have changed."""
    settings = {
        "decimal": decimal.getcontext(),
        "numpy errors": np.geterr(),
        "recursion limit": sys.getrecursionlimit(),
        "digits of an int": sys.get_int_max_str_digits(),
    }
    if "mpmath" in sys.modules:
        settings["mpmath bits"] = sys.modules["mpmath"].mp.prec
    return settings


def apply(settings: dict[str, Any]) -> None:
    decimal.setcontext(settings["decimal"])
    np.seterr(**settings["numpy errors"])
    sys.setrecursionlimit(settings["recursion limit"])
    sys.set_int_max_str_digits(settings["digits of an int"])
    if "mpmath bits" in settings and "mpmath" in sys.modules:
        sys.modules["mpmath"].mp.prec = settings["mpmath bits"]
