import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from greedybounds.bounds.bandit.replay import EXPLORERS
from greedybounds.cli.replay import replay
from greedybounds.core.algorithms import Algorithm2
from greedybounds.core.arrays import generator
from greedybounds.core.environment import RecordedBandit
from greedybounds.core.norms import L1
from greedybounds.core.policy import Problem
from greedybounds.core.simulator import play
from greedybounds.core.validated import ValidatedAlgorithm2
from greedybounds.results.replay import Replayed

LABEL = r"$\bad$ [red]"
POLICY = """
import numpy as np

class Fixed:
    def __init__(self, problem, rng):
        print("chatter")
        self.rounds = 0
    def choose(self, contexts):
        return np.full(contexts.shape[0], {arm})
    def update(self, arms, rows, rewards):
        self.rounds += len(arms)
"""


@pytest.fixture
def run(tmp_path, capsys):
    x, z = generator(0).normal(size=(2, 120))
    labels = np.where(x > 0.2, "high", "low")
    pd.DataFrame({"x": x, "z": z, LABEL: labels}).to_csv(tmp_path / "data.csv", index=False)

    def run(arm=None, **options):
        if arm is not None:
            (tmp_path / "mine.py").write_text(POLICY.format(arm=arm))
            options["policy"] = f"{tmp_path / 'mine.py'}:Fixed"
        options = {"runs": 3, "jobs": 1, "out": tmp_path, "as_json": True} | options
        replay(str(tmp_path / "data.csv"), LABEL, **options)
        output = capsys.readouterr().out
        return json.loads(output) if options["as_json"] else output

    run.labels = labels
    return run


def test_figures_depend_on_the_seed_and_not_on_the_jobs(run):
    result = run()
    assert result["stderr"] > 0
    assert result["error_rate"] < 0.25
    assert run(jobs=2) == result
    assert run(seed=1)["error_rate"] != result["error_rate"]


def test_a_users_fixed_guess_errs_on_exactly_the_other_class(run):
    result = run(arm=0)
    assert result["error_rate"] == pytest.approx(np.mean(run.labels != run.labels[0]))
    baselines = {row["policy"]: row["error_rate"] for row in result["baselines"]}
    assert baselines["best constant guess"] == pytest.approx(np.mean(run.labels == "high"))
    assert baselines["episodic"] == run()["error_rate"]


def test_one_run_has_no_uncertainty_and_no_answer(run):
    result = run(runs=1)
    assert result["stderr"] is result["interval"] is None
    assert result["greedy_enough"] == {"episodic": None, "greedy": None}


def test_the_answer_is_in_words_and_the_plot_keeps_a_users_text(run, tmp_path):
    assert "Is greedy enough here?" in run(as_json=False)
    assert f"{LABEL} in data.csv" in ElementTree.parse(tmp_path / "replay.svg").getroot().itertext()


@pytest.mark.parametrize(
    ("arm", "message"),
    [
        (
            "9 * (self.rounds == 70)",
            "run 0: policy .*Fixed, round 71: ValueError: arm 9 is out of range",
        ),
        ("0 // (self.rounds - 70)", "run 0: policy .*Fixed, round 71: ZeroDivisionError"),
    ],
)
def test_a_policys_failure_names_the_run_and_round(run, arm, message):
    with pytest.raises(ValueError, match=message):
        run(arm=arm)


def test_a_policy_that_reads_later_rows_is_refused(run, tmp_path):
    source = POLICY.format(arm="int(np.asarray(contexts)[-1, 0, 1] > 0)")
    (tmp_path / "peeks.py").write_text(source + "    def quota(self): return 10")
    with pytest.raises(ValueError, match=r"run 0: policy .*, round \d+: .*looks at later rows"):
        run(policy=f"{tmp_path / 'peeks.py'}:Fixed")


@pytest.mark.parametrize("rounds", [1, 120])
def test_an_impossible_warm_start_is_refused(run, rounds):
    with pytest.raises(ValueError, match=r"at least 2 rounds.*under the 120"):
        run(warm_start=rounds)


def test_one_warm_pull_an_arm_is_enough_to_play(run):
    assert run(warm_start=2, runs=1)["warm_start"] == 2


@pytest.mark.parametrize(
    ("errors", "enough"),
    [([10, 11, 10, 11], True), ([20, 21, 20, 21], False), ([2, 22, 4, 20], None)],
)
def test_greedy_is_enough_only_when_the_interval_says_so(errors, enough):
    def mistakes(counts):
        return np.array(counts)[:, None]

    played = dict.fromkeys(EXPLORERS, mistakes([10] * 4)) | {"greedy": mistakes(errors)}
    unused = dict.fromkeys(Replayed.__dataclass_fields__)
    assert Replayed(**unused | {"rounds": [200], "mistakes": played}).is_enough("greedy") is enough


def test_validation_finds_a_radius_that_helps_when_theta_is_sparse():
    problem = Problem(
        dim=30, arms=2, horizon=120, shared_parameter=False, norm=L1(), warm_start=120
    )
    thetas = 30**0.5 * np.eye(2, 30)

    def error(make, run):
        rng = generator(run)
        rows = rng.normal(size=(120, 30)) / 30**0.5
        policy = make(problem, rng)
        list(
            play(policy, RecordedBandit(rows, rows @ thetas.T + rng.normal(0, 0.5, (120, 1))), 120)
        )
        return np.linalg.norm(policy.estimate - thetas)

    saved = [error(Algorithm2, run) - error(ValidatedAlgorithm2, run) for run in range(8)]
    assert np.mean(saved) > 3 * np.std(saved, ddof=1) / np.sqrt(8)
