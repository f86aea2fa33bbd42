"""What a statement's `where` has declared: variables, definitions, laws and conditions."""

import ast
import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from greedybounds.bounds.notation.evaluation import COMPARISONS, Frame
from greedybounds.bounds.notation.laws import Law
from greedybounds.bounds.notation.printing import in_words, plain
from greedybounds.bounds.notation.tree import Node, Shape, name
from greedybounds.bounds.notation.words import Vocabulary


class End(NamedTuple):
    value: float
    is_open: bool = True


@dataclass
class Variable:
    """The ends and choices guide the search. Conditions state them too, and those are exact."""

    name: str
    shape: Shape = ()
    is_whole: bool = False
    is_simplex: bool = False  # along its last axis
    is_symmetric: bool = False
    low: End = End(-math.inf)  # noqa: RUF009 (it is a tuple)
    high: End = End(math.inf)  # noqa: RUF009
    choices: tuple[float, ...] = ()

    @property
    def node(self) -> Node:
        return name(self.name, self.shape, self.is_whole)

    @property
    def least_whole(self) -> int | None:
        """The least whole number that its lower end allows, if it has that end."""
        low, is_open = self.low
        if math.isinf(low):
            return None
        return math.floor(low) + 1 if is_open else math.ceil(low)

    @property
    def greatest_whole(self) -> int | None:
        high, is_open = self.high
        if math.isinf(high):
            return None
        return math.ceil(high) - 1 if is_open else math.floor(high)

    def __str__(self) -> str:
        words = in_words(self.shape)
        if self.is_simplex and len(self.shape) == 1:
            words = f"a probability vector of {plain(self.shape[0])} entries"
        elif self.is_simplex:
            words += ", whose rows are probability vectors"
        elif self.is_symmetric:
            words = words.replace("a matrix", "a symmetric matrix")
        elif not self.shape or self.is_whole:
            words = words.replace("number", "whole number" if self.is_whole else "real number")
        return f"{self.name} is {words}"


class Condition(NamedTuple):
    """It holds entry by entry. The sign is <=, <, = or !=."""

    left: Node
    sign: str
    right: Node
    text: str
    is_built_in: bool = False  # a variable's ends or choices keep to it
    matrices: tuple[Node, Node] | None = None  # the lesser and the greater, if it orders them

    @property
    def names(self) -> frozenset[str]:
        return self.left.names | self.right.names

    @property
    def needs_solving(self) -> bool:
        """Random numbers never meet an equality between real ones."""
        is_whole = self.left.is_whole and self.right.is_whole
        return self.sign == "=" and not (is_whole or self.is_built_in)

    def holds_in(self, frame: Frame) -> bool:
        return bool(np.all(COMPARISONS[self.sign](frame(self.left), frame(self.right))))


class Definition(NamedTuple):
    """A value, a function or the rule of a sequence. Its body gets its shapes where it is used."""

    parameters: tuple[str, ...]
    body: ast.expr
    text: str  # that the places in the body refer to
    offset: int = 0  # a rule for x_{t+1} has 1


@dataclass
class Recurrence:
    """A sequence with first terms. Its parts are filled in after it is made, as they use it."""

    name: str
    names: frozenset[str]
    shape: Shape = ()
    first_terms: dict[int, Node] = field(default_factory=dict)
    rule: Node | None = None
    index: str = ""
    offset: int = 0

    def parts(self) -> list[Node]:
        return [*self.first_terms.values(), *filter(None, [self.rule])]

    def __hash__(self) -> int:
        return hash(self.name)

    def __eq__(self, other: object) -> bool:
        return self is other


@dataclass(frozen=True)
class Random:
    law: Law
    count: Node | None  # of independent copies, if it is a vector


@dataclass
class Scope:
    words: Vocabulary = field(default_factory=Vocabulary)
    variables: dict[str, Variable] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    sequences: dict[str, Definition] = field(default_factory=dict)
    recurrences: dict[str, Recurrence] = field(default_factory=dict)
    randoms: dict[str, Random] = field(default_factory=dict)
    conditions: list[Condition] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # on how something was read

    def remark(self, text: str) -> None:
        if text not in self.remarks:
            self.remarks.append(text)
