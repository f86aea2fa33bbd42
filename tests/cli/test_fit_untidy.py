"""Results as loggers really save them, each with a known rate."""

import json

import numpy as np
import pandas as pd
import pytest

import greedybounds as gb

T = 2.0 ** np.arange(4, 13)


@pytest.fixture
def fit(cli, tmp_path):
    def run(table, arguments):
        text = table if isinstance(table, str) else pd.DataFrame(table).to_csv(index=False)
        (tmp_path / "a.csv").write_text(text, encoding="utf-8")
        status, out, err = cli("fit", "a.csv", *arguments.split(), "--json")
        return err if status == 2 else json.loads(out)

    return run


def curves(grids, powers, scales=None):
    scales = scales or [1] * len(powers)
    runs = enumerate(zip(grids, powers, scales, strict=True))
    return pd.concat(pd.DataFrame({"seed": i, "t": t, "y": c * t**a}) for i, (t, a, c) in runs)


def test_runs_logged_at_different_steps_get_the_interval_of_aligned_ones(fit):
    powers, options = (0.5, 0.7, 0.9, 0.6), "--x t --y y --run seed"
    [aligned] = fit(curves([T] * 4, powers), options)
    [apart] = fit(curves([T * (1 + i / 50) for i in range(4)], powers), options)
    assert apart["interval"] == pytest.approx(aligned["interval"], abs=0.02)


def test_costly_runs_that_stop_early_do_not_flatten_the_curve(fit):
    table = curves([T, T, T[:6], T[:6], T[:3], T[:3]], [0.8] * 6, [1, 1.1, 10, 11, 100, 90])
    [found] = fit(table, "--x t --y y --run seed --exponent 0.5")
    assert (found["verdict"], found["slope"]) == ("violated", pytest.approx(0.8))


def test_two_variables_are_fitted_jointly_and_one_alone_gets_a_warning(fit):
    table = pd.DataFrame([(t, t**0.5 * c) for t in T for c in (1, 2, 4)], columns=["T", "p"])
    table["y"] = np.sqrt(table["p"] * table["T"])
    [joint] = fit(table, "--x T --x p --y y")
    assert [each["slope"] for each in joint["exponents"].values()] == pytest.approx([0.5, 0.5])
    [alone] = fit(table, "--x T --y y")
    assert any("--x p" in note for note in alone["notes"])


def test_variables_that_cannot_be_separated_get_no_exponent(fit):
    [found] = fit({"T": T, "p": 2 * T, "y": T}, "--x T --x p --y y")
    assert [each["slope"] for each in found["exponents"].values()] == [None, None]


def test_copies_of_a_column_are_not_runs(fit):
    own = {name: T**power for name, power in zip("abc", (0.6, 0.7, 0.8), strict=True)}
    copies = {f"{name}__{end}": y for name, y in own.items() for end in ("MIN", "MAX")}
    [plain], [copied] = (
        fit({"t": T} | own | more, "--x t --run :columns") for more in ({}, copies)
    )
    assert copied["interval"] == plain["interval"]


def test_a_blank_cell_was_not_logged(fit):
    found = fit({"t": T, "long": T**0.5, "short": np.where(T < 600, T, np.nan)}, "--x t")
    assert [each["slope"] for each in found] == pytest.approx([0.5, 1])


@pytest.mark.parametrize("mark", ["n/a", "NA", "#N/A", "-", "--", "null", "\\N"])
def test_a_y_marked_as_missing_is_left_out(fit, mark):
    [found] = fit({"t": T, "y": [mark, *T[1:] ** 0.5]}, "--x t --y y")
    assert found["slope"] == pytest.approx(0.5)
    assert "y is blank or n/a in 1 of 9 rows" in found["notes"][0]


def test_a_y_that_is_all_blank_is_named(fit):
    assert "y is blank or n/a in 9 of 9 rows" in fit({"t": T, "y": ""}, "--x t --y y")


@pytest.mark.parametrize("y", [[], ["y"]])
def test_formulas_with_no_saved_values_are_named(tmp_path, y):
    pd.DataFrame({"t": T, "y": "=SQRT(A2)"}).to_excel(tmp_path / "a.xlsx", index=False)
    with pytest.raises(ValueError, match=r"formula with no saved value.* in column y"):
        gb.fit(tmp_path / "a.xlsx", x="t", y=y)


def test_a_workbook_with_a_merged_index_is_fitted(tmp_path):
    table = curves([T] * 4, [0.5, 0.5, 1, 1], [1, 2, 1, 2]).eval("algo = seed // 2")
    table.set_index(["algo", "seed", "t"]).to_excel(tmp_path / "a.xlsx")
    found = gb.fit(tmp_path / "a.xlsx", x="t", y="y", by="algo", run="seed")
    assert [each.exponents["t"].slope for each in found] == pytest.approx([0.5, 1])


def test_a_summary_with_two_header_rows_is_fitted(fit):
    summary = curves([T] * 2, [0.5] * 2, [1, 2]).groupby("t").agg({"y": ["mean", "std"]})
    [found] = fit(summary.to_csv(), "--x t --y y_mean")
    assert found["slope"] == pytest.approx(0.5)


@pytest.mark.parametrize("derived", ["D", "D / 1000", "D / 2**20", "log(D)", "6 * N * D"])
def test_a_column_made_of_the_variables_gets_no_warning(fit, derived):
    table = pd.DataFrame([(n, n * c) for n in T for c in (1, 2, 4, 8)] * 2, columns=["N", "D"])
    table = table.eval(f"tokens = {derived}").eval("y = N**-0.3 * D**-0.2")
    assert "Warning" not in str(fit(table, "--x N --x D --y y"))


def test_a_column_tied_to_x_is_not_offered_as_a_second_variable(fit):
    [found] = fit(curves([T] * 2, [0.5] * 2, [1, 2]).eval("p = t / 4"), "--x t --y y --run seed")
    assert any("p moves with t" in note and "cannot be sep" in note for note in found["notes"])


def test_the_point_where_the_log_factor_is_zero_is_left_out(fit):
    t = np.r_[1, T]
    [found] = fit({"t": t, "y": 0.001 + t**0.5 * np.log(t)}, "--x t --exponent .5 --log-power 1")
    assert found["slope"] == pytest.approx(0.5, abs=0.001)


@pytest.mark.parametrize("rows", [np.arange(1, 9)[:, None], np.outer([1, 1.1, 0.9], range(1, 9))])
def test_bare_numbers_are_fitted_on_their_position(fit, rows):
    [found] = fit(pd.DataFrame(rows**0.5).to_csv(header=False, index=False), "--x :position")
    assert found["slope"] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("table", "arguments", "named"),
    [
        ("n,time,unit\n1,400,us\n2,800,us\n4,1.6,ms\n8,3.2,ms\n", "--x n --y time", "unit"),
        ("1 400 ms\n2 800 ms\n4 1.6 s\n8 3.2 s\n", "--x 1 --y 2", "the unit in column 3 changes"),
        ("t\ty\n250\t1\n500\t2\n1.000\t4\n2.000\t8\n", "--x t --y y", "1.000"),
        ("t,y\n1,1\n2,2\n4,4\n", "--x t --exponent 1 --exponent 2", "--exponent"),
    ],
)
def test_what_is_ambiguous_is_refused_by_name(fit, table, arguments, named):
    assert named in fit(table, arguments)


def timings(sizes, unit, scale):
    return pd.DataFrame({"n": sizes, "time": [f"{n**1.5 * scale:g} {unit}" for n in sizes]})


@pytest.mark.parametrize("y", ["", "--y time"])
def test_times_whose_unit_changes_are_fitted(fit, y):
    table = pd.concat([timings(T[:4], "us", 1), timings(T[4:], "ms", 1e-3)])
    [found] = fit(table, f"--x n {y}")
    assert found["slope"] == pytest.approx(1.5, abs=1e-4)


def test_pooled_files_are_read_in_one_unit():
    files = [timings(T[:4], "ms", 1000), timings(T[4:], "s", 1)]
    [found] = gb.fit(files, x="n", y="time", run=":files")
    assert found.slope == pytest.approx(1.5, abs=1e-4)


@pytest.mark.parametrize(("unit", "said"), [("cycles", "is in cycles"), ("", "has no unit")])
def test_files_in_unrelated_units_are_not_pooled(unit, said):
    with pytest.raises(ValueError, match=f"is in seconds, but time in .* {said}"):
        gb.fit([timings(T, "ms", 1), timings(T, unit, 1)], x="n", y="time", run=":files")


def test_bare_rows_in_unrelated_units_are_refused(fit):
    assert "not in the same unit" in fit("1 ms,2 MB\n2 ms,3 MB\n3 ms,4 MB\n", "--x :position")


def two_algorithms():
    table = curves([T] * 4, [0.5, 0.6, 1, 1.1]).reset_index(drop=True)
    return table.assign(algo=np.where(table["seed"] < 2, "greedy", "oful"))


def estimates(found):
    return [(each["group"], each["slope"], each["interval"]) for each in found]


@pytest.mark.parametrize("run", ["", "--run seed"])
@pytest.mark.parametrize(("row", "slip"), [(0, "GREEDY"), (8, "ｇｒｅｅｄｙ"), (12, "Greedy.")])
def test_a_rare_spelling_joins_its_group(fit, row, slip, run):
    table, options = two_algorithms(), f"--x t --y y --by algo {run}"
    clean = fit(table, options)
    table.loc[row, "algo"] = slip
    found = fit(table, options)
    assert estimates(found) == estimates(clean)
    assert f"Took {slip!r} as another spelling of 'greedy': line {row + 2}." in found[0]["notes"]


@pytest.mark.parametrize("grid", [T[:2], T + 1], ids=["few rows at the same x", "many at other x"])
def test_groups_that_may_differ_on_purpose_stay_apart(fit, grid):
    table = curves([T, grid], [0.5, 1]).replace({"seed": {0: "m", 1: "M"}})
    found = fit(table, "--x t --y y --by seed")
    assert [each["group"] for each in found] == ["m", "M"]
    assert "'m' and 'M' look alike" in str(found[0]["notes"])


def test_runs_that_look_alike_are_named(fit):
    table = curves([T] * 2, [0.5, 0.6]).replace({"seed": {0: "a", 1: "A"}})
    [found] = fit(table, "--x t --y y --run seed")
    assert "'a' and 'A' look alike, but were taken as separate runs" in str(found["notes"])


@pytest.mark.parametrize("last", [",,999,Total", "6,32704,999,Total", "Total,,999,"])
def test_a_last_row_of_totals_changes_no_fit(fit, last):
    text, options = two_algorithms().to_csv(index=False), "--x t --y y --by algo --run seed"
    assert estimates(fit(text + last, options)) == estimates(fit(text, options))


def test_a_group_of_one_row_is_named_with_its_line(fit):
    found = fit(two_algorithms().to_csv(index=False) + "6,32704,999,Gesamt", "--x t --by algo")
    assert "only one row has the label 'Gesamt' (line 38)" in str(found[-1]["notes"])


def test_a_form_gives_its_constants(fit):
    n = np.geomspace(1e6, 1e11, 8)
    [found] = fit({"N": n, "loss": 1.7 + 400 / n**0.34}, "--x N --y loss --form E+A/N**a")
    values = {name: constant["value"] for name, constant in found["constants"].items()}
    assert values == pytest.approx({"E": 1.7, "A": 400, "a": 0.34}, rel=1e-3)


def test_increments_remove_an_added_constant(fit):
    [found] = fit({"t": T, "y": 5000 + 0.02 * T}, "--x t --increments --exponent 0.5")
    assert (found["verdict"], found["slope"]) == ("violated", pytest.approx(1))


@pytest.fixture(scope="module")
def regrets():
    rows = [
        (t, p, seed) for t in 4.0 ** np.arange(3, 9) for p in (2, 4, 8, 16) for seed in range(100)
    ]
    table = pd.DataFrame(rows, columns=["T", "p", "seed"])
    noise = np.random.default_rng(1).lognormal(0, 0.2, len(table))
    return table.assign(y=table["p"] * np.sqrt(table["T"]) * np.log(table["T"]) * noise)


def test_the_rate_is_named_and_drawn(regrets):
    [found] = gb.fit(regrets, x=["T", "p"], y="y", run="seed")
    best = found.candidates[0]
    assert (best.powers, best.log_powers["T"]) == ({"T": 0.5, "p": 1}, 1)
    assert len(found.figure().axes) >= 2


@pytest.mark.parametrize(("power", "verdict"), [(0.5, "violated"), (1, "tight"), (2, "holds")])
def test_a_theorem_is_judged_on_a_table(regrets, power, verdict):
    statement = f"y <= C * p**{power} * sqrt(T) * log(T)"
    [found] = gb.fit(regrets, x=["T", "p"], y="y", run="seed", theorem=statement)
    assert found.verdict == verdict


@pytest.mark.parametrize("header", ["", ",theta\n", "i,theta\n"])
def test_an_index_is_no_part_of_theta(cli, tmp_path, header):
    (tmp_path / "plain").write_text("1.5\n0\n0\n0\n")
    (tmp_path / "indexed").write_text(f"{header}0,1.5\n1,0\n2,0\n3,0\n")
    plain, indexed = (cli("width", "--theta", name, "--json").out for name in ("plain", "indexed"))
    assert json.loads(indexed) == json.loads(plain)


@pytest.mark.parametrize(("text", "named"), [("1.5,,0,0\n", "2"), ("1.5x\n0\n0\n1\n", "1.5x")])
def test_theta_never_loses_an_entry(cli, tmp_path, text, named):
    (tmp_path / "theta").write_text(text)
    status, _, err = cli("width", "--theta", "theta")
    assert (status, named in err) == (2, True)


def test_amounts_and_percentages_are_numbers_in_a_replay(cli, tmp_path):
    rng = np.random.default_rng(0)
    plain = pd.DataFrame(rng.normal(2000, 3000, (60, 2)).round(2), columns=["pay", "change"])
    plain["label"] = plain.pay > plain.change
    written = plain.assign(
        pay=plain.pay.abs().map("${:,.2f}".format), change=plain.change.map("{}%".format)
    )
    rates = []
    for table in (plain.assign(pay=plain.pay.abs()), written):
        table.to_csv(tmp_path / "a.csv", index=False)
        out = cli("replay", "a.csv", "--label", "label", "--runs", 2, "--jobs", 1, "--json").out
        rates.append(json.loads(out)["smallest_eigenvalue"])
    assert rates[1] == pytest.approx(rates[0])
