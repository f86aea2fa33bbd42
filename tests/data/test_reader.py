import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest

from greedybounds.data import read_table, read_vector, source

FRAME = pd.DataFrame(
    {"name": ["é a", "b", "c"], "t": [10, 2000, 30000], "regret": [0.5, -1.25, 1234.5]}
)
CSV = FRAME.to_csv(index=False, lineterminator="\n")
SEMICOLONS = FRAME.to_csv(index=False, sep=";", decimal=",")
LINES = FRAME.to_json(orient="records", lines=True)

SAVED = {
    "csv": CSV,
    "pandas index": FRAME.to_csv(),
    "pandas index twice": FRAME.reset_index(names="Unnamed: 0").to_csv(),
    "tsv": FRAME.to_csv(sep="\t"),
    "spaces": FRAME.to_csv(sep=" ", index=False),
    "json lines": LINES,
    "json lines with a comment": "// run 3\n" + LINES,
    "json records": FRAME.to_json(orient="records", indent=1),
    "json columns": FRAME.to_json(),
    "json split": FRAME.to_json(orient="split"),
    "json lists": json.dumps(FRAME.to_dict("list")),
    "write.csv": '"","name","t","regret"\n"1","é a",10,0.5\n"2","b",2000,-1.25\n'
    '"3","c",3e+04,1234.5\n',
    "write.csv2": '"";"name";"t";"regret"\n"1";"é a";10;0,5\n"2";"b";2000;-1,25\n'
    '"3";"c";3e+04;1234,5\n',
    "write.table": '"name" "t" "regret"\n"1" "é a" 10 0.5\n"2" "b" 2000 -1.25\n'
    '"3" "c" 30000 1234.5\n',
    "decimal commas": SEMICOLONS,
    "thousands points": "name;t;regret\né a;10;0,5\nb;2.000;−1,25\nc;30.000;1.234,5\n",
    "thousands commas": 'name,t,regret\né a,10,0.5\nb,"2,000",-1.25\nc,"30,000","1,234.5"\n',
    "sep line": "sep=;\n" + SEMICOLONS,
    "bom": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "utf-16 unmarked": CSV.encode("utf-16-le"),
    "cp1252": CSV.encode("cp1252"),
    "utf-32": CSV.encode("utf-32"),
    "utf-32 unmarked": CSV.encode("utf-32-le"),
    "utf-32 unmarked, big-endian": CSV.encode("utf-32-be"),
    "utf-32 unmarked json lines": LINES.encode("utf-32-le"),
    "ctrl-z": CSV + "\x1a",
    "loose accent": CSV.replace("é", "e\u0301"),
    "gzip": gzip.compress(CSV.encode()),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "title": "Results of 3 runs\n\n" + CSV,
    "titles with commas": "Results, May\nRun 1, final\n" + SEMICOLONS,
    "padded title": "Results,,\nSaved,2024,\n,,\n" + CSV + ",,\n,,\n",
    "comments": "# settings\n" + CSV + "# done\n",
    "code fence": f"```csv\n{CSV}```\n",
    "empty rows": CSV.replace("\n", "\n\n"),
    "untidy header": CSV.replace("name,t,regret", " Name , T,REGRET "),
    "space after comma": CSV.replace(",", ", "),
    "trailing commas": CSV.replace("\n", ",\n"),
    "trailing commas below the header": CSV.replace("5\n", "5,\n"),
    "trailing comma in the header": CSV.replace("regret", "regret,"),
    "joined files": CSV.replace("\nc,", "\nname,t,regret\nc,"),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_table(saved, way):
    table = read_table(saved(SAVED[way]))
    assert [column.lower() for column in table.columns] == ["name", "t", "regret"]
    assert table.text("name").tolist() == FRAME["name"].tolist()
    assert table.numbers("t").tolist() == FRAME["t"].tolist()
    assert table.numbers("regret").tolist() == FRAME["regret"].tolist()
    assert [table.is_numeric(column) for column in table.columns] == [False, True, True]


@pytest.mark.parametrize(
    ("way", "said"),
    [
        ("title", "Skipped line 1"),
        ("padded title", "Skipped lines 1 to 2"),
        ("empty rows", "empty rows: line 2, 4, 6."),
        ("joined files", "header: line 4"),
        ("comments", "comments: line 6"),
        ("pandas index", "row labels"),
        ("cp1252", "Windows-1252"),
        ("thousands points", "2.000 was read as 2000"),
    ],
)
def test_what_was_skipped_or_assumed_is_said(saved, way, said):
    table = read_table(saved(SAVED[way]))
    table.numbers("t")
    assert said in " ".join(table.notes)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("label", ["é", "2±1 °C", "€5", "it’s"])
def test_one_late_character_settles_the_encoding(saved, encoding, label):
    table = read_table(
        saved(("t,name\n" + f"1,{'a' * 500}\n" * 500 + f"2,{label}").encode(encoding))
    )
    assert (table.columns, table.text("name")[-1]) == (["t", "name"], label)


def test_a_clean_file_has_no_notes(saved):
    assert read_table(saved(CSV)).notes == []


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@pytest.mark.parametrize(("header", "names"), [("", ["1", "2"]), ("t y", ["t", "y"])])
def test_numpy_savetxt(tmp_path, delimiter, header, names):
    np.savetxt(tmp_path / "a", [[1, 2.5], [3, np.nan]], delimiter=delimiter, header=header)
    table = read_table(tmp_path / "a")
    assert table.columns == names
    np.testing.assert_array_equal(table.numbers(names[1]), [2.5, np.nan])


@pytest.mark.parametrize(
    ("content", "columns", "rows"),
    [
        ("t,0,1\n1,2,3\n2,3,4\n", ["t", "0", "1"], 2),
        (",0,1\n0,2,3\n1,3,4\n", ["0", "1"], 2),
        ("a,1,2\nb,2,3\n", ["1", "2", "3"], 2),
        ("t,y,setting\n1,2,a=1;b=2\n2,3,a=1;b=2\n", ["t", "y", "setting"], 2),
        ("colour,label\nred,yes\nblue,no\nred,no\n", ["colour", "label"], 3),
        ("a,b,c\n1,,\n2,3,4\n", ["a", "b", "c"], 2),
        ("#,t,y\n#1,1,2\n#2,2,3\n", ["#", "t", "y"], 2),
        ("   t     y\n   1   2.5\n  10  13.5\n", ["t", "y"], 2),
        ('{"a": 1}\n{"b": {"c": 2}, "a": null}\n', ["a", "b.c"], 2),
        ("1 2,5\n10 13,5\n", ["1", "2"], 2),
        ("(1, 2, 3);1\n(4, 5, 6);2\n", ["1", "2"], 2),
        ("mean regret\n1.5\n2.5\n", ["mean regret"], 2),
    ],
)
def test_header_and_rows_are_told_apart(saved, content, columns, rows):
    table = read_table(saved(content))
    assert (table.columns, len(table)) == (columns, rows)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("t,y\n", "no rows"),
        (b"PK\x03\x04\x00", "workbook"),
        (b"\x1f\x8b\x08", "damaged"),
        ("t,y\n1,2\n2,35".encode("utf-16")[:-1], "line 3: .* is not a number"),
        ("t,y\n1,2\n2,3\n3\n4,5\n", "line 4: expected 2 cells, but found 1"),
        ("t,y\n1,2\n2,3,5\n3,4\n", "line 3: expected 2 cells, but found 3"),
        ("t,y\n1,2,5\n2,3,5\n", "decimal commas need semicolons"),
        ("t mean y\n1 2\n2 3\n", "a name with a space needs quotes"),
        ('t,y\n1,2\n2,"3\n3,4\n', "line 3: a quote"),
        ('t,y\n"a\nb",1\n\n2,oops\n', r"data.txt, line 5: 'oops' in column y is not a number"),
        ("t,y\n1,1_2\n", "'1_2' in column y is not a number"),
        ('t,y\n1,"1,234"\n', "could be 1234 or 1.234"),
        ("t;y\n1;500\n2;1.500\n", "line 3.*could be 1.5 or 1500"),
        ("t,y\n1,2\n2,3,4\n3,4,5\n", "line 3: expected 2 cells"),
        ("t;y\n1;0,5\n2;0.5\n", "line 3.*another decimal mark"),
        ("t,y,y\n1,2,3\n", "several columns named 'y'"),
        ("t,z\n1,2\n", "no column 'y'; its columns are t, z"),
        ('{"y": 1}\n\n{"y": 2\n', "line 3: not valid JSON"),
    ],
)
def test_bad_or_ambiguous_input_names_its_cause(saved, content, message):
    with pytest.raises(ValueError, match=message):
        read_table(saved(content)).numbers(read_table(saved(content)).find("y"))


@pytest.mark.parametrize("form", ["id,y\n{},1\n{},2\n", '{{"id": {}}}\n{{"id": {}}}\n'])
def test_large_ids_stay_distinct(saved, form):
    ids = [str(2**70), str(2**70 + 1)]
    assert read_table(saved(form.format(*ids))).text("id").tolist() == ids


def test_missing_cells(saved):
    table = read_table(saved("name,y\nNA,NA\nNone,\nb,2\n"))
    assert table.text("name").tolist() == ["", "None", "b"]
    np.testing.assert_array_equal(table.numbers("y"), [np.nan, np.nan, 2])


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (CSV + "Total,1,2\n", "5"),
        (CSV + "\nＴＯＴＡＬ:,,2\n", "6"),
        ("t,y\n1,2\n2,3\n4,5\nMean,3.3\nGrand total,10\n", "5, 6"),
        ("t,name,y\n1,a,2\n2,a,3\n4,a,5\n7,Sum,10\n", "5"),
        (LINES + '{"name": "Total", "regret": 9}', "4"),
    ],
)
def test_closing_totals_are_left_out(saved, content, lines):
    table = read_table(saved(content))
    assert len(table) == 3
    assert f"Left out line {lines}, as a total or an average." in table.notes


def test_a_label_that_other_rows_have_is_no_total(saved):
    table = read_table(saved("name,y\ntotal,1\npart,2\nTotal,3\n"))
    assert (len(table), table.notes) == (3, [])


def test_a_statistic_that_may_name_a_method_is_kept_with_a_warning(saved):
    table = read_table(saved("name,y\nmode,1\ntrimmed,2\nmean,3\n"))
    assert len(table) == 3
    assert "line 4 looks like a total" in table.notes[0]


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CSV.encode("utf-16"))))
    assert len(read_table("-")) == 3


@pytest.mark.parametrize("content", [CSV, LINES, gzip.compress(CSV.encode() * 100)])
@pytest.mark.parametrize(("limit", "most"), [("BYTES", 40), ("CELLS", 8), ("COLUMNS", 2)])
def test_limits(saved, monkeypatch, content, limit, most):
    monkeypatch.setattr(source, f"MOST_{limit}", most)
    with pytest.raises(ValueError, match="the limit of"):
        read_table(saved(content))


@pytest.mark.parametrize(
    "content",
    [
        "1 0 -2.5 4",
        "1\n0\n-2.5\n4\n",
        "theta\n1\n0\n-2,5\n4\n",
        "theta\n\n1\n\n0\n\n-2.5\n\n4\n\n",
        "1,0\n-2.5,4\n",
        "[1, 0, -2.5, 4]",
        "[[1, 0],\n [-2.5, 4]]",
        '{"theta": [1, 0, -2.5, 4]}',
        '"x"\n"1" 1\n"2" 0\n"3" -2.5\n"4" 4\n',
        pd.Series([1, 0, -2.5, 4]).to_csv(),
        pd.DataFrame([[1, 0, -2.5, 4]]).to_csv(index=False),
    ],
)
def test_vectors(saved, content):
    assert read_vector(saved(content))[0].tolist() == [1, 0, -2.5, 4]


@pytest.mark.parametrize("content", ["1\nnan\n2\n", "nan\n1\n2\n", "1,,2\n", "[1, null]", "1 x 3"])
def test_a_vector_with_a_bad_entry_is_refused(saved, content):
    with pytest.raises(ValueError, match=r"line \d"):
        read_vector(saved(content))


@pytest.mark.parametrize("position", [0, 1, 2])
def test_a_column_with_a_missing_entry_is_refused_at_that_line(saved, position):
    theta = pd.Series([1, 0, -2.5, 4], name="theta").mask(lambda s: s.index == position)
    with pytest.raises(ValueError, match=f"line {position + 2}: the entry is missing"):
        read_vector(saved(theta.to_csv(index=False)))
