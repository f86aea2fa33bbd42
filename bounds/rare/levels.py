"""Subset simulation (Au and Beck, 2001): a rare event as a chain of common ones.

Of a sample of runs, the worst quarter reach the next *level*. Markov chains that start from those,
and never leave the level, give the next sample. A pilot chooses the levels as it goes. With levels
that were fixed beforehand, the product of the shares that reach them is an unbiased estimate,
however slowly the chains mix (Dau and Chopin, 2022). So a pilot proposes, and a fresh descent
through its levels decides.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, compress, cycle, islice
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from greedybounds.bounds.rare.tape import Move, Tape

KEPT = 0.25  # of a sample, at each level
STEPS = 12  # a chain has so many states
_ACCEPTED = 0.45  # the share of moves that their size is tuned to
_GAIN = 1.5  # of that tuning
_USEFUL = 1 / 3  # a kind of move is kept if it changes the score so often, beside the best kind
_MOST_STRETCH = 16
_BISECTIONS = 4  # to choose a stretch
_PATIENCE = 3  # further samples on a plateau, before it is taken for the highest score


class Particle(NamedTuple):
    """One run."""

    tape: Tape
    score: float  # larger is rarer
    outcome: Any


# It runs the measure on each tape, stretched by a factor.
Evaluate = Callable[[Sequence[Tape], float], list[Particle]]


class Level(NamedTuple):
    """The runs whose score is above ``floor``.

    On a plateau, such as that of an event which has not come, scores lead nowhere. Then a level
    also holds the runs on the floor that rise above it if all their draws are stretched.
    """

    floor: float
    stretch: float = 1.0
    moves: tuple[Move, ...] = ()  # which its chains take in turn


class Stage(NamedTuple):
    """A sample from one level, with the estimated chance of that level."""

    level: Level
    chance: float
    sample: list[Particle]
    survivors: list[bool]  # whether each of them reaches the next level
    is_the_top: bool = False  # a pilot found no higher score


EVERYTHING = Level(-math.inf)


class Chains:
    def __init__(self, evaluate: Evaluate, rng: np.random.Generator, count: int) -> None:
        self._evaluate, self._rng, self._count = evaluate, rng, count
        # Nudges suit a score that is smooth in the draws, and redraws suit coins.
        self._tuned = [Move(0.8, redraws=False), Move(0.5, redraws=True)]
        self._useful = [0, 1]  # the places of those that changed scores at the last level

    def _first_sample(self) -> list[Particle]:
        return self._evaluate([Tape(self._rng) for _ in range(self._count * STEPS)], 1.0)

    def pilot(self) -> Iterator[Stage]:
        """Yield ever rarer stages. They end only where no higher score is found."""
        level, chance, sample, waited = EVERYTHING, 1.0, self._first_sample(), 0
        while True:
            following, survivors = self._next_level(sample, level)
            waited = 0 if any(survivors) else waited + 1
            if waited > _PATIENCE:
                yield Stage(level, chance, sample, survivors, is_the_top=True)
                return
            if waited:
                level, sample = self._tuned_sample(level, sample)
                continue
            yield Stage(level, chance, sample, survivors)
            # The half allows for a floor that was chosen from the same sample.
            chance *= (sum(survivors) + 0.5) / (len(sample) + 0.5)
            level, sample = self._tuned_sample(following, [*compress(sample, survivors)])

    def descent(self, levels: Sequence[Level]) -> Iterator[Stage]:
        """Yield a stage for all runs and one for each level, unless no run reaches it."""
        level, chance, sample = EVERYTHING, 1.0, self._first_sample()
        for following in levels:
            survivors = self._reach(sample, following)
            yield Stage(level, chance, sample, survivors)
            if not any(survivors):
                return
            chance *= sum(survivors) / len(sample)
            level, sample = following, self._sample(following, [*compress(sample, survivors)])
        yield Stage(level, chance, sample, [False] * len(sample))

    def _reach(self, sample: Sequence[Particle], level: Level) -> list[bool]:
        risen = set()
        if level.stretch > 1:
            tied = list(dict.fromkeys(each.tape for each in sample if each.score == level.floor))
            stretched = self._evaluate(tied, level.stretch) if tied else []
            risen = {each.tape for each in stretched if each.score > level.floor}
        return [each.score > level.floor or each.tape in risen for each in sample]

    def _starts(self, seeds: Sequence[Particle]) -> list[Particle]:
        """Each seed starts as many chains as any other, on average."""
        places = (np.arange(self._count) + self._rng.random()) * len(seeds) / self._count
        return [seeds[int(place)] for place in places]

    def _step(self, states: Sequence[Particle], move: Move, level: Level) -> list[Particle]:
        proposed = self._evaluate([each.tape.moved(move) for each in states], 1.0)
        is_accepted = self._reach(proposed, level)
        for each in proposed:
            each.tape.forget_its_parent()
        return [
            new if ok else old for old, new, ok in zip(states, proposed, is_accepted, strict=True)
        ]

    def _sample(self, level: Level, seeds: Sequence[Particle]) -> list[Particle]:
        states, sample = self._starts(seeds), []
        for move in islice(cycle(level.moves), STEPS):
            states = self._step(states, move, level)
            sample += states
        return sample

    def _tuned_sample(
        self, level: Level, seeds: Sequence[Particle]
    ) -> tuple[Level, list[Particle]]:
        """Tune the moves while sampling, and give the level those that were of use."""
        kinds = range(len(self._tuned))
        states, sample, changes = self._starts(seeds), [], [list[int]() for _ in kinds]
        for kind in islice(chain(kinds, cycle(self._useful)), STEPS):
            move, before = self._tuned[kind], states
            states = self._step(before, move, level)
            pairs = list(zip(before, states, strict=True))
            accepted = sum(old is not new for old, new in pairs) / len(pairs)
            changes[kind].append(sum(old.score != new.score for old, new in pairs))
            size = move.size * math.exp(_GAIN * (accepted - _ACCEPTED))
            self._tuned[kind] = move._replace(size=min(size, 1.0))
            sample += states
        rates = list(map(fmean, changes))
        self._useful = [kind for kind in kinds if rates[kind] >= _USEFUL * max(rates)]
        return level._replace(moves=tuple(self._tuned[kind] for kind in self._useful)), sample

    def _next_level(self, sample: Sequence[Particle], last: Level) -> tuple[Level, list[bool]]:
        """Return the level that nearest to a quarter of the sample reach."""
        floors, counts = np.unique([each.score for each in sample], return_counts=True)
        shares = 1 - counts.cumsum() / len(sample)
        best = np.abs(np.log(shares.clip(1e-9) / KEPT)).argmin()
        level = Level(float(floors[best]))
        if best == 0 and shares[0] < KEPT / 2:
            return self._off_a_plateau(sample, level, last)
        return level, self._reach(sample, level)

    def _off_a_plateau(
        self, sample: Sequence[Particle], plain: Level, last: Level
    ) -> tuple[Level, list[bool]]:
        found = plain, self._reach(sample, plain)
        low = 1.0
        high = last.stretch if last.floor == plain.floor else _MOST_STRETCH
        for _ in range(_BISECTIONS + 1):
            level = plain._replace(stretch=math.sqrt(low * high))
            survivors = self._reach(sample, level)
            if _misfit(survivors) < _misfit(found[1]):
                found = level, survivors
            if _misfit(survivors) < math.log(1.5):
                break
            low, high = (low, level.stretch) if np.mean(survivors) > KEPT else (level.stretch, high)
        return found


def _misfit(survivors: Sequence[bool]) -> float:
    return abs(math.log(max(sum(survivors) / len(survivors), 1e-9) / KEPT))
