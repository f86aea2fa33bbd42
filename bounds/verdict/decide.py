"""The one function that decides, and the one loop that feeds it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Protocol

from greedybounds.bounds.verdict.constants import is_past_its_bound, judge_stated_constants
from greedybounds.bounds.verdict.evidence import Evidence, Side
from greedybounds.bounds.verdict.findings import Decision, Finding, Request
from greedybounds.bounds.verdict.heavy_tails import heavy_tails
from greedybounds.bounds.verdict.rates import judge_other_end, judge_points, judge_profile
from greedybounds.bounds.verdict.rules import PASSES, Rule, Verdict, gravest
from greedybounds.bounds.verdict.thresholds import THRESHOLDS


class Sampler(Protocol):
    """A source of runs: a search, a claim's grid or a table."""

    def evidence(self) -> Evidence:
        """Describe the runs so far."""

    def supply(self, requests: Sequence[Request]) -> bool:
        """Meet some of the requests, and tell whether that may have changed the evidence."""


def settle(sampler: Sampler) -> Decision:
    """Decide, and go on for as long as the sampler gives what is asked for."""
    decision = decide(sampler.evidence())
    while sampler.supply(decision.requests):
        decision = decide(sampler.evidence())
    return decision


def decide(evidence: Evidence) -> Decision:
    """Return the verdict on the evidence as it stands, its reasons, and what would help most.

    Each side is judged by its own rules, and the gravest finding gives the verdict.
    """
    rate_sides = [side for side in evidence.sides if side.has_unknown_c]
    stated_sides = [side for side in evidence.sides if not side.has_unknown_c]
    findings = []
    for side in rate_sides:
        findings += _judge_rate(side, evidence.effort, has_ceiling=bool(stated_sides))
    if stated_sides:
        findings = [_beside_a_ceiling(each, stated_sides, evidence) for each in findings]
    for side in stated_sides:
        if not side.is_advisory:
            findings.append(judge_stated_constants(side, evidence.effort))

    gaps = [Finding(rule=Rule.UNTESTED, untested=each) for each in evidence.untested]
    if any(each.spoils_a_violation for each in evidence.untested):
        return Decision(evidence, "inconclusive", [*gaps, *findings], [])
    findings += gaps

    verdict = gravest([finding.verdict for finding in findings])
    if verdict in PASSES and rate_sides:
        verdict = _tightness(findings, is_two_sided=len(rate_sides) == 2)
    # Only the findings behind the verdict are worth more runs, and one refutation is enough.
    decision = Decision(evidence, verdict, findings, [])
    wanted = [finding.requests for finding in decision.reasons]
    requests = min(wanted, key=len) if verdict == "violated" else list(chain(*wanted))
    return replace(decision, requests=requests)


def _judge_rate(side: Side, effort: float, has_ceiling: bool) -> list[Finding]:
    findings = judge_points(side)
    for profile in side.profiles:
        if profile.is_other_end:
            findings += judge_other_end(side, profile)
        elif profile.direction:
            findings.append(judge_profile(side, profile, effort, has_ceiling))
    if not any(profile.direction for profile in side.profiles):
        findings.append(Finding(rule=Rule.TOO_FEW_POINTS, side=side))
    return findings


def _beside_a_ceiling(finding: Finding, ceilings: Sequence[Side], evidence: Evidence) -> Finding:
    """A claim that gives a value for C says how large a ratio it expects."""
    if finding.verdict == "violated":
        is_past = any(map(is_past_its_bound, ceilings))
        return finding if is_past else replace(finding, rule=Rule.UNDER_CEILING, requests=[])
    has_an_open_slope = finding.rule in (Rule.MAY_GROW, Rule.STILL_RISING, Rule.ZEROS)
    if has_an_open_slope and evidence.may_stay_far_under and _is_far_under(finding.side):
        return replace(finding, rule=Rule.FAR_UNDER, is_tight=False, requests=[])
    return finding


def _is_far_under(side: Side | None) -> bool:
    if side is None or side.statistic.sign < 0 or heavy_tails(side, side.points, 1):
        return False
    ratios = [float(side.statistic.level(point.values)) / point.bound for point in side.points]
    return max(ratios) < THRESHOLDS.far_under


def _tightness(findings: Sequence[Finding], is_two_sided: bool) -> Verdict:
    """A bound with C is tight if it is so in every variable of its formula."""
    if is_two_sided:  # the ratio neither grows nor falls
        return "tight"
    main = [each for each in findings if each.profile and not each.profile.held]
    named = [each for each in main if each.profile and each.profile.in_formula]
    return "tight" if all(each.verdict == "tight" for each in named or main) else "holds"
