"""The sentences about a statement that has no measure."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from greedybounds.analysis.proofs import conclude_proof
from greedybounds.analysis.reasons import in_words
from greedybounds.bounds.notation.problem import Link
from greedybounds.bounds.verdict.findings import Decision
from greedybounds.bounds.verdict.rules import PASSES
from greedybounds.results.base import Measured, setting_text
from greedybounds.results.theorems import TheoremResult

REACH = "reach"  # the variable of a profile, under an unknown constant
EMPTY = "No point that meets the hypotheses was found, so nothing was tested. They may contradict."
TOO_LARGE = "Even the least sizes are too large to search, so nothing was tested."
VALUELESS = "Its sides could not be computed at most of the points, so too little was tested."
_ORDER = ("violated", "inconclusive", "tight", "holds")


class Tried(NamedTuple):
    points: int
    sizes: Mapping[str, int]  # the largest of each
    reach: float
    has_skipped_a_face: bool
    valueless: float  # the share of points at which floats gave no value


def undefined(place: str, cause: str) -> str:
    where = f"at {place}" if place else "as written"
    return f"It is undefined {where}, which the hypotheses allow: there is {cause}."


def doubted(place: str, cause: str) -> str:
    return f"Floats break it at {place}, but exact arithmetic could not tell, because of {cause}."


def higher_further_out(ratio: float, place: str) -> str:
    return f"The ratio seems to level off, but it is {ratio:.3g} at {place}."


def closing_in(name: str, size: int) -> str:
    return (
        f"It holds up to {name} = {size}, but its sides close in so fast that it may fail further "
        f"out. To look there, add the clause {name} >= {8 * size}."
    )


def solved(names: Sequence[str]) -> str:
    return (
        f"A number in {' and '.join(names)} is the exact solution of an equality among the "
        "hypotheses, and is shown rounded."
    )


def gravity(result: TheoremResult) -> int:
    return _ORDER.index(result.verdict)


def reason(result: TheoremResult, link: Link, decision: Decision, tried: Tried) -> str:
    if result.verdict == "violated":
        return _violated(result, link)
    if result.verdict not in PASSES:
        return " ".join(["Not settled.", *dict.fromkeys(map(in_words, decision.reasons))])
    sentences = [f"Holds: no counterexample was found at {tried.points:,} points."]
    if link.has_constant:
        way = "most" if link.is_reversed else "least"
        logs = " up to log factors" if link.up_to_logs else ""
        constant = f", and C is at {way} {result.constant:.3g}" if result.constant else ""
        sentences = [f"Holds{logs}: the worst ratio levels off{constant}."]
    elif result.worst is None:
        sentences.append("Its sides were computed only in floating point.")
    elif link.sign != "=":
        sentences.append(f"At its closest, {_sides(result.worst, link)}.")
    limits = [f"{name} above {size}" for name, size in tried.sizes.items()]
    if tried.points > 3 * len(tried.sizes) * 20:
        limits.append(
            f"numbers beyond {tried.reach:.0e}, or that near to an open end".replace("e+", "e")
        )
    if tried.has_skipped_a_face:
        limits.append("probabilities of 0, where a side has no value")
    if tried.valueless > 0.05:
        limits.append(f"the {tried.valueless:.0%} of points at which floats gave no value")
    return " ".join([*sentences, f"Not tried: {'; '.join(limits)}."] if limits else sentences)


def _sides(point: Measured, link: Link) -> str:
    assert point.exact is not None
    at = f", at {setting_text(point.setting)}" if point.setting else ""
    return f"{link.quantity} is {point.exact[0]} against {point.exact[1]}{at}"


def _violated(result: TheoremResult, link: Link) -> str:
    point = result.at_counterexample
    assert point is not None
    if not link.has_constant:
        is_a_tie = link.sign == "<" and point.exact and point.exact[0] == point.exact[1]
        tie = " The sides are equal, and the inequality is strict." if is_a_tie else ""
        return f"Violated: {_sides(point, link)}.{tie} Exact arithmetic confirms it."
    if point.ratio is None:
        return f"Violated: no constant will do, as {_sides(point, link)}."
    first = result.profiles[0].points[0]
    return (
        "Violated: the worst ratio keeps growing as the variables go further out, "
        f"from {first.ratio:.3g} to {point.ratio:.3g}."
    )


def conclude_chain(result: TheoremResult, is_a_chain: bool) -> None:
    """The result already holds what its gravest link found."""
    if not is_a_chain:
        conclude_proof(result)
        return
    steps = dict(enumerate(result.steps, 1))
    number = min(steps, key=lambda number: gravity(steps[number]))
    step = steps[number]
    if step.verdict in PASSES:
        result.reason = f"Every step holds. Step {number} is the closest. {step.reason}"
        return
    result.failed_step = number if step.verdict == "violated" else None
    outcome = "is the first that fails" if result.failed_step else "is not settled"
    result.reason = f"Step {number}, {step.reading}, {outcome}. {step.reason}"
