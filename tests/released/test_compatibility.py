"""A program written against a release keeps working. Each JSON file here describes one release.

A parameter is written as in a signature, with * before one that is given by keyword only.
"""

import inspect
import json
from pathlib import Path

import pytest
import typer

import greedybounds
from greedybounds import Bandit, Theorem
from greedybounds.analysis.comparison import difference
from greedybounds.api import Sweep, check_on
from greedybounds.cli import app

RELEASES = {
    path.stem: json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("*.json"))
}
SAMPLES = Path(__file__).parents[1] / "results" / "samples"


def released(kind):
    return [
        pytest.param(name, taken, id=f"{commit}-{name}")
        for commit, release in RELEASES.items()
        for name, taken in release[kind].items()
    ]


@pytest.mark.parametrize(("name", "parameters"), released("names"))
def test_every_call_that_worked_still_binds_alike(name, parameters):
    signature = inspect.signature(getattr(greedybounds, name))
    defaults = dict(text.lstrip("*").partition("=")[::2] for text in parameters)
    positional = [text.partition("=")[0] for text in parameters if not text.startswith("*")]

    signature.bind(**defaults)
    signature.bind(**{key: None for key, default in defaults.items() if not default})
    assert list(signature.bind_partial(*positional).arguments) == positional
    for key, default in defaults.items():
        assert default in ("", "...", repr(signature.parameters[key].default))


@pytest.mark.parametrize(("command", "flags"), released("commands"))
def test_every_flag_is_still_taken(command, flags):
    options = typer.main.get_command(app).commands[command].params
    assert set(flags) <= {flag for option in options for flag in option.opts}


def test_a_seed_gives_the_figures_that_format_1_stored():
    stored = greedybounds.load_report(SAMPLES / "report-format-1.json").claims
    fresh = greedybounds.check([result.id for result in stored], seed=0, jobs=1).claims
    for old, new in zip(stored, fresh, strict=True):
        assert [point.values for point in new.points] == [point.values for point in old.points]
        assert (new.verdict, new.slope) == (old.verdict, pytest.approx(old.slope))


def total(n, p, rng):
    return {"total": (n * p) ** 0.5 * rng.lognormal(0, 0.2)}


@pytest.mark.parametrize(
    "theorem",
    [
        Theorem(
            id="function",
            statement="total <= C * sqrt(n * p)",
            over={"n": (2, 256), "p": (2, 64)},
            measure=total,
        ),
        Theorem(
            id="bandit",
            statement="regret <= 2 * T",
            over={"sigma": [0.1, 0.2]},
            bandit=Bandit(dim=4, sparsity=1, horizon=64),
        ),
    ],
    ids=str,
)
@pytest.mark.parametrize("searches_anew", [False, True])
def test_an_unchanged_theorem_is_the_same_as_in_a_format_2_baseline(theorem, searches_anew):
    """Release 8062aa0 wrote the baseline, with --greedybounds-update-baseline."""
    stored = greedybounds.load_report(SAMPLES / "theorems-format-2.json").theorems
    [old] = [result for result in stored if result.id == theorem.id]
    baseline = None if searches_anew else old
    [new] = check_on(Sweep(seed=0, jobs=1), [theorem], baseline=baseline).theorems
    found = difference(old, new, 1)
    assert (new.verdict, found.change) == (old.verdict, "same")
    assert found.detectable_ratio < 1.5


def test_the_plugin_loads_by_name_and_holds_a_claim_to_a_format_1_baseline(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makepyfile(
        """
        from greedybounds import paper_claims

        def test_rate(greedybounds_check):
            assert greedybounds_check(*paper_claims("re-arms")).passed
        """
    )
    outcome = pytester.runpytest_subprocess(
        *("-p", "greedybounds.plugin", "--greedybounds-jobs=1", "--greedybounds-seed=0"),
        *("--greedybounds-profile=quick", "-o"),
        f"greedybounds_baseline={SAMPLES / 'baseline-format-1.json'}",
    )
    outcome.assert_outcomes(passed=1)
    outcome.stdout.fnmatch_lines(["1 of 1 are the same*"])
