"""What deciding gives back: the rule that applied to each part, and the runs that would help."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from greedybounds.bounds.statistics.tails import Tail
from greedybounds.bounds.verdict.evidence import Evidence, Point, Profile, Side, Untested
from greedybounds.bounds.verdict.rules import Rule, Verdict
from greedybounds.bounds.verdict.trends import Trend


class Purpose(Enum):
    SETTLE = auto()  # there is no verdict yet
    CONFIRM = auto()  # there is one, but it is not yet sure
    SHARPEN = auto()  # to tell `tight` from `holds`


@dataclass(frozen=True, eq=False, kw_only=True)
class Request:
    """More evidence that is wanted. A sampler gives what it can, and what it can afford."""

    purpose: Purpose
    side: Side
    worth: float  # the share of the sampler's budget that it is worth, up to 1
    profile: Profile | None = None
    runs: Mapping[Point, int] = field(default_factory=dict)  # the number that each should have
    needs_further_point: bool = False
    would_use_further_point: bool = False  # if that is cheaper than the runs
    would_use_search: bool = False
    chance_of_refuting: float = 0.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Finding:
    """A rule, and what it applied to."""

    rule: Rule
    is_tight: bool = False
    side: Side | None = None
    profile: Profile | None = None
    trend: Trend | None = None
    point: Point | None = None
    tail: Tail | None = None
    quantity: str = ""  # the measured quantity with that tail, if it is not the side itself
    margin: float = 0.0  # the excess over a stated constant that a pass has not ruled out
    untested: Untested | None = None
    requests: Sequence[Request] = ()

    @property
    def verdict(self) -> Verdict:
        return "tight" if self.is_tight and self.rule.verdict == "holds" else self.rule.verdict


@dataclass(frozen=True, eq=False)
class Decision:
    evidence: Evidence
    verdict: Verdict
    findings: Sequence[Finding]
    requests: Sequence[Request]

    @property
    def reasons(self) -> list[Finding]:
        """The findings that the verdict rests on."""
        if self.verdict in ("violated", "inconclusive"):
            return [finding for finding in self.findings if finding.verdict == self.verdict]
        return list(self.findings)
