"""Reading and writing report files."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import ValidationError

from greedybounds.results.records import FORMAT, Report, Subject

# Format 1 did not store this, and its pages were drawn with it.
_SUBJECT_OF_FORMAT_1 = Subject(citation="Sivakumar, Wu and Banerjee, ICML 2020")


class Damaged(ValueError):
    """A stored report is cut off or corrupt."""


def load_report(path: str | Path) -> Report:
    """Read a report.json or a baseline."""
    try:
        stored = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise Damaged(f"{path} is not JSON: {error}") from None
    # Other programs may save the number again as 3.0 or "3".
    if not isinstance(stored, dict) or not re.fullmatch(r"\d+(\.0)?", str(stored.get("format"))):
        raise ValueError(f"{path} is not a greedybounds report: it has no format number")
    if not 1 <= float(stored["format"]) <= FORMAT:
        raise ValueError(
            f"{path} has format {stored['format']}, and this release reads 1 to {FORMAT}; "
            "upgrade greedybounds"
        )
    try:
        return _migrated(Report.model_validate(stored))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise Damaged(f"{path} is damaged at {place}: {first['msg']}") from None


def _migrated(report: Report) -> Report:
    """Bring a report of an earlier format up to the present one. No stored field is changed."""
    if report.format == 1:
        # Only the built-in claims had a formula, and a control was known by its id.
        if report.claims and all(result.formula for result in report.claims):
            report.subject = _SUBJECT_OF_FORMAT_1
        for result in report.claims:
            result.control = result.id.startswith("control-") and "violated" in result.expected
    report.format = FORMAT
    return report


def report_json(report: Report) -> str:
    """Return indented JSON, with each list of numbers on one line so that the file stays small."""
    text = json.dumps(report.model_dump(mode="json"), indent=1, allow_nan=False)
    # A line break cannot stand inside a JSON string, so this touches no text.
    return re.sub(r"\[\n[-+.e\d,\s]+\]", lambda found: "".join(found[0].split()), text) + "\n"


def write_files(files: Mapping[Path, str | bytes]) -> None:
    """Write every file beside its place, then move them in: a failure leaves the old ones whole."""
    staged: dict[Path, Path] = {}
    folders = ExitStack()
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            folder = folders.enter_context(TemporaryDirectory(dir=path.parent, prefix=".writing-"))
            staged[path] = Path(folder, "file")
            with staged[path].open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
        for path, temporary in staged.items():
            temporary.replace(path)
    except OSError as error:  # a full disk names no file, and other errors name the temporary one
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        folders.close()
