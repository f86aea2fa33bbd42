from itertools import combinations, product

import numpy as np
import pytest

from greedybounds.report import canvas, overview, plots, theorems
from greedybounds.report.formulas import typeset
from greedybounds.report.studies import view
from greedybounds.results.base import Measured, Profile
from greedybounds.results.theorems import TheoremResult


def heights(axes):
    return {line.get_label(): line.get_ydata() for line in axes.lines}


def test_the_divisor_is_taken_out_of_both_measurement_and_prediction(result):
    claim = result("a", divided_by="log T")
    for point in claim.points:
        point.divisor = 4
    main, ratio = plots.claim_figure(claim).axes

    assert heights(main)["measured"] == pytest.approx([1, 2, 4, 8])
    assert heights(main)["predicted"] == pytest.approx([2, 4, 8, 16])
    assert ratio.lines[-1].get_ydata() == pytest.approx([0.5] * 4)
    assert "log T" in main.get_ylabel()


def test_without_a_prediction_the_claimed_slope_passes_through_the_data(result):
    claim = result("a", slope=1.0)
    for point in claim.points:
        point.predicted = None
    line = heights(plots.claim_figure(claim).axes[0])["claimed slope 0.5"]

    assert line == pytest.approx(np.sqrt(128 * np.array([16, 64, 256, 1024])))


def test_the_overview_shows_slope_less_exponent_and_points_at_what_is_off_scale(result):
    (axes,) = overview.overview_figure([[result("a", slope=0.55), result("b", slope=-2)]]).axes
    marks = {line.get_marker(): line.get_xdata()[0] for line in axes.lines}

    assert marks["o"] == pytest.approx(0.05)
    assert axes.get_xlim()[0] < marks["<"] < 0


@pytest.mark.parametrize("scale", [1e-200, 1e-9, 1e200])
def test_extreme_magnitudes_can_be_drawn(result, scale):
    claim = result("a")
    for point in claim.points:
        point.estimate, point.interval = point.estimate * scale, (0, scale * 1e4)
    assert "nan" not in canvas.svg(lambda: plots.claim_figure(claim), "a")


@pytest.mark.parametrize("save", [canvas.pdf, canvas.png])
def test_files_are_repeatable(result, save):
    first, second = (save(lambda: plots.claim_figure(result("a"))) for _ in range(2))
    assert first == second


@pytest.mark.parametrize("most_ticks", [4, 6])
def test_a_log_axis_of_any_span_has_a_few_ticks(most_ticks):
    _, (axes,) = canvas.panels("", [2])
    for low, factor in product((0.011, 0.6, 23), (1, 3, 7, 9, 30, 100, 1e3, 1e5, 1e12)):
        canvas.log_axis(axes, "y", [low, low * factor], most_ticks=most_ticks)
        bottom, top = axes.get_ylim()
        assert 2 <= sum(bottom <= tick <= top for tick in axes.get_yticks()) <= most_ticks + 1


def assert_labels_are_whole_and_apart(drawing):
    with canvas.report_style({}):
        figure = drawing()
        figure.draw_without_rendering()
        boxes = [each.get_tightbbox() for each in [*figure.texts, *figure.legends, *figure.axes]]
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


@pytest.mark.parametrize("scale", [1, 1e-4, 1e5, 1e-200])
def test_a_claims_margins_fit_its_labels(result, scale):
    claim = result("a", divided_by="log T")
    for point in claim.points:
        point.estimate, point.interval, point.predicted = point.estimate * scale, None, None
    assert_labels_are_whole_and_apart(lambda: plots.claim_figure(claim))


@pytest.mark.parametrize("names", [["a", "b"], ["a long name", "another name", "a third name"]])
@pytest.mark.parametrize("ratio", [1, 1e-4, 1e6])
def test_a_theorems_margins_fit_its_labels(ratio, names):
    def profile(values, **fields):
        points = [Measured(setting={"x": value}, ratio=ratio, runs=1) for value in values]
        return Profile(variable="x", verdict="inconclusive", points=points, **fields)

    sized = profile([1e5, 1e6], limit="large", slope=-0.25)
    found = TheoremResult(id="t", verdict="holds", profiles=[sized, sized, profile(names)])
    assert_labels_are_whole_and_apart(lambda: theorems.profiles_figure(found))


def test_each_bar_spans_its_interval_and_a_missing_one_draws_nothing():
    _, (axes,) = canvas.panels("", [2])
    canvas.dots(axes, [1, 2], canvas.levels([(5, (4, 7)), (6, None)]), color="black")
    drawn = axes.lines[0].get_xydata()

    assert drawn[np.isfinite(drawn).all(axis=1)].tolist() == [[1, 4], [1, 7]]


def test_tex_that_cannot_be_read_is_not_typeset():
    assert typeset(r"\sqrt{T}", "a").startswith("<svg")
    assert typeset(r"\frac{", "a") is None


def test_the_regime_map_shows_local_slopes(studies):
    slopes = view(studies["regime-map"]).drawing().axes[0].collections[0].get_array()

    assert slopes[1].tolist() == pytest.approx([0.5] * 3, abs=0.05)
    assert slopes[-1].tolist() == pytest.approx([0] * 3, abs=0.05)


def test_sentences_come_from_the_data(studies):
    assert "n = 1.1 w²" in view(studies["re-transition"]).sentences[0]
    assert "oful, episodic" in view(studies["baselines"]).sentences[0]
    harmless = view(studies["puffer-vs-raw"]).sentences[0]
    assert "Puffer data wins nowhere" in harmless
    assert "raw data wins at n = 40 (" in harmless


@pytest.mark.parametrize("kept", [slice(0), slice(1), slice(1, None, 3)])
def test_an_incomplete_study_shows_what_it_can(studies, kept):
    for study in studies.values():
        study.rows = study.rows[kept]
        for row in study.rows[:1]:
            row.values = {name: runs[:1] for name, runs in row.values.items()}
        if drawing := view(study).drawing:
            assert canvas.svg(drawing, "a")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("level", [1e3, 1e20])
def test_values_that_differ_only_by_rounding_are_drawn_flat_with_no_warning(result, level):
    values = [level, np.nextafter(level, np.inf)] * 2
    claim = result("a", slope=0.0)
    for point, value in zip(claim.points, values, strict=True):
        point.estimate, point.interval, point.predicted = value, None, level
    points = [Measured(setting={"n": n}, ratio=v, runs=1) for n, v in enumerate(values, 1)]
    profile = Profile(variable="n", limit="large", verdict="tight", points=points)
    theorem = TheoremResult(id="t", verdict="tight", profiles=[profile])

    for figure in (plots.claim_figure(claim), theorems.profiles_figure(theorem)):
        low, high = figure.axes[0].get_ylim()
        assert (level / low, high / level) == pytest.approx((2**0.5, 2**0.5), rel=0.01)


@pytest.mark.filterwarnings("error")
def test_a_flat_log_axis_that_panels_share_gives_no_warning():
    _, (left, right) = canvas.panels("", [2], columns=2, share_y=True)
    values = [1e3, np.nextafter(1e3, np.inf)]
    right.plot(values)
    canvas.log_axis(left, "y", values)
    assert right.get_ylim() == left.get_ylim()
