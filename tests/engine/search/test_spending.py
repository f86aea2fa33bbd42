"""Where a check spends its runs, and what it tells a person who waits."""

import itertools
import math

import pytest

import greedybounds as gb
from greedybounds.api import Interrupted, Sweep, check_on
from greedybounds.bounds.verdict.findings import Purpose
from greedybounds.engine.search.allocator import Allocator

OVER = {"n": (2, 256), "p": (2, 64)}


def theorem(statement, measure, id="t", **fields):
    return gb.Theorem(id=id, statement=statement, measure=measure, **{"over": OVER} | fields)


def check(*stated, **options):
    [result] = gb.check(theorem(*stated), jobs=1, **options).theorems
    return result


def test_a_measure_with_no_noise_is_run_about_once_at_a_setting():
    calls = []
    result = check("y <= C * sqrt(n * p)", lambda n, p, rng: calls.append((n, p)) or (n * p) ** 0.5)
    assert (result.verdict, result.constant) == ("tight", pytest.approx(1))
    assert result.runs <= len(calls) < 1.05 * result.runs  # some points are computed again
    assert len(calls) < 1.3 * len(set(calls))


def test_a_blatant_violation_takes_fewer_runs_than_a_pass():
    def measure(n, p, rng):
        return n * p * rng.lognormal(0, 0.1)

    false, true = check("y <= C", measure), check("y <= C * n * p", measure)
    assert (false.verdict, true.verdict) == ("violated", "tight")
    assert false.runs < true.runs / 2


@pytest.mark.parametrize(("expected", "sharpens"), [(("tight", "holds"), False), ("tight", True)])
def test_a_check_from_a_baseline_tells_tight_from_holds_only_if_it_must(
    expected, sharpens, monkeypatch
):
    def supply(allocator, requests):
        purposes.update(each.purpose for each in requests)
        return usual(allocator, requests)

    fields = {"over": {"n": (2, 16)}, "expected": expected}
    stated = theorem("y <= C", lambda n, rng: rng.lognormal(0, 0.5), **fields)
    [stored] = gb.check(stated, seed=99, jobs=1).theorems
    purposes, usual = set(), Allocator.supply
    monkeypatch.setattr(Allocator, "supply", supply)
    for seed in range(3):
        check_on(Sweep(seed=seed, jobs=1), [stated], baseline=stored)
    assert (Purpose.SHARPEN in purposes) == sharpens


def test_growth_that_was_mended_is_not_refuted_on_the_word_of_its_baseline():
    """One first look in ten takes this plateau for growth, so each must be confirmed."""

    def measure(n, rng):
        return math.sqrt(min(n, cap)) * rng.lognormal(0, 0.6)

    stated, cap = theorem("y <= C", measure, over={"n": (4, 256)}), math.inf
    [stored] = gb.check(stated, seed=99, jobs=1).theorems
    assert stored.verdict == "violated"
    cap = 100
    reports = (check_on(Sweep(seed=seed, jobs=1), [stated], baseline=stored) for seed in range(20))
    assert "violated" not in {report.theorems[0].verdict for report in reports}


def test_a_costly_setting_beyond_the_range_gets_fewer_runs():
    sizes = []

    def measure(T, rng):
        sizes.append(T)
        return math.sqrt(T) * rng.lognormal(0, 0.3)

    stated = theorem("y <= C * log(T)", measure, over={"T": (64, 4096)})
    assert gb.check(stated, jobs=1).theorems[0].verdict == "violated"
    assert max(sizes) > 4096
    assert sizes.count(max(sizes)) < sizes.count(4096)


def test_progress_counts_theorems():
    sweep, seen = Sweep(seed=0, jobs=1), []
    sweep.progress = lambda share, text: seen.append((share, text.partition(";")[0]))
    check_on(sweep, [theorem("y <= C * n", lambda n, p: n, id) for id in "ab"])
    assert list(dict.fromkeys(seen)) == [(0, "Theorem 1 of 2, a"), (0.5, "Theorem 2 of 2, b")]


def test_an_interrupted_check_keeps_what_it_has():
    calls = itertools.count()

    def measure(n, p, rng):
        if next(calls) == 300:
            raise KeyboardInterrupt
        return 3 * n * rng.lognormal(0, 0.01)

    first, second = theorem("y <= C * n", lambda n, p: n, "a"), theorem("y <= C * n", measure, "b")
    with pytest.raises(Interrupted) as stop:
        gb.check([first, second], jobs=1)
    done, cut = stop.value.report.theorems
    assert (done.verdict, cut.verdict) == ("tight", "inconclusive")
    assert "So far the worst ratio is 3" in cut.reason or "ratio is 2.9" in cut.reason
    assert {each.variable for each in cut.profiles} == {"n", "p"}


def test_the_command_prints_what_it_has_when_it_is_interrupted(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import itertools, greedybounds\ncalls = itertools.count()\n"
        "def y(n, p, rng):\n"
        "    if next(calls) == 300: raise KeyboardInterrupt\n"
        "    return rng.random()\n"
        f"T = greedybounds.Theorem(id='t', statement='y <= C', measure=y, over={OVER})\n"
    )
    status, out, _ = cli("check", "--claims", "mine.py", "--jobs", 1)
    assert status == 130
    assert "So far the worst ratio" in out


@pytest.mark.usefixtures("short_search")
def test_a_pass_lists_what_was_held_fixed(cli, tmp_path):
    words = ("--policy", "greedy", "--sigma", 0, "--over", "T=64..512", "--over", "p=2..8")
    bound = ("--theorem", "regret <= C * p * sqrt(T)", "--effort", 0.25, "--jobs", 1)
    assert cli("check", *bound, *words, "--out", "out").status == 0
    [result] = gb.load_report(tmp_path / "out/report.json").theorems
    fixed = result.held_fixed
    assert (fixed["adversary"], fixed["k"], fixed["kappa"], fixed["sigma"]) == ("bisect", 4, 0.1, 0)
    assert "theta" in fixed
    assert fixed.keys().isdisjoint({"T", "p"})
    assert all(f"{name} = {value}" in result.reason for name, value in fixed.items())
    opening = (tmp_path / "out/report.md").read_text()[:600]
    assert "Yes." not in opening
    assert "adversary" in opening
