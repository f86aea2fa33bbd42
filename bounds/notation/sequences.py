"""The terms of sequences. One with first terms is a recurrence; any other is just a formula."""

import ast
import re
from collections.abc import Mapping, Sequence
from typing import Protocol

from greedybounds.bounds.notation import algebra
from greedybounds.bounds.notation.errors import Misread, Unreadable
from greedybounds.bounds.notation.printing import in_words, plain
from greedybounds.bounds.notation.scope import Definition, Recurrence, Scope
from greedybounds.bounds.notation.syntax import names_in
from greedybounds.bounds.notation.tree import ANY_SIZE, ZERO, Node, Shape, name


class Shaper(Protocol):
    scope: Scope

    def typed(self, tree: ast.expr, bound: Mapping[str, Node]) -> Node: ...

    def expanded(self, definition: Definition, values: Sequence[Node]) -> Node: ...


def term(shaper: Shaper, word: str, index: Node) -> Node:
    scope = shaper.scope
    if index.shape or not index.is_whole:
        raise Misread(
            rf"the index {plain(index)} must be a whole number; declare it \in \mathbb{{N}}"
        )
    rule, starts = scope.sequences[word], _first_terms(scope, word)
    if not starts:
        if word in names_in(rule.body):
            raise Misread(f"the recurrence {word} needs a first term, as in {word}_0 := 1")
        return shaper.expanded(rule, [index - rule.offset if rule.offset else index])
    if word not in scope.recurrences:
        _define(shaper, word, {at: shaper.typed(ast.Name(each), {}) for at, each in starts.items()})
    recurrence = scope.recurrences[word]
    return Node("term", (index,), recurrence, recurrence.shape)


def _first_terms(scope: Scope, word: str) -> dict[int, str]:
    found = (re.fullmatch(rf"{re.escape(word)}_(-?[0-9]+)", each) for each in scope.words.kinds)
    return {int(each[1]): each[0] for each in found if each}


def _define(shaper: Shaper, word: str, starts: dict[int, Node]) -> None:
    """A first term of 0 or I has no shape of its own, so those that were declared are tried."""
    scope, first = shaper.scope, starts[min(starts)]
    rule = scope.sequences[word]
    index = name(f"{rule.parameters[0]}·{word}", is_whole=True)
    shapes: list[Shape] = [first.shape]
    if first.meaning == ZERO or ANY_SIZE in first.shape:
        sizes = [size for each in scope.variables.values() for size in reversed(each.shape)]
        shapes = [(), *((size,) for size in sizes)] if first.meaning == ZERO else []
        shapes = list(dict.fromkeys([*shapes, *((size, size) for size in sizes)]))
    failure: ValueError = Misread(f"nothing shows the size of {word}")
    for shape in shapes:
        before = dict(scope.recurrences)
        found = Recurrence(word, _reach(scope, word), shape, index=index.value, offset=rule.offset)
        found.first_terms = {at: algebra.fitted(each, shape) for at, each in starts.items()}
        scope.recurrences[word] = found
        try:
            found.rule = algebra.fitted(shaper.expanded(rule, [index]), shape)
        except Unreadable as error:
            failure = error if shape == shapes[0] else failure
        else:
            if all(part.shape == shape for part in found.parts()):
                return
            failure = Misread(
                f"{word} starts as {in_words(shape)}, and goes on as {in_words(found.rule.shape)}"
            )
        scope.recurrences = before
    raise failure


def _reach(scope: Scope, word: str) -> frozenset[str]:
    """Return the variables that a sequence depends on, through any other definitions."""
    waiting, seen = [word], set[str]()
    while waiting:
        if (each := waiting.pop()) in seen:
            continue
        seen.add(each)
        if definition := scope.sequences.get(each) or scope.definitions.get(each):
            waiting += names_in(definition.body) - set(definition.parameters)
            waiting += _first_terms(scope, each).values()
    declared = seen & {*scope.variables, *scope.randoms}
    shapes = [scope.variables[each].node.names for each in declared & scope.variables.keys()]
    return frozenset(declared).union(*shapes)
