"""The rules by which a verdict is reached. docs/verdicts.md has the same table, with reasons."""

from collections.abc import Collection
from enum import Enum
from typing import Literal

Verdict = Literal["tight", "holds", "violated", "inconclusive"]
PASSES = ("tight", "holds")


class Rule(Enum):
    """Each has a name, which reports store, and a verdict. A pass may also turn out `tight`."""

    # With stated constants.
    EXCEEDS = "exceeds", "violated"  # the bound is shown to fail at a setting
    TOO_CLOSE = "too-close", "inconclusive"  # the runs do not tell the ratio from one above 1
    WITHIN = "within", "holds"  # every ratio is at most 1, to within a small margin

    # With C, for each profile.
    INFINITE = "infinite", "violated"  # no C covers the ratio at some setting
    ZEROS = "zeros", "inconclusive"  # runs that measure 0 hide the ratio
    VANISHES = "vanishes", "holds"  # the measurement falls to 0, on runs enough to show it
    TOO_FEW_POINTS = "too-few-points", "inconclusive"  # there is no curve to judge
    GROWS = "grows", "violated"  # the ratio most likely grows without end, and visibly so
    NOT_FOLLOWED = "not-followed", "inconclusive"  # it grows, but may level off further out
    ONLY_BEYOND = "only-beyond", "inconclusive"  # it grows only beyond the stated range
    SEARCH_FELL_SHORT = "search-fell-short", "inconclusive"  # a missed worst case may bend it
    MAY_GROW = "may-grow", "inconclusive"  # a rate that grows still fits the points
    STILL_RISING = "still-rising", "inconclusive"  # the slope at the end may pass the tolerance
    OTHER_END = "other-end", "inconclusive"  # it grows toward the end that was not claimed
    BOUNDED = "bounded", "holds"  # none of those

    # With C, and a ceiling or floor on it.
    UNDER_CEILING = "under-ceiling", "inconclusive"  # the ratio grows, but keeps to the ceiling
    FAR_UNDER = "far-under", "holds"  # the slope is open, but the bound is nowhere approached

    # For any statement.
    HEAVY_TAIL = "heavy-tail", "inconclusive"  # a mean may rest on runs that were not drawn
    UNTESTED = "untested", "inconclusive"  # the runs do not reach a part of the statement

    def __init__(self, text: str, verdict: Verdict) -> None:
        self.text = text
        self.verdict = verdict


def gravest(verdicts: Collection[str]) -> Verdict:
    order: tuple[Verdict, ...] = ("violated", "inconclusive", "holds", "tight")
    return next((each for each in order if each in verdicts), "inconclusive")
