"""An instance in words, plots and tables."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from greedybounds import fit
from greedybounds.cli import app
from greedybounds.report.instances import in_words
from greedybounds.report.terminal import failure_details
from greedybounds.report.write import exported
from greedybounds.results.base import Measured, Profile
from greedybounds.results.records import Report
from greedybounds.results.theorems import TheoremResult


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (2.5, "2.5"),
        ([1, -0.33, -0.33] * 5 + [1], "16 entries: 1, -0.33, -0.33, repeated"),
        ([0.5] + [0, 1] * 9, "19 entries: 0.5; then 0, 1, repeated to the end"),
        ([[0, 1]] * 9 + [[1, 0]], "10 x 2, by rows: (0, 1), repeated 9 times; then (1, 0)"),
        ([[1, 2], [3, 4]], "2 x 2, by rows: (1, 2), (3, 4)"),
        ([1 / 3, 1], "2 entries: 0.333333, 1 (rounded to 6 digits)"),
        ([1] * 5 + [1 + 1e-12], "6 entries: 1, repeated 5 times; then 1 (rounded to 6 digits)"),
    ],
)
def test_an_array_in_words(rows, words):
    assert in_words(np.array(rows), "") == words


def test_the_words_give_back_the_array():
    rng = np.random.default_rng(0)
    for _ in range(300):
        parts = [
            np.resize(rng.integers(3, size=rng.integers(1, 5)), rng.integers(2, 20)) for _ in "abc"
        ]
        array, read = np.concatenate(parts), []
        for part in in_words(array, "").partition(": ")[2].split("; then "):
            block, repeats, count = part.partition(", repeated")
            times = int(count.split()[0]) if "times" in count else len(array) if repeats else 1
            read += [int(each) for each in block.split(", ")] * times
        assert (read[: len(array)] if repeats and "times" not in count else read) == array.tolist()


@pytest.mark.parametrize("shape", [(5000,), (200, 200), (9, 9, 9)])
def test_a_long_irregular_array_is_abridged(shape):
    words = in_words(np.random.default_rng(0).random(shape), "worst.instance")
    assert len(words) < 320
    assert "abridged" in words
    assert "worst.instance" in words


def found(verdict, **instance):
    point = Measured(setting={}, ratio=1.5, runs=1, measured=3, bound=2, instance=instance)
    broken = {"counterexample": {}, "at_counterexample": point} if verdict == "violated" else {}
    return TheoremResult(
        id="t", verdict=verdict, worst=point, progress=[(1, 0.5), (9, 1.5)], **broken
    )


def test_a_theorem_with_no_variables_reads_well():
    result = found("violated", x=[1, 2])
    result.file, result.expected = "bounds/gallery/t.py", ["violated"]
    report = Report(
        theorems=[found("holds", x=[1, 2]).model_copy(update={"id": "u"}), result], claims=[]
    )
    page = exported(report, Path(), ["md"])[Path("report.md")]

    for text in (page, failure_details(result)):
        assert "2 entries: 1, 2" in text
        assert not re.search(r"\bat +[,|\n]|: ,|1 runs|worst settings", text)
    assert (
        page.index("Closest instance, x")
        < page.index("## Known mistakes")
        < page.index("Instance, x")
    )
    assert result.to_frame()[["measured", "bound", "ratio"]].to_numpy().tolist() == [[3, 2, 1.5]]


def test_each_kind_of_array_is_drawn_and_a_pass_shows_its_progress():
    cube = np.arange(8).reshape(2, 2, 2).tolist()
    arrays = {"s": 2.0, "v": [1, 3, 2], "A": [[1, -2], [3, 4]], "B": cube}
    scalar, line, matrix, folded, progress = found("holds", **arrays).figure().axes

    assert scalar.patches[0].get_width() == 2
    assert line.lines[0].get_ydata().tolist() == arrays["v"]
    assert matrix.images[0].get_array().tolist() == arrays["A"]
    assert folded.images[0].get_array().shape == (2, 4)
    assert progress.lines[0].get_ydata().tolist() == [0.5, 1.5, 1.5]
    assert len(found("violated", **arrays).figure().axes) == 4


def test_a_papers_table_has_the_constant_and_slopes_and_no_alarm():
    points = [Measured(setting={"n": 2, "p": 2}, ratio=1, runs=1)]
    slopes = [Profile(variable=name, verdict="holds", slope=-0.25, points=points) for name in "np"]
    result = TheoremResult(
        id="t", verdict="holds", expected=["tight"], constant=1.75, profiles=slopes
    )
    table = exported(Report(theorems=[result], claims=[]), Path(), ["latex"])
    text = table[Path("tables/theorems.tex")]

    assert (text.count("1.75"), text.count("$-$0.25")) == (1, 2)
    assert "EXPECTED" not in text


def test_a_fitted_theorem_has_both_sides():
    n = np.repeat([4, 16, 64, 256], 4)
    [fitted] = fit(pd.DataFrame({"n": n, "y": 3 * n**0.5}), x="n", theorem="y <= C * sqrt(n)")
    frame = fitted.theorem.to_frame()

    assert list(frame["bound"]) == pytest.approx([2, 4, 8, 16])
    assert list(frame["measured"]) == pytest.approx([6, 12, 24, 48])


@pytest.mark.parametrize("pattern", ["gallery/h*ge", "hedge"])
def test_list_takes_a_pattern(pattern):
    lines = CliRunner().invoke(app, ["list", pattern]).output.splitlines()
    assert [line.split()[0] for line in lines if line[0] != " "] == ["gallery/hedge"]
