import csv

import pandas as pd
import pytest
from typer.testing import CliRunner

from greedybounds.cli import app
from greedybounds.report import as_markdown
from greedybounds.report.markup import csv_table, latex_table


@pytest.fixture
def export(written, tmp_path):
    def run(*arguments):
        command = ["export", str(written / "report.json"), "--out", str(tmp_path), *arguments]
        assert CliRunner().invoke(app, command, catch_exceptions=False).exit_code == 0
        return {path.name: path for path in tmp_path.rglob("*.*")}

    return run


def test_every_format_is_drawn_again_from_the_stored_report(export, written):
    files = export("re-*")

    figures = ("overview", "re-sigma", "re-transition")
    tables = ("verdicts", "measurements", "study-re-transition")
    assert set(files) == {
        *(f"{name}.{suffix}" for name in figures for suffix in ("pdf", "svg")),
        *(f"{name}.{suffix}" for name in tables for suffix in ("tex", "csv")),
        *("report.html", "report.md"),
    }
    assert "at most T$^{0.5}$" in files["verdicts.tex"].read_text("utf-8")
    assert files["re-sigma.pdf"].read_bytes().startswith(b"%PDF")
    assert files["re-sigma.svg"].read_bytes() == (written / "figures/re-sigma.svg").read_bytes()


def test_users_text_can_be_drawn_as_pdf(export, hostile):
    assert len(export(hostile, "--format", "pdf")) == 2


def test_spreadsheets_get_numbers_and_no_formulas(export):
    cells = [
        cell
        for path in export("--format", "csv").values()
        for row in csv.reader(path.read_text("utf-8").splitlines())
        for cell in row
    ]
    assert {cell for cell in cells if cell.startswith(("=", "+", "-", "@"))} == {"-1.5"}
    assert any(cell.startswith("'=1+1") for cell in cells)


def test_a_glob_that_matches_nothing_is_refused(export):
    with pytest.raises(ValueError, match="unknown claim 'nothing'"):
        export("re-*", "nothing")


def test_latex_keeps_text_as_text():
    written = latex_table(pd.DataFrame({"a_b": ["[\\input{x} 5% & $y$\n"], "n": [2.0]}))

    assert r"a\_b & n \\" in written
    assert r"{[}\textbackslash{}input\{x\} 5\% \& \$y\$ & 2 \\" in written


def test_latex_has_a_command_for_each_sign_that_pdflatex_lacks():
    written = latex_table(pd.DataFrame({"a": ["ℙ[∑ 𝔼 ∣ A ⪯ B] ≤ ‖σ‖ √ϵ", "Müller", "名前"]}))
    assert {char for char in written if not char.isascii()} == {*"ü名前"}
    assert r"\preceq" in written


def test_latex_has_booktabs_rules_and_aligned_decimals():
    written = latex_table(pd.DataFrame({"x": [12, -0.5, 1.125]}, dtype=object))

    for part in (r"\toprule", r"12\phantom{.125}", r"$-$0.5\phantom{25}", r"1.125 \\"):
        assert part in written


def test_a_long_latex_table_is_split_into_pages_that_shrink_to_fit():
    written = latex_table(pd.DataFrame({"n": range(41)}))

    assert written.count(r"\resizebox") == written.count(r"n \\") == 2
    assert r"40 \\" in written


def test_csv_keeps_counts_whole_beside_gaps_and_keeps_every_digit():
    table = pd.DataFrame({"runs": [48, None], "mean": [1 / 3, 2.0]}, dtype=object)

    assert csv_table(table) == "runs,mean\r\n48,0.3333333333333333\r\n,2.0\r\n"


@pytest.mark.parametrize(
    ("text", "escaped"), [("1. a", r"1\. a"), ("- a", r"\- a"), ("-0.5", "-0.5"), ("$a$", r"\$a\$")]
)
def test_markdown_text_starts_no_list_or_mathematics(text, escaped):
    assert as_markdown.escaped(text) == escaped
