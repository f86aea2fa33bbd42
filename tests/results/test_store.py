import json
from pathlib import Path

import pytest

from greedybounds import load_report


def saved(path, point=(), profile=(), format=3):
    points = [{"setting": {"n": 2}, "ratio": 1.5, "runs": 4} | dict(point)]
    line = {"variable": "n", "limit": "large", "verdict": "holds", "points": points} | dict(profile)
    theorem = {"id": "t", "verdict": "holds", "profiles": [line]}
    Path(path).write_text(json.dumps({"format": format, "claims": [], "theorems": [theorem]}))
    return path


@pytest.mark.parametrize(
    "damage",
    [
        {"profile": {"points": []}},
        {"point": {"setting": {}}},
        {"point": {"setting": {"n": "two"}}},
        {"profile": {"slope": 0, "fitted": [0, 0]}},
        {"point": {"instance": {"x": [[1, 2], []]}}},
        {"point": {"runs": 0}},
        {"point": {"ratio": -1}},
    ],
)
def test_an_impossible_figure_is_damage_with_its_place(cli, damage):
    good, bad = saved("good.json"), saved("bad.json", **damage)
    for words in (("export", bad, "--out", "out"), ("compare", good, bad)):
        status, _, err = cli(*words)
        assert status == 2
        assert "bad.json is damaged at theorems.0.profiles.0" in err


@pytest.mark.parametrize("format", [3, 3.0, "3"])
def test_the_format_number_may_be_respelled(tmp_path, format):
    report = load_report(saved(tmp_path / "report.json", format=format))
    assert report.theorems[0].profiles[0].points[0].ratio == 1.5
