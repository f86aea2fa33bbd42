"""Trials in which one run is a whole repeat, of plain calls or of subset simulation."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from typing import Any, Self

import numpy as np

from greedybounds.bounds.language.domain import Domain, Values
from greedybounds.bounds.language.sides import AS_MEASURED, INFINITE, Sides, thinned
from greedybounds.bounds.language.trial import (
    CALLS,
    DREW_NOTHING,
    POSITIONS,
    Trial,
    state_of,
)
from greedybounds.bounds.rare.estimates import (
    LEAST_ALLOWED,
    PAST_THE_ALLOWED,
    RAREST,
    CannotFollow,
    Experiment,
    chance_above,
    descent,
    exceeded_with,
    mean_outcome,
    stages_to,
)
from greedybounds.bounds.rare.levels import KEPT, STEPS, Stage
from greedybounds.bounds.statistics.chances import Chances
from greedybounds.bounds.statistics.rounding import PRECISION
from greedybounds.core.arrays import Array

# Readings of a repeat.
CHANCE = "chance of failure"
RESOLUTION = "resolution of that chance"  # only subset simulation has it
NOT_FOLLOWED = "draws could not be followed"
WORK = "work of a repeat"
RARITY = "chance of the last level"
UNSETTLED = "mean did not settle"
TAIL = "ratios exceeded with each chance"
FAILING = "rows of a failing run"

PLAIN_FROM = 0.01  # so large a chance is estimated as well by plain runs
_HALF = math.log(2)  # of this many runs for each failure, the worst fails half the time
# The numbers of chains.
_TO_SEARCH = 2
_IN_A_PILOT = 6
_FOR_EACH_LEVEL = 2  # in a fresh descent, so that it is as precise at any depth
_MOST_CHAINS = 48
_FOR_A_MEAN = 24
_LEVELS_OF_A_MEAN = 15  # about so many, to estimate its cost


def levels_to(chance: float) -> float:
    return math.log(chance, KEPT)


def chances_to(allowed: float) -> Array:
    """Return the chances at which a tail is shown: from a half to a little past the allowed."""
    return np.geomspace(0.5, max(min(allowed**PAST_THE_ALLOWED, allowed / 4), RAREST), 16)


class _Repeated(Trial):
    """It serves one side of one statement. A search's repeats are smaller than deciding ones."""

    def __init__(self, domain: Domain, compares_means: bool, sign: int) -> None:
        super().__init__(domain, compares_means)
        self.sign, self.decides = sign, False

    def deciding(self) -> Self:
        found = copy(self)
        found.decides = True
        return found

    def _tables(self, values: Values, calls: Sequence[Mapping[str, Any]]) -> list[Array]:
        """Return each call's rows. Formulas are worked out for all the calls at once."""
        sides = self.domain.sides
        if any(np.ndim(calls[0][name]) for name in sides.measured) or sides.has_position:
            return [self.rows(sides, values, each) for each in calls]
        stacked = {name: [each[name] for each in calls] for name in sides.measured}
        if self.domain.has_plain_bound and sides.is_one_name:
            rows = np.zeros((len(calls), 3))
            rows[:, 1], rows[:, 2] = stacked[sides.statement.quantity], values.bound
            rows = rows.clip(-INFINITE, INFINITE)
        else:
            rows = sides.rows(values, stacked) * [0, 1, 1]
        return list(sides.defined(rows)[:, None])


class TailTrial(_Repeated):
    """Under a probability, a repeat gives the run that is exceeded with the allowed chance.

    With stated constants, a deciding repeat also estimates the chance of failure.
    """

    def __init__(self, domain: Domain, sign: int) -> None:
        super().__init__(domain, False, sign)
        assert domain.probability is not None
        self._probability, self._threshold = domain.probability, sign + PRECISION

    @property
    def _wants_the_chance(self) -> bool:
        return self.decides and not self.domain.statement.has_constant

    def _allowed(self, values: Values) -> float:
        return max(self._probability.failure(values), LEAST_ALLOWED)

    def calls_to_search(self, values: Values) -> float:
        allowed = self._allowed(values)
        if allowed >= PLAIN_FROM:
            return self._plain_runs(allowed)
        return levels_to(allowed) * _TO_SEARCH * STEPS

    @property
    def reach_of_plain_runs(self) -> float:
        return min(_HALF / self._probability.most_plain_runs, PLAIN_FROM)

    def _plain_runs(self, allowed: float) -> int:
        wanted = math.ceil(_HALF / min(allowed, 1 - allowed)) * (2 if self._wants_the_chance else 1)
        return wanted if allowed >= PLAIN_FROM else min(wanted, self._probability.most_plain_runs)

    def _experiment(self, values: Values, rng: np.random.Generator) -> Experiment:
        return Experiment(partial(self.domain.measure, values), partial(self._judge, values), rng)

    def _judge(self, values: Values, calls: list[Any]) -> tuple[list[float], list[Any]]:
        tables = self._tables(values, calls)
        rows = np.concatenate(tables)
        scores = self.sign * self.domain.sides.ratios(rows[:, 1], rows[:, 2], self.sign)
        if len(rows) > len(tables):
            scores = np.maximum.reduceat(scores, np.cumsum([0, *map(len, tables[:-1])]))
        return scores.tolist(), list(zip(tables, calls, strict=True))

    def at(
        self, values: Values, rng: np.random.Generator, only: Sides | None = None
    ) -> dict[str, Any]:
        allowed, experiment = self._allowed(values), self._experiment(values, rng)
        stages, kept = list[Stage](), dict[str, Any]()
        if allowed < PLAIN_FROM:
            try:
                stages, kept = self._followed(experiment, allowed)
            except CannotFollow:
                kept[NOT_FOLLOWED] = True
        if not stages:
            before = state_of(rng)
            stages = [experiment.plain_stage(self._plain_runs(allowed))]
            scores = np.array([each.score for each in stages[0].sample])
            kept |= {CHANCE: np.mean(scores > self._threshold), CALLS: len(scores)}
            if state_of(rng) == before:
                kept[DREW_NOTHING] = True
        rows, _ = exceeded_with(allowed, stages, rng).outcome
        _, ordinary = stages[0].sample[0].outcome
        sides = self.domain.sides
        kept |= {sides.name: sides.worst(rows, self.sign).tolist(), POSITIONS: rows[-1, 0]}
        return (
            self.other_readings(ordinary) | {CALLS: experiment.calls, WORK: experiment.work} | kept
        )

    def _followed(
        self, experiment: Experiment, allowed: float
    ) -> tuple[list[Stage], dict[str, Any]]:
        def is_enough(stage: Stage) -> bool:
            has_the_quantile = stage.chance * KEPT <= allowed
            if not self._wants_the_chance or stage.level.floor > self._threshold:
                return has_the_quantile
            return bool(stage.chance <= allowed**PAST_THE_ALLOWED)

        pilot = stages_to(experiment, _IN_A_PILOT if self.decides else _TO_SEARCH, is_enough)
        if not self._wants_the_chance:
            return pilot, {}
        stages = descent(pilot, experiment, _chains_to(allowed))
        found = chance_above(self._threshold, stages)
        return stages, {CHANCE: found.estimate, RESOLUTION: found.resolution}


def _chains_to(chance: float) -> int:
    return int(np.clip(_FOR_EACH_LEVEL * levels_to(chance), _IN_A_PILOT, _MOST_CHAINS))


def trial_of(domain: Domain, shared: Trial, sign: int) -> Trial:
    """Return the trial for one side. Without a probability, a proof's statements share theirs."""
    if domain.probability and not domain.statement.is_always:
        return TailTrial(domain, sign)
    return shared


class Portrait(TailTrial):
    """A repeat gives the whole tail at a setting, and a run that fails if it meets one."""

    def at(
        self, values: Values, rng: np.random.Generator, only: Sides | None = None
    ) -> dict[str, Any]:
        experiment, chances = self._experiment(values, rng), chances_to(self._allowed(values))
        stages = list[Stage]()
        if chances[-1] < PLAIN_FROM:
            with suppress(CannotFollow):
                stages = self._stages_to(chances[-1], experiment, values)
        if not stages:
            count = min(math.ceil(2 / chances[-1]), self._probability.most_plain_runs)
            stages, chances = [experiment.plain_stage(count)], chances[chances * count > _HALF]
        # Ranks are rounded at random, which may put two neighbours out of order.
        scores = sorted(exceeded_with(each, stages, rng).score for each in chances)
        ratios = [self.sign * score for score in scores]
        kept = {TAIL: ratios, CALLS: experiment.calls}
        for particle in (each for stage in stages for each in stage.sample):
            if particle.score > self._threshold:
                rows, sides = particle.outcome[0], self.domain.sides
                shown = np.unique([*thinned(rows), sides.worst(rows, self.sign)], axis=0)
                return kept | {FAILING: shown.tolist()}
        return kept

    def _stages_to(self, chance: float, experiment: Experiment, values: Values) -> list[Stage]:
        """A slow measure is shown from a small pilot alone."""
        is_slow = self.domain.measure.work(values) is not None
        chains = _TO_SEARCH if is_slow else _IN_A_PILOT
        pilot = stages_to(experiment, chains, lambda stage: stage.chance < chance)
        return pilot if is_slow else descent(pilot, experiment, _chains_to(chance))


def chances_in(repeats: Sequence[Mapping[str, Any]], allowed: float) -> Chances:
    estimates = np.array([each[CHANCE] for each in repeats])
    if not any(RESOLUTION in each for each in repeats):
        return Chances(allowed, estimates, 0.0, int(sum(each[CALLS] for each in repeats)))
    resolutions = [each.get(RESOLUTION, 1 / each[CALLS]) for each in repeats]
    return Chances(allowed, estimates, float(np.median(resolutions)))


class MeanTrial(_Repeated):
    """A repeat estimates the means of both sides, where rare runs dominate them."""

    def __init__(self, domain: Domain, sign: int) -> None:
        super().__init__(domain, True, sign)

    def calls_to_search(self, values: Values) -> float:
        return _LEVELS_OF_A_MEAN * _TO_SEARCH * STEPS

    def _judge(self, values: Values, calls: list[Any]) -> tuple[list[float], list[Any]]:
        sides = self.domain.sides
        if sides.statement.takes_means_first:
            table = np.array([[each[name] for name in sides.in_order] for each in calls], float)
            table = table.clip(-INFINITE, INFINITE)
            return np.abs(table).max(axis=1).tolist(), list(table)
        tables = np.array(list(map(thinned, self._tables(values, calls))))
        left, right = np.abs(tables[..., 1]), np.abs(tables[..., 2])
        sizes = left + right if sides.on_the_right else left / np.where(right, right, 1)
        return sizes.max(axis=1).clip(max=INFINITE).tolist(), list(tables)

    def at(
        self, values: Values, rng: np.random.Generator, only: Sides | None = None
    ) -> dict[str, Any]:
        sides, call = self.domain.sides, partial(self.domain.measure, values)
        kept = super().at(values, rng, only=sides)
        with suppress(CannotFollow):
            experiment = Experiment(call, partial(self._judge, values), rng)
            return kept | self._estimate(experiment, kept)
        return kept | {NOT_FOLLOWED: True, UNSETTLED: True}

    def _estimate(self, experiment: Experiment, plain: Mapping[str, Any]) -> dict[str, Any]:
        sides = self.domain.sides
        mean, kept = followed_mean(experiment, self.decides)
        if sides.statement.takes_means_first:
            return kept | {AS_MEASURED + n: x for n, x in zip(sides.in_order, mean, strict=True)}
        if sides.name not in plain:
            return kept | {sides.statement.quantity: mean[0, 1]}
        rows = np.reshape(plain[sides.name], (-1, 3)).copy()
        random = slice(1, 3 if sides.on_the_right else 2)  # the other columns are known
        rows[:, random] = mean[:, random]
        return kept | {sides.name: rows.ravel().tolist()}


def followed_mean(experiment: Experiment, decides: bool) -> tuple[Array, dict[str, Any]]:
    """Return one repeat's estimate of the mean outcome, and its other readings."""
    chains = (_IN_A_PILOT, _FOR_A_MEAN) if decides else (_TO_SEARCH, 0)
    found = mean_outcome(experiment, *chains)
    return found.outcome, {
        RARITY: found.rarity,
        UNSETTLED: not found.is_settled,
        CALLS: experiment.calls,
        WORK: experiment.work,
    }


def following_fields(repeats: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Return what a point must say of itself, if its values are repeats that estimate a mean."""
    return {
        "rarity": float(np.median([each.get(RARITY, 1.0) for each in repeats]).clip(max=0.5)),
        "is_unsettled": bool(np.mean([each[UNSETTLED] for each in repeats]) > 1 / 2),
    }
