"""A search as a sampler: it measures the archive's settings on fresh runs, as it is asked to."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from greedybounds.bounds.language.domain import Key
from greedybounds.bounds.language.following import (
    CHANCE,
    UNSETTLED,
    WORK,
    MeanTrial,
    chances_in,
    following_fields,
)
from greedybounds.bounds.language.sides import AS_MEASURED
from greedybounds.bounds.language.trial import CALLS
from greedybounds.bounds.statistics.rates import Rate
from greedybounds.bounds.statistics.ratios import RUNS_A_MAXIMUM
from greedybounds.bounds.verdict.evidence import Evidence, Point, Profile, Side, Untested
from greedybounds.bounds.verdict.findings import Purpose, Request
from greedybounds.bounds.verdict.rates import LIKELY
from greedybounds.bounds.verdict.thresholds import THRESHOLDS
from greedybounds.core.arrays import Array
from greedybounds.engine.cells import Run
from greedybounds.engine.search.archive import Archive
from greedybounds.engine.search.lines import Line, Slot, claimed_along
from greedybounds.engine.search.runs import PROFILE
from greedybounds.engine.search.tuning import TUNING


class FreshRuns:
    """The runs that decide one side of a statement. They played no part in the search."""

    def __init__(self, archive: Archive, effort: float) -> None:
        self.archive, self.runs, self.effort = archive, archive.runs, effort
        self._counts: dict[Key, int] = {}
        self._values: dict[Key, Array] = {}

    def measure(self, keys: Iterable[Key], is_hasty: bool = False) -> None:
        """Give new settings their first runs, and the others those that were reserved."""
        runs, statistic = self.runs, self.archive.statistic
        usual = TUNING.first_runs / 3 if is_hasty else TUNING.first_runs * max(self.effort, 0.5)
        for key in keys:
            first = round(max(usual / math.sqrt(max(runs.costs.of(key), 1)), 4))
            if statistic.every_run:
                first *= RUNS_A_MAXIMUM // 2
            self._counts[key] = max(self._counts.get(key, 0), first)
        wanted = {k: n for k, n in self._counts.items() if n != len(self._values.get(k, ()))}
        self._values |= runs.values(PROFILE, wanted)
        # One run may refute a bound, so it must be no draw from outside rng.
        exact = [key for key in wanted if runs.is_exact(key) and self.archive.score(key) > 0]
        if exact and not runs.repeats_exactly(max(exact, key=self.archive.score)):
            self._values = runs.values(PROFILE, self._counts)

    def reserve(self, key: Key, count: int) -> None:
        self._counts[key] = max(self._counts[key], count)

    def values(self, key: Key) -> Array:
        """Any run that breaks a bound on every run is proof enough, the search's too."""
        is_stated = not self.archive.domain.statement.has_constant
        if self.archive.statistic.every_run and is_stated:
            return self.runs.pooled(key)
        return self._values[key]

    def point(self, key: Key) -> Point:
        runs, domain, values = self.runs, self.runs.domain, self.values(key)
        readings = [] if runs.is_exact(key) else runs.readings(PROFILE, key)[: len(values)]
        weighed = CALLS if runs.costs.most_work else WORK  # a bandit's own work is known
        calls = [max(run.get(CALLS, 1), run.get(weighed, 1)) for run in readings[:4]]
        cost = runs.costs.of_calls(key, max(calls, default=1))
        point = Point(
            key=key,
            setting=domain.setting(key),
            values=values,
            bound=domain.bound(key),
            is_exact=runs.is_exact(key),
            is_beyond=not domain.in_range(key),
            most_runs=TUNING.budget_for_constants * max(self.effort, 1) / 2 / cost,
            cost=cost,
        )
        return replace(point, **self._beyond_the_values(key, readings)) if readings else point

    def _beyond_the_values(self, key: Key, readings: Sequence[Run]) -> dict[str, Any]:
        """Return the fields of a point that come from the other readings of its runs."""
        domain, first = self.runs.domain, readings[0]
        if CHANCE in first and not domain.statement.has_constant:
            chances = chances_in(readings, domain.tested_failure(key))
            return {"chances": chances, "rarity": 1.0 if chances.plain_runs else chances.allowed}
        if UNSETTLED in first:
            return following_fields(readings)
        is_ambiguous = not (domain.sides.is_one_name or domain.statement.is_one_mean)
        names = domain.sides.in_order if is_ambiguous and self.archive.statistic.is_mean else []
        return {
            "quantities": {
                name: np.array([run[AS_MEASURED + name] for run in readings])
                for name in names
                if AS_MEASURED + name in first
            }
        }


class Allocator:
    """Describes some of an archive's lines and settings as a side, and meets requests about it.

    A ``hasty`` one follows up a blatant violation: it starts with few runs, and meets only the
    requests that are likely to end in a refutation. A rise along one of the ``unsearched`` lines
    has yet to be followed up.
    """

    def __init__(
        self,
        fresh: FreshRuns,
        lines: Sequence[Line],
        keys: Sequence[Key] = (),
        is_hasty: bool = False,
        unsearched: Sequence[Line] = (),
    ) -> None:
        self._unsearched = unsearched
        self.fresh, self.archive = fresh, fresh.archive
        self.lines, self.keys, self.is_hasty = lines, keys, is_hasty
        self._side: Side | None = None
        self._line_of: dict[Profile | None, Line] = {}
        # What has gone on each line, or on stated constants, in fresh runs and in searching.
        self._spent_on_runs: dict[Line | None, float] = defaultdict(float)
        self._spent_on_search: dict[Line | None, float] = defaultdict(float)
        self._rounds: Counter[Line | None] = Counter()

    def measure_side(self) -> Side:
        """Draw the runs that are due, and describe the side as it then stands."""
        archive, statement = self.archive, self.archive.domain.statement
        self.fresh.measure(self._all_keys(), self.is_hasty)
        archive.drop_failures()
        keys = [key for key in self._all_keys() if not archive.runs.is_skipped(key)]
        points = {key: self.fresh.point(key) for key in keys}
        self._line_of = {
            self._profile(line, [points[key] for key in line.keys]): line
            for line in self.lines
            if line is not archive.free and line.keys
        }
        self._side = Side(
            statistic=archive.statistic,
            has_unknown_c=statement.has_constant,
            points=[point for point in points.values() if not point.is_beyond],
            support=archive.runs.support,
            profiles=list(filter(None, self._line_of)),
            up_to_logs=statement.up_to_logs,
            settings_compared=THRESHOLDS.settings_in_a_search,
            has_instances=bool(archive.climbs),
        )
        return self._side

    def line_of(self, profile: Profile) -> Line:
        return self._line_of[profile]

    def _all_keys(self) -> list[Key]:
        return list(dict.fromkeys([*self.keys, *(key for line in self.lines for key in line.keys)]))

    def _profile(self, line: Line, points: Sequence[Point]) -> Profile:
        domain = self.archive.domain
        name, bound = domain.names[line.axis], domain.statement.bound
        may_go_further = line in self._unsearched or (
            domain.statement.has_constant and self.archive.next_beyond(line)
        )
        claimed = claimed_along(domain, line)
        return Profile(
            variable=name,
            axis=f"log(1/{name})" if line.is_logarithmic else "",
            direction=1 if line.is_logarithmic else line.direction,
            x=list(map(line.x_of, line.keys)),
            points=points,
            claimed=Rate(claimed.log_power, 0) if line.is_logarithmic else claimed,
            in_formula=name in bound.names,
            can_go_further=bool(may_go_further),
            is_other_end=line.is_other_end,
            held={domain.names[axis]: points[0].setting[domain.names[axis]] for axis in line.held},
        )

    def supply(self, requests: Sequence[Request]) -> bool:
        """One refutation is enough, so the request that is likeliest to give one goes alone."""
        own = [each for each in requests if each.side is self._side and self._can_afford(each)]
        likely = sorted(
            (each for each in own if each.chance_of_refuting > LIKELY),
            key=lambda r: -r.chance_of_refuting,
        )
        if any(self._meet([request]) for request in likely):
            return True
        return not self.is_hasty and self._meet([each for each in own if each not in likely])

    def _can_afford(self, request: Request) -> bool:
        """A verdict that is still open gets a whole budget, even at a low effort."""
        line, effort = self._line_of.get(request.profile), self.fresh.effort
        if line and request.needs_further_point and self.archive.next_beyond(line):
            return True
        if line is None:
            return self._spent_on_runs[None] < request.worth * TUNING.budget_for_constants * effort
        if request.purpose is Purpose.SETTLE:
            effort = max(effort, 1)
            runs = self.archive.runs
            if runs.support.are_events or isinstance(runs.trial, MeanTrial):
                effort *= TUNING.more_for_events
        spent = self._spent_on_runs[line] + self._spent_on_search[line]
        is_in_time = self._rounds[line] < TUNING.most_rounds
        return is_in_time and spent < request.worth * TUNING.budget_for_a_profile * effort

    def _meet(self, requests: Sequence[Request]) -> bool:
        slots: list[Slot] = []
        has_more_runs, extended = False, set()
        for request in requests:
            line = self._line_of.get(request.profile)
            if line in extended:
                continue
            if line and self._should_go_further(request, line):
                extended.add(line)
                slots += self._extend(line, request)
                continue
            for point, count in request.runs.items():
                self.fresh.reserve(cast(Key, point.key), count)
                self._spent_on_runs[line] += (count - point.runs) * point.cost
                has_more_runs = True
            if line and self._should_search(request, line):
                slots += [(line, place) for place in range(len(line.keys))]
        if not (has_more_runs or slots):
            return False
        self._rounds.update({self._line_of.get(request.profile) for request in requests})
        self._search(list(dict.fromkeys(slots)))
        return True

    def _should_go_further(self, request: Request, line: Line) -> bool:
        key = self.archive.next_beyond(line)
        if key is None or not request.would_use_further_point:
            return False
        # As in ski rental: go further once the runs so far have cost as much as that will.
        price = TUNING.first_runs * self.archive.runs.costs.of(key)
        return request.needs_further_point or not request.runs or self._spent_on_runs[line] >= price

    def _extend(self, line: Line, request: Request) -> list[Slot]:
        """A rise may come from places that were searched too little, so they are searched again."""
        slot = self.archive.extend(line)
        assert slot is not None
        if request.chance_of_refuting > LIKELY and self.archive.next_beyond(line) is None:
            return [(line, place) for place in range(line.in_range)] + [slot]
        return [slot]

    def _should_search(self, request: Request, line: Line) -> bool:
        """A search's shortfall looks like a slope, so searching gets as much as runs do."""
        if not (request.would_use_search and self.archive.can_search(line)):
            return False
        is_its_turn = self._spent_on_search[line] <= self._spent_on_runs[line]
        return is_its_turn or bool(
            self.archive.climbs and self.archive.runs.is_noise_free
        )  # then runs add nothing

    def _search(self, slots: Sequence[Slot]) -> None:
        if not slots:
            return
        ledger, rounds = self.archive.runs.ledger, max(self._rounds.values())
        before, depth = ledger.cost, min(1 + rounds // 4, TUNING.halving)
        self.archive.explore(slots, depth, TUNING.climbing * depth * len(slots))
        for line, _ in slots:
            self._spent_on_search[line] += (ledger.cost - before) / len(slots)


class SearchSampler:
    """The sides of one statement, each with its allocator."""

    def __init__(
        self,
        allocators: Sequence[Allocator],
        untested: Sequence[Untested] = (),
        wants: Callable[[Request], bool] = lambda request: True,
    ) -> None:
        self._allocators, self._untested, self._wants = allocators, untested, wants

    def evidence(self) -> Evidence:
        sides = [allocator.measure_side() for allocator in self._allocators]
        effort = self._allocators[0].fresh.effort
        return Evidence(sides=sides, untested=self._untested, effort=effort)

    def supply(self, requests: Sequence[Request]) -> bool:
        wanted = list(filter(self._wants, requests))
        supplied = [allocator.supply(wanted) for allocator in self._allocators]
        return any(supplied)
