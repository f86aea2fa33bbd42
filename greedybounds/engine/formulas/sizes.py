"""The choices of sizes to try: all the small ones, and then ever fewer, the smallest first."""

import math
from collections.abc import Sequence
from itertools import islice, product

import numpy as np

from greedybounds.bounds.exact.real import NotExact
from greedybounds.bounds.notation.evaluation import Frame, TooLarge
from greedybounds.bounds.notation.exactly import Exact
from greedybounds.bounds.notation.problem import Problem
from greedybounds.bounds.notation.scope import Variable

Sizes = dict[str, int]
_LADDER = (0, 1, 2, 3, 4, 5, 7, 9, 13, 19, 31, 63, 127, 255, 1023, 4095)  # above the least value
_MOST_CHOICES = 20
_MOST_COMBINATIONS = 1500


def ladder(variable: Variable) -> list[int]:
    if variable.choices:
        return [int(each) for each in variable.choices]
    most = math.inf if variable.greatest_whole is None else variable.greatest_whole
    least = min(-3, most) if variable.least_whole is None else variable.least_whole
    return sorted({int(min(least + step, most)) for step in _LADDER}) if least <= most else []


def are_allowed(problem: Problem, sizes: Sizes) -> bool:
    numbers = Exact()
    frame = Frame(numbers, {name: numbers.array(size) for name, size in sizes.items()})
    try:
        return all(
            each.holds_in(frame) for each in problem.conditions if each.names <= sizes.keys()
        )
    except (NotExact, TooLarge):
        return False


def choices_of(
    problem: Problem, names: Sequence[str], effort: float, rng: np.random.Generator
) -> list[Sizes]:
    ladders = [ladder(problem.scope.variables[name]) for name in names]
    if not all(ladders):
        return []
    count = len(names)
    diagonal = [(step,) * count for step in range(len(_LADDER))]
    # One size is large while the others are small.
    axes = [
        tuple(step if at == own else rest for at in range(count))
        for step, rest in ((5, 0), (7, 1), (10, 0), (11, 1), (13, 0))
        for own in range(count)
    ]
    small = list(islice(product(range(3), repeat=count), 9 if count > 2 else None))
    drawn = rng.integers(
        0, rng.integers(2, len(_LADDER), (_MOST_COMBINATIONS, 1)), (_MOST_COMBINATIONS, count)
    )
    wanted = [*small, *diagonal[:9], *axes, *diagonal[9:], *map(tuple, drawn.tolist())]
    rows = dict.fromkeys(
        tuple(own[min(step, len(own) - 1)] for own, step in zip(ladders, steps, strict=True))
        for steps in wanted
    )
    allowed = (
        sizes for row in rows if are_allowed(problem, sizes := dict(zip(names, row, strict=True)))
    )
    found = list(
        islice(allowed, round(_MOST_CHOICES * max(effort, 1) ** 0.5) + 4 * max(count - 1, 0))
    )
    return sorted(found, key=lambda sizes: math.prod(abs(size) + 1 for size in sizes.values()))
