import random
import re

import pytest

from greedybounds.bounds.notation.errors import Unreadable
from greedybounds.bounds.notation.problem import read_problem
from greedybounds.report.formulas import typeset

WHERE = (
    r"a, b, t > 0; x, y, \hat\theta, \theta^*, x' \in \mathbb{R}^n; A, B \in \mathbb{S}^n;"
    r"M \in \mathbb{R}^{m \times n}; p, q \in \Delta^k; Z \sim \mathcal{N}(0, 1); h(u) := u^2"
)
# As written, and after the arrow as it must be read.
READINGS = r"""
ab + 2a^2b -> a * b + 2 * a^2 * b
\frac12 \sqrt[3]{a} \cosh t -> 1 / 2 * √[3](a) * cosh(t)
\sum_i x_iy_i + a -> ∑_{i = 1}^{n} (x_{i} * y_{i}) + a
\sum_{i<j} x_i x_j -> ∑_{i = 1}^{n} (∑_{j = i + 1}^{n} (x_{i} * x_{j}))
\prod_i x_i \prod_i y_i -> (∏_{i = 1}^{n} x_{i}) * (∏_{i = 1}^{n} y_{i})
\max_{1 \le i \le n} |x(i)| -> max_{i = 1}^{n} abs(x_{i})
x_1^2 + \cdots + x_n^2 -> ∑_{i = 1}^{n} (x_{i}^2)
\sum_{i,j} A_{ij} -> ∑_{i = 1}^{n} (∑_{j = 1}^{n} A_{i, j})
x^TA(x - y) -> x^⊤ * A * (x - y)
x \cdot y + \langle A, B \rangle -> ⟨x, y⟩ + ⟨A, B⟩
||x||_1 + ||a| - |b|| -> ‖x‖_{1} + abs(abs(a) - abs(b))
\|\boldsymbol{A}\| + \lVert M \rVert_F^2 -> ‖A‖_{op} + ‖M‖_{F}^2
\|\hat{\theta} - \theta^\star\|^2_{A^{-1}} -> ‖theta_hat - theta_star‖_{A^(-1)}^2
\|x^\prime - M_1\|_\infty -> ‖x' - M_{1}‖_{∞}
{\rm tr}\, e^{A} - \log\det(I + B) -> tr(exp(A)) - log(det(I + B))
\lambda_{\min}(A) \sigma_2(M) -> lambda_min(A) * sigma_{2}(M)
D_{\mathrm{KL}}(p \| q) + \chi^2(p, q) -> KL(p, q) + chi2(p, q)
\mathbb{E} Z^2 + \Pr[|Z| > t \mid Z > 0] -> 𝔼[Z^2] + ℙ[abs(Z) > t ∣ Z > 0]
(a - b)_+ \mathbb{1}\{a > t\} -> max(a - b, 0) * 𝟙[a > t]
\int_0^t h(s) \, ds -> ∫_{0}^{t} h(s) d s
{n \choose 2} n! -> binom(n, 2) * factorial(n)
""".strip().splitlines()


@pytest.mark.parametrize("line", READINGS)
def test_a_formula_is_read_as_it_is_meant_and_the_reading_reads_back(line):
    written, reading = line.split(" -> ")
    chain = read_problem(rf"{written} \le 1", WHERE).statement
    assert chain.reading == f"{reading} <= 1"
    assert read_problem(chain.reading, WHERE).statement.reading == chain.reading
    assert typeset(chain.formula, "a")


def test_each_name_is_shown_with_its_shape():
    where = r"w_1, \dots, w_T \in \mathbb{R}^d; \|w_t\| \le L; 0 < L, r < 1; S \succ 0"
    assert str(read_problem(r"\|S w_1\| \le C r", where)).split("; ")[:7] == [
        "T is a whole number",
        "d is a whole number",
        "w is a matrix of size T × d",
        "L is a real number",
        "r is a real number",
        "S is a symmetric matrix of size d × d",
        "C is an unknown constant",
    ]


def test_a_phrase_is_one_name_if_it_is_declared_so():
    where = r"N_{k}(t), |S| \in \mathbb{N}; x, \nabla f(x) \in \mathbb{R}^n; x^+ := x - \nabla f(x)"
    problem = read_problem(r"\|x^{+}\| \le N_k(t) \lvert S \rvert", where)
    assert problem.statement.reading == "‖x^+‖_{2} <= N_k(t) * |S|"
    with pytest.raises(ValueError, match="not an entry"):
        read_problem(r"\sum_{t=1}^n N_k(t) \le 1", where)


def test_bold_and_plain_letters_differ_if_both_are_declared():
    problem = read_problem(r"\|\mathbf{x}\| \le x", r"\mathbf{x} \in \mathbb{R}^n; x > 0")
    assert problem.statement.reading == "‖x_bold‖_{2} <= x"


@pytest.mark.parametrize(
    ("statement", "place", "message"),
    [
        (r"a + z \le 1", "z", "z is not declared; add a clause"),
        (r"a \le \|A + x\|", "A + x", "A is a matrix of size n × n, and x is a vector"),
        (r"\|A + a\| \le 1", "A + a", "multiply the number by I"),
        (r"x y \le 1", "x y", "a transpose"),
        (r"\|M^2\| \le 1", "M^2", "needs a square matrix"),
        (r"1 \le |x|", "|x|", "ambiguous; write a norm"),
        (r"1 \le \|A\|_1", r"\|A", "an operator norm"),
        (r"1 \le \sum_i a", r"\sum", "nothing shows where i ends"),
        (r"1 \le \sum_i x_i p_i", r"\sum", "nothing shows where i ends"),
        (r"1 \le \sum_{i=1}^n a_i", "a_i", "not an entry of a vector"),
        (r"1 \le \sum_{i=1}^t i", r"\sum", "the limit t must be a whole number"),
        (r"1 \le \prod_i x_i \cdot a", "a", "in each factor"),
        (r"1 + 3 + \dots + n \le 1", r"\dots", "steps of 1"),
        (r"1 \le \mathbb{E}(Z - 1)^2", "(Z", "ambiguous"),
        (r"1 \le \max_{0 \le s \le 1} s", r"\max", "only over whole numbers"),
        (r"1 \le a(b)", "a(b)", "a function of b"),
        (r"Z \le 1", r"\le", "Z is random"),
        (r"A \le B", r"\le", "preceq"),
        (r"a \le b \ge t", r"\ge", "one way"),
        (r"a \le b \\ t \le 1", "\\\\", "a factor or a remark"),
        (r"a \le e^{-c t}", r"\le", "give it a value"),
        (r"\Pr[\sin Z > a] \le 1", r"\sin", "state it with a measure"),
        (r"a \le \begin{cases} 1 \end{cases}", r"\begin", "the environment cases"),
    ],
)
def test_a_refusal_points_at_its_place(statement, place, message):
    with pytest.raises(Unreadable, match=message) as refusal:
        read_problem(statement, WHERE)
    assert statement[refusal.value.at :].startswith(place)


DOUBLING = "; ".join(f"f_{n + 1}(u) := f_{n}(f_{n}(u))" for n in range(12))


@pytest.mark.parametrize(
    ("statement", "where", "message"),
    [
        ("a <= 1", "a", "a clause is a relation"),
        ("a <= 1", r"a \in \mathbb{C}", "cannot stand"),
        ("a <= 1", r"a \in \mathbb{R}; a \in \mathbb{R}^2", "declared twice"),
        ("E[X] <= 1", r"X \sim \mathrm{Cauchy}(0, 1)", "the law Cauchy.* is not known"),
        ("a <= 1", "a := b; b := a", "uses itself"),
        ("x_2 <= 1", "x_{t+1} := x_t / 2", "needs a first term"),
        ("f_{12}(a) <= 1", f"a > 0; f_0(u) := u + u; {DOUBLING}", "too large|too deeply"),
        ("(" * 400 + "a" + ")" * 400 + " <= 1", "a > 0", "nested too deeply"),
        ("a + " * 300 + "a <= 1", "a > 0", "at most 1000 characters"),
        ("a <= 1", ["a > 0"] * 100, "60 clauses at most"),
        ("__import__('os').getcwd() <= 1", "a > 0", "cannot"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_hypotheses_and_huge_texts_are_refused(statement, where, message):
    with pytest.raises(ValueError, match=message):
        read_problem(statement, where)


def damaged(rng, text, pieces):
    parts = re.findall(r"\\[a-zA-Z]+ ?|.", text)
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(parts))
        parts[at : at + rng.randint(0, 1)] = rng.choices(pieces, k=rng.randint(0, 2))
    return "".join(parts)


def fuzz(seed, count):
    """Damage a statement or its hypotheses. Each is read, or refused with the text quoted."""
    rng, accepted = random.Random(seed), 0
    statements = [line.split(" -> ")[0] + r" \le 1" for line in READINGS]
    pieces = [*re.findall(r"\\[a-zA-Z]+ ?|.", " ".join([*statements, WHERE])), *'"#\0²é∀']
    for statement in rng.choices(statements, k=count):
        texts = [statement, WHERE]
        at = rng.randrange(2)
        texts[at] = damaged(rng, texts[at], pieces)
        try:
            accepted += bool(str(read_problem(*texts)))
        except Unreadable:
            continue
    return accepted


def test_damaged_texts():
    assert fuzz(seed=0, count=400) > 40
