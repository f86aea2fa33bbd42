"""What a result and a report say about the draft that their formulas come from."""

import re
from collections.abc import Iterable

from greedybounds.bounds.drafts.statements import Draft
from greedybounds.bounds.theorems.marked import Marked
from greedybounds.bounds.theorems.theorem import Theorem
from greedybounds.results.records import DraftCount
from greedybounds.results.theorems import TheoremResult


def unreadable(theorem: Marked) -> TheoremResult:
    problem = re.sub(r"\b(in|to) where\b", r"\1 the mark", theorem.problem)
    return TheoremResult(
        id=theorem.id,
        verdict="error",
        expected=["tight", "holds"],
        statement=theorem.statement,
        location=theorem.location,
        has_measure=False,
        reason=" ".join([problem, *theorem.draft.notes[:1]]),
    )


def add_places(result: TheoremResult, theorem: Theorem) -> None:
    result.location = theorem.location
    places = theorem.written.step_locations if isinstance(theorem, Marked) else []
    if len(places) != len(result.steps):
        places = [theorem.location] * len(result.steps)
    for step, place in zip(result.steps, places, strict=True):
        step.location = place
    if isinstance(theorem, Marked):
        result.notes += [f"This was not read: {remark}" for remark in theorem.written.remarks]


def counts(theorems: Iterable[Marked]) -> list[DraftCount]:
    by_draft: dict[int, tuple[Draft, list[Marked]]] = {}
    for theorem in theorems:
        by_draft.setdefault(id(theorem.draft), (theorem.draft, []))[1].append(theorem)
    return [_count(draft, own) for draft, own in by_draft.values()]


def _count(draft: Draft, theorems: list[Marked]) -> DraftCount:
    inequalities = [each for each in draft.statements if each.is_an_inequality]
    read = [theorem.written for theorem in theorems if not theorem.problem]
    checked = [each for each in read if each.is_an_inequality]
    return DraftCount(
        file=draft.path.as_posix(),
        displayed=sum(each.is_displayed for each in inequalities),
        displayed_checked=sum(each.is_displayed for each in checked),
        inline=sum(not each.is_displayed for each in inequalities),
        inline_checked=sum(not each.is_displayed for each in checked),
        equalities_checked=len(read) - len(checked),
        unreadable=len(theorems) - len(read),
        notes=draft.notes,
    )
