import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from greedybounds import Claim, check, fit_slope

T = 2.0 ** np.arange(8, 17)
CALIBRATION = runpy.run_path(str(Path(__file__).parents[3] / "scripts" / "calibrate.py"))


def noisy(curve, spread=0.05, runs=32):
    y = curve * np.random.default_rng(0).lognormal(0, spread, (runs, T.size))
    return np.tile(T, runs), y.ravel()


@pytest.mark.parametrize(
    ("slope", "side", "limit", "verdict"),
    [
        (0.5, "at-most", "large", "tight"),
        (0.2, "at-most", "large", "holds"),
        (0.8, "at-most", "large", "violated"),
        (0.2, "at-most", "small", "violated"),
        (0.8, "at-most", "small", "holds"),
        (0.2, "at-least", "large", "violated"),
        (0.8, "at-least", "large", "holds"),
        (0.2, "at-least", "small", "holds"),
        (0.8, "at-least", "small", "violated"),
        (0.2, "exactly", "large", "violated"),
        (0.8, "exactly", "small", "violated"),
        (0.6, "at-most", "large", "inconclusive"),
    ],
)
def test_each_side_and_limit(slope, side, limit, verdict):
    assert fit_slope(*noisy(T**slope), exponent=0.5, side=side, limit=limit).verdict == verdict


@pytest.mark.parametrize(
    ("curve", "ceiling", "verdict"),
    [
        (lambda x: x, 3, "violated"),
        (lambda x: x / 1000, 3, "inconclusive"),
        (lambda x: 5 * x**0.5, 3, "violated"),
        (lambda x: 5 * x**0.5, None, "tight"),
        (lambda x: 2.99 * x**0.5, 3, "tight"),
    ],
)
def test_the_ceiling(curve, ceiling, verdict):
    def measure(x, rng):
        return curve(x) * rng.lognormal(0, 0.05)

    claim = Claim(id="c", measure=measure, grid=T, exponent=0.5, rate=np.sqrt, ceiling=ceiling)
    assert check(claim, jobs=1).claims[0].verdict == verdict


def test_a_ratio_near_the_ceiling_gets_runs_until_it_is_told_from_it():
    def measure(x, rng):
        return 3 * x**0.5 * rng.lognormal(-0.125, 0.5)

    claim = Claim(id="c", measure=measure, grid=T, exponent=0.5, rate=np.sqrt, ceiling=3, runs=8)
    [result] = check(claim, jobs=1).claims
    assert result.verdict in ("tight", "holds", "inconclusive")
    assert max(len(point.values) for point in result.points) == 72


@pytest.mark.parametrize(("rate", "contradicts"), [(float, True), (lambda x: 50 + x**0.5, False)])
def test_a_rate_must_have_the_claimed_exponent(rate, contradicts):
    claim = Claim(id="c", measure=lambda x, rng: x**0.5, grid=T, exponent=0.5, rate=rate, runs=2)
    assert ("contradicts itself" in check(claim, jobs=1).claims[0].reason) == contradicts


def test_a_large_constant_behind_the_claim_does_not_refute_it():
    x = np.repeat(2.0 ** np.arange(10, 17), 32)
    for seed in range(10):
        y = (500 + x**0.5) * np.random.default_rng(seed).lognormal(0, 0.2, x.size)
        assert fit_slope(x, y, exponent=0.5, side="exactly").verdict == "inconclusive"


@pytest.mark.parametrize("curve", [500 + T**0.5, T**0.5 * np.log(T)])
def test_a_hidden_constant_or_log_is_not_tight_and_shows_its_bend(curve):
    fit = fit_slope(T, curve, exponent=0.5)
    assert fit.verdict != "tight"
    assert any("bends" in note and "--log-power" in note for note in fit.notes)


def test_a_declared_log_factor_is_divided_out():
    assert fit_slope(T, T**0.5 * np.log(T), exponent=0.5, log_power=1).slope == pytest.approx(0.5)


@given(
    early=st.floats(0, 0.55), late=st.floats(0.7, 2), knee=st.integers(3, 7), repeats=st.booleans()
)
def test_a_curve_that_ends_past_the_band_never_passes(early, late, knee, repeats):
    curve = T**early * np.maximum(T / T[knee], 1) ** (late - early)
    fit = fit_slope(*(noisy(curve, 0.02) if repeats else (T, curve)), exponent=0.5)
    assert fit.verdict in ("violated", "inconclusive")


def test_a_curve_that_flattens_out_of_the_band_is_not_tight():
    assert fit_slope(*noisy(np.minimum(T, T[-2]) ** 0.5), exponent=0.5).verdict == "holds"


def test_zeros():
    fit = fit_slope([1, 4, 16, 64], [0, 2, 4, 8], exponent=0.5)
    assert fit.slope == pytest.approx(0.5)
    assert "Left out x = 1" in fit.notes[0]
    among_runs = fit_slope([1, 1, 4, 4, 16, 16], [0, 2, 2, 2, 4, 4])
    assert [point.estimate for point in among_runs.points] == [1, 2, 4]
    vanishing = fit_slope(T, np.where(T < 2**15, 1.0, 0.0), exponent=0, side="at-least")
    assert vanishing.verdict == "inconclusive"


def test_too_few_points_are_inconclusive():
    fit = fit_slope([100, 400], [10, 20], exponent=0.5)
    assert (fit.verdict, fit.interval) == ("inconclusive", None)


def test_a_single_curve_is_warned_about():
    assert "run-to-run" in " ".join(fit_slope(T, T**0.5).notes)
    assert "run-to-run" in " ".join(fit_slope([*T, T[0]], [*T**0.5, 16]).notes)
    assert not fit_slope(*noisy(T**0.5)).notes


def test_nan_names_its_run():
    with pytest.raises(ValueError, match="nan in run b"):
        fit_slope([1, 2, 3], [1, np.nan, 3], run=["a", "b", "c"])


def test_an_open_verdict_says_what_would_settle_it():
    fit = fit_slope(*noisy(T**0.55, spread=0.8, runs=6), exponent=0.5, side="exactly")
    assert fit.verdict == "inconclusive"
    assert "would settle it" in fit.reason


def test_runs_that_differ_only_in_level_do_not_widen_the_slope():
    x, y = noisy(T**0.5, spread=0.01)
    run = np.repeat(np.arange(32), T.size)
    paired, unpaired = (fit_slope(x, y * (1 + run), run=labels).interval for labels in (run, None))
    assert np.ptp(paired) < np.ptp(unpaired) / 10


@pytest.mark.parametrize("noise", CALIBRATION["NOISES"])
def test_intervals_cover_at_the_fewest_runs(noise):
    """A quick guard: 300 trials have a standard error of 1.3%. The script takes more."""
    covered, violated = CALIBRATION["coverage"](noise, 8, 300)
    assert covered >= 0.92
    assert violated <= 0.02
