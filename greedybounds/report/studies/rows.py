"""What the studies' figures share: grouping rows, and summarising runs with intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # it loads scipy.stats, which is slow, on first use
from matplotlib.axes import Axes

from greedybounds.core.arrays import Array
from greedybounds.report.canvas import GREY, Drawing, mean_levels
from greedybounds.results.records import StudyRow


class View(NamedTuple):
    drawing: Drawing | None = None
    sentences: Sequence[str] = ()


class Rows(list[StudyRow]):
    """A summary of a quantity holds each row's estimate, then the ends of its 95% interval."""

    def coordinate(self, key: str) -> Array:
        return np.array([row.at[key] for row in self], dtype=float)

    def ordered(self, key: str) -> "Rows":
        return Rows(sorted(self, key=lambda row: float(row.at[key])))

    def grouped(self, key: str, order: str) -> dict[str, "Rows"]:
        """Group the rows by one coordinate, and sort each group by another."""
        groups = {str(row.at.get(key, "")): Rows() for row in self}
        for row in self.ordered(order):
            groups[str(row.at.get(key, ""))].append(row)
        return groups

    def means(self, quantity: str) -> Array:
        return mean_levels(row.values[quantity] for row in self)

    def medians(self, quantity: str) -> Array:
        """The interval is between order statistics, so heavy tails do not upset it."""
        runs = [row.values[quantity] for row in self]
        return np.array(
            [(np.median(v), *scipy.stats.quantile_test(v).confidence_interval()) for v in runs]
        ).T

    def shares(self, quantity: str) -> Array:
        """The interval is Clopper and Pearson's."""
        runs = [row.values[quantity] for row in self]
        tests = [
            scipy.stats.binomtest(int(np.count_nonzero(values)), len(values)) for values in runs
        ]
        return np.array([(test.statistic, *test.proportion_ci()) for test in tests]).T


def vertical_line(axes: Axes, x: float, label: str) -> None:
    axes.axvline(x, color=GREY, linestyle="--", linewidth=1, label=label)
