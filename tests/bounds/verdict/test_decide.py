"""The verdict function, on evidence that is written out by hand."""

import numpy as np
import pytest

from greedybounds.bounds.statistics.ratios import Statistic
from greedybounds.bounds.verdict.decide import decide
from greedybounds.bounds.verdict.evidence import Evidence, Point, Profile, Side, Support


def under_a_high_ceiling(samples):
    """Return a claim that the mean is bounded, and far under a ceiling that only advises."""
    points = [Point(key=x, setting={"n": x}, values=runs, bound=1e6) for x, runs in samples.items()]
    profile = Profile(variable="n", direction=1, x=list(samples), points=points)
    shared = {"statistic": Statistic(1), "points": points, "support": Support.of(samples.values())}
    rate = Side(has_unknown_c=True, profiles=[profile], **shared)
    ceiling = Side(has_unknown_c=False, is_advisory=True, **shared)
    return Evidence(sides=[rate, ceiling], may_stay_far_under=True)


@pytest.mark.parametrize(
    ("draw", "grid", "verdict"),
    [
        (lambda rng: rng.exponential(size=8), [1, 2, 4], "holds"),
        (lambda rng: rng.exponential(size=8), [1, 2], "inconclusive"),
        (lambda rng: rng.random(400) ** -1.25, [1, 2, 4], "inconclusive"),
    ],
    ids=["an open slope", "too few points", "an infinite mean"],
)
def test_staying_far_under_excuses_only_an_open_slope(draw, grid, verdict):
    rng = np.random.default_rng(0)
    assert decide(under_a_high_ceiling({x: draw(rng) for x in grid})).verdict == verdict


def test_a_doubtful_refutation_asks_for_more_than_settling_may_have_spent():
    rng, requests = np.random.default_rng(0), {}
    for power in np.linspace(0.1, 0.5, 21):
        samples = {x: x**power * rng.lognormal(0, 0.3, 8) for x in (4, 8, 16, 32, 64, 128)}
        [rate, _] = under_a_high_ceiling(samples).sides
        decision = decide(Evidence(sides=[rate]))
        if decision.verdict == "violated":
            chance = decision.reasons[0].trend.chance
            requests[chance] = decision.requests
    doubtful = [each for chance in requests if chance < 0.9 for each in requests[chance]]
    nearly_sure = [each for chance in requests if chance > 0.96 for each in requests[chance]]
    assert {(each.worth > 1, each.would_use_search) for each in doubtful} == {(True, True)}
    assert {(each.worth > 1, each.would_use_search) for each in nearly_sure} == {(False, False)}
    assert requests[max(requests)] == []
