"""A claim: a rate, declared as data, and the measurement that tests it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from typing import Any, Literal, NamedTuple

import numpy as np

from greedybounds.bounds.statistics.band import Band
from greedybounds.bounds.statistics.rates import Rate
from greedybounds.bounds.verdict.rules import Verdict

VALUE = "measurement"  # the name given to a measure's result, when that is one number
MOST_POINTS = 100_000
MOST_RUNS = 10_000_000
Runs = Sequence[Mapping[str, Any]]


class GridPoint(NamedTuple):
    argument: Any  # what ``measure`` is called with
    x: float
    x_stderr: float  # relative; above 0 if x is a Monte Carlo width
    divisor: float
    predicted: float | None
    runs: int
    setting: str = ""  # all that is run here, if x does not say it
    divided_by: str = ""  # what the divisor holds besides the log factor
    work: float = 1.0  # of one run, beside the other points'


class Details(NamedTuple):
    """What a claim tells the engine and the report, beyond its rate."""

    axis: str
    better: Literal["lower", "higher", "neither"]
    symbol: str  # the axis, as a formula writes it
    quantity: str = VALUE
    policy: str | None = None
    formula: str = ""
    theorem: str = ""
    reconstructed: bool = False
    skip: str = ""
    # A ratio that rises with time must reach the ceiling. One that rises with k or w need not.
    may_stay_far_under: bool = False
    claimed: Rate | None = None  # the whole bound's rate, if the divisor holds a part of it
    has_default_runs: bool = False  # then a pass gets as many more as make it sure
    has_constant: bool = True  # without one, the ceiling or floor alone decides
    # From all the runs and the setting in words, sentences about how the runs went.
    notes: Callable[[Runs, str], list[str]] = lambda runs, setting: []
    # From each point's runs, why the claim would pass for no good reason, if it would.
    why_a_pass_is_empty: Callable[[Sequence[Runs]], str] = lambda runs: ""


@dataclass(frozen=True, kw_only=True)
class Claim(Band):
    """The mean of ``measure(x, rng)`` scales as ``x ** exponent`` over ``grid``.

    ``side`` is "at-most", "at-least" or "exactly", and ``limit`` says whether the claim is about
    "large" or "small" x. A factor ``|log x| ** log_power`` is divided out before the fit. With
    ``quantile``, that replaces the mean. ``rate(x)`` gives the predicted value itself, constant
    included, which ``ceiling`` and ``floor`` need. ``expected`` lists the verdicts that pass: by
    default, tight and holds.
    """

    id: str
    measure: Callable[[Any, np.random.Generator], Any]
    grid: Sequence[float]
    runs: int = 32
    quantile: float | None = None
    rate: Callable[[Any], float] | None = None
    expected: Verdict | Sequence[Verdict] = ()
    axis: str = "x"
    statement: str = ""
    source: str = ""
    runs_by_point: Sequence[int] = ()  # in place of runs, where points differ in noise or cost
    why: str = ""  # why this setting was chosen
    finding: str = ""  # what the expected verdict teaches
    control: bool = False  # wrong on purpose, to show that the check can fail
    slow: bool = False  # a glob selects it in the full profile alone

    def __post_init__(self) -> None:
        require_id(self.id)
        try:
            default = ("tight",) if self.side == "exactly" else ("tight", "holds")
            object.__setattr__(self, "expected", expected_verdicts(self.expected, default))
            values = islice(self.grid, MOST_POINTS + 1)
            grid = tuple(x.item() if isinstance(x, np.generic) else x for x in values)
            object.__setattr__(self, "grid", grid)
            super().__post_init__()
            self._validate()
        except (TypeError, ValueError) as error:
            raise ValueError(f"claim {self.id}: {error}") from None

    def _validate(self) -> None:
        if len(self.grid) > MOST_POINTS:
            raise ValueError(f"the grid may have up to {MOST_POINTS:,} values")
        if any(np.ndim(x) for x in self.grid):
            raise ValueError("a grid holds numbers; for a bound in several variables, use Theorem")
        grid = np.array(self.grid, dtype=float)
        if not grid.size or not (np.isfinite(grid) & (grid > 0)).all():
            raise ValueError(f"the grid needs finite values above 0, got {self.grid}")
        if np.unique(grid).size < grid.size:
            raise ValueError("the grid repeats a value")
        if not callable(self.measure):
            raise ValueError("measure must be a function of (x, rng)")
        for runs in (self.runs, *self.runs_by_point):
            if not isinstance(runs, Integral) or not 1 <= int(runs) <= MOST_RUNS:
                raise ValueError(
                    f"runs must be a whole number from 1 to {MOST_RUNS:,}, got {runs!r}"
                )
        if 0 < len(self.runs_by_point) < grid.size:
            raise ValueError("runs_by_point needs a count for each value on the grid")
        for name in ("axis", "statement", "source", "why", "finding"):
            if not isinstance(text := getattr(self, name), str):
                raise ValueError(f"{name} must be text, got {text!r}")
        if self.quantile is not None and not 0 < self.quantile < 1:
            raise ValueError(f"quantile must lie between 0 and 1, got {self.quantile}")
        if self.rate is None and (self.ceiling or self.floor):
            raise ValueError("a ceiling or floor needs a rate to compare with")
        with np.errstate(over="ignore", under="ignore"):
            if not (np.isfinite(factor := self.log_factor(grid)) & (factor > 0)).all():
                raise ValueError(f"log_power {self.log_power:g} is too large for this grid")

    def __str__(self) -> str:
        return self.id

    def _details(self) -> Details:
        is_default = self.runs == Claim.runs and not self.runs_by_point
        better: Literal["lower", "higher"] = "higher" if self.side == "at-least" else "lower"
        return Details(self.axis, better, self.axis, has_default_runs=is_default)

    def _runs(self) -> list[int]:
        return [int(runs) for runs in self.runs_by_point or [self.runs] * len(self.grid)]

    def _points(self) -> list[GridPoint]:
        points = []
        for x, runs in zip(self.grid, self._runs(), strict=False):
            try:
                predicted = None if self.rate is None else float(self.rate(x))
            except (Exception, SystemExit) as error:
                error.add_note(f"rate({x})")
                raise
            if predicted is not None and not 0 < predicted < np.inf:
                raise ValueError(f"rate({x}) must be a finite number above 0, got {predicted}")
            points.append(GridPoint(x, float(x), 0.0, float(self.log_factor(x)), predicted, runs))
        return points


def require_id(id: object) -> None:
    if not isinstance(id, str) or not id.strip() or re.search(r"[\x00-\x1f]", id):
        raise ValueError(f"an id must be one line of text, got {id!r}")


def expected_verdicts(given: str | Sequence[str], default: tuple[str, ...]) -> tuple[str, ...]:
    expected = (given,) if isinstance(given, str) else tuple(given)
    if not set(expected) <= {"tight", "holds", "violated"}:
        raise ValueError(f"expected may hold tight, holds or violated, got {expected}")
    return expected or default


def details_of(claim: Claim) -> Details:
    return claim._details()


def grid_points(claim: Claim) -> list[GridPoint]:
    points = sorted(claim._points(), key=lambda point: point.x)
    if len({point.x for point in points}) < len(points):
        raise ValueError(
            "two settings on the grid lie at the same place on the axis, so they give no slope"
        )
    return points
