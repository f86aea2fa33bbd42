"""The claims' own data must be consistent, or a check could pass by construction."""

import ast
import math
from pathlib import Path

import pytest

import greedybounds
from greedybounds import Claim, paper_claims
from greedybounds.bounds import paper
from greedybounds.bounds.bandit.warm_start import t_zero
from greedybounds.bounds.language.claim import grid_points
from greedybounds.bounds.language.statement import Statement
from greedybounds.bounds.paper import CLAIMS, THEOREMS


@pytest.mark.parametrize("claim", CLAIMS, ids=str)
def test_declaration(claim):
    assert claim.tolerance <= (0.25 if claim.exponent == -4 else 0.15)
    assert claim.why or (claim.tolerance, claim.log_power) == (0.1, 0)
    assert claim.finding or "violated" not in claim.expected
    points = grid_points(claim)
    assert len(points) >= 4
    # What is divided out, and the exponent, make up the whole rate.
    constants = [p.predicted / p.divisor / p.x**claim.exponent for p in points]
    assert constants == pytest.approx([constants[0]] * len(points), rel=1e-9)
    assert claim.theorem in {theorem.id for theorem in THEOREMS}


def test_ids_are_distinct():
    assert len({claim.id for claim in CLAIMS}) == len(CLAIMS)


@pytest.mark.parametrize(
    ("id", "value"),
    [
        ("sample-size", 9),
        ("eigenvalue", 0.00360674),
        ("estimation-error", 1.302095),
        ("single-regret", 57.4157),
        ("multi-regret", 223.548),
        ("warm-start", 28800),
    ],
)
def test_bounds_at_a_worked_example(id, value):
    [theorem] = paper_claims(f"paper/{id}")
    values = {"C": 1, "w": 3, "sigma": 0.1, "kappa": 0.2, "T": 100, "n": 100, "k": 4}
    values["warm_start"] = 25
    values["delta"] = math.exp(-16)  # so that w^2 + log(1 / delta) is 25
    assert Statement(theorem.statement).bound(values) == pytest.approx(value, rel=1e-5)


def test_the_default_warm_start_is_the_theorems():
    assert t_zero(3, 0.1, 0.2, 4) == pytest.approx(28800)


def test_a_glob_selects_theorems_only_by_their_folder():
    assert paper_claims() == paper_claims("*")
    assert 0 < len(paper_claims("*single*")) < len(paper_claims())
    assert {claim.id for claim in paper_claims()} <= {claim.id for claim in CLAIMS}
    assert all(isinstance(claim, Claim) for claim in paper_claims("*single*"))
    assert paper_claims("paper/*", profile="full") == list(THEOREMS)
    assert len(paper_claims("paper/*")) == len(THEOREMS) - 9


@pytest.mark.parametrize(
    "file", sorted(Path(paper.__file__).parents[1].glob("[pg]a*/*.py")), ids=lambda f: f.stem
)
def test_a_theorems_file_imports_only_public_names(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module == "greedybounds":
            assert {name.name for name in node.names} <= set(greedybounds.__all__)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("greedybounds"):
            assert node.module.startswith(f"greedybounds.bounds.{file.parent.name}")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"grid": [0, 1, 2]}, "above 0"),
        ({"grid": [1, 1, 2]}, "repeats"),
        ({"exponent": float("nan")}, "exponent"),
        ({"tolerance": 0}, "tolerance"),
        ({"side": "below"}, "at-most"),
        ({"runs": 0}, "runs"),
        ({"quantile": 1.5}, "quantile"),
        ({"ceiling": 3}, "needs a rate"),
        ({"expected": ["inconclusive"]}, "expected"),
        ({"log_power": 1}, "above 1"),
        ({"measure": None}, "measure"),
        ({"statement": None}, "statement must be text"),
        ({"grid": [4, 16, 1e6], "log_power": 1000}, "log_power 1000 is too large"),
        ({"runs": 10**9}, "runs"),
        ({"grid": range(1, 10**9)}, "up to 100,000 values"),
        ({"grid": [(1, 2), (2, 4)]}, "use Theorem"),
    ],
)
def test_a_bad_claim_is_named(change, message):
    fields = {"id": "mine", "measure": lambda x, rng: x, "grid": [1, 2, 4], "exponent": 1}
    with pytest.raises(ValueError, match=f"claim mine: .*{message}"):
        Claim(**fields | change)
