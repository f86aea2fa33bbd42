"""What a report and a comparison show, and in which order. A renderer gives them their format."""

from collections.abc import Sequence
from functools import partial

from greedybounds.analysis.comparison import Compared
from greedybounds.report import overview, studies, summary, tables, wording
from greedybounds.report.as_html import Html
from greedybounds.report.as_markdown import Markdown
from greedybounds.report.figures import OVERVIEW, by_name, comparisons_by_name
from greedybounds.report.markup import Block
from greedybounds.results.base import Checked
from greedybounds.results.records import Fit, Report, Result, StudyResult
from greedybounds.results.theorems import Repair, TheoremResult

Renderer = Html | Markdown
Anchors = dict[str, str]  # from a theorem's or claim's id to its place in the page


def report_page(out: Renderer, report: Report) -> str:
    named, groups, answer = by_name(report), summary.groups(report), summary.overall(report)
    anchors = {group.id: f"_group{place}" for place, group in enumerate(groups)}
    anchors |= {result.id: name for name, result in (named.theorems | named.claims).items()}
    cards = {g.id: _group(out, g, anchors, is_open=len(report.claims) < 4) for g in groups}
    mistakes = [cards.pop(r.id) for r in report.theorems if wording.is_known_mistake(r)]
    has_profiles = any(result.profiles for result in report.theorems)
    has_index = len(groups) > 1 or bool(groups and report.claims)
    body = [
        _opening(out, report, anchors, summary.extent(report.theorems, answer)),
        _index(out, summary.rows(report), anchors) if has_index else None,
        _glance(out, report, anchors),
        out.section("Theorems" if has_index else "", list(cards.values())),
        out.section("Known mistakes", mistakes),
        out.paragraph(summary.PROFILES_KEY, style="quiet") if has_profiles else None,
        out.section("Rates", [_fit(out, name, fit) for name, fit in named.fits.items()]),
        out.section("Studies", [study(out, name, each) for name, each in named.studies.items()]),
        _claims(out, report, named.claims) if report.claims else None,
        out.paragraph(summary.provenance(report), style="quiet"),
    ]
    return out.page(answer, body)


def comparison_page(out: Renderer, old: Report, new: Report, compared: Sequence[Compared]) -> str:
    differences = [entry.difference for entry in compared]
    body: list[Block] = [
        out.paragraph("Old:", summary.provenance(old), style="quiet"),
        out.paragraph("New:", summary.provenance(new), style="quiet"),
        tables.changes(differences),
        out.paragraph(wording.CHANGES_KEY, style="quiet"),
    ]
    for name, (before, after, found) in comparisons_by_name(compared).items():
        title = [found.id, out.badge(found.change, found.change)]
        plot = out.plot(name, f"Old and new measurements of {found.id}")
        body += [out.card(name, title, [found.reason, tables.old_and_new(before, after)], plot, "")]
    return out.page(summary.comparison(differences), body)


def _links(out: Renderer, results: Sequence[Checked], anchors: Anchors) -> list[str]:
    ends = [f" ({r.verdict})" if r is results[-1] else f" ({r.verdict})," for r in results]
    return [out.link(r.id, anchors[r.id], end) for r, end in zip(results, ends, strict=True)]


def _alert(out: Renderer, heading: str, *parts: str) -> Block:
    return out.paragraph(out.bold(heading), *parts, style="alert") if any(parts) else None


def _opening(out: Renderer, report: Report, anchors: Anchors, extent: str) -> Block:
    paper = f"The paper: {report.subject.citation}." if report.subject else ""
    unexpected = list(filter(wording.is_unexpected, report.checked))
    named = by_name(report).studies.items()
    return [
        out.paragraph(
            paper, extent, summary.adversaries(report), summary.score(report) and summary.CAVEAT
        ),
        [out.paragraph(wording.share_checked(count)) for count in report.drafts],
        _alert(out, "Not as expected:", *_links(out, unexpected, anchors)),
        [_alert(out, "Incomplete study:", out.link(s.id, name)) for name, s in named if s.problem],
    ]


def _index(out: Renderer, rows: Sequence[summary.Row], anchors: Anchors) -> Block:
    def cells(place: int, row: summary.Row) -> list[list[str]]:
        group, result, anchor = row.main, row.main.theorem, anchors[row.main.id]
        name, tex, about = wording.name_in_a_row(result) or group.id, group.formula, ""
        if wording.is_papers(group.id):
            tex = wording.in_papers_symbols(tex)
            if result and result.probability:
                about = "with probability 1 − δ"
            if constant := result and wording.constant(result):
                about = "; ".join(filter(None, [about, f"C = {constant}"]))
        elif result:
            about = wording.closeness(result)
            if result.failing and not result.has_measure:  # a whole chain is too long for a row
                tex = result.failing.formula
        formula = out.formula(tex, result.statement if result else tex, f"_{anchor}", inline=True)
        return [
            [out.link(name, anchor), out.note(result.title if result else "")],
            [formula, out.note(about)],
            _row_answer(out, row, anchors),
            [out.plot(f"row_{place}", f"The worst ratio for {group.id}")],
        ]

    table = [cells(place, row) for place, row in enumerate(rows)]
    columns = 4 if any(plot for *_, [plot] in table) else 3
    header = ["Claim", "Bound", "Answer", "Worst ratio"][:columns]
    is_paper = any(wording.is_papers(row.main.id) for row in rows)
    key = out.paragraph(summary.PAPER_KEY if is_paper else summary.THEOREMS_KEY, style="quiet")
    has_runs = any(row.main.theorem is None or row.main.theorem.has_measure for row in rows)
    return [out.index(header, [row[:columns] for row in table]), key if has_runs else None]


def _row_answer(out: Renderer, row: summary.Row, anchors: Anchors) -> list[str]:
    def outcome(group: summary.Group) -> str:
        words = group.outcome
        if group.theorem and wording.survives(group.theorem):
            words = wording.flawed_step(group.theorem) or "survived"
        slices = "" if group.theorem else f"; slices: {wording.tally_of_slices(group.slices)}"
        return out.link(words + slices, anchors[group.id], ".")

    result, lines = row.main.theorem, []
    if result and wording.name_in_a_row(result):
        parts = wording.docstring_parts(result)
        if row.as_read and "Condition" in parts:
            lines.append([out.bold("Condition:"), wording.condition(result)])
        elif scope := parts.get("Scope") or parts.get("Condition"):
            lines.append([out.note(f"Scope: {wording.first_sentence(scope)}")])
    if not result:
        lines.append([f"Slices: {wording.tally_of_slices(row.main.slices)}."])
    if row.as_read:
        lines.append(["Without the condition:", outcome(row.as_read)])
    if row.mean:
        lines.append(["For the mean, which the paper does not claim:", outcome(row.mean)])
    if row.tail:
        lines.append(["Down to δ = 10⁻⁶:", outcome(row.tail)])
    if row.searched:
        moved = wording.constant_moved(result, row.searched.theorem)
        lines.append(["Against a searched adversary and θ*:", outcome(row.searched), moved])
    if row.proof:
        lines.append(["The route to it, step by step:", outcome(row.proof)])
    if row.lemma:
        lines.append(["The margin condition behind it:", outcome(row.lemma)])
    shown = [group.theorem for group in row if group]
    if doubts := [each for each in row.doubts if each not in shown or not each.passed]:
        lines.append(["See", *_links(out, doubts, anchors)])
    failure = wording.failure(result) if result else ""
    return [out.badge(*row.answer), failure, *(out.line(*parts) for parts in lines)]


def _glance(out: Renderer, report: Report, anchors: Anchors) -> Block:
    findings = [
        out.paragraph(text, *_links(out, results, anchors), style="item")
        for text, results in summary.findings(report).items()
    ]
    glance = [out.section("Findings", findings), out.paragraph(summary.score(report))]
    if columns := overview.in_columns(report.claims):
        title = "Every slope against its claim"
        pieces = [partial(overview.overview_figure, [column], anchors) for column in columns]
        key = out.paragraph(summary.OVERVIEW_KEY, style="quiet")
        glance.append(out.section(title, [out.plot(OVERVIEW, title, pieces), key], "overview"))
    controls = _links(out, [result for result in report.claims if result.control], anchors)
    about = out.paragraph(out.bold("Controls."), summary.CONTROLS, *controls, style="quiet")
    return [glance, about if controls else None]


def _group(out: Renderer, group: summary.Group, anchors: Anchors, *, is_open: bool) -> Block:
    name, result = anchors[group.id], group.theorem
    count = wording.counted(len(group.slices), "slice")
    title = f"{count}: {wording.tally_of_slices(group.slices)}"
    slices = [claim(out, anchors[each.id], each) for each in group.slices]
    card = theorem(out, name, result) if result else out.card(name, [group.id], "", "", "")
    return [card, out.fold(title, slices, "slices", is_open=is_open)]


def theorem(out: Renderer, name: str, result: TheoremResult) -> Block:
    body: Block = [
        out.formula(result.formula, result.statement, name),
        result.reading and f"Read as: {result.reading}",
        result.title,
        wording.reason_beside_facts(result),
        wording.theorem_facts(result),
        out.command(result.counterexample_command, "Measure the counterexample again:"),
        tables.profile_slopes(result),
        [_repair(out, f"{name}-repair{n}", each, result) for n, each in enumerate(result.repairs)],
        out.paragraph(wording.about_repairs(result), style="quiet"),
    ]
    worst = out.fold("The worst settings", tables.worst_settings(result))
    drawn = "instance" if result.instance else "ratio against each variable"
    plot = out.plot(name, f"The worst {drawn}")
    colour = "violated" if result.failed_step else result.verdict
    title = [result.id, out.badge(wording.verdict(result), colour)]
    card = out.card(name, title, body, plot, [worst, out.command(result.command)])
    step = theorem(out, f"{name}_step", result.failing) if result.failing else None
    return [card, tables.steps(result), step]


def _repair(out: Renderer, name: str, repair: Repair, result: TheoremResult) -> Block:
    added = f"given {' and '.join(repair.given)}" if repair.given else "with no added condition"
    about = "The constant as the condition is relaxed, at the worst of a few settings:"
    return [
        out.paragraph(
            out.bold(f"Repair, {added}:"), f"{wording.repair_outcome(repair, result.has_measure)}."
        ),
        out.formula(repair.formula, repair.statement, name),
        out.command(wording.repair_text(repair), "As text:"),
        out.fold("As LaTeX", out.command(repair.formula, "")),
        [about, tables.relaxed_conditions(repair)] if repair.relaxed else None,
    ]


def _claims(out: Renderer, report: Report, named: dict[str, Result]) -> Block:
    cards = [claim(out, name, result) for name, result in named.items() if not result.theorem]
    if not summary.score(report):
        return out.section("Slopes", cards)
    glossary = out.fold("How to read a verdict", summary.GLOSSARY)
    verdicts = out.fold("All verdicts as a table", tables.verdicts(report.claims), "verdicts")
    return out.section("Claims", [glossary, verdicts, cards])


def claim(out: Renderer, name: str, result: Result) -> Block:
    formula = out.formula(result.formula, result.formula, name)
    body: Block = [formula, result.statement, wording.facts(result)]
    table = out.fold("Measurements", tables.measurements(result), is_open=len(result.points) <= 12)
    plot = out.plot(name, f"Log-log plot of {result.quantity} against {result.axis}")
    title = [result.id, out.badge(wording.verdict(result), result.verdict)]
    return out.card(name, title, body, plot, [table, out.command(result.command)])


def _fit(out: Renderer, name: str, fit: Fit) -> Block:
    more = [out.paragraph(*fit.notes), out.command(fit.command)] if fit.points else None
    plot = out.plot(name, "The means and the fit against each variable")
    return out.card(name, [fit.id], wording.fit_facts(fit), plot, more)


def study(out: Renderer, name: str, result: StudyResult) -> Block:
    """Say what a study found or, if there are no words for it, show its measurements."""
    title, sentences = result.title or result.id, studies.view(result).sentences
    body: Block = [
        _alert(out, "Incomplete.", result.problem),
        sentences,
        out.paragraph(result.setting and f"Setting: {result.setting}", style="quiet"),
        None if sentences else tables.study_measurements(result),
    ]
    return out.card(name, [title], body, out.plot(name, title), out.command(result.command))
