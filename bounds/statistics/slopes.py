"""Log-log slopes, with intervals that take the run as the unit of chance."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import betainc, stdtrit

from greedybounds.core.arrays import Array

Interval = tuple[float, float]
_ROUNDING = 1e-10
_LARGEST = 1e280


class Estimate(NamedTuple):
    value: float
    stderr: float
    dof: float

    def interval(self, confidence: float = 0.95) -> Interval:
        half = max(self.stderr, _ROUNDING) * float(stdtrit(self.dof, (1 + confidence) / 2))
        return self.value - half, self.value + half


@dataclass(frozen=True)
class Curve:
    """A statistic at each x, ascending, and the joint uncertainty of its logarithms."""

    x: Array
    level: Array
    runs: NDArray[np.intp]
    effects: Any  # sparse; effects' effects is the covariance of log(level). None without repeats
    independent: bool  # no run serves two points
    left_out: Array  # each x whose statistic, 0 or less, has no logarithm

    def combine(self, weights: Array, logs: Array) -> Estimate:
        """Estimate ``weights @ logs``, where logs is log(level) less any known numbers."""
        if self.effects is None:
            stderr = _roughness(np.log(self.x), logs) * float(np.linalg.norm(weights))
            return Estimate(float(weights @ logs), stderr, np.inf)
        variance = float(np.square(self.effects @ weights).sum())
        if not variance:
            return Estimate(float(weights @ logs), 0.0, np.inf)
        shares = weights**2 * self.variances
        shares /= shares.sum()
        spare = np.maximum(self.runs - 1, 1)
        dof = 1 / (shares**2 / spare).sum() if self.independent else spare[weights != 0].min()
        # The degrees of freedom are Welch's. Skewed noise still costs coverage, of order 1 / runs.
        for_skew = 1 + float(shares @ (1 / self.runs))
        return Estimate(float(weights @ logs), variance**0.5 * for_skew, float(dof))

    def only(self, kept: NDArray[np.bool_]) -> "Curve":
        effects = None if self.effects is None else self.effects[:, np.flatnonzero(kept)]
        return replace(
            self, x=self.x[kept], level=self.level[kept], runs=self.runs[kept], effects=effects
        )

    def divided_by(self, divisors: Array) -> "Curve":
        return replace(self, level=self.level / divisors)

    @cached_property
    def variances(self) -> Array:
        return np.asarray(self.effects.power(2).sum(axis=0))

    def intervals(self) -> Array | None:
        """Return each point's 95% interval, as (points, 2)."""
        if self.effects is None:
            return None
        half = np.sqrt(self.variances) * stdtrit(np.maximum(self.runs - 1, 1), 0.975)
        return np.asarray(self.level[:, None] * np.exp(np.minimum(half, 50)[:, None] * [-1, 1]))


def summarise(
    x: ArrayLike, y: ArrayLike, *, run: ArrayLike | None = None, quantile: float | None = None
) -> Curve:
    """Take the mean of y at each x, or a quantile of independent runs.

    Values with the same ``run`` label may depend on each other; by default none do.
    """
    xs, ys = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    labels = np.arange(xs.size) if run is None else np.asarray(run)
    if xs.ndim != 1 or not xs.size or not xs.shape == ys.shape == labels.shape:
        raise ValueError("x, y and run must be flat, of one length, and not empty")
    for name, wrong, need, values in (
        ("x", ~(np.isfinite(xs) & (xs > 0)), "above 0, for a log scale", xs),
        ("y", ~np.isfinite(ys), "a finite number", ys),
        ("y", np.abs(ys) > _LARGEST, f"under {_LARGEST:g} in size, so that sums fit", ys),
    ):
        if wrong.any():
            first = int(wrong.argmax())
            where = f"measurement {first + 1}" if run is None else f"run {labels[first]}"
            raise ValueError(f"{name} must be {need}, but is {values[first]} in {where}")

    grid, point = np.unique(xs, return_inverse=True)
    cells = (np.unique(labels, return_inverse=True)[1], point)
    sums, counts = sparse.coo_array((ys, cells)), sparse.coo_array((np.ones(ys.size), cells))
    sums.sum_duplicates()
    counts.sum_duplicates()
    runs = np.bincount(counts.col)
    if quantile is None:
        level = np.bincount(point, ys) / np.bincount(point)
        effects = _jackknife(sums, counts, level, runs)
    else:
        samples = [ys[point == index] for index in range(grid.size)]
        level = np.array([np.quantile(sample, quantile) for sample in samples])
        effects = sparse.diags_array([_quantile_stderr(s, quantile) for s in samples]).tocsc()

    kept = np.flatnonzero(level > 0)
    independent = quantile is not None or bool(np.bincount(counts.row).max() == 1)
    effects = _completed(effects[:, kept], runs[kept])
    return Curve(grid[kept], level[kept], runs[kept], effects, independent, grid[level <= 0])


def _jackknife(sums: Any, counts: Any, level: Array, runs: NDArray[np.intp]) -> Any:
    """Return how leaving out each run moves each log mean. It is wider when noise is skewed."""
    point = counts.col
    others = np.bincount(point, counts.data)[point] - counts.data
    mean, size = np.where(level > 0, level, 1.0)[point], runs[point]
    shift = (counts.data * mean - sums.data) / (mean * np.maximum(others, 1))
    # A point that rests on one run has no mean without it; count that as a fall by 1 / runs.
    change = np.log1p(np.maximum(shift, 1 / size - 1)) * np.sqrt(1 - 1 / size)
    return sparse.csc_array((change, (counts.row, point)), shape=counts.shape)


def _quantile_stderr(sample: Array, quantile: float) -> float:
    """Bootstrap the log quantile exactly (Maritz and Jarrett). The jackknife is inconsistent.

    scipy's mjci rounds the rank, and then has no answer for a high quantile of a few runs.
    """
    floor = sample[sample > 0].min(initial=np.abs(sample).max() or 1.0) / sample.size
    logs, rank = np.log(np.maximum(np.sort(sample), floor)), 1 + quantile * (sample.size - 1)
    chances = np.diff(betainc(rank, sample.size + 1 - rank, np.linspace(0, 1, sample.size + 1)))
    logs -= logs[0]  # so that equal values give exactly 0
    return float(np.sqrt(chances @ np.square(logs - chances @ logs)))


def _completed(effects: Any, runs: NDArray[np.intp]) -> Any:
    """Give a point with one run the others' noise, or return None if few points show any."""
    variances = effects.power(2).sum(axis=0)
    noisy = variances > _ROUNDING**2
    if not noisy.any() or 2 * np.count_nonzero(runs > 1) < runs.size:
        return None
    if (runs > 1).all():
        return effects
    borrowed = np.where(runs == 1, np.sqrt(np.median((variances * runs)[noisy])), 0)
    return sparse.vstack([effects, sparse.diags_array(borrowed)]).tocsc()


def _roughness(log_x: Array, logs: Array) -> float:
    """Estimate a single curve's noise from changes in its curvature, which a bend hardly makes."""
    if logs.size < 4:
        return 0.0
    windows = np.lib.stride_tricks.sliding_window_view(log_x, 4)
    gaps = windows[:, :, None] - windows[:, None, :] + np.eye(4)
    weights = 1 / np.where(gaps == 0, _ROUNDING, gaps).prod(axis=2)  # third divided differences
    wiggles = np.vecdot(weights, np.lib.stride_tricks.sliding_window_view(logs, 4))
    return float(np.median(np.abs(wiggles) / np.linalg.norm(weights, axis=1)) / 0.6745)


def slope_weights(x: Array, part: slice = slice(None)) -> Array:
    """Return the weights that turn logs into their least-squares slope on ``part`` of the grid."""
    centred = np.log(x[part]) - np.log(x[part]).mean()
    weights = np.zeros(x.size)
    weights[part] = centred / (centred @ centred)
    return weights


def whole_slope(curve: Curve, logs: Array) -> Estimate:
    """Fit a line to all of the curve. Without repeats, its residuals give the interval."""
    if curve.effects is not None:
        return curve.combine(slope_weights(curve.x), logs)
    log_x = np.log(curve.x)
    return regression(logs, np.c_[np.ones(logs.size), log_x - log_x.mean()])[1]


def least_squares_fit(y: Array, design: Array) -> Any:
    """Return statsmodels' fit. A design of lower rank is expected, as variables may be tied."""
    from statsmodels.regression.linear_model import OLS  # it takes a second to load

    with warnings.catch_warnings(action="ignore"):
        return OLS(y, design, hasconst=False).fit()


def regression(y: Array, design: Array) -> list[Estimate]:
    """Fit by ordinary least squares. With no residual left, the standard errors are infinite."""
    fit = least_squares_fit(y, design)
    stderrs = fit.bse if fit.df_resid > 0 else np.full(len(fit.params), np.inf)
    return [
        Estimate(float(value), float(stderr), max(float(fit.df_resid), 1))
        for value, stderr in zip(fit.params, stderrs, strict=True)
    ]
