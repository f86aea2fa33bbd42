"""The archive: the worst setting so far at each of a few values of each variable.

That setting is the value's incumbent. In each generation, challengers are proposed for it, and
successive halving (Jamieson and Talwalkar, 2016) on common random numbers picks the next incumbent.
One more incumbent is free in every variable, as the worst case may lie between those values.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise

import numpy as np

from greedybounds.bounds.language.domain import Domain, Key
from greedybounds.bounds.language.probability import MEDIAN
from greedybounds.bounds.language.spaces import Range
from greedybounds.bounds.statistics.ratios import Statistic
from greedybounds.bounds.theorems.theorem import Theorem
from greedybounds.core.arrays import Array, generator
from greedybounds.engine.search.proposer import Proposer
from greedybounds.engine.search.runs import MOST_COST, Runs
from greedybounds.engine.search.space import Settings

_VALUES, _FEW_VALUES = 7, 5  # in a profile; the fewer under an effort of 0.5. Baselines match them
_FIRST_CHALLENGERS = 6  # for each incumbent, drawn at random
_CARRIED = 2  # later challengers that come from the other incumbents
_SECOND_CHANCES = 1  # for those, as a first rung can lose the worst setting by bad luck
_MUTATIONS = (2, 3)  # and those that do not: the fewer under an effort of 0.5
# The free incumbent gets so many times as many if one setting can refute the bound, or if a setting
# costs a single run. With C, it only sharpens that constant.
_IF_WORTH_MORE = 8
_DIP = 0.15  # in the log ratio. An incumbent so far under the worst tries it in every way
_RESTARTS = 0.2, 0.5  # the share that is drawn afresh and not mutated; more for the free one
_PROPOSALS = 6  # for each that is wanted; a small domain may have no more new ones
HALVING, RUNGS = 3, 3  # a third go on to each rung, with three times the runs
_FIRST_RUNG = (2, 12)  # its fewest and most runs: the more, the noisier the measure
_RESAMPLES = 48  # for the standard error of a difference, to about 10%
_CLEAR_LEAD, _LEAD = 4.0, 1.0  # standard errors that win before the last rung, and at it
_NEGLIGIBLE = 0.01  # a smaller lead is not worth more runs
_ROOM = 1.1  # other variables go this much further, as an edge such as n = 2p + 3 needs
_STEP = 4  # from one value beyond a range to the next, or its root if other variables follow
_COSTLY, _IF_COSTLY = 12, 3  # a setting over that cost gets one rung, of at most so many runs
_SEARCH_STREAM = 2**64  # no cell's stream is this large
PRECISION = 1e-9  # relative; double precision, with room for a condition number of a million
# A difference of numbers near 1 is lost under about this, and one of larger numbers sooner.
_RESOLUTION, _LARGEST_SCALE, _ABOVE_RESOLUTION = 1e-14, 1e3, 100


@dataclass(eq=False)
class Line:
    """One variable's incumbents, in order toward its open end."""

    axis: int
    span: Range | None  # None for choices
    keys: list[Key]
    stated: int  # how many of them lie in the stated ranges
    beyond: dict[int, Settings] = field(default_factory=dict)  # where the others were searched
    is_at_its_reach: bool = False
    must_go_further: bool = False  # before a pass, at any effort

    @property
    def direction(self) -> int:
        return self.span.direction if self.span else 0


Slot = tuple[Line, int]  # a place on a line


def _resolution(domain: Domain) -> float:
    largest = max(map(domain.bound, domain.examples))
    is_tiny = largest < _RESOLUTION * _ABOVE_RESOLUTION  # then its units are small
    return _RESOLUTION * (largest if is_tiny else min(max(largest, 1), _LARGEST_SCALE))


class Archive:
    def __init__(self, theorem: Theorem, runs: Runs) -> None:
        self.runs, self.domain, self.effort = runs, runs.domain, theorem.effort
        resolution = _resolution(runs.domain)
        quantile = MEDIAN if theorem.probability else theorem.quantile
        self.statistic = Statistic(runs.sign, quantile, theorem.every_run, PRECISION, resolution)
        # Settings are left out where the bound is so small that rounding alone could break it.
        self.settings = Settings(self.domain, resolution * _ABOVE_RESOLUTION)
        self.rng, self.generation = generator(runs.sweep.seed, _SEARCH_STREAM), 0
        self.lines: list[Line] = []
        self.free = Line(len(self.domain.names), None, [], 1)  # among them, if anything can vary
        self.mutations = _MUTATIONS[self.effort >= 0.5]
        self._tried: Counter[tuple[int, Key]] = Counter()
        self.stored: list[Key] = []  # settings whose instances every climb starts from
        self.climbs = Proposer(runs, self.statistic, self.effort) if self.domain.forall else None

    def start(self, known: dict[int, list[Key]]) -> None:
        """Begin each line with the settings that are known for it, or else with any."""
        for axis in self.settings.spaces:
            count = _VALUES if self.effort >= 0.5 else _FEW_VALUES
            keys = known.get(axis) or self.settings.grid(axis, count)
            stated = sum(map(self.domain.in_range, keys))
            line = Line(axis, self.settings.ranges.get(axis), keys, stated)
            line.must_go_further = self.domain.names[axis] in self.runs.further
            self.lines.append(line)
        if self.climbs or self.settings.ranges:
            self.free.keys = known.get(self.free.axis) or self.incumbents()[:1]
            self.lines.append(self.free)

    def incumbents(self) -> list[Key]:
        """Return those in the stated ranges, the worst first."""
        keys = [key for line in self.lines for key in line.keys[: line.stated]]
        return sorted(dict.fromkeys(keys or self.domain.examples), key=self.score, reverse=True)

    def dips_and_tops(self, slots: Sequence[Slot]) -> list[Slot]:
        """Return the slots that may have missed the worst case, and those that hold it."""
        worst = self.incumbents()[0]
        least = self.score(worst) - _DIP
        dips = [(line, at) for line, at in slots if self.score(line.keys[at]) < least]
        tops = [(line, at) for line, at in slots if line.keys[at] == worst or line is self.free]
        return list(dict.fromkeys(dips + tops))

    def score(self, key: Key) -> float:
        """Discount a log ratio by its standard error, so that luck on few runs counts for less."""
        if not (values := self.runs.pooled(key)).size:
            return -math.inf
        log = self.statistic.log_ratio(float(self.statistic.level(values)), self.domain.bound(key))
        return log - self._spread(values) / math.sqrt(values.size)

    def _spread(self, values: Array) -> float:
        """Return the runs' relative standard deviation. A heavy tail moves only a mean."""
        scaled = values / (np.abs(values).max() or 1.0)
        spread = float(scaled.std() / (np.abs(scaled).mean() or 1.0))
        return spread if self.statistic.is_mean else min(spread, 1.0)

    def explore(self, slots: Sequence[Slot], depth: int = 1, climbing: float = 0) -> None:
        """Run one generation. A greater ``depth`` tells closer settings apart.

        ``climbing`` is what may be spent on the instances of forall, in runs.
        """
        ranked = self.incumbents()
        self.generation += 1
        entries = {slot: self._challengers(slot, ranked, depth) for slot in slots}
        if self.climbs and slots:
            self._climb(entries, ranked[0], climbing, depth)
        first = self.first_rung(ranked[0]) * depth
        for rung in range(RUNGS):
            entries = {
                (line, at): [line.keys[at], *keys] for (line, at), keys in entries.items() if keys
            }
            counts = {
                slot: min(first, _IF_COSTLY) if self._is_costly(keys[0]) else first * HALVING**rung
                for slot, keys in entries.items()
            }
            wanted = {key: counts[slot] for slot, keys in entries.items() for key in keys}
            values = self.ratios(wanted)
            for slot, keys in entries.items():
                # Far beyond the ranges, the last rung would cost more than all the rest.
                is_last = rung + (self.runs.cost(keys[0]) > _STEP) >= RUNGS - 1
                own = {key: values[key] for key in keys if key in values}
                entries[slot] = self._halved(slot, own, rung, is_last or self._is_costly(keys[0]))

    def _is_costly(self, key: Key) -> bool:
        return self.runs.cost(key) > _COSTLY

    def _climb(self, entries: dict[Slot, list[Key]], top: Key, budget: float, depth: int) -> None:
        """Add to each slot's challengers what is found from the instances around it."""
        assert self.climbs is not None
        self.runs.values("search 0", {top: _FIRST_RUNG[1]})  # shows how noisy the measure is
        runs, jobs = self.climbing_runs(top) * depth, {}
        # The free incumbent mostly has the setting of another, which needs no second climb.
        taken = {line.keys[at][:-1] for line, at in entries if line is not self.free}
        slots = [s for s in entries if s[0] is not self.free or s[0].keys[0][:-1] not in taken]
        budget, count = self.climbs.afforded(budget, len(slots))
        if count < len(slots):  # the worst goes first, and the others take their chance
            self.rng.shuffle(slots)
            slots.sort(key=lambda slot: slot[0].keys[slot[1]] != top)
        for line, at in slots[:count]:
            own = line.keys[at]
            near = (own, *line.keys[max(at - 1, 0) : at + 2], top, line.keys[0], *self.stored)
            others = [own, *entries[line, at][self.generation % 2 :][:1]]
            jobs[line, at] = self.climbs.jobs(own, others[-1], near, budget, runs)
        found = iter(self.climbs([job for each in jobs.values() for job in each]))
        for slot in slots:
            starts = self.climbs.starts(own := slot[0].keys[slot[1]])
            # A climb's few runs may pass over the measure's own starts, so those take turns here.
            turn = [starts[self.generation % len(starts)]] if starts else []
            climbed = islice(found, len(jobs.get(slot, ())))
            new = [key for key in (*climbed, *turn) if key != own]
            entries[slot] = list(dict.fromkeys(new + entries[slot]))

    def climbing_runs(self, top: Key) -> int:
        is_random = self.runs.is_noise_free is False or self.runs.has_own_noise
        return self.first_rung(top) if is_random else 0

    def first_rung(self, worst: Key) -> int:
        values = self.runs.pooled(worst)
        wanted = 4 * min(self.effort, 1) * self._spread(values) ** 2 if values.size else 0
        return round(float(np.clip(wanted, *_FIRST_RUNG)))

    def ratios(self, wanted: Mapping[Key, int]) -> dict[Key, Array]:
        """Measure settings on this generation's random numbers, which they all share."""
        found = self.runs.values(f"search {self.generation}", wanted)
        return {key: values / self.domain.bound(key) for key, values in found.items()}

    def _halved(self, slot: Slot, values: dict[Key, Array], rung: int, is_last: bool) -> list[Key]:
        """Return the challengers that go on to the next rung, unless one has won."""
        (line, place), statistic, keys = slot, self.statistic, list(values)
        if keys and self.climbs and line.keys[place] not in values:
            line.keys[place] = keys[0]  # its instance was skipped
        if len(keys) < 2 or keys[0] != line.keys[place]:
            return []
        count = min(map(len, values.values()))
        table = np.array([values[key][:count] for key in keys])
        table /= np.abs(table).max() or 1.0
        levels = statistic.level(table)
        resampled = statistic.level(table[:, self.rng.integers(count, size=(_RESAMPLES, count))])
        leads = statistic.sign * (levels - levels[0])
        stderrs = (resampled - resampled[0]).std(axis=1)
        order = [index for index in np.argsort(-leads, kind="stable") if index]
        needed = _LEAD if is_last else _CLEAR_LEAD if count > _FIRST_RUNG[0] else math.inf
        best, rounding = order[0], 1e-12 * abs(levels[0])
        if needed < math.inf and leads[best] > needed * stderrs[best] + rounding:
            line.keys[place] = keys[best]
            return []
        # Where nothing has been drawn yet, or the runs agree, a lead of any size may be real.
        least = _NEGLIGIBLE * abs(levels[0]) * (stderrs > 0)
        doubt = -stderrs / 2 if rung else stderrs  # later, only a lead goes on
        is_open = (leads + doubt > least) | (levels == 0) & (levels[0] == 0)
        going_on = [keys[index] for index in order if is_open[index]]
        return [] if is_last else going_on[: math.ceil(len(order) / HALVING)]

    def _challengers(self, slot: Slot, ranked: list[Key], depth: int) -> list[Key]:
        line, place = slot
        settings = self.settings if place < line.stated else line.beyond.get(place)
        if settings is None or not settings.spaces.keys() - {line.axis}:
            return []
        axis, own, found = line.axis, line.keys[place], dict[Key, None]()

        def admit(proposals: Iterator[Key], most: int, tries: int = depth) -> None:
            for proposal in proposals:
                key = settings.repaired(proposal, axis, own)
                is_new = key and key != own and self._tried[axis, key] < tries
                if key and is_new and self.runs.cost(key) <= MOST_COST:
                    found[key] = None
                if len(found) >= most:
                    return

        def admit_varied(start: Key, count: int) -> None:
            admit((varied(start) for _ in range(_PROPOSALS * count)), len(found) + count)

        def varied(start: Key) -> Key:
            if self.generation > 1 and (place >= line.stated or self.rng.random() > restarts):
                return settings.mutate(start, self.rng, keep=axis)
            return settings.sample(start, self.rng, keep=axis)

        top = line.keys[place - 1] if place >= line.stated else ranked[0]
        restarts = _RESTARTS[line is self.free]
        if line is self.free:
            found |= dict.fromkeys({top} - {own})
            is_cheap = self.runs.is_noise_free and not self.climbs
            is_worth_more = is_cheap or not self.domain.statement.has_constant
            admit_varied(top, self.mutations * (_IF_WORTH_MORE if is_worth_more else 1))
        elif self.generation == 1:
            admit_varied(own, _FIRST_CHALLENGERS)
        else:
            # A value that was searched too little looks like a dip, so it tries the others' worst.
            if self.score(own) < self.score(top) - _DIP:
                admit(settings.moved(top, axis, own[axis]), len(settings.spaces) + 1)
            carried = self._carried(slot, settings, top)
            admit(carried, len(found) + _CARRIED, depth + _SECOND_CHANCES)
            admit_varied(own, 1 if self._is_costly(own) else self.mutations)
        self._tried.update((axis, key) for key in found)
        return list(found)

    def _carried(self, slot: Slot, settings: Settings, top: Key) -> Iterator[Key]:
        """Yield the worst setting at this value, then the line's trends, then its neighbours."""
        (line, place), axis = slot, slot[0].axis
        keys, value = line.keys, line.keys[place][axis]
        pairs = [(place - 1, place + 1), (place - 2, place - 1), (place + 2, place + 1)]
        trends = [
            settings.along(keys[a], keys[b], axis, value)
            for a, b in [*pairs, (0, len(keys) - 1)]
            if line.span and min(a, b) >= 0 and max(a, b) < len(keys) and a != b
        ]
        beside = [keys[i] for i in (place - 1, place + 1) if 0 <= i < len(keys)]
        sources = [max(keys[: max(place, line.stated)], key=self.score), *beside]
        others = [key for source in sources for key in settings.moved(source, axis, value)]
        for part in (trends, others):
            self.rng.shuffle(part)
        yield from (next(settings.moved(top, axis, value)), *trends[:1], *others, *trends[1:])

    def next_beyond(self, line: Line) -> tuple[Key, Settings] | None:
        """Return a setting at the next value beyond the range, and the space around it."""
        if line.is_at_its_reach or line.span is None or line.span.listed or len(line.keys) < 2:
            return None
        axis, recent, ranges = line.axis, line.keys[-3:], self.settings.ranges
        # Only variables that move with this one may leave their own ranges. Any other would lend
        # this one its own growth.
        following = [
            i
            for i, span in ranges.items()
            if span.direction * (recent[-1][i] - recent[0][i]) > 0
            and all(span.direction * (b[i] - a[i]) >= 0 for a, b in pairwise(recent))
        ]
        reach = np.clip(MOST_COST * self.effort**2, _STEP, MOST_COST)
        reach = reach if line.direction > 0 else MOST_COST  # a smaller value costs no more
        is_slow = reach < _STEP**2 or sum(ranges[i].direction > 0 for i in following) > 1
        for step in (_STEP, _STEP**0.5)[int(is_slow) :]:
            value = recent[-1][axis] * step**line.direction
            factor = (value / line.keys[line.stated - 1][axis]) ** line.direction
            if factor >= _ROOM * reach:
                return None
            for free in (following, list(ranges)):
                widening = dict.fromkeys(free, _ROOM * factor)
                settings = Settings(self.domain, self.settings.least_bound, widening)
                nearest = settings.ranges[axis].nearest(value)
                tries = [settings.along(recent[0], recent[-1], axis, nearest)]
                tries += settings.moved(recent[-1], axis, nearest) if line.must_go_further else []
                key = next(filter(None, (settings.repaired(each, axis) for each in tries)), None)
                if key and nearest != recent[-1][axis] and not self.domain.in_range(key):
                    if self.runs.foreseen_cost(key, axis, *recent[-2:]) <= _ROOM * MOST_COST:
                        return key, settings
                    break
        return None
