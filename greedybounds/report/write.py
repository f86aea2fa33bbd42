"""Writing a report's files. Each call writes all of its files or none."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from greedybounds.analysis.comparison import Compared
from greedybounds.report import canvas, figures, markup, outline, referee, scripts, tables
from greedybounds.report.as_html import Html
from greedybounds.report.as_markdown import Markdown
from greedybounds.results.paths import make_paths_relative
from greedybounds.results.records import Report
from greedybounds.results.store import load_report, report_json, write_files

Files = dict[Path, str | bytes]


def write_report(report: Report, folder: Path) -> None:
    """Write report.json, report.html, report.md and its figures, in place of an earlier report."""
    try:
        earlier = figures.drawings(load_report(folder / "report.json"))
    except (OSError, ValueError):
        earlier = {}
    make_paths_relative(report)
    files: Files = {folder / "report.json": report_json(report)}
    try:
        files |= exported(report, folder, {"html", "md"})
    except Exception as error:  # a fault in one drawing must not lose all the measurements
        write_files({folder / "report-not-drawn.json": report_json(report)})
        error.add_note(f"The results are saved in {folder / 'report-not-drawn.json'}.")
        raise
    _replace(files, (folder / "figures" / f"{name}.svg" for name in earlier))


def exported(
    report: Report, folder: Path, formats: Collection[str], sources: Sequence[Path] = (Path(),)
) -> Files:
    """Return the files for any of the formats that `export` takes. Markdown brings its SVGs.

    A script's code is looked for from each of the folders in ``sources``.
    """
    files: Files = {}
    drawings = figures.drawings(report)
    svgs = _svgs(drawings) if {"html", "md", "svg"} & set(formats) else {}
    paths = {name: f"figures/{name}.svg" for name in svgs}
    if "html" in formats:
        files[folder / "report.html"] = outline.report_page(Html(svgs), report)
    if "md" in formats:
        files[folder / "report.md"] = outline.report_page(Markdown(paths), report)
    for name, drawing in drawings.items():
        if "md" in formats or "svg" in formats:
            files[folder / paths[name]] = svgs[name]
        if "pdf" in formats:
            files[folder / "figures" / f"{name}.pdf"] = canvas.pdf(drawing)
    if "latex" in formats:
        for name, parts in _tables(report, for_a_paper=True).items():
            files[folder / "tables" / f"{name}.tex"] = markup.latex_table(*parts)
        for name, result in scripts.file_names(scripts.violated_among(report.theorems)).items():
            is_a_chain = result.failing and not result.has_measure  # its link has a paragraph
            if result.at_counterexample and not is_a_chain:
                files[folder / "counterexamples" / f"{name}.tex"] = referee.paragraph(result)
    if "csv" in formats:
        for name, [table] in _tables(report, for_a_paper=False).items():
            files[folder / "tables" / f"{name}.csv"] = markup.csv_table(table)
    if "script" in formats:
        for name, text in scripts.by_name(report.theorems, sources).items():
            files[folder / "counterexamples" / f"{name}.py"] = text
    return files


def write_comparison(old: Report, new: Report, compared: Sequence[Compared], folder: Path) -> None:
    """Write comparison.html, comparison.md and its figures, with old and new overlaid."""
    svgs = _svgs(figures.comparison_drawings(compared))
    page = folder / "comparison.md"
    text = page.read_text("utf-8", "replace") if page.is_file() else ""
    earlier = re.findall(r"(?m)^!\[.*\]\((comparison-figures/[a-z0-9-]+\.svg)\)$", text)
    paths = {name: f"comparison-figures/{name}.svg" for name in svgs}
    files: Files = {folder / paths[name]: svg for name, svg in svgs.items()}
    files[folder / "comparison.html"] = outline.comparison_page(Html(svgs), old, new, compared)
    files[page] = outline.comparison_page(Markdown(paths), old, new, compared)
    _replace(files, (folder / path for path in earlier))


def _svgs(drawings: Mapping[str, canvas.Drawing]) -> dict[str, str]:
    return {name: canvas.svg(drawing, name) for name, drawing in drawings.items()}


def _tables(report: Report, *, for_a_paper: bool) -> dict[str, list[pd.DataFrame]]:
    """Return the tables of each file that has any rows."""
    named, claims, theorems = figures.by_name(report), report.claims, report.theorems
    found = {"measurements": [tables.all_measurements(claims)]}
    if for_a_paper:
        found["verdicts"] = [tables.verdicts_for_a_paper(claims)]
        found["theorems"] = tables.theorems_for_a_paper(theorems)
    else:
        found["verdicts"] = [tables.verdicts_for_programs(claims)]
        found["theorems"] = [tables.theorems_for_programs(theorems)]
    found |= {f"study-{name}": [tables.study_measurements(s)] for name, s in named.studies.items()}
    found |= {f"theorem-{name}": [tables.worst_settings(t)] for name, t in named.theorems.items()}
    return {name: parts for name, parts in found.items() if not parts[0].empty}


def _replace(files: Files, earlier: Iterable[Path]) -> None:
    write_files(files)
    for path in earlier:
        if path not in files:
            path.unlink(missing_ok=True)
