from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ks_2samp

from greedybounds import L1
from greedybounds.bounds.bandit.measures import bandit_run
from greedybounds.bounds.bandit.setting import Setting
from greedybounds.bounds.bandit.structure import Structure
from greedybounds.core.arrays import generator
from greedybounds.core.contexts import DenseContexts, LazyContexts, Means
from greedybounds.core.laws import sign
from greedybounds.core.simulator import play

SETTING = Setting(
    structure=Structure(L1(), 5, 2), arms=3, warm_start=36, horizon=250, sigma=0.2, noise=0.2
)


@pytest.mark.parametrize("model", ["single", "multi"])
def test_lazy_and_fully_drawn_contexts_give_the_same_law(model):
    def sample(stream, paired):
        setting = replace(SETTING, model=model, paired=paired)
        runs = [bandit_run(setting, generator(stream, run)) for run in range(300)]
        _, world = setting.start(generator(0))  # the same theta* for both
        world.rng, world.problem = generator(stream), replace(world.problem, horizon=8000)
        guess = world.truth + 0.4
        arms = (contexts := world.draw(8000, guess)).scores(guess).argmax(axis=1)
        _, rows, rewards, *_ = world.pull(arms)
        assert contexts.shape == (8000, 3, 5)
        assert isinstance(contexts, DenseContexts) == paired
        return [*([run[name] for run in runs] for name in ("regret", "error")), rewards, *rows.T]

    for ours, reference in zip(sample(1, False), sample(2, True), strict=True):
        assert ks_2samp(ours, reference).pvalue > 1e-3


@given(
    steps=st.lists(
        st.sampled_from(["zero", "a", "2a", "near a", "b", "each", "whole"]), max_size=5
    ),
    pull_at=st.integers(0, 5),
    seed=st.integers(0, 2**32),
)
def test_any_sequence_of_looks_describes_the_same_contexts(steps, pull_at, seed):
    rng = generator(seed)
    a, b, each = rng.standard_normal(6), rng.standard_normal(6), rng.standard_normal((3, 6))
    each[1] = 0
    thetas = {"zero": 0 * a, "a": a, "2a": -2 * a, "near a": a + 1e-11 * b, "b": b, "each": each}
    contexts = LazyContexts(Means(rng.random((2, 3, 6)), rng.integers(2, size=9)), 0.5, rng)
    arms, seen = rng.integers(3, size=7), []
    steps.insert(pull_at, "pull")
    for step in steps:
        if step == "pull":
            rows = contexts.chosen(arms)
        else:
            seen.append(np.array(contexts) if step == "whole" else contexts.scores(thetas[step]))
    whole = np.asarray(contexts)
    assert whole[np.arange(7), arms] == pytest.approx(rows, abs=1e-12)
    steps.remove("pull")
    for step, then in zip(steps, seen, strict=True):
        now = whole if step == "whole" else np.vecdot(whole, thetas[step])
        assert now == pytest.approx(then, abs=1e-11)


def test_completed_contexts_are_white_after_a_look():
    contexts = LazyContexts(Means(np.zeros((1, 2, 3)), np.zeros(40000, int)), 1.0, generator(0))
    contexts.scores([1.0, 2.0, 3.0])
    assert np.cov(np.asarray(contexts).reshape(-1, 6).T) == pytest.approx(np.eye(6), abs=0.03)


def test_a_policy_cannot_change_the_contexts():
    contexts = LazyContexts(Means(np.zeros((1, 2, 3)), np.zeros(4, int)), 1.0, generator(0))
    with pytest.raises(ValueError, match="read-only"):
        np.asarray(contexts)[0] = 0


def test_bounded_noise_has_two_values():
    policy, world = replace(SETTING, noise_law=sign).start(generator(0))
    block = next(play(policy, world, 30))
    assert set((block.rewards - block.rows @ world.truth).round(9)) == {-0.2, 0.2}
