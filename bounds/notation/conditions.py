"""The hypotheses, as relations between typed trees. Plain ones also become a variable's ends."""

import ast
import re
from collections.abc import Sequence

from greedybounds.bounds.notation import algebra
from greedybounds.bounds.notation.errors import Misread
from greedybounds.bounds.notation.floats import constant_value
from greedybounds.bounds.notation.printing import plain
from greedybounds.bounds.notation.ranges import free_indices
from greedybounds.bounds.notation.scope import Condition, End, Variable
from greedybounds.bounds.notation.shapes import Shaper
from greedybounds.bounds.notation.spellings import MATRIX_SIGNS
from greedybounds.bounds.notation.syntax import call
from greedybounds.bounds.notation.tree import (
    ANY_SIZE,
    INFINITY,
    ONE,
    ZERO,
    Node,
    function,
    reduction,
)

REVERSED = {">=": "<=", ">": "<", "⪰": "⪯", "≻": "≺"}


def variable_in(node: Node) -> str | None:
    """Return the name of the array or number that it is, perhaps entry by entry."""
    node, indices = node.meaning, []
    while node.op == "stack" and node.args[1] == ONE and not node.args[3:]:
        indices.append((node.binds, node.args[2]))
        node = node.args[0].meaning
    while node.op == "entry" and indices[-1:] == [(node.args[1].value, node.args[0].shape[0])]:
        node, indices = node.args[0].meaning, indices[:-1]
    return node.value if node.op == "name" and not indices else None


def require_settled(node: Node, shaper: Shaper) -> None:
    if ANY_SIZE.value in node.names:
        raise Misread("nothing shows the size of I or of the ones; write it, as in I_d")
    if random := node.names & shaper.scope.randoms.keys():
        raise Misread(rf"{min(random)} is random, so it must stand under \mathbb{{E}}, \Pr or Var")


class Conditions:
    def __init__(self, shaper: Shaper) -> None:
        self.shaper, self.scope = shaper, shaper.scope

    @staticmethod
    def is_a_sphere(members: ast.Call) -> bool:
        return bool(re.fullmatch(r"set\('S', '', \w+ - 1\)", ast.unparse(members)))

    @staticmethod
    def holds_whole_numbers(members: ast.Call) -> bool:
        base = ast.unparse(members.args[0])
        return bool(re.fullmatch(r"'[NZ]'|range\(.*|choices\([-0-9, ]*\)", base))

    def add_member(self, tree: ast.expr, members: ast.Call, limits: ast.expr | None) -> None:
        base, mark = members.args[0], ast.literal_eval(members.args[1])
        zero, one = ast.Constant(0), ast.Constant(1)
        relations: list[tuple[ast.expr, str, ast.expr]] = []
        match base:
            case _ if self.is_a_sphere(members):
                is_a_list = self.shaper.typed(tree, {}).rank == 2 and isinstance(tree, ast.Name)
                row = ast.Subscript(tree, ast.Name("row")) if is_a_list else tree
                relations = [(call("norm", row), "=", one)]
            case ast.Constant("S") if mark:
                relations = [(zero, "≺" if mark == "++" else "⪯", tree)]
            case ast.Constant("N"):
                relations = [(zero if mark in ("0", ">=0") else one, "<=", tree)]
            case ast.Constant("R" | "Z") if mark:
                relations = [(zero, {"*": "!=", ">=0": "<=", "0": "<="}.get(mark, "<"), tree)]
            case ast.Call(ast.Name("range"), [low, high]):
                relations = [(low, "<=", tree), (tree, "<=", high)]
            case ast.Call(ast.Name("interval"), [low, high, ast.Constant(str(ends))]):
                first, second = ("<=" if each in ends else "<" for each in "[]")
                relations = [(low, first, tree), (tree, second, high)]
            case ast.Call(ast.Name("choices"), choices):
                self._add_choices(self.shaper.typed(tree, {}), choices)
        is_declared = isinstance(tree, ast.Name) and tree.id in self.scope.variables
        if not is_declared and (
            self.holds_whole_numbers(members) or ast.unparse(base) == "'Delta'"
        ):
            raise Misread("only a variable can be declared to lie in this set")
        for relation in relations:
            self.add_relation(*relation, limits)

    def _add_choices(self, node: Node, trees: Sequence[ast.expr]) -> None:
        choices = [self.shaper.typed(tree, {}) for tree in trees]
        if node.op != "name" or any(each.names or each.shape for each in choices):
            raise Misread(r"a set in braces must be a variable's values, as in x \in \{0, 1\}")
        variable = self.scope.variables[node.value]
        values = sorted(map(constant_value, choices))
        variable.choices = tuple(each for each in values if each in (variable.choices or values))
        variable.low, variable.high = End(values[0], False), End(values[-1], False)
        gap = node - choices[0]
        for choice in choices[1:]:
            gap *= node - choice
        text = f"{variable.name} in {{{', '.join(map(plain, choices))}}}"
        self.scope.conditions.append(
            Condition(gap, "=", ZERO, text, is_built_in=bool(variable.choices))
        )

    def add_event(self, tree: ast.expr) -> None:
        event = self.shaper.event(tree, {})
        self.add(ONE, "<=", event, plain(event))

    def add_relation(
        self, left: ast.expr, sign: str, right: ast.expr, limits: ast.expr | None
    ) -> None:
        """An index that nothing declares stands for each of its values."""
        if sign not in (*REVERSED, *REVERSED.values(), "=", "!="):
            raise Misread(f"{sign} cannot stand in this clause")
        shaper = self.shaper
        if limits is None and not free_indices(ast.Tuple([left, right]), shaper.is_taken({})):
            self.add(shaper.typed(left, {}), sign, shaper.typed(right, {}))
            return
        sides, spans = shaper.ranged(
            limits or ast.Tuple([]), None, [left, right], {}, may_shift=True
        )
        ranges = (
            f"{plain(each.runner)} from {plain(each.low)} to {plain(each.high)}" for each in spans
        )
        text = f"{plain(sides[0])} {sign} {plain(sides[1])} for each {' and '.join(ranges)}"
        if sign in MATRIX_SIGNS or any(each.high == INFINITY for each in spans):
            raise Misread("a condition for every index must compare numbers, over a finite range")
        if any(
            each.filters or each.low.names or each.high.names & {s.runner.value for s in spans}
            for each in spans
        ):
            sides = self._at_their_worst(sides, sign, spans)
        else:
            for index, low, high, _ in reversed(spans):
                sides = [
                    reduction("stack", index, s, low, high) if index.value in s.names else s
                    for s in sides
                ]
        self.add(sides[0], sign, sides[1], text)

    @staticmethod
    def _at_their_worst(
        sides: list[Node], sign: str, spans: Sequence[tuple[Node, Node, Node, list[Node]]]
    ) -> list[Node]:
        gap = algebra.require_number(algebra.combined("sub", *sides), "each side")
        gap = function("abs", gap) if sign in ("=", "!=") else gap
        for index, low, high, filters in reversed(spans):
            gap = reduction(
                "max" if sign in ("<", "<=", "=") else "min", index, gap, low, high, *filters
            )
        return [gap, ZERO]

    def add(self, left: Node, sign: str, right: Node, text: str = "") -> None:
        text = text or f"{plain(left)} {sign} {plain(right)}"
        if sign in REVERSED:
            left, sign, right = right, REVERSED[sign], left
        if left == -INFINITY or right == INFINITY:
            return
        if sign in MATRIX_SIGNS:
            left, right = algebra.alike(left, right)
            difference = algebra.symmetric_part(right - left)
            least = algebra.eigenvalue(difference, difference.shape[0])
            found = Condition(
                ZERO, "<" if sign == "≺" else "<=", least, text, matrices=(left, right)
            )
        elif sign == "!=" and (left.shape or right.shape) and "for each" not in text:
            found = Condition(
                ZERO,
                "<",
                algebra.largest(function("abs", algebra.combined("sub", left, right))),
                text,
            )
        else:
            if left.shape and right.shape:
                left, right = algebra.alike(left, right)
            found = Condition(left, sign, right, text, self._set_ends(left, sign, right))
        for side in (found.left, found.right):
            require_settled(side, self.shaper)
        if unknown := self.shaper.unknown & found.names:
            raise Misread(
                f"{min(unknown)} is not declared; an unknown constant cannot stand in where"
            )
        is_plain = not found.names and sign == "<=" and constant_value(right - left) > 0
        if not is_plain and not any(each[:3] == found[:3] for each in self.scope.conditions):
            self.scope.conditions.append(found)

    def _set_ends(self, left: Node, sign: str, right: Node) -> bool:
        """Tell whether it only compares a variable, or its size, with a number."""
        fixed = self._variable(left) or self._variable(right)
        if sign == "=" and fixed and fixed.is_whole:  # a size must be tried at just that value
            return all([self._set_ends(left, "<=", right), self._set_ends(right, "<=", left)])
        if sign not in ("<", "<="):
            return False
        is_open = sign == "<"
        if not right.names and not right.shape:
            inner = left.meaning
            inner = inner.args[0].meaning if inner.op == "stack" else inner
            end = End(constant_value(right), is_open)
            if variable := self._variable(left):
                variable.high = min(
                    variable.high, end, key=lambda each: (each.value, not each.is_open)
                )
                return not (variable.is_simplex or variable.choices)
            if inner.value == "abs" and (variable := self._variable(inner.args[0])):
                return self._set_ends(variable.node, sign, right) and self._set_ends(
                    -right, sign, variable.node
                )
        if not left.names and not left.shape and (variable := self._variable(right)):
            variable.low = max(variable.low, End(constant_value(left), is_open))
            return not (variable.is_simplex or variable.choices)
        return False

    def _variable(self, node: Node) -> Variable | None:
        return self.scope.variables.get(variable_in(node) or "")
