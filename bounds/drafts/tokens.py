"""A LaTeX file as tokens, each of which knows its line."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream, LatexWalkerParseError
from pylatexenc.macrospec import LatexContextDb

SPACE = " "
PARAGRAPH = "\n\n"
CHECK = "% check:"
ASSUME = "% assume:"

BRACE_STEPS = {"{": 1, "}": -1}  # what each adds to the depth
_LONGEST_SCAN = 5000  # tokens, for the end of an argument that is not in braces
_MOST_IN_VAIN = 3_000_000
_MARK = re.compile(r"[%\s]*(check|assume)\s*:(.*)", re.IGNORECASE | re.DOTALL)
_REST_OF_A_NAME = re.compile(r"@[@A-Za-z]*")  # in packages, @ is a letter
_VERBATIM = re.compile(
    r"\\verb\*?([^*A-Za-z\s]).*?\1|\\(?:url|href)\{[^{}\n]*\}"
    r"|\\begin\s*\{((?:[Vv]erbatim|comment|lstlisting|minted)\*?)\}(?s:.*?)(?:\\end\s*\{\2\}|\Z)"
)


class Token(NamedTuple):
    text: str  # a character, a command with its backslash, or one of the constants above
    file: str
    line: int
    detail: str = ""  # the clauses of a mark, or the message of a problem
    is_final: bool = False  # \let has fixed its meaning, so a later macro of this name is not it

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def is_command(self) -> bool:
        return self.text.startswith("\\")

    def saying(self, text: str) -> "Token":
        """Return another token at the same place."""
        return Token(text, self.file, self.line)


def tokens_of(text: str, file: str, first_line: int = 1) -> Iterator[Token]:
    """Comments other than marks are left out, and so is verbatim text."""
    text = re.sub(r"\r\n?", "\n", text) + "\n"
    line_ends = [each.end() for each in re.finditer("\n", text)]
    walker = LatexWalker(text, latex_context=LatexContextDb())
    state, position = walker.make_parsing_state(), 0
    while True:
        try:
            found = walker.get_token(position, environments=False, parsing_state=state)
        except (LatexWalkerEndOfStream, LatexWalkerParseError):
            return
        here = Token(SPACE, file, first_line + bisect_right(line_ends, found.pos))
        position = found.pos + found.len
        if found.pre_space:
            yield here
        if found.tok == "comment":
            if mark := _MARK.fullmatch(found.arg):
                kind = CHECK if mark[1].lower() == "check" else ASSUME
                yield here._replace(text=kind, detail=mark[2].strip())
        elif found.tok != "macro":
            yield from map(here.saying, ["$", "$"] if found.arg == "$$" else [found.arg])
        elif verbatim := _VERBATIM.match(text, found.pos):
            position = verbatim.end()
        else:
            name = "\\" + (SPACE if found.arg.isspace() else found.arg)
            start = found.pos + (1 if name == "\\@" else len(name))
            if (name[1:].isalpha() or name == "\\@") and (
                rest := _REST_OF_A_NAME.match(text, start)
            ):
                name, position = text[found.pos : rest.end()], rest.end()
            yield here.saying(name)
            if found.post_space:  # TeX drops it, but it keeps the formula easy to read
                yield here


def text_of(tokens: Iterable[Token]) -> str:
    """Write tokens out again, with a space wherever a command would run into a letter."""
    parts = [""]
    for token in tokens:
        text = SPACE if token.text.isspace() else token.text
        ends_a_command = parts[-1].startswith("\\") and parts[-1][-1].isalpha()
        if ends_a_command and (text[0].isalnum() or text[0] in "-+"):
            parts.append(SPACE)
        if not (text == SPACE == parts[-1]):
            parts.append(text)
    return "".join(parts).strip()


class Stream:
    """Tokens that are read one by one, and that more can be put in front of."""

    def __init__(self, tokens: Iterable[Token], is_a_document: bool = False) -> None:
        self._rest, self._is_a_document = list(tokens)[::-1], is_a_document
        self.scanned_in_vain = 0

    def __len__(self) -> int:
        return len(self._rest)

    def take(self) -> Token:
        return self._rest.pop()

    def push(self, tokens: Sequence[Token]) -> None:
        self._rest += reversed(tokens)

    def keep_last(self, count: int) -> None:
        del self._rest[count:]

    def peek(self) -> str:
        """Return the text of the next token that is no space."""
        return next((each.text for each in reversed(self._rest) if each.text != SPACE), "")

    def skip_spaces(self) -> None:
        while self and self._rest[-1].text == SPACE:
            self.take()

    def accepts(self, text: str) -> bool:
        """Take the next token if it is this one."""
        if self.peek() != text:
            return False
        self.skip_spaces()
        self.take()
        return True

    def until(self, ending: Sequence[str]) -> list[Token]:
        """Take all up to an ending that lies outside braces, and return what came before it.

        If none comes within the paragraph, nothing is taken.
        """
        found, depth = list[Token](), 0
        while self and len(found) < _LONGEST_SCAN and self._rest[-1].text != PARAGRAPH:
            found.append(self.take())
            depth += BRACE_STEPS.get(found[-1].text, 0)
            if depth <= 0 and [each.text for each in found[-len(ending) :]] == list(ending):
                return found[: -len(ending)]
        self.push(found)
        self.scanned_in_vain += len(found)
        if self.scanned_in_vain > _MOST_IN_VAIN:
            raise ValueError(f"{found[0].place}: too many arguments lack their {ending[0]}")
        return []

    def group(self) -> list[Token]:
        """Take the rest of a group whose opening brace has been taken."""
        found, depth = list[Token](), 0
        while self:
            found.append(self.take())
            depth += BRACE_STEPS.get(found[-1].text, 0)
            if depth < 0:
                return found[:-1]
        if found and self._is_a_document:
            raise ValueError(f"{found[0].place}: a brace is opened here and never closed")
        return found

    def argument(self) -> list[Token]:
        """Take one token, or a group without its braces."""
        if self.accepts("{"):
            return self.group()
        self.skip_spaces()
        return [self.take()] if self and self.peek() != "}" else []

    def option(self) -> list[Token] | None:
        return self.until(["]"]) if self.accepts("[") else None
