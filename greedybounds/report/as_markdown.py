"""An outline as Markdown for a git host, which has no styles. Plots are files beside the page."""

import html
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from greedybounds.report import tables
from greedybounds.report.markup import Block, Rendered
from greedybounds.report.summary import Answer
from greedybounds.report.wording import one_line


@dataclass(frozen=True)
class Markdown:
    paths: Mapping[str, str]  # the file of each plot that was drawn, by name

    def page(self, answer: Answer, body: Block) -> str:
        heading = Rendered(f"# {escaped(answer.question)}")
        return f"{self.render([heading, self.bold(f'{answer.words}.'), body])}\n"

    def render(self, block: Block) -> Rendered:
        match block:
            case str():
                return _line(block)
            case dict():
                facts = (f"- **{escaped(k)}:** {escaped(v)}" for k, v in block.items())
                return Rendered("\n".join(facts))
            case pd.DataFrame() if len(block):
                cells = tables.as_text(block, escaped)
                rule = ["--:" if numeric else "---" for numeric in tables.numeric_columns(block)]
                return _table([cells.columns, rule, *cells.to_numpy()])
            case [*several]:
                return Rendered("\n\n".join(filter(None, map(self.render, several))))
        return Rendered()

    def section(self, title: str, body: Block, style: str = "") -> Rendered:
        inside = self.render(body)
        return Rendered(f"## {escaped(title)}\n\n{inside}") if title and inside else inside

    def fold(self, title: str, body: Block, style: str = "", *, is_open: bool = False) -> Rendered:
        summary, inside = f"<summary>{html.escape(title)}</summary>", self.render(body)
        return inside and Rendered(f"<details>{summary}\n\n{inside}\n\n</details>")

    def card(
        self, name: str, title: Sequence[str], body: Block, plot: str, more: Block
    ) -> Rendered:
        return self.render([Rendered(f'### <a id="{name}"></a>{_line(*title)}'), body, plot, more])

    def index(self, header: Sequence[str], rows: Sequence[Sequence[Sequence[str]]]) -> Rendered:
        # A git host squeezes text between formulas and plots, so these stand under the text.
        halves = ((row[:2], row[2:]) for row in rows)
        lines = (["<br>".join(_line(*cell) for cell in half) for half in row] for row in halves)
        return _table([map(escaped, header[::2]), ["---"] * 2, *lines])

    def plot(self, name: str, description: str, pieces: object = ()) -> Rendered:
        path = self.paths.get(name, "")
        return Rendered(path and f"![{escaped(description)}]({path})")

    def formula(self, tex: str, text: str, name: str, *, inline: bool = False) -> str:
        if not (tex := one_line(tex).replace("`", "")):
            return text
        in_cell = re.sub("[<>$]", "", tex).replace("|", r"\vert ")
        return Rendered(f"$`{in_cell}`$" if inline else f"```math\n{tex}\n```")

    def command(self, text: str, caption: str = "Repeat it with:") -> Block:
        return text and [caption, Rendered(f"    {one_line(text)}")]

    def paragraph(self, *parts: str, style: str = "") -> Rendered:
        return Rendered(f"- {_line(*parts)}") if style == "item" else _line(*parts)

    def bold(self, text: str) -> Rendered:
        return Rendered(f"**{escaped(text)}**")

    def note(self, text: str) -> str:
        return text and f"({text})"

    def line(self, *parts: str) -> Rendered:
        return Rendered(f"<br>{_line(*parts)}") if any(parts) else Rendered()

    def badge(self, text: str, outcome: str) -> str:
        return text and Rendered(f"*{escaped(text)}*")

    def link(self, text: str, anchor: str, after: str = "") -> Rendered:
        return Rendered(f"[{escaped(text)}](#{anchor}){after}")


def _table(rows: Iterable[Iterable[str]]) -> Rendered:
    return Rendered("\n".join(f"| {' | '.join(row)} |" for row in rows))


def _line(*parts: str) -> Rendered:
    return Rendered(" ".join(filter(None, map(escaped, parts))))


def escaped(text: str) -> str:
    if isinstance(text, Rendered):
        return text
    text = html.escape(re.sub(r"[\\`*_\[\]|$#~]", r"\\\g<0>", one_line(text)), quote=False)
    # A mark at the start of a line would begin a list or a rule.
    return re.sub(r"^(\d*)([-+=.)])(?![\d.])", r"\1\\\2", text)
