"""The grammar of relations, sums and products. atoms.py has what they are made of."""

import ast
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from greedybounds.bounds.notation.atoms import Atoms
from greedybounds.bounds.notation.dots import without_dots
from greedybounds.bounds.notation.errors import Misread, ambiguous
from greedybounds.bounds.notation.sets import read_set
from greedybounds.bounds.notation.spellings import RELATIONS, spelled
from greedybounds.bounds.notation.syntax import (
    COMPARISONS,
    binary,
    call,
    is_dots,
    names_in,
    text_of,
)
from greedybounds.bounds.notation.tokens import Token
from greedybounds.bounds.notation.words import Vocabulary

_MOST_DEPTH = 150  # a deeper tree would exhaust Python's stack when it is printed or pickled
_TIMES = ("*", "·", "×", "/", "⊙", "•")
_PRODUCTS = {"⊙": "entrywise", "•": "inner", "·": "dot"}


class Chain(NamedTuple):
    sides: list[ast.expr]
    signs: list[Token]


class Factor(NamedTuple):
    sign: str  # the one before it, or "" if it only stands beside the last factor
    tree: ast.expr
    first: Token
    operand: ast.expr | None  # if it ends in a function with no brackets, that function's argument


def parse(tokens: Sequence[Token], vocabulary: Vocabulary) -> ast.expr:
    """Read a formula, a condition, or a list of them."""
    parser = Parser(vocabulary)
    return _shallow(parser.within(tokens, parser.items))


def parse_chain(tokens: Sequence[Token], vocabulary: Vocabulary) -> Chain:
    parser = Parser(vocabulary)
    chain = parser.within(tokens, parser.chain)
    return Chain(list(map(_shallow, chain.sides)), chain.signs)


def _shallow(tree: ast.expr) -> ast.expr:
    level: list[ast.AST] = [tree]
    for _ in range(_MOST_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise Misread("it is nested too deeply")
    return tree


class Parser(Atoms):
    def items(self) -> ast.expr:
        found, commas = [self.either()], []
        while self.comes(","):
            commas.append(self.at)
            self.take()
            if self.peek().kind != "end":
                found.append(self.either())
        self._require_no_thousands(commas)
        return ast.Tuple(found) if commas else found[0]

    def _require_no_thousands(self, commas: Sequence[int]) -> None:
        """In (n, 1,500), the spacing shows that the last comma is not like the first."""
        runs = [self.tokens[at - 1 : at + 2] for at in commas if self.tokens[at + 1 :]]
        if all(comma.end == after.at for _, comma, after in runs):
            return
        for before, comma, after in runs:
            are_digits = before.text.isdigit() and after.text.isdigit() and len(after.text) == 3
            if are_digits and comma.end == after.at:
                raise ambiguous(before.text + after.text, f"{before.text}, {after.text}", before.at)

    def either(self) -> ast.expr:
        parts = [self.both()]
        while self.skips("or"):
            parts.append(self.both())
        return ast.BoolOp(ast.Or(), parts) if parts[1:] else parts[0]

    def both(self) -> ast.expr:
        parts = [self.comparison()]
        while self.skips("and"):
            parts.append(self.comparison())
        return ast.BoolOp(ast.And(), parts) if parts[1:] else parts[0]

    def comparison(self) -> ast.expr:
        if self.skips("not"):
            return ast.UnaryOp(ast.Not(), self.comparison())
        (first, *others), signs = self.chain(is_a_condition=True)
        for sign in signs:
            if sign.text not in COMPARISONS:
                raise Misread(
                    f"{sign.text} can stand only between the sides of a statement", sign.at
                )
        return (
            ast.Compare(first, [COMPARISONS[s.text]() for s in signs], others) if signs else first
        )

    def chain(self, is_a_condition: bool = False) -> Chain:
        sides, signs = [self.extreme()[0]], list[Token]()
        while self.comes(*RELATIONS):
            signs.append(self.take())
            if signs[-1].text == "∈" and not self.is_an_order(self.peek().text):
                sides.append(read_set(self, self.sum))
                continue
            side, has_a_wedge = self.extreme()
            if has_a_wedge and is_a_condition and self.comes(*RELATIONS):
                joined = 'two conditions, joined by "and" or "or"'
                raise ambiguous("a min or a max", joined, signs[-1].end)
            sides.append(side)
        return Chain(sides, signs)

    def extreme(self) -> tuple[ast.expr, bool]:
        """Papers agree that a product binds tighter than a wedge, but not that a sum does."""
        parts, signs = [self.terms()], list[Token]()
        while self.comes("∨", "∧"):
            signs.append(self.take())
            parts.append(self.terms())
        if not signs:
            return _sum(parts[0]), False
        if len({sign.text for sign in signs}) > 1:
            raise ambiguous("(a ∨ b) ∧ c", "a ∨ (b ∧ c)", signs[0].at)
        name = "max" if signs[0].text == "∨" else "min"
        found = call(name, *map(_sum, parts))
        if any(part[1:] for part in parts):
            (*before, (sign, left)), ((_, right), *after) = parts[:2]
            other = text_of(_sum([*before, (sign, call(name, left, right)), *after]))
            other = f"a sum with a {name} in it" if parts[2:] else other
            raise ambiguous(text_of(found), other, signs[0].at)
        return found, True

    def sum(self) -> ast.expr:
        found = self.extreme()[0]
        return call("binom", found, self.sum()) if self.skips("choose") else found

    def group(self, tokens: Sequence[Token]) -> ast.expr:
        is_a_binomial = any(token.is_sign("choose") for token in tokens[:8])
        return self.within(tokens, self.sum if is_a_binomial else self.items)

    def terms(self) -> list[tuple[str, ast.expr]]:
        found = [("+", self.term())]
        while self.comes("+", "-"):
            found.append((self.take().text, self.term()))
        return found

    def term(self, indices: frozenset[str] | None = None, kind: str = "") -> ast.expr:
        """Read a product. Under a sum or the like, ``indices`` are those that it runs over."""
        factors = [self._factor("")]
        while self.comes(*_TIMES) or self.starts_a_factor():
            start = self.at
            factor = self._factor(self.take().text if self.comes(*_TIMES) else "")
            if kind and self._ends_the_body(factor, indices or frozenset(), kind):
                self.at = start
                break
            factors.append(factor)
        _require_one_reading(factors)
        return self._product(factors)

    def _factor(self, sign: str) -> Factor:
        first = self.peek()
        *earlier, last = [first, *self.tokens[max(self.at - 2, 0) : self.at]]
        is_an_argument = earlier[1:] and earlier[-1].is_sign("^", "_", "√", "root", "frac")
        if self.at and not sign and last.kind == first.kind == "number" and not is_an_argument:
            raise Misread(f"write * between {last.text} and {first.text}, or join them", first.at)
        self.bare_operand = None
        tree = self.signed()
        return Factor(sign, tree, first, self.bare_operand)

    def _ends_the_body(self, factor: Factor, indices: frozenset[str], kind: str) -> bool:
        """A second sum, or a second mean, that has nothing to do with the first is not under it."""
        match factor.tree:
            case ast.Call(ast.Name("E" | "Var" | "P")) if kind == "mean":
                return True
            case ast.Call(ast.Name(name), [_, limits, *_]) if name.endswith("_over"):
                own = indices_of(limits)
                return kind != "mean" and not (indices - own) & names_in(factor.tree)
        if kind == "prod" and indices and not indices & names_in(factor.tree):
            text = text_of(factor.tree)
            raise ambiguous(f"{text} in each factor", f"{text} once", factor.first.at)
        return False

    def body(self, limits: ast.expr, kind: str) -> ast.expr:
        return self.term(indices_of(limits), kind)

    def _product(self, factors: Sequence[Factor]) -> ast.expr:
        if len(factors) > 1 and any(is_dots(factor.tree) for factor in factors):
            if any(factor.sign == "/" for factor in factors):
                raise Misread(r"write a \frac around a product with dots", factors[0].first.at)
            trees = without_dots("prod", [factor.tree for factor in factors])
            return reduce(lambda left, right: binary(left, "*", right), trees)
        found = factors[0].tree
        for sign, tree, _, _ in factors[1:]:
            if sign in _PRODUCTS and (sign != "·" or self.vocabulary.is_closed):
                found = call(_PRODUCTS[sign], found, tree)
            else:
                found = binary(found, "/" if sign == "/" else "*", tree)
        return found


def indices_of(limits: ast.expr) -> frozenset[str]:
    """Return the names that may be indices: all but those that stand only as a limit."""
    match limits:
        case ast.Tuple([ast.Compare(_, [ast.Eq()]) as first, *_]):
            return indices_of(first)
        case ast.Tuple(parts):
            return frozenset().union(*map(indices_of, parts))
        case ast.Compare(left, [ast.Eq() | ast.In()]):
            return names_in(left)
    return names_in(limits)


def _sum(terms: Sequence[tuple[str, ast.expr]]) -> ast.expr:
    if len(terms) > 1 and any(is_dots(tree) for _, tree in terms):
        at = next(at for at, (_, tree) in enumerate(terms) if is_dots(tree))
        near = terms[max(at - 2, 0) : at + 2]
        if any(sign == "-" for sign, _ in near):
            raise Misread(r"dots beside a minus sign are not read; write a \sum with limits")
        merged = [("+", tree) for tree in without_dots("sum", [tree for _, tree in near])]
        return _sum([*terms[: max(at - 2, 0)], *merged, *terms[at + 2 :]])
    return reduce(lambda total, term: binary(total, *term), terms[1:], terms[0][1])


def _plain_product(factors: Sequence[Factor]) -> ast.expr:
    found = factors[0].tree
    for factor in factors[1:]:
        found = binary(found, "/" if factor.sign == "/" else "*", factor.tree)
    return found


def _require_one_reading(factors: Sequence[Factor]) -> None:
    """Refuse a/bc, 2½, and a log with no brackets that may take in more than one factor."""
    for at, factor in enumerate(factors[:-1]):
        following, end = factors[at + 1], at + 2
        while end < len(factors) and not factors[end].sign:
            end += 1
        wider = None
        if factor.sign == "/" and not following.sign:
            wider = f"({text_of(_plain_product(factors[at:end]))})"
        elif factor.operand is not None and _may_take_in(factor.operand, following, factors[:at]):
            inner = text_of(
                _plain_product([factor._replace(tree=factor.operand), *factors[at + 1 : end]])
            )
            before, _, after = text_of(factor.tree).rpartition(text_of(factor.operand))
            wider = before + inner + after
        elif _is_a_mixed_number(factor, following):
            wider, end = f"({text_of(factor.tree)} + {text_of(following.tree)})", at + 2
        if wider:
            other = [*factors[:at], factor._replace(tree=ast.Name(wider)), *factors[end:]]
            readings = (text_of(_plain_product(each)) for each in (factors, other))
            raise ambiguous(next(readings), next(readings), factor.first.at)


def _may_take_in(operand: ast.expr, following: Factor, earlier: Sequence[Factor]) -> bool:
    """log T log d is two logs, and log p / n is a rate. But log 1/δ and s log p/s are not."""
    if following.sign == "/":
        divisor = text_of(following.tree)
        is_repeated = divisor in (text_of(factor.tree) for factor in earlier)
        return isinstance(operand, ast.Constant) or is_repeated or spelled(divisor) == "delta"
    tree = following.tree
    inner = tree.left if isinstance(tree, ast.BinOp) else tree
    is_a_function = following.first.kind == "name" and not isinstance(
        inner, ast.Name | ast.Subscript | ast.Constant
    )
    return (
        not following.sign and not is_a_function and not following.first.is_sign("∑", "∏", "𝔼", "ℙ")
    )


def _is_a_mixed_number(factor: Factor, following: Factor) -> bool:
    match factor.tree, following.tree:
        case ast.Constant(int()), ast.BinOp(ast.Constant(int()), ast.Div(), ast.Constant(int())):
            return not following.sign and following.first.is_sign("frac")
    return False
