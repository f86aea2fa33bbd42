"""Loading users' files, and sending what they define to other processes."""

import functools
import hashlib
import importlib
import io
import re
import site
import sys
import sysconfig
import traceback
from contextlib import redirect_stdout, suppress
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

import cloudpickle

from greedybounds.core.errors import PlayError

_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())


@functools.cache
def _libraries(search_path: tuple[str, ...]) -> frozenset[Path]:
    """Return Python's own folders, and what pip has put in any other folder on the path."""
    found = {Path(folder).absolute() for folder in _INSTALLED}
    for folder in {Path(each).absolute() for each in search_path} - found:
        for record in folder.glob("*.dist-info/RECORD"):
            lines = record.read_text("utf-8", "replace").splitlines()
            found |= {
                folder / top for top in {re.split("[/,]", line)[0] for line in lines} - {"", ".."}
            }
    return frozenset(found)


@functools.lru_cache(maxsize=2**15)
def _is_among(path: str, libraries: frozenset[Path]) -> bool:
    whole = Path(path).absolute()
    return not libraries.isdisjoint([whole, *whole.parents])


def is_installed(path: str) -> bool:
    return _is_among(path, _libraries(tuple(sys.path)))


def is_users(module: ModuleType) -> bool:
    """Tell whether a module comes from a file that is neither installed nor part of this one."""
    file = vars(module).get("__file__")
    if not isinstance(file, str) or module.__name__.partition(".")[0] == "greedybounds":
        return False
    return not is_installed(file)


def users_modules() -> list[ModuleType]:
    modules = (module for module in list(sys.modules.values()) if isinstance(module, ModuleType))
    return [module for module in modules if is_users(module)]


def load_module(name: str) -> ModuleType:
    """Import FILE.py or package.module. Its folder, or the current one, goes on the path."""
    path = Path(name).resolve() if name.lower().endswith(".py") else None
    if path is not None and not path.is_file():
        raise ValueError(f"there is no file {name}")
    folder = str(Path.cwd() if path is None else path.parent)
    if folder not in sys.path:
        sys.path.insert(0, folder)
    importlib.invalidate_caches()
    try:
        with redirect_stdout(sys.stderr):
            return importlib.import_module(name) if path is None else _run_file(path)
    except (Exception, SystemExit) as error:
        raise ValueError(f"could not load {name}: {describe(error)}") from error


def load_attribute(name: str) -> Any:
    """Return what FILE.py:NAME or package.module:NAME names, or None if it has neither form."""
    where, _, attribute = name.rpartition(":")
    if not where or not attribute.isidentifier():
        return None
    if not callable(found := getattr(load_module(where), attribute, None)):
        raise ValueError(f"{where} has no function or class {attribute}")
    return found


def _run_file(path: Path) -> ModuleType:
    # A name of its own, so that a file called random.py or core.py shadows nothing.
    name = f"_user_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    # Compiled afresh: cached bytecode can miss an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


def _runs_users_code(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    if str(frame.f_globals.get("__name__")).partition(".")[0] == "greedybounds":
        return False
    if file.startswith("<"):
        return file == "<dynamic-code>"  # what some versions of cloudpickle tell a worker
    return file != sys.argv[0] and not is_installed(file)


def describe(error: BaseException) -> str:
    """Say in one line what was raised, and where in the user's code."""
    cause = error.__cause__ if isinstance(error, PlayError) and error.__cause__ else error
    text = str(error) if isinstance(error, PlayError) else f"{type(error).__name__}: {error}"
    places = [
        f" (in {frame.f_code.co_name}, line {line})"
        for frame, line in traceback.walk_tb(cause.__traceback__)
        if _runs_users_code(frame)
    ]
    return ", ".join([*getattr(error, "__notes__", ()), text]) + (places[-1] if places else "")


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """A cached function would go by name, and a worker cannot import a user's file."""
        if isinstance(value, functools._lru_cache_wrapper):
            module = sys.modules.get(value.__wrapped__.__module__)
            if module is not None and is_users(module):
                return _cached, (value.__wrapped__, value.cache_parameters())
        if type(value).__name__ == "CPUDispatcher":  # by name, as numba is slow to import
            from greedybounds.core.compiled import warn_if_outdated

            warn_if_outdated(value)
        return super().reducer_override(value)


def pack(value: Any) -> bytes:
    """Pickle with the code of users' modules inside, as a worker may not have their files."""
    modules = [module for module in users_modules() if sys.modules.get(module.__name__) is module]
    compiled = {
        m.__name__.partition(".")[0] for m in modules if not str(m.__file__).endswith(".py")
    }
    modules = [m for m in modules if m.__name__.partition(".")[0] not in compiled]
    try:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        _Pickler(file := io.BytesIO()).dump(value)
        return file.getvalue()
    finally:
        for module in modules:
            with suppress(ValueError):  # one module may be listed under two names
                cloudpickle.unregister_pickle_by_value(module)
