"""Exact stand-ins for the functions of numpy, math and scipy, and for some of Python's own."""

import builtins
import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from greedybounds.bounds.exact import linalg
from greedybounds.bounds.exact.arrays import Exact, array_of, kind_of, lifted, maximum, minimum
from greedybounds.bounds.exact.real import NUMBERS, NotExact, Real, euler, pi, real

_INVERSE_NAMES = {
    f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
}
_OTHER_NAMES = _INVERSE_NAMES | {"lgamma": "gammaln", "loggamma": "gammaln", "psi": "digamma"}
CONSTANTS: dict[str, Callable[[], Real]] = {"pi": pi, "e": euler, "tau": lambda: 2 * pi()}


def _factorial(n: Real) -> Real:
    return (n + 1).gamma()


def _choose(n: Real, k: Real) -> Real:
    if k < 0 or k > n:
        return real(0)
    if n.is_whole and k.is_whole and n < 100_000:
        return real(math.comb(int(n), int(k)))
    return _factorial(n) / _factorial(k) / _factorial(n - k)


def _times_log(x: Real, y: Real) -> Real:
    return x if x.is_fraction and x == 0 else x * y.log()


# Functions of single numbers. Any that is a method of Real is found there.
OF_NUMBERS: dict[str, Callable[..., Any]] = {
    "absolute": abs,
    "sign": lambda x: x.sign(),
    "floor": math.floor,
    "ceil": math.ceil,
    "trunc": int,
    "exp2": lambda x: 2**x,
    "isfinite": lambda x: not x.is_infinite,
    "isinf": lambda x: x.is_infinite,
    "isnan": lambda x: False,
    "maximum": Real.maximum,
    "minimum": Real.minimum,
    "fmax": Real.maximum,
    "fmin": Real.minimum,
    "pow": operator.pow,
    "float_power": operator.pow,
    "square": lambda x: x**2,
    "hypot": lambda *parts: real(sum(x**2 for x in parts)).sqrt(),
    "copysign": lambda x, y: abs(x) if y >= 0 else -abs(x),
    "logaddexp": lambda x, y: (x.exp() + y.exp()).log(),
    "log_ndtr": lambda x: x.ndtr().log(),
    "ndtri": lambda p: real(2).sqrt() * (2 * p - 1).erfinv(),
    "expit": lambda x: 1 / (1 + (-x).exp()),
    "logit": lambda p: (p / (1 - p)).log(),
    "xlogy": _times_log,
    "entr": lambda x: -_times_log(x, x),
    "rel_entr": lambda x, y: _times_log(x, x) - _times_log(x, y),
    "kl_div": lambda x, y: _times_log(x, x) - _times_log(x, y) - x + y,
    "factorial": _factorial,
    "comb": _choose,
    "binom": _choose,
    "beta": lambda a, b: a.gamma() * b.gamma() / (a + b).gamma(),
    "betaln": lambda a, b: a.gammaln() + b.gammaln() - (a + b).gammaln(),
}
_METHODS = {name for name in vars(Real) if name[0] != "_"} - {"text", "nearest_float", "real"}


def _logsumexp(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    return np.log(np.exp(array_of(x)).sum(axis=axis, keepdims=keepdims))


def _variance(x: Any, axis: Any = None, ddof: int = 0) -> Any:
    x = array_of(x)
    count = x.size if axis is None else x.shape[axis]
    return ((x - x.mean(axis=axis, keepdims=True)) ** 2).sum(axis=axis) / (count - ddof)


def _linspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True) -> Any:
    return array_of(np.arange(num)) * (real(stop) - start) / max(num - endpoint, 1) + start


def _arange(*ends: Any) -> Any:
    start, stop, step = (*((0, *ends) if len(ends) == 1 else ends), 1)[:3]
    return array_of(np.arange(max(math.ceil((real(stop) - start) / step), 0))) * step + start


def _isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    return abs(array_of(a) - array_of(b)) <= abs(array_of(b)) * rtol + atol


def _extreme(function: Any, builtin: Callable[..., Any]) -> Callable[..., Any]:
    """Python's own would branch on each pair."""

    def extreme(*given: Any, **options: Any) -> Any:
        items = list(given[0] if len(given) == 1 else given)
        are_numbers = all(isinstance(each, NUMBERS) for each in items)
        if options or not (are_numbers and any(isinstance(each, Real) for each in items)):
            return builtin(items, **options)
        return reduce(function, items)

    return extreme


OF_ARRAYS: dict[str, Callable[..., Any]] = {
    "logsumexp": _logsumexp,
    "softmax": lambda x, axis=None: np.exp(array_of(x) - _logsumexp(x, axis, keepdims=True)),
    "var": _variance,
    "std": lambda *given, **options: _variance(*given, **options) ** real(0.5),
    "linspace": _linspace,
    "arange": _arange,
    "isclose": _isclose,
    "allclose": lambda *given, **options: bool(np.all(_isclose(*given, **options))),
    "clip": lambda x, low, high: array_of([x]).clip(low, high)[0],
    "max": lambda x, *given, **options: array_of(x).max(*given, **options),
    "min": lambda x, *given, **options: array_of(x).min(*given, **options),
    "amax": lambda x, *given, **options: array_of(x).max(*given, **options),
    "amin": lambda x, *given, **options: array_of(x).min(*given, **options),
    "real": lambda x: x.real,
    "fsum": lambda items: sum(map(real, items)),
}
_OF_MATRICES = [
    "det",
    "slogdet",
    "solve",
    "inv",
    "matrix_power",
    "matrix_rank",
    "eigvalsh",
    "eigvals",
    "svd",
    "svdvals",
    "cond",
    "cholesky",
    "norm",
    "expm",
]
# These take shapes, places or counts, which must stay Python's integers.
_OF_SHAPES = {"zeros", "ones", "empty", "full", "eye", "identity", "tri", "indices"}


class _StandsForFloat(type):
    stands_for = float

    def __call__(cls, value: Any = 0) -> Any:
        return real(float(value)) if isinstance(value, str) else array_of(value).item()

    def __instancecheck__(cls, value: Any) -> bool:
        return isinstance(value, float | Real)


class Float(metaclass=_StandsForFloat):
    """Stands for ``float`` and ``np.float64``."""


BUILTINS: dict[str, Any] = {
    **vars(builtins),
    "float": Float,
    "max": _extreme(maximum, max),
    "min": _extreme(minimum, min),
    "pow": lambda base, power, *mod: pow(base, power, *mod) if mod else real(base) ** power,
    "sum": lambda items, start=0: sum(map(lifted, items), start),
    "print": lambda *given, **options: None,
}


def stand_in(function: Callable[..., Any], library: str) -> Callable[..., Any]:
    """Return the exact form of a library's function. One that has none fails when it is called."""
    if function in (float, np.float64):
        return Float
    name = getattr(function, "__name__", "")
    label = f"{library}.{name}"
    if isinstance(function, type) and issubclass(function, np.number):
        return _Cast(function)
    exact = _exact_form(function, _OTHER_NAMES.get(name, name), library)

    def called(*given: Any, **options: Any) -> Any:
        kind = kind_of(options.pop("dtype") or float) if "dtype" in options else ""
        options.pop("exact", None)
        try:
            found = exact(*given, **options)
        except (TypeError, AttributeError, NotImplementedError):
            raise NotExact(label) from None
        if isinstance(found, linalg.Spectrum):
            return found
        found = lifted(found)
        return found.astype(kind + ("1" if kind == "b" else "8")) if kind in ("i", "b") else found

    for method in ("reduce", "accumulate", "outer"):
        if isinstance(function, np.ufunc) and function.nin == 2:
            own = {"maximum": maximum, "minimum": minimum}.get(name, function)
            setattr(called, method, partial(_on_exact_arrays, getattr(own, method)))
    return called


class _Cast:
    def __init__(self, kind: type) -> None:
        self.stands_for = kind

    def __call__(self, value: Any) -> Any:
        kind_of(self.stands_for)
        return array_of([value]).astype(self.stands_for)[0]


def _exact_form(function: Callable[..., Any], name: str, library: str) -> Callable[..., Any]:
    if name == "log" and library == "math":
        return lambda x, *base: real(x).log() / (real(*base).log() if base else 1)
    if library == "math" and name in ("floor", "ceil", "trunc", "gcd", "lcm", "isqrt", "prod"):
        return function  # these are exact, and give Python's integers
    if name in OF_ARRAYS:
        return OF_ARRAYS[name]
    if name in _OF_MATRICES and library != "math":
        return getattr(linalg, name)  # type: ignore[no-any-return]
    if name in OF_NUMBERS or name in _METHODS:
        return partial(_entry_by_entry, OF_NUMBERS.get(name) or getattr(Real, name))
    if isinstance(function, np.ufunc):
        return partial(_on_exact_arrays, function)
    if name in _OF_SHAPES:
        return function
    return partial(_with_exact_first, function)


def _entry_by_entry(function: Callable[..., Any], *given: Any) -> Any:
    if isinstance(given[0], linalg.Spectrum):
        return array_of([function(each) for each in given[0].flat])
    found = np.frompyfunc(function, len(given), 1)(*map(array_of, given))
    if not isinstance(found, Exact):
        return found if isinstance(found, bool) else real(found)
    return found.astype(bool) if found.size and isinstance(found.flat[0], bool) else found


def _on_exact_arrays(function: Callable[..., Any], *given: Any, **options: Any) -> Any:
    is_logical = getattr(function, "__name__", "").startswith(("logical", "bitwise", "invert"))
    return function(*(given if is_logical else map(array_of, given)), **options)


def _with_exact_first(function: Callable[..., Any], first: Any, *rest: Any, **options: Any) -> Any:
    """numpy's own code serves for arrays of objects, or else fails on them."""
    is_of_numbers = isinstance(first, list | tuple | range) and all(
        isinstance(each, NUMBERS) and not isinstance(each, bool | np.bool_) for each in first
    )
    first = array_of(first) if is_of_numbers else lifted(first)
    return function(first, *map(lifted, rest), **options)
