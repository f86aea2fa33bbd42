"""Finished runs, kept in SQLite as JSON text, so that a stopped sweep can go on."""

import json
import os
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from greedybounds.engine.reads import state_of
from greedybounds.results.paths import relative

Runs = dict[int, dict[str, Any]]
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Lock the folder. The system drops the lock if the process dies."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file, and the output must be a folder")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            yield
    except Timeout:
        raise ValueError(f"another command is using {folder}; wait, or choose --out") from None


def _checksum(*row: object) -> int:
    return zlib.crc32(repr(row).encode())


class Checkpoint:
    def __init__(self, folder: Path, fingerprint: str, tell: Callable[[str], None]) -> None:
        self._path = folder / "checkpoint.sqlite"
        self.saved: dict[tuple[str, str], Runs] = defaultdict(dict)  # by part and cell
        self._database: sqlite3.Connection | None = None
        self._tell = tell
        self._data_files: set[str] = set()
        if self._path.exists():
            self._resume(fingerprint, tell)
        if self._database is None:
            with self._writing() as database:
                database.execute("BEGIN")
                database.execute("CREATE TABLE sweep (fingerprint TEXT)")
                database.execute("CREATE TABLE runs (part, cell, run INT, json TEXT, checksum INT)")
                database.execute("CREATE TABLE files (path BLOB PRIMARY KEY, state TEXT)")
                database.execute("INSERT INTO sweep VALUES (?)", (fingerprint,))

    def _connect(self) -> sqlite3.Connection:
        if self._database is None:
            self._database = sqlite3.connect(self._path)
            # Safe against a killed process. After a power cut, the checksums find any damage.
            self._database.execute("PRAGMA synchronous = OFF")
        return self._database

    def _resume(self, fingerprint: str, tell: Callable[[str], None]) -> None:
        try:
            database = self._connect()
            if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise ValueError("it fails SQLite's own check")
            if database.execute("SELECT fingerprint FROM sweep").fetchall() != [(fingerprint,)]:
                tell("Dropped the checkpoint: the code, inputs, options or libraries have changed.")
                self.remove()
                return
            for name, state in database.execute("SELECT * FROM files").fetchall():
                path = os.fsdecode(name)
                if state_of(path) != state:
                    tell(f"Dropped the checkpoint: {relative(path)} has changed.")
                    self.remove()
                    return
            for part, cell, run, text, checksum in database.execute("SELECT * FROM runs"):
                if checksum != _checksum(part, cell, run, text):
                    raise ValueError("a run fails its checksum")
                self.saved[part, cell][run] = json.loads(text)
        except (sqlite3.Error, ValueError) as error:
            self.close()
            if getattr(error, "sqlite_errorcode", _DAMAGE[0]) not in _DAMAGE:
                raise OSError(f"cannot read {self._path}: {error}") from None
            names = (self._path.with_suffix(f".damaged-{number}") for number in count(1))
            aside = self._path.rename(next(name for name in names if not name.exists()))
            self.saved.clear()
            tell(f"The checkpoint is damaged ({error}). It is set aside as {aside}.")

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._connect() as database:
                yield database
        except sqlite3.Error as error:
            raise OSError(
                f"cannot write {self._path}: {error}. Once there is room, the same command goes on"
            ) from None

    def depend_on(self, paths: Iterable[str]) -> None:
        """Record data files that the runs have read. A change to one will drop the checkpoint."""
        if new := set(paths) - self._data_files:
            rows = [(os.fsencode(path), state_of(path)) for path in new]
            with self._writing() as database:
                database.executemany("INSERT OR IGNORE INTO files VALUES (?, ?)", rows)
            self._data_files |= new

    def save(self, finished: Iterable[tuple[str, str, Runs]]) -> None:
        """Store runs, each lot with its part and cell. A commit is slow, so they share one."""
        rows = [
            (part, cell, run, json.dumps(values))
            for part, cell, runs in finished
            for run, values in runs.items()
        ]
        with self._writing() as database:
            checked = [(*row, _checksum(*row)) for row in rows]
            database.executemany("INSERT INTO runs VALUES (?, ?, ?, ?, ?)", checked)

    def forget(self, part: str) -> None:
        with self._writing() as database:
            database.execute("DELETE FROM runs WHERE part = ?", (part,))

    def clear(self, why: str) -> None:
        self._tell(f"Dropped the checkpoint: {why}.")
        self.saved.clear()
        with self._writing() as database:
            database.execute("DELETE FROM runs")

    def close(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None

    def remove(self) -> None:
        self.close()
        self._path.unlink(missing_ok=True)
