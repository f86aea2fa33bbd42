"""Naming the rate of the worst cases on a theorem's profiles, as an edit of its bound.

A term is a product of powers of a few bases: the variables, their logs, a gap such as n - p + 1,
and the bound's own factors. The worst cases are fitted by one term, a sum of two, or the lesser of
two. A lower-order term takes part in the fit, and is left out of the statement.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from greedybounds.bounds.language.formula import Formula
from greedybounds.bounds.language.statement import CONSTANT, SIGNS, Statement
from greedybounds.bounds.statistics import naming, rates
from greedybounds.bounds.statistics.slopes import least_squares_fit
from greedybounds.core.arrays import Arms, Array
from greedybounds.results.base import Profile, Value

_FINE_POWERS = sorted({n / d for d in rates.PRIOR_BY_DENOMINATOR for n in range(-4 * d, 4 * d + 1)})
_PENALTY_OF_AN_EDIT = 1.0  # for each base whose power changes
_PENALTY_OF_A_TERM = float(rates.penalty(rates.PRIORS.added_constant))
_ODD_IN_A_SUM = 2  # multiplies the penalty of odd powers again, as two terms can mimic a third
_SCATTER = 0.03  # in the log ratio, from a search's shortfall
_EARLY_SCATTER = 0.2  # and from what no model has, where every range begins
_MOST_FADING = 0.7  # a term that moves the log ratio by more is no small correction
_BEST_FIT = 0.6  # a misfit under this for each point counts for little
_PLAINEST = 200  # terms that are paired with every other
_SHORTLIST = 300  # pairs that are fitted closely
_GAIN = 1.5  # of a term's share along a ridge, beyond what rounding the settings gives
_NEAR_AN_EDGE = 0.25  # a gap is a base if it falls under this share of the larger variable
_A_LOG = 1e-3  # as a power, so that a rate is one number
_FEWEST_POINTS = 5

Term = dict[str, float]  # the power of each base, by its text


class Named(NamedTuple):
    score: float  # twice the log odds against it, but for a constant
    statement: str
    weakening: dict[str, float]  # the power by which it is weaker than the old one, by variable
    misfit: float  # for each point, in squared standard errors
    terms: int


class _Fit(NamedTuple):
    score: float
    misfit: float
    rows: list[int]  # of the leading terms
    way: int  # 1 for their sum, and -1 for the lesser


def named(
    statement: Statement, profiles: Sequence[Profile], blamed: Collection[str]
) -> Iterator[Named]:
    """Yield the statement with other rates in the ``blamed`` variables, the likeliest first."""
    used = [p for p in profiles if p.limit != "none" and (p.in_formula or p.variable in blamed)]
    points = {
        (str(point.setting), point.measured): (point, SIGNS[profile.side] * np.log(point.ratio))
        for profile in used
        for point in profile.points
        if point.ratio
    }
    if len(points) < _FEWEST_POINTS:
        return
    measured, logs = zip(*points.values(), strict=True)
    terms = _Terms(statement, used, [point.setting for point in measured], blamed, np.array(logs))
    fading = naming.fading_terms(np.log([*terms.x.values()]).T)
    fading = fading[np.ptp(fading, axis=1) < _MOST_FADING]
    way_out = np.max([(z := x ** terms.toward[n]) / z.min() for n, x in terms.x.items()], axis=0)
    variances = np.square([point.stderr for point in measured])
    variances += _SCATTER**2 + _EARLY_SCATTER**2 / way_out
    whitening = np.linalg.inv(np.linalg.cholesky(np.diag(variances) + fading.T @ fading)).T
    for fit in sorted(_fits(terms, np.array(logs), whitening)):
        powers = fit.way * (fit.way * terms.rates[fit.rows]).max(axis=0) * SIGNS[used[0].side]
        text = statement.with_bound(terms.text(fit.rows, fit.way))
        weakening = dict(zip(terms.x, powers.tolist(), strict=True))
        yield Named(fit.score, text, weakening, fit.misfit / len(logs), len(fit.rows))


def _fits(terms: "_Terms", logs: Array, whitening: Array) -> Iterator[_Fit]:
    level = whitening.sum(axis=0) / np.linalg.norm(whitening.sum(axis=0))  # C is free
    evidence = naming.Whitened(logs, whitening - np.outer(whitening @ level, level))
    values, costs = terms.values, terms.costs

    def scores(misfits: Array) -> Array:  # the scale of the noise is itself fitted
        return np.asarray(logs.size * np.log(misfits / logs.size + _BEST_FIT))

    alone = evidence.misfit(values)
    for row in np.argsort(found := scores(alone) + costs)[:_SHORTLIST].tolist():
        yield _Fit(found[row], float(alone[row]), [row], 1)
    plainest = np.argsort(costs, kind="stable")[:_PLAINEST]
    pair_costs = costs[plainest, None] + costs + _PENALTY_OF_A_TERM
    for way in (1, -1):
        rough = _rough_misfits(way * (values - logs), whitening, plainest)
        best = np.argpartition(scores(rough) + pair_costs, _SHORTLIST, axis=None)[:_SHORTLIST]
        places, seconds = np.unravel_index(best, rough.shape)
        misfits, shares = evidence.with_a_term(values[plainest[places]], values[seconds], way)
        found = scores(misfits) + pair_costs[places, seconds]
        for index, pair in enumerate(np.c_[plainest[places], seconds].tolist()):
            if rows := terms.leading(pair, shares[index], way):
                odd = _ODD_IN_A_SUM * terms.oddness[rows].sum() * (len(rows) - 1)
                yield _Fit(found[index] + odd, float(misfits[index]), rows, way)


def _rough_misfits(logs: Array, whitening: Array, firsts: Arms) -> Array:
    """Fit every pair at once, by linear least squares on the ratio of model to measurement."""
    ratios, ones = np.exp(logs - logs.max(axis=1, keepdims=True)) @ whitening, whitening.sum(axis=0)
    ratios /= np.linalg.norm(ratios, axis=1, keepdims=True)
    alone, overlap = ratios @ ones, ratios[firsts] @ ratios.T
    first = alone[firsts, None]
    gain = (alone - overlap * first) ** 2 / np.maximum(1 - overlap**2, 1e-9)
    return np.asarray(np.maximum(ones @ ones - first**2 - gain, 0))


class _Terms:
    """The edits of a bound, each as a row of powers. Values and rates are relative to the bound."""

    def __init__(
        self,
        statement: Statement,
        profiles: Sequence[Profile],
        settings: Sequence[dict[str, Value]],
        blamed: Collection[str],
        measured: Array,
    ) -> None:
        lines = [[q for q in p.points if q.ratio] for p in profiles if p.variable in blamed]
        self.ridges = [  # the middle and the end of each
            [settings.index(line[at].setting) for at in (len(line) // 2, -1)]
            for line in filter(None, lines)
        ]
        self.toward = {p.variable: 1 if p.limit == "large" else -1 for p in profiles}
        self.x = {name: np.array([float(each[name]) for each in settings]) for name in self.toward}
        self.known = [*statement.bound.names, *self.x]
        self.log_powers = list(map(float, rates.LOG_POWERS[: 1 if statement.up_to_logs else None]))
        own = {base: power for base, power in statement.bound.factors().items() if base != CONSTANT}
        edits = [own, *(edit for name in blamed for edit in self._edits(own, name))]
        edits += self._in_every_variable(own, measured)
        edits += [edit for name in blamed for edit in self._within_a_sum(own, name)]
        self.bases = list(dict.fromkeys(base for edit in edits for base in edit))
        rows = dict.fromkeys(tuple(edit.get(base, 0) for base in self.bases) for edit in edits)
        self.powers = np.array(list(rows), dtype=float)
        changes, formulas = self.powers - self.powers[0], [self._read(b) for b in self.bases]
        logs = [
            np.log(np.abs(formula.on_arrays(self.x))) if is_edited else np.zeros(len(settings))
            for formula, is_edited in zip(formulas, changes.any(axis=0), strict=True)
        ]
        self.values = changes @ np.array(logs)
        self.rates = (changes @ [[self._rate(f, name) for name in self.x] for f in formulas]).round(
            9
        )
        is_log = np.array([base.startswith("log") for base in self.bases])
        of_logs = rates.penalty(rates.PRIORS.log) * is_log * np.ceil(np.abs(self.powers))
        self.oddness = (rates.penalty_of_powers(self.powers) + of_logs).sum(axis=1)
        self.costs = self.oddness + _PENALTY_OF_AN_EDIT * (changes != 0).sum(axis=1)

    def _read(self, base: str) -> Formula:
        return Formula(base, self.known)

    def _edits(self, own: Term, name: str) -> Iterator[Term]:
        x, inner = self.x[name], name if self.toward[name] > 0 else f"1 / {name}"
        log = f"log({inner})" if (x ** self.toward[name]).min() > 1 else f"log(1 + {inner})"
        for stem, power, of_log in product(self._stems(own, name), _FINE_POWERS, self.log_powers):
            yield stem | {name: power} | ({log: of_log} if of_log else {})
        simple = list(map(float, rates.POWERS))
        for other, z in ((other, z) for other, z in self.x.items() if other != name):
            for stem, a, b in product(self._stems(own, name, other), simple, simple):
                yield stem | {name: a, other: b}
            for b, of_log in product(simple, self.log_powers[1:]):
                yield own | {other: b, log: of_log}
            large, small = (name, other) if x.sum() > z.sum() else (other, name)
            shares = 1 - self.x[small] / self.x[large]
            if 0 <= shares.min() < _NEAR_AN_EDGE and (np.r_[x, z] % 1 == 0).all():
                gap = f"{large} - {small} + 1"
                for power in simple:
                    yield own | {gap: own.get(gap, 0) + power, large: own.get(large, 0) - power}

    def _within_a_sum(self, own: Term, name: str) -> Iterator[Term]:
        """Yield the edits that give just one term of a sum another whole or half power."""
        powers = [float(power) for power in rates.POWERS if power and power.denominator <= 2]
        for base in own:
            terms = self._read(base).terms()
            if len(terms) > 1 and self._read(base).names <= self.x.keys():
                for place, power in product(range(len(terms)), powers):
                    factors = terms[place].factors()
                    edited = naming.product_text(factors | {name: factors.get(name, 0) + power})
                    texts = [edited if at == place else term.text for at, term in enumerate(terms)]
                    yield own | {base: 0, " + ".join(texts): own[base]}

    def _in_every_variable(self, own: Term, measured: Array) -> Iterator[Term]:
        """Yield the edits with each power at one of the two simple ones nearest to its slope."""
        design = np.c_[np.ones(measured.size), np.log([*self.x.values()]).T]
        slopes = zip(self.x, least_squares_fit(measured, design).params[1:], strict=True)
        simple = np.array(rates.POWERS, dtype=float)
        near = [simple[abs(simple - own.get(name, 0) - a).argsort()[:2]] for name, a in slopes]
        for powers in islice(product(*near), _SHORTLIST):
            yield own | dict(zip(self.x, powers, strict=True))

    def _stems(self, own: Term, *names: str) -> list[Term]:
        """Return the bound, and the bound without the factors that hold only these variables."""
        return [own, {base: own[base] for base in own if not self._read(base).names <= {*names}}]

    def _rate(self, base: Formula, name: str) -> float:
        if base.text.endswith(f" - {name} + 1"):  # a gap closes as this variable grows
            return -1
        rate = base.rate(name, self.toward[name])
        return rate.power + _A_LOG * rate.log_power

    def leading(self, pair: list[int], shares: Array, way: int) -> list[int]:
        """Leave out a term that is outgrown, or that is the lesser and gains on no ridge."""
        for (row, other), of_other in ((pair, shares), (pair[::-1], 1 - shares)):
            is_minor = 0 < of_other.max() < 0.5 and not any(
                of_other[end] > _GAIN * of_other[middle] for middle, end in self.ridges
            )
            if is_minor and (way * self.rates[other] < way * self.rates[row]).any():
                return [row]
            if (way * self.rates[row] >= way * self.rates[other]).all():
                return [row] if of_other.max() < 1 else []
        return sorted(pair) if 0 < shares[0] < 1 else []  # a leading term cannot be subtracted

    def text(self, rows: Sequence[int], way: int) -> str:
        terms = [dict(zip(self.bases, self.powers[row], strict=True)) for row in rows]
        shared = {b: power for b, power in terms[0].items() if power == terms[-1][b]}
        if terms[1:]:
            parts = [naming.product_text(term | dict.fromkeys(shared, 0)) for term in terms]
            shared[" + ".join(parts) if way > 0 else f"min({', '.join(parts)})"] = 1
        return naming.product_text({CONSTANT: 1} | shared).replace(" ** ", "^")
