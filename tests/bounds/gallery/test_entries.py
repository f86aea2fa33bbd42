"""Each entry runs, and has a wrong neighbour that is refuted, so none passes for want of power."""

from dataclasses import replace

import pytest

from greedybounds import check, paper_claims

ENTRIES = {each.id.removeprefix("gallery/"): each for each in paper_claims("gallery/*")}
CHEAP = [
    "greedy-intercept",
    "elliptical-potential",
    "explore-then-commit",
    "escape-through-a-mesh",
    "least-squares",
    "largest-singular-value",
    "smallest-singular-value",
    "khintchine",
    "follow-the-leader",
    "three-block-admm",
    "matrix-squares",
]
# In an entry with no measure, a part of the statement and what replaces it.
SLIPS = {
    "elliptical-potential": ("2 p", "p"),
    "commutator": (r"\sqrt{2}", "1.4"),
    "khintchine": (r"\sqrt{2}", "1.4"),
}
# Each one's bound, or None for its own, and the part of the domain that is searched.
NEIGHBOURS = {
    "smoothed-greedy": (
        "C * sqrt(T * log(T)) / sigma**2",
        {"T": 256, "sigma": 0.5, "adversary": "zero"},
    ),
    "batched-greedy": (None, {"sigma": 0.0}),
    "covariate-diversity": ("C / T**0.25", {"T": (64, 1024)}),
    "greedy-first": (None, {"policy": "greedy"}),
    "lasso-bandit": ("C * sqrt(T * log(p * T)) / sqrt(s)", {"T": 128, "p": 64}),
    "oful": ("p * sqrt(T) * log(T) / 4", {"p": 2, "T": 32}),
    "oful-proof": ("radius * t**0.125 / 2", {"p": 2}),
    "thompson-sampling": ("p**1.5 * sqrt(T) * log(T) / 14", {"p": 2, "T": 32}),
    "self-normalised": ("delta / 4", {"T": 1000}),
    "ucb1": ("log(T) / gap + 4.3 * gap", {"T": 2048}),
    "explore-then-commit": ("C * sqrt(k * T)", {}),
    "hoeffding": ("sqrt(log(1 / delta) / (3 * n))", {"delta": 1e-9, "n": 100}),
    "bernstein": (
        "sqrt(2 * n * p * (1 - p) * log(1 / delta))",
        {"delta": 1e-9, "n": 100, "p": 0.01},
    ),
    "laurent-massart": (
        "d + 2 * sqrt(d * log(1 / delta)) + log(1 / delta)",
        {"delta": 1e-9, "d": 1},
    ),
    "basis-pursuit": ("C * p", {"s": 1}),
    "transition-width": ("C", {}),
    "escape-through-a-mesh": ("sqrt(n - 1) - w / 2", {}),
    "lasso": ("C * kappa * sqrt(log(p) / n)", {"n": 256, "p": 32, "kappa": 1.0}),
    "least-squares": ("C * p**0.25 / sqrt(n) / sigma", {"sigma": 1.0}),
    "largest-singular-value": ("sqrt(n) + sqrt(p) / 2", {}),
    "smallest-singular-value": ("C * sqrt(n)", {"n": (8, 32), "p": (4, 32)}),
    "sample-covariance": ("C * sqrt(p / n)", {"n": 8}),
    "longest-job-first": ("1.15", {}),
    "hedge": ("sqrt(T * log(k) / 2) / 2", {"T": 32}),
}


@pytest.mark.parametrize("name", CHEAP)
def test_a_cheap_entry_comes_out_as_expected(name):
    [result] = check(ENTRIES[name], jobs=1).theorems
    assert result.passed, result.reason
    assert result.file == f"bounds/gallery/{name.replace('-', '_')}.py"
    assert all(part in result.about for part in ("Setting: ", "Source: "))


@pytest.mark.usefixtures("short_search")
def test_the_simplified_radius_is_refuted_in_one_dimension():
    [result] = check(replace(ENTRIES["simplified-radius"], effort=0.25), jobs=1).theorems
    assert (result.verdict, result.counterexample["p"]) == ("violated", 1)
    assert result.passed, result.reason


@pytest.mark.parametrize("name", sorted(ENTRIES.keys() - CHEAP))
@pytest.mark.usefixtures("short_search", "no_portrait", "few_chains")
def test_a_costly_entry_is_near_its_bound_at_one_setting(name):
    theorem = ENTRIES[name]
    lowest = {n: v[0] for n, v in theorem.over.items() if isinstance(v, tuple)}
    lowest |= {n: theorem.over[n][1] for n in lowest.keys() & {"sigma", "gap", "delta"}}
    theorem = replace(theorem, steps=())  # test_worked_proofs.py checks those
    theorem = replace(theorem, effort=0.05)
    [result] = check(theorem.at(**lowest), jobs=1).theorems
    assert result.instance.keys() >= theorem.forall.keys()
    assert 0.02 < result.constant < 50


def test_every_true_entry_has_a_wrong_neighbour():
    assert NEIGHBOURS.keys() | SLIPS.keys() == {
        n for n, each in ENTRIES.items() if "violated" not in each.expected
    }


@pytest.mark.parametrize("name", NEIGHBOURS)
@pytest.mark.usefixtures("short_search", "no_portrait", "few_chains")
def test_a_wrong_neighbour_is_refuted(name):
    theorem, (bound, over) = ENTRIES[name], NEIGHBOURS[name]
    quantity, relation, own = theorem.statement.split(" ", 2)
    over = dict(over)
    policy = over.pop("policy", theorem.policy)
    wrong = replace(
        theorem.at(**over),
        statement=f"{quantity} {relation} {bound or own}",
        policy=policy,
        steps=(),
    )
    [result] = check(replace(wrong, effort=min(theorem.effort, 0.5)), jobs=1).theorems
    assert result.verdict == "violated", result.reason


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_in_a_formula_is_refuted_exactly(name):
    wrong = replace(ENTRIES[name], statement=ENTRIES[name].statement.replace(*SLIPS[name]))
    [result] = check(wrong, jobs=1).theorems
    assert (result.verdict, result.certified) == ("violated", True)
