"""The bytes of a user's file as text."""

from unicodedata import normalize

import chardet

_ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "utf-32-le",
    "utf-32-be",
    "cp1252",
)


def decoded(data: bytes) -> tuple[str, str] | None:
    """Return the text and its encoding, or None if the bytes are not text."""
    data = data.rstrip(b"\x1a")  # Old Windows programs end a file with Ctrl-Z.
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    encoding = found["encoding"]
    if encoding is None or "\0" in (text := data.decode(encoding, "backslashreplace")):
        return None
    # Joined files hold several byte order marks, and macOS stores an accent as its own character.
    return normalize("NFC", text.replace("\ufeff", "")), encoding
