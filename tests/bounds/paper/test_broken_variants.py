"""The suite can fail: each way of breaking an algorithm is caught, by a claim or by compare."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from greedybounds import Algorithm1, Algorithm2, Unconstrained, check, load_report, paper_claims
from greedybounds.analysis.comparison import difference
from greedybounds.bounds.paper import CLAIMS
from greedybounds.core.sample import Sample

BASELINE = Path(__file__).parents[3] / "reports" / "baseline.json"


class NeverRefits(Algorithm1):
    def update(self, *played):
        if self.estimate is None:
            super().update(*played)


def fixed_episodes(problem, rng):
    return Algorithm1(problem, rng, growth=1)


def quadruples_episodes(problem, rng):
    return Algorithm1(problem, rng, growth=4)


class PicksTheWorst(Algorithm1):
    def choose(self, contexts):
        if self.estimate is None:
            return super().choose(contexts)
        return contexts.scores(self.estimate).argmin(axis=1)


class ExploresForEver(Algorithm1):
    def choose(self, contexts):
        greedy = super().choose(contexts)
        anywhere = self.rng.integers(self.problem.arms, size=len(greedy))
        return np.where(self.rng.random(len(greedy)) < 0.05, anywhere, greedy)


class RewardsOutOfStep(Algorithm1):
    def update(self, arms, rows, rewards):
        super().update(arms, rows, np.roll(rewards, 1))


class UsesAQuarter(Algorithm1):
    def update(self, arms, rows, rewards):
        kept = np.arange(len(arms)) % 4 == 0
        super().update(arms, rows * kept[:, None], rewards * kept)


class SharesOneEstimate(Algorithm2):
    def refit(self, arm):
        super().refit(arm)
        self.thetas[:] = self.thetas[arm]


class RefitsOneArm(Algorithm2):
    def refit(self, arm):
        if arm and self.thetas[arm].any():
            self.episodes[arm], self.pulls_left[arm] = Sample(self.problem.dim), 10**9
        else:
            super().refit(arm)


def drops_the_constraint(problem, rng):
    return Algorithm1(replace(problem, norm=Unconstrained()), rng)


def halves_the_radius(problem, rng):
    return Algorithm1(replace(problem, radius=problem.radius / 2), rng)


def doubles_the_radius(problem, rng):
    return Algorithm1(replace(problem, radius=problem.radius * 2), rng)


def as_if_in_core(id, policy):
    """Check a claim as pytest would after this edit to the algorithm, on fewer runs."""
    [claim] = paper_claims(id)
    broken = replace(
        claim,
        played=policy,
        runs_by_point=[max(4, runs // 4) for runs in claim.runs_by_point],
    )
    return check(broken, jobs=1).claims[0]


@pytest.mark.parametrize(
    ("variant", "id", "verdict"),
    [
        (NeverRefits, "single-horizon", "violated"),
        (fixed_episodes, "error-rounds", "violated"),
        (quadruples_episodes, "episode-count", "violated"),
        (PicksTheWorst, "single-horizon-benign", "violated"),
        (ExploresForEver, "single-horizon-benign", "inconclusive"),
        (RewardsOutOfStep, "error-rounds", "violated"),
        (halves_the_radius, "error-rounds", "violated"),
        (SharesOneEstimate, "multi-horizon", "violated"),
        (RefitsOneArm, "multi-horizon", "violated"),
    ],
    ids=lambda value: getattr(value, "__name__", value),
)
def test_caught_by_a_claim(variant, id, verdict):
    result = as_if_in_core(id, variant)
    assert not result.passed
    assert result.verdict == verdict


def test_plain_least_squares_fails_the_width_claim():
    result = as_if_in_core("single-width", drops_the_constraint)
    assert not result.passed
    assert result.slope == pytest.approx(0, abs=0.2)


@pytest.mark.parametrize("variant", [UsesAQuarter, doubles_the_radius, drops_the_constraint])
def test_caught_by_compare_although_the_slope_is_right(variant):
    [result] = check("single-arms", policy=variant, jobs=1).claims
    [before] = [old for old in load_report(BASELINE).claims if old.id == result.id]
    assert result.passed
    assert difference(before, result, len(CLAIMS)).change == "worse"


def test_the_unbroken_algorithm_is_not_caught():
    [result] = check("single-arms", policy=Algorithm1, jobs=1).claims
    [before] = [old for old in load_report(BASELINE).claims if old.id == result.id]
    assert result.passed
    assert difference(before, result, len(CLAIMS)).change == "same"


@pytest.mark.parametrize(
    ("id", "remedy"),
    [
        ("control-no-perturbation", {"sigma": 0.3}),
        ("control-no-warm-start", {"warm_start": 100, "kappa": 0.3, "sigma": 0.3}),
    ],
)
def test_the_controls_fail_for_the_reason_given(id, remedy):
    [control] = paper_claims(id)
    restored = replace(control, at=lambda x: control.at(x) | remedy, runs=24)
    [result] = check(replace(restored, expected="holds"), jobs=1).claims
    assert result.verdict in ("holds", "inconclusive")  # a flat regret could hide a faster term
    assert result.interval[1] < control.exponent
