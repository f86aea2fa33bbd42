"""The files of a draft. None outside its folder is read."""

from pathlib import Path

from greedybounds.bounds.drafts.tokens import Token, tokens_of
from greedybounds.bounds.text import decoded

MOST_BYTES = 5_000_000  # of all the files together, each counted as often as it is read
_MOST_FILES = 1000


class Folder:
    def __init__(self, draft: Path) -> None:
        self._draft, self._root = draft, draft.parent.resolve()
        self._bytes_left, self._files_left = MOST_BYTES, _MOST_FILES
        self.notes: list[str] = []

    def main(self) -> list[Token]:
        if not self._draft.is_file():
            raise ValueError(f"there is no file {self._draft}")
        return self._read(self._draft)

    def package(self, name: str, ending: str) -> list[Token]:
        """Most packages are not the author's own, so one that is missing is passed over."""
        path = self._draft.parent / f"{name}{ending}"
        return self._read(path) if self._is_inside(path) and path.is_file() else []

    def included(self, name: str, command: Token) -> list[Token]:
        """As in LaTeX, a name is taken from the folder of the main file."""
        paths = [self._draft.parent / each for each in (f"{name}.tex", name)]
        if not all(map(self._is_inside, paths)):
            cause = "it lies outside the draft's folder"
        elif path := next(filter(Path.is_file, paths), None):
            return self._read(path)
        else:
            cause = "there is no such file"
        self.notes.append(f"{command.place}: {name} was not read, as {cause}.")
        return []

    def _is_inside(self, path: Path) -> bool:
        """Links are followed first, as one may lead out of the folder."""
        try:
            return path.resolve().is_relative_to(self._root) and len(path.name.encode()) < 256
        except (OSError, RuntimeError):
            return False

    def _read(self, path: Path) -> list[Token]:
        with path.open("rb") as file:
            data = file.read(self._bytes_left + 1)
        self._bytes_left, self._files_left = self._bytes_left - len(data), self._files_left - 1
        if self._bytes_left < 0 or self._files_left < 0:
            raise ValueError(
                f"{self._draft} is past the limit of {MOST_BYTES / 1e6:g} MB or {_MOST_FILES:,} "
                f"files, at {path}. Does a file include itself?"
            )
        if (found := decoded(data)) is None:
            raise ValueError(f"{path} is not a text file in a known encoding; save it in UTF-8")
        return list(tokens_of(found[0], path.as_posix()))
