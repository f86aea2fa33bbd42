"""Proposing settings that may be worse than an incumbent."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from greedybounds.bounds.language.domain import Key
from greedybounds.engine.search.lines import Line, Slot
from greedybounds.engine.search.runs import Runs
from greedybounds.engine.search.space import Settings, with_value
from greedybounds.engine.search.tuning import TUNING

_PROPOSALS = 6  # for each that is wanted; a small domain may have no more new ones
_CARRIED = 2  # challengers that come from the other incumbents


class Challengers:
    """It remembers what it has proposed, so that a setting is not tried again and again."""

    def __init__(
        self, runs: Runs, score: Callable[[Key], float], rng: np.random.Generator, effort: float
    ) -> None:
        self._runs, self._score, self._rng = runs, score, rng
        self._mutations = TUNING.mutations if effort >= 0.5 else TUNING.mutations - 1
        self._times_tried: Counter[tuple[int, Key]] = Counter()

    def first(self, slot: Slot, settings: Settings, depth: int) -> list[Key]:
        """Return random settings, for the first generation."""
        line, place = slot
        drawn = self._varied(line, line.keys[place], settings, 1, TUNING.first_challengers)
        return self._admitted(slot, settings, drawn, TUNING.first_challengers, depth)

    def free(
        self, line: Line, settings: Settings, top: Key, depth: int, is_first: bool
    ) -> list[Key]:
        """Return the worst setting so far and others near it, for the free incumbent.

        It gets many if one setting can refute the bound, or if a setting costs a single run.
        """
        runs, count = self._runs, self._mutations
        is_cheap = runs.is_noise_free and not runs.domain.forall
        if is_cheap or not runs.domain.statement.has_constant:
            count *= TUNING.free_mutations
        varied = self._varied(line, top, settings, 1 if is_first else 0.5, count)
        found = self._admitted((line, 0), settings, varied, count, depth)
        return found if top == line.keys[0] or top in found else [top, *found]

    def later(self, slot: Slot, settings: Settings, top: Key, depth: int) -> list[Key]:
        """Return what is worst at the other values, carried to this one, and a few mutations."""
        line, place = slot
        own, found = line.keys[place], []
        if self._score(own) < self._score(top) - TUNING.dip:  # it may have been searched too little
            moved = settings.moved(top, line.axis, own[line.axis])
            found += self._admitted(slot, settings, moved, len(settings.spaces) + 1, depth)
        # A first rung can lose the worst setting by bad luck, so these get a second chance.
        carried = (key for key in self._carried(slot, settings, top) if key not in found)
        found += self._admitted(slot, settings, carried, _CARRIED, depth + 1)
        count = 1 if self._runs.costs.of(own) > TUNING.very_costly else self._mutations
        restarts = TUNING.restart_probability if place < line.in_range else 0
        varied = self._varied(line, own, settings, restarts, count)
        found += self._admitted(slot, settings, varied, count, depth)
        return list(dict.fromkeys(found))

    def at_corners(self, slot: Slot, corners: Iterable[Key]) -> list[Key]:
        """Return corners of the ranges, moved to a place beyond the line's own."""
        line, place = slot
        moved = (with_value(key, line.axis, line.keys[place][line.axis]) for key in corners)
        return self._admitted(slot, line.beyond[place], moved, TUNING.corners, 1)

    def _varied(
        self, line: Line, start: Key, settings: Settings, restarts: float, count: int
    ) -> Iterator[Key]:
        for _ in range(_PROPOSALS * count):
            if self._rng.random() < restarts:
                yield settings.sample(start, self._rng, keep=line.axis)
            else:
                yield settings.mutate(start, self._rng, keep=line.axis)

    def _carried(self, slot: Slot, settings: Settings, top: Key) -> Iterator[Key]:
        """Yield the worst setting at this value, then the line's trends, then its neighbours."""
        line, place = slot
        axis, keys, value = line.axis, line.keys, line.keys[place][line.axis]
        pairs = [(place - 1, place + 1), (place - 2, place - 1), (place + 2, place + 1)]
        trends = [
            settings.along(keys[a], keys[b], axis, value)
            for a, b in [*pairs, (0, len(keys) - 1)]
            if line.span and min(a, b) >= 0 and max(a, b) < len(keys) and a != b
        ]
        beside = [keys[i] for i in (place - 1, place + 1) if 0 <= i < len(keys)]
        sources = [max(keys[: max(place, line.in_range)], key=self._score), *beside]
        others = [key for source in sources for key in settings.moved(source, axis, value)]
        self._rng.shuffle(trends)
        self._rng.shuffle(others)
        yield from (next(settings.moved(top, axis, value)), *trends[:1], *others, *trends[1:])

    def _admitted(
        self, slot: Slot, settings: Settings, proposals: Iterable[Key], most: int, tries: int
    ) -> list[Key]:
        """Return the first that can be made allowed, and have had fewer than ``tries`` tries."""
        line, place = slot
        own, found = line.keys[place], []
        for proposal in proposals:
            key = settings.repaired(proposal, line.axis, own)
            is_new = key and key != own and key not in found
            if key and is_new and self._times_tried[line.axis, key] < tries:
                if self._runs.costs.of(key) <= TUNING.reach:
                    found.append(key)
                if len(found) == most:
                    break
        self._times_tried.update((line.axis, key) for key in found)
        return found
