"""The search refutes the paper's bounds with one factor wrong, and tells w from sqrt(p)."""

import json
from dataclasses import replace

import pytest

from greedybounds import check, paper_claims
from greedybounds.bounds.paper import estimation_error, single_regret

SMALL = {"p": 8, "s": 2, "k": 2, "adversary": "bisect"}


def result_of(id, bound=None, **over):
    [theorem] = paper_claims(f"paper/{id}")
    statement = (
        theorem.statement.partition("C * ")[0] + f"C * {bound}" if bound else theorem.statement
    )
    return check(replace(theorem.at(**over), statement=statement), jobs=1).theorems[0]


@pytest.mark.parametrize(
    ("id", "bound", "over", "variable"),
    [
        ("single-regret", "kappa * w * T**0.25 / sigma", SMALL | {"sigma": 1e-4}, "T"),
        ("single-regret", "kappa * w * sqrt(T / sigma)", SMALL | {"T": 128}, "sigma"),
        (
            "multi-regret",
            "kappa * w * sqrt(T) / sigma",
            SMALL | {"k": (2, 16), "p": 6, "sigma": 0.1, "T": 1024},
            "k",
        ),
        (
            "estimation-error",
            "kappa / (sigma * sqrt(n))",
            {
                "k": 2,
                "sigma": 0.1,
                "kappa": 1e-4,
                "adversary": "zero",
                "n": 512,
                "norm": "dense",
                "s": 1,
                "p": (4, 32),
            },
            "p",
        ),
    ],
    ids=["fourth root of T", "root of sigma", "no root of k", "no w"],
)
@pytest.mark.usefixtures("short_search", "no_portrait")
def test_a_wrong_neighbour_is_refuted(id, bound, over, variable):
    result = result_of(id, bound, **over)
    assert result.verdict == "violated", result.reason
    assert variable in [p.variable for p in result.profiles if p.verdict == "violated"]


@pytest.mark.usefixtures("short_search", "no_portrait", "few_chains")
def test_the_error_needs_its_log_of_1_over_delta():
    tail = estimation_error.TAIL
    lacking = replace(
        tail,
        statement=estimation_error.MEAN.statement,
        over=tail.over | {"p": 2, "s": 1, "delta": (1e-4, 0.5)},
        derived=tail.derived | {"n": "64"},
    )
    [result] = check(lacking, jobs=1).theorems
    assert result.verdict == "violated", result.reason


@pytest.mark.parametrize(
    "structure",
    [
        {"norm": "group:2", "s": 2, "p": [16, 32, 64, 128, 256]},
        {"norm": "nuclear", "s": 1, "p": [16, 36, 100, 256]},
        {"norm": "ksupport:3", "s": 4, "theta": "graded", "p": [16, 32, 64, 128]},
    ],
    ids=lambda structure: structure["norm"],
)
@pytest.mark.usefixtures("short_search")
def test_regret_follows_w_and_not_the_root_of_p(structure):
    """Both bounds are read against the same runs, as the streams depend on the setting alone."""
    theorem = replace(single_regret.MEAN, id="width")
    over = {"k": 2, "sigma": 1e-4, "kappa": [1e-6, 1e-4], "adversary": "bisect", **structure}
    domain = {name: value for name, value in (theorem.over | over).items() if name != "T"}
    theorem = replace(theorem, over=domain, derived={"warm_start": "2 * p", "T": "8 * p"})
    root = replace(theorem, id="root", statement=theorem.statement.replace("* w *", "* sqrt(p) *"))
    [by_width], [by_root] = (
        [p for p in r.profiles if p.variable == "p"]
        for r in check([theorem, root], jobs=1).theorems
    )
    assert by_width.verdict in ("tight", "holds")
    assert by_root.interval[1] < 0
    assert abs(by_width.slope) < abs(by_root.slope) / 2


@pytest.mark.usefixtures("short_search", "no_portrait")
def test_a_user_checks_it_at_their_own_parameters(cli):
    over = ("--over", "p=50", "--over", "s=5", "--over", "k=10", "--over", "sigma=0.3")
    over += ("--over", "kappa=0.1")
    status, out, _ = cli(
        "check", "paper/single-regret", *over, "--norm", "group:5", "--jobs", 1, "--json"
    )
    [result] = json.loads(out)["theorems"]
    assert (status, result["worst"]["setting"]["norm"]) == (0, "group:5")
    assert 0.5 < result["constant"] < 5
