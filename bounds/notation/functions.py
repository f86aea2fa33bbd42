"""The functions of numbers. To add one, add an entry: its form on floats, and on exact numbers."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from flint import arb
from scipy import special

from greedybounds.bounds.exact.real import Real, Undefined, real

_LARGEST_EXACT = 2000  # a binomial coefficient past this is a ball


class Function(NamedTuple):
    on_floats: Callable[..., Any]
    exactly: Callable[..., Real]
    spellings: str = ""  # its other names
    arguments: int = 1
    is_whole: bool = False
    entire: str = ""  # flint's name for it, if it has no branch cut, so that it can be integrated


def _within(low: float, high: float, function: Callable[[Real], Real]) -> Callable[[Real], Real]:
    def checked(x: Real) -> Real:
        if x < low or x > high:
            raise Undefined(f"{x} is outside a function's domain")
        return function(x)

    return checked


def _gamma(x: Real) -> Real:
    if x.is_whole and x <= 0:
        raise Undefined("the Gamma function at a pole")
    return x.gamma()


def _binomial(n: Real, k: Real) -> Real:
    if k.is_whole and (k < 0 or (n.is_whole and 0 <= n < k)):
        return real(0)
    if k.is_whole and n.is_whole and 0 <= n <= _LARGEST_EXACT:
        return real(math.comb(int(n), int(k)))
    if k.is_whole and k <= _LARGEST_EXACT:
        return Real(n.ball.bin(int(k)))
    return _gamma(n + 1) * Real((k + 1).ball.rgamma() * (n - k + 1).ball.rgamma())


def _root(x: Real, degree: Real) -> Real:
    if degree == 0:
        raise Undefined("a root of degree 0")
    is_odd = degree.is_whole and int(degree) % 2 == 1
    return -((-x) ** (1 / degree)) if is_odd and x < 0 else x ** (1 / degree)


def _float_root(x: Any, degree: Any) -> Any:
    return np.where(degree % 2 == 1, np.sign(x) * np.abs(x) ** (1 / degree), x ** (1 / degree))


def _gamma_tail(shape: Real, x: Real, is_upper: bool) -> Real:
    if x <= 0 or shape <= 0:
        return real(int(is_upper == (shape > 0)))
    method = x.ball.gamma_upper if is_upper else x.ball.gamma_lower
    return Real(method(shape.ball, regularized=1))


def _float_gamma_tail(shape: Any, x: Any, is_upper: bool) -> Any:
    found = (special.gammaincc if is_upper else special.gammainc)(shape, np.maximum(x, 0))
    return np.where(shape <= 0, float(not is_upper), found)


def _at_least(k: Real, n: Real, p: Real) -> Real:
    """Return the chance of k heads or more, in n tosses."""
    if k <= 0 or k > n:
        return real(int(k <= 0))
    if p.is_fraction and n <= 200:
        return sum((_heads(real(j), n, p) for j in range(int(k), int(n) + 1)), real(0))
    return Real(p.ball.beta_lower(k.ball, (n - k + 1).ball, regularized=1))


def _float_at_least(k: Any, n: Any, p: Any) -> Any:
    return np.where((k <= 0) | (k > n), k <= 0, special.betainc(k, n - k + 1, p))


def _heads(k: Real, n: Real, p: Real) -> Real:
    return _binomial(n, k) * p**k * (1 - p) ** (n - k)


def _float_heads(k: Any, n: Any, p: Any) -> Any:
    ways = -np.log1p(n) - special.betaln(k + 1, n - k + 1)
    return np.where(k > n, 0, np.exp(ways + special.xlogy(k, p) + special.xlog1py(n - k, -p)))


def _relative_entropy(p: Real, q: Real) -> Real:
    if p < 0 or q < 0:
        raise Undefined("a divergence of negative numbers")
    return real(0) if p == 0 else p * (p / q).log()


def _float_chi_square(p: Any, q: Any) -> Any:
    return np.where(p == q, 0, (p - q) ** 2 / q)


FUNCTIONS = {
    "sqrt": Function(np.sqrt, Real.sqrt),
    "root": Function(_float_root, _root, arguments=2),
    "exp": Function(np.exp, Real.exp, entire="exp"),
    "log": Function(np.log, Real.log, "ln"),
    "log2": Function(np.log2, Real.log2),
    "abs": Function(np.abs, abs),
    "max": Function(np.maximum, Real.maximum, "sup", arguments=2),
    "min": Function(np.minimum, Real.minimum, "inf", arguments=2),
    "floor": Function(np.floor, lambda x: real(math.floor(x)), is_whole=True),
    "ceil": Function(np.ceil, lambda x: real(math.ceil(x)), is_whole=True),
    "sign": Function(np.sign, lambda x: real(x.sign()), "sgn", is_whole=True),
    "sin": Function(
        np.sin, lambda x: real(0) if x.is_fraction and not x else x.sin(), entire="sin"
    ),
    "cos": Function(np.cos, Real.cos, entire="cos"),
    "tan": Function(np.tan, Real.tan, entire="tan"),
    "cot": Function(lambda x: 1 / np.tan(x), lambda x: x.cos() / x.sin(), entire="cot"),
    "arcsin": Function(np.arcsin, _within(-1, 1, Real.arcsin)),
    "arccos": Function(np.arccos, _within(-1, 1, Real.arccos)),
    "arctan": Function(np.arctan, Real.arctan),
    "sinh": Function(np.sinh, Real.sinh, entire="sinh"),
    "cosh": Function(np.cosh, Real.cosh, entire="cosh"),
    "tanh": Function(np.tanh, Real.tanh, entire="tanh"),
    "coth": Function(lambda x: 1 / np.tanh(x), lambda x: 1 / x.tanh(), entire="coth"),
    "arsinh": Function(np.arcsinh, Real.arcsinh, "arcsinh asinh"),
    "arcosh": Function(np.arccosh, _within(1, math.inf, Real.arccosh), "arccosh acosh"),
    "artanh": Function(np.arctanh, _within(-1, 1, Real.arctanh), "arctanh atanh"),
    "Gamma": Function(special.gamma, _gamma, entire="gamma"),
    "factorial": Function(lambda x: special.gamma(x + 1), lambda x: _gamma(x + 1)),
    "binom": Function(special.binom, _binomial, arguments=2),
    "erf": Function(special.erf, Real.erf, entire="erf"),
    "erfc": Function(special.erfc, Real.erfc, entire="erfc"),
    "Phi": Function(special.ndtr, Real.ndtr),
}
# These serve distributions and divergences, and have no spelling.
HELPERS = {
    "log_gamma": Function(special.gammaln, Real.gammaln),
    "gamma_below": Function(
        lambda a, x: _float_gamma_tail(a, x, False),
        lambda a, x: _gamma_tail(a, x, False),
        arguments=2,
    ),
    "gamma_above": Function(
        lambda a, x: _float_gamma_tail(a, x, True),
        lambda a, x: _gamma_tail(a, x, True),
        arguments=2,
    ),
    "heads": Function(_float_heads, _heads, arguments=3),
    "heads_at_least": Function(_float_at_least, _at_least, arguments=3),
    "arrivals": Function(
        lambda k, mean: np.exp(special.xlogy(k, mean) - mean - special.gammaln(k + 1)),
        lambda k, mean: mean**k * (-mean).exp() * Real(arb.rgamma((k + 1).ball)),
        arguments=2,
    ),
    "relative_entropy": Function(special.rel_entr, _relative_entropy, arguments=2),
    "chi_square": Function(
        _float_chi_square, lambda p, q: real(0) if p == q else (p - q) ** 2 / q, arguments=2
    ),
}
ALL = FUNCTIONS | HELPERS

# The functions of arrays and of random variables, with their other names. algebra.py and chance.py
# give their meanings.
DIVERGENCES = {"KL": "D_KL d_KL", "TV": "d_TV D_TV", "chi2": ""}
_OTHERS = DIVERGENCES | {
    "tr": "Tr trace",
    "det": "",
    "diag": "Diag",
    "lambda_min": "",
    "lambda_max": "",
    "sigma_min": "s_min",
    "sigma_max": "s_max",
    "E": "",
    "P": "Pr Prob",
    "Var": "var",
    "Cov": "cov",
}
_NAMES = {name: each.spellings for name, each in FUNCTIONS.items() if name != "root"} | _OTHERS
SPELLINGS = {each: name for name, others in _NAMES.items() for each in (name, *others.split())}
COMMANDS = {name for name in SPELLINGS if len(name) > 1} - {"sqrt", "binom", "Pr", "abs"}
BASIC = ("sqrt", "log", "log2", "exp", "min", "max", "abs", "ceil", "floor")  # go with a measure
