"""The one rule for rounding error, wherever a value cannot be computed exactly.

Only the first 60% of a floating-point number's digits are trusted. The rest may have been lost on
the way, as they are at a condition number of a million.
"""

import numpy as np
from numpy.typing import ArrayLike

DOUBLE = float(np.finfo(np.float64).eps)
_TRUSTED = 0.6  # the share of the digits
_LOST_IN_A_DIFFERENCE = 64  # units in the last place


def epsilon_of(values: ArrayLike) -> float:
    """Return that of the narrowest type whose digits the values need. Whole numbers have none."""
    values = np.asarray(values, dtype=float)
    with np.errstate(all="ignore"):
        if ((values % 1 == 0) & (np.abs(values) <= 2**53)).all():
            return 0.0
        is_single = (values.astype(np.float32) == values).all()
        is_short = (values.astype(np.float16) == values).all()  # as 0.5 is, in any type
    return float(np.finfo(np.float32).eps) if is_single and not is_short else DOUBLE


def untrusted_share(epsilon: float) -> float:
    return float(epsilon**_TRUSTED)


def floor_of(epsilon: float, unit: float) -> float:
    """Return what a difference of two numbers near ``unit`` can come to by rounding alone."""
    return _LOST_IN_A_DIFFERENCE * epsilon * unit


def unit_for(size: float) -> float:
    """Numbers near 1 may have been subtracted, unless all are so small as to have other units."""
    return size if size < floor_of(DOUBLE, 100) else min(max(size, 1), 1e3)


def rounding_error(size: float, epsilon: float, unit: float) -> float:
    return untrusted_share(epsilon) * size + floor_of(epsilon, unit)


PRECISION = untrusted_share(DOUBLE)
