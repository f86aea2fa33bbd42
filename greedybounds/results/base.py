"""The record of a verdict, and what all stored records share."""

import math
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveInt, model_validator
from typing_extensions import TypeAliasType

from greedybounds.bounds.language.statement import Sense
from greedybounds.bounds.statistics.slopes import Interval
from greedybounds.results import display

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Outcome = Literal["tight", "holds", "violated", "inconclusive", "skipped", "error"]
Value = bool | int | float | str
Numbers = TypeAliasType("Numbers", "int | float | list[Numbers]")


def setting_text(setting: dict[str, Value]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in setting.items())


class Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Displayed(Record):
    """A record that a notebook shows as tables and plots."""

    def _repr_html_(self) -> str:
        return display.load().html(self)

    def figure(self) -> "Figure":
        """Return its plot, as a matplotlib figure."""
        return display.load().figure(self)

    def _rows(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def to_frame(self) -> "pd.DataFrame":
        """Return the figures as a DataFrame. An interval becomes two columns, _low and _high."""
        import pandas as pd

        frame = pd.DataFrame(self._rows())
        for name in [column for column in frame if column.endswith("interval")]:
            ends = [
                end if isinstance(end, tuple) else (math.nan, math.nan) for end in frame.pop(name)
            ]
            frame[[f"{name}_low", f"{name}_high"]] = ends
        return frame

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._gist()}>"

    __str__ = __repr__

    def _gist(self) -> str:
        raise NotImplementedError


class Measured(Record):
    """One setting on fresh runs. The ratio is measured / bound; for a lower bound, the inverse."""

    setting: dict[str, Value]
    ratio: NonNegativeFloat | None  # None where it is infinite
    interval: Interval | None = None
    stderr: NonNegativeFloat = 0.0  # of its logarithm
    runs: PositiveInt
    beyond: bool = False  # whether it lies beyond the stated ranges
    measured: float | None = None  # the left side there
    bound: float | None = None  # and the right, with C = 1
    allowed: float | None = None  # the chance of failure there, under a probability
    exact: tuple[str, str] | None = None  # both sides, to digits that exact arithmetic has proved
    position: int | None = None  # t, where the measure returns arrays
    instance: dict[str, Numbers] = {}  # the arrays of forall, as nested lists
    # The runs taken from each random stream. Its number is in hex, as JSON tools round long ones.
    streams: dict[str, int] = {}

    @model_validator(mode="after")
    def _has_whole_arrays(self) -> Self:
        for rows in self.instance.values():
            np.array(rows)  # refuses rows of different lengths
        return self


class Profile(Record):
    """The worst ratio found at each value of one variable."""

    variable: str
    side: Sense = "upper"
    limit: str = "none"  # the open end: large, small or none
    axis: str = ""  # if given, the slope is against this: log(1/delta) for a variable delta
    in_formula: bool = False
    held: dict[str, Value] = {}  # a choice that is fixed along it, as the others hid its growth
    verdict: Outcome
    reason: str = ""
    slope: float | None = None
    interval: Interval | None = None
    fitted: Interval | None = None  # the least and greatest value that the slope was fitted on
    points: list[Measured] = Field(min_length=1)

    @property
    def rise(self) -> Interval | None:
        """The slope's interval, toward the open end."""
        if self.interval is None or self.limit == "large" or self.axis:
            return self.interval
        return -self.interval[1], -self.interval[0]

    @model_validator(mode="after")
    def _has_its_variable(self) -> Self:
        for value in (point.setting.get(self.variable) for point in self.points):
            if value is None or (self.limit != "none" and isinstance(value, str)):
                raise ValueError(f"a point's setting has no usable {self.variable}")
        if self.fitted and self.limit != "none":
            values = [point.setting[self.variable] for point in self.points if point.ratio]
            if not any(self.fitted[0] <= float(value) <= self.fitted[1] for value in values):
                raise ValueError("no point lies where the slope was fitted")
        return self


class Checked(Displayed):
    """A statement about a measured quantity, and its verdict."""

    id: str
    verdict: Outcome
    expected: list[Outcome] = []
    reason: str = ""  # why this verdict and, if it is open, what would settle it
    rules: list[str] = []  # the names of the rules that gave it
    notes: list[str] = []
    statement: str = ""  # plain text
    formula: str = ""  # the statement in TeX, within matplotlib's mathtext
    source: str = ""
    reconstructed: bool = False
    finding: str = ""  # what the result teaches; true only if the verdict is as expected
    quantity: str = "measurement"
    quantile: float | None = None
    policy: str | None = None  # None unless a user chose it
    command: str = ""

    @property
    def passed(self) -> bool:
        """Whether the verdict is one of those expected."""
        return self.verdict in self.expected
