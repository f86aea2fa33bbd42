"""Finding where an object is defined in the user's files, so that a report need not hold it."""

import ast
import dataclasses
import hashlib
import inspect
import math
import re
import sys
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from types import FunctionType, MethodType, ModuleType
from typing import Any

import greedybounds
from greedybounds import bounds
from greedybounds.bounds.bandit.description import Bandit
from greedybounds.bounds.labels import is_plain_option
from greedybounds.bounds.theorems.theorem import Theorem
from greedybounds.engine.source import File, file_of, is_users, users_modules, with_imports
from greedybounds.engine.toplevel import LOADED_BY_PATH
from greedybounds.engine.usercode import loaded_modules
from greedybounds.results.paths import relative
from greedybounds.results.reproduction import Place, SourceFile

_BUILT_IN = ("greedybounds.bounds.gallery.", "greedybounds.bounds.paper.")  # copied like a user's
_DEEPEST = 4  # lists, dicts and theorems within each other


class NotFound(ValueError):
    """A script cannot get this object from any file."""


def number_text(value: float) -> str:
    return repr(value) if abs(value) < math.inf else f"float('{value}')"


def _is_copied(module: ModuleType) -> bool:
    if module.__name__.startswith(_BUILT_IN):
        return True
    return is_users(module) and file_of(module).path.suffix == ".py"


@lru_cache(maxsize=128)  # each value of each counterexample is looked for in the same files
def _parsed(source: bytes) -> ast.Module:
    return ast.parse(source)


def _span(node: ast.expr | ast.stmt) -> tuple[int, int, int, int]:
    return node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0


def _children(value: Any) -> Iterator[tuple[str, Any]]:
    """Yield what it holds, with a template for reaching each. A dict's keys are not named."""
    if type(value) in (list, tuple):
        yield from ((f"{{}}[{index}]", each) for index, each in enumerate(value))
    elif type(value) is dict:
        for index, each in enumerate(value.values()):
            yield f"[*{{}}.values()][{index}]", each
    elif type(value) in (Theorem, Bandit):
        for field in dataclasses.fields(value):
            yield f"{{}}.{field.name}", getattr(value, field.name)


def _route(start: Any, wanted: Any, depth: int) -> str | None:
    """Return a template for an expression that leads from one object to another within it."""
    if start is wanted:
        return "{}"
    if depth > 0:
        for step, child in _children(start):
            if (rest := _route(child, wanted, depth - 1)) is not None:
                return rest.format(step)
    return None


class Places:
    """``expression`` names an object by its place in a file, or in a library."""

    def __init__(self) -> None:
        self.places: list[Place] = []
        self.imports: set[str] = set()
        self._used: list[ModuleType] = []
        self._modules = [m for m in list(sys.modules.values()) if isinstance(m, ModuleType)]
        built_in = [module for module in self._modules if module.__name__.startswith(_BUILT_IN)]
        self._copied = [
            module
            for module in [*loaded_modules(), *users_modules(), *built_in]
            if _is_copied(module) and file_of(module).path.is_file()
        ]

    def expression(self, value: Any) -> str:
        """Try the ways that leave a script with the least to copy first."""
        if type(value) in (int, float) or is_plain_option(value):
            return number_text(value) if type(value) is float else repr(value)
        ways = (self._in_a_library, self._by_name, self._by_definition, self._by_keyword)
        for way in (*ways, self._by_route, self._by_parts):
            if found := way(value):
                return found
        name = getattr(value, "__name__", f"a {type(value).__name__}")
        raise NotFound(
            f"{name} was made at a prompt, or from a function's local values; give it a name at "
            "the top of a file"
        )

    def files(self) -> dict[str, SourceFile]:
        """Return the files of the places, and the others whose top-level code may affect them."""
        users = [module for module in self._used if is_users(module)]
        if users:
            users = [*loaded_modules(), *users]
            if sys.modules["__main__"] in self._copied:
                users.append(sys.modules["__main__"])
        built_in = [file_of(module) for module in self._used if not is_users(module)]
        found: dict[str, SourceFile] = {}
        for file in [*with_imports(users), *built_in]:
            stored = SourceFile(
                path=Path(relative(file.path)).as_posix(),
                sha256=hashlib.sha256(file.path.read_bytes()).hexdigest(),
            )
            if file in built_in:
                stored.path = file.path.relative_to(Path(bounds.__file__).parent).as_posix()
                stored.built_in = True
            found.setdefault(_name_in_script(file), stored)
        return found

    def _part(self, module: ModuleType, **where: Any) -> str:
        place = Place(module=_name_in_script(file_of(module)), **where)
        if place not in self.places:
            self.places.append(place)
            self._used.append(module)
        return f"PART_{self.places.index(place)}"

    def _names(self, value: Any) -> Iterator[tuple[ModuleType, str, Any]]:
        """Yield the top-level names in all files, those beside the value's definition first."""
        home = getattr(value, "__module__", None)
        for module in sorted(self._copied, key=lambda module: module.__name__ != home):
            for name, held in list(vars(module).items()):
                if name.isidentifier() and not name.startswith("__"):
                    yield module, name, held

    def _in_a_library(self, value: Any) -> str | None:
        name = value.__name__ if hasattr(value, "__name__") else None
        if not isinstance(name, str):
            return None
        if isinstance(value, ModuleType) and not _is_copied(value):
            self.imports.add(name)
            return name
        homes = [m.__name__ for m in self._modules if vars(m).get(name) is value]
        homes = [h for h in homes if h in sys.modules and not _is_copied(sys.modules[h])]
        homes = [home for home in homes if home != "__main__"]
        if name in dir(greedybounds) and getattr(greedybounds, name) is value:
            homes = ["greedybounds"]
        if not homes:
            return None
        maker = str(getattr(value, "__module__", "")).partition(".")[0]
        home = min(homes, key=lambda h: (h.partition(".")[0] != maker, h.count("_"), len(h), h))
        self.imports.add(home)
        return f"{home}.{name}"

    def _by_name(self, value: Any) -> str | None:
        for module, name, held in self._names(value):
            if held is value and _is_steady(file_of(module), name):
                return self._part(module, name=name)
        return None

    def _by_definition(self, value: Any) -> str | None:
        """Find a lambda or an inner function that uses nothing local to the place it stands in."""
        function = inspect.unwrap(value) if callable(value) else None
        if not isinstance(function, FunctionType) or function.__closure__:
            return None
        module = sys.modules.get(function.__module__)
        if module is None or module not in self._copied:
            return None
        tree = _parsed(file_of(module).path.read_bytes())
        nodes = [node for node in ast.walk(tree) if _may_define(node, function)]
        if len(nodes) != 1:
            return None
        node: Any = nodes[0]
        defaults = filter(None, [*node.args.defaults, *node.args.kw_defaults])
        is_decorated = bool(getattr(node, "decorator_list", None))
        if is_decorated != (function is not value):
            return None
        if not all(isinstance(default, ast.Constant) for default in defaults):
            return None
        return self._part(module, span=_span(node))

    def _by_keyword(self, value: Any) -> str | None:
        """Find it as an argument in a top-level NAME = Theorem(...)."""
        for module, name, held in self._names(value):
            if type(held) is Theorem:
                for keyword in _keywords_of_theorem(file_of(module), name):
                    if getattr(held, keyword.arg or "", None) is value:
                        return self._part(module, span=_span(keyword.value))
        return None

    def _by_route(self, value: Any) -> str | None:
        for module, name, held in self._names(value):
            route = _route(held, value, _DEEPEST)
            if route and _is_steady(file_of(module), name):
                return route.format(self._part(module, name=name))
        return None

    def _by_parts(self, value: Any) -> str | None:
        if isinstance(value, MethodType):
            return f"{self.expression(value.__self__)}.{value.__name__}"
        if type(value) is partial:
            given = [self.expression(each) for each in (value.func, *value.args)]
            given += [f"{name}={self.expression(each)}" for name, each in value.keywords.items()]
            return f"{self.expression(partial)}({', '.join(given)})"
        return None


def _name_in_script(file: File) -> str:
    """A file that was not imported by its name gets one that hides no other module."""
    if file.module == "__main__" or file.module.startswith((LOADED_BY_PATH, *_BUILT_IN)):
        digest = hashlib.sha256(file.path.read_bytes()).hexdigest()[:6]  # two may share a stem
        return re.sub(r"\W", "_", f"{file.path.stem}_{digest}")
    return file.module


def _may_define(node: ast.AST, function: FunctionType) -> bool:
    code = function.__code__
    if isinstance(node, ast.FunctionDef):
        name, line = node.name, min([node.lineno, *(each.lineno for each in node.decorator_list)])
    elif isinstance(node, ast.Lambda):
        name, line = "<lambda>", node.lineno
    else:
        return False
    parameters = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
    is_there = (name, line) == (code.co_name, code.co_firstlineno)
    return is_there and parameters == inspect.signature(function).parameters.keys()


def _is_steady(file: File, name: str) -> bool:
    """A loop's variable, or a function that is defined twice, may mean another thing later."""
    top = _parsed(file.path.read_bytes()).body
    body = top + [inner for node in top if isinstance(node, ast.If) for inner in node.body]
    loops = [node for node in body if isinstance(node, ast.For | ast.While)]
    for node in (node for loop in loops for node in ast.walk(loop)):
        if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store):
            return False
    return sum(isinstance(node, ast.FunctionDef) and node.name == name for node in body) < 2


def _keywords_of_theorem(file: File, name: str) -> list[ast.keyword]:
    calls = [
        statement.value
        for statement in _parsed(file.path.read_bytes()).body
        if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == name
    ]
    if calls and isinstance(call := calls[-1], ast.Call):
        return call.keywords if ast.unparse(call.func).endswith("Theorem") else []
    return []
