"""What a verdict is reached on. Every front end describes its runs in these terms."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from greedybounds.bounds.statistics.band import TOLERANCE
from greedybounds.bounds.statistics.chances import Chances
from greedybounds.bounds.statistics.rates import Rate
from greedybounds.bounds.statistics.ratios import Ratio, Statistic
from greedybounds.bounds.statistics.slopes import Curve, summarise
from greedybounds.core.arrays import Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Point:
    """The runs at one setting. Their statistic is held against ``bound``, in which C is 1."""

    key: Hashable  # by which the sampler knows the setting
    setting: Mapping[str, Any]  # by which a reader does
    values: Array
    bound: float
    is_exact: bool = False  # the measure has no noise here
    is_beyond: bool = False  # the setting lies beyond the stated ranges
    # The measured quantities, run by run, if the values are a formula of them.
    quantities: Mapping[str, Array] = field(default_factory=dict)
    chances: Chances | None = None  # of failure, under a probability with stated constants
    # If each value is a repeat of subset simulation, the chance of the runs that it rests on.
    rarity: float = 1.0
    is_unsettled: bool = False  # ever rarer runs went on adding to its mean
    noise: Ratio | None = None  # borrowed from other settings, where a table has too few repeats
    most_runs: float = 0  # that the sampler could give it
    cost: float = 1.0  # of a run, beside the other points'

    @property
    def runs(self) -> int:
        return len(self.values)

    @property
    def is_repeated(self) -> bool:
        """Whether each value rests on many runs."""
        return self.chances is not None or self.rarity < 1

    @property
    def can_get_runs(self) -> bool:
        return not self.is_exact and self.runs < self.most_runs


class Support(NamedTuple):
    """What all the runs so far, at any setting, show about the values that a run can take."""

    is_nonnegative: bool = True
    are_events: bool = True  # each is 0 or 1
    has_spread: bool = False  # the runs at some setting differ

    def including(self, values: Array) -> "Support":
        low, high = values.min(), values.max()
        return Support(
            self.is_nonnegative and bool(low >= 0),
            self.are_events and bool(((values == 0) | (values == 1)).all()),
            self.has_spread or bool(low < high),
        )

    @classmethod
    def of(cls, samples: Iterable[Array]) -> "Support":
        support = cls()
        for values in samples:
            support = support.including(values)
        return support

    @property
    def looks_exact(self) -> bool:
        """Equal runs are taken to have no noise, unless they may be of an event that is rare."""
        return not (self.has_spread or self.are_events)


@dataclass(frozen=True, eq=False, kw_only=True)
class Profile:
    """The worst setting at each of a few values of one variable, in order toward one end."""

    variable: str
    direction: int  # 1 if that end is the large one, -1 if the small one, and 0 if there is none
    x: Sequence[float]  # each point's place on the axis
    points: Sequence[Point]
    claimed: Rate = Rate(0, 0)  # noqa: RUF009 (it is a tuple). The bound's, toward that end
    axis: str = ""  # what x is, if that is the log of the variable's inverse
    in_formula: bool = True
    can_go_further: bool = False
    is_other_end: bool = False  # it leads to the end of the range that the statement leaves closed
    held: Mapping[str, Any] = field(default_factory=dict)  # a choice that is fixed along it
    bound_stderr: Array | float = 0.0  # relative, where the bound is itself estimated
    # Measured / bound, from a table whose runs are shared between points or logged at many more x.
    whole_curve: Curve | None = None

    def curve(self, statistic: Statistic) -> Curve:
        """Return measured / bound against x."""
        if self.whole_curve is not None:
            return self.whole_curve
        with np.errstate(over="ignore"):
            ratios = [statistic.samples(point.values) / point.bound for point in self.points]
        places = np.repeat(np.array(self.x, dtype=float), list(map(len, ratios)))
        values = np.concatenate(ratios).clip(-1e270, 1e270)  # so that sums fit
        return summarise(places, values, quantile=statistic.quantile)

    @cached_property
    def part_in_range(self) -> "Profile":
        """The part of it that lies in the stated ranges."""
        count = sum(not point.is_beyond for point in self.points)
        if count == len(self.points):
            return self
        return replace(self, x=self.x[:count], points=self.points[:count])


@dataclass(frozen=True, eq=False, kw_only=True)
class Side:
    """One inequality: an upper or a lower bound, with C or with stated constants."""

    statistic: Statistic
    has_unknown_c: bool
    points: Sequence[Point]  # the settings in the stated ranges, at which it must hold
    support: Support
    profiles: Sequence[Profile] = ()  # with stated constants they only describe
    tolerance: float = TOLERANCE  # on a slope
    up_to_logs: bool = False
    settings_compared: int = 1  # if the points are the worst of more, or more may be added
    shares_runs: bool = False  # whether one run may serve several points
    has_instances: bool = False  # whether each point is the worst instance that a search found
    # A ceiling on C that was set for another algorithm refutes nothing. It still tells whether a
    # ratio has grown past what was expected.
    is_advisory: bool = False


class Gap(Enum):
    """A part of a statement that its runs do not reach, or a fault that makes a pass empty."""

    CUT_SHORT = auto()
    SMALL_PROBABILITY = auto()
    FIXED_LENGTH = auto()
    STEEP_INSTANCE = auto()
    ROUNDING = auto()
    VACUOUS = auto()
    CONTRADICTION = auto()


class Untested(NamedTuple):
    gap: Gap
    details: tuple[Any, ...] = ()  # the figures that a reader is told

    @property
    def spoils_a_violation(self) -> bool:
        return self.gap in (Gap.CUT_SHORT, Gap.CONTRADICTION)


@dataclass(frozen=True, eq=False, kw_only=True)
class Evidence:
    sides: Sequence[Side]
    untested: Sequence[Untested] = ()
    effort: float = 1.0  # multiplies the runs that are asked for
    # Whether a ratio that stays far under the predicted value passes, whatever its slope.
    may_stay_far_under: bool = False
