import json
import re
from pathlib import Path

import pytest

TESTS = """
import pytest
from greedybounds import Claim

def measure(x, rng):
    return {scale} * x**{slope} * rng.lognormal(0, 0.2)

CLAIMS = [Claim(id=f"c{{n}}", measure=measure, grid=[1, 10, 1000], exponent=0.5) for n in range(4)]

@pytest.mark.parametrize("claim", CLAIMS)
def test_rate(claim, greedybounds_check):
    greedybounds_check(claim)
"""
UPDATE = "--greedybounds-update-baseline"
BASELINE = Path("greedybounds-baseline.json")


@pytest.fixture
def run(run_pytest):
    def run(*words, scale=1, slope=0.5):
        return run_pytest(*words, source=TESTS.format(scale=scale, slope=slope))

    return run


def test_under_xdist_there_is_one_table_and_one_whole_baseline(run):
    outcome = run("-n", "2", UPDATE)
    outcome.assert_outcomes(passed=4)
    assert sum("measured slope" in line for line in outcome.outlines) == 1
    outcome.stdout.fnmatch_lines([f"c{n} *tight" for n in range(4)], consecutive=True)
    assert [len(c["points"][-1]["values"]) for c in json.loads(BASELINE.read_text())["claims"]] == [
        288
    ] * 4

    run("-k", "c1", UPDATE, scale=2).assert_outcomes(passed=1, deselected=3)
    before = BASELINE.read_bytes()
    outcome = run(scale=2)
    outcome.assert_outcomes(passed=1, failed=3)
    outcome.stdout.fnmatch_lines(["*worse against the baseline*", "*fresh ones confirm it*"])
    assert BASELINE.read_bytes() == before


def test_an_update_sets_a_cut_off_baseline_aside(run):
    BASELINE.write_text('{"format": 2, "claims": [{"id"')
    run("-k", "c0", UPDATE).assert_outcomes(passed=1, deselected=3)
    assert json.loads(BASELINE.read_text())["claims"][0]["id"] == "c0"
    assert BASELINE.with_suffix(".json.damaged-1").read_text().endswith('"id"')


def test_a_worse_that_fresh_runs_do_not_confirm_passes(run):
    run("-k", "c0", UPDATE)
    unlucky_seed = "(2 if rng.bit_generator.seed_seq.entropy[0] == 0 else 1)"
    run("-k", "c0", scale=unlucky_seed).assert_outcomes(passed=1, deselected=3)


def test_a_failure_shows_its_measurements_and_command_and_is_never_stored(run):
    outcome = run("-k", "c2", "--greedybounds-seed=9", UPDATE, slope=1)
    outcome.assert_outcomes(failed=1, deselected=3)
    outcome.stdout.fnmatch_lines(["c2: violated*", "*1000 *", "Repeat it with: pytest *c2*seed=9"])
    assert not BASELINE.exists()


def test_tests_share_neither_stale_runs_nor_a_baseline_entry(run_pytest):
    source = """
        import pytest
        from greedybounds import Claim

        POWER = [0]
        MINE = Claim(id="c", measure=lambda x, rng: x ** POWER[0], grid=[1, 2, 4], exponent=0.5)

        @pytest.mark.parametrize("power", [0, 0.5, 1])
        def test_rate(power, greedybounds_check):
            POWER[0] = power
            greedybounds_check(MINE)
        """
    outcome = run_pytest(UPDATE, source=source)
    outcome.assert_outcomes(passed=2, failed=1)
    outcome.stdout.fnmatch_lines(["The baseline was not written*"])


def test_a_claim_that_the_baseline_holds_cannot_slip_away_as_skipped(run_pytest):
    source = """
        from dataclasses import replace
        from greedybounds import Algorithm1, paper_claims

        def make(problem, rng):
            {}

        def test_rate(greedybounds_check):
            [claim] = paper_claims("single-arms", policy=make)
            greedybounds_check(replace(claim, runs=8))
        """
    plays = source.format("return Algorithm1(problem, rng)")
    run_pytest(UPDATE, source=plays).assert_outcomes(passed=1)
    outcome = run_pytest(source=source.format("raise NotImplementedError"))
    outcome.assert_outcomes(failed=1)
    outcome.stdout.fnmatch_lines(["*missing against the baseline*"])


def test_a_baseline_that_was_named_must_exist(run):
    outcome = run("-o", "greedybounds_baseline=lost.json")
    assert outcome.ret == 1
    outcome.stdout.fnmatch_lines(["*no baseline at*lost.json*"])


def test_a_run_that_does_not_use_it_loads_nothing(pytester, installed):
    pytester.makepyfile(
        f"""
        import sys

        def test_light():
            assert sys.modules["greedybounds.plugin"].__file__.startswith({str(installed)!r})
            assert "numpy" not in sys.modules
        """
    )
    outcome = pytester.runpytest_subprocess()
    outcome.assert_outcomes(passed=1)
    outcome.stdout.no_fnmatch_line("*= greedybounds =*")


def test_a_theorems_baseline_is_measured_again_and_catches_a_constant_that_grew(run_pytest):
    source = """
        import pytest
        from greedybounds import Theorem

        def cost(n, p, rng):
            return n * ({} if p > 40 else 1) * rng.lognormal(0, 0.2)

        OVER = dict(n=(2, 99), p=(2, 64))
        MINE = Theorem(id="t", statement="cost <= C*n", measure=cost, over=OVER, effort=0.5)

        @pytest.mark.parametrize("theorem", [MINE])
        def test_bound(theorem, greedybounds_check):
            print("runs:", greedybounds_check(theorem).runs)
        """

    def run(factor, *words):
        return run_pytest("-s", "-v", *words, source=source.format(factor))

    def runs(outcome):
        outcome.assert_outcomes(passed=1)
        return int(re.search(r"test_bound\[t\] runs: (\d+)", outcome.stdout.str())[1])

    assert runs(run(1, UPDATE)) > 3 * runs(run(1))
    outcome = run(1.5)
    outcome.assert_outcomes(failed=1)
    outcome.stdout.fnmatch_lines(["t *WORSE*"])


def test_a_proof_with_a_bad_step_can_be_expected_to_fail(run_pytest):
    source = """
        import pytest
        from greedybounds import Theorem

        PROOF = Theorem(
            id="p", statement="a <= 9", steps=["a <= 5", "a <= 1"], measure=lambda n: n,
            over={"n": 2},
        )

        @pytest.mark.xfail(strict=True)
        def test_marked(greedybounds_check):
            greedybounds_check(PROOF)

        def test_caught(greedybounds_check):
            with pytest.raises(pytest.fail.Exception, match="a <= 1"):
                greedybounds_check(PROOF)
        """
    outcome = run_pytest(source=source)
    outcome.assert_outcomes(passed=1, xfailed=1)
    assert outcome.ret == 0


def test_an_update_drops_the_code_that_a_baseline_of_format_3_held(run):
    BASELINE.write_bytes(
        (Path(__file__).parents[1] / "results/samples/report-format-3.json").read_bytes()
    )
    assert "def norms" in BASELINE.read_text()
    run("-k", "c0", UPDATE).assert_outcomes(passed=1, deselected=3)
    assert "norms/step-1" in BASELINE.read_text()
    assert "def " not in BASELINE.read_text()
