"""What the profiles of a violated theorem propose: a formula, a condition or a constant."""

import math
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from greedybounds.analysis import conclusions, edits
from greedybounds.bounds.language.domain import Domain
from greedybounds.bounds.language.spaces import Range
from greedybounds.bounds.language.statement import SIGNS, Statement
from greedybounds.bounds.verdict.rules import PASSES
from greedybounds.results.base import Measured, Profile
from greedybounds.results.theorems import TheoremResult

# In twice the log odds against a formula.
_PENALTY_OF_TIGHTENING = 6.0  # a tighter power in some variable
_NEAR_TIE = 1.5
_A_LITTLE = 0.2  # as a power; a log and a sixth root are hard to tell apart
_MOST_MISFIT = 2.0  # for each point, of a sharper statement that is tried
_FALL = math.log(1.5)  # of the ratio away from a ridge, for a condition to be worth a check
_CLEARANCE = 1.4  # in a >= c * b, c is so many times past the ridge
_MOST_FACTOR = 8  # and at most this
_WEIGHT_OF_A_VIOLATED_RIDGE = 2.0  # beside one that is only not settled
_CAP = 2  # times the low end of a range with no open end
_RELAXED_FACTORS = (1, 0.75, 0.625, 0.55, 0.5)
_RELAXED_CAPS = (1, 2, 5, 50, 500)
_ROOM = 1.03  # above a constant's interval, as a search's worst may fall short


class Condition(NamedTuple):
    nearness: float  # to the ridge. The nearer, the less of the domain it cuts off
    fall: float  # of the log ratio, away from the ridge
    texts: list[str]  # the condition, and then the same with ever looser constants
    growing: str  # the variable along which the ridge runs


def blamed(results: Sequence[TheoremResult]) -> list[str]:
    profiles = (profile for result in results for profile in result.profiles)
    return list(dict.fromkeys(p.variable for p in profiles if p.verdict == "violated"))


def as_a_rate(result: TheoremResult) -> TheoremResult:
    """Blame the variables in which the ratio to a stated bound clearly rises, and no others."""
    found = result.model_copy(deep=True)
    for profile in found.profiles:
        profile.verdict = "violated" if profile.rise and profile.rise[0] > 0 else "inconclusive"
    return found


def grows(statement: Statement, result: TheoremResult) -> bool:
    """Tell whether the likeliest rate of the worst cases is one that the statement forbids."""
    rate = next(edits.named(statement, result.profiles, blamed([result])), None)
    return rate is not None and max(rate.weakening.values()) > 0


def sharper(statement: Statement, result: TheoremResult) -> str | None:
    """Name a tighter rate in the variables in which a bound is loose, if one fits closely."""
    loose = conclusions.looseness(result).keys() & statement.bound.names
    if len(statement.sides) > 1 or not loose:
        return None
    rate = next(edits.named(statement, result.profiles, sorted(loose)), None)
    if rate is None or rate.misfit > _MOST_MISFIT or rate.terms > 1:
        return None
    is_tighter = max(rate.weakening.values()) <= 0 and any(rate.weakening.values())
    return rate.statement if is_tighter else None


def formula(domain: Domain, refuted: Sequence[TheoremResult]) -> str | None:
    """Name a weaker bound than the domain's own, from the worst cases of those that are refuted.

    The furthest value of each blamed variable is left out, for the new bound's check.
    """
    names, profiles = blamed(refuted), [p for result in refuted for p in result.profiles]
    last = [profile for profile in refuted[-1].profiles if profile.variable in names]
    ends = {profile.variable: profile.points[-1].setting[profile.variable] for profile in last}
    # The worst over a variable that the bound lacks is only ever found from below. Then only
    # the ridges count, and they cannot show that a tighter power of another variable is safe.
    is_from_below = bool(domain.forall) or not all(
        p.in_formula or p.variable in names for p in refuted[0].profiles
    )

    def rebased(profile: Profile) -> Profile:
        if is_from_below and profile.variable not in names:
            return profile.model_copy(update={"points": []})
        points = []
        for point in profile.points:
            if point.ratio and point.bound and ends.items().isdisjoint(point.setting.items()):
                own = domain.bound(domain.key(point.setting))
                change = point.bound / own if domain.has_plain_bound else 1
                ratio = point.ratio * change ** SIGNS[profile.side]
                points.append(point.model_copy(update={"ratio": ratio}))
        return profile.model_copy(update={"points": points})

    tried = {result.reading for result in refuted}
    passed = {p.variable for p in refuted[0].profiles if p.verdict in PASSES} - set(names)

    def doubt(rate: edits.Named) -> float:
        weaker = {name for name, power in rate.weakening.items() if power > 0}
        tighter = {name for name, power in rate.weakening.items() if power < 0}
        if domain.statement.sides[1:]:  # a change either way weakens one of its sides
            weaker, tighter = weaker | tighter, set()
        if not weaker or weaker & passed or (tighter and is_from_below):
            return math.inf
        return rate.score + (_PENALTY_OF_TIGHTENING if tighter else 0)

    def is_new(rate: edits.Named) -> bool:
        return str(Statement(rate.statement, domain.known)) not in tried

    rates = sorted(edits.named(domain.statement, list(map(rebased, profiles)), names), key=doubt)
    if (best := next(filter(is_new, rates), None)) is None or doubt(best) == math.inf:
        return None

    # A bound that is a little too weak is still true, so a close rival that is weaker goes first.
    def excess(rate: edits.Named) -> float:
        return sum(rate.weakening[name] - best.weakening[name] for name in names)

    close = (r for r in rates if doubt(r) < doubt(best) + _NEAR_TIE and excess(r) < _A_LITTLE)
    return max(filter(is_new, close), key=excess).statement


def condition(domain: Domain, result: TheoremResult) -> Condition | None:
    """Return the mildest condition that cuts off a ridge, away from which the ratio falls.

    It leaves every open end reachable: a >= c * b for two that are alike, or a cap on a range with
    no open end.
    """
    profiles = [p for p in result.profiles if p.side == result.counterexample_side]
    inside = {p.variable: [q for q in p.points if q.ratio and not q.beyond] for p in profiles}
    found = []
    for a, b in permutations((p for p in profiles if inside[p.variable]), 2):
        if a.verdict == "violated" or b.verdict in PASSES or b.limit == "none":
            continue
        name, span, ridge = a.variable, domain.variables[a.variable], inside[b.variable][-1].setting
        nearness = _WEIGHT_OF_A_VIOLATED_RIDGE if b.verdict == "violated" else 1.0
        if a.limit == b.limit:
            large, small = (name, b.variable) if a.limit == "large" else (b.variable, name)
            on_ridge = float(ridge[large]) / float(ridge[small])
            factor = 2 ** max(math.ceil(math.log2(_CLEARANCE * on_ridge)), 0)
            texts = [_at_least(large, times * factor, small) for times in _RELAXED_FACTORS]
            added = Condition(nearness * on_ridge / factor, _fall(inside[name]), texts, b.variable)
            if factor <= _MOST_FACTOR:
                found.append(added)
        elif isinstance(span, Range) and not span.direction and span.high > _CAP * span.low:
            texts = [f"{name} <= {times * _CAP * span.low:g}" for times in _RELAXED_CAPS]
            nearness *= span.low / float(ridge[name])
            found.append(Condition(nearness, _fall(inside[name][::-1]), texts, b.variable))
    return max((each for each in found if each.fall > _FALL), default=None)


def _fall(points: Sequence[Measured]) -> float:
    """Return how far the last log ratio lies under the top, less their errors."""
    top = max(math.log(point.ratio or 1) - point.stderr for point in points)
    return top - math.log(points[-1].ratio or 1) - points[-1].stderr


def _at_least(large: str, factor: float, small: str) -> str:
    return f"{large} >= {small}" if factor == 1 else f"{large} >= {factor:.3g} * {small}"


def least_constant(domain: Domain, worst: Measured) -> str:
    """Return the statement with the constant that it needs there, rounded to the safe side."""
    if not worst.ratio:
        raise ValueError("no constant bounds a ratio that is infinite")
    statement, sign = domain.statement, SIGNS[domain.statement.sides[0]]
    ratio = worst.interval[1] if worst.interval else worst.ratio
    value = ratio**sign * statement.bound.numeric_factor()
    # A short climb ends near the worst instance. A round value shows that it has arrived.
    if worst.interval or (domain.forall and not math.isclose(value, float(f"{value:.2g}"))):
        value *= _ROOM**sign
    unit = 10.0 ** (math.floor(math.log10(value)) - 2)  # of the third digit
    return statement.led_by(f"{sign * math.ceil(round(sign * value / unit, 7)) * unit:.3g}")
