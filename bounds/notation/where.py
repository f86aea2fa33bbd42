"""Reading `where`. First every name is declared, so that the order of the clauses is free."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product

from greedybounds.bounds.notation.clauses import Clause, Head, Item, family_of, head_of, phrases_in
from greedybounds.bounds.notation.conditions import Conditions
from greedybounds.bounds.notation.cursor import Cursor, flat
from greedybounds.bounds.notation.errors import Misread, placed, reading
from greedybounds.bounds.notation.laws import LAWS, Law
from greedybounds.bounds.notation.parser import Parser, parse
from greedybounds.bounds.notation.printing import plain
from greedybounds.bounds.notation.scope import Definition, Random, Scope, Variable
from greedybounds.bounds.notation.sets import EXAMPLES, read_set
from greedybounds.bounds.notation.shapes import Shaper
from greedybounds.bounds.notation.spellings import MATRIX_SIGNS
from greedybounds.bounds.notation.syntax import names_in
from greedybounds.bounds.notation.tokens import split
from greedybounds.bounds.notation.tree import INFINITY, ONE, Node, number
from greedybounds.bounds.notation.words import Kind, Vocabulary

MOST_ATOMS = 4  # of the distributions that stand for Any


def read_where(clauses: Sequence[Clause], given: Mapping[str, Variable] | None = None) -> Scope:
    """``given`` holds the variables that are declared elsewhere."""
    reader = _Reader(clauses)
    for variable in (given or {}).values():
        reader.declare(variable)
    for stage in (
        reader.name_definitions,
        reader.declare_members,
        reader.name_random_variables,
        reader.declare_compared_letters,
        reader.declare_compared_words,
        reader.name_sequences,
        reader.read_bodies,
        reader.give_laws,
        reader.restrict,
    ):
        for clause in clauses:
            with reading(clause.text, "where"), placed(clause.sides[0][0][0].at):
                stage(clause)
    return reader.scope


def _twins(clauses: Sequence[Clause]) -> set[str]:
    """Return the letters that are declared both in bold and plain."""
    items = (item for clause in clauses for side in clause.sides for item in side)
    heads = [head for item in items if (head := head_of(item, Vocabulary())) and not head.label]
    bold = {head.stem for head in heads if head.token.style == "bold"}
    return bold & {head.stem for head in heads if head.token.style != "bold"}


class _Reader:
    def __init__(self, clauses: Sequence[Clause]) -> None:
        self.scope = Scope()
        self.words, self.shaper = self.scope.words, Shaper(self.scope)
        self.words.twins, self.words.phrases = _twins(clauses), phrases_in(clauses)
        self.conditions = Conditions(self.shaper)
        self.defined: dict[int, Head] = {}  # by the identity of the clause

    def _split(self, item: Item, clause: Clause) -> Item:
        return self.words.split(item, is_tex="\\" in clause.text)

    def _tree(self, item: Item, clause: Clause) -> ast.expr:
        return parse(self._split(item, clause), self.words)

    def _name(self, name: str, kind: Kind) -> None:
        if name in self.words.kinds:
            raise Misread(f"{name} is declared twice, in ways that do not agree")
        self.words.kinds[name] = kind

    def declare(self, variable: Variable) -> Variable:
        self._name(
            variable.name, "array" if variable.shape else "whole" if variable.is_whole else "number"
        )
        return self.scope.variables.setdefault(variable.name, variable)

    def _size(self, tree: ast.expr) -> Node:
        """A size is a whole number from 1, whatever else is said about it."""
        for name in sorted(names_in(tree)):
            if name not in self.words.kinds:
                self.declare(Variable(name))
            if name not in self.scope.variables:
                raise Misread(f"a size must be a variable, but {name} is defined")
            self.scope.variables[name].is_whole, self.words.kinds[name] = True, "whole"
        size = self.shaper.typed(tree, {})
        if size.shape or not size.is_whole:
            raise Misread(f"the size {plain(size)} must be a whole number")
        self.conditions.add(ONE, "<=", size)
        return size

    def _heads(
        self, items: Sequence[Item], clause: Clause
    ) -> Iterator[tuple[Item, str, tuple[Node, ...]]]:
        """Yield each item, the name that it may declare or else "", and the length of its list."""
        if last := family_of(items, self.words):
            yield [], last.stem + last.primes, (self._size(self._tree(last.script, clause)),)
            return
        for item in items:
            head = head_of(item, self.words)
            is_an_entry = head and head.label and self.words.kind(head.stem) == "array"
            is_new = (
                head
                and head.parameters is None
                and (
                    not is_an_entry
                    or self.words.declared(head.name)
                    or (clause.kind != "relation" and not head.label.isalpha())
                )
            )
            yield item, head.name if head and is_new else "", ()

    def name_definitions(self, clause: Clause) -> None:
        if clause.kind == "definition":
            head = head_of(clause.sides[0][0], self.words)
            if head is None or clause.sides[0][1:] or clause.sides[1][1:]:
                raise Misread("a definition is like a := 2, h(u) := u^2 or x_{t+1} := x_t / 2")
            self.defined[id(clause)] = head
            if not _index_of(head):  # whether that makes it a sequence depends on the variables
                self._name(head.name, "function" if head.parameters else "formula")

    def declare_members(self, clause: Clause) -> None:
        if clause.kind != "member":
            return
        members = self._set(clause)
        base, _, *sizes = members.args
        kind = base.value if isinstance(base, ast.Constant) else ""
        is_a_sphere = self.conditions.is_a_sphere(members)
        if is_a_sphere or (
            kind == "Delta" and sizes and re.fullmatch(r"\w+ - 1", ast.unparse(sizes[0]))
        ):
            sizes = [getattr(sizes[0], "left")]  # noqa: B009
        if (kind in ("S", "Delta") and len(sizes) != 1) or len(sizes) > 2:
            raise Misread(f"this set is not known; write one like {EXAMPLES}")
        is_symmetric = kind == "S" and not is_a_sphere
        for _, name, length in self._heads(clause.sides[0], clause):
            shape = (*length, *map(self._size, sizes * 2 if is_symmetric else sizes))
            if len(shape) > 2 and not length:
                raise Misread("an array may have two sizes at most")
            if name and name not in self.scope.variables:
                self.declare(Variable(name, shape, self.conditions.holds_whole_numbers(members)))
            if not name:
                continue
            variable = self.scope.variables[name]
            if variable.shape != shape:
                raise Misread(f"{name} is declared twice, with different shapes")
            variable.is_simplex |= kind == "Delta"
            variable.is_symmetric |= is_symmetric
            if self.conditions.holds_whole_numbers(members):
                variable.is_whole = True
                self.words.kinds[name] = "array" if shape else "whole"

    def _set(self, clause: Clause) -> ast.Call:
        parser = Parser(self.words)
        [item, *others] = clause.sides[1]
        if others:
            raise Misread("a comma cannot stand there", others[0][0].at)
        found = parser.within(self._split(item, clause), lambda: read_set(parser, parser.sum))
        assert isinstance(found, ast.Call)
        return found

    def _law(self, clause: Clause) -> tuple[str, list[Item]]:
        """Return a law's name, and its parameters."""
        first, *rest = clause.sides[1][0]
        cursor, word = Cursor(rest), first.text
        parameters: list[Item] = []
        if word.startswith(("chi", "χ")):
            word = "chi2"
            while cursor.comes("^", "_"):
                script = [cursor.take(), *cursor.script()]
                parameters += [script[1:]] if script[0].text == "_" else []
        if cursor.comes("(", "[", "{"):
            inside = cursor.inside()
            is_an_interval = inside[:1] and inside[0].is_sign("[") and inside[-1].is_sign("]")
            parameters += split(inside[1:-1] if is_an_interval else inside, ",")[0]
        count = 2 if word == "Any" else LAWS[word][1] if word in LAWS else None
        if count is None or cursor.peek().kind != "end":
            known = ", ".join(dict.fromkeys(["Any", *(law[0] for law in LAWS.values())]))
            raise Misread(
                f"the law {flat(clause.sides[1][0])} is not known; there are {known}", first.at
            )
        if len(parameters) != count:
            raise Misread(f"the law {word} takes {count} parameters", first.at)
        return LAWS[word][0] if word in LAWS else word, parameters

    def _copies(self, clause: Clause) -> Node | None:
        r"""N(0, I_d) and N(0, \sigma^2 I_d) stand for d independent copies."""
        word, parameters = self._law(clause)
        if word == "Normal":
            for node in ast.walk(self._tree(parameters[1], clause)):
                match node:
                    case ast.Call(ast.Name("identity"), [size]):
                        return self._size(size)
        return None

    def name_random_variables(self, clause: Clause) -> None:
        if clause.kind != "law":
            return
        word, parameters = self._law(clause)
        if word in ("Binomial", "chi2"):
            self._size(self._tree(parameters[0], clause))
        copies = self._copies(clause)
        for _, name, length in self._heads(clause.sides[0], clause):
            if not name or (length and copies):
                raise Misread(r"a law belongs to names, as in X, Y \sim or X_1, \dots, X_n \sim")
            self._name(name, "array" if length or copies else "number")
            self.scope.randoms[name] = Random(Law(), length[0] if length else copies)

    def declare_compared_letters(self, clause: Clause) -> None:
        self._declare_compared(clause, takes_words=False)

    def declare_compared_words(self, clause: Clause) -> None:
        self._declare_compared(clause, takes_words=True)

    def _declare_compared(self, clause: Clause, takes_words: bool) -> None:
        """A name that stands alone beside < or > is a real number, and beside ⪯ a matrix."""
        if clause.kind != "relation" or clause.quantifier:
            return
        is_of_matrices = any(sign.text in MATRIX_SIGNS for sign in clause.signs)
        taken = {head.name for head in self.defined.values()}
        for side in clause.sides if clause.signs else []:
            joined = map(self.words.joined, side)
            bare = [
                item[1:-1] if item[0].is_sign("|", "(|") and item[2:] else item for item in joined
            ]
            for item, name, length in self._heads(bare, clause):
                is_a_run = bool(
                    item and not item[0].style and len(item[0].text.partition("_")[0]) > 1
                )
                is_a_run = is_a_run or bool(
                    item and not item[0].style and re.search(r"_.\w", item[0].text)
                )
                if not name or name in taken or name in ("I", "pi", "e") or is_a_run != takes_words:
                    continue
                if (
                    name not in self.words.kinds
                    and not self._is_a_product(item, clause)
                    and not name.startswith("I_")
                ):
                    size = (self._only_size(name),) * 2 if is_of_matrices else ()
                    self.declare(Variable(name, (*length, *size)))
                if is_of_matrices and name in self.scope.variables:
                    self.scope.variables[name].is_symmetric = (
                        len(self.scope.variables[name].shape) > 1
                    )

    def _is_a_product(self, item: Item, clause: Clause) -> bool:
        pieces = self._split(item[:1], clause)
        letters = [
            each
            for at, each in enumerate(pieces)
            if each.kind == "name" and not (at and pieces[at - 1].is_sign("_"))
        ]
        stems = {name.partition("_")[0] for name in self.words.kinds}
        return len(letters) > 1 and all(each.text in stems for each in letters)

    def _only_size(self, name: str) -> Node:
        sizes = {each.shape[-1] for each in self.scope.variables.values() if each.shape}
        if len(sizes) > 1:
            raise Misread(rf"nothing shows the size of {name}; add {name} \in \mathbb{{S}}^n")
        return (
            sizes.pop()
            if sizes
            else self._size(ast.Name("size" if "n" in self.words.kinds else "n"))
        )

    def name_sequences(self, clause: Clause) -> None:
        """x_{t+1} := ... is a sequence, unless t is only a part of declared names such as x_t."""
        if id(clause) not in self.defined or not (
            found := _index_of(head := self.defined[id(clause)])
        ):
            return
        own = f"{head.stem}_{found[0]}{head.primes}"
        mentions = [
            each for each in self._split(clause.sides[1][0], clause) if each.text == found[0]
        ]
        flat_names = [name for name in self.scope.variables if name.endswith(f"_{found[0]}")]
        has_a_start = any(re.fullmatch(rf"{head.stem}_\d+", name) for name in self.words.kinds)
        is_a_sequence = (
            has_a_start or (mentions and not flat_names)
        ) and own not in self.scope.variables
        self._name(
            head.stem + head.primes if is_a_sequence else head.name,
            "array" if is_a_sequence else "formula",
        )

    def read_bodies(self, clause: Clause) -> None:
        if clause.kind == "definition":
            self._read_body(clause, self.defined[id(clause)])

    def _read_body(self, clause: Clause, head: Head) -> None:
        index = _index_of(head) if head.name not in self.words.kinds else None
        heads = [head_of(each, self.words) for each in head.parameters or []]
        if not all(each and each.parameters is None for each in heads):
            raise Misread("the parameters of a function must be names")
        parameters = (index[0],) if index else tuple(each.name for each in heads if each)
        kinds = self.words.kinds
        self.words.kinds = kinds | dict.fromkeys(parameters, "whole" if index else "formula")
        try:
            body = self._tree(clause.sides[1][0], clause)
        finally:
            self.words.kinds = kinds
        if index:
            self.scope.sequences[head.stem + head.primes] = Definition(
                parameters, body, clause.text, index[1]
            )
        else:
            self.scope.definitions[head.name] = Definition(parameters, body, clause.text)

    def give_laws(self, clause: Clause) -> None:
        if clause.kind != "law":
            return
        word, items = self._law(clause)
        trees = [self._tree(each, clause) for each in items]
        if self._copies(clause):
            trees[1] = _WithoutIdentity().visit(trees[1])
        parameters = [self.shaper.typed(tree, {}) for tree in trees]
        if any(each.shape or not each.names.isdisjoint(self.scope.randoms) for each in parameters):
            raise Misread(
                r"a law's parameters must be fixed numbers; for a vector, write \mathcal{N}(0, I_d)"
            )
        for _, name, _ in self._heads(clause.sides[0], clause):
            law = self._any(name, *parameters) if word == "Any" else LAWS[word][2](*parameters)
            random = self.scope.randoms[name] = Random(law, self.scope.randoms[name].count)
            copies = (
                f" in each of {plain(random.count)} independent entries" if random.count else ""
            )
            roles = {"Normal": "mean {}, variance {}", "Exponential": "rate {}"}
            given = roles.get(word, ", ".join(["{}"] * len(items))).format(*map(plain, parameters))
            self.scope.remark(f"{name} is {word}({given}){copies}".replace("()", ""))
            for requirement in law.requires:
                self.conditions.add(*requirement)

    def _any(self, name: str, low: Node, high: Node) -> Law:
        count = self.declare(Variable(f"{name}_atoms", is_whole=True)).node
        values = self.declare(Variable(f"{name}_values", (count,))).node
        chances = self.declare(Variable(f"{name}_chances", (count,), is_simplex=True)).node
        ends = [(ONE, count), (count, number(MOST_ATOMS)), (low, values), (values, high)]
        for left, right in ends:
            if left != -INFINITY and right != INFINITY:
                self.conditions.add(left, "<=", right)
        return Law(atoms=(values, chances))

    def restrict(self, clause: Clause) -> None:
        limits = self._tree(clause.quantifier, clause) if clause.quantifier else None
        if clause.kind == "member":
            members = self._set(clause)
            for item, name, _ in self._heads(clause.sides[0], clause):
                tree = ast.Name(name) if name else self._tree(item, clause)
                self.conditions.add_member(tree, members, limits)
        elif not clause.signs:
            self.conditions.add_event(self._tree(clause.sides[0][0], clause))
        elif clause.kind == "relation":
            sides = [self._side(side, clause) for side in clause.sides]
            for (lefts, rights), sign in zip(pairwise(sides), clause.signs, strict=True):
                for left, right in product(lefts, rights):
                    self.conditions.add_relation(left, sign.text, right, limits)

    def _side(self, items: Sequence[Item], clause: Clause) -> list[ast.expr]:
        if last := family_of(items, self.words):
            return [ast.Name(last.stem + last.primes)]
        return [self._tree(item, clause) for item in items]


class _WithoutIdentity(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        return ast.Constant(1) if ast.unparse(node.func) == "identity" else self.generic_visit(node)


def _index_of(head: Head) -> tuple[str, int] | None:
    """Return the index in a subscript such as t or t+1, and what is added to it."""
    found = re.fullmatch(r"([A-Za-z]|tau|ell)(\+[0-9])?", head.label)
    return (found[1], int(found[2] or 0)) if found and head.parameters is None else None
