"""The theorems and claims that come with the package, and the files that state them."""

import re
import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from types import ModuleType

from greedybounds.bounds import gallery
from greedybounds.bounds.language.claim import Claim
from greedybounds.bounds.theorems.theorem import Theorem

Stated = Claim | Theorem
_PAPER = "greedybounds.bounds.paper"


def paper() -> ModuleType:
    """It is slow to load, and a check of a user's own statements does not need it."""
    return import_module(_PAPER)


@cache
def _gallery() -> tuple[Theorem, ...]:
    return tuple(import_module(f"{gallery.__name__}.{name}").THEOREM for name in gallery.NAMES)


def built_in(globs: Sequence[str] = ("gallery/",)) -> list[Stated]:
    """The gallery is slow to load, so it is left out unless one of the globs may mean it."""
    is_wanted = any(
        ("/" in glob and not glob.startswith("paper/")) or glob.startswith("gallery")
        for glob in globs
    )
    return [*paper().THEOREMS, *(_gallery() if is_wanted else ()), *paper().CLAIMS]


def is_built_in(claim: Stated) -> bool:
    if claim.id.startswith("gallery/"):
        return any(claim is own for own in _gallery())
    return _PAPER in sys.modules and any(claim is own for own in built_in([]))


def file_of(theorem: Theorem) -> tuple[str, str]:
    """Return the path and the docstring of the file that states a built-in theorem."""
    stem = re.sub("^(paper/.*)-(as-read|any|tail|mean)$", r"\1", theorem.id)
    folder, _, name = stem.replace("-", "_").partition("/")
    module: ModuleType | None = sys.modules.get(f"greedybounds.bounds.{folder}.{name}")
    if module is None or not is_built_in(theorem):
        return "", ""
    return f"bounds/{folder}/{name}.py", module.__doc__ or ""
