"""A statement as a formula, against the same with a Python measure. Both run in this process."""

import time
from statistics import median

from greedybounds import Box, Theorem, check

FORMULA = Theorem(
    id="formula",
    statement=r"\frac{a}{b+c} + \frac{b}{c+a} + \frac{c}{a+b} \ge 3/2",
    where=r"a, b, c \in [0.01, 100]",
)
MEASURED = Theorem(
    id="measured",
    statement="total >= 3 / 2",
    measure=lambda x: x[0] / (x[1] + x[2]) + x[1] / (x[2] + x[0]) + x[2] / (x[0] + x[1]),
    forall={"x": Box(3, 0.01, 100.0)},
)


def evaluations_a_second(theorem):
    check(theorem, jobs=1, seed=1)  # so that nothing is imported on the clock
    start = time.process_time()
    [result] = check(theorem, jobs=1).theorems
    assert result.passed
    return result.instances_tried / (time.process_time() - start)


def test_a_formula_is_evaluated_20_times_as_fast():
    formula, measured = map(evaluations_a_second, (FORMULA, MEASURED))
    print(f"{formula:,.0f} against {measured:,.0f} a second: {formula / measured:.0f} times")
    assert formula > 20 * measured


SCALARS = [
    (r"\log(1 + x) \le x", "x > -1"),
    (r"(x + y)^r \le x^r + y^r", r"x, y \ge 0; r \in (0, 1]"),
    (r"\cosh t \le e^{t^2 / 2}", r"t \in \mathbb{R}"),
    (r"abc \le 1", "a, b, c > 0; a + b + c = 3"),
    (r"a + b \le \sqrt{2}", r"a, b \in \mathbb{R}; a^2 + b^2 = 1"),
]
MATRICES = [
    (r"\|AB\|_F \le \|A\| \|B\|_F", r"A, B \in \mathbb{R}^{n \times n}"),
    (r"B^{-1} \preceq A^{-1}", r"0 \prec A \preceq B"),
    (r"\log \det A \le \mathrm{tr}(A - I)", r"A \succ 0"),
    (r"\mathrm{tr}(e^{A + B}) \le \mathrm{tr}(e^A e^B)", r"A, B \in \mathbb{S}^n"),
    (r"\|x\|^4 \le \|x\|_A^2 \|x\|_{A^{-1}}^2", r"x \in \mathbb{R}^n; A \succ 0"),
]


def seconds(statement, where):
    start = time.process_time()
    assert check(Theorem(id="a", statement=statement, where=where), jobs=1).passed
    return time.process_time() - start


def test_a_matrix_statement_takes_at_most_10_scalar_ones():
    check(FORMULA, jobs=1)
    scalar, matrix = (median(seconds(*row) for row in rows) for rows in (SCALARS, MATRICES))
    print(f"median CPU seconds: {scalar:.2f} for numbers, {matrix:.2f} for matrices")
    assert matrix < 10 * scalar


def test_two_cores_share_a_draft_of_50_formulas(tmp_path):
    """All are true, so none ends its search early. The workers' start is on the clock."""
    marked = [f"% check: {where}\n\\[ {statement} \\]" for statement, where in SCALARS + MATRICES]
    (tmp_path / "draft.tex").write_text("\n".join(5 * marked))
    taken = []
    for jobs in (1, 2):
        start = time.perf_counter()
        assert check(tmp_path / "draft.tex", jobs=jobs).passed
        taken.append(time.perf_counter() - start)
    print(f"50 formulas take {taken[0]:.0f} s on one core, and {taken[1]:.0f} s on two")
    assert taken[1] < 0.8 * taken[0]
