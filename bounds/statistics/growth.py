"""The chance that a ratio grows without end, by Bayesian averaging over simple rates.

Each model of the ratio is x^a (log x)^b, with or without a lower-order term. It grows without end
if a > 0, or if a = 0 and b > 0. Every model is weighed by its prior and by how well it fits the
points. The intercept and the exponent a are integrated out in closed form, and the rest lie on a
grid. All positions and ratios here are logarithms, and positions rise toward the limit.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_ndtr

from greedybounds.bounds.statistics.rates import (
    HIDDEN_LOG_POWERS,
    LOG_LOG,
    LOG_POWERS,
    PRIOR_BY_FALLING_GAP,
    PRIOR_BY_RISING_GAP,
    PRIORS,
    Rate,
    prior_of_log,
)
from greedybounds.core.arrays import Array

Row = tuple[float, ...]  # numbers in a form that a cache can hash
_LEAST_POWER = 0.05  # a slower one takes 6 decades to double, and is not told from a constant
_FLAT_SLOPE = 0.008  # the standard deviation of the slope that a flat ratio may show
_POWERS_LIKE_A_LOG = (1 / 12, 1 / 6, 1 / 4, 1 / 3, 1 / 2)
_SHIFTS = (1.0, 3.0)  # of a log, as in log(20 x)
_SLOW_GAPS = (0.1, 1 / 6)
# A term's size is its log odds against the leading term. It counts if it is visible: over the
# first of these at the first point, and under the second at the last.
_VISIBLE_ODDS = (-2.5, 0.5)
_ODDS_OF_A_CONSTANT = (1.75, 3.6)  # at the last point: 85% of the measurement, and 97%
_SIZES = 14  # of each term, on a grid
# No model is exact. Steps, and a search that falls short, add scatter of one of these sizes.
USUAL_SCATTER = 0.007
_PRIOR_BY_SCATTER = {0.001: 0.1, USUAL_SCATTER: 0.7, 0.025: 0.2, 0.07: 0.07, 0.2: 0.025, 0.7: 0.005}
_PRIOR_BY_BEND = {0.06: 0.1, 0.4: 0.1}  # early on, the slope may change by this from point to point


class Question(NamedTuple):
    """What is claimed of the points, which decides the models that are weighed."""

    claimed: Rate
    sign: int  # 1 if measured / claimed must stay bounded, and -1 if its inverse must
    up_to_logs: bool = False  # then only a power counts as growth
    # No further point, other profile or ceiling can tell the stated rate from a look-alike.
    is_the_only_evidence: bool = False
    may_hide_a_term: bool = False  # the measurement hardly moves, and noise covers the rest


class Growth(NamedTuple):
    chance: float
    rival: Rate  # of the likeliest model that grows without end
    rival_has_lower_term: bool
    scatter: float  # about the likeliest models, beyond the noise of the runs


class _Model(NamedTuple):
    """A model, before any power of x is fitted to it. The library holds arrays of these fields."""

    values: Any
    prior: Any
    prior_with_a_power: Any  # multiplies the prior, if one is fitted
    power: Any
    log_power: Any
    has_lower_term: Any


def growth(position: Array, ratio: Array, covariance: Array, question: Question) -> Growth:
    """Weigh the models of ``ratio``, the log of measured / claimed."""
    return _growth(tuple(position), tuple(ratio), tuple(map(tuple, covariance)), question)


@lru_cache(maxsize=128)  # each round of a check judges every profile, and most have no new runs
def _growth(places: Row, ratios: Row, covariances: tuple[Row, ...], question: Question) -> Growth:
    position, ratio, covariance = np.array(places), np.array(ratios), np.array(covariances)
    models = _library(places, question)
    misfit_covariances, scatter, log_prior = _misfits(places)

    # Whiten the points under each kind of misfit, and project out the unknown intercept.
    whiten = np.linalg.inv(np.linalg.cholesky(covariance + misfit_covariances))
    intercept = whiten.sum(axis=2)
    size = np.linalg.norm(intercept, axis=1)
    log_prior = log_prior + np.log(whiten.diagonal(axis1=1, axis2=2)).sum(axis=1) - np.log(size)
    intercept /= size[:, None]
    whiten -= intercept[:, :, None] * (intercept[:, None, :] @ whiten)

    # Fit a power to what each model leaves. Arrays have a row for each kind of misfit, and a column
    # for each model.
    line = whiten @ position
    left = whiten @ (question.sign * ratio - models.values).T
    stderr = 1 / np.linalg.norm(line, axis=1, keepdims=True)
    slope = (line[:, None, :] @ left)[:, 0] * stderr**2
    squares = np.einsum("kpm,kpm->km", left, left) - (slope / stderr) ** 2
    log_weight = log_prior[:, None] + np.log(models.prior) + np.log(stderr) - squares / 2

    # That power is 0, or is above 0, or is under it.
    width = np.hypot(stderr, _FLAT_SLOPE)
    no_power = log_weight - np.log(width * (2 * np.pi) ** 0.5) - (slope / width) ** 2 / 2
    least = np.where(models.has_lower_term, _POWERS_LIKE_A_LOG[0], _LEAST_POWER)
    scale = np.hypot(PRIORS.typical_power, stderr)
    density = models.prior_with_a_power * scale / (np.pi * (scale**2 + slope**2))
    with_a_power = log_weight + np.log(density + 1e-300)
    rising = with_a_power + log_ndtr((slope - least) / stderr)
    falling = with_a_power + log_ndtr((-slope - least) / stderr)
    counted_logs = 0 if question.up_to_logs else models.log_power
    grows_by_itself = np.where(models.power, models.power, counted_logs) > 0
    growing = np.array([rising, np.where(grows_by_itself, no_power, -np.inf)])
    bounded = np.array([falling, np.where(grows_by_itself, -np.inf, no_power)])

    has_no_power, row, index = np.unravel_index(growing.argmax(), growing.shape)
    rival = _Model(*(field[index] for field in models))
    power = rival.power + (0 if has_no_power else max(slope[row, index], least[index]))
    top = max(growing.max(), bounded.max())
    of_growth = np.exp(growing - top).sum(axis=(0, 2))
    total = of_growth + np.exp(bounded - top).sum(axis=(0, 2))
    return Growth(
        chance=float(of_growth.sum() / total.sum()),
        rival=Rate(power, rival.log_power),
        rival_has_lower_term=bool(rival.has_lower_term),
        scatter=float(scatter[total.argmax()]),
    )


@lru_cache(maxsize=128)
def _library(places: Row, question: Question) -> _Model:
    position = np.array(places)
    log_x = position + max(np.log(2) - position[0], 0)  # as if x began at 2 or more
    without_its_log = -question.sign * question.claimed.log_power
    models = []
    for logs, prior in _priors_of_logs(question).items():
        values = logs * np.log(log_x)
        models.append(_Model(values, prior, PRIORS.wrong_power, 0, logs, False))
        models += _shifted_logs(log_x, logs, prior, without_its_log)
        if logs == without_its_log and (logs < 0 or question.up_to_logs):
            models += _powers_for_a_log(position, values, logs, question.is_the_only_evidence)
        if logs in (0, without_its_log):
            with_a_power = PRIORS.wrong_power * PRIORS.mistake
            for term, prior_of_term in _lower_terms(position):
                models.append(
                    _Model(values + term, prior * prior_of_term, with_a_power, 0, logs, True)
                )
    if without_its_log < 0 and not question.is_the_only_evidence:  # or it has look-alikes already
        models += _mimics_of_a_log(position, log_x, without_its_log)
    if not question.up_to_logs:
        models += _iterated_logs(log_x)
    models += _slow_plateaus(position, log_x)
    models += _behind_a_constant(position, np.log(log_x), question)
    return _Model(*map(np.array, zip(*models, strict=True)))


def _priors_of_logs(question: Question) -> dict[float, float]:
    """Return the prior of each power of a log in the ratio."""
    powers = [way * float(power) for power in LOG_POWERS for way in (1, -1)]
    priors = {power: PRIORS.mistake * prior_of_log(power) for power in powers}
    if question.up_to_logs:
        priors |= dict.fromkeys(HIDDEN_LOG_POWERS, PRIORS.mistake)
    priors[-question.sign * question.claimed.log_power] = PRIORS.needless_log
    priors[0.0] = 1.0
    return priors


def _shifted_logs(
    log_x: Array, logs: float, prior: float, without_its_log: float
) -> Iterator[_Model]:
    """Yield the models with log x + c in place of log x.

    A shift of the stated rate's own log leaves a ratio that levels off, but very slowly.
    """
    shifts = (-0.8 * log_x[0], -0.4 * log_x[0], *_SHIFTS)
    shifted_powers = {logs} if logs else {without_its_log, -without_its_log} - {0}
    for power, shift in product(sorted(shifted_powers), shifts):
        values = logs * np.log(log_x) + power * np.log1p(shift / log_x)
        share = PRIORS.needless_log / len(shifts)
        yield _Model(values, prior * share, PRIORS.wrong_power, 0, logs, False)


def _powers_for_a_log(
    position: Array, without_log: Array, logs: float, is_the_only_evidence: bool
) -> Iterator[_Model]:
    """Yield the models in which the stated rate has a log where the measurement has a power."""
    for power in _POWERS_LIKE_A_LOG:
        is_a_look_alike = is_the_only_evidence and logs < 0 and power > _POWERS_LIKE_A_LOG[0]
        prior = PRIORS.look_alike if is_a_look_alike else PRIORS.mistake
        yield _Model(without_log + power * position, prior, 0, power, logs, False)


def _mimics_of_a_log(position: Array, log_x: Array, logs: float) -> Iterator[_Model]:
    """Yield the models with just the power that looks most like the stated log on these points."""
    for shift in (0.0, *_SHIFTS):
        without_log = logs * np.log(log_x + shift)
        power = -np.polyfit(position, without_log, 1)[0]
        yield _Model(without_log + power * position, PRIORS.slight_growth, 0, power, logs, False)


def _iterated_logs(log_x: Array) -> Iterator[_Model]:
    """Yield log log x and its root, as in the law of the iterated logarithm."""
    for power, shift in product((0.5, 1.0), (0.0, *_SHIFTS)):
        values = power * np.log(np.log(log_x + max(shift, 2 - log_x[0])))
        yield _Model(values, PRIORS.slight_growth, 0, 0, LOG_LOG, False)


def _lower_terms(position: Array) -> Iterator[tuple[Array, float]]:
    """Yield what each lower-order term adds to the ratio, with its prior."""
    shares = (0.4, 0.6, 0.75, 0.9)  # of the leading term at the first point, if it is subtracted
    for way, gaps in ((-1, PRIOR_BY_RISING_GAP), (1, PRIOR_BY_FALLING_GAP)):
        for gap, prior in gaps.items():
            fade = gap * (position[0] - position)
            for odds in np.linspace(_VISIBLE_ODDS[0], _VISIBLE_ODDS[1] - fade[-1], _SIZES):
                yield way * np.logaddexp(0, odds + fade), prior / _SIZES
            for share in shares:
                left = np.log1p(-share * np.exp(fade))
                yield -way * left, prior * PRIORS.mistake / len(shares)


def _slow_plateaus(position: Array, log_x: Array) -> Iterator[_Model]:
    """Yield ratios that near their limit as slowly as a series can, and so look like a log."""
    fades = [np.exp(gap * (position[0] - position)) for gap in _SLOW_GAPS] + [log_x[0] / log_x]
    shares = 1 - np.geomspace(0.5, 0.02, _SIZES)  # of the limit, that is lacking at the first point
    for fade, share in product(fades, shares):
        prior = PRIORS.slow_plateau / len(fades) / len(shares)
        yield _Model(np.log1p(-share * fade), prior, 0, 0, 0, True)
        # A slow log fits the same points. This twin counts as growth, so that a plateau can stop
        # a refutation, and never gives a pass.
        yield _Model(np.log1p(-share * fade), prior / 2, 0, 0, LOG_LOG, False)


def _behind_a_constant(position: Array, log_log: Array, question: Question) -> Iterator[_Model]:
    """Yield the models in which the measurement is a constant plus a power."""
    claimed, sign = question.claimed, question.sign

    def models(power: float, odds: Array, prior: float) -> Iterator[_Model]:
        """``odds`` are those of the constant against the power, at the last point."""
        logs = claimed.log_power if power == claimed.power > 0 else 0.0
        # Under a stated rate that falls, the constant is the leading term: it is a floor.
        excess = Rate(max(power, 0) - claimed.power, logs - claimed.log_power)
        leading = excess.power * position + excess.log_power * log_log
        for each in odds:
            values = leading + np.logaddexp(0, each + abs(power) * (position[-1] - position))
            rate = sign * excess.power, sign * excess.log_power
            yield _Model(sign * values, prior / len(odds), 0, *rate, True)

    may_stall = question.is_the_only_evidence and sign > 0 and claimed.power > 0
    if may_stall:  # the measurement may be just a constant, or a log
        for logs in (0, 1, 2):
            rate = -sign * claimed.power, sign * (logs - claimed.log_power)
            prior = PRIORS.look_alike if logs else PRIORS.mistake
            yield _Model(rate[0] * position + rate[1] * log_log, prior, 0, *rate, False)
    powers = {claimed.power}
    if claimed > (0, 0):
        powers |= {claimed.power / 2, claimed.power + 0.25, claimed.power + 0.5}
    for power in sorted(powers - {0}):
        least = _VISIBLE_ODDS[0] - abs(power) * np.ptp(position)
        # Under a lower bound, the stated rate plus a constant looks like a lower power.
        prior = PRIORS.look_alike if power == claimed.power > 0 > sign else PRIORS.added_constant
        yield from models(power, np.linspace(least, _ODDS_OF_A_CONSTANT[0], _SIZES), prior)
        if may_stall:
            # A measurement that hardly moves says nothing about the term behind its constant.
            may_hide = power > claimed.power and question.may_hide_a_term
            prior = PRIORS.look_alike if may_hide else PRIORS.added_constant
            yield from models(power, np.linspace(1, _ODDS_OF_A_CONSTANT[1], _SIZES), prior)


@lru_cache(maxsize=128)
def _misfits(places: Row) -> tuple[Array, Array, Array]:
    """Return each way to miss a model, as a covariance, with its scatter and its log prior."""
    position, count = np.array(places), len(places)
    ramps = np.maximum(position - position[:, None], 0)  # column j bends the curve at point j
    last_bends = {min(end, count - 3) for end in (1, count // 2, count - 3)} - {0}
    bends = [(0 * ramps, 1.0)]
    for last, (size, prior) in product(last_bends, _PRIOR_BY_BEND.items()):
        bends.append((size * ramps[:, : last + 1], prior))
    size, prior = max(_PRIOR_BY_BEND.items())
    bends.append((size * ramps[:, -2:-1], prior**2))  # a turn at the last step
    rows = [
        (bend @ bend.T + scatter**2 * np.eye(count), scatter, np.log(prior * of_scatter))
        for (bend, prior), (scatter, of_scatter) in product(bends, _PRIOR_BY_SCATTER.items())
    ]
    covariances, scatters, log_priors = map(np.array, zip(*rows, strict=True))
    return covariances, scatters, log_priors
