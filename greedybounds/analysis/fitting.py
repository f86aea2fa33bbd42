"""A slope and its verdict, for anyone's own numbers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from greedybounds.analysis.lines import band_fields, power_of, rate_sides, record_line
from greedybounds.bounds.statistics.alignment import aligned_curve
from greedybounds.bounds.statistics.band import Band, Limit, Side, axis_symbol
from greedybounds.bounds.statistics.rates import Rate
from greedybounds.bounds.statistics.slopes import Curve
from greedybounds.bounds.verdict import evidence
from greedybounds.bounds.verdict.decide import decide
from greedybounds.core.arrays import Array
from greedybounds.results.records import Point, Result

_MOST_POINTS_KEPT = 200


def fit_slope(
    x: ArrayLike,
    y: ArrayLike,
    *,
    run: ArrayLike | None = None,
    exponent: float | None = None,
    side: Side = "at-most",
    limit: Limit = "large",
    tolerance: float = 0.1,
    log_power: float = 0.0,
) -> Result:
    """Fit the log of y's mean on log x, with a 95% interval, and judge it against ``exponent``.

    Repeat an x for each measurement there. If measurements share a run, as the points of a
    cumulative curve do, label them with ``run``. With no exponent the verdict is "skipped".
    """
    claim = {"side": side, "limit": limit, "tolerance": tolerance, "log_power": log_power}
    curve, notes = aligned_curve(x, y, run)
    rows = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    return fitted_line(curve, rows, notes, "x", exponent, **claim)


def fitted_line(
    curve: Curve,
    rows: tuple[Array, Array],
    notes: list[str],
    axis: str,
    exponent: float | None,
    **claim: Any,
) -> Result:
    """``curve`` summarises the ``rows`` of x and y. A table has no more runs to give."""
    band, (x, y) = Band(exponent=exponent or 0.0, **claim), rows
    has_log = band.toward * np.log(curve.x) > 0
    if band.log_power and has_log.any() and (band.toward * np.log(x) <= 0).any():
        kept = band.toward * np.log(x) > 0
        shown = ", ".join(f"{each:g}" for each in np.unique(x[~kept])[:5])
        notes = [*notes, f"Left out {axis} = {shown}: the log factor is not above 0 there."]
        curve, x, y = curve.only(has_log), x[kept], y[kept]

    places = _spaced(np.unique(x))[:: band.toward]
    every_x = np.r_[places, curve.x]
    bounds = band.log_factor(every_x) * power_of(every_x, band)
    samples = [y[x == place] for place in places]
    support = evidence.Support.of(samples)
    is_exact = support.looks_exact and min(map(len, samples)) > 1
    points = [
        evidence.Point(
            key=place, setting={axis: place}, values=values, bound=bound, is_exact=is_exact
        )
        for place, values, bound in zip(places.tolist(), samples, bounds, strict=False)
    ]
    profile = evidence.Profile(
        variable=axis,
        direction=band.toward,
        x=places.tolist(),
        points=points,
        claimed=Rate(band.toward * band.exponent, band.log_power),
        whole_curve=curve.divided_by(bounds[places.size :]),
    )
    sides = rate_sides(band, profile, None, support)

    result = Result(
        id="fit",
        verdict="inconclusive",
        expected=["tight", "holds"],
        axis=axis,
        notes=list(notes),
        points=[Point(x=each, divisor=float(band.log_factor(each))) for each in _spaced(curve.x)],
        **band_fields(band, axis_symbol(axis)),
    )
    decision = decide(evidence.Evidence(sides=sides))
    record_line(result, decision, sides[0], curve, band.log_factor(curve.x), 0.95)
    if len(result.points) < curve.x.size:
        result.notes.append(
            f"All {curve.x.size} points were fitted; {len(result.points)} are shown."
        )
    if exponent is None:
        result.exponent = None
        if result.slope is not None:
            result.verdict, result.reason, result.rules = "skipped", "No exponent was claimed.", []
    return result


def _spaced(x: Array) -> Array:
    """Return all of these ascending values, or some that are evenly spaced on a log scale."""
    if x.size <= _MOST_POINTS_KEPT:
        return x
    targets = np.geomspace(x[0], x[-1], _MOST_POINTS_KEPT)
    return np.asarray(x[np.unique(np.searchsorted(x, targets).clip(max=x.size - 1))])
