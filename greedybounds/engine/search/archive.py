"""The archive: the worst setting so far at each of a few values of each variable.

In each generation, challengers are proposed for an incumbent, and successive halving picks the next
incumbent. One more incumbent is free in every variable, as the worst case may lie between those
values. The archive only proposes, and fresh runs decide. Its own runs count in two ways: they show
what values a run can take, and any one of them can break a bound that is stated for every run.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import islice, pairwise

import numpy as np

from greedybounds.bounds.language.domain import Key
from greedybounds.bounds.statistics.ratios import Statistic
from greedybounds.bounds.statistics.rounding import DOUBLE, floor_of
from greedybounds.bounds.theorems.theorem import Theorem
from greedybounds.core.arrays import Array, generator
from greedybounds.engine.search.challengers import Challengers
from greedybounds.engine.search.halving import FEWEST_RUNS, race
from greedybounds.engine.search.lines import (
    Line,
    Slot,
    Step,
    is_a_chance_under_a_log,
    line_to_the_other_end,
    next_beyond,
)
from greedybounds.engine.search.proposer import Proposer
from greedybounds.engine.search.runs import Runs
from greedybounds.engine.search.space import Settings, with_value
from greedybounds.engine.search.tuning import TUNING

_SEARCH_STREAM = 2**64  # no cell's stream is this large
_ABOVE_THE_FLOOR = 100  # a bound must be so many times the floor of rounding, to be tested


def _statistic(theorem: Theorem, runs: Runs) -> Statistic:
    every_run = theorem.every_run or runs.domain.statement.is_always
    # With a probability, each run is itself an estimate of the quantile.
    quantile = 0.5 if theorem.probability else theorem.quantile
    quantile = None if every_run else quantile
    return Statistic(runs.sign, quantile, every_run, 0.0, runs.domain.unit, runs.trial.is_careful)


class Archive:
    """``further`` names the variables whose ranges a pass must leave, at any effort."""

    def __init__(self, theorem: Theorem, runs: Runs, further: Collection[str] = ()) -> None:
        self.theorem, self.runs, self.domain, self.further = theorem, runs, runs.domain, further
        self.statistic = _statistic(theorem, runs)
        # Settings are left out where the bound is so small that rounding alone could break it.
        floor = 1e-290 if runs.trial.is_careful else floor_of(DOUBLE, self.domain.unit)
        self.settings = Settings(self.domain, _ABOVE_THE_FLOOR * floor)
        self.rng, self.generation = generator(runs.sweep.seed, _SEARCH_STREAM), 0
        self.lines: list[Line] = []
        no_axis = len(self.domain.names)
        self.free = Line(no_axis, None, [], 1)  # it joins the lines, if anything can vary
        self.climbs = Proposer(runs, self.statistic, theorem.effort) if self.domain.forall else None
        self.failed_beyond: dict[str, str] = {}  # why a variable's measure failed further out
        self._challengers = Challengers(runs, self.score, self.rng, theorem.effort)
        self._stored: list[Key] = []  # settings whose instances every climb starts from
        self._scores: dict[tuple[Key, int], float] = {}  # by setting and number of runs
        self._next: dict[tuple[Line, Key], Step] = {}

    # Laying out the lines

    def start(self, known: Mapping[int, list[Key]], worst: Key | None = None) -> None:
        """Begin each line with the settings that are known for it, or else with any."""
        self._lay_out(known)
        every_key = [key for line in self.lines for key in line.keys]
        self.runs.values("search 1", dict.fromkeys(every_key, 1))
        if self.runs.overflowed or (self.runs.lost and not self.climbs):
            self.settings = self.settings.only_where(self._can_be_computed)
            if not self.settings.examples():
                raise ValueError(
                    "the measurement is too large to average, or lost in rounding, everywhere"
                )
            self._lay_out({})
        self._stored = [] if worst is None else [worst]
        if self.climbs or self.settings.spaces:
            is_usable = worst is not None and self.domain.in_range(worst)
            self.free.keys = self._stored[:] if is_usable else self.incumbents()[:1]
            self.lines.append(self.free)

    def _lay_out(self, known: Mapping[int, list[Key]]) -> None:
        count = TUNING.values if self.theorem.effort >= 0.5 else TUNING.values_at_low_effort
        self.lines = []
        for axis in self.settings.spaces:
            keys, span = (
                known.get(axis) or self.settings.grid(axis, count),
                self.settings.ranges.get(axis),
            )
            in_range = sum(map(self.domain.in_range, keys))
            line = Line(axis, span, keys, in_range, span.direction if span else 0)
            line.is_logarithmic = is_a_chance_under_a_log(self.domain, axis)
            self.lines.append(line)
        for axis in self.settings.ranges:
            is_chosen = self.domain.names[axis] in self.theorem.limits
            if not self.domain.statement.has_constant or is_chosen:
                continue
            if other := line_to_the_other_end(self.settings, axis, count):
                self.lines.append(other)

    def _can_be_computed(self, key: Key) -> bool:
        return key in self.runs.values("search 1", {key: 1})

    def hold(self, line: Line, held: Mapping[int, object], start: Key) -> Line:
        """Add a line at the same values, on which a choice is fixed."""
        settings = self.settings.holding(held)
        moved = (next(settings.moved(start, line.axis, key[line.axis])) for key in line.keys)
        repaired = (settings.repaired(key, line.axis) for key in islice(moved, line.in_range))
        keys = list(filter(None, repaired))
        self.lines.append(Line(line.axis, line.span, keys, len(keys), line.direction, held=held))
        self.lines[-1].is_logarithmic = line.is_logarithmic
        return self.lines[-1]

    def has_spikes(self, line: Line) -> bool:
        """Tell whether the ratio jumps between neighbouring values, so that a line misses peaks."""
        pairs = zip(self._peaks(line), line.keys, strict=False)
        higher = [peak for peak, own in pairs if self.score(peak) > self.score(own) + TUNING.spike]
        return any(self._is_a_spike(peak, line.axis) for peak in higher)

    def move_to_peaks(self, line: Line, were_all_tried: bool) -> None:
        """Give each place the worst setting since the place before.

        Peaks are hard to hit among many values. So the line is not continued, and it ends at
        the highest one, unless every setting was tried.
        """
        top = max(self._peaks(line), key=self.score)
        self.ratios(dict.fromkeys(self._spread_along(line, top), self.first_rung(top)))
        peaks = self._peaks(line)
        if not were_all_tried:
            nearly = max(map(self.score, peaks)) - TUNING.negligible
            highest = next(at for at, peak in enumerate(peaks) if self.score(peak) >= nearly)
            peaks = peaks[: max(highest + 1, TUNING.values_at_low_effort)]
        line.keys, line.in_range, line.is_at_its_reach = peaks, len(peaks), True

    def _peaks(self, line: Line) -> list[Key]:
        """Return for each stated place the worst setting that was tried since the place before."""
        peaks, tried = line.keys[:1], list(filter(self.domain.in_range, self.runs.tried()))
        for before, own in pairwise(line.keys[: line.in_range]):
            low, high = sorted([before[line.axis], own[line.axis]])
            between = [key for key in tried if low < key[line.axis] < high]
            peaks.append(max([own, *between], key=self.score))
        return peaks

    def _spread_along(self, line: Line, key: Key) -> list[Key]:
        """Return the setting at many random values of the line's variable."""
        span, count = self.settings.ranges[line.axis], TUNING.first_runs * line.in_range
        moved = (with_value(key, line.axis, span.sample(self.rng)) for _ in range(count))
        return list(filter(self.settings.allows, moved))

    def _is_a_spike(self, key: Key, axis: int) -> bool:
        span, value = self.settings.ranges[axis], key[axis]
        step = 1 if span.whole else value * TUNING.negligible
        if step > value * TUNING.dip:  # among small whole numbers, a smooth ratio can jump
            return False
        beside = [with_value(key, axis, span.nearest(value + way * step)) for way in (1, -1)]
        self.renew_random_numbers()
        count = TUNING.halving**2 * self.first_rung(key)
        ratios = self.ratios(dict.fromkeys([key, *filter(self.settings.allows, beside)], count))
        own, *others = (self.statistic.ratio(values, 1) for values in ratios.values())
        return any(own.interval()[0] > other.interval()[1] + TUNING.spike for other in others)

    def next_beyond(self, line: Line) -> Key | None:
        """Return a setting at the next value beyond the range, if the line can go there."""
        return self._next_step(line).key

    def _next_step(self, line: Line) -> Step:
        if line.is_at_its_reach or not line.direction:
            return Step()
        if (line, line.keys[-1]) not in self._next:
            settings, name = self.settings.holding(line.held), self.domain.names[line.axis]
            self._next[line, line.keys[-1]] = next_beyond(
                line, settings, self.runs.costs, self.theorem.effort, name in self.further
            )
        return self._next[line, line.keys[-1]]

    def extend(self, line: Line) -> Slot | None:
        """Add the next value beyond the range, and return its place."""
        key, settings, _ = self._next_step(line)
        if key is None or settings is None:
            return None
        line.beyond[len(line.keys)] = settings
        line.keys.append(key)
        return line, len(line.keys) - 1

    def retract(self, line: Line) -> None:
        """Forget the values beyond the range, as the search may yet find a higher ridge."""
        del line.keys[line.in_range :]
        line.is_at_its_reach = False

    def drop_failures(self) -> None:
        """End each line before the first setting that could not be measured."""
        for line in self.lines:
            failed = [place for place, key in enumerate(line.keys) if self.runs.is_skipped(key)]
            if failed and line is not self.free:
                if why := self.runs.failures.get(line.keys[failed[0]]):
                    self.failed_beyond[self.domain.names[line.axis]] = why
                del line.keys[failed[0] :]
                line.in_range, line.is_at_its_reach = min(line.in_range, len(line.keys)), True

    def too_costly_values(self) -> dict[str, float]:
        """Return the value that each variable was not taken to, for its cost."""
        steps = {line: self._next.get((line, line.keys[-1])) for line in self.lines if line.keys}
        return {
            self.domain.names[line.axis]: step.too_costly_value
            for line, step in steps.items()
            if step and step.too_costly_value is not None
        }

    # Ranking settings

    def incumbents(self) -> list[Key]:
        """Return those in the stated ranges, the worst first."""
        keys = [key for line in self.lines for key in line.keys[: line.in_range]]
        usable = [
            key for key in keys if key not in self.runs.overflowed and key not in self.runs.lost
        ]
        return sorted(dict.fromkeys(usable or self.domain.examples), key=self.score, reverse=True)

    def dips_and_tops(self, slots: Sequence[Slot]) -> list[Slot]:
        """Return the slots that may have missed the worst case, and those that hold it."""
        worst = self.incumbents()[0]
        least = self.score(worst) - TUNING.dip
        dips = [(line, at) for line, at in slots if self.score(line.keys[at]) < least]
        tops = [(line, at) for line, at in slots if line.keys[at] == worst or line is self.free]
        return list(dict.fromkeys(dips + tops))

    def score(self, key: Key) -> float:
        """Discount a log ratio by its standard error, so that luck on few runs counts for less."""
        values = self.runs.pooled(key)
        if not values.size:
            return -math.inf
        if self.runs.is_exact(key):
            return self.statistic.log_ratio(values[0], self.domain.bound(key))
        if (key, values.size) not in self._scores:
            level = float(self.statistic.level(values))
            log = self.statistic.log_ratio(level, self.domain.bound(key))
            self._scores[key, values.size] = log - self._spread(values) / math.sqrt(values.size)
        return self._scores[key, values.size]

    def _spread(self, values: Array) -> float:
        """Return the runs' relative standard deviation. A heavy tail moves only a mean."""
        scaled = values / (np.abs(values).max() or 1.0)
        spread = float(scaled.std() / (np.abs(scaled).mean() or 1.0))
        return spread if self.statistic.is_mean else min(spread, 1.0)

    def first_rung(self, worst: Key) -> int:
        """Return runs enough for a standard error of a half, within limits."""
        values = self.runs.pooled(worst)
        wanted = 4 * min(self.theorem.effort, 1) * self._spread(values) ** 2 if values.size else 0
        most = TUNING.most_first_runs
        if self.runs.support.are_events and self.runs.costs.can_be_probed:
            # Runs that all miss a rare event tell nothing, and its chance is near the bound.
            wanted, most = max(wanted, 1 / self.domain.bound(worst)), most * TUNING.free_mutations
        return round(float(np.clip(wanted, FEWEST_RUNS, most)))

    def ratios(self, wanted: Mapping[Key, int]) -> dict[Key, Array]:
        """Measure settings on this generation's random numbers, which they all share."""
        found = self.runs.values(f"search {self.generation}", wanted)
        with np.errstate(over="ignore"):
            return {
                key: np.nan_to_num(runs / self.domain.bound(key)) for key, runs in found.items()
            }

    def renew_random_numbers(self) -> None:
        self.generation += 1

    # Searching

    def can_search(self, line: Line) -> bool:
        """Tell whether anything but the line's own variable can vary."""
        return bool(self.climbs or self.settings.spaces.keys() - {line.axis, *line.held})

    def explore(self, slots: Sequence[Slot], depth: int = 1, climbing: float = 0) -> None:
        """Run one generation. A greater ``depth`` tells closer settings apart.

        ``climbing`` is what may be spent on the instances of forall, in runs.
        """
        top = self.incumbents()[0]
        self.renew_random_numbers()
        entries = {slot: self._challengers_for(slot, top, depth) for slot in slots}
        if self.climbs and slots:
            climbed = self._climbed(self.climbs, entries, top, climbing, depth)
            entries = {
                slot: list(dict.fromkeys(climbed.get(slot, []) + keys))
                for slot, keys in entries.items()
            }
        self.hold_races(entries, self.first_rung(top) * depth)

    def try_corners(self, slots: Sequence[Slot]) -> None:
        """Race the corners of the other ranges at places beyond a range.

        A ratio that grows in one corner may lie under a plateau within the range. It comes up
        further out, where no mutation of the plateau's settings would reach it.
        """
        if self.climbs:  # a corner would need an instance of its own
            return
        corners, entries = list(self.settings.corners()), {}
        for line, place in slots:
            self.rng.shuffle(corners)
            entries[line, place] = self._challengers.at_corners((line, place), corners)
        self.renew_random_numbers()
        self.hold_races(entries, self.first_rung(self.incumbents()[0]))

    def try_elementary_instances(self) -> None:
        """Race them at the corners of the ranges, on runs enough to meet a rare bad one."""
        if self.climbs is None:
            return
        corners = list(self.settings.corners())
        self.rng.shuffle(corners)
        keys = [
            key for each in corners[: TUNING.corners // 2] for key in self.climbs.elementary(each)
        ]
        if not keys:
            return
        self.renew_random_numbers()
        count = max(round(TUNING.most_first_runs / self.runs.costs.calls(keys[0])), FEWEST_RUNS)
        for _ in range(TUNING.rungs):
            ratios = self.ratios(dict.fromkeys(keys, count))
            levels = {
                k: self.statistic.sign * float(self.statistic.level(ratios[k])) for k in ratios
            }
            keys = sorted(levels, key=levels.__getitem__)[
                -math.ceil(len(keys) / TUNING.halving**2) :
            ]
            count *= TUNING.halving
        if keys and self.score(keys[-1]) > self.score(self.incumbents()[0]):
            self.free.keys = keys[-1:]

    def _challengers_for(self, slot: Slot, top: Key, depth: int) -> list[Key]:
        line, place = slot
        settings = (
            self.settings.holding(line.held) if place < line.in_range else line.beyond.get(place)
        )
        if settings is None or not settings.spaces.keys() - {line.axis}:
            return []
        if line is self.free:
            return self._challengers.free(line, settings, top, depth, self.generation == 1)
        if self.generation == 1:
            return self._challengers.first(slot, settings, depth)
        if place >= line.in_range:
            top = line.keys[place - 1]
        elif line.held:
            top = next(filter(settings.allows, self.incumbents()), top)
        return self._challengers.later(slot, settings, top, depth)

    def hold_races(self, entries: Mapping[Slot, list[Key]], first_runs: int) -> None:
        """Let each slot's challengers race its incumbent, and keep the winner."""
        for rung in range(TUNING.rungs):
            fields = {
                (line, at): [line.keys[at], *keys] for (line, at), keys in entries.items() if keys
            }
            wanted, last_rungs = dict[Key, int](), dict[Slot, int]()
            for slot, keys in fields.items():
                # Beyond the ranges, the last rungs would cost more than all the rest.
                cost = self.runs.costs.of(keys[0])
                if cost > TUNING.very_costly:
                    count, last_rungs[slot] = min(first_runs, TUNING.halving), 0
                else:
                    count = first_runs * TUNING.halving**rung
                    # Repeats that are made of several runs each begin a rung higher.
                    begins_higher = self.runs.costs.of_a_repeat(keys[0]) >= TUNING.halving
                    is_short = begins_higher or cost > TUNING.costly
                    last_rungs[slot] = 1 if is_short else TUNING.rungs - 1
                wanted |= dict.fromkeys(keys, count)
            ratios = self.ratios(wanted)
            entries = {}
            for (line, at), keys in fields.items():
                measured = {key: ratios[key] for key in keys if key in ratios}
                if measured and keys[0] not in measured:  # the incumbent was skipped
                    line.keys[at] = next(iter(measured))
                if len(measured) > 1:
                    is_last = rung >= last_rungs[line, at]
                    result = race(
                        measured, self.statistic, self.rng, is_first=not rung, is_last=is_last
                    )
                    line.keys[at] = result.winner or line.keys[at]
                    entries[line, at] = result.going_on

    def _climbed(
        self,
        climbs: Proposer,
        entries: Mapping[Slot, list[Key]],
        top: Key,
        budget: float,
        depth: int,
    ) -> dict[Slot, list[Key]]:
        """Return for each slot what hill climbs find from the instances around it."""
        self.runs.values("search 0", {top: TUNING.most_first_runs})  # shows how noisy it is
        runs = self.climbing_runs(top) * depth
        # The free incumbent mostly has the setting of another, which needs no second climb.
        taken = {line.keys[at][:-1] for line, at in entries if line is not self.free}
        slots = [s for s in entries if s[0] is not self.free or s[0].keys[0][:-1] not in taken]
        whole = budget
        budget, count = climbs.afforded(budget, len(slots))
        if count < len(slots):  # the worst goes first, and the others take their chance
            self.rng.shuffle(slots)
            slots.sort(key=lambda slot: slot[0].keys[slot[1]] != top)
        jobs = {}
        for line, at in slots[:count]:
            own = line.keys[at]
            near = (own, *line.keys[max(at - 1, 0) : at + 2], top, line.keys[0], *self._stored)
            # A second climb is at one of the first two challengers, by turns.
            other = next(iter(entries[line, at][self.generation % 2 :]), own)
            jobs[line, at] = climbs.jobs(own, other, near, budget, runs)
        # Gradients go to the worst setting, and by turns to each of the others.
        is_worst = [slot for slot in jobs if slot[0].keys[slot[1]][:-1] == top[:-1]]
        chosen = dict.fromkeys([*is_worst[:1], *list(jobs)[::-1][self.generation % 3 :][:1]])
        if not runs:
            for line, at in chosen:
                jobs[line, at] += climbs.descent(line.keys[at], whole / len(chosen))
        results = iter(climbs([job for each in jobs.values() for job in each]))
        found = {}
        for line, at in slots:
            keys = list(islice(results, len(jobs.get((line, at), ()))))
            # A climb's few runs may pass over the measure's own starts, so those take turns here.
            if starts := climbs.starts(line.keys[at]):
                keys.append(starts[self.generation % len(starts)])
            found[line, at] = [key for key in keys if key != line.keys[at]]
        return found

    def climbing_runs(self, top: Key) -> int:
        is_random = self.runs.is_noise_free is False or self.runs.has_own_noise
        return self.first_rung(top) if is_random else 0
