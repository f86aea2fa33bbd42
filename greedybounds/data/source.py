"""From a file or standard input to bytes and lines of text, within the size limits."""

import gzip
import io
import sys
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from greedybounds.bounds.text import decoded

MOST_BYTES = 500_000_000
MOST_CELLS = 50_000_000
MOST_COLUMNS = 100_000


class TooLarge(ValueError):
    """A file is past one of the size limits."""


@dataclass
class Source:
    name: str
    data: bytes
    notes: list[str] = field(default_factory=list)
    title_note: str | None = None  # on the lines that were skipped above the header

    def lines(self) -> io.TextIOWrapper:
        """Return the lines of a source that ``as_utf8`` has converted."""
        return io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8")

    def check_bytes(self, count: int) -> None:
        if count > MOST_BYTES:
            raise TooLarge(f"{self.name} is larger than the limit of {MOST_BYTES / 1e6:g} MB")

    def check_size(self, rows: int, columns: int) -> None:
        if columns > MOST_COLUMNS:
            raise TooLarge(f"{self.name} has more than the limit of {MOST_COLUMNS:,} columns")
        if rows * columns > MOST_CELLS:
            raise TooLarge(f"{self.name} has more than the limit of {MOST_CELLS:,} cells")


def load(path: str | Path) -> Source:
    """Read at most one byte past the limit, which shows that a file is too large."""
    if str(path) == "-":
        source = Source("standard input", sys.stdin.buffer.read(MOST_BYTES + 1))
    else:
        with open(path, "rb") as file:
            source = Source(str(path), file.read(MOST_BYTES + 1))
    if source.data.startswith(b"\x1f\x8b") and len(source.data) <= MOST_BYTES:
        try:
            source.data = gzip.GzipFile(fileobj=io.BytesIO(source.data)).read(MOST_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise ValueError(f"{source.name} is a damaged gzip file: {error}") from None
    source.check_bytes(len(source.data))
    return source


def as_utf8(source: Source) -> Source:
    if (found := decoded(source.data)) is None:
        raise ValueError(
            f"{source.name} is damaged or is not a text file in a known encoding; "
            "save the table as CSV in UTF-8"
        )
    text, encoding = found
    if not encoding.lower().startswith(("ascii", "utf")):
        source.notes.append(f"The file is not UTF-8, so it was read as {encoding}.")
    if not text or text.isspace():
        raise ValueError(f"{source.name} is empty")
    return Source(source.name, text.encode(), source.notes)


@contextmanager
def reading(source: Source, kind: str) -> Iterator[None]:
    """Give one ValueError for the many kinds of error that a damaged file raises in a library."""
    try:
        # openpyxl warns about styles and extensions, which have no bearing on the cells.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    except (TooLarge, ImportError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise ValueError(f"{source.name} cannot be read as {kind}: {cause}") from None
