"""Copying the code that a counterexample needs from the user's files into its script."""

import ast
import builtins
import hashlib
import re
from collections.abc import Collection, Sequence
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from greedybounds import bounds
from greedybounds.report.excerpts import Module, Statement, choose
from greedybounds.results.reproduction import Place, Reproduction, SourceFile

_FUTURE = "from __future__ import annotations"
_UNPACKING = """import importlib
import pathlib
import tempfile

FOLDER = tempfile.TemporaryDirectory()
for name, text in FILES.items():
    path = pathlib.Path(FOLDER.name, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
sys.path.insert(0, FOLDER.name)"""


class Unavailable(ValueError):
    """A file is no longer as it was at the check."""


class Copied(NamedTuple):
    text: str  # it defines PART_0, PART_1, ...
    paths: list[str]


def copied(stored: Reproduction, folders: Sequence[Path], taken: Collection[str]) -> Copied:
    """Look for the files from each of the folders. The rest of the script uses ``taken`` names."""
    modules = {}
    for name, file in stored.files.items():
        is_package = Path(file.path).name == "__init__.py"
        modules[name] = Module(name, is_package, _read(file, folders))
    for number, place in enumerate(stored.places):
        if place.module not in modules:
            raise Unavailable(f"the report names no file for {place.module}")
        _add_part(modules[place.module], place, f"PART_{number}")
    choose(modules)
    used = {name: module for name, module in modules.items() if module.kept or module.added}
    paths = [stored.files[name].path for name in used]
    texts = {name: _text(module, stored.files[name]) for name, module in used.items()}
    if not used:
        return Copied("", [])
    first = next(iter(used))
    if len(used) == 1 and _can_stand_in_script(used[first], modules, taken):
        return Copied(f"# Copied from {paths[0]!a}.\n{texts[first]}", paths)
    return Copied(_as_files(modules, texts, stored.places), paths)


def _read(file: SourceFile, folders: Sequence[Path]) -> str:
    if file.built_in:
        folders = [Path(bounds.__file__).parent]
    candidates = [folder / file.path for folder in folders]
    existing = [path for path in candidates if path.suffix.lower() == ".py" and path.is_file()]
    for path in existing:
        content = path.read_bytes()
        if hashlib.sha256(content).hexdigest() == file.sha256:
            return decode_source(content)
    if existing:
        raise Unavailable(f"{file.path} has changed since the check; restore it, or check again")
    raise Unavailable(f"{file.path} is not there; export from the folder in which the check ran")


def _add_part(module: Module, place: Place, part: str) -> None:
    if place.name.isidentifier():
        module.add(f"{part} = {place.name}")
        return
    for node in ast.walk(module.tree):
        if not isinstance(node, ast.FunctionDef | ast.expr):
            continue
        if (node.lineno, node.col_offset, node.end_lineno, node.end_col_offset) != place.span:
            continue
        if isinstance(node, ast.FunctionDef):
            module.add(module.text_of(node))
            module.add(f"{part} = {node.name}")
        else:
            module.add(f"{part} = {ast.unparse(node)}")
        return
    raise Unavailable(f"the report names a place that {module.name} does not have")


def _text(module: Module, file: SourceFile) -> str:
    statements = module.chosen()
    text = ""
    if "__file__" in module.needed:  # so that data beside the file is still found
        text = f"__file__ = {file.path!a}\n"
    for before, statement in zip([None, *statements], statements, strict=False):
        if before is not None:
            text += "\n\n\n" if _is_definition(before) or _is_definition(statement) else "\n"
        text += statement.text
    return text


def _is_definition(statement: Statement) -> bool:
    return isinstance(statement.node, ast.FunctionDef | ast.ClassDef)


def _can_stand_in_script(module: Module, others: Collection[str], taken: Collection[str]) -> bool:
    """It must import none of the user's modules, and redefine nothing that the script uses."""
    statements = module.chosen()
    nodes = (node for statement in statements for node in ast.walk(statement.node))
    imports = list(module.imports_in(nodes))
    tops = {name.partition(".")[0] for name in others}
    if any(each.member == "*" or each.module.partition(".")[0] in tops for each in imports):
        return False
    bound = {name for statement in statements for name in statement.binds}
    bound -= {each.bound for each in imports if each.bound == each.module.partition(".")[0]}
    return bound.isdisjoint([*taken, *dir(builtins)])


def _as_files(modules: dict[str, Module], texts: dict[str, str], places: Sequence[Place]) -> str:
    """Return code that writes each excerpt to a temporary folder, and imports it from there."""
    lines = ["FILES = {"]
    for name, module in modules.items():
        path = "/".join(re.sub(r"[^\w -]", "_", part) or "_" for part in name.split("."))
        path += "/__init__.py" if module.is_package else ".py"
        text = f"{_FUTURE}\n\n{texts[name]}\n" if name in texts else ""
        escaped = text.replace("\\", "\\\\").replace("'''", r"\'\'\'")
        lines.append(f"    {path!a}: '''{escaped}''',")
    lines += ["}", "", _UNPACKING]
    lines += [f"importlib.import_module({name!a})" for name in texts]
    for number, place in enumerate(places):
        lines.append(f"PART_{number} = sys.modules[{place.module!a}].PART_{number}")
    return "\n".join(lines)
