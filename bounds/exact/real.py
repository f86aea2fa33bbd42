"""A real number that is known exactly, as a fraction, or to within a proven error, as a ball.

It has no ``__float__``, so code that would leave exact arithmetic fails. Its methods have the names
of numpy's functions, which is how numpy finds them for an array of objects.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

_MOST_BITS = 4096  # a larger fraction becomes a ball
_MOST_DIGITS = 11  # a float with no more was written so. Any other has been rounded
_ERROR_OF_A_FLOAT = 2.0**-44  # relative; some hundreds of roundings


class NotExact(BaseException):
    """A computation cannot be done exactly. No handler in a user's code may catch this."""


class Undecided(NotExact):
    """Two balls overlap. A higher precision may part them."""


class Undefined(NotExact):
    """The result has no value, as 0 / 0 has none."""


@contextmanager
def precision(bits: int) -> Iterator[None]:
    before, ctx.prec = ctx.prec, bits
    try:
        yield
    finally:
        ctx.prec = before


def decimal(number: float) -> "Real":
    """Return the shortest decimal that a float stands for. A counterexample is made of these."""
    if isinstance(number, float) and math.isfinite(number):
        return real(Fraction(repr(float(number))))
    return real(number)


def real(number: Any) -> "Real":
    """Convert a number. A float that has been rounded becomes a ball around it."""
    if type(number) is Real:
        return number
    if isinstance(number, int | np.integer | np.bool_):
        return Real(fmpq(int(number)))
    if isinstance(number, Fraction):
        return Real(fmpq(number.numerator, number.denominator))
    if not isinstance(number, float):
        raise NotExact(f"a number of type {type(number).__name__}")
    if not math.isfinite(number):
        return Real(float(number))
    if float(f"{number:.{_MOST_DIGITS}g}") == number:
        return decimal(number)
    return Real(arb(float(number), abs(number) * _ERROR_OF_A_FLOAT))


Operator = Callable[["Real", Any], "Real"]


def _binary(method: Callable[["Real", "Real"], Any]) -> tuple[Operator, Operator]:
    """Return an operator and its reflection. Arrays are left to numpy."""

    def forward(self: "Real", other: Any) -> Any:
        return NotImplemented if isinstance(other, np.ndarray) else method(self, real(other))

    def backward(self: "Real", other: Any) -> Any:
        return NotImplemented if isinstance(other, np.ndarray) else method(real(other), self)

    return forward, backward


def _arithmetic(function: Callable[[Any, Any], Any]) -> Callable[["Real", "Real"], "Real"]:
    def method(a: "Real", b: "Real") -> "Real":
        if type(a.value) is float or type(b.value) is float:
            # Beside an infinity, only the other number's sign matters, and in a sum not even that.
            is_a_sum = function in (operator.add, operator.sub)
            x, y = (e.value if e.is_infinite else 0.0 if is_a_sum else e.sign() for e in (a, b))
            with np.errstate(all="ignore"):
                return real(float(function(np.float64(x), np.float64(y))))
        if type(a.value) is fmpq and type(b.value) is fmpq:
            return Real(function(a.value, b.value))
        return Real(function(a.ball, b.ball))

    return method


def _comparison(test: Callable[[int, int], bool]) -> Any:
    def method(self: "Real", other: Any) -> Any:
        if not isinstance(other, NUMBERS):
            return NotImplemented
        other = real(other)
        if type(self.value) is fmpq and type(other.value) is fmpq:
            return test(self.value, other.value)
        if self is other or (self.is_infinite and other.is_infinite and self.value == other.value):
            return test(0, 0)
        if test in (operator.le, operator.ge) and test(self.ball, other.ball):  # they may touch
            return True
        return test((self - other).sign(), 0)

    return method


def _quotient(a: "Real", b: "Real") -> "Real":
    if not b.is_infinite and b.sign() == 0:
        return Real(a.sign() * math.inf)  # as in numpy
    return _arithmetic(operator.truediv)(a, b)


def _power(base: "Real", exponent: "Real") -> "Real":
    power = exponent.value
    if base.is_infinite or exponent.is_infinite:
        return (exponent * base.log()).exp() if exponent else real(1)
    if type(power) is fmpq and power.q == 1:
        if power < 0:
            return real(1) / _power(base, -exponent)
        if type(base.value) is fmpq and base.value.height_bits() * power <= _MOST_BITS:
            return Real(base.value ** int(power))
        if base.ball.contains(0) and power:
            size = Real(arb(0).union(base.ball.abs_upper() ** power.p).nonnegative_part())
            return size if power.p % 2 == 0 else Real(size.ball.union(-size.ball))
        return Real(base.ball**power.p)
    if type(base.value) is fmpq and base.value >= 0 and type(power) is fmpq and power.q <= 64:
        root = fmpq(base.value.p.root(int(power.q)), base.value.q.root(int(power.q)))
        if root ** int(power.q) == base.value:
            return _power(Real(root), Real(fmpq(power.p)))
    if base.ball.contains(0) and base.ball >= 0 and exponent > 0:
        top = base.ball.upper()
        return Real(arb(0).union(top**exponent.ball).nonnegative_part()) if top else real(0)
    return (exponent * base.log()).exp()


def _of_balls(name: str, exact: Mapping[float, float] | None = None) -> Callable[["Real"], "Real"]:
    """Return one of flint's functions. ``exact`` has its values at 0, 1 and infinity."""
    known = exact or {}

    def method(self: "Real") -> "Real":
        for point, value in known.items():
            if type(self.value) is not arb and self == point:
                return real(value)
        if self.is_infinite:
            raise Undefined(f"{name} of infinity")
        return Real(getattr(self.ball, name)())

    return method


_ODD = {0: 0, math.inf: math.inf, -math.inf: -math.inf}
_SIGMOID = {0: 0, math.inf: 1, -math.inf: -1}


class Real:
    __slots__ = ("value",)
    value: Any  # an fmpq, an arb, or a float that is infinite

    def __init__(self, value: Any) -> None:
        if type(value) is fmpq:
            if value.height_bits() > _MOST_BITS:
                value = arb(value)
        elif type(value) is float:
            if math.isnan(value):
                raise Undefined("a value that is not a number")
        elif not value.is_finite():
            raise Undecided("a function at or near the edge of its domain")
        elif value.is_zero():
            value = fmpq(0)
        self.value = value

    @property
    def is_infinite(self) -> bool:
        return type(self.value) is float

    @property
    def is_fraction(self) -> bool:
        return type(self.value) is fmpq

    @property
    def is_whole(self) -> bool:
        return type(self.value) is fmpq and self.value.q == 1

    @property
    def ball(self) -> Any:
        return self.value if type(self.value) is arb else arb(self.value)

    def sign(self) -> int:
        if self.value > 0 or self.value < 0:
            return 1 if self.value > 0 else -1
        if type(self.value) is arb:
            raise Undecided("a comparison of two numbers that may be equal")
        return 0

    def nearest_float(self) -> float:
        return float(self.value if self.is_infinite else self.ball.mid())

    def text(self, digits: int = 17) -> str:
        """Return a short decimal or fraction as it is, and else only digits that are certain."""
        if self.is_infinite:
            return str(self.value)
        short = f"{self.nearest_float():.8g}"
        if self.is_fraction and "inf" not in short and self == Fraction(short):
            return short
        if self.is_fraction and self.value.height_bits() < 14:
            return str(self.value)
        return str(self.ball.str(digits, radius=False))

    __repr__ = text

    def __format__(self, spec: str) -> str:
        return self.text()

    def __hash__(self) -> int:
        if type(self.value) is arb:
            raise Undecided("a rounded number as a key")
        if self.is_infinite:
            return hash(self.value)
        return hash(Fraction(int(self.value.p), int(self.value.q)))

    def __deepcopy__(self, memo: Any) -> "Real":
        return self

    def __index__(self) -> int:
        if not self.is_whole:
            raise TypeError("it is not a whole number")
        return int(self.value.p)

    def __floor__(self) -> int:
        if self.is_infinite:
            raise Undefined("the floor of infinity")
        whole = self.value.floor() if self.is_fraction else self.value.floor().unique_fmpz()
        if whole is None:
            raise Undecided("the floor of a number that may be whole")
        return int(whole)

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __int__(self) -> int:
        return math.floor(self) if self >= 0 else math.ceil(self)

    __trunc__ = __int__

    def __round__(self, digits: int | None = None) -> Any:
        if digits is not None:
            return round(self * real(10) ** digits) / real(10) ** digits
        above = math.floor(self + Fraction(1, 2))
        is_a_tie = self.is_fraction and self.value.q == 2
        return above - 1 if is_a_tie and above % 2 else above

    def __bool__(self) -> bool:
        return self.sign() != 0

    def __neg__(self) -> "Real":
        return Real(-self.value)

    def __pos__(self) -> "Real":
        return self

    def __abs__(self) -> "Real":
        if type(self.value) is arb:
            return Real(abs(self.value).nonnegative_part())
        return Real(abs(self.value))

    __add__, __radd__ = _binary(_arithmetic(operator.add))
    __sub__, __rsub__ = _binary(_arithmetic(operator.sub))
    __mul__, __rmul__ = _binary(_arithmetic(operator.mul))
    __truediv__, __rtruediv__ = _binary(_quotient)
    __pow__, __rpow__ = _binary(_power)
    __floordiv__, __rfloordiv__ = _binary(lambda a, b: real(math.floor(a / b)))
    __mod__, __rmod__ = _binary(lambda a, b: a - b * math.floor(a / b))
    __and__, __rand__ = _binary(lambda a, b: operator.index(a) & operator.index(b))
    __or__, __ror__ = _binary(lambda a, b: operator.index(a) | operator.index(b))
    __xor__, __rxor__ = _binary(lambda a, b: operator.index(a) ^ operator.index(b))
    __lshift__, __rlshift__ = _binary(lambda a, b: operator.index(a) << operator.index(b))
    __rshift__, __rrshift__ = _binary(lambda a, b: operator.index(a) >> operator.index(b))
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)
    __eq__ = _comparison(operator.eq)
    __ne__ = _comparison(operator.ne)

    def maximum(self, other: Any) -> "Real":
        """Two balls may overlap here, as no branch is taken."""
        other = real(other)
        try:
            return self if self >= other else other
        except Undecided:
            return Real(self.ball.max(other.ball))

    def minimum(self, other: Any) -> "Real":
        return -(-self).maximum(-real(other))

    def log(self) -> "Real":
        if self < 0:
            raise Undefined("the logarithm of a negative number")
        return _log(self)

    def log_to_base(self, base: int) -> "Real":
        found = self.log() / real(base).log()
        if self.is_fraction and type(found.value) is arb:
            whole = found.value.unique_fmpz()
            if whole is not None and real(base) ** int(whole) == self:
                return real(int(whole))
        return found

    def log2(self) -> "Real":
        return self.log_to_base(2)

    def log10(self) -> "Real":
        return self.log_to_base(10)

    def log1p(self) -> "Real":
        return Real(self.ball.log1p()) if abs(self.nearest_float()) < 0.5 else (1 + self).log()

    def sqrt(self) -> "Real":
        return _power(self, Real(fmpq(1, 2)))

    def cbrt(self) -> "Real":
        return self.sign() * _power(abs(self), Real(fmpq(1, 3)))

    def gamma(self) -> "Real":
        if self.is_whole and 0 < self.value < 500:
            return real(math.factorial(int(self.value) - 1))
        return Real(self.ball.gamma())

    def ndtr(self) -> "Real":
        """The standard normal distribution function."""
        return (-self / real(2).sqrt()).erfc() / 2

    def rint(self) -> "Real":
        return real(round(self))

    def conjugate(self) -> "Real":
        return self

    item = conjugate
    real = property(conjugate)
    fabs = __abs__
    exp = _of_balls("exp", {0: 1, math.inf: math.inf, -math.inf: 0})
    expm1 = _of_balls("expm1", {0: 0, math.inf: math.inf, -math.inf: -1})
    sin = _of_balls("sin")
    cos = _of_balls("cos", {0: 1})
    tan = _of_balls("tan")
    arcsin = _of_balls("asin")
    arccos = _of_balls("acos")
    arctan = _of_balls("atan")
    sinh = _of_balls("sinh", _ODD)
    cosh = _of_balls("cosh", {0: 1})
    tanh = _of_balls("tanh", _SIGMOID)
    arcsinh = _of_balls("asinh", _ODD)
    arccosh = _of_balls("acosh")
    arctanh = _of_balls("atanh", {1: math.inf, -1: -math.inf})
    erf = _of_balls("erf", _SIGMOID)
    erfc = _of_balls("erfc", {0: 1, math.inf: 0, -math.inf: 2})
    erfinv = _of_balls("erfinv")
    gammaln = _of_balls("lgamma")
    digamma = _of_balls("digamma")
    zeta = _of_balls("zeta")


_log = _of_balls("log", {1: 0, 0: -math.inf, math.inf: math.inf})
NUMBERS = Real, int, float, Fraction, np.number, np.bool_


def pi() -> Real:
    return Real(arb.pi())


def euler() -> Real:
    return Real(arb.const_e())
