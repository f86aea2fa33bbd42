"""Headers of several rows, rows of units, and first lines that may be entries."""

import io

import numpy as np
import pandas as pd
import pytest

from greedybounds.data import read_table, read_vector
from greedybounds.data.binary import read_frame

LONG = pd.DataFrame(
    [
        (a, s, t, t**p + s)
        for a, p in (("ucb", 0.5), ("ts", 1))
        for s in (0, 1)
        for t in (4, 16, 64)
    ],
    columns=["algo", "seed", "t", "regret"],
)
SUMMARY = LONG.groupby("t").agg({"regret": ["mean", "std"]})
STACKED = {
    "agg": SUMMARY,
    "one statistic": LONG.groupby("t").agg({"regret": ["mean"]}),
    "two measurements": LONG.groupby("t").agg({"regret": ["mean", "max"], "seed": ["mean", "max"]}),
    "two index columns": LONG.groupby(["algo", "t"]).agg({"regret": ["mean", "std"]}),
    "numbered level": LONG.pivot_table(index="t", columns="seed", values=["regret"]),
    "named levels": LONG.pivot(index="t", columns=["algo", "seed"], values="regret"),
    "three levels": LONG.pivot(index="t", columns=["algo", "seed"], values=["regret"]),
}


def as_workbook(frame):
    frame.to_excel(file := io.BytesIO())
    return file.getvalue()


WAYS = {
    "csv": pd.DataFrame.to_csv,
    "semicolons": lambda frame: frame.to_csv(sep=";", decimal=","),
    "csv with a title": lambda frame: "Results of May\n\n" + frame.to_csv(),
    "xlsx": as_workbook,
    "parquet": pd.DataFrame.to_parquet,
}


def assert_holds(table, frame):
    frame = frame.reset_index()
    assert table.columns == [" ".join(map(str, levels)).strip() for levels in frame.columns]
    assert table.numbers("t").tolist() == frame["t"].tolist()
    assert table.text(table.columns[0]).tolist() == frame.iloc[:, 0].astype(str).tolist()
    np.testing.assert_allclose(table.numbers(table.columns[-1]), frame.iloc[:, -1])


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("shape", STACKED)
def test_the_levels_of_a_header_are_joined(saved, shape, way):
    assert_holds(read_table(saved(WAYS[way](STACKED[shape]))), STACKED[shape])


@pytest.mark.parametrize("shape", STACKED)
def test_the_levels_of_a_frame_are_joined(shape):
    assert_holds(read_frame(STACKED[shape]), STACKED[shape])


@pytest.mark.parametrize(
    "content",
    [
        SUMMARY.reset_index().to_csv(index=False),
        SUMMARY.reset_index().to_csv(),
        as_workbook(SUMMARY.reset_index()),
        SUMMARY.to_csv().replace("regret,regret", "regret,"),
    ],
    ids=["reset", "reset with row labels", "reset in a workbook", "written once"],
)
def test_other_forms_of_two_levels(saved, content):
    assert_holds(read_table(saved(content)), SUMMARY)


@pytest.mark.parametrize("orient", ["columns", "split"])
def test_json_keeps_the_index_as_row_labels(saved, orient):
    table = read_table(saved(SUMMARY["regret"].to_json(orient=orient)))
    assert (table.columns, table.numbers("index").tolist()) == (["mean", "std"], [4, 16, 64])


def test_joined_files_may_repeat_every_level(saved):
    assert_holds(read_table(saved(SUMMARY.to_csv() * 2)), pd.concat([SUMMARY] * 2))


def test_an_upper_row_tells_equal_names_apart(saved):
    table = read_table(saved(",a,,b,\nt,mean,std,mean,std\n1,2,3,4,5\n2,3,4,5,6\n"))
    assert table.columns == ["t", "a mean", "a std", "b mean", "b std"]


@pytest.mark.parametrize(
    "top",
    [
        "t,y\nrounds,ms",
        "t,y\n(days),(kg)",
        "t,y\n,kg",
        "t,y\n-,kg",
        "t,y\n-,-",
        "t,y,z\ndays,kg,kg",
    ],
)
def test_a_row_of_units_is_left_out(saved, top):
    more = ",0" if "z" in top else ""
    table = read_table(saved(f"Title\n\n{top}\n1,2{more}\n3,4{more}\n"))
    assert (table.numbers("t").tolist(), table.numbers("y").tolist()) == ([1, 3], [2, 4])
    assert "Left out line 4, as a row of units" in table.notes[-1]


@pytest.mark.parametrize(
    ("content", "columns", "rows"),
    [
        ("Results, May\nn,seconds\n1,2\n3,4\n", ["n", "seconds"], 2),
        ("Author,Ann\nt,y\n1,2\n3,4\n", ["t", "y"], 2),
        (",Results,\nt,a,b\n1,2,3\n3,4,5\n", ["t", "a", "b"], 2),
        ("Results,,\n,a,b\n0,2,3\n1,4,5\n", ["a", "b"], 2),
        ("x,a,b\nunknown,u,v\n1,u,w\n2,u,v\n", ["x", "a", "b"], 3),
        ("name,a,b,\nx,1,2,\ny,,,\nz,3,4,\n", ["name", "a", "b"], 3),
        ("t,y,z\nn/a,n/a,n/a\n1,2,3\n2,3,4\n", ["t", "y", "z"], 3),
        ("name,a,b\nx,1,2\ny,,\nz,3,4\n", ["name", "a", "b"], 3),
        (",a,b\nx,1,2\ny,,\nz,3,4\n", ["a", "b"], 3),
        ("Saved,May,\n,a,b\n0,2,3\n1,4,5\n", ["a", "b"], 2),
        ("Saved,May\n,a\n0,2\n1,4\n", ["a"], 2),
        ("run 2\n1\n2\n", ["run 2"], 2),
        ("sigma=0.5\n1\n2\n", ["sigma=0.5"], 2),
    ],
)
def test_titles_and_data_are_no_part_of_the_header(saved, content, columns, rows):
    table = read_table(saved(content))
    assert (table.columns, len(table)) == (columns, rows)


def test_a_missing_column_names_the_line_taken_for_a_title(saved):
    with pytest.raises(ValueError, match=r"no column 't'.*line 1 as a title.*'t,y'"):
        read_table(saved("t,y\ndays,stones\n1,2\n3,4\n")).find("t")


@pytest.mark.parametrize("first", ["about 0.5", "about 5", "~0.5", "<1", "0.5 or so", "ca. 0.5"])
@pytest.mark.parametrize("form", ["{}\n1\n2\n", "theta\n{}\n1\n2\n", "{},1,2\n3,4,5\n"])
def test_a_rough_first_entry_is_not_taken_for_a_header(saved, first, form):
    with pytest.raises(ValueError, match=f"line .: '{first}' could be a header or an entry"):
        read_vector(saved(form.format(first)))
