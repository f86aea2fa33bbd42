"""One climb: successive halving of hill climbers on many patterns, and a polish by CMA-ES."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

import numpy as np

from greedybounds.core.arrays import Array
from greedybounds.engine.instances.landscape import Objective, Units
from greedybounds.engine.instances.moves import MOVES, Sampler, snap_one
from greedybounds.engine.instances.patterns import (
    Pattern,
    by_fit,
    expanded,
    genes_of,
    patterns,
    places,
    prior_weight,
    untied,
)

# Successive halving
_HALVING_BUDGET_SHARE = 0.6  # of a climb's evaluations
_FIRST_RUNG_FACTOR = 0.25  # steps of each climber in the first rung = this * sqrt(budget)
_REDUCTION_FACTOR = 3  # each rung divides the climbers by this, and multiplies their steps by it

# Starting points
_KNOWN_START_PROBABILITY = 0.3  # that an extra climber starts at a known instance
_CORNER_START_PROBABILITY = 0.5  # that a random start has every entry at an end or at 0
_SORTED_START_PROBABILITY = 0.3  # that an array of any other random start is sorted
_NO_PATTERN_PROBABILITY = 0.15  # that a long array has all of its entries free
_NO_PATTERN_PROBABILITY_IF_SHORT = 0.5  # the same for a short array
_SHORT_ARRAY_SIZE = 8  # the most entries of a short array
_INITIAL_MUTATIONS = 8  # a space with its own move starts this many moves away from 0

# Mutation
_EXTRA_MUTATION_PROBABILITY = 0.25  # that another move follows in the same step
_REPEAT_MOVE_PROBABILITY = 0.6  # that a move is drawn from the recent successes, not uniformly
_SUCCESS_HISTORY_FACTOR = 4  # successes remembered = this * the number of moves

# CMA-ES
_CMA_BUDGET_SHARE = 0.5  # of the evaluations that successive halving leaves
_CMA_MAX_DIMENSION = 128  # it is skipped with more free numbers than this
_CMA_MIN_EVALUATIONS_PER_DIMENSION = 10  # and with a smaller budget than this
_CMA_LOCAL_STEP_SIZE = 0.03  # its initial sigma, from the best instance
_CMA_RESTART_STEP_SIZE = 0.3  # its initial sigma, from a random instance
_COSINE_AMPLITUDE = 0.53  # a cosine maps its numbers just beyond [0, 1], so the ends are reached


@contextmanager
def _cma_strategy(start: Array, step: float, rng: np.random.Generator) -> Iterator[Any]:
    """Yield a silent CMA-ES that reads no file and draws only from ``rng``."""
    import cma  # slow to load
    from cma.utilities import utils

    options = {
        "verbose": -9,
        "signals_filename": "",  # or it takes options from cma_signals.in in the working folder
        "seed": math.nan,
        "randn": lambda *shape: rng.standard_normal(shape),
        "tolx": 1e-6,
        "tolfun": 1e-9,
    }
    verbosity = utils.global_verbosity  # making a strategy overwrites it
    try:
        yield cma.CMAEvolutionStrategy(start, step, options)
    finally:
        utils.global_verbosity = verbosity


class Climber:
    """Genes under one pattern for each array. A move is kept unless it lowers the score."""

    def __init__(self, climb: "Climb", ties: Sequence[Pattern], genes: list[Array]) -> None:
        self.climb, self.ties, self.genes = climb, ties, genes
        self.units = list(map(expanded, genes, ties, climb.shapes))
        self.score = climb.objective(self.units)
        self.on_corners = False  # whether it mostly moves an entry to an end, or to 0
        self.size = sum(part.size for part in genes)
        self._weights = list(accumulate(math.sqrt(part.size) for part in genes))

    def advance(self, steps: int) -> None:
        climb, sampler = self.climb, self.climb.sampler
        for _ in range(steps):
            genes, units, used = self.genes.copy(), self.units.copy(), list[int]()
            while not used or sampler.random() < _EXTRA_MUTATION_PROBABILITY:
                [part] = sampler.choices(range(len(genes)), cum_weights=self._weights)
                preferred = [MOVES.index(snap_one)] if self.on_corners else climb.successes
                repeats = sampler.random() < _REPEAT_MOVE_PROBABILITY
                used.append(sampler.choice(preferred if repeats else climb.moves))
                genes[part] = changed = genes[part].copy()
                if own_move := climb.own_moves[part]:
                    own_move(changed, sampler)
                else:
                    MOVES[used[-1]](changed, sampler, climb.zeros[part])
                np.minimum(np.maximum(changed, 0, out=changed), 1, out=changed)
                units[part] = expanded(changed, self.ties[part], climb.shapes[part])
            if (score := climb.objective(units)) >= self.score:
                if score > self.score:  # recent successes take the place of old ones
                    climb.successes[sampler.below(len(climb.successes))] = used[0]
                self.genes, self.units, self.score = genes, units, score

    def polish(self, budget: int, step: float) -> int:
        """Run CMA-ES from here until it settles, and return how much of the budget is left."""
        least_budget = _CMA_MIN_EVALUATIONS_PER_DIMENSION * self.size
        if not 1 < self.size <= _CMA_MAX_DIMENSION or budget < least_budget:
            return budget
        flat = np.concatenate([part.ravel() for part in self.genes])
        start = np.arccos((0.5 - flat) / _COSINE_AMPLITUDE) / np.pi
        with _cma_strategy(start, step, self.climb.sampler.rng) as strategy:
            while budget > 0 and not strategy.stop():
                asked = strategy.ask()
                rows = np.clip(0.5 - _COSINE_AMPLITUDE * np.cos(np.pi * np.array(asked)), 0, 1)
                strategy.tell(asked, [min(-self._try_genes(row), 1e300) for row in rows])
                budget -= len(asked)
        return max(budget, 0)

    def _try_genes(self, flat: Array) -> float:
        """Return the score of these genes, and move to them if it is higher."""
        ends = accumulate(part.size for part in self.genes)
        genes = [
            flat[end - old.size : end].reshape(old.shape)
            for old, end in zip(self.genes, ends, strict=True)
        ]
        units = list(map(expanded, genes, self.ties, self.climb.shapes))
        if (score := self.climb.objective(units)) > self.score:
            self.genes, self.units, self.score = genes, units, score
        return score


class Climb:
    """What a climb finds is kept by its objective."""

    def __init__(self, objective: Objective) -> None:
        self.objective, self.shapes = objective, objective.landscape.shapes
        self.sampler = Sampler(objective.rng)
        spaces = objective.landscape.spaces.values()
        self.zeros = [float(np.median(space.units(np.zeros(space.shape)))) for space in spaces]
        self.own_moves = [space.move for space in spaces]
        self.moves = range(len(MOVES))
        self.tied: Climber | None = None  # the best with a pattern, which carries to other sizes
        self.successes = _SUCCESS_HISTORY_FACTOR * list(self.moves)

    def climber(self, units: Units, ties: Sequence[Pattern] = ()) -> Climber:
        """Start at an instance, which may be of another size."""
        ties = [
            ties[part] if ties and not self.own_moves[part] else untied(shape)
            for part, shape in enumerate(self.shapes)
        ]
        return Climber(self, ties, list(map(genes_of, units, ties, self.shapes)))

    def explore(self, starts: Sequence[Units], budget: int) -> None:
        """Run successive halving from known and random starts, then free the best's entries."""
        sampler, steps = self.sampler, max(round(_FIRST_RUNG_FACTOR * math.sqrt(budget)), 2)
        halving_budget = _HALVING_BUDGET_SHARE * budget
        rungs = max(math.floor(math.log(halving_budget / steps + 1, _REDUCTION_FACTOR)), 1)
        fits = [list(map(by_fit, start)) for start in starts]
        climbers = []
        for number in range(max(round(halving_budget / steps / rungs), len(starts), 1)):
            if starts and (number < len(starts) or sampler.random() < _KNOWN_START_PROBABILITY):
                place = number % len(starts)
                ranks = [sampler.size(len(each)) - 1 for each in fits[place]]
                if number < len(starts):  # a start's first climber gets its best patterns
                    ranks = [0] * len(ranks)
                ties = [each[rank] for each, rank in zip(fits[place], ranks, strict=True)]
                climbers.append(self.climber(starts[place], ties))
            else:
                climbers.append(self.fresh())
        left, whole = budget, sum(map(math.prod, self.shapes))
        tied = [each for each in climbers if 2 * each.size <= whole]
        while len(climbers) > 1 and left > (1 - _HALVING_BUDGET_SHARE) * budget:
            for climber in climbers:
                climber.advance(steps)
            left -= (steps + 1) * len(climbers)
            climbers.sort(key=lambda each: (-each.score, each.size))
            climbers = climbers[: math.ceil(len(climbers) / _REDUCTION_FACTOR)]
            steps *= _REDUCTION_FACTOR
        share = round(_CMA_BUDGET_SHARE * left)
        left += climbers[0].polish(share, _CMA_LOCAL_STEP_SIZE) - share
        self.climber(self.objective.best_units).advance(left)
        self.tied = max(tied, key=lambda each: each.score, default=None)

    def deepen(self, budget: int) -> None:
        """Restart CMA-ES from the best instance or from random ones. Then climb from the best."""
        left = share = round(_CMA_BUDGET_SHARE * budget)
        while True:
            step = self.sampler.choice((_CMA_LOCAL_STEP_SIZE, _CMA_RESTART_STEP_SIZE))
            start = self.drawn() if step == _CMA_RESTART_STEP_SIZE else self.objective.best_units
            before, left = left, self.climber(start).polish(left, step)
            if left in (before, 0):
                break
        self.climber(self.objective.best_units).advance(budget - share + left)

    def drawn(self) -> Units:
        return [self.sampler.rng.random(shape) for shape in self.shapes]

    def fresh(self) -> Climber:
        """Start at random: anywhere, in sorted order, or on the ends and on 0."""
        sampler, ties, genes = self.sampler, [], []
        on_corners = sampler.random() < _CORNER_START_PROBABILITY
        for shape, zero, own_move in zip(self.shapes, self.zeros, self.own_moves, strict=True):
            kinds, pattern = [] if own_move else patterns(shape), untied(shape)
            is_short = math.prod(shape) <= _SHORT_ARRAY_SIZE
            no_pattern = _NO_PATTERN_PROBABILITY_IF_SHORT if is_short else _NO_PATTERN_PROBABILITY
            if kinds and sampler.random() > no_pattern:
                [sizes] = sampler.choices(kinds, [prior_weight(each[0]) for each in kinds])
                pattern = sizes[sampler.size(len(sizes)) - 1]
            drawn = sampler.rng.random(places(pattern, shape)[1])
            if own_move:
                genes.append(np.full(drawn.shape, zero))
                for _ in range(_INITIAL_MUTATIONS):
                    own_move(genes[-1], sampler)
                    genes[-1].clip(0, 1, out=genes[-1])
            elif on_corners:
                genes.append(np.array([0, zero, 1])[(3 * drawn).astype(int)])
            elif sampler.random() < _SORTED_START_PROBABILITY:
                genes.append(np.sort(drawn, 0))
            else:
                genes.append(drawn)
            ties.append(pattern)
        found = Climber(self, ties, genes)
        found.on_corners = on_corners
        return found
