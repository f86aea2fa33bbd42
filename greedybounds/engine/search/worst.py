"""The worst single setting that a search finds in a given time."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from greedybounds.bounds.language.domain import Domain, Key
from greedybounds.bounds.language.trial import Trial
from greedybounds.bounds.statistics.intervals import quantile_interval
from greedybounds.bounds.theorems.theorem import Theorem
from greedybounds.bounds.verdict.decide import settle
from greedybounds.bounds.verdict.evidence import Evidence, Point, Side
from greedybounds.bounds.verdict.findings import Request
from greedybounds.engine.search.archive import Archive
from greedybounds.engine.search.ledger import CutShort, Ledger
from greedybounds.engine.search.runs import FINAL, Runs
from greedybounds.engine.search.shrinking import shrinking
from greedybounds.engine.sweep import Sweep

CONFIDENCE = 0.99
_KEPT_BY_SHRINKING = 0.7
_SEARCHED_BY = 0.6  # a share of the time
_SHRUNK_BY = 0.85  # the rest goes on fresh runs
_RUNS_AT_A_TIME = 8


class WorstSetting(NamedTuple):
    setting: dict[str, Any]
    is_violated: bool
    level: float  # the quantile of measured / predicted there, on fresh runs
    interval: tuple[float | None, float | None]
    runs: int
    tried: int


class OneSetting:
    """A sampler that gives one setting the runs that the user asked for, as time allows."""

    def __init__(self, archive: Archive, key: Key, ceiling: float, runs: int) -> None:
        self._archive, self._key, self._ceiling, self._most = archive, key, ceiling, runs
        self.values = archive.runs.values(FINAL, {key: 1})[key]

    def evidence(self) -> Evidence:
        archive, key = self._archive, self._key
        point = Point(
            key=key,
            setting=archive.domain.setting(key),
            values=self.values,
            bound=self._ceiling * archive.domain.bound(key),
            is_exact=archive.runs.is_exact(key),
        )
        support = archive.runs.support
        side = Side(
            statistic=archive.statistic, has_unknown_c=False, points=[point], support=support
        )
        return Evidence(sides=[side])

    def supply(self, requests: Sequence[Request]) -> bool:
        before = len(self.values)
        wanted = {self._key: min(before + _RUNS_AT_A_TIME, self._most)}
        with suppress(CutShort):
            self.values = self._archive.runs.values(FINAL, wanted)[self._key]
        return len(self.values) > before


def worst_setting(
    sweep: Sweep, theorem: Theorem, domain: Domain, ceiling: float, *, runs: int, seconds: float
) -> WorstSetting:
    """Search, shrink and confirm, each until its share of the time is spent."""
    started = time.monotonic()

    def allow(share: float | None) -> None:
        sweep.deadline, sweep.out_of_time = share and started + share * seconds, False

    archive = Archive(theorem, Runs(sweep, domain, Trial(domain, False), 1, Ledger()))
    key, tried = domain.examples[0], []
    if archive.settings.spaces:
        allow(_SEARCHED_BY)
        with suppress(CutShort):
            archive.start({})
            while True:  # a line at a time, so that a short search still has incumbents
                for line in archive.lines:
                    archive.explore([(line, place) for place in range(line.in_range)])
        if not (tried := archive.runs.tried()):
            raise ValueError("the time limit is too short to try even one setting")
        key = max(tried, key=lambda each: (archive.runs.pooled(each).size > 2, archive.score(each)))
        allow(_SHRUNK_BY)
        with suppress(CutShort):
            for plainer in shrinking(archive, key, _KEPT_BY_SHRINKING):
                key = plainer
    allow(None)
    sampler = OneSetting(archive, key, ceiling, runs)
    allow(1)
    is_violated = settle(sampler).verdict == "violated"
    ratios, statistic = sampler.values / domain.bound(key), archive.statistic
    ends = quantile_interval(ratios, statistic.quantile or 0.5, CONFIDENCE)
    low, high = (end if math.isfinite(end) else None for end in ends)
    level = float(statistic.level(ratios))
    return WorstSetting(
        domain.setting(key), is_violated, level, (low, high), len(ratios), len(tried)
    )
