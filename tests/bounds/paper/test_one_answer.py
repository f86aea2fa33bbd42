"""The README, the reference report and `make report` say the same about each of the claims.

test_claims.py shows that each check of `make report` still has the verdict that it expects.
"""

import re
from pathlib import Path

import pytest

from greedybounds import load_report, paper_claims
from greedybounds.report.summary import short_answers

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def reference():
    return load_report(ROOT / "reports/report.json")


def test_the_reference_has_every_check_as_it_is_now_stated_and_expected(reference):
    declared = paper_claims("*", "paper/*", profile="full")
    assert {each.id: (" ".join(each.statement.split()), True) for each in declared} == {
        each.id: (each.statement, each.passed) for each in reference.checked
    }
    expected = {each.id: each.expected for each in declared}
    assert all(each.verdict in expected[each.id] for each in reference.checked)


def test_the_checks_of_the_quick_profile_give_the_same_answers(reference):
    quick = {each.id for each in paper_claims("*", "paper/*")}
    part = {
        kind: [each for each in getattr(reference, kind) if each.id in quick]
        for kind in ("theorems", "claims")
    }
    assert short_answers(reference.model_copy(update=part)) == short_answers(reference)


def test_the_readme_gives_the_same_answers(reference):
    section = (ROOT / "README.md").read_text("utf-8").split("## Does the paper hold?")[1]
    _, *rows = re.findall(r"(?m)^\| (.*?) \|.*?\| (.*?) \|", section.split("\n## ")[0])
    assert dict(rows) == {name: answer for name, answer, _ in short_answers(reference)}
    assert len(rows) == 6
