"""What a run of letters is: one name, or a product. The declared names settle that."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal

from greedybounds.bounds.notation.errors import ambiguous
from greedybounds.bounds.notation.functions import SPELLINGS
from greedybounds.bounds.notation.spellings import BRACKETS, LETTERS, in_ascii, spelled
from greedybounds.bounds.notation.syntax import NUMBERS, ORDER, is_unknown_constant
from greedybounds.bounds.notation.tokens import Token, tokens_of

Kind = Literal["number", "whole", "array", "function", "formula"]  # a formula may have any shape
_NORM = re.compile(r"\\\||‖|\\l?Vert")
_LONGEST_PHRASE = 24  # in tokens
_SUBSCRIPTS = ("op", "TV", "KL", "inf")


class Vocabulary:
    """The names of a statement with no measure. All are declared, so a word is its letters."""

    is_closed = True

    def __init__(self) -> None:
        self.kinds: dict[str, Kind] = {}
        self.phrases: set[str] = set()  # names such as N_k(t), |S| or x^+
        self.twins: set[str] = set()  # letters that stand for one thing in bold, and another plain

    def joined(self, tokens: Sequence[Token]) -> list[Token]:
        """Make one word of each declared phrase."""
        found, at = [], 0
        while at < len(tokens):
            ends = range(min(at + _LONGEST_PHRASE, len(tokens)), at, -1) if self.phrases else ()
            end = next((end for end in ends if phrase_of(tokens[at:end]) in self.phrases), None)
            if end is None:
                found.append(tokens[at])
            else:
                text = phrase_of(tokens[at:end])
                found.append(Token("word", text, tokens[at].at, tokens[end - 1].end, "command"))
            at = end or at + 1
        return found

    def declared(self, word: str) -> str | None:
        return name if (name := in_ascii(word)) in self.kinds else None

    def kind(self, word: str) -> Kind | None:
        return self.kinds.get(self.declared(word) or "")

    def spelling(self, token: Token) -> str:
        name = in_ascii(token.text)
        return f"{name}_bold" if token.style == "bold" and name in self.twins else name

    def unsplit(self, text: str) -> list[Token]:
        return tokens_of(text)

    def tokens(self, text: str) -> list[Token]:
        return self.split(self.unsplit(text), is_tex="\\" in text)

    def split(self, tokens: Sequence[Token], is_tex: bool) -> list[Token]:
        found: list[Token] = []
        for at, token in enumerate(tokens := self.joined(tokens)):
            if token.kind != "word":
                found.append(token)
                continue
            is_applied = any(each.is_sign(*BRACKETS, "_") for each in tokens[at + 1 : at + 2])
            is_one = token.style and not (token.style == "bold" and token.text.isupper())
            pieces = [token.text] if is_one else list(self._pieces(token.text, is_applied))
            _require_an_end(found, pieces, token, is_tex)
            found += [self._respelled(each) for each in _as_tokens(pieces, token)]
        return found

    def _respelled(self, token: Token) -> Token:
        return token._replace(text=self.spelling(token)) if token.kind == "name" else token

    def _pieces(self, word: str, is_applied: bool) -> Iterator[str]:
        is_numbered = re.fullmatch(r"[A-Za-z]+[0-9]+", word)  # x2 is no product
        if self.declared(word) or is_numbered or (is_applied and _is_function(word)):
            yield word
            return
        for chunk in re.findall(r"_|[0-9]+|[^_0-9]+", word):
            letters = re.findall(r".[\u0300-\u036f]*", chunk)
            is_a_word = chunk in (*LETTERS, *_SUBSCRIPTS) or _is_function(chunk)
            is_a_product = all(map(self.declared, letters)) and not self.declared(chunk)
            # A long word with few letters that are known is likelier a name that was not declared.
            is_foreign = sum(not self.declared(each) for each in letters) > 2
            if chunk.isdigit() or self.declared(chunk) or is_foreign:
                yield chunk
            else:
                yield from [chunk] if is_a_word and not is_a_product else letters


class OpenVocabulary(Vocabulary):
    """The variables of a statement with a measure. Any other word is something that it measures.

    ``letters`` are other ways to write names.
    """

    is_closed = False

    def __init__(self, known: Collection[str], letters: Mapping[str, str] | None = None) -> None:
        super().__init__()
        meant = {name: name for name in known} | dict(letters or {})
        # A norm is no word, so it is replaced just as it is written, the longest first.
        self._norms = sorted(filter(_NORM.search, letters or ()), key=len, reverse=True)
        meant |= {meant[norm]: meant[norm] for norm in self._norms}
        keys = [spelled(name) for name in meant]
        alike = {spelled(name): meant[name] for name in meant if keys.count(spelled(name)) == 1}
        self.known, self._meant = set(known), alike | meant
        self.kinds = dict.fromkeys(meant.values(), "number")

    def declared(self, word: str) -> str | None:
        return self._meant.get(word) or self._meant.get(spelled(word))

    def spelling(self, token: Token) -> str:
        return {"λ": "lambda", "𝒪": "O"}.get(token.text, token.text)

    def unsplit(self, text: str) -> list[Token]:
        for norm in self._norms:
            text = text.replace(norm, f" {self._meant[norm]} ".ljust(len(norm)))
        return tokens_of(text)

    def split(self, tokens: Sequence[Token], is_tex: bool) -> list[Token]:
        found: list[Token] = []
        for at, token in enumerate(tokens):
            if token.kind != "word":
                found.append(token)
                continue
            pieces = [token.text]
            if not _is_a_label(tokens, at):
                suffix = _subscript_after(tokens, at)
                pieces = self._product(token.text + suffix)
                if len(pieces) > 1 and len(pieces[-1]) > len(suffix):
                    pieces[-1] = pieces[-1].removesuffix(suffix)
                else:
                    pieces = [token.text]
            if pieces[1:] and token.style:
                raise ambiguous(f"one name, {token.text}", " * ".join(pieces), token.at)
            _require_an_end(found, pieces, token, is_tex)
            found += [self._respelled(each) for each in _as_tokens(pieces, token)]
        return found

    def _product(self, word: str) -> list[str]:
        """Split a word into declared names, after one C at most. Any other word is a name."""
        is_constant = spelled(word) in NUMBERS or is_unknown_constant(word)
        if self.declared(word) or is_constant or _is_function(word) or spelled(word) in LETTERS:
            return [word]
        if word[:1] in ("c", "e") and len(word) == 2 and self.declared(word[1]):
            return list(word)  # as in log(ep/s). A longer word, such as eps, is likelier a name
        ways: list[list[list[str]]] = [[[]]]  # up to two ways to split each prefix
        longest = max(map(len, self._meant), default=0) + len("C_0")
        for end in range(1, len(word) + 1):
            ways.append([])
            for start in range(max(end - longest, 0), end):
                piece = word[start:end]
                is_constant = piece == "π" or bool(not start and re.fullmatch(r"C|[Cc]_\d", piece))
                if ways[start] and (is_constant or self.declared(piece)):
                    ways[end] += [[*way, piece] for way in ways[start][:2]]
        if len(ways[-1]) > 1:
            raise ambiguous(" * ".join(ways[-1][0]), " * ".join(ways[-1][1]))
        return ways[-1][0] if ways[-1] else [word]


def phrase_of(tokens: Sequence[Token]) -> str:
    """Return the tokens as one name, or "" if their braces do not pair up."""
    texts = [token.text for token in tokens]
    if texts.count("{") != texts.count("}") or texts[0] in "{}":
        return ""
    bars = {"(|": "|", "|)": "|", "{": "", "}": ""}
    return "".join(bars.get(text, in_ascii(text)) for text in texts)


def _is_function(word: str) -> bool:
    return word in SPELLINGS or bool(re.fullmatch(rf"log_?[0-9]+|{ORDER}", spelled(word)))


def _is_a_label(tokens: Sequence[Token], at: int) -> bool:
    """A subscript is a part of a name, but the base of a log is a formula."""
    before = [token.text for token in tokens[max(at - 3, 0) : at] if token.text != "{"]
    return before[-1:] == ["_"] and before[-2:] != ["log", "_"] and tokens[at - 1].text in "_{"


def _subscript_after(tokens: Sequence[Token], at: int) -> str:
    match [token.text for token in tokens[at + 1 : at + 5]]:
        case ["_", "{", label, "}"] | ["_", label, *_] if label != "{":
            return f"_{label}"
    return ""


def _as_tokens(pieces: Sequence[str], word: Token) -> Iterator[Token]:
    at = word.at
    for piece in pieces:
        kind = "sign" if piece == "_" else "number" if re.fullmatch("[0-9]+", piece) else "name"
        end = at + len(piece) if pieces[1:] else word.end
        yield Token(kind, piece, at, end, word.style)
        at = end


def _require_an_end(
    before: Sequence[Token], pieces: Sequence[str], word: Token, is_tex: bool
) -> None:
    """Outside TeX, nothing shows where a root or an exponent without brackets ends."""
    texts = [token.text for token in before[-3:]]
    if before and before[-1].kind == "number" and before[-1].end == word.at:
        first, rest, texts, openings = texts[-1], pieces, texts[:-1], ["√", "^-", "**-"]
    else:
        first, rest, openings = pieces[0], pieces[1:], ["√", "^-", "**-", "**"]
        openings += [] if is_tex or first == "T" else ["^"]
    opening = next((each for each in openings if "".join(texts).endswith(each)), None)
    if opening and rest and rest[0] != "_":
        others = " * ".join(rest)
        raise ambiguous(f"{opening}({first}) * {others}", f"{opening}({first} * {others})", word.at)
