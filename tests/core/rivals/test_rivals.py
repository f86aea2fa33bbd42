from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

from greedybounds.bounds.bandit.setting import Setting
from greedybounds.bounds.bandit.structure import Structure
from greedybounds.bounds.studies import BASELINES
from greedybounds.core.arrays import generator
from greedybounds.core.contexts import DenseContexts
from greedybounds.core.environment import RecordedBandit
from greedybounds.core.norms import L1, Unconstrained
from greedybounds.core.policy import Problem
from greedybounds.core.rivals import RIVALS, rival
from greedybounds.core.rivals import regression as fit
from greedybounds.core.rivals.explorers import (
    FrequentistThompson,
    Oful,
    Thompson,
    confidence_radius,
)
from greedybounds.core.rivals.greedy import GreedyFirst, forced_arm
from greedybounds.core.rivals.lasso import LassoGreedy
from greedybounds.core.rivals.sparse import Leader, SparseUcb
from greedybounds.core.simulator import play

PROBLEM = Problem(
    dim=3,
    arms=2,
    horizon=600,
    shared_parameter=False,
    shared_context=True,
    norm=Unconstrained(),
    warm_start=12,
)
THETAS = np.array([[1.0, 0.0, 0.5], [-1.0, 0.5, 0.0]])


def regrets(policy, environment, rounds):
    return np.concatenate([block.regret for block in play(policy, environment, rounds)])


def shared_contexts(rows):
    return RecordedBandit(rows, rows @ THETAS.T + generator(1).normal(0, 0.1, (len(rows), 1)))


def fitted(rows, rewards, ridge=0.0):
    fits = fit.new_fits(replace(PROBLEM, dim=rows.shape[1], shared_parameter=True), ridge)
    for row, reward in zip(rows, rewards, strict=True):
        fit.add(fits, 0, row, reward, 1.0)
        fit.refit(fits, 0)
    return fits


def distances(fits, estimate):
    """Return each arm's error in the norm of its V."""
    return np.linalg.norm(fits.factors[:, :-1, :-1] @ (estimate - THETAS)[..., None], axis=(1, 2))


def test_regression_is_ridge_regression():
    rng = generator(0)
    rows, rewards, probe = rng.normal(size=(30, 4)), rng.normal(size=30), rng.normal(size=4)
    fits = fitted(rows, rewards, ridge=2.0)

    inverse = np.linalg.inv(rows.T @ rows + 2 * np.eye(4))
    theta = inverse @ rows.T @ rewards
    loss = np.sum((rows @ theta - rewards) ** 2) + 2 * theta @ theta
    assert fits.thetas[0] == pytest.approx(theta)
    assert fit.width(fits, 0, probe) ** 2 == pytest.approx(probe @ inverse @ probe)
    assert fits.factors[0, -1, -1] ** 2 == pytest.approx(loss)


def test_regression_survives_rows_that_differ_by_1e_9():
    rows, theta = 1 + 1e-9 * generator(0).normal(size=(50, 3)), np.array([1.0, -2.0, 3.0])
    assert fitted(rows, rows @ theta).thetas[0] == pytest.approx(theta, abs=1e-5)


def test_singular_rows_get_a_ridge_that_scales_with_them():
    fits = fitted(np.array([[1.0, 1.0], [2.0, 2.0]]), np.array([2.0, 4.0]))
    assert fits.thetas[0] == pytest.approx(np.full(2, 10 / (10 + 10 / 4)))


def test_ties_favour_no_arm():
    rng, scores = generator(0), np.array([[0.0] * 4, [1.0, 0.0, 1.0, 1.0]])
    pulls = np.bincount([fit.best_arm(scores, 4, rng) for _ in range(3000)])
    assert pulls == pytest.approx([1000, 0, 1000, 1000], abs=100)


@pytest.mark.parametrize("name", RIVALS)
def test_rival_learns_from_shared_contexts_when_told_nothing(name):
    policy = rival(name)(PROBLEM, generator(2))
    rows = generator(0).normal(size=(600, 3))
    regret = regrets(policy, shared_contexts(rows), 600)
    random_play = np.abs(rows @ (THETAS[0] - THETAS[1])).mean() / 2
    assert regret[300:].mean() < random_play / 10
    assert policy.estimate == pytest.approx(THETAS, abs=0.25)


@pytest.mark.parametrize("model", ["single", "multi"])
@pytest.mark.parametrize("name", RIVALS)
def test_rival_learns_against_an_adversary_at_tiny_sigma(name, model):
    setting = Setting(
        structure=Structure(L1(), 6, 2),
        horizon=400,
        warm_start=24,
        sigma=1e-4,
        noise=1e-5,
        arms=2,
        model=model,
        policy=rival(name),
    )
    policy, environment = setting.start(generator(0))
    regret = regrets(policy, environment, 400)
    assert policy.estimate.shape == environment.truth.shape
    assert regret[200:].mean() < 0.1  # knowing nothing costs about 1 a round


@pytest.mark.parametrize("name", RIVALS)
def test_rival_plays_on_when_contexts_and_noise_are_zero(name):
    policy = rival(name)(replace(PROBLEM, noise=0.0), generator(0))
    assert len(regrets(policy, RecordedBandit(np.zeros((60, 3)), np.zeros((60, 2))), 60)) == 60
    assert not policy.estimate.any()


def test_oful_keeps_the_truth_in_its_ellipsoid():
    policy = Oful(replace(PROBLEM, noise=0.1), generator(0))
    world = shared_contexts(generator(0).normal(size=(200, 3)))
    regrets(policy, world, 9)  # S must first grow to |theta*|
    for _ in range(191):
        regrets(policy, world, 1)
        distance = np.linalg.norm(distances(policy.state.fits, policy.estimate))
        assert distance < confidence_radius(policy.state)


def test_sparse_ucb_keeps_the_truth_in_its_ellipsoids():
    problem = replace(PROBLEM, noise=0.1, norm=L1(), radius=np.abs(THETAS).sum(axis=1))
    policy = SparseUcb(problem, generator(0))
    for _ in play(policy, shared_contexts(generator(0).normal(size=(600, 3))), 600):
        assert (distances(policy.fits, policy.estimate) < policy.radii).all()


def test_leader_bounds_its_regret_against_the_truth():
    rng, leader, regret = generator(0), Leader(3, L1(), 1.5), 0.0
    for rows in rng.normal(size=(20, 5, 3)):
        noise = rng.normal(0, 0.3, 5)
        rewards = rows @ THETAS[0] + noise
        regret += np.sum((rewards - leader.predict(rows)) ** 2 - noise**2)
        leader.learn(rows, rewards)
        assert regret <= leader.regret < regret + 2


@pytest.mark.parametrize("make", [Thompson, FrequentistThompson])
def test_thompson_picks_an_arm_as_often_as_its_draw_favours_it(make):
    rows, rewards = np.array([[1.0, 1.0], [0.0, 1.0]]), np.array([3.0, -1.0])
    policy = make(replace(PROBLEM, dim=2, shared_parameter=True, noise=0.5), generator(0))
    policy.update(np.zeros(2, int), rows, rewards)
    weight, inflation = (4, 1) if make is Thompson else (1, 0.25 * 9 * 2 * np.log(3 / 0.99))
    inverse = np.linalg.inv(np.eye(2) + weight * rows.T @ rows)
    mean = weight * inverse @ rows.T @ rewards
    for x in np.array([[0.1, 1.0], [0.2, 0.3], [0.3, -1.0]]):
        share = 1 - policy.choose(DenseContexts(np.tile([x, -x], (2000, 1, 1)))).mean()
        expected = ndtr(x @ mean / np.sqrt(inflation * x @ inverse @ x))
        assert share == pytest.approx(expected, abs=0.04)


def test_the_lasso_meets_its_optimality_conditions():
    rng, (rounds, dim) = generator(0), (60, 20)
    rows = rng.normal(size=(rounds, dim))
    rewards = rows[:, :2] @ [1, -2] + rng.normal(0, 0.1, rounds)
    policy = LassoGreedy(replace(PROBLEM, dim=dim, shared_parameter=True, noise=0.1), rng)
    policy.update(np.zeros(rounds, int), rows, rewards)

    penalty = 2 * 0.1 * np.sqrt((4 * np.log(rounds) + 2 * np.log(dim)) / rounds)
    gradient = rows.T @ (rewards - rows @ policy.estimate) / rounds
    assert np.flatnonzero(policy.estimate).tolist() == [0, 1]
    assert gradient[:2] == pytest.approx([penalty, -penalty], rel=1e-4)
    assert np.abs(gradient[2:]).max() < penalty


@pytest.mark.parametrize(("flat_from", "switches"), [(600, False), (0, True)])
def test_greedy_first_switches_only_without_diversity(flat_from, switches):
    rows = generator(0).normal(size=(600, 3))
    rows[flat_from:, 2] = 0
    policy = GreedyFirst(PROBLEM, generator(0))
    regret = regrets(policy, shared_contexts(rows), 600)
    assert (policy.state.clock[0] >= 0) == switches
    assert regret[300:].mean() < 0.05


def test_greedy_first_switches_when_the_eigenvalue_falls_behind_its_line():
    # The eigenvalue stops at its value in round t0 = 24, and the line reaches that at 8 t0.
    rows = np.concatenate([generator(0).normal(size=(24, 3)), np.zeros((200, 3))])
    policy = GreedyFirst(PROBLEM, generator(0))
    regrets(policy, shared_contexts(rows), len(rows))
    since_the_switch = policy.state.clock[0] - PROBLEM.warm_start
    assert len(rows) - since_the_switch in (192, 193)


def test_ols_bandit_forces_ever_rarer_turns():
    policy = GreedyFirst(PROBLEM, generator(0))
    forced = [clock for clock in range(40) if forced_arm(policy.state, clock) >= 0]
    assert forced == [0, 1, 2, 3, 4, 5, 6, 7, 14, 15, 30, 31]


def test_the_study_gives_every_policy_the_same_bandits():
    cells = list(BASELINES.cells())
    assert {where["policy"] for where, _ in cells} > {"episodic", "oful", "sparse-ucb"}
    assert len({repr(setting) for _, setting in cells}) == len(cells) / 6
    assert all(setting.sigma**2 == pytest.approx(1 / where["dim"]) for where, setting in cells)
    measured = BASELINES.measure(cells[0][1], generator(0))
    assert tuple(measured) == BASELINES.quantities
    assert measured["regret"] > 0
