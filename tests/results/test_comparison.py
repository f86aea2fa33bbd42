import json
import runpy
from dataclasses import replace
from pathlib import Path

import pytest

from greedybounds import Claim, check, load_report, paper_claims
from greedybounds.analysis import comparison
from greedybounds.api import describe
from greedybounds.bounds.language.claim import grid_points
from greedybounds.results.store import report_json

ROOT = Path(__file__).parents[2]
SAMPLES = Path(__file__).parent / "samples"


def claim(scale=1.0, slope=0.5, **changes):
    def measure(x, rng):
        return scale * (x / 30) ** slope * rng.lognormal(0, 0.2)

    fields = {"id": "c", "grid": [1, 10, 100, 1000], "exponent": 0.5, "tolerance": 1}
    return Claim(measure=measure, **fields | changes)


def compare(old, new):
    return [entry.difference for entry in comparison.compare(old, new)]


def change(old, new):
    [found] = compare(check(old, seed=1, jobs=1), check(new, seed=2, jobs=1))
    return found


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (claim(), "same"),
        (claim(scale=1.3), "worse"),
        (claim(scale=0.7), "better"),
        (claim(slope=0.6), "worse"),
        (claim(scale=0.3, slope=0.6), "better"),
        (claim(scale=1.3, side="at-least"), "better"),
        (claim(scale=0.7, side="at-least"), "worse"),
        (claim(grid=[1, 10, 100, 2000]), "incomparable"),
        (claim(quantile=0.5), "incomparable"),
        (claim(runs=1, tolerance=9), "incomparable"),
        (claim(scale=float("nan")), "incomparable"),
    ],
)
def test_changes(new, expected):
    assert change(claim(), new).change == expected


def test_a_change_comes_with_its_interval_and_what_could_be_seen():
    found = change(claim(runs=30), claim(scale=2, runs=30))
    assert found.ratio_interval[0] < 2 < found.ratio_interval[1]
    assert found.slope_interval[0] < 0 < found.slope_interval[1]
    assert 1.05 < found.detectable_ratio < 1.2


def test_a_point_that_was_zero_is_not_hidden():
    def failing(start):
        return replace(claim(), measure=lambda x, rng: (x >= start) * rng.lognormal(0, 0.2))

    assert change(failing(10), failing(1)).change == "worse"
    assert change(failing(1), failing(10)).change == "better"


def test_a_new_claim_that_crashed_is_no_pass():
    old, new = check(claim(), jobs=1), check([claim(), claim(float("nan"), id="d")], jobs=1)
    assert [found.change for found in compare(old, new)] == ["same", "incomparable"]


def test_measurements_with_no_noise():
    exact = replace(claim(), measure=lambda x, rng: x**0.5)
    assert change(exact, exact).change == "same"
    assert change(exact, replace(exact, measure=lambda x, rng: 1.01 * x**0.5)).change == "worse"


def test_the_command(cli, tmp_path):
    reports = {
        "old": [claim(), claim(id="gone")],
        "new": [claim(), claim(id="added")],
        "one": [claim()],
    }
    for name, claims in reports.items():
        (tmp_path / name).write_text(report_json(check(claims, jobs=1)))
    status, out, _ = cli("compare", "old", "new", "--json")
    changes = {row["id"]: row["change"] for row in json.loads(out)}
    assert (status, changes) == (1, {"c": "same", "added": "new", "gone": "missing"})
    assert cli("compare", "one", "new").status == 0
    assert (tmp_path / "reports/latest/comparison.html").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not JSON"),
        ("[]", "no format number"),
        ('{"format": 99}', "upgrade"),
        ('{"format": 1, "claims": [{"id": "a"}]}', "claims.0.verdict"),
        ('{"format": 1, "claims": [{"id": "a", "verdict": "tight", "slope": NaN}]}', "finite"),
        (
            '{"format": 1, "claims": [{"id": "a", "verdict": "tight", "points": [{"x": 0}]}]}',
            "points.0.x",
        ),
    ],
)
def test_a_bad_report_is_refused(cli, tmp_path, content, message):
    (tmp_path / "bad.json").write_text(content)
    status, _, err = cli("compare", "bad.json", "bad.json")
    assert status == 2
    assert message in err


@pytest.mark.parametrize("name", ["report-format-1.json", "baseline-format-1.json"])
def test_stored_files_of_format_1_open_whole(name):
    stored, report = json.loads((SAMPLES / name).read_text()), load_report(SAMPLES / name)
    added = {"format": True, "subject": True, "claims": {"__all__": {"control"}}}
    kept = report.model_dump(mode="json", exclude_unset=True, exclude=added)
    assert kept | {"format": 1} == stored
    assert "Sivakumar" in report.subject.citation
    assert {found.change for found in compare(report, report)} == {"same"}


@pytest.mark.parametrize("kind", ["report", "baseline", "fit", "theorems"])
def test_stored_files_of_format_2_open_whole_and_can_be_drawn(kind, cli):
    path = SAMPLES / f"{kind}-format-2.json"
    kept = load_report(path).model_dump(mode="json", exclude_unset=True)
    assert kept | {"format": 2} == json.loads(path.read_text("utf-8"))
    assert cli("export", path, "--format", "html", "--out", "drawn").status == 0


def test_a_stored_file_of_format_3_opens_whole_and_can_be_drawn(cli):
    path = SAMPLES / "report-format-3.json"
    kept = load_report(path).model_dump(mode="json", exclude_unset=True)
    assert kept | {"format": 3} == json.loads(path.read_text("utf-8"))
    for kind in ("html", "script"):
        assert cli("export", path, "--format", kind, "--out", "drawn").status == 0


def test_a_stored_file_of_format_4_opens_whole_and_can_be_drawn(cli):
    path = SAMPLES / "report-format-4.json"
    kept = load_report(path).model_dump(mode="json", exclude_unset=True)
    assert kept | {"format": 4} == json.loads(path.read_text("utf-8"))
    assert cli("export", path, "--format", "html", "--out", "drawn").status == 0


def test_the_baseline_covers_every_theorem():
    stored = load_report(ROOT / "reports/baseline.json").theorems
    fresh = {theorem.id: describe(theorem) for theorem in paper_claims("paper/*")}
    assert {result.id for result in stored} == set(fresh)
    assert all(result.states_the_same(fresh[result.id]) for result in stored)


def test_the_baseline_covers_every_claim_with_four_times_the_runs():
    stored = {result.id: result for result in load_report(ROOT / "reports/baseline.json").claims}
    claims = paper_claims(profile="full")
    assert set(stored) == {each.id for each in claims}
    for each in claims:
        for before, point in zip(stored[each.id].points, grid_points(each), strict=True):
            assert before.setting == repr(point.argument)
            assert len(before.values) >= 4 * point.runs


def test_power_at_a_built_in_claims_noise():
    calibration = runpy.run_path(str(ROOT / "scripts/calibrate.py"))
    [stored] = [c for c in load_report(calibration["BASELINE"]).claims if c.id == "single-horizon"]
    runs = [len(point.values) // 4 for point in stored.points]
    rates = calibration["claim_rates"](stored, runs, 51, 60)
    assert rates["+30%, usual runs"] >= 0.9
    assert rates["wrong slope caught"] == 1
    assert rates["false alarm"] <= 1 / 60
