"""Checking claims through the Python interface."""

import os
import re
import sys
import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from greedybounds import Claim, check, paper_claims
from greedybounds.engine.claims import MOST_TIMES, check_claims
from greedybounds.engine.sweep import Sweep


def root(x, rng):
    return x**0.5 * rng.lognormal(0, 0.1)


ROOT = Claim(id="root", measure=root, grid=[1, 10, 100, 1000], exponent=0.5, runs=8)


def one(claim, **options):
    [result] = check(claim, **{"jobs": 1} | options).claims
    return result


def test_figures_depend_on_the_seed_alone():
    alone = one("width-sparse", seed=5)
    together = check(["width-dense", "width-sparse", ROOT], seed=5, jobs=2).claims
    assert together[1] == alone
    assert together[2] == one(ROOT, seed=5)
    assert one("width-sparse", seed=6).slope != alone.slope
    assert len(set(alone.points[0].values)) == len(alone.points[0].values)


def test_a_simulation_is_the_same_on_one_job_and_two():
    assert one("re-sigma", jobs=2) == one("re-sigma")


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_job_has_one_blas_thread(jobs, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS")
    threads = replace(ROOT, measure=lambda *_: max(p["num_threads"] for p in threadpool_info()))
    assert {v for point in one(threads, jobs=jobs).points for v in point.values} == {1}


def test_claims_share_their_runs():
    calls = []
    counted = replace(ROOT, measure=lambda x, rng: calls.append(x) or root(x, rng))
    check([counted, replace(counted, id="again", side="at-least")], jobs=1)
    assert len(calls) == 4 * 8


def test_an_open_verdict_gets_more_runs_and_a_wider_interval():
    noisy = replace(ROOT, measure=lambda x, rng: x**0.5 * rng.lognormal(0, 0.8), side="exactly")
    result = one(noisy)
    assert (result.verdict, result.confidence) == ("tight", 0.99)
    assert len(result.points[0].values) > 8


def test_what_stays_open_says_what_would_settle_it():
    result = one(replace(ROOT, exponent=0.4, grid=[1, 3, 10, 30]))
    assert result.verdict == "inconclusive"
    assert len(result.points[0].values) == 8 * MOST_TIMES
    assert "would settle it" in result.reason


def test_a_quantile_is_fitted_in_place_of_the_mean():
    def rarely_large(x, rng):
        return (x if rng.random() < 0.3 else 1.0) * rng.lognormal(0, 0.05)

    claim = replace(ROOT, measure=rarely_large, grid=[10, 100, 1000], runs=200)
    assert one(replace(claim, quantile=0.5, exponent=0)).verdict == "tight"
    assert one(replace(claim, quantile=0.9, exponent=1)).verdict == "tight"


@pytest.mark.parametrize(
    ("measure", "message"),
    [
        (lambda x, rng: np.nan if x == 100 else 1.0, "root, at x = 100, run 0: .*NaN"),
        (lambda x, rng: 1 / 0, "ZeroDivisionError.*line"),
        (lambda x, rng: [1, 2], "one number"),
        (lambda x, rng: None, "one number"),
        (lambda x, rng: {"a": 1}, "one number"),
        (lambda x, rng: sys.exit(0), "SystemExit"),
    ],
)
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_crash_is_an_error_and_spares_other_claims(measure, message, jobs):
    report = check([replace(ROOT, measure=measure), replace(ROOT, id="sound")], jobs=jobs)
    assert [claim.verdict for claim in report.claims] == ["error", "tight"]
    assert re.search(message, report.claims[0].reason)
    assert not report.passed


def test_a_dead_worker_is_an_error():
    result = one(replace(ROOT, measure=lambda *_: os._exit(1)), jobs=2)
    assert result.verdict == "error"
    assert "worker died" in result.reason


def test_what_cannot_be_pickled_runs_here():
    lock = threading.Lock()
    assert one(replace(ROOT, measure=lambda x, rng: lock and root(x, rng)), jobs=2).passed


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_time_limit_ends_a_run_that_would_not(jobs):
    endless = replace(ROOT, measure=lambda *_: time.sleep(3600))
    result = one(endless, jobs=jobs, max_seconds=0.3)
    assert result.verdict == "inconclusive"
    assert "Cut short" in result.reason


def test_a_claim_cut_short_is_inconclusive_however_good_it_looks():
    sweep = Sweep(seed=0, jobs=1)
    assert check_claims(sweep, [ROOT])[0].verdict == "tight"
    sweep.out_of_time = True
    assert check_claims(sweep, [ROOT], scale=2)[0].verdict == "inconclusive"


def test_selection():
    assert [c.id for c in paper_claims("tmin-w*")] == ["tmin-width", "tmin-width-dense"]
    assert len(paper_claims("tmin-w*", profile="full")) == 5
    assert [c.id for c in paper_claims("tmin-width-nuclear")] == ["tmin-width-nuclear"]
    with pytest.raises(ValueError, match="did you mean single-horizon"):
        paper_claims("single-horizn")
    with pytest.raises(ValueError, match="2 claims have the id"):
        check([ROOT, replace(ROOT)])
