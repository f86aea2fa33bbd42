"""Means at settings of several variables, and models of their logarithms."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from greedybounds.bounds.statistics.slopes import Curve, Estimate, regression, summarise
from greedybounds.core.arrays import Array


@dataclass(frozen=True)
class Surface:
    """Row i of ``settings`` has the mean ``curve.level[i]``."""

    settings: Array
    curve: Curve
    owners: ArrayLike | None = None  # each setting's run, if it has only one

    @classmethod
    def of(cls, x: Array, y: Array, run: ArrayLike | None) -> "Surface":
        settings, first, index = np.unique(x, axis=0, return_index=True, return_inverse=True)
        curve = summarise(index.ravel() + 1, y, run=run)
        kept = curve.x.astype(int) - 1
        return cls(settings[kept], curve, None if run is None else np.asarray(run)[first][kept])

    @property
    def logs(self) -> Array:
        return np.log(self.curve.level)

    def estimates(self, design: Array, residuals: Array | None = None) -> list[Estimate]:
        """Regress the logs on the columns of ``design``.

        For a model that is not linear, give its gradients and its ``residuals``.
        """
        weights = np.linalg.pinv(design)
        if residuals is None:
            residuals = self.logs - design @ (weights @ self.logs)
        curve, spare = self.curve, len(design) - design.shape[1]
        if curve.effects is None and self.owners is not None and spare > 0:
            curve = self._with_scatter_of_runs(residuals * np.sqrt(len(design) / spare))
        if curve.effects is not None:
            return [curve.combine(row, self.logs) for row in weights]
        return regression(design @ (weights @ self.logs) + residuals, design)

    def _with_scatter_of_runs(self, residuals: Array) -> Curve:
        """If no setting is repeated, each run's residuals still show what it has in common."""
        names, owner = np.unique(np.asarray(self.owners), return_inverse=True)
        if not 1 < names.size < owner.size:
            return self.curve
        scaled = residuals * np.sqrt(names.size / (names.size - 1))
        effects = sparse.csc_array((scaled, (owner, np.arange(owner.size))))
        runs = np.full(owner.size, names.size)
        return replace(self.curve, effects=effects, runs=runs, independent=False)


def variance_inflation(settings: Array) -> Array:
    """Return each exponent's variance inflation factor.

    It is infinite for a variable that is constant, or that the others determine.
    """
    from statsmodels.stats.outliers_influence import variance_inflation_factor  # slow to load

    logs = np.log(settings)
    design = np.c_[np.ones(len(logs)), logs - logs.mean(axis=0)]
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        factors = np.array(
            [variance_inflation_factor(design, i) for i in range(1, design.shape[1])]
        )
    return np.where((np.ptp(logs, axis=0) > 0) & (np.abs(factors) < 1e6), factors, np.inf)
