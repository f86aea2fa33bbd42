"""Numbers that are written with their units."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from greedybounds.data import read_table
from greedybounds.data.binary import read_frame
from greedybounds.data.features import context_rows


def column(*cells):
    return read_frame(pd.DataFrame({"y": cells}))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["250 ns", "3µs", "4 μs", "1.5e2\u00a0ms"], [250e-9, 3e-6, 4e-6, 0.15]),
        (["2 Seconds", "1.5 min", "2 h", "-1 day"], [2, 90, 7200, -86400]),
        (["0m1.250s", "1min 3s", "1h2m3s"], [1.25, 63, 3723]),
        (["820 us", "1.250 ms", "3.400 ms"], [820e-6, 1.25e-3, 3.4e-3]),
        (["0,5 ms", "1,250 s"], [0.0005, 1.25]),
        (["1,234.5 ms", "2 500 ms"], [1.2345, 2.5]),
        (["512 B", "2 KiB", "3 MB"], [512, 2048, 3e6]),
        (["900 MB/s", "1.2 GB/s"], [9e8, 1.2e9]),
        (["12 kg", "7.5kg"], [12, 7.5]),
        (["0", 0, "n/a", "5 ms"], [0, 0, np.nan, 0.005]),
    ],
)
def test_a_column_is_read_in_one_unit(cells, values):
    np.testing.assert_allclose(column(*cells).numbers("y"), values)


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (["1 ms", "2 s"], "the values in ms, s were read as seconds"),
        (["1 KB", "2 MB"], "the values in KB, MB were read as bytes, with 1000 bytes to a kB"),
        (["1 kg", "2 kg"], "the unit kg was left out"),
    ],
)
def test_the_conversion_is_said(cells, said):
    table = column(*cells)
    table.numbers("y")
    assert table.notes == [f"In column y, {said}."]


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("3 ms", "4", "has no unit"),
        ("3 ms", 4.5, "has no unit"),
        ("3 ms", "4 MB", "is in MB"),
        ("3 MB", "4 Mb", "is in Mb"),
        ("30 s", "4 m", "is in m,"),
        ("3 it/s", "4 s/it", "is in s/it"),
        ("7B", "350M", "write the number out"),
        ("0", "4k", "write the number out"),
        ("3 ms", "timeout", "is not a number"),
        ("3 ms", "<1 ms", "is not a number"),
        ("3 ms", "3 ms 4 ms", "is not a number"),
        ("3 ms", "1 s -5 ms", "is not a number"),
        ("3 ms", "1,234 ms", "could be 1234 or 1.234"),
    ],
)
def test_a_doubtful_cell_is_refused_with_its_line(first, second, cause):
    with pytest.raises(ValueError, match=f"line 2: '{second}' in column y .*{cause}"):
        column(first, second).numbers("y")


ROWS = "1 KiB,0.5 ms\n2 KiB,20 ms\n4 KiB,1.5 s\n"


@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        "size,time\n" + ROWS,
        "Results, May\nsize,time\n" + ROWS,
        "size,time\n" + ROWS.replace(",", ", "),
        "size\ttime\n" + ROWS.replace(",", "\t"),
        ROWS.replace(",", ";").replace(".", ","),
        "size;time\n" + ROWS.replace(",", ";").replace(".", ","),
        "size time\n" + ROWS.replace(" ", "").replace(",", " "),
    ],
)
def test_cells_with_units_are_no_header_and_hold_no_separator(saved, content):
    table = read_table(saved(content))
    size, time = map(table.numbers, table.columns)
    assert (size.tolist(), time.tolist()) == ([1024, 2048, 4096], [0.0005, 0.02, 1.5])


@pytest.mark.parametrize("row", ["{0},{0},{0}\n", "{0},{0} ms,{0} ms\n", "{0},{0} MB,{0} MB\n"])
def test_a_name_may_look_like_a_number_with_a_unit(saved, row):
    table = read_table(saved("n,7B,13B\n" + "".join(map(row.format, (1, 2, 3)))))
    assert (table.columns, len(table)) == (["n", "7B", "13B"], 3)


def test_units_split_off_by_spaces_do_not_shift_the_columns(saved):
    with pytest.raises(ValueError, match=r"line 2: .*split a number from its unit"):
        read_table(saved("n time memory\n10 2 ms 5\n20 4 ms 6\n40 8 ms 7\n"))


@pytest.mark.parametrize("rows", ['"1" "B" 5\n"2" "B" 6\n', "1 B 5\n2 A 6\n"])
def test_a_group_called_b_after_row_labels_is_no_unit(saved, rows):
    assert read_table(saved("group y\n" + rows)).numbers("y").tolist() == [5, 6]


def test_ordinals_stay_categories():
    _, notes = context_rows(column(*["1st", "2nd", "3rd"] * 3))
    assert notes == ["Categories, one-hot encoded: y (3 levels)."]


def test_no_pattern_has_a_possessive_group():
    """Python 3.11.2, which Debian 12 has, matches those wrongly. Atomic groups do the same job."""
    for package in ("core", "bounds", "greedybounds"):
        for path in (Path(__file__).parents[2] / package).rglob("*.py"):
            assert not re.search(r"\)[*+?]\+", path.read_text(encoding="utf-8")), path.name
