"""A statement and its hypotheses, read into links that each compare two numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from greedybounds.bounds.notation import algebra
from greedybounds.bounds.notation.clauses import clauses_of
from greedybounds.bounds.notation.conditions import REVERSED, require_settled
from greedybounds.bounds.notation.constants import signed_terms, without_constants
from greedybounds.bounds.notation.errors import Misread, placed, reading
from greedybounds.bounds.notation.parser import parse_chain
from greedybounds.bounds.notation.printing import TEX_SIGNS, plain, tex
from greedybounds.bounds.notation.scope import Condition, Scope, Variable
from greedybounds.bounds.notation.shapes import Shaper
from greedybounds.bounds.notation.spellings import MATRIX_SIGNS
from greedybounds.bounds.notation.syntax import call
from greedybounds.bounds.notation.tree import (
    APPROXIMATE,
    ONE,
    REDUCTIONS,
    ZERO,
    Node,
    function,
    walk,
)
from greedybounds.bounds.notation.where import read_where

_MOST_LINKS = 50
_IMPLIED_ORDERS = {"≲": ("<=", "O"), "≳": (">=", "Omega"), "≍": ("=", "Theta")}
_FORM = r"a statement is a relation or a chain of them, with \le, <, =, \preceq or their reverses"


@dataclass(frozen=True)
class Link:
    """It claims that ``small`` is at most ``big``, or with a constant, at most C times that."""

    small: Node
    sign: str  # <=, < or =
    big: Node
    scale: Node  # the size of the numbers that the two were added up from
    quantity: str  # in words, the side that was written first
    is_reversed: bool  # the bigger side was written first
    reading: str
    formula: str  # in TeX
    written: tuple[str, str, str]  # the text of each side, and the sign between them
    has_constant: bool = False
    up_to_logs: bool = False

    @cached_property
    def is_approximate(self) -> bool:
        return any(node.op in APPROXIMATE for node in walk(self.small - self.big))


class Chain(NamedTuple):
    links: list[Link]
    reading: str
    formula: str


@dataclass(frozen=True)
class Problem:
    scope: Scope
    statement: Chain
    steps: list[Link]  # of a proof
    constants: list[str]  # the unknown ones

    @property
    def conditions(self) -> list[Condition]:
        return self.scope.conditions

    def variables_of(self, link: Link) -> dict[str, Variable]:
        """Return those that the link or a hypothesis uses."""
        used = (link.small.names | link.big.names).union(*(each.names for each in self.conditions))
        return {key: each for key, each in self.scope.variables.items() if key in used}

    def sizes_of(self, link: Link) -> list[str]:
        """Return the whole numbers that set a shape, a limit or an index."""
        roots = [
            link.small,
            link.big,
            *(side for each in self.conditions for side in (each.left, each.right)),
        ]
        found = {key for root in roots for part in _counting_parts(root) for key in part.names}
        return [key for key in self.variables_of(link) if key in found]

    def __str__(self) -> str:
        parts = [*map(str, self.scope.variables.values()), *self.scope.remarks]
        parts += [f"{each} is an unknown constant" for each in self.constants]
        return "; ".join([*parts, *(each.text for each in self.conditions)])


def read_problem(
    statement: str, where: str | Sequence[str], steps: Sequence[str] = (), is_shared: bool = False
) -> Problem:
    """A ``where`` that is shared, as a draft's is, may also hold other formulas' hypotheses."""
    scope = read_where(clauses_of(where))
    shaper = Shaper(scope)
    chain, *others = (_read_chain(text, shaper) for text in (statement, *steps))
    constants = sorted(each for each in shaper.unknown if each[0] in "Cc")
    found = Problem(scope, chain, [link for each in others for link in each.links], constants)
    if len(chain.links) + len(found.steps) > _MOST_LINKS:
        raise ValueError(f"a statement and its steps may have {_MOST_LINKS} links at most")
    if is_shared:
        _drop_unrelated(scope, [*chain.links, *found.steps])
    for link in (*chain.links, *found.steps):
        for key in found.sizes_of(link):
            if not scope.variables[key].is_whole or scope.variables[key].shape:
                raise ValueError(rf"{key} sets a limit or an index, so declare it \in \mathbb{{N}}")
    return found


def _drop_unrelated(scope: Scope, links: Sequence[Link]) -> None:
    """Keep the hypotheses that bear on these links' names."""
    names: set[str] = set()
    reached = {name for link in links for name in link.small.names | link.big.names}
    while reached != names:
        names = reached
        reached = names.union(*(each.names for each in scope.conditions if each.names & names))
    scope.conditions = [each for each in scope.conditions if each.names <= names]
    scope.variables = {key: each for key, each in scope.variables.items() if key in names}


def _counting_parts(root: Node) -> Iterator[Node]:
    for node in walk(root):
        yield from node.shape
        if node.op in (*REDUCTIONS, "entry", "series"):
            yield from node.args[1:3]
        elif node.op == "term":
            yield node.args[0]
        elif node.op == "atoms":
            yield from node.args[3:]
        elif node.op == "array" and node.value in ("matrix_power", "tensor_power"):
            yield node.args[1]


def _read_chain(text: str, shaper: Shaper) -> Chain:
    with reading(text, "statement"):
        tokens = shaper.scope.words.tokens(text)
        trees, signs = parse_chain(tokens, shaper.scope.words)
        if not signs:
            raise Misread(_FORM)
        edges = [0, *(end for sign in signs for end in (sign.at, sign.end)), len(text)]
        texts = [_tidy(text[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]
        sides = [shaper.typed(tree, {}) for tree in trees]
        links: list[Link] = []
        for at, token in enumerate(signs):
            sign, (left, right) = "=" if token.text == "∈" else token.text, sides[at : at + 2]
            if sign in _IMPLIED_ORDERS:
                sign, order = _IMPLIED_ORDERS[sign]
                if right.names.isdisjoint(shaper.unknown):
                    right = shaper.typed(call(order, trees[at + 1]), {})
            written = texts[at], text[token.at : token.end], texts[at + 1]
            with placed(token.at):
                links += _links(left, sign, right, written, shaper)
        ways = {link.is_reversed for link in links if link.sign != "=" and not link.has_constant}
        if len(ways) > 1:
            raise Misread("a chain must go one way; check the two relations apart", signs[-1].at)
    plain_parts, tex_parts = [plain(sides[0])], [tex(sides[0])]
    for (_, side), token in zip(pairwise(sides), signs, strict=True):
        plain_parts += [token.text, plain(side)]
        tex_parts += [TEX_SIGNS.get(token.text, token.text.replace("∈", r"\in")), tex(side)]
    return Chain(links, " ".join(plain_parts), " ".join(tex_parts))


def _tidy(side: str) -> str:
    """Leave out the layout around one side of a display."""
    side = re.sub(
        r"\\(?:begin|end|label|tag)\{[^{}]*\}|\\\\|\\[][()]|[&$]|\\qquad\s*\(\d+\)", " ", side
    )
    return re.sub(r"(?<![\\.])[.,;]$", "", " ".join(side.split()))


def _links(
    left: Node, sign: str, right: Node, written: tuple[str, str, str], shaper: Shaper
) -> list[Link]:
    if sign not in (*REVERSED, *REVERSED.values(), "="):
        raise Misread(_FORM)
    if sign in MATRIX_SIGNS or (left.shape and right.shape) or sign == "=":
        left, right = algebra.alike(left, right)
    if sign not in (*MATRIX_SIGNS, "=") and max(left.rank, right.rank) > 1:
        raise Misread(r"between matrices, write \preceq for their order, or compare their entries")
    for side in (left, right):
        require_settled(side, shaper)
    is_reversed = sign in REVERSED
    small, big = (right, left) if is_reversed else (left, right)
    link = Link(
        small=small,
        sign=REVERSED.get(sign, sign).replace("⪯", "<=").replace("≺", "<"),
        big=big,
        scale=_scale(small, big),
        quantity="the left side",
        is_reversed=is_reversed,
        reading=f"{plain(left)} {sign} {plain(right)}",
        formula=f"{tex(left)} {TEX_SIGNS.get(sign, sign)} {tex(right)}",
        written=written,
    )
    if unknown := (small.names | big.names) & shaper.unknown:
        if left.shape or right.shape:
            raise Misread("an unknown constant can stand only in a relation between numbers")
        hides_logs = any(each.endswith("_tilde") for each in unknown)
        return [
            replace(
                link,
                small=top,
                sign="<=",
                big=bottom,
                scale=function("abs", bottom),
                has_constant=True,
                up_to_logs=hides_logs,
                is_reversed=is_lower,
                quantity="the part with no constant",
            )
            for top, bottom, is_lower in without_constants(small, link.sign, big, unknown)
        ]
    if not (left.shape or right.shape):
        return [link]
    if sign in MATRIX_SIGNS:
        gap, words = algebra.eigenvalue(algebra.symmetric_part(small - big), ONE), "eigenvalue"
    else:
        difference = function("abs", small - big) if sign == "=" else small - big
        gap, words = algebra.largest(difference), "size of an entry" if sign == "=" else "entry"
    quantity = f"the largest {words} of {'right - left' if is_reversed else 'left - right'}"
    return [replace(link, small=gap, big=ZERO, quantity=quantity, is_reversed=False)]


def _scale(small: Node, big: Node) -> Node:
    """One term against 0 has no scale of its own, so 1 is added."""
    terms = [term for _, term in signed_terms(small - big) if term.meaning != ZERO]
    found = ONE if len(terms) < 2 else ZERO
    for term in terms:
        found += algebra.largest(function("abs", term))
    return found
