"""A draft's tokens, with its files included and its macros expanded. Nothing else is run."""

from collections.abc import Iterator

from greedybounds.bounds.drafts.definitions import DEFINERS, Macro, Macros
from greedybounds.bounds.drafts.files import Folder
from greedybounds.bounds.drafts.tokens import ASSUME, CHECK, Stream, Token, text_of, tokens_of

PROBLEM = "% problem"
SECTIONS = r"\section", r"\chapter", r"\part"

_MOST_FROM_ONE_USE = 100_000  # tokens
_MOST_IN_ALL = 2_000_000
_INPUTS = r"\input", r"\include", r"\subfile"
_PACKAGES = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls"}
# A package may define these anew, in terms of TeX's inner workings. They keep their usual meaning.
_KEPT = {*SECTIONS, *DEFINERS, *_INPUTS, r"\label", r"\tag", r"\\", r"\[", r"\]", r"\(", r"\)"}
_KEPT |= {r"\begin{document}", r"\end{document}"}
# The branch that each conditional takes. Where that is not known, both are read.
_UNKNOWN = ["", "x", "num", "dim", "odd", "case", "cat", "defined", "csname", "vmode", "hmode"]
_CONDITIONS: dict[str, bool | None] = {rf"\if{name}": None for name in _UNKNOWN}
_CONDITIONS |= {r"\iftrue": True, r"\ifmmode": True, r"\iffalse": False}


class Expander:
    """\\begin{NAME} and \\end{NAME} come out as one token each."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self._made = folder, 0
        self._macros: dict[str, Macro] = {}
        self._shadowed: list[dict[str, Macro | None]] = []  # by each open group's definitions
        self._conditions, self._branches = dict(_CONDITIONS), list[bool | None]()
        self._packages: set[str] = set()

    def expand(self, tokens: list[Token], is_a_document: bool = True) -> Iterator[Token]:
        stream = Stream(tokens, is_a_document)
        unread, use, made_before = len(stream), tokens[0] if tokens else None, self._made
        while stream:
            is_as_written = len(stream) <= unread
            token = self._with_its_name(stream.take(), stream)
            if is_as_written:
                use, made_before = token, self._made
            if token.text in self._macros and not token.is_final:
                in_vain = stream.scanned_in_vain
                found = self._macros[token.text].expanded(token, stream)
                unread = min(unread, len(stream))
                stream.push(found)
                self._count(1 + len(found) + stream.scanned_in_vain - in_vain, token)
                if use and self._made - made_before > _MOST_FROM_ONE_USE:
                    stream.keep_last(unread)
                    stream.push([self._given_up(use)])
            elif (included := self._files(token, stream)) is not None:
                stream.push(included)
                unread = len(stream)
            else:
                yield from self._carry_out(token, stream)
                unread = min(unread, len(stream))

    def _with_its_name(self, token: Token, stream: Stream) -> Token:
        if token.text not in (r"\begin", r"\end") or stream.peek() != "{":
            return token
        return token.saying(f"{token.text}{{{text_of(stream.argument())}}}")

    def _count(self, made: int, token: Token) -> None:
        self._made += made
        if self._made > _MOST_IN_ALL:
            raise ValueError(
                f"{token.place}: the draft's macros expand to over {_MOST_IN_ALL:,} tokens. "
                f"Does {token.text} use itself?"
            )

    def _given_up(self, use: Token) -> Token:
        """Any later use of the macro gives the same problem at once."""
        problem = use._replace(text=PROBLEM, detail=f"{use.text} expands without end")
        self._macros[use.text] = Macro([problem])
        return problem

    def _files(self, token: Token, stream: Stream) -> list[Token] | None:
        if token.text in _INPUTS:
            stream.skip_spaces()
            name = stream.argument() if stream.peek() == "{" else stream.until([" "])
            return self._folder.included(self._plain(name).strip('"'), token)
        if token.text not in _PACKAGES:
            return None
        option = stream.option() or []
        names = [name.strip() for name in self._plain(stream.argument()).split(",")]
        if names == ["subfiles"] and option:  # a chapter that borrows its main file's preamble
            return _preamble(self._folder.included(self._plain(option), token))
        new = [name for name in names if name not in self._packages]
        self._packages.update(names)
        return [each for name in new for each in self._folder.package(name, _PACKAGES[token.text])]

    def _plain(self, name: list[Token]) -> str:
        """A file's name may hold a macro for its folder."""
        return "".join(
            text_of(self._macros[each.text].body) if each.text in self._macros else each.text
            for each in name
        ).strip()

    def _carry_out(self, token: Token, stream: Stream) -> Iterator[Token]:
        text = token.text
        if text in DEFINERS:
            self._define(DEFINERS[text](stream, self._macros), text in (r"\gdef", r"\xdef"))
        elif text == r"\newif":
            self._conditions[text_of(stream.argument())] = False
        elif text in self._conditions:
            self._branch(self._conditions[text], stream)
        elif text in (r"\else", r"\fi") and self._branches:
            if text == r"\fi" or (self._branches[-1] and self._skip(stream, r"\fi")):
                self._branches.pop()
        elif switch := self._switch(text):
            self._conditions[switch] = text.endswith("true")
        elif text == r"\endinput":
            while stream and (rest := stream.take()).file == token.file:
                pass
            stream.push([rest] if stream else [])
        elif text in (CHECK, ASSUME):
            clauses = list(tokens_of(token.detail.replace("%", r"\%"), token.file, token.line))
            yield token
            yield from self.expand(clauses, is_a_document=False)
            yield token._replace(detail="")  # a second one closes its clauses
        else:
            self._follow_groups(text)
            yield token

    def _define(self, macros: Macros, is_global: bool) -> None:
        for name in macros.keys() - _KEPT:
            if self._shadowed and not is_global:
                self._shadowed[-1].setdefault(name, self._macros.get(name))
            self._macros[name] = macros[name]

    def _follow_groups(self, text: str) -> None:
        """A definition lasts until the end of its group or environment."""
        if text in ("{", r"\begingroup") or text.startswith("\\begin{"):
            self._shadowed.append({})
        elif (text in ("}", r"\endgroup") or text.startswith("\\end{")) and self._shadowed:
            for name, before in self._shadowed.pop().items():
                if before is None:
                    del self._macros[name]
                else:
                    self._macros[name] = before

    def _switch(self, text: str) -> str:
        """Return the conditional that a command such as \\drafttrue sets, if any."""
        name = text[1:].removesuffix("true").removesuffix("false")
        is_a_switch = text.endswith(("true", "false")) and rf"\if{name}" not in _CONDITIONS
        return rf"\if{name}" if is_a_switch and rf"\if{name}" in self._conditions else ""

    def _branch(self, is_true: bool | None, stream: Stream) -> None:
        if is_true is not False or self._skip(stream, r"\else") == r"\else":
            self._branches.append(is_true)

    def _skip(self, stream: Stream, to: str) -> str:
        """Pass over a branch that is not taken, and return the command that ended it."""
        depth = 0
        while stream:
            text = stream.take().text
            if depth == 0 and text in (to, r"\fi"):
                return text
            depth += 1 if text in self._conditions else -1 if text == r"\fi" else 0
        return r"\fi"


def _preamble(tokens: list[Token]) -> list[Token]:
    for place, token in enumerate(tokens):
        if token.text == r"\begin" and text_of(tokens[place + 1 : place + 11]) == "{document}":
            return tokens[:place]
    return tokens
