"""Cutting `where` into clauses, and finding from their form alone which names each declares."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from greedybounds.bounds.notation.cursor import Cursor, flat
from greedybounds.bounds.notation.errors import Misread, reading
from greedybounds.bounds.notation.functions import SPELLINGS
from greedybounds.bounds.notation.spellings import RELATIONS, in_ascii
from greedybounds.bounds.notation.tokens import Token, split, tokens_of
from greedybounds.bounds.notation.words import Vocabulary, phrase_of

MOST_CLAUSES = 60
Item = list[Token]


class Clause(NamedTuple):
    """Each side is a list, as in a, b > 0. A clause with "or" is one side, with no signs."""

    text: str
    sides: list[list[Item]]
    signs: list[Token]
    quantifier: Item  # what follows "for all"

    @property
    def kind(self) -> Literal["definition", "law", "member", "relation"]:
        sign = self.signs[0].text if len(self.signs) == 1 else ""
        if sign == ":=":
            return "definition"
        return "law" if sign in ("∼", "~") else "member" if sign == "∈" else "relation"


class Head(NamedTuple):
    """A name as it is declared, as in x, \\hat\\theta_t or f(u, v)."""

    stem: str
    label: str  # its subscript
    primes: str
    script: Item
    parameters: list[Item] | None
    token: Token

    @property
    def name(self) -> str:
        return "_".join(filter(None, [self.stem, self.label])) + self.primes


def as_a_list(where: str | Sequence[str]) -> list[str]:
    if not isinstance(where, str | list | tuple):
        raise ValueError('where must be a list of clauses, or one text with ";" between them')
    return [where] if isinstance(where, str) else list(where)


def clauses_of(where: str | Sequence[str]) -> list[Clause]:
    texts = as_a_list(where)
    found: list[Clause] = []
    for text in texts[: MOST_CLAUSES + 1]:
        with reading(text, "where"):
            for tokens in filter(None, split(tokens_of(text), ";")[0]):
                found += _cut(text, tokens)
    if len(found) > MOST_CLAUSES or len(texts) > MOST_CLAUSES:
        raise ValueError(f"where may have {MOST_CLAUSES} clauses at most")
    return found


def _cut(text: str, tokens: Item) -> Iterator[Clause]:
    (tokens, *quantifiers), marks = split(tokens, "∀")
    if quantifiers[1:] or not tokens:
        raise Misread(
            r"put one \forall after its condition, as in x_i \ge 0 \forall i", marks[0].at
        )
    quantifier = quantifiers[0] if quantifiers else []
    if split(tokens, "or", "not")[1]:
        yield Clause(text, [[tokens]], [], quantifier)
        return
    for part in split(tokens, "and")[0]:
        lists, signs = split(part, *RELATIONS)
        sides = [[item for item in split(each, ",")[0] if item] for each in lists]
        if not signs or not all(sides):
            place = signs[0] if signs else (part or tokens)[0]
            raise Misread(r"a clause is a relation, such as x > 0 or x \in \mathbb{R}^d", place.at)
        start = 0
        for at in range(1, len(signs)):  # a comma may part two relations, as in a > 0, b > 0
            is_between_ends = (
                at == start + 1 and sides[start][0][0].kind != "word" and signs[start].text != "="
            )
            if sides[at][1:] and not (is_between_ends and all(map(_is_a_name, sides[at]))):
                yield Clause(text, [*sides[start:at], sides[at][:1]], signs[start:at], quantifier)
                start, sides[at] = at, sides[at][1:]
        yield Clause(text, sides[start:], signs[start:], quantifier)


def phrases_in(clauses: Sequence[Clause]) -> set[str]:
    r"""Return what is declared as one name though it is written like a formula: N_k(t) >= 1 where
    nothing declares N, |S| \in \mathbb{N} where nothing declares S, and x^+ := x / 2."""
    words = Vocabulary()
    items = [(clause, item) for clause in clauses for side in clause.sides for item in side]
    heads = [(clause, item, head_of(item, words)) for clause, item in items]
    taken = {*SPELLINGS, "lambda", "sigma", "chi"}
    for clause, _, head in heads:
        if head and (head.parameters is None or clause.kind == "definition"):
            taken |= {head.name, head.stem} if clause.kind != "relation" else {head.name}
    found = set()
    for clause, item, head in heads:
        text, is_first = phrase_of(item), any(item is each for each in clause.sides[0])
        if clause.kind == "relation" or (is_first and clause.kind == "member"):
            is_new = head and head.parameters and not {head.name, head.stem} & taken
            if is_new and not re.search("[-+]", text) and not _is_a_product(item, taken):
                found.add(text)
        if is_first and clause.kind == "member" and re.fullmatch(r"\|\w+\|", text):
            found |= {text} if text[1:-1] not in taken else set()
        if is_first and clause.kind != "relation" and re.fullmatch(r"\w+\^[-+]", text):
            found.add(text)
    return found


def _is_a_product(item: Item, taken: set[str]) -> bool:
    return not item[0].style and all(letter in taken for letter in item[0].text)


def _is_a_name(item: Item) -> bool:
    head = head_of(item, Vocabulary())
    return head is not None and head.parameters is None


def head_of(item: Item, words: Vocabulary) -> Head | None:
    """Return None unless the tokens are one name, perhaps with its parameters."""
    while item[:1] and item[0].is_sign("{") and item[-1].is_sign("}") and len(item) > 2:
        item = item[1:-1]
    item = words.joined(item)
    if not item or item[0].kind != "word":
        return None
    first, cursor = item[0], Cursor(item[1:])
    stem, label, script = words.spelling(first), "", list[Token]()
    if not first.style and "_" in first.text.strip("_"):
        stem, _, label = stem.rpartition("_")
        if len(label) > 1 and "_" in stem:
            stem, label = f"{stem}_{label}", ""
        script = [first._replace(kind="number" if label.isdigit() else "word", text=label)]
    primes, parameters = "", None
    try:
        while cursor.comes("'", "^", "_"):
            sign = cursor.take().text
            found = [] if sign == "'" else cursor.script()
            text = "".join(in_ascii(t.text) if t.kind == "word" else flat([t]) for t in found)
            if sign == "'" or set(text) == {"'"}:
                primes += text or "'"
            elif sign == "^" and text == "*":
                stem += "_star"
            elif not label and (sign == "_" or re.fullmatch(r"\(.+\)", text)):
                label, script = (text, found) if sign == "_" else (text[1:-1], found[1:-1])
            else:
                return None
        if cursor.comes("("):
            parameters = [
                part for part in split(cursor.inside(), ",", ";", "‖", "∣", "|")[0] if part
            ]
    except Misread:
        return None
    return (
        Head(stem, label, primes, script, parameters, first)
        if cursor.peek().kind == "end"
        else None
    )


def family_of(items: Sequence[Item], words: Vocabulary) -> Head | None:
    r"""Return the last of x_1, \dots, x_n, or None if the list has no dots."""
    if not any(item[0].is_sign("…") for item in items):
        return None
    heads = [head_of(item, words) for item in (*items[:-2], items[-1])]
    named = [head for head in heads if head and head.label and head.parameters is None]
    labels = [head.label for head in named[:-1]]
    is_regular = labels in (["1"], ["1", "2"]) and len({head.stem for head in named}) == 1
    if len(named) < len(heads) or not is_regular:
        raise Misread(r"write a list from 1, as in x_1, \dots, x_n", items[0][0].at)
    return named[-1]
