"""Successive halving (Jamieson and Talwalkar, 2016), on random numbers that all settings share."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from greedybounds.bounds.language.domain import Key
from greedybounds.bounds.statistics.ratios import Statistic
from greedybounds.core.arrays import Array
from greedybounds.engine.search.tuning import TUNING

FEWEST_RUNS = 2  # on a rung
_RESAMPLES = 48  # for the standard error of a difference, to about 10%


class Rung(NamedTuple):
    winner: Key | None  # a challenger that has beaten the incumbent
    going_on: list[Key]


def race(
    ratios: Mapping[Key, Array],
    statistic: Statistic,
    rng: np.random.Generator,
    *,
    is_first: bool,
    is_last: bool,
) -> Rung:
    """Compare the challengers with the incumbent, which comes first."""
    keys, count = list(ratios), min(map(len, ratios.values()))
    table = np.array([ratios[key][:count] for key in keys])
    table /= np.abs(table).max() or 1.0
    levels = statistic.level(table)
    resampled = statistic.level(table[:, rng.integers(count, size=(_RESAMPLES, count))])
    leads = statistic.sign * (levels - levels[0])
    stderrs = (resampled - resampled[0]).std(axis=1)
    order = [index for index in np.argsort(-leads, kind="stable") if index]

    if is_last or count > FEWEST_RUNS:
        needed, best = 1 if is_last else TUNING.clear_lead, order[0]
        if leads[best] > needed * stderrs[best] + 1e-12 * abs(levels[0]):
            return Rung(keys[best], [])
    if is_last:
        return Rung(None, [])
    # Where nothing has been drawn yet, or the runs agree, a lead of any size may be real.
    least = np.where(stderrs > 0, TUNING.negligible * abs(levels[0]), 0)
    benefit_of_doubt = stderrs if is_first else -stderrs / 2
    may_lead = (leads + benefit_of_doubt > least) | ((levels == 0) & (levels[0] == 0))
    going_on = [keys[index] for index in order if may_lead[index]]
    return Rung(None, going_on[: math.ceil(len(order) / TUNING.halving)])
