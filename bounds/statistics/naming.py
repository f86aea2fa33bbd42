"""Naming a rate: which products of simple powers and logs the data allow, with a second term.

For a table, the logs of the means are reduced to a few summaries: each variable's slope and bend,
and each pair's interaction. Their errors are known even if points share runs. A candidate's misfit
is the sum of its squared standard errors on those.
"""

import math
import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import combinations, permutations, product
from typing import NamedTuple

import numpy as np
from scipy.special import fdtri

from greedybounds.bounds.statistics.joint import Surface
from greedybounds.bounds.statistics.rates import (
    LOG_POWERS,
    POWERS,
    PRIORS,
    penalty,
    penalty_of_powers,
)
from greedybounds.bounds.statistics.slopes import least_squares_fit
from greedybounds.core.arrays import Arms, Array

_MOST_CANDIDATES = 5000
_MOST_POINTS = 300
_MOST_REFINED = 300
_FADING_TERM_SIZE = 0.15  # the standard deviation of a term like 1 / x, at the least x
_GAP_POWER_SIZE = 0.5  # and of the power of 1 - d / n
_PRECISION = 1e-5  # of a mean's logarithm, for data with no noise
# An added constant has a size of its own to be fitted, so it counts as two parts of a rate.
_PENALTY_OF_A_CONSTANT = float(penalty(PRIORS.added_constant * PRIORS.log))


class NamedRate(NamedTuple):
    formula: str
    powers: dict[str, float]
    log_powers: dict[str, float]
    added_constant: bool  # whether the data need one

    def __str__(self) -> str:
        return f"{self.formula} + a constant" if self.added_constant else self.formula


class Whitened:
    """Measured logs. ``weights`` turn them into independent figures, each with a variance of 1."""

    def __init__(self, logs: Array, weights: Array) -> None:
        self.weights, self.measured = weights, logs @ weights

    def misfit(self, models: Array) -> Array:
        return np.asarray(np.square(models @ self.weights - self.measured).sum(axis=-1))

    def with_a_term(self, models: Array, terms: Array, way: int = 1) -> tuple[Array, Array]:
        """Add the best multiple of a term to each model. Return the misfits, and the term's shares.

        If ``way`` is -1 their reciprocals are added, which is a smooth minimum. This tries
        model / least - 1 + exp(u), in units of the term, on ever finer grids. At u = 0 nothing is
        added, and under 0 the term is subtracted.
        """
        models, terms = np.broadcast_arrays(np.atleast_2d(models), terms)
        gaps = way * (models - terms)
        above = np.expm1(np.minimum(gaps - gaps.min(axis=1, keepdims=True), 600))
        best, misfits = np.full(len(models), 5.0), np.full(len(models), np.inf)
        for step in 2.0 / 4.0 ** np.arange(9):
            refined = np.argsort(misfits)[: _MOST_REFINED if step < 0.5 else None]
            reach = 3 if step < 1 else 5
            tried = best[refined, None] + step * np.arange(-reach, reach + 1)
            own, base = above[refined], terms[refined]
            sums = (base + way * np.log(own + np.exp(u)[:, None]) for u in tried.T)
            found = np.array(list(map(self.misfit, sums)))
            best[refined] = tried[np.arange(len(refined)), found.argmin(axis=0)]
            misfits[refined] = found.min(axis=0)
        return misfits, np.expm1(best)[:, None] / (above + np.exp(best)[:, None])

    def up_to(self, terms: Array, models: Array) -> tuple[Array, float]:
        """Return the misfits if the logs also hold a standard normal multiple of each term.

        The second figure is what that freedom costs.
        """
        moves = terms @ self.weights
        root = np.linalg.cholesky(np.eye(moves.shape[1]) + moves.T @ moves)
        left = np.linalg.solve(root, (models @ self.weights - self.measured).T)
        return np.square(left).sum(axis=0), 2 * float(np.log(root.diagonal()).sum())


class _Summaries(Whitened):
    def __init__(self, surface: Surface, rows: Arms, has_logs: Sequence[bool]) -> None:
        logs = np.log(surface.settings[rows])
        centred = logs - logs.mean(axis=0)
        columns = [np.ones(len(logs)), *centred.T]
        columns += [
            np.log(np.abs(own)) if is_logged else middle**2
            for own, middle, is_logged in zip(logs.T, centred.T, has_logs, strict=True)
        ]
        columns += [a * b for a, b in combinations(centred.T, 2)]
        basis = np.ones((len(logs), 1)) / math.sqrt(len(logs))
        for column in columns[1:]:  # a variable with two values has no bend
            rest = column - basis @ (basis.T @ column)
            rest -= basis @ (basis.T @ rest)
            if np.linalg.norm(rest) > 1e-7 * np.linalg.norm(column):
                basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
        if surface.curve.effects is None:  # the residuals must show the noise
            basis = basis[:, : max(len(logs) - 1, 2)]
        design = np.zeros((len(surface.logs), basis.shape[1]))
        design[rows] = basis
        residuals = np.zeros(len(design))
        residuals[rows] = surface.logs[rows] - basis @ (basis.T @ surface.logs[rows])
        spare, spare_in_all = (max(len(each) - basis.shape[1], 1) for each in (basis, design))
        found = surface.estimates(design, residuals * math.sqrt(spare_in_all / spare))[1:]
        stderrs = np.array([max(each.stderr, _PRECISION) for each in found])
        count, dof = len(found), min(min(each.dof for each in found), 1e6)
        whitening, effective = np.diag(1 / stderrs), dof
        self.margin = count * float(fdtri(1, dof, 0.95))  # whatever their correlations
        if surface.curve.effects is not None and dof > 3 * count:
            moves = surface.curve.effects @ design[:, 1:]
            moves /= np.maximum(np.linalg.norm(moves, axis=0), 1e-300)
            correlations = 0.98 * moves.T @ moves + 0.02 * np.eye(count)
            whitening = whitening @ np.linalg.cholesky(np.linalg.inv(correlations))
            effective = dof - count + 1  # Hotelling's
            self.margin = count * dof / effective * float(fdtri(count, effective, 0.95))
        rare, usual = fdtri(count, effective, [0.9995, 0.95])
        self.most = self.margin * float(rare / usual)
        super().__init__(surface.logs[rows], basis[:, 1:] @ whitening)


def name_rates(surface: Surface, names: Sequence[str]) -> tuple[list[NamedRate], str]:
    """Return the rates that the data allow, best first, and what they leave undecided."""
    rows, has_logs = _usable(surface.settings)
    logs = np.log(surface.settings[rows])
    if len(logs) < len(names) + 2:
        return [], "There are too few points to name a rate."
    summaries = _Summaries(surface, rows, has_logs)
    log_logs = np.log(np.abs(np.where(has_logs, logs, 1.0)))
    slopes = least_squares_fit(surface.logs[rows], np.c_[np.ones(len(logs)), logs]).params[1:]
    choices = [
        _nearest(slope, own, log_log, is_logged, int(_MOST_CANDIDATES ** (1 / len(names))))
        for slope, own, log_log, is_logged in zip(slopes, logs.T, log_logs.T, has_logs, strict=True)
    ]
    candidates = np.array(list(product(*choices)), dtype=float)  # (count, variable, 2)
    models = candidates[..., 0] @ logs.T + candidates[..., 1] @ log_logs.T
    plain, (shifted, _) = summaries.misfit(models), summaries.with_a_term(models, 0 * models)
    of_logs = np.where(candidates[..., 1] != 0, penalty(PRIORS.log), 0)
    costs = (penalty_of_powers(candidates[..., 0]) + of_logs).sum(axis=1)
    faded, cost_of_fading = summaries.up_to(fading_terms(logs), models)
    if plain[~candidates.any(axis=(1, 2))].min(initial=np.inf) < summaries.margin:
        shifted = faded = plain  # on flat data, a large enough constant would hide any rate
    unshifted = np.minimum(plain, faded + cost_of_fading)
    least = np.minimum(unshifted, shifted)
    order = np.argsort(np.minimum(unshifted, shifted + _PENALTY_OF_A_CONSTANT) + costs)
    limit = least.min() + summaries.margin
    shrinks = logs.mean(axis=0) < 0

    def rate(index: int) -> NamedRate:
        powers = dict(zip(names, candidates[index, :, 0].tolist(), strict=True))
        log_powers = dict(zip(names, candidates[index, :, 1].tolist(), strict=True))
        needed = bool(unshifted[index] > min(limit, shifted[index] + _PENALTY_OF_A_CONSTANT))
        factors = powers | {
            f"log(1 / {name})" if is_small else f"log({name})": log_powers[name]
            for name, is_small in zip(names, shrinks, strict=True)
        }
        formula = product_text(factors) if any(factors.values()) else "constant"
        return NamedRate(formula, powers, log_powers, needed)

    if min(least.min(), faded.min()) > summaries.most:
        return [], f"No simple rate fits. The nearest is {rate(order[0]).formula}."
    allowed = [int(index) for index in order if least[index] <= limit]
    best, doubts = allowed[0], []
    for axis, name in enumerate(names):
        terms = candidates[:, axis]
        rival = next((i for i in allowed if terms[i, 1] != terms[best, 1]), None)
        if rival is None:
            continue
        if max(plain[rival], plain[best]) > limit:  # one of them needs a second term
            distance = abs(least[rival] - least[best])
        else:
            distance = float(np.square((models[rival] - models[best]) @ summaries.weights).sum())
        times = (math.sqrt(summaries.margin) + 1.3) ** 2 / max(distance, 1e-3)
        remedy = _remedy(name, logs[:, axis], terms[rival] - terms[best], times)
        both = f"{rate(best)} and {rate(rival)}"
        doubts.append(f"The data cannot decide the log factor in {name}: {both} both fit. {remedy}")
    return list(map(rate, allowed)), " ".join(doubts)


def fading_terms(logs: Array) -> Array:
    """Return lower-order terms that many exact rates have: 1 / x, and log(1 - d / n) if d < n."""
    toward = np.where(logs.mean(axis=0) < 0, -logs, logs)
    terms = list(_FADING_TERM_SIZE * np.exp(toward.min(axis=0) - toward).T)
    for small, large in permutations(logs.T, 2):
        if (small <= large).all():
            terms.append(_GAP_POWER_SIZE * np.log1p(-np.exp(small - large) / (1 + np.exp(-large))))
    return np.array(terms)


def _usable(settings: Array) -> tuple[Arms, list[bool]]:
    """Choose the points, and the variables that may have a log factor: log 1 is 0."""
    kept, has_logs = np.ones(len(settings), dtype=bool), []
    for own in settings.T:
        side = own > 1 if own.max() > 1 else own < 1
        inside = np.unique(own[side]).size
        has_logs.append(inside >= (3 if side.all() else max(4, 0.75 * np.unique(own).size)))
        kept &= side | (not has_logs[-1])
    rows = np.flatnonzero(kept)
    if rows.size > _MOST_POINTS and settings.shape[1] == 1:
        x = settings[rows, 0]
        rows = rows[np.unique(x.searchsorted(np.geomspace(x[0], x[-1], _MOST_POINTS)[:-1]))]
    elif rows.size > _MOST_POINTS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _MOST_POINTS, replace=False))
    return rows, has_logs


def _nearest(
    slope: float, logs: Array, log_logs: Array, has_logs: bool, count: int
) -> list[tuple[Fraction, Fraction]]:
    """With many variables, keep for each the terms whose slope is nearest to the measured one."""
    of_log = np.polyfit(logs, log_logs, 1)[0] if has_logs else 0.0
    terms = product(POWERS, LOG_POWERS if has_logs else LOG_POWERS[:1])
    return sorted(terms, key=lambda term: abs(term[0] + term[1] * of_log - slope))[:count]


def _remedy(name: str, logs: Array, gap: Array, times: float) -> str:
    """Say how many more runs, or what range, would multiply the squared distance ``times``."""

    def distance(end: float) -> float:
        spaced = np.linspace(np.abs(logs).min(), end, 8)
        return float(np.var(gap[0] * spaced + gap[1] * np.log(spaced)))

    now = float(np.abs(logs).max())
    ends = (now + math.log(10) * decades for decades in range(1, 13))
    end = next((each for each in ends if distance(each) >= times * distance(now)), None)
    runs = f"About {max(math.ceil(times), 2)} times the runs" if times < 1000 else "Far more runs"
    if end is None:
        return f"{runs} would."
    toward = f"up to {math.exp(end):.1g}" if logs.mean() > 0 else f"down to {math.exp(-end):.1g}"
    return f"{runs}, or {name} {toward}, would."


def product_text(powers: Mapping[str, float]) -> str:
    """Write a product of powers, each by the text of its base, so that a statement can hold it."""

    def raised(base: str, power: float) -> str:
        fraction = Fraction(power).limit_denominator(1000)
        exponent = fraction if fraction.denominator == 1 else f"({fraction})"
        whole = base if re.fullmatch(r"\w+(\([^()]*\))?", base) else f"({base})"
        return {1: whole, 0.5: f"sqrt({base})"}.get(power, f"{whole}^{exponent}")

    above = [raised(base, power) for base, power in powers.items() if power > 0]
    below = [raised(base, -power) for base, power in powers.items() if power < 0]
    return " / ".join([" * ".join(above) or "1", *below])
