import re
from html import unescape
from xml.etree import ElementTree

import matplotlib
import pytest
from markdown_it import MarkdownIt

from greedybounds.analysis.comparison import Compared, compare
from greedybounds.analysis.fitting import fit_slope
from greedybounds.report import as_markdown, canvas
from greedybounds.report.figures import safe_names
from greedybounds.report.wording import one_line
from greedybounds.report.write import write_comparison, write_report
from greedybounds.results.records import Difference, Report
from greedybounds.results.store import load_report


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_markdown_shows_every_figure_and_each_is_valid(written, mixed_report):
    shown = re.findall(r"\]\((figures/.*)\)", (written / "report.md").read_text("utf-8"))

    assert load_report(written / "report.json") == mixed_report
    assert set(contents(written)) == {"report.json", "report.html", "report.md", *shown}
    assert len(shown) == 1 + 7 + 4  # the overview, the measured claims and the known studies
    for path in shown:
        assert not ElementTree.parse(written / path).findall(".//{*}script")


def test_users_text_stays_text_in_markdown(written, hostile):
    parser = MarkdownIt().enable("table")
    blocks = parser.parse((written / "report.md").read_text("utf-8"))
    tokens = [*blocks, *(child for block in blocks for child in block.children or ())]

    raw = "".join(token.content for token in tokens if token.type.startswith("html"))
    assert set(re.findall(r"<(\w+)", raw)) == {"a", "details", "summary"}
    assert all(t.attrs["href"].startswith("#") for t in tokens if t.type == "link_open")
    page = unescape(parser.renderer.render(blocks, parser.options, {}))
    assert f"<td>{one_line(hostile)}</td>" in page


def test_both_pages_have_the_same_sections_in_the_same_order(written):
    page, markdown = ((written / f"report.{kind}").read_text("utf-8") for kind in ("html", "md"))
    in_html = re.findall(r'<h2>(.*?)</h2>|<article id="(.*?)"|<summary>(.*?)<', page)
    in_markdown = re.findall(r'(?m)^## (.*)|^### <a id="(.*?)"|<summary>(.*?)<', markdown)

    assert ("", "error-square", "") in in_html
    assert in_html == in_markdown


def test_names_are_safe_and_distinct():
    ids = ["a-b", "a/b", "A-B", "a-b", "../..", "日本", "中国", "overview", "nul", "x" * 300]
    names = safe_names(ids)

    assert names[0] == "a-b"
    assert len({*names, "overview", "nul"}) == len(ids) + 2
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9-]{0,70}", name) for name in names)


def test_output_ignores_and_keeps_the_users_matplotlib_settings(result, tmp_path):
    report = Report(claims=[result("a")])
    write_report(report, tmp_path / "plain")
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "savefig.bbox": "tight"}):
        before = matplotlib.rcParams.copy()
        write_report(report, tmp_path / "styled")
        assert dict.items(matplotlib.rcParams) == dict.items(before)

    assert contents(tmp_path / "plain") == contents(tmp_path / "styled")


def test_a_layouts_last_digits_do_not_change_a_figure():
    def drawing(error):
        figure, (axes,) = canvas.panels("A", [2])
        axes.plot([1, 2])
        figure.get_layout_engine().execute = lambda _: axes.set_position(
            (0.1 + error, 0.1, 0.8, 0.8)
        )
        return figure

    assert canvas.svg(lambda: drawing(0), "a") == canvas.svg(lambda: drawing(1e-15), "a")


def test_only_the_earlier_reports_figures_are_removed(result, tmp_path):
    write_report(Report(claims=[result("old")]), tmp_path)
    (tmp_path / "figures" / "mine.svg").write_text("mine")
    write_report(Report(claims=[result("new")]), tmp_path)

    assert set(contents(tmp_path / "figures")) == {"overview.svg", "new.svg", "mine.svg"}


def test_a_failure_leaves_the_last_report_whole(result, tmp_path, monkeypatch):
    write_report(Report(claims=[result("old")]), tmp_path)
    before = contents(tmp_path)
    monkeypatch.setattr(as_markdown.Markdown, "page", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        write_report(Report(claims=[result("new")]), tmp_path)

    (tmp_path / "report-not-drawn.json").unlink()
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("y", "exponent", "question"),
    [([1, 2, 4], None, "Fitted rates"), ([0, 0, 4], 1, "Do the"), ([0, 0, 0], 1, "Do the")],
)
def test_a_fit_makes_a_report(tmp_path, y, exponent, question):
    (tmp_path / "report.json").write_text("damaged")
    write_report(Report(claims=[fit_slope([1, 2, 4], y, exponent=exponent)]), tmp_path)

    page = (tmp_path / "report.md").read_text("utf-8")
    assert page.startswith(f"# {question}")
    assert "None" not in page.replace("None of those", "")


def test_a_comparison_overlays_old_and_new(result, hostile, tmp_path):
    old = Report(claims=[result("a"), result(hostile)])
    new = Report(claims=[result("a", slope=0.7)])
    changes = [
        Compared(old.claims[0], new.claims[0], Difference(id="a", change="worse")),
        Compared(old.claims[1], None, Difference(id=hostile, change="missing")),
    ]
    write_comparison(old, new, changes, tmp_path)

    files = contents(tmp_path)
    assert b"slope 0.500" in files["comparison-figures/a.svg"]
    assert b"slope 0.700" in files["comparison-figures/a.svg"]
    for page in ("comparison.html", "comparison.md"):
        assert b"Yes: 1 worse, 1 missing" in files[page]
        assert b"<script" not in files[page]

    write_comparison(old, new, changes[1:], tmp_path)
    assert set(contents(tmp_path)) == {"comparison.html", "comparison.md"}


def test_each_policy_is_overlaid_on_its_own_baseline(result):
    first, second = result("a", policy="first"), result("a", policy="second")
    entries = compare(Report(claims=[first, second]), Report(claims=[second, first]))

    assert [(entry.old, entry.new) for entry in entries] == [(second, second), (first, first)]


def test_notebooks_get_tables_and_plots(mixed_report):
    for shown in (mixed_report, mixed_report.claims[6], mixed_report.studies[0]):
        html = shown._repr_html_()
        assert "<table" in html
        assert 'src="data:image/svg+xml;base64,' in html
        assert "<script" not in html
    assert "Boom." in mixed_report.claims[7]._repr_html_()
