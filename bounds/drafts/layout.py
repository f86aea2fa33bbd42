"""Taking out of a formula what only arranges or decorates it."""

import re
from collections.abc import Iterator

from greedybounds.bounds.drafts.tokens import Stream, Token, text_of

LABEL = r"\label"
GAP = r"\quad"
LINE_BREAK = r"\\"

# For each command, a letter for each argument: d is dropped, and k is kept. An o is an option.
_DECORATIONS = {
    **dict.fromkeys([r"\nonumber", r"\notag", r"\qedhere", r"\qed", r"\xspace", r"\relax"], ""),
    **dict.fromkeys([r"\protect", r"\allowbreak", r"\nobreak", r"\noindent", r"\hfill"], ""),
    **dict.fromkeys([r"\displaybreak", r"\MoveEqLeft"], "o"),
    **dict.fromkeys([r"\tag", r"\intertext", r"\shortintertext", r"\footnote", r"\vspace"], "d"),
    **dict.fromkeys([r"\phantom", r"\hphantom", r"\vphantom", r"\index"], "d"),
    **dict.fromkeys([r"\ensuremath", r"\boxed", r"\lefteqn", r"\shoveleft", r"\shoveright"], "k"),
    **dict.fromkeys([r"\mathop", r"\mathrel", r"\mathbin", r"\mathopen", r"\mathclose"], "k"),
    **dict.fromkeys([r"\mathclap", r"\mathllap", r"\mathrlap", r"\smash"], "ok"),
    **dict.fromkeys([r"\begin{split}", r"\end{split}", r"\end{aligned}", r"\end{gathered}"], ""),
    **dict.fromkeys([r"\end{alignedat}", r"\end{multlined}"], ""),
    **dict.fromkeys([r"\begin{aligned}", r"\begin{gathered}", r"\begin{multlined}"], "o"),
    r"\begin{alignedat}": "od",
    r"\mathchoice": "kddd",
    r"\texorpdfstring": "kd",
    r"\color": "od",
    r"\textcolor": "odk",
}
_GROUPS = r"\boxed", r"\textcolor"  # what these hold stays one factor, unless it is a relation
_BRACES = {r"\underbrace": "_", r"\overbrace": "^"}
_ANNOTATED = r"\stackrel", r"\overset", r"\underset"
_SPELLINGS = {r"\mleft": r"\left", r"\mright": r"\right"}
_BARS = "|", r"\|", r"\vert", r"\Vert", r"\lvert", r"\rvert", r"\lVert", r"\rVert"
_GAPS = r"\qquad", r"\hspace"
_SIZE = re.compile(r"\d*\.?\d+ ?(pt|em|ex|mm|cm)|.*\\(jot|baselineskip)")

_ORDERS = ["le", "leq", "leqslant", "leqq", "lt", "prec", "preceq", "preccurlyeq", "lesssim"]
_REVERSED = ["ge", "geq", "geqslant", "geqq", "gt", "succ", "succeq", "succcurlyeq", "gtrsim"]
INEQUALITIES = {*"<>≤≥⩽⩾⪯⪰≺≻≲≳", *("\\" + name for name in _ORDERS + _REVERSED)}
RELATIONS = INEQUALITIES | {"=", r"\asymp"}


def without_layout(tokens: list[Token]) -> Iterator[Token]:
    """A label comes out as one token, with its name as the detail."""
    stream = Stream(tokens)
    while stream:
        token = stream.take()
        if token.text in _DECORATIONS:
            stream.push(_undecorated(token, stream))
        elif token.text in _BRACES:
            stream.push(_in_braces(token, _without_caption(_BRACES[token.text], stream)))
        elif token.text in _ANNOTATED:
            yield from _annotated(token, stream)
        elif token.text in _SPELLINGS:
            yield token.saying(_SPELLINGS[token.text])
        elif token.text in ("_", "^") and stream.peek() == "{":
            if script := stream.argument():  # a macro leaves an empty one where it has no option
                stream.push(_in_braces(token, script))
                yield token
        elif token.text == "{" and stream.accepts("}"):
            if stream.peek() in ("^", "_"):  # an empty group matters only as the base of a script
                yield from _in_braces(token, [])
        elif token.text == "{" and stream.peek() in _BARS:
            inside = stream.group()
            if text_of(inside) not in _BARS:  # braces round a bar alone only keep it small
                inside.append(token.saying("}"))
                yield token
            stream.push(inside)
        elif token.text == LABEL:
            yield token._replace(detail=text_of(stream.argument()))
        elif token.text in _GAPS:
            if token.text == r"\hspace":
                stream.accepts("*")
                stream.argument()
            yield token.saying(GAP)
        else:
            yield token
            if token.text == LINE_BREAK:
                _skip_the_size(stream)
            elif token.text in RELATIONS and stream.accepts(r"\limits"):
                stream.accepts("_") or stream.accepts("^")
                stream.argument()


def _in_braces(token: Token, inside: list[Token]) -> list[Token]:
    return [token.saying("{"), *inside, token.saying("}")]


def _undecorated(token: Token, stream: Stream) -> list[Token]:
    kept = []
    if token.text == r"\tag":
        stream.accepts("*")
    for letter in _DECORATIONS[token.text]:
        argument = stream.option() if letter == "o" else stream.argument()
        if letter == "k" and argument:
            kept = argument
    is_a_factor = token.text in _GROUPS and not any(each.text in RELATIONS for each in kept)
    return _in_braces(token, kept) if is_a_factor else kept


def _without_caption(script: str, stream: Stream) -> list[Token]:
    inside = stream.argument()
    if stream.accepts(script):
        stream.argument()
    return inside


def _annotated(token: Token, stream: Stream) -> Iterator[Token]:
    """Words above a relation give its reason. Above anything else they are part of the formula."""
    above, below = stream.argument(), list(without_layout(stream.argument()))
    if text_of(below).strip("{} ") in RELATIONS:
        yield from (each for each in below if each.text in RELATIONS)
    else:
        yield from (token, *_in_braces(token, above), *_in_braces(token, below))


def _skip_the_size(stream: Stream) -> None:
    """Brackets after a line break hold a size, as in [2pt], or else begin the next line."""
    stream.accepts("*")
    if stream.peek() == "[":
        stream.skip_spaces()
        opening = stream.take()
        inside = stream.until(["]"])
        if not _SIZE.fullmatch(text_of(inside).lstrip("-")):
            stream.push([opening, *inside, opening.saying("]")] if inside else [opening])
