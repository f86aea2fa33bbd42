"""The statements in one formula. A line that has no left side of its own continues the last."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from greedybounds.bounds.drafts.layout import (
    GAP,
    INEQUALITIES,
    LABEL,
    LINE_BREAK,
    RELATIONS,
    without_layout,
)
from greedybounds.bounds.drafts.tokens import BRACE_STEPS, SPACE, Token, text_of

_OPENING = "{", "(", "[", r"\{", r"\langle", r"\lbrace", r"\lbrack"
_CLOSING = "}", ")", "]", r"\}", r"\rangle", r"\rbrace", r"\rbrack"
_OPERATORS = {"+", "-", r"\cdot", r"\times", r"\pm", "/"}
_SPACES = {SPACE, "&", "~", GAP, r"\,", r"\;", r"\:", r"\!", "\\ ", r"\enspace"}
_PUNCTUATION = {".", ",", ";"}
_WORDS = {r"\text", r"\textrm", r"\textup", r"\textit", r"\textnormal", r"\mbox", r"\hbox"}
_OPENS_A_REMARK = _WORDS | {r"\forall", "("}

Nested = list[tuple[Token, int]]  # each token, with the number of brackets that are open around it


@dataclass
class Chain:
    tokens: list[Token] = field(default_factory=list)
    relations: list[Token] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # words beside it, which were not read

    @property
    def text(self) -> str:
        return text_of(self.tokens)

    @property
    def is_an_inequality(self) -> bool:
        return any(each.text in INEQUALITIES for each in self.relations)


def chains_of(tokens: list[Token]) -> list[Chain]:
    chains = [Chain()]
    for line in _lines(list(without_layout(tokens))):
        labels = [token.detail for token, _ in line if token.text == LABEL]
        kept, remark = _without_remark([each for each in line if each[0].text != LABEL])
        relations = [token for token, depth in kept if depth <= 0 and token.text in RELATIONS]
        if relations and chains[-1].relations and _has_a_left_side(kept):
            chains.append(Chain())
        chain = chains[-1]
        chain.tokens += [token.saying(SPACE) if _is_a_gap(token) else token for token, _ in kept]
        chain.tokens += [token.saying(SPACE) for token, _ in kept[-1:]]
        chain.relations += relations
        chain.labels += labels
        chain.remarks += [remark] if remark else []
    return chains


def _is_a_gap(token: Token) -> bool:
    return token.text == GAP or (token.text == "&" and not token.is_final)


def _lines(tokens: list[Token]) -> Iterator[Nested]:
    """A matrix or a list of cases keeps its own rows and columns."""
    line: Nested = []
    depth = inner = 0
    for before, token in zip(tokens[:1] + tokens, tokens, strict=False):
        text = token.text
        is_half_open = text == "." and before.text in (r"\left", r"\right")
        inner += 1 if text.startswith("\\begin{") else -1 if text.startswith("\\end{") else 0
        if text == LINE_BREAK and not inner and not _is_in_braces(line):
            yield line
            line = []
            continue
        if text in _CLOSING or (is_half_open and before.text == r"\right"):
            depth -= 1
        line.append((token._replace(is_final=bool(inner or is_half_open)), depth + inner))
        if text in _OPENING or (is_half_open and before.text == r"\left"):
            depth += 1
    yield line


def _is_in_braces(line: Nested) -> bool:
    return sum(BRACE_STEPS.get(token.text, 0) for token, _ in line) > 0


def _has_a_left_side(line: Nested) -> bool:
    first = next(token for token, _ in line if token.text not in _SPACES | {"{", "}"})
    return first.text not in RELATIONS | _OPERATORS


def _without_remark(line: Nested) -> tuple[Nested, str]:
    """A remark follows the formula on its line, and is set off by a gap or by punctuation."""
    filled = [place for place, (token, _) in enumerate(line) if token.text not in _SPACES]
    for last, place in pairwise(filled):
        if line[place][1] <= 0 and _begins_a_remark(line, last, place):
            return _without_punctuation(line[:place]), text_of(each for each, _ in line[place:])
    return _without_punctuation(line), ""


def _begins_a_remark(line: Nested, last: int, place: int) -> bool:
    before, token = line[last][0], line[place][0]
    if before.text in RELATIONS | _OPERATORS or line[last][1] > 0:
        return False
    is_set_off = any(_is_a_gap(each) for each, _ in line[last:place])
    if token.text in _WORDS and not is_set_off:  # one word alone may be the name of a function
        words = text_of(each for each, _ in line[place + 1 :]).partition("}")[0]
        return SPACE in words or before.text in _PUNCTUATION
    is_punctuated = before.text in _PUNCTUATION and not before.is_final
    if not (is_set_off or is_punctuated) or token.text in RELATIONS | _OPERATORS:
        return False
    if not _follows_a_relation(line[:place]):
        return False
    if is_punctuated:
        return place > last + 1 or token.is_command
    has_a_relation = any(each.text in RELATIONS and depth <= 0 for each, depth in line[place:])
    return token.text in _OPENS_A_REMARK or has_a_relation


def _follows_a_relation(start: Nested) -> bool:
    """Otherwise the gap may only line up the factors of a long product."""
    texts = [token.text for token, _ in start if token.text not in _SPACES]
    return bool(RELATIONS.intersection(texts)) or texts[0] in _OPERATORS


def _without_punctuation(line: Nested) -> Nested:
    while line and line[-1][0].text in _SPACES | _PUNCTUATION and not line[-1][0].is_final:
        line = line[:-1]
    return line
