"""A slip that is planted in any step of a worked proof is the one that the result names."""

from dataclasses import replace

import pytest

from greedybounds import check, paper_claims

# The text that each step loses, what stands in its place, and the variables that are moved.
SLIPS = {
    "paper/proof": [
        ("sigma**2", "sigma", {}),
        ("* w ", "", {"sigma": 1e-4, "p": [8, 16, 32, 64]}),
        ("* error", "* error * sigma", {}),
    ],
    "gallery/oful-proof": [
        (" + 2 * log(1 / delta)", "", {"p": 2}),
        ("p * log", "log", {"p": 12}),
        (" + radius * width", "", {"p": 2}),
        ("<=", ">=", {"p": 2}),
        ("2 * p", "2", {"p": 4}),
    ],
}
PLANTED = [(id, number) for id, slips in SLIPS.items() for number in range(1, len(slips) + 1)]


@pytest.mark.parametrize("id", SLIPS)
@pytest.mark.usefixtures("no_portrait")
def test_the_proof_survives(id):
    [result] = check(id, jobs=1).theorems
    assert result.passed, result.reason
    assert len(result.steps) == len(SLIPS[id])


@pytest.mark.parametrize(("id", "number"), PLANTED)
@pytest.mark.usefixtures("no_portrait", "short_search")
def test_the_planted_step_is_named(id, number):
    [theorem], (right, wrong, fixed) = paper_claims(id), SLIPS[id][number - 1]
    *before, step = theorem.steps[:number]
    planted = replace(theorem.at(**fixed), steps=[*before, step.replace(right, wrong)])
    [result] = check(planted, jobs=1).theorems

    assert result.failed_step == number, result.reason
    assert not result.passed
    assert result.failing.counterexample
