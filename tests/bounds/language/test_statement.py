import ast
import math
import pickle
import random
import re

import pytest

from greedybounds.bounds.language.formula import Condition, Formula
from greedybounds.bounds.language.statement import Statement
from greedybounds.report.formulas import typeset

KNOWN = [*"dTKnpskL", "sigma", "delta", "epsilon", "gamma", "kappa", "Delta"]
KNOWN += ["T_0", "lambda_min", "lambda_1"]
# As written, and after the arrow as it must be read.
BOUNDS = r"""
R_T \le C d \sqrt{T} \log T -> R_T <= C * d * sqrt(T) * log(T)
$R_T = O(\sqrt{dT})$ -> R_T <= C * sqrt(d * T)
R_T = \mathcal{O}\left(\sqrt{KT\log K}\right) -> R_T <= C * sqrt(K * T * log(K))
R_T = \tilde O(d\sqrt T) -> R_T <= C * d * sqrt(T) up to log factors
R_T \leq \widetilde{\mathcal{O}}\big(T^{2/3}\big) -> R_T <= C * T^(2 / 3) up to log factors
R_T = Õ(√T) -> R_T <= C * sqrt(T) up to log factors
R_T = \tilde{\Omega}(\sqrt{T}) -> R_T >= C * sqrt(T) up to log factors
R_T = \Omega(\sqrt{KT}) -> R_T >= C * sqrt(K * T)
R_T \in \Theta(\log T) -> R_T ~ C * log(T)
R_T = Θ(T^{3/4}) -> R_T ~ C * T^(3 / 4)
R(T) \lesssim \sqrt{T} + d^2 -> R <= C * (sqrt(T) + d^2)
\mathbb{E}[R_T] \gtrsim \frac{K \log T}{\Delta} -> R_T >= C * K * log(T) / Delta
\mathbb{E}\left[\mathrm{Reg}(T)\right] \le 8\sqrt{KT\ln T} -> Reg <= 8 * sqrt(K * T * log(T))
\mathrm{err} \asymp \sigma\sqrt{\frac{p}{n}} -> err ~ C * sigma * sqrt(p / n)
\text{err} \le C\sigma\sqrt{s \log p / n} -> err <= C * sigma * sqrt(s * log(p) / n)
err \le C \sigma^2 \frac{s\log(ep/s)}{n} -> err <= C * sigma^2 * (s * log(e * p / s) / n)
err \le \sqrt{\frac{\log(2/\delta)}{2n}} -> err <= sqrt(log(2 / delta) / (2 * n))
err \le \sqrt{\frac{2}{n}\log\frac{1}{\delta}} -> err <= sqrt(2 / n * log(1 / delta))
err \le C_1 \sqrt{p/n} + C_2 \frac pn -> err <= C * (sqrt(p / n) + p / n)
err \le C\left(\sqrt{\frac{p}{n}} \vee \frac{p}{n}\right) -> err <= C * max(sqrt(p / n), p / n)
err \geq c\,(1 \wedge \tfrac{d}{n}) -> err >= C * min(1, d / n)
err \ge c' \min\{1, \sqrt{d/n}\} -> err >= C * min(1, sqrt(d / n))
err \le \max\left\{C_1 d, C_2 \log n\right\} -> err <= C * max(d, log(n))
err \le C n^{-1/2} -> err <= C * n^(-1 / 2)
err \lesssim n^{-\frac{2s}{2s+d}} -> err <= C * n^(-(2 * s / (2 * s + d)))
err \le \frac{C}{\lambda_{\min}}\sqrt{d} -> err <= C / lambda_min * sqrt(d)
err \le C / \lambda_\min -> err <= C / lambda_min
err \le \frac{d}{c\,n} -> err <= C * d / n
err \le \sqrt{C_1 d + C_2 \log n} -> err <= C * sqrt(d + log(n))
err \le C_1 \sqrt{n + C_2 p} -> err <= C * sqrt(n + p)
gap \le \left(1 - \frac{1}{\kappa}\right)^n -> gap <= (1 - 1 / kappa)^n
gap \le \frac{2L}{(k+1)^2} -> gap <= 2 * L / (k + 1)^2
gap \le L e^{-n/\kappa} -> gap <= L * e^(-n / kappa)
y \le 2\exp\left(-\frac{n\epsilon^2}{2L}\right) -> y <= 2 * exp(-(n * epsilon^2 / (2 * L)))
tail \le \exp\{-2n\varepsilon^2\} -> tail <= exp(-2 * n * epsilon^2)
N \le \left\lceil \log_2 T \right\rceil + 1 -> N <= ceil(log2(T)) + 1
N \ge \lfloor n/2 \rfloor -> N >= floor(n / 2)
N \le \log_{10} n -> N <= log(n) / log(10)
N \le C \log_2T -> N <= C * log2(T)
N = O\!\left(\frac{1}{(1-\gamma)^3\epsilon^2}\right) -> N <= C / ((1 - gamma)^3 * epsilon^2)
N = O(\kappa \log(1/\epsilon)) -> N <= C * kappa * log(1 / epsilon)
N = O(n \log\log n) -> N <= C * n * log(log(n))
N = O(\log n \log d) -> N <= C * log(n) * log(d)
N = O(d) + O(\sqrt n) -> N <= C * (d + sqrt(n))
R_T \le C \log^2 T -> R_T <= C * log(T)^2
R_T \le C\log^{3/2}(dT) -> R_T <= C * log(d * T)^(3 / 2)
R_T \le C (\log T)^2 -> R_T <= C * log(T)^2
R_T \le C \sqrt[3]{KT^2} -> R_T <= C * (K * T^2)^(1 / 3)
R_T \le T_0 + 4\sqrt{T - T_{0}} -> R_T <= T_0 + 4 * sqrt(T - T_0)
R_T \le CdT_0 -> R_T <= C * d * T_0
R_{T} \le \frac12 d(d+1) -> R_T <= 1 / 2 * d * (d + 1)
R_T \le \bigl(1 + \tfrac{\pi^2}{3}\bigr) K \Delta -> R_T <= (1 + pi^2 / 3) * K * Delta
\[ R_T \;\le\; C \cdot d \times \sqrt{T}. \] -> R_T <= C * d * sqrt(T)
\begin{align} R_T &\leqslant 2^K \sqrt{T}, \label{eq:main} \end{align} -> R_T <= 2^K * sqrt(T)
R_T~\le~C\,\Big[d + \ln T\Big] -> R_T <= C * (d + log(T))
y \le \lambda^2_1 |n - p| -> y <= lambda_1^2 * abs(n - p)
y \le \left|\sqrt n - \sqrt p\right| -> y <= abs(sqrt(n) - sqrt(p))
y ≤ C·σ²√(p/n) -> y <= C * sigma^2 * sqrt(p / n)
y ≥ c λ₁ n⁻¹ -> y >= C * lambda_1 * n^(-1)
y ≲ d √T log² T -> y <= C * d * sqrt(T) * log(T)^2
y ≤ ⌈2πσ⌉ − ε -> y <= ceil(2 * pi * sigma) - epsilon
y < 1.5e-3 n -> y <= 0.0015 * n
g2 <= C * sqrt(d) * ginf -> g2 <= C * sqrt(d) * ginf
\frac{R_T}{\sqrt{T}} \le C \mathrm{err}_2 -> R_T / sqrt(T) <= C * err_2
np <= C * n - C * p -> np <= C * n - C * p
y \le (n - d)^+ + 1 -> y <= max(n - d, 0) + 1
y \le n \qquad (3) -> y <= n
"""


@pytest.mark.parametrize("line", BOUNDS.strip().splitlines())
def test_a_bound_is_read_as_a_paper_writes_it(line):
    written, reading = line.split(" -> ")
    statement = Statement(written, KNOWN)
    assert str(statement) == str(Statement(reading, KNOWN)) == reading
    assert str(pickle.loads(pickle.dumps(statement))) == reading


@pytest.mark.parametrize(
    ("bound", "first", "second"),
    [
        ("d/nT", "d / n * T", "d / (n * T)"),
        ("1/2n", "1 / 2 * n", "1 / (2 * n)"),
        (r"d / n \log T", "d / n * log(T)", "d / (n * log(T))"),
        (r"\log T \sqrt d", "log(T) * sqrt(d)", "log(T * sqrt(d))"),
        (r"\log 2T", "log(2) * T", "log(2 * T)"),
        (r"\log\log dT", "log(log(d)) * T", "log(log(d * T))"),
        (r"\log 1/\epsilon", "log(1) / epsilon", "log(1 / epsilon)"),
        (r"\log T/\delta", "log(T) / delta", "log(T / delta)"),
        (r"s \log p/s", "s * log(p) / s", "s * log(p / s)"),
        (r"d + n \vee p", "max(d + n, p)", "d + max(n, p)"),
        ("√dT", "√(d) * T", "√(d * T)"),
        ("√2n", "√(2) * n", "√(2 * n)"),
        ("2^kT", "^(k) * T", "^(k * T)"),
        ("e^-2n", "^-(2) * n", "^-(2 * n)"),
        (r"\mathrm{ps}", "one name, ps", "p * s"),
    ],
)
def test_an_ambiguity_is_refused_with_both_readings(bound, first, second):
    with pytest.raises(ValueError, match=re.escape(f"may mean {first} or {second};")):
        Statement(f"y <= {bound}", KNOWN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"y \le C e^{-cn}", "does not just scale"),
        (r"y \le C_1 \log(C_2 n)", "does not just scale"),
        (r"y \ge c_1 n - c_2 p", "does not just scale"),
        (r"y \le n^{O(1)}", "does not just scale"),
        (r"y \le 1 / O(n)", "does not just scale"),
        (r"y \le n + O(p)", "must multiply the whole bound"),
        (r"y \le c n + p / c", "both raises and lowers"),
        (r"y = O(n) + \tilde O(p)", "in the whole bound, or in none"),
        (r"y \ge O(n)", "does not go with O"),
        (r"y = O(n) + \Omega(p)", "a statement is"),
        (r"\mathbb{E}[y^2]^2 \le n", "around one name"),
        ("y = n", "a statement is"),
        ("1 <= y <= n", "a statement is"),
        ("C * n >= y", "belong on the right"),
        (r"y \le \sum_i n", "sum over an index cannot stand"),
        (r"y \le \mathrm{poly}(d)", "unknown function poly"),
        (r"y \le \lceil n \rfloor", "not expected"),
        (r"y \le \frac{n}", "the end is not expected"),
        ("y <= |n - 2|p| + d|", "bars inside bars"),
        (r"y \le \min(n, 1,000)", "no separator"),
        (r"y \le \min(n, 1,500)", "may mean 1500 or 1, 500"),
        (r"y \le 2\frac{1}{2} n", "ambiguous"),
        (r"y \le (2e+1) n", r"may mean 2 \* e \+ 1"),
        (r"y \le C(\delta) \sqrt{n}", "a function of delta"),
        (r"\mathrm{Var}(y) \le 1", "Var cannot stand"),
        (r"\lambda_{\min}(A) \le 1", "lambda_min cannot stand|a function"),
        (r"y \le \max_i x_i", "max over an index"),
        (r"y \le \log^{(2)} n", "repeated"),
        (r"y \le n \quad p", "a factor or a remark"),
        ("a <= b + c", "c is read as an unknown constant"),
        (r"y \le F (n^p)^\delta", r"write F \* before"),
    ],
)
def test_what_has_no_sound_reading_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        Statement(text, KNOWN)


def test_a_declared_variable_wins():
    statement = Statement(
        r"y \le C c e \pi \Omega(n) dT", ["c", "e", "pi", "Omega", "n", "dT", "d", "T"]
    )
    assert statement.bound.names == {"C", "c", "e", "pi", "Omega", "n", "dT"}
    assert Formula("pi * ln(e)")({}) == math.pi
    with pytest.raises(ValueError, match="ambiguous"):
        Formula("abc", ["a", "ab", "bc", "c"])


@pytest.mark.parametrize("name", ["ϵ", "µ", "ϕ", "ℓ", "λ", "样本"])
def test_a_variable_keeps_its_own_letter(name):
    assert Formula(f"2 * {name}", [name])({name: 3}) == 6


def test_conditions_may_be_latex_and_keep_their_words():
    assert Condition(r"n \geq 2p \text{ and } p \ne 3", KNOWN)({"n": 8, "p": 4})
    assert Condition("kind == 'a^b × \\\\le'")({"kind": "a^b × \\le"})
    with pytest.raises(ValueError, match="ambiguous"):
        Condition(r"n > 1 \wedge p > 2", KNOWN)


def test_nothing_is_rearranged():
    statement = Statement("y <= C * n * (1 + max(mu, 0)) * sqrt(mu**2) * sqrt(-mu) * exp(1)")
    assert r"\left(1 + \max\left(\mu, 0\right)\right) \, \sqrt{\mu^{2}}" in statement.latex()
    plain = "y <= C * n * (1 + max(mu, 0)) * sqrt(mu^2) * sqrt(-mu) * exp(1)"
    assert str(statement) == plain == str(Statement(plain))


def test_names_are_legible():
    tex = Statement("rounds_to_positive_re <= local * lambda_min * ϵ").latex()
    assert tex == (
        r"\mathrm{rounds\_to\_positive\_re} \leq "
        r"\mathrm{local} \, \lambda_{\mathrm{min}} \, \epsilon"
    )
    assert typeset(tex, "a")
    assert typeset(Statement(r"y = \tilde O(\lceil |n| \rceil \lfloor n \rfloor)").latex(), "a")
    assert typeset(Statement("y <= 样本").latex(), "a") is None  # a page then shows the text


def random_formula(rng, depth):
    if not depth or rng.random() < 0.15:
        return rng.choice([*KNOWN, "2", "0.5", "1e-07", "12", "pi", "e"])
    forms = ["{} + {}", "{} - {}", "{} * {}", "{} / {}", "{}**{}", "-{}", "({})", "({} + {})"]
    forms += ["min({}, {})", "max({}, {})", "sqrt({})", "log({})", "log2({})", "exp({})", "abs({})"]
    parts = (random_formula(rng, depth - 1) for _ in range(2))
    return rng.choice([*forms, "ceil({})", "floor({})"]).format(*parts)


def test_plain_text_is_read_as_python_reads_it_and_both_printings_read_back():
    rng, compared = random.Random(0), 0
    values = {name: rng.uniform(0.5, 2) for name in KNOWN}
    for text in (random_formula(rng, 4) for _ in range(300)):
        try:
            value = Formula(text, KNOWN)(values)
        except ValueError as error:
            assert re.search("undefined|too large", str(error))  # noqa: PT017
            continue
        statement, compared = Statement(f"y <= {text}", KNOWN), compared + 1
        assert ast.unparse(statement.bound.tree) == ast.unparse(ast.parse(text))
        assert str(Statement(str(statement), KNOWN)) == str(statement)
        assert Statement(statement.latex(), KNOWN).bound(values) == pytest.approx(value)
    assert compared > 200


def fuzz(seed, count):
    """Damage real bounds. Each is refused with a ValueError, or has a reading that reads back."""
    rng, accepted = random.Random(seed), 0
    bounds = [
        re.findall(r"\\[a-zA-Z]+|.", line.split(" -> ")[0]) for line in BOUNDS.split("\n")[1:-1]
    ]
    pieces = [piece for bound in bounds for piece in bound] + list('"#`\\\0𝔼²é') + [" not ", " or "]
    for _ in range(count):
        damaged = list(rng.choice(bounds))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(damaged))
            damaged[at : at + rng.randint(0, 1)] = rng.choices(pieces, k=rng.randint(0, 2))
        try:
            statement = Statement("".join(damaged), KNOWN)
        except ValueError:
            continue
        accepted += 1
        assert statement.latex()
        assert str(Statement(str(statement), KNOWN)) == str(statement), "".join(damaged)
    return accepted


def test_damaged_statements():
    assert fuzz(seed=0, count=1000) > 100
