"""From a draft as authors write it to the text of each statement."""

import pytest

from greedybounds.bounds.drafts.statements import read_draft


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(text, **files):
        for name, content in {"main_tex": text, **files}.items():
            path = tmp_path / "draft" / name.replace("__", "/").replace("_", ".")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_draft((tmp_path / "draft/main.tex").relative_to(tmp_path))

    return read


def texts(draft):
    return ["".join(each.text.split()) for each in draft.statements]


def marked(draft):
    return [each for each in draft.statements if each.is_marked]


@pytest.mark.parametrize(
    ("preamble", "formula", "expanded"),
    [
        (r"\newcommand{\sq}[1]{#1^2}", r"\sq{x} \le \sq y", r"x^2\ley^2"),
        (r"\newcommand*\n[2][2]{\|#2\|_#1}", r"\n{x} \le \n[1]{x}", r"\|x\|_2\le\|x\|_1"),
        (r"\renewcommand{\leq}{\leqslant}", r"a \leq b", r"a\leqslantb"),
        (r"\newcommand{\e}{a}\providecommand{\e}{b}", r"\e < 1", "a<1"),
        (r"\def\pair(#1,#2){#1 + #2}", r"\pair(a,{b,c}) < 1", "a+{b,c}<1"),
        (r"\let\old\log \renewcommand{\log}{\old_2}", r"\log x < 1", r"\log_2x<1"),
        (r"\DeclareMathOperator*{\tr}{tr}", r"\tr A > 0", r"\operatorname{tr}A>0"),
        (
            r"\DeclarePairedDelimiter{\abs}{\lvert}{\rvert}",
            r"\abs*{x} \le \abs[\big]{y}",
            r"\left\lvertx\right\rvert\le\left\lverty\right\rvert",
        ),
        (r"\newcommand{\make}[1]{\def#1##1{2##1}}\make\dbl", r"\dbl{x} < 1", "2x<1"),
        (r"\makeatletter\def\a{x}\def\a@b{y}\makeatother", r"\a < 1", "x<1"),
        (r"\def\a{x}{\def\a{y}}\begin{proof}\def\a{z}\end{proof}", r"\a < 1", "x<1"),
        (r"\newif\iflong\longtrue\iflong\def\a{x}\else\def\a{y}\fi", r"\a < 1", "x<1"),
        (r"\newcommand{\E}[1][]{\mathbb{E}_{#1}}", r"\E X < 1", r"\mathbb{E}X<1"),
    ],
)
def test_macros_are_expanded(read, preamble, formula, expanded):
    assert texts(read(f"{preamble}\n\\[ {formula} \\]")) == [expanded]


@pytest.mark.parametrize(
    "written",
    [
        r"$a \le b$",
        r"$$a \le b.$$",
        r"\(a \le b\)",
        r"\begin{equation*} a \le b \,, \end{equation*}",
        r"\begin{alignat}{2} a &\le b && \text{by Jensen} \end{alignat}",
        r"\begin{eqnarray} a & \le & b \nonumber \\ \end{eqnarray}",
        r"\begin{equation}\begin{split} a \\[2pt] &\le b \end{split}\tag*{(*)}\end{equation}",
        r"\[ \underbrace{a}_{\text{bias}} \stackrel{(i)}{\le} b \qquad (\text{Lemma $2$}) \]",
        r"\[ a \le b \quad \text{for all } a > 0 \]",
        r"\[ a \le b \text{ whenever } a > 0 \]",
        r"\[ a \le b, \quad b \le c \]",
        r"\[ a \le b \qquad b \le c \]",
        "\\[ a % a comment with $ and {\n \\le b \\]",
        r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be a \le b \ee",
        r"\newenvironment{eq}{\begin{equation}}{\end{equation}} \begin{eq} a \le b \end{eq}",
        r"It costs \$5. \verb|$| \iffalse $c < d$ \fi \[ a \le b \]",
        "\\begin{verbatim}\n% check:\n$ ls\n\\end{verbatim} \\[ a \\le b \\]",
    ],
)
def test_layout_makes_no_difference(read, written):
    assert [text.replace("{a}", "a") for text in texts(read(written))] == [r"a\leb"]


def test_what_only_looks_like_a_remark_is_kept(read):
    kept = [
        r"\langle x, y \rangle \le \text{Var}(X) \max(a, b)",
        r"a \le \begin{cases} 1 & \text{if } x > 0, \\ 2 & \text{otherwise} \end{cases}",
        r"a \le 0.5 \left. f \right.",
    ]
    draft = read("".join(rf"\[ {each} \]" for each in kept))
    assert texts(draft) == ["".join(each.split()) for each in kept]
    assert not any(each.remarks for each in draft.statements)


def test_a_remark_is_named(read):
    [found] = read(r"\[ a \le b \quad \text{if } a > 0 \]").statements
    assert found.remarks == [r"\text{if } a > 0"]


def test_each_line_is_a_step_unless_it_has_a_left_side_of_its_own(read):
    first, second = marked(
        read(
            "% check: a > 0\n"
            "\\begin{align}\n"
            "a &\\le (b \\\\\n"
            "  &\\quad + c) \\label{first} \\\\\n"
            "  &= d \\\\\n"
            "e &\\ge f\n"
            "\\end{align}"
        )
    )
    assert (first.id, first.location) == ("first", "draft/main.tex:2")
    assert first.step_locations == ["draft/main.tex:3", "draft/main.tex:5"]
    assert (second.id, second.text, second.where) == ("main.tex:6", r"e \ge f", ["a > 0"])


def test_assumptions_last_until_the_next_section(read):
    draft = read(
        "\\def\\R{\\mathbb{R}}\n% assume: x \\in \\R\n$u < v$\n% check: y > 0\n%check: z > 0\n"
        "$x < y$ \\subsection{A}\n% check:\n$x < 1$ \\section{B}\n% check:\n$1 < 2$"
    )
    assert [each.where for each in marked(draft)] == [
        [r"x \in \mathbb{R}", "y > 0", "z > 0"],
        [r"x \in \mathbb{R}"],
        [],
    ]


def test_files_are_followed(read):
    draft = read(
        "\\usepackage{amsmath,mine}\\input macros\n\\include{parts/one}",
        mine_sty=r"\ProvidesPackage{mine}\newcommand{\a}{x}\endinput \def\a{z}",
        macros_tex=r"\def\b{y}",
        parts__one_tex="\n% check:\n$\\a < \\b$",
    )
    [found] = marked(draft)
    assert (found.text, found.id) == ("x < y", "parts/one.tex:3")
    assert (found.location, draft.notes) == ("draft/parts/one.tex:3", [])


def test_a_subfile_has_the_preamble_of_its_main_file(read):
    draft = read(
        r"\documentclass[book.tex]{subfiles}\begin{document}$\a < 1$\end{document}",
        book_tex=r"\def\a{x}\begin{document}\subfile{main}\end{document}",
    )
    assert texts(draft) == ["x<1"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_make_no_difference(read, encoding, ending):
    text = "Voilà l'inégalité de Hölder.\n% check: x > 0\n\\[ x < 2x \\label{é} \\]\n"
    [found] = marked(read(text.replace("\n", ending).encode(encoding)))
    assert (found.id, found.location, found.where) == ("é", "draft/main.tex:3", ["x > 0"])


def test_no_file_outside_the_folder_is_read(read, tmp_path):
    (tmp_path / "secret.tex").write_text("$s < 1$")
    (tmp_path / "secret.sty").write_text("$s < 1$")
    (tmp_path / "draft").mkdir()
    (tmp_path / "draft/link.tex").symlink_to(tmp_path / "secret.tex")
    draft = read(
        rf"\input{{../secret}} \input{{{tmp_path}/secret}} \input{{link}} \usepackage{{../secret}}"
    )
    assert draft.statements == []
    assert ["outside the draft's folder" in note for note in draft.notes] == [True] * 3


@pytest.mark.parametrize(
    "definition",
    [
        r"\def\a{\a}",
        r"\def\a{x\a\a}",
        r"\def\b#1{#1#1}\def\a{\b\b}",
        r"\def\b#1{\b{#1#1}}\def\a{\b x}",
    ],
)
def test_a_macro_without_end_spoils_only_its_own_formulas(read, definition):
    draft = read(definition + "\n% check:\n$\\a < 1$\n% check:\n$\\a < 2$\n% check:\n$1 < 2$")
    assert [each.problem for each in marked(draft)] == [r"\a expands without end"] * 2 + [""]


def test_a_file_that_includes_itself_is_refused(read):
    with pytest.raises(ValueError, match="include itself"):
        read(r"\input{main}")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("% check:\n\\[ a < b \n\n $c < d$", "is missing"),
        ("% check:\nFor $x$ we have \\[ x < 1 \\]", "states no relation"),
        ("$a < b$\n% check:\n", "no formula follows"),
    ],
)
def test_a_mark_is_never_dropped_in_silence(read, text, problem):
    [found] = marked(read(text))
    assert problem in found.problem


def test_an_argument_that_lacks_its_end_does_not_swallow_the_draft(read):
    draft = read("\\def\\a#1\\stop{}\\newcommand{\\b}[1][]{}\\a x \\b[\n\n% check:\n$1 < 2$")
    assert [each.text for each in marked(draft)] == ["1 < 2"]
    with pytest.raises(ValueError, match=r"main\.tex:2: a brace"):
        read("\n\\def\\a{x\n% check:\n$1 < 2$")
