"""Making an instance plain while it stays bad enough: a short pattern, zeros and round numbers."""

import math
from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

from greedybounds.core.arrays import Arms, Array
from greedybounds.engine.instances.climb import Climb
from greedybounds.engine.instances.landscape import Units, unpacked
from greedybounds.engine.instances.patterns import patterns, places, untied

_MAX_RECOVERY_STEPS = 40  # of hill climbing, to regain the score that imposing a pattern lost
_WIDEST_SCALE = 10
_DECIMALS = range(5)  # the roundings that are tried, on the scale of an entry's range


def simplified(climb: Climb, units: Units, least: float, budget: int) -> Units:
    """Return a plainer instance whose score is at least ``least``."""
    objective, shapes = climb.objective, climb.shapes
    best, ties = climb.climber(units), list(map(untied, shapes))
    least, share = min(least, best.score), budget // (2 * len(shapes))
    objective.watched = least

    for part, shape in enumerate(shapes):
        options = sorted(
            (each for kind in patterns(shape) for each in kind),
            key=lambda pattern: math.prod(places(pattern, shape)[1]),
        )
        for pattern in options[:share]:
            trial = climb.climber(best.units, [*ties[:part], pattern, *ties[part + 1 :]])
            if trial.score < least:
                trial.advance(min(share // len(options), _MAX_RECOVERY_STEPS))
            if trial.score >= least:
                best, ties[part] = trial, pattern
                break

    landscape = objective.landscape
    members = landscape.enter(landscape.numbers(best.units))
    units = unpacked(landscape.instance_of(members))  # so that what is rounded is what is shown
    units = units if objective(units) >= least else best.units
    for part, space in enumerate(landscape.spaces.values()):
        shape, index = shapes[part], places(ties[part], shapes[part])[0]
        numbers = space.numbers(units[part])
        scale = 10.0 ** math.floor(math.log10(max(abs(space.low), abs(space.high)) or 1))
        rounded = [np.round(numbers / scale, decimals) * scale for decimals in _DECIMALS]
        plain = [np.zeros(shape), np.where(units[part] < 0.5, *space.ends), *rounded]
        if scale > _WIDEST_SCALE:  # the range's own scale would round small entries away
            plain += [np.sign(numbers) * size for size in (1, 0.5, 0.1)]

        def is_kept(array: Array, changed: Arms, is_strict: bool, part: int = part) -> bool:
            trial = [*units[:part], array, *units[part + 1 :]]
            numbers = landscape.numbers(trial)
            if is_strict:
                shown = np.ravel(list(landscape.enter(numbers).values())[part])
                if not np.array_equal(shown[changed], numbers[part].ravel()[changed]):
                    return False
            return objective(trial) >= least

        # First come the changes that the space's projection leaves as they are.
        is_open = np.ones(index.max() + 1, dtype=bool)
        for is_strict, target in product((True, False), map(space.units, plain)):
            test = partial(is_kept, is_strict=is_strict)
            units[part] = _replaced(units[part], is_open, index, target, test, share // len(plain))
    return units


def _replaced(
    array: Array,
    is_open: Array,
    index: Arms,
    target: Array,
    is_kept: Callable[[Array, Arms], bool],
    tries: int,
) -> Array:
    """Set open genes to a target, all at once and then by halves. Close those that are kept."""
    waiting = [np.flatnonzero(is_open)]
    for genes in waiting:
        if (tries := tries - 1) < 0 or not genes.size:
            break
        is_changed = np.isin(index, genes)
        if is_kept(trial := np.where(is_changed, target, array), np.flatnonzero(is_changed)):
            array, is_open[genes] = trial, False
        elif len(genes) > 1:
            waiting += np.array_split(genes, 2)
    return array
