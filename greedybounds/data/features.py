"""Turning a table's columns into standardised features, with a note on everything done."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from greedybounds.core.arrays import Arms, Array
from greedybounds.data import Table
from greedybounds.data.cells import SPELLING, Cells, convert, numbers_and_texts
from greedybounds.data.spellings import lookalikes
from greedybounds.data.table import listed

MOST_LEVELS = 20
OUTLIER = 10  # typical deviations from the median
_NUMERIC_SHARE = 0.9
_COLLINEAR = 1e-9  # of a feature's variance, once the earlier ones have explained their part
_ID_NAME = re.compile(r"(?i:(^|[\s_.-])(id|index|row))$|[a-z](Id|ID)$")


def context_rows(table: Table) -> tuple[Array, list[str]]:
    """Return all of a table's columns as a finite, standardised matrix, and notes on it."""
    encoder = Encoder(table, np.arange(len(table)))
    return encoder.encode(table.columns), encoder.notes


class Encoder:
    """Encodes some rows of a table. It never sees the label."""

    def __init__(self, table: Table, rows: Arms) -> None:
        self.table, self.rows = table, rows
        self.names: list[str] = []
        self._done: defaultdict[str, list[str]] = defaultdict(list)

    @property
    def notes(self) -> list[str]:
        return [f"{action}: {listed(columns, 12)}." for action, columns in self._done.items()]

    def encode(self, columns: Sequence[str]) -> Array:
        """Return features with mean 0 and variance 1, named by ``names``."""
        features = [feature for column in columns for feature in self._features(column)]
        if not features:
            reasons = " ".join(self.notes)
            raise ValueError(f"{self.table.name} has no column to use as a context. {reasons}")
        self.names = [name for name, _ in features]
        return np.column_stack([(values - values.mean()) / values.std() for _, values in features])

    def independent(self, features: Array) -> Array:
        """Drop each feature that is a combination of those before it."""
        rest, kept = features.T @ features / len(features), []
        for index, name in enumerate(self.names):
            if rest[index, index] > _COLLINEAR:
                kept.append(index)
                rest -= np.outer(rest[index], rest[index] / rest[index, index])
            else:
                self._done["Dropped as collinear with earlier columns"].append(name)
        return features[:, kept]

    def _features(self, column: str) -> list[tuple[str, Array]]:
        if self.table.is_numeric(column):
            return self._numeric(column, self.table.numbers(column)[self.rows])
        cells = self.table.text(column)[self.rows]
        values, words = _numbers_and_words(self.table.cells(column)[self.rows])
        numbers = np.count_nonzero(~np.isnan(values))
        if not numbers:
            return self._categorical(column, cells)
        if not words:  # they were all in rows that are not used
            return self._numeric(column, values)
        line = self.table.line(self.rows[words[0]])
        strays = f"{column} ({len(words):,}, as {cells[words[0]][:20]!r} on line {line})"
        if numbers >= _NUMERIC_SHARE * (numbers + len(words)):
            self._done["Words among numbers, taken as missing"].append(strays)
            return self._numeric(column, values)
        self._done["Taken as text, as many cells are not numbers"].append(strays)
        return self._categorical(column, cells)

    def _numeric(self, column: str, values: Array) -> list[tuple[str, Array]]:
        present = np.isfinite(values)
        known = values[present] / 2  # so that no difference overflows
        if not known.size or known.min() == known.max():
            return self._drop("constant" if known.size else "empty", column)
        if _is_identifier(column, values[present], len(self.table)):
            return self._drop("identifiers", column)
        if not present.all():
            action = "Missing or infinite cells, set to the median"
            self._done[action].append(f"{column} ({(~present).sum():,})")
        deviations = np.zeros(len(values))
        deviations[present] = known - np.median(known)
        # Zeros are left out, or a rare flag would be all outliers.
        typical = np.quantile(np.abs(deviations[deviations != 0]), 0.5, method="lower")
        with np.errstate(over="ignore"):
            scaled = deviations / typical
        if outliers := np.count_nonzero(np.abs(scaled) > OUTLIER):
            action = f"Outliers, pulled in to {OUTLIER} typical deviations from the median"
            self._done[action].append(f"{column} ({outliers:,})")
        return [(column, scaled.clip(-OUTLIER, OUTLIER))]

    def _categorical(self, column: str, cells: np.ndarray) -> list[tuple[str, Array]]:
        counts = Counter(cells.tolist())
        if len(counts) == 1:
            return self._drop("empty" if "" in counts else "constant", column)
        most = max(MOST_LEVELS, (len(cells) - counts[""]) / 2)
        if len(counts) > most or max(counts.values()) < 2:
            return self._drop("identifiers or free text", column)
        levels = sorted(counts, key=lambda level: (-counts[level], level))[:MOST_LEVELS]
        pooled = len(counts) > MOST_LEVELS
        description = f"{len(counts):,} levels"
        if "" in counts:
            description += ", with missing as one"
        if pooled:
            description += f", all but the commonest {MOST_LEVELS} pooled"
        self._done["Categories, one-hot encoded"].append(f"{column} ({description})")
        for pair in lookalikes(levels):
            self._done["Levels that look alike, each kept as its own"].append(f"{column} ({pair})")
        # One level goes without a feature, which would be collinear with the others.
        shown = levels if pooled else levels[1:]
        return [(f"{column}={level}", (cells == level).astype(float)) for level in shown]

    def _drop(self, reason: str, column: str) -> list[tuple[str, Array]]:
        self._done[f"Dropped as {reason}"].append(column)
        return []


def _numbers_and_words(cells: Cells) -> tuple[Array, list[int]]:
    """Return the cells that are numbers, with NaN elsewhere, and the places of those with words."""
    values, texts, _ = numbers_and_texts(cells)
    fitting = {
        mark: [row for row in texts.tolist() if pattern.fullmatch(cells[row])]
        for mark, pattern in SPELLING.items()
    }
    mark, rows = max(fitting.items(), key=lambda item: len(item[1]))
    values[rows] = convert(cells[rows].tolist(), mark)
    return values, np.setdiff1d(texts, rows).tolist()


def _is_identifier(column: str, values: Array, rows: int) -> bool:
    """Spot row numbers, which give the label away in a file that is sorted by it."""
    if (values != np.floor(values)).any() or np.unique(values).size < values.size:
        return False
    # A measurement with so few possible values would have repeated one.
    crowded = values.size >= 20 and values.max() / 2 - values.min() / 2 < rows
    return bool(crowded or _ID_NAME.search(column))
