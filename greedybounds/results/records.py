"""Results, exactly as report.json stores them. Every table and plot is drawn from these alone."""

import math
from collections import Counter
from typing import Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from greedybounds.bounds.statistics.band import Band, Limit, Side
from greedybounds.bounds.statistics.ratios import Statistic
from greedybounds.bounds.statistics.slopes import Interval
from greedybounds.results.base import Checked, Displayed, Measured, Profile, Record, Value
from greedybounds.results.theorems import TheoremResult

FORMAT = 4
Change = Literal["same", "better", "worse", "new", "missing", "incomparable"]


class Point(Record):
    """One grid point. The fit is of log(estimate / divisor) on log x."""

    x: PositiveFloat
    x_stderr: float = 0.0  # relative
    setting: str = ""  # all that was run here; comparisons match points by it
    divisor: PositiveFloat = 1.0  # the log factor, and any other part of the rate that moves with x
    predicted: float | None = None  # the rate's own value, comparable with the estimate
    estimate: float | None = None  # the mean or quantile; None if it is not above 0
    interval: Interval | None = None
    values: list[float] = []  # run by run


class ClaimedRate(Record):
    """The fields of a Band, as they are stored."""

    exponent: float | None = None  # None for a fit with nothing claimed
    tolerance: PositiveFloat = 0.1
    side: Side = "at-most"
    limit: Limit = "large"
    log_power: float = 0.0
    ceiling: PositiveFloat | None = None
    floor: PositiveFloat | None = None

    @property
    def band(self) -> Band | None:
        if self.exponent is None:
            return None
        return Band(**self.model_dump(include=set(ClaimedRate.model_fields)))


class Result(ClaimedRate, Checked):
    """A claim, its measurements and its verdict."""

    # The line exp(intercept) x^slope, and the slope on the half of the grid nearer the limit.
    slope: float | None = None
    interval: Interval | None = None
    confidence: float = 0.95
    intercept: float | None = None
    last_half_slope: float | None = None
    last_half_interval: Interval | None = None

    # What was measured and why, in words.
    theorem: str = ""  # the id of the one that it is a slice of
    axis: str = "x"
    divided_by: str = ""
    setting: str = ""
    why: str = ""  # why that setting
    control: bool = False  # wrong on purpose, to show that the checker can fail

    better: Literal["lower", "higher", "neither"] = "lower"
    points: list[Point] = []

    @property
    def profiles(self) -> list[Profile]:
        """Its runs as a theorem's profile: against a bound of 1, at places 0, 1, 2 and so on."""
        statistic, points = Statistic(1, self.quantile), []
        for place, point in enumerate(self.points):
            if point.values:
                log, stderr, runs = statistic.ratio(np.array(point.values), 1)
                setting: dict[str, Value] = {self.axis: place}
                points.append(
                    Measured(setting=setting, ratio=math.exp(log), stderr=stderr, runs=runs)
                )
        return [Profile(variable=self.axis, verdict=self.verdict, points=points)] if points else []

    def _rows(self) -> list[dict[str, Any]]:
        return [p.model_dump(exclude={"values"}) | {"runs": len(p.values)} for p in self.points]

    def _gist(self) -> str:
        ends = " [{:.3f}, {:.3f}]".format(*self.interval) if self.interval else ""
        return f"{self.id}: {self.verdict}" + (f", slope {self.slope:.3f}{ends}" if ends else "")


class Exponent(Record):
    slope: float | None  # None if the design cannot tell it from the others
    interval: Interval | None


class Constant(Record):
    value: float
    interval: Interval | None  # None if the data do not determine it


class Candidate(Record):
    """A simple rate that the data allow."""

    formula: str
    powers: dict[str, float]
    log_powers: dict[str, float]
    added_constant: bool


class FittedPoint(Record):
    setting: dict[str, PositiveFloat] = Field(min_length=1)
    estimate: float
    interval: Interval | None
    fitted: float


class Fit(Displayed):
    """What a table's measurements say about their rate. Intervals are at 95%."""

    group: str | None = None
    quantity: str
    notes: list[str] = []
    exponents: dict[str, Exponent] = {}
    candidates: list[Candidate] = []  # the best first
    undecided: str = ""  # what the candidates leave open, or why there are none
    form: str = ""
    constants: dict[str, Constant] = {}
    points: list[FittedPoint] = []
    line: Result | None = None  # the fit along one variable, with its verdict if any
    theorem: TheoremResult | None = None
    command: str = ""

    @property
    def id(self) -> str:
        return self.group or self.quantity

    @property
    def slope(self) -> float | None:
        return self.line.slope if self.line else None

    @property
    def interval(self) -> Interval | None:
        return self.line.interval if self.line else None

    @property
    def verdict(self) -> str | None:
        """It is None if nothing was claimed."""
        claimed = self.theorem or (self.line if self.line and self.line.band else None)
        return claimed.verdict if claimed else None

    def _rows(self) -> list[dict[str, Any]]:
        return [point.setting | point.model_dump(exclude={"setting"}) for point in self.points]

    def _gist(self) -> str:
        found = [self.verdict, self.form or next((each.formula for each in self.candidates), "")]
        return ", ".join(filter(None, [self.id, *found]))


class StudyRow(Record):
    """One cell of a study: its coordinates, and each quantity run by run."""

    at: dict[str, float | str]
    values: dict[str, list[float]]


class StudyResult(Displayed):
    """Measurements that inform without a verdict, such as the regime map."""

    id: str
    title: str = ""
    setting: str = ""
    command: str = ""
    problem: str = ""  # why it is incomplete, if it is
    rows: list[StudyRow] = []

    def _rows(self) -> list[dict[str, Any]]:
        return [
            row.at | {"run": run} | dict(zip(row.values, values, strict=True))
            for row in self.rows
            for run, values in enumerate(zip(*row.values.values(), strict=False))
        ]

    def _gist(self) -> str:
        return f"{self.id}: {len(self.rows)} cells{', incomplete' if self.problem else ''}"


class Subject(Record):
    """The published work that all of a report's claims come from."""

    citation: str


class DraftCount(Record):
    """How many of a draft's inequalities were checked. A chain counts as one."""

    file: str
    displayed: int
    displayed_checked: int
    inline: int
    inline_checked: int
    equalities_checked: int = 0
    unreadable: int = 0  # marked formulas that could not be read
    notes: list[str] = []


class Report(Displayed):
    format: int = FORMAT
    seed: int | None = None
    profile: str | None = None
    policy: str | None = None
    commit: str | None = None
    versions: dict[str, str] = {}
    reused_runs: int = 0  # those that came from the checkpoint of a command that was stopped
    subject: Subject | None = None
    theorems: list[TheoremResult] = []
    claims: list[Result]
    studies: list[StudyResult] = []
    fits: list[Fit] = []
    drafts: list[DraftCount] = []

    @property
    def checked(self) -> list[TheoremResult | Result]:
        return [*self.theorems, *self.claims]

    @property
    def passed(self) -> bool:
        """Whether something was checked, and all that was came out as expected."""
        checked = [each.passed for each in self.checked if each.verdict != "skipped"]
        checked += [not study.problem for study in self.studies]
        return bool(checked) and all(checked)

    def _rows(self) -> list[dict[str, Any]]:
        of_a_claim = {"exponent", "slope", "interval", "confidence"}
        fields = {"id", "verdict", "reason", "constant"} | of_a_claim
        return [each.model_dump(include=fields) | {"passed": each.passed} for each in self.checked]

    def _gist(self) -> str:
        counts = Counter(each.verdict for each in self.checked)
        tally = "".join(f", {count} {verdict}" for verdict, count in counts.items())
        return f"{'passed' if self.passed else 'not passed'}{tally}"


class Difference(Record):
    """How one claim's measurements changed between two reports."""

    id: str
    change: Change
    reason: str = ""
    ratio: float | None = None  # new / old, pooled over the grid
    ratio_interval: Interval | None = None
    detectable_ratio: float | None = None  # the smallest that would be seen 9 times in 10
    slope_change: float | None = None
    slope_interval: Interval | None = None
    detectable_slope: float | None = None

    @property
    def passed(self) -> bool:
        return self.change in ("same", "better", "new")
