"""The lines along which a search keeps its worst settings, and how they are laid out."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from greedybounds.bounds.language.domain import Domain, Key, Values
from greedybounds.bounds.language.spaces import Range
from greedybounds.bounds.language.statement import CONSTANT
from greedybounds.bounds.statistics.rates import Rate
from greedybounds.engine.search.costs import Costs
from greedybounds.engine.search.space import Settings, with_value
from greedybounds.engine.search.tuning import TUNING

_IDLE_LOG = 0.1  # it changes the bound by less than this share, from end to end
_ROOM = 1.1  # other variables go this much further, as an edge such as n = 2p + 3 needs
_JUST_SHORT = 0.0501  # a range that ends within this share of a round number is kept from it
_FAR_PAST_ONE = 3  # a real range that goes so many times past 1 both ways has two far ends


@dataclass(eq=False)
class Line:
    """The worst setting so far at each of a few values of one variable, in order toward one end.

    That setting is the value's *incumbent*. Only the archive changes a line.
    """

    axis: int
    span: Range | None  # None for choices, and for the incumbent that is free in every variable
    keys: list[Key]
    in_range: int  # how many of the keys lie in the stated ranges
    direction: int = 0  # of its places, toward that end
    is_other_end: bool = False
    pole: float | None = None  # if given, x is the distance to it
    is_logarithmic: bool = False  # x is log(1 / value)
    held: Mapping[int, Any] = field(default_factory=dict)  # a choice that is fixed, by its axis
    beyond: dict[int, Settings] = field(default_factory=dict)  # where later places are searched
    is_at_its_reach: bool = False

    @property
    def is_main(self) -> bool:
        return not (self.is_other_end or self.held)

    def x_of(self, key: Key) -> float:
        if self.is_logarithmic:
            return -math.log(key[self.axis])
        return float(key[self.axis] if self.pole is None else abs(key[self.axis] - self.pole))


Slot = tuple[Line, int]  # a line, and a place on it: an index into its keys


def is_a_chance_under_a_log(domain: Domain, axis: int) -> bool:
    """Tell whether a variable is the delta of a bound with C that has no power of delta.

    Then log(1 / delta) is the size that grows. Against delta itself, the usual slip of a root of
    that log would have a slope too small to see.
    """
    name, statement = domain.names[axis], domain.statement
    span = domain.variables[name]
    if not (domain.probability and name in domain.probability.formula.names):
        return False
    is_a_chance = isinstance(span, Range) and span.direction < 0 and span.high < 1
    return is_a_chance and statement.has_constant and not statement.bound.rate(name, -1).power


def claimed_along(domain: Domain, line: Line) -> Rate:
    """Return the bound's rate toward a line's end, without a log that hardly moves it there.

    Such a log, as in 1 + sigma log k at a small sigma, cannot hide a power.
    """
    name, bound = domain.names[line.axis], domain.statement.bound
    rate = bound.rate(name, line.direction if line.pole is None else 0)
    if not (rate.log_power and domain.has_plain_bound) or line.is_logarithmic:
        return rate
    first, last = line.keys[0][line.axis], line.keys[-1][line.axis]
    values = Values(domain, line.keys[-1])
    values[CONSTANT] = 1.0
    try:
        at_the_end = float(bound(values))  # which fixes the derived values too
        values[name] = first
        by_the_log = math.log(at_the_end / float(bound(values)))
    except (ValueError, ArithmeticError):
        return rate
    by_the_log -= rate.power * abs(math.log(last / first))
    return rate if abs(by_the_log) > _IDLE_LOG else Rate(rate.power, 0)


def line_to_the_other_end(settings: Settings, axis: int, count: int) -> Line | None:
    """Return a line toward the closed end of a real range, if that end looks like a limit too.

    It does in (0.01, 100), which goes far both ways, and in (0.5, 0.99), which stops short of 1.
    """
    span = settings.ranges[axis]
    if span.whole or span.listed or not span.direction:
        return None
    start, end = (span.high, span.low) if span.direction > 0 else (span.low, span.high)
    way = -span.direction
    round_number = float(f"{end * (1 + way * _JUST_SHORT / 2):.1g}")
    gap, pole = way * (round_number - end), None
    if 0 < gap <= _JUST_SHORT * round_number:
        pole, widest = round_number, min(round_number / 2, abs(round_number - start))
        values = pole - way * np.geomspace(widest, gap, count)
    elif end**way >= _FAR_PAST_ONE:
        values = np.geomspace(1, end, count)
    else:
        return None
    keys = settings.at_values(axis, [*values[:-1].tolist(), end])
    direction = way if pole is None else -1
    return Line(axis, span, keys, len(keys), direction, is_other_end=True, pole=pole)


class Step(NamedTuple):
    """The next setting beyond a range, with the space around it, if the line can go there."""

    key: Key | None = None
    settings: Settings | None = None
    too_costly_value: float | None = None  # if cost is what stops it, and not the end of its reach


def next_beyond(
    line: Line, within: Settings, costs: Costs, effort: float, tries_harder: bool
) -> Step:
    if line.span is None or line.span.listed or line.is_other_end or len(line.keys) < 2:
        return Step()
    axis, recent, ranges = line.axis, line.keys[-3:], within.ranges
    # Only variables that move with this one may leave their own ranges. Any other would lend this
    # one its own growth.
    following = [
        other
        for other, span in ranges.items()
        if span.direction * (recent[-1][other] - recent[0][other]) > 0
        and all(span.direction * (b[other] - a[other]) >= 0 for a, b in pairwise(recent))
    ]
    reach: float = TUNING.reach
    if line.direction > 0:  # a smaller value costs no more
        reach = np.clip(reach * effort**2, TUNING.step_beyond, reach)
    steps = [TUNING.step_beyond, TUNING.step_beyond**0.5]
    if reach < TUNING.step_beyond**2 or sum(ranges[i].direction > 0 for i in following) > 1:
        steps = steps[1:]
    if line.is_logarithmic:  # a repeat costs more as delta falls, if only as its log does
        steps, reach = [TUNING.step_beyond**0.5], min(TUNING.step_beyond, reach * effort)
    too_costly, end = None, line.keys[line.in_range - 1][axis]
    for step in steps:
        last = recent[-1][axis]
        value = last**step if line.is_logarithmic else last * step**line.direction
        own_factor = (value / end) ** line.direction
        factor = math.log(value, end) if line.is_logarithmic else own_factor
        if factor >= _ROOM * reach:
            break
        for free in (following, list(ranges)):
            factors = dict.fromkeys(free, _ROOM * factor) | {axis: _ROOM * own_factor}
            settings = within.widened(factors)
            nearest = settings.ranges[axis].nearest(value)
            tries = [settings.along(recent[0], recent[-1], axis, nearest)]
            if tries_harder:
                tries += settings.moved(recent[-1], axis, nearest)
            key = next(filter(None, (settings.repaired(each, axis) for each in tries)), None)
            if key and nearest != recent[-1][axis] and not within.domain.in_range(key):
                if _cost_of(key, line, settings, costs) <= _ROOM * TUNING.reach:
                    return Step(key, settings)
                too_costly = nearest
                break
    return Step(too_costly_value=too_costly)


def _cost_of(key: Key, line: Line, settings: Settings, costs: Costs) -> float:
    """A small size is approached in short steps, as its cost may be exponential."""
    axis, last = line.axis, line.keys[-1]
    if line.direction < 0:
        return costs.of(key)
    path, value = line.keys[-2:], last[axis]
    while line.span and line.span.whole and value < TUNING.small_size:
        value += max(value // 4, 1)
        share = math.log(value / last[axis], key[axis] / last[axis])
        step = with_value(settings.between(last, key, share), axis, value)
        if share < 1 and settings.allows(step):
            path.append(step)
    return costs.foreseen([*path, key], axis, line.keys[line.in_range - 1])
