"""Results as plain text. pytest's summary uses this, so it does not import matplotlib."""

import io
import re
from collections.abc import Sequence
from textwrap import indent

import pandas as pd
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from greedybounds.analysis.comparison import Judged
from greedybounds.report import summary, tables, wording
from greedybounds.report.instances import instance_facts
from greedybounds.results.records import Difference, Fit, Report, Result
from greedybounds.results.theorems import TheoremResult


def results_table(results: Sequence[Judged]) -> str:
    theorems = tables.theorem_verdicts([r for r in results if isinstance(r, TheoremResult)])
    claims = tables.verdicts([r for r in results if isinstance(r, Result)])
    return "\n\n".join(plain_table(table) for table in (theorems, claims) if len(table))


def theorem_text(result: TheoremResult) -> str:
    if result.location and not result.has_measure:
        return _formula_of_a_draft(result)
    lines = [_heading(result, result.id), result.statement, *_reading(result), result.reason]
    below = [
        plain_table(t) for t in (tables.profile_slopes(result), tables.steps(result)) if len(t)
    ]
    if result.failing:
        below.append(theorem_text(result.failing))
    opening = _hanging([*lines, *_facts(result), *_repairs(result)])
    return "\n\n".join([opening, *(indent(part, "  ") for part in below)])


def _formula_of_a_draft(result: TheoremResult) -> str:
    """The author has the formula at hand, so of a chain only the link that fails is shown."""
    shown = result.failing or next((step for step in result.steps if not step.passed), result)
    shown = shown.model_copy(update={"notes": list(dict.fromkeys(shown.notes + result.notes))})
    heading = f"{_heading(shown, result.id)}: {shown.reason.removeprefix('Violated: ')}"
    reading = _reading(shown) or [shown.statement]
    return _hanging([heading, *reading, *_facts(shown), *_repairs(result)])


def _heading(result: TheoremResult, id: str) -> str:
    """It opens with FILE:LINE where there is one, as editors can follow that."""
    if not result.location:
        return f"{id}: {wording.verdict(result)}"
    is_a_place = re.search(r"\.tex:\d+$", id)
    return f"{result.location}: {result.verdict}" + ("" if is_a_place else f" ({id})")


def _reading(result: TheoremResult) -> list[str]:
    lines = [f"Read as: {result.reading}"] if result.reading else []
    return lines + ([f"Where: {result.domain}"] if result.domain and not result.has_measure else [])


def _facts(result: TheoremResult) -> list[str]:
    facts = wording.theorem_facts(result)
    shown = ["Compares", "Counterexample", "A failing run", "Worst setting"]
    shown += [*instance_facts(result), "Notes"]
    lines = [f"{name}: {facts[name]}" for name in shown if name in facts]
    if result.counterexample_command:
        lines.append(f"Measure it again with: {result.counterexample_command}")
    return lines


def _repairs(result: TheoremResult) -> list[str]:
    lines = []
    for repair in result.repairs:
        lines += [
            f"Repair: {wording.repair_text(repair)}",
            f"Its verdict: {wording.repair_outcome(repair, result.has_measure)}",
            f"In LaTeX: {repair.formula}" + (", under that condition" if repair.given else ""),
        ]
    return [*lines, *filter(None, [wording.about_repairs(result)])]


def drafts_text(report: Report) -> str:
    """Give each pass one line, and then each failure in full."""
    passes = [
        wording.one_line(f"{_heading(each, each.id)}: {each.reading}")
        for each in report.theorems
        if each.passed
    ]
    failures = [theorem_text(each) for each in report.theorems if not each.passed]
    counts = [wording.one_line(wording.share_checked(each)) for each in report.drafts]
    ending = f"Verdicts: {wording.tally(report.theorems)}."
    if passes:
        ending += f" {summary.A_PASS}"
    return "\n\n".join(filter(None, ["\n".join(passes), *failures, "\n".join([*counts, ending])]))


def papers_answer(report: Report) -> str:
    """Return the report's first screen, if it is about the paper's theorems."""
    if report.subject is None or not report.theorems:
        return ""
    answer = summary.overall(report)
    rows = pd.DataFrame(summary.short_answers(report), columns=["claim", "answer", "remarks"])
    return f"{answer.question} {answer.words}.\n\n{plain_table(rows)}"


def _hanging(lines: Sequence[str]) -> str:
    return "\n  ".join(map(wording.one_line, lines))


def failure_details(result: Judged) -> str:
    """Return all that is needed to understand a verdict and to repeat it."""
    parts = [theorem_text(result) if isinstance(result, TheoremResult) else _explanation(result)]
    if isinstance(result, Result) and result.slope is not None:
        parts.append(results_table([result]))
    if isinstance(result, Result) and result.points:
        parts.append(plain_table(tables.measurements(result)))
    if result.command:
        parts.append(f"Repeat it with: {wording.one_line(result.command)}")
    return "\n\n".join(parts)


def print_results(results: Sequence[Result], *, notes: bool = True) -> None:
    """Print the table, then explain each failure and, if asked, each pass."""
    explained = (r for r in results if notes or not r.passed)
    print("\n\n".join([results_table(results), *map(_explanation, explained)]))


def print_fits(fits: Sequence[Fit]) -> None:
    """Print each group's findings and then, once, the notes that concern every group."""
    shared = [note for note in fits[0].notes if all(note in other.notes for other in fits)]
    parts = [results_table(lines)] if (lines := [fit.line for fit in fits if fit.line]) else []
    for fit in fits:
        line, said = fit.line, [f"{name}: {text}" for name, text in wording.fit_facts(fit).items()]
        if line is not None and (line.band or line.slope is None):
            verdict = wording.verdict(line)
            said.insert(0, f"{verdict}. {line.reason}" if verdict else line.reason)
        said += [note for note in fit.notes if note not in shared]
        if fit.theorem:
            parts.append(theorem_text(fit.theorem))
        parts.append(_hanging([f"{fit.id}:", *said]))
    print("\n\n".join(filter(None, [*parts, "\n".join(map(wording.one_line, shared))])))


def differences_table(differences: Sequence[Difference]) -> str:
    parts = [plain_table(tables.changes(differences))]
    if any(found.detectable_ratio is not None for found in differences):
        parts.append(wording.CHANGES_KEY)
    reasons = [f"{found.id}: {found.reason}" for found in differences if found.reason]
    if reasons:
        parts.append("\n".join(map(wording.one_line, reasons)))
    return "\n\n".join(parts)


def _explanation(result: Result) -> str:
    lines = [line for text in (result.reason, *result.notes) for line in text.splitlines()]
    return _hanging([f"{result.id}: {wording.verdict(result)}", *lines])


def plain_table(table: pd.DataFrame) -> str:
    """Return aligned columns with one line per row, whatever the terminal's width."""
    cells = tables.as_text(table)
    rule = ["-" * max(map(cell_len, [heading, *column])) for heading, column in cells.items()]
    grid = Table.grid(padding=(0, 2))
    for numeric in tables.numeric_columns(table):
        grid.add_column(justify="right" if numeric else "left")
    for row in (cells.columns, rule, *cells.to_numpy()):
        grid.add_row(*map(Text, row))
    file = io.StringIO()
    # The console ignores a width without a height when TERM is "dumb".
    Console(file=file, width=10**6, height=1, color_system=None, force_jupyter=False).print(grid)
    return "\n".join(map(str.rstrip, file.getvalue().splitlines()))
