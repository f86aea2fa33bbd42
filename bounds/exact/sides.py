"""The two sides of a statement in exact arithmetic, at a precision that is raised as needed."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from greedybounds.bounds.exact.real import NotExact, Real, Undecided, precision, real
from greedybounds.bounds.statistics.rounding import DOUBLE

Row = tuple[int, Real, Real]  # a position or 0, the left side and the right side
_BITS = (128, 512, 4096)
_ENOUGH_FOR_A_TIE = 512  # sides that agree to so many bits are taken to be equal
_ACCURACY = 1e-7  # of a ratio
_LARGEST = 1e200


class Sides(NamedTuple):
    position: int
    left: float
    right: float
    texts: tuple[str, str]  # with enough digits to tell them apart
    is_broken: bool  # it is proven that the left side is on the wrong side of the right one
    # Of left to right, as floats give it elsewhere. It is past 1 if and only if they are broken.
    ratio: float


def settled(
    rows: Callable[[], Sequence[Row]],
    sign: int,
    has_constant: bool = False,
    precisions: Sequence[int] | None = None,
) -> Sides:
    """Return the worst row. ``sign`` is 1 if the left side is claimed to be the smaller.

    ``precisions`` serve sides that more bits would not sharpen, such as integrals.
    """
    for bits in precisions or _BITS:
        try:
            with precision(bits):
                accepts_ties = has_constant or bool(precisions) or bits >= _ENOUGH_FOR_A_TIE
                found = [_sides(row, sign, has_constant, accepts_ties) for row in rows()]
        except Undecided as error:
            obstacle = error
        else:
            return max(found, key=lambda each: (each.is_broken, sign * each.ratio))
    raise NotExact(str(obstacle))


def _sides(row: Row, sign: int, has_constant: bool, accepts_ties: bool) -> Sides:
    position, left, right = row
    are_both_infinite = left.is_infinite and right.is_infinite and left == right
    gap = real(0) if are_both_infinite else left - right
    try:
        is_broken = gap.sign() == sign
    except Undecided:
        if not accepts_ties:
            raise
        is_broken = False
    ratio = real(1) if are_both_infinite else _ratio(left, right, sign, has_constant)
    value = min(max(ratio.nearest_float(), -_LARGEST), _LARGEST)
    is_known = ratio.is_infinite or ratio.ball.rad() < _ACCURACY * max(abs(value), _ACCURACY)
    if not is_known and (has_constant or not is_broken) and not _is_far_inside(ratio, sign):
        raise Undecided("a loss of precision")
    if not has_constant:
        past = max(sign * (value - 1), 4 * DOUBLE) if is_broken else min(sign * (value - 1), 0)
        value = value if abs(value - 1) > 0.5 else 1 + sign * past
    texts = _texts(left, right)
    return Sides(position, left.nearest_float(), right.nearest_float(), texts, is_broken, value)


def _is_far_inside(ratio: Real, sign: int) -> bool:
    return bool(sign > 0 and abs(ratio.ball) < _ACCURACY)


def _ratio(left: Real, right: Real, sign: int, has_constant: bool) -> Real:
    if not right.is_infinite and right.ball.contains(0):
        if not has_constant:
            return 1 + left - right
        if left == 0:  # nothing is put to a test
            return real(0 if sign > 0 else _LARGEST)
    return 2 - left / right if right < 0 else left / right


def _texts(left: Real, right: Real) -> tuple[str, str]:
    for digits in (6, 12, 18, 30, 60):
        if len({side.ball.str(digits, radius=False) for side in (left, right)}) > 1:
            return left.text(digits + 2), right.text(digits + 2)
    return left.text(8), right.text(8)
