"""A local solver with gradients, from many starts, for measures that are smooth."""

import math
from contextlib import suppress
from itertools import accumulate

import numpy as np
import scipy  # which loads its optimisers only when they are used

from greedybounds.core.arrays import Array
from greedybounds.engine.instances.climb import Climb
from greedybounds.engine.instances.landscape import Units

MOST_NUMBERS = 128  # as a gradient takes a run for each
_MOST_GRADIENTS = 60  # from one start
_STEP = 1e-7  # of a finite difference
_FAILED = 1e10  # the loss where there is no value
_NOISE = 0.5  # of the log of the factors that free a start from its pattern


def descend(climb: Climb, budget: int) -> None:
    """Run L-BFGS-B from the best instance, and then from random ones, until the budget is spent."""
    objective, shapes = climb.objective, climb.shapes
    ends = list(accumulate(map(math.prod, shapes)))

    def units_of(flat: Array) -> Units:
        return list(map(np.reshape, np.split(flat, ends[:-1]), shapes))

    def loss(flat: Array) -> float:
        return min(max(-objective.off_the_grid(units_of(flat)), -_FAILED), _FAILED)

    def loss_and_gradient(flat: Array) -> tuple[float, Array]:
        steps = np.where(flat < 0.5, _STEP, -_STEP)
        here, beside = loss(flat), np.array([loss(each) for each in flat + np.diag(steps)])
        return here, np.where(beside < _FAILED, (beside - here) / steps, 0)

    start, end = objective.best_units, objective.made + budget
    while objective.made < end:
        flat = np.concatenate([part.ravel() for part in start])
        options = {"maxfun": _MOST_GRADIENTS, "ftol": 1e-7}
        with suppress(ValueError):
            found = scipy.optimize.minimize(
                loss_and_gradient, flat, method="L-BFGS-B", jac=True, bounds=[(0, 1)] * ends[-1],
                options=options,
            )  # fmt: skip
            objective(units_of(found.x))
        start = _start(climb)


def _start(climb: Climb) -> Units:
    """A pattern's entries are scaled at random, as a symmetric start never leaves its symmetry."""
    rng, found = climb.sampler.rng, []
    for part, zero in zip(climb.fresh().units, climb.zeros, strict=True):
        scaled = zero + (part - zero) * rng.lognormal(-_NOISE, _NOISE, part.shape)
        found.append((scaled + rng.normal(0, 0.01, part.shape)).clip(0, 1))
    return found
