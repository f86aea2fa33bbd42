"""Searching for the adversary and for theta*."""

import hashlib
import json
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import greedybounds as gb
from greedybounds.bounds.bandit.description import setting_of, with_finds
from greedybounds.bounds.bandit.family import Strategies, Strategy, Truths
from greedybounds.bounds.bandit.words import adversary_in_words
from greedybounds.bounds.language.domain import Values
from greedybounds.bounds.theorems.theorem import domain_of
from greedybounds.catalog.policies import load_policy
from greedybounds.core import adversaries, simulator
from greedybounds.core.arrays import generator, unit

SMALL = gb.Bandit(dim=5, arms=3, horizon=200, warm_start=21, sigma=0.05)


def drawn(seed):
    space = Strategies()
    return Strategy(space.project(space.numbers(generator(seed).random(space.shape))))


def played(bandit, policy, paired=True, seed=0):
    player, world = setting_of(bandit, load_policy(policy), paired=paired).start(generator(seed))
    return list(simulator.play(player, world, bandit.horizon)), world


def joined(blocks, name):
    return np.concatenate([getattr(block, name) for block in blocks])


class OneByOne:
    """Greedy, without its compiled loop."""

    def __init__(self, problem, rng):
        inner = load_policy("greedy")(problem, rng)
        self.inner, self.choose, self.update = inner, inner.choose, inner.update

    @property
    def estimate(self):
        return self.inner.estimate


class Hidden:
    def __init__(self, problem, rng):
        inner = load_policy("episodic")(problem, rng)
        self.inner = inner

    def choose(self, contexts):
        return self.inner.choose(contexts)

    def update(self, *rounds):
        self.inner.update(*rounds)


class HiddenInBlocks(Hidden):
    def quota(self):
        return self.inner.quota()


class Unblocked(Hidden):
    @property
    def estimate(self):
        return self.inner.estimate


@pytest.mark.parametrize("policy", ["episodic", "oful"])
@pytest.mark.parametrize("name", ["zero", "bisect", "cancel"])
@pytest.mark.parametrize("model", ["single", "multi"])
def test_the_built_in_adversaries_are_members(name, policy, model):
    member = Strategy(Strategies().starts()[name])
    own, same = (
        joined(played(replace(SMALL, model=model, adversary=each), policy, False)[0], "regret")
        for each in (name, member)
    )
    assert own.any()
    assert same == pytest.approx(own, abs=1e-12)


@pytest.mark.parametrize(("quick", "plain"), [("episodic", Unblocked), ("greedy", OneByOne)])
@pytest.mark.parametrize("model", ["single", "multi"])
def test_every_path_shows_the_same_means_of_length_at_most_1(quick, plain, model):
    bandit = replace(SMALL, model=model, adversary=drawn(1), sigma=1e-3, noise=1e-4)
    if quick == "episodic" and model == "single":  # its random arms are drawn by the block
        bandit = replace(bandit, warm_start=1, horizon=3)
    first, second = (joined(played(bandit, each)[0], "contexts") for each in (quick, plain))
    assert first == pytest.approx(second, abs=1e-4)
    assert 0.99 < np.linalg.norm(first, axis=2).max() < 1.01


@pytest.mark.parametrize("policy", ["episodic", "greedy"])
def test_built_in_policies_keep_their_quick_path(policy, monkeypatch):
    monkeypatch.delattr(simulator._Run, "_one_by_one")
    blocks, _ = played(replace(SMALL, adversary=drawn(2), horizon=2000), policy)
    assert len(blocks) < 10


@pytest.mark.parametrize("paired", [False, True])
def test_phases_and_cycles_are_kept(paired):
    rows = np.zeros((16, adversaries.COLUMNS))
    rows[:, adversaries.TRUTH] = np.repeat(np.arange(1, 9) / 10, 2)
    bandit = replace(SMALL, arms=2, sigma=0.0, adversary=Strategy(rows))
    blocks, world = played(bandit, "episodic", paired)
    t = np.arange(bandit.horizon)
    assert joined(blocks, "rows") @ world.truth == pytest.approx((1 + t % 4 + 4 * (t >= 21)) / 10)


def test_it_can_show_the_direction_that_the_data_has_seen_least():
    rows = np.zeros((16, adversaries.COLUMNS))
    rows[0:8, adversaries.ACROSS.start], rows[8:, adversaries.LEAST_SEEN] = 1, 1
    blocks, world = played(replace(SMALL, dim=2, sigma=0.0, adversary=Strategy(rows)), "greedy")
    along = joined(blocks, "rows") @ world.truth
    assert along[:63] == pytest.approx(1.0 * (np.arange(63) >= 21))
    assert along[63] == pytest.approx(0)


@pytest.mark.parametrize("changed", ["perturbation", "coin"])
def test_it_sees_neither_the_perturbation_nor_the_policys_coin(changed, monkeypatch):
    """From one round on, those are drawn anew. That round's means stay, and later ones react."""
    bandit, turn = replace(SMALL, adversary=drawn(3)), 30

    def means(is_changed):
        class Tosses(OneByOne):
            def __init__(self, problem, rng):
                super().__init__(problem, rng)
                self.choose, self.coins = self.toss, generator(0).integers(3, size=200)
                self.coins[turn:] += is_changed and changed == "coin"
                self.coins = iter(self.coins % 3)

            def toss(self, contexts):
                return np.array([next(self.coins)])

        added = []

        def standard_normal(shape, rng):
            draws = rng.standard_normal(shape)
            if shape == (200, 3, 5):
                draws[turn:] *= -1 if is_changed and changed == "perturbation" else 1
                added.append(world.sigma * draws)
            return draws

        player, world = setting_of(bandit, Tosses, paired=True).start(generator(0))
        monkeypatch.setattr("greedybounds.core.normals.standard_normal", standard_normal)
        return joined(list(simulator.play(player, world, 200)), "contexts") - added[0]

    gaps = np.abs(means(False) - means(True)).max(axis=(1, 2))
    assert gaps[: turn + 1].max() < 1e-12 < 1e-4 < gaps[turn + 1]


@pytest.mark.parametrize("noise", [1e-12, 1e-10])
def test_a_tilt_makes_each_round_cost_nearly_twice_the_error(noise):
    """Bisect's worse arm loses the distance between the two directions, and a tilt adds to it."""
    tilted = Strategy(Strategies().starts()["tilted bisect"])
    bandit = replace(SMALL, arms=2, sigma=1e-10, noise=noise, warm_start=20, horizon=21)
    plain, raised = (
        joined(played(replace(bandit, adversary=each), "episodic")[0], "regret")
        for each in ("bisect", tilted)
    )
    cosine = 1 - plain[-1] ** 2 / 2
    assert raised[-1] / plain[-1] == pytest.approx(1 + 0.9 * cosine)


def test_a_strategy_of_format_3_is_played_and_searched_from_as_it_was():
    path = Path(__file__).parents[1] / "results/samples/report-format-3.json"
    [result] = [each for each in gb.load_report(path).theorems if "strategy" in each.instance]
    rows, space = result.instance["strategy"], Strategies()
    strategy = gb.Bandit(adversary=f"{path}:{result.id}").adversary
    assert strategy.name == f"searched {hashlib.sha256(rows.tobytes()).hexdigest()[:8]}"
    untilted = np.c_[rows, np.zeros(len(rows))]
    assert np.array_equal(strategy.table(2), Strategy(untilted).table(2))
    assert space.numbers(space.units(rows)) == pytest.approx(untilted)


def test_hiding_the_estimate_gains_nothing():
    rows = Strategies().starts()["bisect"]
    rows[:, adversaries.ESTIMATE] = 0.3
    bandit = replace(SMALL, sigma=1e-3, noise=1e-3, adversary=Strategy(rows))
    found = gb.simulate(bandit, {"shown": "episodic", "hidden": HiddenInBlocks}, runs=8, jobs=1)
    shown, hidden = (found[name].regret_last_half.mean() for name in ("shown", "hidden"))
    assert hidden > 0.9 * shown > 5
    assert "probing" in found["hidden"].notes[0]


@pytest.mark.parametrize("norm", ["l1", "group:4", "nuclear:4x4"])
def test_theta_keeps_its_structure_and_size(norm):
    bandit = gb.Bandit(dim=16, arms=2, model="multi", norm=norm, sparsity=2, theta="any")
    space = Truths(lambda values: bandit).at({})
    for numbers in (generator(0).uniform(-1, 1, (2, 16)), np.zeros((2, 16)), np.eye(2, 16)):
        thetas = space.project(numbers)
        assert thetas == pytest.approx(unit(thetas)) == space.project(thetas)
        for theta in thetas:
            square = theta.reshape(4, 4)
            parts = {"l1": theta, "group:4": square.any(axis=1)}
            sizes = parts.get(norm, np.linalg.svdvals(square).round(9))
            assert np.count_nonzero(sizes) == 2
    assert with_finds(bandit, {"theta*": thetas}).structure.norm == bandit.structure.norm


def theorem(bandit, **fields):
    fields = {"statement": "regret <= C", "policy": "greedy"} | fields
    return gb.Theorem(id="mine", bandit=bandit, **fields)


def test_a_new_instance_makes_a_new_bandit():
    domain = domain_of(theorem(replace(SMALL, adversary="any")))
    values = Values(domain, domain.examples[0])
    for strategy in map(drawn, (1, 2)):
        values["strategy"] = strategy.rows
        assert domain.measure.bandit(values).adversary.name == strategy.name


def test_any_may_be_a_field_a_variable_or_come_from_a_function():
    for each in (
        theorem(SMALL).at(adversary="any"),
        theorem(lambda p: gb.Bandit(dim=p, adversary="any"), over={"p": (3, 6)}),
    ):
        assert list(domain_of(each).forall) == ["strategy"]
        assert {"adversary", "theta"} & domain_of(each).held_fixed().keys() == {"theta"}


def test_a_pass_says_which_option_would_search_further():
    [result] = gb.check(theorem(SMALL, statement="regret <= T"), jobs=1).theorems
    assert "--adversary any --theta any" in result.reason


def test_words():
    rows = Strategies().starts()["bisect"]
    said = adversary_in_words(Strategy(rows), replace(SMALL, arms=2))
    assert "disagree. Throughout, arm 1 gets ±(1 d); arm 2 gets ±(-1 d)." in said


@pytest.mark.usefixtures("short_search")
def test_greedy_is_refuted_and_the_find_is_played_again(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = "--policy greedy --sigma 0 --dim 2 --arms 2 --warm-start 8 --horizon 128"
    options += " --adversary any --theta any --effort 0.25 --jobs 1 --out ."
    status, out, _ = cli("check", "--theorem", "regret <= p * sqrt(T)", *options.split())
    [result] = json.loads((tmp_path / "report.json").read_text())["theorems"]
    assert (status, result["verdict"]) == (1, "violated")
    assert "Searched adversary: It " in out
    assert "cumulative regret" in (tmp_path / "report.html").read_text()
    means = {name: mean for name, (mean, _) in result["find"]["means"].items()}
    assert means["searched"] > 3 * max(means[name] for name in adversaries.ADVERSARIES)

    again = ["--policy", "greedy", "--policy", "oful", "--jobs", "1", "--runs", "64", "--json"]
    _, out, _ = cli("simulate", *shlex.split(result["find"]["options"]), *again)
    greedy, oful = json.loads(out)
    assert greedy["regret"] == pytest.approx(means["searched"], rel=0.3)
    assert oful["regret"] < greedy["regret"] / 2
    assert gb.Bandit(adversary="report.json:theorem").adversary.name == greedy["adversary"]
    with pytest.raises(ValueError, match="no searched adversary for other; it has one for theorem"):
        gb.Bandit(adversary="report.json:other")


@pytest.mark.usefixtures("short_search")
def test_simulate_searches_and_stores_its_find(tmp_path, monkeypatch):
    monkeypatch.setattr("greedybounds.engine.search.proposer._QUICK_WORK", 0.1)
    bandit = gb.Bandit(dim=2, arms=2, horizon=128, warm_start=8, sigma=0, adversary="any")
    found = gb.simulate(bandit, "greedy", jobs=1, out=tmp_path)["greedy"]
    usual = gb.simulate(replace(bandit, adversary="bisect"), "greedy", jobs=1)["greedy"]
    assert found.regret[:, -1].mean() > usual.regret[:, -1].mean()
    stored = replace(bandit, adversary=f"{tmp_path}/searched.json:greedy")
    assert np.array_equal(gb.simulate(stored, "greedy", jobs=1)["greedy"].regret, found.regret)


@pytest.mark.parametrize("text", ["", "[]", '{"theorems": [{"id": "a", "worst": 3}]}'])
def test_a_damaged_report_is_refused(tmp_path, text):
    (tmp_path / "r.JSON").write_text(text)
    with pytest.raises(ValueError, match="cannot read the adversary in"):
        gb.Bandit(adversary=f"{tmp_path}/r.JSON:a")


def test_what_cannot_be_searched_is_refused(cli, tmp_path):
    with pytest.raises(ValueError, match="needs a context per arm"):
        gb.Bandit(model="multi", shared_context=True, adversary="any")
    status, _, err = cli("check", "single-arms", "--adversary", "any", "--out", tmp_path)
    assert status == 2
    assert "not in a claim" in err
