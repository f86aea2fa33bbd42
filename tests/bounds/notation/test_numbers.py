import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import special, stats

from greedybounds.bounds.exact.arrays import decimals
from greedybounds.bounds.exact.real import Undecided, Undefined, precision
from greedybounds.bounds.notation.evaluation import Frame
from greedybounds.bounds.notation.exactly import Exact
from greedybounds.bounds.notation.floats import Floats
from greedybounds.bounds.notation.problem import read_problem

ARRAYS = r"a, b \in \mathbb{R}; x \in \mathbb{R}^3; A \in \mathbb{S}^3"
X, A = [0.5, -1.25, 2.0], [[2.0, 0.5, 0.0], [0.5, 1.5, -0.25], [0.0, -0.25, 1.0]]


def both_ways(formula, where, **values):
    """Return a function for each number system that gives the formula's value."""
    node = read_problem(f"{formula} <= 0", where).statement.links[0].small
    values = {name: np.array(value, float) for name, value in values.items()}

    def on_floats(seed=None):
        numbers, batch = Floats(seed), {name: np.stack([v, v]) for name, v in values.items()}
        with np.errstate(all="ignore"):
            return Frame(numbers, batch, Frame(numbers, {}), 2).spread(node, 2)[1]

    def exactly():
        exact = {name: np.asarray(decimals(value), object) for name, value in values.items()}
        with precision(128):
            return Frame(Exact(), exact)(node).item()

    return on_floats, exactly


def grown(parts):
    forms = ["({} + {})", "({} - {})", "({} * {})", r"\frac{{{}}}{{{}}}", r"\max({}, {})"]
    forms += [rf"\{name}({{}})" for name in ("sin", "tanh", "log", "arctan", "erf")]
    forms += [r"\sqrt{{{}}}", r"\left|{}\right|", "({})^2", r"e^{{\cos({})}}", r"\|({}) x\|_3"]
    forms += [r"(\sum_i x_i ({}))", r"\det(A + ({}) I)", r"\lambda_{{\min}}(A^2 ({}) + A)"]
    return st.builds(str.format, st.sampled_from(forms), parts, parts)


LEAVES = st.sampled_from(["a", "b", "2", "0.3", r"\pi", "x_2", r"(x^\top A^{-1} x)"])
NUMBERS = st.integers(-300, 300).map(lambda n: n / 100)


@given(formula=st.recursive(LEAVES, grown, max_leaves=8), a=NUMBERS, b=NUMBERS)
def test_floats_and_balls_agree_on_random_trees(formula, a, b):
    on_floats, exactly = both_ways(formula, ARRAYS, a=a, b=b, x=X, A=A)
    value = on_floats()
    noise = sum(abs(on_floats(seed) - value) for seed in (1, 2))
    try:
        exact = exactly().nearest_float()
    except Undecided:
        assume(False)
    except Undefined:
        assert not noise < 1e-6 * abs(value)
    else:
        assume(math.isfinite(noise))
        assert value == pytest.approx(exact, rel=1e-9, abs=1e-9 + 100 * noise)


NORMAL = r"X, Y \sim N(1, 4)"
FIVE = r"X_1, \dots, X_5 \sim "
KNOWN = [
    (r"\Pr[|X| \ge 3]", NORMAL, stats.norm.sf(1) + stats.norm.cdf(-2)),
    (r"\Pr[X^2 - X < 2]", NORMAL, stats.norm.cdf(0.5) - stats.norm.cdf(-1)),
    (r"\Pr[X - 2Y > 0]", NORMAL, stats.norm.sf(1 / 20**0.5)),
    (r"\sum_{i=1}^3 \Pr[X > i]", NORMAL, stats.norm.sf([0, 0.5, 1]).sum()),
    (r"E[|X|]", NORMAL, stats.foldnorm(0.5, scale=2).mean()),
    (r"E[X^4] + \mathrm{Var}(XY)", NORMAL, 73 + 24),
    (r"E[e^{X/2}]", NORMAL, math.e),
    (r"E[X \mid X > 1]", NORMAL, 1 + 2 * math.sqrt(2 / math.pi)),
    (r"E[\max_i X_i]", FIVE + r"\mathrm{Exp}(2)", 137 / 120),
    (r"\Pr[\max_i X_i \le 3]", FIVE + r"\mathrm{Poisson}(2)", stats.poisson(2).cdf(3) ** 5),
    (r"E_X[E_Y[X + Y]^2]", NORMAL, 8),
    (r"\sum_{k=0: \sin k > 0}^5 1 / \sin k", "", sum(1 / math.sin(k) for k in (1, 2, 3))),
    (r"E[\min_i X_i]", FIVE + "U(0, 3)", 0.5),
    (r"\Pr[\sum_i X_i^2 > 7]", FIVE + "N(0, 1)", stats.chi2(5).sf(7)),
    (r"\Pr[\sum_i X_i \le 9]", FIVE + r"\mathrm{Poisson}(2)", stats.poisson(10).cdf(9)),
    (r"\Pr[\sum_i X_i = 1]", FIVE + r"\mathrm{Rademacher}", 10 / 32),
    (r"E[\max_i X_i + X_1 X_2]", FIVE + r"\mathrm{Bernoulli}(0.2)", 1 - 0.8**5 + 0.04),
    (r"\Pr[B X > 1]", r"B \sim \mathrm{Ber}(0.2); X \sim N(1, 4)", 0.1),
    (r"E[1 / (1 + X)]", r"X \sim \mathrm{Poisson}(3)", (1 - math.exp(-3)) / 3),
    (r"\Pr[X \ge 160]", r"X \sim \mathrm{Bin}(300, 0.4)", stats.binom(300, 0.4).sf(159)),
    (r"\Pr[(-1)^X > 0]", r"X \sim \mathrm{Bin}(3, 0.25)", (1 + 0.5**3) / 2),
    (r"E[\sqrt{X}]", r"X \sim \chi^2_1", math.sqrt(2 / math.pi)),
    (r"\int_{-\infty}^\infty \frac{1}{1 + s^2} ds", "", math.pi),
    (r"\int_0^1 s \log s \, ds + \int_2^1 s \, ds", "", -1.75),
    (r"\sum_{k=1}^\infty k^{-3} + \sum_{k=0}^\infty 2^k / k!", "", special.zeta(3) + math.e**2),
    ("F_{10}", "F_0 := 0; F_1 := 1; F_{t+2} := F_{t+1} + F_t", 55),
    (r"\sum_{t=0}^2 u_t", "u_0 := 1; v_0 := 2; u_{t+1} := v_t; v_{t+1} := u_t + v_t", 6),
]


@pytest.mark.parametrize(("formula", "where", "value"), KNOWN)
def test_both_give_a_known_value(formula, where, value):
    on_floats, exactly = both_ways(formula, where)
    assert on_floats() == pytest.approx(value, rel=1e-7)
    ball = exactly().ball
    assert ball.rad() < 1e-9
    assert abs(float(ball.mid()) - value) <= float(ball.rad()) + 1e-12 * abs(value)


@pytest.mark.parametrize(
    ("formula", "where"),
    [(r"\sum_{k=1}^\infty 1/k", ""), (r"E[e^{X^2}]", NORMAL), (r"\int_0^1 s^{-1} ds", "")],
)
def test_what_diverges_is_infinite(formula, where):
    on_floats, exactly = both_ways(formula, where)
    assert not math.isfinite(on_floats())
    assert exactly() == math.inf
