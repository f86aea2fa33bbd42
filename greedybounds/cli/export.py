"""Drawing a stored report again."""

import gc
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from greedybounds.cli.options import tell

Format = StrEnum("Format", ["html", "md", "pdf", "svg", "latex", "csv", "script"])


def export(
    file: Annotated[Path, Argument(metavar="REPORT.json", help="A stored report.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")],
    globs: Annotated[
        list[str] | None,
        Argument(metavar="GLOB", help="Ids of theorems, claims and studies.  [default: all]"),
    ] = None,
    formats: Annotated[
        list[Format] | None,
        Option(
            "--format",
            metavar="NAME",
            help=f"{', '.join(Format)}; repeat for several.  [default: all]",
        ),
    ] = None,
) -> None:
    """Draw a report's pages, figures and tables again, or write its counterexamples as scripts."""
    from greedybounds.report.scripts import script, violated_among
    from greedybounds.report.wording import counted, one_line
    from greedybounds.report.write import exported
    from greedybounds.results.store import load_report, write_files

    gc.freeze()  # Drawing sets off many collections, and each would scan the libraries again.
    report = load_report(file)
    if globs:
        from greedybounds.catalog.claims import select

        found: list[Any] = [*report.checked, *report.studies]
        chosen = {result.id for result in select(found, globs, hint=f"see {file}")}
        report.theorems = [result for result in report.theorems if result.id in chosen]
        report.claims = [result for result in report.claims if result.id in chosen]
        report.studies = [study for study in report.studies if study.id in chosen]
    formats = formats or list(Format)
    # A report usually lies below the folder in which its check ran.
    sources = [Path(), *file.absolute().parents]
    files = exported(report, out, formats, sources)
    violated = violated_among(report.theorems)
    if "script" in formats:
        for result in violated:
            written = script(result, sources)
            if written.problem:
                tell(one_line(f"No script can measure {result.id} again: {written.problem}."))
            elif written.copied_from:
                paths = ", ".join(written.copied_from)
                tell(one_line(f"The script for {result.id} holds code copied from {paths}."))
    if set(formats) == {"script"} and not violated:
        tell("No theorem is violated, so there is no script to write.")
        return
    if not files:
        raise ValueError(f"what was chosen from {file} has no measurements to draw")
    write_files(files)
    tell(f"Wrote {counted(len(files), 'file')} to {out}")
