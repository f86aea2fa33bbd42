"""From one group of a table's measurements to a Fit: its exponents, its rate or its form."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from greedybounds.analysis.fitting import fitted_line
from greedybounds.bounds.language.formula import Formula
from greedybounds.bounds.statistics.alignment import aligned_curve, increments, split_runs
from greedybounds.bounds.statistics.band import Band
from greedybounds.bounds.statistics.forms import fit_constants
from greedybounds.bounds.statistics.joint import Surface, variance_inflation
from greedybounds.bounds.statistics.naming import name_rates
from greedybounds.bounds.statistics.slopes import Estimate, Interval
from greedybounds.core.arrays import Array
from greedybounds.results.records import Candidate, Constant, Exponent, Fit, FittedPoint, Result

MOST_AXES = 6
MOST_CONSTANTS = 12
_MOST_POINTS_KEPT = 1000
_MOST_POINTS_IN_A_FORM = 5000
_MOST_CANDIDATES_KEPT = 100
_FREE = ("e", "pi")  # in a form these are fitted, as any other name is
_ONE_VALUE = "Only one value of {} occurs, which gives no exponent."
_TIED = "The design cannot separate {}: they move together. Vary one while the other is fixed."
_NEARLY_TIED = "The design can hardly separate {}, which widens their intervals."


class Group(NamedTuple):
    name: str | None
    axes: list[str]
    quantity: str
    x: Array  # (rows, axes)
    y: Array
    run: NDArray[np.intp] | None


@dataclass(frozen=True, kw_only=True)
class Question:
    """What is asked of each group."""

    exponent: float | None = None
    claim: dict[str, Any] = field(default_factory=dict)  # the other fields of a Band
    form: str | None = None
    theorem: str | None = None
    increments: bool = False

    def validate(self, axes: Sequence[str]) -> None:
        Band(exponent=self.exponent or 0.0, **self.claim)
        if not 1 <= len(axes) <= MOST_AXES:
            raise ValueError(f"give --x from 1 to {MOST_AXES} times, to name the variables")
        if sum(each is not None for each in (self.exponent, self.form, self.theorem)) > 1:
            raise ValueError("give only one of --exponent, --form and --theorem")
        if axes[1:] and (self.exponent is not None or self.claim.get("log_power")):
            raise ValueError("--exponent and --log-power take one --x; for several, use --theorem")
        if self.increments and (self.form or self.theorem):
            raise ValueError("--increments fits exponents, and not --form or --theorem")
        if self.form is not None:
            formula = Formula(self.form, [*axes, *_FREE])
            if lacking := [name for name in axes if name not in formula.names]:
                raise ValueError(
                    f"the form lacks {lacking[0]}; give a column its name with --x NAME=COL"
                )
            if not 1 <= len(formula.names) - len(axes) <= MOST_CONSTANTS:
                raise ValueError(f"the form needs from 1 to {MOST_CONSTANTS} free constants")


def fit_group(group: Group, question: Question) -> Fit:
    fit = Fit(group=group.name, quantity=group.quantity)
    is_a_line = len(group.axes) == 1 and question.form is None and question.theorem is None
    if not group.y.size:
        fit.notes = [reason := "None of its rows is left to fit."]
        if is_a_line:
            claimed = {"exponent": question.exponent, "expected": ["tight", "holds"]}
            fields: dict[str, Any] = claimed | question.claim | {"axis": group.axes[0]}
            fit.line = Result(id=fit.id, verdict="inconclusive", reason=reason, **fields)
        return fit

    whole, notes = _surface(group)
    fitted, surface, claim = group, whole, question.claim
    if question.increments:
        fitted = _increments(group)
        surface, notes = _surface(fitted)
        if question.exponent == 0 and claim.get("log_power"):  # a power of a log rises by one less
            claim = claim | {"log_power": claim["log_power"] - 1}
        notes.append(
            f"The fit is of the rise in {group.quantity} for each doubling of {group.axes[0]}."
        )
    if is_a_line:
        rows = fitted.x[:, 0], fitted.y
        fit.line = fitted_line(
            surface.curve, rows, notes, group.axes[0], question.exponent, **claim
        )
        fit.line.id, fit.line.quantity, fit.notes = fit.id, fitted.quantity, fit.line.notes
        fit.exponents = {group.axes[0]: Exponent(slope=fit.slope, interval=fit.interval)}
    else:
        fit.notes = notes + _caveats(surface)
        _fit_exponents(fit, surface, group.axes)
    if question.form is not None:
        _fit_form(fit, surface, group.axes, Formula(question.form, [*group.axes, *_FREE]))
    elif all(each.slope is not None for each in fit.exponents.values()):
        rates, fit.undecided = name_rates(whole, group.axes)
        fit.candidates = [Candidate(**rate._asdict()) for rate in rates[:_MOST_CANDIDATES_KEPT]]
    return fit


def _surface(group: Group) -> tuple[Surface, list[str]]:
    if len(group.axes) > 1:
        return Surface.of(group.x, group.y, group.run), []
    curve, notes = aligned_curve(group.x[:, 0], group.y, group.run)
    return Surface(curve.x[:, None], curve), notes


def _caveats(surface: Surface) -> list[str]:
    curve, notes = surface.curve, []
    if curve.left_out.size:
        notes.append(f"Left out {curve.left_out.size} settings whose mean is 0 or less.")
    if curve.effects is None:
        notes.append(
            "No setting has runs that differ, so the intervals rest on the fit's residuals."
        )
    elif not curve.independent and curve.runs.min() < curve.runs.max():
        notes.append(
            f"Warning: some settings have only {curve.runs.min()} of {curve.runs.max()} runs. If "
            "the costly runs stopped early, the exponents are too low."
        )
    return notes


def _increments(group: Group) -> Group:
    """Take them along the first variable, within each run and setting of the others."""
    if group.run is None and len(np.unique(group.x, axis=0)) < len(group.x):
        raise ValueError("--increments needs --run, to tell which rows form one curve")
    run = np.zeros(len(group.x), dtype=np.intp) if group.run is None else group.run
    curves, index = np.unique(np.c_[run, group.x[:, 1:]], axis=0, return_inverse=True)
    pieces = [increments(each) for each in split_runs(group.x[:, 0], group.y, index.ravel())]
    along, rises = (np.concatenate(part) for part in zip(*pieces, strict=True))
    if not rises.size:
        raise ValueError(f"--increments needs runs with several values of {group.axes[0]}")
    rest = np.repeat(curves, [len(x) for x, _ in pieces], axis=0)
    falls = rises.sum() < 0
    return group._replace(
        quantity=f"{'fall' if falls else 'rise'} of {group.quantity}",
        x=np.c_[along, rest[:, 1:]],
        y=-rises if falls else rises,
        run=rest[:, 0].astype(np.intp),
    )


def _interval(estimate: Estimate) -> Interval | None:
    return estimate.interval() if math.isfinite(estimate.stderr) else None


def _fit_exponents(fit: Fit, surface: Surface, axes: Sequence[str]) -> None:
    fit.exponents = dict.fromkeys(axes, Exponent(slope=None, interval=None))
    if len(surface.settings) <= len(axes):
        fit.notes.append(f"{len(axes)} exponents need more than {len(surface.settings)} settings.")
        return
    design = np.c_[np.ones(len(surface.settings)), np.log(surface.settings)]
    estimates, inflated = surface.estimates(design), variance_inflation(surface.settings)
    for name, estimate, times in zip(axes, estimates[1:], inflated, strict=True):
        if times < math.inf:
            fit.exponents[name] = Exponent(slope=estimate.value, interval=_interval(estimate))
    varies, is_tied = np.ptp(surface.settings, axis=0) > 0, np.isinf(inflated)
    is_near = (inflated > 10) & ~is_tied
    for note, chosen in ((_ONE_VALUE, ~varies), (_TIED, varies & is_tied), (_NEARLY_TIED, is_near)):
        if chosen.any():
            fit.notes.append(note.format(" and ".join(np.array(axes)[chosen])))
    fit.points = _points(surface, axes, np.exp(design @ [each.value for each in estimates]))


def _fit_form(fit: Fit, surface: Surface, axes: Sequence[str], formula: Formula) -> None:
    free = sorted(formula.names - set(axes), key=formula.text.index)
    if (count := len(surface.settings)) < len(free):
        raise ValueError(f"{len(free)} constants need as many settings, and {fit.id} has {count}")
    if count > _MOST_POINTS_IN_A_FORM:
        kept = np.arange(count) % math.ceil(count / _MOST_POINTS_IN_A_FORM) == 0
        surface = Surface(surface.settings[kept], surface.curve.only(kept))
        fit.notes.append(f"The form was fitted to {kept.sum():,} of the {count:,} settings.")
    columns = dict(zip(axes, surface.settings.T, strict=True))

    def model(constants: Array) -> Array:
        return np.asarray(formula.on_arrays(columns | dict(zip(free, constants, strict=True))))

    found = fit_constants(surface, model, len(free))
    fit.form, fitted = formula.text, model(np.array([each.value for each in found]))
    fit.constants = {
        name: Constant(value=each.value, interval=_interval(each))
        for name, each in zip(free, found, strict=True)
    }
    fit.points = _points(surface, axes, fitted)
    if unknown := [name for name, each in fit.constants.items() if each.interval is None]:
        fit.notes.append(f"The data do not determine {' and '.join(unknown)}.")
    misses = np.log(fitted) - surface.logs
    noise = np.inf if surface.curve.effects is None else surface.curve.variances.mean()
    if np.square(misses).mean() > min(3 * noise, 0.01):
        fit.notes.append(
            f"Warning: the form misses the means by {np.sqrt(np.square(misses).mean()):.1%} on "
            "average. The intervals hold only if the form is right."
        )


def _points(surface: Surface, axes: Sequence[str], fitted: Array) -> list[FittedPoint]:
    intervals = surface.curve.intervals()
    return [
        FittedPoint(
            setting=dict(zip(axes, surface.settings[index].tolist(), strict=True)),
            estimate=surface.curve.level[index],
            interval=None if intervals is None else tuple(intervals[index]),
            fitted=fitted[index],
        )
        for index in range(0, len(fitted), math.ceil(len(fitted) / _MOST_POINTS_KEPT))
    ]
