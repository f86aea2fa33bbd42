"""Refusals. Each names its cause, and the place in the text."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

MOST_CHARACTERS = 1000
_QUOTED_CHARACTERS = 24


class Misread(ValueError):
    """``at`` counts the characters before the place that cannot be read."""

    def __init__(self, message: str, at: int | None = None) -> None:
        super().__init__(message)
        self.at = at


class Unreadable(ValueError):
    """A refusal that already quotes its text. ``at`` is the place in that text, if it is known."""

    at: int | None


@contextmanager
def reading(text: str, kind: str) -> Iterator[None]:
    """Refuse anything but a short text, and quote it in any error."""
    if not isinstance(text, str) or len(text) > MOST_CHARACTERS:
        raise ValueError(f"a {kind} must be text of at most {MOST_CHARACTERS} characters")
    try:
        yield
    except Unreadable:
        raise
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        at = error.at if isinstance(error, Misread) else None
        place = ""
        if at is not None and (rest := _on_one_line(text[at : at + _QUOTED_CHARACTERS])):
            place = f' at character {at + 1}, "{rest}"'
        refusal = Unreadable(f'cannot read the {kind} "{_on_one_line(text)}"{place}: {cause}')
        refusal.at = at
        raise refusal from None


@contextmanager
def placed(at: int | None) -> Iterator[None]:
    """Give this place to an error that has none."""
    try:
        yield
    except Misread as error:
        error.at = at if error.at is None else error.at
        raise


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def closest(name: str, known: Iterable[str]) -> str | None:
    known = list(known)
    by_case = [other for other in known if other.casefold() == name.casefold()]
    return next(iter(by_case or get_close_matches(name, known, n=1, cutoff=0.5)), None)


def unknown_name(kind: str, name: str, known: Iterable[str]) -> ValueError:
    known = list(known)
    close = closest(name, known)
    hint = f"did you mean {close}?" if close else f"there are {', '.join(known) or 'none'}"
    return ValueError(f"unknown {kind} {name}; {hint}")


def ambiguous(first: str, second: str, at: int | None = None) -> Misread:
    return Misread(f"it is ambiguous, and may mean {first} or {second}; write the one you mean", at)
