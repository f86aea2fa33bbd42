"""The formulas of a draft, with the marks that stand before them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from greedybounds.bounds.drafts.expansion import PROBLEM, SECTIONS, Expander
from greedybounds.bounds.drafts.files import Folder
from greedybounds.bounds.drafts.tokens import ASSUME, BRACE_STEPS, CHECK, PARAGRAPH, Stream, Token

_DISPLAY = re.compile(
    r"\\begin\{((?:equation|align|alignat|flalign|gather|multline|eqnarray|IEEEeqnarray|dmath"
    r"|displaymath|math)\*?)\}"
)
_MOST_TOKENS = 10_000  # of one formula
_TAKES_COLUMNS = "alignat", "IEEEeqnarray"


@dataclass
class Formula:
    start: Token
    is_displayed: bool
    tokens: list[Token] = field(default_factory=list)
    is_marked: bool = False
    checks: list[list[Token]] = field(default_factory=list)  # the clauses of each mark
    assumed: list[list[Token]] = field(default_factory=list)
    problem: str = ""


def read_formulas(path: Path) -> tuple[list[Formula], list[str]]:
    """Return them, and a note on each file that was not read."""
    folder = Folder(path)
    stream = Stream(Expander(folder).expand(folder.main()))
    return list(_Finder(stream).formulas()), list(dict.fromkeys(folder.notes))


class _Finder:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._checks: list[tuple[Token, list[Token]]] = []  # that wait for their formula
        self._assumed: list[list[Token]] = []

    def formulas(self) -> Iterator[Formula]:
        stream = self._stream
        while stream and (token := stream.take()).text != r"\end{document}":
            if token.text in SECTIONS:
                self._assumed = []
            elif not self._takes_a_mark(token) and (ending := self._ending(token)):
                yield self._formula(token, ending)
        if self._checks:
            mark, _ = self._checks[0]
            yield Formula(mark, False, is_marked=True, problem="no formula follows this mark")

    def _takes_a_mark(self, token: Token) -> bool:
        if token.text not in (CHECK, ASSUME):
            return False
        clauses = []
        while (each := self._stream.take()).text != token.text:
            clauses.append(each)
        if token.text == CHECK:
            self._checks.append((token, clauses))
        else:
            self._assumed.append(clauses)
        return True

    def _ending(self, token: Token) -> list[str]:
        """If the token opens a formula, return the tokens that close it."""
        stream = self._stream
        if token.text == "$":
            following = [stream.take()] if stream else []
            if following and following[0].text == "$":
                return ["$", "$"]
            stream.push(following)
            return ["$"]
        if display := _DISPLAY.fullmatch(token.text):
            if display[1].startswith(_TAKES_COLUMNS):
                stream.argument()
            return [f"\\end{{{display[1]}}}"]
        return {r"\[": [r"\]"], r"\(": [r"\)"]}.get(token.text, [])

    def _formula(self, start: Token, ending: list[str]) -> Formula:
        """A mark within a formula is taken to be meant for it."""
        is_inline = ending in (["$"], [r"\)"], [r"\end{math}"])
        found, stream, depth = Formula(start, not is_inline), self._stream, 0
        while stream and (token := stream.take()).text != PARAGRAPH:
            depth += BRACE_STEPS.get(token.text, 0)
            if token.text == ending[0] and (depth <= 0 or token.text != "$"):
                if len(ending) > 1:
                    stream.accepts("$")
                break
            if not self._takes_a_mark(token):
                found.tokens.append(token)
        else:  # as in LaTeX, a blank line may not stand in a formula
            found.problem = f"{''.join(ending)} is missing, or a blank line comes before it"
        found.is_marked, found.assumed = bool(self._checks), list(self._assumed)
        found.checks, self._checks = [clauses for _, clauses in self._checks], []
        for token in chain(found.tokens, *found.checks, *found.assumed):
            if token.text == PROBLEM:
                found.problem = token.detail
        if len(found.tokens) > _MOST_TOKENS:
            found.problem = found.problem or f"it is longer than {_MOST_TOKENS:,} tokens"
            del found.tokens[_MOST_TOKENS // 100 :]
        return found
