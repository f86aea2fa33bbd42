"""A digest of everything that a run's figures depend on."""

import ast
import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module, metadata
from pathlib import Path

from greedybounds.engine.usercode import is_installed, users_modules


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


@cache
def source_digest() -> str:
    """Walk each package's own path: core and bounds are links in a checkout, which walks skip."""
    files = {}
    for package in ("greedybounds", "greedybounds.core", "greedybounds.bounds"):
        for folder in import_module(package).__path__:
            for path in Path(folder).rglob("*.py"):
                name = "/".join([*package.split("."), *path.relative_to(folder).parts])
                files[name] = path.read_bytes()
    return _digest(name.encode() + files[name] for name in sorted(files))


def _imported_files(path: Path) -> Iterator[Path]:
    """Yield the users' files that this one may import, even inside a function not yet called."""
    folders = [folder or "." for folder in sys.path if not is_installed(folder or ".")]
    for level, stem in _imports(path.read_bytes()):
        for root in path.parents[level - 1 : level] if level else folders:
            files = (os.path.join(root, stem) + end for end in (".py", "/__init__.py"))
            yield from map(Path, filter(os.path.isfile, files))


@cache
def _imports(source: bytes) -> set[tuple[int, str]]:
    """Return each module that may be imported, as a path, with the dots that lead its name."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return set()
    found = set()
    for node in nodes:
        level, base = getattr(node, "level", 0), getattr(node, "module", None) or ""
        for name in _imported_names(node):
            parts = f"{base}.{name}".strip(".").split(".")
            found |= {(level, "/".join(parts[: end + 1])) for end in range(len(parts))}
    return {(level, stem) for level, stem in found if stem.partition("/")[0] != "greedybounds"}


def _imported_names(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [alias.name for alias in node.names]
    text = node.value if isinstance(node, ast.Constant) else None  # perhaps for import_module
    is_a_name = isinstance(text, str) and re.fullmatch(r"\w{1,99}(\.\w{1,99}){0,9}", text, re.A)
    return [str(text)] if is_a_name else []


def users_files() -> list[Path]:
    waiting = [Path(str(m.__file__)) for m in users_modules() if m.__name__[:2] != "__"]
    found: set[Path] = set()
    while waiting:
        path = waiting.pop().resolve()
        if path not in found and path.is_file() and not is_installed(str(path)):
            found.add(path)
            waiting += _imported_files(path)
    return sorted(found)


def fingerprint(*request: object) -> str:
    libraries = sorted(f"{found.name} {found.version}" for found in metadata.distributions())
    files = [bytes(path) + path.read_bytes() for path in users_files()]
    quoted = {word.decode() for file in files for word in re.findall(rb"""['"](\w+)['"]""", file)}
    environment = sorted(item for item in os.environ.items() if item[0] in quoted)
    facts = repr((request, source_digest(), sys.version, libraries, environment))
    return _digest([facts.encode(), *files])
