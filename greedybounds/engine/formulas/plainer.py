"""Plainer points near a given one: with fewer digits, and with 0 or 1 where those will do."""

import numpy as np

from greedybounds.core.arrays import Array
from greedybounds.engine.formulas.batch import NO_VALUE, Batch
from greedybounds.engine.formulas.layout import Layout

_DIGITS = (1, 2, 3, 4, 6, 9, 12, 15)
_SCALES = np.array([[1], [2], [0.5], [10], [0.1]])
_MOST_COLUMNS = 40  # that are made plain one by one


def _to_digits(points: Array, digits: int) -> Array:
    return np.array([float(f"{each:.{digits}g}") for each in points.flat]).reshape(points.shape)


def _tidy(layout: Layout, points: Array) -> Array:
    """Let the largest probability make up the rest, so that the decimals add up to 1."""
    for name, value in layout.values(points).items():
        if layout.variables[name].is_simplex:
            is_largest = np.arange(value.shape[-1]) == value.argmax(axis=-1)[..., None]
            rest = 1 - (value * ~is_largest).sum(axis=-1, keepdims=True)
            layout.put(points, name, np.where(is_largest, rest.round(15), value))
    return points + 0.0  # no minus sign on 0


def roundings(layout: Layout, point: Array) -> Array:
    """Return it with ever more digits."""
    found = []
    for digits in _DIGITS:
        found += [point.round(digits - 1), _to_digits(point, digits)]
    distinct = dict.fromkeys(map(tuple, _tidy(layout, np.array([*found, point]))))
    points = np.array(list(distinct)).reshape(len(distinct), layout.width)
    return np.asarray(points[layout.is_inside(points)])


def simplified(batch: Batch, point: Array, least_score: float) -> Array:
    """Change each variable's scale, and then each number, to the plainest that keeps this score."""
    layout = batch.layout
    for columns in (slice(None), *layout.columns.values()):  # first, a scale near 1
        if size := np.abs(point[columns]).max(initial=0):
            points = np.tile(point, (len(_SCALES), 1))
            points[:, columns] = _SCALES * (point[columns] / size)
            point = _first_kept(batch, points, least_score, point)
    for at in range(layout.width if layout.width <= _MOST_COLUMNS else 0):
        here = point[at : at + 1]
        options = [
            0,
            1,
            -1,
            2,
            *here.round(),
            *here.round(1),
            *_to_digits(here, 1),
            *_to_digits(here, 2),
        ]
        points = np.tile(point, (len(options), 1))
        points[:, at] = options
        point = _first_kept(batch, points, least_score, point)
    return point


def _first_kept(batch: Batch, points: Array, least_score: float, otherwise: Array) -> Array:
    points = batch.layout.shaped(points)
    scores = batch.scores(points)
    kept = points[(scores >= least_score) & (scores > NO_VALUE)]
    return kept[0] if len(kept) else otherwise


def plainest_first(points: Array) -> Array:
    """Put those first whose numbers are nearest to 1 in size, or are 0."""
    logs = np.abs(np.log(np.where(points == 0, 1, np.abs(points))))
    ordered = points[np.argsort(logs.max(axis=1, initial=0), kind="stable")]
    distinct = list(dict.fromkeys(map(tuple, ordered[:50])))
    return np.array(distinct).reshape(len(distinct), points.shape[1])
