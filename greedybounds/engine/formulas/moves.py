"""First points, on many scales and with plain patterns, and the steps that a climb takes."""

import math

import numpy as np

from greedybounds.core.arrays import Array
from greedybounds.engine.formulas.layout import Layout

_PLAIN = np.array([0.0, 1, -1, 2, 0.5, 1, 0, 3])


def first_points(layout: Layout, count: int, reach: float, rng: np.random.Generator) -> Array:
    points = _numbers(layout, count, reach, rng)
    for name, shape in layout.shapes.items():
        if math.prod(shape) > 1:
            own = points[:, layout.columns[name]].reshape(count, *shape)
            layout.put(points, name, _patterned(own, layout.home[layout.columns[name]][0], rng))
    # Bounds are often tight where variables are equal, or nearly so.
    for name, shape in layout.shapes.items():
        twins = [other for other, own in layout.shapes.items() if own == shape and other != name]
        if twins:
            rows = np.flatnonzero(rng.random(count) < 0.15)
            copied = points[rows, layout.columns[twins[rng.integers(len(twins))]]]
            noise = rng.standard_normal(copied.shape) * rng.choice([0, 0.01, 0.2], (len(rows), 1))
            points[rows, layout.columns[name]] = copied * (1 + noise)
    return points


def _numbers(layout: Layout, count: int, reach: float, rng: np.random.Generator) -> Array:
    """Each point has a spread of scales of its own, and each variable a scale within that."""
    shape, width = (count, layout.width), layout.high - layout.low
    spread = math.log(reach) * rng.random((count, 1)) ** 1.5
    shared = rng.uniform(-1, 1, (count, len(layout.columns) + 1))
    is_together = rng.random((count, 1)) < 0.3
    logs = spread * np.where(is_together, shared[:, -1:], shared[:, layout.owners])
    logs += spread * rng.uniform(-1, 1, shape) * (rng.random((count, 1)) < 0.3)
    sizes = np.exp(logs) * np.abs(rng.standard_normal(shape)) * np.where(layout.is_whole, 4, 1)
    is_up = rng.random(shape) < np.where(rng.random((count, 1)) < 0.2, 1, 0.5)
    is_up = (is_up | (layout.home == layout.low)) & (layout.home != layout.high)
    points = layout.home + np.where(is_up, sizes, -sizes)
    if (is_bounded := np.isfinite(width)).any():
        shares = np.where(rng.random(shape) < 0.6, rng.random(shape), np.minimum(sizes, 1 / sizes))
        inside = np.where(
            rng.random(shape) < 0.5, layout.low + width * shares, layout.high - width * shares
        )
        is_kept = (layout.low < points) & (points < layout.high) & (rng.random((count, 1)) < 0.4)
        points = np.where(is_bounded & ~is_kept, inside, points)
    is_plain = rng.random(shape) < rng.choice([0, 0, 0, 0.3, 1], (count, 1))
    ends = np.where(rng.random(shape) < 0.5, layout.low, layout.high)
    plain = np.where(np.isfinite(ends) & (rng.random(shape) < 0.5), ends, rng.choice(_PLAIN, shape))
    return np.where(is_plain, plain, points)


def _patterned(arrays: Array, home: float, rng: np.random.Generator) -> Array:
    """Give about half of the vectors or matrices a pattern."""
    count, length, *rest = arrays.shape
    column = (count, 1, *(1,) * len(rest))
    index = np.arange(length).reshape(1, length, *(1,) * len(rest))
    first, offsets = arrays[:, :1] - home, arrays - home
    patterns = [
        first + 0 * index,
        first * (index == 0),
        first * (index + 1.0) ** rng.choice([-2, -1, -0.5, 0.5, 1], column),
        first * rng.choice([-1, 0.5, 0.9, 1.1, 2], column) ** np.minimum(index, 40),
        offsets * np.where(index % 2, rng.choice([0, 0.1], column), 1),
        offsets * (rng.random(arrays.shape) < 0.4),
        np.sort(offsets, axis=1),
    ]
    if len(rest) == 1:
        is_diagonal = np.arange(length)[:, None] % rest[0] == np.arange(rest[0])
        outer = offsets[:, :, :1] * first / (np.abs(first[:, :, :1]) + 1e-300)
        patterns += [offsets * is_diagonal, first[:, :, :1] * is_diagonal, outer]
    chosen = rng.integers(2 * len(patterns), size=column)
    return np.asarray(
        home + np.select([chosen == at for at in range(len(patterns))], patterns, offsets)
    )


def moved(
    layout: Layout,
    points: Array,
    steps: Array,
    last: Array,
    leaders: Array,
    fresh: Array,
    rng: np.random.Generator,
) -> Array:
    """Return a neighbour of each point. ``last`` is its last move that was kept, and ``steps`` the
    relative size of its next. ``leaders`` are the best points, and ``fresh`` some new ones."""
    count, width = points.shape
    rows, kind = np.arange(count), rng.random((count, 1))
    is_moving = rng.random(points.shape) < rng.choice([1, 1, 0.5, 1 / width], (count, 1))
    is_moving[rows, rng.integers(width, size=count)] = True
    noise = steps[:, None] * rng.standard_normal(points.shape) * is_moving
    # A number moves in proportion to its distance from the nearest of its ends and 0.
    anchors = np.where(
        layout.high - points < np.abs(points - layout.home), layout.high, layout.home
    )
    anchors = np.where(points - layout.low < np.abs(points - anchors), layout.low, anchors)
    offsets = points - anchors
    typical = np.abs(offsets).mean(axis=1, keepdims=True) + 1e-3 * ~offsets.any(
        axis=1, keepdims=True
    )
    typical = np.minimum(typical, layout.high - layout.low) + layout.is_whole / steps[:, None]
    is_scaled = rng.random((count, len(layout.columns))) < rng.choice([0.5, 1], (count, 1))
    factors = np.exp(
        2 * steps[:, None] * rng.standard_normal((count, 1)) * is_scaled[:, layout.owners]
    )
    others = points[rng.permutation(count)]
    leader, second = (leaders[rng.integers(len(leaders), size=count)] for _ in range(2))
    is_one = np.arange(width) == rng.integers(width, size=(count, 1))
    copied = points[rows, rng.integers(width, size=count)][:, None]
    moves = {
        0.28: anchors + offsets * np.exp(noise),
        0.48: points + noise * typical,
        0.60: points + last * rng.uniform(0.5, 3, (count, 1)),
        0.70: layout.home + (points - layout.home) * factors,
        0.78: points + rng.random((count, 1)) * (leader - second),
        0.82: np.where(is_moving, others, points),
        0.88: np.where(is_one, fresh[rng.integers(len(fresh), size=count)], points),
        0.92: np.where(is_one, anchors, points),
        0.97: np.where(is_one, copied, points),
        1.00: np.where(is_one, -points, points),
    }
    return np.asarray(np.select([kind < limit for limit in moves], list(moves.values())))
