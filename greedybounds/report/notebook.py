"""Results as HTML fragments, for notebooks."""

import base64
import re

from matplotlib.figure import Figure

from greedybounds.report import canvas, outline, studies, summary, tables, wording
from greedybounds.report.as_html import Html
from greedybounds.report.figures import drawing_of
from greedybounds.report.markup import Block
from greedybounds.results.base import Displayed, setting_text
from greedybounds.results.records import Fit, Report, Result, StudyResult
from greedybounds.results.theorems import TheoremResult

_OUT = Html({})


def html(shown: Displayed) -> str:
    step = shown.failing if isinstance(shown, TheoremResult) else None
    return fragment(_outline(shown), drawing_of(shown), drawing_of(step) if step else None)


def figure(shown: Displayed) -> Figure:
    if (drawing := drawing_of(shown)) is None:
        raise ValueError(f"{shown!r} has nothing to plot")
    with canvas.report_style({}):
        return drawing()


def fragment(body: Block, *drawings: canvas.Drawing | None) -> str:
    plots = [canvas.svg(drawing, "") for drawing in drawings if drawing]
    text = re.sub(r"(?s)<svg.*?</svg>", _as_image, "\n".join([_OUT.render(body), *plots]))
    # The classes stop a notebook from typesetting a user's dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">\n{text}\n</div>'


def _as_image(svg: re.Match[str]) -> str:
    """Notebook viewers strip inline SVG, but keep images."""
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg[0].encode()).decode()}"
    return f'<img alt="A plot or a formula" style="max-width: 100%" src="{source}">'


def _outline(shown: Displayed) -> Block:
    """A single record is shown as it is in a report's page."""
    match shown:
        case Report():
            return _report(shown)
        case Result():
            return outline.claim(_OUT, "claim", shown)
        case TheoremResult():
            return [summary.extent([shown]), outline.theorem(_OUT, "theorem", shown)]
        case Fit() if shown.line:  # The line has the fit's name and its notes.
            return [_outline(shown.line), wording.fit_facts(shown)]
        case Fit():
            judged = _outline(shown.theorem) if shown.theorem else None
            return [judged, wording.fit_facts(shown), _OUT.paragraph(*shown.notes)]
        case StudyResult():
            measured = _OUT.fold("Measurements", tables.study_measurements(shown))
            card = outline.study(_OUT, "study", shown)  # Without words, it has the measurements.
            return [card, measured] if studies.view(shown).sentences else card
    return None


def _report(report: Report) -> Block:
    answer, theorems = summary.overall(report), report.theorems
    headline = _OUT.bold(f"{answer.question} {answer.words}.")
    extent = summary.extent(theorems, answer)
    return [
        _OUT.paragraph(headline, extent, summary.score(report), summary.CAVEAT),
        tables.theorem_verdicts(theorems),
        {f"Held fixed in {r.id}": setting_text(r.held_fixed) for r in theorems if r.held_fixed},
        tables.verdicts(report.claims),
        [
            f"Study {study.id} is incomplete: {study.problem}"
            if study.problem
            else f"Study {study.id}: show .studies[{place}] to see it."
            for place, study in enumerate(report.studies)
        ],
    ]
