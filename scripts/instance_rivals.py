"""General optimisers that search the same unit arrays as ours, for benchmark_instances.py."""

import time
from contextlib import suppress

import cma
import hypothesis
import numpy as np
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import floats
from scipy.optimize import minimize

import greedybounds as gb
from greedybounds.bounds.language.measure import Function
from greedybounds.bounds.language.statement import Statement

HYPOTHESIS_SECONDS = 15
# Of a random measure: to compare instances, and to judge one.
SHARED_RUNS = 4
FRESH_RUNS = 1000
ROUNDING = 1e-6  # a rival's excess must be more than this
FAILED = -1e9  # the score of an instance that has no ratio


class Spent(BaseException):
    """No evaluations are left. Hypothesis would take an Exception for a failure, and replay it."""


def sign_of(theorem: gb.Theorem) -> int:
    return 1 if Statement(theorem.statement).relation == "<=" else -1


def at_end(theorem: gb.Theorem, end: int) -> dict:
    return {name: v[end] if isinstance(v, tuple) else v for name, v in (theorem.over or {}).items()}


class Objective:
    """Scores a flat array of numbers in [0, 1], by its ratio, negated for a lower bound."""

    def __init__(self, theorem: gb.Theorem, values: dict, evaluations: int) -> None:
        self.spaces = {name: space.at(values) for name, space in theorem.forall.items()}
        self.values, self.left = values, evaluations
        self.shapes = [space.shape for space in self.spaces.values()]
        self.ends = np.cumsum([np.prod(shape) for shape in self.shapes])
        self.size, self.sign = int(self.ends[-1]), sign_of(theorem)
        names = [*values, *self.spaces, "rng"]
        self.measure = Function(theorem.measure, names, "the measure")
        self.given = Function(theorem.given or (lambda: True), names, "given")
        self.bound = Statement(theorem.statement, values).bound(values | {"C": 1})
        self.is_random = "rng" in self.measure.names
        self.best, self.best_unit = FAILED, np.zeros(self.size)

    def scores(self, unit: np.ndarray, runs: int, seed: int) -> np.ndarray:
        named = self.values | {"rng": np.random.default_rng(seed) if self.is_random else None}
        parts = np.split(unit, self.ends[:-1])
        for (name, space), shape, part in zip(self.spaces.items(), self.shapes, parts, strict=True):
            named[name] = space.project(space.numbers(part.reshape(shape)))
        with suppress(ArithmeticError, ValueError), np.errstate(all="ignore"):
            if self.given(named):
                found = np.array([self.measure(named) for _ in range(runs)], dtype=float)
                if np.isfinite(found).all():
                    return self.sign * found / self.bound
        return np.array([FAILED])

    def __call__(self, unit: np.ndarray) -> float:
        if self.left <= 0:
            raise Spent
        scores = self.scores(unit, SHARED_RUNS if self.is_random else 1, seed=0)
        self.left -= len(scores)
        if (score := float(scores.mean())) > self.best:
            self.best, self.best_unit = score, unit.copy()
        return score

    def judged(self) -> tuple[bool, float]:
        """Return whether the best instance refutes the bound on fresh runs, and its ratio."""
        scores = self.scores(self.best_unit, FRESH_RUNS if self.is_random else 1, seed=1)
        doubt = 3 * scores.std() / np.sqrt(len(scores)) + ROUNDING
        return bool(scores.mean() - doubt > self.sign), self.sign * float(scores.mean())


def random_draws(objective: Objective, rng: np.random.Generator) -> None:
    while True:
        objective(rng.random(objective.size))


def restarted_cma(objective: Objective, rng: np.random.Generator) -> None:
    """Each restart doubles the population. A full covariance is too slow past 200 numbers."""
    population = 4 + int(3 * np.log(objective.size))
    options = {"verbose": -9, "CMA_diagonal": objective.size > 200}
    while True:
        own = {"popsize": population, "seed": int(rng.integers(1, 2**31))}
        strategy = cma.CMAEvolutionStrategy(rng.random(objective.size), 0.3, options | own)
        while not strategy.stop():
            asked = strategy.ask()
            # Clipping reaches the corners, and the penalty keeps the mean near the cube.
            outside = [np.square(x - x.clip(0, 1)).mean() for x in asked]
            strategy.tell(
                asked, list(np.subtract(outside, [objective(x.clip(0, 1)) for x in asked]))
            )
        population *= 2


def targeted(objective: Objective, rng: np.random.Generator) -> None:
    deadline = time.process_time() + HYPOTHESIS_SECONDS

    @hypothesis.seed(int(rng.integers(2**31)))
    @hypothesis.settings(
        max_examples=objective.left,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(arrays(float, objective.size, elements=floats(0, 1)))
    def climb(unit: np.ndarray) -> None:
        if time.process_time() > deadline:
            raise Spent
        hypothesis.target(objective(unit))

    climb()


def gradients(objective: Objective, rng: np.random.Generator) -> None:
    """scipy's L-BFGS-B with finite differences, from random starts."""
    while True:
        start, bounds = rng.random(objective.size), [(0, 1)] * objective.size
        options = {"eps": 1e-4}  # as entries lie on a grid of 1e-6
        minimize(
            lambda unit: -objective(unit), start, method="L-BFGS-B", bounds=bounds, options=options
        )


RIVALS = {
    "random": random_draws,
    "L-BFGS-B": gradients,
    "cma": restarted_cma,
    "hypothesis": targeted,
}


def run(rival, theorem: gb.Theorem, end: int, evaluations: int, seed: int) -> Objective:
    objective = Objective(theorem, at_end(theorem, end), evaluations)
    with suppress(Spent):
        rival(objective, np.random.default_rng(seed))
    return objective
