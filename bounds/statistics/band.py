"""A claimed rate along one axis, and how to write it."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import Literal, get_args

import numpy as np

from greedybounds.bounds.statistics.rates import LOG_LOG
from greedybounds.bounds.statistics.slopes import Interval
from greedybounds.core.arrays import Array

Side = Literal["at-most", "at-least", "exactly"]
Limit = Literal["large", "small"]
TOLERANCE = 0.1


@dataclass(frozen=True, kw_only=True)
class Band:
    """A claimed rate: x^exponent |log x|^log_power, as x grows large or small."""

    exponent: float
    side: Side = "at-most"
    limit: Limit = "large"
    tolerance: float = TOLERANCE
    log_power: float = 0.0
    ceiling: float | None = None  # on measured / predicted
    floor: float | None = None

    def __post_init__(self) -> None:
        for name in ("exponent", "tolerance", "log_power", "ceiling", "floor"):
            value = getattr(self, name)
            if value is None and name in ("ceiling", "floor"):
                continue
            if not isinstance(value, Real) or not math.isfinite(value):
                raise ValueError(f"{name} must be a finite number, got {value!r}")
            if name in ("tolerance", "ceiling", "floor") and value <= 0:
                raise ValueError(f"{name} must be above 0, got {value}")
        for name, choices in (("side", get_args(Side)), ("limit", get_args(Limit))):
            if (value := getattr(self, name)) not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}, got {value!r}")

    @property
    def edges(self) -> Interval:
        return self.exponent - self.tolerance, self.exponent + self.tolerance

    @property
    def allowed(self) -> Interval:
        """The slopes that are not on a forbidden side."""
        low, high = self.edges
        if self.side == "exactly":
            return low, high
        steep_is_forbidden = (self.side == "at-most") == (self.limit == "large")
        return (-math.inf, high) if steep_is_forbidden else (low, math.inf)

    @property
    def toward(self) -> int:
        """The sign that makes log x rise toward the limit."""
        return 1 if self.limit == "large" else -1

    @property
    def forbidden(self) -> tuple[int, ...]:
        """1 if measured / claimed must not grow toward the limit, and -1 if it must not shrink."""
        return {"at-most": (1,), "at-least": (-1,), "exactly": (1, -1)}[self.side]

    def log_factor(self, x: Array | float) -> Array:
        x = np.asarray(x, dtype=float)
        if self.log_power and (x >= 1 if self.limit == "small" else x <= 1).any():
            side = "below" if self.limit == "small" else "above"
            raise ValueError(f"with a log factor every x must be {side} 1, as log 1 is 0")
        return np.asarray(np.abs(np.log(x)) ** self.log_power)


def axis_symbol(axis: str) -> str:
    """Return the axis for a formula: T for "horizon T", and (step size) for "step size"."""
    symbol = re.sub(r"^[\w ]+ (?=[^\W\d][²³]?$)", "", axis.strip()) or "x"
    return symbol if symbol.isidentifier() else f"({symbol})"


def rate_text(exponent: float, log_power: float, limit: Limit, axis: str) -> str:
    """Write a rate whole, such as "T^0.5 log T"."""
    x = axis_symbol(axis)
    thirds = Fraction(round(3 * exponent), 3)
    is_thirds = thirds.denominator == 3 and math.isclose(thirds, exponent)
    power = f"{x}^({thirds})" if is_thirds else f"{x}^{exponent:zg}"
    if not log_power:
        return power
    log = f"log {x}" if limit == "large" else f"log(1/{x})"
    if abs(log_power) == LOG_LOG:
        log = f"log {log}"
    elif abs(log_power) != 1:
        log = f"({log})^{abs(log_power):g}"
    if log_power < 0:
        return f"{power if exponent else 1} / {log}"
    return f"{power} {log}" if exponent else log
