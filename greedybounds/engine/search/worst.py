"""The worst single setting that a search finds in a given time."""

import time
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from greedybounds.bounds.language.domain import Domain
from greedybounds.bounds.language.trial import Trial
from greedybounds.bounds.statistics.ratios import judge_constant
from greedybounds.bounds.theorems.theorem import Theorem
from greedybounds.engine.search.archive import Archive
from greedybounds.engine.search.runs import FINAL, CutShort, Runs
from greedybounds.engine.search.shrinking import shrinking
from greedybounds.engine.sweep import Sweep

CONFIDENCE = 0.99
_KEPT_BY_SHRINKING = 0.7
_SEARCHED_BY, _SHRUNK_BY = 0.6, 0.85  # shares of the time; the rest goes on fresh runs
_RUNS_AT_A_TIME = 8


class Finding(NamedTuple):
    setting: dict[str, Any]
    is_violated: bool
    level: float  # the quantile of measured / predicted there, on fresh runs
    interval: tuple[float | None, float | None]
    runs: int
    tried: int


def worst_setting(
    sweep: Sweep, theorem: Theorem, domain: Domain, ceiling: float, *, runs: int, seconds: float
) -> Finding:
    """Search, shrink and confirm, each until its share of the time is spent."""
    from scipy.stats import quantile_test  # slow to load

    started, measured = time.monotonic(), Runs(sweep, domain, Trial(domain, False), 1, {})

    def allow(share: float | None) -> None:
        sweep.deadline, sweep.out_of_time = share and started + share * seconds, False

    archive = Archive(theorem, measured)
    archive.start({})
    key, tried = domain.examples[0], []
    if archive.lines:
        allow(_SEARCHED_BY)
        with suppress(CutShort):
            while True:  # a line at a time, so that a short search still has incumbents
                for line in archive.lines:
                    archive.explore([(line, place) for place in range(line.stated)])
        if not (tried := [each for each in measured.cells if measured.pooled(each).size]):
            raise ValueError("the time limit is too short to try even one setting")
        key = max(tried, key=lambda each: (measured.pooled(each).size > 2, archive.score(each)))
        allow(_SHRUNK_BY)
        with suppress(CutShort):
            for plainer in shrinking(archive, key, _KEPT_BY_SHRINKING):
                key = plainer
    allow(None)
    values = measured.values(FINAL, {key: 1})[key]
    allow(1)
    with suppress(CutShort):
        while len(values) < runs:
            values = measured.values(FINAL, {key: min(len(values) + _RUNS_AT_A_TIME, runs)})[key]
    ratios, statistic = values / domain.bound(key), archive.statistic
    verdict = judge_constant([statistic.limits(ratios, ceiling, (1 - CONFIDENCE) / 2)])
    ends = quantile_test(ratios, p=statistic.quantile).confidence_interval(CONFIDENCE)
    low, high = (float(end) if np.isfinite(end) else None for end in ends)
    level, setting = float(statistic.level(ratios)), domain.setting(key)
    return Finding(setting, verdict == "violated", level, (low, high), len(values), len(tried))
