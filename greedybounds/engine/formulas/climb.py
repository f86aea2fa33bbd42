"""Many hill climbs at once, each with its own size of step."""

from typing import Any, NamedTuple

import numpy as np

from greedybounds.core.arrays import Array
from greedybounds.engine.formulas import moves
from greedybounds.engine.formulas.batch import NO_VALUE, Batch
from greedybounds.engine.formulas.hypotheses import settled
from greedybounds.engine.formulas.layout import Layout

CLEARLY_BROKEN = 1e-3  # a score at which the climbs need not go on
_CLIMBERS = {True: 192, False: 640}  # with sizes, and with none
_FEWEST_CLIMBERS = 24
_NUMBERS = 6000  # in a batch, if the fewest climbers allow
_FIRST_DRAWS = 3  # for each climber
_WORK_OF_A_STEP = 3e5
_WORK_OF_A_NUMBER = 120


class Climbed(NamedTuple):
    points: Array  # the best first
    scores: Array
    valueless: Array  # points that meet the hypotheses, where floats gave no value
    inside: int  # how many of the first points met the hypotheses


def climb(
    batch: Batch, reach: float, work: float, rng: np.random.Generator, starts: Array | None = None
) -> Climbed:
    """Climb until this much work is done. The later steps go to the leaders."""
    layout, before = batch.layout, batch.work
    count = int(
        np.clip(_NUMBERS // max(layout.width, 1), _FEWEST_CLIMBERS, _CLIMBERS[bool(layout.sizes)])
    )
    if not layout.width:
        scores = batch.scores(np.zeros((1, 0)))
        return Climbed(
            np.zeros((1, 0)),
            scores,
            np.zeros((1, 0))[scores == NO_VALUE],
            int(scores[0] >= NO_VALUE),
        )
    drawn, marks = [], []
    for _ in range(_FIRST_DRAWS):
        drawn.append(settled(batch, moves.first_points(layout, count, reach, rng), reach, rng))
        if starts is not None:
            drawn[-1][: len(starts)], starts = starts[:count], None
        marks.append(batch.scores(drawn[-1]))
        if batch.work - before > work / 2:
            break
    fresh, first = np.vstack(drawn), np.concatenate(marks)
    # Half are the best, and half are any, as the best are often ties that lead nowhere.
    order = np.argsort(-first, kind="stable")
    rest = rng.permutation(order[count // 2 :])
    rest = rest[np.argsort(first[rest] <= NO_VALUE, kind="stable")]
    chosen = np.concatenate([order[: count // 2], rest[: count - count // 2]])
    points, scores = fresh[chosen], first[chosen]
    steps, last = np.full(count, 0.5), np.zeros_like(points)
    is_held = _held(layout, count, rng)
    is_free = ~is_held.any(axis=1)
    while (done := (batch.work - before) / work) < 1:
        if scores.max() > CLEARLY_BROKEN and not batch.link.has_constant:
            break
        order = np.argsort(-scores, kind="stable")
        if done > 0.5:
            worst = order[is_free[order]][-count // 12 :]
            best = rng.choice(order[: count // 6], len(worst))
            points[worst], scores[worst], steps[worst] = points[best], scores[best], steps[best]
        tried = moves.moved(layout, points, steps, last, points[order[: count // 4]], fresh, rng)
        tried = settled(batch, np.where(is_held, points, tried), reach, rng)
        found = batch.scores(tried)
        is_better = found > scores
        last[is_better] = last[is_better] / 2 + (tried - points)[is_better]
        points[is_better], scores[is_better] = tried[is_better], found[is_better]
        steps = np.clip(steps * np.where(is_better, 1.4, 0.87), 1e-6, 2)
        batch.charge(_WORK_OF_A_STEP + _WORK_OF_A_NUMBER * points.size)
    order = np.argsort(-scores, kind="stable")
    return Climbed(
        points[order], scores[order], fresh[first == NO_VALUE], int((first >= NO_VALUE).sum())
    )


def _held(layout: Layout, count: int, rng: np.random.Generator) -> Any:
    """A free climb often ends at a trivial tie, such as t = 0. So some hold a few variables."""
    is_a_number = np.array([not shape for shape in layout.shapes.values()])
    chances = rng.choice([0, 0, 0, 0.5, 1], (count, 1)) * np.where(is_a_number, 1, 0.3)
    is_held = rng.random(chances.shape) < chances
    is_held[np.arange(count), rng.integers(len(is_a_number), size=count)] &= ~is_held.all(axis=1)
    return is_held[:, layout.owners]
