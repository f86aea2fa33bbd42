"""A draft's marked formulas, checked from the command line, from Python and in pytest."""

from pathlib import Path

import pytest

import greedybounds as gb

DRAFT = r"""\newcommand{\sq}[1]{#1^2}
% assume: a, b > 0
% check:
\begin{align}
  \sq{(a + b)} &= \sq a + 2ab + \sq b \label{eq:square} \\
    &\le \sq a + ab + \sq b
\end{align}
% check:
Also $2ab \le \sq a + \sq b$, and
% check:
\[ \undefined{a} \le b \]
\[ R_T \le C \sqrt{T} \label{eq:regret} \]
"""


@pytest.fixture
def draft(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("draft.tex").write_text(DRAFT)


def test_each_failure_has_its_line_and_the_rest_are_checked(draft, cli):
    status, out, _ = cli("check", "draft.tex", "--jobs", 1, "--out", "out")
    starts = [line.split(" (")[0].split(": ")[:2] for line in out.splitlines() if ".tex:" in line]
    assert status == 1
    assert starts == [
        ["draft.tex:9", "tight"],
        ["draft.tex:6", "violated"],
        ["draft.tex:11", "error"],
    ]
    assert "1 of 3 displayed and 1 of 1 inline. 1 more marked formula could not be read" in out
    assert "1 of 3 displayed" in Path("out/report.html").read_text("utf-8")

    command = gb.load_report("out/report.json").theorems[1].command
    assert cli(*command.replace("'", "").split()[1:], "--jobs", 1).status == 0


def test_python_gives_ids_and_locations(draft):
    chain, inline, unreadable = gb.check(Path("draft.tex"), jobs=1).theorems
    assert [each.id for each in (chain, inline)] == ["eq:square", "draft.tex:9"]
    assert [each.location for each in (chain, *chain.steps)] == [
        f"draft.tex:{n}" for n in (4, 5, 6)
    ]
    assert (chain.verdict, chain.certified, chain.failed_step) == ("violated", True, 2)
    assert (unreadable.verdict, "undefined" in unreadable.reason) == ("error", True)


def test_a_theorem_with_a_measure_takes_its_formula_from_a_draft(draft):
    stated = {"id": "regret", "measure": lambda T: T, "over": {"T": (4, 64)}}
    [result] = gb.check(gb.Theorem(statement="draft.tex#eq:regret", **stated), jobs=1).theorems
    assert (result.verdict, result.location) == ("violated", "draft.tex:12")
    with pytest.raises(ValueError, match="did you mean eq:regret"):
        gb.Theorem(statement="draft.tex#eq:regert", **stated)


def test_a_draft_with_no_marks_is_shown_how_to_add_one(cli):
    Path("plain.tex").write_text("Text.\n\\[ x \\le e^x \\]")
    status, _, err = cli("check", "plain.tex")
    assert status == 2
    assert all(part in err for part in ("plain.tex:2", "% check:", r"x \le e^x"))


def test_pytest_collects_a_draft_only_if_it_is_named_or_configured(run_pytest):
    Path("draft.tex").write_text(DRAFT)
    run_pytest().assert_outcomes()
    named = run_pytest("draft.tex")
    named.stdout.fnmatch_lines(["*1 of 3 displayed*", "draft.tex:6: violated*", "*1 passed*"])
    assert named.ret == 1
    Path("pytest.ini").write_text("[pytest]\ngreedybounds_drafts = draft.tex")
    run_pytest("--collect-only").stdout.fnmatch_lines(["*3 tests collected*"])


def test_a_counterexample_leaves_out_the_names_that_its_formula_does_not_use(tmp_path):
    marks = r"% assume: a > 0; a \le b; c \in (0, 1); A \succ 0; A \in \mathbb{S}^d"
    (tmp_path / "draft.tex").write_text(f"{marks}\n% check:\n$a^2 \\le a$")
    [result] = gb.check(tmp_path / "draft.tex").theorems
    assert (set(result.counterexample), result.instance) == ({"a", "b"}, {})


def test_workers_give_the_same_results_as_one_job(tmp_path):
    formulas = [f"% check: x > 0\n$x^{power} \\ge {power} x - 2$" for power in range(1, 6)]
    (tmp_path / "draft.tex").write_text("\n".join(formulas))
    alone, shared = (gb.check(tmp_path / "draft.tex", jobs=jobs).theorems for jobs in (1, 2))
    assert [each.passed for each in alone] == [True, True, True, False, False]
    assert shared == alone
