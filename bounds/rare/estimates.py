"""What one repeat of subset simulation estimates: a quantile, a chance or a mean."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from greedybounds.bounds.rare.levels import EVERYTHING, Chains, Particle, Stage
from greedybounds.bounds.rare.standin import StandIn
from greedybounds.bounds.rare.tape import Tape
from greedybounds.core.arrays import Array

RAREST = 1e-40  # no level is rarer than this
PAST_THE_ALLOWED = 1.25  # a chance is followed down to the allowed one to this power
LEAST_ALLOWED = 1e-32  # so this is the least chance that is tested
_NEGLIGIBLE_REST = 0.04  # of a mean, at the last level
_PILOTS_REST = 0.002  # a pilot's chances come out too low, so it goes further
_MOST_DRAWS = 10**6  # in one run, as hundreds of tapes are kept


class CannotFollow(Exception):
    """The measure's draws are not all functions of a tape."""


class Experiment:
    """``call(rng)`` makes one run. ``judge(runs)`` gives their scores, and what to keep of each."""

    def __init__(
        self,
        call: Callable[[np.random.Generator], Any],
        judge: Callable[[list[Any]], tuple[Sequence[float], Sequence[Any]]],
        rng: np.random.Generator,
    ) -> None:
        self._call, self._judge, self.rng, self.calls = call, judge, rng, 0
        self.work = 0.0  # the calls, with each counted for more if it draws often or much
        self._bits = np.random.SFC64(0)
        self._standin, self._untouched = StandIn(self._bits), self._state()

    def _state(self) -> bytes:
        return bytes(self._bits.state["state"]["state"])

    def plain_stage(self, count: int) -> Stage:
        """Return independent runs on the real generator."""
        self.calls += count
        scores, outcomes = self._judge([self._call(self.rng) for _ in range(count)])
        sample = list(map(Particle, [Tape(self.rng)] * count, scores, outcomes))
        return Stage(EVERYTHING, 1.0, sample, [False] * count)

    def chains(self, count: int) -> Chains:
        """Raise CannotFollow unless a tape decides a run, so that it gives the same one twice."""
        tape = Tape(self.rng)
        try:
            first, second = self._evaluate([tape, tape], 1.0)
        except Exception as error:  # if the measure is at fault, plain runs will show that
            raise CannotFollow from error
        if first.score != second.score or not 0 < tape.size <= _MOST_DRAWS:
            raise CannotFollow
        return Chains(self._evaluate, self.rng, count)

    def _evaluate(self, tapes: Sequence[Tape], stretch: float) -> list[Particle]:
        found = self._stretched(tapes, stretch) if stretch > 1 else self._as_they_are(tapes)
        self.calls += len(tapes)
        self.work += len(tapes) * max(tapes[0].work, 1)
        return found

    def _as_they_are(self, tapes: Sequence[Tape]) -> list[Particle]:
        scores, outcomes = self._judge([self._call(self._standin.play(tape)) for tape in tapes])
        if self._state() != self._untouched:
            raise CannotFollow
        return list(map(Particle, tapes, scores, outcomes))

    def _stretched(self, tapes: Sequence[Tape], stretch: float) -> list[Particle]:
        """Such draws are far rarer than any that is claimed, so the measure may fail on them."""
        try:
            with np.errstate(all="ignore"):
                runs = [self._call(self._standin.play(tape, stretch)) for tape in tapes]
                return list(map(Particle, tapes, *self._judge(runs)))
        except Exception:
            if len(tapes) == 1:
                return [Particle(tapes[0], -math.inf, None)]
            return [each for tape in tapes for each in self._stretched([tape], stretch)]


def stages_to(
    experiment: Experiment, chains: int, is_enough: Callable[[Stage], bool]
) -> list[Stage]:
    """Run a pilot until a stage is enough, or there is no rarer one."""
    found = []
    for stage in experiment.chains(chains).pilot():
        found.append(stage)
        if is_enough(stage) or stage.chance < RAREST:
            break
    return found


def exceeded_with(chance: float, stages: Sequence[Stage], rng: np.random.Generator) -> Particle:
    """Return the run whose score is exceeded with about this chance.

    Its rank is the median-unbiased one (Hyndman and Fan, 1996), rounded at random.
    """
    stage = next((each for each in stages[::-1] if each.chance > chance), stages[0])
    ranked = sorted(stage.sample, key=lambda each: -each.score)
    rank = chance / stage.chance * (len(ranked) + 1 / 3) + 1 / 3
    return ranked[min(max(int(rank + rng.random()), 1), len(ranked)) - 1]


def descent(pilot: Sequence[Stage], experiment: Experiment, chains: int) -> list[Stage]:
    """Go through a pilot's levels on fresh runs, which makes each level's chance unbiased."""
    stages = list(experiment.chains(chains).descent([stage.level for stage in pilot[1:]]))
    if len(stages) == len(pilot):
        stages[-1] = stages[-1]._replace(is_the_top=pilot[-1].is_the_top)
    return stages


class Chance(NamedTuple):
    estimate: float  # its mean over repeats is never above the true chance
    # The most that this repeat could have found, if it found nothing: the chance of its last level.
    resolution: float


def chance_above(threshold: float, stages: Sequence[Stage]) -> Chance:
    last = [stage for stage in stages if stage.level.floor <= threshold][-1]
    share = sum(each.score > threshold for each in last.sample) / len(last.sample)
    return Chance(last.chance * share, 0.0 if last.is_the_top else last.chance)


class Mean(NamedTuple):
    outcome: Array
    is_settled: bool  # whether rarer runs add next to nothing
    rarity: float  # the chance of the level under which half of the mean lies


def mean_outcome(experiment: Experiment, pilot_chains: int, chains: int) -> Mean:
    """Estimate the mean of the outcomes. A score must be the size of its run's outcome.

    With no ``chains``, the pilot's own rough estimate is given.
    """
    passed = 0.0

    def is_enough(stage: Stage) -> bool:
        nonlocal passed
        scores = [each.score for each in stage.sample]
        passed += _share(stage, scores, is_last=False)
        return bool(_share(stage, scores, is_last=True) < _PILOTS_REST * passed)

    pilot = stages_to(experiment, pilot_chains, is_enough)
    stages = descent(pilot, experiment, chains) if chains else pilot
    outcomes, sizes = [], []
    for stage in stages:
        outcomes.append(_share(stage, [each.outcome for each in stage.sample], stage is stages[-1]))
        sizes.append(_share(stage, [each.score for each in stage.sample], stage is stages[-1]))
    has_ended = pilot[-1].is_the_top or sizes[-1] <= _NEGLIGIBLE_REST * sum(sizes)
    half = stages[np.searchsorted(np.cumsum(sizes), sum(sizes) / 2)]
    return Mean(np.sum(outcomes, axis=0), has_ended and pilot[-1].chance >= RAREST, half.chance)


def _share(stage: Stage, values: Sequence[Any], is_last: bool) -> Any:
    """Return a stage's part of a mean. Each run counts at the last level that it reaches."""
    weights = np.where(np.array(stage.survivors) & (not is_last), 0, stage.chance / len(values))
    return np.tensordot(weights, values, axes=1)
