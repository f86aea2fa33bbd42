"""Algorithm 2 for data with no known R(theta*)."""

import numpy as np

from greedybounds.core.algorithms import Algorithm2
from greedybounds.core.arrays import Arms, Array
from greedybounds.core.sample import Sample

# Radii in units of sqrt(dim): the weight on the constant feature of an arm that always pays 1.
_RADII = 2.0 ** np.arange(-1, 3.5, 0.5)
_FOLDS = 3


class ValidatedAlgorithm2(Algorithm2):
    """Each refit takes the radius whose fit best predicts the arm's earlier episodes.

    The first episode has none before it, and is cross-validated. Only earned rewards are used.
    """

    def start(self) -> None:
        super().start()
        self.radii = np.full(self.problem.arms, np.inf)
        self.candidates = _RADII * np.sqrt(self.problem.dim)
        self.history: list[tuple[Arms, Array, Array]] = []

    def update(self, arms: Arms, rows: Array, rewards: Array) -> None:
        self.history.append((arms, rows, rewards))
        super().update(arms, rows, rewards)

    def refit(self, arm: int) -> None:
        arms, rows, rewards = map(np.concatenate, zip(*self.history, strict=True))
        rows, rewards = rows[arms == arm], rewards[arms == arm]
        pulls = np.arange(len(rows))
        if earlier := len(rows) - self.episodes[arm].count:
            folds = [pulls < earlier]
        else:
            folds = [pulls % _FOLDS == fold for fold in range(min(_FOLDS, len(rows)))]
        losses = np.sum([self._losses(rows, rewards, held_out) for held_out in folds], axis=0)
        self.radii[arm] = self.candidates[losses.argmin()]
        super().refit(arm)

    def _losses(self, rows: Array, rewards: Array, held_out: np.ndarray) -> Array:
        """Return each radius's squared error on the held-out rounds, fitted on the others."""
        losses = np.full(len(self.candidates), np.inf)
        if held_out.all():
            return losses
        sample = Sample(self.problem.dim)
        sample.add(rows[~held_out], rewards[~held_out])
        for index, radius in enumerate(self.candidates):
            theta = self.estimator(sample, self.problem.norm, float(radius)).theta
            losses[index] = np.square(rows[held_out] @ theta - rewards[held_out]).sum()
        return losses
