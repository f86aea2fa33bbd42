"""The rows that open a report on the paper say what the results under them say, and no more."""

import re
from html import unescape
from pathlib import Path

import pytest

from greedybounds import paper_claims
from greedybounds.bounds.language.statement import Statement
from greedybounds.report import outline, overview, summary, wording
from greedybounds.report.as_html import Html
from greedybounds.report.as_markdown import Markdown
from greedybounds.report.formulas import typeset
from greedybounds.report.write import exported
from greedybounds.results.base import Measured, Profile
from greedybounds.results.records import Report, Subject
from greedybounds.results.theorems import TheoremResult

FORMULA = r"\mathrm{error} \leq C \, w"
VIOLATED = {"verdict": "violated", "expected": ["violated"]}
ABOUT = "The error.\n\nCondition: n is at least\n1.5 p. More words.\n"


def theorem(suffix="", **fields):
    usual = {"verdict": "holds", "expected": ["holds"], "formula": FORMULA, "about": ABOUT}
    return TheoremResult(id=f"paper/error{suffix}", **usual | fields)


def paper(*theorems, claims=()):
    return Report(subject=Subject(citation="A"), theorems=theorems, claims=claims)


@pytest.fixture(params=[Html({}), Markdown({})], ids=["html", "md"])
def first_screen(request):
    def read(report):
        page = outline.report_page(request.param, report)
        top = page[: page.index("Each plot shows how close")]
        return unescape(
            re.sub(r"(?s)<head>.*</head>|<svg.*?</svg>|<.*?>|\(#.*?\)|[][*\\]", "", top)
        )

    return read


@pytest.mark.parametrize(
    ("main", "others", "answer"),
    [
        ({}, {}, "survived"),
        ({}, {"-any": {}}, "survived"),
        ({}, {"-as-read": VIOLATED}, "survived only with a condition"),
        ({}, {"-as-read": VIOLATED, "-any": VIOLATED}, "violated"),
        ({}, {"-any": {"verdict": "violated"}}, "violated"),
        ({}, {"-any": {"verdict": "error"}}, "not settled"),
        ({}, {"-as-read": {"expected": ["violated"]}}, "not settled"),
        ({"verdict": "inconclusive"}, {"-as-read": VIOLATED}, "not settled"),
        ({"verdict": "violated"}, {"-as-read": VIOLATED}, "violated"),
        ({"verdict": "skipped"}, {"-any": {}}, "not searched"),
    ],
)
def test_a_claims_forms_share_a_row_and_each_bears_on_its_answer(main, others, answer):
    forms = [theorem(suffix, **fields) for suffix, fields in others.items()]
    [row] = summary.rows(paper(*forms, theorem(**main)))
    assert row.answer[0] == answer


@pytest.mark.parametrize(
    ("fields", "answer"),
    [
        (VIOLATED, "survived"),  # a misprint, which has another formula
        (VIOLATED | {"formula": FORMULA, "control": True}, "survived"),
        (VIOLATED | {"formula": FORMULA}, "violated in part"),
        ({"verdict": "violated"}, "violated in part"),
        ({"verdict": "error"}, "not settled"),
        ({"expected": ["violated"], "control": True}, "not settled"),
    ],
)
def test_a_slice_is_named_only_if_it_casts_doubt(result, first_screen, fields, answer):
    report = paper(theorem(), claims=[result("a-slice", theorem="paper/error", **fields)])
    assert summary.rows(report)[0].answer[0] == answer
    assert ("a-slice" in first_screen(report)) == (answer != "survived")


def test_the_first_screen_counts_rows_alone_and_states_the_condition(result, first_screen):
    control = result("control", theorem="paper/error", control=True, **VIOLATED)
    report = paper(theorem(held_fixed={"k": 2}), theorem("-as-read", **VIOLATED), claims=[control])
    text = first_screen(report)

    assert "In part: of 1 claim checked, 1 survived only with a condition." in text
    assert "Condition: n is at least 1.5 p. " in text
    assert "Without the condition: violated." in text
    assert "own section says what its search held fixed" in text
    assert "as expected" not in text
    assert summary.score(report) == (
        "2 of 2 statements came out as expected (1 holds, 1 violated). "
        "1 of 1 control came out as expected (1 violated)."
    )


def test_a_form_that_was_checked_alone_has_its_own_row_and_no_condition(result, first_screen):
    claims = [result("a", theorem="paper/other")]
    text = first_screen(paper(theorem("-as-read", **VIOLATED), claims=claims))

    assert "of 2 claims checked, 1 not searched, 1 violated." in text
    assert "1.5 p" not in text


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, "survived. C moves by a factor of 1.5 1.08, 2.06."),
        ({"constant_interval": None}, "survived. C moves by a factor of 1.5."),
        ({"constant": None}, "survived."),
        ({"statement": "y <= C k"}, "survived. The bound is written in another form there."),
        (VIOLATED, "violated."),
        ({"verdict": "inconclusive"}, "inconclusive."),
    ],
)
def test_a_searched_adversary_and_how_far_it_moves_the_constant(first_screen, fields, words):
    searched = theorem("-any", **{"constant": 3, "constant_interval": (2.7, 3.3)} | fields)
    text = first_screen(paper(theorem(constant=2, constant_interval=(1.6, 2.5)), searched))

    assert f"Against a searched adversary and θ: {words}" in text
    assert ("C moves" in text) == ("C moves" in words)


def test_the_small_plot_follows_the_variable_that_fails():
    def along(variable, ratios, verdict="holds"):
        values = enumerate(ratios, 1)
        points = [Measured(setting={variable: x}, ratio=y, runs=1) for x, y in values]
        return Profile(variable=variable, limit="large", verdict=verdict, points=points)

    flat = [along("n", [1, 1]), along("p", [2, 2])]
    rising = [along("n", [None]), along("p", [2, 8, None], "violated")]
    report = paper(theorem(profiles=flat), theorem("-as-read", profiles=rising, **VIOLATED))

    assert list(overview.small_plot_lines(*summary.rows(report)).values()) == [rising[1], flat[1]]
    files = exported(report, Path(), ["md"])
    assert "(figures/row_0.svg)" in files[Path("report.md")]
    assert "no condition" in files[Path("figures/row_0.svg")]


def test_the_proof_shares_a_row_which_a_failed_step_leaves_unsettled(first_screen):
    regret = theorem().model_copy(update={"id": "paper/single-regret"})
    proof = theorem().model_copy(update={"id": "paper/proof"})
    assert [row.answer[0] for row in summary.rows(paper(regret, proof))] == ["survived"]
    assert "step by step: survived" in first_screen(paper(regret, proof))
    proof.steps, proof.failed_step = [theorem(verdict="violated")], 1
    assert [row.answer[0] for row in summary.rows(paper(regret, proof))] == ["not settled"]
    assert "step 1 of its proof fails" in first_screen(paper(regret, proof))


def test_an_older_reports_tex_gets_the_same_symbols():
    old = r"\mathrm{needed\ warm\ start} \leq \kappa\,w^{2} \ln n"
    assert wording.in_papers_symbols(old) == r"T_0 \leq \kappa\,w(A)^{2} \ln T_e"


MEASURED = [stated for stated in paper_claims("paper/*") if stated.bandit or stated.measure]


@pytest.mark.parametrize("stated", MEASURED, ids=lambda stated: stated.id)
def test_each_of_the_papers_bounds_is_set_in_its_symbols(stated):
    tex = wording.in_papers_symbols(Statement(stated.statement).latex())
    assert set(re.findall(r"\\mathrm\{(.*?)\}", tex)) <= {"Reg", "RE"}
    assert typeset(tex, "a")
