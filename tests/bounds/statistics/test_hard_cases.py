"""Curves that mislead a slope. The calibration script measures these on many more seeds."""

import runpy
from pathlib import Path

import pytest

SCRIPT = runpy.run_path(str(Path(__file__).parents[3] / "scripts" / "calibrate_hard_cases.py"))


def name(case):
    return f"{case.truth} {case.claimed}"


def verdicts(case, seeds=3):
    return [SCRIPT["verdicts"](case, seed)[0] for seed in range(seeds)]


def right(case):
    return SCRIPT["PASSES"] if case.is_true else ("violated",)


def test_no_misleading_curve_is_judged_wrongly_and_many_are_decided():
    rightly = 0
    for case in SCRIPT["MISLEADING"]:
        if "Cauchy" in case.truth:  # its tail is followed at each point, for three seconds
            case = case._replace(grid=case.grid[::3])
        found = verdicts(case, seeds=1)
        assert set(found) <= {*right(case), "inconclusive"}, name(case)
        rightly += len(found) - found.count("inconclusive")
    # About half of the cases cannot be told from their rivals on their grids.
    assert rightly >= len(SCRIPT["MISLEADING"]) / 5


@pytest.mark.parametrize("case", SCRIPT["WELL_BEHAVED"], ids=name)
def test_a_well_behaved_curve_is_decided_rightly(case):
    """At 30% noise, T^(1/4) is now and then not told from a constant plus √T, and stays open."""
    found = verdicts(case)
    assert set(found) <= {*right(case), "inconclusive"}
    assert found.count("inconclusive") <= (case.truth == "T^(1/4)")
