"""Each known study's figure, and what its data say in words."""

from collections.abc import Callable

from greedybounds.report.studies.comparisons import baselines, puffer_vs_raw, refitting
from greedybounds.report.studies.regimes import regime_map
from greedybounds.report.studies.rows import Rows, View
from greedybounds.report.studies.transition import re_transition
from greedybounds.results.records import StudyResult

# For each study: how to show it, then the numeric coordinates, named ones and quantities it needs.
_KNOWN: dict[str, tuple[Callable[[Rows], View], str, str, str]] = {
    "regime-map": (regime_map, "sigma horizon linear_until root_until", "", "regret"),
    "refitting": (refitting, "sigma", "refits adversary", "regret"),
    "re-transition": (re_transition, "rounds width_squared", "", "positive upper lower"),
    "puffer-vs-raw": (puffer_vs_raw, "rounds dim predicted", "contexts estimator", "error"),
    "baselines": (baselines, "dim", "policy structure", "regret seconds_per_round"),
}


def view(study: StudyResult) -> View:
    """Show what can be shown of a study, which may be incomplete, or unknown to this release."""
    if study.id not in _KNOWN:
        return View()
    show, numbers, names, quantities = _KNOWN[study.id]
    rows = Rows(
        row
        for row in study.rows
        if all(isinstance(at := row.at.get(key), float) and at > 0 for key in numbers.split())
        and all(key in row.at for key in names.split())
        and all(row.values.get(key) for key in quantities.split())
    )
    return show(rows) if rows else View()
