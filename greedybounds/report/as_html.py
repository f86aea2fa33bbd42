"""An outline as HTML, in one file with no scripts and no outside requests."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

import pandas as pd

from greedybounds.report import canvas, tables, wording
from greedybounds.report.formulas import typeset
from greedybounds.report.markup import Block, Rendered
from greedybounds.report.summary import Answer

_HEAD = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
"""


@dataclass(frozen=True)
class Html:
    svgs: Mapping[str, str]  # each plot that was drawn, by name

    def page(self, answer: Answer, body: Block) -> str:
        css = files("greedybounds.report").joinpath("page.css").read_text("utf-8")
        head = f"{_HEAD}{_tag('title', answer.question)}\n<style>\n{css}</style>\n</head>"
        heading = _tag("h1", answer.question, _tag("span", f"{answer.words}.", style=answer.tone))
        return f"{head}\n<body>\n{heading}\n{self.render(body)}\n</body>\n</html>\n"

    def render(self, block: Block) -> Rendered:
        match block:
            case Rendered():
                return block
            case str():
                return self.paragraph(block)
            case dict():
                return _tag("dl", *(_line(_tag("dt", k), _tag("dd", v)) for k, v in block.items()))
            case pd.DataFrame() if len(block):
                kind = "numbers" if any(tables.numeric_columns(block)) else None
                cells = tables.as_text(block)
                table = cells.to_html(index=False, border=0, justify="left", classes=kind)
                return _tag("div", Rendered(table), style="scroll")
            case [*several]:
                return Rendered("\n".join(filter(None, map(self.render, several))))
        return Rendered()

    def section(self, title: str, body: Block, style: str = "") -> Rendered:
        inside = self.render(body)
        return inside and _tag("section", _tag("h2", title), inside, style=style)

    def fold(self, title: str, body: Block, style: str = "", *, is_open: bool = False) -> Rendered:
        state = " open" if is_open else ""
        opening = f'<details class="{style}"{state}>{_tag("summary", title)}'
        inside = self.render(body)
        return inside and Rendered(f"{opening}{inside}</details>")

    def card(
        self, name: str, title: Sequence[str], body: Block, plot: str, more: Block
    ) -> Rendered:
        sides = _tag("div", _tag("div", self.render([body, more])), plot, style="sides")
        return Rendered(f'<article id="{name}">{_tag("h3", *title)}\n{sides}</article>')

    def index(self, header: Sequence[str], rows: Sequence[Sequence[Sequence[str]]]) -> Rendered:
        def row(first: Sequence[str], *others: Sequence[str]) -> Rendered:
            cells = (Rendered(f"<td>{_line(*cell)}</td>") for cell in others)
            return _tag("tr", _tag("th", *first), *cells)

        head = _tag("thead", _tag("tr", *(_tag("th", name) for name in header)))
        return _tag("table", head, _tag("tbody", *(row(*each) for each in rows)), style="theorems")

    def plot(self, name: str, description: str, pieces: Sequence[canvas.Drawing] = ()) -> Rendered:
        """A plot that is also given in pieces is shown so, as a phone can stack them."""
        if pieces:
            drawn = (Rendered(canvas.svg(piece, f"_{place}")) for place, piece in enumerate(pieces))
            return _tag("div", *(_tag("figure", svg) for svg in drawn), style="columns")
        svg, label = self.svgs.get(name, ""), _line(description)
        return Rendered(svg and f'<figure role="img" aria-label="{label}">{svg}</figure>')

    def formula(self, tex: str, text: str, name: str, *, inline: bool = False) -> Rendered:
        if not (svg := tex and typeset(tex, name)):
            return _tag("pre", text)
        return Rendered(f'<div class="formula" role="img" aria-label="{_line(text)}">{svg}</div>')

    def command(self, text: str, caption: str = "") -> Block:
        return text and [self.paragraph(caption, style="quiet"), _tag("pre", text)]

    def paragraph(self, *parts: str, style: str = "") -> Rendered:
        return _tag("p", *parts, style=style)

    def bold(self, text: str) -> Rendered:
        return _tag("b", text)

    def note(self, text: str) -> Rendered:
        return _tag("span", text, style="quiet note")

    def line(self, *parts: str) -> Rendered:
        return _tag("div", *parts)

    def badge(self, text: str, outcome: str) -> str:
        symbol = wording.SYMBOLS.get(outcome, "")
        return text and _tag("span", symbol, text, style=f"badge {outcome}")

    def link(self, text: str, anchor: str, after: str = "") -> Rendered:
        return Rendered(f'<a href="#{anchor}">{_line(text)}</a>{after}')


def _tag(name: str, *parts: str, style: str = "") -> Rendered:
    """Return an element, or nothing if it would be empty."""
    opening, inside = f'{name} class="{style}"' if style else name, _line(*parts)
    return inside and Rendered(f"<{opening}>{inside}</{name}>")


def _line(*parts: str) -> Rendered:
    return Rendered(" ".join(filter(None, map(_escaped, parts))))


def _escaped(text: str) -> str:
    if isinstance(text, Rendered):
        return text
    return html.escape("\n".join(map(wording.one_line, text.splitlines())))
