"""What the pages say about a theorem: how far a pass goes, and profiles that decide nothing."""

import re
from html import unescape
from pathlib import Path

import pytest

from greedybounds.report import canvas, summary, tables, theorems, wording
from greedybounds.report.write import exported
from greedybounds.results.base import Measured, Profile
from greedybounds.results.records import Report, Subject
from greedybounds.results.theorems import TheoremResult

FIXED = {"adversary": "bisect", "kappa": 0.1}
LISTED = "adversary = bisect, kappa = 0.1"
SURVIVED = "no counterexample was found on the stated ranges"


def theorem(name="t", verdict="tight", **fields):
    return TheoremResult(id=name, verdict=verdict, expected=["tight", "holds"], **fields)


def profile(variable, values, verdict="inconclusive", limit="large", **fields):
    points = [Measured(setting={variable: value}, ratio=1.5, runs=1) for value in values]
    return Profile(variable=variable, limit=limit, verdict=verdict, points=points, **fields)


def source(report, kind):
    if kind == "notebook":
        return report._repr_html_()
    return exported(report, Path(), [kind])[Path(f"report.{kind}")]


def words(report, kind):
    return unescape(re.sub(r"(?s)<head>.*</head>|<.*?>|\*\*", "", source(report, kind)))


@pytest.fixture(params=["html", "md", "notebook"])
def kind(request):
    return request.param


@pytest.mark.parametrize("about", [{}, {"subject": Subject(citation="A")}, {"policy": "oful"}])
def test_a_pass_is_never_a_bare_yes(result, about):
    for claims in ([], [result("a")]):
        answer = summary.overall(Report(theorems=[theorem()], claims=claims, **about))
        assert SURVIVED in answer.words
        assert "Yes" not in answer.words


def test_the_opening_names_what_was_fixed_and_the_values_are_given_once(kind):
    passed = theorem(held_fixed=FIXED, reason=f"Tight. Held fixed: {LISTED}.")
    text = words(Report(theorems=[passed], claims=[]), kind)

    assert text.count(SURVIVED) == text.count(LISTED) == text.count("Held fixed") == 1
    assert text.index("adversary, kappa") < text.index("came out as expected")


def test_a_theorem_in_a_notebook_says_how_far_its_pass_goes():
    text = words(theorem(held_fixed=FIXED, reason=f"Tight. Held fixed: {LISTED}."), "notebook")
    assert text.count(SURVIVED) == text.count(LISTED) == 1


def test_the_rest_of_the_reason_is_kept():
    reason = f"C is 0.5. Held fixed: {LISTED}. More."
    assert (
        wording.reason_beside_facts(theorem(held_fixed=FIXED, reason=reason)) == "C is 0.5. More."
    )
    assert wording.reason_beside_facts(theorem(reason=reason)) == reason


def test_an_old_report_says_nothing_about_what_was_fixed(kind):
    assert "fixed" not in words(Report(theorems=[theorem()], claims=[]), kind)


def test_among_many_theorems_the_opening_speaks_of_the_passes_alone(kind):
    many = [theorem(f"t{i}", held_fixed={f"x{i}": 1, "k": 2}) for i in range(11)]
    failed = theorem("wrong", "violated", held_fixed={"model": "single"})
    text = words(Report(theorems=[failed, *many], claims=[]), kind)
    opening = text[: text.index("came out as expected")]

    for part in (f"a theorem survived, {SURVIVED}", "own section says what its search held fixed"):
        assert part in opening
    assert "model" not in opening
    assert "x10 = 1, k = 2" in text
    assert SURVIVED not in words(Report(theorems=[failed], claims=[]), kind)


def test_users_text_in_a_theorem_stays_text(kind, hostile):
    texts = dict.fromkeys(["title", "statement", "reason", "domain"], hostile)
    odd = theorem(hostile, held_fixed={hostile: hostile}, **texts)
    page = source(Report(theorems=[odd, theorem()], claims=[]), kind)

    assert "&lt;script&gt;" in page
    assert not re.search("<script|<img src=x|\n# heading" if kind == "md" else "<script", page)


def test_a_variable_with_no_verdict_of_its_own_has_no_word_and_no_colour():
    skipped = profile("n", [2, 4, 8], "skipped", slope=0.0, fitted=(2, 8))
    result = theorem(verdict="violated", profiles=[skipped, profile("p", [2, 4], "violated")])
    axes = theorems.profiles_figure(result).axes[0]

    assert list(tables.profile_slopes(result)["verdict"]) == ["", "violated"]
    assert axes.get_title() + axes.get_title("left") == "slope 0.00"
    assert {line.get_color() for line in axes.lines} == {canvas.INK, canvas.GREY}


def test_a_papers_table_sets_the_statement_as_it_was_read_then_gives_the_slopes():
    slope = profile("λ", [2, 4], "tight", slope=0.0123, interval=(-0.05, 0.07))
    stated = {
        "statement": r"e \le C\lambda\delta",
        "reading": "e <= C * λ * delta",
        "constant": 1.5,
    }
    unexpected = theorem("u", "violated")
    report = Report(theorems=[theorem(profiles=[slope], **stated), unexpected], claims=[])
    text = exported(report, Path(), ["latex"])[Path("tables/theorems.tex")]

    assert r"t & $e \leq C \, \lambda \, \delta$ & tight & 1.5 \\" in text
    assert r"t & \ensuremath{\lambda} & 0.012 & $-$0.05 & 0.07 & tight \\" in text
    assert text.isascii()
    assert "EXPECTED" not in text


@pytest.mark.filterwarnings("error")
def test_a_check_that_was_cut_short_is_drawn(kind):
    profiles = [profile("p", [4])]
    report = Report(theorems=[theorem(verdict="inconclusive", profiles=profiles)], claims=[])
    page = source(report.theorems[0] if kind == "notebook" else report, kind)

    assert "svg" in page
    assert not re.search(r"\b(nan|None)\b", page)
    assert tables.worst_settings(report.theorems[0]).to_numpy().tolist() == [["p", 4, 1.5, 1]]
