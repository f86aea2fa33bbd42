"""Theorems, claims, slices and tables share one verdict function, so they agree on equal runs."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

import greedybounds as gb

GRID = [64 * 2**i for i in range(7)]


def drawn_curve(seed):
    """Return points near a power of T, with a lower-order term, and a little scatter."""
    rng = np.random.default_rng(seed)
    power, added = rng.choice([0.3, 0.5, 0.5, 0.58, 0.75, 1.0]), rng.choice([0, 0, 0.5])
    scatter = rng.lognormal(0, rng.choice([0.002, 0.02]), len(GRID))
    shape = (np.array(GRID) / GRID[0]) ** power + added
    return dict(zip(GRID, shape * scatter, strict=True))


def verdicts_with_a_constant(points):
    def measure(T, rng):
        return points[T]

    statement = "y <= C * sqrt(T)"
    theorem = gb.Theorem(id="t", statement=statement, measure=measure, over={"T": GRID})
    claim = gb.Claim(id="c", measure=measure, grid=GRID, exponent=0.5)
    report = gb.check([theorem, claim, theorem.slice("s", along="T", grid=GRID)], jobs=1)
    table = pd.DataFrame({"T": GRID, "y": points.values()})
    fits = [*gb.fit(table, x="T", y="y", exponent=0.5), *gb.fit(table, theorem=statement)]
    return [each.verdict for each in (*report.checked, *fits)]


def test_with_a_constant_equal_points_get_equal_verdicts():
    found = [verdicts_with_a_constant(drawn_curve(seed)) for seed in range(16)]
    assert all(verdicts == [verdicts[0]] * 5 for verdicts in found), found
    assert {verdicts[0] for verdicts in found} == {"tight", "holds", "violated", "inconclusive"}


def scaled(level, spread, n, rng):
    return level * n * rng.lognormal(-(spread**2) / 2, spread)


@pytest.mark.parametrize("sign", ["<=", ">="])
def test_with_stated_constants_equal_runs_get_equal_verdicts(sign):
    """The table gets the very runs that the slice drew, and the theorem draws from the same law."""
    rng, grid, seen = np.random.default_rng(0), [2, 8, 32], set()
    for seed, ratio in enumerate([0.5, 0.7, 0.97, 0.97, 1.3, 2.0]):
        level = ratio if sign == "<=" else 1 / ratio
        measure = partial(scaled, level, rng.choice([0.05, 0.2]))
        theorem = gb.Theorem(id="t", statement=f"y {sign} n", measure=measure, over={"n": grid})
        report = gb.check([theorem, theorem.slice("s", along="n", grid=grid)], seed=seed, jobs=1)
        runs = [(point.x, value) for point in report.claims[0].points for value in point.values]
        [fit] = gb.fit(pd.DataFrame(runs, columns=["n", "y"]), x="n", theorem=f"y {sign} n")
        assert [each.verdict for each in report.checked] == [fit.verdict] * 2, (ratio, seed)
        seen.add(fit.verdict)
    assert seen == {"tight", "holds", "violated"}


@pytest.mark.parametrize("spread", [0.5, 1.5, 2.5])
@pytest.mark.usefixtures("few_chains")
def test_a_skewed_mean_on_its_bound_is_refuted_by_no_front_end(spread, monkeypatch):
    # A skewed mean misleads on few runs, so the last doublings would add only time.
    monkeypatch.setattr("greedybounds.engine.claims.MOST_TIMES", 2)
    measure = partial(scaled, 1, spread)
    theorem = gb.Theorem(id="t", statement="y >= n", measure=measure, over={"n": 1})
    theorem = replace(theorem, effort=1 if spread < 1 else 0.1)
    path = {"grid": [1, 2, 3]} if spread < 2 else {"grid": [1, 2, 3], "runs": 512}
    report = gb.check([theorem, theorem.slice("s", along="n", **path)], jobs=1)
    rng = np.random.default_rng(0)
    runs = [(n, measure(n=n, rng=rng)) for n in (1, 2, 3) for _ in range(32)]
    fits = gb.fit(pd.DataFrame(runs, columns=["n", "y"]), x="n", theorem="y >= n")
    assert {each.verdict for each in (*report.checked, *fits)} <= {"tight", "holds", "inconclusive"}
    assert spread > 1 or report.theorems[0].verdict == "tight"
