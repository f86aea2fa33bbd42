import runpy
import tracemalloc
from collections import deque
from pathlib import Path

import numba
import numpy as np
import pytest
from numba import njit

import greedybounds as gb
from greedybounds.bounds.bandit.description import setting_of
from greedybounds.core.arrays import generator
from greedybounds.core.errors import PolicyError
from greedybounds.core.kernels import _remove_empty_files, kernel
from greedybounds.core.rivals import rival
from greedybounds.core.simulator import play

FAST = ["greedy", "oful", "thompson"]


class OneAtATime:
    """Forwards every call, so that the simulator takes its ordinary path."""

    def __init__(self, inner):
        self.inner = inner

    def __getattr__(self, name):
        return getattr(self.inner, name)


class InBlocksOfOne(OneAtATime):
    """A quota for each arm forces the block path, where numpy computes the adversary's means."""

    def quota(self):
        return np.ones(3)


def run(make, wrap=lambda policy: policy, **fields):
    bandit = gb.Bandit(**{"dim": 4, "arms": 3, "horizon": 150, "warm_start": 20} | fields)
    policy, world = setting_of(bandit, make, paired=True).start(generator(0))
    blocks = list(play(wrap(policy), world, bandit.horizon, watch=[5, 20, 21, 150]))
    return np.concatenate([b.regret for b in blocks]), [e for b in blocks for e in b.estimates]


@pytest.mark.parametrize("model", ["single", "multi"])
@pytest.mark.parametrize("adversary", ["zero", "bisect", "cancel"])
@pytest.mark.parametrize("name", FAST)
def test_the_compiled_loop_plays_the_very_run_of_the_one_at_a_time_path(name, adversary, model):
    fields = {"adversary": adversary, "model": model, "horizon": 40}
    regret, estimates = run(rival(name), **fields)
    slow_regret, slow_estimates = run(rival(name), OneAtATime, **fields)
    assert regret == pytest.approx(slow_regret, abs=1e-7)
    assert regret.sum() > 0
    for fast, slow in zip(estimates, slow_estimates, strict=True):
        assert fast is slow is None or fast == pytest.approx(slow, abs=1e-7)


@pytest.mark.parametrize("model", ["single", "multi"])
@pytest.mark.parametrize("adversary", ["bisect", "cancel"])
def test_compiled_and_numpy_adversaries_give_the_same_means(adversary, model):
    fields = {"adversary": adversary, "model": model, "horizon": 40}
    assert run(gb.Oful, **fields)[0] == pytest.approx(
        run(gb.Oful, InBlocksOfOne, **fields)[0], abs=1e-7
    )


@pytest.mark.parametrize("name", ["greedy", "oful"])
def test_the_estimate_is_least_squares_at_sigma_1e_8(name):
    """Contexts that differ by 1e-8 make Z'Z singular to rounding, so an inverse would be lost."""
    bandit = gb.Bandit(
        dim=5, horizon=500, sigma=1e-8, noise=1e-10, contexts=lambda *s: np.ones(s[:3])
    )
    policy, world = setting_of(bandit, rival(name)).start(generator(0))
    blocks = list(play(policy, world, 500))
    rows, rewards = np.vstack([b.rows for b in blocks]), np.hstack([b.rewards for b in blocks])
    assert policy.estimate == pytest.approx(np.linalg.lstsq(rows, rewards)[0], abs=1e-5)
    assert policy.estimate == pytest.approx(world.truth, abs=0.01)


def test_memory_does_not_grow_with_the_horizon():
    def peak(horizon):
        blocks = play(
            *setting_of(gb.Bandit(dim=8, horizon=horizon), gb.Oful).start(generator(0)), horizon
        )
        next(blocks)
        tracemalloc.start()
        deque(blocks, maxlen=0)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(2**18) < 1.3 * peak(2**15)


@njit
def choose(state, contexts, rng):
    rounds, fault = state
    if rounds[0] == 70 and fault == 1:
        raise ArithmeticError("broken")
    return 9 if rounds[0] == 70 and fault == 2 else contexts[:, 0].argmax()


@njit
def update(state, arm, row, reward):
    state[0][0] += 1


def counting(fault):
    return lambda problem, rng: gb.CompiledPolicy(choose, update, (np.zeros(1), fault), rng)


@pytest.mark.parametrize(
    ("fault", "message"), [(1, "ArithmeticError: broken"), (2, ".*out of range")]
)
def test_a_failure_in_compiled_code_names_its_round(fault, message):
    with pytest.raises(PolicyError, match=f"round 71: {message}"):
        run(counting(fault), adversary="zero")


def test_a_compiled_policy_with_no_estimate_is_probed():
    regret, _ = run(counting(0), sigma=1e-3, theta=[1, 1, 0, 0])
    assert regret[:20].mean() < 0.01 < 0.5 < regret[20:].mean()


def test_the_compiled_example_plays_as_the_ordinary_one():
    examples = Path(__file__).parents[2] / "examples"
    names = [f"{examples}/linucb.py:LinUCB", f"{examples}/compiled_linucb.py:linucb"]
    found = gb.simulate(gb.Bandit(dim=4, horizon=200, contexts="sphere"), names, runs=2, jobs=1)
    assert found[names[1]].regret == pytest.approx(found[names[0]].regret, rel=1e-5)


def test_a_subclass_that_overrides_a_method_is_called():
    class Stubborn(gb.Oful):
        def choose(self, contexts):
            return np.zeros(1, dtype=int)

    bandit = gb.Bandit.k_armed([0, 1], horizon=50)
    assert gb.simulate(bandit, Stubborn, runs=1, jobs=1)["Stubborn"].regret[0, -1] == 50


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_policy_sees_a_global_that_changes_after_compiling(jobs):
    scope = {"__name__": "__main__", "ARM": 0, "njit": njit}
    exec("@njit\ndef arm(): return ARM\n@njit\ndef choose(s, c, r): return arm()", scope)
    choose, update = scope["choose"], njit(lambda state, arm, row, reward: None)

    def make(problem, rng):
        return gb.CompiledPolicy(choose, update, (), rng)

    def regret():
        bandit = gb.Bandit.k_armed([0, 1], horizon=50)
        return gb.simulate(bandit, make, runs=2, jobs=jobs)["make"].regret[:, -1].tolist()

    assert regret() == [50, 50]
    scope["ARM"] = 1
    assert regret() == [0, 0]


@pytest.mark.parametrize("options", [{"jobs": 1}, {"jobs": 1, "max_seconds": 600}], ids=str)
def test_a_measure_sees_a_global_that_changes_after_compiling(options):
    scope = {"SCALE": np.ones(1), "njit": njit}
    exec("@njit\ndef scale(): return SCALE[0]\n@njit\ndef y(n): return n * scale()", scope)
    theorem = gb.Theorem(id="t", statement="y <= 2 * n", measure=scope["y"], over={"n": 4})
    assert scope["y"](4) == 4
    for scale, verdict in ((3, "violated"), (1, "holds")):
        scope["SCALE"][0] = scale
        assert gb.check(theorem, **options).theorems[0].verdict == verdict


@pytest.mark.parametrize("mishap", ["*.nbi", "*.nbc", "no folder"])
def test_a_kernel_compiles_again_without_its_cache(tmp_path, monkeypatch, mishap):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (source := tmp_path / "twice.py").write_text("def twice(x): return 2 * x")

    def compiled():
        return kernel(runpy.run_path(str(source), run_name="__main__")["twice"])

    if mishap == "no folder":
        (tmp_path / "__pycache__").touch()
        monkeypatch.setenv("XDG_CACHE_HOME", str(source))
    else:
        compiled()(1)
        [file] = tmp_path.rglob(mishap)
        file.write_bytes(b"")
        _remove_empty_files.cache_clear()  # as in a new process
    assert compiled()(2) == 4
    again = compiled()
    assert (again(3), bool(again.stats.cache_hits)) == (6, mishap != "no folder")
