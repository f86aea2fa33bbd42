import numpy as np
import pandas as pd
import pytest

from greedybounds.core.arrays import generator
from greedybounds.data import dataset, read_table
from greedybounds.data.features import context_rows

X, Z = generator(0).normal(size=(2, 100))
Y = np.where(X > 0, "yes", "no")


@pytest.fixture
def table(tmp_path):
    def save(**columns):
        pd.DataFrame(columns).to_csv(tmp_path / "data.csv", index=False)
        return read_table(tmp_path / "data.csv")

    return save


def prepare(table):
    return dataset.prepare(table, "y", generator(0))


def with_first(values, *cells):
    return [*cells, *values[len(cells) :]]


@pytest.mark.parametrize(
    ("column", "note"),
    [
        (np.full(100, 7), "Dropped as constant: c."),
        (np.full(100, "same"), "Dropped as constant: c."),
        (np.full(100, np.nan), "Dropped as empty: c."),
        (np.arange(100) + 1000, "Dropped as identifiers: c."),
        ([f"P{n}" for n in range(100)], "Dropped as identifiers or free text: c."),
        (2 * X - Z + 1, "Dropped as collinear with earlier columns: c."),
    ],
)
def test_a_useless_column_changes_nothing_but_the_notes(table, column, note):
    clean, messy = prepare(table(x=X, z=Z, y=Y)), prepare(table(x=X, z=Z, c=column, y=Y))
    assert messy.contexts == pytest.approx(clean.contexts)
    assert messy.notes == [note]


@pytest.mark.parametrize("wild", [1e9, -1.7e308])
def test_a_wild_outlier_does_not_flatten_its_column(table, wild):
    rows, notes = context_rows(table(x=with_first(X, wild), z=Z))
    assert rows[1:, 0].std() > 0.7
    assert notes[0].startswith("Outliers")
    assert notes[0].endswith("x (1).")


def test_a_rare_flag_is_no_outlier(table):
    rows, notes = context_rows(table(x=with_first(np.zeros(100), 1), z=Z))
    assert rows[:, 0].argmax() == 0
    assert not notes


@pytest.mark.parametrize("cell", ["", "?", "inf", "unknown"])
def test_a_missing_number_becomes_the_median(table, cell):
    rows, notes = context_rows(table(x=with_first(X, cell), z=Z))
    assert rows[0, 0] == pytest.approx(np.median(rows[1:, 0]))
    assert notes[-1] == "Missing or infinite cells, set to the median: x (1)."
    assert ("'unknown' on line 2" in notes[0]) == (cell == "unknown")


def test_numbers_in_an_unknown_spelling_are_named_when_dropped(table):
    rows, notes = context_rows(table(x=[f"({n})" if n % 2 else n for n in range(100)], z=Z))
    assert rows.shape == (100, 1)
    assert notes[0].endswith("not numbers: x (50, as '(1)' on line 3).")


def test_categories_get_a_feature_for_all_levels_but_one(table):
    data = prepare(table(c=np.resize(["red", "green", "blue", ""], 100), y=Y))
    assert data.dim == np.linalg.matrix_rank(data.contexts) == 4
    assert data.notes == ["Categories, one-hot encoded: c (4 levels, with missing as one)."]


def test_rare_categories_are_pooled(table):
    assert context_rows(table(c=[f"town {n % 30}" for n in range(100)], z=Z))[0].shape == (100, 21)


def test_uncorrelated_features_give_the_eigenvalue_one_over_dim(table):
    data = prepare(table(a=np.resize([0, 5], 100), b=np.resize([1, 1, 2, 2], 100), y=Y))
    assert data.smallest_eigenvalue() == pytest.approx(1 / 3)


def test_unlabelled_rows_are_left_out_by_line(table):
    data = prepare(table(x=X, y=with_first(Y, "", "NA")))
    assert [data.classes[label] for label in data.labels] == list(Y[2:])
    assert data.notes == ["Rows with no label, left out: 2 (line 2, 3)."]


def test_spellings_of_one_number_are_one_class(table):
    assert prepare(table(x=X, y=np.resize(["1", "1.0", "2"], 100))).classes == ["1", "2"]


@pytest.mark.parametrize(
    "slip",
    ["No way", "no way.", "no\u00a0way", "ｎｏ way", "no way\u200b", "'no way'", "no-way"],
)
def test_labels_that_look_alike_are_named(table, slip):
    data = prepare(table(x=X, y=[*np.where(X > 0, "yes", "no way")[:-1], slip]))
    assert len(data.classes) == 3
    assert f"'no way' and {slip!r} differ only in letter case" in data.notes[0]


def test_levels_that_look_alike_are_named(table):
    _, notes = context_rows(table(x=X, city=[*np.where(X > 0, "Rome", "Oslo")[:-1], "ROME"]))
    assert "look alike, each kept as its own: city ('Rome' and 'ROME')" in notes[-1]


def test_grades_do_not_look_alike(table):
    assert prepare(table(x=X, y=np.resize(["A", "A+", "A-"], 100))).notes == []


def test_a_big_table_is_sampled_and_says_so(table, monkeypatch):
    monkeypatch.setattr(dataset, "MOST_ROWS", 60)
    monkeypatch.setattr(dataset, "FEWEST_ROUNDS", 30)
    monkeypatch.setattr(dataset, "MOST_OPERATIONS", 40 * 2 * 2**2)
    data = prepare(table(x=X, y=Y))
    assert (len(data.contexts), data.rounds, len(data.notes)) == (60, 40, 2)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"x": X, "y": np.full(100, "a")}, "has one class, 'a'"),
        ({"x": X, "y": np.full(100, "")}, "is empty"),
        ({"x": X, "y": Z}, "looks continuous"),
        ({"x": X, "y": [f"c{n % 40}" for n in range(100)]}, "too many classes: 40"),
        ({"x": X[:12], "y": Y[:12]}, "too few rows: 12"),
        ({"x": np.ones(100), "y": Y}, "no column to use as a context. Dropped as constant: x"),
        ({"x": X, "z": Z}, "no column 'y'"),
    ],
)
def test_unplayable_tables_are_refused(table, columns, message):
    with pytest.raises(ValueError, match=message):
        prepare(table(**columns))
