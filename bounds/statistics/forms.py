"""The free constants of a formula, by least squares on logs."""

from collections.abc import Callable

import numpy as np
import scipy  # which loads its optimisers only when they are used

from greedybounds.bounds.statistics.joint import Surface
from greedybounds.bounds.statistics.slopes import Estimate
from greedybounds.core.arrays import Array

Model = Callable[[Array], Array]  # from the constants to the value at each setting
_STARTS = 300
_REFINED = 12  # the best of those
_UNDEFINED = 1e3  # the residual where the model has no finite logarithm


def fit_constants(surface: Surface, model: Model, count: int) -> list[Estimate]:
    """A constant that the data do not determine gets an infinite standard error."""

    def residuals(constants: Array) -> Array:
        gaps = np.log(model(constants)) - surface.logs
        return np.where(np.isfinite(gaps), gaps, _UNDEFINED)

    with np.errstate(all="ignore"):
        starts = sorted(_starts(surface, model, count), key=lambda c: np.square(residuals(c)).sum())
        tight = {"ftol": 1e-13, "xtol": 1e-13, "gtol": 1e-13, "max_nfev": 500}
        fits = [
            scipy.optimize.least_squares(residuals, c, x_scale="jac", **tight)
            for c in starts[:_REFINED]
        ]
        best = min(fits, key=lambda fit: fit.cost)
        if np.abs(best.fun).max() >= _UNDEFINED:
            raise ValueError("no constants make the form finite and above 0 at every point")
    sizes = np.maximum(np.linalg.norm(best.jac, axis=0), 1e-300)
    _, values, directions = np.linalg.svd(best.jac / sizes, full_matrices=False)
    is_free = np.abs(directions[values < 1e-6]).sum(axis=0) > 1e-3
    return [
        Estimate(float(value), np.inf if free else each.stderr / size, each.dof)
        for value, each, size, free in zip(
            best.x, surface.estimates(best.jac / sizes, best.fun), sizes, is_free, strict=True
        )
    ]


def _starts(surface: Surface, model: Model, count: int) -> list[Array]:
    """Draw exponents and scales at random, and solve for the constants that enter linearly."""
    rng, level = np.random.default_rng(0), surface.curve.level
    linear = _linear(model, rng.uniform(0.3, 0.6, count))
    reach = np.abs(np.log(np.r_[surface.settings.ravel(), level])).max() + 7
    starts = []
    for _ in range(_STARTS):
        scales = np.exp(rng.uniform(-reach, reach, count))
        start = np.where(rng.random(count) < 0.6, rng.uniform(-1, 2, count), scales)
        start[linear] = 0
        base = model(start)
        terms = np.array([(model(start + np.eye(count)[i]) - base) / level for i in linear]).T
        if linear and np.isfinite(terms).all() and np.isfinite(base).all():
            sizes = np.maximum(np.abs(terms).max(axis=0), 1e-300)
            start[linear] = np.linalg.lstsq(terms / sizes, 1 - base / level)[0] / sizes
        starts.append(np.nan_to_num(start))
    return starts


def _linear(model: Model, point: Array) -> list[int]:
    """Return constants in which the model is jointly linear."""
    found: list[int] = []
    for index in range(point.size):
        step = np.isin(range(point.size), [*found, index]) * point
        together = [model(point + times * step) for times in range(3)]
        alone = [model(point + times * np.eye(point.size)[index]) for times in range(3)]
        rounding = 1e-14 * np.abs(together[0])
        if all(
            (np.abs(low + high - 2 * middle) <= 1e-6 * np.abs(high - low) + rounding).all()
            for low, middle, high in (together, alone)
        ):
            found.append(index)
    return found
