"""Which files are the user's own, and which others of those they import."""

import ast
import functools
import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
_MODULE_NAME = re.compile(r"\w{1,99}(\.\w{1,99}){0,9}", re.ASCII)


class File(NamedTuple):
    module: str
    path: Path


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
    return _is_users(module, _libraries(tuple(sys.path)))


def _is_users(module: ModuleType, libraries: frozenset[Path]) -> bool:
    file = vars(module).get("__file__")
    if not isinstance(file, str) or _is_among(file, libraries):
        return False
    return module.__name__.partition(".")[0] != "greedybounds"


def users_modules() -> Sequence[ModuleType]:
    modules = [module for module in list(sys.modules.values()) if isinstance(module, ModuleType)]
    return _users_among(tuple(modules), _libraries(tuple(sys.path)))


@functools.lru_cache(maxsize=1)  # there are thousands of modules, and each pickle asks
def _users_among(
    modules: tuple[ModuleType, ...], libraries: frozenset[Path]
) -> Sequence[ModuleType]:
    return [module for module in modules if _is_users(module, libraries)]


def file_of(module: ModuleType) -> File:
    return File(module.__name__, Path(str(module.__file__)).absolute())


def with_imports(modules: Iterable[ModuleType], *, named_in_text: bool = False) -> list[File]:
    """Return the modules' files, and then the user's files that those may import at any time.

    With ``named_in_text``, any string counts as an import, as it may be given to import_module.
    """
    folders = [Path(folder).absolute() for folder in sys.path if not is_installed(folder or ".")]
    modules_in = {folder: _top_level_names(folder) for folder in folders}
    waiting = [file_of(module) for module in modules]
    found: dict[File, None] = {}
    while waiting:
        file = waiting.pop(0)
        if file not in found and file.path.is_file() and not is_installed(str(file.path)):
            found[file] = None
            waiting += _imported_files(file, modules_in, named_in_text)
    return list(found)


def _top_level_names(folder: Path) -> set[str]:
    """Listing a folder once is far quicker than looking in it for each of thousands of names."""
    return {path.name.removesuffix(".py") for path in folder.glob("*")}


def _imported_files(
    file: File, modules_in: Mapping[Path, set[str]], named_in_text: bool
) -> Iterator[File]:
    package = file.module.split(".")
    if file.path.stem != "__init__":
        package.pop()
    for level, parts in _imports(file.path.read_bytes(), named_in_text):
        roots = [folder for folder, names in modules_in.items() if parts[0] in names]
        name = list(parts)
        if level:
            roots = list(file.path.parents[level - 1 : level])
            name = package[: len(package) - level + 1] + name
        for root in roots:
            stem = os.path.join(root, *parts)
            for path in filter(os.path.isfile, (f"{stem}.py", f"{stem}/__init__.py")):
                yield File(".".join(name), Path(path))


def _may_name_a_module(node: ast.AST) -> bool:
    text = node.value if isinstance(node, ast.Constant) else None
    return isinstance(text, str) and _MODULE_NAME.fullmatch(text) is not None


@functools.cache
def _imports(source: bytes, named_in_text: bool) -> list[tuple[int, tuple[str, ...]]]:
    """Return each module that may be imported: the dots that lead its name, and its parts."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return []
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [(node.level, f"{node.module or ''}.{alias.name}") for alias in node.names]
        elif named_in_text and _may_name_a_module(node):
            names.append((0, ast.literal_eval(node)))
    found = set()
    for level, name in names:
        parts = tuple(name.strip(".").split("."))
        if parts[0] != "greedybounds":
            found |= {(level, parts[: end + 1]) for end in range(len(parts))}
    return sorted(found)
