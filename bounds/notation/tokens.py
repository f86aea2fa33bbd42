"""From text to tokens. Fonts, accents and layout are settled here, and no meaning is."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from greedybounds.bounds.notation import spellings
from greedybounds.bounds.notation.errors import Misread, ambiguous
from greedybounds.bounds.notation.functions import COMMANDS
from greedybounds.bounds.notation.spellings import BRACKETS, LAYOUT, RELATIONS

_RAISED = "⁰¹²³⁴-⁹⁺⁻ⁿ"
_LOWERED = "₀-₉"
_NO_LETTERS = f"{_RAISED}{_LOWERED}ℝℕℤ𝕊𝔼ℙ𝟙"
_PIECE = re.compile(
    rf"""(?P<space>\s+|\\\s|\#.*)
    |(?P<string>(?<![\w'{{}})\]^*])(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'))
    |(?P<number>(?:[0-9]+(?:_[0-9]{{3}})*(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<raised>[{_RAISED}]+)
    |(?P<lowered>[{_LOWERED}]+)
    |(?P<word>(?:[^\W\d_{_NO_LETTERS}]|(?<![^\s(,*/+=<>-])_(?=[A-Za-z]{{2}}))
        (?:[^\W_{_NO_LETTERS}]|[\u0300-\u036f]|\\_|_(?![{{\\+*-]))*)
    |(?P<sign>\\[A-Za-z]+|\\.|\.\.\.|\*\*|[<>=!:]=|.)""",
    re.VERBOSE | re.DOTALL,
)
_NEEDS_NO_SAYING = re.compile(r"i\.?i\.?d\.?|independent(ly)?")
_JOINS = (*RELATIONS, *"+-*·×/,;∀", "and", "or", "gap")


class Token(NamedTuple):
    kind: str  # number, word, string or sign. Once words have been split, name replaces word
    text: str
    at: int
    end: int
    style: str = ""  # of a word: upright, bold or command

    def is_sign(self, *signs: str) -> bool:
        return self.kind == "sign" and self.text in signs


def tokens_of(text: str) -> list[Token]:
    pieces = list(_pieces(re.sub(r"(?<![\\.])[.,;]\s*$", "", text)))
    tokens = _without_gaps(_Styler(pieces).rest())
    while tokens and tokens[-1].is_sign(".", ",", ";"):
        tokens.pop()
    if "\\" in text and sum(token.is_sign(*RELATIONS) for token in tokens) > 1:
        tokens = [token for token in tokens if not token.is_sign("~")]  # it is a space in TeX
    for token in tokens:
        if token.kind == "sign" and token.text not in spellings.PLAIN_SIGNS:
            is_a_command = token.text.startswith("\\") and token.text[1:].isalpha()
            cause = (
                "is not a known command or macro" if is_a_command else "cannot stand in a formula"
            )
            raise Misread(f"{token.text} {cause}", token.at)
        if token.kind == "number":
            _require_one_number(token, is_tex="\\" in text)
    return tokens


def depths(tokens: Sequence[Token]) -> Iterator[int]:
    """Yield the number of brackets around each token. A bracket is not around itself."""
    depth = 0
    for token in tokens:
        depth -= token.is_sign(*BRACKETS.values())
        yield depth
        depth += token.is_sign(*BRACKETS)


def split(tokens: Sequence[Token], *signs: str) -> tuple[list[list[Token]], list[Token]]:
    """Cut at these signs, outside all brackets. Return the parts, and the signs between them."""
    parts: list[list[Token]] = [[]]
    between = []
    for token, depth in zip(tokens, depths(tokens), strict=True):
        if depth == 0 and token.is_sign(*signs):
            parts.append([])
            between.append(token)
        else:
            parts[-1].append(token)
    return parts, between


def _pieces(text: str) -> Iterator[Token]:
    for found in _PIECE.finditer(text):
        kind, piece, span = str(found.lastgroup), found[0], found.span()
        if kind in ("raised", "lowered"):
            plain = unicodedata.normalize("NFKC", piece)
            script = f"{'^' if kind == 'raised' else '_'}{{{plain}}}"
            yield from (Token(each.kind, each.text, *span) for each in _pieces(script))
        elif kind == "word" and piece in ("and", "or", "not"):
            yield Token("sign", piece, *span)
        elif kind != "space":
            yield Token(kind, piece.replace("\\_", "_") if kind == "word" else piece, *span)


class _Styler:
    """Carries out the commands that take an argument, and gives each sign one spelling."""

    def __init__(self, pieces: list[Token]) -> None:
        self.waiting = pieces[::-1]

    def rest(self) -> list[Token]:
        found: list[Token] = []
        while self.waiting:
            found += self._next()
        return found

    def _comes(self, *texts: str) -> bool:
        return [token.text for token in self.waiting[: -len(texts) - 1 : -1]] == list(texts)

    def _argument(self, command: Token) -> list[Token]:
        """Take a group in braces or else, as TeX does, one letter."""
        if self._comes("*"):
            self.waiting.pop()
        if not self.waiting:
            raise Misread(f"{command.text} needs an argument", command.at)
        first = self.waiting[-1]
        if first.kind in ("word", "number") and len(first.text) > 1:
            rest = list(_pieces(first.text[1:]))
            shift = first.at + 1
            self.waiting[-1:] = [t._replace(at=t.at + shift, end=t.end + shift) for t in rest][::-1]
            return [first._replace(text=first.text[0], end=shift)]
        return self._group() if first.is_sign("{") else self._next()

    def _group(self) -> list[Token]:
        opening, inside, depth = self.waiting.pop(), list[Token](), 1
        while self.waiting:
            token = self.waiting.pop()
            depth += token.is_sign("{") - token.is_sign("}")
            if depth == 0:
                return _Styler(inside).rest()
            inside.append(token)
        raise Misread("this { is never closed", opening.at)

    def _next(self) -> list[Token]:
        for empty in (("^", "{", "}"), ("_", "{", "}"), ("{", "}")):
            if self._comes(*empty):
                del self.waiting[-len(empty) :]
                return []
        if any(self._comes("{", switch) for switch in spellings.SWITCHES):
            return self._switched_group()
        token = self.waiting.pop()
        text = token.text
        if token.kind != "sign":
            return [token]
        if text in LAYOUT:
            return self._layout(token)
        if text in spellings.FONTS:
            return _in_font(self._argument(token), spellings.FONTS[text], token)
        if text in spellings.SWITCHES:
            while self._comes("{", "}"):
                del self.waiting[-2:]
            return _in_font(self._next() if self.waiting else [], spellings.SWITCHES[text], token)
        if text in spellings.ACCENTS and not (text == r"\nabla" and self._comes("_")):
            return _accented(self._argument(token), token)
        if text[1:] in spellings.LETTERS or text[1:] in COMMANDS:
            return [token._replace(kind="word", text=text[1:], style="command")]
        return [token._replace(text=spellings.SIGNS.get(text, text))]

    def _switched_group(self) -> list[Token]:
        r"""The braces of {\rm tr} only end the font, so they are left out."""
        opening = self.waiting[-1]
        inside = self._group()
        if len(inside) == 1:
            return inside
        return [opening, *inside, opening._replace(text="}")]

    def _layout(self, command: Token) -> list[Token]:
        role = LAYOUT[command.text]
        if role == "wrapper":
            return self._argument(command)
        if role in ("remark", "annotation", "environment"):
            words = "".join(token.text for token in self._argument(command))
            if role == "environment" and words.rstrip("*") not in spellings.DISPLAYS:
                raise Misread(f"the environment {words} cannot stand in a formula", command.at)
            return self._annotated(command, words) if role == "annotation" else []
        if role in ("opening", "closing") and self.waiting:
            bar = spellings.SIGNS.get(self.waiting[-1].text, self.waiting[-1].text)
            if bar in ("|", "‖"):
                return [
                    self.waiting.pop()._replace(text=f"({bar}" if role == "opening" else f"{bar})")
                ]
            if bar == ".":
                self.waiting.pop()
        return []

    def _annotated(self, command: Token, words: str) -> list[Token]:
        r"""A remark over a relation, as in \overset{(a)}{\le}, is left out."""
        found = self._argument(command)
        if len(found) != 1 or not found[0].is_sign(*RELATIONS):
            raise Misread(f"{command.text} can stand only on a relation", command.at)
        return [found[0]._replace(text=":=")] if words == "def" else found


def _in_font(tokens: list[Token], font: str, command: Token) -> list[Token]:
    words = "".join(token.text for token in tokens)
    if font == "upright" and _NEEDS_NO_SAYING.fullmatch(words):
        return []
    if font == "upright" and words in ("forall", "forevery", "foreach", "for"):
        return [command._replace(text="∀")]
    if font == "blackboard" or (font == "bold" and words == "1"):
        if words not in spellings.BLACKBOARD:
            raise Misread(f"{command.text}{{{words}}} cannot stand in a formula", command.at)
        return [command._replace(text=spellings.BLACKBOARD[words], end=tokens[-1].end)]
    found = [token._replace(style=font) if token.kind == "word" else token for token in tokens]
    return [first._replace(at=command.at) for first in found[:1]] + found[1:]


def _accented(tokens: list[Token], accent: Token) -> list[Token]:
    """The accent becomes a part of the name, before any subscript."""
    first = tokens[0] if tokens else accent
    if first.kind != "word" or (tokens[1:] and not tokens[1].is_sign("_")):
        raise Misread(f"{accent.text} can stand only on a name", accent.at)
    letter, _, subscript = first.text.partition("_")
    name = "_".join(filter(None, [letter, spellings.ACCENTS[accent.text]]))
    found = [first._replace(text=name, at=accent.at, style=first.style or "command")]
    if subscript:
        script = _pieces(f"_{{{subscript}}}")
        found += [Token(each.kind, each.text, first.at, first.end) for each in script]
    return found + tokens[1:]


def _without_gaps(tokens: list[Token]) -> list[Token]:
    """A wide space or a new line may break a formula beside a sign, but it joins no factors."""
    ending = [token.text if token.kind == "sign" else token.kind for token in tokens[-4:]]
    if ending == ["gap", "(", "number", ")"]:  # the number of an equation
        tokens = tokens[:-4]
    found: list[Token] = []
    for at, token in enumerate(tokens):
        if not token.is_sign("gap"):
            found.append(token)
            continue
        is_at_an_end = not (found and tokens[at + 1 :])
        if not (is_at_an_end or found[-1].is_sign(*_JOINS) or tokens[at + 1].is_sign(*_JOINS, ".")):
            raise Misread(
                "what follows a wide space or a new line may be a factor or a remark; "
                r"write \cdot before a factor, and put a condition in where",
                token.at,
            )
    return found


def _require_one_number(token: Token, is_tex: bool) -> None:
    if re.fullmatch(r"0[0-9]+", token.text):
        raise Misread("write a number with no separator in it, as in 1000", token.at)
    found = re.fullmatch(r"([0-9]+)e([-+])([0-9]+)", token.text)
    if found and found[1] != "1" and len(found[3]) == 1 and (is_tex or found[2] == "+"):
        digits, sign, power = found.groups()
        raise ambiguous(f"{digits} * e {sign} {power}", f"{digits} * 10^({sign}{power})", token.at)
