"""A labelled table, made ready to play: a context for each row and an arm for each class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from greedybounds.bounds.geometry.certificate import smallest_eigenvalue
from greedybounds.core.arrays import Arms, Array
from greedybounds.data import Table
from greedybounds.data.features import Encoder
from greedybounds.data.spellings import lookalikes
from greedybounds.data.table import listed

MOST_CLASSES = 30
MOST_FEATURES = 500
MOST_ROWS = 1_000_000
FEWEST_ROWS_SAMPLED = 50_000
MOST_NUMBERS = 20_000_000  # cells; every worker holds the contexts
# A round costs about classes * dim^2 operations. A run gets so many, but never too few rounds.
MOST_OPERATIONS = 4_000_000_000
FEWEST_ROUNDS = 5_000
FEWEST_ROWS_PER_CLASS = 10


@dataclass(frozen=True, kw_only=True)
class Dataset:
    contexts: Array  # a constant, then the features; the mean squared length is 1
    labels: Arms
    classes: list[str]
    notes: list[str]

    @property
    def dim(self) -> int:
        return int(self.contexts.shape[1])

    @property
    def rounds(self) -> int:
        affordable = MOST_OPERATIONS // (len(self.classes) * self.dim**2)
        return min(len(self.labels), max(affordable, FEWEST_ROUNDS))

    def smallest_eigenvalue(self) -> float:
        """Return that of the mean of x x', which is 1 / dim when features are uncorrelated."""
        return smallest_eigenvalue(self.contexts)

    def hindsight_guesses(self) -> Arms:
        """Return the choices of least squares fitted on every label."""
        thetas = np.linalg.lstsq(self.contexts, np.eye(len(self.classes))[self.labels])[0]
        return np.asarray((self.contexts @ thetas).argmax(axis=1))


def prepare(table: Table, label: str, rng: np.random.Generator) -> Dataset:
    label = table.find(label)
    labels, classes = _classes(table, label)
    rows, notes = np.flatnonzero(labels >= 0), []
    if unlabelled := [table.line(row) for row in np.flatnonzero(labels < 0).tolist()]:
        notes.append(
            f"Rows with no label, left out: {len(unlabelled):,} (line {listed(unlabelled)})."
        )
    for pair in lookalikes(classes):
        notes.append(
            f"The labels {pair} differ only in letter case, spacing, width or punctuation; "
            "each is a class of its own."
        )
    most = min(MOST_ROWS, max(MOST_NUMBERS // len(table.columns), FEWEST_ROWS_SAMPLED))
    if len(rows) > most:
        notes.append(f"A random {most:,} of the {len(rows):,} rows are used.")
        rows = np.sort(rng.choice(rows, most, replace=False))

    encoder = Encoder(table, rows)
    features = encoder.encode([column for column in table.columns if column != label])
    if features.shape[1] > MOST_FEATURES:
        raise ValueError(
            f"{table.name} gives {features.shape[1]:,} features, and replay takes "
            f"{MOST_FEATURES} at most; remove some columns"
        )
    if features.shape[1] < len(rows):
        features = encoder.independent(features)
    else:
        notes.append("Rows do not outnumber features, so collinear ones could not be told apart.")
    contexts = np.column_stack([np.ones(len(rows)), features]) / np.sqrt(1 + features.shape[1])
    notes = [*table.notes, *notes, *encoder.notes]
    data = Dataset(contexts=contexts, labels=labels[rows], classes=classes, notes=notes)
    if data.rounds < len(rows):
        data.notes.append(f"Each run plays its own random {data.rounds:,} rows.")
    return data


def _classes(table: Table, label: str) -> tuple[Arms, list[str]]:
    """Number the classes as they first appear, so that their names change nothing; -1 is none."""
    text, numeric = table.text(label), table.is_numeric(label)
    # As numbers, 1 and 1.0 are one class.
    named = table.numbers(label) if numeric else pd.Series(text).mask(text == "")
    labels, values = pd.factorize(named)
    count, rows = len(values), np.count_nonzero(labels >= 0)
    where = f"{table.name}: the label {label}"
    if count < 2:
        found = f"has one class, {str(text[labels == 0][0])!r}" if count else "is empty"
        raise ValueError(f"{where} {found}; a bandit needs two classes or more")
    if numeric and (values != np.floor(values)).any() and count > min(MOST_CLASSES, rows / 2):
        raise ValueError(
            f"{where} looks continuous, with {count:,} values in {rows:,} rows; "
            "cut it into a few classes"
        )
    if count > MOST_CLASSES:
        advice = "if it is continuous, cut it into a few" if numeric else "merge the rare ones"
        raise ValueError(
            f"{where} has too many classes: {count:,}, and the most is {MOST_CLASSES}; {advice}"
        )
    if rows < FEWEST_ROWS_PER_CLASS * count:
        raise ValueError(
            f"{table.name} has too few rows: {rows} with a label, and {count} classes need at "
            f"least {FEWEST_ROWS_PER_CLASS * count}"
        )
    return labels, [str(text[(labels == arm).argmax()]) for arm in range(count)]
