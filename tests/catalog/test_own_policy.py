from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from greedybounds import Algorithm1, Bandit, Theorem, check, paper_claims
from greedybounds.analysis.comparison import difference
from greedybounds.bounds.language.claim import grid_points
from greedybounds.catalog.claims import retargeted
from greedybounds.catalog.request import Request, requested
from greedybounds.engine.cost import time_estimate
from greedybounds.engine.sweep import Sweep


def result_of(policy, id="single-arms"):
    [claim] = paper_claims(id, policy=policy)
    return check(replace(claim, runs=6, runs_by_point=()), jobs=1).claims[0]


class Hidden:
    """Algorithm 1, without showing its estimate."""

    def __init__(self, problem, rng):
        self.inner = Algorithm1(problem, rng)

    def quota(self):
        return self.inner.quota()

    def choose(self, contexts):
        return self.inner.choose(contexts)

    def update(self, *played):
        self.inner.update(*played)


class Peeks(Algorithm1):
    def choose(self, contexts):
        whole = np.asarray(contexts)
        return (whole @ whole[-1, 0]).argmax(axis=1)


class OwnRandomNumbers(Hidden):
    def choose(self, contexts):
        return np.random.default_rng().integers(2, size=contexts.shape[0])


class OutOfRange(Algorithm1):
    def choose(self, contexts):
        return super().choose(contexts) + 100 * (self.estimate is not None)


class LearnsNan(Algorithm1):
    def update(self, *played):
        super().update(*played)
        self.estimate = np.full(self.problem.dim, np.nan)


class Typo(Hidden):
    @property
    def estimate(self):
        return self.inner.estimat


class RarelyRandom(Hidden):
    def choose(self, contexts):
        return 1 * (np.random.default_rng().random(contexts.shape[0]) < 0.003)


class NeverLearns(Algorithm1):
    def choose(self, contexts):
        return self.rng.integers(self.problem.arms, size=contexts.shape[0])

    def update(self, *played):
        self.estimate, self.length = np.ones(self.problem.dim), 10**6


def declines(problem, rng):
    raise NotImplementedError("one arm only")


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (Peeks, "round 1: ValueError: choose looks at later rows"),
        (OutOfRange, "round 65: ValueError: arm 10"),
        (LearnsNan, "round 65: ValueError: the estimate holds NaN"),
        (Typo, "AttributeError"),
        (lambda problem, rng: object(), "has no choose or update"),
    ],
)
def test_a_faulty_policy_is_told_the_claim_run_and_round(policy, message):
    result = result_of(policy)
    assert result.verdict == "error"
    assert result.reason.startswith("single-arms, at arms k = 2, run 0: ")
    assert message in result.reason


@pytest.mark.parametrize("policy", [OwnRandomNumbers, RarelyRandom])
def test_unseeded_randomness_is_not_taken_for_peeking(policy):
    assert result_of(policy).verdict != "error"


def test_a_policy_far_under_the_bound_passes_although_it_rises_with_k():
    [claim] = retargeted(paper_claims("single-arms"), policy=Hidden, adversary="zero")
    [result] = check(replace(claim, runs=6), jobs=1).claims
    assert result.slope > 0.1
    assert result.verdict == "holds"


@pytest.mark.parametrize("adversary", ["bisect", "zero"])
@pytest.mark.parametrize("id", ["single-arms", "single-sigma", "error-sigma"])
def test_a_policy_cannot_pass_a_slice_by_not_learning(id, adversary):
    [claim] = retargeted(paper_claims(id), policy=NeverLearns, adversary=adversary)
    [result] = check(replace(claim, runs=6), jobs=1).claims
    assert not result.passed
    assert result.verdict not in ("error", "skipped")


@pytest.mark.parametrize(
    ("horizon", "p", "verdict"), [((128, 512), 8, "violated"), (256, (8, 16), "inconclusive")]
)
@pytest.mark.usefixtures("no_portrait", "short_search")
def test_a_policy_cannot_pass_a_theorem_by_not_learning(horizon, p, verdict):
    [theorem] = paper_claims("paper/single-regret")
    narrow = theorem.at(T=horizon, p=p, s=2, k=2, sigma=0.3, kappa=0.1, adversary="zero")
    [result] = check(narrow, policy=NeverLearns, jobs=1).theorems
    assert result.verdict == verdict


def test_at_one_horizon_a_policy_that_never_learns_is_noticed_on_every_seed():
    bandit = Bandit(dim=4, arms=2, horizon=128, warm_start=128, adversary="zero")
    theorem = Theorem(id="t", statement="regret <= C", bandit=bandit, effort=0.1)
    for seed in range(8):
        [result] = check(theorem, policy=NeverLearns, seed=seed, jobs=1).theorems
        assert result.verdict == "inconclusive"
        assert "does not fall with time" in result.reason


def test_a_glob_passes_over_the_theorems_that_are_about_the_papers_algorithms():
    assert [theorem.id for theorem in paper_claims("paper/*", policy="greedy")] == [
        "paper/estimation-error",
        "paper/single-regret",
        "paper/multi-regret",
    ]


def test_a_constant_past_the_ceiling_is_warned_about():
    assert "ceiling of 3" in " ".join(result_of(NeverLearns).notes)


def test_a_cached_function_in_a_policy_file_reaches_the_workers(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import functools, greedybounds\n"
        "@functools.cache\ndef kind(): return greedybounds.Algorithm1\n"
        "def make(problem, rng): return kind()(problem, rng)\n"
    )
    words = ("simulate", "--policy", "mine.py:make", "--dim", 4, "--horizon", 200, "--json")
    assert cli(*words, "--jobs", 2) == cli(*words, "--jobs", 1)


def test_partial_factories_have_names_of_their_own():
    [claim] = paper_claims("single-arms", policy=partial(Algorithm1, rate=0.5))
    assert claim.policy_name == "Algorithm1(rate=0.5)"


def test_the_audit_changes_no_figure():
    assert result_of(Algorithm1).points == result_of("episodic").points


def test_a_policy_with_no_estimate_is_told_what_it_faced():
    result = result_of(Hidden, "single-horizon")
    assert "bisect was aimed by probing" in " ".join(result.notes)
    assert difference(result_of(Algorithm1, "single-horizon"), result, 1).change == "same"
    skipped = result_of(Hidden, "error-sigma")
    assert (skipped.verdict, skipped.reason) == (
        "skipped",
        "The policy has no `estimate` to measure.",
    )


@pytest.mark.parametrize(("policy", "id"), [(declines, "single-arms"), (Algorithm1, "width-dense")])
def test_what_does_not_apply_is_skipped_and_is_no_pass(policy, id):
    report = check(id, policy=policy, jobs=1)
    assert report.claims[0].verdict == "skipped"
    assert report.claims[0].reason
    assert not report.passed


def test_a_slow_policy_gets_a_time_estimate():
    [claim] = paper_claims("single-arms", policy="greedy")
    assert "days" in time_estimate(
        Sweep(seed=0, jobs=1), [(grid_points(claim)[0].argument, 10**10)]
    )


def test_a_named_theorem_is_kept_for_another_policy_and_what_a_glob_skips_is_named():
    def chosen(*globs):
        told = []
        empty = {"claim_files": [], "over": [], "given": [], "derived": [], "theorem": None}
        request = Request(globs=list(globs), profile="quick", policy="oful", **empty)
        return [item.id for item in requested(request, told.append)[0]], " ".join(told)

    named = ["paper/eigenvalue", "paper/single-regret"]
    assert sorted(chosen(*named)[0]) == named
    assert sorted(each.id for each in paper_claims(*named, policy="oful")) == named
    ids, told = chosen("paper/*", "regime-map")
    assert "paper/eigenvalue" not in ids
    assert "paper/eigenvalue" in told
    assert "regime-map" in told
