"""The commands that define macros. Each reads its arguments, and returns macros by name."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from greedybounds.bounds.drafts.tokens import SPACE, Stream, Token, text_of, tokens_of


class Macro(NamedTuple):
    body: list[Token]
    # For each argument, the tokens that end it. One that has none is a token or a group.
    endings: tuple[tuple[str, ...], ...] = ()
    default: list[Token] | None = None  # if given, the first argument is optional
    opening: tuple[str, ...] = ()  # what must come before the arguments
    takes_a_size: bool = False  # a star or [\big] may follow its name

    def expanded(self, use: Token, stream: Stream) -> list[Token]:
        """Take its arguments. The tokens of its body are placed where it is used."""
        if self.takes_a_size:
            stream.accepts("*")
            stream.option()
        for text in self.opening:
            stream.accepts(text)
        arguments = []
        if self.default is not None:
            given = stream.option()
            arguments.append(_at(use, self.default) if given is None else given)
        for ending in self.endings[len(arguments) :]:
            arguments.append(stream.until(ending) if ending else stream.argument())
        found, body = [], iter(_at(use, self.body))
        for token in body:
            if token.text == "#" and (number := next(body, token).text) in "123456789":
                found += arguments[int(number) - 1] if int(number) <= len(arguments) else []
            else:
                found.append(token)  # of ##, one # is left
        return found


Macros = Mapping[str, Macro]


def _at(use: Token, tokens: list[Token]) -> list[Token]:
    return [each._replace(file=use.file, line=use.line) for each in tokens]


def _written(text: str) -> list[Token]:
    return [each for each in tokens_of(text, "") if each.text != SPACE]


def _name(stream: Stream) -> str:
    stream.accepts("*")
    return text_of(stream.argument())


def _signature(stream: Stream) -> Macro:
    count = text_of(stream.option() or [])
    default = stream.option()
    endings = ((),) * int(count) if count in list("123456789") else ()
    return Macro(stream.argument(), endings, default)


def _new_command(stream: Stream, known: Macros) -> Macros:
    name = _name(stream)
    return {name: _signature(stream)}


def _provide_command(stream: Stream, known: Macros) -> Macros:
    return {name: macro for name, macro in _new_command(stream, known).items() if name not in known}


def _new_environment(stream: Stream, known: Macros) -> Macros:
    name = _name(stream)
    return {f"\\begin{{{name}}}": _signature(stream), f"\\end{{{name}}}": Macro(stream.argument())}


def _def(stream: Stream, known: Macros) -> Macros:
    name, parts = text_of(stream.argument()), [list[str]()]
    while stream and stream.peek() != "{":
        if stream.accepts("#"):
            stream.argument()
            parts.append([])
        elif (text := stream.take().text) != SPACE:
            parts[-1].append(text)
    opening, *endings = map(tuple, parts)
    return {name: Macro(stream.argument(), tuple(endings), opening=opening)}


def _let(stream: Stream, known: Macros) -> Macros:
    name = text_of(stream.argument())
    stream.accepts("=")
    stream.skip_spaces()
    if not stream:
        return {}
    other = stream.take()
    return {name: known.get(other.text) or Macro([other._replace(is_final=True)])}


def _math_operator(stream: Stream, known: Macros) -> Macros:
    name = _name(stream)
    return {name: Macro([*_written(r"\operatorname{"), *stream.argument(), *_written("}")])}


def _paired_delimiter(stream: Stream, known: Macros) -> Macros:
    name, left, right = _name(stream), stream.argument(), stream.argument()
    return {name: _between(left, _written("#1"), right, ((),))}


def _paired_delimiter_with_a_body(stream: Stream, known: Macros) -> Macros:
    name, left = _name(stream), _signature(stream)
    right = stream.argument()
    return {name: _between(left.body, stream.argument(), right, left.endings)}


def _between(
    left: list[Token], body: list[Token], right: list[Token], endings: tuple[tuple[str, ...], ...]
) -> Macro:
    tokens = [*_written(r"\left"), *left, *body, *_written(r"\right"), *right]
    return Macro(tokens, endings, takes_a_size=True)


DEFINERS: dict[str, Callable[[Stream, Macros], Macros]] = {
    r"\newcommand": _new_command,
    r"\renewcommand": _new_command,
    r"\DeclareRobustCommand": _new_command,
    r"\providecommand": _provide_command,
    r"\newenvironment": _new_environment,
    r"\renewenvironment": _new_environment,
    r"\def": _def,
    r"\edef": _def,
    r"\gdef": _def,
    r"\xdef": _def,
    r"\let": _let,
    r"\DeclareMathOperator": _math_operator,
    r"\DeclarePairedDelimiter": _paired_delimiter,
    r"\DeclarePairedDelimiterX": _paired_delimiter_with_a_body,
}
