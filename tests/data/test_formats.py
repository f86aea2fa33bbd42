"""Workbooks, Parquet files, numpy arrays and nested JSON."""

import gzip
import io
import json
from datetime import date
from decimal import Decimal
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from greedybounds.data import read_table, read_vector, source
from greedybounds.data.binary import read_frame

FRAME = pd.DataFrame(
    {"name": ["é a", None, "c"], "t": [10, 2000, 30000], "regret": [0.5, np.nan, 1.125]}
)
ROWS = [list(FRAME.columns), ["é a", 10, 0.5], [None, 2000, None], ["c", 30000, 1.125]]
NESTED = [{"params": {"n": n, "model": {"name": "a"}}, "stats": {"mean": n / 2}} for n in (2, 4)]


def workbook(hidden=(), declares_size=True, **sheets):
    book, file = openpyxl.Workbook(write_only=not declares_size), io.BytesIO()
    for sheet in book.worksheets:
        book.remove(sheet)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.active = len(sheets) - 1
    book.save(file)
    return file.getvalue()


def edited(content, old, new, part="xl/worksheets/sheet1.xml"):
    """Return a workbook with its XML changed, as another program would have written it."""
    file = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as before, ZipFile(file, "w") as after:
        assert old in before.read(part)
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(old, new))
    return file.getvalue()


def strict(content):
    """Return a workbook in the namespaces of Strict Open XML."""
    usual, new = b"schemas.openxmlformats.org/", b"purl.oclc.org/ooxml/"
    content = edited(content, usual + b"spreadsheetml/2006/", new + b"spreadsheetml/")
    links = usual + b"officeDocument/2006/"
    return edited(content, links, new + b"officeDocument/", "_rels/.rels")


def zipped(name, text):
    with ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return file.getvalue()


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def contents(table):
    return {
        column: repr(table.numbers(column)) if table.is_numeric(column) else [*table.text(column)]
        for column in table.columns
    }


SAVED = {
    "xlsx": workbook(a=ROWS),
    "xlsx with titles": workbook(a=[["Results, May"], ["Saved", 2024], [], *ROWS]),
    "xlsx from C3": workbook(a=[[], [], *([None, None, *row] for row in ROWS)]),
    "xlsx with no size": workbook(declares_size=False, a=ROWS),
    "xlsx with too large a size": edited(workbook(a=ROWS), b"A1:C4", b"A1:AMJ1048576"),
    "xlsx with too small a size": edited(workbook(a=ROWS), b"A1:C4", b"A1:A1"),
    "xlsx with a far formatted cell": edited(
        workbook(a=ROWS),
        b"</sheetData>",
        b'<row r="99999"><c r="XFD99999" s="0"/></row></sheetData>',
    ),
    "xlsx with a merged title": edited(
        workbook(a=[["Results"], [], *ROWS]),
        b"</sheetData>",
        b'</sheetData><mergeCells><mergeCell ref="A1:C2"/></mergeCells>',
    ),
    "xlsx with relative links": edited(
        workbook(a=ROWS), b'Target="/xl/', b'Target="', "xl/_rels/workbook.xml.rels"
    ),
    "xlsx with a comment and a repeated header": workbook(
        a=[*ROWS[:2], ["# more"], ROWS[0], *ROWS[2:]]
    ),
    "xlsx with numbers as text": workbook(a=[ROWS[0], ["é a", " 10", "0,5"], *ROWS[2:]]),
    "parquet": FRAME.to_parquet(),
    "parquet with a named index": FRAME.set_index("name").to_parquet(),
    "parquet with row labels": FRAME.set_axis([7, 3, 5]).to_parquet(),
    "parquet with small types": FRAME.astype({"name": "category", "regret": "f4"}).to_parquet(),
    "parquet gzipped": gzip.compress(FRAME.to_parquet()),
    "npy with fields": npy(
        np.array(
            [("é a", 10, 0.5), ("", 2000, np.nan), ("c", 30000, 1.125)],
            dtype=[("name", "U3"), ("t", ">i8"), ("regret", "f4")],
        )
    ),
    "json under a key": json.dumps({"version": 1, "tags": ["a"], "rows": FRAME.to_dict("records")}),
    "json table": FRAME.to_json(orient="table", index=False),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_format_gives_what_the_csv_gives(saved, way):
    expected, found = read_table(saved(FRAME.to_csv(index=False))), read_table(saved(SAVED[way]))
    assert found.columns == expected.columns
    assert contents(found) == contents(expected)


TYPED = {
    "xlsx": lambda y: workbook(a=[["y"], *([value] for value in y)]),
    "parquet": lambda y: pd.DataFrame({"y": [Decimal(str(value)) for value in y]}).to_parquet(),
    "npy": lambda y: npy(np.array([(value,) for value in y], dtype=[("y", "f8")])),
    "json": lambda y: json.dumps({"y": y}),
}


@pytest.mark.parametrize("way", TYPED)
def test_a_stored_number_is_never_ambiguous(saved, way):
    y = [500, 2.375, 5.625, 7.875]
    table = read_table(saved(TYPED[way](y)))
    assert table.numbers("y").tolist() == y
    assert "In column" not in str(table.notes)


def test_a_frame_keeps_numbers_and_spells_the_rest():
    table = read_frame(
        pd.DataFrame(
            {
                "mixed": [500, 2.375, "1,5"],
                "small": np.float32([0.1, 0.2, 0.3]),
                "flag": [True, False, True],
                "day": pd.to_datetime([date(2024, 5, 1), None, date(2024, 5, 2)]),
                "id": [2**70, 2**70 + 1, None],
            }
        )
    )
    assert table.numbers("mixed").tolist() == [500, 2.375, 1.5]
    assert table.numbers("small").tolist() == np.float32([0.1, 0.2, 0.3]).tolist()
    assert table.text("small").tolist() == ["0.1", "0.2", "0.3"]
    assert not table.is_numeric("flag")
    assert table.text("day").tolist() == ["2024-05-01", "", "2024-05-02"]
    assert table.text("id").tolist() == [str(2**70), str(2**70 + 1), ""]


def test_a_number_past_the_largest_float_is_infinite(saved):
    assert read_table(saved(json.dumps({"y": [1, 10**400]}))).numbers("y").tolist() == [1, np.inf]


@pytest.mark.parametrize(
    ("y", "message"),
    [([0.07, "5%"], "'5%' in column y is not a number"), ([500, "1.000"], "could be 1 or 1000")],
)
def test_doubtful_text_beside_stored_numbers_is_refused(saved, y, message):
    with pytest.raises(ValueError, match=f"line 3: .*{message}"):
        read_table(saved(TYPED["xlsx"](y))).numbers("y")


def test_merged_cells_count_in_each_row_and_blank_ones_stay_blank(saved):
    frame = pd.DataFrame({"algo": [*"aabb"], "t": [1, 2, 1, 2], "y": [1, None, 3, 4]})
    frame.set_index(["algo", "t"]).to_excel(file := io.BytesIO(), startrow=2, startcol=1)
    assert contents(read_table(saved(file.getvalue()))) == contents(read_frame(frame))


def test_a_formula_gives_its_saved_value_or_says_that_it_has_none(saved):
    content = workbook(a=[["n", "y"], [1, 1], [4, "=SQRT(A3)"]])
    table = read_table(saved(content))
    assert table.numbers("n").tolist() == [1, 4]
    with pytest.raises(ValueError, match=r"line 3: .*formula with no saved value.* in column y"):
        table.numbers("y")
    calculated = edited(content, b"</f><v />", b"</f><v>2</v>")
    assert read_table(saved(calculated)).numbers("y").tolist() == [1, 2]
    empty_text = edited(content, b'<c r="B3">', b'<c r="B3" t="str">')
    assert read_table(saved(empty_text)).is_missing("y").tolist() == [False, True]


def test_formulas_are_looked_for_in_the_sheet_that_is_read(saved):
    content = workbook(hidden=["a"], a=[["y"], ["=1"], [2]], b=[["y"], [1], ["=2"]])
    with pytest.raises(ValueError, match=r"sheet b\), line 3: .*no saved value"):
        read_table(saved(content)).numbers("y")


def test_a_sheet_of_numbers_with_units_holds_numbers(saved):
    content = workbook(Runs=[["time"], ["5 ms"], ["2 s"]], Other=[[1]])
    assert read_table(saved(content)).numbers("time").tolist() == [0.005, 2]


def test_the_sheet_that_was_read_is_named(saved):
    content = workbook(hidden=["Old"], Old=[[1]], Empty=[], About=[["Notes"]], Runs=ROWS, Sum=[[2]])
    table = read_table(saved(content))
    assert table.notes == ["Read the sheet 'Runs', and not 'Old', 'Empty', 'About', 'Sum'."]
    with pytest.raises(ValueError, match=r"\(sheet Runs\) has no column"):
        table.find("y")
    assert read_table(saved(SAVED["xlsx"])).notes == []


def test_an_error_gives_the_row_of_the_sheet(saved):
    table = read_table(saved(workbook(a=[["Title"], [], ["t", "mean\ny"], [1, 2], [2, "#DIV/0!"]])))
    with pytest.raises(ValueError, match="line 5: '#DIV/0!' in column mean y"):
        table.numbers("mean y")


def test_large_ids_stay_distinct_beside_missing_ones(saved):
    frame = pd.DataFrame({"id": pd.array([2**60, 2**60 + 1, None], dtype="Int64")})
    ids = read_table(saved(frame.to_parquet())).text("id")
    assert ids.tolist() == [str(2**60), str(2**60 + 1), ""]


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(map(json.dumps, NESTED)),
        json.dumps(NESTED),
        json.dumps({"machine_info": {"cpu": {"count": 2}}, "benchmarks": NESTED, "version": "5"}),
    ],
)
def test_nested_fields_have_dotted_names(saved, content):
    table = read_table(saved(content))
    assert table.columns == ["params.n", "params.model.name", "stats.mean"]
    assert table.numbers("stats.mean").tolist() == [1, 2]
    assert len(set(table.text("params"))) == 2  # The whole object can still label a run.


@pytest.mark.parametrize("join", ["\n".join, lambda rows: f"[{','.join(rows)}]"])
def test_a_nested_field_may_first_appear_late(saved, join):
    rows = ['{"t": 1, "p": null}'] * 2500 + ['{"p": {"n": 3, "s": "\\ud800"}, "t": 2}']
    table = read_table(saved(join(rows)))
    np.testing.assert_array_equal(table.numbers("p.n")[-2:], [np.nan, 3])
    assert table.line(2500) == 2501


@pytest.mark.parametrize(
    "content",
    [
        npy([1, 0, -2.5, 4]),
        npy(np.asfortranarray([[1, 0], [-2.5, 4]])),
        workbook(a=[[1, 0, -2.5, 4]]),
        workbook(a=[["theta"], [1], [0], [-2.5], [4]]),
        pd.DataFrame({"theta": [1, 0, -2.5, 4]}).to_parquet(),
        '{"theta": [1, 0, -2.5, 4]}',
    ],
    ids=range(6),
)
def test_vectors(saved, content):
    assert read_vector(saved(content))[0].tolist() == [1, 0, -2.5, 4]


REFUSED = {
    "xlsx workbook: File is not a zip": SAVED["xlsx"][:-100],
    "Parquet file: .*magic bytes": SAVED["parquet"][:-100],
    "npy array: .*(EOF|read)": npy(np.ones(100))[:-100],
    "allow_pickle=False": npy(np.array([{}])),
    "too many dimensions": npy(np.ones((2, 2, 2))),
    "has no rows": npy([]),
    "no rows of data": FRAME[:0].to_parquet(),
    "is empty": workbook(a=[]),
    "Strict Open XML format; save it as": strict(SAVED["xlsx"]),
    "another kind of zip archive": zipped("results.csv", "t,y\n1,2\n"),
    "no visible sheet": edited(SAVED["xlsx"], b'"visible"', b'"hidden"', "xl/workbook.xml"),
    "an .xls workbook": b"\xd0\xcf\x11\xe0\xa1\xb1",
    "damaged or is not a text file": b"t,y\n1,2\n\0\0\0\0",
    "nested too deeply": b'{"a":' * 100_000,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_gets_one_line_that_names_the_cause(saved, cause):
    with pytest.raises(ValueError, match=cause) as refused:
        read_table(saved(REFUSED[cause]))
    assert "\n" not in str(refused.value)


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize(("limit", "most"), [("BYTES", 40), ("CELLS", 8), ("COLUMNS", 2)])
def test_limits(saved, monkeypatch, way, limit, most):
    monkeypatch.setattr(source, f"MOST_{limit}", most)
    with pytest.raises(ValueError, match="the limit of"):
        read_table(saved(SAVED[way]))


def test_the_limit_on_bytes_applies_after_unpacking(saved, monkeypatch):
    labels = [f"{n:01000}" for n in range(200)]
    monkeypatch.setattr(source, "MOST_BYTES", 100_000)
    for content in workbook(a=[[x] for x in labels]), pd.DataFrame({"a": labels}).to_parquet():
        assert len(content) < source.MOST_BYTES
        with pytest.raises(ValueError, match="larger than the limit"):
            read_table(saved(content))


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_filled(saved):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(file)
    with pytest.raises(ValueError, match="limit of 50,000,000 cells"):
        read_table(saved(file.getvalue()))


def test_a_stray_space_far_away_adds_no_cells(saved):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["A2"], book.active["XFD100000"] = "y", 2, " "
    book.save(file)
    assert read_table(saved(file.getvalue())).numbers("y").tolist() == [2]
