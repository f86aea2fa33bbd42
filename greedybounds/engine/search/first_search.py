"""The search that comes before any verdict. A doubt about it becomes more points to search."""

import math
from collections.abc import Iterator
from itertools import islice, product

from greedybounds.bounds.language.domain import Key
from greedybounds.bounds.language.following import PLAIN_FROM
from greedybounds.engine.search.archive import Archive
from greedybounds.engine.search.lines import Line, Slot
from greedybounds.engine.search.space import with_value
from greedybounds.engine.search.tuning import TUNING

_ENDS_FIRST = 2  # generations that search only the ends of each range, whose finds then spread
_DEPTHS = 4, 16, 32  # multiply a climb's runs, in last generations near a stated constant
_DOUBLINGS = 4  # of a generation's budget for climbs


class FirstSearch:
    def __init__(self, archive: Archive, effort: float) -> None:
        self.archive = archive
        self.effort = effort  # the theorem's own, times the scale of the profile or the repair
        self.is_rising = False  # whether the search for instances still gained at its end
        self.was_exhaustive = False  # whether every setting was tried
        self.left_choices_unjudged = False

    def stages(self) -> Iterator[None]:
        """Search, and pause wherever a blatant violation may already show."""
        archive = self.archive
        if archive.climbs:
            yield from self._generations_with_climbs()
        else:
            for number in range(self._generations(self.effort)):
                archive.explore(self._slots(number))
                if number in (_ENDS_FIRST - 1, _ENDS_FIRST):
                    yield
            self._scan(share=0.1)
        if archive.domain.statement.has_constant:
            self._follow_spikes()
            self._look_behind_choices()

    @staticmethod
    def _generations(effort: float) -> int:
        return round(TUNING.generations * (1 + effort))

    def _generations_with_climbs(self) -> Iterator[None]:
        """A high effort goes on longer climbs, as much as on more of them."""
        archive, tops = self.archive, []
        planned = self._generations(min(self.effort, math.sqrt(self.effort)))
        archive.try_elementary_instances()
        longest = 2**_DOUBLINGS * math.sqrt(max(self.effort, 1))
        for number in range(planned + TUNING.extra_generations):
            if number >= planned and not self.is_rising:
                break
            slots = self._slots(number, is_extra=number >= planned)
            archive.explore(slots, climbing=TUNING.climbing * min(2**number, longest))
            tops.append(archive.incumbents()[0])
            earlier = archive.score(tops[max(number - 2, 0)])
            self.is_rising = archive.score(tops[-1]) > earlier + TUNING.negligible
            if number >= _ENDS_FIRST - 1:
                yield
        for depth in _DEPTHS:
            if self._may_hide_in_the_noise():
                budget = TUNING.climbing * longest * depth * min(self.effort, 1) / _DEPTHS[0]
                self._climb_through_noise(depth, budget)
                yield

    def _climb_through_noise(self, depth: int, budget: float) -> None:
        archive = self.archive
        top = archive.incumbents()[0]
        if (
            archive.climbs
            and archive.domain.probability
            and archive.domain.failure(top) >= PLAIN_FROM
        ):
            archive.climbs.climb_on_chance(top, budget, archive.climbing_runs(top) * depth)
        else:
            slots = [(line, at) for line, at in self._slots(0) if line.keys[at] == top][:1]
            archive.explore(slots or [(archive.free, 0)], depth, climbing=budget)

    def _may_hide_in_the_noise(self) -> bool:
        """Near a stated constant, a climb's few runs cannot tell which instances break it."""
        archive = self.archive
        top = archive.incumbents()[0]
        if archive.domain.statement.has_constant or archive.statistic.every_run:
            return False
        is_quick = not archive.runs.costs.most_work
        return is_quick and bool(archive.climbing_runs(top)) and archive.score(top) > -TUNING.spike

    def _slots(self, generation: int, is_extra: bool = False) -> list[Slot]:
        """After the ends, every other generation goes only where it is most needed."""
        slots = [(line, place) for line in self.archive.lines for place in range(line.in_range)]
        if generation < _ENDS_FIRST:
            return [
                (line, at) for line, at in slots if at in (0, line.in_range - 1) or not line.span
            ]
        is_narrow = is_extra or (generation - _ENDS_FIRST) % 2
        return self.archive.dips_and_tops(slots) if is_narrow else slots

    def _scan(self, share: float) -> None:
        """Try a small, cheap domain in full. Nothing leads a search to an isolated failure.

        If the domain is too large, spend that share of a scan on plain and on random settings.
        """
        archive, runs = self.archive, self.archive.runs
        size, is_exact = archive.settings.count(), runs.is_noise_free
        most = TUNING.scanned * self.effort / (1 if is_exact else TUNING.most_first_runs)
        if archive.domain.statement.has_constant:  # only a jump between whole numbers can hide
            is_worth_it = is_exact and any(span.whole for span in archive.settings.ranges.values())
        else:
            is_worth_it = is_exact or size <= most
        if not (is_worth_it and archive.free.keys and runs.costs.can_be_probed):
            return
        ends = [line.keys[at] for line in archive.lines for at in (0, line.in_range - 1)]
        affordable = runs.costs.runs_in_a_scan(most, ends)
        self.was_exhaustive = size <= affordable
        if self.was_exhaustive:
            keys = list(archive.settings.plainest_first())
        else:
            start, count = archive.free.keys[0], round(share * affordable / 2)
            keys = list(islice(archive.settings.plainest_first(), count))
            keys += [archive.settings.sample(start, archive.rng) for _ in range(count)]
        first_runs = archive.first_rung(archive.incumbents()[0])
        allowed = filter(archive.settings.allows, keys)
        measured = archive.ratios(dict.fromkeys(allowed, first_runs))
        best = sorted(measured, key=archive.score, reverse=True)[: TUNING.halving**3]
        challengers = [key for key in best if key != archive.free.keys[0]]
        archive.hold_races({(archive.free, 0): challengers}, first_runs)
        archive.explore([(archive.free, 0)])

    def _follow_spikes(self) -> None:
        archive = self.archive
        lines = [line for line in archive.lines if line.direction and line.is_main]
        spiked = list(filter(archive.has_spikes, lines))
        if spiked and not (self.was_exhaustive or archive.climbs):
            self._scan(share=1)
        for line in spiked:
            archive.move_to_peaks(line, self.was_exhaustive)

    def _look_behind_choices(self) -> None:
        """A choice with a low ratio may grow unseen under the others. Give it a line of its own.

        Each choice then needs a search as good as a whole theorem's, which a low effort lacks.
        """
        archive = self.archive
        main = [line for line in archive.lines if line.is_main and line is not archive.free]
        of_choices = list(filter(self._is_of_choices, main))
        if archive.theorem.effort < 1:
            self.left_choices_unjudged = any(line.span is None for line in of_choices)
            return
        self._search_whole(of_choices)
        added = []
        for choices, line in product(of_choices, main):
            for worst in choices.keys:
                if line.direction and line is not choices and self._may_grow(worst, choices, line):
                    added.append(archive.hold(line, {choices.axis: worst[choices.axis]}, worst))
        self._search_whole(added)

    def _search_whole(self, lines: list[Line]) -> None:
        slots = [(line, place) for line in lines for place in range(line.in_range)]
        if slots:
            for _ in range(TUNING.generations):
                self.archive.explore(slots, climbing=TUNING.climbing)

    def _is_of_choices(self, line: Line) -> bool:
        """A list of numbers that the bound does not mention may be one of cases, and not sizes."""
        domain = self.archive.domain
        is_in_the_bound = domain.names[line.axis] in domain.statement.bound.names
        return line.span is None or (bool(line.span.listed) and not is_in_the_bound)

    def _may_grow(self, worst: Key, choices: Line, line: Line) -> bool:
        """Tell whether this choice's ratio peaks at the line's open end, after a clear rise."""
        archive, end = self.archive, line.keys[line.in_range - 1]
        if end[choices.axis] == worst[choices.axis]:  # then the line shows it already
            return False
        settings = archive.settings.holding({choices.axis: worst[choices.axis]})
        values = [line.keys[at][line.axis] for at in (0, line.in_range // 2, line.in_range - 1)]
        path = [settings.repaired(with_value(worst, line.axis, x), line.axis) for x in values]
        keys = list(filter(None, path))
        measured = archive.ratios(dict.fromkeys(keys, TUNING.halving * archive.first_rung(worst)))
        if path[-1] not in measured or len(measured) < 2:
            return False
        *earlier, last = map(archive.score, measured)
        is_hidden = last < archive.score(end) - TUNING.spike
        return is_hidden and last > max(min(earlier), archive.score(worst) - 1) + TUNING.spike
