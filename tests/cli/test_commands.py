import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
QUICK = ("--horizon", 400, "--runs", 4, "--jobs", 1)


def test_list(cli):
    assert "single-horizon" in cli("list").out
    assert [row["id"] for row in json.loads(cli("list", "re-arm", "--json").out)] == ["re-arms"]
    rows = json.loads(cli("list", "--claims", EXAMPLES / "my_claims.py", "--json").out)
    assert [row["id"] for row in rows] == ["monte-carlo", "largest-gap"]


def test_check_writes_its_reports_and_the_command_repeats_it(cli, tmp_path):
    status, out, _ = cli("check", "width-*", "--seed", 7, "--jobs", 1, "--out", "o", "--json")
    report = json.loads(out)
    assert status == 0
    assert report == json.loads((tmp_path / "o/report.json").read_text())
    assert (report["format"], report["seed"], report["profile"]) == (4, 7, "quick")
    assert [claim["verdict"] for claim in report["claims"]] == ["tight", "tight", "violated"]
    assert {"report.html", "report.md"} <= {path.name for path in (tmp_path / "o").iterdir()}
    assert not (tmp_path / "o/checkpoint.sqlite").exists()
    again = cli(*shlex.split(report["claims"][1]["command"])[1:], "--jobs", 1, "--json")
    assert json.loads(again.out)["claims"] == report["claims"][1:2]


def test_a_false_claim_fails_and_prints_do_not_spoil_json(cli, tmp_path):
    (tmp_path / "random.py").write_text(
        "import greedybounds\nprint('loading')\n"
        "def measure(x, rng): return print(x) or x\n"
        "C = [greedybounds.Claim(id='c', measure=measure, grid=[1, 2, 4], exponent=0)]"
    )
    status, out, _ = cli("check", "--claims", "random.py", "--json", "--jobs", 1)
    assert (status, json.loads(out)["claims"][0]["verdict"]) == (1, "violated")


def test_a_table_as_the_adversary(cli, tmp_path):
    np.savetxt(tmp_path / "rows.csv", np.random.default_rng(0).random((50, 3)), delimiter=",")
    table = ("--adversary", "table:rows.csv", "--json")
    assert "p=3" in json.loads(cli("simulate", *table, *QUICK).out)["setting"]
    assert "3 columns" in cli("simulate", *table, "--dim", 9).err
    report = json.loads(cli("check", "error-sigma", "error-width", *table, "--jobs", 1).out)
    assert [claim["verdict"] for claim in report["claims"]] == ["holds", "skipped"]
    assert "table" in report["claims"][0]["setting"]


@pytest.mark.parametrize("model", ["single", "multi"])
@pytest.mark.parametrize("norm", ["dense", "l1", "group:4", "nuclear:2x4", "ksupport:2"])
def test_simulate_every_norm(cli, model, norm):
    words = ("--model", model, "--norm", norm, "--dim", 8, "--warm-start", 64, "--json")
    figures = json.loads(cli("simulate", *words, *QUICK).out)
    assert figures["regret"] > figures["regret_last_half"] > figures["stderr"] > 0


def test_simulate_matches_the_closed_form_for_random_arms(cli):
    """In the warm start, a round's regret is sigma times the mean largest of two normals."""
    words = ("--arms", 2, "--sigma", 0.5, "--dim", 4, "--horizon", 4000, "--warm-start", 4000)
    figures = json.loads(cli("simulate", *words, "--jobs", 1, "--json").out)
    expected = 2000 * 0.5 / np.sqrt(np.pi)
    assert figures["regret_last_half"] == pytest.approx(expected, abs=4 * figures["stderr"])


def test_simulate_compares_policies_and_writes_what_fit_reads(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import greedybounds\nclass My_Own(greedybounds.Algorithm1): pass\n"
        "def signs(rounds, arms, dim, rng): return rng.choice([-1, 1], (rounds, arms, dim))\n"
    )
    words = ("--policy", "mine.py:My_Own", "--policy", "oful", "--contexts", "mine.py:signs")
    words += ("--noise-law", "student:3", "--sigma", 0, "--dim", 5, "--out", "o", *QUICK)
    mine, oful = json.loads(cli("simulate", *words, "--json").out)
    assert (mine["policy"], oful["policy"]) == ("mine.py:My_Own", "oful")
    assert "sigma=0, kappa=0.1 student:3, signs," in mine["setting"]
    assert mine["differences"]["oful"]["mean"] == pytest.approx(mine["regret"] - oful["regret"])
    assert (tmp_path / "o/regret.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "o/regret.png").read_bytes().startswith(b"\x89PNG")
    assert f"My\\_Own & {mine['regret']:.4g} " in (tmp_path / "o/summary.tex").read_text()
    assert (tmp_path / "o/curves.csv").read_text().startswith("policy,run,round,regret\n")
    columns = ("--x", "round", "--y", "regret", "--run", "run", "--by", "policy", "--json")
    groups = json.loads(cli("fit", "o/curves.csv", *columns).out)
    assert [0 < group["slope"] < 1 for group in groups] == [True, True]
    assert [group["group"] for group in groups] == ["My_Own", "oful"]


def test_check_can_choose_the_worst_adversary(cli):
    status, out, err = cli("check", "single-arms", "--adversary", "worst", "--jobs", 1, "--json")
    assert status == 0
    assert "worst adversary was bisect" in err
    assert "bisect" in json.loads(out)["claims"][0]["setting"]


def test_one_run_has_no_standard_error(cli):
    assert json.loads(cli("simulate", "--dim", 4, "--runs", 1, "--json").out)["stderr"] is None


def test_width(cli, tmp_path):
    (tmp_path / "theta.txt").write_text("1\n-2\n3\n" + "0\n" * 47)
    for words in (("--dim", 50, "--sparsity", 3), ("--theta", "theta.txt")):
        found = json.loads(cli("width", *words, "--json").out)
        assert found["width"] == pytest.approx(3.213, abs=4 * found["stderr"])
        assert found["t_min"] == pytest.approx(found["width"] ** 2)
    assert "T0" in cli("width").out
    (tmp_path / "typo.txt").write_text("l.5\n2\n0\n")
    assert "Took 'l.5' as the header. Read 2 entries." in cli("width", "--theta", "typo.txt").err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("simulate --policy oful --policy oful", "2 policies have the name oful"),
        ("simulate --contexts torus", "unknown contexts"),
        ("simulate --sigma -1", "sigma"),
        ("simulate --sigma nan", "sigma"),
        ("simulate --sigma 1e-200", "rounding"),
        ("simulate --noise nan", "noise"),
        ("simulate --dim 5 --sparsity 6", "sparsity 6 is above the dimension"),
        ("simulate --model multi --arms 5 --warm-start 3", "at least 5"),
        ("simulate --horizon 10 --warm-start 20", "must include"),
        ("simulate --norm l3", "unknown norm"),
        ("simulate --norm group:7 --dim 50", "multiple"),
        ("simulate --adversary kind", "unknown adversary"),
        ("simulate --adversary table:none.csv", "none.csv"),
        ("simulate --policy none.py:make", "no file none.py"),
        ("simulate --policy json:nothing", "no function"),
        ("simulate --dim 10000000 --norm group:2", "GB of memory"),
        ("width --dim 100000000000", "GB of memory"),
        ("width --norm nuclear:3x3 --sparsity 4", "largest rank"),
        ("check no-such-claim", "unknown claim"),
        ("check --max-seconds nan", "max-seconds"),
        ("check --claims json", "defines no claim"),
        ("check width-dense --policy greedy", "every claim was skipped"),
        ("falsify width-dense", "not one bound"),
        ("falsify error-rounds --at dim=3", "write it like"),
        ("compare a.json b.json", "a.json"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(cli, words, message):
    status, _, err = cli(*words.split())
    assert status == 2
    assert err.count("Error:") == 1
    assert message in err.splitlines()[-1]


def test_help_and_the_plugin_import_nothing_heavy():
    code = "import sys, greedybounds.cli, greedybounds.plugin; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"numpy", "scipy", "pandas", "matplotlib", "pydantic", "numba"}
