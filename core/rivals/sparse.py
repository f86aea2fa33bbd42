"""UCB on a confidence set made from an online learner's predictions.

The conversion is that of Abbasi-Yadkori et al. (2012), in the form of Lattimore and Szepesvari,
Bandit Algorithms, Section 23.3. docs/bandits.md lists the departures.
"""

import math

import numpy as np

from greedybounds.core.arrays import Arms, Array
from greedybounds.core.estimators import raw
from greedybounds.core.kernels import kernel
from greedybounds.core.norms import Norm
from greedybounds.core.policy import Contexts, Problem, best_arms
from greedybounds.core.rivals import regression as fit
from greedybounds.core.rivals.explorers import DELTA
from greedybounds.core.sample import Sample


class Leader:
    """An online learner: predict with the best theta in the ball so far, clipped to past sizes."""

    def __init__(self, dim: int, norm: Norm, radius: float) -> None:
        self.norm, self.radius = norm, radius
        self.sample, self.theta = Sample(dim), np.zeros(dim)
        self.regret = 0.0  # against the ball's best theta, and so at least that against theta*
        self._loss = self._largest = 0.0

    def predict(self, rows: Array) -> Array:
        return np.asarray((rows @ self.theta).clip(-self._largest, self._largest))

    def learn(self, rows: Array, rewards: Array) -> None:
        # Both losses leave out the sum of squared rewards, which they share.
        guesses = self.predict(rows)
        self._loss += float(guesses @ (guesses - 2 * rewards))
        self._largest = max(self._largest, float(np.abs(rewards).max()))
        self.sample.add(rows, rewards)
        self.theta = raw(self.sample, self.norm, self.radius).theta
        root, targets = self.sample.factor()
        fitted = root @ self.theta
        self.regret = max(0.0, self._loss - float(fitted @ (fitted - 2 * targets)))


@kernel
def _upper_confidence_bounds(fits: fit.Fits, radii: Array, contexts: Array, scores: Array) -> None:
    for t in range(len(contexts)):
        for arm in range(contexts.shape[1]):
            model, row = fit.model_of(fits, arm), contexts[t, arm]
            bonus = radii[model] * fit.width(fits, model, row)
            scores[t, arm] = fit.predict(fits, model, row) + bonus


@kernel
def _fit_to(fits: fit.Fits, model: int, rows: Array, predictions: Array) -> None:
    for t in range(len(rows)):
        fit.add(fits, model, rows[t], predictions[t], 1.0)
    fit.solve(fits, model)


class SparseUcb:
    """Be optimistic over the thetas whose predictions stay close to the learner's."""

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.rng, self.noise = rng, fit.new_noise(problem)
        self.ridge = self.noise.tally[0] ** 2
        self.fits = fit.new_fits(problem, self.ridge)  # fitted to predictions, not to rewards
        self.estimate, count = fit.estimate_in(self.fits, problem), len(self.fits.counts)
        balls = np.broadcast_to(np.inf if problem.radius is None else problem.radius, problem.arms)
        self.leaders = [Leader(problem.dim, problem.norm, float(ball)) for ball in balls[:count]]
        self.radii = np.array([self._radius(model) for model in range(count)])
        self.rounds, self.renewal = 0, 1
        self._waiting: list[tuple[Arms, Array, Array]] = []

    def _radius(self, model: int) -> float:
        regret, variance = self.leaders[model].regret, self.noise.tally[0] ** 2
        tail = math.log((math.sqrt(8) + math.sqrt(1 + regret / variance)) / DELTA)
        beta = 2 * regret + variance * (1 + 32 * tail)
        centre, loss = self.fits.thetas[model], self.fits.factors[model, -1, -1] ** 2
        return math.sqrt(max(beta + self.ridge * max(1.0, float(centre @ centre)) - loss, 0.0))

    def quota(self) -> int:
        return self.renewal - self.rounds

    def choose(self, contexts: Contexts) -> Arms:
        scores = np.empty(contexts.shape[:2])
        _upper_confidence_bounds(self.fits, self.radii, np.array(contexts), scores)
        return best_arms(scores, self.rng)

    def update(self, arms: Arms, rows: Array, rewards: Array) -> None:
        self.rounds += len(arms)
        self._waiting.append((arms, rows, rewards))
        if self.rounds >= self.renewal:
            self._renew(*map(np.concatenate, zip(*self._waiting, strict=True)))
            self._waiting, self.renewal = [], self.rounds + 1 + self.rounds // 8

    def _renew(self, arms: Arms, rows: Array, rewards: Array) -> None:
        models = arms if len(self.leaders) > 1 else 0 * arms
        for model in np.unique(models).tolist():
            leader, own = self.leaders[model], models == model
            _fit_to(self.fits, model, rows[own], leader.predict(rows[own]))
            leader.learn(rows[own], rewards[own])
            if not self.noise.known:
                for residual in rewards[own] - leader.predict(rows[own]):
                    fit.observe(self.noise, self.fits, residual)
        self.radii = np.array([self._radius(model) for model in range(len(self.leaders))])
