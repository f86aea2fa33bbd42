"""Gradient ascent from many starts at once, for counterexamples that balance many entries."""

import numpy as np

from greedybounds.core.arrays import Array
from greedybounds.engine.formulas import moves
from greedybounds.engine.formulas.batch import NO_VALUE, Batch

WIDTHS = range(10, 41)  # fewer numbers need no gradients, and more make them costly
REACH = 1e4
_STARTS = 32
_NUDGE = 1e-6  # of a finite difference, relative to the point
_SLACK = 0.02  # a step may lose this share of the last gains, as spectral steps need room
_MOST_STEPS = 250


def ascended(batch: Batch, work: float, rng: np.random.Generator) -> Array:
    """Return the best point of each ascent. Steps have Barzilai and Borwein's (1988) length."""
    layout, before = batch.layout, batch.work
    drawn = moves.first_points(layout, 4 * _STARTS, 2.0, rng)
    drawn = layout.within(drawn * rng.lognormal(0, 0.3, drawn.shape), REACH)
    # The best first points are mostly ties, which no gradient leads away from.
    points = drawn[batch.scores(drawn) > NO_VALUE][:_STARTS]
    if not len(points):
        return points
    scores, slopes = _scores_and_slopes(batch, points)
    best, highest, lengths = points.copy(), scores.copy(), _lengths_at_first(points, slopes)
    for _ in range(_MOST_STEPS):
        if batch.work - before > work or highest.max() > 0:
            break
        tried = layout.within(points + lengths[:, None] * slopes, REACH)
        found, new_slopes = _scores_and_slopes(batch, tried)
        is_kept = found >= highest - _SLACK * np.abs(highest)
        step, change = tried - points, slopes - new_slopes
        curvature = (step * change).sum(axis=1)
        spectral = np.where(curvature > 0, (step**2).sum(axis=1) / curvature, 4 * lengths)
        lengths = np.where(is_kept, spectral, lengths / 4)
        points[is_kept], slopes[is_kept] = tried[is_kept], new_slopes[is_kept]
        is_better = found > highest
        best[is_better], highest[is_better] = tried[is_better], found[is_better]
    return np.asarray(best[np.argsort(-highest)])


def _lengths_at_first(points: Array, slopes: Array) -> Array:
    sizes = np.linalg.norm(points, axis=1), np.linalg.norm(slopes, axis=1)
    return np.asarray(0.1 * sizes[0] / (sizes[1] + 1e-300))


def _scores_and_slopes(batch: Batch, points: Array) -> tuple[Array, Array]:
    count, width = points.shape
    nudges = _NUDGE * np.abs(points).max(axis=1, keepdims=True) + 1e-300
    nudges = np.where(points + nudges < batch.layout.high, nudges, -nudges)
    beside = points[:, None] + nudges[:, None] * np.eye(width + 1, width, -1)
    scores = batch.scores(batch.layout.shaped(beside.reshape(-1, width))).reshape(count, -1)
    slopes = np.where(scores[:, 1:] > NO_VALUE, (scores[:, 1:] - scores[:, :1]) / nudges, 0)
    return scores[:, 0], slopes
