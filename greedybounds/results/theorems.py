"""A theorem's result, exactly as report.json stores it."""

import math
from typing import Any, Literal, Self

import numpy as np
from pydantic import PositiveInt, model_validator

from greedybounds.bounds.language.statement import Sense
from greedybounds.bounds.statistics.slopes import Interval
from greedybounds.results.base import (
    Checked,
    Measured,
    Outcome,
    Profile,
    Record,
    Value,
    setting_text,
)
from greedybounds.results.reproduction import Reproduction


class Relaxed(Record):
    """The constant under another condition, at the worst of a few settings on its edge."""

    given: str
    constant: float | None
    interval: Interval | None = None


class Repair(Record):
    """A statement near a violated one, and what its own check found."""

    statement: str
    formula: str  # the statement in TeX
    given: list[str] = []  # the conditions to add to the theorem's own
    verdict: Outcome
    has_constant: bool = True
    constant: float | None
    constant_interval: Interval | None = None
    reason: str = ""
    runs: int = 0
    relaxed: list[Relaxed] = []


class Find(Record):
    """What "any" found at the worst setting, beside the built-in choices, all on fresh runs."""

    words: dict[str, str]  # under headings
    options: str  # of simulate, to play it again from this report
    quantity: str
    runs: PositiveInt
    means: dict[str, tuple[float, float]]  # the quantity's, with standard errors
    rounds: list[int] = []
    regret: dict[str, list[tuple[float, float]]] = {}  # the same, after each of those rounds

    @model_validator(mode="after")
    def _has_whole_curves(self) -> Self:
        if any(len(curve) != len(self.rounds) or not curve for curve in self.regret.values()):
            raise ValueError("a curve must have a point for each round")
        return self


class Tail(Record):
    """The tail of left / right at the worst setting, under a probability. C is 1 in the ratio."""

    allowed: float  # the chance of failure there
    side: Sense = "upper"
    # A chance, the ratio that is passed with that chance, and that ratio's 95% interval.
    points: list[tuple[float, float, float, float]]
    claimed: list[tuple[float, float]]  # a chance, and the ratio that the statement allows it
    failing_run: list[tuple[float, float, float]] = []  # each position or 0, with both sides


class TheoremResult(Checked):
    """A theorem, the worst that a search found for it, and its verdict."""

    reading: str = ""  # how the statement was read, as plain text that can be pasted back
    title: str = ""
    file: str = ""  # where a built-in theorem is stated
    about: str = ""  # that file's docstring
    domain: str = ""
    location: str = ""  # FILE:LINE, if it comes from a draft
    every_run: bool = False
    probability: str = ""
    compares: str = ""  # means or single runs, in words
    was_followed: bool = False  # whether rare runs were reached by subset simulation
    has_measure: bool = True  # if not, both sides are formulas
    has_constant: bool = True
    constant: float | None = None  # measured / bound at the worst setting
    constant_interval: Interval | None = None
    lower_constant: float | None = None  # the same for the lower side of a two-sided statement
    # With a probability and stated constants, how often a single run fails at the worst setting.
    failure_probability: float | None = None
    failure_interval: Interval | None = None
    tail: Tail | None = None
    worst: Measured | None = None  # where the constant was measured
    counterexample: dict[str, Value] | None = None
    at_counterexample: Measured | None = None
    highest: Measured | None = None  # the worst point, if the counterexample is a simpler one
    certified: bool = False  # exact arithmetic has confirmed the counterexample
    counterexample_side: Sense = "upper"
    counterexample_command: str = ""
    suggestion: str = ""  # a sharper statement that survived a check, and what was held fixed
    repairs: list[Repair] = []  # the best first
    repair_note: str = ""  # what else was tried, or that no repair was found
    repair_runs: int | None = None  # None if none was asked for
    held_fixed: dict[str, Value] = {}  # what could have been varied, and was not
    runs: int = 0
    profiles: list[Profile] = []
    find: Find | None = None
    instances_tried: int = 0
    was_still_rising: bool = False  # whether more search would likely raise the ratio
    progress: list[tuple[int, float]] = []  # instances tried, and the search's best ratio by then
    reproduction: Reproduction | None = None
    steps: list["TheoremResult"] = []  # of its proof
    failed_step: int | None = None  # the first, from 1
    loosest_step: int | None = None

    @property
    def better(self) -> Literal["lower"]:
        """Every ratio is turned so that higher is worse."""
        return "lower"

    @property
    def passed(self) -> bool:
        """Whether the verdict is one of those expected, and no step of a proof is in doubt."""
        is_sound = all(step.passed for step in self.steps) or "violated" in self.expected
        return super().passed and is_sound

    @property
    def failing(self) -> "TheoremResult | None":
        """The first step of the proof that is violated."""
        return next((step for step in self.steps if step.verdict == "violated"), None)

    @property
    def instance(self) -> dict[str, Any]:
        """The worst arrays that were found, by their names in forall."""
        stored = self.worst.instance if self.worst else {}
        return {name: np.array(rows) for name, rows in stored.items()}

    def evidence(self) -> list[Measured]:
        """Return the counterexample. With C, a point that the ratio rose from comes first."""
        found = self.at_counterexample
        growing = [profile for profile in self.profiles if profile.verdict == "violated"]
        if found is None or found.ratio is None or not (self.has_constant and growing):
            return [found] if found else []
        lines = (
            [point for point in profile.points if point.instance or not found.instance]
            for profile in growing
            if profile.side == self.counterexample_side
        )
        *before, last = max(
            filter(None, lines), key=lambda line: line[-1].ratio or 0, default=[found]
        )
        start = min(before, key=lambda point: point.ratio or math.inf, default=last)
        return [start, found, last] if last.beyond and not found.beyond else [start, found]

    def searched_values(self) -> dict[str, Value]:
        """Return the counterexample without the variables that were fixed anyway."""
        searched = {profile.variable for profile in self.profiles}
        return {
            name: value for name, value in (self.counterexample or {}).items() if name in searched
        }

    def about_held_fixed(self) -> str:
        return f"Held fixed: {setting_text(self.held_fixed)}."

    def values_to_repeat(self) -> dict[str, Value]:
        """Return what to fix, to see the violation again. With C, the growth must stay free."""
        for profile in self.profiles:
            if self.has_constant and profile.verdict == "violated":
                settings = [point.setting for point in profile.points]
                return {
                    name: settings[0][name]
                    for name in self.searched_values()
                    if all(setting[name] == settings[0][name] for setting in settings)
                }
        return self.searched_values()

    def states_the_same(self, other: "TheoremResult") -> bool:
        fields = {"statement", "domain", "quantile", "every_run", "probability"}
        return self.model_dump(include=fields) == other.model_dump(include=fields)

    def _rows(self) -> list[dict[str, Any]]:
        apart = {"setting", "instance", "streams"}
        rows = [
            {"profile": profile.variable, "side": profile.side, **point.setting}
            | point.model_dump(exclude=apart)
            for profile in self.profiles
            for point in profile.points
        ]
        if rows or self.worst is None:
            return rows
        return [self.worst.setting | self.worst.model_dump(exclude=apart)]

    def _gist(self) -> str:
        return f"{self.id}: {self.reason or self.verdict}"
