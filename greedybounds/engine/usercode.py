"""Loading users' files, and sending what they define to other processes."""

import functools
import hashlib
import importlib
import io
import pickle
import sys
import traceback
from contextlib import redirect_stdout, suppress
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import FrameType, FunctionType, ModuleType
from typing import Any
from uuid import uuid4

import cloudpickle

from greedybounds.core.errors import PlayError
from greedybounds.engine import reads, toplevel
from greedybounds.engine.source import is_installed, is_users, users_modules
from greedybounds.results.paths import with_relative_paths

_THIS_PROCESS = uuid4()
# The modules that were named for the present command, and the data that they read while loading.
_loaded: dict[str, ModuleType] = {}
_read_while_loading: set[str] = set()


def load_module(name: str) -> ModuleType:
    """Import FILE.py or package.module. Its folder, or the current one, goes on the path."""
    path = Path(name).resolve() if name.lower().endswith(".py") else None
    if path is not None and not path.is_file():
        raise ValueError(f"there is no file {name}")
    folder = str(Path.cwd() if path is None else path.parent)
    if folder not in sys.path:
        sys.path.insert(0, folder)
    importlib.invalidate_caches()
    reads.start_watching()
    try:
        with redirect_stdout(sys.stderr), reads.noted() as paths:
            module = importlib.import_module(name) if path is None else _run_file(path)
    except (Exception, SystemExit) as error:
        raise ValueError(f"could not load {name}: {describe(error)}") from error
    _loaded[module.__name__] = module
    _read_while_loading.update(paths)
    return module


def loaded_modules() -> list[ModuleType]:
    return [module for module in _loaded.values() if is_users(module)]


def read_while_loading() -> list[str]:
    return sorted(_read_while_loading)


def forget_loaded() -> None:
    _loaded.clear()
    _read_while_loading.clear()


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
    name = toplevel.LOADED_BY_PATH + hashlib.sha256(bytes(path)).hexdigest()[:12]
    loader = toplevel.Loader(toplevel.Text(str(path), path.read_bytes()))
    spec = spec_from_loader(name, loader, is_package=False)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    loader.exec_module(module)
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
    # Later paragraphs, such as numba's, may quote the user's source.
    text = " ".join(text.strip().partition("\n\n")[0].splitlines())
    text = ", ".join([*getattr(error, "__notes__", ()), text])
    places = [
        f" (in {frame.f_code.co_name}, line {line})"
        for frame, line in traceback.walk_tb(cause.__traceback__)
        if _runs_users_code(frame)
    ]
    return with_relative_paths(text) + (places[-1] if places else "")


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """It also notes the modules and the numba functions that it meets."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: dict[str | None, None] = {}
        self.compiled: list[Any] = []

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, FunctionType | type):
            self.modules[value.__module__] = None
        elif isinstance(value, ModuleType):
            self.modules[value.__name__] = None
        elif type(value).__name__ == "CPUDispatcher":  # by name, as numba is slow to import
            self.compiled.append(value)
        elif isinstance(value, functools._lru_cache_wrapper):
            # It would go by name, and so lose the values that its globals have now.
            module = sys.modules.get(value.__wrapped__.__module__)
            if module is not None and is_users(module):
                return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _dump(pickler: _Pickler, value: Any) -> None:
    """Pickle with the code of users' modules inside, and then the numba functions' own code."""
    modules = [module for module in users_modules() if sys.modules.get(module.__name__) is module]
    compiled = {
        m.__name__.partition(".")[0] for m in modules if not str(m.__file__).endswith(".py")
    }
    registered = cloudpickle.list_registry_pickle_by_value()
    added = {
        module
        for module in modules
        if module.__name__.partition(".")[0] not in compiled and module.__name__ not in registered
    }
    try:
        for module in added:
            cloudpickle.register_pickle_by_value(module)
        pickler.dump(value)
        for function in pickler.compiled:  # it grows by the functions that each one calls
            pickler.dump((function, function.py_func))
        pickler.dump(None)
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


def pack(value: Any) -> bytes:
    """Return a pickle that another process can load, even if it lacks the user's files."""
    pickler = _Pickler(file := io.BytesIO())
    _dump(pickler, value)
    met = [sys.modules[name] for name in pickler.modules if name and name in sys.modules]
    texts = toplevel.texts_for([*loaded_modules(), *filter(is_users, met)])
    return pickle.dumps(_Packed(_THIS_PROCESS, texts, toplevel.numeric_settings(), file.getvalue()))


class _Packed:
    """Unpickling it gives the packed value."""

    def __init__(self, *parts: Any) -> None:
        self._parts = parts

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, self._parts


def _unpack(
    process: object, texts: dict[str, toplevel.Text], settings: dict[str, Any], pickled: bytes
) -> Any:
    if process != _THIS_PROCESS:
        toplevel.run_once(texts)
    unpickler = pickle.Unpickler(io.BytesIO(pickled))
    value, compiled = unpickler.load(), list(iter(unpickler.load, None))
    toplevel.apply(settings)
    if compiled:
        from greedybounds.core.freshness import adopt

        adopt(compiled)
    return value


def refresh_compiled(value: Any) -> None:
    """Make the numba functions that a value uses see their globals, before it is run here."""
    if "numba" in sys.modules:
        from greedybounds.core.freshness import refresh

        pickler = _Pickler(io.BytesIO())
        with suppress(Exception):  # what cannot be pickled is searched only up to that point
            _dump(pickler, value)
        for function in pickler.compiled:
            refresh(function)
