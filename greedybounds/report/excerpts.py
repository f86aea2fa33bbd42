"""Choosing, from a user's files, the top-level statements that some definitions need.

The files are parsed and never run.
"""

import ast
import re
import symtable
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property

# A call with such a name changes its object or its library, as in table.append or np.seterr.
_CHANGES = re.compile(
    r"set.*|seed|simplefilter|filterwarnings|register.*|load_state_dict|fit|fill.*|shuffle"
    r"|add|append|extend|insert|update|pop|remove|discard|clear|sort|reverse"
)
_CHANGES_ITS_ARGUMENT = ("shuffle", "fill_diagonal", "setattr")
_MAKES_A_GENERATOR = re.compile(r"\b(default_rng|Generator|RandomState|Random)\(")
_ALWAYS_IN_USE = {"sys", "decimal", "warnings"}  # their settings reach code that never names them
_FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


@dataclass(frozen=True)
class Import:
    bound: str  # the name that it is given
    module: str
    member: str = ""  # of `from module import member`


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    text: str

    @cached_property
    def _table(self) -> symtable.SymbolTable:
        return symtable.symtable(ast.unparse(self.node), "<statement>", "exec")

    @cached_property
    def binds(self) -> set[str]:
        symbols = self._table.get_symbols()
        return {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}

    @cached_property
    def reads(self) -> set[str]:
        """The global names that it uses, at once or when its functions are called."""
        found = {each.get_name() for each in self._table.get_symbols() if each.is_referenced()}
        waiting = self._table.get_children()
        while waiting:
            table = waiting.pop()
            found |= {each.get_name() for each in table.get_symbols() if each.is_global()}
            waiting += table.get_children()
        return found


def _run_at_once(node: ast.AST) -> Iterator[ast.AST]:
    """Walk a tree without entering the bodies of functions."""
    yield node
    children = ast.iter_child_nodes(node)
    if isinstance(node, _FUNCTIONS):
        children = iter(getattr(node, "decorator_list", []))
    for child in children:
        yield from _run_at_once(child)


def _root(node: ast.expr) -> str:
    """Return the name that a.b[c].d() begins with."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


@dataclass(eq=False)
class Module:
    """One file, and what has been chosen from it so far."""

    name: str
    is_package: bool
    source: str
    needed: set[str] = field(default_factory=set)
    kept: set[Statement] = field(default_factory=set)
    added: list[Statement] = field(default_factory=list)  # these follow the file's own

    @cached_property
    def tree(self) -> ast.Module:
        return ast.parse(self.source)

    @cached_property
    def statements(self) -> list[Statement]:
        nodes: list[ast.stmt] = []
        for node in self.tree.body:
            nodes += node.body if _is_main_guard(node) else [node]  # type: ignore[attr-defined]
        return [Statement(node, self.text_of(node)) for node in nodes]

    def text_of(self, node: ast.stmt) -> str:
        """Return it as it was written, unless it has to lose an indentation."""
        if node.col_offset:
            return ast.unparse(node)
        decorators = [f"@{ast.unparse(each)}" for each in getattr(node, "decorator_list", [])]
        # ast.get_source_segment would split the whole file again for each statement.
        *lines, last = self._lines[node.lineno - 1 : node.end_lineno]
        return "\n".join([*decorators, b"".join([*lines, last[: node.end_col_offset]]).decode()])

    @cached_property
    def _lines(self) -> list[bytes]:
        return self.source.encode().splitlines(keepends=True)  # a node's columns count bytes

    def add(self, text: str) -> None:
        self.added.append(Statement(ast.parse(text).body[0], text))

    def imports_in(self, nodes: Iterator[ast.AST]) -> Iterator[Import]:
        for node in nodes:
            if isinstance(node, ast.Import):
                for alias in node.names:
                    yield Import(alias.asname or alias.name.partition(".")[0], alias.name)
            elif isinstance(node, ast.ImportFrom):
                parts = self.name.split(".")
                package = parts[: len(parts) + self.is_package - node.level] if node.level else []
                home = ".".join(filter(None, [*package, node.module]))
                for alias in node.names:
                    yield Import(alias.asname or alias.name, home, alias.name)

    @cached_property
    def imports(self) -> list[Import]:
        return list(self.imports_in(_run_at_once(self.tree)))

    @cached_property
    def changes(self) -> dict[Statement, set[str]]:
        """The names whose objects each statement changes in place."""
        generators = {
            name
            for statement in self.statements
            if isinstance(statement.node, ast.Assign) and _MAKES_A_GENERATOR.search(statement.text)
            for name in statement.binds
        }
        found = {}
        for statement in self.statements:
            found[statement] = self._changed_by([statement.node], ())
            used = {each.id for each in _run_at_once(statement.node) if isinstance(each, ast.Name)}
            found[statement] |= used & generators  # each draw moves a generator on
        return found

    def _changed_by(self, body: Sequence[ast.stmt], callers: tuple[str, ...]) -> set[str]:
        found = set()
        for node in (node for statement in body for node in _run_at_once(statement)):
            if isinstance(node, ast.Attribute | ast.Subscript):
                if not isinstance(node.ctx, ast.Load):
                    found.add(_root(node))
            elif isinstance(node, ast.Global):
                found.update(node.names)
            elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                for decorator in node.decorator_list:
                    found |= self._changed_by_call(decorator, [], callers)
            elif isinstance(node, ast.Call):
                found |= self._changed_by_call(node.func, node.args, callers)
        return found

    def _changed_by_call(
        self, called: ast.expr, arguments: Sequence[ast.expr], callers: tuple[str, ...]
    ) -> set[str]:
        name = called.attr if isinstance(called, ast.Attribute) else _root(called)
        for statement in self.statements:
            function = statement.node
            if isinstance(function, ast.FunctionDef) and function.name == _root(called):
                if function.name in callers:
                    return set()
                changed = self._changed_by(function.body, (*callers, function.name))
                pairs = zip(function.args.args, arguments, strict=False)
                passed = {_root(given) for parameter, given in pairs if parameter.arg in changed}
                return (changed & statement.reads) | passed
        if name in _CHANGES_ITS_ARGUMENT and arguments:
            return {_root(arguments[0])}
        return {_root(called)} if _CHANGES.fullmatch(name) and name != "set" else set()

    def chosen(self) -> list[Statement]:
        """Return the kept statements in their order, with each import cut down to what is used."""
        found = []
        for statement in (each for each in self.statements if each in self.kept):
            node = statement.node
            if isinstance(node, ast.Import | ast.ImportFrom):
                pairs = zip(node.names, self.imports_in(iter([node])), strict=True)
                names = [alias for alias, each in pairs if each.bound in {*self.needed, "*"}]
                node = copy(node)
                node.names = names
                found.append(Statement(node, ast.unparse(node)))
            else:
                found.append(statement)
        return found + self.added


def choose(modules: Mapping[str, Module]) -> None:
    """Keep what the ``added`` statements need, in all the modules, until nothing more is."""

    def size() -> int:
        return sum(len(module.kept) + len(module.needed) for module in modules.values())

    before = -1
    while size() > before:
        before = size()
        chosen = {module: module.chosen() for module in modules.values()}
        nodes = {m: [node for s in chosen[m] for node in ast.walk(s.node)] for m in chosen}
        imports = {module: list(module.imports_in(iter(nodes[module]))) for module in chosen}
        attributes = {n.attr for m in nodes for n in nodes[m] if isinstance(n, ast.Attribute)}
        in_use = {each.module.partition(".")[0] for m in imports for each in imports[m]}
        in_use |= {module.name.partition(".")[0] for module in chosen if chosen[module]}
        for module in modules.values():
            module.needed.update(*(statement.reads for statement in chosen[module]))
            for each in imports[module]:
                _pass_on(each, module, modules, attributes)
            _keep_more(module, in_use | _ALWAYS_IN_USE)


def _pass_on(
    imported: Import, importer: Module, modules: Mapping[str, Module], attributes: set[str]
) -> None:
    """Mark what an import takes from another of the user's modules as needed there."""
    if imported.member and imported.module in modules:
        wanted = importer.needed if imported.member == "*" else {imported.member}
        modules[imported.module].needed |= wanted
    whole = ".".join(filter(None, [imported.module, imported.member]))
    for name, module in modules.items():
        is_a_parent = not imported.member and whole.startswith(f"{name}.")
        if name == whole or is_a_parent:
            module.needed |= attributes


def _keep_more(module: Module, in_use: set[str]) -> None:
    libraries = {each.bound for each in module.imports if each.module.partition(".")[0] in in_use}
    for statement in module.statements:
        node = statement.node
        is_star = isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
        if (
            statement.binds & module.needed
            or module.changes[statement] & (module.needed | libraries)
            or (is_star and module.needed)
        ):
            module.kept.add(statement)
