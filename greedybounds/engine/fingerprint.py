"""A digest of everything that a run's figures depend on."""

import hashlib
import os
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib import import_module, metadata
from itertools import product
from pathlib import Path

from greedybounds.engine.source import users_modules, with_imports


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


def users_files() -> list[Path]:
    modules = [module for module in users_modules() if not module.__name__.startswith("__")]
    return sorted({file.path.resolve() for file in with_imports(modules, named_in_text=True)})


def fingerprint(*request: object) -> str:
    # These files hold each library's name and version, and parsing them would take far longer.
    about = product(metadata.distributions(), ("METADATA", "PKG-INFO"))
    libraries = _digest(sorted((found.read_text(name) or "").encode() for found, name in about))
    files = [bytes(path) + path.read_bytes() for path in users_files()]
    quoted = {word.decode() for file in files for word in re.findall(rb"""['"](\w+)['"]""", file)}
    environment = sorted(item for item in os.environ.items() if item[0] in quoted)
    facts = repr((request, source_digest(), sys.version, libraries, environment))
    return _digest([facts.encode(), *files])
